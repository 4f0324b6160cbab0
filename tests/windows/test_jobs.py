"""A tool may put what it starts in a job object, which ends all of that when the tool ends."""

import subprocess
import sys

import pytest
import win32job

from tests.support.machine import Wire, until


@pytest.mark.parametrize("may_leave", [True, False])
def test_the_hub_leaves_a_tools_job_if_it_may_and_works_if_not(machine, may_leave):
    job = win32job.CreateJobObject(None, "")
    limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
    flags = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | may_leave * win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK
    limits["BasicLimitInformation"]["LimitFlags"] = flags
    win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
    # The real Python, since a virtual environment's python.exe has a job of its own. It waits to be in ours.
    program = [sys._base_executable, "-c", "import os, hub.cli; os.read(0, 1); hub.cli.main()"]
    environment = {**machine.env, "__PYVENV_LAUNCHER__": sys.executable}
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    words = [*program, "mcp", "--agent", "cursor"]
    with subprocess.Popen(words, env=environment, cwd=machine.home, **pipes) as relay:
        win32job.AssignProcessToJobObject(job, int(relay._handle))
        tool = Wire(relay)
        tool.send(b"")
        assert not tool.call("memory_write", content="Saved in a job", project="global")["isError"]
        first = machine.json("status")["pid"]
        job.Close()
        relay.wait(60)
    if may_leave:
        assert machine.json("status")["pid"] == first
    else:
        until(lambda: not machine.hubs())
    assert machine.contents("list") == ["Saved in a job"]
