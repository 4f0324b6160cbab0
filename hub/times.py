"""Times as we store them (UTC, ISO 8601) and as people and models write them."""

import re
import time
from datetime import UTC, datetime

from dateutil import parser

DAY = 86_400
_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), DAY),
    **dict.fromkeys(("w", "wk", "week"), 7 * DAY),
    **dict.fromkeys(("mo", "month"), 30 * DAY),
    **dict.fromkeys(("y", "yr", "year"), 365 * DAY),
}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([a-z]+?)s?(?: ago)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d/.-])(\d{1,2})[/.-](\d{1,2})[/.-]\d{2,4}(?!\d)")
_ZONES = {
    "EST": -5,
    "EDT": -4,
    "PST": -8,
    "PDT": -7,
    "CET": 1,
    "CEST": 2,
    "JST": 9,
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
}
_LATEST = 253_370_764_800  # The year 9999, past which `datetime` cannot go.


def iso(moment: float | None = None) -> str:
    when = datetime.fromtimestamp(time.time() if moment is None else moment, UTC)
    return when.isoformat(timespec="microseconds" if when.microsecond else "seconds")


def epoch(stored: str) -> float:
    return _with_zone(datetime.fromisoformat(stored)).timestamp()


def read_span(text: str) -> float:
    """Seconds in `90d`, `2h` or `3 weeks`."""
    if re.fullmatch(r"[\d. ]+M", text.strip()):
        raise ValueError("is ambiguous: write `min` for minutes or `mo` for months")
    match = _SPAN.fullmatch(text.strip().lower())
    if not match or match[2] not in _UNITS:
        raise ValueError("must be a length of time such as 30m, 2h, 90d, 6w, 3mo or 1y")
    return float(match[1]) * _UNITS[match[2]]


def read_time(value: object) -> float:
    """A date or time in any common spelling, an epoch number, or a span back from now. No zone means UTC."""
    try:
        moment = _read_time(str(value).strip())
    except (parser.ParserError, OverflowError):
        moment = -1
    if not 0 <= moment < _LATEST:
        raise ValueError(
            "must be a date such as 2026-03-01 or 2026-03-01T09:30:00Z, or a span such as 2h or 7d"
        )
    return moment


def in_one_order(column: list[str]) -> list[str]:
    """A column's dates. If some show whether the day or the month is first, the rest follow them."""
    dates = [_DAY_AND_MONTH.search(text) for text in column]
    days = {group for date in dates if date for group in (1, 2) if int(date[group]) > 12}
    if len(days) != 1:
        return column
    day = days.pop()

    def spell(date: re.Match[str]) -> str:
        year = re.split("[/.-]", date[0])[2]
        return f"{'20' * (len(year) == 2)}{year}-{date[3 - day]:0>2}-{date[day]:0>2}"

    return [_DAY_AND_MONTH.sub(spell, text) for text in column]


def _read_time(text: str) -> float:
    word = re.sub(r"^(last|past) (?=[a-z])", "1 ", text.lower())
    word = re.sub(r"^(last|past) ", "", word)
    if word in ("now", "today", "yesterday"):
        midnight = datetime.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
        return {"now": time.time(), "today": midnight, "yesterday": midnight - DAY}[word]
    if re.fullmatch(r"\d{9,16}(\.\d+)?", text):
        number = float(text)
        return number / (1e6 if number > 1e14 else 1e3 if number > 1e11 else 1)
    if (span := _SPAN.fullmatch(word)) and span[2] in _UNITS:
        return time.time() - read_span(word)
    if len(text) > 100 or not re.search(r"\d{4}|\d[/.-]\d+[/.-]\d|\d-[a-z]{3}-\d", word):
        return -1
    if (
        (both := _DAY_AND_MONTH.search(text))
        and int(both[1]) != int(both[2])
        and max(map(int, both.groups())) <= 12
    ):
        raise ValueError(f"is ambiguous: {both[0]} could be day or month first, so write it as YYYY-MM-DD")
    start = datetime(2000, 1, 1, tzinfo=UTC)
    return _with_zone(parser.parse(text, default=start, tzinfos=_zone)).timestamp()


def _zone(name: str | None, offset: int | None) -> int:
    if offset is not None or name is None:
        return offset or 0
    if name not in _ZONES:
        raise ValueError("names a time zone that is unknown or ambiguous, so give an offset such as +02:00")
    return _ZONES[name] * 3600


def _with_zone(when: datetime) -> datetime:
    return when if when.tzinfo else when.replace(tzinfo=UTC)
