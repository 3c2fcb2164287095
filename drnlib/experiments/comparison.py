"""Any classifiers on any datasets, on the same folds."""

from __future__ import annotations

import os
import random
import sys
import threading
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import StratifiedKFold, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from tqdm import tqdm

from drnlib.experiments.cache import Cache
from drnlib.experiments.fingerprint import environment, fingerprint

Scorer = Callable[[Any, Any, Any], Any]
LABELS = ["dataset", "learner", "seed", "fold"]
_GENERATORS = threading.RLock()
# Fingerprints that are known to describe the code that this process has loaded.
_LOADED: set[str | None] = {None}


class Fold(NamedTuple):
    """A dataset and its training and test rows; none if it came already split."""

    data: tuple[Any, ...]
    rows: tuple[np.ndarray, np.ndarray] | None

    def split(self) -> tuple[Any, ...]:
        """X_train, X_test, y_train, y_test."""
        if self.rows is None:
            return self.data
        return tuple(_safe_indexing(part, i) for part in self.data for i in self.rows)


class Fit(NamedTuple):
    """One learner with one seed on one fold: the unit of work and of the cache."""

    labels: tuple[Hashable, Hashable, int, int]
    learner: Any
    fingerprint: str | None
    seeded: list[str]
    fold: Fold
    key: str | None


def compare(
    learners: Mapping[Any, Any],
    datasets: Mapping[Any, tuple[Any, ...]],
    *,
    seeds: Iterable[int] | Mapping[Any, Iterable[int]] | None = None,
    scoring: str | Scorer | Iterable[str] | Mapping[str, str | Scorer] = "accuracy",
    cv: Any = 2,
    n_jobs: int | None = -1,
    cache: bool | str | os.PathLike[str] = True,
    progress: bool | str = True,
) -> pd.DataFrame:
    """Cross-validate every learner on every dataset, with every seed.

    The figures do not depend on `n_jobs`, on joblib's backend, or on whether the run
    was stopped and started again.

    Parameters
    ----------
    learners : dict
        Names to classifiers, which need ``fit`` and ``predict``. They are copied.
    datasets : dict
        Names to ``(X, y)``, or to ``(X_train, X_test, y_train, y_test)``.
    seeds : iterable of int, or dict from a dataset's name to such, optional
        Each in turn becomes the learners' ``random_state``, in pipelines too. The
        folds stay the same. By default a learner keeps its own, or gets 0.
    scoring : str, callable, list or dict, default="accuracy"
        As in scikit-learn's ``cross_validate``. There is one more name,
        ``"conditions"``: the size of the learner's ``theory_``, if it has one. `Cart`
        counts one for each split, which is less than its tree takes as rules.
    cv : int or splitter, default=2
        A number ``k`` means ``StratifiedKFold(k, shuffle=True, random_state=0)``.
    n_jobs : int, default=-1
        The number of worker processes; -1 is one for each core.
    cache : bool or path, default=True
        Keep each finished fit's scores, in this folder, the one that ``DRNLIB_CACHE``
        names, or the user's cache. They are used again only if the data, the
        parameters, the learner's code and the installed libraries are all the same.
        Pass False for a learner that reads files of its own, or for timing.
    progress : bool or str, default=True
        Show a progress bar; a string is its title.

    Returns
    -------
    DataFrame
        A row for each ``dataset``, ``learner``, ``seed`` and ``fold``, and a column
        for each score.

    Examples
    --------
    >>> from drnlib import Cart, datasets, experiments
    >>> experiments.compare(
    ...     {"tree": Cart()}, {"d19": datasets.artificial(19)}, n_jobs=1, cache=False
    ... )
      dataset learner  seed  fold  accuracy
    0     d19    tree     0     0       1.0
    1     d19    tree     0     1       1.0
    """
    _check_names(learners, "learners", '{"tree": Cart()}')
    _check_names(datasets, "datasets", '{"mine": (X, y)}')
    scorers = _scorers(scoring)
    with closing(Cache(cache)) as kept:
        fits = list(_plan(learners, datasets, seeds, scorers, cv, keyed=bool(kept)))
        outcomes = [kept.get(fit.key) for fit in fits]
        todo = [i for i, outcome in enumerate(outcomes) if outcome is None]
        with tqdm(
            desc=progress if isinstance(progress, str) else None,
            total=len(fits),
            initial=len(fits) - len(todo),
            unit="fit",
            disable=not progress,
            leave=False,
            mininterval=0.1 if sys.stderr.isatty() else 1,
        ) as bar:
            run = joblib.Parallel(n_jobs, return_as="generator_unordered")
            work = (joblib.delayed(_run)(i, fits[i], scorers) for i in todo)
            for i, outcome in run(work) if todo else ():
                outcomes[i] = outcome or _run_here(fits[i], scorers)
                kept.put(fits[i].key, outcomes[i])
                bar.update()
    rows = []
    messages: dict[str, Fit] = {}
    for fit, (scores, said) in zip(fits, outcomes, strict=True):
        rows.append([*fit.labels, *(scores[name] for name in scorers)])
        for message in said:
            messages.setdefault(message, fit)
    for message, fit in messages.items():
        warnings.warn(f"{_describe(fit)}: {message}", stacklevel=2)
    return pd.DataFrame(rows, columns=[*LABELS, *scorers])


