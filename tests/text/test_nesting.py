"""Settings that are nested too deeply are refused by each of their readers."""

import pytest

from hub.errors import InvalidInput
from hub.home import config
from hub.scrub import Scrubber
from hub.sessions import spool
from hub.setup.install.document import Document

DEEP_TOML = ["a = " + "[" * 5000, "a." * 5000 + "a = 1", "a = " + "[" * 40 + "]" * 40]


@pytest.mark.parametrize("text", DEEP_TOML, ids=["list", "key", "valid"])
def test_each_reader_of_toml_bounds_its_nesting(scratch, text):
    (scratch / config.FILE).write_text(text)
    readers = (config.load, spool._settings, Scrubber.load, lambda _: Document("a.toml", text.encode()))
    for reader in readers:
        with pytest.raises(InvalidInput, match="nested more than 32 deep"):
            reader(str(scratch))


@pytest.mark.hosted
def test_a_deep_preset_is_refused(machine):
    (machine.home / "mine.toml").write_text(DEEP_TOML[1])
    assert "nested more than 32 deep" in machine.error("permissions", "apply", "mine.toml")


def test_a_clients_json_that_is_too_deep_to_edit_is_refused_when_read():
    with pytest.raises(InvalidInput, match="too deeply"):
        Document("mcp.json", b'{"a":' * 500 + b"1" + b"}" * 500)
