"""The periods that a query names, such as "on 3 May 2024", "in June" or "two weeks ago". English, in UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from hub.times import DAY

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_COUNTS = {"a": 1, "an": 1, "couple of": 2, "few": 3} | {word: n for n, word in enumerate(_NUMBERS, 1)}
_DAYS_IN = {"hour": 1 / 24, "day": 1, "weekend": 7, "week": 7, "month": 30.5, "year": 365}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = rf"(?P<unit>{'|'.join(_DAYS_IN)})s?"
# The most exact form first: each claims its text.
_FORMS = [
    re.compile(rf"\b{form}(?!\w)", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}[-/](?P<month>[01]?\d)[-/](?P<day>[0-3]?\d)",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?:in|during|of|last|this|early|late|mid)[ -]{_MONTH}",
        rf"(?:in|during) {_YEAR}(?![-/.]\d)",
        rf"{_COUNT} {_UNIT} (?P<ago>ago)",
        rf"(?:last|past) {_COUNT} {_UNIT}",
        rf"(?P<which>last|past|this) {_UNIT}",
        rf"(?:last|past|this|on) (?P<weekday>{'|'.join(_WEEKDAYS)})",
        r"(?P<near>today|this morning|yesterday|last night)",
    )
]
# Every form has one of these. Most queries have none, and one look is cheaper than all the forms.
_SIGN = re.compile(
    rf"\d|\b(?:{'|'.join([*_MONTHS, *_WEEKDAYS, *_DAYS_IN])}|today|morning|yesterday|night)", re.ASCII
)


@dataclass(frozen=True)
class Period:
    start: float
    end: float


def periods(query: str, now: float) -> list[Period]:
    """A store should add the best matches from these periods to its candidates."""
    text, found = " ".join(query.lower().split()), []
    for form in _FORMS if _SIGN.search(text) else ():
        for match in form.finditer(text):
            parts = {name: value for name, value in match.groupdict().items() if value}
            try:
                found.append(
                    _dated(parts, now) if parts.keys() & {"year", "month"} else _relative(parts, now)
                )
            except ValueError:  # 31 February is no date
                continue
        text = form.sub("|", text)
    return found[:4]


def without_periods(query: str) -> str:
    """Keeps a date such as 2024-05-03, which a memory may hold just as it is written."""
    for form in _FORMS[1:] if _SIGN.search(query.lower()) else ():
        query = form.sub(" ", query)
    return query


def _dated(parts: dict[str, str], now: float) -> Period:
    def midnight(year: int, month: int, day: int = 1) -> float:
        return datetime(year + month // 13, (month - 1) % 12 + 1, day, tzinfo=UTC).timestamp()

    today = datetime.fromtimestamp(now, UTC)
    year = int(parts.get("year", today.year))
    if "month" not in parts:
        return Period(midnight(year, 1), midnight(year + 1, 1))
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.index(parts["month"][:3]) + 1
    if not 1 <= month <= 12:
        raise ValueError(month)
    day = int(parts.get("day", 1))
    if "year" not in parts and (month, day) > (today.month, today.day):
        year -= 1
    start = midnight(year, month, day)
    return Period(start, start + DAY if "day" in parts else midnight(year, month + 1))


def _relative(parts: dict[str, str], now: float) -> Period:
    # Spans are generous, since the asker's time zone and idea of a week are unknown.
    if "near" in parts:
        earliest, latest = (0.75, 0.0) if parts["near"].startswith("t") else (1.75, 0.25)
    elif "weekday" in parts:
        days = (datetime.fromtimestamp(now, UTC).weekday() - _WEEKDAYS.index(parts["weekday"])) % 7 or 7
        earliest, latest = days + 0.75, days - 0.75
    else:
        unit = _DAYS_IN[parts["unit"]]
        count = _COUNTS.get(parts.get("count", "a")) or int(parts["count"])
        if "ago" in parts:
            earliest, latest = (count + 0.5) * unit, (count - 0.5) * unit
        else:
            earliest, latest = (2 if parts.get("which") == "last" else count) * unit, 0
    return Period(now - earliest * DAY, now - latest * DAY)
