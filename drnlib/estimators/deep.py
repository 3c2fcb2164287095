"""The deep rule search as a scikit-learn classifier."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike

from drnlib.estimators.base import TheoryClassifier, as_seed, encode
from drnlib.estimators.drafts import draft_theory, with_conditions
from drnlib.estimators.translation import Translator, conditions_of
from drnlib.estimators.weights import row_weights, sample_rows
from drnlib.network.checks import as_count, check_range
from drnlib.search.circuit import Circuit
from drnlib.search.planning import Settings
from drnlib.search.runs import search
from drnlib.search.selection import Task
from drnlib.search.state import MAX_CLASSES, MAX_SIZE
from drnlib.theory import Theory


class DeepRuleClassifier(TheoryClassifier):
    """Learn a short theory with intermediate concepts, by simulated annealing.

    The search finds the theory's depth and size by itself. It takes any table that
    `Literals` takes, and up to 200 classes. The first fit after installing compiles
    it, once.

    Parameters
    ----------
    max_depth : int, optional
        A hard limit on ``theory_.depth``. 2 is a flat rule set.
    max_conditions : int, optional
        A hard limit on ``theory_.n_conditions``. The search itself stops at 1,000.
    penalty : "auto" or float
        The training errors that one more condition must save. ``"auto"`` takes the
        theory that describes the labels in the fewest bits. On a noisy table of up
        to 2,000 rows it may then refine that theory, on made-up rows that a smooth
        model labels. The result is longer and, as a rule, more accurate.
    effort : float
        Scales the number of moves that are tried, and so the time.
    max_time : float, optional
        Stop after this many seconds, compiling apart, with the best theory so far.
    init : "ripper", "tree", Theory, str or function, optional
        A draft to start from. A function of ``(X, y, rng)`` returns a theory or its
        text. With ``effort=0`` the draft is only simplified and weighed against
        having no rules.
    positive_class : "best", "majority", "minority" or a label
        With two classes, the one that the rules describe.
    class_weight : "balanced" or dict, optional
        What a row of each class weighs. Only the ratios of weights matter.
    n_jobs : int, optional
        The number of threads: one by default, all cores for -1. At most eight are
        used, and the theory does not depend on it.
    random_state : int or numpy.random.RandomState, optional
        The seed.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    theory_ : Theory
        The simplified theory, which makes all predictions.
    literals_ : Literals
        The conditions that the search could choose from.
    classes_ : numpy.ndarray
        The labels.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X, y = datasets.parity(4, idle=3)
    >>> deep = DeepRuleClassifier(random_state=0).fit(X, y)
    >>> deep.score(X, y), deep.theory_.n_conditions <= 12
    (1.0, True)
    """

    def __init__(
        self,
        max_depth: int | None = None,
        max_conditions: int | None = None,
        penalty: float | str = "auto",
        effort: float = 1.0,
        max_time: float | None = None,
        init: Any = None,
        positive_class: Any = "best",
        class_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.max_depth = max_depth
        self.max_conditions = max_conditions
        self.penalty = penalty
        self.effort = effort
        self.max_time = max_time
        self.init = init
        self.positive_class = positive_class
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn a theory.

        Parameters
        ----------
        X : DataFrame or array
            The table. Of more than 100,000 rows, the search sees a sample of that
            size, drawn so that rare classes stay whole.
        y : array
            A label for each row.
        sample_weight : array, optional
            What each row weighs. Rows of weight 0 are left out.
        """
        settings, seed = self._settings(), as_seed(self.random_state)
        X, codes = self._training_data(X, y)
        weights = row_weights(codes, self.classes_, self.class_weight, sample_weight)
        seen, seen_weights = sample_rows(codes, weights, seed)
        table = X if len(seen) == len(X) else X.iloc[seen]
        orders = self._class_orders(codes)
        literals, B = encode(table, max_thresholds=16, missing=True, complements=False)
        draft = None
        if self.init is not None:
            draft = self._draft(table, codes[seen], orders[0][0], seed)
            literals = with_conditions(literals, conditions_of(draft), draft.orders)
            B = literals.transform(table)
        translator = Translator(literals, table, self._labels, orders)

        @cache
        def allowed(circuit: Circuit) -> list[Theory]:
            return [*filter(self._allows, translator.theories(circuit))]

        circuit = search(
            Task(B, codes[seen], seen_weights, literals.attributes_, orders),
            replace(settings, either_class=len(orders) > 1),
            seed,
            draft=None if draft is None else translator.circuit(draft),
            allows=lambda circuit: bool(allowed(circuit)),
        )
        self.theory_ = min(allowed(circuit), key=lambda t: (t.n_conditions, t.depth))
        self.literals_ = literals
        self._shares = self._class_shares(X, codes, weights)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the classes' shares of the training rows that end at the same rule.

        The shares are weighted and smoothed, and the predicted class has the largest.
        """
        rules = self._deciding_rule(X)
        return self._shares[rules]

    def _settings(self) -> Settings:
        """Check the parameters, and return those that the search needs."""
        check_range(self.effort, "effort", 1e6)
        if self.max_time is not None:
            check_range(self.max_time, "max_time")
        if self.n_jobs is not None and as_count(self.n_jobs, "n_jobs", -1000) == 0:
            raise ValueError("n_jobs must be a number of threads, or -1 for all cores.")
        settings = Settings(
            effort=self.effort,
            max_time=self.max_time,
            n_threads=effective_n_jobs(self.n_jobs or 1),
            verbose=self.verbose,
        )
        if self.max_depth is not None:
            depth = as_count(self.max_depth, "max_depth", 1)
            settings = replace(settings, max_depth=min(depth, MAX_SIZE))
        if self.max_conditions is not None:
            size = as_count(self.max_conditions, "max_conditions", 0)
            settings = replace(settings, max_size=min(size, MAX_SIZE))
        if not (isinstance(self.penalty, str) and self.penalty == "auto"):
            check_range(self.penalty, "penalty, if not 'auto',", 1e9)
            settings = replace(settings, penalty=float(self.penalty))
        return settings

    def _class_orders(self, codes: np.ndarray) -> list[list[int]]:
        """List the orders in which classes may take rows, each with a default last."""
        n_classes = len(self.classes_)
        if n_classes > MAX_CLASSES:
            raise ValueError(
                f"y has {n_classes} classes, and the limit is {MAX_CLASSES}. Merge the "
                "rare ones, or cut a numeric target into ranges with pandas.qcut."
            )
        if n_classes == 2:
            described = self._positive_classes(self.positive_class, codes)
            return [[k, 1 - k] for k in reversed(described)]  # the minority first
        if not (isinstance(self.positive_class, str) and self.positive_class == "best"):
            raise ValueError(
                f"positive_class needs two classes, and y has {n_classes}. Leave it at "
                "'best', or pass y == label."
            )
        return [np.argsort(np.bincount(codes), kind="stable").tolist()]

    def _draft(
        self, X: pd.DataFrame, codes: np.ndarray, first: int, seed: int
    ) -> Theory:
        """Make the theory that `init` stands for, flattened if it is too deep."""
        positive = self._labels[first] if len(self.classes_) == 2 else None
        draft = draft_theory(self.init, X, self.classes_[codes], seed, positive)
        draft = draft.simplify()
        too_deep = self.max_depth is not None and draft.depth > self.max_depth
        return draft.to_dnf() if too_deep else draft

    def _allows(self, theory: Theory) -> bool:
        """Say whether a printed theory is within the hard limits."""
        return (self.max_depth is None or theory.depth <= self.max_depth) and (
            self.max_conditions is None or theory.n_conditions <= self.max_conditions
        )

    def _class_shares(
        self, X: pd.DataFrame, codes: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Weigh the classes of the training rows that end at each rule."""
        given, n_classes = self._rule_classes(), len(self.classes_)
        cells = self.theory_.deciding_rule(X) * n_classes + codes
        sums = np.bincount(cells, weights, len(given) * n_classes)
        counts = sums.reshape(-1, n_classes) + 2 / n_classes
        # A rule's own class must lead, even where its few rows say otherwise.
        rules = np.arange(len(given))
        own, counts[rules, given] = counts[rules, given], 0
        counts[rules, given] = np.maximum(own, 1.001 * counts.max(axis=1))
        return counts / counts.sum(axis=1, keepdims=True)
