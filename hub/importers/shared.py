"""The files in `.hub/memory/`: one memory each, as `hub share` writes them or a person does."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from hub.errors import InvalidInput
from hub.importers.source import Format, Json, Reading, Source
from hub.vocabulary import MAX_NESTING, SHORT_ID

if TYPE_CHECKING:
    from hub.model import Content

PARENT = ".hub"
FOLDER = f"{PARENT}/memory"
MAX_BYTES = 1 << 20
# What a file says of its memory. All else stays on each person's machine.
FIELDS = (
    *("content", "detail", "type", "when", "files", "commands"),
    *("tags", "entity", "data", "valid_to", "expires_at"),
)
_FRONT = FIELDS[2:]
_LISTS = ("files", "commands", "tags")
_OTHER_NAMES = {"file": "files", "paths": "files", "globs": "files", "command": "commands", "tag": "tags"}
_MAX_FRONT = 100_000
_NAME_LENGTH = 48
_DETAIL = "## Detail"

_COMMENT = r"^ {0,3}<!--(?:(?!-->|^ {0,3}<!--).|(?!))*+-->[ \t]*(?:\n|\Z)"
_FENCE = r"^ {0,3}(?P<fence>```|~~~).*?(?:^ {0,3}(?P=fence)|\Z)"
_HIDDEN = re.compile(f"({_FENCE})|{_COMMENT}", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(rf"(?:\s|{_COMMENT}|(?!))*+-{{3,}}[ \t]*\n", re.DOTALL | re.MULTILINE)
_CLOSING = re.compile(r"^ ?(?:-{3,}|\.\.\.)[ \t]*$", re.MULTILINE)
_MARKER = r"(?:<{7}|>{7})(?: |$)"
# Lines that the reader would act on. In a memory's own text, a backslash goes before them.
_SIGNS = rf"\\*(?:{_MARKER}|={{7}}$| {{0,3}}<!--|{_DETAIL}[ \t]*$)"
# YAML takes neither a tab nor a no-break space there.
_INDENT = re.compile(r"^[ \t\xa0]*(?:(?:-|\w+:)[ \t\xa0]+)?|[ \t\xa0]++$", re.MULTILINE)
_BARE_GLOB = re.compile(r"^([ \t]*(?:- +|(?:files?|paths|globs): +))([*{!].*)$", re.MULTILINE)
_BARE_LIST = re.compile(r"""^((?:files?|paths|globs): +)\[([^'"\[\]\n]*)\] *$""", re.MULTILINE)
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")


def is_memory(path: str) -> bool:
    """By its path alone. A README explains the folder to people."""
    path = path.replace("\\", "/").lower()
    return f"/{FOLDER}/" in f"/{path}" and path.endswith(".md") and not path.endswith("/readme.md")


def refuse_conflict(text: str, name: str) -> None:
    """Both sides of an unfinished merge would be taken for the rule."""
    if found := re.search(f"^{_MARKER}", text, re.MULTILINE):
        raise InvalidInput(
            f"{name} has a merge-conflict marker on line {text.count(chr(10), 0, found.start()) + 1}.",
            "Nothing was taken from it. Finish the merge.",
        )


def file_name(id: str, body: Content) -> str:
    """Its first words for the reviewer, and its id so that two people never pick one name."""
    letters = unicodedata.normalize("NFKD", body.content[:400]).encode("ascii", "ignore").decode()
    words = "-".join(re.findall(r"[a-z0-9]+", letters.lower().replace("'", ""))) + "-"
    return f"{words[:_NAME_LENGTH].rpartition('-')[0] or body.type}-{id[:SHORT_ID]}.md"


def without_words(path: str, ids: Iterable[str]) -> str:
    """A glob for a name that `file_name` gave one of the ids. No scrub rule knows a value in that form."""
    named = (id[:SHORT_ID] for id in ids if is_memory(path) and path.endswith(f"-{id[:SHORT_ID]}.md"))
    return next((f"{path.rpartition('/')[0]}/*-{short}.md" for short in named), path)


def write(id: str, body: Content) -> str:
    """It holds no date and no name, so two people who share one memory write the same bytes."""
    import yaml

    class Indented(yaml.SafeDumper):  # type: ignore[misc]
        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)

    values = body.model_dump(mode="json") | {"data": body.data and _json(body.data)}
    front = {name: values[name] for name in _FRONT if values[name]} | {"id": id}
    head = yaml.dump(front, Dumper=Indented, sort_keys=False, allow_unicode=True, width=_MAX_FRONT)
    parts = [re.sub(f"(?m)^(?={_SIGNS})", r"\\", _tidy(text)) for text in (body.content, body.detail) if text]
    return unicodedata.normalize("NFC", f"---\n{head}---\n\n" + f"\n\n{_DETAIL}\n\n".join(parts) + "\n")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def _tidy(text: str) -> str:
    """Without what editors and web pages add unseen, so that saving a file again changes no memory."""
    return "\n".join(map(str.rstrip, text.replace("\xa0", " ").split("\n")))


def _matches(source: Source) -> bool:
    return bool(source.path) and f"/{FOLDER}/" in "/".join(["", *source.parts])


def _read(source: Source) -> Reading:
    reading = Reading()
    if not is_memory(source.path or source.name):
        reading.skipped["a README, or a file that is not Markdown"] += 1
        return reading
    if len(source.data) > MAX_BYTES:
        raise InvalidInput(
            f"{source.name} is larger than 1 MiB.", "A file there is one memory. Shorten it, or move it."
        )
    text = unicodedata.normalize("NFC", source.text).replace("\ufeff", "")
    refuse_conflict(text, source.name)
    front, text = _split(text, source.name)
    text = _tidy(text)
    content, *detail = re.split(
        f"(?m)^{_DETAIL}[ \t]*$", _HIDDEN.sub(lambda one: one[1] or "", text), maxsplit=1
    )
    item: Json = {"type": "guideline"}
    for name, words in (("content", content), ("detail", "".join(detail))):
        item[name] = re.sub(rf"(?m)^\\(?={_SIGNS})", "", words).strip()
    if not item["content"]:
        raise InvalidInput(f"{source.name} has no text.", "Write the memory below the front matter.")
    for name, value in front.items():
        if name == "id":
            item["key"] = _id(value, source.name)
        elif name in _FRONT:
            item |= {name: value} if value else {}
        else:
            what = "`guard`, which only the owner's `hub guard` sets" if name == "guard" else "unknown fields"
            reading.skipped[f"{what} in the front matter"] += 1
    reading.add("line 1", **item)
    return reading


def _split(text: str, name: str) -> tuple[Json, str]:
    if not (opening := _OPENING.match(text)):
        return {}, text
    closing = _CLOSING.search(text, opening.end(), opening.end() + _MAX_FRONT)
    if not closing:
        raise InvalidInput(f"The front matter of {name} has no end.", "Close it with a line of `---`.")
    # Blank lines in place of the opening keep the numbers in a message right.
    head = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
    return _front(_INDENT.sub(lambda one: re.sub("\t", "  ", one[0]).replace("\xa0", " "), head), name), text[
        closing.end() :
    ]


def _front(head: str, name: str) -> Json:
    """Every value is text, so `no` stays a word. People leave globs unquoted, though YAML forbids that."""
    import yaml

    head = _BARE_GLOB.sub(lambda one: one[1] + _json(re.sub(r" +#.*", "", one[2]).rstrip()), head)
    head = _BARE_LIST.sub(lambda one: one[1] + _json(list(map(str.strip, _GLOB.findall(one[2])))), head)
    try:
        depth = 0
        for event in yaml.parse(head, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > MAX_NESTING:
                raise yaml.MarkedYAMLError(problem_mark=event.start_mark)
        tree = yaml.compose(head, yaml.BaseLoader)
        if tree and not isinstance(tree, yaml.MappingNode):
            raise yaml.MarkedYAMLError(problem_mark=tree.start_mark)
        return _fields(tree.value if tree else [], name)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InvalidInput(
            f"The front matter of {name} is not valid YAML"
            + (f", on line {mark.line + 1}." if mark else "."),
            "Write `name: value`, and put quotes around a value that holds `: ` or starts with a sign.",
        ) from None


def _fields(pairs: list[tuple[Any, Any]], name: str) -> Json:
    front: Json = {}
    for key, node in pairs:
        field = _OTHER_NAMES.get(str(key.value).lower(), str(key.value).lower())
        is_list = node.id == "sequence" and all(one.id == "scalar" for one in node.value)
        where = f"Line {key.start_mark.line + 1} of {name}"
        if field not in (*_FRONT, "id"):
            front[field] = ""
        elif field in front:
            raise InvalidInput(f"{where} gives `{field}` a second time.", "Keep one.")
        elif node.id == "scalar":
            front[field] = "" if not node.style and node.value in ("null", "~") else node.value
        elif is_list and field in _LISTS:
            front[field] = [one.value for one in node.value]
        else:
            form = "a text or a list of texts" if field in _LISTS else "a text"
            raise InvalidInput(f"{where}: `{field}` must be {form}.", "Put quotes around it.")
    return front


def _id(value: str, name: str) -> str:
    if value and not re.fullmatch(r"[0-9a-f]{32}", value.lower()):
        raise InvalidInput(f"The `id` in {name} is not 32 hex digits.", "In a new file, leave it out.")
    return value.lower()


FORMAT = Format("shared memory", _matches, _read)
