"""Scrubs the users' text in one of the hub's own records: a request, an entry's body, an event or a view.

A value is the hub's only if both its field's name and its form say so. All else is users' text, so a
field that is missing here is scrubbed needlessly, and never leaks.
"""

import re
from collections.abc import Callable, Container, Mapping
from typing import Any

from hub import vocabulary
from hub.scrub.scrubber import Finding, Scrubber

Json = dict[str, Any]
# Says of a field's name and value that it is a key, such as an agent's name that permissions follow.
IsKey = Callable[[str, Any], bool]


def _words(*words: str) -> str:
    return "|".join(map(re.escape, words))


_ID = "[0-9a-f]{4,64}"
_FORMS = {
    "id ids to from saw superseded_by supersedes commit root": _ID,
    "event": f"{_ID}|prompt|reply|shell|tool|commit",
    "at created_at updated_at expires_at valid_from valid_to indexed_at modified_at": (
        r"\d{4}-\d\d-\d\d(?:[T ][\d:.]{5,18}(?:Z|[+-][\d:]{4,5})?)?"
    ),
    "type": _words(*vocabulary.TYPES, *vocabulary.MANAGED_TYPES),
    "source": _words(*vocabulary.SOURCES),
    "permanence": _words(*vocabulary.PERMANENCE),
    "level local token": _words(*vocabulary.LEVELS),
    "relation": _words(*vocabulary.RELATIONS),
    "domain name parent": _words(vocabulary.DEFAULT_DOMAIN),
    "agent created_by edited_by": _words(vocabulary.OWNER),
    "origin": "a captured session(?:, by an LLM)?|a Claude Code transcript|pasted text",
    "kind": _words(*vocabulary.PROGRESS_KINDS)
    + "|prompt|start|shell|tool|reply|commit|compact|stop|save|confirm|flag|repeat|useful|file|outside"
    + "|session",
    # No request or body has a free `action`: it is the word for what an entry did.
    "action": "[a-z]{5,10}",
    "channel": "cli|stdio|http|hook|import|sync|dashboard|peer",
    "auth": "owner|launch|token",
    "via": _words(*vocabulary.WAYS.values()),
    "status": "created|updated|unchanged|proposed|preview|indexed|failed",
    "state": "current|old|unchecked|changed|renamed|gone",
    "how": "file|earlier_name|commit|same_commit|after_commit",
}
_OWN = {name: re.compile(form) for names, form in _FORMS.items() for name in names.split()}
# These hold further records of the hub's.
_NESTED = {
    "conflicts",
    "changed_files",
    "changes",
    "evidence",
    "links",
    "results",
    "skipped",
    "files",
    "sections",
    "defaults",
    "rule",
}
# These map ids, or users' names for things, to ids and files' fingerprints.
_MAPS = {"anchors", "sources", "ids"}
_MAPPED = re.compile(r"[0-9a-f]{32}|<(?:[0-9a-f]{12}|\d+ bytes|absent|folder)>")
# The fields that the hub itself keeps in the `data` of a memory of each type.
_DATA = {
    "checkpoint": ("goal", "done", "next", "blockers", "files"),
    "progress": ("kind", "url"),
    "error_pattern": ("command", "error", "fix", "signature"),
    "document": ("location", "source_system", "modified_at"),
}


def is_own(name: str, value: Any) -> bool:
    if isinstance(value, str):
        return not value or (name in _OWN and _OWN[name].fullmatch(value) is not None)
    if isinstance(value, list | tuple):
        return all(isinstance(one, str) and is_own(name, one) for one in value)
    return not isinstance(value, Mapping)


def scrub(
    scrubber: Scrubber,
    record: Mapping[str, Any],
    is_key: IsKey = lambda name, value: False,
    names: Container[str] | None = None,
) -> tuple[Json, tuple[Finding, ...]]:
    """A scrubbed copy. `names` are the hub's fields in a record that may hold others, which are text."""
    clean: Json = {}
    texts: Json = {}
    findings: list[Finding] = []

    def part(scrubbed: tuple[Any, tuple[Finding, ...]]) -> Any:
        findings.extend(scrubbed[1])
        return scrubbed[0]

    def mapped(value: Any) -> Any:
        is_ours = isinstance(value, str) and _MAPPED.fullmatch(value)
        return value if is_ours else part(scrubber.scrub_json(value))

    for name, value in record.items():
        # Where there may be others' fields, the hub keeps no whole numbers, and one may be a PIN.
        if names is not None and (name not in names or type(value) is int):
            texts[name] = value
        elif is_own(name, value) or is_key(name, value):
            clean[name] = value
        elif name in _MAPS and isinstance(value, Mapping):
            clean[name] = {mapped(key): mapped(one) for key, one in value.items()}
        elif name == "data" and isinstance(value, Mapping) and (own := _DATA.get(str(record.get("type")))):
            clean[name] = part(scrub(scrubber, value, names=own))
        elif names is None and name in _NESTED and isinstance(value, Mapping):
            clean[name] = part(scrub(scrubber, value, is_key))
        elif names is None and name in _NESTED and isinstance(value, list | tuple) and _are_records(value):
            clean[name] = [part(scrub(scrubber, one, is_key)) for one in value]
        else:
            texts[name] = value
    # The texts go together and under their names, since one may say that another is a secret.
    ours = [name for name in texts if names is None or name in names]
    blanks = {name: " " * number for number, name in enumerate(ours) if scrubber.scrub(name).findings}
    scrubbed = part(scrubber.scrub_json({blanks.get(name, name): value for name, value in texts.items()}))
    now = {name: name if name in ours else key for name, key in zip(texts, scrubbed, strict=True)}
    clean |= zip(now.values(), scrubbed.values(), strict=True)
    return {now.get(name, name): clean[now.get(name, name)] for name in record}, tuple(findings)


def _are_records(items: Any) -> bool:
    return all(isinstance(one, Mapping) for one in items)
