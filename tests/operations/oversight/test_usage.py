"""What the dashboard shows of triggers, sessions and deliveries."""

import time

import pytest

from hub.model import Caller
from tests.support.inside import Session
from tests.support.machine import repository
from tests.support.past import hits, index
from tests.support.sessions import ran, reply, user

RULE = "Others build on main, so keep its history"


@pytest.fixture
def page(hub):
    return Session(hub.hub, Caller("owner", "dashboard", "owner"))


@pytest.fixture
def shop(scratch):
    return repository(scratch / "shop")


def work(hub, shop, session, agent="codex"):
    caller = hub.agent(agent, shop, session=session)
    caller("hook", kind="prompt", text="Publish the branch")
    caller("hook", kind="before", command="git push --force")
    caller("hook", kind="tool", text="Edit", files=[str(shop / "db/001.sql")])
    caller("hook", kind="reply", text="It is published.")
    return caller


@pytest.fixture
def rules(hub, shop):
    owner = hub.as_owner(shop)
    push = owner.write(RULE, type="guideline", commands=["git push --force"])
    owner("guard", ids=[push])
    sql = owner.write("Migrations are append-only", type="warning", files=["*.sql"])
    return push, sql, owner.write("Icons are square", type="guideline", files=["*.svg"])


def test_a_timeline_has_each_delivery_with_its_reason_and_rating(hub, page, shop, rules):
    push, sql, _ = rules
    work(hub, shop, "one")
    work(hub, shop, "one-more")
    work(hub, shop, "one", agent="cursor")

    def handed():
        found = page("past.timeline", agent="codex", session="one")["deliveries"]
        return [(one["id"], one["trigger"], one["matched"], one["unhelpful"]) for one in found]

    steps = page("past.timeline", agent="codex", session="one")["steps"]
    assert [one["event"] for one in steps] == ["prompt", "tool", "reply"]
    before = [(push, "guard", "git push --force", False), (sql, "file", "*.sql", False)]
    assert handed() == before
    rated = page("bulk", action="noise", ids=[sql])
    assert [one[3] for one in handed()] == [False, True]
    page("revert", undo=rated["undo"])
    assert handed() == before
    listed = page("past.sessions", agent="codex")["sessions"]
    assert [(one["session"], one["title"], one["deliveries"]) for one in listed] == [
        ("one-more", "Publish the branch", 2),
        ("one", "Publish the branch", 2),
    ]
    page("erase", ids=[sql])
    assert ["memory" in one for one in page("past.timeline", agent="codex", session="one")["deliveries"]] == [
        True,
        False,
    ]


def test_pages_of_a_session_hold_each_step_and_delivery_once(hub, page):
    began = time.time() - 3600
    index(hub, *(one for n in range(5) for one in (user(f"Task {n}"), reply(f"Done quince{n}"))), at=began)
    ids = [hub.owner.write(f"Note {n}") for n in range(3)]
    for id, offset in zip(ids, (-1, 4, 20), strict=True):
        hub.hub.store.events.claim("codex", "one", [id], began + offset, "prompt")
    pages = [page("past.timeline", agent="codex", session="one", limit=4, offset=at) for at in (0, 4, 99)]
    assert [len(one["steps"]) for one in pages] == [4, 4, 2]
    assert [[given["id"] for given in one["deliveries"]] for one in pages] == [[id] for id in ids]
    hit = hits(page, "quince3")[0]
    around = page("past.timeline", agent="codex", session="one", limit=4, around=hit["id"])
    assert (around["offset"], around["found"]) == (4, hit["id"])
    assert "Nothing is kept" in page.error("past.timeline", agent="cursor", session="one")


def test_sessions_are_filtered_and_paged_and_a_reverted_one_is_hidden(hub, page):
    for age, (agent, project) in enumerate([("codex", "shop"), ("gemini", "shop"), ("codex", "blog")]):
        at = time.time() - 100 * (age + 1)
        index(hub, user(f"Task {age}"), ran("ls"), agent=agent, session=str(age), project=project, at=at)

    def listed(**more):
        return [one["session"] for one in page("past.sessions", **more)["sessions"]]

    assert (listed(), listed(project="shop"), listed(limit=1, offset=1)) == (
        ["0", "1", "2"],
        ["0", "1"],
        ["1"],
    )
    assert [page("past.sessions", limit=limit)["more"] for limit in (2, 3)] == [True, False]
    hub.owner("revert", agent="gemini", since="1h")
    assert listed() == ["0", "2"]
    assert page("past.timeline", agent="gemini", session="1")["steps"] == []


