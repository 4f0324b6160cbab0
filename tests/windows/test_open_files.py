"""Windows neither deletes nor replaces a file that is open, or a program that runs."""

import json
import os
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import psutil
import pytest

from hub import __version__
from hub.home import paths
from tests.support.machine import Wire


def as_version(wheel, version, folder):
    newer = folder / wheel.name.replace(__version__, version)
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(newer, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name == "hub/__init__.py" or name.endswith(("/METADATA", "/RECORD")):
                data = data.replace(__version__.encode(), version.encode())
            target.writestr(name.replace(__version__, version), data)
    return newer


def test_a_file_is_replaced_once_its_reader_has_closed_it(scratch, monkeypatch):
    path = scratch / "settings.json"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        monkeypatch.setattr(paths, "_OPEN_FILE_PATIENCE", 0)
        with pytest.raises(PermissionError):
            paths.write_atomically(str(path), b"new")
        monkeypatch.setattr(paths, "_OPEN_FILE_PATIENCE", 60)
        threading.Timer(0.3, reader.close).start()
        paths.write_atomically(str(path), b"new")
    assert [one.read_bytes() for one in scratch.glob("settings*")] == [b"new"]


def test_an_upgrade_goes_through_while_a_tool_is_open(machine, scratch):
    def run(*words):
        done = subprocess.run(words, env=machine.env, cwd=machine.home, input=b"", capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(wheel):
        run(scripts / "python.exe", "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", wheel)

    scripts = scratch / "env" / "Scripts"
    run(sys.executable, "-m", "venv", "--without-pip", scratch / "env")
    # It borrows pip and hub's libraries.
    libraries = Path(psutil.__file__).parents[1]
    borrow = f"import site; site.addsitedir({str(libraries)!a})"
    (scratch / "env/Lib/site-packages/libraries.pth").write_text(borrow)
    wheel = Path(os.environ["HUB_TEST_WHEEL"])
    install(wheel)
    run(scripts / "hub.exe", "install", "cursor", "--yes")
    entry = json.loads((machine.home / ".cursor/mcp.json").read_bytes())["mcpServers"]["hub"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([entry["command"], *entry["args"]], env=machine.env, **pipes) as relay:
        tool = Wire(relay)
        assert not tool.call("memory_write", content="Before the upgrade", project="global")["isError"]
        # As uv does. pip would move a running program aside.
        (scripts / "hub.exe").unlink()
        install(as_version(wheel, "99.0.0", scratch))
        run(scripts / "hub.exe", "remember", "During the upgrade", "--global")
        assert not tool.call("memory_write", content="After the upgrade", project="global")["isError"]
    assert machine.json("status")["version"] == "99.0.0"
    assert len(machine.contents("list")) == 3
