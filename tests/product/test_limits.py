"""Input past a limit is refused in words, under a cap on memory, and the manual has the limits right."""

import re
import sys
from pathlib import Path

import pytest

from hub import hooks, vocabulary
from hub.gate import call, fields
from hub.home import config
from hub.importers import chatgpt, database, outline, places, records, source
from hub.mcp import bounds
from hub.operations.common import sections
from hub.operations.documents import indexing, outside
from hub.operations.knowledge import graph
from hub.operations.memories import curation, importing, upload
from hub.operations.search import context, recall
from hub.scrub import scrubber
from hub.server import guard
from hub.sessions import spool
from hub.setup.install import document, jsonc
from hub.store import activity
from hub.sync import bundle, peer
from hub.text import textfile

if sys.platform != "linux":
    pytest.skip("only Linux enforces the cap on memory", allow_module_level=True)

from tests.support import oversized

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
UNITS = {"": 1, "MiB": 1 << 20, "GiB": 1 << 30}
# The numbers in each row's second cell, in order.
DOCUMENTED = {
    "A memory's content, and its detail": [vocabulary.MAX_TEXT],
    "A memory's `data`": [fields.MAX_DATA],
    "A query": [vocabulary.MAX_QUERY],
    "Ids in a call": [fields.MAX_IDS],
    "Any argument": [vocabulary.MAX_NESTING],
    "A request, or a text on standard input": [vocabulary.MAX_REQUEST_BYTES],
    "A batch": [upload.MAX_ITEMS, graph.MAX_LINKS, outside.MAX_DOCUMENTS],
    "`memory_import`": [importing.MAX_PASTED, upload.MAX_ITEMS],
    "A change by filter": [curation.MAX_BULK],
    "A walk along links": [graph.MAX_DEPTH, graph.MAX_NODES],
    "Scrubbing a request or a file": [scrubber.MAX_SECONDS],
    "Requests with one token": [config.Settings().http.requests_per_minute],
    "Failed sign-ins from one address": [guard.FAILURES_PER_MINUTE],
    "One agent's waiting proposals": [call.MAX_PROPOSALS],
    "Calls to an LLM": [config.Settings().distil.daily_calls],
    "Rules, Markdown and plain text": [source.MAX_PROSE, source.MAX_PROSE_LINES],
    "Markdown's structure": [outline.MAX_TOKENS, outline.MAX_LEVEL],
    "JSON and CSV": [vocabulary.MAX_FILE_BYTES, source.MAX_RECORDS, source.MAX_VALUES],
    "A record": [vocabulary.MAX_NESTING, records.MAX_COLUMNS],
    "Another tool's database": [database.MAX_BYTES, source.MAX_RECORDS, vocabulary.MAX_FILE_BYTES],
    "A ChatGPT archive": [vocabulary.MAX_FILE_BYTES, chatgpt.MAX_UNPACKED],
    "The memories from one file": [vocabulary.MAX_FILE_BYTES],
    "A folder to import": [places.MAX_FILES],
    "An export or a sync file": [vocabulary.MAX_FILE_BYTES, bundle.MAX_PLAIN_BYTES],
    "An entry in one": [bundle.MAX_LINE_BYTES, bundle.MAX_ENTRY_NESTING],
    "A message between hubs": [peer.MAX_MESSAGE_BYTES],
    "A path to index": [indexing.MAX_FILES, indexing.MAX_BYTES, sections.MAX_VISITED],
    "TOML: settings, scrub rules, presets, a client's": [textfile.MAX_TOML_BYTES, vocabulary.MAX_NESTING],
    "A client's JSON": [document.MAX_JSON_BYTES, jsonc.MAX_DEPTH],
    "A tool's reply": [bounds.MAX_REPLY],
    "A search": [recall.MAX_HITS],
    "A context": [context.MAX_BUDGET],
    "A document": [sections.MAX_FILE_BYTES, sections.MAX_LINES, sections.MAX_SECTIONS],
    "A hook's input": [hooks.MAX_INPUT],
    "Events that wait for a hub": [spool.MAX_FILES],
    "The log of reads and refusals": [activity.MAX_EVENTS],
}


def documented():
    rows = re.findall(r"^\| (.+?) \| (.+?) \|", PAGE.read_text(encoding="utf-8"), re.M)
    number = re.compile(r"(\d+(?:,\d{3})*)(?: ([MG]iB))?")
    return {
        name: [int(digits.replace(",", "")) * UNITS[unit] for digits, unit in number.findall(cell)]
        for name, cell in rows
    }


def test_the_manual_has_the_codes_numbers():
    assert {name: row for name, row in documented().items() if name in DOCUMENTED} == DOCUMENTED


@pytest.mark.parametrize(
    ("row", "place", "field", "make"),
    [
        ("Tags", 0, "tags", lambda count: [f"tag{number}" for number in range(count)]),
        ("Tags", 1, "tags", lambda length: ["z" * length]),
        ("Files", 0, "files", lambda count: [f"{number}.py" for number in range(count)]),
        ("Files", 1, "files", lambda length: ["z" * length]),
        ("`when`", 0, "when", lambda length: "z" * length),
        ("Commands", 0, "commands", lambda count: [f"make {number}" for number in range(count)]),
        ("Commands", 1, "commands", lambda length: ["z" * length]),
        ("A domain's name", 0, "domain", lambda length: "z" * length),
        ("A memory's content, and its detail", 0, "detail", lambda length: "z" * length),
    ],
)
def test_a_field_is_taken_up_to_its_limit(hub, row, place, field, make):
    most = documented()[row][place]
    error = hub.owner.error("remember", content="Too much", **{field: make(most + 1)})
    assert field in error
    assert f"{most:,}" in error
    hub.owner.write("Just enough", **{field: make(most)})
    assert hub.owner.listed() == ["Just enough"]


def refuses(machine, cases):
    assert oversized.capped(machine, "remember", "We use pnpm").returncode == 0
    pid = machine.json("status")["pid"]
    for case in cases:
        path = oversized.prepare(machine, case)
        done = oversized.attempt(machine, case, path)
        path.unlink()
        said = done.stdout + done.stderr
        assert (done.returncode > 0, case.says in said, "Traceback" in said) == (True, True, False), (
            case.title,
            said,
        )
    assert machine.contents("list") == ["We use pnpm"]
    assert machine.json("status")["pid"] == pid


def test_endless_and_deep_input_is_refused(machine):
    refuses(machine, oversized.QUICK)


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_large_input_is_refused(machine):
    refuses(machine, oversized.SLOW)


@pytest.mark.slow
def test_a_hook_drops_too_large_an_input_and_doctor_says_so(machine):
    done = oversized.attempt(machine, oversized.HOOK, oversized.prepare(machine, oversized.HOOK))
    assert (done.returncode, done.stdout) == (0, "{}\n")
    assert oversized.HOOK.says in machine.attempt("doctor").stdout
