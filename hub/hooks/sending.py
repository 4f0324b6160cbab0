"""Takes a report to the hub within a deadline, or else leaves it in the spool."""

from __future__ import annotations

import sys
import threading
import time

from hub import client, errors
from hub.client import remote
from hub.home import shells
from hub.hooks.payloads import Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# Seconds. Giving up on a capture costs nothing, since it is spooled.
_CAPTURE, _ACTION, _ANSWER = 0.7, 1.5, 2.0
_COLD_ANSWER, _COLD_BRIEFING = 3.0, 7.0
_REMOTE_EXTRA = 0.8
_SPOOLING = 2.0
_SILENCE = "hub: The memory hub did not answer in time, so nothing was recalled. `hub status` says why."


class Sender:
    def __init__(self, folder: str, report: Report) -> None:
        self._folder = folder
        self._report = report
        self._shell = shells.marked()
        self._is_remote = remote.is_connected(folder)
        self._began = time.monotonic()
        patience = _ANSWER if report.awaits_start else _ACTION if report.wants_answer else _CAPTURE
        self._patience = patience + _REMOTE_EXTRA * self._is_remote
        # The agent has yet to act, so this hook only asks: it starts no hub, and leaves the spool alone.
        self._only_asks = report.arguments["kind"] == "before"
        self._unsent = [report.arguments]
        self._context = self._denial = ""
        self._is_down = self._is_unreachable = False

    def make(self) -> tuple[str, str]:
        """The text to inject and the reason to deny the call, if there are any."""
        # In a thread, because a keyring, a name look-up or a suspended hub can each hang in their own way.
        sender = threading.Thread(target=self._send, daemon=True)
        sender.start()
        while sender.is_alive() and self._time_left() > 0:
            sender.join(self._time_left())
        if self._unsent and self._report.wants_answer and (sender.is_alive() or self._is_unreachable):
            self._tell_of_silence()
        if self._unsent and not self._only_asks:
            keeper = threading.Thread(target=self._keep, args=(list(self._unsent),), daemon=True)
            keeper.start()
            keeper.join(_SPOOLING)
            if keeper.is_alive():
                from hub.sessions import spool

                spool.note_loss(self._folder, "the disk was too slow")
        return self._context, self._denial

    def _tell_of_silence(self) -> None:
        """The agent is told once, in place of its briefing. Later it goes to the tool's log of hooks."""
        if self._report.arguments["kind"] == "start":
            self._context = self._context or _SILENCE
        elif sys.stderr:
            print(_SILENCE, file=sys.stderr, flush=True)

    def _time_left(self) -> float:
        return self._began + self._patience - time.monotonic()

    def _send(self) -> None:
        report = self._report
        if report.arguments["kind"] == "shell" and "commit" in report.arguments["command"]:
            from hub.hooks import commits

            self._unsent += commits.made_by(report.arguments, report.directory)
        try:
            if self._is_remote:
                self._to_remote()
            else:
                self._to_local()
        except errors.Refused:
            if set(self._shell.get("shell", ())) - {report.agent}:
                self._unsent.clear()  # A limited agent's shell may not report as another agent, now or later.
        except errors.HubError as error:
            # What is unsent is spooled.
            self._is_unreachable = isinstance(error, errors.NoAnswer)

    def _flush(self, hub: client.Client | remote.Remote) -> None:
        while self._unsent:
            wait = self._patience if self._report.wants_answer else 0
            reply = hub.call("hook", **self._unsent[0], wait=wait)
            self._context += reply["context"]
            # An older hub has no guards.
            self._denial += reply.get("deny", "")
            del self._unsent[0]

    def _caller(self) -> Json:
        report = self._report
        return {
            "agent": report.agent,
            "channel": "hook",
            # A remote hub is told of one folder, and takes it for the project.
            "directory": (self._is_remote and report.project) or report.directory,
            **({"project": report.project} if report.project and not self._is_remote else {}),
            "session": report.session,
            **self._shell,
        }

    def _to_local(self) -> None:
        try:
            self._flush(client.Client(self._caller(), start=False))
        except client.NotRunning:
            if not self._report.awaits_start:
                self._is_down = True
                return
            self._patience = _COLD_BRIEFING if self._report.arguments["kind"] == "start" else _COLD_ANSWER
            self._flush(client.Client(self._caller()))

    def _to_remote(self) -> None:
        report = self._report
        # That hub cannot see where in the checkout a command runs.
        here = {"folder": report.directory} if report.directory else {}
        self._unsent = [
            remote.with_relative_files(
                here | one if "command" in one else one, report.project or report.directory
            )
            for one in self._unsent
        ]
        hub = remote.Remote(report.agent, self._caller(), patience=0)
        # A stop starts the distiller, which should see the whole session.
        if not (report.awaits_start or self._only_asks):
            self._forward_spool()
        self._flush(hub)

    def _forward_spool(self) -> None:
        """No hub runs on a connected machine, so its hooks pass on what waits."""
        from hub.sessions import spool

        lines: dict[str, remote.Remote] = {}

        def forward(caller: Json, arguments: Json) -> None:
            agent = caller["agent"]
            line = lines[agent] = lines.get(agent) or remote.Remote(agent, patience=0)
            line.caller = caller
            line.call("hook", **remote.with_relative_files(arguments, caller["directory"]))

        spool.drain(self._folder, forward, self._time_left() / 2)

    def _keep(self, unsent: list[Json]) -> None:
        from hub.sessions import spool

        # A read, and the folder of a command, are told only for the answer's sake.
        kept = [{key: one[key] for key in one if key != "folder"} for one in unsent if "read" not in one]
        if kept:
            spool.put(self._folder, self._caller(), kept)
        if self._is_down:
            try:  # noqa: SIM105
                client.spawn(self._folder)
            except errors.HubError:
                pass  # `hub doctor` tries too, and says why it fails.
