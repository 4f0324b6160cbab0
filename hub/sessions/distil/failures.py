"""A command that failed, what was done about it, and the same command succeeding."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hub.sessions.distil import prose
from hub.sessions.distil.candidate import Candidate, Quote, clip
from hub.sessions.distil.quality import is_order
from hub.sessions.events import Event
from hub.sessions.signatures import error_line, error_signature, looks_failed
from hub.text.terms import content_terms

# With more steps between the two runs, nobody can tell which was the fix.
_SURE_STEPS, _MOST_STEPS = 4, 8
# A failure is given up on after this many events.
_PATIENCE = 60
_LONGEST_COMMAND = 200

_EDITS = re.compile(r"(?i)edit|write|patch|replace|create")
_PLUMBING = re.compile(r"\s+2>&1|\s*\|\s*(?:head|tail|tee|cat|grep)\b[^|;&]*$|^cd \S+ && (?=.)")
_LOOKS = re.compile(
    r"(?:sudo )?(?:ls|ll|dir|cat|head|tail|less|grep|rg|ag|find|fd|which|where|whereis|type|pwd|echo"
    r"|printf|env|printenv|wc|stat|file|tree|diff|ps|pgrep|lsof|ss|netstat|df|du|whoami|id|uname|date"
    r"|sleep|true|cd|test|\[|man|jq|awk|nl|sort|sed -n|command -v|git (?:status|log|diff|show|branch"
    r"|blame|grep|remote|add|commit|ls-files)|(?:docker|kubectl)(?: compose)? (?:ps|logs|images|inspect"
    r"|get|describe)|(?:pip3?|npm|pnpm|yarn|brew|apt|go|cargo) (?:list|ls|show|view|info|why|freeze"
    r"|search|tree|env))(?:\s|$)|.* (?:--version|--help|-V|version)$"
)
_WRITES = re.compile(r"(?<![2&])>>?\s*(?!/dev/null|&)\S")
_HIDES_FAILURE = re.compile(r"\|\||;\s*(?:true|echo|exit)\b|--(?:no-verify|dry-run|help|version)\b")
# A slip in code that is being written. Once mended, it does not come back.
_IN_THE_CODE = re.compile(
    r"(?i)assert|\bexpected\b|(?:Syntax|Indentation|Name|Type|Attribute|Reference|Index|Value"
    r"|UnboundLocal)Error|error TS\d+|error\[E\d+\]|\.\w+[:(]\d+[:,)]|^FAILED |--- FAIL|would reformat"
    r"|\b[EFW]\d{3}\b|^[×✖]"
)
_SETTINGS = re.compile(
    r"(?i)(?:\.(?:toml|ya?ml|ini|cfg|conf|properties|gradle|kts|lock|xml|mod)|(?:^|/)(?:\.[\w.-]+"
    r"|Dockerfile|Makefile|Gemfile|Podfile|CMakeLists\.txt|package\.json|requirements[\w-]*\.txt"
    r"|[\w.-]*(?:config|settings|conftest)[\w.-]*))$"
)
_ACCOUNT = re.compile(r"(?i)\b(?:because|needed|was missing|so I|the (?:fix|cause|problem) was|by \w+ing)\b")


@dataclass
class _Failure:
    event: Event
    signature: str
    position: int
    steps: list[Event] = field(default_factory=list)
    # What was done before a run that failed in the same way.
    in_vain: list[Event] = field(default_factory=list)
    # Another error has taken its place, so its steps are complete.
    passed: bool = False


def edited(event: Event) -> tuple[str, ...]:
    return event.files if event.kind == "tool" and not event.failed and _EDITS.search(event.text) else ()


def read(events: Sequence[Event]) -> Iterator[Candidate]:
    unsolved: list[_Failure] = []
    for position, event in enumerate(events):
        unsolved = [
            one
            for one in unsolved
            if position - one.position <= _PATIENCE and one.event.project == event.project
        ]
        is_shell = event.kind == "shell" and not _only_looks(event.command)
        reruns = [one for one in unsolved if is_shell and _is_rerun(one.event.command, event.command)]
        if is_shell and looks_failed(event.output, event.command, event.failed):
            signature = error_signature(event.output)
            again = next((one for one in reruns if one.signature == signature), None)
            unsolved = [one for one in unsolved if one is not again]
            for one in reruns:
                one.passed = True
            if signature:
                in_vain = [*again.in_vain, *again.steps] if again else []
                unsolved.append(_Failure(event, signature, position, in_vain=in_vain))
        elif is_shell or edited(event):
            unsolved = [one for one in unsolved if one not in reruns]
            for one in unsolved:
                one.steps += [] if one.passed else [event]
            for one in reruns:
                if found := _candidate(one, event, events[position + 1 : position + _PATIENCE]):
                    yield found


def _plain(command: str) -> str:
    return _PLUMBING.sub("", " ".join(command[:2000].split())).strip()


def _only_looks(command: str) -> bool:
    bare = prose.blanked(command[:2000])
    parts = filter(None, map(str.strip, re.split(r"&&|[;|\n]", bare)))
    return not _WRITES.search(bare) and all(map(_LOOKS.match, parts))


def _is_rerun(failed: str, later: str) -> bool:
    """The same words in the same order, perhaps with a flag, a variable or another command added."""
    words = iter(_plain(later).split())
    return all(word in words for word in _plain(failed).split()) and not (
        _HIDES_FAILURE.search(later) and not _HIDES_FAILURE.search(failed)
    )


def _is_remedy(failed: str, later: str) -> bool:
    """More output, or fewer tests, mends nothing."""
    before, after = _plain(failed), _plain(later)
    added = [word for word in after.split() if word not in before.split()]
    if any(re.match(r"-k$|-m$|--(?:deselect|ignore|skip|exclude|grep|filter)", word) for word in added):
        return False
    options = [word for word in added if re.match(r"-|\w+=", word)]
    return not after.startswith(before) or any(
        not re.fullmatch(r"-[vqsx]+|--(?:verbose|quiet|silent|debug|tb\S*|no-header|colou?r\S*)", word)
        for word in options
    )


def _code(command: str) -> str:
    return f"`{clip(_plain(command), _LONGEST_COMMAND)}`"


def _described(steps: Sequence[Event]) -> list[str]:
    said = (
        f"edit {', '.join(step.files[:5])}" if step.kind == "tool" else f"run {_code(step.command)}"
        for step in steps
    )
    return list(dict.fromkeys(said))


def _candidate(failure: _Failure, success: Event, later: Sequence[Event]) -> Candidate | None:
    failed, steps = failure.event, failure.steps
    error = error_line(failed.output)
    is_same = _plain(failed.command) == _plain(success.command)
    is_changed = not is_same and not failure.passed and _is_remedy(failed.command, success.command)
    fixes = _described(steps) + [f"run it as {_code(success.command)}"] * is_changed
    files = tuple(dict.fromkeys(file for step in steps for file in edited(step)))
    if not fixes or len(fixes) > _MOST_STEPS:
        return None
    if _IN_THE_CODE.search(error) and any(not _SETTINGS.search(file) for file in files):
        return None
    fix = ", then ".join(fixes)
    quotes = [Quote(failed, f"$ {clip(failed.command, _LONGEST_COMMAND)}\n{error}")]
    quotes += [Quote(step, _described([step])[0]) for step in steps[-_SURE_STEPS:]]
    details = []
    if in_vain := _described(failure.in_vain)[-_SURE_STEPS:]:
        details.append(f"Tried first, and not enough alone: {'; '.join(in_vain)}.")
    # An event names the file that was edited, but only the reply says how.
    if files and (account := _account(later, [failed, *steps])):
        details.append(f"The agent's account: {account.excerpt}")
        quotes.append(account)
    quoted = error.replace('"', "'")
    return Candidate(
        f'{_code(failed.command)} failed with the tool output "{quoted}". The fix that worked: {fix}.',
        "error_pattern",
        (*quotes, Quote(success, f"$ {clip(success.command, _LONGEST_COMMAND)}\n(succeeded)")),
        detail="\n".join(details),
        data={
            "command": clip(failed.command, _LONGEST_COMMAND),
            "error": error,
            "fix": fix,
            "signature": failure.signature,
        },
        files=files[:10],
        doubt="So much was done between the two runs that the fix is unclear." * (len(fixes) > _SURE_STEPS),
    )


def _account(later: Sequence[Event], about: Sequence[Event]) -> Quote | None:
    reply = next((event for event in later if event.kind in ("reply", "prompt")), None)
    if reply is None or reply.kind == "prompt":
        return None
    subject = set(content_terms(" ".join(f"{error_line(one.output)} {' '.join(one.files)}" for one in about)))
    for sentence in prose.of_agent(reply.text):
        if (
            _ACCOUNT.search(sentence.bare)
            and subject & {*content_terms(sentence.text)}
            and not is_order(sentence.text)
        ):
            return Quote(reply, clip(sentence.text, 300))
    return None
