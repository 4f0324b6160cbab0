"""Targets whose input goes on into a real hub, which must go on working."""

import base64
import functools
import io
import json
import os
import re
import tempfile
import threading
import time
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bench.fuzz import seeds
from bench.fuzz.parsers import KEY, Target, refusing, text_of
from hub import importers, operations, render
from hub.cli import past
from hub.errors import HubError
from hub.gate.call import Call
from hub.hooks import answers, payloads
from hub.importers import conversations, shared
from hub.importers.source import Source
from hub.mcp import dispatch, relay
from hub.model import Caller, to_json
from hub.operations.sync import replication
from hub.sync import bundle
from tests.support.machine import repository

OWNER = Caller("owner", "cli", "owner")
AGENT = Caller("cursor", "stdio", "launch", project="name:shop", session="s")
_ALL = {"project": "all", "include_inactive": True}
_READS = [
    *((name, {}) for name in ("conflicts", "projects", "log", "agents", "status")),
    *((name, {"project": "name:shop"}) for name in ("checkpoint", "context", "documents.status")),
    *((name, _ALL) for name in ("entities", "todo", "progress", "progress.summary", "suggest_links")),
    ("search", {"query": "bill invoices", **_ALL}),
    ("context", {"query": "bill"}),
    ("domains", {}),
    ("usage", {}),
    ("consolidate", {"dry_run": True}),
]
_DIALECTS = ("claude-code", "qwen", "goose", "antigravity", "copilot", "kiro")
_PROSE_NAMES = ("CLAUDE.md", "a.mdc", ".cursorrules", "MEMORY.md", "notes.txt", "chatgpt.txt", ".gitconfig")


@functools.cache
def _hub() -> operations.Hub:
    folder = tempfile.mkdtemp(dir=".")
    Path(folder, "config.toml").write_text('[search]\nmodel = "none"\n[sync]\nautomatic = false')
    hub = operations.Hub(os.path.abspath(folder))
    replication.set_key(Call(hub, OWNER, "sync.init"), KEY)
    return hub


def _renew() -> None:
    _hub().close()
    _hub.cache_clear()


def _run(name: str, caller: Caller = OWNER, /, **arguments) -> dict:
    reply = operations.run(_hub(), caller, name, arguments)
    to_json(reply).encode()
    return reply


def _must(name: str, caller: Caller = OWNER, /, **arguments) -> dict:
    try:
        return _run(name, caller, **arguments)
    except HubError as error:
        raise error.__cause__ or AssertionError(f"{name}: {error}") from None


def _bundled(data: bytes) -> bytes:
    """Each input gets ids of its own."""
    salt = b"%08x" % zlib.crc32(data)
    lines = re.sub(rb'"[0-9a-f]{8}([0-9a-f]{24})"', rb'"%s\1"' % salt, data).strip().split(b"\n")
    return b"\n".join([seeds.lines({"format": "memory-hub", "version": 1, "entries": len(lines)}), *lines])


def _merge(data: bytes) -> bool:
    """Sealed, as a paired machine would send it."""
    sealed = bundle.seal_with_key(_bundled(data), KEY)
    if len(held := _hub().store.entries.all()) > 30:
        _renew()
        held = []
    try:
        if not refusing(lambda _: _run("import", bundle=base64.b64encode(sealed).decode(), erase=True))(data):
            assert _hub().store.entries.all() == held, "a refused bundle changed the store"
            return False
        _goes_on_working()
    except BaseException:
        _renew()
        raise
    return True


def _goes_on_working() -> None:
    for name, arguments in _READS:
        caller = OWNER if operations.OPERATIONS[name].needs in ("owner", "none") else AGENT
        reply = _must(name, caller, **arguments)
        if caller is AGENT:
            render.reply(name, reply)
    _must("hook", AGENT, kind="shell", command="make", output="Error: no such bill", failed=True)
    _must("hook", AGENT, kind="before", command="git push --force", files=["db/a.sql"])
    types = ["fact", "progress", "document", "checkpoint", "error_pattern"]
    ids = [one["id"] for one in _must("list", type=types, limit=50, **_ALL)["memories"]]
    if ids:
        render.reply("get", _must("get", ids=ids, history=True))
    exported = base64.b64decode(_must("export", plain=True)["bundle"])
    assert bundle.decode(exported) == _hub().store.entries.all()


def _groups() -> list[bytes]:
    entries = sorted(seeds.entries(), key=lambda entry: entry["subject"])
    return [seeds.lines(*entries[start : start + 7]) for start in range(0, len(entries), 4)]


def _import(names: tuple[str, ...], data: bytes) -> None:
    name = names[zlib.crc32(data) % len(names)]
    Path(name).write_bytes(data)
    _, reading = importers.read(Source(name, path=name))
    assert Path(name).read_bytes() == data
    # The readers of prose give plain texts, so only the others' records are worth the hub's time.
    if names != _PROSE_NAMES and (items := [item for _, item in reading.records[:20]]):
        _run(reading.operation, items=json.loads(json.dumps(items)), origin=name, dry_run=True)


def _importer(given, *names: str, bytewise: float = 0.2) -> Target:
    return Target(given, refusing(functools.partial(_import, names)), bytewise)


