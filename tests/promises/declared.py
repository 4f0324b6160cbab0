"""The interface that the code declares, as facts of one line each. A compatible change only adds facts."""

from pydantic import BaseModel

import hub.server.http  # noqa: F401  Registers the routes.
from hub import operations
from hub.cli import MODULES, commands
from hub.home import config
from hub.mcp import catalog
from hub.server.routes import ROUTES
from hub.setup.install import clients
from hub.vocabulary import LEVELS


def facts():
    yield from _commands()
    yield from _mcp()
    yield from _http()
    yield from _settings(config.Settings)
    yield from (f"client {name}" for name in clients.names())
    yield from (f"level {name}" for name in LEVELS)


def _commands():
    commands.load(MODULES)
    for command in commands.COMMANDS.values():
        owner = f"command {command.name}"
        yield owner
        place = 0
        for action in commands.parser(command)._actions:
            if action.dest == "help":
                continue
            place += not action.option_strings
            for name in action.option_strings or [f"argument {place}"]:
                yield f"{owner}: {name}{'' if action.nargs == 0 else ' VALUE'}"
                if action.nargs in ("*", "+") or type(action).__name__ == "_AppendAction":
                    yield f"{owner}: {name} repeats"
                yield from (f"{owner}: {name} may be {choice}" for choice in action.choices or ())
                if action.required and action.nargs != "*":
                    yield f"{owner}: needs {name}"


def _mcp():
    for profile in catalog.PROFILES:
        for tool in catalog.tools(profile, "read-write"):
            yield f"tool {tool['name']}: is in {profile}"
    for tool in catalog.TOOLS:
        yield from _schema(f"tool {tool.name}", tool.listing()["inputSchema"])
    yield from (f"resource {resource.uri}" for resource in catalog.RESOURCES)
    yield from (f"prompt {prompt.name}" for prompt in catalog.PROMPTS)


def _schema(owner, schema):
    yield owner
    yield from (f"{owner}: needs {name}" for name in schema.get("required", ()))
    for name, field in schema["properties"].items():
        yield from _field(f"{owner}: {name}", field)


def _field(path, field):
    yield f"{path} {field['type']}"
    yield from (f"{path} may be {value}" for value in field.get("enum", ()))
    if "items" in field:
        yield from _field(f"{path}[]", field["items"])
    for name, inner in field.get("properties", {}).items():
        yield from _field(f"{path}.{name}", inner)


def _http():
    for route in ROUTES:
        yield from (f"route {method} {route.path}" for method in route.methods)
    # An older relay or hook on another machine calls these by name, through /call.
    for name, operation in operations.OPERATIONS.items():
        if operation.is_offered:
            yield f"operation {name}"
            for argument, field in operation.request.model_fields.items():
                yield f"operation {name}: {argument}"
                if field.is_required():
                    yield f"operation {name}: needs {argument}"


def _settings(section, prefix=""):
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from _settings(type(field.default), f"{prefix}{name}.")
        else:
            yield f"setting {prefix}{name}"
