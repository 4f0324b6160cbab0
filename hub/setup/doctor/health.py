"""Checks of the hub itself and of this machine."""

from __future__ import annotations

import os
import shlex
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing

from hub import __version__, replies
from hub.client import remote
from hub.errors import HubError
from hub.home import endpoint, keys
from hub.setup.doctor.findings import Finding, Level, Patient, failure
from hub.setup.install import launch
from hub.vocabulary import MULTILINGUAL_MODEL

_MODEL_PATIENCE = 15
_FEW_FOREIGN, _FOREIGN_SHARE = 3, 0.2
_WEEK = 7 * 86_400


def process(patient: Patient) -> Iterator[Finding]:
    folder = patient.hub.folder
    if linked := remote.link(folder):
        for agent in linked["agents"]:
            with closing(remote.Remote(agent, patience=0, timeout=10)) as other:
                try:
                    level = other.call("rights")["level"]
                    yield Finding("hub", "ok", f"{linked['urls'][0]} answers, and {agent} is {level}.")
                except HubError as error:
                    yield failure("hub", error)
        return
    try:
        patient.status = _status(patient)
    except HubError as error:
        yield failure("hub", error)
        return
    deadline = time.monotonic() + _MODEL_PATIENCE
    while patient.status["model"]["state"] == "loading" and time.monotonic() < deadline:
        time.sleep(0.1)
        patient.status = patient.hub.call("status")
    version = patient.status["version"]
    yield Finding("hub", "ok", f"Version {version} runs from {folder}.")
    if version != __version__:
        yield Finding(
            "hub",
            "warn",
            f"This command is version {__version__}.",
            "Upgrade hub here, the way you installed it.",
        )
    covered = ("Keyword search only", "Some memories are found by keyword only", "Sync: ")
    for note in patient.status.get("notes", ()):
        if not note.startswith(covered) and not _is_about_port(note):
            yield Finding("hub", "note", note)


def _status(patient: Patient) -> replies.Status:
    try:
        return patient.hub.call("status")
    except HubError as error:
        if not error.message.endswith(endpoint.STOPPING):
            raise
    # By then it has recorded what happened to its files.
    patient.hub.wait_until_closed()
    return patient.hub.call("status")


def _displacement(folder: str) -> Iterator[Finding]:
    record = endpoint.read(folder, endpoint.DISPLACED)
    at = str(record.get("at", ""))
    if at.isdecimal() and abs(time.time() - int(at)) < _WEEK:
        yield Finding(
            "database",
            "warn",
            f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(int(at)))}: {record.get('message')}",
            f"{record.get('hint')} To clear this, delete {endpoint.file(folder, endpoint.DISPLACED)}.",
        )


def database(patient: Patient) -> Iterator[Finding]:
    yield from _displacement(patient.hub.folder)
    if not patient.status:
        return
    about = patient.status["database"]
    integrity = patient.hub.call("integrity")
    if damage := integrity["damage"]:
        yield Finding(
            "database",
            "fail",
            f"The database is damaged: {damage[0]}",
            "Run `hub backup restore`, or `hub backup restore --local` if the damage is in local.db.",
        )
    else:
        count = patient.status["memories"]
        state = "intact" if integrity["checked"] else f"answering at {about['location']}"
        yield Finding("database", "ok", f"{about['engine']}, {state}. Memories: {count:,}.")
    if not integrity["backed_up"]:
        message = "The hub makes no backups of this database, and does not check its files."
        yield Finding("database", "note", message, "Use the server's tools, such as pg_dump and pg_amcheck.")
    name, _, version = about["engine"].partition(" ")
    if name == "SQLite" and [int(part) for part in version.split(".")[:3]] < [3, 51, 3]:
        yield Finding(
            "sqlite",
            "note",
            f"SQLite {version} can damage a database that two programs write to. The hub is its only writer.",
            "Run `hub stop` before you change the file with another program.",
        )