def test_a_kept_passage_is_not_the_owners_words_nor_more_open_than_its_note(hub, page, shop):
    note = "The acquisition of Initech closes in March for nine million"
    hub.agent("codex", shop).write(note, private=True)
    index(hub, user("Why twice?"), reply("The lease ends before the job does"), user("And?"), reply(note))
    steps = page("past.timeline", agent="codex", session="one")["steps"]
    plain, tied = (page("past.keep", id=steps[at]["id"], content=steps[at]["content"]) for at in (1, 3))
    seen = hub.agent("cursor", shop)("context")["memories"]
    assert [(one["id"], one["project"], one.get("voice")) for one in seen] == [(plain["id"], "shop", None)]
    assert page.get(tied["id"])["private"]
    page("revert", undo=plain["undo"])
    assert page.get(plain["id"])["forgotten"]


def test_usage_counts_what_is_on_record(hub, page, shop, rules):
    push, sql, icons = rules
    hub.as_owner(shop).write("The shop opened in May")
    work(hub, shop, "one")
    work(hub, shop, "two")("search", query="icons")
    work(hub, shop, "three", agent="cursor")
    claim = hub.hub.store.events.claim
    claim("codex", "old", [sql], time.time() - 2 * 86400, "briefing")
    claim("codex", "older", [icons], time.time() - 20 * 86400, "briefing")
    claim("codex", "one", ["reminder"], time.time(), "reminder")
    found = page("usage", zone=12 * 60 - int(time.time() % 86400 // 60))
    assert [one["triggers"] for one in found["days"]] == [{}] * 11 + [
        {"briefing": 1},
        {},
        {"guard": 3, "file": 3},
    ]
    assert found["tools"] == [
        {"agent": "codex", "deliveries": 5, "sessions": 3, "stops": 2, "asked": 1},
        {"agent": "cursor", "deliveries": 2, "sessions": 1, "stops": 1, "asked": 0},
    ]
    assert [(one["memory"]["id"], one["times"]) for one in found["often"]] == [(sql, 4), (push, 3)]
    assert [(one["memory"]["id"], one["times"]) for one in found["guards"]] == [(push, 3)]
    assert (found["undelivered"], found["undelivered_rules"]) == (2, 1)
    assert [one["id"] for one in found["oldest_rules"]] == [icons]


def test_first_steps_follow_what_was_done(hub, page):
    hub.owner.write('A note on "channel":"import"')
    assert page("first_steps") == {"agents": [], "imported": False, "memories": 1, "indexed": False}
    hub.agent("cursor", session="live")("hook", kind="prompt", text="Tidy up")
    assert page("past.sessions")["sessions"] and not page("first_steps")["indexed"]
    Session(hub.hub, Caller("owner", "import", "owner"))(
        "import.records", items=["Use pnpm"], origin="a file"
    )
    index(hub, user("Why twice?"))
    assert page("first_steps") == {"agents": ["cursor"], "imported": True, "memories": 2, "indexed": True}


def test_sharing_needs_a_known_working_copy_and_shows_its_state(hub, page, shop, scratch):
    id = hub.as_owner(shop).write("Never edit `src/api.gen.ts`", type="guideline")
    cues = page("cues", id=id)
    assert (cues["files"], cues["derived"], cues["shared"]) == (["src/api.gen.ts"], True, None)
    other = repository(scratch / "other")
    assert "does not know" in page.error("cues.share", id=id, folder=str(other))
    [folder] = cues["folders"]
    [file] = page("cues.share", id=id, folder=folder)["files"]
    assert "Never edit" in (shop / file).read_text()

    def state():
        return [page("cues", id=id)[name] for name in ("shared", "outdated")]

    assert state() == [file, False]
    page("correct", id=id, commands=["make client"])
    assert state() == [file, True]
    page("cues.share", id=id, folder=folder)
    assert state() == [file, False]
    page("cues.share", id=id, folder=folder, shared=False)
    assert state() == [None, False] and not (shop / file).exists()
