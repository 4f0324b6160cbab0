"""The entries that make memories follow their files. Only a change in a file writes any.

So what the owner restored stays, and a machine that has yet to pull undoes nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from hub import history, replies, times
from hub.gate.call import Call
from hub.importers import shared
from hub.model import CUES, Content, Json, Pin, Screened, Stored, Validity, digest, new_id
from hub.operations.common.guarded import FOLLOWING
from hub.operations.memories import upload
from hub.operations.sources import past as pasts
from hub.operations.sources.ledger import file_key
from hub.operations.sources.past import Past, is_owners
from hub.operations.sources.reading import Statement
from hub.store.entries import batches
from hub.text import rewording
from hub.vocabulary import GIT, OWNER, REPOSITORY, SHORT_ID

# What the owner gave a rule, and its rewording keeps.
_CARRIED = ("project", "domain", "private", "type", "tags", "entity", "expires_at", *CUES)
_READERS = ("domain", "private")


class Changes:
    def __init__(self, call: Call, author_of: Callable[[Statement], str]) -> None:
        self._call, self._author_of = call, author_of
        self._pasts: dict[str, Past | None] = {}
        self._taken: set[str] = set()
        self._new_ids: dict[object, str] = {}
        self._entries: dict[str, list[Screened]] = defaultdict(list)
        self._created: dict[str, Statement] = {}
        # What a file says for the first time, or again: it may be a rewording of what has gone.
        self._arrived: dict[str, Statement] = {}
        self.results: list[replies.Item] = []

    def past(self, id: str) -> Past | None:
        self.load([id])
        return self._pasts[id]

    def is_erased(self, id: str) -> bool:
        return self.past(id) is None and id in self._taken

    def load(self, ids: Iterable[str]) -> None:
        wanted = set(ids) - self._pasts.keys()
        stored = self._call.store.entries.of(wanted) if wanted else {}
        self._taken.update(stored)
        self._pasts |= {id: pasts.of(stored.get(id, ())) for id in wanted}

    def identify(self, statements: Sequence[Statement]) -> dict[str, Statement]:
        """By the id of each one's memory, which is new if it has none."""
        call, lineage = self._call, self._call.store.entries.lineage()
        known = [
            id for some in _chunks(statements) for id in upload.known_ids(call, [one.body for one in some])
        ]
        self.load([*filter(None, known), *(one.id for one in statements if one.id)])
        found: dict[str, Statement] = {}
        # A file that was copied to start another has the same id, and the one named for it keeps that.
        for one, same in sorted(zip(statements, known, strict=True), key=lambda pair: _rank(pair[0])):
            same = same and self._survivor(same)
            if one.is_shared:
                given = lineage.latest(one.id)[0] if one.id else ""
                placed = lineage.latest(digest(one.project.key, one.id, one.path))[0]
                if given and given not in found and self._may_name(given, one):
                    id = given
                else:
                    id = placed if self.past(placed) or not same or same in found else same
            else:
                same = None if same and self._is_taken_over(same, one) else same
                id = same or self._new_ids.setdefault((one.project.key, one.body.identity), new_id())
            found[id] = _joined(found[id], one) if id in found else one
        return found

    def follow(self, id: str, said: Statement, mark: str | None, may_return: Callable[[str], bool]) -> None:
        """`mark` is of what this version of the files said of it before."""
        past = self.past(id)
        if id in self._entries or self.is_erased(id):
            return
        if past is None:
            self._created[id] = self._arrived[id] = said
            self._add(id, "content", self._attributed(said, said.body), _writer(said))
            self._tell("created", id, said)
            return
        if past.memory.forgotten:
            self._arrived |= {id: said} if mark is None else {}
            return
        if mark is None:
            self._arrived[id] = said
            if (ending := past.ending) and may_return(str((ending.body or {}).get("commit", ""))):
                self._add(id, "validity", Validity(), _writer(said))
                self._tell("restored", id, said)
        if changed := self._news(past, said, is_edited=mark not in (None, said.mark(id))):
            body = past.memory.body.model_copy(update=changed)
            is_reworded = body.text != past.memory.body.text
            self._add(id, "content", self._attributed(said, body) if is_reworded else body, _writer(said))
            self._tell("updated", id, said)

    def withdraw(self, gone: dict[str, str], lacking: Collection[str], files: dict[str, str]) -> None:
        """Ends those in `gone`, which gives the commit that lacks each. Only a branch lacks the others.

        `files` has the `file_key` that each had. In another file, only the same statement takes its place.
        """
        self.load([*gone, *lacking])
        old = [past for id in dict.fromkeys([*gone, *lacking]) if (past := self._pasts[id])]
        new = [id for id in self._arrived if id not in gone]
        arrived = [self._arrived[id] for id in new]

        def may_pair(at: int, other: int, is_same: bool) -> bool:
            past, said = old[at], arrived[other]
            is_near = (
                is_same or files.get(past.memory.id) == file_key(said.path) or past.origin == said.body.origin
            )
            return is_near and not said.project.keys.isdisjoint(_projects(past))

        paired = rewording.pairs([*map(_last_said, old)], [one.body.text for one in arrived], may_pair)
        for at, past in enumerate(old):
            id, successor = past.memory.id, new[paired[at]] if at in paired else None
            if successor in self._created and not self._inherit(past, str(successor)):
                continue
            if id not in gone or past.memory.forgotten or past.is_ended:
                continue
            if past.is_corrected or past.is_repeated:
                self._tell_of("kept", past)
                continue
            self.end(past, gone[id], successor)

    def end(self, past: Past, commit: str, successor: str | None = None) -> None:
        ending = Validity(superseded_by=successor, valid_to=times.iso(self._call.now), commit=commit)
        self._add(
            past.memory.id, "validity", ending, REPOSITORY if past.is_shared else self._call.caller.agent
        )
        self._tell_of("superseded" if successor else "ended", past)

    def fold_twins(self, ids: Collection[str]) -> dict[str, str]:
        """Two machines that read one new rule before they sync each save it. Both choose the same to stay."""
        kept = {}
        for same in self._twins(ids):
            live = (one for one in same if not (one.is_ended or one.is_reverted))
            stays, *others = sorted(live, key=_seniority) or same[:1]
            for past in filter(self._is_untouched, others):
                self.end(past, "", stays.memory.id)
                kept[past.memory.id] = stays.memory.id
        return kept

    def end_late_twins(
        self, ended: Collection[str], held: Collection[str], is_earlier: Callable[[str, str], bool]
    ) -> None:
        """A machine that read a file before a rule left it brings its own copy when it syncs."""
        for same in self._twins(ended):
            first = next((one for one in same if one.memory.id in ended and one.ending), None)
            if not (first and first.ending):
                continue
            commit = str((first.ending.body or {}).get("commit", ""))
            for past in filter(self._is_untouched, same):
                if past.memory.id not in held and is_earlier(past.memory.body.commit, commit):
                    self.end(past, "", first.memory.id)

    def commit(self) -> None:
        """New memories first, so that a crash between two batches leaves no rule missing."""
        for some in batches(sorted(self._entries, key=lambda id: id not in self._created)):
            self._call.commit([entry for id in some for entry in self._entries[id]], "")

    def _twins(self, ids: Collection[str]) -> Iterator[list[Past]]:
        """Groups that began as the same words of the same file."""
        call = self._call
        for some in batches(sorted(ids)):
            held = call.store.memories.by_id(call.visible("any"), some).values()
            groups = defaultdict(list)
            for one in call.store.memories.alike(call.visible("any"), (), {one.identity for one in held}):
                groups[one.identity].append(one.id)
            for group in (group for group in groups.values() if len(group) > 1):
                twins = defaultdict(list)
                for past in filter(None, map(self.past, group)):
                    if past.origin and not past.is_shared:
                        first = past.bodies[past.first.id]
                        twins[call.projects.known.get(first.project).key, first.origin].append(past)
                yield from twins.values()

    def _is_untouched(self, past: Past) -> bool:
        return len(past.entries) == 1 and past.memory.id not in self._entries

    def _survivor(self, id: str) -> str:
        past = self.past(id)
        later = self.past(past.memory.superseded_by) if past and past.memory.superseded_by else None
        return later.memory.id if past and later and later.memory.identity == past.memory.identity else id

    def _is_taken_over(self, id: str, said: Statement) -> bool:
        """An agent imported it from a file that is now the owner's, who has not ruled on it since."""
        past = self.past(id)
        if not (past and said.agent == OWNER and past.origin == said.body.origin) or is_owners(past.first):
            return False
        is_settled = past.is_corrected or past.is_ended or (past.memory.forgotten and not past.is_reverted)
        return not (past.is_shared or is_settled)

    def _may_name(self, id: str, said: Statement) -> bool:
        """A file cannot reach a memory that was never shared with its repository."""
        past = self.past(id)
        if past is None:
            entries = self._call.store.entries.of([id])[id] if id in self._taken else ()
            return not entries or history.is_erased(entries)
        is_same = any(body.text == said.body.text for body in past.bodies.values())
        return not said.project.keys.isdisjoint(_projects(past)) and (past.is_shared or is_same)

    def _news(self, past: Past, said: Statement, *, is_edited: bool) -> Json:
        """The fields that the file has changed, and the owner has not."""
        if said.is_shared:
            had_at = past.said_at(said.body)
            # An earlier wording is an old checkout's, unless the file has just gone back to it.
            is_old = had_at is not None and (not is_edited or had_at < past.shared_at)
            is_old = is_old or past.is_as_shared(said.body)
            names: Sequence[str] = () if is_old or past.is_unshared or not past.is_shared else shared.FIELDS
        else:
            names = ("type", *CUES) if past.origin and not past.is_shared else ()
        if len(past.memory.revisions) > 1:
            return {}
        new, present = said.body, past.memory.body
        changed = {
            name for name in names if getattr(new, name) not in (past.base[name], getattr(present, name))
        }
        stays = past.owners | ({"content", "detail"} if past.is_corrected else set())
        if changed & stays & {"content", "detail"}:
            self._tell_of("kept", past)
        news = {name: getattr(new, name) for name in changed - stays}
        return news | ({"anchors": new.anchors} if news.keys() & {"content", "files"} else {})

    def _inherit(self, old: Past, id: str) -> bool:
        """Gives a rewording what the owner gave the old words. False if the owner's verdict covers it too."""
        call, said, memory = self._call, self._created[id], old.memory
        first = self._entries[id][0]
        names = [name for name in _CARRIED if name in old.owners or name in _READERS]
        body = Content.model_validate(first.body)
        carried = {name: getattr(memory.body, name) for name in names}
        made = []
        if carried := {name: value for name, value in carried.items() if value != getattr(body, name)}:
            made.append(call.entry(id, "content", body.model_copy(update=carried), [first]))
        if memory.permanence != memory.body.permanence:
            made.append(call.entry(id, "pin", Pin(permanence=memory.permanence)))
        if memory.guard:
            made.append(call.entry(id, "guard", memory.guard))
        is_overruled = old.is_corrected or (old.is_ended and not old.ending)
        # A revert was a verdict on the agent, and these words are the owner's.
        is_refused = memory.forgotten and not (old.is_reverted and said.agent == OWNER != old.first.by.agent)
        is_covered = (is_refused or is_overruled) and rewording.says_the_same(_last_said(old), body.text)
        if is_covered and memory.forgotten:
            reason = f"It rewords {memory.id[:SHORT_ID]}, which was forgotten."
            made.append(
                call.entry(id, "state", {"forgotten": True, "saw": _heads(first, made), "reason": reason})
            )
        elif is_covered:
            ending = Validity(superseded_by=memory.superseded_by or memory.id, valid_to=times.iso(call.now))
            made.append(call.entry(id, "validity", ending))
        for entry in made:
            self._keep(entry, agent=OWNER, channel=FOLLOWING)
        if is_covered:
            self.results = [one for one in self.results if one.get("id") != id]
            self._tell("kept", memory.id, said)
        return not is_covered

    def _attributed(self, said: Statement, body: Content) -> Content:
        if not said.is_shared:
            return body
        # No name can pass for the owner's or an agent's.
        author = self._author_of(said)
        return body.model_copy(
            update={"origin": said.body.origin, "origin_agent": author and f"{author} (git)"}
        )

    def _add(self, id: str, slot: str, body: Stored, writer: str) -> None:
        past = self._pasts.get(id)
        entry = self._call.entry(id, slot, body, history.heads(past.entries, slot) if past else ())
        way = {"channel": GIT, "auth": GIT} if writer == REPOSITORY else {"channel": pasts.IMPORT}
        self._keep(entry, agent=writer, **way)

    def _keep(self, entry: Screened, **by: str) -> None:
        signed = entry.model_copy(update={"by": entry.by.model_copy(update=by)})
        self._entries[entry.subject].append(self._call.screen(signed, as_it_is=True))

    def _tell(self, status: str, id: str, said: Statement) -> None:
        self.results.append({**_item(status, id, said.body), "place": said.place})

    def _tell_of(self, status: str, past: Past) -> None:
        body = past.memory.body
        origin = past.share.file if past.share and past.share.file else body.origin
        self.results.append({**_item(status, past.memory.id, body), "location": origin})


