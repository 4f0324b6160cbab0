"""A label is declared in two places, and all else follows. A new one is tested here unasked."""

import pytest

from hub.model import LABELS, SINGLE_LABELS, Content
from hub.operations.memories.labels import Labelled


def value(name, word):
    return {str: word, tuple: [word], dict: {word: 1}}[type(Content.model_fields[name].default)]


def test_what_is_taken_is_stored():
    assert Labelled.model_fields.keys() - Content.model_fields.keys() == {"ttl"}
    assert set(LABELS) <= Labelled.model_fields.keys()


@pytest.mark.parametrize("name", LABELS)
def test_a_label_is_written_corrected_cleared_and_merged(hub, name):
    id = hub.owner.write("We use pnpm", **{name: value(name, "one")})
    assert hub.owner.get(id)[name] == value(name, "one")
    hub.owner("correct", id=id, **{name: value(name, "two")})
    hub.owner("correct", id=id, content="We use pnpm 10")
    assert hub.owner.get(id)[name] == value(name, "two")
    hub.owner("correct", id=id, clear=name)
    assert not hub.owner.get(id).get(name)
    hub.owner("merge", ids=[id, hub.owner.write("Not npm", **{name: value(name, "three")})])
    assert hub.owner.get(id)[name] == value(name, "three")


@pytest.mark.parametrize("name", LABELS)
def test_a_repeat_loses_no_label(hub, name):
    first, second = (hub.owner.write("We use pnpm", **{name: value(name, word)}) for word in ("one", "two"))
    if name in SINGLE_LABELS:
        assert hub.owner("consolidate")["merged"] == []
        assert [hub.owner.get(id)[name] for id in (first, second)] == [value(name, "one"), value(name, "two")]
    else:
        both = "one; two" if name == "when" else ["one", "two"]
        assert (second, hub.owner.get(first)[name]) == (first, both)
