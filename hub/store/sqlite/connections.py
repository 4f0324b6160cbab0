"""One SQLite file: a single writing connection, a pool of readers, and errors that a user can act on."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from hub.errors import Unavailable
from hub.home import paths
from hub.store import quick
from hub.store.sqlite.watch import Displaced, Watch

try:
    import pysqlite3.dbapi2 as driver
except ImportError:
    import sqlite3 as driver

__all__ = ["VERSION", "SqliteFile", "cure_for_damage", "driver", "on_network_mount"]

log = logging.getLogger(__name__)

VERSION: str = driver.sqlite_version
_BUSY_SECONDS = 10
_JOT_PATIENCE = 0.1
_IDLE_READERS = 6
_MOST_IN_RAM = 64 << 20
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "afpfs", "9p", "fuse.sshfs", "davfs", "webdav", "vboxsf")
_DAMAGE = ("malformed", "not a database", "unsupported file format")
_CURES = {
    "disk is full": "Free some space and try again. Nothing was lost.",
    "disk I/O error": "Check that the disk has space and is healthy, then try again.",
    "readonly database": "Make the data folder and its files writable.",
    "unable to open": "Make the data folder and its files readable and writable.",
    "is locked": "Close the other program that has the file open.",
}


def cure_for_damage(path: str) -> str:
    if os.path.basename(path) == "local.db":
        return "It was left as it is, and no memory is in it. Run `hub backup restore --local`."
    return "It was left as it is. Run `hub backup restore`, which keeps it and saves what it can of it."


def on_network_mount(path: str) -> bool:
    real = os.path.join(os.path.realpath(path), "")
    mounts = [
        one for one in psutil.disk_partitions(all=True) if real.startswith(os.path.join(one.mountpoint, ""))
    ]
    mount = max(mounts, key=lambda one: len(one.mountpoint), default=None)
    remote = mount is not None and (mount.fstype.startswith(_NETWORK_FILE_SYSTEMS) or "remote" in mount.opts)
    return remote or real.startswith("\\\\")


class SqliteFile:
    def __init__(self, path: str, cache_kb: int = 8192) -> None:
        self.path = path
        self._cache_kb = cache_kb
        # WAL needs shared memory, which a network file system does not give.
        self.journal = "delete" if on_network_mount(os.path.dirname(path)) else "wal"
        self.has_extension = False
        self._lock = threading.RLock()
        self._later = ThreadPoolExecutor(1, "jot")
        self._readers = self._engine(writer=False)
        self._writers = self._engine(writer=True)
        # Kept open here: a check-out from SQLAlchemy's pool costs more than most of our queries.
        self._idle: list[Connection] = []
        self._closed = False
        # SQLite gives its journals the mode of the database.
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        with self._explained():
            self._writer = self._writers.connect()
            # The first read makes the journal.
            _raw(self._writer).execute("PRAGMA schema_version").fetchall()
        self.watch = Watch(path, self.journal == "wal")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot."""
        with self._reader() as connection:
            raw = _raw(connection)
            raw.execute("BEGIN")
            yield connection
            raw.execute("ROLLBACK")

    def rows(self, statement: Any, **values: Any) -> list[Any]:
        with self._reader() as connection:
            return quick.rows(connection, statement, **values)

    @contextmanager
    def _reader(self) -> Iterator[Connection]:
        self.watch.check_path()
        with self._explained():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._readers.connect()
            try:
                yield connection
            except BaseException:
                connection.close()
                raise
            if self._closed or len(self._idle) >= _IDLE_READERS:
                connection.close()
            else:
                self._idle.append(connection)

    @contextmanager
    def write(self, *, durable: bool = True, exclusive: bool = True) -> Iterator[Connection]:
        """One transaction. A power cut may take back the last ones that were not `durable`."""
        with self._writing() as raw:
            raw.execute(f"PRAGMA synchronous={'FULL' if durable or self.journal != 'wal' else 'NORMAL'}")
            with self._writer.begin():
                raw.execute("BEGIN IMMEDIATE")
                try:
                    yield self._writer
                finally:
                    # Until the commit, any change to the database's own file is another program's.
                    self.watch.check()

    def jot(self, work: Callable[[Connection], object], *, exclusive: bool = True) -> None:
        if not self._lock.acquire(timeout=_JOT_PATIENCE):
            self._later.submit(self._jot_late, work)
            return
        try:
            with self.write(durable=False) as connection:
                work(connection)
        finally:
            self._lock.release()

    def _jot_late(self, work: Callable[[Connection], object]) -> None:
        try:
            with self.write(durable=False) as connection:
                work(connection)
        except Exception as error:  # noqa: BLE001  Its caller has gone.
            log.warning("A read could not be recorded: %s", error)

    def displaced(self) -> Displaced | None:
        """It does not wait for a write under way, which makes the same check."""
        is_idle = self._lock.acquire(blocking=False)
        try:
            self.watch.check() if is_idle else self.watch.check_path()
        except Displaced as error:
            return error
        except Unavailable:
            pass  # Each call says that the folder cannot be read.
        finally:
            if is_idle:
                self._lock.release()
        return None

    def damage(self) -> list[str]:
        """On a new connection: one that has searched checks FTS5 against a stale cache, and cries wolf."""
        self.watch.check_path()
        with self._explained(), self._readers.connect() as connection:
            _raw(connection).execute("BEGIN")
            lines = connection.exec_driver_sql("PRAGMA integrity_check(5)").scalars().all()
        return [line for line in lines if line != "ok"]

    def compact(self) -> bool:
        """Rewrites the file without its deleted data. False if a reader kept some in the journal."""
        with self._writing() as raw:
            raw.execute("PRAGMA synchronous=FULL")
            self._vacuum(raw)
            # Writers wait meanwhile, so a slow reader is not waited out.
            raw.execute("PRAGMA busy_timeout=1000")
            busy, _, _ = raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            raw.execute(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")
            return not busy

    def _vacuum(self, raw: Any) -> None:
        """A plain VACUUM builds its copy in RAM, which the past would not fit in."""
        copy = Path(f"{self.path}.compacting")
        # One that a crash left may hold what is being erased now.
        copy.unlink(missing_ok=True)
        if os.path.getsize(self.path) <= _MOST_IN_RAM:
            raw.execute("VACUUM")
            return
        try:
            copy.touch(0o600)
            raw.execute("VACUUM INTO ?", (str(copy),))
            with closing(driver.connect(copy)) as compacted:
                compacted.backup(raw)
        finally:
            copy.unlink(missing_ok=True)

    def copy_to(self, path: str) -> None:
        partial = f"{path}.tmp"
        os.close(os.open(partial, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
        with self._lock, self._explained():
            _raw(self._writer).execute("VACUUM INTO ?", (partial,))
        paths.replace(partial, path)

    def close(self) -> None:
        self._later.shutdown()
        # The writer goes last, because the last connection to close checkpoints.
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for connection in idle:
                connection.close()
            if not self._writer.closed:
                self._finish_if_moved()
            self._writer.close()

    def _finish_if_moved(self) -> None:
        """SQLite would leave a moved file without its last writes, and their journal to ruin the next."""
        with suppress(Unavailable, driver.Error):
            if self.watch.has_left() and not self.watch.wal_is_overwritten():
                _raw(self._writer).execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    @contextmanager
    def _writing(self) -> Iterator[Any]:
        """Checked afterwards too, so that no write is acknowledged unless the path still leads to it."""
        with self._lock, self._explained():
            self.watch.check()
            try:
                yield _raw(self._writer)
            finally:
                self.watch.check(ours=True)

    def _engine(self, *, writer: bool) -> Engine:
        return create_engine(
            "sqlite://",
            module=driver,
            creator=lambda: self._connect(writer),
            poolclass=NullPool,
            hide_parameters=True,
        )

    def _connect(self, writer: bool) -> Any:
        connection = driver.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            # Deleted text must linger neither in free pages nor in temporary files.
            connection.execute("PRAGMA secure_delete=ON")
            connection.execute("PRAGMA temp_store=MEMORY")
            connection.execute(f"PRAGMA cache_size=-{self._cache_kb}")
            if writer:
                connection.execute(f"PRAGMA journal_mode={self.journal}")
                connection.execute("PRAGMA journal_size_limit=16777216")
                connection.execute("PRAGMA fullfsync=ON")
            else:
                connection.execute("PRAGMA query_only=ON")
        except driver.Error:
            connection.close()
            raise
        self.has_extension = _load_extension(connection)
        if not self.has_extension:
            connection.create_function("vec_distance_cosine", 2, _cosine_distance, deterministic=True)
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, driver.Error) as error:
            cause = str(getattr(error, "orig", error))
            cure = next((cure for sign, cure in _CURES.items() if sign in cause), None)
            if any(sign in cause for sign in _DAMAGE):
                cure = cure_for_damage(self.path)
            if cure is None:
                raise
            raise Unavailable(f"Cannot use the database {self.path}: {cause}.", cure) from error


def _raw(connection: Connection) -> Any:
    return connection.connection.driver_connection


def _load_extension(connection: Any) -> bool:
    try:
        import sqlite_vec

        connection.enable_load_extension(True)
        sqlite_vec.load(connection)
        connection.enable_load_extension(False)
    except (ImportError, AttributeError, driver.Error):
        return False
    return True


def _cosine_distance(left: bytes, right: bytes) -> float:
    """Stands in for sqlite-vec's function. Our vectors have unit length."""
    return 1 - float(np.frombuffer(left, np.float32) @ np.frombuffer(right, np.float32))
