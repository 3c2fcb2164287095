"""A theory as HTML, for notebooks: its rules, or a card if it has points."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

from drnlib.theory import bands, english
from drnlib.theory.english import percent, spoken
from drnlib.theory.record import Record
from drnlib.theory.rules import Class, Condition, Head, Item, Rule, Value

Note = Callable[[Sequence[Rule]], str]
_MOST_RULES, _MOST_ON_A_CARD = 60, 200
# No colours, so that it suits any theme; a long rule wraps between its items.
_LINE = "margin:0;padding-left:2em;text-indent:-2em;white-space:pre-wrap"
_ITEM = "display:inline-block;text-indent:0"
_BOX = "font-size:0.9em;line-height:1.5;overflow-wrap:anywhere"
_FAINT = "opacity:0.75"
_EDGE = "1px solid #8888"
_SMALL = f"{_FAINT};font-size:0.85em"
_CARD = f"max-width:36em;border:{_EDGE};border-radius:6px;padding:0.3em 0.8em 0.6em"
_FLEX = "display:flex;gap:0 0.5em;align-items:flex-start"
_LEADER = "flex:1;height:1.05em;border-bottom:1px dotted #888"
_BLOCK = f"{_FLEX};padding:0.3em 0"
_BLANK = "flex:none;width:2.2em;height:1.5em;border:1px solid;border-radius:3px"
_IN_TABLE = f"display:table-cell;padding:0.15em 0.4em;border-bottom:{_EDGE}"
_CELL = f"{_IN_TABLE};white-space:nowrap"
_HEAD = f"{_IN_TABLE};font-weight:bold;background:#8882"


def to_html(
    record: Record, counts: Iterable[Any] = (), labels: Sequence[Value] = ()
) -> str:
    """Show a theory, with its `counts` of rows that have these `labels`.

    There is a count for each rule, and then for each of `bands.band_rules`.
    """
    as_card = record.scores and len(record.rules) <= _MOST_ON_A_CARD
    rules = [*record.rules, *(bands.band_rules(record) if as_card else ())]
    counted: dict[Rule, Any] = {}
    for rule, own in zip(rules, counts, strict=False):
        counted.setdefault(Rule(rule.head, rule.body), own)

    def note(rules: Sequence[Rule]) -> str:
        own = [counted.get(Rule(rule.head, rule.body)) for rule in rules]
        if not own or any(each is None for each in own):
            return ""
        return _note(record, rules[0].head, sum(own), labels)

    sizes = (len(record.rules), "rule"), (record.n_conditions, "condition")
    size = ", ".join([*(_count(*each) for each in sizes), f"depth {record.depth}"])
    size += "; counted on the training rows, which flatter" * bool(counted)
    if as_card:
        return _box(_CARD, _card(record, note, size))
    return _box("font-family:monospace", _rules(record, note, size))


def indented(text: str) -> str:
    """Show indented text, so that a long line wraps and keeps its indent."""
    parts = []
    for line in text.split("\n"):
        words = line.lstrip(" ")
        style = f"{_LINE};margin-left:{len(line) - len(words)}ch"
        parts.append(_div(style, _text(words)))
    return _box("font-family:monospace", parts)


def _box(style: str, parts: Iterable[str]) -> str:
    classes = "drn-theory tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="{_BOX};{style}">{"".join(parts)}</div>'


def _note(record: Record, head: Head, counts: Any, labels: Sequence[Value]) -> str:
    """Say how many rows a rule covers, and of which classes they are."""
    total = counts.sum()
    text = _count(total, "row")
    if not total:
        return text
    shares = dict(zip(map(Class, labels), counts / total, strict=True))
    if isinstance(head, Class):
        return f"{text}, {percent(shares.get(head, 0))} right"
    shown = [label for label in shares if shares[label]]
    if record.odds:
        # A card has room for one class: the one that the points speak for, if any.
        odds = [each for each in record.odds if each.score]
        odds = [each for each in odds if each.score == head.name] or odds
        commonest = max(shares, key=shares.__getitem__)
        shown = [Class(odds[0].label) if len(odds) == 1 else commonest]
    parts = (f"{spoken(c.label)} {percent(shares.get(c, 0))}" for c in shown)
    return f"{text}: {', '.join(parts)}"


def _rules(record: Record, note: Note, size: str) -> list[str]:
    """Write the rules. The rest is comments, so that all can be copied and parsed."""

    def part(item: Item) -> str:
        text = _text(item.text(record.uses))
        return text if isinstance(item, Condition) else f"<i><b>{text}</b></i>"

    def comment(text: str) -> str:
        return f'<span style="{_ITEM};{_FAINT}">% {_text(text)}</span>'

    rules = record.rules
    hidden = max(0, len(rules) - _MOST_RULES)
    lines = [_text(line) for line in record.order_lines()]
    for rule in rules[: _MOST_RULES - 10] + rules[-10:] if hidden else rules:
        head = f"<b>{_text(str(rule.head))}</b>"
        *items, last = [*map(part, rule.body)] or [head]
        ends = [f"{item}," for item in items] + [last + _text(rule.ending())]
        line = " ".join(f'<span style="{_ITEM}">{end}</span>' for end in ends)
        if counted := note([rule]):
            line += f"  {comment(counted)}"
        lines.append(f"{head} :- {line}" if rule.body else line)
    if hidden:
        lines.insert(-10, f"… {hidden:,} more; print(theory) shows them all")
    lines += [_text(str(odds)) for odds in record.odds]
    lines.append(comment(size))
    return [_div(_LINE, line) for line in lines]


def _card(record: Record, note: Note, size: str) -> list[str]:
    """Write a form with a box for each block, then the chances and the classes."""

    def told_as(line: english.Line) -> str:
        counted = note(line.rules)
        small = f' <span style="{_ITEM};{_SMALL}">({_text(counted)})</span>'
        indent = f"padding-left:{line.level / 2 + 0.7}em;text-indent:-0.7em"
        words = _div(indent, _text(line.text), small * bool(counted))
        if not line.points:
            return words
        points = f'<b style="flex:none">{line.points.replace("-", "−")}</b>'
        return _div(_FLEX, words, _div(_LEADER), points)

    def row(block: english.Block) -> str:
        # On a phone, long names go above their bands.
        title = f"<b>{_text(block.title)}</b>" if block.is_column else block.title
        lines = _div("flex:1", *map(told_as, block.lines)), _div(_BLANK)
        cells = _div(f"flex:0 1 {width}ch", title), _div(f"{_FLEX};flex:1 15em", *lines)
        return _div(f"{_BLOCK};flex-wrap:wrap;border-top:{_EDGE}", *cells)

    told, parts = english.card(record), []
    titles = [block.title for blocks in told.scores.values() for block in blocks]
    width = min(20, 2 + max(map(len, titles)))
    for name, blocks in told.scores.items():
        title = f"<b>{_text(english.title(record, name))}</b>"
        parts.append(_div("padding:0.4em 0 0.2em;font-size:1.15em", title))
        parts += map(row, blocks)
        total = _div("flex:1;text-align:right", "<b>Total</b>"), _div(_BLANK)
        parts.append(_div(f"{_BLOCK};border-top:1.5px solid", *total))
    parts += [_div(_SMALL, english.HOW_TO_ADD), _table(told.table)]
    parts += map(told_as, told.classes)
    small = _text(told.odds), f"{size}; print(theory) gives the rules"
    return [*parts, _div(f"{_SMALL};padding-top:0.5em", *(_div("", s) for s in small))]


def _table(table: list[list[str]]) -> str:
    """Write a table of elements to which no page gives a style of its own."""
    rows: list[str] = []
    for row in table:
        role, style = ("cell", _CELL) if rows else ("columnheader", _HEAD)
        cells = (_div(style, _text(cell), role=role) for cell in row)
        rows.append(_div("display:table-row", *cells, role="row"))
    style = "display:table;min-width:100%;text-align:center;overflow-wrap:normal"
    whole = _div(style, *rows, role="table") * bool(rows)
    return _div("overflow-x:auto;margin:0.6em 0", whole)


def _count(n: float, word: str) -> str:
    return f"{n:,.0f} {word}{'s' * (round(n) != 1)}"


def _div(style: str, *parts: str, role: str = "") -> str:
    marked = f' role="{role}"' * bool(role)
    return f'<div style="{style}"{marked}>{"".join(parts)}</div>'


def _text(text: str) -> str:
    # Alone in an element, a sign cannot pair with another to start a formula.
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
