"""Subjects that are not memories, such as domains and briefings. They are few, and are read whole."""

from collections import defaultdict

from hub import history
from hub.gate.call import Call
from hub.model import Entry


class _Heads(dict[str, tuple[object, list[Entry]]]):
    """By slot, with what they are up to date with."""


def current(call: Call, slot: str) -> list[Entry]:
    """The slot's heads in every subject, oldest first. The caller decides who may see them."""
    entries = call.store.entries
    latest = entries.latest(slot)
    if not latest:
        return []
    stamp = latest, entries.latest("erase")
    cached = call.hub.state(_Heads)
    if slot not in cached or cached[slot][0] != stamp:
        subjects = defaultdict(list)
        for entry in entries.in_slot(slot):
            subjects[entry.subject].append(entry)
        heads = [head for own in subjects.values() for head in history.heads(own, slot) if head.body]
        cached[slot] = stamp, sorted(heads, key=lambda entry: entry.order)
    return cached[slot][1]
