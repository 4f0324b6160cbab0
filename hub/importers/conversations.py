"""The events of a transcript of Claude Code, Codex or Gemini CLI. Each is known by its rows, not its name."""

import gzip
import importlib
import io
import json
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hub import times
from hub.errors import InvalidInput
from hub.importers import transcripts
from hub.importers.source import Format, Json, Reading, Source
from hub.sessions.events import Event, Kind
from hub.text import textfile
from hub.vocabulary import PATCHED_FILE

_SHELLS = ("shell", "shell_command", "exec_command", "container.exec", "run_shell_command")
# What Codex sends in the user's name.
_INJECTED = re.compile(r"(?s)\s*(?:# AGENTS\.md instructions.*|<([a-z_ ]+|INSTRUCTIONS)\b[^>]*>.*</\1>\s*)")
_CODEX_ROWS = ("session_meta", "response_item", "event_msg", "turn_context")
_NAMES = re.compile(f'"(?:sessionId|{"|".join(_CODEX_ROWS)})"')
_ITEMS = ("UserMessage", "AgentMessage", "CommandExecution", "FileChange")
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
_UNKNOWN = "messages of an unknown shape"
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"


@dataclass
class Conversation:
    """Each event has its launch folder in place of a project."""

    events: list[Event] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    # The SHA-256 of the folder, where that is all that is known of it.
    folder_hash: str = ""


def discover() -> list[Path]:
    """The folders in which the three clients keep their transcripts."""

    def home(variable: str, default: str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / default)

    codex = home("CODEX_HOME", ".codex")
    found = [
        home("CLAUDE_CONFIG_DIR", ".claude") / "projects",
        codex / "sessions",
        codex / "archived_sessions",
    ]
    found += sorted(home("GEMINI_CLI_HOME", "").glob(".gemini/tmp/*/chats"))
    return [folder for folder in found if folder.is_dir()]


def within(folder: Path) -> list[Path]:
    """Every regular file below it. Links to folders are not followed."""
    found = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
    return sorted(path for path in found if path.is_file())


def read(path: Path) -> Conversation | None:
    """None if it is no transcript."""
    head = textfile.read_start(str(path), 200)
    if not (head.startswith((_GZIP, _ZSTD)) or b"{" in head):
        return None
    rows, broken = _rows(_text(path))
    first = [row for _, row in rows[: transcripts.ROWS_SNIFFED]]
    if any(map(transcripts.is_turn, first)):
        reading = Reading()
        found = Conversation(
            [one for _, one in transcripts.events(rows, reading, whole=True)], reading.skipped
        )
    elif any(map(_is_codex, first)):
        found = _codex(rows, path)
    elif any(map(_is_gemini, first)):
        found = _gemini(rows, path)
    else:
        return None
    found.skipped += Counter({"lines that are not JSON": broken})
    return found


def _text(path: Path) -> str:
    data = textfile.read_bytes(str(path))
    if data.startswith((_GZIP, _ZSTD)):
        try:
            zstd = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
            codec = gzip if data.startswith(_GZIP) else importlib.import_module(zstd)
            with codec.open(io.BytesIO(data)) as file:
                data = textfile.read_stream(file, str(path))
        except InvalidInput:
            raise
        except Exception as error:  # noqa: BLE001 (each codec has its own)
            raise InvalidInput(f"{path} cannot be unpacked: {error}.", "Unpack it yourself.") from None
    # A session that is still open may end in half a character.
    return data.decode(json.detect_encoding(data), "replace")


def _rows(text: str) -> tuple[list[tuple[int, Json]], int]:
    """With their lines or places in a list, and how many could not be read. One document is one row."""
    found: list[tuple[int, Json | None]]
    try:
        whole = json.loads(text)
        listed = enumerate(whole if isinstance(whole, list) else [whole], 1)
        found = [(number, row if isinstance(row, dict) else None) for number, row in listed]
    except (ValueError, RecursionError):
        lines = textfile.lines(text if "\n" in text else text.replace("\r", "\n"))
        found = [(number, transcripts.row_of(line)) for number, line in lines]
    return [(number, row) for number, row in found if row], sum(row is None for _, row in found)


def _is_codex(row: object) -> bool:
    return isinstance(row, dict) and row.get("type") in _CODEX_ROWS and isinstance(row.get("payload"), dict)


def _is_gemini(row: object) -> bool:
    return (
        isinstance(row, dict)
        and "sessionId" in row
        and bool(row.keys() & {"projectHash", "startTime", "messages"})
    )


def _blocks(content: Any) -> list[str]:
    blocks = content if isinstance(content, list) else [content]
    texts = (one.get("text") if isinstance(one, dict) and not one.get("thought") else one for one in blocks)
    return [text for text in texts if isinstance(text, str)]


def _said(kind: Kind, texts: Iterable[str]) -> Iterator[Json]:
    if text := "\n".join(texts).strip():
        yield {"kind": kind, "text": text}


def _ran(command: Any) -> Iterator[Json]:
    if isinstance(command, list):
        is_wrapped = len(command) > 2 and str(command[-2]).lower() in ("-c", "-lc", "-command", "/c")
        command = command[-1] if is_wrapped else shlex.join(command)
    if files := re.findall(PATCHED_FILE, command):
        yield {"kind": "tool", "text": "apply_patch", "files": tuple(files)}
    else:
        yield {"kind": "shell", "command": str(command)}


