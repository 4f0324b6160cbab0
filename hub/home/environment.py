"""The variables that decide where the hub finds its keyring and its model.

Whichever client needs the hub first starts it, and many pass on almost no environment. So `hub install` notes
these from the user's own shell, and they fill the gaps.
"""

import os
import sys
from collections.abc import Mapping

from hub.home import endpoint

_BUS = "DBUS_SESSION_BUS_ADDRESS"
DECISIVE = ("HF_HOME", "HF_HUB_CACHE", "HF_ENDPOINT", "PYTHON_KEYRING_BACKEND", _BUS)
LASTING = (*DECISIVE, "HF_HUB_OFFLINE", "XDG_CACHE_HOME", "XDG_CURRENT_DESKTOP", "XDG_RUNTIME_DIR")
_FILE = "environment.json"


def note(folder: str) -> None:
    """Replaces the last note, so that a variable that was unset is forgotten."""
    endpoint.write(folder, _FILE, {name: os.environ[name] for name in LASTING if os.environ.get(name)})


def missing(folder: str, given: Mapping[str, str]) -> dict[str, str]:
    """What to add to that environment."""
    noted = endpoint.read(folder, _FILE)
    found = {
        name: noted[name] for name in LASTING if isinstance(noted.get(name), str) and not given.get(name)
    }
    if sys.platform == "linux" and not given.get(_BUS) and not _is_there(found.get(_BUS, "")):
        # A bus may last only one login, but systemd's is always in the same place.
        found.pop(_BUS, None)
        runtime = {**given, **found}.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
        if _is_there(usual := f"unix:path={runtime}/bus"):
            found[_BUS] = usual
    return found


def _is_there(bus: str) -> bool:
    """Only a socket with a path can be seen to be gone."""
    kind, _, place = bus.partition(",")[0].partition("=")
    return os.path.exists(place) if kind == "unix:path" else bool(bus)
