"""All memories as one Markdown document, for a person to read or to take elsewhere."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from itertools import groupby

from hub import arguments, replies
from hub.render.text import count, label, line, quote, safe, safe_json, short
from hub.vocabulary import DEFAULT_DOMAIN, GLOBAL, OWNER

TITLE = "# Memories exported from hub"
FIELDS_START = "<!-- hub {"
# What an import takes as it is, besides the text and the labels.
_KEPT = (
    "type private source created_at valid_from valid_to expires_at session ref branch commit superseded_by"
)


def document(memories: Iterable[replies.Memory], left_out: int = 0) -> str:
    """Each text is quoted, so that its own headings and open fences cannot reshape the document."""
    ordered = sorted(memories, key=lambda one: (one["project"] or "", one["type"], one["created_at"]))
    about = f"{count(len(ordered))}, by project and type, oldest first."
    about += f" Left out: {count(left_out, 'private note')}." if left_out else ""
    parts = [TITLE, f"{about} A comment under each holds its other fields, for `hub import`."]
    for project, own in groupby(ordered, lambda one: one["project"]):
        parts.append(f"## Project {label(project)}" if project else "## Global")
        for kind, alike in groupby(own, lambda one: one["type"]):
            parts.append(f"### {line(kind).replace('_', ' ').capitalize()}")
            parts += map(_memory, alike)
    return "\n\n".join(parts) + "\n"


def _memory(one: replies.Memory) -> str:
    texts = [text for text in (one["content"], one.get("detail")) if text]
    is_escaped = any(safe(text) != text or re.search(r"[^\S\n]$", text, re.MULTILINE) for text in texts)
    facts = [
        f"By {label(one['agent'])}",
        one["created_at"][:10],
        one.get("origin") and f"from {label(one['origin'])}",
        one.get("entity") and f"about {label(one['entity'])}",
        one.get("files") and f"files: {', '.join(map(label, one['files']))}",
        one.get("commands") and f"commands: {', '.join(map(label, one['commands']))}",
        one.get("when") and f"when: {label(one['when'])}",
        one["tags"] and f"tags: {', '.join(map(label, one['tags']))}",
        one.get("private") and "private",
        one.get("guarded") and "guarded",
        one["permanence"] != "active" and one["permanence"],
        one.get("expires_at")
        and f"{'expired' if one.get('expired') else 'expires'} {one['expires_at'][:10]}",
        one.get("valid_to") and f"true until {one['valid_to'][:10]}",
        one.get("superseded_by") and f"superseded by {short(one['superseded_by'])}",
        f"id {short(one['id'])}",
    ]
    parts = [quote(_escaped(text) if is_escaped else text) for text in texts]
    parts += [line(" · ".join(fact for fact in facts if fact)), _comment(one, is_escaped)]
    for rival in one.get("conflicts", ()):
        parts += [quote(rival["content"]), line(f"A conflicting version by {label(rival['agent'])}")]
    return "\n\n".join(parts)


def _escaped(text: str) -> str:
    """So that it reads back exactly: a quote shows no controls, and editors trim the ends of lines."""
    shown = safe(text.replace("\\", "\\\\"))
    return re.sub(r"(?m)[^\S\n]$", lambda space: f"\\u{ord(space[0]):04x}", shown)


def _comment(one: replies.Memory, is_escaped: bool) -> str:
    """It never repeats the text, so what a person deletes from a quote is gone from the file."""
    fields = {
        "key": one["id"],
        "project": one["project"] or GLOBAL,
        "domain": one["domain"] != DEFAULT_DOMAIN and one["domain"],
        "origin_agent": one["agent"] != OWNER and one["agent"],
        "permanence": one["permanence"] != "active" and one["permanence"],
        **{name: one.get(name) for name in (*_KEPT.split(), *arguments.labels())},
        "escaped": is_escaped,
    }
    fields = {name: value for name, value in fields.items() if value}
    fields |= {"confidence": one["given_confidence"]} if "given_confidence" in one else {}
    text = safe_json(json.dumps(fields, ensure_ascii=False))
    return "<!-- hub " + text.replace("<", "\\u003c").replace(">", "\\u003e") + " -->"
