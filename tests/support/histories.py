"""Random histories of three real stores that sync through a folder and through export files.

Each machine has its own copy of the folder, and `Cloud` plays an unreliable service that copies between them.
`run(seed)` raises if a promise breaks. The seed fixes the steps, the ids and the clocks.
"""

import base64
import functools
import os
import random
import shutil
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

from hub import operations, times
from hub.errors import InvalidInput
from hub.model import Caller
from hub.operations.oversight import backups
from hub.policy import OWNER_RIGHTS
from hub.scrub import Scrubber
from hub.store.selection import Selection
from hub.store.sqlite import connections
from hub.sync import bundle, code
from hub.sync.folder import SUFFIX
from tests.support.inside import Session

NAMES = ("desk", "laptop", "tablet")
SKEWS = (0, 0, 0, 400, -400, 365 * times.DAY, -3650 * times.DAY)
STEPS = {
    "write": 5,
    "correct": 8,
    "forget": 3,
    "restore": 2,
    "pin": 1,
    "resolve": 1,
    "erase": 1.5,
    "sync": 9,
    "trickle": 3,
    "lose_file": 1.5,
    "repeat_file": 1.5,
    "tear_file": 0.5,
    "export": 1.5,
    "import_": 2,
    "skew": 1.5,
    "back_up": 1,
    "restore_backup": 1,
    "clone": 0.7,
}
MOST_ROUNDS = 6


def files_in(folder):
    return {entry.name: Path(entry.path).read_bytes() for entry in os.scandir(folder)}


class Replica:
    def __init__(self, root, name):
        self.name, self.data, self.folder = name, root / name / "data", root / name / "shared"
        self.skew = 0
        self.hub = None

    def open(self):
        self.hub = operations.Hub(str(self.data), "")
        self.owner = Session(self.hub, Caller("owner", "cli", "owner"))

    def close(self):
        if self.hub:
            self.hub.close()
            self.hub = None

    def entries(self):
        return {entry.id: entry for entry in self.hub.store.entries.all()}

    def seen(self):
        """What a user sees. Memories are ordered by id, since equal times are listed in order of arrival."""
        listed = [self.owner("list", limit=1000, forgotten=hidden)["memories"] for hidden in (False, True)]
        memories = [sorted(some, key=lambda memory: memory["id"]) for some in listed]
        return memories, self.owner("conflicts")["conflicts"]

    def holding(self, words):
        files = [path for path in self.data.rglob("*") if path.is_file()]
        return [
            path
            for path in files
            if (data := path.read_bytes()) and any(one.encode() in data for one in words)
        ]


class Cloud:
    """It copies late, in any order and in part, but it converges when it is left alone."""

    def __init__(self, chance, replicas):
        self.chance = chance
        self.files = files_in(replicas[0].folder)
        self.ever = {}
        # What each machine's folder held when the service last looked.
        self.copied = {replica: dict(self.files) for replica in replicas}

    def copy(self, replica, *, whole=True):
        here, before = files_in(replica.folder), self.copied[replica]
        for name in sorted({*here, *before, *self.files}):
            path = replica.folder / name
            if not whole and self.chance.random() < 0.5:
                continue
            if name in here and name not in before:
                self.files[name] = self.ever[name] = before[name] = here[name]
            elif name in before and name not in here:
                self.files.pop(name, None)
                del before[name]
            elif name not in self.files:
                path.unlink()
                del before[name]
            elif here.get(name) != (data := self.files[name]):
                cut = not whole and self.chance.random() < 0.4
                before[name] = data[: self.chance.randrange(len(data) + 1)] if cut else data
                path.write_bytes(before[name])

    def lasting(self):
        """The files that are sure to reach everyone: not those that a machine has deleted."""
        found = dict(self.files)
        for replica, before in self.copied.items():
            here = files_in(replica.folder)
            found |= {name: data for name, data in here.items() if name not in before}
        for replica, before in self.copied.items():
            for name in before.keys() - set(os.listdir(replica.folder)):
                found.pop(name, None)
        return found


