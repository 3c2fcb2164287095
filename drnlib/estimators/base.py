"""What the estimators share: checking their input, and predicting by a theory."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from drnlib._common.checks import Bits
from drnlib._common.notices import warn
from drnlib.data.attributes import leaks
from drnlib.data.encoding import check_literals
from drnlib.estimators.inputs import as_frame, as_labels, is_named, with_names
from drnlib.estimators.literals import Literals
from drnlib.estimators.migrations import NeedsShares, migrated
from drnlib.theory import Class, Theory
from drnlib.theory.columns import Table
from drnlib.theory.matching import Header
from drnlib.theory.rules import Concept, Value


class TheoryClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose `fit` leaves a `theory_`, which makes all its predictions.

    A `fit` starts with `_training_data` and ends with `_keep`.
    """

    theory_: Theory
    _shares: np.ndarray
    _shares_theory: Theory

    def predict(self, X: Any) -> np.ndarray:
        """Return the class that `theory_` gives to each row.

        Parameters
        ----------
        X : DataFrame, array, dict or list of dicts
            Named columns are picked by name, and only those that the theory uses are
            needed. A dict may hold one row. A value that is only spelt otherwise than
            in training, such as ``"RENT "``, is matched.

        Warns
        -----
        UnseenValueWarning
            If a column that the theory uses has a value that it never had in training.
            For a gap, this is a `GapWarning`.
        """
        table, theory = self._aligned(X), self.theory_
        given = rule_classes(theory, self._labels)
        return self.classes_[given[theory.deciding_rule(table)]]

    @NeedsShares
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's chances, with a column for each of `classes_`.

        A theory that carries chances, as a scorecard does, gives its own. Otherwise
        they are the classes' shares of the training rows that end at the same rule, or
        at the same leaf of a tree. The shares are weighted and smoothed, and the
        predicted class has the largest.
        """
        table, theory = self._aligned(X), self.theory_
        if theory.record.has_chances:
            chances = np.zeros((table.n_rows, len(self.classes_)))
            own = class_indices(theory, self._labels)
            chances[:, own] = theory.predict_proba(table)
            return chances
        if not same_rules(theory, self._shares_theory):
            raise ValueError(
                "theory_ was changed after fit, and the probabilities were counted "
                "for the old rules. Put the old theory back, or fit again. "
                "theory_.coverage(X, y) shows how often each new rule is right."
            )
        return self._shares[self._group(table)]

    def score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the share of the rows of `X` that get their label in `y`."""
        predicted = self.predict(X)
        if isinstance(self.classes_[0], pd.Interval):  # which scikit-learn refuses
            y, predicted = as_labels(y).astype(str), predicted.astype(str)
        return accuracy_score(y, predicted, sample_weight=sample_weight)

    def _keep(self, theory: Theory, shares: np.ndarray) -> None:
        """End a fit with its theory, and the classes' shares in each `_group`."""
        self.theory_ = self._shares_theory = theory
        self._shares = shares

    def _keep_counted(self, theory: Theory, X: pd.DataFrame, codes: np.ndarray) -> None:
        """End a fit with a theory, and count its shares on the training rows."""
        self._keep(theory, class_shares(theory, self._labels, X, codes))
        self._warn_of_leaks(X, codes)

    def _warn_of_leaks(self, X: pd.DataFrame, codes: np.ndarray) -> None:
        """Name the columns that may give the class away, though they are no keys."""
        copies, runs = leaks(X, codes)
        used = [runs[name] for name in self.theory_.record.readings if name in runs]
        for message in (*copies.values(), *used):
            warn(message)

    def _group(self, table: Table) -> NDArray[np.intp]:
        """Return, for each row, which line of the shares is its own."""
        return self.theory_.deciding_rule(table)

    @property
    def _labels(self) -> list[Value]:
        """`classes_` as the plain values that a theory holds."""
        return [Class(label).label for label in self.classes_]

    def _training_data(
        self, X: Any, y: ArrayLike
    ) -> tuple[pd.DataFrame, NDArray[np.intp]]:
        """Set `classes_`, and return `X` as a DataFrame and `y` as indices into it."""
        # If this fit fails, the last one's theory must not meet this one's classes.
        for name in ("theory_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        frame, labels = as_frame(X), as_labels(y)
        table = with_names(frame)
        if len(table) != len(labels):
            raise ValueError(
                f"Found input variables with inconsistent numbers of samples: X has "
                f"{len(table)} rows and y has {len(labels)} labels."
            )
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self._check_classes()
        self._header, self.n_features_in_ = Header.of(frame), table.shape[1]
        if self._header.named and all(isinstance(name, str) for name in table):
            self.feature_names_in_ = table.columns.to_numpy(dtype=object)
        return table, codes

    def _check_classes(self) -> None:
        """Refuse a number of classes that this learner cannot tell apart."""
        if len(self.classes_) == 1:
            raise ValueError(
                f"y has only one class, {self._labels[0]!r}, so there is nothing to "
                "learn. Pass rows of at least two classes."
            )
        if (
            len(self.classes_) > 2
            and not self.__sklearn_tags__().classifier_tags.multi_class
        ):
            raise ValueError(
                f"Only binary classification is supported. y has {len(self.classes_)} "
                "classes: pass y == label, or use DeepRuleClassifier."
            )

    def _aligned(self, X: Any) -> Table:
        """Return `X` with its columns under their training names."""
        check_is_fitted(self)
        rows = X if is_named(X) else as_frame(X)
        return self._header.align(rows, type(self).__name__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrated(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "theory_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def class_indices(theory: Theory, labels: Sequence[Value]) -> list[int]:
    """Return the index in `labels` of each of the theory's classes."""
    index = {Class(label): k for k, label in enumerate(labels)}
    classes = [Class(label) for label in theory.classes]
    if theory.record.output is not None or not index.keys() >= set(classes):
        raise ValueError(
            f"theory_ must have class rules, and only for the classes {list(labels)}. "
            "To run another theory, call its own predict."
        )
    return [index[head] for head in classes]


def rule_classes(theory: Theory, labels: Sequence[Value]) -> NDArray[np.intp]:
    """Return the index in `labels` of each rule's class; -1 for any other rule."""
    heads: Iterable[object] = map(Class, theory.classes)
    index = dict(zip(heads, class_indices(theory, labels), strict=True))
    return np.array([index.get(rule.head, -1) for rule in theory.rules])


def class_shares(
    theory: Theory,
    labels: Sequence[Value],
    X: pd.DataFrame,
    codes: NDArray[np.intp],
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Weigh the classes of the rows that end at each rule, with a line for each."""
    given = rule_classes(theory, labels)
    return group_shares(theory.deciding_rule(X), given, len(labels), codes, weights)


def group_shares(
    groups: NDArray[np.intp],
    given: NDArray[np.intp],
    n_classes: int,
    codes: NDArray[np.intp],
    weights: np.ndarray | None,
) -> np.ndarray:
    """Weigh the classes in groups of rows, where group `i` gets the class ``given[i]``.

    Two more rows, spread over the classes, keep a small group from being certain.
    """
    sums = np.bincount(groups * n_classes + codes, weights, len(given) * n_classes)
    counts = sums.reshape(-1, n_classes) + 2 / n_classes
    # A group's own class must lead, even where its few rows say otherwise.
    lines = np.arange(len(given))
    own, counts[lines, given] = counts[lines, given], 0
    counts[lines, given] = np.maximum(own, 1.001 * counts.max(axis=1))
    return counts / counts.sum(axis=1, keepdims=True)


def same_rules(theory: Theory, other: Theory) -> bool:
    """Say whether two theories differ at most in the names of their concepts."""

    def unnamed(theory: Theory) -> list[object]:
        numbers: dict[str, int] = {}
        return [
            [
                (numbers.setdefault(part.name, len(numbers)), part.negated)
                if isinstance(part, Concept)
                else part
                for part in (rule.head, *rule.body)
            ]
            for rule in theory.rules
        ]

    return theory is other or (
        theory.orders == other.orders and unnamed(theory) == unnamed(other)
    )


def encode(X: pd.DataFrame, **options: Any) -> tuple[Literals, Bits]:
    """Fit `Literals` with these options, and return it with the Boolean matrix."""
    literals = Literals(**options).set_output(transform="default").fit(X)
    check_literals(literals)
    return literals, literals.transform(X)
