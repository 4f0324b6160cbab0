"""The files in `clients/`, resolved for one machine."""

import glob
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import Template
from typing import Any

from hub.errors import InvalidInput
from hub.home import paths
from hub.text import textfile

Json = dict[str, Any]
Paths = str | list[str] | dict[str, str | list[str]]


@dataclass(frozen=True)
class Host:
    """What decides where a client keeps its files."""

    system: str
    home: str
    environment: Mapping[str, str]

    @classmethod
    def here(cls) -> "Host":
        system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
        return cls(system, os.path.expanduser("~"), os.environ)

    def candidates(self, given: Paths) -> list[str]:
        """Leaves out a path whose variable is unset, or whose wildcard matches nothing."""
        if isinstance(given, dict):
            given = given.get(self.system, given.get("other", []))
        found = []
        for template in [given] if isinstance(given, str) else given:
            start, star, rest = template.partition("*")
            try:
                path = Template(start).substitute(self._variables())
            except KeyError:
                continue
            if path == "~" or path.startswith(("~/", "~\\")):
                path = self.home + path[1:]
            found += (
                [match + rest for match in sorted(glob.glob(glob.escape(path) + star))] if star else [path]
            )
        return [os.path.normpath(path) for path in found]

    def has(self, given: Paths) -> bool:
        return any(map(os.path.exists, self.candidates(given)))

    def _variables(self) -> dict[str, str]:
        known = {name: value for name, value in self.environment.items() if value}
        if self.system == "windows":
            known.setdefault("LOCALAPPDATA", "~/AppData/Local")
            known["APP_CONFIG"] = known.setdefault("APPDATA", "~/AppData/Roaming")
        elif self.system == "macos":
            known["APP_CONFIG"] = "~/Library/Application Support"
        else:
            known["APP_CONFIG"] = known.get("XDG_CONFIG_HOME", "~/.config")
        return known


@dataclass(frozen=True)
class File:
    """One configuration file, and what of ours belongs in it. clients/README.md explains the fields."""

    client: str
    path: str
    scope: str = "user"
    when: Paths | None = None
    servers: list[str] | None = None
    args: list[str] = field(default_factory=list)
    entry: Json = field(default_factory=dict)
    spelling: dict[str, str] = field(default_factory=dict)
    remote: Json | None = None
    hooks: list[str] | None = None
    events: dict[str, Json] = field(default_factory=dict)
    handler: Json = field(default_factory=dict)
    nested: bool = False
    listed_by: str = ""
    powershell: bool = False
    fails_closed: bool = False
    allow: Json | None = None
    required: Json = field(default_factory=dict)
    copy: str = ""
    takes_from: str = ""
    yields_to: str = ""

    @property
    def shipped(self) -> str:
        """The text of a file that is a copy."""
        return textfile.read_text(os.path.join(paths.shipped("clients"), self.copy))


@dataclass(frozen=True)
class Gate:
    """A consent that only the user can give, in the client."""

    text: str
    cure: str
    only: str = ""
    path: Paths = field(default_factory=list)
    keys: Sequence[str] = ()
    open: Sequence[object] = ()


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    specs: list[Json]
    gates: list[Gate]
    detect: Paths = field(default_factory=list)
    programs: Sequence[str] = ()
    markers: Sequence[str] = ()
    sandbox: str = ""
    starts_anywhere: bool = False
    inherits: bool = False
    delivers: bool = False
    loads: Sequence[Json] = ()
    plugin: Json = field(default_factory=dict)
    borrows: Mapping[str, str] = field(default_factory=dict)

    def is_on(self, host: Host) -> bool:
        search = host.environment.get("PATH", "")
        return host.has(self.detect) or any(shutil.which(name, path=search) for name in self.programs)

    def files(self, host: Host, project: str | None = None) -> list[File]:
        """The project's files, or with no project the user's."""
        found = []
        for spec in self.specs:
            if spec.get("scope", "user") != ("project" if project else "user"):
                continue
            if "when" in spec and not host.has(spec["when"]):
                continue
            for path in host.candidates(spec["path"])[:1]:
                path = os.path.abspath(os.path.join(project or "", path))
                found.append(File(client=self.name, **{**spec, "path": path}))
        return found


def names() -> list[str]:
    files = os.listdir(paths.shipped("clients"))
    return sorted(file.removesuffix(".toml") for file in files if file.endswith(".toml"))


def load(name: str) -> Client:
    if name not in names():
        raise InvalidInput(f"There is no client called `{name[:40]}`.", f"Choose from {', '.join(names())}.")
    path = os.path.join(paths.shipped("clients"), f"{name}.toml")
    data = textfile.read_toml(path)
    try:
        shared = {key: data.pop(key) for key in File.__dataclass_fields__ if key in data}
        specs = [shared | spec for spec in data.pop("files")]
        for spec in specs:
            File(client=name, **spec)
        return Client(name, specs=specs, gates=[Gate(**gate) for gate in data.pop("gates", ())], **data)
    except (ValueError, TypeError, KeyError) as error:
        raise InvalidInput(f"{path} is not a client file: {error}.", "See README.md beside it.") from error
