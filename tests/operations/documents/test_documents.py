import os
import random
import re
import sys
import time

import pytest

from hub.operations.common import sections
from hub.operations.documents import indexing
from hub.render.documents import RENDERERS
from hub.text import markdown
from tests.support.machine import files_holding, git, repository
from tests.support.secrets import aws_key, private_key

GUIDE = """\
# Guide

Read this first.

## Install

Run the installer on Linux.

```sh
# not a heading

make install
```

## Deploy

Deploys go out on Tuesdays from the café.
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and any file name")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def stored(session, **more):
    return {one["content"]: one for one in session("list", type="document", limit=9999, **more)["memories"]}


def indexed(session, **more):
    return {one["files"][0] for one in stored(session, **more).values()}


def states(session, **more):
    return {one["location"]: one["state"] for one in session("documents.status", **more)["documents"]}


@pytest.fixture
def shop(scratch):
    return write(repository(scratch / "shop", "https://example.org/a/shop"), {"docs/guide.md": GUIDE})


@pytest.fixture
def agent(hub, shop):
    return hub.agent("cursor", shop)


def test_chunks_keep_their_headings_and_their_code():
    chunks = markdown.from_markdown(f"---\ntitle: A\n---\n{GUIDE}\nLast\n====\n")
    assert [one.headings for one in chunks] == [
        (),
        ("Guide",),
        ("Guide", "Install"),
        ("Guide", "Deploy"),
        ("Last",),
    ]
    assert chunks[2].text.endswith("Linux.\n\n```sh\n# not a heading\n\nmake install\n```")


def test_long_code_is_fenced_again_and_long_tables_repeat_their_header():
    code = markdown.from_markdown("```py\n" + "x = 1\n" * 3000 + "```")
    assert len(code) > 1
    assert all(one.text.startswith("```py\nx") and one.text.endswith("1\n```") for one in code)
    rows = markdown.from_markdown("| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 1000)
    assert len(rows) > 1
    assert all(one.text.startswith("| a | b |\n|---|---|\n| 1") for one in rows)


@pytest.mark.parametrize("cut", [markdown.from_markdown, markdown.from_text])
def test_chunking_loses_no_word(cut):
    chance = random.Random(5)
    starts = ["", "", "# ", "### ", "- ", "> ", "    ", "```\n", "[a]: ", "<div>", "| ", "\n", "===\n"]
    for _ in range(100):
        words = (f"w{number}" for number in range(10**6))
        text = "\n".join(
            chance.choice(starts) + " ".join(next(words) for _ in range(chance.choice([1, 3, 3, 400])))
            for _ in range(20)
        )
        chunks = cut(text)
        kept = " ".join(part for one in chunks for part in (*one.headings, one.text))
        assert set(re.findall(r"w\d+", text)) <= set(re.findall(r"w\d+", kept))
        assert max(len(one.text) for one in chunks) < markdown.WHOLE_LENGTH + 500


def test_indexing_follows_the_files(hub, shop, agent):
    assert agent("documents.index", path=".", dry_run=True)["sections"]["added"] == 3
    assert stored(agent) == {}
    agent("documents.index", path=".")
    first = stored(agent)
    assert agent.found("deploys Tuesdays")[0].startswith("docs/guide.md > Guide > Deploy\n\nDeploys go")
    before = hub.export()
    assert agent("documents.index", path="docs")["status"] == "unchanged"
    assert hub.export() == before
    assert states(agent) == {"docs/guide.md": "current"}

    write(shop, {"docs/guide.md": GUIDE.replace("Tuesdays", "Fridays")})
    assert states(agent) == {"docs/guide.md": "changed"}
    assert ["Tuesdays" in text for text, one in stored(agent).items() if "changed_files" in one] == [True]
    assert agent("documents.index", path=".")["sections"] == {"added": 0, "updated": 1, "removed": 0}
    assert {one["id"] for one in stored(agent).values()} == {one["id"] for one in first.values()}

    (shop / "docs/guide.md").unlink()
    assert states(agent) == {"docs/guide.md": "gone"}
    assert agent("documents.index", path="docs/guide.md")["files"]["removed"] == 1
    assert stored(agent) == states(agent) == {}
    write(shop, {"docs/guide.md": GUIDE})
    agent("documents.index", path=".")
    assert {text: one["id"] for text, one in stored(agent).items()} == {t: o["id"] for t, o in first.items()}


def test_indexing_one_folder_leaves_the_rest(shop, agent):
    write(shop, {"docs2/a.md": "Apples", "main.py": "print('pears')"})
    note = agent.write("The guide is old", files=["docs/guide.md"])
    assert agent("documents.index", path=".")["other_files"] == 1
    agent("documents.index", path="main.py")
    (shop / "docs/guide.md").unlink()
    agent("documents.index", path="docs")
    assert indexed(agent) == {"docs2/a.md", "main.py"}
    assert agent("documents.index", path=".")["status"] == "unchanged"
    assert "forgotten" not in agent.get(note)


def test_a_forgotten_section_stays_forgotten(agent):
    agent("documents.index", path=".")
    agent("forget", ids=[agent("search", query="Tuesdays")["memories"][0]["id"]])
    assert agent("documents.index", path=".")["status"] == "unchanged"
    assert states(agent) == {"docs/guide.md": "current"}


@pytest.mark.parametrize("in_git", [True, False])
def test_what_is_ignored_or_unfit_is_left_out(hub, scratch, in_git):
    folder = repository(scratch / "notes") if in_git else scratch / "notes"
    ignored = ["build/a.md", "x.draft.md", "sub/local.md", "node_modules/p/README.md"]
    wanted = ["a.md", "keep.draft.md", "local.md", "sub/y.draft.md", "README"]
    unfit = {
        ".env": "A=b",
        "secrets.txt": "hunter",
        "image.md": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        "big.txt": "word " * sections.MAX_FILE_BYTES,
        "long.md": "- a\n" * (sections.MAX_LINES + 1),
    }
    rules = {
        ".gitignore": "\ufeffbuild/\r\n*.draft.md\r\n!keep.draft.md\r\n!build/a.md\r\n!\r\n",
        "sub/.gitignore": "/local.md\n!y.draft.md",
    }
    agent = hub.agent("cursor", write(folder, {**dict.fromkeys(ignored + wanted, "Text"), **unfit, **rules}))
    reply = agent("documents.index", path=".")
    assert indexed(agent) == set(wanted)
    assert {one["file"] for one in reply["skipped"]} == set(unfit)
    for name in (".env", "build/a.md"):
        assert agent("documents.index", path=name)["skipped"][0]["file"] == name
    write(folder, {".git/info/exclude" if in_git else ".gitignore": "a.md"})
    agent("documents.index", path=".")
    assert "a.md" not in indexed(agent)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_another_encoding_is_no_change(shop, agent, encoding):
    agent("documents.index", path=".")
    write(shop, {"docs/guide.md": GUIDE.replace("\n", "\r\n").encode(encoding)})
    assert agent("documents.index", path=".")["files"]["unchanged"] == 1


def test_secrets_are_scrubbed_before_a_file_is_cut(hub, shop, agent):
    key, token = private_key(), aws_key()
    write(shop, {"a.txt": f"{'word ' * 280}\n{key}\nuse {token}", f"{token}.md": "Named badly"})
    assert agent("documents.index", path=".")["redacted"]
    for secret in (token, *key.splitlines()[1:-1]):
        assert files_holding(hub.folder, secret) == []
    assert agent("documents.index", path=".")["status"] == "unchanged"


@posix
def test_an_agent_reads_nothing_outside_its_project(hub, scratch, shop, agent):
    other = write(repository(scratch / "shop-two"), {"plan.md": "zeppelin"})
    twin = write(repository(scratch / "twin", "https://example.org/a/shop"), {"plan.md": "zeppelin"})
    write(repository(shop / "inner"), {"plan.md": "zeppelin"})
    write(shop, {".git/plan.md": "zeppelin", ".env": "zeppelin"})
    (shop / "file.md").symlink_to(other / "plan.md")
    (shop / "folder").symlink_to(other)
    (shop / "env.md").symlink_to(shop / ".env")
    os.mkfifo(shop / "pipe.md")
    paths = [
        other / "plan.md",
        other / "missing.md",
        "../shop-two",
        "docs/../..",
        "file.md",
        "folder/plan.md",
    ]
    errors = {agent.error("documents.index", path=str(one)) for one in [*paths, "~", ".git", "inner/plan.md"]}
    assert len(errors) == 1
    assert "only the files of the project" in errors.pop()
    assert "only the files" in agent.error("documents.index", path=".", project=str(other))
    assert "only the files" in agent.error("documents.index", path=str(twin), project=str(twin))
    assert "does not exist" in agent.error("documents.index", path="plan.md", project=str(twin))
    assert "no project" in hub.agent("chat").error("documents.index", path=str(other), project=str(other))
    assert "token" in hub.agent("far", other, "token").error("documents.index", path=".")
    for path in (".", "env.md", "pipe.md"):
        assert agent("documents.index", path=path)["skipped"]
    assert indexed(agent) == {"docs/guide.md"}
    assert files_holding(hub.folder, "zeppelin") == []
    assert states(hub.agent("far", shop, "token")) == {"docs/guide.md": "unchecked"}


@pytest.mark.parametrize("second", ["Tuesdays", "Fridays"])
def test_two_machines_that_index_apart_make_no_copies(hubs, scratch, shop, second):
    clone = repository(scratch / "clone", "git@example.org:a/shop.git")
    write(clone, {"docs/guide.md": GUIDE.replace("Tuesdays", second)})
    laptop, desktop = hubs(), hubs()
    laptop.as_owner(shop)("documents.index", path=".")
    desktop.as_owner(clone)("documents.index", path="docs")
    laptop.merge(desktop.export())
    owner = laptop.as_owner(shop)
    assert owner("list", type="document")["total"] == 3
    assert owner("documents.index", path=".")["sections"]["updated"] == (second != "Tuesdays")
    assert not any("conflicts" in one for one in stored(owner).values())


def test_a_plain_folder_has_one_top(hub, scratch):
    notes = write(scratch / "notes", {"a.md": "Apples", "sub/a.md": "Pears"})
    hub.owner("documents.index", path=str(notes))
    assert hub.as_owner(notes / "sub")("documents.index", path=".")["status"] == "unchanged"
    assert hub.owner("documents.index", path=str(notes / "sub/a.md"))["status"] == "unchanged"


def test_folders_filed_globally_do_not_replace_each_other(hub, scratch, agent):
    for name in ("work", "house"):
        hub.owner("documents.index", path=str(write(scratch / name, {"a.md": name})), project="global")
    assert set(stored(agent)) == {"a.md\n\nwork", "a.md\n\nhouse"}
    assert [one["state"] for one in hub.owner("documents.status")["documents"]] == ["current"] * 2
    assert hub.owner("documents.index", path=str(scratch / "work"), project="global")["status"] == "unchanged"


def test_limits_batches_and_proposals(hub, shop, agent, monkeypatch):
    write(shop, {f"{number}.md": f"Note {number}" for number in range(5)})
    monkeypatch.setattr(indexing, "MAX_FILES", 5)
    assert "The limit is 5" in agent.error("documents.index", path=".")
    monkeypatch.setattr(indexing, "MAX_FILES", 6)
    monkeypatch.setattr(indexing, "BATCH", 2)
    hub.grant("cursor", "propose")
    assert agent("documents.index", path=".")["status"] == "proposed"
    assert stored(hub.owner) == {}
    assert len(hub.hub.store.proposals.waiting()) == 3


def test_outside_documents_are_upserted_by_location(hub, agent):
    plan = {"title": "Plan", "location": "notion://plan", "summary": "Billing ships in May"}
    reply = agent("documents.register", documents=[{**plan, "source_system": "Notion"}, {"title": "x"}, plan])
    assert [one["status"] for one in reply["results"]] == ["created", "failed", "failed"]
    assert "`location` is required" in RENDERERS["documents.register"](reply)
    assert agent("documents.register", documents=plan)["results"][0]["status"] == "unchanged"
    newer = {**plan, "summary": "Billing ships in June", "source_last_modified": "2026-03-01"}
    assert agent("documents.register", documents=[newer])["results"] == [
        {**reply["results"][0], "status": "updated"}
    ]
    assert agent.found("billing") == ["Plan\n\nBilling ships in June"]
    assert "notion://plan" in agent.tool("memory_search", query="billing")
    assert states(agent, source_system="notion") == {"notion://plan": "current"}
    assert states(agent, source_system="drive") == {}


def test_an_outside_document_grows_old_until_it_is_registered_again(agent, monkeypatch):
    plan = {"title": "Plan", "location": "notion://plan", "summary": "Billing"}
    agent("documents.register", documents=[plan])
    later = time.time() + 8 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert states(agent) == {"notion://plan": "old"}
    assert states(agent, stale_after="30d") == {"notion://plan": "current"}
    agent("documents.register", documents=[plan])
    assert states(agent) == {"notion://plan": "current"}


@pytest.mark.hosted
def test_the_commands(machine, shop):
    write(shop, {"README.md": "Hello \x1b[2J"})
    assert "3 added" in machine.run("index", "docs", "README.md", cwd=shop)
    assert "does not exist" in machine.error("index", "dcos", cwd=shop)
    machine.run(
        "documents", "register", "notion://plan", "--title", "Plan \x1b[2J", "--summary", "Billing", cwd=shop
    )
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Write the guide")
    machine.run("remember", "Keep the guide short", "--file", "docs/guide.md", cwd=shop)
    git(shop, "mv", "docs/guide.md", "docs/manual.md")
    listed = machine.run("documents", cwd=shop)
    assert "3 documents in project shop and global memory, 1 stale:\ngone: docs/guide.md" in listed
    assert "\x1b" not in listed
    assert "> Keep the guide short" in machine.run("why", "manual.md", cwd=shop / "docs")
