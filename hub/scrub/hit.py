"""What a rule's pattern found, as its check sees it."""

from collections.abc import Callable, Iterable, Iterator, Mapping

# Stands in for each character of an earlier marker, so that no rule reads a marker's words.
MASK = "\x00"


class Hit:
    """A check accepts or rejects a hit, and may move its ends."""

    __slots__ = ("end", "groups", "origin", "start", "text")

    def __init__(
        self, text: str, origin: int, start: int, end: int, groups: Mapping[str, str | None]
    ) -> None:
        self.text = text
        self.origin = origin  # Where the whole match starts; `start` and `end` bound the secret.
        self.start = start
        self.end = end
        self.groups = groups

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]

    def before(self, length: int) -> str:
        return self.text[max(0, self.start - length) : self.start]

    def after(self, length: int) -> str:
        return self.text[self.end : self.end + length]


Check = Callable[[Hit], bool]
Spans = Iterator[tuple[int, int]]
# Takes a rule's kind, a text and the offsets of the rule's keywords in it.
Finder = Callable[[str, str, Iterable[int]], Spans]
