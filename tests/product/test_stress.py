"""Each scenario of `python -m bench.stress`, at a small size. docs/measurements.md has the method."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("scenario", ["kills", "disk", "readonly", "damage", "download", "clock", "upgrade"])
@pytest.mark.sqlite
def test_a_small_stress_run(scenario):
    command = [sys.executable, "-m", "bench.stress", "--only", scenario, "--kills", "8"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
