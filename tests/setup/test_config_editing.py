"""Editing other programs' files without disturbing them."""

import codecs
import json
import random

import pytest

from hub.errors import InvalidInput
from hub.setup.install import jsonc
from hub.setup.install.document import Document

ENTRY = {"command": 'C:\\Program Files\\é "hub"', "args": ["mcp"], "env": {"A": "1"}}


def random_value(rng, depth=0):
    kind = rng.choice(["object", "list", "scalar"] if depth < 3 else ["scalar"]) if depth else "object"
    if kind == "scalar":
        return rng.choice([None, True, -1.5e3, 7, "", "http://x/*y*/", 'a "b", }', "é\\", "// no"])
    members = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return members if kind == "list" else {f"k{n}": member for n, member in enumerate(members)}


def spelt(rng, value, comments):
    """The value as text, with gaps of every kind between its tokens."""

    def gap():
        choice = rng.choice(["", "", " ", "\n", "\n\t", "\r\n  ", " // <%d>, }\n", '/* <%d> "\n */'])
        if "%" in choice:
            comments.append(f"<{len(comments)}>")
            return choice % (len(comments) - 1)
        return choice

    if isinstance(value, dict):
        parts = [f"{json.dumps(key)}{gap()}:{gap()}{spelt(rng, one, comments)}" for key, one in value.items()]
    elif isinstance(value, list):
        parts = [spelt(rng, one, comments) for one in value]
    else:
        return json.dumps(value)
    inside = (
        ",".join(gap() + part + gap() for part in parts) + (rng.choice(["", ","]) if parts else "") + gap()
    )
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


def containers(value, keys=()):
    if isinstance(value, dict | list):
        yield keys, value
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from containers(member, (*keys, key))


def test_edits_of_random_files_keep_the_data_and_every_comment():
    rng = random.Random(6)
    for _ in range(1500):
        data, comments = random_value(rng), []
        text = spelt(rng, data, comments)
        assert jsonc.loads(text) == data
        keys, container = rng.choice(list(containers(data)))
        key = "new" if isinstance(container, dict) else len(container)
        added = jsonc.put(text, [*keys, key], ENTRY)
        removed = jsonc.remove(added, [*keys, key])
        assert jsonc.loads(removed) == data, text
        assert "".join(removed.split()) == "".join(text.split())
        container.update(new=ENTRY) if isinstance(container, dict) else container.append(ENTRY)
        assert jsonc.loads(added) == data, text
        assert all(comment in added for comment in comments)
        victim = rng.choice(list(container) if isinstance(container, dict) else range(len(container)))
        del container[victim]
        assert jsonc.loads(jsonc.remove(added, [*keys, victim])) == data, added


@pytest.mark.parametrize("indent", [None, 2, 4, "\t"])
def test_an_addition_follows_the_files_indentation(indent):
    before, after = {"a": {"b": [1]}}, {"a": {"b": [1], "hub": ENTRY}}
    text = json.dumps(before, indent=indent)
    added = jsonc.put(text, ["a", "hub"], ENTRY)
    assert added == json.dumps(after, indent=indent, ensure_ascii=False)
    assert jsonc.remove(added, ["a", "hub"]) == text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "cp1252")],
)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '// café\n{\n  "servers": {\n    "x": {"a": 1}, // mine\n  },\n}\n'),
        ("a.toml", '# café\n[servers.x]\na = 1 # mine\n\n# About y\n[y]\nb = """\n[servers.hub]\n"""\n'),
    ],
)
def test_encoding_line_ends_and_comments_survive(name, text, mark, encoding, newline):
    original = mark + text.replace("\n", newline).encode(encoding)
    document = Document(name, original)
    document.put(["servers", "hub"], ENTRY)
    edited = document.encoded()
    # Clients read their files as UTF-8, so that is how our entry is written among bytes of a code page.
    ours = encoding.replace("cp1252", "utf-8")
    assert edited == mark + document.text.replace("\n", newline).encode(ours, "surrogateescape")
    document = Document(name, edited)
    assert document.data["servers"] == {"x": {"a": 1}, "hub": ENTRY}
    document.remove(["servers", "hub"])
    assert document.encoded() == original


@pytest.mark.parametrize(
    "text",
    [
        "servers = { x = { a = 1 } }\n",
        "servers.x.a = 1\n[y]\n",
        "[servers]\nx = { a = 1 }",
        "[servers.x]\na=1\n[y]\n[servers.z]\n",
    ],
)
def test_each_way_to_spell_a_toml_table_can_be_edited(text):
    document = Document("a.toml", text.encode())
    document.put(["servers", "hub"], ENTRY)
    document.put(["servers", "hub", "env", "B"], "2")
    assert Document("a.toml", document.encoded()).get(["servers", "hub", "env"]) == {"A": "1", "B": "2"}
    document.remove(["servers", "hub"])
    assert Document("a.toml", document.encoded()).data == Document("a.toml", text.encode()).data


def test_removing_a_toml_table_takes_its_subtables_and_leaves_the_next_ones_comment():
    text = 'a = 1\n\n[servers.hub]\nb = 1\n\n[servers."hub".env]\nC = "1"\n\n# About y\n[y]\n'
    document = Document("a.toml", text.encode())
    document.remove(["servers", "hub"])
    assert document.text == "a = 1\n\n# About y\n[y]\n"


@pytest.mark.parametrize("text", ["", " \n", "// only a comment"])
def test_a_file_with_no_value_is_an_empty_object(text):
    document = Document("a.json", text.encode())
    document.put(["servers", "hub"], ENTRY)
    assert document.text.startswith(text)
    assert jsonc.loads(document.text) == {"servers": {"hub": ENTRY}}


@pytest.mark.parametrize(
    "data",
    [
        b'{"a": {',
        b'{"a": 1 "b": 2}',
        b"{a: 1}",
        b"[]",
        b"null",
        b"{} x",
        b"{,}",
        b"{} /*",
        b"\x89PNG\0\0\1",
        b"[" * 9999,
    ],
    ids=lambda data: repr(data[:16]),
)
def test_what_is_not_a_json_object_is_refused_by_name(data):
    with pytest.raises(InvalidInput, match=r"a\.json"):
        Document("a.json", data)


@pytest.mark.parametrize("text", [b"?", b"a: &a [*a]\n", b"2025-01-02: [.nan]\n1: a\n?"])
def test_yaml_that_json_cannot_hold_is_edited_or_refused_in_words(text):
    edited = Document("config.yaml", text)
    try:
        edited.put(["extensions", "hub"], {"cmd": "hub"})
    except InvalidInput as error:
        assert ("cannot be edited safely" in str(error), edited.encoded()) == (True, text)
    else:
        assert Document("config.yaml", edited.encoded()).data["extensions"] == {"hub": {"cmd": "hub"}}
