"""Which memories a query may touch. Every read goes through `Selection.where`, so none can forget a rule."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Float,
    and_,
    bindparam,
    case,
    cast,
    exists,
    false,
    not_,
    or_,
    select,
    true,
)

from hub.model import DECAY_PERIOD, LEAST_CONFIDENCE
from hub.policy import Rights
from hub.store.lists import among
from hub.store.tables import facets, memories, rivals
from hub.vocabulary import DEFAULT_TYPE, DOCUMENT, RULE_TYPES, SHORT_HASH

# `current` is what recall shows. `kept` adds the expired, superseded and archived; `any`, the forgotten too.
# `inactive` is what `kept` adds.
Standing = Literal["current", "inactive", "kept", "forgotten", "any"]

# Kinds of facet.
PINNED, CONFLICTED = "pinned", "conflicted"

# Read when a statement runs, so that one can be built once and kept.
_NOW = bindparam("now", callable_=lambda: time.time(), type_=Float)
_SECOND = bindparam("second", callable_=lambda: int(time.time()), type_=BigInteger)


@dataclass(frozen=True)
class Selection:
    rights: Rights
    standing: Standing = "current"
    projects: frozenset[str] | None = None
    types: tuple[str, ...] = ()
    without_types: tuple[str, ...] = ()
    domain: str | None = None
    without_domains: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    entity: str | None = None
    agent: str | None = None
    file: str | None = None
    # Written at one of these, or citing one. Only their first characters are compared.
    commits: frozenset[str] = frozenset()
    since: float | None = None
    until: float | None = None
    min_confidence: float | None = None
    permanence: str | None = None
    # What was true at this time, instead of now.
    as_of: float | None = None
    conflicted: bool = False
    without_ids: frozenset[str] = frozenset()
    # By the digest of the text.
    without_texts: frozenset[str] = frozenset()
    # Leaves out the rules that have a written trigger, unless they are pinned.
    without_triggered: bool = False

    def where(self, rows: Any = memories) -> ColumnElement[bool]:
        """A condition on `memories`, or on an alias of it."""
        return and_(true(), *self._readable(rows), *self._standing(rows.c), *self._filters(rows.c))

    def among_keys(self) -> ColumnElement[bool]:
        """`where`, for a few keys in the parameter `keys`. The CASE keeps the planner off wider indexes."""
        allowed = case((self.where(), 1), else_=0) == 1
        return and_(among(memories.c.key, "keys"), allowed)

    def _readable(self, rows: Any) -> list[ColumnElement[bool]]:
        if self.rights.is_owner:
            return []
        row = rows.c
        is_own = false() if self.rights.is_joint else row.creator == self.rights.agent
        conditions = [not_(row.held), or_(not_(row.private), is_own)]
        levels = {self.rights.default.level, *(rule.level for rule in self.rights.rules)}
        if "none" in levels:
            hidden_rival = exists().where(rivals.c.key == row.key, not_(self._permitted(rivals.c)))
            conditions += [self._permitted(row), or_(not_(row.conflicted), not_(hidden_rival))]
        return conditions

    def _permitted(self, row: Any) -> ColumnElement[bool]:
        """`Rights.decide` in SQL: the first rule that covers the row decides."""
        outcomes = [
            (
                and_(
                    true() if rule.projects is None else row.project.in_(sorted(rule.projects)),
                    true() if rule.domain is None else row.domain == rule.domain,
                ),
                int(rule.level != "none"),
            )
            for rule in self.rights.rules
        ]
        default = self.rights.default.allows("read-only")
        if not outcomes:
            return true() if default else false()
        return case(*outcomes, else_=int(default)) == 1

    def _standing(self, row: Any) -> list[ColumnElement[bool]]:
        if self.standing == "inactive":
            current = Selection(self.rights)._standing(row)
            return [not_(row.forgotten), not_(and_(*current))]
        if self.standing != "current":
            return {"any": [], "forgotten": [row.forgotten], "kept": [not_(row.forgotten)]}[self.standing]
        moment = _NOW if self.as_of is None else self.as_of
        conditions = [
            not_(row.forgotten),
            or_(row.valid_to.is_(None), row.valid_to > moment),
            or_(row.expires_at.is_(None), row.expires_at > moment),
        ]
        if self.as_of is not None:
            conditions.append(row.valid_from <= moment)
        if self.permanence != "archived":
            conditions.append(row.permanence != "archived")
        return conditions

    def _filters(self, row: Any) -> list[ColumnElement[bool]]:
        equal = {"domain": self.domain, "agent": self.agent, "permanence": self.permanence}
        conditions = [row[name] == value for name, value in equal.items() if value is not None]
        if self.entity is not None:
            conditions.append(row.entity == self.entity.casefold())
        if self.projects is not None:
            # For a rare type, the cast keeps the planner from going through a whole project.
            is_rare = self.types and {DEFAULT_TYPE, DOCUMENT}.isdisjoint(self.types)
            project = cast(row.project, row.project.type) if is_rare else row.project
            conditions.append(project.in_(sorted(self.projects)))
        if self.types:
            conditions.append(row.type.in_(self.types))
        if self.without_types:
            conditions.append(row.type.not_in(self.without_types))
        if self.without_domains:
            conditions.append(row.domain.not_in(self.without_domains))
        if self.since is not None:
            conditions.append(row.created_at >= self.since)
        if self.until is not None:
            conditions.append(row.created_at <= self.until)
        if self.conflicted:
            conditions.append(_has(row, CONFLICTED, true()))
        if self.permanence == "canonical":
            conditions.append(_has(row, PINNED, true()))
        if self.without_ids:
            conditions.append(row.id.not_in(sorted(self.without_ids)))
        if texts := sorted(self.without_texts):
            conditions += [row.digest.not_in(texts), not_(_has(row, "digest", facets.c.value.in_(texts)))]
        if self.without_triggered:
            conditions.append(or_(row.permanence == "canonical", not_(_is_triggered(row))))
        if self.min_confidence is not None and self.min_confidence > LEAST_CONFIDENCE:
            conditions.append(confidence(row) >= self.min_confidence - 1e-6)
        # Tags are shown with a `#`, and some are saved with one.
        for tag in (tag.casefold().removeprefix("#") for tag in self.tags):
            conditions.append(_has(row, "tag", facets.c.value.in_([tag, f"#{tag}"])))
        if self.commits:
            short = sorted({hash[:SHORT_HASH] for hash in self.commits})
            conditions.append(_has(row, "commit", facets.c.value.in_(short)))
        if self.file is not None:
            below = facets.c.value.istartswith(self.file.rstrip("/") + "/", autoescape=True)
            conditions.append(_has(row, "file", or_(facets.c.value == self.file, below)))
        return conditions


def confidence(row: Any) -> ColumnElement[float]:
    """`Memory.confidence_at` in SQL, without its floor."""
    periods = case((row.touched_at < _SECOND, (_SECOND - row.touched_at) // DECAY_PERIOD), else_=0)
    decayed: ColumnElement[float] = row.confidence - row.decay * periods
    return decayed


def _is_triggered(row: Any) -> ColumnElement[bool]:
    """A note that only names its files is no rule, and an address is never touched."""
    value = facets.c.value
    is_rule = row.type.in_((*RULE_TYPES, "preference"))
    return or_(
        _has(row, "written commands", true()),
        _has(row, "written files", value.contains("*")),
        and_(is_rule, _has(row, "written files", not_(value.contains("://")))),
    )


def _has(row: Any, kind: str, value: ColumnElement[bool]) -> ColumnElement[bool]:
    found: ColumnElement[bool] = row.key.in_(select(facets.c.key).where(facets.c.kind == kind, value))
    return found
