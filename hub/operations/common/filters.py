"""The filters that searching, listing and bulk actions share."""

from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.scopes import Scope
from hub.operations.common import domains
from hub.store.selection import Selection, Standing
from hub.vocabulary import MANAGED_TYPES, TYPES


class Filters(fields.Request):
    project: fields.Location | None = fields.READ_PROJECT
    type: fields.Types = arg((), "only this type", cli="--type T", tool=True, plain=True)
    domain: fields.Domain | None = arg(None, "only in this domain", cli="--domain D", tool=True)
    tags: fields.Tags = arg((), "only with this tag", cli="--tag X", tool=True)
    entity: fields.Label | None = arg(None, "only about this person or thing", cli="--entity NAME", tool=True)
    agent: fields.Label | None = arg(
        None, "only written by this agent", cli="--agent NAME", tool="Who wrote it"
    )
    file: fields.Location | None = arg(None, "only about this file or folder", cli="--file PATH", tool=True)
    since: fields.Time | None = arg(
        None,
        "only from this date, or a span back such as 7d",
        cli="--since WHEN",
        tool="A date, or a span such as 7d",
    )
    until: fields.EndTime | None = arg(None, "only up to this date", cli="--until WHEN", tool=True)
    min_confidence: fields.Confidence | None = arg(
        None, "only this sure or more, from 0 to 1", cli="--min-confidence C", tool=True
    )
    permanence: fields.Permanence | None = arg(None, "{choices}", cli="--permanence P", tool=True)
    as_of: fields.EndTime | None = arg(None, cli="--as-of WHEN", tool="What was true at this date")
    include_inactive: bool = arg(False, cli="--include-inactive", tool="Also superseded, expired, archived")
    only_inactive: bool = False

    def notes(self) -> list[str]:
        real = TYPES + MANAGED_TYPES
        unknown = ", ".join(f"`{name}`" for name in dict.fromkeys(self.type) if name not in real)
        note = (
            f"Unknown `type`, which matches nothing: {unknown}. A filter cannot leave a type out, so name "
            f"those that you want: {', '.join(real)}."
        )
        return [note] if unknown else []

    def scope(self, call: Call) -> Scope:
        return call.projects.to_read(self.project)

    def resolve(self, call: Call, standing: Standing | None = None) -> tuple[Selection, Scope]:
        scope = self.scope(call)
        if scope.project and not (verdict := call.rights.best(scope.project.keys)).allows("read-only"):
            call.notes.append(f"{call.caller.agent} may not read {scope.project.name}, by {verdict.reason}.")
        standing = standing or (
            "inactive" if self.only_inactive else "kept" if self.include_inactive else "current"
        )
        is_put_away = standing in ("inactive", "forgotten") or self.permanence == "archived"
        selection = call.visible(
            standing,
            projects=scope.keys,
            types=self.type,
            # These stay out of the way unless they are asked for by name, or wait to be restored.
            without_types=() if self.type or is_put_away else ("progress", "checkpoint"),
            without_domains=()
            if self.domain or self.include_inactive or self.only_inactive
            else domains.archived(call),
            agent=self.agent and self.agent.lower(),
            file=self.file and call.projects.relative(scope.project, self.file),
            **self.model_dump(
                include={
                    "domain",
                    "tags",
                    "entity",
                    "since",
                    "until",
                    "min_confidence",
                    "permanence",
                    "as_of",
                }
            ),
        )
        return selection, scope
