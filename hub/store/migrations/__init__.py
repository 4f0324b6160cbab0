"""Alembic migrations, a line for each of the two databases. A file is named `REVISION_what.py`."""

import os
from dataclasses import dataclass

from sqlalchemy import Connection, inspect

from hub.errors import Unavailable

_HERE = os.path.dirname(__file__)


@dataclass(frozen=True)
class Branch:
    name: str

    @property
    def revisions(self) -> list[str]:
        """Read from file names, so that a start with nothing to do need not import Alembic."""
        names = os.listdir(os.path.join(_HERE, self.name))
        return sorted(name.partition("_")[0] for name in names if name[0].isdigit() and name.endswith(".py"))

    @property
    def head(self) -> str:
        return self.revisions[-1]

    @property
    def version_table(self) -> str:
        return f"{self.name}_version"

    def current(self, connection: Connection) -> str | None:
        if not inspect(connection).has_table(self.version_table):
            return None
        found: str | None = connection.exec_driver_sql(
            f"SELECT version_num FROM {self.version_table}"
        ).scalar()
        if found is not None and found not in self.revisions:
            raise Unavailable(
                "The database was written by a newer hub.", "Upgrade hub. The database was left as it is."
            )
        return found

    def upgrade(self, connection: Connection, target: str = "head") -> None:
        """Runs in the caller's transaction, so an interrupted upgrade leaves nothing behind."""
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection, "version_table": self.version_table})
        config.set_main_option("script_location", _HERE.replace("%", "%%"))
        config.set_main_option("path_separator", "newline")
        config.set_main_option("version_locations", os.path.join(_HERE, self.name).replace("%", "%%"))
        command.upgrade(config, target)


def keep_out_of_statistics(table: str, *columns: str) -> None:
    """For a migration. PostgreSQL's planner keeps samples of a column where no erasure reaches them."""
    from alembic import op

    if op.get_bind().dialect.name == "postgresql":
        op.execute(f"ALTER TABLE {table} " + ", ".join(f"ALTER {name} SET STATISTICS 0" for name in columns))


SHARED = Branch("shared")
LOCAL = Branch("local")
