"""Small named values that must survive a restart."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select

from hub.store.database import Transactions


class Flags:
    def __init__(self, transactions: Transactions, table: Any) -> None:
        self._transactions = transactions
        self._table = table
        self._value = select(table.c.value).where(table.c.name == bindparam("name"))

    def get(self, name: str) -> str | None:
        return next((value for (value,) in self._transactions.rows(self._value, name=name)), None)

    def set(self, name: str, value: str) -> None:
        with self._transactions.write() as connection:
            self.put(connection, name, value)

    def change(self, name: str, how: Callable[[str | None], str]) -> str:
        """Reads and sets it in one step, so that no other hub's change is lost."""
        with self._transactions.write() as connection:
            old = connection.scalar(self._value, {"name": name})
            if (new := how(old)) != old:
                self.put(connection, name, new)
        return new

    def put(self, connection: Connection, name: str, value: str) -> None:
        """Sets it as part of the caller's transaction."""
        connection.execute(delete(self._table).where(self._table.c.name == name))
        connection.execute(insert(self._table).values(name=name, value=value))

    def clear(self, name: str, value: str) -> None:
        """Only if it still has this value: someone may have raised it again meanwhile."""
        with self._transactions.write() as connection:
            connection.execute(
                delete(self._table).where(self._table.c.name == name, self._table.c.value == value)
            )
