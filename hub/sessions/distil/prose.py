"""Tells a writer's own sentences from what they pasted or quoted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Nobody types more, and a sentence longer than this is no single statement.
_LONGEST_TEXT, _LONGEST_SENTENCE = 20_000, 600

_FENCE = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.DOTALL)
_ELEMENT = re.compile(r"<([A-Za-z][\w-]{0,40})(?:\s[^<>]{0,300})?>.*?</\1>|<!--.*?(?:-->|\Z)", re.DOTALL)
_QUOTED = re.compile(
    r"`[^`\n]*`|\"[^\"]{0,2000}\"|“[^“”]{0,2000}”|«[^«»]{0,2000}»|(?<!\w)['‘](?:[^'‘’\n]"
    r"|\b['’]\b){0,300}['’](?!\w)"
)
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_MACHINE_LINE = re.compile(
    r"\s*(?:[>|$#+@{}<]|//|/\*|--|\[|\d{4}-\d\d-\d\d|\d\d:\d\d|Traceback |File \"|at \S+ \(|npm (?:WARN|ERR)"
    r"|[\w.]*(?:Error|Exception|Warning)\b[:\[]|(?i:error|warning|fatal|hint|remote)[:\[]"
    r"|(?:INFO|WARN|WARNING|DEBUG|ERROR|FATAL|FAIL|FAILED|TRACE)\b|[\w./\\-]+\.\w+[:(]\d+)"
    r"|.*[{}]\s*$"
)
# What follows these is somebody else's, or is text to be written, however it is laid out.
_INTRODUCTION = re.compile(
    r"(?i)\b(?:says?|said|wrote|writes|reads|replied|sent|pasted?|copied|quote|prints?|printed|got|getting"
    r"|logs?|output|errors?|e-?mail|message|readme|docs?|page|article|ticket|issue|comment|review|text|file"
    r"|prompt|transcript|translate|summari[sz]e|proofread|rewrite|following|below|here['’]?s|here is)\b"
    r"[^.:!?\n]{0,60}:(?:\s|$)"
)
_ANNOUNCES_RULES = re.compile(
    r"(?i)^\W*(?:(?:please|also|and|some|a few|a couple of|two|three|my|our|here are|things to|ground|house"
    r"|general|standing|project|team)\s+)*(?:rules|conventions|guidelines|preferences|remember|keep in mind"
    r"|from now on|going forward|for future reference)"
    r"(?: (?:this|these|that|the following|to follow|(?:for|in) (?:this|the|our) (?:project|repo\w*"
    r"|codebase)))?:"
)
# The same, with the first rule after the colon.
_ANNOUNCES_INLINE = re.compile(
    r"(?i)(?:a few|a couple of|some|my|our|more|ground|house)\b[\w ]{0,30}?"
    r"\b(?:rules|conventions|preferences|how (?:I|we) (?:like to )?work)(?: to \w+)?: +"
)
_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!etc\.)\s+")


class Sentence(NamedTuple):
    text: str
    # As long as `text`, with what is in quotes or backticks blanked, so that no cue is found there.
    bare: str
    # It is in a list under a line such as "Ground rules:".
    announced: bool = False


def blanked(text: str) -> str:
    return _QUOTED.sub(lambda match: "_" * len(match[0]), text)


def of_user(text: str) -> list[Sentence]:
    """Nothing marks the end of a paste, so all that follows its introduction is left out."""
    own: list[str] = []
    lines = iter(_without_blocks(text).split("\n"))
    for line in lines:
        found = _INTRODUCTION.search(blanked(line))
        if not found or _ANNOUNCES_RULES.match(line) or _MACHINE_LINE.match(line):
            own.append(line)
            continue
        own += _END.split(line[: found.start()])[:-1]
        first = line[found.end() :].strip() or next((one for one in lines if one.strip()), "")
        if not re.match(r"\s*>", first):
            break
    return list(_sentences(own))


def of_agent(text: str) -> list[Sentence]:
    return list(_sentences(_without_blocks(text).split("\n")))


def _without_blocks(text: str) -> str:
    """A quote mark stands in for each, since it shows where a paste ends."""
    text = text[:_LONGEST_TEXT].replace("\r\n", "\n").replace("\ufeff", "").replace("\xa0", " ")
    text = _FENCE.sub("\n>\n", text).replace("**", "")
    text = _ELEMENT.sub("\n>\n", text) if "</" in text or "<!--" in text else text
    return _QUOTED.sub(lambda match: "\n>\n" if "\n" in match[0] else match[0], text)


def _sentences(lines: list[str]) -> Iterator[Sentence]:
    announced = False
    for line in _unwrapped(lines):
        bullet = _BULLET.match(line)
        if not bullet and line.startswith(("    ", "\t")):
            continue
        line = line[bullet.end() if bullet else 0 :].strip()
        if not line or _MACHINE_LINE.match(line):
            continue
        announced = announced and bool(bullet)
        if (heading := _ANNOUNCES_RULES.match(line)) and heading.end() == len(line):
            announced = True
            continue
        inline = _ANNOUNCES_INLINE.match(line)
        line = line[inline.end() if inline else 0 :]
        bare, start = blanked(line), 0
        for end in [*(match.end() for match in _END.finditer(bare)), len(line)]:
            if end - start <= _LONGEST_SENTENCE:
                yield Sentence(
                    line[start:end].rstrip(),
                    bare[start:end].rstrip(),
                    bool(announced or inline) and not start,
                )
            start = end


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Joins a long line that stops in mid-sentence to the next."""
    held = last = ""
    for line in lines:
        if len(last) > 55 and re.search(r"[\w,]$", last) and re.match(r" {0,3}[a-z]", line):
            held += " " + line.strip()
        else:
            yield held
            held = line
        last = line.rstrip()
    yield held


def statement(text: str) -> str:
    """With a capital and a full stop. A name such as `pnpm` or `iOS` at the start stays as it is."""
    text = " ".join(text.split()).strip(" ,;:—–")
    text = text if text.endswith((".", "!")) and not text.endswith(" .") else text + "."
    return text[0].upper() + text[1:] if _ORDINARY_START.match(text) else text


_ORDINARY_START = re.compile(
    r"(?:we|our|the|a|an|i|my|you|all|every|each|no|always|never|don['’]?t|do|use|run|stop|keep|prefer|avoid"
    r"|when|whenever|if|in|for|only|chose|went|decided|opted|picked|switched|replaced|used|tried"
    r"|moved)\b(?![-./_])"
)
