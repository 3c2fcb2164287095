"""All that the pickles of earlier releases need."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from drnlib.theory import Theory
from drnlib.theory.columns import Domain
from drnlib.theory.matching import Header


def migrated(state: dict[str, Any]) -> dict[str, Any]:
    """Return the pickled state of a learner or of `Literals` in today's form.

    A parameter that it lacks has its default, as an attribute of the class.
    """
    state = dict(state)
    if "conditions_" in state:
        state = {"domains_": {}, "_labels": state["_names"]} | state
    if "_columns" in state:
        names = tuple(map(str, state.pop("_columns")))
        labels = state.pop("_column_labels", None)
        labels = names if labels is None else tuple(map(str, labels))
        state["_header"] = Header(names, labels, state.pop("_by_name"))
        state.setdefault("_path", None)
    if "_shares" in state:
        state.setdefault("_shares_theory", state.get("theory_"))
    if (names := state.pop("_without_gaps", None)) and "theory_" in state:
        state["theory_"] = warning_of_gaps(state["theory_"], names)
    return state


def warning_of_gaps(theory: Theory, columns: frozenset[str]) -> Theory:
    """Let a theory know which columns had no gap. Their values were not kept."""
    domains = dict.fromkeys(columns, Domain("numeric", gaps=False))
    return Theory(theory.rules, theory.orders, theory.odds, domains)


class NeedsShares:
    """A method that a learner from a pickle of the first release may not have.

    Ensembles ask ``hasattr`` before they call it, so the look-up itself must fail.
    """

    def __init__(self, method: Callable[..., np.ndarray]) -> None:
        self.method = method

    def __get__(self, model: Any, owner: type) -> Callable[..., np.ndarray]:
        if hasattr(model, "theory_") and not hasattr(model, "_shares"):
            raise NotFittedError(
                f"This {owner.__name__} was fitted by an earlier version of drnlib, "
                "which kept no probabilities. To get them, fit again."
            )
        return self.method.__get__(model, owner)
