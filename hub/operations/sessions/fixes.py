"""The memories about the very error that a command printed: its saved fix, and notes that quote it."""

from dataclasses import replace

from hub.gate.call import Call
from hub.model import Memory
from hub.sessions import quoting, signatures
from hub.store.selection import Selection
from hub.text import terms

_KNOWN_ERRORS = 1000
# Of the error's lines, its words, and the notes that hold most of those.
_LINES, _TERMS, _NOTES = 8, 64, 20


def find(call: Call, selection: Selection, command: str, output: str, failed: bool | None) -> list[Memory]:
    own = signatures.own_output(output, command, failed)
    has_failed = signatures.looks_failed(output, command, failed)
    # Most commands pass, and those cost no query.
    if not own or (failed is False and not has_failed):
        return []
    # What was saved had been scrubbed.
    lines = signatures.error_lines(call.hub.scrubber.scrub(own).text, is_sure=bool(failed))
    quoted = _quoting(call, selection, lines[:_LINES], command) if has_failed else []
    return _saved(call, selection, lines) + quoted


def _saved(call: Call, selection: Selection, lines: list[str]) -> list[Memory]:
    """By any of the lines, since which one stands for the error has changed between releases."""
    signed = {signature: line for line in lines if (signature := signatures.signature(line))}
    if not signed:
        return []
    known = call.store.memories.page(replace(selection, types=("error_pattern",)), limit=_KNOWN_ERRORS)
    return [
        memory
        for signature, line in signed.items()
        for memory in known
        if memory.body.data.get("signature") == signature
        and not signatures.differ(line, str(memory.body.data.get("error", "")))
    ]


def _quoting(call: Call, selection: Selection, lines: list[str], command: str) -> list[Memory]:
    wanted = terms.content_terms(" ".join(lines))[:_TERMS]
    if not wanted:
        return []
    with call.store.index.scan(selection, "") as scan:
        keys = [one.key for one in scan.candidates(wanted, None, (), _NOTES)]
    found = call.store.memories.by_key(selection, keys).values()
    return [
        memory
        for memory in sorted(found, key=lambda memory: -memory.updated_at)
        if not memory.body.data.get("signature") and quoting.quotes(memory.body.text, lines, command)
    ]
