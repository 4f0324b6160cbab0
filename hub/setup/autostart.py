"""Starts the hub at login. The unit and the plist are those in `deploy/`, with this install's paths."""

import os
import plistlib
import re
import subprocess
import sys
from typing import NamedTuple

from hub.errors import InvalidInput, Unavailable
from hub.home import paths
from hub.text import textfile

NAME = "memory-hub"
# What a service would not inherit from the shell, and needs in order to be the same hub.
_CARRIED = ("HUB_PORT", "HF_HOME", "HF_ENDPOINT", "HF_HUB_OFFLINE")

Commands = tuple[tuple[str, ...], ...]


class Service(NamedTuple):
    path: str
    text: str
    start: Commands = ()
    stop: Commands = ()


def plan(folder: str, platform: str = sys.platform) -> Service:
    command = [sys.executable, "-P", "-m", "hub"]
    environment = {"HUB_HOME": folder} | {name: os.environ[name] for name in _CARRIED if name in os.environ}
    if not all(text.isprintable() for text in (*command, *environment.values())):
        raise InvalidInput("A path holds a control character.", "Set HUB_HOME to a plainer one.")
    make = {"darwin": _launchd, "win32": _startup_folder}.get(platform, _systemd)
    return make(command, environment)


def install(service: Service) -> None:
    try:
        os.makedirs(os.path.dirname(service.path), exist_ok=True)
        paths.write_atomically(service.path, service.text.encode(), 0o644)
    except OSError as error:
        raise Unavailable(f"Cannot write {service.path}: {error.strerror}.", "Check its folder.") from error
    _run(service.stop)  # An earlier install may be loaded, or not.
    if problem := _run(service.start):
        raise Unavailable(
            f"{service.path} is written, but {problem}.",
            "Run that in a login session. Meanwhile the hub starts when it is needed.",
        )


def uninstall(service: Service) -> str:
    """Returns a notice if the service could not be stopped."""
    problem = _run(service.stop)
    os.unlink(service.path)
    return problem and f"The file is removed, but {problem}."


def _run(commands: Commands) -> str:
    """What went wrong, if anything."""
    for command in commands:
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"`{' '.join(command)}` could not run ({type(error).__name__})"
        if done.returncode:
            return f"`{' '.join(command)}` failed: {done.stderr.decode(errors='replace').strip().rstrip('.')}"
    return ""


def _template(suffix: str) -> str:
    return textfile.read_text(os.path.join(paths.shipped("deploy"), f"{NAME}.{suffix}"))


def _systemd(command: list[str], environment: dict[str, str]) -> Service:
    def quoted(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    lines = [f"Environment={quoted(f'{name}={value}')}" for name, value in environment.items()]
    lines.append(f"ExecStart={quoted(command[0])} {' '.join(command[1:])} serve")
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    control, unit = ("systemctl", "--user"), f"{NAME}.service"
    return Service(
        os.path.join(settings, "systemd", "user", unit),
        re.sub(r"(?m)^ExecStart=.*$", lambda _: "\n".join(lines), _template("service")),
        start=((*control, "daemon-reload"), (*control, "enable", "--now", unit)),
        stop=((*control, "disable", "--now", unit),),
    )


def _launchd(command: list[str], environment: dict[str, str]) -> Service:
    job = plistlib.loads(_template("plist").encode())
    job |= {
        "ProgramArguments": [*command, "serve"],
        "EnvironmentVariables": environment,
        "StandardErrorPath": os.path.join(environment["HUB_HOME"], "hub.log"),
    }
    path = os.path.expanduser(f"~/Library/LaunchAgents/{NAME}.plist")
    domain = f"gui/{getattr(os, 'getuid', int)()}"
    return Service(
        path,
        plistlib.dumps(job).decode(),
        start=(("launchctl", "bootstrap", domain, path),),
        stop=(("launchctl", "bootout", f"{domain}/{job['Label']}"),),
    )


def _startup_folder(command: list[str], environment: dict[str, str]) -> Service:
    """It needs no administrator, unlike a service or a logon task. Nothing restarts a hub that crashed."""
    lines = [
        "@echo off",
        "chcp 65001 >nul",
        *(f'set "{name}={value}"' for name, value in environment.items()),
    ]
    lines.append(f'"{command[0]}" {" ".join(command[1:])} start')
    roaming = os.environ.get("APPDATA") or os.path.expanduser("~/AppData/Roaming")
    path = os.path.join(roaming, "Microsoft", "Windows", "Start Menu", "Programs", "Startup", f"{NAME}.cmd")
    return Service(path, "".join(line.replace("%", "%%") + "\r\n" for line in lines))
