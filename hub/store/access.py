"""Grants, agents, tokens and project folders: what this machine alone knows."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select

from hub.store.database import Database
from hub.store.tables import agents, folders, grants, tokens

ANY = "*"


class Grant(NamedTuple):
    agent: str
    project: str
    domain: str
    level: str
    via: str = ""

    @property
    def target(self) -> dict[str, str]:
        return {name: value for name, value in self._asdict().items() if name != "level"}


class Sighting(NamedTuple):
    name: str
    auth: str
    channel: str
    seen_at: float


class Token(NamedTuple):
    id: str
    hash: str
    agent: str
    created_at: float
    expires_at: float | None
    project: str = ""


_GRANTS = select(grants).order_by(grants.c.agent, grants.c.project, grants.c.domain, grants.c.via)
_FOLDERS = select(folders)


class Access:
    def __init__(self, database: Database) -> None:
        self._local = database.local

    def grants(self) -> list[Grant]:
        return [Grant(*row) for row in self._local.rows(_GRANTS)]

    def change_grants(self, remove: Iterable[Grant] = (), add: Iterable[Grant] = ()) -> None:
        with self._local.write() as connection:
            for grant in remove:
                _remove(connection, grants, **grant.target)
            for grant in add:
                _remove(connection, grants, **grant.target)
                connection.execute(insert(grants), grant._asdict())

    def sightings(self) -> list[Sighting]:
        return [Sighting(*row) for row in self._rows(select(agents).order_by(agents.c.seen_at))]

    def saw(self, sighting: Sighting) -> None:
        def put(connection: Connection) -> None:
            _remove(connection, agents, name=sighting.name, auth=sighting.auth)
            connection.execute(insert(agents), sighting._asdict())

        self._local.jot(put)

    def tokens(self) -> list[Token]:
        return [Token(*row) for row in self._rows(select(tokens).order_by(tokens.c.created_at))]

    def token(self, hash: str) -> Token | None:
        return next((Token(*row) for row in self._rows(select(tokens).where(tokens.c.hash == hash))), None)

    def add_token(self, token: Token) -> None:
        with self._local.write() as connection:
            connection.execute(insert(tokens), token._asdict())

    def remove_tokens(self, ids: Collection[str]) -> None:
        with self._local.write() as connection:
            connection.execute(delete(tokens).where(tokens.c.id.in_(ids)))

    def folders(self) -> dict[str, str]:
        return dict(self._local.rows(_FOLDERS))

    def change_folders(self, remove: Iterable[str], add: Mapping[str, str]) -> None:
        with self._local.write() as connection:
            for path in (*remove, *add):
                _remove(connection, folders, path=path)
            for path, project in add.items():
                connection.execute(insert(folders).values(path=path, project=project))

    def _rows(self, query: Any) -> list[Any]:
        with self._local.read() as connection:
            return list(connection.execute(query))


def _remove(connection: Connection, table: Any, **key: str) -> None:
    connection.execute(delete(table).filter_by(**key))