class History:
    def __init__(self, seed, replicas, key):
        self.chance = random.Random(seed)
        self.replicas, self.key = replicas, key
        self.cloud = Cloud(self.chance, replicas)
        self.here = replicas[0]
        self.ticks = 0
        self.log = []
        # Each memory has a word of its own, which every one of its revisions repeats.
        self.words = {}
        # The acknowledged entries, less those whose every copy a step destroyed.
        self.owed = {}
        self.exports = []
        self.facts = Counter()

    def now(self):
        self.ticks += 1
        return 1_800_000_000 + self.ticks / 100 + self.here.skew

    def each_in_turn(self):
        for replica in self.replicas:
            self.here = replica
            yield replica

    def play(self, steps):
        self.write()
        for _ in self.each_in_turn():
            self.sync()
        for step in self.chance.choices(list(STEPS), list(STEPS.values()), k=steps):
            self.here = self.chance.choice(self.replicas)
            self.log.append(f"{self.here.name}: {step}")
            getattr(self, step)()
        self.settle()
        self.check()

    # What users do

    def write(self):
        word = "zq" + "".join(self.chance.choices("bcdfghjkmpqvwxz", k=12)) + "x"
        id = self.here.owner.write(f"The {word} plan")
        self.words[id] = word
        self.acknowledged(id)

    def correct(self):
        if memory := self.pick("kept"):
            text = f"The {self.words[memory.id]} plan, take {self.chance.randrange(20)}"
            self.change("correct", id=memory.id, content=text)

    def forget(self):
        if memory := self.pick("kept"):
            self.change("forget", ids=[memory.id], reason=f"Enough of {self.words[memory.id]}")

    def restore(self):
        if memory := self.pick("forgotten"):
            self.change("restore", ids=[memory.id])

    def pin(self):
        if memory := self.pick("kept"):
            self.change(self.chance.choice(["pin", "unpin", "confirm", "flag"]), ids=[memory.id])

    def resolve(self):
        if conflicts := self.here.owner("conflicts")["conflicts"]:
            conflict = self.chance.choice(conflicts)
            self.change(
                "conflicts.resolve",
                id=conflict["id"],
                keep=self.chance.choice(conflict["versions"])["number"],
            )
            assert conflict["id"] not in [one["id"] for one in self.here.owner("conflicts")["conflicts"]]
            self.facts["resolved"] += 1

    def erase(self):
        if memory := self.pick("any"):
            self.change("erase", ids=[memory.id])
            assert self.here.holding([self.words[memory.id]]) == [], "an erasure left its text"

    def pick(self, standing):
        found = self.here.hub.store.memories.page(Selection(OWNER_RIGHTS, standing))
        return self.chance.choice(sorted(found, key=lambda memory: memory.id)) if found else None

    def change(self, operation, **arguments):
        self.acknowledged(self.here.owner(operation, **arguments)["id"])

    def acknowledged(self, subject):
        for entry in self.here.hub.store.entries.of([subject])[subject]:
            self.owed.setdefault(entry.id, entry)

    def skew(self):
        self.here.skew = self.chance.choice(SKEWS)

    # Carriers, and their faults

    def sync(self):
        self.cloud.copy(self.here)
        self.round()
        self.cloud.copy(self.here)

    def trickle(self):
        self.cloud.copy(self.here, whole=False)
        self.round()
        self.cloud.copy(self.here, whole=False)

    def round(self):
        """Half are automatic rounds, which skip what they take to be unchanged."""
        done = self.here.owner("sync.now", automatic=self.chance.random() < 0.5)
        assert done["status"] == "done"
        self.facts["files skipped"] += len(done["problems"])
        return done["merged"] + done["published"]

    def lose_file(self):
        if names := sorted(name for name in self.cloud.files if name.endswith(SUFFIX)):
            del self.cloud.files[self.chance.choice(names)]
            self.destroyed()

    def repeat_file(self):
        """Any file that there ever was comes back, as a conflict copy."""
        name = self.chance.choice(sorted(self.cloud.ever))
        self.cloud.files[f"{name[:32]} (copy {len(self.log)}){SUFFIX}"] = self.cloud.ever[name]

    def tear_file(self):
        """One that never becomes whole."""
        data = self.cloud.ever[self.chance.choice(sorted(self.cloud.ever))]
        self.cloud.files[os.urandom(16).hex() + SUFFIX] = data[: self.chance.randrange(len(data))]

    def export(self):
        how = self.chance.choice([{"plain": True}, {"sync_key": True}])
        self.exports.append(base64.b64decode(self.here.owner("export", **how)["bundle"]))

    def import_(self):
        if not self.exports:
            return self.export()
        data = self.chance.choice(self.exports)
        if self.chance.random() < 0.75:
            self.here.owner("import", bundle=base64.b64encode(data).decode(), erase=True)
            self.facts["imports"] += 1
            return None
        before = self.here.entries()
        try:
            cut = data[: self.chance.randrange(1, len(data) - 1)]
            self.here.owner("import", bundle=base64.b64encode(cut).decode(), erase=True)
        except InvalidInput:
            assert self.here.entries() == before, "a refused import changed something"
            return None
        raise AssertionError("a truncated export was accepted")

    # Databases that go back in time

    def back_up(self):
        self.here.owner("backup")

    def restore_backup(self):
        here = self.here
        names = [one.name for one in here.hub.store.backups.all()]
        if not names:
            return self.back_up()
        before, salvage = here.entries(), self.chance.random() < 0.3
        here.close()
        backups.restore(str(here.data), self.chance.choice(names), salvage=salvage)
        here.open()
        must_stay = {id for id, entry in before.items() if salvage or entry.slot == "erase"}
        assert must_stay <= here.entries().keys(), "a restore lost an entry or an erasure"
        self.facts["restored backups"] += 1
        return self.destroyed()

    def clone(self):
        """Another machine's memory.db is copied over this one, with its record of the folder."""
        here, source = self.here, self.chance.choice([one for one in self.replicas if one is not self.here])
        here.close()
        source.hub.store.database.shared.copy_to(str(here.data / "memory.db"))
        here.open()
        self.facts["clones"] += 1
        self.destroyed()

    def destroyed(self):
        surviving = {id for replica in self.replicas for id in replica.entries()}
        surviving |= {entry.id for entry in self.readable(self.cloud.lasting())}
        self.owed = {id: entry for id, entry in self.owed.items() if id in surviving}

    def readable(self, files):
        found = []
        for data in files.values():
            with suppress(InvalidInput):
                found += bundle.decode(bundle.unseal_with_key(data, self.key))
        return found

    # The promises

    def settle(self):
        for _ in range(MOST_ROUNDS):
            before, moved = set(self.cloud.files), 0
            for _ in self.each_in_turn():
                self.cloud.copy(self.here)
                moved += self.round()
                self.cloud.copy(self.here)
                moved += set(self.cloud.files) != before
            if not moved:
                return
        raise AssertionError("the replicas do not go quiet")

    def check(self):
        first, *others = self.replicas
        entries = first.entries()
        assert all(other.entries() == entries for other in others), "the entries differ"
        erased = {entry.subject for entry in entries.values() if entry.slot == "erase"}
        for id, entry in self.owed.items():
            assert id in entries, "an acknowledged entry is lost"
            assert entry.subject in erased or entries[id] == entry, "an entry has changed"
        self.here = first
        seen = first.seen()
        assert all(other.seen() == seen for other in others), "users see different things"
        self.check_view(entries.values(), erased, *seen)

        words = [self.words[subject] for subject in erased]
        in_folder = self.readable(self.cloud.files)
        assert {entry.id for entry in in_folder} == entries.keys(), "a new machine would not get everything"
        assert not [one for one in in_folder if one.subject in erased and one.body], (
            "the folder has erased text"
        )
        for _ in self.each_in_turn() if words else ():
            # What the hub's upkeep does after a start.
            self.here.hub.store.purge()
            backups.keep_up(self.here.hub)
            assert self.here.holding(words) == [], "a file has erased text"
        self.facts.update(erased=len(erased), entries=len(entries), conflicts=len(seen[1]))

    def check_view(self, entries, erased, memories, conflicts):
        """Worked out from the parent links here, without the hub's own code."""
        replaced = {parent for entry in entries for parent in entry.parents}
        heads = [entry for entry in entries if entry.id not in replaced and entry.subject not in erased]
        hidden = {entry.subject for entry in heads if entry.slot == "state" and entry.body["forgotten"]}
        texts = {(entry.subject, entry.body["content"]) for entry in heads if entry.slot == "content"}
        for listed, forgotten in zip(memories, (False, True), strict=True):
            shown = {
                (one["id"], text["content"]) for one in listed for text in (one, *one.get("conflicts", ()))
            }
            assert shown == {pair for pair in texts if (pair[0] in hidden) == forgotten}, (
                "a version is not shown"
            )
        versions = Counter(subject for subject, _ in texts)
        rivals = {subject for subject, number in versions.items() if number > 1} - hidden
        assert rivals == {one["id"] for one in conflicts if one["kind"] == "correction"}, (
            "a conflict is missed"
        )


