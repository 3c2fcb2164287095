"""What the two searching classifiers share: all of `fit` but the search itself."""

import math
import time
from collections.abc import Mapping
from copy import copy
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from drnlib._common.checks import as_count, check_range
from drnlib._common.notices import warn
from drnlib._common.seeds import as_seed
from drnlib.estimators.base import TheoryClassifier, same_rules
from drnlib.estimators.literals import Literals
from drnlib.estimators.path import Path, predicted_classes
from drnlib.estimators.weights import at_least_rows, class_weights, given_weights
from drnlib.search import tuning
from drnlib.search.classes import class_orders, class_ranks
from drnlib.search.knowledge import with_knowledge
from drnlib.search.task import Budget, Learnt, Task, make_task
from drnlib.theory.export.html import to_html

RARE = 0.8  # if one class has more than this share, the others are rare


class SearchingClassifier(TheoryClassifier):
    """A classifier whose `_search` turns a task into a theory and shorter ones."""

    max_conditions: int | None
    effort: float
    max_time: float | None
    positive_class: Any
    class_weight: Any
    n_jobs: int | None
    random_state: Any
    verbose: bool
    monotonic_cst: Any
    knowledge: Any
    _carries_chances = False  # True: a theory of plain logic states its chances too
    _path: Path | None  # None in a pickle of the first release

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
            How much each row matters. Only the ratios count. A weight of 3 is the same
            as three copies, and neither is more evidence. A weight of 0 drops the row.
        """
        budget = self._budget()
        table, codes = self._training_data(X, y)
        labels = self._labels
        weights = at_least_rows(given_weights(sample_weight, len(codes)))
        totals = np.bincount(codes, weights)
        options: dict[str, Any] = {
            "labels": labels,
            "class_ranks": class_ranks(y, labels),
            "class_weights": class_weights(
                self.class_weight, self.classes_.tolist(), totals
            ),
            "class_orders": class_orders(labels, totals, self.positive_class),
            "monotone": self._monotone(table),
            "encoder": Literals(**tuning.LITERALS).set_output(transform="default"),
            "seed": budget.seed,
        }
        self._prepare()

        seconds = math.inf if self.max_time is None else self.max_time
        started, in_time = time.monotonic(), columns_in_time(table, codes, seconds)
        task = make_task(
            in_time, codes, weights, deadline=started + seconds / 2, **options
        )
        self.literals_ = cast(Literals, task.encoder)
        task = with_knowledge(task, self.knowledge)
        # However long the encoding took, the search gets half of the time.
        deadline = max(started + seconds, time.monotonic() + seconds / 2)
        learnt = self._search(task, budget._replace(deadline=deadline))
        self._path = Path(learnt, task, table.columns, self._carries_chances)
        self._keep(*self._path.chosen)
        self._warn_of_idle(task, is_late=time.monotonic() >= deadline)
        self._warn_of_leaks(table, codes)
        return self

    @property
    def path_(self) -> pd.DataFrame:
        """The best theory found of each size, from no rules up to ``theory_``.

        The columns are ``conditions``, ``accuracy`` and ``theory``. The accuracy is on
        the training rows, with their sample and class weights, so it flatters the
        longer theories: choose a size by cross-validation. Above 40 conditions, sizes
        are about a tenth apart. The path is worked out when first used or pickled;
        until then the model holds its rows.
        """
        steps = self._fitted_path().steps
        rows = [(step.theory.record.size, step.accuracy, step.theory) for step in steps]
        return pd.DataFrame(rows, columns=["conditions", "accuracy", "theory"])

    def at_most(self, n_conditions: int) -> Self:
        """Return a fitted copy with the longest theory of ``path_`` within this limit.

        There is no new search. A new fit with ``max_conditions`` spends all its effort
        on that size, and may do a little better.
        """
        path, limit = self._fitted_path(), as_count(n_conditions, "n_conditions", 0)
        shorter = copy(self)
        if self.max_conditions is None or limit < self.max_conditions:
            shorter.max_conditions = limit
        shorter._path = path = path.up_to(limit)
        shorter._keep(path.last.theory, path.last.shares)
        return shorter

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share in what ``theory_`` says, in the order of the columns.

        It is the mean change in a training row's answer when the column takes its value
        from another row, on at most 5,000 rows. The shares add up to 1, or are all 0.
        """
        step = self._fitted_path().last
        if not same_rules(self.theory_, step.theory):
            raise NotFittedError(
                "theory_ was changed after fit, and the importances were counted for "
                "the old rules. Put the old theory back, or fit again."
            )
        return step.importances

    def _repr_html_(self) -> str:
        """Show the rules in a notebook, each with the training rows that it covers."""
        if not hasattr(self, "theory_"):
            return estimator_html_repr(self)
        if self._path is None or not same_rules(self.theory_, self._path.last.theory):
            return self.theory_._repr_html_()
        return to_html(self.theory_.record, self._path.last.covered, self._labels)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _search(self, task: Task, budget: Budget) -> Learnt:
        """Learn from a task."""
        raise NotImplementedError

    def _prepare(self) -> None:
        """Check the learner's own parameters, and do what `max_time` does not count."""

    def _warn_of_idle(self, task: Task, is_late: bool) -> None:
        """Say why, if the theory gives all training rows the same class."""
        shares = np.bincount(task.y, task.weights, len(task.labels)) / task.n_rows
        if not self.effort or self.max_conditions == 0 or shares.max() > 1 - 1e-9:
            return
        if is_late and not self.theory_.n_conditions:
            warn(
                f"max_time={self.max_time} ended the search before it found a rule, so "
                "the theory gives every row the same class. Raise max_time."
            )
            return
        said = np.unique(predicted_classes(self.theory_, task))
        if len(said) > 1 or (shares.max() <= RARE and not self.theory_.n_conditions):
            return
        label, share = task.labels[said[0]], f"{shares[said[0]]:.1%} of the rows"
        if self.theory_.n_conditions:
            warn(
                f"The theory always predicts {label!r}, the class of {share}: it ranks "
                "them, but no rarer class is ever the likelier one. Use predict_proba, "
                "or pass class_weight='balanced' to move the cut-off."
            )
        elif self.class_weight is None:
            warn(
                f"No rule beats always saying {label!r}, the class of {share}. To find "
                "where a rare class is more likely, pass class_weight='balanced'."
            )

    def _fitted_path(self) -> Path:
        check_is_fitted(self)
        if self._path is None:
            raise NotFittedError(
                f"This {type(self).__name__} was fitted by an earlier version of "
                "drnlib, which kept nothing but its theory. For more, fit again."
            )
        return self._path

    def _budget(self) -> Budget:
        """Check the parameters that limit the work."""
        check_range(self.effort, "effort", 1e6)
        if self.max_time is not None:
            check_range(self.max_time, "max_time")
        if self.max_conditions is not None:
            as_count(self.max_conditions, "max_conditions", 0)
        if self.n_jobs is not None and as_count(self.n_jobs, "n_jobs", -1000) == 0:
            raise ValueError("n_jobs must be a number of threads, or -1 for all cores.")
        n_threads, seed = effective_n_jobs(self.n_jobs or 1), as_seed(self.random_state)
        return Budget(self.effort, math.inf, n_threads, seed, self.verbose)

    def _check_classes(self) -> None:
        super()._check_classes()
        if len(self.classes_) > tuning.MAX_CLASSES:
            raise ValueError(
                f"y has {len(self.classes_)} classes, and the limit is "
                f"{tuning.MAX_CLASSES}. Merge the rare ones, or cut a numeric target "
                "into ranges with pandas.qcut."
            )

    def _monotone(self, X: pd.DataFrame) -> dict[str, int]:
        """Return the sign of each column that `monotonic_cst` constrains."""
        signs, names = self.monotonic_cst, [str(name) for name in X.columns]
        if signs is None:
            return {}
        if isinstance(signs, Mapping | pd.Series):
            signs = {str(name): sign for name, sign in signs.items()}
        elif np.shape(signs) == (len(names),):
            signs = dict(zip(names, signs, strict=True))
        else:
            raise ValueError(
                "monotonic_cst must be a dict from columns to signs, or hold a sign "
                f"for each of the {len(names)} columns, not {signs!r}."
            )
        if unknown := sorted(signs.keys() - names):
            raise ValueError(f"monotonic_cst names {unknown}, which X does not have.")
        if any(sign not in (-1, 0, 1) for sign in signs.values()):
            raise ValueError(f"monotonic_cst must hold only -1, 0 and 1: {signs}.")
        return {name: int(sign) for name, sign in signs.items() if sign}


def columns_in_time(X: pd.DataFrame, codes: np.ndarray, seconds: float) -> pd.DataFrame:
    """Leave out the least telling numeric columns, if time is too short for all."""
    numeric = np.flatnonzero([dtype.kind in "biuf" for dtype in X.dtypes])
    n_kept = max(tuning.LEAST_COLUMNS, tuning.COLUMNS_PER_SECOND * seconds)
    if len(numeric) <= n_kept:
        return X
    warn(
        f"max_time={seconds} leaves time for {int(n_kept):,} of the {len(numeric):,} "
        "numeric and Boolean columns: those that differ most between the classes. To "
        "search all, raise max_time."
    )
    values = X.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    ranks = pd.DataFrame(values).rank(pct=True).fillna(0.5)
    by_class = ranks.groupby(codes)
    spread = by_class.size() @ (by_class.mean() - ranks.mean()) ** 2
    spread /= ranks.var() + 1e-9  # which is 0 for a constant column
    dropped = numeric[np.argsort(-spread.to_numpy(), kind="stable")[int(n_kept) :]]
    return X.iloc[:, np.setdiff1d(range(X.shape[1]), dropped)]
