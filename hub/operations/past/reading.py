"""What one caller may see of the past. Every read of it goes through a `Reader`."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property, partial
from itertools import groupby, islice

from hub import replies, times
from hub.gate import views
from hub.gate.call import Call
from hub.gate.hub import Hub
from hub.operations.common import guarded
from hub.operations.common.provenance import Provenance, indexed_talk, is_own, may_follow
from hub.operations.past import vectors
from hub.store.past import Passage, Shelf, Whole
from hub.vocabulary import DEFAULT_DOMAIN, SHORT_ID

# Characters of a turn around a passage, and of a hit.
_TURN, _HIT = 8000, 900
_COMMAND = "\n\n$ "
_FILES_SHOWN = 10


def provenance(hub: Hub, notes: guarded.Notes | None = None) -> Provenance:
    return Provenance(hub, notes, partial(indexed_talk, hub))


class Reader:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._provenance = provenance(call.hub)
        self._turn = cache(self._read_turn)
        self._verdicts: dict[str, bool] = {}

    @cached_property
    def _open(self) -> dict[int, Shelf]:
        return {number: one for number, one in self._call.store.past.shelves().items() if self._may_open(one)}

    def shelves(self, kind: str, projects: Collection[str] | None, agent: str | None = None) -> list[int]:
        return [
            number
            for number, one in self._open.items()
            if one.kind == kind
            and agent in (None, one.agent)
            and (projects is None or one.project in projects)
        ]

    def size(self) -> replies.Past:
        past = self._call.store.past
        count = past.count(self._open)
        # What waits is not counted by shelf.
        is_all = len(self._open) == len(past.shelves())
        return {"passages": count, "pending": vectors.backlog(self._call.hub) if is_all else 0}

    def sees(self, passage: Passage) -> bool:
        """A passage is judged with its whole event."""
        found = self._turn(passage.turn).get(passage.seq - passage.part)
        if found is None or passage not in found.parts or passage.shelf not in self._open.values():
            return False
        if (id := found.first.id) not in self._verdicts:
            self._verdicts[id] = self._provenance.shows(self._call, found.event, passage.shelf.auth)
        return self._verdicts[id]

    def at(self, turn: int, seq: int) -> Passage | None:
        return next((one for one in self._parts(turn) if one.seq == seq and self.sees(one)), None)

    def find(self, id: str) -> Passage | None:
        found = self._call.store.past.starting_with(id) if len(id) >= SHORT_ID else []
        return next(filter(self.sees, found), None)

    def stretch(self, passage: Passage) -> list[Passage]:
        """With what the same speaker said just after and before, as far as that fits in a hit."""
        if passage.kind == "tool":
            return [passage]
        parts = [one for one in self._parts(passage.turn) if one.kind != "tool"]
        ends = dict.fromkeys((1, -1), parts.index(passage))
        room, ways = _HIT - len(passage.text), [1, -1]
        while ways:
            way = ways.pop(0)
            one = parts[at] if 0 <= (at := ends[way] + way) < len(parts) else None
            is_same_voice = one and (one.kind == "prompt") == (passage.kind == "prompt")
            if one and is_same_voice and len(one.text) < room and self.sees(one):
                ends[way], room = at, room - len(one.text) - len(_COMMAND)
                ways.append(way)
        return parts[ends[-1] : ends[1] + 1]

    def hit(self, passage: Passage) -> replies.Passage:
        """It names the files of its turn. A commit always shows its subject."""
        parts, stretch = self._parts(passage.turn), self.stretch(passage)
        named = islice(filter(self.sees, (one for one in [passage, *parts] if one.files)), _FILES_SHOWN)
        files = list(dict.fromkeys(file for one in named for file in one.files))
        subject = (
            parts[0].text.partition("\n")[0] if passage.shelf.kind == "commit" and stretch[0].part else ""
        )
        return self._view(passage, f"{subject}\n… " * bool(subject) + _joined(stretch), files)

    def step(self, parts: Sequence[Passage]) -> replies.Passage:
        """Passages of one event, which the caller `sees`."""
        return self._view(parts[0], _joined(parts), parts[0].files)

    def around(self, passage: Passage) -> list[replies.Passage]:
        """As much of its turn as fits: the passage, the start of the prompt and the answer, the nearest."""
        parts = list(filter(self.sees, self._parts(passage.turn)))
        here = [one.id for one in parts].index(passage.id)
        ends = {0, *[at for at, one in enumerate(parts) if one.kind == "reply" and not one.part][-1:]}
        chosen, room = [], _TURN
        for at in sorted(range(len(parts)), key=lambda at: (at != here and at not in ends, abs(at - here))):
            # Its heading takes room too.
            if (room := room - len(parts[at].text) - 60) < 0:
                self._call.notes.append("The turn is longer. Get its first or last id to read on.")
                break
            chosen.append(at)
        runs = groupby(enumerate(sorted(chosen)), lambda pair: (pair[1] - pair[0], parts[pair[1]].event))
        joined = [[parts[at] for _, at in run] for _, run in runs]
        return [self._view(run[0], _joined(run), run[0].files) for run in joined]

    def _read_turn(self, turn: int) -> dict[int, Whole]:
        found = sorted(self._call.store.past.turn(turn), key=lambda one: one.first.at)
        return {one.first.seq: one for one in found}

    def _parts(self, turn: int) -> list[Passage]:
        return [part for one in self._turn(turn).values() for part in one.parts]

    def _view(self, first: Passage, content: str, files: Sequence[str]) -> replies.Passage:
        call = self._call
        view: replies.Passage = {
            "id": first.id,
            "kind": first.shelf.kind,
            "content": content,
            "created_at": times.iso(first.at),
            "project": views.project_name(call.projects.known, first.shelf.project),
            "files": list(files),
        }
        if first.shelf.kind == "commit":
            view["commit"] = first.session
        else:
            view |= {"session": first.session, "agent": first.shelf.agent, "event": first.kind}
        call.shown[first.id] = None
        return call.mask(view)

    def _may_open(self, shelf: Shelf) -> bool:
        call = self._call
        project = call.projects.known.get(shelf.project)
        if call.caller.is_owner:
            return True
        if shelf.kind == "commit":
            return call.rights.decide(project.keys, DEFAULT_DOMAIN).allows("read-only")
        here = call.projects.here
        if here and shelf.project and shelf.project in here.keys:
            project = here
        is_placed = shelf.project and (project is here or call.projects.known.has_keys(project))
        # Work in no known project may be about any, so no rule can be relied on to cover it.
        whose = shelf.agent, shelf.auth
        return bool(is_placed or is_own(call, *whose)) and may_follow(call, project, *whose)


def _joined(parts: Sequence[Passage]) -> str:
    gaps = ("" if one.part else _COMMAND if one.kind == "shell" else "\n\n" for one in parts)
    return "".join(gap + one.text for gap, one in zip(gaps, parts, strict=True)).strip()
