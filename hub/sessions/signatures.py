"""Whether a command failed, which lines say why, and how one error is told from another."""

import re

from hub import triggers
from hub.text.terms import is_stop_word

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
# What shells, runners and clients add around any failure, and so says nothing about this one.
_FRAME = re.compile(
    r"(?i)^(?:exit code:? -?\d+|process exited with code|exit status \d+|traceback \(most recent|"
    r"(?:npm|pnpm|yarn) (?:err!|error) (?:a complete log|code |errno |path |command |workspace|location"
    r"|lifecycle script|test failed)|"
    r"(?:error:? )?command failed|elifecycle|g?make(?:\[\d+\])?: \*\*\* \[.*\] error \d+|"
    r"error: (?:could not compile|aborting due|test failed|process didn't exit)|"
    r"(?:error:? |husky - )?(?:\S+ )?(?:script|recipe|command|process|task) (?:\S+ )?"
    r"(?:exited|failed|completed) (?:on line \d+ )?(?:with (?:exit )?(?:code|status)|\(code) \d+\W*$|"
    r"\W*some (?:errors|warnings) were emitted|(?:found|summary:) \d+ error|"
    r"[=_\-]{3,} |\W*\d+ (?:errors?|failed|problems?)\b|tests?(?: suites)?: |fail\s|"
    r"(?:build|failure:) (?:failed|build failed)|at \S|file \"|raise |throw |during handling|warn(?:ing)?\b|"
    r"\[[^\]]{1,40}\] warn(?:ing)?\b|hint: |usage: |\(no output\)$)"
)
# Source code that a tool shows beside its complaint, and the command that a runner echoes.
_ECHO = re.compile(r"^[>\d ]*[│|]|^[$>] ")
# Lines that only a failure prints.
_VERDICT = re.compile(
    r"^(?:E\s+|Uncaught |Caused by: )?(?:[\w.$]*(?:Error|Exception))(?: \[\w+\])?: \S"
    r"|^(?:\S+:? ){0,2}(?i:error|fatal(?: error)?|panic)(?:\[\w+\]| [A-Z]+\d+)?: \S"
    r"|^(?:npm (?:ERR!|error)|ERR_PNPM_\w+|E:|FAILED|\[ERROR\]|--- FAIL:|[×✖]|ssh:) +\S"
    r"|^! \[(?:remote )?rejected\] "
    r"|^\S+: .{0,200}(?:command not found|: not found|No such file or directory|Permission denied)"
    r"(?:$|: | \()"
    r"|^g?make(?:\[\d+\])?: \*\*\* |^thread '.{0,200}' panicked|is not recognized as (?:an internal|the name)"
)
_COMPLAINT = re.compile(
    r"(?i)error|exception|fatal|fail|denied|refused|not found|no such|cannot|can't|could not|unable to|"
    r"missing|invalid|undefined|unknown|timed out|not set|already in use|required"
)
# How a run of tests ends. One that passes may well have logged errors: its tests provoked them.
_TALLY = re.compile(
    r"(?i)^(?:\W*|(?:tests?(?: suites| files| result)?|summary)\b.{0,30}?)"
    r"\d+ (?:passed|fail(?:ed)?|errors?)\b(?: *$|[,;]| \W| in \d)|^OK(?: \(.*\))?$"
)
_BAD_TALLY = re.compile(r"(?i)\b[1-9]\d* (?:fail|error)")
# The shell reports the last of several commands.
_HIDES_STATUS = re.compile(r"[|;\n]")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
# What these print is a file, a log or a page, however much it reads like an error.
_HISTORY = re.compile(
    r"git (?:-C \S+ |-\S+ )*(?:log|show|diff|grep|blame|stash show)\b|gh (?:api|\w+ (?:view|diff|list))\b"
    r"|(?:docker|podman|kubectl|docker-compose)(?: \S+){0,4} logs\b"
    r"|(?:journalctl|dmesg|curl|wget|man|xargs)\b"
    r"|(?:rg|ag|ack)(?: -\S+)* [^-]\S* \S|[ef]?grep .*-[a-zA-Z]*[rR]"
)
_PASSIVE = re.compile(
    r"(?:cat|bat|head|tail|less|more|sed|awk|nl|tac|cut|sort|uniq|tr|wc|jq|yq|[ef]?grep|rg|ag|ack|diff|strings"
    r"|zcat|echo|printf|tee|ls|find|cd|pwd|true|sleep|sudo|(?:ba|z)?sh|git status|get-content|type"
    r"|select-string)(?: |$)"
)
_VOLATILE = [
    (re.compile(r"\b(\w+://)(?:[^/\s@]*@)?([^/\s:'\"]*)[^\s'\"]*"), r"\2"),
    # The last part of a path is what was missing or wrong. The folders differ between machines.
    (re.compile(r"(?:\b[A-Za-z]:)?[^\s'\"`(=:]*[/\\]"), ""),
    (re.compile(r"(?i)\b(?:0x[0-9a-f]+|(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{6,}|tmp\w{6,})\b"), "#"),
    # A number inside a name, as in TS2304 or psycopg2, is part of the name.
    (re.compile(r"(?<![A-Za-z\d])\d+(?:[.:,T-]\d+)*(?:Z|ms|s)?"), "#"),
    (re.compile(r"\s+"), " "),
]
# The numbers that do tell errors apart: the port that did not answer, and an HTTP status.
_TELLING_NUMBER = re.compile(
    r"(?i)(?:connect\w*|ECONNREFUSED)\b.{0,80}?(?:[\w\]]:|port )([1-9]\d{1,3}|[12]\d{4})\b(?![.:]\d)"
    r"|\b(?:error|status|code|http\S*):? ([45]\d\d)\b"
)
_WORD = re.compile(r"[^\W\d]\w*(?:[.'-]\w+)*")
# An error made of these alone could be any error.
_GENERAL = re.compile(
    r"\w*(?:error|exception)s?|e|err|fatal|panic|fail(?:s|ed|ing|ures?)?|exit(?:ed)?|code|status|non-zero|signal"
    r"|(?:sub)?(?:command|process)|script|tests?|build|run(?:ning)?|check|task|job|step|return(?:ed|s)?|found|find"
    r"|file|directory|module|named?|permission|denied|cannot|can't|unable|missing|invalid|unknown|undefined|null"
    r"|none|true|false|(?:un)?expect(?:ed)?|received|got|to(?:be|equal)\w*|assert(?:ion)?|read(?:ing)?|propert\w+"
    r"|object|attribute|type|value|argument|option|defined|function|line|something|went|wrong|occurred|aborted"
    r"|bash|zsh|sh|ls|cat|sed"
)
_LONGEST_LINE = 300
_MOST_LINES = 40


