"""Targets that need no hub. A check says whether the input was accepted, and raises on a finding."""

import base64
import functools
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench.fuzz import seeds
from hub import importers, times, triggers
from hub.client import invite
from hub.errors import HubError
from hub.home import config
from hub.importers import shared
from hub.importers.source import Source
from hub.model import Content
from hub.scrub import Scrubber
from hub.scrub.examples import expand
from hub.scrub.rule_files import read_own
from hub.setup.install import clients, wiring
from hub.setup.install.document import Document
from hub.setup.install.launch import Launch
from hub.sync import bundle, code
from hub.text import markdown, textfile
from tests.support import secrets

KEY = bytes(range(16))


class Target(NamedTuple):
    seeds: Callable[[], list[bytes]]
    check: Callable[[bytes], bool]
    # The share of changes that libFuzzer makes, blind to structure.
    bytewise: float = 0.3
    # For a slow check: a quick test, so that one input can carry many changes that each pass it.
    admits: Callable[[bytes], bool] | None = None


def refusing(check: Callable[[bytes], object]) -> Callable[[bytes], bool]:
    """A `HubError` is a fair answer, unless it stands for a failure that the gate caught."""

    def checked(data: bytes) -> bool:
        try:
            return check(data) is not False
        except HubError as error:
            if type(error) is HubError:
                raise error.__cause__ or error from None
            return False

    return checked


def text_of(data: bytes) -> str:
    return data.decode(errors="replace")


def _bundle(data: bytes) -> None:
    entries = bundle.decode(data)
    assert bundle.decode(bundle.encode(entries)) == entries


@functools.cache
def _sealed_seeds() -> list[bytes]:
    plain = bundle.encode([])
    return [bundle.seal_with_key(plain, KEY), (seeds.SAMPLES / "passphrase.hub").read_bytes(), plain]


def _sealed(data: bytes) -> None:
    """What is sealed comes back, and what was altered never opens."""
    assert bundle.unseal_with_key(bundle.seal_with_key(data, KEY), KEY) == data
    # Argon2 is slow on purpose, so only headers that ask for little memory go on to it.
    if bundle.sealed_by(data) is None and not 256 < int.from_bytes(data[26:30]) <= 256 * 1024:
        bundle.unseal(data, "wrong")
        raise AssertionError("opened with the wrong passphrase")
    assert bundle.unseal_with_key(data, KEY) == bundle.encode([])
    assert data == _sealed_seeds()[0]


def _code(data: bytes) -> None:
    assert code.read(code.write(key := data[:16].ljust(16)).upper()) == key
    assert code.read(text_of(data)) == KEY


def _invite(data: bytes) -> None:
    """With a right checksum, or nothing would get past it."""
    text = f"mhub_{'0' * 48}.{base64.urlsafe_b64encode(data).decode().rstrip('=')}"
    found = invite.read(f"{text}.{zlib.crc32(text.encode()):08x}")
    assert all(url.isascii() for url in found.urls)
    assert invite.read(invite.write(found)) == found


def _dates(data: bytes) -> bool:
    """These raise `ValueError`, which the gate puts into words."""
    column = times.in_one_order(text_of(data).split("\n"))
    try:
        moment = times.read(column[0]).start
    except ValueError:
        return False
    assert abs(times.epoch(times.iso(moment)) - moment) < 1e-3
    return True


def _chunks(data: bytes) -> None:
    text = textfile.decode(data, "The document")
    chunks = markdown.from_markdown(text)
    assert all(len(chunk.text) <= markdown.WHOLE_LENGTH + markdown.CHUNK_LENGTH for chunk in chunks)
    kept = "".join(word for chunk in chunks for word in (*chunk.headings, chunk.text))
    assert set(re.findall(r"[^\W_]", text)) <= set(kept), "text was lost"


@functools.cache
def _client_files(suffix: str) -> list[clients.File]:
    host = clients.Host("linux", os.getcwd(), {})
    files = [file for name in clients.names() for file in clients.load(name).files(host)]
    return [file for file in files if file.path.endswith(suffix)]


def _holds(whole, part) -> bool:
    """Clients read a null as they do a missing key."""
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(_holds(whole.get(key), part[key]) for key in part)
    if isinstance(part, list):
        return isinstance(whole, list) and len(whole) >= len(part) and all(map(_holds, whole, part))
    return part is None or repr(whole) == repr(part)


def _edit(suffix: str, data: bytes) -> bool:
    """By the edits alone, without the backup that a real uninstall may fall back on."""
    files = _client_files(suffix)
    file = files[zlib.crc32(data) % len(files)]
    before, edited = Document(file.path, data), Document(file.path, data)
    if wiring.servers(before, file) or wiring.hooks(before, file):
        return False
    wish, name = wiring.Wish(Launch(["/bin/hub"], {"HUB_HOME": "/é"})), "hub"
    if file.servers is not None:
        wiring.add_server(edited, file, name := wiring.choose_name(edited, file), wish)
    wiring.add_hooks(edited, file, wish)
    wiring.add_permission(edited, file, name)
    try:
        edited = Document(file.path, edited.encoded())
        assert _holds(edited.data, before.data), "foreign content was changed"
        assert file.servers is None or name in wiring.servers(edited, file)
        wiring.remove_servers(edited, file, before)
        wiring.remove_hooks(edited, file, before)
        wiring.remove_permission(edited, file, name, before)
    except HubError as error:
        raise AssertionError("what was installed cannot be taken out") from error
    assert _holds(edited.data, before.data), "foreign content was removed"
    assert not (wiring.servers(edited, file) or wiring.hooks(edited, file))
    # A key that held null may go, as in `_holds`.
    words = set(re.findall(r"\w+", before.text)) - {"null"}
    words -= set(re.findall(r"'(\w+)': None", repr(before.data)))
    assert words <= set(re.findall(r"\w+", edited.text)), "a comment was lost"
    return True


