"""Rules, agents, tokens and sign-ins."""

from typing import NotRequired, TypedDict

from hub.replies.memories import Done, Reply


class Level(Reply):
    agent: str
    level: str


class Rule(Level):
    project: str | None
    domain: str | None
    via: str | None
    rule: str


class RuleSet(Rule, Done):
    pass


class Rights(Level):
    default: str
    rules: list[Rule]
    proposals: int


class Rules(Reply):
    defaults: dict[str, str]
    rules: list[Rule]


class Applied(Rules, Done):
    removed: list[Rule]


class Way(TypedDict):
    via: str
    level: str
    reason: str


class Verdict(Level):
    project: str
    domain: str
    reason: str
    overruled: list[str]
    # Which way in the above is for, and then what holds for each.
    via: str
    ways: list[Way]
    status: NotRequired[str]


class Agent(TypedDict):
    name: str
    level: str
    rules: list[Rule]
    auth: list[str]
    last_seen: str | None
    memories: int


class Agents(Reply):
    agents: list[Agent]


class Token(Reply):
    id: str
    agent: str
    created_at: str
    expires_at: str | None
    expired: bool
    project: str | None
    level: NotRequired[str]


class NewToken(Token, Done):
    token: str


class Tokens(Reply):
    tokens: list[Token]


class Revoked(Tokens, Done):
    id: str


class SignInLink(Reply):
    url: str
    expires_at: str
