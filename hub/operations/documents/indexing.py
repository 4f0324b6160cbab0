"""Keeps a project's documents in memory, one memory for each section. The files are the truth."""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set

from hub import history, replies
from hub.errors import InvalidInput, Refused
from hub.gate import fields, views
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import WRITE, operation
from hub.model import Content, Memory, Screened, State, digest
from hub.operations.common import sections, workspace
from hub.operations.common.workspace import Workspace
from hub.operations.memories.editing import state_entry
from hub.projects import Project
from hub.store.selection import Selection
from hub.vocabulary import DEFAULT_DOMAIN

MAX_FILES = 5000
MAX_BYTES = 32 * 1024 * 1024
# Other calls get their turn between two commits.
BATCH = 200
# Tells what indexing forgot, and may bring back, from what someone chose to forget.
GONE = "No longer in the indexed file."


class Index(fields.Request):
    path: fields.Location = arg(..., tool="A file or folder in this project")
    project: fields.Location | None = None
    domain: fields.Domain | None = arg(
        None, "an area such as work or health (default: general)", cli="--domain D", tool=True
    )
    dry_run: bool = False


@operation("documents.index", WRITE)
def index(call: Call, request: Index) -> replies.Indexed:
    source, space, path = _find(call, request)
    if source.is_repository and (checkout := call.projects.checkout_of(source)) and checkout.problem:
        raise Refused(
            f"The hub cannot tell which files git ignores here, since {checkout.problem}.",
            "Nothing was changed. `hub doctor` gives the cure.",
        )
    project = call.projects.to_write(request.project) if request.project and call.has_owners_reach else source
    # The source too, so that its folder is recorded and its files can be checked from anywhere.
    for scope in (source, project):
        call.permit(scope, request.domain or DEFAULT_DOMAIN)
    known = stored(
        call, call.visible("any", projects=project.keys, types=(sections.TYPE,), file=path or None)
    )
    held = {file: memories for (key, file), memories in known.items() if key in source.keys}
    found = sections.listing(space, path)
    files = _chosen(space, path, found, held.keys())
    refresh = _Refresh(call, request, source, project)
    for file in files:
        refresh.file(space, file, held.get(file, []))
    for file in sorted(held.keys() - found.files.keys()):
        # What could not be looked at may well be there still.
        if found.skipped.keys().isdisjoint(sections.folders_above(file)):
            refresh.file(None, file, held[file])
    refresh.flush()
    call.notes += call.hub.indexer.notes() if call.wrote else []
    secret = dict.fromkeys(filter(workspace.holds_secrets, found.files), sections.SECRET)
    skipped = sorted({**found.skipped, **secret, **refresh.skipped}.items())
    reply: replies.Indexed = {
        "status": "preview" if request.dry_run else refresh.status,
        "path": path or ".",
        "scope": views.scope_name(project),
        "files": {name: refresh.files[name] for name in ("added", "updated", "unchanged", "removed")},
        "sections": {name: refresh.sections[name] for name in ("added", "updated", "removed")},
        "other_files": len(found.files.keys() - {*files, *secret}),
        "skipped": [{"file": _printable(file), "reason": reason} for file, reason in skipped[:100]],
        "skipped_count": len(skipped),
    }
    return call.mask(reply)


def stored(call: Call, selection: Selection) -> dict[tuple[str, str], list[Memory]]:
    """Sections by their file's project and path."""
    found = defaultdict(list)
    for memory in call.store.memories.page(selection):
        if sections.is_section(memory.body):
            source = call.projects.known.get(sections.source_of(memory.body))
            found[source.key, memory.body.files[0]].append(memory)
    return found


def dismissed(call: Call, memories: Iterable[Memory]) -> set[str]:
    """The ids of those that someone chose to forget."""
    ids = [memory.id for memory in memories if memory.forgotten]
    return {
        id
        for id, entries in (call.store.entries.of(ids) if ids else {}).items()
        for head in history.heads(entries, "state")
        if (state := State.model_validate(head.body)).forgotten and state.reason != GONE
    }


def _find(call: Call, request: Index) -> tuple[Project, Workspace, str]:
    """The project that holds the path, its working copy, and the path within it."""
    if call.caller.auth == "token":
        raise Refused(
            "The hub reads no files for a caller that uses a token.",
            "Run `hub index` on the hub's machine, or register the document with a summary.",
        )
    given = os.path.expanduser(request.path)
    nearby = os.path.join(call.caller.directory, given)
    here = call.projects.here
    space = workspace.of(call, here)
    if call.has_owners_reach:
        if os.path.isabs(nearby) and (space is None or space.locate(nearby) is None):
            here = _project_at(call, os.path.realpath(nearby))
            space = workspace.of(call, here)
        if not (here and space) or (path := space.locate(nearby)) is None:
            raise InvalidInput(
                "`path` is in no project's files.",
                "Give a folder of documents, or a file in one. The home folder and .git do not count.",
            )
        return here, space, path
    if not (here and space):
        raise Refused(
            "This connection is in no project, so the hub reads no files for it.",
            "The owner can run `hub index PATH`.",
        )
    paths = [path for path in (space.locate(nearby), space.locate(given)) if path is not None]
    if not paths or (request.project and not call.projects.to_write(request.project).keys & here.keys):
        raise Refused(
            f"An agent may index only the files of the project that it is in, which is {here.name}.",
            "Give a `path` within it and no `project`, or ask the owner to run `hub index PATH`.",
        )
    return here, space, next(filter(space.status, paths), paths[0]) if paths[0] else ""


def _project_at(call: Call, path: str) -> Project | None:
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    if not os.path.isdir(folder):
        raise InvalidInput("`path` does not exist.", "Check its spelling.")
    return call.projects.to_read(folder).project


