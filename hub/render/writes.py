"""What a write did."""

from __future__ import annotations

from collections import Counter

from hub import replies
from hub.render.recall import memories, stopped
from hub.render.text import Renderers, byline, count, label, line, moment, quote, short

_RELATIONS = {
    "contradiction": "It may contradict",
    "duplicate": "It nearly repeats",
    "related": "It is close to",
}


def written(result: replies.Written) -> str:
    verb = {"created": "Saved", "reinforced": "Already known, so reinforced"}.get(result["status"])
    where = f" in {result['scope']}" if "scope" in result else ""
    ids = ", ".join(result.get("ids") or [result["id"]])
    lines = [line(f"{verb or result['status'].capitalize()} {ids}{where}.")]
    lines += [
        f"It supersedes {short(*old)}." for old in (result.get("superseded"), result.get("merged")) if old
    ]
    lines += [f"It expires at {moment(result['expires_at'])}."] if "expires_at" in result else []
    ends = {"from": result.get("valid_from"), "until": result.get("valid_to")}
    if span := " ".join(f"{word} {moment(end)}" for word, end in ends.items() if end):
        lines.append(f"It is true {span}.")
    related = result.get("related", ())
    for one in related:
        source = byline(one["id"], f"by {label(one['agent'])}, {one['created_at'][:10]}")
        lines += [f"{_RELATIONS[one['relation']]} {source}:", quote(one["content"])]
    if related:
        lines.append(
            f"All are kept. If this replaces one, supersede it by {short(result['id'])}: "
            "use memory_feedback, or `hub supersede ID --by ID`."
        )
    return "\n".join(lines + undo(result))


def undo(result: replies.Undoable) -> list[str]:
    batch = result.get("undo") if result["status"] != "proposed" else None
    return [f"The owner can undo this with `hub revert --undo {short(batch)}`."] if batch else []


def _guarded(result: replies.Guarded) -> str:
    lines = [f"Guarded {one['id']}: {stopped(one)}" for one in result["guards"]]
    limits = "a second attempt goes through, and it needs the tool's hooks and a running hub"
    return "\n".join([*lines, f"It is a reminder, not a wall: {limits}."])


def _shared(result: replies.Shared) -> str:
    is_shared = result["status"] == "shared"
    lines = [line(f"{'Wrote' if is_shared else 'Deleted'} {file}") for file in result["files"]]
    if is_shared:
        return "\n".join([*lines, "Commit and push to hand it on. A teammate accepts it with `hub import`."])
    return "\n".join([*lines, "You keep the memory. Once you commit and push this, it ends for the others."])


def _items(result: replies.Items) -> str:
    results = result["results"]
    totals = ", ".join(
        f"{number:,} {status}" for status, number in Counter(one["status"] for one in results).items()
    )
    lines = [
        line(f"{number}. {one['status']} {short(one['id']) if 'id' in one else one['error']}")
        for number, one in enumerate(results, 1)
    ]
    return "\n".join(
        [f"{'Nothing was stored. It would be: ' if result['status'] == 'preview' else ''}{totals}.", *lines]
    )


def _imported(result: replies.Pasted) -> str:
    results = result["results"]
    totals = ", ".join(f"{n:,} {status}" for status, n in Counter(one["status"] for one in results).items())
    start = "Nothing was stored. It would be: " if result["status"] == "preview" else ""
    lines = [line(f"Read as {result['kind']}, for {result['scope']}. {start}{totals or 'No memories'}.")]
    lines += [line(f"Skipped {number:,}: {why}.") for why, number in result["skipped"].items()]
    lines += [line(f"{label(one['place'])}: {one['error']}") for one in results if "error" in one]
    lines += [
        f"{label(one['place'])}, {one['type']}:\n{quote(one['content'])}"
        for one in results
        if "content" in one
    ]
    return "\n".join(lines)


def _sweep(result: replies.Sweep) -> str:
    what = f"{count(result['count'])} in {result['scope']}"
    if result["status"] != "preview":
        return "\n".join([line(f"{result['status'].capitalize()}: {what}."), *undo(result)])
    shown = result["memories"]
    more = f"And {rest:,} more." if (rest := result["count"] - len(shown)) else ""
    return memories(f"Dry run: this would forget {what}.", {"memories": shown}, more)


RENDERERS: Renderers = {
    "import.text": _imported,
    "guard": _guarded,
    "share": _shared,
    "unshare": _shared,
    "upload": _items,
    "link": _items,
    "unlink": _items,
    "forget_matching": _sweep,
}
