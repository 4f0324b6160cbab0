"""Runs the rules over a text, settles overlaps and writes the markers."""

import copy
import os
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from hub.errors import InvalidInput
from hub.home.paths import shipped
from hub.scrub import labels
from hub.scrub.decoding import Decoded, may_hide
from hub.scrub.hit import MASK
from hub.scrub.keywords import Keywords
from hub.scrub.rule_files import GROUPS, PRESETS, allow_list, read_own, read_shipped, suggestion
from hub.scrub.rules import Rule

ACTIONS = ("redact", "refuse", "allow")
_MARKER = re.compile(r"\[REDACTED:([a-z0-9_-]{1,40})\]")
# Of CPU time, for what one request brings. Notes take a tenth of a second for a million characters.
MAX_SECONDS = 5
_PASSES = 8
_DEEPEST = 200
_LONGEST_KEY = 80
_LONGEST_SCHEME = 16  # Such as `Bearer `, between the start of a value and the secret in it.
_LONGEST_COMMAND = 1500
_LONGEST_PRINTED = 10_000
_OUTPUTS = ("output", "stdout")
_PROBE = "Zq7" * 8
_QUOTABLE = str.maketrans('"\\\r\n', "'|  ")


class Finding(NamedTuple):
    kind: str
    action: str


class Scrubbed(NamedTuple):
    text: str
    findings: tuple[Finding, ...]


class _Span(NamedTuple):
    start: int
    end: int
    rule: Rule


