"""Argument types. They accept the forms that models really send, and their errors never quote a value."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from hub import times, triggers
from hub.errors import InvalidInput
from hub.model import Json, to_json
from hub.vocabulary import LEVELS, MANAGED_TYPES, MAX_QUERY, MAX_TEXT, MAX_WHEN, PERMANENCE, SOURCES, TYPES

MAX_DATA = 20_000
MAX_IDS = 50


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        """Models send null or "" for what they mean to leave out."""
        if not isinstance(given, dict):
            return given
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        return {
            name: value
            for name, value in given.items()
            if value is not None and (value != "" or name in required)
        }

    def notes(self) -> list[str]:
        """What the reply must say of an argument that is accepted, but cannot do what was meant."""
        return []


R = TypeVar("R", bound=Request)

# As `cli`, these give `--project` with `--global`, and for reading `--all-projects` too.
SCOPES = ("write scope", "read scope")
# Marks a type that is sent as words, whatever it is read into.
WORDS = "words"


@dataclass(frozen=True)
class Offered:
    """How commands and tools offer an argument. `python -m docs.generate` derives both from it."""

    # As a usage line spells it: `--tag X`, `--private`, `ID`, `QUERY...` for several words, or a scope.
    cli: str = ""
    # True lists it. A text also explains it, at the cost of tokens in every session.
    tool: str | bool = False
    # List it as one text, without its choices.
    plain: bool = False
    # For items that the operation parses one by one: their model, and the fields to list.
    each: tuple[type[Request], str] | None = None


def arg(default: Any, help: str = "", **marks: Any) -> Any:
    """A field with `Offered`'s marks. `...` makes it required. The help defaults to the tool's text.

    The type gives the rest: whether it repeats, its schema, and the values for `{choices}` in the help.
    """
    offered = Offered(**marks)
    told = offered.tool if isinstance(offered.tool, str) else ""
    field = Field(default, description=help or told[:1].lower() + told[1:] or None)
    field.metadata.append(offered)
    return field


@dataclass(frozen=True)
class Choice(AfterValidator):
    allowed: tuple[str, ...]


def parse(kind: type[R], arguments: object) -> R:
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = ".".join(str(part) for part in first["loc"] if isinstance(part, str)) or "arguments"
        problem = re.sub(r"^Value error, |^(Input|String|List|Tuple|Value) (?=should)", "", first["msg"])
        problem = {"missing": "is required", "extra_forbidden": "is unknown"}.get(first["type"], problem)
        problem = problem.replace(" after validation", "")
        raise InvalidInput(
            f"`{field}` {problem}.", "Nothing was changed. Correct it and try again."
        ) from None


def text(most: int, *, blank: bool = False) -> AfterValidator:
    def check(value: str) -> str:
        value = value.replace("\r\n", "\n").strip()
        if not value and not blank:
            raise ValueError("is empty")
        if len(value) > most:
            raise ValueError(f"is too long: it has {len(value):,} characters, and the limit is {most:,}")
        return value

    return AfterValidator(check)


def choice(allowed: Sequence[str]) -> AfterValidator:
    spellings = {re.sub(r"[ _-]", "", name): name for name in allowed}

    def check(value: str) -> str:
        if (found := spellings.get(re.sub(r"[ _-]", "", value.lower()))) is None:
            raise ValueError(f"must be one of: {', '.join(allowed)}")
        return found

    return Choice(check, tuple(allowed))


_ANY_TYPE = choice(TYPES + MANAGED_TYPES)


def _check_type_filter(value: str) -> str:
    """`-document` keeps its minus and matches nothing. Read without it, it would select the opposite."""
    value = value.strip()
    try:
        return "-" * value.startswith("-") + str(_ANY_TYPE.func(value))  # type: ignore[call-arg]
    except ValueError as error:
        # Only a plain word is repeated, since anything else may be a pasted secret.
        name = f"`{value}`" if re.fullmatch(r"[-!~^]?[A-Za-z _:-]{1,24}", value) else "has a value that"
        raise ValueError(f"{name} is unknown. It {error}") from None


def _unpacked(value: Any, opening: str) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(opening):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def unpack(kind: type[Request], name: str, value: Any) -> Any:
    """JSON that was sent as a string for a list or an object, so that the gate sees what is in it."""
    is_json = isinstance(value, str) and value.lstrip()[:1] in ("[", "{")
    if is_json and re.search(r"\b(tuple|list|dict)\[", repr(kind.model_fields[name].annotation)):
        return _unpacked(value, "")
    return value


def _as_list(value: Any) -> Any:
    """A list, a JSON list in a string, a comma-separated string, or one bare item."""
    value = _unpacked(value, "[")
    if isinstance(value, str):
        value = value.split(",")
    items = value if isinstance(value, list | tuple) else [value]
    return [item for item in items if item is not None and (not isinstance(item, str) or item.strip())]


def _check_id(value: str) -> str:
    value = value.strip().strip("[]").lower()
    if not re.fullmatch(r"[0-9a-f]{4,32}", value):
        raise ValueError("must be an id from an earlier reply, or at least its first 4 characters")
    return value


def _as_files(value: Any) -> Any:
    """A comma between braces belongs to a glob."""
    value = _unpacked(value, "[")
    return _as_list(re.findall(r"(?:\{[^{}]*\}|[^,]|(?!))++", value) if isinstance(value, str) else value)


def _check_command(value: str) -> str:
    triggers.check_command(value)
    return value.strip()


def _check_data(value: Json) -> Json:
    if len(to_json(value)) > MAX_DATA:
        raise ValueError(f"is too long: the limit is {MAX_DATA:,} characters of JSON")
    return value


def _one_line(value: str) -> str:
    return " ".join(value.split())


LIST = BeforeValidator(_as_list)
# For items that may hold commas: a list, a JSON list in a string, or one item.
JSON_LIST = BeforeValidator(
    lambda value: items if isinstance(items := _unpacked(value, "["), list | tuple) else [items]
)
DISTINCT = AfterValidator(lambda items: tuple(dict.fromkeys(items)))
OBJECT = BeforeValidator(lambda value: _unpacked(value, "{"))

Text = Annotated[str, text(MAX_TEXT)]
Detail = Annotated[str, text(MAX_TEXT, blank=True)]
Query = Annotated[str, text(MAX_QUERY)]
Note = Annotated[str, text(2000, blank=True)]
Label = Annotated[str, text(200), AfterValidator(_one_line)]
Location = Annotated[str, text(1000)]
Domain = Annotated[str, text(64), AfterValidator(lambda name: "-".join(name.casefold().split()))]
Id = Annotated[str, AfterValidator(_check_id)]
Ids = Annotated[tuple[Id, ...], Field(min_length=1, max_length=MAX_IDS), LIST, DISTINCT]
Tags = Annotated[tuple[Label, ...], Field(max_length=50), LIST, DISTINCT]
Files = Annotated[tuple[Location, ...], Field(max_length=100), BeforeValidator(_as_files), DISTINCT]
When = Annotated[str, text(MAX_WHEN, blank=True), AfterValidator(_one_line)]
Command = Annotated[str, AfterValidator(_check_command)]
Commands = Annotated[tuple[Command, ...], Field(max_length=100), JSON_LIST, DISTINCT]
Data = Annotated[Json, OBJECT, AfterValidator(_check_data)]
Type = Annotated[str, choice(TYPES)]
Types = Annotated[tuple[Annotated[str, Choice(_check_type_filter, TYPES + MANAGED_TYPES)], ...], LIST]
Source = Annotated[str, choice(SOURCES)]
Permanence = Annotated[str, choice(PERMANENCE)]
Level = Annotated[str, choice(LEVELS)]
Confidence = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Offset = Annotated[int, Field(ge=0, le=1_000_000_000)]
Time = Annotated[float, WORDS, BeforeValidator(lambda value: times.read(value).start)]
# As an upper bound, a day or a month is included whole.
EndTime = Annotated[float, WORDS, BeforeValidator(lambda value: times.read(value).end)]
FutureTime = Annotated[float, WORDS, BeforeValidator(lambda value: times.read(value, ahead=True).start)]
Span = Annotated[
    float,
    Field(gt=0, le=1000 * 365 * times.DAY),
    BeforeValidator(lambda value: times.read_span(str(value))),
    WORDS,
]

# Arguments that several requests take alike.
WRITE_PROJECT = arg(None, cli="write scope", tool=True)
READ_PROJECT = arg(
    None, cli="read scope", tool='A name or folder, "global" or "all". Default: this project and global.'
)
IDS = arg(..., "ids, or their first characters", cli="ID", tool=True)
REASON = arg("", "why, for the history", cli="--reason REASON", tool=True)


def limit(default: int, help: str = "at most this many") -> Any:
    return arg(default, help, cli="--limit N", tool=True)
