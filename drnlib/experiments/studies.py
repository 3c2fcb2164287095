"""An experiment as a list of comparisons, of which any part can be run alone."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from drnlib.experiments.comparison import compare

Loader = Callable[[], tuple[Any, ...]]
Selection = Mapping[str, Any] | None


@dataclass(frozen=True)
class Study:
    """One call of `compare`. Its datasets load only if they are selected.

    `labels` become the first columns of its rows. `seeds` gives a dataset's seeds
    from its name.
    """

    learners: Mapping[str, Any]
    datasets: Mapping[Any, Loader]
    labels: Mapping[str, str] = field(default_factory=dict)
    seeds: Callable[[Any], Iterable[int]] = lambda dataset: [0]


def run_folds(
    studies: Iterable[Study], only: Selection = None, **options: Any
) -> pd.DataFrame:
    """Run the selected part of each study: a row for each fold.

    `only` maps a column to the value, or the values, to keep. Other keywords go to
    `compare`.
    """
    studies = list(studies)
    wanted = _selection(studies, only or {})

    def keep(column: str, values: Iterable[Any]) -> list[Any]:
        return [v for v in values if column not in wanted or str(v) in wanted[column]]

    progress, parts = options.pop("progress", True), []
    for number, study in enumerate(studies, start=1):
        seeds = {
            d: keep("seed", study.seeds(d)) for d in keep("dataset", study.datasets)
        }
        learners = {n: study.learners[n] for n in keep("learner", study.learners)}
        chosen = all(keep(column, [value]) for column, value in study.labels.items())
        if not (chosen and learners and any(seeds.values())):
            continue
        data = {name: study.datasets[name]() for name in seeds if seeds[name]}
        title = " ".join([f"{number}/{len(studies)}", *study.labels.values()])
        with warnings.catch_warnings():
            # A failed network is a result here, and counts as it is.
            warnings.filterwarnings("ignore", ".*(single|one) class", UserWarning)
            rows = compare(
                learners, data, seeds=seeds, progress=progress and title, **options
            )
        parts.append(rows.assign(**study.labels)[[*study.labels, *rows]])
    if not parts:
        raise ValueError(f"No row of this experiment has all of {only}.")
    return pd.concat(parts, ignore_index=True)


def run_studies(
    studies: Iterable[Study], only: Selection = None, **options: Any
) -> pd.DataFrame:
    """As `run_folds`, with the scores averaged over the folds."""
    folds = run_folds(studies, only, **options)
    labels = list(folds.columns[: folds.columns.get_loc("fold")])
    means = folds.drop(columns="fold").groupby(labels, sort=False).mean()
    return means.reset_index()


def _selection(studies: list[Study], only: Mapping[str, Any]) -> dict[str, set[str]]:
    """The selected values as text, so that the command line can name them."""
    known: dict[str, dict[str, None]] = {}
    for study in studies:
        seeds = [seed for name in study.datasets for seed in study.seeds(name)]
        columns: dict[str, list[Any]] = {c: [v] for c, v in study.labels.items()}
        columns.update(dataset=[*study.datasets], learner=[*study.learners], seed=seeds)
        for column, values in columns.items():
            known.setdefault(column, {}).update(dict.fromkeys(map(str, values)))
    wanted = {}
    for column, values in only.items():
        if column not in known:
            raise ValueError(
                f"Cannot select by {column!r}, only by {', '.join(known)}."
            )
        several = isinstance(values, Iterable) and not isinstance(values, str)
        wanted[column] = set(map(str, values if several else [values]))
        for value in sorted(wanted[column] - set(known[column])):
            choices = ", ".join(list(known[column])[:30])
            raise ValueError(f"There is no {column} {value!r}. Try one of: {choices}.")
    return wanted
