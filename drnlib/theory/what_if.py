"""The fewest changes to a row that give it another class.

The conditions on a column tell only a few kinds of value apart, so one value of each
kind is enough. All changes to one column are tried, then all to two, and so on.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drnlib.theory import evaluate, limits, report
from drnlib.theory.columns import Column, Table, is_collection
from drnlib.theory.logic.simplify import simplify
from drnlib.theory.matching import Reading
from drnlib.theory.record import Record, fresh_names
from drnlib.theory.rules import Concept, Condition, Item, Rule, Value, plain, typed


def what_if(
    record: Record, row: Any, to: Any, fixed: Iterable[str], choices: Any, most: int
) -> list[dict[str, Value]]:
    """Return up to `most` sets of changes, none to more columns than it needs."""
    table = report.one_row(row)
    now = evaluate.predict(record, table).tolist()[0]
    fixed = [str(name) for name in ([fixed] if isinstance(fixed, str) else fixed)]
    table.require(fixed)
    wanted = [c for c in record.classes if (c != now if to is None else c == plain(to))]
    if to is not None and not wanted:
        raise ValueError(f"to must be one of {list(record.classes)}, not {to!r}.")
    if now in wanted:
        return [{}]
    offered = _offered(choices, record, table)
    cells, values = {}, {}
    for name, reading in record.readings.items():
        cells[name] = reading.read(report.first_cell(table, name))
        if name in fixed:
            others = []
        elif name in offered:
            others = [reading.read(plain(value)) for value in offered[name]]
        elif reading.lists_values:
            others = [*reading.known.values()]
        else:
            others = [*(reading.order or _new_values(reading.conditions, cells[name]))]
        values[name] = _one_of_each_kind(reading, cells[name], others)
    suggestions = []
    for found in islice(_search(_narrowed(record, values), values, wanted), most):
        if evaluate.predict(record, [cells | found])[0] not in wanted:
            raise RuntimeError(
                f"The changes {found} fail their check: a bug in drnlib."
            )
        suggestions.append(found)
    return suggestions


def _offered(choices: Any, record: Record, row: Table) -> Mapping[str, Any]:
    """Return the values on offer for each column that has any, and check them."""
    if not isinstance(choices, Mapping):
        table = Table(choices)
        choices = {name: table.cells(name) for name in table.positions}
    offered = {str(name): values for name, values in choices.items()}
    for name, values in offered.items():
        if not is_collection(values):
            raise ValueError(
                f"choices needs a list of values for {name!r}, such as [{values!r}]."
            )
    # A whole table may have columns that the row lacks. Elsewhere one is misspelt.
    if not offered.keys() >= record.readings.keys():
        row.require(offered, "The row, for which choices are given,")
    return offered


def _new_values(tests: Sequence[Condition], now: Any) -> Iterator[Value]:
    """Yield values of every kind that the tests tell apart, but for a gap."""
    operators = {test.operator for test in tests}
    equal: list[Any] = [test.value for test in tests if test.operator == "="]
    numbers: set[Any] = {test.value for test in tests if _is_number(test.value)}
    yield from equal
    if "true" in operators or any(isinstance(value, bool) for value in equal):
        yield from (0, 1) if _is_number(now) else (False, True)
    elif not numbers:
        yield f"not {' or '.join(equal)}" if equal else "any value"
    if numbers and "true" not in operators:
        for high, low in pairwise(sorted({-math.inf, *numbers, math.inf})[::-1]):
            # Of the stretch between two numbers, take the end nearer to the row.
            ends = (high, low) if _is_number(now) and now > low else (low, high)
            end = next(filter(math.isfinite, ends), 0)
            inside = (v for v in _round_values(end, now) if low < v <= high)
            yield from islice((v for v in inside if v not in equal), 1)


def _round_values(end: float, now: Any) -> Iterator[float]:
    """Yield the numbers next to `end`, with ever more decimal places."""
    edge = Decimal(repr(end))
    # A threshold such as 2.5 usually parts whole numbers.
    whole = type(now) is int or type(now) is float and now % 1 == 0 == end % 0.5
    digits = 0 if whole else max(0, -int(edge.normalize().as_tuple().exponent))
    for places in range(digits, digits + 20):
        below = math.floor(edge.scaleb(places))
        for step in below, below + 1, below - 1:
            yield float(Decimal(step).scaleb(-places)) if places else step


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _one_of_each_kind(reading: Reading, now: Any, others: list[Any]) -> list[Any]:
    """Return the row's value, then the nearest one of each other kind."""
    ranks = {typed(value): rank for rank, value in enumerate(reading.order or ())}

    def distance(value: Any) -> float:
        a, b = (ranks.get(typed(v), v) for v in (value, now))
        return abs(a - b) if _is_number(a) and _is_number(b) else 0

    values = [now, *sorted((v for v in others if v is not None), key=distance)]
    column = Column(values, reading.order)
    tested = np.array([*map(column.test, reading.conditions)])
    kinds: dict[bytes, Any] = {}
    for value, truths in zip(values, tested.T, strict=True):
        kinds.setdefault(truths.tobytes(), value)
    return list(kinds.values())


def _narrowed(record: Record, values: dict[str, list[Any]]) -> Record:
    """Return the theory that is left once the columns that cannot change are known."""
    true = Concept(next(fresh_names(record.uses)))

    def known(item: Item) -> Item:
        if isinstance(item, Condition) and len(values[item.column]) == 1:
            column = Column(values[item.column], record.orders.get(item.column))
            return true if column.test(item)[0] else ~true
        return item

    rules = [Rule(rule.head, tuple(map(known, rule.body))) for rule in record.rules]
    return simplify(Record([Rule(true), *rules], record.orders))


def _search(
    record: Record, values: dict[str, list[Any]], wanted: Sequence[Value]
) -> Iterator[dict[str, Value]]:
    """Yield the nearest changes for each smallest set of columns that will do."""
    if not record.output and {*map(record.label, record.decisions)}.isdisjoint(wanted):
        return
    names = list(record.readings)
    columns = {name: Column(values[name], record.orders.get(name)) for name in names}
    truths = [
        (columns[c.column].test(c), names.index(c.column)) for c in record.conditions
    ]
    on_matrix, work = record.on_matrix(), 0
    # A trial holds, for each column, an index into its values: 0 is no change.
    trials = np.zeros((1, len(names)), dtype=np.uint16)
    enough: list[NDArray[np.bool_]] = []
    while len(trials) and names:
        longer = []
        for j, name in enumerate(names):
            start = trials[~trials[:, j:].any(axis=1)]
            for choice in range(1, len(values[name])):
                work += len(start) * len(truths)
                if work > limits.MAX_WHAT_IF_WORK:
                    if enough:
                        return
                    raise ValueError(
                        f"No change to {np.count_nonzero(trials[0])} columns or fewer "
                        "gives that class, and trying more would take over "
                        f"{limits.MAX_WHAT_IF_WORK:,} tests, which is the limit of "
                        "what_if. Hold more columns fixed."
                    )
                start[:, j] = choice
                longer.append(start.copy())
        trials = np.concatenate(longer)
        for changed in enough:
            trials = trials[~trials[:, changed].all(axis=1)]
        matrix = np.array([truth[trials[:, j]] for truth, j in truths]).T
        classes = evaluate.predict(on_matrix, matrix)
        good = trials[np.any([classes == label for label in wanted], axis=0)]
        while len(good):
            best = good[good.sum(axis=1).argmin()]
            yield {n: values[n][i] for n, i in zip(names, best, strict=True) if i}
            enough.append(best > 0)
            good = good[~good[:, best > 0].all(axis=1)]
