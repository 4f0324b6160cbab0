"""All that waits for the owner, in one list. Each kind is settled by the operation that the CLI uses."""

from collections import Counter
from typing import cast

from hub import replies
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.running import operation
from hub.operations.common import likeness
from hub.operations.knowledge import tidying
from hub.operations.memories import editing
from hub.operations.oversight import conflicts, erasure, review
from hub.vocabulary import OWNER

# A rescan reads every entry, so a larger store is scanned only on request.
SCANNED_UNASKED = 2000


class Inbox(fields.Request):
    # Of each kind.
    limit: fields.Count = 25
    # Whether to look for secrets in the whole history.
    scan: bool | None = None
    # Only the counts of what needs a decision. It is cheap enough to poll.
    brief: bool = False


@operation("inbox", OWNER)
def inbox(call: Call, request: Inbox) -> replies.Inbox:
    proposals = call.store.proposals.waiting()
    distilled = [one for one in proposals if review.is_distilled(one)]
    proposed = [one for one in proposals if not review.is_distilled(one)]
    opposed = likeness.contradictions(call, call.visible(), None)
    clashes = conflicts.listing(call, request)["conflicts"]
    counts = Counter(
        proposal=len(proposed), candidate=len(distilled), contradiction=len(opposed), conflict=len(clashes)
    )
    if request.brief:
        return {"counts": dict(counts)}
    scan = request.scan
    if scan is None:
        scan = call.store.memories.count(call.visible("any")) <= SCANNED_UNASKED
    findings = erasure.rescan(call, erasure.Rescan(dry_run=True))["findings"] if scan else []
    suggestions = tidying.suggestions(call)
    counts.update(secret=len(findings), cleanup=len(suggestions))
    most = request.limit
    items = [
        *({"kind": "secret", **one} for one in findings[:most]),
        *({"kind": "proposal", **review.view(call, one)} for one in proposed[:most]),
        *({"kind": "candidate", **review.view(call, one)} for one in distilled[:most]),
        *({**one, "kind": "conflict", "cause": one["kind"]} for one in clashes[:most]),
        *(_contradiction(call, pair) for pair in opposed[:most]),
        *(
            {"kind": "cleanup", "cause": cause, "why": why, "memories": call.show(memories)}
            for cause, why, memories in suggestions[:most]
        ),
    ]
    return {"items": cast(list[replies.Waiting], items), "counts": dict(counts), "scanned": scan}


def _contradiction(call: Call, pair: likeness.Pair) -> replies.Waiting:
    wider = [one.id for one, other in (pair, pair[::-1]) if editing.is_wider(call, one.body, other.body)]
    return {"kind": "contradiction", "memories": call.show(pair), "wider": wider}
