"""Reads rule files. Errors name the file and the rule, and quote neither patterns nor examples."""

import os
import re
from functools import cache
from typing import Any
from unicodedata import normalize

from hub.errors import InvalidInput
from hub.scrub import labels
from hub.scrub.keywords import Keywords
from hub.scrub.rules import Rule, UserRule
from hub.text import textfile

GROUPS = ("secret", "pii", "private")
PRESETS = ("default", "strict")
_LISTS = ("pattern", "keywords", "context", "match", "no_match")
_WORDS = ("kind", "group", "check", "preset")
# A letter with its accents, or else a part of a pattern in which a group cannot stand for one.
_LETTER = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\.|\(\?P?<\w+>|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]]|(?!))*+\]?"
    r"|([^\W\d_][\u0300-\u036f\u3099\u309a]*)",
    re.DOTALL,
)
_USER_CHECKS = ("filled", "luhn", "password", "random")
_HINT = "The format of rule files is in docs/scrubbing.md."


@cache
def read_shipped(folder: str) -> tuple[Rule, ...]:
    """These are checked by the test suite, so that loading stays quick."""
    rules = []
    for path in _files(folder):
        table = textfile.read_toml(path)
        parts = table.get("parts", {})
        for entry in table["rule"]:
            fields = table.get("defaults", {}) | entry
            patterns = [_fill(pattern, parts) for pattern in _listed(fields.pop("pattern", []))]
            if "keywords" not in fields:
                fields["keywords"] = labels.ENGLISH[fields["kind"]] + labels.FOREIGN[fields["kind"]]
            rules.append(Rule(patterns=patterns, **fields))
    if not rules:
        raise InvalidInput(f"The shipped scrub rules are missing from {folder}.", "Reinstall hub.")
    return tuple(rules)


def read_own(folder: str) -> tuple[list[Rule], list[str]]:
    """The user's rules, each proved by its examples, and their allow-list entries."""
    rules: list[Rule] = []
    allow: list[str] = []
    for path in _files(folder):
        table = textfile.read_toml(path)
        entries = table.pop("rule", [])
        allowed = table.pop("allow", [])
        if table or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise InvalidInput(f"{path} may hold only [[rule]] tables and an `allow` list.", _HINT)
        allow += allow_list(allowed, f"`allow` in {path}")
        for number, entry in enumerate(entries, 1):
            try:
                rules.append(_own_rule(entry))
            except ValueError as error:
                name = f" ({entry['kind']})" if _is_kind(entry.get("kind")) else ""
                raise InvalidInput(f"Rule {number}{name} in {path} {error}.", _HINT) from None
    return rules, allow


def allow_list(entries: object, where: str) -> list[str]:
    if not isinstance(entries, list | tuple) or not all(isinstance(entry, str) for entry in entries):
        raise InvalidInput(f"{where} must be a list of strings.", 'For example: allow = ["*@example.com"]')
    if not all(entry.strip("* ") for entry in entries):
        raise InvalidInput(
            f"{where} has an entry that is empty or allows everything.",
            'Remove it. To keep a whole kind, set it to "allow" under [scrub.actions].',
        )
    return [entry.strip() for entry in entries]


def suggestion(word: object, choices: list[str] | tuple[str, ...]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(str(word).lower(), choices, 1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(choices)}."


def _files(folder: str) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InvalidInput(
            f"Cannot read the rule folder {folder}: {error.strerror}.", "Make it a folder that you can read."
        ) from None
    # Editors and macOS leave hidden companions beside a file.
    return [os.path.join(folder, name) for name in names if name.lower().endswith(".toml") and name[0] != "."]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _fill(pattern: str, parts: dict[str, str]) -> str:
    return re.sub(r"\{\{(\w+)\}\}", lambda name: _fill(parts[name[1]], parts), pattern)


def _is_kind(kind: object) -> bool:
    return isinstance(kind, str) and re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", kind) is not None


def _spellings(text: str) -> list[str]:
    """An accented letter is one character or several, and looks the same either way."""
    return list(dict.fromkeys([text, normalize("NFC", text), normalize("NFD", text)]))


def _any_spelling(part: re.Match[str]) -> str:
    spellings = _spellings(part[1] or "")
    return f"(?:{'|'.join(spellings)})" if len(spellings) > 1 else part[0]


def _own_rule(entry: dict[str, Any]) -> Rule:
    fields: dict[str, Any] = {"group": "secret"}
    for name, value in entry.items():
        if name in _LISTS:
            value = _listed(value)
            if not isinstance(value, list) or not all(isinstance(item, str) and item for item in value):
                raise ValueError(f"needs `{name}` to be a string or a list of strings, none of them empty")
        elif name not in _WORDS:
            raise ValueError(f"has an unknown field `{name}`. {suggestion(name, _WORDS + _LISTS)[:-1]}")
        fields[name] = value
    if not _is_kind(fields.get("kind")) or fields["kind"] in GROUPS:
        raise ValueError(
            "needs a `kind` of up to 40 lower-case letters, digits and hyphens, not a group's name"
        )
    for name in ("pattern", "match"):
        if not fields.get(name):
            raise ValueError(f"needs a `{name}`")
    for name, choices in (("group", GROUPS), ("preset", PRESETS), ("check", _USER_CHECKS)):
        if name in fields and fields[name] not in choices:
            raise ValueError(f"needs `{name}` to be one of {', '.join(choices)}")
    if any(len(word) > 100 for word in fields.get("keywords", ())):
        raise ValueError("has a keyword of more than 100 characters")
    for name in fields.keys() & {"keywords", "context"}:
        fields[name] = [spelling for word in fields[name] for spelling in _spellings(word)]
    patterns = [_LETTER.sub(_any_spelling, pattern) for pattern in fields.pop("pattern")]
    rule = UserRule(patterns=patterns, **fields)
    if any(pattern.search("") for pattern in rule.compiled):
        raise ValueError("has a pattern that matches empty text")
    prove(rule)
    return rule


def prove(rule: Rule) -> None:
    """Raises ValueError unless the rule, taken alone, agrees with each of its examples."""
    from hub.scrub.examples import expand

    keywords = Keywords([rule.keywords]) if rule.keywords else None
    for name, templates in (("match", rule.match), ("no_match", rule.no_match)):
        for number, template in enumerate(templates, 1):
            text = expand(template)
            places = keywords.places(text).get(0, []) if keywords else [0]
            if bool(places and any(rule.spans(text, places, lambda: None))) != (name == "match"):
                verb = "misses" if name == "match" else "matches"
                raise ValueError(f"{verb} its `{name}` example {number}")
