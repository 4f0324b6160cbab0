"""Settings, from `config.toml` in the data folder and from the environment."""

import json
import os
import socket
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from hub.errors import InvalidInput, Unavailable
from hub.home import paths
from hub.text import textfile

Level = Literal["none", "read-only", "propose", "read-write"]
FILE = "config.toml"


class Section(BaseModel):
    # A misspelt setting must not leave a weaker default in force unnoticed.
    model_config = ConfigDict(frozen=True, extra="forbid")


class PermissionSettings(Section):
    local: Level = Field(default="read-write", description="The level of a local agent that no rule covers.")
    token: Level = Field(default="read-only", description="The level of a token holder that no rule covers.")
    shell: Literal["agent", "owner"] = Field(
        default="agent", description="Who `hub` acts as when it is run in an agent's shell."
    )


class HttpSettings(Section):
    port: int = Field(default=7391, ge=0, le=65535, description="The HTTP port. `HUB_PORT` overrides it.")
    lan: bool = Field(default=False, description="Also serve other machines, over TLS.")
    lan_port: int = Field(default=7392, ge=0, le=65535, description="The port for other machines.")
    address: str = Field(default="0.0.0.0", description="The address on which `lan_port` listens.")
    names: tuple[Annotated[str, Field(pattern=r"^[A-Za-z0-9:][A-Za-z0-9.:-]{0,252}$")], ...] = Field(
        default=(), description="Host names or addresses by which other machines reach this one."
    )
    cert: str = Field(default="", description="Your own certificate chain, as a PEM file.")
    key: str = Field(default="", description="Its private key, unless `cert` holds it too.")
    plain_http: bool = Field(default=False, description="Serve other machines without TLS.")
    requests_per_minute: int = Field(default=6000, ge=1, description="The rate limit of each token.")
    max_connections: int = Field(default=500, ge=2, description="The most open connections on each port.")
    public_url: str = Field(default="", description="Where clients reach the TLS proxy before `lan_port`.")
    proxies: tuple[str, ...] = Field(default=(), description="The addresses or networks that it calls from.")
    drain_seconds: float = Field(
        default=5, ge=0, le=30, description="Behind a proxy, how long a hub that is stopping goes on serving."
    )


class LogSettings(Section):
    format: Literal["text", "json"] = Field(default="text", description="`json` is one object on each line.")
    to: Literal["file", "stderr"] = Field(default="file", description="`file` is hub.log in the data folder.")
    calls: bool = Field(default=False, description="Also write a line for each call.")


class SearchSettings(Section):
    model: str = Field(
        default="Xenova/all-MiniLM-L6-v2", description="The embedding model: a name, a folder or `none`."
    )
    reranker: str = Field(
        default="none", description="A cross-encoder that reorders the best hits: a name, a folder or `none`."
    )


class ScrubSettings(Section):
    preset: Literal["default", "strict"] = Field(
        default="default", description="`strict` also removes IP addresses."
    )
    actions: dict[str, Literal["redact", "refuse", "allow"]] = Field(
        default={}, description="What to do for each kind."
    )
    allow: tuple[str, ...] = Field(default=(), description="Text that is never removed.")


class CaptureSettings(Section):
    enabled: bool = Field(default=True, description="Whether hooks keep any events.")
    exclude: tuple[str, ...] = Field(
        default=(), description="Projects, by name or folder, in which hooks keep no events."
    )
    days: int = Field(default=14, ge=1, le=3650, description="How long an event is kept.")
    max_events: int = Field(default=20_000, ge=1, description="Past this many, the oldest events go.")
    inject: bool = Field(default=True, description="Whether hooks add memories to an agent's context.")


class SyncSettings(Section):
    automatic: bool = Field(default=True, description="Sync by itself. Otherwise only `hub sync now` does.")
    keep_out: tuple[str, ...] = Field(default=(), description="Projects that this machine never publishes.")


class DistilSettings(Section):
    llm: Literal["none", "anthropic", "ollama", "openai", "claude", "codex", "gemini"] = Field(
        default="none",
        description="The LLM that reads captured events, besides the rules. They are sent to it. "
        "The last three run your own client.",
    )
    model: str = Field(
        default="", validate_default=True, description="Its model. Required, except with a client."
    )
    url: str = Field(
        default="", pattern=r"^$|^https?://[^\s/@]+(/\S*)?$", description="Its address, if not the usual one."
    )
    program: str = Field(default="", description="The client's program, if it is not on the hub's PATH.")
    key_env: str = Field(default="", description="The environment variable that holds its API key.")
    key_file: str = Field(default="", description="A file that holds its API key.")
    daily_calls: int = Field(default=50, ge=0, description="The most calls in a day (UTC), failed ones too.")
    idle_minutes: float = Field(
        default=15, ge=0, le=1440, description="How long a session must be quiet before the LLM reads it."
    )
    timeout: float = Field(
        default=60, gt=0, le=600, description="The seconds to wait for an answer. Unset, a client gets 300."
    )

    @field_validator("model")
    @classmethod
    def _require_model(cls, model: str, info: ValidationInfo) -> str:
        if not model and info.data.get("llm") in ("anthropic", "ollama", "openai"):
            raise ValueError("`llm` needs the name of a model")
        return model


