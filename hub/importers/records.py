"""JSON, JSON Lines and CSV, with one memory in each record."""

import csv
import io
import re
from typing import Any

from hub import times
from hub.errors import InvalidInput
from hub.importers import kinds
from hub.importers.source import JSON_LINES, Format, Json, Reading, Source, TooMuch, check_count, numbered
from hub.vocabulary import BUNDLE_FORMAT, MAX_FILE_BYTES, SOURCES

# Other names for our fields, the likeliest first.
_NAMES = {
    "content": ("content", "memory", "text", "fact", "note", "notes", "body", "summary", "description"),
    "created_at": ("createdat", "created", "date", "timestamp", "createtime", "time"),
    "type": ("type", "kind", "category", "memorytype"),
    "tags": ("tags", "tag", "labels"),
    "detail": ("detail", "details"),
    "origin_agent": ("agent", "author"),
}
_SAME = (
    "project domain private entity when files commands confidence permanence ttl valid_from valid_to "
    "expires_at session ref"
)
_NAMES |= {name: (name.replace("_", ""),) for name in _SAME.split()}
_LISTS = ("memories", "items", "records", "notes", "entries", "data", "results", "facts")
_END = "\uffff"
_NO_VALUE = re.compile(r"(?i)n/?a|null|none|-|#[a-z/0]+[!?]|#n/a")
_TITLE_ROWS = 20
MAX_COLUMNS = 1000
# The day on which spreadsheets' day numbers reach 1970.
_SHEET_EPOCH = 25_569


