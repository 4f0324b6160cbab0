"""Memories as they are read: always quoted, under a line that says who wrote them."""

from __future__ import annotations

from hub import replies
from hub.render import past
from hub.render.text import Renderers, byline, count, label, line, moment, quote, short
from hub.vocabulary import DEFAULT_DOMAIN

_EVIDENCE = {**past.EVENTS, "shell": "a command and its tool output, run by", "save": "saved by"}


def heading(view: replies.Memory) -> str:
    author = label(view["agent"])
    author += f" (first saved by {label(view['created_by'])})" if "created_by" in view else ""
    author += f" (last edited by {label(view['edited_by'])})" if "edited_by" in view else ""
    parts = [
        view.get("weak") and "weak match",
        f"{label(view['type'])} by {author}",
        (view.get("updated_at") or view["created_at"])[:10],
        label(view["project"] or "global"),
        view["domain"] != DEFAULT_DOMAIN and f"domain {label(view['domain'])}",
        view.get("folder") and f"saved in {label(view['folder'])}/",
        view.get("entity") and f"about {label(view['entity'])}",
        view.get("origin") and f"from {label(view['origin'])}",
        " ".join(f"#{label(tag)}" for tag in view["tags"]),
        view.get("files") and f"on {', '.join(map(label, view['files']))}",
        view.get("commands") and f"on running {', '.join(map(label, view['commands']))}",
        {"canonical": "pinned", "archived": "archived"}.get(view["permanence"]),
        view["confidence"] < 0.6 and f"low confidence {view['confidence']}",
        *(state for state in ("guarded", "private", "flagged", "expired", "forgotten") if view.get(state)),
        view.get("valid_to") and f"true until {view['valid_to'][:10]}",
        view.get("superseded_by") and f"superseded by {short(view['superseded_by'])}",
    ]
    return byline(view["id"], " · ".join(part for part in parts if part))


def memory(view: replies.Memory) -> str:
    lines = [heading(view), quote(("… " if view.get("offset") else "") + view["content"])]
    if "detail" in view:
        lines.append(quote(view["detail"]))
    if "when" in view:
        lines.append(quote(f"When: {view['when']}"))
    if "data" in view:
        # A distilled failure says in its text what its data holds for matching.
        said = (
            ("command", "error", "fix", "signature")
            if "signature" in view["data"] and "origin" in view
            else ()
        )
        lines += [quote(f"{name}: {value}") for name, value in view["data"].items() if name not in said]
    lines += [f"Guard: {stopped(view['guard'])}"] if "guard" in view else []
    lines += map(line, _warnings(view))
    if "excerpt" in view:
        lines.append("(An excerpt. memory_get has the whole section.)")
    if "truncated" in view:
        lines.append(f"(Cut short. memory_get with offset {view['truncated']} goes on from here.)")
    for rival in view.get("conflicts", ()):
        lines += [
            line(f"In conflict with this version by {label(rival['agent'])}, {rival['at'][:10]}:"),
            quote(rival["content"]),
        ]
    lines += evidence(view)
    if explain := view.get("explain"):
        signals = ", ".join(f"{name} {value:+.2f}" for name, value in explain["signals"].items())
        lines.append(f"Score {explain['score']:.2f} = {signals}. Relevance {explain['relevance']:.2f}.")
    lines += [f"Version: {view['version']}"] if "version" in view else []
    if "history" in view:
        lines.append("History:")
        for event in view["history"]:
            where = f"{label(event['channel'])} on {label(event['device'])}"
            lines.append(line(f"{moment(event['at'])} {label(event['agent'])} {event['action']} ({where})"))
            changes = (f"{one['label']}: {one['was']} -> {one['now']}" for one in event.get("changes", ()))
            texts = event.get("content"), event.get("detail"), *changes, event.get("note")
            lines += [quote(text) for text in texts if text]
    return "\n".join(lines)


def evidence(view: replies.Memory) -> list[str]:
    if "evidence" not in view:
        return []
    shown, total = len(view["evidence"]), view["evidence_total"]
    lines = ["Evidence:" if shown == total else f"Evidence ({shown} of {total:,}):"]
    for piece in view["evidence"]:
        what = _EVIDENCE.get(piece["kind"]) or label(piece["kind"])
        lines.append(line(f"{moment(piece['at'])} {what} {label(piece['agent'])}"))
        lines += [quote(piece["excerpt"])] if piece.get("excerpt") else []
    return lines


def _warnings(view: replies.Memory) -> list[str]:
    warnings = list(view.get("doubts", ()))
    if "contradicted_by" in view:
        warnings.append(f"Unresolved: the newer {short(*view['contradicted_by'])} seems to contradict this.")
    if "contradicts" in view:
        warnings.append(f"Unresolved: this seems to contradict the older {short(*view['contradicts'])}.")
    if "newer" in view:
        warnings.append(f"The newer {short(*view['newer'])} is close to this, and may have changed it.")
    for file in view.get("changed_files", ()):
        renamed = f"is now {label(file.get('to'))}"
        change = {"changed": "has changed", "gone": "is gone"}.get(file["state"], renamed)
        warnings.append(f"Since this was written, {label(file['file'])} {change}.")
    warnings += [f"Link: {link(one)}" for one in view.get("links", ())]
    if "links_total" in view:
        warnings.append(f"These are {len(view['links'])} of its {view['links_total']:,} links.")
    return warnings


def stopped(guard: replies.Guard) -> str:
    named = [
        f"{verb} {', '.join(label(one, quoted=True) for one in own)}"
        for verb, own in (("running", guard["commands"]), ("editing", guard["files"]))
        if own
    ]
    return line(f"it stops an agent's first attempt in a session at {' or '.join(named)}.")


def link(one: replies.Link) -> str:
    return f"{short(one['from'])} {one['relation']} {short(one['to'])}"


def memories(first: str, result: replies.Memories, last: str = "") -> str:
    return "\n\n".join(filter(None, [line(first), *map(memory, result["memories"]), last]))


def _search(result: replies.Found) -> str:
    if "past" not in result:
        return _found(result)
    return "\n\n".join(
        [*[_found(result)] * bool(result["memories"]), past.hits(result["past"], result["scope"])]
    )


def _found(result: replies.Found) -> str:
    hits, scope = result["memories"], result["scope"]
    if not hits:
        return line(f"No memories match in {scope}.")
    if all(hit.get("weak") for hit in hits):
        return memories(f"Only weak matches in {scope}, so the answer may not be there:", result)
    return memories(f"{count(len(hits))} from {scope}:", result)


def listing(result: replies.Page) -> str:
    shown, start, total = len(result["memories"]), result["offset"], result["total"]
    if not shown:
        return line(f"No memories in {result['scope']}" + (f" past the first {total:,}." if total else "."))
    more = (
        f"{total - start - shown:,} more: go on with offset {start + shown}." if start + shown < total else ""
    )
    return memories(f"{shown:,} of {count(total)} in {result['scope']}:", result, more)


def _got(result: replies.Got) -> str:
    return memories("", result, "\n\n".join(map(past.passage, result.get("past", ()))))


RENDERERS: Renderers = {
    "search": _search,
    "list": listing,
    "get": _got,
}
