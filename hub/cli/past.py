"""Making past sessions and commits searchable."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

from hub import git, render
from hub.cli import options, terminal
from hub.cli.commands import Args
from hub.cli.terminal import owner
from hub.errors import HubError, InvalidInput
from hub.importers import conversations
from hub.importers.source import JSON_LINES
from hub.render import Json
from hub.sessions import passages
from hub.sessions.events import Event
from hub.vocabulary import DEFAULT_COMMITS, MAX_CAPTURED

KEPT = (
    "It keeps prompts, replies, commands and file names, scrubbed and on this machine only, until "
    "`hub capture clear`. It keeps no command's output and no file's contents."
)
_BATCH, _BATCH_CHARACTERS = 300, 300_000
_LEFT_OUT = {
    "excluded": "in projects where capture is off",
    "unplaced": "whose project the hub cannot tell (name each, with --project)",
    "erased": "from which something was erased after hooks had captured it",
    "elsewhere": "in other projects",
}


def index(args: Args) -> None:
    if args.paths and not args.sessions:
        raise InvalidInput("--commits takes no path.", "Run it in the repository, or give --project.")
    done = [_commits(args, args.commits)] if args.commits is not None else []
    done += [_sessions(args, args.paths)] if args.sessions else []
    result = {name: value for part, _ in done for name, value in part.items()}
    result |= {"status": "indexed"} if any(part["status"] == "indexed" for part, _ in done) else {}
    result["notes"] = [note for part, _ in done for note in part.get("notes", ())]
    terminal.watch_download()
    if pending := owner().call("status")["past"]["pending"]:
        result["notes"].append(
            f"Keywords find it all now. Vectors follow for {render.count(pending, 'passage')}."
        )
    terminal.show(args, result, "\n".join(text for _, text in done))


def _commits(args: Args, count: int) -> tuple[Json, str]:
    with terminal.progress("Reading commits"):
        reply = owner().call("past.commits", count=count, **_settings(args))
    verb = "Would index" if reply["status"] == "preview" else "Indexed"
    return {**reply}, render.line(
        f"{verb} {render.count(reply['commits'], 'new commit')} for {reply['scope']}."
    )


def _sessions(args: Args, names: Sequence[str]) -> tuple[Json, str]:
    settings = _settings(args) | {"only": not names}
    given = [Path(os.path.abspath(os.path.expanduser(name))) for name in names]
    if missing := [path for path in given if not path.exists()]:
        raise InvalidInput(f"{missing[0]} does not exist.", "Check the path.")
    files = _files(given or conversations.discover())
    versions = [_version(path) for path in files]
    unread = [
        start + number
        for start in range(0, len(files), 1000)
        for number in owner().call("past.unread", versions=versions[start : start + 1000])["unread"]
    ]
    counts = Counter({"unchanged": len(files) - len(unread)})
    projects: Counter[str] = Counter()
    skipped: list[Json] = []
    with terminal.progress("Reading sessions") as update:
        for done, number in enumerate(unread):
            update(done, len(unread))
            path = files[number]
            try:
                problem = _index(path, versions[number], settings, counts, projects, path in given)
            except InvalidInput as error:
                problem = error.message.removeprefix(f"{path} ").rstrip(".")
            if problem:
                skipped.append({"file": str(path), "reason": problem})
                terminal.say(render.line(f"hub: {path}: {problem}."))
    new, is_preview = counts["indexed"] + counts["preview"], "dry_run" in settings
    notes = [
        f"Left out {render.count(counts[name], 'session')} {why}."
        for name, why in _LEFT_OUT.items()
        if counts[name]
    ]
    if not files:
        notes.append("Found no transcripts of Claude Code, Codex or Gemini CLI. Give their folder.")
    text = f"{'Would index' if is_preview else 'Indexed'} {render.count(new, 'session')}"
    text += f" in {render.count(counts['passages'], 'new passage')}" if counts["passages"] else ""
    text += f", {counts['unchanged']:,} unchanged." if counts["unchanged"] else "."
    if projects:
        named = [f"{render.label(name)} ({count:,})" for name, count in projects.most_common()]
        text += "\n" + render.line(f"By project: {', '.join(named)}.")
    result = {
        "status": "preview" if is_preview else "indexed" if new else "unchanged",
        "sessions": new,
        **{name: counts[name] for name in ("passages", "unchanged")},
        "skipped": skipped,
        "notes": notes + [KEPT] * bool(new),
    }
    return result, text


def offer(args: Args) -> list[str]:
    """After `hub install` and `hub import`. `--yes` does not answer it. Returns notes for their reply."""
    checkout = git.inspect(terminal.working_folder())
    has_sessions = _awaits_first_index()
    notes = []
    may_ask = terminal.interactive() and not (args.yes or args.json)

    def agrees(question: str) -> bool:
        return terminal.ask(f"{question} [y/N]").lower() in ("y", "yes")

    plain = Args(project=None, globally=False, dry_run=False)
    if has_sessions and not may_ask:
        notes.append(f"`hub index --sessions` makes your past sessions searchable. {KEPT}")
    elif has_sessions and agrees(f"Your past sessions can be made searchable. {KEPT} Index them?"):
        notes.append(_sessions(plain, [])[1])
    if (
        checkout
        and checkout.commit
        and may_ask
        and agrees("Index this project's commit messages and file names?")
    ):
        try:
            notes.append(_commits(plain, DEFAULT_COMMITS)[1])
        except InvalidInput as error:
            notes.append(str(error))
    return notes


def _awaits_first_index() -> bool:
    found = (path for folder in conversations.discover() for path in folder.rglob("*.json*"))
    versions = [_version(path) for path in islice(found, 1000)]
    try:
        return 0 < len(versions) == len(owner().call("past.unread", versions=versions)["unread"])
    except HubError:
        return False  # The command has already said why the hub does not answer.


def _settings(args: Args) -> Json:
    if args.globally:
        raise InvalidInput("The past belongs to its project, so it takes no --global.", "Leave that out.")
    return {**options.given(args, "dry_run"), **options.scope(args)}


def _files(paths: Sequence[Path]) -> list[Path]:
    found = (conversations.within(path) if path.is_dir() else [path] for path in paths)
    return list(dict.fromkeys(file for files in found for file in files))


def _version(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "unreadable"
    return hashlib.sha256(ascii((str(path), status.st_size, status.st_mtime_ns)).encode()).hexdigest()


def _index(
    path: Path, version: str, settings: Json, counts: Counter[str], projects: Counter[str], is_named: bool
) -> str:
    """Returns what is wrong with the file."""
    found = conversations.read(path)
    if found is None:
        is_expected = is_named or path.suffix in JSON_LINES or path.name.startswith(("session-", "rollout-"))
        return (
            "skipped, since it is broken or is no transcript of Claude Code, Codex or Gemini CLI"
            * is_expected
        )
    sessions = [list(own) for _, own in groupby(found.events, lambda one: one.session)]
    is_whole = True
    for own in sessions:
        first, parts = own[0], list(batches(own))
        about = {"agent": first.agent, "session": first.session or path.stem, "folder": first.project}
        statuses = set()
        for batch in parts:
            is_last = is_whole and own is sessions[-1] and batch is parts[-1]
            request = {**about, **settings, "folder_hash": found.folder_hash, "version": version * is_last}
            reply = owner().call("past.session", events=batch, **request)
            counts["passages"] += reply["passages"]
            statuses.add(reply["status"])
            is_whole &= reply["status"] not in _LEFT_OUT
        counts.update(["indexed"] if "indexed" in statuses else statuses)
        if statuses & {"indexed", "preview"}:
            projects[reply["project"]] += 1
    return ", ".join(f"skipped {why} ({number:,})" for why, number in found.skipped.items())


def batches(events: Sequence[Event]) -> Iterator[list[Json]]:
    """A file is named once in a turn, however often a tool was used on it."""
    batch: list[Json] = []
    size = 0
    used: set[object] = set()
    for event in events:
        if event.kind == "prompt":
            used.clear()
        elif event.kind == "tool":
            if not event.files or (event.text, event.files) in used:
                continue
            used.add((event.text, event.files))
        text = (passages.command(event.command) if event.kind == "shell" else event.text).strip()
        files = [file for file in event.files[:100] if 0 < len(file.strip()) <= 1000]
        told = {"id": event.id[:200], "at": event.at, "kind": event.kind, "files": files}
        batch.append(told | {"text": text[:MAX_CAPTURED]})
        size += len(text[:MAX_CAPTURED]) + sum(map(len, files))
        if len(batch) == _BATCH or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
