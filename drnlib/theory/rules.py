"""The parts of a theory: conditions, concepts, points and rules."""

from __future__ import annotations

import math
import numbers
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np

from drnlib.theory import limits, notation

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


class _Item:
    """What can stand in a body, plain or negated."""

    negated: bool

    def __post_init__(self) -> None:
        vars(self).update(negated=bool(self.negated))

    def text(self, names: Container[str] = ()) -> str:
        """Write it for a theory whose concepts and scores have these names."""
        raise NotImplementedError

    def __invert__(self) -> Self:
        return replace(self, negated=not self.negated)  # type: ignore[type-var]

    def __str__(self) -> str:
        return self.text()


@dataclass(frozen=True)
class Condition(_Item):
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

    def text(self, names: Container[str] = ()) -> str:
        """Write it for a theory whose concepts and scores have these names."""
        sign, column = "not " * self.negated, notation.column(self.column, names)
        if self.operator == "missing":
            return f"{column} is {sign}missing"
        if self.value is None:
            return sign + column
        return f"{sign}{column} {self.operator} {notation.value(self.value)}"


@dataclass(frozen=True)
class Concept(_Item):
    """A concept's name, as the head of a rule or, plain or negated, in a body."""

    name: str
    negated: bool = False

    def text(self, names: Container[str] = ()) -> str:
        """Write it."""
        return "not " * self.negated + notation.name(self.name)


@dataclass(frozen=True)
class Cutoff(_Item):
    """A test of a score, such as ``risk > 4``. Negated, it is ``risk <= 4``."""

    name: str
    value: int
    negated: bool = False

    def __post_init__(self) -> None:
        vars(self).update(value=_whole(self.value), negated=bool(self.negated))

    def text(self, names: Container[str] = ()) -> str:
        """Write it."""
        sign = "<=" if self.negated else ">"
        return f"{notation.name(self.name)} {sign} {self.value}"


@dataclass(frozen=True)
class Highest(_Item):
    """A test that no other score is greater, such as ``adelie is highest``."""

    name: str
    negated: bool = False

    def text(self, names: Container[str] = ()) -> str:
        """Write it."""
        return f"{notation.name(self.name)} is {'not ' * self.negated}highest"


@dataclass(frozen=True)
class Points:
    """The head of a line that adds whole points to a score, such as ``risk += 3``."""

    name: str
    points: int

    def __post_init__(self) -> None:
        vars(self).update(points=_whole(self.points))

    def __str__(self) -> str:
        sign = "-=" if self.points < 0 else "+="
        return f"{notation.name(self.name)} {sign} {abs(self.points)}"


@dataclass(frozen=True)
class Class:
    """The head of a class rule, ``class = label``."""

    label: Value
    _boolean: bool = field(init=False, repr=False)

    def __post_init__(self) -> None:
        label = _label(self.label)
        vars(self).update(label=label, _boolean=isinstance(label, bool))

    def __str__(self) -> str:
        return f"class = {notation.value(self.label)}"


Item: TypeAlias = Condition | Concept | Cutoff | Highest
Body: TypeAlias = tuple[Item, ...]
Head: TypeAlias = Concept | Class | Points


@dataclass(frozen=True)
class Rule:
    """In ``head :- body.`` the head holds where every item of the body does.

    A class rule may have ``chances``: a mapping, or pairs, from each class to its
    share of the rows that the rule decides.
    """

    head: Head
    body: Body = ()
    chances: tuple[tuple[Value, float], ...] = ()

    def __post_init__(self) -> None:
        chances = _chances(self.head, self.chances) if self.chances else ()
        vars(self).update(body=tuple(self.body), chances=chances)

    def text(self, names: Container[str] = ()) -> str:
        """Write it for a theory whose concepts and scores have these names."""
        body = ", ".join(item.text(names) for item in self.body)
        return f"{self.head}{' :- ' * bool(body)}{body}{self.ending()}"

    def with_items(self, new: Mapping[Item, Item]) -> Rule:
        """Return the rule with some items of its body replaced."""
        return replace(self, body=tuple(map(new.get, self.body, self.body)))

    def ending(self) -> str:
        """Write what follows the body: the chances, if any, and the full stop."""
        shares = [f"{notation.value(label)}: {p!r}" for label, p in self.chances]
        return f" [{', '.join(shares)}]." if shares else "."

    def __str__(self) -> str:
        return self.text()


@dataclass(frozen=True)
class Odds:
    """How points become a chance, as in ``odds of dies = exp(0.8 * risk - 3.1).``

    A class's chance is its odds divided by the sum of all classes' odds. A class
    without such a line has odds of 1.
    """

    label: Value
    score: str | None = None
    slope: float = 0.0
    intercept: float = 0.0

    def __post_init__(self) -> None:
        slope = 0.0 if self.score is None else float(self.slope)
        intercept = float(self.intercept)
        if not math.isfinite(slope * limits.MAX_POINTS**2 + intercept):
            raise ValueError(
                f"Odds need ordinary numbers, not {slope} and {intercept}."
            )
        vars(self).update(label=_label(self.label), slope=slope, intercept=intercept)

    def __str__(self) -> str:
        exponent = repr(self.intercept)
        if self.score is not None:
            exponent = f"{self.slope!r} * {notation.name(self.score)}"
            if self.intercept:
                exponent += f" {'-+'[self.intercept > 0]} {abs(self.intercept)!r}"
        return f"odds of {notation.value(self.label)} = exp({exponent})."


def on_columns(conditions: Iterable[Condition]) -> dict[str, list[Condition]]:
    """Return the conditions on each column."""
    columns: dict[str, list[Condition]] = {}
    for condition in conditions:
        columns.setdefault(condition.column, []).append(condition)
    return columns


def both_signs(pairs: Iterable[tuple[Item, Item]]) -> dict[Item, Item]:
    """Map each item to its partner, and its negation to the partner's negation."""
    return {a: b for old, new in pairs for a, b in ((old, new), (~old, ~new))}


def _label(value: object) -> Value:
    label = plain(value)
    if label is None:
        raise ValueError(f"A class needs a label that is not missing: {value}.")
    return label


def _whole(value: object) -> int:
    number: Any = plain(value)
    if (
        type(number) not in (int, float)
        or abs(number) > limits.MAX_POINTS
        or number % 1
    ):
        raise ValueError(
            f"Points and cut-offs are whole numbers of at most {limits.MAX_POINTS:,}, "
            f"not {value!r}."
        )
    return int(number)


def _chances(head: Head, given: Any) -> tuple[tuple[Value, float], ...]:
    pairs = given.items() if isinstance(given, Mapping) else given
    chances = tuple((_label(label), float(share)) for label, share in pairs)
    labels = {typed(label) for label, _ in chances}
    if not isinstance(head, Class):
        raise ValueError(f"Only a class rule has chances, and '{head}' is no class.")
    if len(labels) < len(chances) or typed(head.label) not in labels:
        raise ValueError(f"Chances name each class once, {head.label!r} among them.")
    shares = [share for _, share in chances]
    # Shares that were rounded for reading need not add up exactly.
    if not (min(shares) >= 0 and abs(sum(shares) - 1) <= 0.05):
        raise ValueError(f"Chances lie from 0 to 1 and add up to 1, unlike {shares}.")
    return chances
