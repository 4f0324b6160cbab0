"""Agents' instruction files, Claude Code's own memory folder, and notes in Markdown or plain text."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hub.importers import kinds, markup, outline, places, scope
from hub.importers.source import MARKDOWN, Format, Reading, Source
from hub.text import markdown
from hub.vocabulary import MAX_WHEN

_RULES = re.compile(
    r".*(cursor|windsurf|cline)rules(\.txt)?|.*\.mdc|(global_|\.)?rules(\.md)?|(copilot-|.*\.)instructions\.md"
)
_IN_FOLDER = re.compile(rf"(?:^|/)(?:{places.RULES_FOLDERS})/")
_MANUAL = "manual rules, which their tool loads only when you name them"
_INCLUDE = re.compile(r"(?<![^\s(])@((?:\\ |[^\s`()])*[\w/])")
_CODE = re.compile(r"^ *(```|~~~).*?(^ *\1|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_DESCRIBES = re.compile(
    r"(?i)overview|architecture|structure|about|components|features|stack|layout|background"
)
_COMMANDS = re.compile(
    r"(?i)\b(always|never|must|should|do not|don't|avoid|prefer|only)\b|(^|: )(use|keep|place|put|store)\b"
)
# As git writes a symbolic link where links are off.
_LINK_AS_TEXT = re.compile(r"(?i)[\w./\\-]{0,300}(?:\.(?:md|mdc|txt)|[./]\w*rules|\.\./[\w./-]{1,300})")
_STRUCK = re.compile(r"(?:[^~]*: )?~~[^~]+~~\.?")
_NAMES_WRONGS = re.compile(
    r"(?!.* and )(?:\w+ ){0,3}(?:forbidden|prohibited|banned|donts|never|avoid|anti ?patterns|not to do)"
    r"|(?:forbidden|prohibited|banned) \w+s(?<!agents)"
)
_LOG_TITLE = re.compile(
    r"(?:recent|latest) (?:activity|changes|updates)|(?:activity|session|work|change) ?(?:log|history)"
)
_ENTRY = re.compile(
    r"(?i)\W*(?:(?:id|date|time): \W*)?(?:\d{4}-\d\d|\d{3}-\w|(?<=#)\d|v?\d+\.\d+\.\d|\d\d?[:/.]\d\d"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.? \d)"
)
_INDEX_LINE = re.compile(r"(?m)^ *[-*] *\[[^\]\n]*\]\([^):\n]+\.md\).*$")
_DECLARATION = re.compile(r"^(?:export )?const (\w+) = (?:\[\n([^\]]*)^\]|`\n([^`]*)`);?", re.MULTILINE)


def _is_rules(source: Source) -> bool:
    if _RULES.fullmatch(source.base) or _IN_FOLDER.search("/".join(source.parts)):
        return True
    is_instructions = re.fullmatch(places.INSTRUCTIONS, re.split(r"[_ -]", source.base)[-1])
    return bool(is_instructions or (source.path and places.is_users_rule(Path(source.path))))


def _read_rules(source: Source) -> Reading:
    reading = Reading()
    front, text = outline.front_matter(source.prose)
    plain = source.suffix not in MARKDOWN
    if link := _LINK_AS_TEXT.fullmatch(source.prose.strip()):
        reading.skipped["a link that was saved as text (its target is read instead)"] = 1
        reading.includes = [link[0].replace("\\", "/")]
        reading.files = scope.files(source, front, reading)
        return reading
    marked = markup.read(_as_markdown(text) if plain else text, reading)
    reading.includes = [name.replace("\\ ", " ") for name in _INCLUDE.findall(_CODE.sub("", marked.text))]
    reading.files = scope.files(source, front, reading)
    cues = {"files": reading.files, "when": scope.occasion(source, front)[:MAX_WHEN]}
    ending = scope.wording(front)
    for statement in _statements(source, marked, reading, plain=plain):
        if _is_logged(statement):
            reading.skip("entries of a log", statement.line)
            continue
        if all(_INCLUDE.fullmatch(word) for word in statement.body.split()):
            continue
        if not statement.headings and front.get("description"):
            statement = statement._replace(headings=(front["description"].rstrip("."),))
        describes = _DESCRIBES.search(" ".join(statement.headings)) and not _COMMANDS.search(statement.body)
        is_procedure = statement.is_steps and not _COMMANDS.search(statement.body.partition("\n")[0])
        is_procedure = is_procedure and not markup.forbids(statement.text.partition("\n")[0])
        kind = "fact" if describes else "procedure" if is_procedure else "guideline"
        reading.add(f"line {statement.line}", content=statement.text + ending, type=kind, **cues)
    if scope.is_manual(source, front):
        return Reading(skipped=Counter({_MANUAL: len(reading.records) or 1}))
    return reading


def _as_markdown(text: str) -> str:
    """Many .cursorrules are written as JavaScript constants or as JSON."""
    if text.lstrip().startswith("{"):
        try:
            return "\n".join(_bullets(json.loads(text), ""))
        except ValueError:
            return text
    if not _DECLARATION.search(text):
        return text

    def section(match: re.Match[str]) -> str:
        title = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", match[1]).capitalize()
        if match[2] is not None:
            return f"# {title}\n" + re.sub(r"(?m)^ *[\"'](.*)[\"'],? *$", r"- \1", match[2])
        return f"# {title}\n" + (match[3] if re.match(r"\s*(\d+\.|-) ", match[3]) else f"```\n{match[3]}```")

    return _DECLARATION.sub(section, re.sub(r"(?m)^//.*(?=\s*+(?:^//|^const |^export ))", "", text))


def _bullets(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _bullets(inner, f"{path}{name}: ")
    elif isinstance(value, list):
        for inner in value:
            yield from _bullets(inner, path)
    else:
        yield f"- {path}{' '.join(str(value).split())}"


def _statements(
    source: Source, marked: markup.Marked, reading: Reading, *, plain: bool = False
) -> Iterator[outline.Statement]:
    """Under the file's name, where only that says that they are things not to do."""
    name = markup.words(source.base.partition(".")[0])
    for one in outline.statements(marked, source.name, plain=plain):
        if _STRUCK.fullmatch(one.body):
            reading.skip("struck-out text", one.line)
        elif _NAMES_WRONGS.fullmatch(name) and not one.headings and not markup.forbids(one.body):
            yield one._replace(headings=(name.capitalize(),))
        else:
            yield one


