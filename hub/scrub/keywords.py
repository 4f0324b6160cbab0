"""One pass over a text that says which rules are worth running, and where."""

import re
from collections.abc import Iterable, Sequence

_DIGITS = bytes.maketrans(b"123456789", b"000000000")


def fold(text: str) -> str:
    """Lower case, and every digit 0. Offsets are kept: only `İ` grows in lower case."""
    lower = text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")
    return lower.encode("utf-8", "surrogatepass").translate(_DIGITS).decode("utf-8", "surrogatepass")


class Keywords:
    def __init__(self, lists: Sequence[Iterable[str]]) -> None:
        owners: dict[str, set[int]] = {}
        for number, words in enumerate(lists):
            for word in words:
                owners.setdefault(fold(word), set()).add(number)
        # The search reports only the longest keyword at a place, which so answers for its prefixes.
        self._owners = {
            word: {number for size in range(len(word)) for number in owners.get(word[: size + 1], ())}
            for word in owners
        }
        self._patterns: dict[bool, re.Pattern[str]] = {}

    def _pattern(self, is_ascii: bool) -> re.Pattern[str]:
        """Most text is ASCII, and each first letter of another script would slow its search."""
        if is_ascii not in self._patterns:
            words = sorted(word for word in self._owners if word.isascii() or not is_ascii)
            self._patterns[is_ascii] = re.compile(_tree(words) if words else "(?!)")
        return self._patterns[is_ascii]

    def occur(self, text: str) -> bool:
        return self._pattern(text.isascii()).search(fold(text)) is not None

    def places(self, text: str) -> dict[int, list[int]]:
        """For each list with a keyword in the text, the offsets at which one starts."""
        folded = fold(text)
        found: dict[int, list[int]] = {}
        search = self._pattern(text.isascii()).search
        match = search(folded)
        while match:
            start = match.start()
            for number in self._owners[match[0]]:
                found.setdefault(number, []).append(start)
            match = search(folded, start + 1)
        return found


def _tree(words: list[str]) -> str:
    """An alternation with shared prefixes factored out, which `re` does not do itself."""
    if len(words) == 1:
        return re.escape(words[0])
    tails: dict[str, list[str]] = {}
    for word in words:
        if word:
            tails.setdefault(word[:1], []).append(word[1:])
    branches = [re.escape(head) + _tree(rest) for head, rest in tails.items()]
    if "" in words:
        branches.append("")
    return branches[0] if len(branches) == 1 else "(?:" + "|".join(branches) + ")"
