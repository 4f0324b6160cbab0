"""Everything that a caller can ask for. Importing this package registers each module's operations."""

import importlib
import pkgutil

from hub.gate.hub import Hub
from hub.gate.running import OPERATIONS, run

__all__ = ["OPERATIONS", "Hub", "run"]

for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    importlib.import_module(_module.name)
