"""Readers of what users already have. They only parse: the gate does the rest.

A format is a `Format`: a title, a test and a reader. To add one, list it in `FORMATS`.
"""

import csv

from hub.errors import InvalidInput
from hub.importers import chatgpt, exported, gitconfig, peers, records, rules, transcripts
from hub.importers.source import Format, Reading, Source, TooMuch, too_deep
from hub.vocabulary import is_deeper

# The first that matches reads the file. Binary formats lead, since the other tests decode it as text.
FORMATS = (
    peers.STORE,
    chatgpt.ARCHIVE,
    transcripts.FORMAT,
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
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError, csv.Error) as error:
        # Readers take a file's shape on trust, and this is where a wrong one shows.
        cause = f"a record has no {error}" if isinstance(error, KeyError) else "a record has another shape"
        raise InvalidInput(
            f"{source.name} cannot be read as {known.title if known else 'memories'}: {cause}.",
            "Nothing was imported from it. Export it again.",
        ) from error
    if any(is_deeper(item) for _, item in reading.records):
        raise too_deep(source.name)
    return known, reading
