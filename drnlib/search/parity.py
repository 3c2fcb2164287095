"""Finding wide parity, which gives a local search nothing to follow.

Parity is a linear equation modulo 2, so Gaussian elimination solves it from a few
more rows than there are literals. With noise, some samples of rows are still clean.
"""

from collections.abc import Sequence

import numpy as np

from drnlib.search import tuning
from drnlib.search.circuit import NEGATED, Builder, Circuit


def solve(B: np.ndarray, y: np.ndarray) -> list[int] | None:
    """Return columns whose exclusive or is `y` or its negation, if there are any."""
    columns = np.packbits(np.vstack([np.ones_like(y), B.T, y]), axis=1)
    pivots: dict[int, tuple[int, int]] = {}
    for j, column in enumerate(columns):
        rows, made_of = int.from_bytes(column.tobytes()), 1 << j
        while (pivot := pivots.get(rows.bit_length())) is not None:
            rows, made_of = rows ^ pivot[0], made_of ^ pivot[1]
        if rows:
            pivots[rows.bit_length()] = rows, made_of
    return None if rows else [j for j in range(B.shape[1]) if made_of >> (j + 1) & 1]


def has_hint(B: np.ndarray, y: np.ndarray) -> bool:
    """Say whether one literal tells much about the class, as none does in a parity."""
    shares = B.mean(axis=0)
    covariance = np.abs(B[y].sum(axis=0) / len(y) - shares * y.mean())
    spread = np.sqrt(shares * (1 - shares) * y.var())
    return bool((covariance > tuning.PARITY_HINT * spread + 1e-9).any())


def find_parity(
    B: np.ndarray, y: np.ndarray, classes: Sequence[int], rng: np.random.Generator
) -> Circuit | None:
    """Return a tree of exclusive ors that explains three quarters of two classes."""
    n_rows, n_literals = B.shape
    n_needed = n_literals + tuning.SPARE_ROWS
    if n_literals > tuning.PARITY_LITERALS or n_rows < n_needed:
        return None
    target = y == classes[0]
    for attempt in range(
        np.clip(tuning.PARITY_WORK // n_literals**2, 1, tuning.PARITY_TRIES)
    ):
        if attempt == 1 and has_hint(B, target):
            break
        sample = rng.choice(n_rows, n_needed, replace=False)
        terms = solve(B[sample], target[sample])
        if terms is None or not 3 <= len(terms) <= tuning.PARITY_TERMS:
            continue
        agreement = np.mean(np.logical_xor.reduce(B[:, terms], axis=1) == target)
        if abs(agreement - 0.5) > 0.25:
            builder, inputs = Builder(n_literals), [2 * term for term in terms]
            inputs[0] ^= int(agreement < 0.5)
            while True:
                a, b, *inputs = inputs
                rules = [
                    builder.all_of(x) for x in ([a, b ^ NEGATED], [a ^ NEGATED, b])
                ]
                if not inputs:
                    return builder.finish([rules], classes)
                inputs.append(builder.any_of(rules))
    return None
