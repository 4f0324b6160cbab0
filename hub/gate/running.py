"""The one way in. Every caller's every request is permitted, scrubbed, validated and logged here."""

import contextlib
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from hub.errors import HubError, InvalidInput, Refused, Unavailable
from hub.gate import fields, shells
from hub.gate.call import Call
from hub.gate.hub import Ended, Hub
from hub.model import Caller, Json
from hub.store.activity import Event
from hub.vocabulary import OWNER

log = logging.getLogger(__name__)

# What an operation needs: a level somewhere, or being the owner. `Call` then checks each memory's scope.
ANYONE, READ, WRITE = "none", "read-only", "propose"
# Internal, but a release answered agents that asked for them, as hooks on other machines still do.
_STILL_OFFERED = {"hook", "distil.promote", "distil.fold"}
# Internal, but every agent's commands need them.
_FOR_ANY_SHELL = {"status", "model"}

Handler = Callable[[Call, Any], Mapping[str, Any]]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Operation:
    handler: Handler
    request: type[fields.Request]
    needs: str
    # Arguments that are never stored as given, such as a query or a passphrase.
    verbatim: tuple[str, ...]
    # Whether an agent may ask for it by name. If so, its name and arguments are a promise.
    is_offered: bool

    @property
    def reply(self) -> Any:
        """A shape in `hub.replies`, or a union of some."""
        return get_type_hints(self.handler)["return"]


OPERATIONS: dict[str, Operation] = {}
_settlers: list[Callable[[Hub], None]] = []


def operation(
    name: str, needs: str, verbatim: tuple[str, ...] = (), *, internal: bool = False
) -> Callable[[H], H]:
    """Registers a function of a `Call` and a `request`, whose annotation says how arguments are parsed.

    An `internal` one serves the hub itself or the `hub` command, and is refused to an agent that asks.
    """

    def register(handler: H) -> H:
        is_offered = needs != OWNER and (not internal or name in _STILL_OFFERED)
        OPERATIONS[name] = Operation(handler, get_type_hints(handler)["request"], needs, verbatim, is_offered)
        return handler

    return register


def keep_settled(settle: Callable[[Hub], None]) -> Callable[[Hub], None]:
    """Registers what must be up to date before anything is read."""
    _settlers.append(settle)
    return settle


def run(hub: Hub, caller: Caller, name: str, arguments: object, *, by_hub: bool = False) -> Json:
    """Raises only `HubError`. `by_hub` is for what the hub itself does in an agent's name."""
    began, outcome = time.perf_counter(), "ok"
    try:
        hub.reload()
        given, caller = caller, shells.identify(hub, caller)
        if caller.shell and caller.channel == "hook":
            # Its events would outlast the call, and be judged by one name's rights.
            shells.stand_in(hub, caller, f"run `hub hook` as {given.agent}")
        return _run(hub, caller, name, arguments, by_hub)
    except HubError as error:
        outcome = error.code
        # A message may repeat a name that the caller sent.
        error = type(error)(hub.scrubber.scrub(error.message).text, hub.scrubber.scrub(error.hint).text)
        if isinstance(error, Refused):
            _record(hub, caller, "refused", caller.command or name, reason=error.message)
        raise error from None
    except Exception as error:
        outcome = HubError.code
        raise unexpected(name, error) from error
    finally:
        for watcher in hub.watchers:
            watcher(
                Ended(caller, name if name in OPERATIONS else "unknown", outcome, time.perf_counter() - began)
            )


def unexpected(what: str, error: Exception) -> HubError:
    """Logs a fault of the hub's own, and gives what to tell the caller."""
    log.error("%s failed", what, exc_info=error)
    return HubError(
        f"The hub failed unexpectedly ({type(error).__name__}).",
        "The details are in its log: by default, hub.log in the data folder.",
    )


def _run(hub: Hub, caller: Caller, name: str, arguments: object, by_hub: bool) -> Json:
    if name not in OPERATIONS:
        raise InvalidInput(
            "This hub has no such operation.", "Run `hub stop`, so that the installed version starts."
        )
    wanted = OPERATIONS[name]
    if (
        not caller.is_owner
        and hub.scrubber.scrub(caller.agent).findings
        and not hub.is_ruled("agent", caller.agent)
    ):
        raise InvalidInput(
            "The agent name looks like a secret, or matches a scrub rule.", "Give the agent another name."
        )
    with contextlib.suppress(Unavailable):
        hub.saw(caller)
    is_offered = wanted.is_offered or by_hub or (caller.shell and name in _FOR_ANY_SHELL)
    is_owners = wanted.needs == OWNER or not is_offered
    if caller.shell and (is_owners or caller.command):
        caller = shells.stand_in(hub, caller, f"run `hub {caller.command}`" if caller.command else "do this")
    call = Call(hub, caller, name, by_hub=by_hub)
    if len(caller.shell) > 1:
        agents = " and ".join(caller.shell)
        call.notes.append(
            f"This acts as {caller.agent}, with the least rights of {agents}, and no private notes."
        )
    if is_owners:
        call.require_owner()
    else:
        call.require(call.rights.best(), wanted.needs)
    _settle(call)
    reply = wanted.handler(call, call.parse(wanted.request, arguments, wanted.verbatim))
    if caller.is_owner and call.wrote:
        # What an erasure took can be told only by the hub that saw it before.
        _settle(call)
    if call.shown or (wanted.needs == READ and not call.wrote):
        _record(hub, caller, "read", name, ids=" ".join(list(call.shown)[:100]))
    for action, reason in call.events:
        _record(hub, caller, action, name, reason=reason)
    return {**reply, **call.remarks()}


def _settle(call: Call) -> None:
    """A failure stops agents. It does not stop the owner, who may read all and has to mend it."""
    for settle in _settlers:
        try:
            settle(call.hub)
        except Exception as error:
            if not call.caller.is_owner:
                raise
            log.warning("Derived memories could not be brought up to date (%s)", type(error).__name__)


def _record(hub: Hub, caller: Caller, action: str, name: str, ids: str = "", reason: str = "") -> None:
    try:
        hub.store.activity.add(Event(time.time(), caller.agent, caller.channel, action, name, ids, reason))
    except Unavailable as error:
        # A full disk must not stop reads, nor turn a committed write into an error.
        log.warning("The activity log missed an event: %s", error)
