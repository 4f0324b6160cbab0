"""What an install or an uninstall would change. Nothing is written before `apply`."""

import difflib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from hub.errors import HubError, InvalidInput
from hub.setup.install import clients, disk, document, wiring
from hub.setup.install.clients import Client, File, Host
from hub.setup.install.document import Document
from hub.setup.install.launch import Launch
from hub.setup.install.wiring import Wish


@dataclass
class Change:
    client: str
    path: str
    old: Document
    # None deletes the file.
    new: Document | None
    # Whether anything of ours is in it afterwards.
    wired: bool
    private: bool = False
    backup: str | None = None

    @property
    def action(self) -> str:
        return "create" if self.old.original is None else "delete" if self.new is None else "edit"

    def diff(self) -> str:
        texts = (self.old.text, self.new.text if self.new else "")
        old, new = (wiring.TOKEN.sub("mhub_...", text).splitlines() for text in texts)
        # No context: the lines around ours may hold other servers' keys.
        return "\n".join(difflib.unified_diff(old, new, self.path, self.path, n=0, lineterm=""))


@dataclass
class Plan:
    host: Host
    project: str | None = None
    # From empty files, to show our part alone.
    blank: bool = False
    changes: list[Change] = field(default_factory=list)
    problems: list[tuple[str, HubError]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def install(self, client: Client, wish: Wish) -> None:
        """A client gets all of its changes or none, so that no permission is left without its server."""
        changes, notes = len(self.changes), len(self.notes)
        try:
            self._install(client, client.files(self.host, self.project), wish)
        except HubError as error:
            del self.changes[changes:], self.notes[notes:]
            self.problems.append((client.name, error))

    def repoint(self, file: File, to: Launch) -> None:
        edited = self._open(file.path)
        wiring.repoint(edited, file, to)
        self._keep(file, edited, wired=True)

    def uninstall(self, client: Client) -> None:
        names: list[str] = []
        # Each file by itself: what can be taken out, is.
        for file in client.files(self.host, self.project):
            try:
                self._uninstall(file, names)
            except HubError as error:
                self.problems.append((client.name, error))

    def apply(self) -> None:
        failed: set[str] = set()
        for change in list(self.changes):
            try:
                if change.client not in failed:
                    change.backup = disk.write(
                        change.path,
                        change.old.original,
                        change.new.original if change.new else None,
                        wired=change.wired,
                        private=change.private,
                        project=self.project,
                        client=change.client,
                    )
                    continue
            except HubError as error:
                self.problems.append((change.client, error))
                failed.add(change.client)
            self.changes.remove(change)

    def _install(self, client: Client, files: Sequence[File], wish: Wish) -> None:
        if not files:
            raise InvalidInput(f"{client.title} has no settings for one project.", "Leave out --scope.")
        name = wiring.NAMES[0]
        for file in files:
            if not (wish.hooks or file.servers is not None or file.allow or disk.receipt(file.path)):
                continue
            if file.yields_to and self.is_anothers(file):
                continue
            if file.takes_from and (wish.hooks or file.servers is not None):
                self._take(client, file, wish)
            edited = self._open(file.path)
            if file.copy:
                self._copy(file, edited, wanted=wish.hooks)
                continue
            if file.servers is not None:
                if wish.url and not file.remote:
                    raise InvalidInput(
                        f"{client.title} cannot call a hub by its address.",
                        f"Run `hub connect`, then `hub install {client.name}`.",
                    )
                name = wiring.choose_name(edited, file)
                if name == wiring.NAMES[1] and not edited.get([*file.servers, name]):
                    self.notes.append(f"Another server in {file.path} is called `hub`, so ours is `{name}`.")
                wiring.add_server(edited, file, name, wish)
                if (agent := wiring.agent_of(edited.get([*file.servers, name]))) not in (None, client.name):
                    self.notes.append(f"{client.title} acts as `{agent}`, as {file.path} already says.")
            if wish.hooks:
                wiring.add_hooks(edited, file, wish)
            else:
                if file.servers is None:
                    self._hand_back(edited, file)
                wiring.remove_hooks(edited, file, self._before(file))
            wiring.add_permission(edited, file, name)
            wired = bool(file.servers is not None or file.allow or _has_hooks(edited, file))
            self._keep(file, edited, wired, private=bool(wish.token and file.servers is not None))

    def _uninstall(self, file: File, names: list[str]) -> None:
        if self.is_anothers(file):
            return None
        edited, before = self._open(file.path), self._before(file)
        if file.copy:
            return self._copy(file, edited, wanted=False)
        if self._hand_back(edited, file):
            return self._keep(file, edited, wired=True)
        names += wiring.remove_servers(edited, file, before)
        wiring.remove_hooks(edited, file, before)
        # With a receipt, the permission is known to be ours even if its server has gone.
        for name in (*names, *(wiring.NAMES if disk.receipt(file.path) and not names else ())):
            wiring.remove_permission(edited, file, name, before)
        return self._keep(file, edited, wired=False)

    def _copy(self, file: File, edited: Document, wanted: bool) -> None:
        if wanted or edited.text == file.shipped or disk.receipt(file.path):
            edited.text = file.shipped if wanted else ""
            self._keep(file, edited, wired=wanted)

    # Two clients may read one file, which must hold one entry and one set of hooks. These carry the name of
    # the client that `takes_from` the other for as long as it is installed. The other has a file of its own.

    def is_anothers(self, file: File) -> bool:
        """Whether what a shared file holds is the other client's."""
        if not (other := file.yields_to or file.takes_from):
            return False
        read = self._open(file.path)
        if any(map(wiring.address_of, wiring.servers(read, file).values())):
            # An entry with a token names no agent. Receipts that name no client are older than the sharing.
            return bool(other == disk.receipt(file.path).get("client", file.takes_from or file.client))
        return wiring.holds(read, replace(file, client=other)) and not wiring.holds(read, file)

    def _take(self, client: Client, file: File, wish: Wish) -> None:
        theirs, other = replace(file, client=file.takes_from), clients.load(file.takes_from)
        if not wiring.holds(self._open(file.path), theirs):
            return
        if file.servers is not None:
            if not self.is_set_up(other):  # An earlier release gave it only this file.
                self._install(other, self._own_files(other), Wish(wish.launch))
            self.notes.append(
                f"{client.title} now acts as `{client.name}`. Limits set for {other.name} no longer cover it."
            )
        edited = self._open(file.path)
        wiring.rename(edited, theirs, client.name)
        self._keep(file, edited, wired=True)

    def _hand_back(self, edited: Document, file: File) -> bool:
        is_due = bool(file.takes_from) and wiring.holds(edited, file)
        if is_due := is_due and self.is_set_up(clients.load(file.takes_from)):
            wiring.rename(edited, file, file.takes_from)
            self.notes.append(f"{file.takes_from} reads {file.path} too, so it stays, under that name.")
        return is_due

    def is_installed(self, client: Client) -> bool:
        """Whether any of its files was written for it."""
        with suppress(HubError):
            return any(
                wiring.holds(self._open(one.path), one) for one in client.files(self.host, self.project)
            )
        return False

    def _own_files(self, client: Client) -> list[File]:
        return [file for file in client.files(self.host, self.project) if not file.yields_to]

    def is_set_up(self, client: Client) -> bool:
        return any(wiring.servers(self._open(file.path), file) for file in self._own_files(client))

    def _open(self, path: str) -> Document:
        """As this plan leaves it so far: two clients' files may be links to one."""
        for change in reversed(self.changes):
            if not self.blank and os.path.realpath(change.path) == os.path.realpath(path):
                return Document(path, change.new.original if change.new else None)
        return Document(path, None if self.blank else document.read(path))

    def _before(self, file: File) -> Document:
        return Document(file.path, None if self.blank else disk.first_bytes(file.path))

    def _keep(self, file: File, edited: Document, wired: bool, private: bool = False) -> None:
        if edited.text == edited.original_text:
            return
        if not self.blank:
            disk.check_writable(file.path)
            # A cloned repository could point its settings at any file of the user's.
            top = self.project and os.path.join(os.path.realpath(self.project), "")
            if top and not os.path.realpath(file.path).startswith(top):
                raise InvalidInput(
                    f"{file.path} is a link out of the project, and was left as it is.",
                    "Leave out --scope, or edit it by hand: --print shows the hub's part.",
                )
        new: Document | None = Document(file.path, edited.encoded())
        if not wired and (receipt := disk.receipt(file.path)):
            before = self._before(file)
            if receipt.get("first") is None:
                new = None if edited.text.strip() in ("", "{}") else new
            elif (
                receipt.get("untouched") == disk.digest(edited.original)
                and before.original is not None
                and not (wiring.servers(before, file) or wiring.hooks(before, file))
            ):
                # Only we have written to it, so even the spacing that an edit cannot recall comes back.
                new = before
        if file.copy and new and not new.text:
            new = None
        self.changes.append(
            Change(file.client, file.path, Document(file.path, edited.original), new, wired, private)
        )


def _has_hooks(read: Document, file: File) -> bool:
    return any(wiring.hooks(read, replace(file, client=name)) for name in (file.client, file.takes_from))
