"""Agents' instruction files, Claude Code's own memory folder, and notes in Markdown or plain text."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hub.importers import kinds, outline, places, scope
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
    text = _visible(reading, _as_markdown(text) if plain else text)
    reading.includes = [name.replace("\\ ", " ") for name in _INCLUDE.findall(_CODE.sub("", text))]
    reading.files = scope.files(source, front, reading)
    cues = {"files": reading.files, "when": scope.occasion(source, front)[:MAX_WHEN]}
    ending = scope.wording(front)
    for statement in outline.statements(text, source.name, plain=plain):
        if all(_INCLUDE.fullmatch(word) for word in statement.body.split()):
            continue
        if not statement.headings and front.get("description"):
            statement = statement._replace(headings=(front["description"].rstrip("."),))
        describes = _DESCRIBES.search(" ".join(statement.headings)) and not _COMMANDS.search(statement.body)
        is_procedure = statement.is_steps and not _COMMANDS.search(statement.body.partition("\n")[0])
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


def _visible(reading: Reading, text: str) -> str:
    text, comments = outline.visible(text)
    if comments:
        reading.skipped["HTML comments"] += comments
    return text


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
    text, pointers = _INDEX_LINE.subn("", _visible(reading, text))
    if pointers:
        reading.skipped["index lines that point to other files"] += pointers
        reading.includes = re.findall(r"\]\(([^):\n]+\.md)\)", source.prose)
    shared = {"type": kinds.type_of(front.get("type")), "origin_agent": "claude-code", "source": "observed"}
    if front and len(text.strip()) <= 2 * markdown.CHUNK_LENGTH:
        summary = front.get("description") or front.get("name", "")
        parts = [text.strip()] if summary in text else [summary, text.strip()]
        reading.add("line 1", content="\n".join(parts), **shared)
    else:
        for statement in outline.statements(text, source.name):
            topic = (front["name"],) if "name" in front else ()
            content = statement._replace(headings=(*topic, *statement.headings)).text
            reading.add(f"line {statement.line}", content=content, **shared)
    return reading


def _read_notes(source: Source) -> Reading:
    reading = Reading()
    is_markdown = source.suffix in MARKDOWN or source.base == "markdown"
    if is_markdown or re.search(r"(?m)^ *(#{1,6}|[-*•]|\d{1,2}[.)]) |^```", source.prose):
        text = _visible(reading, outline.front_matter(source.prose)[1])
        for statement in outline.statements(text, source.name, plain=not is_markdown):
            reading.add(f"line {statement.line}", content=statement.text)
    else:
        for offset, line in outline.unwrapped(source.prose.split("\n")):
            if re.search(r"\w", line):
                reading.add(f"line {offset + 1}", content=line)
    return reading


RULES = Format("rules", _is_rules, _read_rules)
AUTO_MEMORY = Format("Claude Code memory", _is_auto_memory, _read_auto_memory)
NOTES = Format("notes", lambda source: True, _read_notes)
