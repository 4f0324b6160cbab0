"""Cuts Markdown into statements that each make sense alone."""

import re
import textwrap
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from hub.importers import markup
from hub.importers.source import TooMuch, too_deep
from hub.text import markdown

MAX_LEVEL = 40
# A list item makes five, and a table cell three.
MAX_TOKENS = 250_000
_LEAD_LENGTH = 200
_LISTS = ("bullet_list", "ordered_list")
_CODE = ("fence", "code_block")
_FRONT_MATTER = re.compile(
    # After a comment or a blank line, only a known key tells it from text between two rules.
    r"\s*---[ \t]*\n((?:[\w-]+ *:|(?:[ \t]*+(?:#.*)?\n){0,20}"
    r"[ \t]*(?i:description|globs|paths|alwaysApply|applyTo|trigger|inclusion) *:).*\n"
    r"(?:.*\n){0,200}?)---[ \t]*(?:\n|$)"
)
# A title that names the file and says nothing of its subject.
_FILE_TITLE = re.compile(
    r"(?i)(claude|agents?|gemini|memory|cursor|windsurf|cline)\b.*\b(md|rules|guidelines|instructions|index)\b.*"
    r"|((my|the|global|project|repository|development|general) )*(rules|guidelines|instructions|notes|memory)"
)
_REMARK = re.compile(r"(Example|This|These|That|It)\b.{0,300}[^:]")
_AHEAD = re.compile(r"(?i)\b(following|below|these|folgende\w*|suivant\w*|siguientes?|следующ\w+)\b")
_CAPTION = re.compile(
    r"(?i)(\S+ ){0,3}(things|what|list|actions|practices|patterns|operations|commands) .*"
    r"|.* (do|not|never|avoid|allowed|forbidden|prohibited)"
)
_BOILERPLATE = re.compile(r"This file provides guidance to .{0,120}repository\.")
# A numbered list under these words is a list of rules. Under others, it is steps.
_NOT_STEPS = re.compile(
    r"(?i)^$|\b(rules|principles|patterns|guidelines|instructions|conventions|practices|standards|notes|style)\b"
)


class Statement(NamedTuple):
    line: int
    headings: tuple[str, ...]
    # With its lead-ins.
    body: str
    is_steps: bool = False

    @property
    def text(self) -> str:
        gap = "\n" if self.body.startswith(("```", "~~~", "1. ")) else " "
        return f"{' > '.join(self.headings)}:{gap}{self.body}" if self.headings else self.body


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """Read by line, since Cursor's unquoted globs are not YAML. Blank lines take its place in the text."""
    if not (match := _FRONT_MATTER.match(text) or _FRONT_MATTER.match(text := textwrap.dedent(text))):
        return {}, text
    values: dict[str, str] = {}
    name = ""
    for line in match[1].splitlines():
        if pair := re.fullmatch(r"\s*([\w-]+) *:(?:\s+(.*)|([^/\s].*))?", line):
            name = pair[1].lower()
            values[name] = (pair[2] or pair[3] or "").strip().lstrip(">|").strip("\"'")
        elif name and line.strip() and not line.lstrip().startswith("#"):
            gap = ", " if line.lstrip().startswith("- ") else " "
            values[name] = gap.join(
                filter(None, [values[name], line.strip().removeprefix("- ").strip("\"'")])
            )
    return values, "\n" * match[0].count("\n") + text[match.end() :]


