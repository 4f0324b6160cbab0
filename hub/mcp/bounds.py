"""Keeps a tool's reply within what clients pass on to a model, and says what was left out."""

from collections.abc import Callable

from hub.model import Json

MAX_REPLY = 40_000
# Characters of each memory in a search or a list, and the fewest before whole memories are dropped instead.
_EXCERPT, _SHORTEST = 1500, 300


def fit(result: Json, write: Callable[[Json], str], *, whole: bool) -> str:
    """`whole` keeps each memory's text entire for as long as the reply allows."""
    allowance = MAX_REPLY if whole else _EXCERPT
    while True:
        shortened = _shorten(result, allowance)
        text = write(shortened)
        if len(text) <= MAX_REPLY:
            return text
        if allowance == _SHORTEST:
            return _drop_items(shortened, write)
        allowance = max(_SHORTEST, allowance * 3 // 4)


def _shorten(result: Json, allowance: int) -> Json:
    if not isinstance(result.get("memories"), list):
        return result
    return {**result, "memories": [_cut(view, allowance) for view in result["memories"]]}


def _cut(view: Json, allowance: int) -> Json:
    view = dict(view)
    text = "\n".join(view[name] for name in ("content", "detail") if name in view)
    if len(text) > allowance:
        view.pop("detail", None)
        # A search says where a long text matches. That part is shown, if the start would not reach it.
        start = view.get("excerpt_at", 0) if view.get("excerpt_at", 0) > allowance // 2 else 0
        view |= {"content": text[start : start + allowance], **({"offset": start} if start else {})}
        if start + allowance < len(text):
            view["truncated"] = view.get("offset", 0) + allowance
    for name in ("history", "conflicts"):
        if name in view:
            view[name] = [_clipped(item, min(allowance, _EXCERPT)) for item in view[name][-50:]]
    if "data" in view and len(str(view["data"])) > allowance:
        view["data"] = {"truncated": str(view["data"])[:allowance]}
    return view


def _clipped(item: Json, allowance: int) -> Json:
    return {
        name: value[:allowance] + "…" if isinstance(value, str) and len(value) > allowance else value
        for name, value in item.items()
    }


def _drop_items(result: Json, write: Callable[[Json], str]) -> str:
    lists = {name: items for name, items in result.items() if isinstance(items, list) and name != "notes"}
    kept = max(map(len, lists.values()), default=0)
    while True:
        note = f"Only the first {kept:,} fit in one reply. Narrow the request, or page with `offset`."
        fewer = {name: items[:kept] for name, items in lists.items()}
        text = write({**result, **fewer, "notes": [*result.get("notes", ()), note]})
        if len(text) <= MAX_REPLY or not kept:
            return text[:MAX_REPLY]
        kept = min(kept - 1, kept * MAX_REPLY // len(text))
