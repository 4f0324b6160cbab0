"""What holds for the package as a whole."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from hub.sessions import spool
from tests.support.machine import files_holding


def test_each_process_that_a_gui_client_can_cause_asks_windows_for_no_window():
    """Read from the source, so that it holds on any system."""
    # These run only in a terminal, whose console an editor must share.
    exempt = ("autostart", "editing")
    flagged = {}
    for path in Path(spool.__file__).parents[1].rglob("*.py"):
        if "import subprocess" in (source := path.read_text(encoding="utf-8")) and path.stem not in exempt:
            for node in ast.walk(ast.parse(source)):
                called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
                if re.match(r"subprocess\.(run|Popen|call|check_)", called):
                    has_flags = any(one.arg == "creationflags" for one in node.keywords)
                    flagged[path.name, node.lineno] = has_flags and "CREATE_NO_WINDOW" in source
    assert flagged
    assert all(flagged.values()), flagged


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.sqlite
def test_memories_outlive_a_reinstall_of_the_wheel(machine, scratch):
    def pip(*arguments):
        # The real home may hold pip's settings.
        env = {**os.environ, "HOME": os.path.expanduser(f"~{psutil.Process().username()}")}
        subprocess.run([sys.executable, "-m", "pip", *arguments, "-q", "--no-deps"], env=env, check=True)

    def installed():
        return {path for path in target.rglob("*") if "__pycache__" not in path.parts}

    pip("wheel", Path(__file__).parents[2], "-w", scratch / "dist")
    [wheel], target = (scratch / "dist").iterdir(), scratch / "site"
    machine.env["PYTHONPATH"] = str(target)
    pip("install", wheel, "--target", target, "--no-compile")
    before = installed()
    machine.run("remember", "Saved before the reinstall")
    assert list(target.glob("hub/gate/__pycache__/call.*"))
    assert installed() == before
    machine.run("stop")
    pip("install", wheel, "--target", target, "--upgrade")
    assert machine.contents("list") == ["Saved before the reinstall"]
    assert "memory.db" in files_holding(machine.data, "before the reinstall")
