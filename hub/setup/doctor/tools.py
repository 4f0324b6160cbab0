"""Checks of each AI tool's set-up."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hub.errors import HubError
from hub.home import environment as lasting
from hub.home import paths
from hub.setup.doctor import probes
from hub.setup.doctor.findings import Finding, Level, Patient, failure
from hub.setup.install import clients as known
from hub.setup.install import disk, document, launch, wiring
from hub.setup.install.clients import Client, File, Gate, Json
from hub.setup.install.document import Document
from hub.setup.install.plan import Plan


def clients(patient: Patient) -> Iterator[Finding]:
    every = [known.load(name) for name in known.names()]
    found = {}
    for client in every:
        found[client.name], problems = _set_ups(patient, client)
        yield from problems
    plugged = {
        client.name for client in every if client.plugin and _is_open(patient, Gate("", "", **client.plugin))
    }
    for client in every:
        set_ups = found[client.name]
        for one in set_ups:
            yield from one.findings()
        if any(one.servers for one in set_ups):
            applies = {
                "": True,
                "hooks": any(one.hooks for one in set_ups),
                "project": any(one.project for one in set_ups),
            }
            for gate in client.gates:
                if applies[gate.only] and not _is_open(patient, gate):
                    yield Finding(client.name, "note", gate.text, gate.cure)
        elif client.name in plugged:
            yield _plugin(patient, client)
        elif client.is_on(patient.host):
            message = f"{client.title} is here, but does not use the hub."
            yield Finding(client.name, "warn", message, f"Run `hub install {client.name}`.")
        if client.is_on(patient.host):
            for other, text in client.borrows.items():
                if found.get(other):
                    yield Finding(client.name, "note", text)
    if not (plugged or any(found.values())):
        yield Finding("clients", "warn", "No AI tool uses the hub yet.", "Run `hub install`.")
    elif any(found[client.name] and not client.inherits for client in every):
        yield from _unnoted(patient)


def _plugin(patient: Patient, client: Client) -> Finding:
    words = ["memory-hub", "mcp", "--agent", client.name]
    try:
        count = probes.server(patient.host, words, patient.host.environment)
    except HubError as error:
        cure = f"Put `memory-hub` on the PATH, or run `hub install {client.name}`."
        return Finding(client.name, "fail", f"The plugin: {error.message}", error.hint or cure)
    return Finding(client.name, "ok", f"The plugin lists {count} tools and answers a search.")


def _unnoted(patient: Patient) -> Iterator[Finding]:
    """A probe cannot show this while the hub runs, since only a start takes its client's environment."""
    filled, own = lasting.missing(paths.data_folder(), {}), patient.host.environment
    if names := [name for name in lasting.DECISIVE if own.get(name) and own[name] != filled.get(name)]:
        message = f"A hub that a tool starts may lack this shell's {', '.join(names)}."
        yield Finding("environment", "note", message, "Run `hub install` here to pass them on.")


