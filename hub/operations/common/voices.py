"""Whose words a memory holds. Whatever presents one as an instruction asks here, and nowhere else.

The answer comes from the authenticated author of each entry, field by field. Accepting, confirming, pinning
or merging a text does not make it the owner's, and neither does any name that the text itself carries.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from hub import history, replies
from hub.gate.call import Call
from hub.model import LABELS, Content, Entry, Json
from hub.operations.common import evidence
from hub.vocabulary import GIT, OWNER, RULE_TYPES

# Where a person types. The owner's other channels carry text from elsewhere.
_TYPED, _IMPORT = ("cli", "dashboard"), "import"
# A `fact` is what the owner saves without naming a type. The other types often hold pasted text.
_INSTRUCTING = (*RULE_TYPES, "preference", "decision", "lesson", "fact")
_WORDS = ("content", "detail", "data")


class _Change(NamedTuple):
    entry: Entry
    body: Content
    # The fields to which it gave a new value.
    names: frozenset[str]

    @property
    def is_owners(self) -> bool:
        # Not an agent that stands in for the owner.
        return (self.entry.by.agent, self.entry.by.auth) == (OWNER, "owner") or self.is_accepted

    @property
    def is_accepted(self) -> bool:
        """It is from `.hub/memory/`, which the hub reads only once the owner has accepted it."""
        return self.entry.by.auth == GIT


def mark(call: Call, views: Sequence[replies.Memory]) -> None:
    """Sets `voice`. Such a view keeps the labels as the owner left them, since a label is text too."""
    likely = [
        view
        for view in views
        if view["agent"] == OWNER or view["channel"] == GIT
        if view["type"] in _INSTRUCTING and "conflicts" not in view
    ]
    stored = call.store.entries.of([view["id"] for view in likely]) if likely else {}
    for view in likely:
        changes = _changes(stored.get(view["id"], []))
        # It may have been corrected since the view was made.
        if not changes or call.mask({"content": changes[-1].body.content})["content"] != view["content"]:
            continue
        if voice := _voice(changes):
            view["voice"] = voice
            _keep_owners_labels(call, view, changes)


def _changes(entries: Sequence[Entry]) -> list[_Change]:
    written = history.wordings(entries)
    # Another machine's first copy of a shared file changes nothing.
    written[1:] = [one for one in written[1:] if one.parents or one.by.auth != GIT]
    bodies = {entry.id: Content.model_validate(entry.body) for entry in written}
    changes = []
    for entry in written:
        body, before = bodies[entry.id], [bodies[id] for id in entry.parents if id in bodies]
        new = (name for name, value in body if all(getattr(old, name, None) != value for old in before))
        changes.append(_Change(entry, body, frozenset(new)))
    return changes


def _voice(changes: list[_Change]) -> str:
    body = changes[-1].body

    def setters(name: str) -> list[_Change]:
        value = getattr(body, name)
        return [one for one in changes if name in one.names and getattr(one.body, name) == value]

    if not all(map(setters, (*_WORDS, "project"))):
        return ""
    # An agent may not bring back words that the owner withdrew, cut some, or carry them to another project.
    worded = setters("content")[-1]
    last = [setters(name)[-1] for name in (*_WORDS, "project")]
    if not all(one.is_owners for one in last if changes.index(one) >= changes.index(worded)):
        return ""
    kind = _as_left(changes, "type")
    voices = {_source(setters(name)[0], name) for name in _WORDS if getattr(body, name)}
    if any(one.is_accepted for one in changes[changes.index(worded) :]):
        voices.add("imported")
    if voices == {"owner"} and kind in _INSTRUCTING:
        return "owner"
    return "imported" if voices <= {"owner", "imported"} and kind in RULE_TYPES else ""


def _source(first: _Change, name: str) -> str:
    """Where a value came from, by the first entry that held it."""
    entry, body = first.entry, first.body
    if first.is_accepted:
        return "imported"
    # A merge or a split brings along details that others wrote.
    if not first.is_owners or body.origin_agent or (entry.batch and name != "content"):
        return ""
    if entry.by.channel in _TYPED and (entry.parents or entry.batch or not body.origin):
        return "owner"
    return "imported" if entry.by.channel == _IMPORT and not evidence.has_distilled_origin(body) else ""


def _as_left(changes: list[_Change], name: str) -> Any:
    """The value that the owner last gave a field. A bulk action only passes on what others gave."""
    given = [
        one.body
        for one in changes
        if one.is_owners and name in one.names and not (one.entry.batch and one.entry.parents)
    ]
    if name == "type":
        given = given or [one.body for one in changes if one.is_owners][:1]
    return getattr(given[-1], name) if given else Content.model_fields[name].default


def _keep_owners_labels(call: Call, view: replies.Memory, changes: list[_Change]) -> None:
    shown, body = cast(Json, view), changes[-1].body
    for name in {*LABELS, "domain", "folder"} - set(_WORDS):
        present, left = getattr(body, name), _as_left(changes, name)
        # The owner's repeat adds to a list or a line, and so carries an agent's words along.
        theirs = [getattr(one.body, name) for one in changes if name in one.names and not one.is_owners]
        if isinstance(left, tuple):
            left = tuple(item for item in left if _first_with(changes, name, item).is_owners)
        elif any(value and value in left for value in theirs):
            left = Content.model_fields[name].default
        if left != present:
            shown[name] = call.mask({name: list(left) if isinstance(left, tuple) else left})[name]
            if not left and name != "tags":
                del shown[name]
    if changed := [one for one in view.pop("changed_files", ()) if one["file"] in view.get("files", ())]:
        view["changed_files"] = changed


def _first_with(changes: list[_Change], name: str, item: str) -> _Change:
    return next(one for one in changes if item in getattr(one.body, name))