def unwrapped(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Plain lines with their offsets. One that was only wrapped is joined to the one before."""
    start = 0
    for at, line in enumerate(lines):
        following = lines[at + 1].strip() if at + 1 < len(lines) else ""
        is_open = 50 <= len(line.strip()) <= 120 and line.rstrip()[-1] not in ".!?。"
        if not (is_open and following[:1].islower()):
            if text := " ".join(one.strip() for one in lines[start : at + 1]).strip():
                yield start, text
            start = at + 1


def statements(marked: markup.Marked, name: str, *, plain: bool = False) -> Iterator[Statement]:
    """In `plain` text, each line of a paragraph stands alone and indentation does not mean code."""
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_LEVEL + 5}).enable("table")
    parser.disable(["reference", *(["code"] if plain else [])])
    parser.block.ruler.before("paragraph", "label", _ends_item, {"alt": ["paragraph"]})
    tokens = _Tokens(name)
    parser.block.parse(textwrap.dedent(marked.text), parser, {}, tokens)
    return _Walk(plain, marked.labels).blocks(Node(tokens).children, ())


def _ends_item(state: StateBlock, at: int, end: int, is_asked: bool) -> bool:
    """Markdown joins a "Don't:" to the item above it, and the items below to that item's list."""
    if not is_asked or state.sCount[at] >= state.blkIndent or at + 1 >= end:
        return False
    line, *rest = (state.src[state.bMarks[one] : state.eMarks[one]] for one in range(at, min(at + 3, end)))
    return markup.is_label(line) and bool(markup.ITEM.match(rest[0] or rest[-1]) or markup.forbids(line))


class _Tokens(list[Token]):
    """Stops the parser at a limit. Two characters can make a token, which takes hundreds of bytes."""

    def __init__(self, name: str) -> None:
        self._name = name

    def append(self, token: Token) -> None:
        if token.level > MAX_LEVEL:
            raise too_deep(self._name)
        if len(self) == MAX_TOKENS:
            raise TooMuch(f"{MAX_TOKENS:,} Markdown tokens")
        super().append(token)


class _Walk:
    def __init__(self, plain: bool, labels: Mapping[int, tuple[str, ...]]) -> None:
        self._plain = plain
        self._labels = labels
        self._trail: list[tuple[int, str]] = []

    def blocks(
        self, nodes: Sequence[Node], leads: tuple[str, ...], *, item: bool = False
    ) -> Iterator[Statement]:
        """`leads` hold for all of these blocks, and `intro` for those up to the next paragraph."""
        waiting, intro = deque(nodes), leads
        while waiting:
            node = waiting.popleft()
            if node.type == "heading":
                intro = leads
                yield from self._heading(node, leads, waiting[0] if waiting else None)
            elif node.type == "paragraph":
                *before, (down, last) = self._lines(node, item)
                for offset, line in before:
                    if not (line.endswith(":") and self._is_handed_on(node, offset, line)):
                        yield from self._say(node, leads, line, down=offset)
                code = _take_code(waiting)
                following = "" if code or not waiting else waiting[0].type
                is_lead = following in (*_LISTS, "table", "blockquote") and _is_lead(last)
                only_announces = following == "heading" and last.endswith(":") and ". " not in last
                only_announces |= following == "hr" and last.endswith(":") and len(last.split()) < 3
                only_announces |= not code and self._is_handed_on(node, down, last)
                if not only_announces and not (is_lead and _lead(last, item) == last):
                    yield from self._say(node, leads, "\n".join([last, *code]), bool(code), down)
                is_parent = item and node is nodes[0]
                intro = (*leads, _lead(last, item)) if is_lead or is_parent else leads
                leads = intro if is_parent else leads
            elif node.type in _CODE:
                yield from self._say(
                    node, intro, "\n".join([_code(node), *_take_code(waiting)]), is_steps=True
                )
            elif node.type in _LISTS:
                yield from self._list(node, intro)
                intro = intro if waiting and waiting[0].type in _CODE else leads
            elif node.type == "table":
                yield from self._table(node, intro)
            elif node.type == "blockquote":
                yield from self.blocks(node.children, intro)

    def _heading(self, node: Node, leads: tuple[str, ...], following: Node | None) -> Iterator[Statement]:
        level = int(node.tag[1:])
        self._trail = [one for one in self._trail if one[0] < level]
        is_bare = following is None or (following.type == "heading" and following.tag <= node.tag)
        # With nothing below it, a heading may be the statement itself.
        if is_bare and len(_words(node).split()) > 2:
            yield from self._say(node, leads, _words(node))
        self._trail.append((level, _title(_words(node))))

    def _lines(self, node: Node, item: bool) -> list[tuple[int, str]]:
        lines = node.children[0].content.split("\n") if self._plain and not item else []
        return list(unwrapped(lines)) or [(0, _words(node))]

    def _is_handed_on(self, node: Node, down: int, text: str) -> bool:
        """Whether it is a label that the lines below it carry."""
        return markup.words(text) in map(markup.words, self._labels.get(_line(node) + down + 1, ()))

    def _list(self, node: Node, leads: tuple[str, ...]) -> Iterator[Statement]:
        """Steps stay together, and so do bare names: neither says anything alone."""
        context = leads[-1] if leads else self._trail[-1][1] if self._trail else ""
        are_steps = node.type == "ordered_list" and not _NOT_STEPS.search(context)
        texts = [_flat(one) for one in node.children]
        if are_steps and len(whole := _flat(node)) <= markdown.CHUNK_LENGTH * 2:
            yield from self._say(node, leads, whole, is_steps=True)
        elif leads and len(texts) <= 30 and all(len(text.split()) == 1 for text in texts):
            yield from self._say(node, leads, ", ".join(texts))
        else:
            for one in node.children:
                yield from self.blocks(one.children, leads, item=True)

    def _table(self, node: Node, leads: tuple[str, ...]) -> Iterator[Statement]:
        head, *rows = [row for part in node.children for row in part.children]
        titles = [_words(cell)[:_LEAD_LENGTH] for cell in head.children]
        for row in rows:
            cells = zip(titles, map(_words, row.children), strict=False)
            yield from self._say(row, leads, "; ".join(f"{a}: {b}" if a else b for a, b in cells if b))

    def _say(
        self, node: Node, leads: tuple[str, ...], text: str, is_steps: bool = False, down: int = 0
    ) -> Iterator[Statement]:
        if not re.search(r"\w", text) or _BOILERPLATE.fullmatch(text):
            return
        line = _line(node) + down
        titles = [title for _, title in self._trail if title and not _names_file(title)]
        titles = [*filter(markup.forbids, titles[:-3]), *titles[-3:]]
        said = [f" {markup.words(one)} " for one in (*titles[-1:], *leads)]
        labels = [one for one in self._labels.get(line, ()) if not _is_said(one, said)]
        leads = (*labels, *leads)
        lead = " ".join(one if one.endswith((":", ".", "!", "?")) else f"{one}:" for one in leads)
        is_long = len(text) > markdown.WHOLE_LENGTH
        for part in [chunk.text for chunk in markdown.from_markdown(text)] if is_long else [text]:
            gap = "\n" if part.startswith(("```", "~~~", "1. ")) else " "
            yield Statement(line, tuple(titles), f"{lead}{gap}{part}" if lead else part, is_steps)


def _line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 0


def _names_file(title: str) -> bool:
    return bool(_FILE_TITLE.fullmatch(title)) and not markup.forbids(title)


def _is_said(label: str, said: list[str]) -> bool:
    return any(one.endswith(f" {markup.words(label)} ") for one in said)


def _words(node: Node) -> str:
    """On one line and without bold marks, so that wrapping a file again changes no memory."""
    text = " ".join(node.children[0].content.split()) if node.children else ""
    return re.sub(
        r"(`[^`]*`)|(?<![\w/*])\*\*(?![\s/*.])([^*]+)\*\*", lambda found: found[1] or found[2], text
    )


def _code(node: Node) -> str:
    fence = node.markup or "```"
    return f"{fence}{node.info}\n{node.content.rstrip()}\n{fence}"


def _take_code(waiting: deque[Node]) -> list[str]:
    """The code blocks that come next, with a short remark on them such as "Example: ..."."""
    taken = []
    while waiting and waiting[0].type in _CODE:
        taken.append(_code(waiting.popleft()))
    if taken and waiting and waiting[0].type == "paragraph" and _REMARK.fullmatch(_words(waiting[0])):
        taken.append(_words(waiting.popleft()))
    return taken


def _flat(node: Node) -> str:
    if node.type in _CODE:
        return _code(node)
    if node.type in _LISTS:
        marks = (f"{n}. " if node.type == "ordered_list" else "- " for n in range(1, len(node.children) + 1))
        items = (_flat(one).replace("\n", "\n   ") for one in node.children)
        return "\n".join(mark + text for mark, text in zip(marks, items, strict=True))
    if node.children and node.children[0].type == "inline":
        return _words(node)
    return "\n".join(map(_flat, node.children))


def _title(text: str) -> str:
    """Without its number, which changes when a section is added above."""
    return re.sub(r"^\d{1,2}[.)] ", "", text).rstrip(": ")[:_LEAD_LENGTH]


def _is_lead(text: str) -> bool:
    is_open = text[-1:] not in ".!?"
    if text.endswith(":") or (is_open and len(text.split()) <= 6):
        return True
    # Without it, each item would be an order.
    is_caption = is_open and _CAPTION.fullmatch(last := _sentences(text)[-1]) and markup.forbids(last)
    return bool(is_caption) or any(map(_warns_ahead, _sentences(text)))


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?]) +(?=[A-Z])", text)


def _warns_ahead(sentence: str) -> bool:
    is_title = len(sentence.split()) <= 2
    return bool(is_title or _AHEAD.search(sentence)) and markup.forbids(sentence)


def _lead(text: str, is_item: bool) -> str:
    """A long introduction is a memory of its own, and lends one sentence to what follows."""
    if len(text) <= _LEAD_LENGTH:
        return text
    sentences = _sentences(text)
    chosen = sentences[0] if is_item and not text.endswith(":") else sentences[-1]
    if not markup.forbids(chosen) and (warning := next(filter(_warns_ahead, sentences), "")):
        chosen = f"{warning} {chosen}" if text.endswith(":") else warning
    return chosen if len(chosen) <= 2 * _LEAD_LENGTH else f"{chosen[:_LEAD_LENGTH]}…"
