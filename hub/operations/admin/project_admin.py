"""Listing projects, and telling the hub that two are one."""

from dataclasses import replace

from hub import git, replies
from hub.errors import InvalidInput, NotFound
from hub.gate import fields
from hub.gate.call import Call
from hub.gate.fields import arg
from hub.gate.running import operation
from hub.model import new_id
from hub.policy import Rights
from hub.projects import Project, apart_sign
from hub.vocabulary import EVERYONE, OWNER


class Joining(fields.Request):
    project: fields.Location = arg(
        ..., "the other project's name or key, or . to say that there is none", cli="PROJECT"
    )
    dry_run: bool = False


@operation("projects", OWNER)
def listing(call: Call, request: fields.Request) -> replies.Projects:
    known, here = call.projects.known, call.projects.here
    counts = call.store.memories.count_by(call.visible("kept"), "project")
    projects = {*known.all(), *(known.get(key) for key in counts if key)}
    views: list[replies.Project] = [
        {
            "name": project.name,
            "key": project.key,
            "keys": sorted(project.keys),
            "folders": known.folders(project),
            "memories": sum(counts.get(key, 0) for key in project.keys),
            "here": bool(here and here.keys & project.keys),
        }
        for project in sorted(projects, key=lambda project: (project.name, project.key))
    ]
    return {"projects": [call.mask(view) for view in views]}


@operation("projects.here", OWNER, internal=True)
def standing(call: Call, request: fields.Request) -> replies.Here:
    """What the hub, with its own PATH and user, makes of the caller's folder."""
    here = call.projects.here
    doubt = call.projects.doubts.pop(here.key, None) if here else None
    reply: replies.Here = {
        "project": here.name if here else None,
        "doubt": {"message": doubt.message, "hint": doubt.hint, "blocks": doubt.blocks} if doubt else None,
        "git": git.run(call.hub.folder, "--version"),
    }
    return call.mask(reply)


@operation("projects.link", OWNER)
def link(call: Call, request: Joining) -> replies.ProjectLinked:
    here = call.projects.here
    if here is None or not here.key:
        raise InvalidInput("This folder is not a project.", "Run the command in the project's folder.")
    doubt = call.projects.doubts.pop(here.key, None)
    name = git.normalise_remote(request.project) or request.project
    named = [here] if name == "." else call.projects.known.called(name)
    # The usual case: the same name on two machines, of which ours is not the one meant.
    others = [project for project in named if project.keys.isdisjoint(here.keys)]
    if not named:
        raise NotFound("No project has that name or key.", "Sync first, then see `hub project list`.")
    if len(others) > 1:
        keys = ", ".join(project.key for project in others)
        raise InvalidInput("More than one project has that name.", f"Give one of these keys: {keys}.")
    checkout = call.projects.checkout_of(here)
    if checkout and checkout.upstream and not (others or request.dry_run):
        call.store.access.change_folders([], {apart_sign(checkout): here.key})
    if not (others or doubt):
        return {"status": "unchanged", "project": here.name, "keys": sorted(here.keys), "access": []}
    [other] = others or [here]
    keys_of_both = here.keys | other.keys
    access = _access(call, here, other)
    reply = replies.ProjectLinked(
        status="preview", project=other.name, keys=sorted(keys_of_both), access=access
    )
    if request.dry_run:
        return reply
    record = replace(here, name=other.name, keys=keys_of_both).record()
    call.commit([call.entry(new_id(), "project", record)], "")
    call.projects.remember_folders([here])
    call.hub.publish_levels()
    call.events += [("granted", "{agent} {after} in {key}, by a link".format(**one)) for one in access]
    return {**reply, "status": "linked"}


def _access(call: Call, *sides: Project) -> list[replies.AccessChange]:
    """A rule on either project will cover both. These are the levels that it changes on this machine."""
    both = frozenset().union(*(side.keys for side in sides))
    rules = [rule for rule in call.hub.rules() if rule.projects is None or rule.projects & both]
    changes = []
    ways = [(agent, "launch") for agent in sorted({EVERYONE, *(rule.agent for rule in rules)})]
    ways += sorted({(token.agent, "token") for token in call.store.access.tokens()})
    for agent, auth in ways:
        before = call.hub.rights(agent, auth)
        widened = [replace(rule, projects=rule.projects and both) for rule in rules]
        after = Rights.of(agent, auth, widened, before.default)
        for side in sides:
            for domain in sorted({"", *(rule.domain for rule in before.rules if rule.domain)}):
                old, new = (rights.decide(side.keys, domain).level for rights in (before, after))
                change: replies.AccessChange = {
                    "agent": agent,
                    "key": side.key,
                    "domain": domain or None,
                    "before": old,
                    "after": new,
                }
                if old != new and change not in changes:
                    changes.append(change)
    return changes
