"""All memories as one Markdown document, for a person to read or to take elsewhere."""

from collections.abc import Iterable
from itertools import groupby

from hub.render.text import Json, count, line, quote, short

TITLE = "# Memories exported from hub"


def document(memories: Iterable[Json]) -> str:
    """Each text is quoted, so that its own headings and open fences cannot reshape the document."""
    ordered = sorted(memories, key=lambda one: (one["project"] or "", one["type"], one["created_at"]))
    parts = [TITLE, f"{count(len(ordered))}, by project and type, oldest first."]
    for project, own in groupby(ordered, lambda one: one["project"]):
        parts.append(f"## Project {line(project)}" if project else "## Global")
        for kind, alike in groupby(own, lambda one: one["type"]):
            parts.append(f"### {line(kind).replace('_', ' ').capitalize()}")
            parts += map(_memory, alike)
    return "\n\n".join(parts) + "\n"


def _memory(one: Json) -> str:
    text = "\n\n".join(filter(None, [one["content"], one.get("detail")]))
    facts = [
        f"By {one['agent']}",
        one["created_at"][:10],
        one.get("origin") and f"from {one['origin']}",
        one.get("entity") and f"about {one['entity']}",
        one.get("files") and f"files: {', '.join(one['files'])}",
        one["tags"] and f"tags: {', '.join(one['tags'])}",
        one.get("private") and "private",
        one["permanence"] != "active" and one["permanence"],
        one.get("expires_at")
        and f"{'expired' if one.get('expired') else 'expires'} {one['expires_at'][:10]}",
        one.get("valid_to") and f"true until {one['valid_to'][:10]}",
        one.get("superseded_by") and f"superseded by {short(one['superseded_by'])}",
        f"id {short(one['id'])}",
    ]
    parts = [quote(text), line(" · ".join(filter(None, facts)))]
    for rival in one.get("conflicts", ()):
        parts += [quote(rival["content"]), line(f"A conflicting version by {rival['agent']}")]
    return "\n\n".join(parts)