class BackupSettings(Section):
    automatic: bool = Field(default=True, description="Make a backup each day on which something changed.")
    keep: int = Field(default=7, ge=1, le=1000, description="How many backups to keep.")


class Settings(Section):
    device: str = Field(
        default_factory=lambda: socket.gethostname().split(".")[0],
        max_length=64,
        description="This machine's label in attribution. The default is its host name.",
    )
    permissions: PermissionSettings = PermissionSettings()
    http: HttpSettings = HttpSettings()
    log: LogSettings = LogSettings()
    search: SearchSettings = SearchSettings()
    scrub: ScrubSettings = ScrubSettings()
    backup: BackupSettings = BackupSettings()
    distil: DistilSettings = DistilSettings()
    sync: SyncSettings = SyncSettings()
    capture: CaptureSettings = CaptureSettings()


def load(folder: str) -> Settings:
    path = os.path.join(folder, FILE)
    try:
        return Settings.model_validate(textfile.read_toml(path) if os.path.exists(path) else {})
    except ValidationError as error:
        raise InvalidInput(f"In {path}, {_problem(error)}.", "Correct it or remove it.") from None


def _problem(error: ValidationError) -> str:
    first = error.errors()[0]
    why = first["msg"].removeprefix("Value error, ")
    problem = "is not a setting" if first["type"] == "extra_forbidden" else f"is wrong: {why}"
    return f"`{'.'.join(map(str, first['loc']))}` {problem}"


def flat(settings: Settings, *, only_set: bool = False) -> dict[str, Any]:
    """Each value by its whole name, such as `capture.days`."""
    named: dict[str, Any] = {}
    for name, value in settings.model_dump(mode="json", exclude_unset=only_set).items():
        named |= (
            {f"{name}.{key}": one for key, one in value.items()} if isinstance(value, dict) else {name: value}
        )
    return named


def needs_restart(name: str) -> bool:
    return name in ("log.format", "log.to") or (
        name.startswith("http.") and name != "http.requests_per_minute"
    )


def trial(folder: str, section: str, values: Mapping[str, object]) -> Settings:
    """The settings as `change` would leave them. The file may be wrong in just what is changed."""
    try:
        return Settings.model_validate(textfile.parse_toml(_changed(folder, section, values)))
    except ValidationError as error:
        is_own = not values.keys().isdisjoint(error.errors()[0]["loc"])
        first = "" if is_own else f" Put that right first, with `hub config set` or in {FILE}."
        raise InvalidInput(f"{_problem(error)}.", f"Nothing was changed.{first}") from None


def _changed(folder: str, section: str, values: Mapping[str, object]) -> str:
    """The file's text with the values in it. A section may be nested, and "" is the top."""
    import tomlkit

    path, text = os.path.join(folder, FILE), ""
    if os.path.exists(path):
        textfile.read_toml(path)  # For its account of what is wrong.
        text = textfile.read_text(path)
    table = document = tomlkit.parse(text)
    try:
        for name in filter(None, section.split(".")):
            table.setdefault(name, {})
            table = table[name]
        table.update(values)
    except (AttributeError, TypeError, ValueError):
        load(folder)
        raise InvalidInput("TOML cannot hold that value.", "Nothing was changed.") from None
    return tomlkit.dumps(document)


def check_change(folder: str, section: str, values: Mapping[str, object]) -> bool:
    """Whether the file must be written. A read-only one, as in a container, must hold the values already."""
    path = os.path.join(folder, FILE)
    if not os.path.exists(path) or os.access(path, os.W_OK):
        return True
    held = load(folder).model_dump(mode="json")
    for part in filter(None, section.split(".")):
        held = held[part]
    if edits := [
        f"`{name} = {json.dumps(value, ensure_ascii=False)}`"
        for name, value in values.items()
        if value != held.get(name)
    ]:
        place = f"under [{section}]" if section else "at the top"
        raise InvalidInput(
            f"{path} is read-only, so nothing was changed.",
            f"Set {' and '.join(edits)} {place} where it is kept, then run this again.",
        )
    return False


def change(folder: str, section: str, values: Mapping[str, object]) -> None:
    """Sets values in the file, and keeps its comments and all else."""
    from filelock import FileLock

    if not check_change(folder, section, values):
        return
    path = os.path.realpath(os.path.join(folder, FILE))
    try:
        with FileLock(os.path.join(folder, "config.lock"), mode=0o600):
            paths.write_atomically(path, _changed(folder, section, values).encode())
    except OSError as error:
        raise Unavailable(f"Cannot write {path}: {error.strerror}.", "It was not changed.") from error


def metrics_token() -> str:
    given = os.environ.get("HUB_METRICS_TOKEN", "").strip()
    if given and not (len(given) >= 32 and given.isascii() and given.isprintable()):
        raise InvalidInput(
            "HUB_METRICS_TOKEN is not 32 or more ASCII characters.", "Make one with `openssl rand -hex 24`."
        )
    return given


def http_port(settings: Settings) -> int:
    given = os.environ.get("HUB_PORT", "").strip()
    if given and not (given.isdecimal() and int(given) <= 65535):
        raise InvalidInput("HUB_PORT is not a port.", "Set it to a number from 1 to 65535.")
    return int(given) if given else settings.http.port
