"""Replies about documents and code anchors, as compact text."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from hub import replies
from hub.render import past
from hub.render.recall import memory
from hub.render.text import Renderers, byline, count, label, line

_RELATIONS = {
    "file": "Names {file}:",
    "earlier_name": "Names it as {file}:",
    "commit": "Cites commit {commit:.8} ({subject}):",
    "same_commit": "Names a file that changed with it in {commit:.8} ({subject}):",
    "after_commit": "Perhaps related, written just after {commit:.8} ({subject}):",
    "mention": "Mentions it:",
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
    is_file = result["kind"] == "file"
    subject = file if is_file else f"the command {file}"
    if result["memories"]:
        parts = [line(f"{count(result['total'])} about {subject}:")]
    else:
        parts = [line(f"No memories about {subject} in {result['scope']}.")]
    parts += ["\n".join([*map(line, _ties(view)), memory(view)]) for view in result["memories"]]
    if "past" in result:
        parts += ["Its latest commits:", *map(past.passage, result["past"])]
    elif result["commits"]:
        lines = [f"{count(result['commit_count'], 'commit')} changed it. The latest:"]
        lines += [
            f"{one['commit'][:8]} {one['at'][:10]} {label(one['subject'], quoted=True)}"
            for one in result["commits"]
        ]
        parts.append("\n".join(lines))
    if not any("delivery" in view for view in result["memories"]):
        does, option = ("reads or edits", "--file") if is_file else ("runs", "--command")
        add = f'hub remember "TEXT" {option} {shlex.quote(result["file"])}'
        parts.append(line(f"An agent that {does} it is told nothing. To change that: {add}"))
    if more := result["total"] - len(result["memories"]):
        parts.append(f"{more:,} more: raise the limit.")
    return "\n\n".join(parts)


def _ties(view: replies.Memory) -> Iterator[str]:
    if delivery := view.get("delivery"):
        matched = label(delivery["matched"]) + (", read from its text" if delivery["derived"] else "")
        if delivery["trigger"] == "guard":
            yield f"Stops the first attempt in a session, by its guard on {matched}:"
        else:
            fate = "Delivered" if delivery["given"] else "Left for a search, as others come first. Matches"
            yield f"{fate} by its {delivery['trigger']} trigger {matched}:"
    relation = {name: label(value) for name, value in view["relation"].items()}
    if not delivery or relation["how"] not in ("trigger", "file", "mention"):
        yield _RELATIONS[relation["how"]].format(**relation)


RENDERERS: Renderers = {
    "documents.index": _index,
    "documents.register": _register,
    "documents.status": _status,
    "why": _why,
}
