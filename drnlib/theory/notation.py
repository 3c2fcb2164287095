"""Printing a theory in the paper's notation, so that nothing is lost."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from drnlib.theory.rules import Item, Rule, Value
    from drnlib.theory.theory import Theory

KEYWORDS = {"class", "false", "inf", "is", "missing", "not", "order", "true"}
ESCAPES = {"\\": "\\", "\n": "n", "\r": "r", "\t": "t"}
_WORD = re.compile(r"[^\W\d]\w*(-\w+)*")


def quote(text: str, mark: str = '"') -> str:
    """Put text between quotation marks, with escapes for what would not show."""

    def escape(char: str) -> str:
        if char == mark or char in ESCAPES:
            return "\\" + ESCAPES.get(char, char)
        if char.isprintable():
            return char
        return f"\\u{ord(char):04x}" if ord(char) < 2**16 else f"\\U{ord(char):08x}"

    return mark + "".join(map(escape, text)) + mark


@lru_cache(maxsize=4096)
def word(text: str, mark: str = '"') -> str:
    """Write text bare where it could not be read as anything else."""
    bare = _WORD.fullmatch(text) and text.lower() not in KEYWORDS
    return text if bare else quote(text, mark)


def value(value: Value) -> str:
    """Write a value so that its type shows: ``1``, ``"1"`` or ``true``."""
    return word(value) if isinstance(value, str) else repr(value).lower()


def column(name: str, concepts: Container[str] = ()) -> str:
    """Write a column's name, in quotation marks if a concept has it too."""
    return quote(name) if name in concepts else word(name)


def item(item: Item, concepts: Container[str] = ()) -> str:
    """Write one item of a body."""
    sign = "not " if item.negated else ""
    if hasattr(item, "name"):
        return sign + word(item.name, "'")
    name = column(item.column, concepts)
    if item.operator == "missing":
        return f"{name} is {sign}missing"
    if item.value is None:
        return sign + name
    return f"{sign}{name} {item.operator} {value(item.value)}"


def rule(rule: Rule, concepts: Container[str] = ()) -> str:
    """Write one rule."""
    body = ", ".join(item(each, concepts) for each in rule.body)
    return f"{rule.head} :- {body}." if body else f"{rule.head}."


def order_lines(theory: Theory) -> list[str]:
    """Write the order of each ordered column."""
    return [
        f"order {column(name, theory._concepts)}: {' < '.join(map(value, values))}."
        for name, values in theory.orders.items()
    ]


def lines(theory: Theory) -> list[str]:
    """Write a theory: the orders of its ordered columns, then its rules."""
    return order_lines(theory) + [rule(r, theory._concepts) for r in theory.rules]