def _settings(data: bytes) -> None:
    Path(config.FILE).write_bytes(data)
    before = config.load(".")
    config.change(".", "sync", {"keep_out": ["shop"]})
    sync = before.sync.model_copy(update={"keep_out": ("shop",)})
    assert config.load(".") == before.model_copy(update={"sync": sync})


def _rule_file(data: bytes) -> None:
    shutil.rmtree("scrub", ignore_errors=True)
    os.mkdir("scrub")
    Path("scrub", "own.toml").write_bytes(data)
    rules, allow = read_own("scrub")
    Scrubber(rules, {}, allow).scrub(f"é\ud800 key acme_0123abcd x1 {text_of(data)[:500]}")


@functools.cache
def _scrubber() -> Scrubber:
    return Scrubber.load(preset="strict")


def _examples() -> list[bytes]:
    return [expand(one).encode() for rule in _scrubber().rules for one in (*rule.match, *rule.no_match)]


def _scrub(data: bytes) -> None:
    """No text hides a key on the line above it, and a second scrub finds nothing."""
    secret = secrets.github_token()
    clean = _scrubber().scrub(f"{secret}\n{text_of(data)}").text
    assert secret not in clean
    assert _scrubber().scrub(clean) == (clean, ())


def _shared(data: bytes) -> None:
    """Whatever a memory's texts are, its file gives them back."""

    def read(data: bytes) -> dict:
        return importers.read(Source(name, path=name, data=data))[1].records[0].item

    name = f"/shop/{shared.FOLDER}/a.md"
    item = read(data)
    said = {field: item[field] for field in ("content", "detail", "when") if field in item}
    try:
        again = read(shared.write("0" * 32, Content(**said)).encode())
    except HubError as error:
        raise AssertionError("what was shared cannot be read") from error
    assert {field: again.get(field) for field in said} == said


def _brought(index: triggers.Index, line: str, powershell: bool = False) -> list:
    done = triggers.read(line, "/shop", powershell=powershell)
    paths = [one.path.removeprefix("/shop/") for one in done.files]
    return index.for_commands(done.commands) + index.for_paths(paths)


def _index(files, commands) -> triggers.Index:
    return triggers.Index(
        enumerate([*map(triggers.file_trigger, files), *map(triggers.command_trigger, commands)])
    )


def _shell(data: bytes) -> bool:
    """No line hides the command on the line above it."""
    index = _index(["**/*.py"], ["git push --force"])
    for powershell in (False, True):
        assert 1 in {one.key for one in _brought(index, f"git push --force\n{text_of(data)}", powershell)}
    return True


def _triggers(data: bytes) -> bool:
    """Sync brings triggers that were never checked. The checks raise `ValueError`."""
    text = text_of(data)
    derived = triggers.derive(text)
    index = _index([text, *derived.files], [text, *derived.commands])
    for line in (text, *map(text_of, seeds.LINES)):
        _brought(index, line)
    index.for_paths([text[:4096], "db/a/b.sql"])
    triggers.split_glob(text)
    try:
        triggers.check_file(text)
        triggers.check_command(text)
    except ValueError:
        return False
    return True


def _plain_bundles() -> list[bytes]:
    header = {"format": "memory-hub", "version": 1, "entries": 1}
    return [seeds.lines(header, entry) for entry in seeds.entries()]


TARGETS = {
    "bundle": Target(_plain_bundles, refusing(_bundle)),
    "sealed": Target(_sealed_seeds, refusing(_sealed), 0.9),
    "code": Target(lambda: [code.write(KEY).encode()], refusing(_code)),
    "invite": Target(lambda: [json.dumps([["https://[::1]:7392/mcp"], "pin"]).encode()], refusing(_invite)),
    "dates": Target(lambda: seeds.DATES, _dates),
    "chunks": Target(lambda: seeds.PROSE, refusing(_chunks)),
    "jsonc": Target(lambda: seeds.JSONC, refusing(functools.partial(_edit, ".json"))),
    "toml": Target(lambda: seeds.TOML, refusing(functools.partial(_edit, ".toml"))),
    "yaml": Target(lambda: seeds.YAML, refusing(functools.partial(_edit, ".yaml"))),
    "settings": Target(lambda: seeds.SETTINGS, refusing(_settings)),
    "scrub-rules": Target(lambda: seeds.RULE_FILES, refusing(_rule_file)),
    "scrubber": Target(_examples, refusing(_scrub)),
    "shared": Target(lambda: seeds.SHARED, refusing(_shared)),
    "shell": Target(lambda: seeds.LINES, _shell),
    "triggers": Target(lambda: seeds.TRIGGERS, _triggers),
}