def search(patient: Patient) -> Iterator[Finding]:
    if not patient.status:
        return
    model = patient.status["model"]
    if model["state"] == "off":
        cure = "Remove `model` under [search] in config.toml, then run `hub stop`."
        yield Finding("model", "note", "No embedding model is set.", cure)
    elif model["problem"]:
        cure = "The hub keeps trying. `hub stop`, then `hub start`, tries at once."
        yield Finding("model", "warn", f"{model['name']}: {model['problem']}", cure)
    elif model["state"] != "ready":
        yield Finding("model", "warn", f"{model['name']} is {model['state']}.", "`hub start` waits for it.")
    else:
        yield Finding("model", "ok", f"{model['name']} is loaded.")
    if patient.status["search"] == "keyword":
        level: Level = "note" if model["state"] == "off" else "warn"
        yield Finding("search", level, "By keyword only.", "Search by meaning needs the model.")
    else:
        waiting = f" Still to embed: {model['pending']:,}." if model["pending"] else ""
        yield Finding("search", "ok", f"By meaning and by keyword.{waiting}")
    # An older hub that is still running does not count them.
    unread, total = patient.status.get("unread_by_model", 0), patient.status["memories"]
    if unread >= max(_FEW_FOREIGN, _FOREIGN_SHARE * total):
        said = f"{unread:,} of {total:,} memories are not in English, and the model reads only that."
        cure = f"To search them by meaning too, run `hub start --model {MULTILINGUAL_MODEL}`."
        yield Finding("language", "note", said, cure)


def port(patient: Patient) -> Iterator[Finding]:
    if not patient.status:
        return
    for note in filter(_is_about_port, patient.status.get("notes", ())):
        cure = "Tools on this machine work without it. Once it is free or changed, run `hub stop`."
        yield Finding("port", "warn", note, cure)
    lan = patient.status.get("lan")
    for url in filter(None, [patient.status.get("url"), lan and lan["urls"][0]]):
        yield Finding("port", "ok", f"Listening at {url}.")


def keyring(patient: Patient) -> Iterator[Finding]:
    folder = patient.hub.folder
    kept = [name for name in keys.names(folder) if keys.where(folder, name) == "keyring"]
    for name in kept:
        keys.get(folder, name)
    if not kept:
        with tempfile.TemporaryDirectory() as trial:
            notice = keys.put(trial, "doctor", os.urandom(8).hex()).notice
            keys.remove(trial, "doctor")
        if notice:
            cause = notice.partition(", so ")[0]
            message = f"{cause}, so secrets go to files in {os.path.join(folder, 'keys')}, for you alone."
            yield Finding("keyring", "note", message, "That is usual on a machine with no desktop.")
            return
    yield Finding("keyring", "ok", "The OS keyring works.")


def command(patient: Patient) -> Iterator[Finding]:
    ours = launch.command()
    found = shutil.which("hub", path=patient.host.environment.get("PATH", ""))
    folder = os.path.dirname(ours[0])
    if found is None:
        yield Finding("command", "note", "`hub` is not on your PATH.", f"Add {folder} to it.")
    elif os.path.realpath(found) == os.path.realpath(ours[0]) or _is_our_shim(found):
        yield Finding("command", "ok", f"`hub` is {found}.")
    else:
        yield Finding(
            "command",
            "warn",
            f"`hub` on your PATH is {found}, not {shlex.join(ours)}. Tools use the full path.",
            f"Type `memory-hub` instead, or put {folder} first on your PATH.",
        )


def _is_our_shim(path: str) -> bool:
    """Version managers and Windows' installers put a copy or a wrapper on the PATH, for both names."""
    folder, name = os.path.split(path)
    is_wrapper = os.name == "nt" or os.path.basename(folder) == "shims"
    return is_wrapper and os.path.exists(os.path.join(folder, f"memory-{name}"))


def _is_about_port(note: str) -> bool:
    return " is off: port " in note
