"""Readers of what users already have. They only parse: the gate does the rest.

A format is a `Format`: a title, a test and a reader. To add one, list it in `FORMATS`.
"""

import csv

from hub.errors import InvalidInput
from hub.importers import (
    chatgpt,
    conversations,
    exported,
    gitconfig,
    peers,
    records,
    rules,
    shared,
    transcripts,
)
from hub.importers.source import MISSHAPEN, Format, Reading, Source, TooMuch, fault, too_deep
from hub.vocabulary import is_deeper

# The first that matches reads the file. Binary formats lead, since the other tests decode it as text.
FORMATS = (
    shared.FORMAT,
    peers.STORE,
    chatgpt.ARCHIVE,
    transcripts.FORMAT,
    conversations.FORMAT,
    exported.FORMAT,
    rules.RULES,
    rules.AUTO_MEMORY,
    records.CSV,
    *peers.EXPORTS,
    chatgpt.CONVERSATIONS,
    gitconfig.FORMAT,
    chatgpt.LIST,
    records.JSON,
    rules.NOTES,
)
# A file with more is copied, and not followed.
MAX_FOLLOWED = 2000


def can_follow(source: Source, kind: Format, reading: Reading) -> bool:
    """What people keep up by hand stays the source of its memories. An export or a store is a copy."""
    is_prose = kind in (rules.RULES, rules.AUTO_MEMORY, rules.NOTES, shared.FORMAT)
    is_small = is_prose and len(source.data) <= shared.MAX_BYTES and len(reading.records) <= MAX_FOLLOWED
    return bool(source.path and is_small)


def is_loose(source: Source, kind: Format) -> bool:
    """Notes that no tool keeps. They may be deleted just because they were imported."""
    return kind == rules.NOTES and {".serena", "memory-bank"}.isdisjoint(source.parts)


def read(source: Source, known: Format | None = None) -> tuple[Format, Reading]:
    try:
        if known or rules.RULES.matches(source):
            exported.refuse_as_rules(source)
        known = known or next(one for one in FORMATS if one.matches(source))
        reading = known.read(source)
    except TooMuch as excess:
        raise InvalidInput(
            f"{source.name} holds more than {excess}.", "Nothing was imported from it. Split it."
        ) from None
    except RecursionError:
        raise too_deep(source.name) from None
    except (*MISSHAPEN, csv.Error) as error:
        title = known.title if known else "memories"
        raise InvalidInput(
            f"{source.name} cannot be read as {title}: a record {fault(error)}.",
            "Nothing was imported from it. Export it again.",
        ) from error
    if any(is_deeper(item) for _, item in reading.records):
        raise too_deep(source.name)
    reading.failed += [(f"line {number}", "It is not a whole JSON object.") for number in source.broken]
    if reading.failed and not reading.records:
        place, cause = reading.failed[0]
        raise InvalidInput(
            f"{place.capitalize()} of {source.name} cannot be read as {known.title}. {cause}",
            "Nothing was imported from it.",
        )
    if source.hidden_from:
        reading.notes.append(
            f"Line {source.hidden_from} of {source.name} opens <private> and never closes it, so the rest "
            "of the file was left out. Close the tag, or put it in backticks."
        )
    return known, reading
