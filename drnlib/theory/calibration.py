"""Fitting a theory's chances to labelled rows, with its rules and points fixed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drnlib.theory import evaluate, report
from drnlib.theory.record import Record
from drnlib.theory.rules import Class, Cutoff, Highest, Odds, Rule, Value

Floats = NDArray[np.float64]
# Keeps the fit finite where a score parts the classes, or a class has no rows.
_RIDGE = 1e-4


def calibrate(record: Record, X: Any, y: Any) -> Record:
    """Return the record with new odds, or else new chances on its class rules."""
    if record.output:
        ending = [Rule(Class(True), (record.output,)), Rule(Class(False))]
        record = record.with_rules([*record.rules, *ending])
    labels, codes = report.class_codes(record, X, y)
    present = {labels[code] for code in np.unique(codes)}
    if None in present or not present:
        raise ValueError("y needs a class in every row. Leave out those without.")
    if len(labels) > len(record.classes) and not present.issuperset(record.classes):
        raise ValueError(
            f"y has the class {labels[-1]!r}, and the theory has {record.classes}. "
            "Pass labels that are spelt like the theory's."
        )
    odds = record.odds or (() if record.has_chances else _implied_odds(record))
    if any(each.slope for each in odds):
        return _with_odds(record, odds, X, labels, codes)
    return _with_shares(record, X, labels, codes)


def fit_odds(totals: Floats, targets: Floats, weights: Floats) -> tuple[float, Floats]:
    """Fit ``P(k) = softmax(slope * totals[k] + intercepts[k])`` by Newton's method.

    `totals` and `targets` have a line for each class and a column for each row, and
    the targets may be chances. Returns the slope and the intercepts, of which the
    first is 0.
    """
    means = np.average(totals, axis=1, weights=weights)
    centred = totals - means[:, None]
    scale = np.abs(centred).max() or 1.0
    Z = centred / scale

    def log_chances(theta: Floats) -> Floats:
        logits = theta[0] * Z + theta[1:, None]
        return logits - np.logaddexp.reduce(logits, axis=0)

    def loss(theta: Floats) -> float:
        log_likelihood = (targets * log_chances(theta)).sum(axis=0) @ weights
        return float(_RIDGE / 2 * theta @ theta - log_likelihood)

    theta = np.zeros(1 + len(totals))
    for _ in range(100):
        P = np.exp(log_chances(theta))
        errors, spread = (P - targets) * weights, Z - (P * Z).sum(axis=0)
        gradient = np.append((errors * Z).sum(), errors.sum(axis=1)) + _RIDGE * theta
        hessian = _RIDGE * np.eye(len(theta))
        hessian[0, 0] += (P * spread**2).sum(axis=0) @ weights
        hessian[0, 1:] = hessian[1:, 0] = (P * spread) @ weights
        hessian[1:, 1:] += np.diag(P @ weights) - (P * weights) @ P.T
        step, before = np.linalg.solve(hessian, gradient), loss(theta)
        while loss(theta - step) > before:
            step /= 2
        theta -= step
        if gradient @ step < 1e-9:
            break
    slope = float(theta[0] / scale)
    intercepts = theta[1:] - slope * means
    return slope, intercepts - intercepts[0]


def _implied_odds(record: Record) -> list[Odds]:
    """Return the form of odds that the class rules suggest, if they only test scores.

    A score for each class gives the softmax. One score whose cut-offs put the classes
    in an order gives adjacent-category odds, ``exp(rank * slope * score + b)``, which
    for two classes is the logistic function.
    """
    *rules, default = record.decisions
    if not rules or any(len(rule.body) != 1 for rule in rules):
        return []
    tests: list[Any] = [rule.body[0] for rule in rules]
    labels = [record.label(rule) for rule in (*rules, default)]
    if all(isinstance(test, Highest) and not test.negated for test in tests):
        names = [*dict.fromkeys([*(test.name for test in tests), *record.scores])]
        if len(names) == len(set(labels)) == len(labels):
            return [Odds(c, name, 1) for c, name in zip(labels, names, strict=True)]
    if not all(isinstance(t, Cutoff) and t.name == tests[0].name for t in tests):
        return []

    def class_at(total: int) -> Value:
        holds = [(total > test.value) != test.negated for test in tests]
        return labels[[*holds, True].index(True)]

    totals = sorted(test.value + above for test in tests for above in (0, 1))
    ranked = [label for label, _ in groupby(map(class_at, totals))]
    if len(set(ranked)) < len(ranked):
        return []
    base = ranked.index(labels[-1]) if labels[-1] in ranked else 0
    ranks = enumerate(ranked, start=-base)
    return [Odds(label, tests[0].name, rank) for rank, label in ranks if rank]


def _with_odds(
    record: Record, form: Sequence[Odds], X: Any, labels: list[Any], codes: Any
) -> Record:
    """Fit each class's intercept, and one factor for all slopes (Platt scaling)."""
    own = {record.place(odds.label): odds for odds in form}
    lines = [own.get(k, Odds(label)) for k, label in enumerate(labels)]
    unit = min(abs(odds.slope) for odds in form if odds.slope)
    scores: dict[Any, Any] = evaluate.scores(record, X)
    scores[None] = np.zeros(len(codes))
    totals = np.array([odds.slope / unit * scores[odds.score] for odds in lines])
    # Each class gives about one row to the others, so that no chance is certain.
    doubt = 1 / (np.bincount(codes)[codes] + 2)
    is_own = np.arange(len(labels))[:, None] == codes
    targets = np.where(is_own, 1 - doubt, doubt / max(1, len(labels) - 1))
    exact, intercepts = fit_odds(totals, targets, np.ones(len(codes)))
    slope = float(f"{exact:.4g}")
    intercepts += (exact - slope) * totals.mean(axis=1)
    # A class without a line has odds of 1.
    bare = [k for k in range(len(record.classes)) if k not in own][:1]
    intercepts -= intercepts[bare[0] if bare else 0]
    odds = [
        Odds(o.label, o.score, float(f"{o.slope / unit * slope:.6g}"), round(b, 4))
        for k, (o, b) in enumerate(zip(lines, intercepts, strict=True))
        if k not in bare
    ]
    return record.with_rules(record.rules, odds)


def _with_shares(record: Record, X: Any, labels: list[Any], codes: Any) -> Record:
    """Give each class rule the shares among its rows, smoothed by two more rows."""
    counts = np.full((len(record.rules), len(labels)), 2 / len(labels))
    np.add.at(counts, (evaluate.deciding_rule(record, X), codes), 1)
    shares = np.maximum(counts / counts.sum(axis=1, keepdims=True), 1e-4).round(4)
    rules = list(record.rules)
    for index in record.deciding:
        chances = tuple(zip(labels, shares[index], strict=True))
        rules[index] = replace(rules[index], chances=chances)
    return record.with_rules(rules, odds=())
