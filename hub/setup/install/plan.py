"""What an install or an uninstall would change. Nothing is written before `apply`."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from hub.errors import HubError, InvalidInput
from hub.setup.install import disk, document, wiring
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
            edited = self._open(file.path)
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
                wiring.remove_hooks(edited, file, self._before(file))
            wiring.add_permission(edited, file, name)
            wired = bool(file.servers is not None or file.allow or wiring.hooks(edited, file))
            self._keep(file, edited, wired, private=bool(wish.token and file.servers is not None))

    def _uninstall(self, file: File, names: list[str]) -> None:
        edited, before = self._open(file.path), self._before(file)
        names += wiring.remove_servers(edited, file, before)
        wiring.remove_hooks(edited, file, before)
        # With a receipt, the permission is known to be ours even if its server has gone.
        for name in (*names, *(wiring.NAMES if disk.receipt(file.path) and not names else ())):
            wiring.remove_permission(edited, file, name, before)
        self._keep(file, edited, wired=False)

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
        self.changes.append(
            Change(file.client, file.path, Document(file.path, edited.original), new, wired, private)
        )
