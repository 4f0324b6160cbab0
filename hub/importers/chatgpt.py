"""ChatGPT's memories: the list from its settings, a dump that it wrote when asked, or its data export."""

import re
import zipfile
import zlib

from hub.errors import InvalidInput
from hub.importers import records
from hub.importers.source import Format, Json, Reading, Source
from hub.vocabulary import MAX_FILE_BYTES

_MARK = r"(?:[-*•] +|\d{1,4}\. +)?"
_DATED = re.compile(
    rf"(?im)^ *{_MARK}\[(unknown|(?=[^\]\n]{{0,30}}\d{{4}})[\w ,:./+-]{{4,35}})\](?![(\[])[ .:–—-]*"
)
_NOT_A_MEMORY = re.compile(
    r"(?i)```.*|#+ .*|\*\*[^*]+\*\*:?|\W*|(saved|manage) memories|memory|manage|delete( all)?|search memories"
    r"|clear chatgpt.s memory|\d+% full|chatgpt (remembers|tries to remember) .*"
)
_MEMBER = re.compile(r"(?:.*/)?(memory|memories|conversations)(-\d+)?\.json")
MAX_UNPACKED = 8 * MAX_FILE_BYTES


def _is_list(source: Source) -> bool:
    if "chatgpt" in source.base:
        return source.suffix not in (".csv", ".tsv")
    lines = [line for line in source.text[:20_000].split("\n") if line.strip()]
    return bool(lines) and (
        lines[0].strip().lower() == "saved memories"
        or 2 * sum(bool(_DATED.match(one)) for one in lines) >= len(lines)
    )


def _read_list(source: Source) -> Reading:
    if source.values:
        return _by_chatgpt(records.read_json(source))
    reading = Reading()
    for number, line in enumerate(map(str.strip, source.prose.split("\n")), 1):
        dated = _DATED.match(line)
        text = line[dated.end() :] if dated else re.sub(f"^{_MARK}", "", line)
        if not _NOT_A_MEMORY.fullmatch(text):
            when = dated[1] if dated and dated[1].lower() != "unknown" else None
            reading.add(f"line {number}", content=text, created_at=when)
        elif line:
            reading.skipped["headings and buttons"] += 1
    return _by_chatgpt(reading)


def _by_chatgpt(reading: Reading) -> Reading:
    for _, item in reading.records:
        item |= {"origin_agent": "chatgpt", "source": item.get("source", "observed")}
    return reading


def _read_conversations(source: Source) -> Reading:
    """Only what ChatGPT wrote to its memory, and the custom instructions. The chats stay behind."""
    reading = Reading(
        notes=["Chats do not show which memories you deleted in ChatGPT later. Look these over."]
    )
    instructions: list[tuple[float, Json]] = []
    for place, chat in source.rows:
        with reading.record(place):
            for message in _branch(chat):
                content = message.get("content") or {}
                if content.get("content_type") == "user_editable_context":
                    instructions.append((chat.get("create_time") or 0, content))
                elif message.get("recipient") == "bio":
                    text = "\n".join(
                        one for one in content.get("parts") or [content.get("text")] if isinstance(one, str)
                    )
                    if re.match(r"(?i)\s*forget\b", text):
                        reading.skipped["requests to forget"] += 1
                    elif text.strip():
                        reading.add(place, content=text, created_at=message.get("create_time"))
    latest = max(instructions, key=lambda one: one[0], default=(0, {}))[1]
    for name in ("user_profile", "user_instructions"):
        if written := latest.get(name):
            own = re.search(r"```(.*)```", written, re.DOTALL)
            reading.add(
                "custom instructions", content=own[1] if own else written, type="preference", source="stated"
            )
    return _by_chatgpt(reading)


def _branch(chat: Json) -> list[Json]:
    """The messages that led to the last one. Other branches were edited away."""
    nodes, id, messages = dict(chat["mapping"]), chat.get("current_node"), []
    while node := nodes.pop(id, None):
        messages.append(node.get("message") or {})
        id = node.get("parent")
    return messages[::-1]


def _read_archive(source: Source) -> Reading:
    reading = Reading()
    try:
        with zipfile.ZipFile(source.path or "") as archive:
            members = [one for one in archive.infolist() if _MEMBER.fullmatch(one.filename)]
            # A list of today's memories is better than all that were ever written.
            lists = [one for one in members if "conversations" not in one.filename.rpartition("/")[2]]
            sizes = [one.file_size for one in lists or members]
            if not sizes:
                raise InvalidInput(
                    f"{source.name} is not a ChatGPT export.", "Unpack it, or save a sheet as CSV."
                )
            # `zipfile` unpacks the other methods whole, whatever size a member claims.
            if any(one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in members):
                raise InvalidInput(
                    f"{source.name} is not packed as ChatGPT packs it.", "Unpack it, and import its files."
                )
            if max(sizes) > MAX_FILE_BYTES or sum(sizes) > MAX_UNPACKED:
                raise InvalidInput(
                    f"{source.name} is too large when unpacked.", "Paste the list of memories instead."
                )
            for member in lists or members:
                with archive.open(member) as file:
                    inner = Source(member.filename, data=file.read(member.file_size))
                part = _read_list(inner) if lists else _read_conversations(inner)
                for record in part.records:
                    reading.take(*record)
                reading.skipped += part.skipped
                reading.failed += part.failed
                reading.notes = part.notes
    except (zipfile.BadZipFile, zlib.error, RuntimeError, OSError, EOFError) as error:
        raise InvalidInput(f"{source.name} is a damaged or locked archive.", "Download it again.") from error
    return reading


ARCHIVE = Format(
    "ChatGPT export", lambda one: bool(one.path) and one.head.startswith(b"PK\3\4"), _read_archive
)
CONVERSATIONS = Format(
    "ChatGPT export", lambda one: one.starts_with("mapping", "current_node"), _read_conversations
)
LIST = Format("ChatGPT memories", _is_list, _read_list)