def _is_logged(statement: outline.Statement) -> bool:
    """A dated or numbered entry under a heading such as "Recent changes"."""
    headings = statement.headings
    at = next((at for at, title in enumerate(headings) if _LOG_TITLE.fullmatch(markup.words(title))), None)
    if at is None or _COMMANDS.search(statement.body):
        return False
    return any(map(_ENTRY.match, (*headings[at + 1 :], statement.body)))


def _is_auto_memory(source: Source) -> bool:
    if source.suffix != ".md":
        return False
    front = outline.front_matter(source.text[:20_000])[0]
    is_topic = "name" in front and front.get("type") in ("user", "feedback", "project", "reference")
    return is_topic or source.base == "memory.md" or source.parts[-4::2][:2] == ["projects", "memory"]


def _read_auto_memory(source: Source) -> Reading:
    """A topic file is one thought, with its reasons. MEMORY.md is mostly an index of those files."""
    reading = Reading()
    front, text = outline.front_matter(source.prose)
    marked = markup.read(text, reading)
    text, pointers = _INDEX_LINE.subn("", marked.text)
    if pointers:
        reading.skipped["index lines that point to other files"] += pointers
        reading.includes = re.findall(r"\]\(([^):\n]+\.md)\)", source.prose)
    shared = {"type": kinds.type_of(front.get("type")), "origin_agent": "claude-code", "source": "observed"}
    if front and not marked.had_tags and len(text.strip()) <= 2 * markdown.CHUNK_LENGTH:
        summary = front.get("description") or front.get("name", "")
        parts = [text.strip()] if summary in text else [summary, text.strip()]
        reading.add("line 1", content="\n".join(parts), **shared)
    else:
        for statement in _statements(source, marked._replace(text=text), reading):
            topic = (front["name"],) if "name" in front else ()
            content = statement._replace(headings=(*topic, *statement.headings)).text
            reading.add(f"line {statement.line}", content=content, **shared)
    return reading


def _topics(source: Source) -> list[str]:
    """Serena's title for a memory is its file's name, and its topics are the folders."""
    below = "/".join(source.parts).partition(".serena/memories/")[2].removeprefix("global/")
    return [name[:100] for name in below.removesuffix(source.suffix).split("/") if name]


def _read_notes(source: Source) -> Reading:
    reading = Reading()
    is_markdown = source.suffix in MARKDOWN or source.base == "markdown"
    if is_markdown or re.search(r"(?m)^ *(#{1,6}|[-*•]|\d{1,2}[.)]) |^```", source.prose):
        marked = markup.read(outline.front_matter(source.prose)[1], reading)
        for statement in _statements(source, marked, reading, plain=not is_markdown):
            reading.add(f"line {statement.line}", content=statement.text, tags=_topics(source))
    else:
        for offset, line in outline.unwrapped(source.prose.split("\n")):
            if re.search(r"\w", line):
                reading.add(f"line {offset + 1}", content=line)
    return reading


RULES = Format("rules", _is_rules, _read_rules)
AUTO_MEMORY = Format("Claude Code memory", _is_auto_memory, _read_auto_memory)
NOTES = Format("notes", lambda source: True, _read_notes)
