"""Overviews: rights, the graph, entities, domains, progress and the to-do list."""

from __future__ import annotations

from itertools import groupby

from hub import replies
from hub.render.recall import link, listing, memories, memory
from hub.render.text import Renderers, byline, count, label, line, quote
from hub.vocabulary import PROGRESS_KINDS

_CURES = {
    "contradictory": "supersede one, correct one, or keep both",
    "stale": "confirm, correct or forget",
    "compound": "split",
    "untyped": "correct, with a type",
    "untriggered": "correct, with the files or commands that it applies to, or else with when",
    "unlinked": "link, or correct with an entity",
}


def _rights(result: replies.Rights) -> str:
    lines = [f"You are {result['agent']}. Where no rule applies, you are {result['default']}."]
    lines += [f"Rule: {rule['rule']}" for rule in result["rules"]]
    lines += (
        [f"{count(result['proposals'], 'proposal')} of yours wait for the owner."]
        if result["proposals"]
        else []
    )
    return "\n".join(map(line, lines))


def _graph(result: replies.Graph) -> str:
    return "\n\n".join(
        [
            "\n".join(line(link(one)) for one in result["links"]) or "No links.",
            *map(memory, result["memories"]),
        ]
    )


def _suggestions(result: replies.Graph) -> str:
    return (
        f"Not linked yet. Link those that hold:\n{_graph(result)}"
        if result["links"]
        else "No links to suggest."
    )


def _entities(result: replies.Entities) -> str:
    lines = [
        line(f"{type}: " + ", ".join(f"{label(one['name'])} ({one['memories']})" for one in group))
        for type, group in groupby(result["entities"], lambda one: one["type"])
    ]
    return "\n".join(lines) or line(f"No memory in {result['scope']} names an entity.")


def _briefing(result: replies.Briefing) -> str:
    saved = result["briefing"]
    if saved is None:
        return memories(
            f"{label(result['entity'])} has no briefing. Write one from these, and save it:", result
        )
    title = line(f"Briefing on {label(result['entity'])} by {label(saved['agent'])}, {saved['at'][:10]}:")
    stale = (
        memories("It is stale: its sources have changed. Write a new one from these:", result)
        if saved["stale"]
        else ""
    )
    return f"{title}\n{quote(saved['summary'])}\n\n{stale}".rstrip()


def _domains(result: replies.Domains) -> str:
    lines = []
    for one in result["domains"]:
        facts = [
            count(one["memories"]),
            one["archived"] and "archived",
            one["parent"] and f"in {label(one['parent'])}",
        ]
        lines.append(line(f"{label(one['name'])}: {', '.join(fact for fact in facts if fact)}"))
        lines += [quote(one["description"])] if one["description"] else []
    return "\n".join(lines) or "No domains yet."


def _tally(counts: dict[str, str | int]) -> str:
    return ", ".join(f"{counts[kind]} {kind}" for kind in PROGRESS_KINDS if counts.get(kind))


def _event(view: replies.Memory) -> str:
    return _brief(view, view.get("data", {}).get("kind", ""))


def _brief(view: replies.Excerpt, kind: object = "") -> str:
    heading = byline(view["id"], f"{label(kind)} by {label(view['agent'])}")
    return f"{heading}\n{quote(view['content'][:200])}"


def _summary(result: replies.Progress) -> str:
    lines = [line(f"{count(result['total'], 'event')} since {result['since'][:10]} in {result['scope']}.")]
    lines += [f"Week of {week['week']}: {_tally(week)}" for week in result["weeks"]]
    if result["domains"]:
        lines.append(
            line(
                "By domain: "
                + ", ".join(f"{label(name)} {number}" for name, number in result["domains"].items())
            )
        )
    for goal in result["goals"]:
        lines += [
            f"\nGoal, with {count(goal['events'], 'event')}: {_event(goal['goal'])}",
            *map(_event, goal["latest"]),
        ]
    return "\n".join(
        lines + (["\nStalled or blocked:", *map(_event, result["stuck"])] if result["stuck"] else [])
    )


def _todo(result: replies.Todo) -> str:
    sections = []
    for name, items in result["todo"].items():
        if items:
            lines = [f"{name.capitalize()} ({result['counts'][name]:,}): {_CURES[name]}."]
            for item in items:
                lines += [line(f"- {item['why']}:")] if name in ("contradictory", "stale") else []
                lines += map(_brief, item["memories"])
            sections.append("\n".join(lines))
    return "\n\n".join(sections) or line(f"Nothing to tidy in {result['scope']}.")


RENDERERS: Renderers = {
    "rights": _rights,
    "graph": _graph,
    "suggest_links": _suggestions,
    "entities": _entities,
    "briefing": _briefing,
    "domains": _domains,
    "progress": listing,
    "progress.summary": _summary,
    "todo": _todo,
}
