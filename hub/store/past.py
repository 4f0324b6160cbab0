"""Past sessions and commits, cut into passages. They stay on this machine, and none is kept in RAM."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from hub.embedding import Passage as Vectors
from hub.model import digest
from hub.sessions import passages
from hub.sessions.events import Event, Kind
from hub.store.database import Database
from hub.store.entries import batches
from hub.store.flags import Flags
from hub.store.lists import among
from hub.store.search import cold
from hub.store.tables import events, past, past_marks, past_shelves, past_vectors
from hub.text.terms import index_terms

_PAGE = 2000
# A commit of more files than this is about none of them.
_FILES_SEARCHED = 20
_row = past.c


class Shelf(NamedTuple):
    """Passages that have the same readers, until a private note or a revert narrows them."""

    kind: Literal["session", "commit"]
    project: str
    agent: str
    auth: str


class Passage(NamedTuple):
    seq: int
    id: str
    # The `seq` of the passage that opened its turn. A commit is a turn of its own.
    turn: int
    part: int
    at: float
    # It was copied from a hook's event, and goes when that does.
    captured: bool
    # Of a commit, its hash.
    session: str
    event: str
    kind: Kind
    text: str
    files: tuple[str, ...]
    shelf: Shelf


_SHELF = [past_shelves.c[name] for name in Shelf._fields]
_PASSAGES = (
    select(*_SHELF, *(_row[name] for name in Passage._fields[:-1]))
    .join_from(past, past_shelves, _row.shelf == past_shelves.c.id)
    .order_by(_row.seq)
)
_TURN = _PASSAGES.where(_row.turn == bindparam("turn"))


class Whole(NamedTuple):
    """The passages of one event."""

    parts: Sequence[Passage]

    @property
    def first(self) -> Passage:
        return self.parts[0]

    @property
    def event(self) -> Event:
        one, text = self.first, "".join(part.text for part in self.parts)
        where = one.shelf.agent, one.session, one.shelf.project
        return Event(one.event, one.at, *where, one.kind, text, files=one.files)


def id_of(event: Event, part: int = 0) -> str:
    """It is made of no text, so it can outlive an erasure."""
    return digest(event.agent, event.session or event.project, event.commit, event.id, str(part))


class Past:
    def __init__(self, database: Database) -> None:
        self._local, self._cold = database.local, database.cold
        # What has been read: versions of transcripts, and each project's last commit.
        self.marks = Flags(database.local, past_marks)

    def shelves(self) -> dict[int, Shelf]:
        """Those that hold something."""
        query = select(past_shelves.c.id, *_SHELF).where(past_shelves.c.passages > 0)
        with self._local.read() as connection:
            return {number: Shelf(*rest) for number, *rest in connection.execute(query)}

    def count(self, shelves: Collection[int]) -> int:
        with self._local.read() as connection:
            return cold.sizes(connection, shelves)[0]

    def known(self, ids: Collection[str]) -> set[str]:
        with self._local.read() as connection:
            return set(connection.scalars(select(_row.id).where(among(_row.id, "ids")), {"ids": ids}))

    def add(self, shelf: Shelf, new: Iterable[Event], *, captured: bool = False) -> int:
        """Takes scrubbed events that it does not have, oldest first. Returns the number of passages."""
        rows = [row for event in new for row in _cut(event)]
        if not rows:
            return 0
        with self._local.write(durable=False) as connection:
            number = _number(connection, shelf)
            turns: dict[str, int] = {}
            for seq, row in enumerate(rows, (connection.scalar(select(func.max(_row.seq))) or 0) + 1):
                session = row["session"]
                if not row["part"] and (row["kind"] == "prompt" or shelf.kind == "commit"):
                    turns[session] = seq
                elif session not in turns:
                    earlier = select(_row.turn).filter_by(shelf=number, session=session)
                    earlier = earlier.where(_row.at <= row["at"]).order_by(_row.at.desc(), _row.seq.desc())
                    turns[session] = connection.scalar(earlier.limit(1)) or seq
                row |= {"seq": seq, "shelf": number, "turn": turns[session], "captured": captured}
                row["terms"] += f" {cold.mark(number)}"
            connection.execute(insert(past), rows)
            # A file's name has no meaning that its words lack.
            worded = [
                {"seq": row["seq"], "model": "", "vector": b""} for row in rows if row["kind"] != "tool"
            ]
            if worded:
                connection.execute(insert(past_vectors), worded)
            _recount(connection, [(number, row["terms"]) for row in rows], 1)
        return len(rows)

    def remove(self, ids: Collection[str]) -> None:
        with self._local.write() as connection:
            for some in batches(list(ids)):
                self._remove(connection, _row.id.in_(some))

    def clear(self, shelves: Collection[int]) -> None:
        with self._local.write() as connection:
            self._remove(connection, _row.shelf.in_(sorted(shelves)))
            connection.execute(delete(past_shelves).filter_by(passages=0))

    def forget_marks(self) -> None:
        """Everything is read again the next time."""
        with self._local.write() as connection:
            connection.execute(delete(past_marks))

    def follow_events(self) -> None:
        """Drops what was copied from events that are gone. A turn goes with its prompt, which guards it."""
        is_orphan = _row.captured.is_(True) & ~exists().where(events.c.id == _row.event)
        prompts = select(_row.turn).where(is_orphan, _row.kind == "prompt").correlate(None)
        with self._local.write(durable=False) as connection:
            self._remove(connection, _row.turn.in_(prompts) & _row.captured)
            self._remove(connection, is_orphan)

    def starting_with(self, id: str) -> list[Passage]:
        return self._load(_row.id.between(id, f"{id}g"))

    def turn(self, turn: int) -> list[Whole]:
        return _joined(self._run(_TURN, {"turn": turn}))

    def session(self, agent: str, session: str) -> list[Whole]:
        """Oldest first."""
        own = (one for one in self._load(_row.session == session) if one.shelf.agent == agent)
        return sorted(_joined(own), key=lambda whole: whole.first.at)

    def sessions(self, shelves: Collection[int], since: float) -> list[tuple[str, str, str]]:
        """The agent, auth and name of each that went on until then or later. The latest first."""
        who = past_shelves.c.agent, past_shelves.c.auth, _row.session
        query = select(*who).join_from(past, past_shelves, _row.shelf == past_shelves.c.id)
        query = query.where(
            _row.shelf.in_(sorted(shelves)), past_shelves.c.kind == "session", _row.at >= since
        )
        with self._local.read() as connection:
            return list(connection.execute(query.group_by(*who).order_by(func.max(_row.at).desc())))

    def captured(self, session: str) -> list[Passage]:
        return self._load((_row.session == session) & _row.captured)

    def transcribed_until(self, shelf: Shelf, session: str) -> float:
        """The time of the last event that was read from the session's transcript, in any project."""
        own = select(past_shelves.c.id).filter_by(agent=shelf.agent, auth=shelf.auth)
        query = select(func.max(_row.at)).where(_row.session == session, ~_row.captured, _row.shelf.in_(own))
        with self._local.read() as connection:
            return connection.scalar(query) or 0

    def moments(self, agent: str, since: float, until: float) -> list[float]:
        """The time of each event that came from the agent's transcripts."""
        own = _row.shelf.in_(select(past_shelves.c.id).filter_by(agent=agent))
        query = select(_row.at).where(own, _row.part == 0, ~_row.captured, _row.at.between(since, until))
        with self._local.read() as connection:
            return list(connection.scalars(query))

    def touching(self, shelves: Collection[int], files: Iterable[str], limit: int) -> list[Passage]:
        """The first passage of each event that names one of the files, newest first."""
        where = _row.shelf.in_(sorted(shelves)) & (_row.part == 0) & cold.naming(files)
        newest = select(_row.seq).where(where).order_by(_row.at.desc(), _row.seq.desc()).limit(limit)
        found = self._load(_row.seq.in_(newest.correlate(None)))
        return sorted(found, key=lambda one: (-one.at, -one.seq))

    def all(self) -> Iterator[Whole]:
        def each() -> Iterator[Passage]:
            last = 0
            while page := self._load(_row.seq > last, _PAGE):
                yield from page
                last = page[-1].seq

        return (Whole(list(parts)) for _, parts in groupby(each(), _start))

    @contextmanager
    def scan(self, within: cold.Within, model: str) -> Iterator[cold.ColdScan]:
        with self._local.read() as connection:
            yield cold.ColdScan(self._cold, connection, within, model)

    def backlog(self, model: str, most: int | None = None) -> int:
        with self._local.read() as connection:
            lacking = _lacking(model).limit(most).subquery()
            return connection.scalar(select(func.count()).select_from(lacking)) or 0

    def pending(self, model: str, most: int) -> list[Passage]:
        """The latest that have no vectors, and then any that have another model's."""
        new = select(past_vectors.c.seq).filter_by(model="").order_by(past_vectors.c.seq.desc())
        return self._load(_row.seq.in_(new.limit(most))) or self._load(
            _row.seq.in_(_lacking(model).limit(most))
        )

    def put_vectors(self, model: str, done: Sequence[tuple[Passage, Sequence[Vectors]]]) -> None:
        with self._local.write(durable=False) as connection:
            # One may have been erased meanwhile, and its `seq` given to another.
            query = select(_row.id, _row.seq, _row.shelf).where(_row.id.in_([one.id for one, _ in done]))
            places = {id: (seq, shelf) for id, seq, shelf in connection.execute(query)}
            sketches = []
            for one, vectors in done:
                if place := places.get(one.id):
                    packed, sketch = cold.packed(vectors)
                    own = update(past_vectors).filter_by(seq=place[0])
                    connection.execute(own.values(model=model, vector=packed))
                    sketches.append((*place, one.at, sketch))
            if sketches:
                self._cold.remove(connection, [seq for seq, *_ in sketches])
                self._cold.add(connection, sketches)

    def _remove(self, connection: Connection, where: ColumnElement[bool]) -> None:
        for some in batches(connection.scalars(select(_row.seq).where(where)).all()):
            gone = delete(past).where(_row.seq.in_(some))
            rows = connection.execute(select(_row.shelf, _row.terms).where(_row.seq.in_(some))).all()
            _recount(connection, rows, -1)
            connection.execute(gone)
            connection.execute(delete(past_vectors).where(past_vectors.c.seq.in_(some)))
            self._cold.remove(connection, some)

    def _load(self, where: ColumnElement[bool], limit: int | None = None) -> list[Passage]:
        return self._run(_PASSAGES.where(where).limit(limit), {})

    def _run(self, query: Select[Any], values: dict[str, int]) -> list[Passage]:
        with self._local.read() as connection:
            rows = connection.execute(query, values).all()
        return [
            Passage._make((*row[4:-1], tuple(filter(None, row[-1].split("\n"))), Shelf._make(row[:4])))
            for row in rows
        ]


