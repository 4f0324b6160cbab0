"""What a file says about its own lines: that they are hidden, generated, a bad example or forbidden."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from hub.importers.source import Reading

_FORBIDS = re.compile(
    r"(?i)\b(?:never|not|cannot|\w+n['’]ts?|donts?|avoid\w*|refrain|forbid\w*|prohibit\w*|banned|disallow\w*"
    r"|anti.?patterns?|bad|wrong|incorrect|deprecated|obsolete|mistakes|pitfalls|unacceptable|discouraged"
    r"|off.limits|out.of.scope|non.goals|no.gos?|under no|none of|deny|denied|black.?list\w*"
    r"|verbot\w*|nie|niemals|nicht|vermeid\w*|interdi\w+|jamais|ne pas|[ée]vit[ae]\w*|proh?ibid\w+|nunca|não"
    r"|no (?:hacer|hagas)|vietat\w|запрещ\w+|нельзя|никогда|заборон\w+|ніколи|не)\b"
    r"|禁止|严禁|不要|不得|避免|いけない|しない|금지|[❌🚫⛔✗✘]"
)
_ALLOWS = re.compile(r"(?i)\b(?:dos?|always|must|required?|allowed|good|correct|instead|prefer\w*)\b|[✅✓✔]")
_REMEDY = re.compile(
    r"\b(?:good|valid|correct|right|better|instead|fix|solution|alternative|allowed|exceptions?)\b"
)
_BAD = r"(?:bad|wrong|incorrect|invalid|negative|poor|counter|anti|anti ?pattern|dont|avoid|forbidden)"
_EXAMPLE = r"(?:examples?|samples?|code|snippets?|usage|output|response)"
_BAD_EXAMPLE = re.compile(rf"{_BAD} ?{_EXAMPLE}|{_EXAMPLE} {_BAD}|bad|wrong|incorrect|invalid")
_LOG = re.compile(r"claude mem context|(?:recent|session|activity|work) (?:activity|logs?|history|changes)")
_CONDITIONAL = re.compile(r"\b(?:ask|confirm\w*|approval|if|when|unless)\b")
_OPENING = re.compile(r"<([^\W\d][\w-]{0,80})(\s[^<>]{0,300})?(?<!/)>")
_CLOSING = re.compile(r"</([\w-]+)\s*>")
_ATTRIBUTE = re.compile(r"""([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_LONE_TAG = re.compile(r"</?[\w-]+( [^<>]*)?>")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
_HEADING = re.compile(r" {0,3}(#{1,6}) ")
ITEM = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)]) ")
_LABEL = re.compile(r".{0,200}[:：][*_]*|\W{0,3}\*\*[^*.]{1,60}\*\*")
# A thematic break: no lead-in, list or code block is joined across it.
_EDGE = "***"
_MOST_LABELS, _DEEPEST = 4, 40


class Marked(NamedTuple):
    # With as many lines as before.
    text: str
    # By line number, what a statement that starts there must say first.
    labels: dict[int, tuple[str, ...]]
    # Whether some labels stand for tags that the text has lost.
    had_tags: bool


def forbids(text: str) -> bool:
    return bool(_FORBIDS.search(re.sub(r"`[^`]*`", "", text)))


def is_label(line: str) -> bool:
    """A line that names what follows, such as "Never:" or "**Do**"."""
    bare = line.strip()
    is_title = len(bare.split()) <= 4 and not bare[:1].islower() and bare[-1:] not in ".!?"
    return bool(_LABEL.fullmatch(bare) or (is_title and (bare.isupper() or forbids(bare)))) and not (
        ITEM.match(line) or _HEADING.match(line) or bare.startswith(("|", ">"))
    )


