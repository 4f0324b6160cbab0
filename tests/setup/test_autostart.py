"""The service files. The service manager is always a stand-in, so that no real one is touched."""

import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hub.home import paths
from hub.setup import autostart

DEPLOY = Path(paths.shipped("deploy"))
AWKWARD = '/data/my "hub" 100%'


@pytest.fixture
def manager(machine):
    """Records the commands that it gets."""
    if sys.platform != "linux":
        pytest.skip("drives systemd's commands")
    script = machine.home / "systemctl"
    script.write_text(
        '#!/bin/sh\necho "$*" >>"$HOME/asked"\n[ -z "$FAIL" ] || { echo "$FAIL" >&2; exit 1; }\n'
    )
    script.chmod(0o755)
    machine.env["PATH"] = str(machine.home)
    return machine.home / "asked"


def test_install_writes_a_unit_whose_command_serves(machine, manager):
    assert "ExecStart=" in machine.run("service", "install", "--dry-run")
    assert not manager.exists()
    unit = Path(machine.json("service", "install")["path"])
    assert unit == machine.home / ".config/systemd/user/memory-hub.service"
    assert manager.read_text().endswith("--user daemon-reload\n--user enable --now memory-hub.service\n")

    settings = [line.partition("=")[::2] for line in unit.read_text().splitlines()]
    env = dict(shlex.split(value)[0].split("=", 1) for name, value in settings if name == "Environment")
    command = shlex.split(dict(settings)["ExecStart"])
    with subprocess.Popen(command, env={"HOME": str(machine.home), **env}, stdout=subprocess.PIPE) as service:
        try:
            assert str(machine.data).encode() in service.stdout.readline()
        finally:
            service.terminate()
    assert service.returncode == 0

    assert machine.json("service", "uninstall")["status"] == "uninstalled"
    assert manager.read_text().endswith("--user disable --now memory-hub.service\n")
    assert machine.json("service", "uninstall")["status"] == "not installed"


def test_a_manager_that_refuses_is_reported(machine, manager):
    assert "daemon-reload` failed: No bus" in machine.error("service", "install", FAIL="No bus")


def test_the_launchd_job_keeps_the_shipped_settings():
    shipped = plistlib.loads((DEPLOY / "memory-hub.plist").read_bytes())
    service = autostart.plan(AWKWARD, "darwin")
    job = plistlib.loads(service.text.encode())
    assert job["KeepAlive"] == shipped["KeepAlive"] == {"SuccessfulExit": False}
    assert (job["ProgramArguments"][-1], job["EnvironmentVariables"]["HUB_HOME"]) == ("serve", AWKWARD)
    assert service.start[0][-1] == service.path


def test_the_windows_script_keeps_a_path_as_text():
    assert 'set "HUB_HOME=C:\\R&D 100%%"\r\n' in autostart.plan("C:\\R&D 100%", "win32").text


def test_the_dockerfile_copies_what_exists():
    copies = [
        line.split()[1:-1] for line in (DEPLOY / "Dockerfile").read_text().splitlines() if "COPY" in line
    ]
    sources = [name for names in copies if not names[0].startswith("--from") for name in names]
    assert {"hub", "policies", "deploy"} <= set(sources)
    assert all((DEPLOY.parent / name).exists() for name in sources)


@pytest.mark.slow
def test_systemd_accepts_the_units(scratch):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd")
    command = scratch / "home/.local/bin/memory-hub"
    command.parent.mkdir(parents=True)
    command.symlink_to(sys.executable)
    unit = scratch / "memory-hub.service"
    env = {"HOME": str(scratch / "home"), "PATH": os.environ["PATH"], "XDG_RUNTIME_DIR": str(scratch)}
    for text in ((DEPLOY / unit.name).read_text(), autostart.plan(AWKWARD, "linux").text):
        unit.write_text(text)
        done = subprocess.run(["systemd-analyze", "--user", "verify", unit], env=env, capture_output=True)
        assert (done.returncode, unit.name.encode() in done.stderr) == (0, False), done.stderr
