"""The gate, and the operations behind it. Importing a module registers its operations."""

from hub.service import (  # noqa: F401
    audit,
    backups,
    capture,
    checkpoints,
    checks,
    clock,
    conflicts,
    context,
    curation,
    distilling,
    documents,
    domains,
    editing,
    entities,
    erasure,
    graph,
    importing,
    indexing,
    peering,
    permissions,
    progress,
    project_admin,
    reading,
    recall,
    revert,
    review,
    sign_in,
    status,
    syncing,
    tidying,
    tokens,
    transfer,
    trust,
    upload,
    why,
    writing,
)
from hub.service.core import Hub
from hub.service.gate import OPERATIONS, run

__all__ = ["OPERATIONS", "Hub", "run"]
