"""What a search says about its hits: which are weak, which may be outdated, and where documents stand."""

import json

import pytest

from hub.text import statements
from tests.support.developer_notes import NOTES
from tests.support.machine import repository

OLD = "We track the shop's bugs in Jira, under the project key SHOP."
NEW = "Issues now live in Linear; the old tracker is read-only."
ASKED = "are bugs tracked in Jira?"
FILLER = "The office plants are watered by whoever comes in first. " * 12


@pytest.fixture
def noted(hybrid):
    hybrid.owner("upload", items=list(NOTES))
    hybrid.settle()
    return hybrid


def hits(session, query, **more):
    return session("search", query=query, **more)["memories"]


def test_an_answer_is_sure_and_a_mere_subject_gives_a_few_weak_hits(noted):
    best = hits(noted.owner, "how long until login tokens expire?")[0]
    assert (best["content"], "weak" in best) == ("Login tokens expire after fifteen minutes.", False)
    unanswered = "which charting library does the mobile dashboard draw its heat maps with?"
    assert [hit.get("weak") for hit in hits(noted.owner, unanswered)] == [True] * 3
    assert len(hits(noted.owner, unanswered, limit=2)) == 2
    text = noted.owner.tool("memory_search", query=unanswered)
    assert text.count("weak match ·") == 3
    assert "Only weak matches" in text


def test_without_a_model_a_hit_is_weak_if_it_holds_little_of_the_query(hub):
    hub.owner("upload", items=[f"Deploy step {number} is manual" for number in range(10)])
    assert [hit.get("weak") for hit in hits(hub.owner, "manual deploy")] == [None] * 10
    assert [hit.get("weak") for hit in hits(hub.owner, "deploy canary rollback window")] == [True] * 3


def test_a_long_shot_is_given_only_to_one_who_searches(noted):
    briefed = {query: noted.owner("context", query=query)["memories"] for query in NOTES.values()}
    shots = [hit for query, given in briefed.items() if not given for hit in hits(noted.owner, query)]
    assert shots
    assert all(hit["weak"] for hit in shots)


def test_a_write_shows_what_it_may_replace_and_replaces_nothing(noted):
    agent = noted.agent("cursor")
    old = agent.write(OLD)
    reply = agent("remember", content=NEW)
    assert old in [one["id"] for one in reply["related"]]
    assert len(reply["related"]) <= 3
    assert "superseded_by" not in agent.get(old)
    assert "supersede it by" in agent.tool("memory_write", content="Bug reports need a stack trace.")
    assert "related" not in agent("remember", content="Beethoven went deaf")


def test_the_newer_memory_follows_the_older_until_that_is_corrected(noted):
    old, new = noted.owner.write(OLD), noted.owner.write(NEW)
    first, second = hits(noted.owner, ASKED)[:2]
    assert (first["id"], first["newer"], second["id"]) == (old, [new], new)
    assert "weak" not in second
    assert [hit["newer"] for hit in hits(noted.owner, ASKED, limit=1)] == [[new]]
    assert [one["id"] for one in noted.owner("context", query=ASKED)["memories"]][:2] == [old, new]
    assert "may have changed it" in noted.owner.tool("memory_search", query=ASKED)
    noted.owner("correct", id=old, content=f"{OLD} Yes, still.")
    assert "newer" not in hits(noted.owner, ASKED)[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("We track bugs in Jira", "Issues now live in Linear"),
        ("We deploy on Heroku", "Hosting moved to Fly.io"),
    ],
)
def test_a_terse_change_is_tied_to_what_it_changes(hybrid, before, after):
    old = hybrid.owner.write(before)
    reply = hybrid.owner("remember", content=after)
    assert [one["id"] for one in reply["related"]] == [old]
    assert hits(hybrid.owner, before)[0]["newer"] == [reply["id"]]


@pytest.mark.parametrize(
    ("later", "is_news"),
    [
        ("ModuleNotFoundError: No module named 'shopkit' is fixed by setting PYTHONPATH=vendor", False),
        ("Seeding the shop now takes its settings from the environment, so local.ini is gone", True),
    ],
)
def test_a_fix_for_another_error_is_no_news_about_a_fix(hybrid, later, is_news):
    error = "ConfigError: the shop has no local settings"
    fix = "The fix that worked: run `cp defaults.ini local.ini`."
    hybrid.owner.write(
        f'`python3 seed.py` failed with the tool output "{error}". {fix}', type="error_pattern"
    )
    hybrid.owner.write(later, type="error_pattern")
    assert ("newer" in hits(hybrid.owner, error)[0]) == is_news


