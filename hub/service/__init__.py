"""The gate, and the operations behind it. Importing a module registers its operations."""

# ruff: noqa: F401

from hub.service.admin import backups, checks, clock, project_admin, status
from hub.service.core import Hub
from hub.service.files import documents, indexing, why
from hub.service.gate import OPERATIONS, run
from hub.service.knowledge import domains, entities, graph, progress
from hub.service.memories import bulk, curation, editing, importing, reading, tidying, trust, upload, writing
from hub.service.oversight import (
    audit,
    erasure,
    inbox,
    overview,
    permissions,
    revert,
    review,
    sign_in,
    tokens,
)
from hub.service.search import context, recall
from hub.service.sessions import capture, checkpoints, distilling, following
from hub.service.sync import conflicts, peering, syncing, transfer

__all__ = ["OPERATIONS", "Hub", "run"]
