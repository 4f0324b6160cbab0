"""Replies as compact text, for agents and for the terminal.

Stored text is always quoted under a line that says who wrote it, and cannot break out of the quote or
drive a terminal.
"""

import re
from collections.abc import Callable
from typing import Any

from hub.vocabulary import DEFAULT_DOMAIN, SHORT_ID

Json = dict[str, Any]

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def line(text: object) -> str:
    return safe(" ".join(str(text).split()))


def quote(text: str) -> str:
    return "\n".join(f"> {safe(part)}".rstrip() for part in text.splitlines() or [""])


def count(number: int, one: str = "memory", many: str = "") -> str:
    return (
        f"{number:,} {one if number == 1 else many or (one[:-1] + 'ies' if one.endswith('y') else one + 's')}"
    )


def heading(view: Json) -> str:
    author = view["agent"] + (f" (first saved by {view['created_by']})" if "created_by" in view else "")
    parts = [
        f"[{view['id'][:SHORT_ID]}] {view['type']} by {author}",
        (view.get("updated_at") or view["created_at"])[:10],
        view["project"] or "global",
        view["domain"] != DEFAULT_DOMAIN and f"domain {view['domain']}",
        view.get("entity") and f"about {view['entity']}",
        view.get("origin") and f"from {view['origin']}",
        " ".join(f"#{tag}" for tag in view["tags"]),
        ", ".join(view.get("files", ())),
        {"canonical": "pinned", "archived": "archived"}.get(view["permanence"]),
        view["confidence"] < 0.6 and f"low confidence {view['confidence']}",
        *(state for state in ("private", "flagged", "expired", "forgotten") if view.get(state)),
        view.get("valid_to") and f"true until {view['valid_to'][:10]}",
        view.get("superseded_by") and f"superseded by {view['superseded_by'][:SHORT_ID]}",
    ]
    return line(" · ".join(part for part in parts if part))


def memory(view: Json) -> str:
    lines = [heading(view), quote(view["content"])]
    if "detail" in view:
        lines.append(quote(view["detail"]))
    if "data" in view:
        lines += [quote(f"{name}: {value}") for name, value in view["data"].items()]
    if "truncated" in view:
        lines.append(f"(Cut short. memory_get with offset {view['truncated']} goes on from here.)")
    for rival in view.get("conflicts", ()):
        lines += [
            line(f"In conflict with this version by {rival['agent']}, {rival['at'][:10]}:"),
            quote(rival["content"]),
        ]
    if explain := view.get("explain"):
        signals = ", ".join(f"{name} {value:+.2f}" for name, value in explain["signals"].items())
        lines.append(f"Score {explain['score']:.2f} = {signals}. Relevance {explain['relevance']:.2f}.")
    if "history" in view:
        lines.append("History:")
        for event in view["history"]:
            where = f"{event['channel']} on {event['device']}"
            lines.append(line(f"{moment(event['at'])} {event['agent']} {event['action']} ({where})"))
            lines += [quote(event[name]) for name in ("content", "note") if event.get(name)]
    return "\n".join(lines)


def moment(stored: str) -> str:
    return stored[:16].replace("T", " ") + " UTC"


def _memories(first: str, result: Json, last: str = "") -> str:
    return "\n\n".join(filter(None, [line(first), *map(memory, result["memories"]), last]))


def _search(result: Json) -> str:
    found = len(result["memories"])
    return _memories(
        f"{count(found)} from {result['scope']}:" if found else f"No memories match in {result['scope']}.",
        result,
    )


def _list(result: Json) -> str:
    shown, start, total = len(result["memories"]), result["offset"], result["total"]
    if not shown:
        return line(f"No memories in {result['scope']}" + (f" past the first {total:,}." if total else "."))
    more = (
        f"{total - start - shown:,} more: go on with offset {start + shown}." if start + shown < total else ""
    )
    return _memories(f"{shown:,} of {count(total)} in {result['scope']}:", result, more)


def _context(result: Json) -> str:
    access = f" (your access: {result['level']})" if "level" in result else ""
    if not result["memories"] and not result["omitted"]:
        return line(f"No memories yet in {result['scope']}{access}.")
    more = f"{result['omitted']:,} more exist: use memory_search." if result["omitted"] else ""
    return _memories(f"From {result['scope']}{access}:", result, more)


def _rights(result: Json) -> str:
    lines = [f"You are {result['agent']}. Where no rule applies, you are {result['default']}."]
    lines += [f"Rule: {rule['rule']}" for rule in result["rules"]]
    lines += (
        [f"{count(result['proposals'], 'proposal')} of yours wait for the owner."]
        if result["proposals"]
        else []
    )
    return "\n".join(map(line, lines))


def _written(result: Json) -> str:
    verb = {"created": "Saved", "reinforced": "Already known, so reinforced"}.get(result["status"])
    where = f" in {result['scope']}" if "scope" in result else ""
    return line(
        f"{verb or result['status'].capitalize()} {', '.join(result.get('ids') or [result['id']])}{where}."
    )


_RENDERERS: dict[str, Callable[[Json], str]] = {
    "search": _search,
    "list": _list,
    "context": _context,
    "rights": _rights,
    "get": lambda result: _memories("", result),
}


def body(operation: str, result: Json) -> str:
    return _RENDERERS.get(operation, _written)(result)


def notes(result: Json) -> list[str]:
    return [f"Note: {line(note)}" for note in result.get("notes", ())]


def reply(operation: str, result: Json) -> str:
    return "\n".join([body(operation, result), *notes(result)])
