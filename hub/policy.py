"""Decides what an agent may do. The most specific rule wins, and the weaker level wins a tie."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from hub.vocabulary import EVERYONE, LEVELS, OWNER, includes


@dataclass(frozen=True)
class Rule:
    agent: str
    level: str
    # Every key of one project, or None for any project.
    projects: frozenset[str] | None = None
    project_name: str | None = None
    domain: str | None = None

    def covers(self, keys: Collection[str], domain: str) -> bool:
        return (self.projects is None or not self.projects.isdisjoint(keys)) and self.domain in (None, domain)

    @property
    def precedence(self) -> tuple[int, int]:
        named = (self.agent != EVERYONE) + (self.projects is not None) + (self.domain is not None)
        return -named, LEVELS.index(self.level)

    def __str__(self) -> str:
        project = f" --project {self.project_name}" if self.project_name else ""
        domain = f" --domain {self.domain}" if self.domain else ""
        return f"{self.agent} {self.level}{project}{domain}"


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

    @classmethod
    def of(cls, agent: str, rules: Iterable[Rule], default: Verdict) -> "Rights":
        own = (rule for rule in rules if rule.agent in (agent, EVERYONE))
        return cls(agent, tuple(sorted(own, key=lambda rule: rule.precedence)), default)

    @property
    def is_owner(self) -> bool:
        return self.agent == OWNER

    def decide(self, keys: Collection[str], domain: str) -> Verdict:
        """`keys` are those of one project."""
        return next((_verdict(rule) for rule in self.rules if rule.covers(keys, domain)), self.default)

    def best(self, keys: Collection[str] | None = None) -> Verdict:
        """The most that the caller may do in a project, or anywhere. It decides which tools are listed."""
        projects = [(), *(rule.projects for rule in self.rules if rule.projects)] if keys is None else [keys]
        domains = ["", *(rule.domain for rule in self.rules if rule.domain)]
        verdicts = [self.decide(project, domain) for project in projects for domain in domains]
        return max(verdicts, key=lambda verdict: LEVELS.index(verdict.level))


def _verdict(rule: Rule) -> Verdict:
    return Verdict(rule.level, f"the rule `{rule}`")


OWNER_RIGHTS = Rights(OWNER, (), Verdict("read-write", "being the owner"))
