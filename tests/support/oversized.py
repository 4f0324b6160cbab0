"""Input past each limit, for the tests and bench/limits.py. It is given to the real command."""

import gzip
import json
import os
import resource
import sqlite3
import struct
import subprocess
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from cryptography.cobblestone import Cobblestone128Encryptor

from hub.sync import bundle
from tests.support.machine import HUB

MIB = 1 << 20
# For the command, and for the hub that it starts.
MEMORY = 1024 * MIB
HOSTILE = "token:%41"
_HEADER = b'{"format": "memory-hub", "version": 1, "entries": 1}\n'


class Case(NamedTuple):
    title: str
    # In the home folder.
    file: str
    # Given its path, it makes the file or returns what to write.
    make: Callable
    says: str
    command: tuple[str, ...] = ("import", "{}")


def capped(machine, *arguments, stdin=subprocess.DEVNULL):
    return subprocess.run(
        [HUB, *map(str, arguments)],
        cwd=machine.home,
        env={**machine.env, "HUB_PASSPHRASE": "open"},
        stdin=stdin,
        capture_output=True,
        encoding="utf-8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
    )


def prepare(machine, case):
    path = machine.home / case.file
    path.parent.mkdir(parents=True, exist_ok=True)
    if made := case.make(path):
        path.write_bytes(made if isinstance(made, bytes) else made.encode())
    return path


def attempt(machine, case, path):
    """The file is standard input too, if it is an ordinary one."""
    with open(path if path.is_file() else os.devnull, "rb") as stdin:
        return capped(machine, *(word.format(path) for word in case.command), stdin=stdin)


def _sparse(size, start=b""):
    def make(path):
        path.write_bytes(start)
        os.truncate(path, size)

    return make


def _sealed(claimed):
    """4,000 MiB of zeros would come out."""

    def make(_):
        header = bundle.seal(b"", "open")[:32]
        key = bundle._stretch("open", header[10:26], *bundle._COSTS)
        packer = zlib.compressobj(wbits=-15)
        block = packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)
        packed = gzip.compress(b"")[:10] + block * 4000 + packer.flush() + struct.pack("<II", 0, claimed)
        stream = Cobblestone128Encryptor(key, header)
        return header + stream.update(packed) + stream.finalize()

    return make


def _costly(_):
    sealed = bundle.seal(b"", "open")
    return sealed[:26] + struct.pack(">I", 1 << 30) + sealed[30:]


def _archive(method, claimed):
    def make(path):
        with zipfile.ZipFile(path, "w", method) as archive:
            archive.writestr("conversations.json", b" " * MIB)
            archive.infolist()[0].file_size = claimed

    return make


def _database(script):
    def make(path):
        with closing(sqlite3.connect(path)) as store:
            store.executescript(f"CREATE TABLE memories (content_hash); {script}")

    return make


def _rows(count):
    numbers = f"WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count})"
    return f"{numbers} INSERT INTO memories SELECT i FROM n;"


_ONE_TEXT = f"ALTER TABLE memories ADD content DEFAULT '{'a' * 500_000}'"
_ONE_NAME = {"name": "a" * MIB, "entityType": "person", "observations": [1] * 9999}
_INSTALL = ("install", "--yes")

