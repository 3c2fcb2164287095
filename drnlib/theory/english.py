"""A theory in plain English."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from drnlib.theory import bands, notation
from drnlib.theory.record import Record
from drnlib.theory.rules import Body, Concept, Condition, Cutoff, Item, Points, Rule

HOW_TO_ADD = (
    "One band of each column applies. What is not listed, even if missing, gives 0."
)
# A value that could be taken for several, or for the words of a band.
_CONFUSING = re.compile(r",| or |^(missing|true|false)$|^(any|over|up to|exactly) ")
_ALL_BUT = {"true": "false", "=": "any other value", "missing": "any value"}


class Line(NamedTuple):
    """A line of the description, with the rules that it tells and its points."""

    level: int
    text: str
    rules: tuple[Rule, ...] = ()
    points: str = ""


class Block(NamedTuple):
    """The part of a card that gets one number: a column's bands, or one other line."""

    title: str
    lines: list[Line]
    is_column: bool = False


class Card(NamedTuple):
    """A theory in words, for any format to set."""

    scores: dict[str, list[Block]]
    table: list[list[str]]  # from totals to chances, with a head
    classes: list[Line]
    odds: str


def describe(record: Record) -> str:
    """Return the scores, the chances and the class rules, as indented text."""
    told, lines = card(record), []
    for name, blocks in told.scores.items():
        lines.append(f"To find {title(record, name)}, add up these points:")
        for block in blocks:
            lines += [f"  {block.title}"] * bool(block.title)
            for level, text, _, points in block.lines:
                lines.append("  " * (level + 2) + text + f": {points}" * bool(points))
    lines += [HOW_TO_ADD] * bool(told.scores)
    widths = [max(map(len, column)) for column in zip(*told.table, strict=True)]
    for row in told.table:
        lines.append("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
    lines += ["  " * line.level + line.text for line in told.classes]
    return "\n".join(lines + [told.odds] * bool(told.odds))


def card(record: Record) -> Card:
    """Put a theory into words. A concept is told at its first use, a given one last."""
    told = set(record.given)
    with_odds = {odds.score for odds in record.odds}
    names = sorted(record.scores, key=with_odds.__contains__)
    scores = {name: list(_blocks(record, name, told)) for name in names}
    classes = list(_class_lines(record, told))
    given = tuple(Concept(n) for n in reversed(record.concepts) if n in record.given)
    if given:
        lines = _concept_lines(record, given, told - record.given, 1)
        classes += [Line(0, "These concepts were given:"), *lines]
    return Card(scores, _chance_table(record), classes, " ".join(map(str, record.odds)))


def title(record: Record, name: str) -> str:
    """Name a score."""
    return spoken(name) + " (given)" * (name in record.given)


def _blocks(record: Record, name: str, told: set[str]) -> Iterator[Block]:
    def line(text: str, points: int, *bodies: Body) -> Line:
        rules = tuple(Rule(Points(name, points), body) for body in bodies)
        return Line(0, text, rules, f"{points:+}" if points else "0")

    start, blocks, others = bands.card(record, name)
    for column, own in blocks.items():
        exact = "exactly " * record.readings[column].compares
        lines = [line(_band(band, exact), band.points, *band.bodies) for band in own]
        yield Block(spoken(column), lines, is_column=True)
    for place, (points, body) in enumerate(others):
        text, below = f"if {_all_of(body)}", [*_concept_lines(record, body, told, 1)]
        match body:
            case [Concept(concept, negated=False)] if below and not below[0].rules:
                text, below = f"if any of these hold ({spoken(concept)})", below[1:]
        heading = "also" if blocks and not place else ""
        yield Block(heading, [line(text, points, body), *below])
    if start or not (blocks or others):
        yield Block("always", [line("for every row", start)])


def _band(band: bands.Band, exact: str) -> str:
    """Tell a band. `exact` goes before a single number."""
    *first, last = [_part_of_band(body, exact) for body in band.bodies]
    return f"{', '.join(first)} or {last}" if first else last


def _part_of_band(body: tuple[Condition, ...], exact: str) -> str:
    first, words = body[0], {">": "over", "<=": "up to"}
    if first.operator in words:
        ends = [f"{words[c.operator]} {_value(c.value)}" for c in body if not c.negated]
        codes = [f"not {_value(c.value)}" for c in body if c.negated]
        return ", ".join(ends + codes)
    if first.negated:
        return _ALL_BUT[first.operator]
    if first.value is None:
        return first.operator
    if isinstance(first.value, str) and _CONFUSING.search(first.value):
        return notation.quote(first.value)
    return exact + spoken(first.value)


def _class_lines(record: Record, told: set[str]) -> Iterator[Line]:
    """Tell each class rule, with the concepts that are not yet `told`."""
    if record.output:
        yield from _concept_lines(record, (record.output,), told, 0)
        return
    for place, rule in enumerate(record.decisions):
        text = f"the class is {spoken(record.label(rule))}"
        if rule.body:
            text = f"{'Otherwise, if' if place else 'If'} {_all_of(rule.body)}, {text}"
        else:
            text = f"Otherwise {text}" if place else f"For every row, {text}"
        shares = [f"{spoken(label)} {percent(p)}" for label, p in rule.chances]
        text += f" (chances: {', '.join(shares)})." if shares else "."
        yield Line(0, text, (rule,))
        yield from _concept_lines(record, rule.body, told, 1)


def _concept_lines(
    record: Record, body: Body, told: set[str], level: int
) -> Iterator[Line]:
    # A stack, since concepts may nest deeper than Python's calls.
    stack: list[tuple[int, Item | Line]] = [(level, item) for item in reversed(body)]
    while stack:
        level, part = stack.pop()
        if isinstance(part, Line):
            yield part
            stack += [(level + 1, i) for rule in part.rules for i in rule.body[::-1]]
        elif isinstance(part, Concept) and part.name not in told:
            told.add(part.name)
            rules = [Rule(Concept(part.name), b) for b in record.concepts[part.name]]
            start = f"{spoken(part.name)} holds if"
            if len(rules) > 1:
                yield Line(level, f"{start} any of these do:")
                level, start = level + 1, "-"
            for rule in reversed(rules):
                stack.append(
                    (level, Line(level, f"{start} {_all_of(rule.body)}.", (rule,)))
                )


def _all_of(body: Body) -> str:
    """Tell a body, with two bounds on one column as a range."""
    bounds = {
        (item.column, item.operator): item
        for item in body
        if isinstance(item, Condition) and not item.negated
    }
    phrases = {item: _phrase(item) for item in body}
    for (column, operator), low in bounds.items():
        if operator == ">" and (high := bounds.get((column, "<="))):
            phrases[low] += f" but at most {_value(high.value)}"
            del phrases[high]
    *first, last = phrases.values() or ["anything is so"]
    return f"{', '.join(first)} and {last}" if first else last


def _phrase(item: Item) -> str:
    verb = "is not" if item.negated else "is"
    if isinstance(item, Concept):
        return f"{spoken(item.name)} {'does not hold' if item.negated else 'holds'}"
    if isinstance(item, Cutoff):
        side = "at most" if item.negated else "above"
        return f"{spoken(item.name)} is {side} {item.value}"
    if not isinstance(item, Condition):
        return f"{spoken(item.name)} {verb} the highest score"
    if item.operator in ("<=", ">"):
        side = "above" if (item.operator == ">") != item.negated else "at most"
        gap = " (or missing)" * item.negated
        return f"{spoken(item.column)} is {side} {_value(item.value)}{gap}"
    what = item.operator if item.value is None else _value(item.value)
    return f"{spoken(item.column)} {verb} {what}"


def _value(value: object) -> str:
    """Quote a value that would run into the sentence, such as "no account"."""
    return notation.value(value).removesuffix(".0")


def _chance_table(record: Record) -> list[list[str]]:
    """Lead from ranges of a total to chances, if a single number bounds them."""
    scored = [odds for odds in record.odds if odds.score is not None]
    names = {str(odds.score) for odds in scored}
    forms = {(odds.slope, odds.intercept) for odds in scored}
    if len(names) == 1:
        return _table_of_totals(record, *names)
    if len(names) == len(record.classes) and len(forms) == 1 and scored[0].slope > 0:
        *ranges, last = bands.chances_by_lead(scored[0].slope, len(names))
        rows = [[_from_to(each.first, each.last), _chance(each)] for each in ranges]
        head = ["lead of the highest score", "chance of its class"]
        return [head, *rows, [f"{last.first} or more", _chance(last)]]
    return []


def _table_of_totals(record: Record, name: str) -> list[list[str]]:
    ranges = bands.chances_by_total(record, name)
    columns = [[spoken(name), *(_from_to(each.first, each.last) for each in ranges)]]
    if all(each.label is not None for each in ranges):
        columns.append(["class", *(spoken(each.label) for each in ranges)])
    # The classes that a low total speaks for come first. Of two, one is enough.
    slopes = {record.place(odds.label): odds.slope for odds in record.odds}
    places = sorted(range(len(record.classes)), key=lambda k: slopes.get(k, 0))
    head = "P({})"
    if len(places) == 2:
        places, head = [max(slopes, key=lambda k: abs(slopes[k]))], "chance of {}"
    for k in places:
        chances = (_chance(each, k) for each in ranges)
        columns.append([head.format(spoken(record.classes[k])), *chances])
    return [*map(list, zip(*columns, strict=True))] if ranges else []


def _from_to(first: object, last: object) -> str:
    return str(first) if first == last else f"{first} to {last}"


def _chance(totals: bands.Range, place: int = 0) -> str:
    low, high = totals.low[place], totals.high[place]
    if round(100 * low) < round(100 * high):
        return f"{100 * low:.0f}–{high:.0%}"
    # Odds never make a class certain, though a float may round to it.
    return percent(min(0.999, max(0.001, low)))


def percent(share: float) -> str:
    """Write a share, without rounding it to certainty."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def spoken(value: object) -> str:
    """Write a name or a value as it is, unless it would not show."""
    if isinstance(value, str):
        return value if value.strip() and value.isprintable() else notation.quote(value)
    return notation.value(value).removesuffix(".0")
