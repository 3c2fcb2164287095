"""What a learner counts on its training rows, to show beside its theory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from drnlib.theory import bands, evaluate, report
from drnlib.theory.columns import Table
from drnlib.theory.record import fresh_names
from drnlib.theory.rules import Concept, Rule
from drnlib.theory.theory import Theory


def class_counts(
    theory: Theory,
    X: Any,
    codes: NDArray[np.intp],
    n_classes: int,
    weights: NDArray[Any] | None = None,
) -> NDArray[np.float64]:
    """Count, for each rule and each class, the rows that the rule covers.

    A rule covers the same rows as in ``coverage``. After the theory's own come those of
    a card's bands. `codes` numbers the rows' classes.
    """
    record = theory.record
    # As rules of a concept that nothing uses, the bands add no points.
    head = Concept(next(fresh_names(record.uses)))
    extra = [Rule(head, rule.body) for rule in bands.band_rules(record)]
    counts = np.zeros((len(extra) + len(record.rules), n_classes))
    for block in evaluate.blocks(record.with_rules([*extra, *record.rules]), X):
        for index, (covered, _) in enumerate(report.covered_rows(block)):
            rows = block.rows.start + np.flatnonzero(block.unpack(covered))
            own = None if weights is None else weights[rows]
            counts[index] += np.bincount(codes[rows], own, n_classes)
    return np.roll(counts, -len(extra), axis=0)


def importances(
    theory: Theory, X: Any, weights: NDArray[Any] | None = None
) -> NDArray[np.float64]:
    """Return each column's share in what the theory says about the rows of X.

    It is the mean change in a row's chances (or, without chances, in its class) when
    the column takes its value from another row. The mean is over all pairs of rows, so
    nothing is random. The shares add up to 1, or are all 0 if nothing changes.
    """
    record, table = theory.record, Table(X)
    changes = np.zeros(len(table.names))
    if not record.conditions:
        return changes
    tests = record.conditions
    matrix = evaluate.condition_matrix(tests, X, record.orders, record.domains)
    rows, shares = _distinct(matrix, weights)
    on_matrix = record.on_matrix()

    def answers(rows: NDArray[np.bool_]) -> NDArray[Any]:
        if record.has_chances:
            return evaluate.predict_proba(on_matrix, rows)
        classes = evaluate.predict(on_matrix, rows)[:, None]
        return 1.0 * (classes == np.array(record.classes, dtype=classes.dtype))

    before = answers(rows)
    for name, reading in record.readings.items():
        own = [*map(tests.index, reading.conditions)]
        changed = rows.copy(order="F")
        for cells, share in zip(*_distinct(rows[:, own], shares), strict=True):
            changed[:, own] = cells
            change = np.abs(answers(changed) - before).sum(axis=1)
            changes[table.positions[name]] += share * (shares @ change)
    return changes / (changes.sum() or 1)


def _distinct(
    matrix: NDArray[np.bool_], weights: NDArray[Any] | None
) -> tuple[NDArray[np.bool_], NDArray[Any]]:
    """Return the distinct rows, with the weight of each."""
    packed = np.ascontiguousarray(np.packbits(matrix, axis=1))
    keys = packed.view(f"S{packed.shape[1]}").ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return np.asfortranarray(matrix[first]), np.bincount(group, weights).astype(float)
