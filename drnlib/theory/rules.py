"""The parts of a theory: conditions, concepts and rules."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

Value: TypeAlias = str | bool | int | float
Operator: TypeAlias = Literal["true", "=", "<=", ">", "missing"]


@dataclass(frozen=True)
class Condition:
    """A test of one column, such as ``age <= 25``, or its exact complement.

    The operator ``"true"`` is a Boolean column on its own, and ``"missing"``
    asks for a gap. Neither has a value.
    """

    column: str
    operator: Operator = "true"
    value: Value | None = None
    negated: bool = False

    def __invert__(self) -> Condition:
        return replace(self, negated=not self.negated)


@dataclass(frozen=True)
class Concept:
    """A concept's name, as the head of a rule or, plain or negated, in a body."""

    name: str
    negated: bool = False

    def __invert__(self) -> Concept:
        return replace(self, negated=not self.negated)


@dataclass(frozen=True)
class Class:
    """The head of a class rule, ``class = label``."""

    label: Value


Item: TypeAlias = Condition | Concept


@dataclass(frozen=True)
class Rule:
    """``head :- body.``: the head holds where every item of the body does."""

    head: Concept | Class
    body: tuple[Item, ...] = ()
