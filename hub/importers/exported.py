"""The document that `hub export --markdown` writes. The text comes from each quote, so edits to it count."""

import json
import re
from contextlib import suppress
from typing import Any

from hub.errors import InvalidInput
from hub.importers.source import Format, Reading, Source
from hub.render import readable

_TITLE = re.compile(rf"^[ \t]*{re.escape(readable.TITLE)}\s*$", re.MULTILINE)
_FIELDS = re.compile(rf"^[^\S\n]*{re.escape(readable.FIELDS_START)}", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:\\|x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}|[rt])")
_STRAY = "quotes with no `<!-- hub` comment, such as conflicting versions"
_WRITTEN = re.compile(r"#{1,3} |By |A conflicting version by |[\d,]+ memor(y|ies), by project")


def _matches(source: Source) -> bool:
    return bool(_TITLE.search(source.text[:2000]) or _FIELDS.search(source.text))


def refuse_as_rules(source: Source) -> None:
    """As rules it would lose what is private. As an export, a repository could write to any project."""
    if _matches(source):
        raise InvalidInput(
            f"{source.name} holds a Markdown export, but is a rules file or is included by one.",
            "Nothing was imported from it. If it is yours, import it under a name such as memories.md.",
        )


def _read(source: Source) -> Reading:
    source.check_values("\n")
    reading = Reading()
    # The quotes since the last memory, and whether the line under them has come.
    quotes: list[list[str]] = []
    is_signed = in_quote = False
    for number, row in enumerate(source.text.split("\n"), 1):
        row = row.strip()
        if row.startswith(">"):
            if is_signed:
                reading.skipped[_STRAY] += 1
                quotes, is_signed = [], False
            if not in_quote:
                quotes.append([])
            quotes[-1].append(re.sub(r"^>\s?", "", row))
        elif row.startswith("<!-- hub"):
            _take(reading, source, number, row, ["\n".join(lines) for lines in quotes])
            quotes, is_signed = [], False
        elif row and in_quote and not _WRITTEN.match(row):
            quotes[-1].append(row)  # In Markdown, a wrapped line is still part of its quote.
            continue
        elif row:
            is_signed = bool(quotes)
            if not _WRITTEN.match(row):
                reading.skipped["lines outside any quote"] += 1
        in_quote = row.startswith(">")
    if quotes:
        reading.skipped[_STRAY] += 1
    if _STRAY in reading.skipped and not _FIELDS.search(source.text):
        raise InvalidInput(
            f"{source.name} is a Markdown export without the comments that say what is private and whose.",
            "Nothing was imported from it. Export again, with --markdown or --plain.",
        )
    return reading


def _take(reading: Reading, source: Source, number: int, comment: str, quotes: list[str]) -> None:
    item: Any = None
    with suppress(ValueError, RecursionError):
        item = json.loads(comment.removeprefix("<!-- hub").removesuffix("-->"))
    if not isinstance(item, dict) or "type" not in item:
        raise InvalidInput(
            f"The comment on line {number} of {source.name} is not as `hub export` wrote it.",
            "Nothing was imported from it. Mend it, or delete that memory.",
        )
    if item.pop("escaped", False):
        quotes = [_ESCAPE.sub(lambda one: one[0].encode().decode("unicode_escape"), text) for text in quotes]
    if not quotes:
        reading.skipped["comments with no quote above them"] += 1
    elif item["type"] == "document":
        reading.skipped["documents, which `hub index` brings in from their files"] += 1
    else:
        text = {"content": quotes[0], "detail": "\n\n".join(quotes[1:])}
        reading.add(f"line {number}", **item | text | {"own_expiry": True})


FORMAT = Format("hub's Markdown export", _matches, _read)
