"""A tree of digests over what this hub may share, so that two hubs find their differences in a few steps.

A node is a prefix of subject ids. Its digest is the XOR of the hashes of the entry ids below it. An id is
enough, because an entry never changes but by an erasure, which is an entry too.
"""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from hub.gate.call import Call
from hub.operations.sync import replication
from hub.store import inventory

# The length of a bucket's prefix. Below a bucket come whole subjects: about 25 in a store of 100,000.
DEPTH = 3


@dataclass
class _Buckets:
    lock: threading.Lock = field(default_factory=threading.Lock)
    digests: dict[str, int] = field(default_factory=dict)
    # What they are up to date with.
    seq: int = 0
    epoch: int = 0
    kept_out: frozenset[str] = frozenset()


def below(call: Call, prefixes: Collection[str]) -> dict[str, str]:
    """The digest of each child of these nodes that has anything in it."""
    buckets, closed = _current(call), replication.kept_out(call)
    found: dict[str, int] = defaultdict(int)
    for length in {len(prefix) for prefix in prefixes} - {DEPTH}:
        parents = {prefix for prefix in prefixes if len(prefix) == length}
        for bucket, digest in buckets.items():
            if bucket[:length] in parents:
                found[bucket[: length + 1]] ^= digest
    for prefix in buckets.keys() & prefixes:
        found |= _subjects(call, prefix, closed)
    return {name: f"{digest:032x}" for name, digest in found.items() if digest}


def _current(call: Call) -> dict[str, int]:
    """Only the buckets that have gained an entry are read again."""
    state, closed = call.hub.state(_Buckets), replication.kept_out(call)
    with state.lock:
        if (epoch := call.store.database.epoch) != state.epoch:
            state.digests, state.seq, state.epoch = {}, 0, epoch
        after = state.seq if closed == state.kept_out else 0
        changed, seq = inventory.changed_prefixes(call.store.database, after, DEPTH)
        # A copy, since callers read the old one without the lock.
        digests = dict(state.digests) if changed else state.digests
        for bucket in changed:
            digests[bucket] = 0
            for digest in _subjects(call, bucket, closed).values():
                digests[bucket] ^= digest
        state.digests, state.seq, state.kept_out = digests, seq, closed
        return digests


def _subjects(call: Call, bucket: str, closed: frozenset[str]) -> dict[str, int]:
    ids = inventory.ids(call.store.database, bucket)
    if closed:
        ids = [(entry.subject, entry.id) for entry in replication.shareable(call, {one for one, _ in ids})]
    found: dict[str, int] = defaultdict(int)
    for subject, id in ids:
        found[subject] ^= int.from_bytes(hashlib.blake2b((subject + id).encode(), digest_size=16).digest())
    return found
