"""Failures that a user can act on. Each names its cause and the next step, and never quotes a secret."""


class HubError(Exception):
    code = "failed"

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message} {hint}".strip())
        self.message = message
        self.hint = hint

    def dump(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "hint": self.hint}


class InvalidInput(HubError):
    code = "invalid"


class NotFound(HubError):
    """Also raised for what the caller may not see, so that hidden and missing look alike."""

    code = "not_found"


class Outdated(HubError):
    """What the caller saw, and asked to act on, has changed since."""

    code = "outdated"


class Refused(HubError):
    code = "refused"


class Unavailable(HubError):
    code = "unavailable"


class NoAnswer(Unavailable):
    """A client's own finding, that the hub is silent."""


def from_code(code: str, message: str, hint: str) -> HubError:
    kinds = {kind.code: kind for kind in HubError.__subclasses__()}
    return kinds.get(code, HubError)(message, hint)
