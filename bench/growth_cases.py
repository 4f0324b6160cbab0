"""What the growth benchmark times. Each case makes one timed call, and may prepare and tidy up untimed."""

import time
from collections.abc import Callable
from typing import NamedTuple

from bench import growth_sides as sizes
from bench.growth_sides import AGENT, Side, rules_file, told
from hub import times
from hub.errors import HubError


class Case(NamedTuple):
    name: str
    grows: str
    project: str
    run: Callable[[Side], object]
    # Its input or its output is ten times as large, or it exists to read everything.
    per_item: bool


def _grown(usual: int, what: str) -> str:
    return f"{usual:,} → {10 * usual:,} {what}"


STORE = _grown(sizes.MEMORIES, "memories")
CASES: list[Case] = []
# They need a second machine, an LLM or a browser, or are done once. bench.sync times sync.
LEFT_OUT = {
    *(f"sync.{name}" for name in ("answer", "drop", "init", "invite", "join", "leave", "now", "rekey")),
    *("sync.exclude", "sync.include", "distil.sessions", "ui.link", "ui.sign_out", "projects.link"),
    *("conflicts.resolve", "cues.share", "past.keep", "import.transcript"),
}

# Arguments, or a function of the side that gives them.
Given = dict | Callable[[Side], dict]


def add(
    operation: str,
    given: Given | None = None,
    *,
    label: str = "",
    by: str = AGENT,
    grows: tuple[str, str] = (STORE, "shop"),
    per_item: bool = False,
    then: Callable[[Side, dict], object] | None = None,
) -> None:
    """`given` may name the caller's session as `of`. `then` gets the reply."""

    def run(side: Side) -> None:
        arguments = dict(given(side) if callable(given) else given or {})
        who = () if by == "owner" else (by, arguments.pop("of", ""))
        reply = side.timed(side.agent if who else side.owner, operation, *who, **arguments)
        if then:
            then(side, reply)

    CASES.append(Case(f"`{operation}`{', ' * bool(label)}{label}", *grows, run, per_item))


def owners(operation: str, given: Given | None = None, **more: object) -> None:
    add(operation, given, by="owner", **more)


def after(first: str, given: Callable[[Side], dict]) -> Callable[[Side], dict]:
    """The same arguments, once the owner has called another operation with them."""

    def prepared(side: Side) -> dict:
        side.owner(first, **(arguments := given(side)))
        return arguments

    return prepared


def one(side: Side) -> dict:
    return {"ids": [side.fresh()]}


def two(side: Side) -> dict:
    return {"ids": [side.fresh(), side.fresh()]}


def rule(side: Side) -> dict:
    return {"ids": [side.owner("remember", content=side.text(), commands=[f"ship {side.unique()}"])["id"]]}


def asked(side: Side) -> dict:
    return {"query": side.query()}


def said(side: Side) -> dict:
    return {"content": side.text()}


def pair(side: Side) -> dict:
    return {"links": [{"from": side.fresh(), "to": side.fresh()}]}


def about(side: Side) -> str:
    return side.owner("list", entity="Service 1", limit=1)["memories"][0]["id"]


def hook(
    label: str, kind: str, grows: tuple[str, str] = (STORE, "shop"), of: str = "", **report: object
) -> None:
    """In a new session, unless one is named. In a new one, all but a stop must answer."""

    def given(side: Side) -> dict:
        return {"of": of or side.unique(), "kind": kind, "delivery": side.unique(), **report}

    def check(side: Side, reply: dict) -> None:
        if not of and kind != "reply" and not (reply["context"] or reply["deny"]):
            raise HubError("The hook said nothing.")

    add("hook", given, label=label, grows=grows, then=check)


def tool(name: str, given: Callable[[Side], dict]) -> None:
    def run(side: Side) -> None:
        with side.hub.connect() as client:
            side.timed(client.call, name, **given(side))

    CASES.append(Case(f"`{name}` over MCP", STORE, "shop", run, per_item=False))


def _reads() -> None:
    tool("memory_search", asked)
    tool("memory_write", said)
    add("search", asked)
    add("search", lambda side: {**asked(side), "in": ["sessions"]}, label="in past sessions")
    add("context")
    add("context", asked, label="for a task")
    add("get", lambda side: {"ids": [about(side)], "history": True})
    add("graph", lambda side: {"id": about(side), "depth": 2, "limit": 10})
    add("why", {"file": "src/part1.py"})
    add("briefing", {"entity": "Service 1"})
    add("entities", {"limit": 10})
    add("progress", {"limit": 5})
    for name in ("list", "checkpoint", "domains", "documents.status", "rights"):
        add(name)
    for name in ("progress.summary", "suggest_links", "todo"):
        add(name)
    hook("the briefing", "start")
    hook("a prompt", "prompt", text="Where do I run job 3 from?")
    hook("a file's trigger", "tool", text="Read", read=["area3/main.py"])
    hook("a command's trigger", "shell", command="make job3", output="compiled")
    hook("a guard", "before", command="ship s1")
    hook("a stop", "reply", text="The work is done.")


