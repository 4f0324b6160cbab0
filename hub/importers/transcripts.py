"""Claude Code's transcripts. They are distilled by the rules, and the conversation itself stays behind."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from hub import times
from hub.errors import InvalidInput
from hub.importers.source import JSON_LINES, Format, Json, Reading, Source, check_count
from hub.sessions import distil
from hub.sessions.distil.candidate import numbered
from hub.sessions.events import Event, Kind
from hub.text import textfile

ROWS_SNIFFED = 40
NOT_KEPT = (
    "An import keeps no conversation. `hub index --sessions PATH` makes its prompts, replies, commands and "
    "file names searchable, scrubbed and on this machine only."
)
_LONGEST_OUTPUT = 20_000
_NOT_TYPED = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_HARNESS = ("<command-", "<local-command-", "<bash-", "<task-notification", "[Request interrupted")
_COMMITTED = re.compile(r"(?m)^\[.+ ([0-9a-f]{7,40})\] (.+)")
_HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?\n(.*?)\n\s*\1\b", re.DOTALL)
_MESSAGE = re.compile(r"""\s-a?m\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')""")


def row_of(line: str) -> Json | None:
    try:
        row = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def _matches(source: Source) -> bool:
    """Pasted text is left out: an agent could put any words in the user's mouth with it."""
    if not source.path or source.suffix not in (*JSON_LINES, ".json"):
        return False
    source.check_values()
    # Read as a list of memories, the conversation itself would be stored.
    if re.match(r"\s*\[", source.text) and any(is_turn(row) for _, row in source.rows[:ROWS_SNIFFED]):
        raise InvalidInput(
            f"{source.name} is a Claude Code transcript that was made into one JSON list.",
            "Import the .jsonl file that Claude Code wrote.",
        )
    lines = islice(textfile.lines(source.text), ROWS_SNIFFED)
    return source.suffix in JSON_LINES and any(is_turn(row_of(line)) for _, line in lines)


def is_turn(row: object) -> bool:
    return isinstance(row, dict) and (
        row.keys() >= {"type", "leafUuid"}
        or row.keys() >= {"type", "sessionId", "operation"}
        or row.keys() >= {"type", "sessionId", "uuid", "parentUuid"}
    )


def _read(source: Source) -> Reading:
    reading = Reading(operation="import.transcript", notes=[NOT_KEPT])
    rows = []
    for count, (number, line) in enumerate(textfile.lines(source.text), 1):
        check_count(count)
        row = row_of(line)
        # The last line of a session that is still open may be half written.
        if row is None:
            reading.skipped["lines that are not JSON"] += 1
        elif _is_said(row):
            rows.append((number, row))
    lines: dict[str, int] = {}
    found = []
    for number, event in events(rows, reading):
        lines[event.id] = number
        found.append(event)
    # A secret can only be recognised whole, so the events that are quoted are scrubbed and then read again.
    quoted = {quote.event.id for one in distil.by_rules(found) for quote in one.quotes}
    clean = [_scrubbed(event, source) if event.id in quoted else event for event in found]
    for number, candidate in numbered(distil.by_rules(clean)):
        place = f"line {lines[candidate.event.id]}"
        reading.add(place, **candidate.dump(), number=number, folder=candidate.event.project)
    return reading


def _scrubbed(event: Event, source: Source) -> Event:
    text, command, output = (one and source.scrub(one) for one in (event.text, event.command, event.output))
    return replace(event, text=text, command=command, output=output)


def _text(content: Any) -> str:
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    texts = (one.get("text") for one in blocks if isinstance(one, dict) and one.get("type") == "text")
    return "\n".join(text for text in texts if isinstance(text, str))


def _is_said(row: Json) -> bool:
    """By the user or the agent. What the user types during a turn is attached to it."""
    attached = row.get("attachment")
    if isinstance(attached, dict) and attached.get("type") == "queued_command":
        origin = attached.get("origin")
        is_human = not isinstance(origin, dict) or origin.get("kind") == "human"
        is_said = (
            is_human and attached.get("commandMode", "prompt") == "prompt" and not attached.get("isMeta")
        )
    else:
        is_said = row.get("type") in ("user", "assistant")
    return is_said and not any(map(row.get, _NOT_TYPED))


def events(
    rows: Iterable[tuple[int, Json]], reading: Reading, *, whole: bool = False
) -> Iterator[tuple[int, Event]]:
    """As hooks would have captured them, with the launch folder in place of a project.

    With `whole`, they include what the agent said before its final reply.
    """
    calls: dict[str, Json] = {}
    reply: tuple[int, Event] | None = None
    folder = ""
    for number, row in rows:
        if not _is_said(row):
            continue
        try:
            folder = folder or str(row.get("cwd") or "")
            content = (
                row["attachment"]["prompt"] if row["type"] == "attachment" else row["message"]["content"]
            )
            blocks = [one for one in content if isinstance(one, dict)] if isinstance(content, list) else []
            kind: Kind = "reply" if row["type"] == "assistant" else "prompt"
            at, session = times.read(row["timestamp"]).start, str(row.get("sessionId", ""))
            event = Event(str(row["uuid"]), at, "claude-code", session, folder, kind, _text(content))
            event = replace(event, branch=str(row.get("gitBranch") or ""))
            uses = {one["id"]: one for one in blocks if one.get("type") == "tool_use"}
            results = [one for one in blocks if one.get("type") == "tool_result"]
            done = [one for result in results for one in _of_tool(event, calls, result)]
        except (LookupError, TypeError, AttributeError, ValueError):
            reading.skipped["messages of an unknown shape"] += 1
            continue
        calls |= uses
        if whole and kind == "reply":
            yield from [(number, event)] if event.text else []
        elif uses or results:
            # What is said on the way to a tool is not the final reply.
            reply = None
            yield from ((number, one) for one in done)
        elif kind == "reply" and event.text:
            reply = number, event
        elif event.text and not event.text.lstrip().startswith(_HARNESS):
            yield from [reply] if reply else []
            reply = None
            yield number, event
    yield from [reply] if reply else []


def _of_tool(row: Event, calls: dict[str, Json], result: Json) -> Iterator[Event]:
    call = calls.get(result["tool_use_id"])
    if call is None:
        return
    name, given = str(call["name"]), call.get("input") or {}
    output, failed = _text(result.get("content"))[:_LONGEST_OUTPUT], bool(result.get("is_error"))
    event = replace(row, id=str(call["id"]), kind="tool", text=name, output=output, failed=failed)
    if name not in ("Bash", "PowerShell"):
        path = str(given.get("file_path") or given.get("notebook_path") or "").replace("\\", "/")
        inside = path.removeprefix(row.project.replace("\\", "/").rstrip("/") + "/")
        yield replace(event, files=(inside,) if path else ())
    # A command that the user refused or interrupted did not fail.
    elif not failed or output.startswith("Exit code"):
        command = str(given.get("command", ""))
        yield replace(event, kind="shell", command=command)
        if not failed and "commit" in command and (made := _COMMITTED.search(output)):
            written = _HEREDOC.search(command)
            given_inline = "\n\n".join(one or other for one, other in _MESSAGE.findall(command))
            message = written[2] if written and made[2] in written[2] else given_inline or made[2]
            yield replace(row, id=f"{event.id}-commit", kind="commit", text=message, commit=made[1])


FORMAT = Format("Claude Code transcript", _matches, _read)
