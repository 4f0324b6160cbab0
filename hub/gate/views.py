"""Memories and entries as callers get them."""

from collections.abc import Container
from typing import cast

from hub import replies, times
from hub.model import LABELS, NO_PROJECT, Content, Entry, Memory, to_json
from hub.projects import Project, Projects
from hub.store.graph import Edge
from hub.vocabulary import OWNER

_OPTIONAL = {*LABELS, "detail", "session", "branch", "commit", "folder", "origin", "valid_from"}
_RELABELLED = ("type", "project", "domain", "private", *LABELS, "expires_at", "valid_to")

ACTIONS = (
    "wrote",
    "corrected",
    "forgot",
    "restored",
    "confirmed",
    "flagged",
    "repeated",
    "rated",
    "pinned",
    "unpinned",
    "archived",
    "guarded",
    "unguarded",
    "shared",
    "unshared",
    "linked",
    "unlinked",
    "superseded",
    "ended",
    "reinstated",
    "erased",
    "supported",
    "changed",
)


def scope_name(project: Project) -> str:
    return f"project {project.name}" if project.key else "global memory"


def project_name(projects: Projects, key: str) -> str | None:
    return None if key == NO_PROJECT else projects.get(key).name


def memory(one: Memory, projects: Projects, now: float, readable: Container[str]) -> replies.Memory:
    """`readable` holds the ids that the view may point to."""
    body, editor = one.body, one.revisions[0].by.agent
    expires_at = None if one.permanence == "canonical" else body.expires_at
    optional = {
        **body.model_dump(mode="json", include=_OPTIONAL),
        # As the store decides it. The view holds every conflicting version.
        "private": any(revision.body.private for revision in one.revisions),
        "created_by": one.creator if one.creator != one.writer.agent else None,
        "edited_by": editor if editor not in (one.writer.agent, OWNER) else None,
        "updated_at": times.iso(one.updated_at) if one.updated_at != one.created_at else None,
        "expires_at": expires_at,
        "expired": expires_at and times.epoch(expires_at) <= now,
        "valid_to": one.valid_to and times.iso(one.valid_to),
        "superseded_by": one.superseded_by if one.superseded_by and one.superseded_by in readable else None,
        "forgotten": one.forgotten,
        "flagged": one.flagged,
        "guarded": one.guard is not None,
        "conflicts": [
            {"content": rival.body.text, "agent": rival.by.agent, "device": rival.by.device, "at": rival.at}
            for rival in one.revisions[1:]
        ],
    }
    view: replies.Memory = {
        "id": one.id,
        "content": body.content,
        "type": body.type,
        "project": project_name(projects, body.project),
        "domain": body.domain,
        "agent": one.agent,
        "device": one.writer.device,
        "channel": one.writer.channel,
        "source": body.source,
        "tags": list(body.tags),
        "confidence": one.confidence_at(now),
        "permanence": one.permanence,
        "created_at": times.iso(one.created_at),
        "ref": body.ref or None,
    }
    if body.confidence is not None:
        view["given_confidence"] = body.confidence
    return cast(replies.Memory, {**view, **{name: value for name, value in optional.items() if value}})


def in_words(value: object) -> str:
    """A label's value, for a person."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(in_words, value)) or "none"
    return "none" if not value else to_json(value) if isinstance(value, dict) else str(value)


def relabelled(old: Content, new: Content, projects: Projects) -> list[replies.Relabelled]:
    def shown(body: Content, name: str) -> str:
        return projects.get(body.project).name if name == "project" else in_words(getattr(body, name))

    names = [name for name in _RELABELLED if getattr(old, name) != getattr(new, name)]
    return [{"label": name, "was": shown(old, name), "now": shown(new, name)} for name in names]


def excerpt(view: replies.Memory, length: int = 200) -> replies.Excerpt:
    return {"id": view["id"], "agent": view["agent"], "content": view["content"][:length]}


def link(edge: Edge) -> replies.Link:
    return {"from": edge.source, "to": edge.target, "relation": edge.relation}


def action(entry: Entry) -> str:
    """What an entry did, in a word."""
    body = entry.body or {}
    match entry.slot:
        case "content":
            return "corrected" if entry.parents else "wrote"
        case "state" if body:
            return "forgot" if body.get("forgotten") else "restored"
        case "feedback" if body.get("kind"):
            return {"confirm": "confirmed", "flag": "flagged", "repeat": "repeated"}.get(
                body["kind"], "rated"
            )
        case "pin" if body.get("restored"):
            return "restored"
        case "pin" if body:
            return {"canonical": "pinned", "archived": "archived"}.get(body.get("permanence", ""), "unpinned")
        case "guard" if entry.body is not None:
            return "guarded" if body.get("files") or body.get("commands") else "unguarded"
        case "share" if entry.body is not None:
            return "shared" if body.get("file") else "unshared"
        case "link" if entry.body is not None:
            return "linked" if body.get("to") else "unlinked"
        case "validity" if entry.body is not None:
            ended = "superseded" if body.get("superseded_by") else "ended"
            return ended if body.get("valid_to") else "reinstated"
        case "evidence" if body:
            return "supported"
        case "erase":
            return "erased"
    return "changed"


def event(entry: Entry) -> replies.Action:
    """An entry without its body."""
    by = entry.by
    return {
        "at": entry.at,
        "action": action(entry),
        "agent": by.agent,
        "device": by.device,
        "channel": by.channel,
    }
