"""Commands for what comes of having several machines: conflicts, and projects that are really one."""

from __future__ import annotations

from hub import render, replies
from hub.cli import options, terminal
from hub.cli.commands import Args, command
from hub.cli.options import takes
from hub.cli.terminal import call, owner, table

_KINDS = {
    "correction": "was corrected in more than one way",
    "forgotten": "was edited while it was being forgotten, and is hidden",
    "copies": "was scrubbed on more than one machine, which left a copy from each",
}
_ALWAYS_SHOWN = {"number", "id", "content", "detail", "agent", "device", "at"}


@command("conflicts", examples=["hub conflicts"])
def listing(args: Args) -> None:
    """List the memories that two writers changed without seeing each other."""
    result = owner().call("conflicts")
    cure = "To settle one: hub conflicts resolve ID --keep N, or give new text in place of --keep."
    parts = [_conflict(one) for one in result["conflicts"]]
    terminal.show(args, result, "\n\n".join([*parts, cure]) if parts else "No conflicts.")


@command(
    "conflicts resolve",
    *takes("conflicts.resolve"),
    examples=["hub conflicts resolve 3f9a12c4 --keep 2", 'hub conflicts resolve 3f9a12c4 "We use pnpm 10"'],
)
def resolve(args: Args) -> None:
    """Settle a conflict. The other versions stay in the memory's history."""
    if args.content == "-":
        args.content = terminal.read_stdin()
    result = call(args, "conflicts.resolve")
    done = result["status"] == "resolved"
    terminal.show(args, result, f"Resolved {render.short(result['id'])}." if done else "Nothing was changed.")


@command("project list", examples=["hub project list"])
def projects(args: Args) -> None:
    """List the projects, with their keys and their folders on this machine."""
    result = owner().call("projects")
    rows = [
        (
            one["name"] + " (here)" * one["here"],
            one["memories"],
            ", ".join(one["keys"]),
            ", ".join(one["folders"]),
        )
        for one in result["projects"]
    ]
    terminal.show(args, result, table(["project", "memories", "keys", "folders"], rows, "No projects yet."))


@command(
    "project link",
    *takes("projects.link"),
    options.DRY_RUN,
    examples=["hub project link thesis", "hub project link github.com/acme/shop --dry-run"],
)
def link(args: Args) -> None:
    """Make this folder's project one with another, on every machine and for good.

    Clones of one repository need no link. A rule on either project then covers both.
    It also settles a folder that the hub is unsure of.
    """
    result = call(args, "projects.link", dry_run=True)
    if result["status"] == "unchanged":
        return terminal.show(args, result, render.line(f"This folder is in {result['project']} already."))
    lines = [f"These keys would name one project, {result['project']}: {', '.join(result['keys'])}"]
    lines += [
        "{agent} would go from {before} to {after} in {key}".format(**one)
        + (f", domain {one['domain']}" if one["domain"] else "")
        for one in result["access"]
    ]
    lines.append("On your other machines too, a rule on either will cover both.")
    if terminal.previewed(args, result, "\n".join(map(render.line, lines)), "Link them for good?"):
        result = call(args, "projects.link")
        terminal.show(args, result, render.line(f"This folder is now in {result['project']}."))
    return None


def _conflict(conflict: replies.Conflict) -> str:
    lines = [f"[{render.short(conflict['id'])}] {_KINDS.get(conflict['kind'], 'is in conflict')}:"]
    texts = [one for one in conflict["versions"] if "content" in one]
    differing = [name for name in texts[0] if any(one.get(name) != texts[0].get(name) for one in texts)]
    for one in conflict["versions"]:
        by = f"{one['agent']} on {one['device'] or 'an unnamed machine'}, {render.moment(one['at'])}"
        if one.get("forgotten"):
            lines.append(render.line(f"{one['number']}. Forgotten by {by}"))
            lines += [render.quote(one["reason"])] if one["reason"] else []
        else:
            labels = [f"{name}: {one.get(name)}" for name in differing if name not in _ALWAYS_SHOWN]
            lines.append(render.line(" · ".join([f"{one['number']}. By {by}", *labels])))
            lines += [render.quote(text) for text in (one["content"], one["detail"]) if text]
    return "\n".join(lines)
