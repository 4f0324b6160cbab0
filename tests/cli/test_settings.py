"""`hub config`."""

import json
import shlex

import pytest

from hub.home import config
from tests.support import secrets

CURSOR = {"CURSOR_AGENT": "1"}


@pytest.fixture
def file(hub):
    return hub.folder / config.FILE


def test_a_change_keeps_the_rest_of_the_file_and_applies_at_once(hub, said, file):
    text = '# Mine\n[capture]\ndays = 3  # A short while\n\n[search]\nmodel = "none"\n'
    file.write_text(text, encoding="utf-16", newline="\r\n")
    assert said("config set capture.days 30") == "capture.days = 30\n"
    assert file.read_text() == text.replace("3", "30")
    for line in ("device 007", "backup.automatic off", "sync.keep-out a 'b, c'", "scrub.actions.email allow"):
        said(f"config set {line}")
    assert said("config get device") == "007\n"
    assert said("config get scrub.actions.email") == "allow\n"
    listed = said("config list --json")
    assert (listed["settings"]["backup.automatic"], listed["settings"]["sync.keep_out"]) == (
        False,
        ["a", "b, c"],
    )
    assert "capture.days" in listed["set"] and "backup.keep" not in listed["set"]
    assert "ada@acme.io" in hub.owner.get(hub.owner.write("Write to ada@acme.io"))["content"]


def test_each_value_that_get_prints_can_be_set(said, hub):
    before = config.flat(config.load(str(hub.folder)))
    for name, value in before.items():
        said(f"config set {name} {shlex.quote(value if isinstance(value, str) else json.dumps(value))}")
    assert config.flat(config.load(str(hub.folder)), only_set=True) == before


def test_a_wrong_value_is_never_written(typed, file):
    before = file.read_bytes()
    for line, cause in {
        "capture.days 0": "`capture.days` is wrong",
        "capture.days 1 2": "takes one value",
        "capture.dys 1": "Did you mean `capture.days`?",
        "permissions.local all": "'read-write'",
        "scrub.actions.emial allow": "Did you mean email?",
        "sync.keep_out '[a'": "neither JSON nor TOML",
        "sync.keep_out '[null]'": "Nothing was changed",
        "distil.llm ollama": "name of a model. Nothing was changed. Put that right first",
        "http.proxies 0.0.0.0/0": "covers every address",
        "http.address nowhere": "not an IP address",
    }.items():
        status, text = typed(f"config set {line}")
        assert (status, cause in text, file.read_bytes()) == (1, True, before), text


def test_it_mends_a_setting_that_stops_the_hub(hub, typed, said):
    hub.configure("[capture]\ndays = 0")
    assert "`capture.days` is wrong" in typed("list")[1]
    said("config set capture.days 1")
    said("list")
    hub.configure("[capture")
    assert "not valid TOML" in typed("config set capture.days 1")[1]


def test_no_secret_is_printed(hub, typed, file):
    token = secrets.github_token()
    url = "https://llm.invalid/v1?code=swordfish"
    hub.configure(f'[scrub]\nallow = ["swordfish", "{token}"]\n[distil]\nkey_env = "{token}"\nurl = "{url}"')
    for line in (
        *("list", "list --json", "get scrub.allow", "get distil.key_env --json", "get distil.url"),
        *(f"get {token}", f"set capture.days {token}", f"set scrub.actions.{token} allow"),
        *("set scrub.allow swordfish", f"set distil.key_file {token}"),
    ):
        text = typed(f"config {line}")[1]
        assert token not in text and "swordfish" not in text, line
    assert "key_file" not in file.read_text()


def test_it_says_when_a_value_is_not_yet_in_force(said):
    assert "`hub stop`" in said("config set log.format json")
    assert "Note" not in said("config set http.requests_per_minute 10")
    for line in ("set http.port 7400", "get http.port", "list"):
        assert "HUB_PORT=0 overrides" in said(f"config {line}", HUB_PORT="0")


def test_an_agents_shell_cannot_widen_its_rights(hub, typed, said, file):
    said("config set backup.keep 9", **CURSOR)
    before = file.read_bytes()
    for line in (
        "PERMISSIONS.shell owner",
        "scrub.actions.email allow",
        "http.lan true",
        "distil.program sh",
    ):
        assert "Ask the user" in typed(f"config set {line}", **CURSOR)[1]
    hub.grant("cursor", "propose")
    for line in ("config set backup.keep 1", "config list", "start --model none"):
        assert "Ask the user" in typed(line, **CURSOR)[1]
    assert file.read_bytes() == before
    said("config set permissions.shell owner")
    said("config set http.lan false", **CURSOR)