def _folded(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _renamed(row: Json) -> Json:
    """With our names for the fields that have one."""
    spelled = {_folded(name): name for name in reversed(row)}
    ours = {}
    for field, names in _NAMES.items():
        if found := next((spelled[name] for name in names if name in spelled), None):
            ours[found] = field
    return {ours.get(name, name): value for name, value in row.items()}


def _take(reading: Reading, place: str, row: Any, *, exact: bool) -> None:
    """`exact` is for our own JSON Lines, where an unknown type or field is a mistake to report."""
    bare: dict[str, Any] = {"content": row if isinstance(row, str) else None}
    item = _renamed(row) if isinstance(row, dict) else bare
    if item.pop("enabled", True) is False or item.pop("deleted", None) is True or item.get("deleted_at"):
        reading.skipped["deleted or switched off there"] += 1
        return
    if not exact:
        known = {*_NAMES, "data", *(["source"] if item.get("source") in SOURCES else [])}
        rest = {name: item.pop(name) for name in list(item) if name not in known}
        if kept := {name: one for name, one in rest.items() if one not in ("", None) and name != "embedding"}:
            item["data"] = {**kept, **own} if isinstance(own := item.get("data"), dict) else kept
            reading.notes = ["Fields that hub does not have are kept in each memory's `data`."]
        tags = item.get("tags") or []
        tags = re.split(r"[,;|\n]", tags) if isinstance(tags, str) and not tags.startswith("[") else tags
        item["tags"] = tags + kinds.leftover(item.get("type")) if isinstance(tags, list) else tags
        item["type"] = kinds.type_of(item.get("type"))
    reading.take(place, item)


def read_json(source: Source) -> Reading:
    reading, rows = Reading(), source.rows
    if source.starts_with("format", "entries") and any(
        isinstance(row, dict) and row.get("format") == BUNDLE_FORMAT for _, row in rows
    ):
        raise InvalidInput(
            f"{source.name} is a hub export that was edited, or was not given by name.",
            "Run `hub import FILE` on the file as `hub export` wrote it.",
        )
    exact = len(source.values) + len(source.broken) > 1 or source.suffix in JSON_LINES
    if (
        source.document
        and not source.broken
        and not isinstance(_renamed(source.document).get("content"), str)
    ):
        lists = {_folded(name): one for name, one in source.document.items() if isinstance(one, list)}
        if (name := next((name for name in _LISTS if name in lists), None)) is None:
            raise InvalidInput(
                f"{source.name} is JSON, but holds no list of memories.",
                'Give a list of texts, or of objects like {"content": "..."}.',
            )
        rows, exact = numbered(lists[name]), False
    for place, row in rows:
        _take(reading, place, row, exact=exact)
    return reading


def _table(source: Source, delimiter: str) -> list[tuple[int, list[str]]]:
    source.check_values(delimiter)
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(io.StringIO(f"{source.unfenced}\n{_END}"), delimiter=delimiter, skipinitialspace=True)
    rows, last, line = [], 1, 1
    for count, row in enumerate(reader):
        check_count(count - _TITLE_ROWS)
        if len(row) > MAX_COLUMNS:
            raise TooMuch(f"{MAX_COLUMNS:,} columns")
        if any(cells := [cell.strip() for cell in row]):
            rows.append((line, cells))
        last, line = line, reader.line_num + 1
    # An unclosed quote swallows the rest of the file, and with it this last line.
    if not rows or rows.pop()[1] != [_END]:
        raise InvalidInput(f"Line {last} of {source.name} opens a quote and never closes it.", "Close it.")
    return rows


def _header(text: str) -> tuple[str, int] | None:
    """The delimiter and line of the row that names most of our fields. Titles may stand above it."""
    best, found = 0, None
    for number, line in enumerate(text[:20_000].split("\n")[:_TITLE_ROWS], 1):
        for delimiter in ",;\t|":
            names = _renamed(dict.fromkeys(next(csv.reader([line], delimiter=delimiter), [])))
            # A row of data may hold a word such as "fact" too, but a header holds no number or date.
            if any(re.fullmatch(r"\d+([.,/-]\d+)+", name.strip()) for name in names):
                continue
            if "content" in names and (score := len(names.keys() & _NAMES.keys())) > best:
                best, found = score, (delimiter, number)
    return found


def _is_csv(source: Source) -> bool:
    if source.suffix in (".csv", ".tsv") or source.base == "csv":
        return True
    first = source.unfenced[:500].partition("\n")[0]
    names = _renamed(dict.fromkeys(re.split("[,;\t]", first)))
    return "content" in names and len(names.keys() & _NAMES.keys()) > 1 and not source.values


def _read_csv(source: Source) -> Reading:
    reading = Reading()
    delimiter, start = _header(source.unfenced) or ("\t" if source.suffix == ".tsv" else ",", 0)
    rows = _table(source, delimiter)
    names = next((cells for line, cells in rows if line == start), ["content"])
    if not start and any(any(cells[1:]) or re.search("[;\t]", cells[0]) for _, cells in rows[:1]):
        raise InvalidInput(f"{source.name} has no `content` column.", "Name the column of the memories so.")
    if named := [name for name in names if name and names.count(name) > 1]:
        raise InvalidInput(f"{source.name} has {len(named)} columns that share a name.", "Rename them.")
    if above := sum(line < start and not cells[0].lower().startswith("sep=") for line, cells in rows):
        reading.skipped["rows above the header"] = above
    for line, cells in rows:
        if line <= start or cells == names:
            continue
        if any(cells[len(names) :]):
            cause = "It has more cells than the header. Put quotes around text that holds the delimiter."
            reading.failed.append((f"line {line}", cause))
            continue
        row = {
            name or f"column {at}": cell for at, (name, cell) in enumerate(zip(names, cells, strict=False), 1)
        }
        content = _renamed(row).get("content", "")
        row = {name: cell for name, cell in row.items() if cell == content or not _NO_VALUE.fullmatch(cell)}
        if line == rows[-1][0] and re.fullmatch(r"(?i)(grand )?(totals?|sum):?", cells[0]):
            reading.skipped["a row of totals"] += 1
        elif content:
            _take(reading, f"line {line}", row, exact=False)
        else:
            reading.skipped["rows with no content"] += 1
    _mend_cells([item for _, item in reading.records])
    return reading


def _mend_cells(items: list[Json]) -> None:
    """Undoes what a spreadsheet does to dates and numbers."""
    for name in ("created_at", "valid_from", "valid_to", "expires_at"):
        dated = [item for item in items if item.get(name)]
        for item, cell in zip(dated, times.in_one_order([item[name] for item in dated]), strict=True):
            is_day_number = re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", cell)
            item[name] = (
                times.iso(round((float(cell.replace(",", ".")) - _SHEET_EPOCH) * times.DAY))
                if is_day_number
                else cell
            )
    for item in items:
        if number := re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", item.get("confidence", "")):
            item["confidence"] = float(number[1].replace(",", ".")) / (100 if number[2] else 1)


JSON = Format("JSON", lambda source: bool(source.values), read_json)
CSV = Format("CSV", _is_csv, _read_csv)