def test_the_newer_memory_is_injected_with_the_older(noted):
    noted.owner.write(OLD)
    noted.owner.write(NEW)
    given = json.dumps(noted.agent("cursor", session="one")("hook", kind="prompt", text=ASKED))
    assert given.index(OLD) < given.index(NEW)


@pytest.mark.parametrize("hidden", [{"private": True}, {"domain": "secret"}])
def test_a_hidden_memory_is_neither_related_nor_newer(noted, hidden):
    noted.grant("cursor", "none", domain="secret")
    agent = noted.agent("cursor", session="one")
    noted.owner.write(OLD)
    new = noted.owner.write(NEW, **hidden)
    told = [
        json.dumps(agent("search", query=ASKED)),
        json.dumps(agent("hook", kind="prompt", text=ASKED)),
        json.dumps(agent("remember", content="The issue tracker is slow today")),
    ]
    assert all("Jira" in text and "Linear" not in text and new[:8] not in text for text in told)


def test_memories_of_one_import_or_of_two_projects_do_not_update_each_other(hybrid):
    hybrid.owner("import.records", items=[{"content": OLD}, {"content": NEW}], origin="a.md", project="one")
    hybrid.owner.write(NEW, project="two")
    hybrid.settle()
    assert "newer" not in hits(hybrid.owner, ASKED, project="all")[0]


@pytest.mark.parametrize(
    ("text", "is_news"),
    [
        ("We moved to Linear.", True),
        ("Ann took over billing", True),
        ("It is no longer needed", True),
        ("Use pnpm instead of npm", False),
        ("Nobody knows the snow depth", False),
        ("Now " + FILLER, False),
    ],
)
def test_which_words_announce_a_change(text, is_news):
    assert statements.announces_change(text) == is_news


@pytest.fixture
def manual(scratch):
    folder = repository(scratch / "shop", "https://example.org/a/shop")
    sections = [f"## Deploys {n}\n\nHow do deploys reach production? Stage {n} ships it.\n" for n in range(8)]
    sections.append(f"## Zoo\n\n{FILLER}The wombat enclosure needs a new fence. {FILLER}")
    (folder / "manual.md").write_text("\n".join(sections))
    return folder


@pytest.mark.parametrize("vectors", [False, True])
def test_documents_stand_behind_memories_and_change_no_score(hubs, manual, vectors):
    hub = hubs(vectors)
    owner, query = hub.as_owner(manual), "how do deploys reach production?"
    owner("upload", items=list(NOTES)[:10])
    before = hits(owner, query, explain=True)
    owner("documents.index", path=str(manual))
    if vectors:
        hub.settle()
    after = hits(owner, query, explain=True)
    assert after[0]["id"] == before[0]["id"]
    assert after[0]["explain"]["score"] == pytest.approx(before[0]["explain"]["score"], abs=1e-3)
    assert [hit["type"] for hit in after].count("document") == 3
    assert owner("context", query=query)["memories"][0]["id"] == before[0]["id"]
    assert owner.found(query, **{"in": "memories"}) == [hit["content"] for hit in before]
    assert [hit["type"] for hit in hits(owner, query, **{"in": ["documents"]})][:8] == ["document"] * 8
    assert owner.found(query, **{"in": "documents, memories"}) == owner.found(query)
    assert "`in` must be one of: memories, documents" in owner.error("search", query=query, **{"in": "x"})


def test_a_document_hit_is_an_excerpt_under_its_heading(hub, manual):
    owner = hub.as_owner(manual)
    owner("documents.index", path=str(manual))
    [hit] = hits(owner, "wombat fence")
    assert hit["excerpt"]
    assert hit["content"].startswith("manual.md > Zoo\n\n… The wombat enclosure needs a new fence.")
    assert len(hit["content"]) < 450 < len(owner.get(hit["id"])["content"])
    assert "memory_get has the whole section" in owner.tool("memory_search", query="wombat")
    assert "excerpt" not in hits(owner, "stage 3")[0]


def test_recall_takes_the_place_as_an_option(machine):
    machine.run("remember", "Deploys are weekly")
    assert machine.json("recall", "deploys", "--in", "documents")["memories"] == []
    assert machine.json("recall", "deploys", "--in", "documents", "--in", "memories")["memories"]
