"""Cuts Markdown and plain text into chunks that can each be read alone."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CHUNK_LENGTH = 1500
# Half a code block or a table is of little use, so they may run longer.
WHOLE_LENGTH = 6000
_HEADING_LENGTH = 120
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n[\w\"'-]+ *[:=].*?\n\1[ \t]*(\n|$)", re.DOTALL)


@dataclass(frozen=True)
class Chunk:
    # Outermost first.
    headings: tuple[str, ...]
    text: str


def from_text(text: str) -> list[Chunk]:
    return [Chunk((), part) for part in _packed(_paragraphs(text))]


def from_markdown(text: str) -> list[Chunk]:
    chunks: list[Chunk] = []
    blocks: list[str] = []
    trail: list[tuple[int, str]] = []

    def close(next_level: int) -> None:
        headings = tuple(title for _, title in trail if title)
        # A heading with nothing at all below it would otherwise be lost.
        alone = [trail[-1][1]] if trail and trail[-1][1] and next_level <= trail[-1][0] else []
        chunks.extend(Chunk(headings, part) for part in _packed(blocks or alone))
        blocks.clear()

    if front := _FRONT_MATTER.match(text):
        blocks += _cut(front[0].strip(), CHUNK_LENGTH)
        text = text[front.end() :]
    lines = text.split("\n")
    tokens = _parser().parse(text)
    done = 0
    for position, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, end = token.map
        # Link definitions make no token.
        blocks += _paragraphs("\n".join(lines[done:start]))
        done = end
        if token.type == "heading_open":
            level, title = int(token.tag[1:]), " ".join(tokens[position + 1].content.split())
            close(level)
            trail = [*(one for one in trail if one[0] < level), (level, title[:_HEADING_LENGTH])]
            blocks += _cut(title, CHUNK_LENGTH) if len(title) > _HEADING_LENGTH else []
        elif token.type != "hr":
            blocks += _block(token.type, token.markup, lines[start:end])
    blocks += _paragraphs("\n".join(lines[done:]))
    close(0)
    return chunks


@functools.cache
def _parser() -> "MarkdownIt":
    # Imported late, since most hubs never index a file.
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


def _block(kind: str, fence: str, lines: list[str]) -> list[str]:
    text = "\n".join(lines).rstrip()
    holds_code = kind in ("fence", "code_block", "table_open") or "```" in text or "~~~" in text
    if holds_code and len(text) <= WHOLE_LENGTH:
        return [text]
    if kind == "fence" and len(lines[0]) <= _HEADING_LENGTH:
        opening, _, code = text.partition("\n")
        return [f"{opening}\n{part}\n{fence}" for part in _cut(code.removesuffix(fence), WHOLE_LENGTH)]
    if kind == "table_open" and len(lines) > 2 and len(header := "\n".join(lines[:2])) <= CHUNK_LENGTH:
        return [f"{header}\n{part}" for part in _cut("\n".join(lines[2:]), CHUNK_LENGTH)]
    return list(_cut(text, CHUNK_LENGTH))


def _paragraphs(text: str) -> Iterator[str]:
    for paragraph in re.split(r"\n(?:[^\S\n]*+\n|(?!))++", text):
        yield from _cut(paragraph, CHUNK_LENGTH)


def _cut(text: str, most: int) -> Iterator[str]:
    """At the end of a line if possible, else of a sentence, else of a word."""
    start = 0
    while start < len(text):
        end = start + most
        if end < len(text):
            breaks = (text.rfind(mark, start + most // 2, end) for mark in ("\n", ". ", "。", " "))
            end = next((found + 1 for found in breaks if found >= 0), end)
        if part := text[start:end].strip("\n").rstrip():
            yield part
        start = end


def _packed(blocks: Iterable[str]) -> list[str]:
    parts: list[str] = []
    for block in blocks:
        # A short lead-in, such as "Run this:", stays with what it introduces.
        if parts and (len(parts[-1]) + len(block) + 2 <= CHUNK_LENGTH or len(parts[-1]) < CHUNK_LENGTH // 5):
            parts[-1] += f"\n\n{block}"
        else:
            parts.append(block)
    return parts
