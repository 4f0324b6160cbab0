"""kill -9 at a random moment of each kind of operation that writes.

Each round starts a hub on what the last kill left and checks it. It then times one whole operation, and
kills the hub at a random fraction of that time into the next.
"""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from bench.stress.trial import Rows, Trial, contents
from bench.stress.victim import Victim
from hub import operations
from hub.client import NotRunning
from hub.model import Caller
from tests.support.machine import files_holding, repository, until
from tests.support.samples import old_store

Call = Callable[..., dict]
# Each yields, for each kill, whether it landed inside. It checks what that kill left before it ends.
Rounds = Callable[[Trial, Callable[[], bool]], Iterator[bool]]

# An import and a sync store 250 memories in a transaction, so these take more than one.
_BATCH = 300
_OLD_NOTES = 600
_ROUNDS_TO_A_STORE = 5


def run(trial: Trial) -> Rows:
    kinds: dict[str, tuple[Rounds, str]] = {
        "writes": (_writes, "no acknowledged write lost"),
        "imports": (_imports, "each finished when run again, with no copies"),
        "erasures": (_erasures, "each either undone or finished by the next hub, and none came back"),
        "sync": (_sync, "both machines ended with every memory"),
        "migration": (_migration, "each finished at the next start"),
        "following": (_following, "the next look left exactly the file's rules"),
        "sharing": (_sharing, "each finished when run again, and left no other file"),
        "indexing": (_indexing, "each finished when run again, with every passage once"),
    }
    for title in trial.options.inside:
        rounds, result = kinds[title]
        wanted = -(-trial.options.kills // len(kinds))
        landed = _until_enough(trial, rounds, wanted)
        trial.check(sum(landed) == wanted, f"only {sum(landed)} kills landed inside {title}")
        yield f"kill -9 in {title}", f"{sum(landed)} of {len(landed)} kills inside; {result}"


def _until_enough(trial: Trial, rounds: Rounds, wanted: int) -> list[bool]:
    landed: list[bool] = []

    def more() -> bool:
        return sum(landed) < wanted and len(landed) < 3 * wanted + 10

    while more():
        for inside in rounds(trial, more):
            landed.append(inside)
    return landed


def _writes(trial: Trial, more: Callable[[], bool]) -> Iterator[bool]:
    machine, kept, gone = trial.machine(model=True), set(), set()
    call = trial.owner(machine).call

    def write() -> None:
        """What a call that was cut off would have changed may be either way."""
        id = call("remember", content=(text := trial.note()))["id"]
        if (fate := trial.random.random()) < 0.3:
            call("correct", id=id, content=(better := trial.note()))
            gone.add(text)
            kept.add(better)
        elif fate < 0.4:
            call("forget", ids=[id])
            gone.add(text)
        else:
            kept.add(text)

    def write_on() -> None:
        while True:
            write()

    while True:
        with Victim(machine.data, "remember", "correct", "forget") as victim:
            victim.wait_for("up")
            held = trial.whole(call, kept, "after a kill in a write")
            trial.check(gone.isdisjoint(held), "a correction or a forget was undone")
            until(lambda: (model := call("model"))["state"] == "ready" and not model["pending"])
            if not more():
                return
            call("remember", content=(text := trial.note()))
            kept.add(text)
            yield _cut_short(victim, trial.random.uniform(0, 5 * victim.duration()), write_on)


def _imports(trial: Trial, more: Callable[[], bool]) -> Iterator[bool]:
    """Of exports and of records, by turns."""
    machine, kept, again = trial.machine(), set(), None
    call = trial.owner(machine).call

    def prepared(as_export: bool) -> Callable[[], None]:
        texts = trial.notes(_BATCH)
        operation, arguments = (
            "import.records",
            {"origin": "notes.jsonl", "items": [{"content": text} for text in texts]},
        )
        if as_export:
            with _inside(trial.machine().data) as source:
                source("upload", items=texts)
                operation, arguments = "import", {"bundle": source("export", plain=True)["bundle"]}

        def bring_in() -> None:
            call(operation, **arguments)
            kept.update(texts)

        return bring_in

    bring_in = [prepared(as_export) for as_export in (True, False)]
    seconds = []
    for round in range(_ROUNDS_TO_A_STORE + 1):
        with Victim(machine.data, "import", "import.records") as victim:
            victim.wait_for("up")
            trial.whole(call, kept, "after a kill in an import")
            for step in [again] if again else bring_in:
                step()
                seconds.append(victim.duration())
            trial.check(sorted(contents(call)) == sorted(kept), "an import that ran again is not exact")
            if round == _ROUNDS_TO_A_STORE or not more():
                return
            again = prepared(round % 2 == 0)
            yield _cut_short(victim, trial.random.uniform(0, seconds[round % 2]), again)


def _erasures(trial: Trial, more: Callable[[], bool]) -> Iterator[bool]:
    machine, kept, erased, doubtful = trial.machine(), set(trial.notes(_BATCH)), [], ""
    call = trial.owner(machine).call
    with _inside(machine.data) as filling:
        filling("upload", items=sorted(kept))
    while True:
        with Victim(machine.data, "erase") as victim:
            victim.wait_for("up")
            held = trial.whole(call, kept, "after a kill in an erasure")
            trial.check(held - kept <= {doubtful}, "an erased memory came back")
            if doubtful in held:
                kept.add(doubtful)
            elif doubtful:
                erased.append(doubtful)
            # Nobody asks again: the hub must finish by itself.
            until(lambda: "erasure is pending" not in str(call("status").get("notes")))
            for text in erased[-2:] if more() else erased:
                files = _files_holding(machine.data, text.split()[-1])
                trial.check(not files, f"erased text is still in {files}")
            if not more():
                return
            certain, doubtful = trial.notes(2)
            ids = [call("remember", content=text)["id"] for text in (certain, doubtful)]
            erased.append(certain)
            call("backup")
            call("erase", ids=ids[:1])
            seconds = trial.random.uniform(0, victim.duration())
            yield _cut_short(victim, seconds, lambda id=ids[1]: call("erase", ids=[id]))


def _sync(trial: Trial, more: Callable[[], bool]) -> Iterator[bool]:
    """In each round the victim has files to merge, memories to publish, and an erasure to pass on."""
    machine, other, kept, erased = trial.machine(), trial.machine(), set(), set()
    folder = str(machine.home / "shared")
    call = trial.owner(machine).call
    for one in (machine, other):
        one.configure('[search]\nmodel = "none"\n[sync]\nautomatic = false')
    with _inside(other.data) as peer:
        peer("sync.init", folder=folder)
        with _inside(machine.data) as joining:
            joining("sync.join", folder=folder, code=peer("sync.invite")["code"])

        def diverge() -> None:
            ours, theirs, doomed = trial.notes(_BATCH // 6), trial.notes(_BATCH), trial.note()
            id = peer("upload", items=[doomed, *theirs])["results"][0]["id"]
            peer("sync.now")
            peer("erase", ids=[id])
            peer("sync.now")
            call("upload", items=ours)
            kept.update(ours, theirs)
            erased.add(doomed)

        seconds = 0.0
        for round in range(_ROUNDS_TO_A_STORE + 1):
            # Not the operation: the hub's own rounds enter that too, and find that they are turned off.
            with Victim(machine.data, "hub.operations.sync:rounds.run") as victim:
                victim.wait_for("up")
                if not round:
                    diverge()
                for side in (call, peer):
                    done = side("sync.now")
                    trial.check(not done["errors"] and not done["problems"], f"after a kill in sync: {done}")
                    held = trial.whole(side, kept, "after a kill in sync")
                    trial.check(erased.isdisjoint(held), "an erased memory came back")
                took = victim.duration()
                seconds = seconds or took
                if round == _ROUNDS_TO_A_STORE or not more():
                    return
                diverge()
                yield _cut_short(victim, trial.random.uniform(0, seconds), lambda: call("sync.now"))


def _migration(trial: Trial, more: Callable[[], bool]) -> Iterator[bool]:
    """By turns in the change of schema alone, and anywhere from the backup to the rebuilt index."""
    old, machine = trial.machine(), trial.machine()
    old_store(old.data, _OLD_NOTES)
    expected = [f"Old note {number}" for number in range(_OLD_NOTES)]
    call, seconds = trial.owner(machine).call, {}
    for watched in ("hub.store.migrations:Branch.upgrade", "hub.store:Store.__init__") * 1000:
        if not more():
            return
        shutil.rmtree(machine.data)
        shutil.copytree(old.data, machine.data)
        with Victim(machine.data, watched) as victim:
            if watched not in seconds:
                seconds[watched] = victim.duration()
                continue
            yield victim.kill_after(trial.random.uniform(0, seconds[watched]))
        with Victim(machine.data) as victim:
            victim.wait_for("up")
            trial.whole(call, expected, "after a kill in a migration")
            trial.check(call("search", query="note 599")["memories"], "the index is not whole")
            trial.check(list(machine.data.glob("backups/before-*-memory.db")), "no backup came first")


def _repeated(
    trial: Trial, more: Callable[[], bool], folder: Path, operation: str, prepared: Callable[[], Callable]
) -> Iterator[bool]:
    """`prepared` gives new work, which checks its own result. What a kill cut off is run again."""
    work, seconds = None, 0.0
    for round in range(_ROUNDS_TO_A_STORE + 1):
        with Victim(folder, operation) as victim:
            victim.wait_for("up")
            (work or prepared())()
            took = victim.duration()
            seconds = seconds or took
            if round == _ROUNDS_TO_A_STORE or not more():
                return
            yield _cut_short(victim, trial.random.uniform(0, seconds), work := prepared())


def _in_repository(trial: Trial) -> tuple[Path, Path, Call]:
    machine = trial.machine()
    shop = repository(machine.home / "shop")
    return machine.data, shop, trial.client(machine, channel="cli", directory=str(shop)).call


def _following(trial: Trial, more: Callable[[], bool]) -> Iterator[bool]:
    """Each edit of the file keeps some rules, drops the others and adds new ones."""
    data, shop, call = _in_repository(trial)
    file, rules = shop / "AGENTS.md", []

    def look() -> None:
        call("import.files", files=[{"path": str(file), "name": file.name}])
        held = trial.whole(call, rules, "after a kill in a look at files")
        trial.check(held == set(rules), f"{len(held) - len(rules)} rules outlived their lines")

    def prepared() -> Callable[[], None]:
        rules[:] = rules[::2] + [f"Never use {trial.word()} with {trial.word()}." for _ in range(_BATCH // 3)]
        file.write_text("".join(f"- {rule}\n" for rule in rules))
        return look

    return _repeated(trial, more, data, "import.files", prepared)


def _sharing(trial: Trial, more: Callable[[], bool]) -> Iterator[bool]:
    data, shop, call = _in_repository(trial)
    files = set()

    def prepared() -> Callable[[], None]:
        ids = [one["id"] for one in call("upload", items=trial.notes(20))["results"]]

        def share() -> None:
            files.update(shop / name for name in call("share", ids=ids)["files"])
            odd = files ^ set(shop.glob(".hub/memory/*"))
            trial.check(not odd, f"after a kill in sharing, these are missing or left over: {odd}")

        return share

    return _repeated(trial, more, data, "share", prepared)


def _indexing(trial: Trial, more: Callable[[], bool]) -> Iterator[bool]:
    data, shop, call = _in_repository(trial)
    said = []

    def prepared() -> Callable[[], None]:
        said.extend(texts := trial.notes(_BATCH))
        events = [{"id": str(at), "at": at, "kind": "prompt", "text": text} for at, text in enumerate(texts)]
        about = {"agent": "codex", "session": trial.word(), "folder": str(shop)}

        def index() -> None:
            call("past.session", events=events, **about)
            passages = call("status")["past"]["passages"]
            trial.check(passages == len(said), f"{passages} passages of {len(said)} after a kill in indexing")
            found = call("search", query=texts[-1].split()[-1], **{"in": ["sessions"]})["past"]
            trial.check([one["content"] for one in found] == texts[-1:], "a passage is not found")
            trial.check(not call("integrity")["damage"], "damage after a kill in indexing")

        return index

    return _repeated(trial, more, data, "past.session", prepared)


def _cut_short(victim: Victim, seconds: float, work: Callable[[], object]) -> bool:
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        inside = victim.kill_after(seconds)
        with suppress(NotRunning):
            working.result()
    return inside


def _files_holding(folder: Path, text: str) -> list[str]:
    """A running hub's temporary files come and go."""
    while True:
        try:
            return files_holding(folder, text)
        except FileNotFoundError:
            time.sleep(0.05)


@contextmanager
def _inside(folder: Path) -> Iterator[Call]:
    """A hub in this process, for the side that is not killed."""
    with closing(operations.Hub(str(folder))) as hub:
        yield lambda name, **arguments: operations.run(hub, Caller("owner", "cli", "owner"), name, arguments)