def _conversation(data: bytes) -> bool:
    """As `hub index --sessions` reads and sends it. A refusal by the hub would cost the whole file."""
    Path("a.jsonl").write_bytes(data)
    found = conversations.read(Path("a.jsonl"))
    for batch in past.batches(found.events) if found else ():
        first = found.events[0]
        about = {"agent": first.agent, "session": first.session or "a", "folder": first.project}
        _run("past.session", events=json.loads(json.dumps(batch)), folder_hash=found.folder_hash, **about)
    render.reply("search", _must("search", query="bill", project="all", **{"in": ["sessions"]}))
    return bool(found and found.events)


@functools.cache
def _shop() -> Caller:
    """The owner, in a repository with a guard on a command and a file."""
    owner = replace(OWNER, directory=str(repository(Path("shop").resolve())))
    id = _must("remember", owner, content="Ask first", commands=["make"], files=["*.py"])["id"]
    _must("guard", owner, ids=[id])
    return owner


def _followed(data: bytes) -> bool:
    """A teammate's commit may put anything in a followed file. Looking twice changes nothing."""
    owner = _shop()
    file = Path(owner.directory, shared.FOLDER, "a.md")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    taken = [{"path": str(file.parent), "name": shared.FOLDER, "is_folder": True}]
    reply = _must("import.files", owner, files=taken)
    assert _must("import.files", owner)["status"] == "unchanged"
    render.reply("context", _must("context", replace(AGENT, project="", directory=owner.directory)))
    return reply["status"] == "imported"


def _hook(data: bytes) -> bool:
    """What a hook sends, the hub must take: the event would be spooled and refused for ever."""
    accepted = False
    for client in _DIALECTS[zlib.crc32(data) % 2 :: 2]:
        try:
            report = payloads.read(client, data.replace(b"/shop", _shop().directory.encode()), time.time())
        except payloads.Unreadable:
            return False
        if report:
            caller = Caller(report.agent, "hook", "launch", _shop().directory, session=report.session)
            reply = _must("hook", caller, **report.arguments, wait=60 * report.wants_answer)
            with suppress(answers.Stopped):
                answers.written(client, answers.shape(report, reply["context"], reply["deny"]))
            accepted = True
    return accepted


def _query(data: bytes) -> None:
    if not _hub().store.entries.latest("content"):
        _must("upload", items=[text_of(seed) for seed in seeds.QUERIES + seeds.PROSE])
    render.reply("search", _run("search", AGENT, query=text_of(data)))


class _Upstream:
    def level(self) -> str:
        return "read-write"

    def greet(self) -> None:
        pass

    def request(self, method: str, params: dict, directory: str) -> dict:
        reply = dispatch.handle(_hub(), AGENT, "core", method, params)
        assert "failed unexpectedly" not in str(reply)[:200]
        return reply


class _Relay(relay.Relay):
    def _watch_rights(self) -> None:
        """It never ends, and a thread for each input would."""


def _relay(data: bytes) -> None:
    """Whatever came before, the next request is answered, and every line is strict JSON."""
    crashes: list[BaseException] = []
    threading.excepthook = lambda failure: crashes.append(failure.exc_value)
    last = [{"id": "hub-roots", "result": {}}, {"id": "last", "method": "resources/read", "params": {}}]
    with open("replies", "w+b") as output:
        os.dup2(output.fileno(), 1)
        session = _Relay(_Upstream(), "core", "", ask_for_roots=True)
        session.run(io.BytesIO(data + b"\n" + seeds.lines(*last)))
        if crashes:
            raise crashes[0]
        output.seek(0)
        replies = [json.loads(line, parse_constant=_not_json) for line in output]
    assert replies[-1]["id"] == "last"


def _not_json(word: str) -> None:
    raise AssertionError(f"{word} is not JSON")


def _archives() -> list[bytes]:
    lists = [seeds.archive("a/memory.json", ["Tea"], how) for how in (zipfile.ZIP_STORED, zipfile.ZIP_LZMA)]
    return [seeds.archive("conversations.json", [seeds.CHAT], zipfile.ZIP_DEFLATED), *lists]


TARGETS = {
    "merge": Target(_groups, _merge, 0, refusing(lambda data: bundle.decode(_bundled(data)))),
    "records": _importer(lambda: seeds.RECORDS, "a.json", "a.jsonl"),
    "csv": _importer(lambda: seeds.TABLES, "a.csv"),
    "rules": _importer(lambda: seeds.PROSE, *_PROSE_NAMES),
    "transcript": _importer(lambda: [seeds.TRANSCRIPT], "a.jsonl"),
    "exports": _importer(lambda: seeds.EXPORTS, "a.json"),
    "markdown": _importer(lambda: [(seeds.SAMPLES / "export.md").read_bytes()], "a.md"),
    "database": _importer(lambda: [seeds.database()], "a.db", bytewise=1),
    "archive": _importer(_archives, "a.zip", bytewise=1),
    "conversations": Target(lambda: seeds.CONVERSATIONS, refusing(_conversation), 0.1),
    "followed": Target(lambda: seeds.SHARED, _followed),
    "hooks": Target(lambda: seeds.HOOKS, _hook, 0.1),
    "queries": Target(lambda: seeds.QUERIES, refusing(_query)),
    "relay": Target(lambda: seeds.RELAY, refusing(_relay), 0.1),
}
