"""Binds a confirmation to the preview that it answers."""

from collections.abc import Iterable

from hub.errors import Outdated
from hub.gate import fields
from hub.model import Entry, digest


class Previewed(fields.Request):
    # The `preview` of a dry run. With it, nothing is done unless the outcome is still that one.
    previewed: fields.Id | None = None


def mark(request: Previewed, *parts: str) -> str:
    """Stands for what would be done. Refuses a request that was shown something else."""
    made = digest(*sorted(parts))
    if request.previewed not in (None, made):
        raise Outdated(
            "What this would change is no longer as previewed.", "Nothing was changed. Look again."
        )
    return made


def planned(entries: Iterable[Entry]) -> list[str]:
    """What entries would replace. Their own ids are new in every plan."""
    return [" ".join((one.subject, one.slot, *one.parents)) for one in entries]
