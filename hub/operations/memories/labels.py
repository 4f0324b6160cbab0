"""What a writer says of a memory and can correct. Writing, correcting and importing all take these."""

from hub.gate import fields
from hub.gate.fields import arg
from hub.model import Json


class Labelled(fields.Request):
    """A field here that `model.Content` also has is stored under the same name. Mark it `LABEL` there."""

    content: fields.Text = arg(
        ..., "what to remember, or - for stdin", cli="TEXT", tool="Clear to someone without this conversation"
    )
    type: fields.Type | None = arg(None, "one of: {choices}", cli="--type T", tool=True, plain=True)
    detail: fields.Detail = arg("", cli="--detail TEXT", tool="Reasons or evidence")
    domain: fields.Domain | None = arg(None, "an area such as work or health", cli="--domain D", tool=True)
    entity: fields.Label = arg("", cli="--entity NAME", tool="The person or thing that it is about")
    tags: fields.Tags = arg((), "a tag", cli="--tag X", tool=True)
    when: fields.When = arg(
        "",
        "the situation or question in which it matters",
        cli="--when TEXT",
        tool="One line on the situation or question in which this matters. It is searched too",
    )
    files: fields.Files = arg(
        (),
        "a file, folder or glob that it is about",
        cli="--file PATH",
        tool="Paths, folders or globs (src/**/*.sql). Shown to an agent that reads or edits one. Be narrow",
    )
    commands: fields.Commands = arg(
        (),
        "a command that it is about: its first words, and any flags",
        cli="--command PREFIX",
        tool="Leading words and flags (git push --force). Shown to an agent that runs one",
    )
    data: fields.Data = arg(
        {},
        "structured data, as a JSON object",
        cli="--data JSON",
        tool="For a checkpoint: goal, and the lists done, next, blockers, files",
    )
    ttl: fields.Span | None = arg(
        None, "hide it after this long, such as 30d", cli="--ttl SPAN", tool="Expiry, such as 30d"
    )
    private: bool = arg(
        False, "hide it from every agent but its author", cli="--private", tool="Hide it from other agents"
    )
    project: fields.Location | None = arg(
        None,
        cli="write scope",
        tool='A name or folder, or "global" for what holds everywhere. Default: this project.',
    )


# What `correct` can empty, and to what.
EMPTY: Json = {
    **{name: field.default for name, field in Labelled.model_fields.items() if field.default in ("", (), {})},
    "ttl": None,
}