def _chosen(space: Workspace, path: str, found: sections.Listing, held: Set[str]) -> list[str]:
    """Documents by their names, and any other file that is or was asked for by its own."""
    if not (found.files or found.skipped or held):
        if space.status(path) is None:
            raise InvalidInput("`path` does not exist.", "Check its spelling.")
        found.skipped[path or "."] = "is ignored, or holds no files"
    files = sorted(file for file in found.files if file == path or file in held or sections.is_document(file))
    size = sum(size for file in files if (size := found.files[file]) <= sections.MAX_FILE_BYTES)
    if len(files) > MAX_FILES or size > MAX_BYTES:
        raise InvalidInput(
            f"`path` holds {len(files):,} documents of {size >> 20} MiB. "
            f"The limit is {MAX_FILES:,} and {MAX_BYTES >> 20} MiB at a time.",
            "Nothing was changed. Index its folders one by one.",
        )
    return files


def _printable(file: str) -> str:
    return file.encode(errors="replace").decode()


class _Refresh:
    """Brings the stored sections into line with the files, one file at a time."""

    def __init__(self, call: Call, request: Index, source: Project, project: Project) -> None:
        self._call, self._request, self._source, self._project = call, request, source, project
        self._entries: list[Screened] = []
        self.status = "unchanged"
        self.files: Counter[str] = Counter()
        self.sections: Counter[str] = Counter()
        self.skipped: dict[str, str] = {}

    def file(self, space: Workspace | None, file: str, held: list[Memory]) -> None:
        """Without a working copy, the file is gone."""
        call, counts = self._call, Counter[str]()
        try:
            if _printable(file) != file or call.hub.scrubber.scrub(file).text != file:
                raise InvalidInput("has a name that cannot be stored")
            text = sections.text_of(space, file) if space else ""
            entries = list(self._changes(file, sections.cut(call.hub.scrubber, file, text), held, counts))
            if entries:
                # So that the reply says what was redacted, and a rule that refuses is obeyed.
                call.scrub(text)
        except (InvalidInput, Refused) as error:
            self.skipped[file] = error.message
            return
        if entries:
            was_there = any(not memory.forgotten for memory in held)
            self.files["removed" if space is None else "updated" if was_there else "added"] += 1
        elif space:
            self.files["unchanged"] += 1
        self.sections += counts
        self._entries += entries
        if len(self._entries) >= BATCH:
            self.flush()

    def flush(self) -> None:
        entries, self._entries = self._entries, []
        if entries and not self._request.dry_run:
            self.status = self._call.commit(entries, "indexed")

    def _changes(
        self, file: str, texts: list[str], held: list[Memory], counts: Counter[str]
    ) -> Iterator[Screened]:
        call = self._call
        unwanted = dismissed(call, held)
        declined = {memory.body.content for memory in held if memory.id in unwanted}
        # In an order that every replica shares, so that all keep the same one of two copies.
        spare = sorted(
            (one for one in held if one.id not in unwanted), key=lambda one: (one.forgotten, one.id)
        )
        domain = self._request.domain or (spare[0].body.domain if spare else DEFAULT_DOMAIN)
        pairs, left = _paired([text for text in texts if text not in declined], spare)
        ids = self._free_ids(file, domain)
        for text, memory in pairs.items():
            if memory is None:
                call.permit(self._project, domain)
                counts["added"] += 1
                yield call.entry(next(ids), "content", self._body(file, text, domain))
                continue
            old = memory.body
            body = old.model_copy(update={"content": text, "domain": self._request.domain or old.domain})
            differs = body != old or len(memory.revisions) > 1
            if differs or memory.forgotten:
                call.permit_editing(memory)
                counts["added" if memory.forgotten else "updated"] += 1
            if differs:
                yield call.revise(memory, "content", body)
            if memory.forgotten:
                yield state_entry(call, memory, forgotten=False)
        for memory in left:
            if not memory.forgotten:
                counts["removed"] += 1
                yield state_entry(call, call.permit_editing(memory), forgotten=True, reason=GONE)

    def _body(self, file: str, text: str, domain: str) -> Content:
        source = {} if self._source.key == self._project.key else {"ref": self._source.key}
        values = {"content": text, "type": sections.TYPE, "project": self._project.key, "domain": domain}
        return Content.model_validate({**values, "files": (file,), **source})

    def _free_ids(self, file: str, domain: str) -> Iterator[str]:
        """Numbered within the file, so that two machines that index it apart write the same memories.

        No text goes into an id: it must not let anyone test a guess at what was erased.
        """
        for start in itertools.count(0, 50):
            place = (sections.TYPE, self._project.key, self._source.key, domain, file.encode().hex())
            ids = [digest(*place, str(number)) for number in range(start, start + 50)]
            taken = self._call.store.entries.of(ids)
            yield from (id for id in ids if not taken.get(id))


def _paired(texts: list[str], spare: list[Memory]) -> tuple[dict[str, Memory | None], list[Memory]]:
    """Gives each text the memory that has it, or else one with its heading. Also returns those left over."""
    pairs: dict[str, Memory | None] = dict.fromkeys(texts)
    for key in (str, lambda text: text.partition("\n")[0]):
        waiting = defaultdict(list)
        for memory in reversed(spare):
            waiting[key(memory.body.content)].append(memory)
        for text in texts:
            if pairs[text] is None and waiting[key(text)]:
                pairs[text] = waiting[key(text)].pop()
        used = {memory.id for memory in pairs.values() if memory}
        spare = [memory for memory in spare if memory.id not in used]
    return pairs, spare