QUICK = [
    Case("A device", "zero.json", lambda path: path.symlink_to("/dev/zero"), "is a device"),
    Case("A pipe with no writer", "pipe.json", os.mkfifo, "nothing was written"),
    Case("A file of 100 GiB", "a.json", _sparse(100 << 30, b"[1]"), "larger than 256 MiB"),
    Case("JSON, a million deep", "a.json", lambda _: "[" * MIB, "nested too deeply"),
    Case(
        "TOML, a key of 100,000 parts",
        "data/scrub/a.toml",
        lambda _: "a." * 100_000 + "a = 1",
        "32 deep",
        ("list",),
    ),
]
SLOW = [
    Case("JSON, 30 million lists", "a.json", lambda _: "[" + "[]," * 30_000_000, "20,000,000 values"),
    Case("JSON Lines, 9 million records", "a.jsonl", lambda _: "{}\n" * 9_000_000, "500,000 records"),
    Case("One name in 9,999 memories", "a.json", lambda _: json.dumps(_ONE_NAME), "256 MiB of memories"),
    Case("CSV, 20 million rows", "a.csv", lambda _: "content\n" + "a\n" * 20_000_000, "500,000 records"),
    Case("CSV, a million columns", "a.csv", lambda _: "content,type\n" + "a," * MIB, "1,000 columns"),
    Case("Notes of 5 MiB", "a.md", lambda _: "word " * MIB, "larger than 4 MiB"),
    Case("Notes, a million lines", "a.md", lambda _: "- a\n" * 1_000_000, "100,000 lines"),
    Case("Markdown, a million deep", "a.md", lambda _: ">" * MIB + " a", "nested too deeply"),
    Case(
        "Markdown, 2 million list items", "a.md", lambda _: ("- " * 19 + "a\n") * 99_000, "250,000 Markdown"
    ),
    Case("4 MiB that is slow to scrub", "a.md", lambda _: HOSTILE * 460_000, "check for secrets"),
    Case("A ZIP that claims 3 GiB", "a.zip", _archive(zipfile.ZIP_DEFLATED, 3 << 30), "too large"),
    Case("A ZIP that hides its size", "a.zip", _archive(zipfile.ZIP_DEFLATED, 9), "damaged"),
    Case("A ZIP packed with bzip2", "a.zip", _archive(zipfile.ZIP_BZIP2, 9), "not packed as"),
    Case("A database of 5 GiB", "a.db", _sparse(5 << 30, b"SQLite format 3\0"), "larger than 4 GiB"),
    Case("A database, 600,000 rows", "a.db", _database(_rows(600_000)), "500,000 records"),
    Case("A database, one text 9,999 times", "a.db", _database(_rows(9999) + _ONE_TEXT), "256 MiB of text"),
    Case("A bundle of 4,000 MiB unpacked", "a.hub", _sealed(4000 * MIB), "more than 1 GiB"),
    Case("The same, with a false size", "a.hub", _sealed(100), "damaged"),
    Case("A bundle that asks Argon2 for 1 TiB", "a.hub", _costly, "header is damaged"),
    Case("A bundle, a line of 9 MiB", "a.jsonl", lambda _: _HEADER + b"1" * 9 * MIB, "longer than 8 MiB"),
    Case("A bundle, 100 deep", "a.jsonl", lambda _: _HEADER + b"[" * 100 + b"]" * 100, "nested too deeply"),
    Case("A scrub rule file of 2 MiB", "data/scrub/a.toml", lambda _: "#" * 2 * MIB, "than 1 MiB", ("list",)),
    Case(
        "A client's JSON, 500 deep",
        ".cursor/mcp.json",
        lambda _: '{"a":' * 500 + "1" + "}" * 500,
        "too deeply",
        (*_INSTALL, "cursor"),
    ),
    Case(
        "A client's JSON of 1 GiB", ".cursor/mcp.json", _sparse(1 << 30), "than 64 MiB", (*_INSTALL, "cursor")
    ),
    Case(
        "A client's TOML, 100,000 deep",
        ".codex/config.toml",
        lambda _: "a=" + "[" * 100_000,
        "32 deep",
        (*_INSTALL, "codex"),
    ),
    Case("A memory of 1 MiB", "a.txt", lambda _: "a" * MIB, "limit is 100,000", ("remember", "-")),
    Case("Standard input of 1 GiB", "a.txt", _sparse(1 << 30), "larger than 4 MiB", ("remember", "-")),
    Case("A query of 30,000 characters", "a.txt", lambda _: "a", "limit is 20,000", ("recall", "a" * 30_000)),
]
HOOK = Case("A hook's input of 1 GiB", "event", _sparse(1 << 30, b"{"), "too large", ("hook", "cursor"))
