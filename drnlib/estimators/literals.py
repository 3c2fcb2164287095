"""The encoder as a scikit-learn transformer."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from drnlib.data.attributes import left_out
from drnlib.data.encoding import Encoder
from drnlib.estimators.migrations import migrated
from drnlib.estimators.weights import given_weights
from drnlib.search.task import take
from drnlib.theory.columns import Table


class Literals(Encoder, TransformerMixin, BaseEstimator):
    """Turn a table into a Boolean matrix, with a column for each literal.

    A nominal column gives a literal for each value, in sorted order, and a Boolean
    column two, False first: the paper's literals. A numeric or ordered column gives
    ``<=`` and ``>`` for each threshold. On a gap, all of these are false.
    Identifiers, free text and dates are left out with a warning.

    Parameters
    ----------
    max_thresholds : int, default=16
        The most thresholds for one column. They are round numbers that cut the
        training rows into bins of about equal size.
    missing : bool, default=False
        Add the literal "is missing" for each column with gaps in the training rows.
    complements : bool, default=True
        If False, a column without gaps gives no ``>`` and no False literal, which
        a learner that can negate does not need.
    refine : bool, default=False
        Treat numbers as the two searches do. Thresholds are rounder, and more are added
        where the labels jump. ``=`` tests a column with two values or a few whole
        numbers, and a frequent code that lies apart, such as -7 or 999.

    Attributes
    ----------
    conditions_ : list of Condition
        The literals, one for each column of the matrix.
    attributes_ : list of int
        The number of literals of each column that has any, in order.
    orders_ : dict
        The values of each ordered column, from lowest to highest.
    domains_ : dict
        The kind and the training values of each column that was not left out. A numeric
        column lists its values only if they are few.
    left_out_ : dict
        The columns that were left out, each with the reason.
    n_features_in_ : int
        The number of columns of the training table.
    feature_names_in_ : ndarray of str
        Their names, if they had any. `transform` then picks columns by name, and
        otherwise by position.

    Examples
    --------
    >>> import pandas as pd
    >>> from drnlib import Literals
    >>> X = pd.DataFrame({"age": [23, 31, None], "home": ["rent", "own", "own"]})
    >>> literals = Literals().fit(X)
    >>> literals.get_feature_names_out().tolist()
    ['age <= 30', 'age > 30', 'home = own', 'home = rent']
    >>> literals.transform(X).astype(int)
    array([[1, 0, 0, 1],
           [0, 1, 1, 0],
           [0, 0, 1, 0]])
    """

    # Weights that are routed to a pipeline's learner pass by, unless asked for.
    __metadata_request__fit: ClassVar[dict[str, Any]] = {"sample_weight": False}

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, **options: Any
    ) -> Self:
        """Choose the literals from the training rows `X`.

        Only `refine` looks at the labels `y`. A row with a `sample_weight` of 3 counts
        as three rows. The `options` are those of `drnlib.data.encoding.Encoder.fit`.
        """
        if self.refine and y is not None:
            check_consistent_length(range(Table(X).n_rows), y)
        if sample_weight is not None:
            sample_weight = given_weights(sample_weight, Table(X).n_rows)
            if len(rows := np.flatnonzero(sample_weight)) < len(sample_weight):
                options = {
                    "left_out": left_out(X, y if self.refine else None),
                    **options,
                }
                X, sample_weight = take(X, rows), sample_weight[rows]
                y = None if y is None else np.asarray(y)[rows]
        super().fit(X, y, sample_weight, **options)
        self.__dict__.pop("feature_names_in_", None)
        if self._named:
            self.feature_names_in_ = np.array(self._names, dtype=object)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return a Boolean matrix: a row for each of `X`, a column for each literal."""
        check_is_fitted(self)
        return super().transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the literals as they are printed in a rule."""
        check_is_fitted(self)
        return super().get_feature_names_out(input_features)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrated(state))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags
