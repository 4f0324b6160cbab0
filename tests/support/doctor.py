"""Runs `hub doctor`, and reads its findings."""

import json
import os

from tests.support.machine import HUB


def examine(machine, *arguments, **options):
    done = machine.attempt("doctor", "--json", *arguments, **{"PATH": os.path.dirname(HUB), **options})
    assert "Traceback" not in done.stderr, done.stderr
    result = json.loads(done.stdout)
    assert done.returncode == (0 if result["ok"] else 1)
    assert all(one["cure"] for one in result["findings"] if one["level"] in ("warn", "fail"))
    return result["findings"]


def said(findings, check, level):
    return " ".join(one["message"] for one in findings if (one["check"], one["level"]) == (check, level))