def _lines(output: str) -> tuple[list[str], list[str]]:
    """Those that may say what went wrong, and those of test runs that passed."""
    kept: list[str] = []
    passed: list[str] = []
    pending: list[str] = []
    for whole in _ESCAPES.sub("", output).splitlines():
        line = whole.strip()[:_LONGEST_LINE]
        if _TALLY.match(line):
            (kept if _BAD_TALLY.search(line) else passed).extend(pending)
            pending = []
        elif line and not _FRAME.match(line) and not _ECHO.match(line):
            pending.append(line)
    return kept + pending, passed


def error_lines(output: str, *, is_sure: bool = True) -> list[str]:
    """The lines that say what went wrong, the best first. `is_sure` is that something did."""
    lines, passed = _lines(output)
    found = _ranked(lines, output)
    if is_sure and not found:
        # A check can fail a run whose tests all passed.
        found = _ranked(passed, output)
    return list(dict.fromkeys([*found[:_MOST_LINES], *lines[-1:]]))


def _ranked(lines: list[str], output: str) -> list[str]:
    verdicts = [line for line in lines if _VERDICT.search(line)]
    # Python prints the cause of the exit last, and compilers print it first.
    verdicts = verdicts[::-1] if "Traceback (most recent" in output else verdicts
    # A cross may only mark the test that failed.
    verdicts.sort(key=lambda line: line[0] in "×✖")
    return verdicts + [line for line in lines if _COMPLAINT.search(line)]


def error_line(output: str) -> str:
    """The line of a failed command's output that best says what went wrong."""
    return next(iter(error_lines(output)), "")


def error_signature(output: str) -> str:
    """The same for one error on any day and machine. Empty if the output says too little to tell."""
    return signature(error_line(output))


def signature(line: str) -> str:
    """Memories keep it, so what a line gives must never change, except to nothing."""
    line = _steady(line).strip()
    is_specific = re.search(r"\B['\"`]\w", line) or any(map(is_telling, words(line)))
    return line if is_specific and len(re.findall(r"[^\W\d_]{2,}", line)) >= 2 else ""


def _steady(text: str) -> str:
    for pattern, stand_in in _VOLATILE:
        text = pattern.sub(stand_in, text)
    return text


def words(line: str) -> list[str]:
    """Without folders, numbers and times."""
    return _WORD.findall(_steady(line).casefold())


def is_telling(word: str) -> bool:
    return not (is_stop_word(word) or _GENERAL.fullmatch(word))


def numbers(text: str) -> set[str]:
    return {port or status for port, status in _TELLING_NUMBER.findall(text)}


def differ(one: str, other: str) -> bool:
    """Whether two errors that read alike name other ports or statuses."""
    ours, theirs = numbers(one), numbers(other)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def own_output(output: str, command: str, failed: bool | None) -> str:
    """What may tell of the command's own failure. `failed` is the client's word, which a pipe can falsify."""
    if failed:
        return output
    if failed is False and not _HIDES_STATUS.search(_QUOTED.sub("", command).strip()):
        return ""
    did = triggers.read(command)
    run = [" ".join(one)[:_LONGEST_LINE] for one in did.commands]
    shows = any(map(_HISTORY.match, run)) or any(not one.is_edit for one in did.files)
    if not run or not (shows or all(map(_PASSIVE.match, run))):
        return output
    # A program that cannot show the text says so at once, under its own name.
    names = [f"{one[0]}: " for one in did.commands] + ["fatal: "] * any(
        one[0] == "git" for one in did.commands
    )
    return output.partition("\n")[0] if output.startswith(tuple(names)) else ""


def looks_failed(output: str, command: str = "", failed: bool | None = None) -> bool:
    """Also when the client gives no exit code, or the wrong one."""
    return bool(failed) or any(map(_VERDICT.search, _lines(own_output(output, command, failed))[0]))
