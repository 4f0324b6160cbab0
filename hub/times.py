"""Times as we store them (UTC, ISO 8601) and as people and models write them."""

import re
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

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
_SPAN = re.compile(
    r"(?P<ahead>in |next |\+)?(?P<back>last |past )?(?P<count>\d{1,9}(?:\.\d+)?|\.\d+)? ?"
    r"(?P<unit>[a-z]+?)s?(?:(?P<ago> ago)|(?P<hence> from now))?"
)
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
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


class Period(NamedTuple):
    """What a written time covers: a moment, or all of a day, a month or a year."""

    start: float
    end: float


def read_span(text: str) -> float:
    """Seconds in `90d`, `2h` or `3 weeks`."""
    span = _span(text.strip())
    if span is None or span[1] < 0:
        raise ValueError("must be a length of time such as 30m, 2h, 90d, 6w, 3mo or 1y")
    return span[0]


def read(value: object, *, ahead: bool = False) -> Period:
    """A date or time in any common spelling, an epoch number, or a span from now. No zone means UTC.

    A span that names no direction runs back, or forward if `ahead`.
    """
    try:
        period = _read(str(value).strip(), ahead)
    except (parser.ParserError, OverflowError):
        period = None
    if period is None or not 0 <= period.start <= period.end < _LATEST:
        raise ValueError(
            "must be a date such as 2026-03-01 or 2026-03-01T09:30:00Z, or a span such as 2h or 7d"
        )
    return period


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


def _span(text: str) -> tuple[float, int] | None:
    """Its seconds, and its direction: 1, -1, or 0 if it names none."""
    if re.fullmatch(r"\D*[\d. ]+M\b.*", text):
        raise ValueError("is ambiguous: write `min` for minutes or `mo` for months")
    span = _SPAN.fullmatch(text.lower())
    if not span or span["unit"] not in _UNITS or span[0].endswith("ms"):
        return None
    direction = bool(span["ahead"] or span["hence"]) - bool(span["back"] or span["ago"])
    if not (span["count"] or direction):
        return None
    return float(span["count"] or 1) * _UNITS[span["unit"]], direction


def _read(text: str, ahead: bool) -> Period | None:
    word, now = text.lower(), time.time()
    if len(text) > 100:
        return None
    if word in _NEAR_DAYS:
        midnight = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)  # noqa: DTZ006
        start, end = (midnight + timedelta(_NEAR_DAYS[word] + days) for days in (0, 1))
        return Period(start.timestamp(), end.timestamp() - 1e-3)
    if word == "now":
        moment = now
    # Twelve or fourteen digits that start like a year are a date and time written without marks.
    elif re.fullmatch(r"(?!(19|20)\d{10}(\d\d)?$)\d{9,16}(\.\d+)?", text):
        number = float(text)
        moment = number / (1e6 if number > 1e14 else 1e3 if number > 1e11 else 1)
    elif span := _span(text):
        moment = now + span[0] * (span[1] or (1 if ahead else -1))
    else:
        return _date(text)
    return Period(moment, moment)


def _date(text: str) -> Period | None:
    if not re.search(r"\d{4}|\d[/.-]\d+[/.-]\d|\d-[a-z]{3}-\d", text.lower()):
        return None
    both = _DAY_AND_MONTH.search(text)
    if both and int(both[1]) != int(both[2]) and max(map(int, both.groups())) <= 12:
        raise ValueError(f"is ambiguous: {both[0]} could be day or month first, so write it as YYYY-MM-DD")
    # dateutil would read GMT+1 as POSIX does, as an hour behind.
    text = re.sub(r"(?:GMT|UTC) ?([+-]\d[\d:]*)(?: \(.*\))?", r" \1", text)
    # What the text leaves out differs between the two readings.
    start, end = (
        _with_zone(parser.parse(text, default=default, tzinfos=_zone))
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 12, 31, 23, 59, 59, 999_000, UTC))
    )
    if start.year != end.year:
        return None
    return Period(start.timestamp(), (start if start.hour == end.hour else end).timestamp())


def _zone(name: str | None, offset: int | None) -> int:
    if offset is not None or name is None:
        return offset or 0
    if name not in _ZONES:
        raise ValueError("names a time zone that is unknown or ambiguous, so give an offset such as +02:00")
    return _ZONES[name] * 3600


def _with_zone(when: datetime) -> datetime:
    return when if when.tzinfo else when.replace(tzinfo=UTC)
