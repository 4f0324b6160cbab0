"""Which folder a stdio client works in. Many start their servers somewhere else."""

import os

from hub.home import paths
from hub.mcp.catalog import Json


def is_unsure(agent: str) -> bool:
    """Whether its client file says `starts_anywhere`."""
    path = os.path.join(paths.shipped("clients"), f"{agent}.toml")
    try:
        with open(path, "rb") as file:
            if b"starts_anywhere" not in file.read().replace(b"\0", b""):
                return False  # Spares the others the TOML parser.
    except OSError:
        return False
    from hub.text import textfile

    return bool(textfile.read_toml(path).get("starts_anywhere"))


def first_root(result: object) -> str:
    """The folder that an answer to `roots/list` names, if it names one."""
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    roots = result.get("roots") if isinstance(result, dict) else None
    for root in roots if isinstance(roots, list) else []:
        uri = str(root.get("uri", "")) if isinstance(root, dict) else ""
        try:
            folder = url2pathname(urlsplit(uri).path) if uri.startswith("file:") else uri
        except (ValueError, OSError):
            continue
        if os.path.isdir(folder):
            return folder
    return ""


def asking_for_the_folder(tool: Json) -> Json:
    """In the tool list, since some of these clients drop a server's instructions."""
    project = tool["inputSchema"]["properties"].get("project", {})
    if "description" in project:
        project["description"] = 'Always set it when in a project: its folder\'s full path. Or "global".'
    return tool
