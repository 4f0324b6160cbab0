"""`database.json`: the PostgreSQL database that a data folder uses, so that no start opens another unseen."""

import json
import os
from typing import NamedTuple

from hub.errors import Unavailable
from hub.home import database_url, paths
from hub.model import Json
from hub.text import textfile


class Binding(NamedTuple):
    location: str = ""
    # Made with the tables, so it follows the database to another address.
    identity: str = ""
    # Hashes of the shared settings as this folder last had them, by which an edit is known.
    settings: Json = {}


def path(folder: str) -> str:
    return os.path.join(folder, "database.json")


def read(folder: str) -> Binding:
    if not os.path.exists(path(folder)):
        return Binding()
    try:
        stored = json.loads(textfile.read_text(path(folder)))
        return Binding(str(stored["location"]), str(stored["identity"]), dict(stored["settings"]))
    except (ValueError, KeyError, TypeError):
        raise Unavailable(
            f"{path(folder)} is damaged.", f"Check {database_url.VARIABLE}, then delete the file."
        ) from None


def write(folder: str, binding: Binding) -> None:
    try:
        paths.write_atomically(path(folder), json.dumps(binding._asdict()).encode())
    except OSError as error:
        raise Unavailable(
            f"Cannot write {path(folder)}: {error.strerror}.", "Check its folder and disk."
        ) from error


def refuse_sqlite(folder: str) -> None:
    if location := read(folder).location:
        raise Unavailable(
            f"This data folder's memories are in PostgreSQL at {location}, "
            f"but {database_url.VARIABLE} is not set.",
            f"Set it and run `hub start`. To use SQLite here instead, delete {path(folder)}.",
        )