def _seniority(past: Past) -> tuple[bool, str]:
    return len(past.entries) == 1, past.memory.id


def _writer(said: Statement) -> str:
    return REPOSITORY if said.is_shared else said.agent


def _item(status: str, id: str, body: Content) -> replies.Item:
    return {"status": status, "id": id, "location": body.origin, "type": body.type, "content": body.text}


def _heads(first: Screened, made: Sequence[Screened]) -> list[str]:
    return [one.id for one in history.heads([first, *made], "content")]


def _chunks(statements: Sequence[Statement]) -> Iterable[Sequence[Statement]]:
    return (statements[at : at + upload.MAX_ITEMS] for at in range(0, len(statements), upload.MAX_ITEMS))


def _rank(one: Statement) -> tuple[bool, bool]:
    return not one.is_shared, one.is_shared and not one.path.endswith(f"-{one.id[:SHORT_ID]}.md")


def _joined(first: Statement, second: Statement) -> Statement:
    """A rule that two files give applies wherever either says."""
    if first.is_shared:
        return first
    own, other = first.body.files, second.body.files
    files = tuple(dict.fromkeys(own + other)) if own and other else ()
    return first if files == own else replace(first, body=first.body.model_copy(update={"files": files}))


def _projects(past: Past) -> set[str]:
    return {body.project for body in past.bodies.values()}


def _last_said(past: Past) -> str:
    return "\n".join(filter(None, (past.base["content"], past.base["detail"])))
