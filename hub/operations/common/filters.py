"""The filters that searching, listing and bulk actions share."""

from hub.gate import fields
from hub.gate.call import Call
from hub.gate.scopes import Scope
from hub.operations.common import domains
from hub.store.selection import Selection, Standing


class Filters(fields.Request):
    project: fields.Location | None = None
    type: fields.Types = ()
    domain: fields.Domain | None = None
    tags: fields.Tags = ()
    entity: fields.Label | None = None
    agent: fields.Label | None = None
    file: fields.Location | None = None
    since: fields.Time | None = None
    until: fields.EndTime | None = None
    min_confidence: fields.Confidence | None = None
    permanence: fields.Permanence | None = None
    as_of: fields.EndTime | None = None
    # Also the superseded, the expired and the archived.
    include_inactive: bool = False

    def resolve(self, call: Call, standing: Standing | None = None) -> tuple[Selection, Scope]:
        scope = call.projects.to_read(self.project)
        if scope.project and not (verdict := call.rights.best(scope.project.keys)).allows("read-only"):
            call.notes.append(f"{call.caller.agent} may not read {scope.project.name}, by {verdict.reason}.")
        selection = call.visible(
            standing or ("kept" if self.include_inactive else "current"),
            projects=scope.keys,
            types=self.type,
            # These stay out of the way unless they are asked for by name.
            without_types=() if self.type else ("progress", "checkpoint"),
            without_domains=() if self.domain or self.include_inactive else domains.archived(call),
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
