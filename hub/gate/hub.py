"""What one running hub holds: its store, settings, scrubber and model."""

import logging
import os
import threading
import time
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeVar

from hub import replies
from hub.gate import shared_settings
from hub.gate.indexer import Indexer
from hub.home import config, database_url, endpoint
from hub.model import BODIES, Caller, Json, ProjectRecord, new_id
from hub.policy import OWNER_RIGHTS, Rights, Rule, Verdict
from hub.projects import Projects
from hub.scrub import Finding, Scrubber, records
from hub.store import Store
from hub.store.access import ANY, Sighting
from hub.store.database import Outage
from hub.store.values import Value
from hub.vocabulary import EVERYONE

log = logging.getLogger(__name__)

State = TypeVar("State")

_SALT = Value("salt", str)
_SIGHTING_INTERVAL = 30
_REMEMBERED_VIEWS = 50_000
# `doubt` goes with the evidence of a proposal.
_BODY_FIELDS = {"doubt", *(name for body in BODIES.values() for name in body.model_fields)}
_AGENTS = ("agent", "created_by", "edited_by", "origin_agent")
_DOMAINS = ("domain", "name", "parent")


class Ended(NamedTuple):
    """All that logs and metrics learn of a call. It holds no argument and no reply."""

    caller: Caller
    operation: str
    # `ok`, or an error's code.
    outcome: str
    seconds: float


