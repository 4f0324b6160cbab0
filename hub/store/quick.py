"""Runs the statements that every call repeats. On SQLite, SQLAlchemy's own steps cost more than they do."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Dialect, Table, bindparam, insert
from sqlalchemy.sql.compiler import SQLCompiler

Values = dict[str, Any]


class _Prepared(NamedTuple):
    sql: str
    parameters: list[Callable[[Values], Any]]


def rows(connection: Connection, statement: Any, **values: Any) -> list[Any]:
    """The statement must be built once and kept. A row is a bare tuple, in which a truth value may be 1."""
    if connection.dialect.name != "sqlite":
        result = connection.execute(statement, values)
        return list(result) if result.returns_rows else []
    sql, parameters = _prepared(statement, connection.dialect)
    driver: Any = connection.connection.driver_connection
    found: list[Any] = driver.execute(sql, [parameter(values) for parameter in parameters]).fetchall()
    return found


def value(connection: Connection, statement: Any, **values: Any) -> Any:
    """The first column of the first row, if there is one."""
    found = rows(connection, statement, **values)
    return found[0][0] if found else None


def add(connection: Connection, table: Table, new: Sequence[Values]) -> None:
    """All must have the same columns."""
    if not new:
        return
    if connection.dialect.name != "sqlite":
        connection.execute(insert(table), new)
        return
    sql, parameters = _prepared(_insert(table, tuple(new[0])), connection.dialect)
    driver: Any = connection.connection.driver_connection
    driver.executemany(sql, [[parameter(row) for parameter in parameters] for row in new])


@lru_cache(32)
def _insert(table: Table, names: tuple[str, ...]) -> Any:
    return insert(table).values({name: bindparam(name) for name in names})


@lru_cache(256)
def _prepared(statement: Any, dialect: Dialect) -> _Prepared:
    compiled: SQLCompiler = statement.compile(dialect=dialect)
    # A list of constants becomes a parameter for each.
    expanded = compiled.construct_expanded_state(
        {name: None for name, bind in compiled.binds.items() if bind.required}
    )

    def parameter(name: str) -> Callable[[Values], Any]:
        bind = compiled.binds.get(name)
        convert = bind.type.dialect_impl(dialect).bind_processor(dialect) if bind is not None else None
        convert = convert or expanded.processors.get(name) or (lambda value: value)
        if bind is not None and bind.required:
            return lambda values: convert(values[name])
        if bind is not None and (read := bind.callable):
            return lambda _: convert(read())
        return partial(lambda constant, _: constant, convert(expanded.parameters[name]))

    return _Prepared(expanded.statement, list(map(parameter, expanded.positiontup or ())))
