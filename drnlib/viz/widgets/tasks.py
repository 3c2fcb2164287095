"""What a widget learns from: a table's classes, split into training and test rows."""

import math
import string
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random import RandomState

from drnlib._common.checks import Bits
from drnlib.data import generators
from drnlib.data.encoding import Encoder
from drnlib.search.task import take
from drnlib.theory import Theory
from drnlib.theory.rules import Class, Condition, plain
from drnlib.viz.widgets import choices, tables
from drnlib.viz.widgets.controls import Pick, SettingError

LETTERS = string.ascii_lowercase[:10]
MAX_ROWS, MAX_LITERALS = 2_000, 1_000  # for a network whose every flip is replayed
SPLIT = """
X_train, X_test, y_train, y_test = train_test_split(
    X, y, {}, random_state=0
)"""


@dataclass(frozen=True, eq=False)
class Task:
    """Rows with their classes `y`, as indices into `labels`: Booleans if there are two.

    `source` is the Python that gives the same training and test rows, and `index` has
    their names in the table.
    """

    X: tables.Columns
    y: np.ndarray
    labels: list[Any]
    training: np.ndarray
    test: np.ndarray
    source: str
    setup: str
    index: np.ndarray
    is_ordered: bool

    @cached_property
    def classes(self) -> np.ndarray:
        """Each row's label."""
        return np.array(self.labels, dtype=object)[self.y.astype(np.intp)]

    @cached_property
    def literals(self) -> Encoder:
        """A network's inputs."""
        literals = Encoder().fit(take(self.X, self.training))
        if not 0 < (n := len(literals.conditions_)) <= MAX_LITERALS:
            raise SettingError(
                "dataset",
                f"The columns give {n:,} literals, and a widget's network reads 1 to "
                f"{MAX_LITERALS:,}. See how the table was read, and mend it.",
            )
        return literals

    @cached_property
    def B(self) -> Bits:
        return self.literals.transform(self.X)


@lru_cache(maxsize=32)
def load(
    dataset: int | str | Pick,
    concept: str = "",
    binary: bool = True,
    test_size: float = 0.5,
    max_rows: int = MAX_ROWS,
) -> Task:
    """Return a dataset, split as ``train_test_split(..., random_state=0)`` does."""
    pick = Pick.of(dataset)
    is_typed = pick.table == "typed"
    table = typed(concept) if is_typed else choices.load(pick)
    labels, cells = classes(table), [*map(plain, table.y.tolist())]
    known, source = np.flatnonzero([cell is not None for cell in cells]), table.source
    said = []
    if n_gaps := len(cells) - len(known):
        source += "\nX, y = X[y.notna()], y[y.notna()]"
        said.append(f"Rows without a class are left out: {n_gaps:,}.")
    chosen = [label for label in labels if str(label) == pick.positive]
    if len(labels) > 2 and (binary or chosen):
        one = chosen[0] if chosen else tables.classes(table.y).most_common(1)[0][0]
        labels = [f"not {one}", str(one)]
        cells = [labels[cell == one] for cell in cells]
        source += f"\ny = [{labels[1]!r} if c == {one!r} else {labels[0]!r} for c in y]"
    elif chosen == labels[:1]:
        labels.reverse()

    n_rows, order = min(len(known), max_rows), RandomState(0).permutation(len(known))
    n_test, sizes = math.ceil(test_size * n_rows), f"test_size={test_size}"
    if n_rows < len(known):
        sizes = f"train_size={n_rows - n_test}, test_size={n_test}"
        said.append(f"These are a random {n_rows:,} of its {len(known):,} rows.")
    used, order = np.unique(order[:n_rows], return_inverse=True)
    y = np.array([labels.index(cells[row]) for row in known[used]])
    test, training = order[:n_test], order[n_test:]
    if len(seen := set(y[training])) < 2:
        only = labels[min(seen, default=0)]
        if is_typed:
            raise SettingError(
                "concept",
                f"This concept is {str(only).lower()} on every training row, so there "
                "is nothing to learn. Change its rules so that both classes occur.",
            )
        raise SettingError(
            "dataset",
            f"Every training row has the class {only!r}, so there is nothing to learn. "
            "Choose another target or class, or bring more rows.",
        )
    name = "Your concept" if is_typed else tables.title(pick.table)
    said.insert(0, f"{name}: {len(training):,} training rows, {n_test:,} test rows.")
    source += SPLIT.format(sizes)
    rows, setup = known[used], " ".join(said)
    X, y = take(table.X, rows), y.astype(bool) if len(labels) == 2 else y
    index = rows if table.row_names is None else table.row_names[rows]
    is_ordered = bool(table.order) and len(labels) > 2
    return Task(X, y, labels, training, test, source, setup, index, is_ordered)


def classes(table: tables.Table) -> list[Any]:
    """Return the classes in their order, or refuse labels that are none."""
    found = choices.ordered_classes(table)
    if not 0 < len(found) <= tables.MAX_CLASSES:
        raise SettingError(
            "dataset",
            f"The target has {len(found):,} different values, and a widget takes 2 to "
            f"{tables.MAX_CLASSES} classes. Choose a column of classes or "
            "numbers, not of names.",
        )
    return found


def typed(concept: str) -> tables.Table:
    """Label the truth table by a typed concept."""
    X = generators.truth_table(LETTERS)
    lines = "".join(f"    {line!r},\n" for line in concept.strip().split("\n"))
    source = (
        f'X = datasets.truth_table("{LETTERS}")\nrules = [\n{lines}]\n'
        'y = Theory.parse("\\n".join(rules)).predict(X)'
    )
    return tables.Table(X, truth(concept, X), source)


def truth(concept: str, X: generators.Columns) -> Bits:
    """Return the truth of a typed concept on every row."""
    try:
        theory = Theory.parse(concept)
        for rule in theory.rules:
            if isinstance(rule.head, Class):
                raise ValueError(
                    "Write the concept without class rules, such as: target :- a, b."
                )
            for item in rule.body:
                if isinstance(item, Condition) and item.column not in X:
                    raise ValueError(
                        f"{item.column!r} is not one of the attributes a to j, and no "
                        "rule defines it. Add a rule with it as the head."
                    )
        return theory.predict(X)
    except (ValueError, TypeError) as error:
        raise SettingError("concept", str(error)) from error
