"""The part of `hub import` for files that stay the source. The hub reads those itself, now and later."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from hub import importers, render, replies
from hub.cli import terminal
from hub.cli.commands import Args
from hub.importers import places, rules, shared
from hub.importers.source import Reading, Source
from hub.render import Json

if TYPE_CHECKING:
    from hub.cli.importing import Finder, Found

_ERRORS_SHOWN = 20
_CHANGES = {
    "superseded": "Superseded",
    "ended": "Ended",
    "restored": "Brought back",
    "kept": "Kept as you left it,",
}


def accepted(team: list[Found]) -> list[Found]:
    """Shows the files of `.hub/memory/` whole, since the owner is asked to trust them."""
    if not team or not _send([_file(one) for one in team], [], dry_run=True)["untrusted"]:
        return team
    for one in team:
        for _, item in (one.reading or Reading()).records:
            terminal.say(render.line(f"{one.source.name} ({item['type']}):"))
            terminal.say(render.quote("\n".join(filter(None, map(item.get, ("content", "detail", "when"))))))
    question = "Accept these, and what the repository adds or changes there later? [y/N]"
    return team if terminal.ask(question).lower() in ("y", "yes") else []


def hand_over(args: Args, finder: Finder, chosen: list[Found], *, dry_run: bool) -> dict[str, Json]:
    """By name, a report for each file that the hub now follows, and for any other that has changed."""
    names = Counter(one.source.name for one in chosen)
    taken = {one.source.name: one for one in chosen if one.can_follow and names[one.source.name] == 1}
    if args.paths and not (taken or finder.folders):
        return {}
    files = [_file(one) for one in taken.values()]
    files += filter(None, [_folder(*one, files) for one in finder.folders])
    others = (one for one in finder.found if one.source.name not in names and one.kind != shared.FORMAT)
    reply = _send(files, [str(one.source.path) for one in others if one.can_follow], dry_run=dry_run)
    results = defaultdict(list)
    for result in reply["results"]:
        results[result["location"]].append(result)
    reports: dict[str, Json] = {}
    for name, found in taken.items():
        if name in reply["files"]:
            outcome = _outcome(name, found.reading, results[name], dry_run=dry_run)
            reports[name] = found.report() | {"scope": reply["files"][name]} | outcome
    for name in sorted(results.keys() - reports.keys() - finder.failed):
        outcome = _outcome(name, None, results[name], dry_run=dry_run)
        reports[name] = {"file": name, "format": "imported earlier"} | outcome
    if first := next(iter(reports.values()), None):
        first["notes"] += [note for note in reply.get("notes", ()) if not note.startswith("Redacted")]
        first |= {} if dry_run else {"redacted": reply.get("redacted", {})}
        if not dry_run and any(one["ended"] for one in reports.values()):
            first["notes"].append("`hub restore ID` brings back one that ended.")
    return reports


def describe(changes: list[Json], most: int | None) -> list[str]:
    lines = []
    for one in changes[:most]:
        text = render.line(one["content"])
        text = f"{text[:79]}…" if len(text) > 80 else text
        lines.append(f"  {_CHANGES[one['status']]} {render.short(one['id'])}: {text}")
    return lines + [f"  and {len(changes) - len(lines):,} more"] * (len(changes) > len(lines))


def _send(files: list[Json], declined: list[str], *, dry_run: bool) -> replies.Followed:
    return terminal.owner("import").call("import.files", files=files, declined=declined, dry_run=dry_run)


def _file(found: Found) -> Json:
    source, path, is_rules = found.source, Path(str(found.source.path)), found.kind == rules.RULES
    top = places.project_folder(Path(terminal.working_folder()))
    is_at_home = (
        places.is_home_level(path) or places.repository_of(path) or (top and path.is_relative_to(top))
    )
    is_loose = not is_at_home if is_rules else bool(found.kind and importers.is_loose(source, found.kind))
    marks = {"is_rules": is_rules, "is_loose": is_loose, "is_included": found.is_included}
    return {"path": source.path, "name": source.name, **marks, **found.scope}


def _folder(folder: Source, scope: Json, files: list[Json]) -> Json | None:
    """A tool's own folder is followed whole, so that a new or renamed file counts."""
    path = Path(str(folder.path))
    inside = [one for one in files if Path(one["path"]).is_relative_to(path)]
    is_rules = places.is_users_rule(path)
    is_tools = is_rules or "/." in f"/{folder.name}" or not any(one["is_rules"] for one in inside)
    if not (inside and is_tools) or any(one["is_loose"] for one in inside):
        return None
    return {"path": folder.path, "name": folder.name, "is_folder": True, "is_rules": is_rules, **scope}


def _outcome(name: str, reading: Reading | None, results: list[replies.Item], *, dry_run: bool) -> Json:
    counts = Counter(one["status"] for one in results)
    errors = [one for one in results if "error" in one]
    for one in errors[:_ERRORS_SHOWN]:
        where = f"{name}, {one['place']}: " if "place" in one else ""
        terminal.say(render.line(f"hub: {where}{one['error']}"))
    report: Json = {"imported": counts["created"], "updated": counts["updated"] + counts["restored"]}
    report |= {status: counts[status] for status in ("superseded", "ended", "failed")}
    read = len(reading.records) if reading and all("place" in one for one in errors) else 0
    report["unchanged"] = max(0, read - report["imported"] - report["updated"] - report["failed"])
    report["notes"] = list(reading.notes) if reading else []
    if changes := [one for one in results if one["status"] in _CHANGES]:
        report["changes"] = [
            {"id": one["id"], "status": one["status"], "content": one["content"]} for one in changes
        ]
    if not dry_run:
        return report | {"redacted": {}}
    new = (one for one in results if one["status"] == "created")
    return report | {
        "memories": [{"place": one["place"], "type": one["type"], "content": one["content"]} for one in new]
    }
