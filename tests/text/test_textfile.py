"""Bytes become the text that was meant, or are refused."""

import codecs

import pytest

from hub.errors import InvalidInput
from hub.text import textfile

RULES = {
    "cp1251": "- Всегда запускайте тесты",
    "cp1250": "- Vždy spouštějte testy",
    "cp1252": "- Never be naïve",
}


@pytest.mark.parametrize("text", RULES.values())
def test_every_form_of_unicode_reads_alike(text):
    saved = f"{text}\r\n"
    forms = [
        saved.encode(one) for one in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    ]
    for data in [*forms, codecs.BOM_UTF16_BE + saved.encode("utf-16-be")]:
        assert textfile.decode(data, "r.md") == f"{text}\n"


def test_lines_keep_their_numbers():
    assert list(textfile.lines("\n a\n\n\nb\u2028c\n")) == [(2, "a"), (5, "b\u2028c")]


@pytest.mark.parametrize("page", RULES)
def test_a_code_page_is_refused_and_never_guessed(page):
    with pytest.raises(InvalidInput, match=r"r\.md is not UTF-8.*Save it as UTF-8"):
        textfile.decode(RULES[page].encode(page), "r.md")
