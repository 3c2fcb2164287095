"""The one way to take a `random_state`."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import RandomState

N_SEEDS = 2**32


def is_seed(value: Any) -> bool:
    """Say whether `value` is a whole number that can seed any generator."""
    return isinstance(value, Integral) and 0 <= int(value) < N_SEEDS


def as_seed(random_state: Any, name: str = "random_state") -> int:
    """Return a whole number as it is, and draw a seed from a generator.

    None stands for NumPy's global generator, as in scikit-learn.
    """
    if is_seed(random_state):
        return int(random_state)
    if random_state is None or isinstance(random_state, RandomState):
        return int((random_state or np.random).randint(2**31 - 1))
    raise ValueError(
        f"{name} must be None, a whole number from 0 to 2**32 - 1 or a "
        f"numpy.random.RandomState, not {random_state!r}."
    )


def as_rng(random_state: Any, name: str = "random_state") -> RandomState:
    """Return a generator as it is, and make one from any seed that NumPy takes."""
    if isinstance(random_state, RandomState):
        return random_state
    try:
        return RandomState(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be None, a whole number from 0 to 2**32 - 1, a list of such "
            f"numbers or a numpy.random.RandomState, not {random_state!r}."
        ) from None
