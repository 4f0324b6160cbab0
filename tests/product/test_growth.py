"""A call does no more work as links, corrections, events, passages and commits add up. Work is counted."""

import random
import time
from unittest.mock import Mock

import pytest
from sqlalchemy import Engine, event, select

from hub import git as hub_git
from hub import history, times
from hub.model import Author, Entry, Memory, new_id
from hub.store import derived, events, histories, tables
from hub.store.search import scan
from tests.support.machine import git, repository
from tests.support.sessions import MISSING, RULE, capture, ran, reply, user, work


@pytest.fixture
def counted(monkeypatch):
    def count(module, name):
        monkeypatch.setattr(module, name, spy := Mock(wraps=getattr(module, name)))
        return spy

    return count


@pytest.fixture
def written():
    """The number of rows in each statement that changes the links."""
    rows = []

    def note(connection, cursor, statement, parameters, context, many):
        if statement.startswith(("INSERT", "DELETE")) and "links" in statement.partition("(")[0]:
            rows.append(len(context.compiled_parameters))

    event.listen(Engine, "before_cursor_execute", note)
    yield rows
    event.remove(Engine, "before_cursor_execute", note)


def test_a_link_reads_and_writes_no_earlier_link(hub, counted, written):
    items = [f"Note {number}" for number in range(64)]
    source, *targets = (one["id"] for one in hub.owner("upload", items=items)["results"])
    finds = counted(hub.hub.store.memories, "starting_with")
    hub.owner("link", links=[{"from": source, "to": id} for id in targets[:60]])
    assert finds.call_count == 61
    hub.owner("link", links=[{"from": source, "to": targets[60]}])
    parsed = counted(histories, "parsed")
    written.clear()
    hub.owner("link", links=[{"from": source, "to": targets[61]}])
    hub.owner("unlink", links=[{"from": source, "to": targets[0]}])
    assert parsed.call_count <= 4 and written == [1, 1]
    assert hub.owner.get(source)["links_total"] == 61


def test_a_correction_reads_no_earlier_one(hub, counted):
    id = hub.owner.write("The limit is 0")
    for number in range(1, 30):
        hub.owner("correct", id=id, content=f"The limit is {number}")
    parsed, revisions, sorts = (
        counted(*one) for one in ((histories, "parsed"), (history, "Revision"), (history, "in_order"))
    )
    hub.owner("correct", id=id, content="The limit is gone")
    assert parsed.call_count <= 4 and revisions.call_count == 3 and not sorts.called
    assert len(hub.owner.get(id, history=True)["history"]) == 31


def test_a_history_in_ram_follows_an_erasure_by_another_hub(hub):
    id = hub.owner.write("Zebra 0")
    for number in range(1, 15):
        hub.owner("correct", id=id, content=f"Zebra {number}")
    database = hub.hub.store.database
    other = histories.Histories(database)

    def bodies():
        with database.shared.read() as connection:
            return [one.body for one in other.load(connection, [id])[0][id] if one.slot == "content"]

    assert all(bodies())
    hub.owner("erase", ids=[id], dry_run=False)
    assert bodies() == [None] * 15
    assert "Zebra" not in repr([vars(other), vars(hub.hub.store.entries._histories)])


def test_the_first_wording_is_the_same_in_any_order_of_arrival():
    """Clocks disagree here, and parents may be missing or go round in a circle."""
    chance = random.Random(0)
    for _ in range(300):
        ids = [new_id() for _ in range(5)]
        written = [
            Entry(
                id=id,
                subject=ids[0],
                slot="content",
                parents=chance.choice([ids[:at][-1:]] * 6 + [chance.sample([*ids, new_id()], 2), []]),
                by=Author(agent=id),
                at=times.iso(1e9 + chance.randrange(5)),
                body={"content": chance.choice(["One", "One more", "Two"])},
            )
            for at, id in enumerate(ids)
        ]
        memory, ordered = history.derive(written), history.wordings(written)
        assert memory == history.derive(chance.sample(written, 5))
        assert memory.creator == ordered[0].id
        assert memory.writer == next(one.by for one in ordered if one.body["content"] == memory.body.content)


def long_session(hub, turns):
    """Eleven events a turn."""
    steps = [user("Move the invoices to the new queue")]
    for turn in range(turns):
        steps += [ran(f"make part-{turn}-{number}") for number in range(9)]
        steps += [reply(f"Part {turn} is moved."), user(f"Now go on to part {turn + 1}")]
    for number, step in enumerate(steps):
        capture(hub, step, at=time.time() - 5000 + number)


def test_a_draft_reads_the_ends_of_a_long_session(hub, counted, monkeypatch):
    monkeypatch.setattr("hub.operations.common.provenance._LATEST", 15)
    long_session(hub, 20)
    loaded = counted(events, "Event")
    [draft] = hub.agent("cursor", project="shop")("checkpoint")["checkpoints"]
    assert loaded.call_count <= 50
    assert draft["goal"] == "Move the invoices to the new queue"
    assert draft["notes"] == ["Last request: Now go on to part 20"]
    assert draft["done"] == ["Last reply: Part 19 is moved."]


