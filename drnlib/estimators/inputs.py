"""What a caller passes as `X` and `y`, as a DataFrame and a vector of labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from drnlib._common.checks import check_collected
from drnlib.theory.columns import Table

LABEL_KINDS = ("string", "boolean", "integer", "floating", "mixed-integer-float")


def kept_type(values: Any) -> type | None:
    """Return the dtype under which a list's numbers and gaps do not turn into text."""
    return object if isinstance(values, list | tuple) else None


def is_named(X: Any) -> bool:
    """Say whether `X` is rows as dicts, or a table whose columns have names."""
    first = X[0] if isinstance(X, list | tuple) and X else X
    return (isinstance(first, Mapping) or hasattr(X, "columns")) and Table(X).named


def as_frame(X: Any) -> pd.DataFrame:
    """Return `X` as a DataFrame, or raise scikit-learn's error."""
    check_collected(X)
    if not isinstance(X, pd.DataFrame) and is_named(X):
        table = Table(X)
        X = pd.DataFrame({name: table.cells(name) for name in table.names})
    if isinstance(X, pd.DataFrame):
        if not X.empty:
            return X
        X = X.to_numpy()  # which gets scikit-learn's message
    array = check_array(X, dtype=kept_type(X), ensure_all_finite=False)
    return pd.DataFrame(array, copy=False).infer_objects()


def with_names(X: pd.DataFrame) -> pd.DataFrame:
    """Return a DataFrame in which columns without names are called x0, x1, ..."""
    table = Table(X)
    return X if table.named else X.set_axis(table.names, axis=1)


def as_labels(y: ArrayLike) -> np.ndarray:
    """Return `y` as a vector of class labels with no gap."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None.")
    # scikit-learn would turn pandas' nullable Booleans and integers into floats.
    labels = column_or_1d(np.asarray(y, dtype=kept_type(y)), warn=True)
    if n_missing := int(pd.isna(labels).sum()):
        raise ValueError(
            f"Input y contains NaN: {n_missing} of the labels are missing. Leave those "
            "rows out, as with X[y.notna()] and y.dropna()."
        )
    if labels.dtype == object:
        kind = pd.api.types.infer_dtype(labels)
        if kind == "interval":  # ranges from pandas.cut; a theory holds their text
            return labels
        if kind not in LABEL_KINDS:
            raise ValueError(
                f"Unknown label type: {kind}. Labels must be all text, all numbers or "
                "all Booleans. Convert them, as with y.astype(str)."
            )
        if kind != "string":
            labels = np.array(labels.tolist())
    check_classification_targets(labels)
    return labels
