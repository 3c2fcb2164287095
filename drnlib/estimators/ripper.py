"""wittgenstein's RIPPER, as a scikit-learn classifier with a theory."""

import random
import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from wittgenstein import RIPPER

from drnlib._common.checks import Bits, as_count
from drnlib._common.seeds import as_seed
from drnlib.estimators.base import TheoryClassifier, encode
from drnlib.estimators.literals import Literals
from drnlib.search.classes import class_orders
from drnlib.theory import Theory
from drnlib.theory.rules import Class, Condition, Rule

N_BINS = 10  # wittgenstein's own default


@dataclass(eq=False, repr=False, kw_only=True)
class Ripper(TheoryClassifier):
    """RIPPER (Cohen 1995), as the wittgenstein package implements it.

    It takes the same tables as the other learners. wittgenstein tests only for equal
    values, so a numeric or ordered column is cut into at most ten ranges of about as
    many rows, and a range prints as its two bounds. With more than two classes it
    learns rules for one after another, from the rarest up, on the rows that are not
    covered yet; the most frequent class is the default.

    Parameters
    ----------
    positive_class : "minority", "majority" or a label
        With two classes, the one that the rules describe. On noisy data the
        minority tends to do better.
    k : int
        The number of passes that revise the rules.
    random_state : int or numpy.random.RandomState, optional
        Decides on which rows a rule is grown, and on which it is pruned.

    Attributes
    ----------
    theory_ : Theory
        The rules.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X = datasets.truth_table("abcdef")
    >>> print(Ripper(random_state=0).fit(X, X.a & X.b).theory_)
    class = true :- b, a.
    class = false.
    """

    positive_class: Any = "minority"
    k: int = 2
    random_state: Any = None

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn rules for the labels `y` of the table `X`, and return the learner."""
        k, seed = as_count(self.k, "k", 0), as_seed(self.random_state)
        X, codes = self._training_data(X, y)
        literals, B = encode(X, max_thresholds=N_BINS - 1)
        values, meanings = nominal_values(literals, B)
        *described, default = class_orders(
            self._labels, np.bincount(codes), self.positive_class, default="minority"
        )[0]
        rules, left = [], np.ones(len(codes), dtype=bool)
        for described_class in described:
            head = Class(self._labels[described_class])
            positive = codes == described_class
            for tests in ripper(values[left], positive[left], k, seed):
                body = tuple(c for i, value in tests for c in meanings[i][value])
                rules.append(Rule(head, body))
                left &= ~np.all([values[:, i] == value for i, value in tests], axis=0)
            left &= ~positive
        rules.append(Rule(Class(self._labels[default])))
        theory = Theory(rules, literals.orders_, domains=literals.domains_)
        self._keep_counted(theory.simplify(), X, codes)
        return self


def nominal_values(
    literals: Literals, B: Bits
) -> tuple[NDArray[np.intp], list[list[tuple[Condition, ...]]]]:
    """Number each attribute's values or ranges, and list the conditions of each."""
    columns, meanings = [], []
    ends = np.cumsum(literals.attributes_).tolist()
    for end, n_literals in zip(ends, literals.attributes_, strict=True):
        if not n_literals:
            continue
        conditions = literals.conditions_[end - n_literals : end]
        holds = B[:, end - n_literals : end]
        at_most = [c for c in conditions if c.operator == "<="]
        above = [i for i, c in enumerate(conditions) if c.operator == ">"]
        if above:
            number = holds[:, above].sum(axis=1)
            lower = [(), *((conditions[i],) for i in above)]
            upper = [*((c,) for c in at_most), ()]
            meaning = [low + high for low, high in zip(lower, upper, strict=True)]
        else:
            number, meaning = holds.argmax(axis=1), [(c,) for c in conditions]
        columns.append(np.where(holds.any(axis=1), number, len(meaning)))
        meanings.append([*meaning, (Condition(conditions[0].column, "missing"),)])
    return np.column_stack(columns), meanings


def ripper(
    values: NDArray[np.intp], positive: Bits, k: int, seed: int
) -> list[list[tuple[int, int]]]:
    """Run wittgenstein, and return each rule as pairs of a column and its value."""
    if not positive.any():
        return []
    learner = RIPPER(k=k, n_discretize_bins=None, random_state=seed)
    # wittgenstein seeds Python's global generator, and its warnings pass any filter.
    state = random.getstate()
    try:
        with warnings.catch_warnings(record=True):
            table = pd.DataFrame(values).rename(columns=str)
            learner.fit(table, positive, pos_class=True)
    finally:
        random.setstate(state)
    rules = learner.ruleset_.rules
    return [[(int(c.feature), int(c.val)) for c in rule.conds] for rule in rules]
