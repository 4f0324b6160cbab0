"""A scratch PostgreSQL server on loopback. `.ci/setup/postgres.sh` installs the programs."""

import itertools
import os
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.support.machine import free_port, until

PREFIX = os.environ.get("HUB_TEST_POSTGRES")
needs_postgres = pytest.mark.skipif(not PREFIX, reason="source .ci/setup/postgres.sh first")


class Postgres:
    """Started when it is made, and gone once it is closed. `settings` go to the server."""

    def __init__(self, **settings):
        assert PREFIX, "source .ci/setup/postgres.sh first"
        self.folder = Path(tempfile.mkdtemp(prefix="postgres")).resolve()
        self.data = self.folder / "data"
        self.port = free_port()
        self.password = secrets.token_hex(12)
        self.process = None
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "timezone": "GMT",
            "log_timezone": "GMT",
            **settings,
        }
        self._numbers = itertools.count()
        self._prefix = Path(PREFIX)
        self._as = {"cwd": self.folder, "env": {"PATH": os.defpath, "HOME": str(self.folder), "TZ": "GMT"}}
        try:
            self._initialise()
            self.start()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def url(self, name, user="hub"):
        return f"postgresql://{user}:{self.password}@127.0.0.1:{self.port}/{name}"

    def database(self, vector=True):
        """The URL of a new database. Its owner is no superuser, and its collation is not by bytes."""
        name = f"hub{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER hub TEMPLATE {'with_vector' if vector else 'template1'}")
        return self.url(name)

    def drop(self, url):
        self.sql(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def files(self, url):
        """Those of the database's tables, indexes and catalogs, brought up to date. The WAL is not one."""
        self.sql("CHECKPOINT")
        [(oid,)] = self.sql("SELECT oid FROM pg_database WHERE datname = current_database()", url)
        return [path for path in (self.data / "base" / str(oid)).iterdir() if path.name[0].isdigit()]

    @contextmanager
    def scratch(self):
        url = self.database()
        yield url
        self.drop(url)

    def sql(self, statement, url="postgres"):
        """Runs as the superuser, in the URL's database."""
        with psycopg.connect(self.url(url.rpartition("/")[2], "postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        with open(self.folder / "log", "ab") as log:
            command = [self._prefix / "bin/postgres", "-D", self.data, *options]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
        until(self._answers)

    def stop(self):
        self._end(signal.SIGINT)

    def crash(self):
        """Kills every process of the server, so that the next start must recover from the WAL."""
        self.process.send_signal(signal.SIGSTOP)
        children = psutil.Process(self.process.pid).children()
        _signal(children, signal.SIGKILL)
        self._end(signal.SIGKILL)
        until(lambda: not any(map(_is_alive, children)))

    def restart(self):
        self.stop()
        self.start()

    @contextmanager
    def frozen(self):
        """The server hangs: connections stay open, and nothing answers."""
        self.process.send_signal(signal.SIGSTOP)
        children = psutil.Process(self.process.pid).children()
        _signal(children, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal([*children, self.process], signal.SIGCONT)

    def close(self):
        self._end(signal.SIGQUIT)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _end(self, how):
        if self.process:
            self.process.send_signal(how)
            self.process.wait(60)
            self.process = None

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError):
            return self.sql("SELECT 1")

    def _initialise(self):
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:
            self._give_to_nobody()
        options = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
        language = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        command = [self._prefix / "bin/initdb", "-D", self.data, *options, *language]
        done = subprocess.run(command, capture_output=True, text=True, **self._as)
        assert done.returncode == 0, done.stdout + done.stderr
        self.start()
        self.sql(f"CREATE ROLE hub LOGIN PASSWORD '{self.password}'")
        self.sql("CREATE DATABASE with_vector")
        self.sql("CREATE EXTENSION vector", "with_vector")
        self.stop()

    def _give_to_nobody(self):
        """PostgreSQL refuses to run as root, and no other user can reach programs in root's home."""
        import pwd

        nobody = pwd.getpwnam("nobody")
        self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        for path in (self.folder, self.folder / "password"):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        unused = shutil.ignore_patterns("include", "conda-meta", "terminfo", "man", "doc", "*.a")
        self._prefix = shutil.copytree(
            PREFIX, self.folder / "programs", symlinks=True, ignore=unused, copy_function=_link
        )
        for name in ("initdb", "postgres"):
            _relocate(self._prefix / "bin" / name, os.path.realpath(PREFIX), self._prefix)


def _relocate(program, old, new):
    """Conda writes the prefix into a program's strings, and leaves zeros after each for a longer one."""
    old, new = os.fsencode(old), os.fsencode(new)

    def moved(found):
        text = found[0].rstrip(b"\0").replace(old, new)
        assert len(text) < len(found[0]), "TMPDIR is too long"
        return text.ljust(len(found[0]), b"\0")

    patched = re.sub(re.escape(old) + rb"[^\0]*\0+", moved, program.read_bytes())
    program.unlink()  # It may be a link to the original.
    program.write_bytes(patched)
    program.chmod(0o755)


def _link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _signal(processes, how):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
