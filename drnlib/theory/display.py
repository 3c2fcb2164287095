"""A theory as HTML, for notebooks."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from drnlib.theory import notation
from drnlib.theory.rules import Concept, Head, Item

if TYPE_CHECKING:
    from drnlib.theory.theory import Theory

_MOST_RULES = 60
# No colours, so that it suits any theme; a long rule wraps between its items.
_LINE = "margin:0;padding-left:2em;text-indent:-2em;white-space:pre-wrap"
_ITEM = "display:inline-block;text-indent:0"
_BOX = "font-family:monospace;font-size:0.9em;line-height:1.5;overflow-wrap:anywhere"


def html(theory: Theory) -> str:
    """Return the rules with their concepts and classes marked, then the size."""

    def part(part: Head | Item) -> str:
        if isinstance(part, Item):
            text = _text(notation.item(part, theory._concepts))
            return f"<i><b>{text}</b></i>" if isinstance(part, Concept) else text
        return f"<b>{_text(str(part))}</b>"

    rules = theory.rules
    hidden = max(0, len(rules) - _MOST_RULES)
    lines = [_text(line) for line in notation.order_lines(theory)]
    for rule in rules[: _MOST_RULES - 10] + rules[-10:] if hidden else rules:
        *items, last = [*map(part, rule.body)] or [part(rule.head)]
        ends = [f"{item}," for item in items] + [f"{last}."]
        line = " ".join(f'<span style="{_ITEM}">{end}</span>' for end in ends)
        lines.append(f"{part(rule.head)} :- {line}" if rule.body else line)
    if hidden:
        lines.insert(-10, f"… {hidden:,} more; print(theory) shows them all")
    # As a comment, it can be copied and parsed along with the rules.
    counts = (len(rules), "rule"), (theory.n_conditions, "condition")
    size = ", ".join(f"{n:,} {word}{'s' * (n != 1)}" for n, word in counts)
    lines.append(f'<span style="opacity:0.75">% {size}, depth {theory.depth}</span>')
    rows = "".join(f'<div style="{_LINE}">{line}</div>' for line in lines)
    classes = "drn-theory tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="{_BOX}">{rows}</div>'


def _text(text: str) -> str:
    # Alone in an element, a sign cannot pair with another to start a formula.
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
