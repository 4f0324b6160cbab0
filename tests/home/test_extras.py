"""Users are told to install only what exists, into the environment that hub runs in."""

import importlib.metadata
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from hub.home import extras

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are read as a POSIX shell's")


@pytest.mark.parametrize(
    ("installer", "expected"),
    [
        ("pip", "PYTHON -m pip install"),
        ("another pip", "BASE -m pip --python PYTHON install"),
        ("pipx", "pipx inject ENVIRONMENT"),
        ("uv", "uv pip install --python PYTHON"),
    ],
)
def test_the_command_suits_the_installer(installer, expected, tmp_path, monkeypatch):
    environment = tmp_path / "my tools"
    record = environment / "memory_hub-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(importlib.metadata.distribution("memory-hub").read_text("METADATA"))
    (record / "INSTALLER").write_text("uv" if installer == "uv" else "pip\n")
    (environment / "python").symlink_to(base := os.path.realpath(sys.executable))
    if installer == "pipx":
        (environment / "pipx_metadata.json").write_text("{}")
    (environment / "pip.py").touch()
    monkeypatch.syspath_prepend(environment)
    if installer == "another pip":
        monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setattr(sys, "prefix", str(environment))
    monkeypatch.setattr(sys, "executable", str(environment / "python"))

    *words, library = shlex.split(extras.install_command("postgres"))
    names = {"PYTHON": sys.executable, "BASE": base, "ENVIRONMENT": "my tools"}
    assert words == [names.get(word, word) for word in expected.split()]
    assert re.fullmatch(r"psycopg\[binary\][<>=,.\d]+", library)


def test_nothing_tells_users_to_fetch_hub_by_name():
    by_name = re.compile(
        r"memory[-_]hub\[|(?<!plugin )\b(install|add|uvx|pipx run)( +-[\w-]+)* +['\"`]?memory[-_]hub\b", re.I
    )
    shipped = [ROOT / "README.md"]
    for folder in ("hub", "docs", "deploy", "clients", "policies"):
        shipped += [path for path in (ROOT / folder).rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert [path for path in shipped if by_name.search(path.read_text("utf-8", "replace"))] == []