class Hub:
    def __init__(self, folder: str, url: str | None = None) -> None:
        """`url` stands in for `HUB_DATABASE_URL`."""
        self.folder = folder
        # The server adds what only it knows, such as its port, to `hub status`.
        self.describe_server: Callable[[], replies.Server] = replies.Server
        self.next_runs: dict[object, float] = {}
        # Each is told of every call that ends.
        self.watchers: list[Callable[[Ended], None]] = []
        self._states: dict[type, Any] = {}
        # Not `_lock`, whose holder may be waiting for the database.
        self._making = threading.RLock()
        self._lock = threading.RLock()
        self._stamps = self._settings_stamps()
        # What the folder's files say, and what is in force.
        self._own = self._configured = shared_settings.read(folder)
        self._is_applied = False
        # Empty until the store is ready, which it may not be at the start.
        self._salt = ""
        self._projects: tuple[object, Projects] | None = None
        self._seen: dict[tuple[str, str], float] = {}
        url = database_url.given() if url is None else url
        self.store = Store(folder, url)
        self.indexer = Indexer(self.store.index, self.store.database)
        try:
            endpoint.write(folder, endpoint.DATABASE, {"location": url and database_url.location(url)})
            self.reload()
        except Outage:
            pass  # The first call that finds the database finishes the start.
        except BaseException:
            self.close()
            raise

    @property
    def settings(self) -> config.Settings:
        return self._configured.settings

    @property
    def scrubber(self) -> Scrubber:
        return self._configured.scrubber

    def state(self, kind: type[State]) -> State:
        """This hub's one `kind()`, for what operations keep in RAM. Closing the hub calls any `close`."""
        with self._making:
            if kind not in self._states:
                self._states[kind] = kind()
            state: State = self._states[kind]
        return state

    def mask(self, view: Json) -> Json:
        """The view under today's rules. One that recurs from reply to reply is scanned once."""
        _, scrubber, clean, _ = self._configured
        if (mark := hash(repr(view))) in clean:
            return dict(view)
        masked, findings = records.scrub(scrubber, view, self._is_key_in_view)
        if len(clean) > _REMEMBERED_VIEWS:
            clean.clear()
        if not findings:
            clean.add(mark)
        return masked

    def scrub_body(
        self, body: Json | None, scrubber: Scrubber | None = None
    ) -> tuple[Json, tuple[Finding, ...]]:
        """Of any slot. Project keys were scrubbed when they were made, and permissions follow them."""
        fields = body or {}
        # A document's section says in `ref` which project holds its file.
        is_section = fields.get("type") == "document" and fields.get("files")
        keys = ("project", "keys", "ref") if is_section else ("project", "keys")

        def is_key(name: str, value: object) -> bool:
            return name in keys or self.is_ruled(name, value)

        return records.scrub(scrubber or self.scrubber, fields, is_key, _BODY_FIELDS)

    def is_ruled(self, field: str, value: object) -> bool:
        """Whether it is a name that a rule would change, but that permissions already follow."""
        if field not in (*_AGENTS, *_DOMAINS) or not isinstance(value, str):
            return False
        if not self.scrubber.scrub(value).findings:
            return False
        access = self.store.access
        if field in _DOMAINS:
            return any(grant.domain == value.casefold() for grant in access.grants())
        agents = [grant.agent for grant in access.grants()] + [token.agent for token in access.tokens()]
        return value.lower() in (*agents, *(sighting.name for sighting in access.sightings()))

    def _is_key_in_view(self, field: str, value: object) -> bool:
        return field in ("key", "keys", "folders", "scope") or (
            field in _AGENTS and self.is_ruled(field, value)
        )

    def reload(self) -> None:
        """Edited settings apply from the next call. Broken ones stop calls, rather than weaken a rule."""
        is_unedited = self._is_applied and self._settings_stamps() == self._stamps
        if is_unedited and self.store.database.agreed(self._own.shared) == self._configured.shared:
            return
        with self._lock:
            if (stamps := self._settings_stamps()) != self._stamps:
                self._reread(stamps)
            self._apply()

    def change_settings(self, section: str, values: Json) -> None:
        """Sets them in config.toml, and so on every hub of the database."""
        with self._lock:
            config.change(self.folder, section, values)
            self._reread(self._settings_stamps())
            self._apply([f"{section}.{name}" for name in values])

    def settings_notes(self) -> list[str]:
        return shared_settings.notes(self._own, self._configured)

    def projects(self) -> Projects:
        if not self._salt:
            self.reload()
        latest = self.store.entries.latest("project")
        folders = self.store.access.folders()
        cached = self._projects
        if cached is None or cached[0] != (latest, folders):
            entries = sorted(self.store.entries.in_slot("project"), key=lambda entry: entry.order)
            records = [ProjectRecord.model_validate(entry.body) for entry in entries]
            cached = self._projects = (latest, folders), Projects(records, folders, self._salt)
        return cached[1]

    def rules(self) -> list[Rule]:
        grants = self.store.access.grants()
        known = self.projects() if any(grant.project != ANY for grant in grants) else None
        rules = []
        for agent, key, domain, level, via in grants:
            project = known.get(key) if known and key != ANY else None
            keys, name = (project.keys, project.name) if project else (None, None)
            rules.append(Rule(agent, level, keys, name, None if domain == ANY else domain, via or None))
        return rules

    def rights(self, agent: str, auth: str) -> Rights:
        if auth == "owner":
            return OWNER_RIGHTS
        defaults = self.settings.permissions
        default = (
            Verdict(defaults.token, "the default for token holders")
            if auth == "token"
            else Verdict(defaults.local, "the default for local agents")
        )
        return Rights.of(agent, auth, self.rules(), default)

    def publish_levels(self) -> None:
        """For relays and commands that run while the hub is down. The gate never reads this."""
        with self._lock:
            agents = {EVERYONE, *(grant.agent for grant in self.store.access.grants())}
            rights = {agent: self.rights(agent, "launch") for agent in agents}
            levels = {agent: own.best().level for agent, own in rights.items()}
            endpoint.write(self.folder, endpoint.LEVELS, levels)
            endpoint.write(self.folder, endpoint.LIMITS, {agent: own.limit for agent, own in rights.items()})

    def saw(self, caller: Caller) -> None:
        now = time.time()
        if (
            not caller.is_owner
            and abs(now - self._seen.get((caller.agent, caller.auth), 0)) > _SIGHTING_INTERVAL
        ):
            self._seen[caller.agent, caller.auth] = now
            self.store.access.saw(Sighting(caller.agent, caller.auth, caller.channel, now))

    def close(self) -> None:
        for state in reversed([*self._states.values()]):
            if hasattr(state, "close"):
                state.close()
        self.indexer.close()
        self.store.close()

    def _reread(self, stamps: list[tuple[str, int, int]]) -> None:
        self._is_applied = False
        self._own, self._stamps = shared_settings.read(self.folder), stamps

    def _settings_stamps(self) -> list[tuple[str, int, int]]:
        stamps = []
        for path in [os.path.join(self.folder, config.FILE), *shared_settings.rule_files(self.folder)]:
            try:
                status = os.stat(path)
            except FileNotFoundError:
                continue
            stamps.append((path, status.st_mtime_ns, status.st_size))
        return stamps

    def _apply(self, insist: Collection[str] = ()) -> None:
        self.store.database.propose(self._own.shared, insist)
        agreed = self.store.database.agreed(self._own.shared)
        if self._is_applied and agreed == self._configured.shared:
            return
        self._is_applied = False
        self._configured = shared_settings.adopt(self._own, agreed)
        for note in self.settings_notes():
            log.warning(note)
        if not self._salt:
            self.store.entries.rederive()
            self._salt = self.store.values.change(_SALT, lambda old: old or new_id())
        self.indexer.use(self.settings.search.model)
        self.publish_levels()
        self._is_applied = True
