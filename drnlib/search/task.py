"""What a search is given: an encoded table, and the work that it may do."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from drnlib.data.attributes import left_out
from drnlib.data.encoding import Encoder, check_literals
from drnlib.search import classes, tuning
from drnlib.search.evidence import distinct_rows, rounded, sample_rows
from drnlib.theory import Class, Condition, Rule, Theory
from drnlib.theory.columns import Table, as_array
from drnlib.theory.logic.cells import Complete
from drnlib.theory.record import Record
from drnlib.theory.rules import Item, Value

DEFAULT = Rule(Class(False))  # ends a record that holds only definitions


@dataclass(frozen=True)
class Task:
    """The rows to learn from. No two agree in all their cells and their class."""

    X: Any
    B: np.ndarray  # row, literal
    y: np.ndarray  # row: its class, as an index into `labels`
    totals: np.ndarray  # row: how many rows of the table it stands for
    counts: np.ndarray  # row: how many observations it is worth, as evidence
    weights: np.ndarray  # row: what an error on it costs; they sum to what `counts` do
    encoder: Encoder  # has the literals' `conditions_`, `attributes_` and `orders_`
    labels: Sequence[Value]
    # The orders in which classes may take rows, each with its default last.
    class_orders: Sequence[Sequence[int]]
    complete: Complete  # the columns without a gap, each with its values if nominal
    # 1 if a larger value may only favour class 1, and -1 if only class 0.
    monotone: Mapping[str, int] = field(default_factory=dict)
    class_ranks: Sequence[int] | None = None  # of each label, if they are ordered
    # The literals that stand for concepts, and the rules that define these.
    offered: Mapping[Condition, Item] = field(default_factory=dict)
    definitions: Record = Record([DEFAULT])

    def __post_init__(self) -> None:
        if self.monotone:
            check_monotone(self)

    @cached_property
    def n_rows(self) -> float:
        """The number of observations that the table is worth."""
        return float(self.counts.sum())

    @cached_property
    def bits_per_condition(self) -> float:
        """What it costs to write one condition down.

        A number that is also tested by ``=`` does not make all conditions dearer.
        """
        literals = self.encoder.conditions_
        ordered = {c.column for c in literals if c.operator == "<="}
        n = sum(c.operator != "=" or c.column not in ordered for c in literals)
        scale = float(np.interp(self.n_rows, *tuning.PRICE_BY_ROWS))
        return tuning.CONDITION_PRICE * math.log2(2 * n) * scale

    @cached_property
    def class_weights(self) -> np.ndarray:
        """What a counted row of each class weighs, on average; 1 if there is none."""
        k = len(self.labels)
        rows = np.bincount(self.y, self.counts, k)
        weights = np.bincount(self.y, self.weights, k)
        return np.divide(weights, rows, out=np.ones(k), where=rows > 0)

    @cached_property
    def is_skewed(self) -> bool:
        """Whether some classes' rows weigh much more than others'."""
        return self.class_weights.max() > tuning.SKEW * self.class_weights.min()

    @cached_property
    def column(self) -> Callable[[int], np.ndarray]:
        """A function from a literal to its values, side by side in memory."""
        B = self.B
        return cache(lambda literal: B[:, literal].copy())

    @cached_property
    def signs(self) -> np.ndarray:
        """For each literal, 1 or -1 if its truth may only favour class 1 or 0."""
        conditions = self.encoder.conditions_
        return np.array([self.monotone.get(c.column, 0) * trend(c) for c in conditions])


class Budget(NamedTuple):
    """The work that a search may do."""

    effort: float = 1.0
    deadline: float = math.inf  # by `time.monotonic`
    n_threads: int = 1
    seed: int = 0
    verbose: bool = False


class Learnt(NamedTuple):
    """What a search gives. Writing the shorter theories takes time, so it waits."""

    theory: Theory
    shorter: Callable[[], Iterable[Theory]]


def make_task(
    X: Any,
    y: Any,
    sample_weight: np.ndarray | None = None,
    *,
    labels: Sequence[Value] | None = None,
    class_ranks: Sequence[int] | None = None,
    class_weights: np.ndarray | None = None,
    class_orders: Sequence[Sequence[int]] | None = None,
    monotone: Mapping[str, int] | None = None,
    encoder: Encoder | None = None,
    deadline: float = math.inf,
    seed: int = 0,
) -> Task:
    """Leave out a table's keys, merge its copies, sample a long one, and encode it.

    `y` holds the labels, or with `labels` their indices. An `encoder` must have the
    options `tuning.LITERALS`, and is fitted here. After the `deadline`, no more
    thresholds are chosen by the labels.

    Examples
    --------
    >>> task = make_task({"age": [20, 40, 60, 60]}, ["no", "no", "yes", "yes"])
    >>> len(task.y), task.labels
    (3, ['no', 'yes'])
    """
    if labels is None:
        labels, y, class_ranks = classes.numbered(y)
    y = np.asarray(y, dtype=np.intp)
    given = np.ones(len(y)) if sample_weight is None else sample_weight
    class_weights = np.ones(len(labels)) if class_weights is None else class_weights
    if class_orders is None:
        class_orders = classes.class_orders(labels, np.bincount(y, given, len(labels)))
    unusable = left_out(table := Table(X), y)
    columns = [table.cells(name) for name in table.names if name not in unusable]
    rows, totals, counts = distinct_rows(columns, y, given * (class_weights[y] > 0))
    drawn, factors = sample_rows(y[rows], counts, seed, tuning.MAX_ROWS)
    X, y = take(X, rows[drawn]), y[rows[drawn]]
    totals, counts = totals[drawn] * factors, counts[drawn] * factors / factors.mean()
    weights = totals * class_weights[y]
    weights = rounded(weights * counts.sum() / weights.sum())

    encoder = Encoder(**tuning.LITERALS) if encoder is None else encoder
    table, monotone = Table(X), monotone or {}
    encoder.fit(
        table, y, counts, left_out=unusable, monotone=monotone, deadline=deadline
    )
    check_literals(encoder)
    gappy = {c.column for c in encoder.conditions_ if c.operator == "missing"}
    complete = {n: d.values for n, d in encoder.domains_.items() if n not in gappy}
    return Task(
        X=X,
        B=encoder.transform(table),
        y=y,
        totals=totals,
        counts=counts,
        weights=weights,
        encoder=encoder,
        labels=labels,
        class_orders=class_orders,
        complete=complete,
        monotone=monotone,
        class_ranks=class_ranks,
    )


def take(X: Any, rows: np.ndarray) -> Any:
    """Return some rows of a DataFrame, an array or a mapping of columns."""
    if isinstance(X, Mapping):
        return {name: take(cells, rows) for name, cells in X.items()}
    return X.take(rows, axis=0) if hasattr(X, "take") else as_array(X)[rows]


def trend(condition: Condition) -> int:
    """Return 1 if a larger value can make a condition true, and -1 if false."""
    if condition.operator == "missing":
        return 0
    is_false = condition.operator == "=" and condition.value is False
    return -1 if (condition.operator == "<=" or is_false) != condition.negated else 1


def has_order(condition: Condition) -> bool:
    """Say whether a condition changes at most once as its column's value rises."""
    return condition.operator != "=" or type(condition.value) is bool


def check_monotone(task: Task) -> None:
    """Refuse a constraint that has no meaning."""
    if len(task.labels) > 2:
        raise ValueError(
            f"monotonic_cst needs two classes, and y has {len(task.labels)}. Pass "
            "y == label."
        )
    for c in task.encoder.conditions_:
        if c.column in task.monotone and not has_order(c):
            raise ValueError(
                f"monotonic_cst needs an order, but '{c}' compares the column "
                f"{c.column!r} with one value. Make it numeric, Boolean or an ordered "
                "Categorical, and compare it by <= or >."
            )
