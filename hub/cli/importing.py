"""Bringing in what the user already has."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hub import importers, render
from hub.cli import following, options, past, terminal, transfer
from hub.cli.commands import Args, command, option
from hub.cli.terminal import owner
from hub.errors import InvalidInput, Refused
from hub.importers import places, rules, shared
from hub.importers.scope import inherit
from hub.importers.source import Format, Reading, Record, Source
from hub.render import Json
from hub.text import textfile
from hub.vocabulary import GLOBAL, OWNER

_BATCH, _BATCH_BYTES = 250, 1 << 20
_INCLUDE_DEPTH = 4
_NOT_THE_OWNER = "Only the owner accepts it, in a terminal."
_NOT_FOLLOWED = "The hub follows it only in a clone that git can read, at a path that no scrub rule changes."
_PREVIEWED, _ERRORS_SHOWN, _LINES_SHOWN = 3, 20, 10
_COUNTS = ("imported", "updated", "superseded", "ended", "erased", "unchanged", "skipped", "failed")


class Found(NamedTuple):
    source: Source
    title: str
    # None for a hub export, which is merged and not parsed.
    reading: Reading | None
    scope: Json
    kind: Format | None = None
    is_included: bool = False

    @property
    def can_follow(self) -> bool:
        return bool(self.kind and self.reading and importers.can_follow(self.source, self.kind, self.reading))

    def report(self) -> Json:
        report: Json = {"file": self.source.name, "format": self.title}
        if reading := self.reading:
            report |= {"applies_to": reading.files} if reading.files else {}
            report |= {"skipped": reading.skipped.total(), "reasons": dict(reading.skipped)}
            report |= {"skipped_lines": reading.lines} if reading.lines else {}
        return report


@command(
    "import",
    option("paths", "files or folders, or - for standard input", nargs="*", metavar="PATH"),
    options.DRY_RUN,
    *options.WRITE_SCOPE,
    examples=["hub import", "hub import CLAUDE.md --dry-run", "hub import lodis.db notes.csv memory.hub"],
)
def import_(args: Args) -> int:
    """Bring in rules files, notes, another tool's memories or a hub export.

    With no path, it offers what it finds in this project and your home folder.
    Importing twice changes nothing. A rules file or a note stays the source: its edits and deletions follow.
    """
    finder = Finder(args)
    found = finder.run()
    # Without a path and with nobody to ask, it only shows what it found.
    only_look = args.dry_run or not (args.paths or args.yes or terminal.interactive())
    if not only_look and not args.yes and terminal.interactive():
        found = _chosen(args, found)
    followed = following.hand_over(args, finder, found, dry_run=only_look)
    reports = [followed.pop(one.source.name, {}) or _bring(args, one, dry_run=only_look) for one in found]
    reports += followed.values()
    total: Counter[str] = Counter(failed=finder.failures)
    redacted = finder.redacted
    for report in reports:
        total.update({name: report.get(name, 0) for name in (*_COUNTS, "entries")})
        redacted.update(report.get("redacted", {}))
    notes = [note for report in reports for note in report.pop("notes", ())]
    if redacted:
        notes.append(f"Redacted: {', '.join(f'{kind} ({n:,})' for kind, n in redacted.items())}.")
    if not args.paths and not (finder.found or reports or finder.failures):
        notes.append("Found no rules files or stores in this project or your home folder. Give a path.")
    elif only_look and not args.dry_run:
        notes.append("Nothing was changed. Add --yes to import all of these, or give the paths you want.")
    if reports and not only_look and terminal.wait_for_model()["state"] != "ready":
        notes += owner().call("status").get("notes", [])
    notes += [] if args.paths or args.dry_run else past.offer(args)
    counts = {name: total[name] for name in _COUNTS}
    has_changed = any(total[name] for name in ("imported", "updated", "superseded", "ended", "entries"))
    status = "preview" if only_look else "imported" if has_changed else "unchanged"
    lines = [line for report in reports for line in _describe(report, None if args.dry_run else _PREVIEWED)]
    lines.append(f"{'Would import' if only_look else 'Imported'} {_tally(counts)}.")
    result = {"status": status, **counts, "files": reports, "notes": list(dict.fromkeys(notes))}
    if reports or not finder.failures:
        terminal.show(args, result, "\n".join(lines))
    return 1 if total["failed"] else 0


class Finder:
    """Reads every file once, with what it includes. One that cannot be read does not stop the others."""

    def __init__(self, args: Args) -> None:
        self._args = args
        self._working = Path(terminal.working_folder())
        self._seen: set[str] = set()
        # The included files that have no scope of their own.
        self._heirs: dict[str, Reading] = {}
        self.found: list[Found] = []
        self.folders: list[tuple[Source, Json]] = []
        self.failed: set[str] = set()
        self.failures = 0
        self.redacted: Counter[str] = Counter()

    def run(self) -> list[Found]:
        for name in self._args.paths or map(str, places.discover(self._working)):
            path = Path(os.path.abspath(os.path.expanduser(name)))
            is_global = places.is_home_level(path)
            scope = options.scope(self._args) or ({"project": GLOBAL} if is_global else {})
            if name == "-":
                self._take(
                    Source(
                        "standard input", data=textfile.read_stream(terminal.stdin(), name), scrub=self._scrub
                    ),
                    scope,
                )
            elif path.is_dir():
                self._folder(path, scope)
            elif path.exists() and not path.is_file():
                self._take(Source(name, data=textfile.read_bytes(name), scrub=self._scrub), scope)
            else:
                self._file(path, scope, places.boundary(path, self._working), named=bool(self._args.paths))
        return self.found

    def _folder(self, folder: Path, scope: Json) -> None:
        top = places.boundary(folder / "any", self._working)
        self.folders.append((self._source(folder), scope))
        for number, path in enumerate(places.within(folder)):
            if number == places.MAX_FILES:
                raise InvalidInput(f"{folder} holds more than {number:,} files.", "Name a smaller folder.")
            self._file(path, scope, top)

    def _file(self, path: Path, scope: Json, top: Path | None, *, named: bool = False) -> None:
        source = self._source(path)
        # A repository can ship a link in place of its rules file.
        is_rules = rules.RULES.matches(source) or shared.FORMAT.matches(source)
        if not places.is_inside(path, top) and (not named or is_rules):
            skipped = Counter(["links to outside the project (import the target by its name)"])
            self.found.append(Found(source, "link", Reading(skipped=skipped), scope))
            self.failed.add(source.name)
            return
        level = [(path, self._take(source, scope))]
        for depth in range(_INCLUDE_DEPTH + 1):
            # Breadth first, so that a file counts at its shortest distance.
            level = [one for by, found in level if found for one in self._includes(by, found, top, depth)]

    def _includes(
        self, by: Path, found: Found, top: Path | None, depth: int
    ) -> Iterator[tuple[Path, Found | None]]:
        reading = found.reading or Reading()
        for name in dict.fromkeys(reading.includes):
            path = places.included(name, by, top)
            if isinstance(path, str):
                reading.skipped[path] += 1
            elif path is None or os.path.realpath(path) in self._seen:
                if path and (heir := self._heirs.get(os.path.realpath(path))):
                    inherit(heir, reading, again=True)
            elif depth == _INCLUDE_DEPTH:
                reading.skipped[f"includes more than {_INCLUDE_DEPTH} deep"] += 1
            else:
                known = rules.RULES if found.title == rules.RULES.title else rules.AUTO_MEMORY
                taken = self._take(self._source(path), found.scope, known)
                if taken and taken.reading and not taken.reading.files:
                    inherit(self._heirs.setdefault(os.path.realpath(path), taken.reading), reading)
                yield path, taken

    def _source(self, path: Path) -> Source:
        """Named as its project or the home folder knows it, which means the same on another machine."""
        for top, prefix in ((places.project_folder(self._working), ""), (Path.home(), "~/")):
            if top and path.is_relative_to(top):
                return Source(prefix + path.relative_to(top).as_posix(), path=str(path), scrub=self._scrub)
        return Source(path.name, path=str(path), scrub=self._scrub)

    def _take(self, source: Source, scope: Json, known: Format | None = None) -> Found | None:
        if source.path:
            if os.path.realpath(source.path) in self._seen:
                return None
            self._seen.add(os.path.realpath(source.path))
        try:
            # A hub export can erase memories, so it is merged only when the user names it.
            if transfer.is_export(source.head) and (not source.path or self._is_named(source.path)):
                found = Found(source, "hub export", None, scope)
            else:
                kind, reading = importers.read(source, known)
                found = Found(source, kind.title, reading, scope, kind, is_included=known is not None)
        except (InvalidInput, Refused) as error:
            where = f"{source.name}: " if isinstance(error, Refused) else ""
            terminal.say(render.safe(f"hub: {where}{error}"))
            self.failures += 1
            self.failed.add(source.name)
            return None
        self.found.append(found)
        return found

    def _scrub(self, text: str) -> str:
        reply = owner("import").call("import.screen", text=text)
        self.redacted.update(reply["found"])
        return str(reply["text"])

    def _is_named(self, path: str) -> bool:
        return any(path == os.path.abspath(os.path.expanduser(name)) for name in self._args.paths)


def _chosen(args: Args, found: list[Found]) -> list[Found]:
    """Shows the start of each file. Named files get one question, and discovered ones get one each."""
    chosen, new = following.accepted([one for one in found if one.kind == shared.FORMAT]), 0
    for one in (one for one in found if one.kind != shared.FORMAT):
        if one.reading is None:
            chosen.append(one)
            continue
        # A long file is sampled, so that the question comes at once.
        sample = one._replace(reading=replace(one.reading, records=one.reading.records[:1000]))
        report = _bring(args, sample, dry_run=True, quiet=True)
        unseen = max(0, len(one.reading.records) - 1000)
        if not report["imported"] + report["updated"] + unseen:
            chosen.append(one)
            continue
        terminal.say(
            "\n".join(
                _describe(report, _PREVIEWED)
                + [f"  and {render.count(unseen, 'more record')}"] * bool(unseen)
            )
        )
        if args.paths or terminal.ask("Import it? [y/N]").lower() in ("y", "yes"):
            chosen.append(one)
            new += 1
    if args.paths and new:
        terminal.confirm(args, "Import?")
    return chosen


def _bring(args: Args, found: Found, *, dry_run: bool, quiet: bool = False) -> Json:
    source, reading, report = found.source, found.reading, found.report()
    if reading is None:
        return report | transfer.merge(args, source.data)
    if found.kind == shared.FORMAT and reading.records:
        why = _NOT_FOLLOWED if owner().call("status")["you"]["agent"] == OWNER else _NOT_THE_OWNER
        terminal.say(render.line(f"hub: {source.name} was not imported. {why}"))
        return report | {"failed": 1}
    counts: Counter[str] = Counter()
    redacted: Counter[str] = Counter()
    notes, memories, ids = list(reading.notes), [], {}
    request = {"origin": source.name, "dry_run": dry_run, **found.scope}
    batches = list(_batches(reading.records))
    counts["failed"] = len(reading.failed)
    for place, cause in [] if quiet else reading.failed[:_ERRORS_SHOWN]:
        terminal.say(render.line(f"hub: {source.name}, {place}: {cause}"))
    with terminal.progress(render.line(source.name).replace("[", "(")) as update:
        for batch in batches:
            reply = owner("import").call(reading.operation, items=[item for _, item in batch], **request)
            report["scope"] = reply["scope"]
            redacted.update(reply.get("redacted", {}))
            notes += [note for note in reply.get("notes", ()) if not note.startswith("Redacted")]
            for (place, item), result in zip(batch, reply["results"], strict=True):
                counts[{"created": "imported"}.get(result["status"], result["status"])] += 1
                if "error" in result and not quiet and counts["failed"] <= _ERRORS_SHOWN:
                    terminal.say(render.line(f"hub: {source.name}, {place}: {result['error']}"))
                if dry_run and result["status"] == "created":
                    memories.append({"place": place, "type": result["type"], "content": result["content"]})
                if "key" in item and "id" in result:
                    ids[str(item["key"])] = result["id"]
            update(counts.total(), len(reading.records))
    if len(batches) > 1 and not dry_run:
        _join_batches(reading.records, ids, request)
    report |= {name: counts[name] for name in ("imported", "updated", "unchanged", "failed")}
    if found.kind in (rules.RULES, rules.AUTO_MEMORY) and source.path:
        notes.append(render.line(f"{source.name} is copied, and later edits to it will not follow."))
    report |= {"notes": notes}
    return report | ({"memories": memories} if dry_run else {"redacted": dict(redacted)})


def _join_batches(records: list[Record], ids: dict[str, str], request: Json) -> None:
    """Sends those that point to others once more, now that every target has an id."""
    for batch in _batches([one for one in records if _targets(one.item)]):
        wanted = {key: ids[key] for _, item in batch for key in _targets(item) if key in ids}
        owner("import").call("import.records", items=[item for _, item in batch], ids=wanted, **request)


def _targets(item: Json) -> list[str]:
    links = item["links"] if isinstance(item.get("links"), list) else []
    keys = [item.get("superseded_by"), *(link.get("to") for link in links if isinstance(link, dict))]
    return [str(key) for key in keys if key]


def _batches(records: list[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(json.dumps(record.item))
        if len(batch) == _BATCH or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _tally(counts: Json) -> str:
    rest = "".join(f", {counts[name]:,} {name}" for name in _COUNTS[1:] if counts.get(name))
    return render.count(counts.get("imported", 0)) + rest


def _describe(report: Json, most: int | None) -> list[str]:
    where = f" for {report['scope']}" if "scope" in report else ""
    lines = [render.line(f"{report['file']} ({report['format']}){where}: {_tally(report)}")]
    if "applies_to" in report:
        lines.append(f"  (Applies to {render.line(', '.join(report['applies_to']))})")
    memories = report.get("memories", [])
    for memory in memories[:most]:
        text = render.line(memory["content"])
        lines.append(f"  {memory['type']}: {text[:99] + '…' if most and len(text) > 100 else text}")
    if most and len(memories) > most:
        lines.append(f"  and {len(memories) - most:,} more, which --dry-run lists")
    lines += following.describe(report.get("changes", []), most and _LINES_SHOWN)
    for why, number in report.get("reasons", {}).items():
        at = report.get("skipped_lines", {}).get(why, [])
        listed = ", ".join(map(str, at[:_LINES_SHOWN])) + ", …" * (len(at) > _LINES_SHOWN)
        lines.append(f"  Skipped {number:,}: {why}" + f" (line{'s' * (len(at) > 1)} {listed})" * bool(at))
    return lines
