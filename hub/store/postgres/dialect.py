"""Makes PostgreSQL treat values as SQLite does: 64-bit integers, text in byte order, and NUL in text."""

import re
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from sqlalchemy import Integer, String
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.schema import CreateColumn
from sqlalchemy.sql.compiler import DDLCompiler

_ESCAPE = re.compile("\x01([\x01\x02])")


@compiles(Integer, "postgresql")
def _wide(*_: Any, **__: Any) -> str:
    """Parameters are cast to it too, which breaks SQLAlchemy's reflection: no migration may reflect."""
    return "BIGINT"


@compiles(CreateColumn, "postgresql")
def _column(element: CreateColumn, compiler: DDLCompiler, **options: Any) -> str:
    """A prefix of an id is looked up as a range, which a language's collation would put out of order."""
    text: str = compiler.visit_create_column(element, **options)  # type: ignore[no-untyped-call]
    kind = element.element.type
    return f'{text} COLLATE "C"' if isinstance(kind, String) else text.replace(" SERIAL", " BIGSERIAL")


class _TextDumper(Dumper):
    """PostgreSQL has no NUL in text. This escape keeps order, equality and prefixes."""

    def dump(self, obj: str) -> bytes:
        return obj.encode().replace(b"\x01", b"\x01\x02").replace(b"\0", b"\x01\x01")


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return _ESCAPE.sub(lambda found: chr(ord(found[1]) - 1), text) if "\x01" in text else text


def adapt(connection: psycopg.Connection[Any]) -> None:
    connection.adapters.register_dumper(str, _TextDumper)
    for name in ("text", "varchar"):
        connection.adapters.register_loader(name, _TextLoader)