class World:
    """Three machines that have joined one folder, kept as a template from which each history starts."""

    def __init__(self, root):
        self._live, self._template = root / "live", root / "template"
        replicas = [Replica(self._live, name) for name in NAMES]
        for replica in replicas:
            replica.data.mkdir(parents=True)
            settings = f'device = "{replica.name}"\n[search]\nmodel = "none"\n[backup]\nkeep = 3\n'
            (replica.data / "config.toml").write_text(settings)
            replica.open()
        first, *others = replicas
        first.owner("sync.init", folder=str(first.folder))
        pairing_code = first.owner("sync.invite")["code"]
        for other in others:
            shutil.copytree(first.folder, other.folder)
            other.owner("sync.join", folder=str(other.folder), code=pairing_code)
        for replica in replicas:
            replica.close()
        self._key = code.read(pairing_code)
        self._live.rename(self._template)

    def run(self, seed, steps, kind=History):
        """Returns counts of what happened."""
        shutil.copytree(self._template, self._live)
        replicas = [Replica(self._live, name) for name in NAMES]
        history = kind(seed, replicas, self._key)
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, self._live)
            stack.enter_context(patch.object(time, "time", history.now))
            stack.enter_context(patch.object(os, "urandom", random.Random(f"ids {seed}").randbytes))
            for replica in replicas:
                stack.callback(replica.close)
                replica.open()
            try:
                history.play(steps)
            except Exception as error:
                error.add_note(f"Seed {seed}, {len(history.log)} steps: {', '.join(history.log)}")
                raise
        return history.facts


@contextmanager
def world():
    """Hubs share compiled SQL and the scrubber's rules, which would be most of a short history's cost."""
    engines, make_engine = {}, connections.SqliteFile._engine
    scrubbers, load = {}, Scrubber.load

    def engine(file, *, writer):
        if (file.path, writer) not in engines:
            engines[file.path, writer] = make_engine(file, writer=writer)
        return engines[file.path, writer]

    def scrubber(folder=None, **settings):
        own = frozenset(files_in(folder).values() if folder and os.path.isdir(folder) else ())
        if own not in scrubbers:
            scrubbers[own] = load(folder, **settings)
        return scrubbers[own]

    with (
        # In RAM, a flush costs nothing.
        tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as root,
        patch.object(connections.SqliteFile, "_engine", engine),
        patch.object(connections, "on_network_mount", functools.cache(connections.on_network_mount)),
        patch.object(Scrubber, "load", scrubber),
    ):
        yield World(Path(root))