def _cut(event: Event) -> Iterator[dict[str, Any]]:
    files = [" ".join(file.splitlines()) for file in event.files]
    for part, text in enumerate(passages.cut(event.text)):
        named = files if event.kind == "commit" and not part and len(files) <= _FILES_SEARCHED else []
        yield {
            "id": id_of(event, part),
            "part": part,
            "at": event.at,
            "session": event.session or event.commit,
            "event": event.id,
            "kind": event.kind,
            # A line break on each side lets a query ask for a whole name.
            "files": "\n".join(["", *files, ""]) if files and not part else "",
            "text": text,
            "terms": " ".join([*index_terms(text), *dict.fromkeys(index_terms(" ".join(named)))]),
        }


def _start(passage: Passage) -> int:
    return passage.seq - passage.part


def _joined(found: Iterable[Passage]) -> list[Whole]:
    return [Whole(list(parts)) for _, parts in groupby(found, _start)]


def _lacking(model: str) -> Any:
    # Two ranges, since no index serves `!=`.
    return select(past_vectors.c.seq).where((past_vectors.c.model < model) | (past_vectors.c.model > model))


def _number(connection: Connection, shelf: Shelf) -> int:
    found: int | None = connection.scalar(select(past_shelves.c.id).filter_by(**shelf._asdict()))
    if found is None:
        found = (connection.scalar(select(func.max(past_shelves.c.id))) or 0) + 1
        connection.execute(insert(past_shelves), {**shelf._asdict(), "id": found, "passages": 0, "length": 0})
    return found


def _recount(connection: Connection, rows: Iterable[Sequence[Any]], sign: int) -> None:
    """`rows` have a shelf and the terms of a passage."""
    counts: Counter[int] = Counter()
    lengths: Counter[int] = Counter()
    for shelf, terms in rows:
        counts[shelf] += sign
        lengths[shelf] += sign * terms.count(" ")
    own = past_shelves.c
    for shelf, count in counts.items():
        change = update(past_shelves).filter_by(id=shelf)
        connection.execute(change.values(passages=own.passages + count, length=own.length + lengths[shelf]))
