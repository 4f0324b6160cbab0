"""The gate, and the operations behind it. Importing a module registers its operations."""

from hub.service import (  # noqa: F401
    audit,
    context,
    editing,
    erasure,
    permissions,
    reading,
    recall,
    revert,
    review,
    status,
    tokens,
    transfer,
    upload,
    writing,
)
from hub.service.core import Hub
from hub.service.gate import OPERATIONS, run

__all__ = ["OPERATIONS", "Hub", "run"]