def words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def read(text: str, reading: Reading) -> Marked:
    """Blanks what is no statement, and counts that in `reading`. Clients hide comments from the model."""
    lines = text.split("\n")
    closings = {name.lower(): at for at, line in enumerate(lines) for name in _CLOSING.findall(line)}
    labels: dict[int, tuple[str, ...]] = {}
    prose: list[str] = []
    # The name and label of each open tag that has one. An empty label suspends those around it.
    opened: list[tuple[str, str]] = []
    fence, hidden, skipping = "", False, ""
    for at, line in enumerate(lines):
        bare, edge = line.strip(), " " * min(_indent(line), 3) + _EDGE
        if not fence and _HEADING.match(line):
            # A tag that is never closed holds until the next heading.
            opened = [one for one in opened if closings.get(one[0], 0) >= at]
            skipping = skipping if closings.get(skipping, 0) >= at else ""
        if held := tuple(takewhile(bool, (label for _, label in opened[: -_MOST_LABELS - 1 : -1]))):
            labels[at + 1] = held[::-1]
        is_code = bool(fence)
        if skipping:
            line, skipping = ("", skipping) if _closing(skipping, line) is None else (edge, "")
        elif fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif hidden or bare.startswith("<!--"):
            if not hidden:
                reading.skip("HTML comments", at + 1)
            hidden, line = "-->" not in line, line.partition("-->")[2].lstrip()
        elif opening := _FENCE.match(bare):
            fence, is_code = opening[0], True
        elif (tag := _OPENING.match(bare)) and _is_block(tag, closings, at) and (why := _reason(tag)):
            reading.skip(why, at + 1)
            line, skipping = edge, tag[1].lower() if _closing(tag[1], line) is None else ""
        elif tag and _is_block(tag, closings, at) and (label := _label(tag)):
            labels[at + 1] = (*labels.get(at + 1, ()), label)
            rest = bare[tag.end() :]
            opened += [(tag[1].lower(), label)] if (inner := _closing(tag[1], rest)) is None else []
            line = (rest if inner is None else inner).strip() or edge
        elif tag and opened and _is_remedy(tag) and closings.get(tag[1].lower(), -1) >= at:
            labels.pop(at + 1, None)
            opened += [(tag[1].lower(), "")] if _closing(tag[1], line) is None else []
            line = edge if tag.end() == len(bare) else line
        elif opened and (inner := _closing(opened[-1][0], line)) is not None:
            opened.pop()
            line = inner if inner.strip() else edge
        elif _LONE_TAG.fullmatch(bare):
            line = ""
        else:
            line = re.sub(r"^(\s*)[•◦▪‣–]\s", r"\1- ", line)
        lines[at], opened = line, opened[-_DEEPEST:]
        prose.append(_EDGE if is_code else line)
    had_tags = bool(labels)
    for at, label in _under_labels(prose):
        labels[at + 1] = (*labels.get(at + 1, ()), label)
    return Marked("\n".join(lines), labels, had_tags)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _closing(name: str, line: str) -> str | None:
    """The line without the tag's end, if it has that."""
    rest, count = re.subn(rf"(?i)</{re.escape(name)}\s*>", "", line) if "</" in line else (line, 0)
    return rest if count else None


def _is_block(tag: re.Match[str], closings: dict[str, int], at: int) -> bool:
    """A sentence may start with a tag's name, too."""
    return tag.end() == len(tag.string) or closings.get(tag[1].lower(), -1) >= at


def _attributes(tag: re.Match[str]) -> list[tuple[str, str]]:
    return [(name.lower(), "".join(value)) for name, *value in _ATTRIBUTE.findall(tag[2] or "")]


def _reason(tag: re.Match[str]) -> str:
    """Why what the tag holds is left out, if it is. A bad example would do harm in pieces."""
    name = words(tag[1])
    if _LOG.fullmatch(name):
        return "generated logs"
    is_bad = any(
        re.fullmatch(_BAD, words(key if value.lower() in ("", "true") else value))
        or (key in ("good", "valid", "correct") and value.lower() in ("false", "no"))
        for key, value in _attributes(tag)
    )
    is_example = _BAD_EXAMPLE.fullmatch(name) or (is_bad and re.search(rf"\b{_EXAMPLE}$", name))
    return "bad examples" if is_example else ""


def _is_remedy(tag: re.Match[str]) -> bool:
    """What to do instead, which a list of wrong ways often holds too."""
    return bool(_REMEDY.search(words(tag[0])))


def _label(tag: re.Match[str]) -> str:
    """In the file's own words, if they turn or limit what the tag holds. Other tags only give it a shape."""
    name = words(tag[1])
    parts = [name] if forbids(name) or _CONDITIONAL.search(name) or not name.isascii() else []
    for key, value in _attributes(tag):
        if key in ("if", "when", "unless", "condition"):
            parts.append(f"{key} {value}")
        elif len(said := words(value or key).split()) <= 3 and forbids(" ".join(said)):
            parts += said
    label = " ".join(parts)
    return label[:1].upper() + label[1:]


def _under_labels(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The lines that a forbidding label speaks of. In Markdown's eyes many of them stand alone."""
    end = 0
    for at, line in enumerate(lines):
        if at >= end and is_label(line) and _LABEL.fullmatch(line.strip()):
            label = re.split(r"(?<=[.!?]) +", re.sub(r"\*\*|__", "", line).strip())[-1]
            end = _reach(lines, at) if forbids(label) else end
            yield from ((below, label) for below in range(at + 1, end))


def _reach(lines: Sequence[str], at: int) -> int:
    """Where the label on this line stops holding."""
    first = next((below for below in range(at + 1, len(lines)) if lines[below].strip()), len(lines))
    if first == len(lines) or ITEM.match(lines[first]):
        return at
    own, part = _indent(lines[at]), _HEADING.match(lines[first])
    is_over: object
    for below in range(first, len(lines)):
        line, heading = lines[below], _HEADING.match(lines[below])
        allows = (heading or is_label(line)) and _ALLOWS.search(line) and not forbids(line)
        if part:
            is_over = heading and (allows or len(heading[1]) < len(part[1]) or len(part[1]) < 3)
        elif _indent(lines[first]) > own:
            is_over = line.strip() and _indent(line) <= own
        elif is_label(lines[first]) and _LABEL.fullmatch(lines[first].strip()):
            is_over = heading or allows or line.strip() in (_EDGE, "---")
        else:
            is_over = heading or line.strip() in ("", _EDGE) or _LABEL.fullmatch(line.strip())
        if is_over:
            return below
    return len(lines)
