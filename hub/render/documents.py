"""Replies about documents and code anchors, as compact text."""

from __future__ import annotations

from hub import replies
from hub.render.recall import memory
from hub.render.text import Renderers, byline, count, label, line

_RELATIONS = {
    "file": "Names {file}:",
    "earlier_name": "Names it as {file}:",
    "commit": "Cites commit {commit:.8} ({subject}):",
    "same_commit": "Names a file that changed with it in {commit:.8} ({subject}):",
    "after_commit": "Perhaps related, written just after {commit:.8} ({subject}):",
}


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number) or "none"


def _index(result: replies.Indexed) -> str:
    verb = {"preview": "Would index", "proposed": "Proposed", "unchanged": "Nothing new in"}
    lines = [
        f"{verb.get(result['status'], 'Indexed')} {result['path']} for {result['scope']}. "
        f"Documents: {_tally(result['files'])}."
        + (f" Sections: {_tally(result['sections'])}." if any(result["sections"].values()) else "")
    ]
    lines += [f"Skipped {label(one['file'])}: {one['reason'].rstrip('.')}." for one in result["skipped"]]
    if more := result["skipped_count"] - len(result["skipped"]):
        lines.append(f"Skipped {more:,} more.")
    if result["other_files"]:
        lines.append(f"Left out {count(result['other_files'], 'file')} of other kinds. Name one to index it.")
    return "\n".join(map(line, lines))


def _register(result: replies.Uploaded) -> str:
    lines = [
        line(f"{number}. Failed: {one['error']}")
        if one["status"] == "failed"
        else f"{number}. {one['status'].capitalize()} {byline(one['id'], label(one['location']))}"
        for number, one in enumerate(result["results"], 1)
    ]
    return "\n".join([line(f"In {result['scope']}:"), *lines])


def _document(one: replies.Document) -> str:
    if one["kind"] == "file":
        details = [count(one["sections"], "section")]
    else:
        details = [byline(one["id"], label(one["title"], quoted=True)), label(one["source_system"] or "")]
    project = label(one["project"] or "global")
    parts = [label(one["location"]), *details, project, f"indexed {one['indexed_at'][:10]}"]
    return f"{one['state']}: {' · '.join(str(part) for part in parts if part)}"


def _status(result: replies.Documents) -> str:
    if not result["total"]:
        return line(f"No documents in {result['scope']}.")
    lines = [line(f"{count(result['total'], 'document')} in {result['scope']}, {result['stale']:,} stale:")]
    lines += map(_document, result["documents"])
    if more := result["total"] - len(result["documents"]):
        lines.append(f"{more:,} more: raise the limit.")
    if result["stale"]:
        lines.append("Index changed and gone files again. Check old documents and register them again.")
    return "\n".join(lines)


def _why(result: replies.Why) -> str:
    others = ", ".join(map(label, result["names"][1:]))
    file = label(result["file"]) + (f" (also called {others})" if others else "")
    if not result["memories"]:
        return line(f"No memories about {file} in {result['scope']}.")
    parts = [line(f"{count(result['total'])} about {file}:")]
    for view in result["memories"]:
        relation = {name: label(value) for name, value in view["relation"].items()}
        parts.append(f"{line(_RELATIONS[relation['how']].format(**relation))}\n{memory(view)}")
    if more := result["total"] - len(result["memories"]):
        parts.append(f"{more:,} more: raise the limit.")
    return "\n\n".join(parts)


RENDERERS: Renderers = {
    "documents.index": _index,
    "documents.register": _register,
    "documents.status": _status,
    "why": _why,
}
