import re
from pathlib import Path
from unicodedata import normalize

import pytest

from hub.errors import InvalidInput
from hub.scrub import Scrubber

RULE = """
# Clé interne
[[rule]]
kind = "acme-token"
pattern = 'acme_[0-9a-f]{12}'
match = ["acme_<<hex:12>>"]
no_match = ["acme_token"]
"""
TOKEN = "acme_0123456789ab"
MANUAL = Path(__file__).parents[2] / "docs" / "scrubbing.md"


def load(folder, text, encoding="utf-8", **settings):
    (folder / "mine.toml").write_bytes(text.encode(encoding))
    return Scrubber.load(str(folder), **settings)


def rule(pattern, example):
    return f"[[rule]]\nkind = 'mine'\npattern = '{pattern}'\nmatch = '{example}'\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_rule_file_reads_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "._mine.toml").write_bytes(b"\x00\x05\x16\x07")
    scrubber = load(tmp_path, RULE.replace("\n", newline), encoding, actions={"acme-token": "refuse"})
    result = scrubber.scrub(f"é\ud800😀 {TOKEN} ann@example.com")
    assert result.text == "é\ud800😀 [REDACTED:acme-token] [REDACTED:email]"
    assert result.findings == (("acme-token", "refuse"), ("email", "redact"))


def test_a_missing_folder_holds_no_rules(tmp_path):
    assert Scrubber.load(str(tmp_path / "none")).kinds == Scrubber.load().kinds


def test_a_rule_file_can_hold_an_allow_list(tmp_path):
    assert load(tmp_path, 'allow = ["*@example.com"]').scrub("ann@example.com").findings == ()


def test_a_rule_can_keep_its_lead_and_never_rematches_a_marker(tmp_path):
    scrubber = load(tmp_path, rule("door code: (?P<secret>.+)", "door code: 1") + rule("(?i)mine|red", "red"))
    result = scrubber.scrub("door code: 4711\nred")
    assert result.text == "door code: [REDACTED:mine]\n[REDACTED:mine]"
    assert scrubber.scrub(result.text) == (result.text, ())


def test_a_rule_never_cuts_a_marker_in_two(tmp_path):
    scrubber = load(tmp_path, rule("..vault..", "a vault b"))
    assert scrubber.scrub("<[REDACTED:email]vault[REDACTED:email]>").text == "<[REDACTED:mine]>"


def test_a_pattern_that_would_backtrack_finishes(tmp_path):
    scrubber = load(tmp_path, rule("(a+)+b", "aab"))
    assert scrubber.scrub("a" * 100_000 + " ab").text.endswith("a [REDACTED:mine]")


def test_every_one_of_many_matches_is_found(tmp_path):
    scrubber = load(tmp_path, rule(r"\bK-\d+\b", "K-1"))
    text = "".join(f"é K-{number} xK-1 " for number in range(3000))
    assert scrubber.scrub(text).text == "é [REDACTED:mine] xK-1 " * 3000


def test_long_matches_are_whole_among_many(tmp_path):
    scrubber = load(tmp_path, rule("(?s)<<.*?>>", "<< >>"))
    assert (
        scrubber.scrub("<<a>> " * 300 + f"<<{'b' * 5000}>>").text
        == "[REDACTED:mine] " * 300 + "[REDACTED:mine]"
    )


def test_text_that_never_settles_is_dropped_whole(tmp_path):
    scrubber = load(tmp_path, rule(r"\bq", "q"))
    assert scrubber.scrub("q" * 50).text == "[REDACTED:mine]"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{12}'", "{13}'", "misses its `match` example 1"),
        ('"acme_token"', f'"{TOKEN}"', "matches its `no_match` example 1"),
        ("acme_[", f"({TOKEN}[", "RE2 cannot read"),
        ("acme_[", "(?<!x)acme_[", "RE2 cannot read"),
        ("{12}'", "{12}|'", "matches empty text"),
        ("pattern", "patern", "Did you mean pattern"),
        ('match = ["acme_<<hex:12>>"]', "", "needs a `match`"),
        ("hex:12", "hexx:12", "unknown alphabet"),
        ("no_match", "keywords = ['other']\nno_match", "misses its `match`"),
        ("no_match", "keywords = [1]\nno_match", "list of strings"),
        ("no_match", "group = ['pii']\nno_match", "one of secret, pii"),
        ("no_match", "check = 'eval'\nno_match", "one of filled"),
    ],
)
def test_a_bad_rule_is_named_and_not_quoted(tmp_path, capfd, old, new, cause):
    with pytest.raises(InvalidInput, match=cause) as caught:
        load(tmp_path, RULE.replace(old, new, 1))
    assert f"Rule 1 (acme-token) in {tmp_path / 'mine.toml'}" in str(caught.value)
    assert TOKEN not in str(caught.value) + capfd.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[rule]\n", "not valid TOML"),
        ("[rule]\nkind = 'a'", "may hold only"),
        ("[[rules]]\nkind = 'a'", "may hold only"),
        ("[[rule]]\nkind = 'Has Spaces'", "needs a `kind`"),
        ("allow = 'ann@example.com'", "list of strings"),
        ("allow = ['*']", "allows everything"),
        ("# é", "not UTF-8"),
        pytest.param("#" * 1_100_000, "larger than", id="large"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, cause):
    with pytest.raises(InvalidInput, match=cause) as caught:
        load(tmp_path, text, "latin-1")
    assert "mine.toml" in caught.value.message


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"preset": "strickt"}, "Did you mean strict"),
        ({"actions": {"emails": "allow"}}, "Did you mean email"),
        ({"actions": {"email": "refus"}}, "Did you mean refuse"),
        ({"actions": {"email": False}}, "redact, refuse, allow"),
        ({"actions": "refuse"}, "must be a table"),
        ({"allow": "ann@example.com"}, "list of strings"),
    ],
)
def test_a_bad_setting_gets_a_suggestion(settings, cause):
    with pytest.raises(InvalidInput, match=cause):
        Scrubber.load(**settings)


@pytest.mark.parametrize("saved", ["NFC", "NFD"])
@pytest.mark.parametrize("written", ["NFC", "NFD"])
def test_a_scrub_rule_matches_an_accent_however_it_is_encoded(scratch, saved, written):
    rule = "[[rule]]\nkind = 'client'\npattern = 'Müller [0-9é]+'\nkeywords = 'müller'\nmatch = 'Müller 1'"
    (scratch / "mine.toml").write_text(normalize(saved, rule), encoding="utf-8")
    text = normalize(written, "Ask Müller 12, not Muller 12")
    assert Scrubber.load(str(scratch)).scrub(text).text == "Ask [REDACTED:client], not Muller 12"


def test_the_manual_lists_every_kind_and_its_rule_loads(tmp_path):
    manual = MANUAL.read_text(encoding="utf-8")
    assert [kind for kind in Scrubber.load(preset="strict").kinds if f"`{kind}`" not in manual] == []
    (example,) = [block for block in re.findall(r"```toml\n(.*?)```", manual, re.S) if "[[rule]]" in block]
    assert "acme-token" in load(tmp_path, example).kinds
