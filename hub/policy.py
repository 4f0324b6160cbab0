"""Decides what an agent may do. The most specific rule wins, and the weaker level wins a tie."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from hub.vocabulary import EVERYONE, LEVELS, OWNER, WAYS, includes


@dataclass(frozen=True)
class Rule:
    agent: str
    level: str
    # Every key of one project, or None for any project.
    projects: frozenset[str] | None = None
    project_name: str | None = None
    domain: str | None = None
    # `local` or `token`, if it is only for such callers.
    via: str | None = None
    # For one that only sums up others: what really decides.
    reason: str = ""

    def covers(self, keys: Collection[str], domain: str) -> bool:
        return (self.projects is None or not self.projects.isdisjoint(keys)) and self.domain in (None, domain)

    @property
    def scope(self) -> tuple[object, ...]:
        return self.agent, self.projects, self.domain

    @property
    def precedence(self) -> tuple[int, int]:
        named = (self.agent != EVERYONE) + (self.projects is not None) + (self.domain is not None)
        return -named, LEVELS.index(self.level)

    def __str__(self) -> str:
        project = f" --project {self.project_name}" if self.project_name else ""
        domain = f" --domain {self.domain}" if self.domain else ""
        via = f" --via {self.via}" if self.via else ""
        return f"{self.agent} {self.level}{project}{domain}{via}"


@dataclass(frozen=True)
class Verdict:
    level: str
    reason: str

    def allows(self, needed: str) -> bool:
        return includes(self.level, needed)


@dataclass(frozen=True)
class Rights:
    """One caller's rules, in the order in which they are tried. The store builds its read filter from it."""

    agent: str
    rules: tuple[Rule, ...]
    default: Verdict
    # Several agents that call as one do not get to read each other's private notes.
    is_joint: bool = False

    @classmethod
    def of(cls, agent: str, auth: str, rules: Iterable[Rule], default: Verdict) -> "Rights":
        """A rule for one way in replaces its twin for both. It outranks no other rule, such as a denial."""
        own = [rule for rule in rules if rule.agent in (agent, EVERYONE) and rule.via in (None, WAYS[auth])]
        replaced = {rule.scope for rule in own if rule.via}
        own = [rule for rule in own if rule.via or rule.scope not in replaced]
        return cls(agent, tuple(sorted(own, key=lambda rule: rule.precedence)), default)

    @classmethod
    def weakest(cls, agent: str, several: Sequence["Rights"]) -> "Rights":
        """In each project and domain, the least that any of them may do."""
        if len(several) == 1:
            return several[0]

        def decide(keys: Collection[str], domain: str) -> Verdict:
            return min((one.decide(keys, domain) for one in several), key=_strength)

        given = [rule for one in several for rule in one.rules]
        # The narrowest come first, as they are tried.
        projects = {rule.projects: rule.project_name for rule in given if rule.projects} | {None: None}
        domains = [*dict.fromkeys(rule.domain for rule in given if rule.domain), None]
        rules = [
            Rule(agent, verdict.level, keys, name, domain, reason=verdict.reason)
            for keys, name in projects.items()
            for domain in domains
            if (keys or domain) and (verdict := decide(keys or (), domain or ""))
        ]
        return cls(agent, tuple(rules), decide((), ""), is_joint=True)

    @property
    def is_owner(self) -> bool:
        return self.agent == OWNER

    def decide(self, keys: Collection[str], domain: str) -> Verdict:
        """`keys` are those of one project."""
        rule = self.deciding(keys, domain)
        return Verdict(rule.level, rule.reason or f"the rule `{rule}`") if rule else self.default

    def deciding(self, keys: Collection[str], domain: str) -> Rule | None:
        return next((rule for rule in self.rules if rule.covers(keys, domain)), None)

    def best(self, keys: Collection[str] | None = None) -> Verdict:
        """The most that the caller may do in a project, or anywhere. It decides which tools are listed."""
        return max((self.decide(*place) for place in self.places(keys)), key=_strength)

    def worst(self) -> Verdict:
        return min((self.decide(*place) for place in self.places()), key=_strength)

    @property
    def limit(self) -> str:
        """In words that name no project, since that may be hidden. Empty if it may write everywhere."""
        level = self.worst().level
        if level == "read-write":
            return ""
        return f"limited to {level}" + " in some project or domain" * (level != self.best().level)

    def places(self, keys: Collection[str] | None = None) -> list[tuple[Collection[str], str]]:
        """Each project and domain that the rules tell apart."""
        projects = [(), *(rule.projects for rule in self.rules if rule.projects)] if keys is None else [keys]
        domains = ["", *(rule.domain for rule in self.rules if rule.domain)]
        return [(project, domain) for project in projects for domain in domains]


def _strength(verdict: Verdict) -> int:
    return LEVELS.index(verdict.level)


OWNER_RIGHTS = Rights(OWNER, (), Verdict("read-write", "being the owner"))