def test_a_draft_looks_behind_events_that_hand_nothing_over(hub, monkeypatch):
    monkeypatch.setattr("hub.operations.common.provenance._LATEST", 5)
    looks = [ran(f"ls {number}") for number in range(35)]
    edits = [{"kind": "tool", "text": "Edit", "files": (f"{name}.py",)} for name in "abc"]
    capture(hub, user("Move the invoices"), *looks, *edits, *looks[:10])
    [draft] = hub.agent("cursor", project="shop")("checkpoint")["checkpoints"]
    assert draft["files"] == ["c.py", "b.py", "a.py"]


def test_a_stop_distils_only_what_is_new_or_came_late(hub, counted, monkeypatch):
    monkeypatch.setattr("hub.operations.sessions.material._LOOKED_BACK", 10)
    long_session(hub, 15)
    work(hub, ran("pytest", MISSING), ran("pip install pyyaml"))
    loaded = counted(events, "Event")
    agent = work(hub, ran("pytest"))
    assert loaded.call_count <= 25
    assert ["pip install pyyaml" in one for one in agent.listed()] == [True]
    # As from the spool.
    work(hub, RULE, at=time.time() - 6000)
    assert RULE["text"] in agent.listed()


def test_a_stop_reads_a_session_again_once_its_events_were_cleared(hub):
    work(hub, *(ran(f"make {number}") for number in range(3)))
    hub.owner("events.clear", project="all")
    assert work(hub, RULE).listed() == [RULE["text"]]


def test_a_search_reads_few_passages_of_a_long_memory(hybrid, counted):
    filler = [
        f"Invoice {number} was paid by customer {number * 7} in week {number % 52}." for number in range(150)
    ]
    text = " ".join([*filler[:100], "The giraffe enclosure gets cleaned at dawn.", *filler[100:]])
    hybrid.owner.write(text)
    hybrid.owner.write("Deploys happen on Tuesdays")
    hybrid.settle()
    read = counted(scan, "Passage")
    query = "when is the giraffe enclosure cleaned"
    hit = hybrid.owner("search", query=query, explain=True)["memories"][0]
    assert hit["content"] == text and read.call_count <= 7
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "_LONG", 10**6)
        whole = hybrid.owner("search", query=query, explain=True)["memories"][0]
    assert read.call_count > 20 and hit["explain"] == whole["explain"]


def test_history_is_walked_once_for_files_that_are_gone(hub, scratch, counted):
    shop = repository(scratch / "shop", "https://example.org/a/shop")
    agent, names = hub.agent("cursor", shop), ["a.py", "b.py", "lib/c.py"]

    def commit():
        git(shop, "add", "-A")
        git(shop, "commit", "-q", "--allow-empty", "-m", "Work")

    def states():
        ran.reset_mock()
        [memory] = agent("list")["memories"]
        walks = [one for one in ran.call_args_list if "--diff-filter=D" in one.args]
        return [one.get("to", one["state"]) for one in memory["changed_files"]], len(walks)

    (shop / "lib").mkdir()
    for name in names:
        (shop / name).write_text(f"{name}\n" * 20)
    commit()
    agent.write("Retries are capped", files=[*names, "lib"])
    git(shop, "rm", "-q", *names)
    commit()
    ran = counted(hub_git, "run")
    assert states() == (["gone"] * 4, 1)
    commit()
    assert states() == (["gone"] * 4, 0)
    # It comes back and is renamed, between two looks.
    (shop / "a.py").write_text("again\n" * 20)
    commit()
    git(shop, "mv", "a.py", "z.py")
    commit()
    assert states() == (["z.py", "gone", "gone", "gone"], 1)
    git(shop, "reset", "-q", "--hard", "HEAD~2")
    assert states() == (["gone"] * 4, 1)


def test_only_new_words_are_indexed_again(hub, counted):
    id, other = (
        hub.owner.write("Retries are capped", tags=["pay"], files=["pay.py"]),
        hub.owner.write("Other"),
    )
    indexed = counted(derived, "index_terms")
    hub.owner("useful", ids=[id])
    hub.owner("link", links=[{"from": id, "to": other}])
    hub.owner("forget", ids=[id])
    hub.owner("restore", ids=[id])
    assert not indexed.called
    hub.owner("pin", ids=[id])
    assert hub.owner.listed(permanence="canonical") == ["Retries are capped"]
    hub.owner("confirm", ids=[id])

    def rows():
        with hub.hub.store.database.shared.read() as connection:
            columns = [one for one in tables.memories.c if one.name != "revision"]
            queries = [select(*columns), *map(select, (tables.documents, tables.facets, tables.links))]
            return [sorted(connection.execute(query)) for query in queries]

    before = rows()
    hub.hub.store.entries.rederive(always=True)
    assert rows() == before


def test_why_reads_no_memory_that_is_unrelated(hub, scratch, counted):
    shop = repository(scratch / "shop", "https://example.org/a/shop")
    (shop / "pay.py").write_text("pay")
    git(shop, "add", "-A")
    git(shop, "commit", "-q", "-m", "Add payments")
    hub.owner("upload", items=[f"Note {number}" for number in range(20)], project="global")
    hub.owner.write(f"Keep {git(shop, 'rev-parse', 'HEAD')[:9]}", project="global")
    read = counted(Memory, "model_validate_json")
    assert hub.agent("cursor", shop)("why", file="pay.py")["total"] == 1
    assert read.call_count <= 3
