"""Sets hub up from a clone, with nothing but Python. Each action has a virtual environment of its own.

python3 deploy/bootstrap.py          install hub for this user, and start it
python3 deploy/bootstrap.py test     install the development tools, and run the tests
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WINDOWS = os.name == "nt"
# The newest Python for which every library has a wheel.
NEWEST = (3, 14)


def needs(system: str, machine: str, release: tuple[int, ...], python: tuple[int, int]) -> str:
    """What to do where a library has no wheel. `release` is that of macOS, or on Linux that of glibc."""
    if machine not in ("x86_64", "amd64", "arm64", "aarch64"):
        return "hub's libraries are built for x86-64 and Arm64. Run this with a 64-bit Python."
    if system == "linux" and release < (2, 28):
        return "hub's libraries are built for glibc 2.28 or newer. Here, use deploy/Dockerfile."
    if system == "darwin" and release < (13,):
        return "ONNX Runtime, which runs hub's model, needs macOS 13 or newer."
    if system == "darwin" and python > (3, 13) and (machine == "x86_64" or release < (14,)):
        return "ONNX Runtime is built for this Mac only up to Python 3.13. Run this with that."
    if system == "darwin" and machine == "x86_64":
        return (
            "`cryptography` has no wheel for Intel Macs. To compile it, run `brew install rust openssl@3`. "
            "On Apple silicon, run this with an Arm Python instead."
        )
    if system == "win32" and machine == "arm64" and python < (3, 12):
        return "On Windows on Arm, hub's libraries need Python 3.12 or newer. Run this with that."
    if python > NEWEST:
        return "A library may not yet be built for this Python. Run this with Python {}.{}.".format(*NEWEST)
    return ""


def needed_here() -> str:
    # On Windows, `platform` names the processor, which may be emulating another for this Python.
    machine = sysconfig.get_platform().rpartition("-")[2] if WINDOWS else platform.machine()
    libc, libc_version = platform.libc_ver()
    release = platform.mac_ver()[0] or (libc_version if libc == "glibc" else "")
    return needs(sys.platform, machine, tuple(map(int, re.findall(r"\d+", release))), sys.version_info[:2])


def script(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def is_ours(environment: Path) -> bool:
    """Whether this version of Python made it. Another may be the very reason for running this again."""
    settings = environment / "pyvenv.cfg"
    if not (settings.exists() and script(environment, "python").exists()):
        return False
    return "version = {}.{}.".format(*sys.version_info) in settings.read_text(encoding="utf-8")


def install(environment: Path, *what: str) -> None:
    # It is tried all the same: a compiler may be there, or a wheel may have come out since.
    if need := needed_here():
        print(f"This may fail. {need}", flush=True)
    python = script(environment, "python")
    # Debian and Ubuntu ship `venv` without the means to put pip in it. Their own pip can fill it instead.
    own_pip = importlib.util.find_spec("ensurepip") is not None
    if not own_pip and importlib.util.find_spec("pip") is None:
        sys.exit("This Python has no pip. On Debian or Ubuntu: sudo apt install python3-venv")
    if not is_ours(environment):
        venv.create(environment, with_pip=own_pip, symlinks=not WINDOWS, clear=True)
    has_pip = script(environment, "pip").exists()
    pip = [str(python), "-m", "pip"] if has_pip else [sys.executable, "-m", "pip", "--python", str(python)]
    print(f"Installing into {environment} ...", flush=True)
    if subprocess.call([*pip, "install", "--quiet", "--disable-pip-version-check", *what]):
        sys.exit(f"The install failed. {need or 'Mend what pip reports above, then run this again.'}")


def starts_the_same(one: Path, command: Path) -> bool:
    """Windows gets a copy, which names the environment's Python. The time in it differs after an upgrade."""
    if WINDOWS:
        return os.fsencode(command.with_name("python.exe")) in one.read_bytes()
    return one.read_bytes() == command.read_bytes()


def link(command: Path) -> str:
    """Puts the commands on PATH, leaving any other program of the same name alone."""
    folder = Path.home() / ".local" / "bin"
    folder.mkdir(parents=True, exist_ok=True)
    ours = []
    for name in ("hub", "memory-hub"):
        target = folder / f"{name}{command.suffix}"
        if not os.path.lexists(target):
            shutil.copy(command, target) if WINDOWS else target.symlink_to(command)
        if target.exists() and starts_the_same(target, command):
            ours.append(target)
    for target in ours:
        if shutil.which(target.stem) and Path(shutil.which(target.stem) or "") == target:
            return target.stem
    if ours:
        print(f"\nAdd {folder} to PATH to run it as `{ours[0].stem}`.")
    return str(ours[0] if ours else command)


def run() -> int:
    data = os.environ.get("LOCALAPPDATA" if WINDOWS else "XDG_DATA_HOME") or Path.home() / ".local" / "share"
    environment = Path(data) / "memory-hub" / "venv"
    command = script(environment, "hub")
    is_upgrade = command.exists()
    if is_upgrade:
        subprocess.call([command, "stop"], stdout=subprocess.DEVNULL)
    install(environment, str(ROOT))
    if is_upgrade:
        # An open tool may have started one meanwhile, from the old files.
        subprocess.call([command, "stop"], stdout=subprocess.DEVNULL)
    status = subprocess.call([command, "start"])
    if status == 0:
        print(f"\nNext: {link(command)} --help")
    return status


def test(arguments: list[str]) -> int:
    environment = ROOT / ".venv"
    stamp = environment / "installed"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not is_ours(environment) or not stamp.exists() or stamp.read_text() != wanted:
        install(environment, "--editable", f"{ROOT}[dev]")
        stamp.write_text(wanted)
    return subprocess.call(
        [script(environment, "python"), "-m", "pytest", "-n", "auto", *arguments], cwd=ROOT
    )


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("hub needs Python 3.11 or newer. Run this with a newer one.")
    if sys.argv[1:2] not in ([], ["test"]):
        sys.exit(__doc__)
    sys.exit(test(sys.argv[2:]) if sys.argv[1:] else run())