def _dashboard() -> None:
    for name in (
        "overview",
        "pulse",
        "usage",
        "first_steps",
        "agents",
        "permissions.grid",
        "permissions.list",
    ):
        owners(name)
    for name in ("projects", "projects.here", "token.list", "backup.list", "sync.status", "distil.status"):
        owners(name)
    for name in ("log", "events", "conflicts", "review.list", "graph.recent", "clock", "eval", "distil"):
        owners(name)
    owners("status")
    owners("model")
    owners("inbox", {"scan": False})
    owners("inbox", {"brief": True}, label="its count")
    owners("past.sessions", {"limit": 5})
    owners("past.timeline", {"agent": AGENT, "session": "s1"})
    owners("past.unread", {"versions": ["1"]})
    owners("view_as", {"agent": AGENT})
    owners("cues", lambda side: {"id": about(side)})
    owners("permissions.explain", {"agent": AGENT})


def _writes() -> None:
    def proposed(side: Side) -> dict:
        return {"ids": [side.fresh("intern")]}

    def rejected(side: Side) -> dict:
        return {"ids": side.owner("review.reject", **proposed(side))["ids"]}

    def strayed(side: Side) -> dict:
        since = time.time()
        side.fresh("stray")
        return {"agent": "stray", "since": times.iso(since)}

    def swept(side: Side) -> dict:
        side.fresh(tags=[tag := side.unique()])
        return {"tags": [tag], "dry_run": False}

    def domain(side: Side) -> dict:
        return {"domain": side.unique()}

    def candidate(side: Side) -> dict:
        return {**said(side), "evidence": [{"event": side.unique(), "kind": "prompt", "at": time.time()}]}

    def document(side: Side) -> dict:
        return {
            "title": side.unique(),
            "location": f"https://example.org/{side.unique()}",
            "summary": "A plan",
        }

    add("remember", said)
    add(
        "remember",
        said,
        label="for review",
        by="intern",
        then=lambda s, r: s.owner("review.reject", ids=[r["id"]]),
    )
    add("correct", lambda side: {"id": side.fresh(), **said(side)})
    for name in ("confirm", "flag", "useful", "noise", "pin", "archive", "forget"):
        add(
            name,
            one,
            then=(lambda side, reply: side.owner("unpin", ids=reply["ids"])) if name == "pin" else None,
        )
    add("unpin", after("pin", one))
    add("restore", after("forget", one))
    add("link", pair)
    add("unlink", after("link", pair))
    add("merge", two)
    add("keep_both", two)
    add("supersede", lambda side: {**one(side), "by": side.fresh()})
    add("split", lambda side: {"id": side.fresh(), "parts": [side.text(), side.text()]})
    add("forget_matching", swept)
    add("upload", lambda side: {"items": [side.text() for _ in range(3)]})
    add("import.text", lambda side: {"text": f"- {side.text()}\n- {side.text()}\n"})
    add("checkpoint.save", lambda side: {"goal": side.text()})
    add("progress.add", lambda side: {"kind": "advanced", **said(side)})
    add("briefing.save", lambda side: {"entity": "Service 1", "summary": side.text()})
    add("domains.register", domain)
    add("domains.archive", after("domains.register", domain))
    add("documents.index", {"path": "guide.md"})
    add("documents.register", lambda side: {"documents": [document(side)]})
    add("distil.promote", candidate, then=lambda side, _: side.owner("review.reject", agent=AGENT, all=True))
    add("distil.fold", lambda side: {"project": "", "since": time.time() - 60})
    owners("bulk", lambda side: {"action": "confirm", **two(side)})
    owners("review.accept", proposed)
    owners("review.reject", proposed)
    owners(
        "review.undo", rejected, then=lambda side, _: side.owner("review.reject", agent="intern", all=True)
    )
    owners("revert", strayed)
    owners("guard", rule)
    owners("unguard", after("guard", rule))
    owners("share", rule, then=lambda side, reply: side.owner("unshare", ids=reply["ids"]))
    owners("unshare", after("share", rule))
    owners("import.files", lambda side: {"files": [rules_file(side)]})
    owners("import.records", lambda side: {"items": [said(side)], "origin": "notes.jsonl"})
    owners("import.screen", lambda side: {"text": side.text()})
    owners("past.session", lambda s: {"agent": "gemini", "session": s.unique(), "events": told(s, 1)})
    owners("permissions.set", {"agent": "guest", "level": "read-only"})
    owners(
        "permissions.unset",
        lambda side: side.owner("permissions.set", agent="guest", level="read-only") and {"agent": "guest"},
    )
    owners("permissions.apply", {"rule": [{"agent": "guest", "level": "read-only"}], "dry_run": True})
    owners(
        "token.create", {"agent": "guest"}, then=lambda side, _: side.owner("token.revoke", target="guest")
    )
    owners("token.revoke", lambda side: side.owner("token.create", agent="guest") and {"target": "guest"})


