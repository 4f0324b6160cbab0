"""A person with a hub in this process and a clone, who runs `hub import` without starting a process."""

import contextlib
import io
import itertools
import json
import os
from unittest.mock import patch

from hub.cli import MODULES, commands, terminal
from hub.model import Caller
from hub.operations.sources import following
from tests.support import hooks
from tests.support.inside import Session
from tests.support.machine import git

_sessions = itertools.count()


class Clone:
    def __init__(self, hub, folder, name="Ann"):
        self.hub, self.folder, self.name = hub, folder, name
        self.owner = hub.as_owner(folder)

    def git(self, *arguments):
        return git(self.folder, "-c", f"user.name={self.name}", *arguments)

    def write(self, files):
        """None deletes a file."""
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text, encoding="utf-8")

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", f"Change {os.urandom(4).hex()}")

    def push(self, files=None):
        self.commit(files)
        self.git("push", "-q", "origin", "HEAD")

    def pull(self):
        self.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")

    def take(self, *arguments, shell=()):
        """What `hub import --yes --json` prints, with its `errors`."""

        class Direct:
            def __init__(_, channel="cli"):
                _.call = Session(
                    self.hub.hub, Caller("owner", channel, "owner", str(self.folder), shell=shell)
                )

        out, errors = io.StringIO(), io.StringIO()
        with (
            patch.object(terminal, "owner", Direct),
            patch("hub.cli.importing.owner", Direct),
            contextlib.chdir(self.folder),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(errors),
        ):
            status = commands.dispatch(["import", *map(str, arguments), "--yes", "--json"], MODULES)
        assert bool(status) == bool(errors.getvalue())
        return json.loads(out.getvalue() or "{}") | {"errors": errors.getvalue()}

    def start(self):
        """The briefing of a new session, once the hub has looked at the files."""
        with patch.object(following, "PATIENCE", 60):
            said = hooks.send(self.hub, "cursor", self.starting())
        following.finish(self.hub.hub)
        return said

    def starting(self):
        return hooks.cursor("sessionStart", self.folder, conversation_id=f"c{next(_sessions)}")

    def rules(self):
        return sorted(self.owner.listed())

    def id_of(self, words):
        (id,) = (one["id"] for one in self.owner("list", limit=1000)["memories"] if words in one["content"])
        return id

    def entries(self):
        return len(self.hub.hub.store.entries.all())


def team(scratch, hubs, *names):
    """One bare repository, and a clone for each name."""
    git(scratch, "init", "-q", "--bare", "-b", "main", "origin.git")
    clones = []
    for name in names:
        git(scratch, "clone", "-q", "origin.git", f"{name}/shop")
        clones.append(Clone(hubs(), scratch / name / "shop", name))
        if len(clones) == 1:
            clones[0].git("symbolic-ref", "HEAD", "refs/heads/main")
            clones[0].push()
    return clones


def sync(one, other):
    one.hub.merge(other.hub.export())
    other.hub.merge(one.hub.export())
