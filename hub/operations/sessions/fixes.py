"""The memories about the very error that a command printed: its saved fix, and notes that quote it."""

from dataclasses import replace

from hub.gate.call import Call
from hub.model import Memory
from hub.operations.common import mentions
from hub.sessions import quoting, signatures
from hub.store.selection import Selection

_KNOWN_ERRORS = 1000
# Of the error's lines, and of the notes that share their words.
_LINES, _NOTES = 8, 20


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
    best: dict[str, Memory] = {}
    # One for each error: the newest, and rather a command to run than an edit that was made once.
    for memory in sorted(known, key=lambda memory: (bool(memory.body.files), -memory.updated_at)):
        signature, error = (str(memory.body.data.get(name, "")) for name in ("signature", "error"))
        if signature in signed and not signatures.differ(signed[signature], error):
            best.setdefault(signature, memory)
    return [best[signature] for signature in signed if signature in best]


def _quoting(call: Call, selection: Selection, lines: list[str], command: str) -> list[Memory]:
    return [
        memory
        for memory in mentions.holding(call, selection, " ".join(lines), _NOTES)
        if not memory.body.data.get("signature") and quoting.quotes(memory.body.text, lines, command)
    ]
