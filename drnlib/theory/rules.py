"""The parts of a theory: conditions, concepts and rules."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

import numpy as np

from drnlib.theory import notation

Value: TypeAlias = str | bool | int | float
Operator: TypeAlias = Literal["true", "=", "<=", ">", "missing"]
Orders: TypeAlias = Mapping[str, Sequence[Value]]
_OPERATORS = get_args(Operator)


def plain(value: object) -> Value | None:
    """Return a cell or a label as a value that text can hold, or None for a gap.

    Whatever is not a string, a Boolean or a number, such as an interval from
    ``pandas.cut``, stands for its text.
    """
    if isinstance(value, float):
        return None if value != value else float(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) or type(value).__name__ == "Decimal":
        return plain(float(value))  # type: ignore[arg-type]
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return str(value)


def typed(value: Value | None) -> tuple[bool, Value | None]:
    """Return a key under which ``True`` and ``1`` differ, as they do in a theory."""
    return isinstance(value, bool), value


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
    # Takes part in comparisons, because True == 1 in Python.
    _boolean: bool = field(init=False, repr=False)

    def __post_init__(self) -> None:
        value = plain(self.value)
        if self.operator not in _OPERATORS:
            raise ValueError(f"The operator is one of {_OPERATORS}: {self.operator!r}.")
        if (value is None) != (self.operator in ("true", "missing")):
            raise ValueError(
                f"The operator {self.operator!r} cannot test {self.column!r} against "
                f"{self.value!r}: '=', '<=' and '>' need a value that is not missing, "
                "and the others take none."
            )
        vars(self).update(
            column=str(self.column),
            value=value,
            negated=bool(self.negated),
            _boolean=isinstance(value, bool),
        )

    def __invert__(self) -> Condition:
        return Condition(self.column, self.operator, self.value, not self.negated)

    def __str__(self) -> str:
        return notation.item(self)


@dataclass(frozen=True)
class Concept:
    """A concept's name, as the head of a rule or, plain or negated, in a body."""

    name: str
    negated: bool = False

    def __invert__(self) -> Concept:
        return Concept(self.name, not self.negated)

    def __str__(self) -> str:
        return notation.item(self)


@dataclass(frozen=True)
class Class:
    """The head of a class rule, ``class = label``."""

    label: Value
    _boolean: bool = field(init=False, repr=False)

    def __post_init__(self) -> None:
        label = plain(self.label)
        if label is None:
            raise ValueError(
                f"A class needs a label that is not missing: {self.label}."
            )
        vars(self).update(label=label, _boolean=isinstance(label, bool))

    def __str__(self) -> str:
        return f"class = {notation.value(self.label)}"


Item: TypeAlias = Condition | Concept
Head: TypeAlias = Concept | Class


@dataclass(frozen=True)
class Rule:
    """``head :- body.``: the head holds where every item of the body does."""

    head: Concept | Class
    body: tuple[Item, ...] = ()

    def __post_init__(self) -> None:
        vars(self).update(body=tuple(self.body))

    def __str__(self) -> str:
        return notation.rule(self)
