"""Cuts a shell's command line into simple commands, in one pass. Broken syntax is read as far as it goes."""

import re
from dataclasses import dataclass, field

# Stands in a word for what only the shell can know: a variable, or a command's output.
UNKNOWN = "\0"
MAX_NESTING = 30

_BLANK = re.compile(r"(?:[^\S\n]|[\\`]\r?\n)+")
_REDIRECT = re.compile(r"(?:\d{1,2}|[&*])?(<<<|<<-?|>>|>[|&]?|<[>&]?)(?!\()")
_SEPARATOR = re.compile(r";;&?|&&|\|[|&]?|[;&\n]")
_VARIABLE = re.compile(r"\$(?:env:)?(?:[A-Za-z_]\w*|[\d@*#?!$-]|\{[^{}]*\})")
_C_STRING = re.compile(r"\$'((?:[^'\\]|\\.|(?!))*+)'?", re.DOTALL)
_PLAIN = re.compile(r"""[^\s;&|<>()'"`$\\]+""")
_QUOTED = re.compile(r"""[^"`$\\]+""")
_BRACKET = re.compile(r"[()]")
_KEYWORDS = frozenset(("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"))


@dataclass
class Simple:
    words: list[str] = field(default_factory=list)
    # The targets of `<` and of `>`.
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    # What a heredoc or a here-string feeds it.
    fed: str = ""


# A list inside a list is a subshell.
Script = list["Simple | Script"]


def parse(line: str, *, powershell: bool = False) -> Script:
    return _Parser(line, powershell).script(0)


class _Parser:
    def __init__(self, text: str, powershell: bool) -> None:
        self._text = text
        self._at = 0
        self._powershell = powershell
        self._heredocs: list[tuple[str, Simple]] = []

    def script(self, depth: int, closer: str = "") -> Script:
        found: Script = []
        if depth > MAX_NESTING:
            self._at = len(self._text)
        now = Simple()
        # A `case` label is no command, and between `[[` and `]]` a `>` compares.
        in_label = in_test = False

        def finish() -> None:
            nonlocal now
            if now.words[:1] not in (["for"], ["select"]) and (now.words or now.inputs or now.outputs):
                found.append(now)
            now = Simple()

        while True:
            self._take(_BLANK)
            char = self._text[self._at : self._at + 1]
            if not char or (char == closer and not in_label):
                self._at += len(char)
                break
            if char == "#":
                self._until("\n", keep=True)
            elif in_test and char in "<>&|()":
                self._at += 1
            elif redirect := self._take(_REDIRECT):
                self._redirect(redirect[1], now, found, depth, closer)
            elif separator := self._take(_SEPARATOR):
                finish()
                in_label, in_test = in_label or separator[0].startswith(";;"), False
                if char == "\n":
                    self._read_heredocs()
            elif char == ")" or (char == "(" and in_label):
                self._at += 1
                in_label = in_label and char == "("
            elif char == "(":
                self._group(now, found, depth)
            elif self._powershell and char in "{}":
                self._at += 1
                finish()
            else:
                word = self._word(found, depth, closer)
                if in_test or (word == "[[" and not now.words):
                    in_test = word != "]]"
                elif in_label:
                    in_label = word != "esac"
                elif word == "in" and len(now.words) == 2 and now.words[0] == "case":
                    now, in_label = Simple(), True
                elif word == "{" and now.words[:1] == ["function"]:
                    now = Simple()
                elif now.words or word not in _KEYWORDS:
                    now.words.append(word)
        finish()
        return found

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _until(self, mark: str, *, keep: bool = False) -> str:
        end = self._text.find(mark, self._at)
        end = len(self._text) if end < 0 else end
        passed, self._at = self._text[self._at : end], end if keep else end + len(mark)
        return passed

    def _skip_brackets(self) -> None:
        level = 0
        while bracket := _BRACKET.search(self._text, self._at):
            self._at = bracket.end()
            level += 1 if bracket[0] == "(" else -1
            if not level:
                return
        self._at = len(self._text)

    def _group(self, now: Simple, found: Script, depth: int) -> None:
        is_sum = self._text.startswith("((", self._at) and not self._powershell
        if self._text.startswith("()", self._at):
            now.words.clear()  # It names a function.
            self._at += 2
        elif is_sum or self._text[self._at - 1 : self._at] == "=":
            self._skip_brackets()
        else:
            self._at += 1
            found.append(self.script(depth + 1, ")"))

    def _redirect(self, sign: str, now: Simple, found: Script, depth: int, closer: str) -> None:
        self._take(_BLANK)
        target = self._word(found, depth, closer)
        if sign == "<<<":
            now.fed = target
        elif sign.startswith("<<"):
            self._heredocs.append((target, now))
        elif not (sign.endswith("&") and (target.isdigit() or target == "-")):
            (now.inputs if sign == "<" else now.outputs).append(target)

    def _read_heredocs(self) -> None:
        for mark, command in self._heredocs:
            lines = []
            while self._at < len(self._text):
                start, line = self._at, self._until("\n")
                if line.strip() == mark:
                    break
                if line.startswith(mark) and line.startswith(")", len(mark)):
                    self._at = start + len(mark)
                    break
                lines.append(line)
            command.fed = "\n".join(lines)
        self._heredocs.clear()

    def _word(self, found: Script, depth: int, closer: str) -> str:
        """The commands that it substitutes are added to `found`."""
        text, parts, quoted = self._text, list[str](), False
        if self._powershell and text.startswith(("@'", '@"'), self._at):
            self._at += 2
            return self._until(f"\n{text[self._at - 1]}@")
        while self._at < len(text):
            char = text[self._at]
            if plain := self._take(_QUOTED if quoted else _PLAIN):
                parts.append(plain[0])
            elif char == '"':
                self._at += 1
                quoted = not quoted
            elif char == "'":
                self._at += 1
                parts.append(self._until("'"))
            elif char == ("`" if self._powershell else "\\"):
                parts.append(self._escape(quoted, is_first=not parts))
            elif text.startswith("$((", self._at):
                self._skip_brackets()
                parts.append(UNKNOWN)
            elif text.startswith(("$(", "<(", ">("), self._at) or (char == "`" and closer != "`"):
                self._at += 1 if char == "`" else 2
                found.append(self.script(depth + 1, "`" if char == "`" else ")"))
                parts.append(UNKNOWN)
            elif not quoted and (string := self._take(_C_STRING)):
                parts.append(string[1].replace("\\n", "\n").replace("\\'", "'"))
            elif self._take(_VARIABLE):
                parts.append(UNKNOWN)
            elif char in "$\\":
                self._at += 1
                parts.append(char)
            else:
                break
        return "".join(parts)

    def _escape(self, quoted: bool, *, is_first: bool) -> str:
        char = self._text[self._at + 1 : self._at + 2]
        self._at += 2
        if char in ("\n", "\r"):
            self._at += char == "\r" and self._text.startswith("\n", self._at)
            return ""
        # Tools on Windows call their shell "Bash" too, so `src\main.c` keeps its backslash. `\rm` does not.
        stays = char not in '"`$\\' if quoted else (char.isalnum() or char in "._") and not is_first
        return f"\\{char}" if stays and not self._powershell else char
