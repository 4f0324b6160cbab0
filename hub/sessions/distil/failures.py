"""A specific error, a step that changed something, and the same command then succeeding."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hub.sessions.distil import steps
from hub.sessions.distil.candidate import Candidate, Quote, clip
from hub.sessions.events import Event
from hub.sessions.signatures import error_line, error_signature, looks_failed

# With more changes between the two runs, nobody can tell which was the fix.
_MOST_STEPS = 3
# A failure is given up on after this many events.
_PATIENCE = 60
_LONGEST_COMMAND = 200

_HIDES_FAILURE = re.compile(r"\|\||;\s*(?:true|echo|exit)\b|--(?:no-verify|dry-run|help|version)\b")
# A slip in code that is being written. Once mended, it does not come back.
_IN_THE_CODE = re.compile(
    r"(?i)assert|\bexpected\b|(?:Syntax|Indentation|Name|Type|Attribute|Reference|Index|Value"
    r"|UnboundLocal)Error|error TS\d+|error\[E\d+\]|\.\w+[:(]\d+[:,)]|^FAILED |--- FAIL|\b[EFW]\d{3}\b"
)
# Git says what to do about these itself.
_EVERYDAY = re.compile(r"(?i)failed to push|\[rejected\]|would be overwritten|unstaged changes|no upstream")
_FEWER_TESTS = re.compile(r"-[kmt]$|--?(?:deselect|ignore|skip|exclude|grep|filter|run|only|test)")
_MORE_OUTPUT = re.compile(r"-[vqsx]+|--(?:verbose|quiet|silent|debug|tb|no-header|colou?r|reporter)\S*")


@dataclass
class _Failure:
    event: Event
    signature: str
    position: int
    changes: list[Event] = field(default_factory=list)
    # What was done before a run that failed in the same way.
    in_vain: list[Event] = field(default_factory=list)
    # Another error has taken its place, so its changes are complete.
    passed: bool = False


def read(events: Sequence[Event]) -> Iterator[Candidate]:
    unsolved: list[_Failure] = []
    at_hand = {file for event in events for file in steps.edited(event)}
    for position, event in enumerate(events):
        unsolved = [
            one
            for one in unsolved
            if position - one.position <= _PATIENCE and one.event.project == event.project
        ]
        is_shell = event.kind == "shell"
        has_failed = is_shell and looks_failed(event.output, event.command, event.failed)
        if not (unsolved or has_failed):
            continue
        reruns = [one for one in unsolved if is_shell and _is_rerun(one.event.command, event.command)]
        effect = steps.effect(event)
        if has_failed and effect != "look":
            signature = error_signature(event.output)
            again = next((one for one in reruns if one.signature == signature), None)
            # With no signature, it may be the same error still.
            unsolved = [one for one in unsolved if one is not again and (signature or one not in reruns)]
            for one in reruns:
                one.passed = True
            if signature:
                in_vain = [*again.in_vain, *again.changes] if again else []
                unsolved.append(_Failure(event, signature, position, in_vain=in_vain))
            continue
        ended = reruns if steps.shows_success(event) else []
        yield from filter(None, (_candidate(one, event, at_hand) for one in ended))
        # An event names the file that was edited, but not the change, which may have been the fix.
        is_blurred = effect == "unknown" and not any(
            _is_rerun(event.command, one.event.command) for one in reruns
        )
        unsolved = [one for one in unsolved if one not in ended and (one.passed or not is_blurred)]
        for one in unsolved:
            one.changes += [event] if effect == "change" and not one.passed and one not in reruns else []


def _is_rerun(failed: str, later: str) -> bool:
    """The same words in the same order, perhaps with a flag, a variable or another command added."""
    words = iter(steps.plain(later).split())
    return all(word in words for word in steps.plain(failed).split()) and not (
        _HIDES_FAILURE.search(later) and not _HIDES_FAILURE.search(failed)
    )


def _code(command: str) -> str:
    return f"`{clip(steps.plain(command), _LONGEST_COMMAND)}`"


def _described(changes: Sequence[Event]) -> list[str]:
    return list(dict.fromkeys(f"run {_code(one.command)}" for one in changes))


def _fixes(failure: _Failure, success: Event) -> list[str]:
    before, after = steps.plain(failure.event.command), steps.plain(success.command)
    fixes = _described(failure.changes)
    added = [
        word for word in after.split() if word not in before.split() and not _MORE_OUTPUT.fullmatch(word)
    ]
    if any(map(_FEWER_TESTS.match, added)):
        return []
    if failure.passed or not added:
        return fixes
    if first := re.match(rf"(.+?) ?(?:&&|;) {re.escape(before)}$", after):
        effect = steps.effect_of(first[1])
        return [] if effect == "unknown" else fixes + [f"run {_code(first[1])}"] * (effect == "change")
    is_narrowed = after.startswith(before) and not any(re.match(r"-|\w+=", word) for word in added)
    # After other changes, the new form may not have been needed.
    if fixes or is_narrowed or re.search("[&;|]", "".join(added)):
        return []
    return [f"run it as {_code(success.command)}"]


def _candidate(failure: _Failure, success: Event, at_hand: set[str]) -> Candidate | None:
    failed, error = failure.event, error_line(failure.event.output)
    if _IN_THE_CODE.search(error) or _EVERYDAY.search(error):
        return None
    fixes = list(dict.fromkeys(_fixes(failure, success)))
    commands = [one.command for one in (failed, *failure.changes, success)]
    if not 0 < len(fixes) <= _MOST_STEPS or not all(map(_can_be_repeated, commands)):
        return None
    fix = ", then ".join(fixes)
    # Run on a file that the session wrote, it mends that day's work alone.
    if any(file in fix and file not in failed.command for file in at_hand if "/" in file):
        return None
    in_vain = _described(failure.in_vain)[-_MOST_STEPS:]
    quoted = error.replace('"', "'")
    return Candidate(
        f'{_code(failed.command)} failed with the tool output "{quoted}". The fix that worked: {fix}.',
        "error_pattern",
        (
            Quote(failed, f"$ {clip(failed.command, _LONGEST_COMMAND)}\n{error}"),
            *(Quote(one, _described([one])[0]) for one in failure.changes[-_MOST_STEPS:]),
            Quote(success, f"$ {clip(success.command, _LONGEST_COMMAND)}\n(succeeded)"),
        ),
        detail=f"Tried first, and not enough alone: {'; '.join(in_vain)}." if in_vain else "",
        data={
            "command": clip(failed.command, _LONGEST_COMMAND),
            "error": error,
            "fix": fix,
            "signature": failure.signature,
        },
    )


def _can_be_repeated(command: str) -> bool:
    return len(steps.plain(command)) <= _LONGEST_COMMAND and not steps.is_scratch(command)
