"""From a table to a Boolean matrix of literals. NumPy only."""

import math
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from drnlib._common.checks import as_count
from drnlib._common.notices import warn
from drnlib.data.attributes import Attribute, describe_all, distinct_numbers, unusable
from drnlib.data.edges import edges
from drnlib.data.thresholds import FEW_NUMBERS, cuts_and_codes, thresholds
from drnlib.theory.columns import Domain, Table
from drnlib.theory.evaluate import condition_matrix
from drnlib.theory.matching import Header
from drnlib.theory.rules import Condition, Value

# Rows times literals: the bytes of the Boolean matrix.
MAX_CELLS = 2_000_000_000


@dataclass(eq=False, repr=False)
class Encoder:
    """`Literals` without scikit-learn, for where there is only NumPy."""

    max_thresholds: int = 16
    missing: bool = False
    complements: bool = True
    refine: bool = False

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        left_out: Mapping[str, str] | None = None,
        monotone: Collection[str] = (),
        deadline: float = math.inf,
    ) -> Self:
        """Choose the literals from the training rows `X`.

        Parameters
        ----------
        X : DataFrame or array
            The table.
        y : array, optional
            A label for each row. Only `refine` looks at it.
        sample_weight : array, optional
            How many rows each row stands for, above zero.
        left_out : dict, optional
            The columns to leave out, each with its reason, if they were judged on
            other rows than these. No other column is left out then.
        monotone : list of str
            Columns that `refine` must not test by ``=``.
        deadline : float
            After this `time.monotonic`, no more thresholds are chosen by the labels.
        """
        as_count(self.max_thresholds, "max_thresholds", 1)
        for option in ("missing", "complements", "refine"):
            if not isinstance(value := getattr(self, option), bool | np.bool_):
                raise ValueError(f"{option} must be True or False, not {value!r}.")
        table = Table(X)
        attributes = describe_all(table)
        labels = (
            np.unique(y, return_inverse=True)[1]
            if self.refine and y is not None
            else None
        )
        if left_out is None:
            left_out = unusable(table, attributes, labels)
        kept = {name: a for name, a in attributes.items() if name not in left_out}
        # Noise in the last digits must not move a quantile that falls on a tie.
        weights = (
            None if sample_weight is None else np.asarray(sample_weight, np.float32)
        )

        conditions: list[Condition] = []
        widths, domains = [], {}
        for name, attribute in kept.items():
            labels = labels if time.monotonic() < deadline else None
            values, cuts, equals = self._tested_values(
                attribute, labels, weights, name in monotone
            )
            domains[name] = Domain(attribute.kind, (*values,), attribute.n_gaps > 0)
            if literals := self._literals(name, attribute, cuts, equals):
                conditions += literals
                widths.append(len(literals))
                check_size(table.n_rows, len(conditions))
        if left_out:
            reasons = (
                f"The column {n!r} is left out: it {r}." for n, r in left_out.items()
            )
            warn("\n".join(reasons))
        used = {c.column: domains[c.column] for c in conditions}
        self.orders_ = {n: d.values for n, d in used.items() if d.kind == "ordered"}
        self.conditions_, self.attributes_ = conditions, widths
        self.domains_, self.left_out_ = domains, dict(left_out)
        self.n_features_in_, self._names = len(attributes), list(attributes)
        self._named, self._labels = table.named, table.labels
        return self

    def _tested_values(
        self,
        attribute: Attribute,
        labels: np.ndarray | None,
        weights: np.ndarray | None,
        is_monotone: bool,
    ) -> tuple[Sequence[Value], Sequence[Value], Sequence[Value]]:
        """Return a column's values, its thresholds and the values to test by ``=``."""
        if attribute.kind in ("boolean", "nominal"):
            names = attribute.sorted_values()
            return names, [], names if attribute.kind == "nominal" else []
        order, budget = attribute.values, self.max_thresholds
        if attribute.kind == "ordered" and len(order) <= budget + 1:
            return order, order[:-1], []

        values, by_class = distinct_numbers(attribute, labels, weights)
        counts = by_class.sum(axis=1)
        if self.refine and not is_monotone and not order:
            amounts, cuts, equals = cuts_and_codes(
                values, counts, budget, both=self.complements or attribute.n_gaps > 0
            )
        else:
            amounts, equals = slice(None), []
            cuts = thresholds(values, counts, budget, self.refine and not order)
        if labels is not None and len(values[amounts]) > budget + 1:
            cuts = sorted({*cuts, *edges(values[amounts], by_class[amounts], cuts)})
        if order:
            return order, [order[int(c)] for c in cuts], []
        few = values.tolist() if len(values) <= FEW_NUMBERS else []
        return few, cuts, equals

    def _literals(
        self,
        name: str,
        attribute: Attribute,
        cuts: Sequence[Value],
        equals: Sequence[Value],
    ) -> list[Condition]:
        # On a gap both sides of a test are false, so neither is the other's negation.
        both_sides = self.complements or attribute.n_gaps > 0
        literals = []
        if attribute.kind == "boolean":
            true = Condition(name)
            false = Condition(name, "=", False) if attribute.can_hold_gap else ~true
            literals = [false, true] if both_sides else [true]
        for cut in cuts:
            literals.append(Condition(name, "<=", cut))
            if both_sides:
                literals.append(Condition(name, ">", cut))
        literals += [Condition(name, "=", value) for value in equals]
        if self.missing and attribute.n_gaps and attribute.known.any():
            literals.append(Condition(name, "missing"))
        return literals

    def transform(self, X: Any) -> np.ndarray:
        """Return a Boolean matrix: a row for each of `X`, a column for each literal."""
        table = Table(X)
        check_size(table.n_rows, len(self.conditions_))
        names = self._names
        if len(table.names) < len(names) and not table.named:
            names = [name for name in names if name not in self.left_out_]
        header = Header((*names,), (*self._labels,), self._named and table.named)
        X = header.align(table, type(self).__name__)
        return condition_matrix(self.conditions_, X, self.orders_, self.domains_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the literals as they are printed in a rule.

        `input_features` names the columns of an array that was fitted, as a
        pipeline's earlier steps do.
        """
        given = self._names if input_features is None else [*map(str, input_features)]
        if len(given) != len(self._names):
            raise ValueError(
                "input_features should have length equal to number of features "
                f"({len(self._names)}), got {len(given)}."
            )
        if self._named and given != self._names:
            raise ValueError("input_features is not equal to feature_names_in_.")
        new = dict(zip(self._names, given, strict=True))
        literals = [replace(c, column=new[c.column]) for c in self.conditions_]
        return np.array([str(literal) for literal in literals], dtype=object)


def check_literals(encoder: Encoder) -> None:
    """Refuse to learn from a table that gave no literal."""
    if not encoder.conditions_:
        raise ValueError(
            "No column of X gives a literal, so there is nothing to learn from. Each "
            "is empty, constant or left out."
        )


def check_size(n_rows: int, n_literals: int) -> None:
    """Refuse a matrix past the limit, before its memory is taken."""
    if n_rows * n_literals > MAX_CELLS:
        raise ValueError(
            f"The table is too large: {n_rows:,} rows times {n_literals:,} or more "
            f"literals is past the limit of {MAX_CELLS:,}. Use a sample of the rows, "
            "fewer columns, or fewer values in the columns that have many."
        )