def _plan(
    learners: Mapping[Any, Any],
    datasets: Mapping[Any, tuple[Any, ...]],
    seeds: Any,
    scorers: dict[str, Scorer],
    cv: Any,
    keyed: bool,
) -> Iterator[Fit]:
    """Every fit, in the order of the result's rows."""
    blanks = {name: _blank(name, learner) for name, learner in learners.items()}
    code = {name: _fingerprint(name, blanks[name], scorers, keyed) for name in blanks}
    _LOADED.update(code.values())
    setting = environment() if keyed else None
    if seeds is not None and not isinstance(seeds, Mapping):
        seeds = dict.fromkeys(datasets, _check_seeds(seeds))
    if isinstance(cv, Integral):
        cv = StratifiedKFold(cv, shuffle=True, random_state=0)
    cv = check_cv(cv)
    for dataset, data in datasets.items():
        folds = _folds(dataset, data, cv)
        digests = [joblib.hash((setting, fold)) if keyed else None for fold in folds]
        given = None if seeds is None else _check_seeds(seeds.get(dataset, ()))
        for name, blank in blanks.items():
            own = _random_states(blank)
            fixed = [int(s) for s in own.values() if isinstance(s, Integral)]
            seeded = [p for p in own if given or own[p] is None]
            for seed, i in product(given or fixed[:1] or [0], range(len(folds))):
                key = code[name] and f"{code[name]} {digests[i]} {seed} {bool(given)}"
                labels = dataset, name, seed, i
                yield Fit(labels, blank, code[name], seeded, folds[i], key)


