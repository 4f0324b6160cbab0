"""How a hub was asked to serve."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    # Run by `hub serve`: the user asked for HTTP, so a busy port is an error.
    foreground: bool = False
    # The loopback port, and the flags that override other settings under [http].
    port: int | None = None
    http: dict[str, object] = field(default_factory=dict)