def _codex(rows: Sequence[tuple[int, Json]], path: Path) -> Conversation:
    found = Conversation()
    meta: Json = next(
        (row["payload"] for _, row in rows if _is_codex(row) and row["type"] == "session_meta"), {}
    )
    session, folder = str(meta.get("id") or meta.get("session_id") or path.stem), str(meta.get("cwd") or "")
    # Newer versions write most things twice: as they are sent to the model, and as completed items.
    has_items = False
    # An agent that another one started has no user.
    is_helper = isinstance(meta.get("source"), dict) and "subagent" in meta["source"]
    for number, row in () if is_helper else rows:
        try:
            payload = row.get("payload") or {}
            item = payload["item"] if payload.get("type") == "item_completed" else {}
            has_items |= item.get("type") in _ITEMS
            is_old = not has_items and row.get("type") == "response_item"
            for one in _codex_response(payload) if is_old else _codex_item(item):
                at = times.read(row["timestamp"]).start
                event = Event(f"line-{number}", at, "codex", session, folder, **{"text": "", **one})
                # The first completed item repeats the row before it.
                if not (item and found.events and _gist(found.events[-1]) == _gist(event)):
                    found.events.append(event)
        except _WRONG_SHAPE:
            found.skipped[_UNKNOWN] += 1
    return found


def _gist(event: Event) -> object:
    return event.kind, event.text, event.command, event.files


def _typed(content: Any) -> Iterator[Json]:
    # An editor puts its open files and its selection before the request.
    texts = (text.rpartition("## My request for Codex:")[2] for text in _blocks(content))
    return _said("prompt", (text for text in texts if not _INJECTED.fullmatch(text)))


def _codex_item(item: Json) -> Iterator[Json]:
    match item.get("type"):
        case "UserMessage":
            yield from _typed(item["content"])
        case "AgentMessage":
            yield from _said("reply", _blocks(item["content"]))
        case "CommandExecution":
            yield from _ran(item["command"])
        case "FileChange":
            files = (one["path"] if isinstance(one, dict) else one for one in item["changes"])
            yield {"kind": "tool", "text": "apply_patch", "files": tuple(map(str, files))}


def _codex_response(payload: Json) -> Iterator[Json]:
    match payload.get("type"), payload.get("role") or payload.get("name"):
        case "message", "user":
            yield from _typed(payload["content"])
        case "message", "assistant":
            yield from _said("reply", _blocks(payload["content"]))
        case "local_shell_call", _:
            yield from _ran(payload["action"]["command"])
        case "custom_tool_call" | "function_call", "apply_patch":
            patch = payload.get("input") or json.loads(payload["arguments"])["input"]
            yield {"kind": "tool", "text": "apply_patch", "files": tuple(re.findall(PATCHED_FILE, patch))}
        case "function_call", name if name in _SHELLS:
            given = json.loads(payload["arguments"])
            yield from _ran(given.get("command") or given["cmd"])


def _gemini(rows: Sequence[tuple[int, Json]], path: Path) -> Conversation:
    header = next(row for _, row in rows if _is_gemini(row))
    found = Conversation(folder_hash=str(header.get("projectHash") or "")[:200])
    root = path.parent.parent / ".project_root"
    folder = textfile.read_text(str(root), 4096).strip() if root.is_file() else ""
    blank = Event("", 0, "gemini", str(header["sessionId"]), folder, "prompt", "")
    for id, message in _amended(row for _, row in rows).items():
        try:
            at = times.read(message["timestamp"]).start
            told = [replace(blank, id=f"{id}-{name}", at=at, **one) for name, one in _gemini_message(message)]
        except _WRONG_SHAPE:
            found.skipped[_UNKNOWN] += 1
        else:
            found.events += told
    return found


def _amended(rows: Iterable[Json]) -> dict[str, Json]:
    """The messages by id. A later row replaces one, replaces them all, or takes back the last few."""
    messages: dict[str, Json] = {}
    for row in rows:
        changes = row["$set"] if isinstance(row.get("$set"), dict) else row
        if (mark := row.get("$rewindTo")) is not None:
            ids = list(messages)
            messages = {id: messages[id] for id in ids[: ids.index(mark) if mark in ids else None]}
        elif isinstance(listed := changes.get("messages"), list):
            messages = {str(one.get("id", at)): one for at, one in enumerate(listed) if isinstance(one, dict)}
        elif "id" in row:
            messages[str(row["id"])] = row
    return messages


def _gemini_message(message: Json) -> Iterator[tuple[str, Json]]:
    """Each with a name of its own within the message."""
    text = "\n".join(_blocks(message.get("displayContent") or message.get("content")))
    if message["type"] == "user":
        typed = text.partition("--- Content from referenced files ---")[0]
        yield from (("said", one) for one in _said("prompt", [typed]))
    elif message["type"] == "gemini":
        yield from (("said", one) for one in _said("reply", [text]))
        for number, call in enumerate(message.get("toolCalls") or ()):
            given = call.get("args") or {}
            if call.get("status") == "cancelled":
                continue
            if call["name"] in _SHELLS:
                yield from ((str(number), one) for one in _ran(given["command"]))
            elif file := given.get("file_path") or given.get("absolute_path"):
                yield str(number), {"kind": "tool", "text": str(call["name"]), "files": (str(file),)}


def _matches(source: Source) -> bool:
    """Read as a list of memories, the conversation itself would be stored."""
    rows = source.rows[: transcripts.ROWS_SNIFFED] if _NAMES.search(source.text) else []
    return any(_is_codex(row) or _is_gemini(row) for _, row in rows)


FORMAT = Format("Codex or Gemini CLI transcript", _matches, lambda _: Reading(notes=[transcripts.NOT_KEPT]))