def _run(index: int, fit: Fit, scorers: dict[str, Scorer]) -> tuple[int, Any]:
    """Fit and score. Warnings are handed back, as a worker's would go unseen."""
    if fit.fingerprint not in _LOADED:
        # A worker imports modules by itself, and keeps them from one call to the next.
        if fingerprint((fit.learner, scorers)) != fit.fingerprint:
            return index, None
        _LOADED.add(fit.fingerprint)
    X_train, X_test, y_train, y_test = fit.fold.split()
    model = clone(fit.learner, safe=False)
    if fit.seeded:
        model.set_params(**dict.fromkeys(fit.seeded, fit.labels[2]))
    with _seeded(fit.labels[2]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            model.fit(X_train, y_train)
            scores = {
                name: np.asarray(scorer(model, X_test, y_test), float).tolist()
                for name, scorer in scorers.items()
            }
        except Exception as error:
            error.add_note(f"This happened in {_describe(fit)}.")
            raise
    return index, (scores, [str(warning.message) for warning in caught])


def _run_here(fit: Fit, scorers: dict[str, Scorer]) -> Any:
    warnings.warn(
        f"The workers have another version of the code of {fit.labels[1]!r}, so it "
        "runs in this process. If you have edited a module, restart Python.",
        stacklevel=3,
    )
    return _run(0, fit, scorers)[1]


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed the global generators, which some learners use, for one fit at a time."""
    with _GENERATORS:
        python, numpy = random.getstate(), np.random.get_state()
        random.seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


def _describe(fit: Fit) -> str:
    return "{1!r} on {0!r} (seed {2}, fold {3})".format(*fit.labels)


def _fingerprint(
    name: Hashable, learner: Any, scorers: dict[str, Scorer], keyed: bool
) -> str | None:
    try:
        return fingerprint((learner, scorers))
    except (TypeError, ValueError, OSError) as error:
        if keyed:
            warnings.warn(
                f"The scores of {name!r} are not cached, since there is no telling "
                f"whether it has changed ({error}). Pass cache=False to silence this.",
                stacklevel=4,
            )
        return None


def _random_states(learner: Any) -> dict[str, Any]:
    parameters = learner.get_params() if hasattr(learner, "get_params") else {}
    return {p: v for p, v in parameters.items() if p.split("__")[-1] == "random_state"}


def _blank(name: Hashable, learner: Any) -> Any:
    if isinstance(learner, type) or not hasattr(learner, "fit"):
        raise TypeError(
            f"The learner {name!r} must be a classifier with fit and predict, such as "
            f"Cart() with its brackets, but is {learner!r}."
        )
    return clone(learner, safe=False)


def _folds(name: Hashable, data: Any, cv: Any) -> list[Fold]:
    if not isinstance(data, tuple | list) or len(data) not in (2, 4):
        raise TypeError(
            f"The dataset {name!r} must be (X, y), or already split: "
            "(X_train, X_test, y_train, y_test)."
        )
    if len(data) == 4:
        return [Fold(tuple(data), None)]
    try:
        if pd.isna(np.asarray(data[1])).any():
            raise ValueError("some rows have no class; drop them first")
        return [Fold(tuple(data), rows) for rows in cv.split(*data)]
    except ValueError as error:
        raise ValueError(f"Cannot cut {name!r} into folds: {error}") from error


def _check_names(things: Any, argument: str, example: str) -> None:
    if not isinstance(things, Mapping):
        raise TypeError(f"{argument} must be a dict with names, such as {example}.")
    if not things:
        raise ValueError(f"{argument} is empty: give at least one, such as {example}.")


def _check_seeds(seeds: Any) -> list[int]:
    found = list(seeds) if isinstance(seeds, Iterable) else []
    if not found or not all(
        isinstance(s, Integral) and 0 <= int(s) < 2**32 for s in found
    ):
        raise ValueError(
            "seeds must list, for every dataset, whole numbers from 0 to 2**32 - 1, "
            f"such as range(5); got {seeds!r}."
        )
    return list(dict.fromkeys(map(int, found)))


def _scorers(scoring: Any) -> dict[str, Scorer]:
    if callable(scoring):
        scoring = {"score": scoring}
    if not isinstance(scoring, Mapping):
        names = [scoring] if isinstance(scoring, str) else scoring or []
        scoring = {name: name for name in names}
    if not scoring or set(scoring) & set(LABELS):
        raise ValueError(
            f"scoring needs at least one score, not named any of {LABELS}."
        )
    own = {"accuracy": _accuracy, "conditions": _conditions}
    for score in scoring.values():
        if not callable(score) and score not in [*own, *get_scorer_names()]:
            raise ValueError(
                f"There is no score {score!r}. Use 'conditions', a name from "
                "sklearn.metrics.get_scorer_names(), or a function (model, X, y)."
            )
    return {
        name: score if callable(score) else own.get(score) or get_scorer(score)
        for name, score in scoring.items()
    }


def _accuracy(model: Any, X: Any, y: Any) -> float:
    # scikit-learn's scorer refuses a classifier that has only fit and predict.
    predicted, true = np.ravel(model.predict(X)), np.ravel(y)
    if predicted.shape != true.shape:
        raise ValueError(f"predict gave {predicted.size} classes for {true.size} rows.")
    return float(np.mean(predicted == true))


def _conditions(model: Any, X: Any, y: Any) -> float:
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline):
        return _conditions(model[-1], X, y)
    if hasattr(model, "n_splits_"):
        return model.n_splits_
    return model.theory_.n_conditions if hasattr(model, "theory_") else np.nan