def _one_memory() -> None:
    links, corrections = (
        (_grown(sizes.LINKS, "links"), "long"),
        (_grown(sizes.CORRECTIONS, "corrections"), "long"),
    )
    ratings = _grown(sizes.FEEDBACK, "ratings"), "long"

    def link(side: Side) -> dict:
        return {"links": [{"from": side.tagged("linked")[0], "to": side.fresh()}]}

    def restored(side: Side, reply: dict) -> None:
        side.owner("restore", ids=reply["ids"])

    add("link", link, grows=links)
    add("unlink", after("link", link), grows=links)
    add("graph", lambda side: {"id": side.tagged("linked")[0], "limit": 15}, grows=links)
    for tag, grows in (("linked", links), ("corrected", corrections), ("rated", ratings)):
        add("get", lambda side, tag=tag: {"ids": side.tagged(tag)}, grows=grows)
        add(
            "correct",
            lambda s, tag=tag: {"id": s.tagged(tag)[0], "content": f"The {tag} walrus is {s.unique()}"},
            grows=grows,
        )
        add("search", {"query": f"{tag} walrus", "limit": 1}, grows=grows)
        add("useful", lambda side, tag=tag: {"ids": side.tagged(tag), "reason": side.unique()}, grows=grows)
        add("forget", lambda side, tag=tag: {"ids": side.tagged(tag)}, grows=grows, then=restored)
    add(
        "get",
        lambda side: {"ids": side.tagged("corrected"), "history": True},
        label="with history",
        grows=corrections,
        per_item=True,
    )


def _one_session() -> None:
    events = _grown(sizes.EVENTS, "events"), "long"

    def stop_and_distil(side: Side) -> None:
        def both(_: str) -> dict:
            side.agent("hook", AGENT, "long", kind="reply", text=f"That was {side.unique()}.")
            return side.owner("distil")

        side.agent("hook", AGENT, "long", kind="prompt", text=f"This is about {side.unique()}.", wait=0)
        side.timed(both, "hook")

    hook("the briefing after it", "start", events)
    add("checkpoint", by="cursor", grows=events)
    hook("a command", "shell", events, "long", command="make job3", output="compiled")
    CASES.append(Case("`hook`, a stop with its distilling", *events, stop_and_distil, per_item=False))
    owners("past.timeline", {"agent": AGENT, "session": "long", "limit": 20}, grows=events)
    owners("past.sessions", {"project": "."}, grows=events)


def _history_and_length() -> None:
    commits, length = (
        (_grown(sizes.COMMITS, "commits"), "old"),
        (_grown(sizes.CHARACTERS, "characters"), "wordy"),
    )

    def committed(given: Callable[[Side], dict]) -> Callable[[Side], dict]:
        return lambda side: side.commit() or given(side)

    label = "after a commit"
    add("list", committed(lambda _: {"tags": ["gone"]}), label=f"of gone files, {label}", grows=commits)
    add(
        "remember",
        committed(lambda side: {**said(side), "files": ["src/part11.py"]}),
        label=label,
        grows=commits,
    )
    add("context", committed(lambda _: {}), label=label, grows=commits)
    add("why", {"file": "src/part11.py"}, grows=commits)
    owners("past.commits", committed(lambda _: {"count": 20}), label=label, grows=commits)
    add(
        "search",
        lambda side: {**asked(side), "tags": ["wordy"], "limit": 1},
        label="that finds it",
        grows=length,
    )
    add("search", asked, label="with four such in the store", grows=length)
    add("context", lambda side: {**asked(side), "tags": ["wordy"]}, label="that leaves it out", grows=length)
    add("get", lambda side: {"ids": side.tagged("wordy")}, grows=length, per_item=True)
    add("useful", lambda side: {"ids": side.tagged("wordy"), "reason": side.unique()}, grows=length)


def _whole_store() -> None:
    """Last, since an erasure makes the hub rebuild what it keeps in RAM."""

    def exported(side: Side) -> dict:
        return {"bundle": side.owner("export", plain=True)["bundle"], "dry_run": True}

    owners("export", {"plain": True}, per_item=True)
    owners("import", exported, label="of its own export", per_item=True)
    for name in ("backup", "integrity", "consolidate"):
        owners(name, per_item=True)
    owners("scrub", {"dry_run": True}, per_item=True)
    owners("events.clear", {"dry_run": True}, per_item=True)
    owners("erase", lambda side: {**one(side), "dry_run": False}, per_item=True)


for _declare in (_reads, _dashboard, _writes, _one_memory, _one_session, _history_and_length, _whole_store):
    _declare()
