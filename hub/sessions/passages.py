"""What is kept of a past event, and how it is cut for searching."""

import re

from hub.sessions.events import Event

LONGEST = 600
# The rest of a long command is a script, or what it writes.
LONGEST_COMMAND = 300

_BREAKS = [
    re.compile(rf"(?s).*{mark}") for mark in (r"\n(?=#)", r"\n\n", r"\n", r"(?:[.!?] |[。！？])", r"\s")
]
_INLINE = re.compile(
    r"""(?<!<)<<-?\s*\\?['"]?(?P<end>\w+)['"]?(?P<rest>[^\n]*)\n.*?(?:^[ \t]*(?P=end)\b|\Z)"""
    r"""|@['"]\n.*?(?:^['"]@|\Z)|\*\*\* Begin Patch.*""",
    re.DOTALL | re.MULTILINE,
)
_WORDS = r"""(?:"(?:[^"\\]|\\.|(?!))*+"|'[^']*+'|[^"'|;&>\n]|(?!))*+"""
_PRINTED = re.compile(rf"\b(echo|printf) {_WORDS}(?<![\s\d]\d)(?=>(?!&)|\|\s*(?:sudo )?tee\b)", re.DOTALL)
_WRITTEN = re.compile(rf"(?i)(<<<|\b(?:Set|Add)-Content \S+(?: \S+ -Value)?){_WORDS}", re.DOTALL)
# What a client adds to a prompt, which may quote files.
_ATTACHED = re.compile(r"(?s)<(system-reminder|ide_selection|ide_opened_file|hub-memory)>.*?(?:</\1>|\Z)")
_CREDIT = re.compile(r"(?im)^[ \t]*(?:[a-z-]+-(?:by|to)|cc|change-id):.*\n?(?:[ \t]+\S.*\n?)*")
_TRAILER = re.compile(r"(?im)^(?:[a-z]+(?:-[a-z]+)+|bug|closes|fixes|link|refs?|resolves): .*\n?")
_ADDRESS = re.compile(r"<?(?<![\w.+-])[\w.+-]+(?:\[bot\])?@[\w-]+(?:\.[\w-]+)*\.[^\W\d]{2,}>?")


def said(event: Event) -> str:
    match event.kind:
        case "shell":
            return command(event.command or event.text).strip()
        case "tool":
            return " ".join([*event.text.split()[:1], *event.files[:5]])
        case "commit":
            return message(event.text)
        case "prompt":
            return _ATTACHED.sub("", event.text).strip()
    return event.text.strip()


def cut(text: str) -> list[str]:
    """Joined, they are the text again, so that an erasure finds what lies across two of them."""
    parts, start = [], 0
    while (left := len(text) - start) > LONGEST:
        # The last part is not left as a scrap.
        reach = start + min(LONGEST, left - LONGEST // 4)
        found = (one.match(text, start + LONGEST // 3, reach) for one in _BREAKS)
        end = next((one.end() for one in found if one), reach)
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def command(text: str) -> str:
    """Without what it writes into files: here-documents, patches, and what is printed into one."""
    text = _INLINE.sub(lambda found: f"…{found['rest'] or ''}", text)
    return _WRITTEN.sub(r"\1 … ", _PRINTED.sub(r"\1 … ", text))


def message(text: str) -> str:
    """A commit's, without its trailers and e-mail addresses."""
    subject, _, body = text.replace("\r\n", "\n").strip().partition("\n")
    body, gap, last = _CREDIT.sub("", body).rstrip().rpartition("\n\n")
    return _ADDRESS.sub("", f"{subject}\n{body}{gap}{_TRAILER.sub('', last)}").strip()
