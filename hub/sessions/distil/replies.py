"""What an agent reports: a decision with its reason, an approach that failed, or the cause of a fault."""

import re
from collections.abc import Iterator, Sequence

from hub.sessions.distil import prose
from hub.sessions.distil.candidate import Candidate, Quote
from hub.sessions.distil.quality import is_order
from hub.sessions.distil.steps import edited
from hub.sessions.events import Event

_MOST_FILES = 5
# So many words in a row, shared with a tool's output, were copied from it.
_COPIED = 7

_REASON = (
    r"\b(?:because|since|so that|to (?:avoid|prevent)|as (?:it|they)|which (?:avoids|lets|keeps)|otherwise)\b"
)
_CONTRAST = r"\b(?:instead of|rather than|over)\b"
_WHO = r"(?:(?:I|we)(?:['’]ve| have)? )"
_LABEL = re.compile(r"(?:[\w -]{1,30}: |(?:So|Also|In the end|Instead),? )(?=\S)")
_SHAPES = {
    "decision": re.compile(
        rf"(?i)(?:{_WHO}?(?:chose|chosen|went with|opted|picked|settled on|switched|replaced|migrated|pinned"
        r"|decided (?:on|against|(?:not )?to (?:use|keep|store|drop|go with|switch|move|put|pin|split)))\b"
        rf"|(?:{_WHO}?(?:used|kept|stored)|(?:I['’]m|we['’]re|we) (?:using|going with"
        rf"|use))\b.*{_CONTRAST}).*{_REASON}"
    ),
    "attempt": re.compile(
        rf"(?i){_WHO}?(?:first |initially |also )?tried .{{8,}}?,? but .{{12,}}"
        r"|.{12,}? (?:did not|didn['’]t) (?:work|help)(?: because|:|, since| since) .{12,}"
    ),
    "lesson": re.compile(r"(?i)the root cause of .{8,}? (?:is|was) .{12,}"),
}
_PASSING = re.compile(
    r"(?i)\b(?:for now|as you asked|you (?:asked|said|wanted|mentioned)|still running|let me|would you|if you"
    r"|would|might|probably|presumably)\b|\?$"
)
# The agent's own doings, and touches to the code that its diff shows as well.
_ROUTINE = re.compile(
    r"(?i)\b(?:tried (?:running|to run|reading|opening|searching)"
    r"|(?:first|previous|last) (?:edit|command|run)"
    r"|switched (?:back )?to (?:the |a )?(?:\S+ )?(?:branch|directory|folder)|unused|typo|readab\w+"
    r"|(?:shorter|cleaner|clearer|tidier)\W*$|this reverts commit)"
)
# Any other prefix names the one place that was changed.
_PREFIX = re.compile(r"^(?:feat|fix|build|chore|ci|perf|refactor)(?:\([^)]*\))?!?: ")
_TRAILER = re.compile(
    r"(?im)^(?:[\w-]+-by:|(?:fixes|closes|refs?|see):? #|change-id:|.{0,4}generated with ).*$"
)
# A tool for a job, or its version. Other subjects, and those that name code, only tell of a change.
_CHOICE = re.compile(
    r"(?i)(?!.*[`_(])(?:(?:use|prefer) (?!the |an? )\S+(?: \S+)? (?:for|as|over|instead of|rather than)"
    r"|switch (?:\S+ ){0,3}?(?:from \S+ )?to|adopt|(?:pin|downgrade)(?=.*\d)) "
)
_MORE_CHANGES = re.compile(r"(?i)(?:this )?(?:also|(?:add|updat|remov|renam|mov|chang)(?:e?[sd]|e)?)\b")


def read(events: Sequence[Event]) -> Iterator[Candidate]:
    files: dict[str, None] = {}
    outputs: list[str] = []
    for event in events:
        if event.kind == "prompt":
            files, outputs = {}, []
        files.update(dict.fromkeys(edited(event)))
        outputs.append(event.output)
        reports = {"reply": _in_reply, "commit": _in_commit}.get(event.kind)
        for type, content, excerpt in reports(event.text) if reports else ():
            # A page or a file can put words in an agent's mouth.
            if is_order(content) or _is_copied(excerpt, outputs):
                continue
            if _ROUTINE.search(content):
                continue
            about = event.files or tuple(files)
            yield Candidate(
                content, type, (Quote(event, excerpt),), files=about if len(about) <= _MOST_FILES else ()
            )


def _in_reply(text: str) -> Iterator[tuple[str, str, str]]:
    for sentence in prose.of_agent(text):
        start = label.end() if (label := _LABEL.match(sentence.bare)) else 0
        for at in dict.fromkeys((start, 0)):
            bare = sentence.bare[at:]
            type = next((type for type, shape in _SHAPES.items() if shape.match(bare)), None)
            if type and not _PASSING.search(bare):
                yield type, prose.statement(re.sub(f"^{_WHO}", "", sentence.text[at:])), sentence.text
                break


def _in_commit(message: str) -> Iterator[tuple[str, str, str]]:
    """By custom the subject says what, and the body why."""
    subject, _, body = _TRAILER.sub("", message).strip().partition("\n")
    subject = _PREFIX.sub("", subject.strip())
    first = body.strip().split("\n\n")[0]
    is_list = bool(re.match(r"[-*] ", first))
    sentences = prose.of_agent(first if is_list else " ".join(first.split()))
    reasons = [one for one in sentences if re.search(f"(?i){_REASON}", one.bare)]
    why = reasons[:1] if reasons or is_list else [one for one in sentences[:2] if _may_be_a_reason(one.text)]
    if _CHOICE.match(subject) and (why or re.search(f"(?i){_REASON}", subject)):
        content = " ".join(map(prose.statement, [subject, *(one.text for one in why)]))
        yield "decision", content, f"{subject}\n{first}".strip()


def _may_be_a_reason(sentence: str) -> bool:
    return sentence.count(" ") >= 5 and not _MORE_CHANGES.match(sentence)


def _is_copied(text: str, outputs: Sequence[str]) -> bool:
    words = _words(text).split()
    runs = {" ".join(words[at : at + _COPIED]) for at in range(len(words) - _COPIED + 1)}
    # Git prints the subject of each commit that it makes.
    others = (_words(re.sub(r"(?m)^\[.* [0-9a-f]{7,}\] .*", "", output)) for output in outputs if output)
    return any(run in output for output in others for run in runs)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
