"""`HUB_DATABASE_URL`, which selects PostgreSQL. It may hold a password, so only its `location` is shown."""

import os

from hub.errors import InvalidInput

VARIABLE = "HUB_DATABASE_URL"
_FORM = (
    "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any of @ / ? % in the "
    "password. For SQLite, unset it."
)
# The parameters that choose a database, as against how it is reached.
_PLACING = ("host", "hostaddr", "port", "dbname", "service")


def given() -> str:
    return os.environ.get(VARIABLE, "").strip()


def location(url: str) -> str:
    """`HOST:PORT/DATABASE`. It refuses a URL in which part of a password could pass for one of those."""
    import re

    parts = re.fullmatch(r"postgres(?:ql)?://(?:[^@/?]*@)?([^@/?\s]*)(?:/([^@?]*))?(?:\?([^@]*))?", url)
    if not parts:
        raise malformed()
    hosts = []
    for host in parts[1].split(","):
        if not (named := re.fullmatch(r"(\[[^\]]+\]|[^:]*)(?::(\d{1,5}))?", host)):
            raise malformed()
        hosts.append(f"{named[1].lower()}:{named[2] or 5432}" if host else "")
    placing = sorted(one for one in (parts[3] or "").split("&") if one.partition("=")[0] in _PLACING)
    return f"{','.join(hosts)}/{parts[2] or ''}" + "?" * bool(placing) + "&".join(placing)


def malformed() -> InvalidInput:
    return InvalidInput(f"{VARIABLE} is not a PostgreSQL URL.", _FORM)