@dataclass
class _SetUp:
    """What of ours is in one file."""

    patient: Patient
    file: File
    inherits: bool
    project: str | None
    servers: dict[str, Json]
    # Each distinct command.
    hooks: list[str]
    # The events that an install would add.
    missing: list[str]

    def findings(self) -> Iterator[Finding]:
        for name, entry in self.servers.items():
            try:
                yield from self._server(name, entry)
            except HubError as error:
                words = wiring.command_of(entry) if wiring.server_arguments(entry) else []
                yield self._broken(error, words)
        for command in self.hooks:
            words = launch.words_of(command)
            try:
                self._check_runnable(words)
                # Without a shell, a repository's string cannot hold a second command.
                line = command.removesuffix(launch.HARMLESS)
                given = probes.given(self.patient.host, self.inherits)
                probes.hook(self.patient.host, words if self.project or os.name == "nt" else line, given)
                yield self._finding("ok", "The hook runs.")
            except HubError as error:
                yield self._broken(error, words)
        if self.file.copy:
            yield self._finding("warn", "It is missing or out of date.", f"Run `{self._install}`.")
        elif self.file.servers is not None and not (self.servers or self.hooks):
            message = "The tool also reads this file, where `hub install` would add the hub."
            yield self._finding("note", message, f"Run `{self._install}`.")
        elif self.missing and self.hooks:
            message = f"`hub install` would add hooks for {', '.join(self.missing)}."
            yield self._finding("warn", message, f"Run `{self._install}`.")
        elif self.missing and not self.servers:
            message = "`hub install` would add hooks, which bring memories unasked."
            yield self._finding("note", message, f"Run `{self._install}`.")

    def _server(self, name: str, entry: Json) -> Iterator[Finding]:
        host = self.patient.host
        if entry.get("disabled") is True or entry.get("enabled") is False:
            yield self._finding("warn", f"`{name}` is turned off.", "Turn it on in the tool.")
            return
        if remote := wiring.address_of(entry):
            if self.project:
                yield self._finding("warn", "A token is in this project.", "Remove it, and revoke it.")
                return
            count = probes.address(host, *remote)
        else:
            words = wiring.command_of(entry)
            own = entry.get(self.file.spelling.get("env", "env"))
            given = own if isinstance(own, dict) else {}
            environment = {key: str(value) for key, value in given.items()}
            folder = os.path.join(host.home, ".memory-hub")
            folder = os.path.expanduser(environment.get("HUB_HOME") or folder)
            if os.path.realpath(folder) != os.path.realpath(self.patient.hub.folder):
                cure = f"Set HUB_HOME to it to check it, or run `{self._install}` to use this one."
                yield self._finding("warn", f"`{name}` uses another data folder, {folder}.", cure)
                return
            self._check_runnable(words)
            added = launch.Launch.here(host).environment if self.project else environment
            count = probes.server(
                host, words, probes.given(host, self.inherits, entry.get("env_vars")) | added
            )
            if not _is_this_program(words):
                cure = f"Run `{self._install}` to use this one."
                yield self._finding("warn", f"`{name}` runs another copy of the hub, {words[0]}.", cure)
        if count:
            yield self._finding("ok", f"`{name}` lists {count} tools and answers a search.")
        else:
            cure = f"Run `hub permissions set {wiring.agent_of(entry) or 'AGENT'} read-write`."
            yield self._finding("warn", f"`{name}` answers, but its agent may use no tool.", cure)

    def _check_runnable(self, words: list[str]) -> None:
        """A project's files may have come with a clone, so they choose no program for us to run."""
        if self.project and not _is_this_program(words):
            raise HubError(f"{words[0]} is not this hub, so it was not run.")

    def _broken(self, error: HubError, words: list[str]) -> Finding:
        if words and not _is_this_program(words):
            is_ours = not self.project or bool(disk.receipt(self.file.path))
            cure = f"Run `{'hub doctor --fix' if is_ours else self._install}` to point it at this hub."
            fix = partial(_repoint, self.patient, self.file, self.project) if is_ours else None
            return replace(self._finding("fail", error.message, cure), fix=fix)
        return self._finding("fail", error.message, error.hint or f"Correct it, or run `{self._reinstall}`.")

    def _finding(self, level: Level, message: str, cure: str = "") -> Finding:
        return Finding(self.file.client, level, f"{self.file.path}: {message.strip()}", cure)

    @property
    def _install(self) -> str:
        return f"hub install {self.file.client}{' --scope project' if self.project else ''}"

    @property
    def _reinstall(self) -> str:
        return f"{self._install.replace('install', 'uninstall', 1)}`, then `{self._install}"


def _set_ups(patient: Patient, client: Client) -> tuple[list[_SetUp], list[Finding]]:
    found, problems = [], []
    for project in dict.fromkeys([None, patient.project]):
        read_here = []
        for file in client.files(patient.host, project):
            try:
                if Plan(patient.host, project).is_anothers(file):
                    continue
                read = Document(file.path, document.read(file.path))
                commands = [read.get([*place, "command"]) for place in wiring.hooks(read, file)]
                servers, missing = wiring.servers(read, file), wiring.missing_events(read, file)
            except HubError as error:
                # A broken file that we never wrote to is not the hub's failure.
                level: Level = "fail" if disk.receipt(file.path) else "warn"
                problems.append(replace(failure(client.name, error), level=level))
            else:
                distinct = list(dict.fromkeys(commands))
                read_here.append(_SetUp(patient, file, client.inherits, project, servers, distinct, missing))
        is_used = any(one.servers for one in read_here)
        has_hooks = any(one.hooks for one in read_here)
        for one in read_here:
            is_stale = has_hooks and one.file.copy and not _is_current(one.file)
            # A file that an install wrote without hooks was meant to have none.
            lacks_hooks = one.missing and not disk.receipt(one.file.path)
            if one.servers or one.hooks or is_stale or (is_used and (lacks_hooks or one.file.servers)):
                found.append(one)
    return found, problems


def _is_current(file: File) -> bool:
    return Document(file.path, document.read(file.path)).text == file.shipped


def _is_this_program(words: list[str]) -> bool:
    return _runs(words, launch.program()) or _runs(words, launch.command())


def _runs(words: list[str], ours: list[str]) -> bool:
    first = os.path.normcase(os.path.normpath(words[0]))
    folder, name = os.path.split(os.path.normcase(ours[0]))
    return first in (os.path.join(folder, name), os.path.join(folder, f"memory-{name}")) and (
        words[1 : len(ours)] == ours[1:] and words[len(ours)] in ("mcp", "hook")
    )


def _repoint(patient: Patient, file: File, project: str | None) -> None:
    plan = Plan(patient.host, project)
    plan.repoint(file, launch.Launch.here(patient.host))
    plan.apply()
    for _, error in plan.problems:
        raise error


def _is_open(patient: Patient, gate: Gate) -> bool:
    """False too where it cannot be told."""
    for path in patient.host.candidates(gate.path)[:1]:
        try:
            read = Document(path, document.read(path))
        except HubError:
            return False
        for folder in (Path(patient.folder), *Path(patient.folder).parents):
            for spelling in (str(folder), folder.as_posix()):
                answer = read.get([key.replace("{folder}", spelling) for key in gate.keys])
                if answer:
                    return answer in gate.open
    return False
