"""After long work with nothing saved, the agent is asked once to save what it learnt. It never blocks."""

from hub.gate.call import Call
from hub.model import digest
from hub.operations.common import evidence
from hub.operations.sessions import giving
from hub.operations.sessions.giving import Given

# Commands and edits.
_LONG_WORK = 30
_SAVES_READ = 20
_TEXT = (
    "You have worked for a while and saved nothing. Before you finish, use memory_write for what a later "
    "session would need and the code does not say: a trap and its cure, a decision and its reason, or what "
    "the user expects. Give `when`, and any `files` or `commands`. If there is nothing, carry on."
)


def due(call: Call, given: Given) -> str:
    agent, store = call.caller.agent, call.store
    # Not a claim, which a compaction would undo.
    key = digest(agent, given.session)
    if not given.session or store.sessions.settled("reminded", key):
        return ""
    began, steps = store.events.progress(agent, given.session)
    # The claim settles which of two parallel hooks speaks, and that the hook still listens.
    if steps < _LONG_WORK or not given.claim(["reminder"], "reminder"):
        return ""
    store.sessions.settle("reminded", key)
    return "" if _has_saved(call, began) else giving.wrapped(_TEXT)


def _has_saved(call: Call, since: float) -> bool:
    """A save does not name its session, so any by this agent counts."""
    agent = call.caller.agent
    own = call.store.memories.page(call.visible(agent=agent, since=since), limit=_SAVES_READ)
    return not all(map(evidence.is_distilled, own)) or any(
        one.at >= since and one.operation != "distil.promote" for one in call.store.proposals.waiting(agent)
    )