class Scrubber:
    """Immutable, and safe to share between threads."""

    def __init__(self, rules: Sequence[Rule], actions: Mapping[str, str], allow: Sequence[str]) -> None:
        self.rules = tuple(rules)
        self.kinds = frozenset(rule.kind for rule in rules)
        self._actions = {rule: actions.get(rule.kind) or actions.get(rule.group, "redact") for rule in rules}
        self._keywords = Keywords([rule.keywords for rule in rules])
        self._always = [number for number, rule in enumerate(rules) if not rule.keywords]
        self._allow = re.compile("|".join(map(_wildcard, allow)), re.I | re.S) if allow else None
        self._deadline: float | None = None

    @classmethod
    def load(
        cls,
        folder: str | None = None,
        *,
        preset: str = "default",
        actions: Mapping[str, str] | None = None,
        allow: Sequence[str] = (),
    ) -> Self:
        """The shipped rules, and the user's from `folder` if it exists."""
        if preset not in PRESETS:
            raise InvalidInput(f"There is no scrub preset {preset!r}.", suggestion(preset, PRESETS))
        own, own_allow = read_own(folder) if folder else ([], [])
        rules = [*own, *read_shipped(os.path.join(shipped("policies"), "scrub"))]
        actions = actions or {}
        if not isinstance(actions, Mapping):
            raise InvalidInput("[scrub.actions] must be a table.", 'For example: email = "allow"')
        names = sorted({*GROUPS, *(rule.kind for rule in rules)})
        for name, action in actions.items():
            if name not in names:
                raise InvalidInput(
                    f"[scrub.actions] names an unknown kind, {name!r}.", suggestion(name, names)
                )
            if action not in ACTIONS:
                raise InvalidInput(
                    f"[scrub.actions] gives {name} an unknown action, {action!r}.",
                    suggestion(action, ACTIONS),
                )
        # Giving a kind an action turns it on, whatever the preset.
        rules = [rule for rule in rules if rule.preset in ("default", preset) or rule.kind in actions]
        return cls(rules, actions, allow_list(allow, "[scrub] allow") + own_allow)

    def within(self, seconds: float = MAX_SECONDS) -> Self:
        """One for this thread, which refuses its input once that much CPU time has passed."""
        limited = copy.copy(self)
        limited._deadline = time.thread_time() + seconds
        return limited

    def _check_time(self) -> None:
        if self._deadline is not None and time.thread_time() > self._deadline:
            raise InvalidInput(
                f"The text takes over {MAX_SECONDS} s to check for secrets: too much of it looks like one.",
                "Split it, or leave out long lists of keys and numbers.",
            )

    def scrub(self, text: str) -> Scrubbed:
        """Replaces what is to be redacted or refused, with a finding for each."""
        if self._always or may_hide(text) or self._keywords.occur(text):
            return self._scrub(text, "")
        return Scrubbed(text, ())

    def scrub_json(self, value: Any) -> tuple[Any, tuple[Finding, ...]]:
        """A scrubbed copy. A key is scrubbed too, and is read as the name of its value."""
        findings: list[Finding] = []
        return self._walk(value, "", findings, 0), tuple(findings)

    def _walk(self, value: Any, name: str, findings: list[Finding], depth: int, command: str = "") -> Any:
        if isinstance(value, str) or (isinstance(value, int) and 999 < value < 10**40):
            text, found = self._scrub(str(value), name, command) if name else self.scrub(str(value))
            findings += found
            return text if found else value
        if depth > _DEEPEST:
            raise InvalidInput(f"The value is nested more than {_DEEPEST} levels deep.", "Flatten it.")
        if isinstance(value, list | tuple):
            items = [self._walk(item, name, findings, depth + 1) for item in value]
            return items if isinstance(value, list) else tuple(items)
        if not isinstance(value, Mapping):
            return value
        scrubbed = {}
        repeats = 1
        for key, item in value.items():
            clean = label = self._walk(key, "", findings, depth + 1)
            while clean != key and (label in scrubbed or label in value):  # Two keys became one marker.
                repeats += 1
                label = f"{clean} ({repeats})"
            context = self._name_of_value(value, name) if labels.field(key) in labels.VALUE_FIELDS else key
            context = context[-_LONGEST_KEY:] if isinstance(context, str) else ""
            ran = value.get("command") if key in _OUTPUTS else None
            scrubbed[label] = self._walk(
                item, context, findings, depth + 1, ran if isinstance(ran, str) else ""
            )
        return scrubbed

    def _name_of_value(self, record: Mapping[Any, Any], parent: str) -> str:
        """As in {"name": "DB_PASSWORD", "value": ...} and {"password": {"value": ...}}."""
        fields = {labels.field(key): item for key, item in record.items()}
        said = [item for key in labels.NAME_FIELDS if isinstance(item := fields.get(key), str)] + [parent]
        # The rules themselves say which names tell of a secret.
        telling = (name for name in said if self._named_spans(_PROBE, name[-_LONGEST_KEY:]))
        declared = any(labels.declares_secret(key, item) for key, item in record.items())
        name = next(telling, "password" if declared else said[0])
        return name or "value"

    def _scrub(self, text: str, name: str, command: str = "") -> Scrubbed:
        findings: list[Finding] = []
        # A marker makes new word edges, which can uncover another secret. So go on until nothing is found.
        for _ in range(_PASSES):
            spans = self._spans(text)
            if name:
                spans += self._named_spans(text, name)
            if command:
                spans += self._printed_spans(text, command)
            if not spans or not (spans := self._settle(spans)):
                return Scrubbed(text, tuple(findings))
            text = self._redact(text, spans, findings)
        # Only text built for the purpose gets here. Keeping any of it could leak.
        return Scrubbed(f"[REDACTED:{findings[-1].kind}]", tuple(findings))

    def _named_spans(self, text: str, name: str) -> list[_Span]:
        """What shows only once the value is written out as `name="value"`."""
        is_number = len(text) < 40 and text[-1:].isdigit()
        if not (self._always or is_number or self._keywords.occur(name)):
            return []
        lead = len(name) + 2
        return [
            _Span(start - lead, min(end - lead, len(text)), rule)
            for start, end, rule in self._spans(f'{name}="{text.rstrip().translate(_QUOTABLE)}"')
            if lead <= start < lead + min(len(text), _LONGEST_SCHEME)
        ]

    def _printed_spans(self, output: str, command: str) -> list[_Span]:
        """What shows only once the output stands under its command, as in a terminal."""
        line = f"$ {' '.join(command[-_LONGEST_COMMAND:].split())}\n"
        if len(output) > _LONGEST_PRINTED or not self._keywords.occur(line):
            return []
        return [
            _Span(start - len(line), end - len(line), rule)
            for start, end, rule in self._spans(line + output)
            if start >= len(line)
        ]

    def _spans(self, text: str) -> list[_Span]:
        if "[REDACTED:" in text:
            # Only known kinds, or a made-up marker could carry a secret through.
            text = _MARKER.sub(lambda m: MASK * len(m[0]) if m[1] in self.kinds else m[0], text)
        spans = self._search(text)
        if may_hide(text) and (decoded := Decoded(text)).text != text:
            hidden = [
                _Span(*decoded.source_span(start, end), rule)
                for start, end, rule in self._search(decoded.text)
            ]
            # The plain reading takes the escape's `n` for part of a name in `\nann@example.com`, and for a
            # whole one in `\n@pytest.fixture`.
            ends = {span.end for span in hidden}
            spans = hidden + [
                span
                for span in spans
                if not (decoded.splits_escape(span.start) and (span.end in ends or span.rule.group == "pii"))
            ]
        return spans

    def _search(self, text: str) -> list[_Span]:
        places = self._keywords.places(text)
        for number in self._always:
            places[number] = []
        spans = []
        for number in sorted(places):
            rule = self.rules[number]
            self._check_time()
            for start, end in rule.spans(text, places[number], self._check_time):
                if not (self._allow and self._allow.fullmatch(text, start, end)):
                    spans.append(_Span(start, end, rule))
        return spans

    def _settle(self, spans: list[_Span]) -> list[_Span]:
        """The spans to remove, in order. A specific rule decides for a generic one that it covers."""
        spans.sort(key=lambda span: (span.start, -span.end, span.rule.generic))
        covered = dict.fromkeys(GROUPS, 0)
        kept = []
        for span in spans:
            if not span.rule.generic:
                covered[span.rule.group] = max(covered[span.rule.group], span.end)
            elif span.end <= covered[span.rule.group]:
                continue
            if self._actions[span.rule] != "allow":
                kept.append(span)
        return kept

    def _redact(self, text: str, spans: list[_Span], findings: list[Finding]) -> str:
        pieces: list[str] = []
        done = 0
        reported: set[Finding] = set()
        for start, end, rule in spans:
            finding = Finding(rule.kind, self._actions[rule])
            if start >= done:
                pieces += text[done:start], f"[REDACTED:{rule.kind}]"
                findings.append(finding)
                reported = {finding}
            elif finding.action == "refuse" and finding not in reported:  # An overlap hides no refusal.
                findings.append(finding)
                reported.add(finding)
            done = max(done, end)
        return "".join(pieces) + text[done:]


def _wildcard(entry: str) -> str:
    """Only `*` is special. The atomic groups keep several of them from backtracking."""
    first, *rest = map(re.escape, entry.split("*"))
    if not rest:
        return first
    return first + "".join(f"(?>.*?{piece})" for piece in rest[:-1]) + f".*{rest[-1]}"
