"""What bears a memory out: the events that it was distilled from, and the times that it was saved."""

from collections.abc import Sequence

from hub import history, replies
from hub.gate.call import Call
from hub.model import Content, Entry, Evidence, Memory

# The `origin` of a memory that nobody saved.
BY_RULES, BY_LLM = "a captured session", "a captured session, by an LLM"
FROM_TRANSCRIPT = "a Claude Code transcript"
MOST_SHOWN = 20
# The types that answer "why?", "what did we try?" and "what failed?".
_REASONED = ("decision", "attempt", "lesson", "error_pattern", "warning", "outcome")
_HITS_EXPLAINED, _PIECES_IN_A_HIT = 3, 3


def is_distilled(memory: Memory) -> bool:
    return has_distilled_origin(memory.body)


def has_distilled_origin(body: Content) -> bool:
    return body.origin in (BY_RULES, BY_LLM, FROM_TRANSCRIPT)


def texts_of(body: Content) -> list[str]:
    """What it says. A checkpoint or a fix says part of it in `data`."""
    values = [one for value in body.data.values() for one in (value if isinstance(value, list) else [value])]
    rest = "\n".join(one for one in (body.detail, body.when, *values) if one and isinstance(one, str))
    return [body.content, f"{body.content}\n{rest}"] if rest else [body.content]


def recorded(entries: Sequence[Entry]) -> list[tuple[Entry, Evidence]]:
    """One for each event. A piece that was reverted or withdrawn leaves an empty entry in its place."""
    pieces = ((entry, Evidence.model_validate(entry.body)) for entry in history.heads(entries, "evidence"))
    return list({piece.event: (entry, piece) for entry, piece in pieces if piece.event}.values())


def repeats(entries: Sequence[Entry]) -> list[Entry]:
    """Each time that somebody saved what it already said."""
    return [one for one in history.heads(entries, "feedback") if (one.body or {}).get("kind") == "repeat"]


def add_to(
    call: Call, view: replies.Memory, memory: Memory, entries: Sequence[Entry], most: int = MOST_SHOWN
) -> None:
    """The first piece and the latest others, oldest first."""
    pieces: list[replies.Evidence] = [
        {
            "event": piece.event,
            "kind": piece.kind,
            "excerpt": piece.excerpt,
            "session": piece.session,
            "agent": piece.agent or entry.by.agent,
            "at": piece.at or entry.at,
        }
        for entry, piece in recorded(entries)
    ]
    written = history.wordings(entries) if pieces else []
    # A memory may have been moved here from where this reader may not look.
    if not pieces or not all(
        call.can_read(Content.model_validate(one.body), memory.creator) for one in written
    ):
        return
    saves = repeats(entries)
    saves += [] if is_distilled(memory) else written[:1]
    pieces += [{"kind": "save", "agent": one.by.agent, "at": one.at} for one in saves]
    pieces.sort(key=lambda piece: piece["at"])
    view["evidence"] = [call.mask(piece) for piece in [pieces[0], *pieces[1:][1 - most :]]]
    view["evidence_total"] = len(pieces)


def add_to_hits(call: Call, memories: Sequence[Memory], views: Sequence[replies.Memory]) -> None:
    """The type of the answer decides, not the wording of the question, which may be in any language."""
    best = zip(memories[:_HITS_EXPLAINED], views, strict=False)
    reasoned = [(memory, view) for memory, view in best if memory.body.type in _REASONED]
    entries = call.store.entries.of([memory.id for memory, _ in reasoned]) if reasoned else {}
    for memory, view in reasoned:
        add_to(call, view, memory, entries[memory.id], _PIECES_IN_A_HIT)
