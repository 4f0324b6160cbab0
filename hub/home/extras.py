"""The command that adds an optional part to this install of hub."""

import importlib.metadata
import importlib.util
import os
import re
import shlex
import sys


def install_command(extra: str) -> str:
    """It names the extra's libraries, not hub: no index has hub, and its clone or wheel may be long gone."""
    hub = importlib.metadata.distribution("memory-hub")
    marked = (re.fullmatch(f"(.+?) *; extra == ['\"]{extra}['\"]", line) for line in hub.requires or ())
    if os.path.isfile(os.path.join(sys.prefix, "pipx_metadata.json")):
        installer = ["pipx", "inject", os.path.basename(sys.prefix)]
    elif (hub.read_text("INSTALLER") or "").strip() == "uv":
        installer = ["uv", "pip", "install", "--python", sys.executable]
    elif importlib.util.find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:
        # deploy/bootstrap.py filled this environment with the pip of the Python that it links to.
        installer = [os.path.realpath(sys.executable), "-m", "pip", "--python", sys.executable, "install"]
    words = [*installer, *(found[1] for found in marked if found)]
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w:\\.-]+", word) else f'"{word}"' for word in words)
