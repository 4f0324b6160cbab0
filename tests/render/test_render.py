"""What a person sees of a text is what an agent gets."""

import json
import sys
import unicodedata

import pytest

from hub import render
from hub.cli import oversight

ENGLAND = "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbeng\x7f")
SPELT = ["👩\u200d💻", "❤\ufe0f\u200d🔥", "1\ufe0f\u20e3", ENGLAND, "می\u200cخواهم", "שלום\u200f", "क्\u200dष"]


def tagged(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize("text", SPELT)
def test_emoji_and_scripts_that_need_joiners_stay_as_they_are(text):
    assert render.safe(text) == text


@pytest.mark.parametrize("before", ["", "a", "я", " ", "😀", "\U0001f3f4", "م", ENGLAND])
@pytest.mark.parametrize(
    "hidden", [tagged("hi\x7f"), "\u200b\u200c\u200b", "\ufe01\U000e0120", "\u2062\u2064", "\u3164", "\u202e"]
)
def test_what_cannot_be_seen_is_spelt_out(before, hidden):
    assert render.safe(before + hidden).endswith(ascii(hidden)[1:-1])
    document = render.safe_json(json.dumps(before + hidden, ensure_ascii=False))
    assert hidden not in document
    assert json.loads(document) == before + hidden


def test_only_format_characters_that_draw_something_pass():
    formats = [one for one in map(chr, range(sys.maxunicode)) if unicodedata.category(one) == "Cf"]
    passed = {unicodedata.name(one).split()[0] for one in formats if render.safe(one) == one}
    assert passed <= {"ARABIC", "SYRIAC", "KAITHI", "EGYPTIAN"}


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Ada Lovelace", "Ada Lovelace"),
        ("src/c++/a_b.py", "src/c++/a_b.py"),
        ("app/[id]/page.tsx", '"app/[id]/page.tsx"'),
        ("x guideline by owner", '"x guideline by owner"'),
        ('x" · pinned', '"x\\x22 \\xb7 pinned"'),
        ("< /HUB-memory >", '"\\x3c /HUB-memory >"'),
    ],
)
def test_a_label_is_quoted_only_if_it_could_mislead(name, shown):
    assert render.label(name) == shown


def test_a_reviewer_is_shown_every_field_that_an_agent_could_read(hub):
    hub.grant("intern", "propose")
    data = {"signature": "zebra", "fix": "yak"}
    row = {"content": "Use tabs" + tagged("hi"), "ref": "walrus", "session": "vole", "data": data}
    hub.agent("intern")("import.text", text=json.dumps([row]), source="urchin.json")
    shown = oversight._proposal(hub.owner("review.list")["proposals"][0])
    for word in ("Use tabs\\U000e0068\\U000e0069", "zebra", "yak", "walrus", "vole", "urchin"):
        assert word in shown
