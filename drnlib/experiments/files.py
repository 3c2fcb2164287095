"""Results as CSV files: the book's stored runs, and the figures of others."""

from __future__ import annotations

import os
from pathlib import Path

import pandas as pd

_HERE = Path(__file__).resolve().parent
BOOK = _HERE.parents[1] / "book"
_TEXT = ["variant", "concepts", "protocol", "suite", "classes", "learner", "layers"]
_KEYS = [*_TEXT, "dataset", "seed", "batch", "part", "measure"]


def stored(name: str) -> pd.DataFrame:
    """The book's stored result of an experiment that is long or needs downloads.

    The files come with the library. ``make results`` writes them again.

    Parameters
    ----------
    name : str
        ``"table2"``, ``"grid"``, ``"replication"``, ``"benchmark"``, ``"ideas"`` or
        ``"speed"``.

    Examples
    --------
    >>> from drnlib import experiments
    >>> list(experiments.stored("grid").columns)
    ['dataset', 'learner', 'seed', 'accuracy', 'layers', 'l', 'p']
    """
    # A wheel carries a copy of the book's folder.
    packaged = _HERE / "results"
    return _read(packaged if packaged.is_dir() else BOOK / "results", name)


def quoted(name: str) -> pd.DataFrame:
    """Figures that drnlib did not compute, with a row for each dataset and learner.

    Parameters
    ----------
    name : {"table1", "table2", "jrip"}
        The two tables of Beck and Fürnkranz, *Beyond DNF: First Steps towards Deep
        Rule Learning* (ITAT 2021, CC BY 4.0); or JRip, the RIPPER of Weka, as measured
        with Weka's defaults on the suites and folds of `benchmark`.

    Examples
    --------
    >>> from drnlib import experiments
    >>> experiments.quoted("table1").head(1)
       dataset  positive_share  learner  accuracy
    0        5          0.4453  DRNC(5)     0.958
    """
    table = _read(_HERE / "quoted", name)
    if "learner" in table:
        return table
    labels = ["dataset", "positive_share"]
    return table.melt(labels, var_name="learner", value_name="accuracy")


def write(results: pd.DataFrame, path: Path, update: bool = False) -> None:
    """Write a CSV file whole or not at all.

    With `update`, rows of the file that `results` does not replace stay in place.
    """
    # Ten decimals hold a share of 1,024 rows exactly, so that ties stay ties.
    text = results.round(10).astype(object).where(results.notna(), "").astype(str)
    if update and path.exists():
        old = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8")
        if list(old) != list(text):
            raise ValueError(
                f"Cannot update {path}: its columns are {list(old)}, not {list(text)}. "
                "Name another file."
            )
        keys = [column for column in text if column in _KEYS]
        text = pd.concat([old, text]).groupby(keys, sort=False).last().reset_index()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        text[list(results)].to_csv(draft, index=False, lineterminator="\n")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read(folder: Path, name: str) -> pd.DataFrame:
    names = sorted(path.stem for path in folder.glob("*.csv"))
    if name not in names:
        raise ValueError(f"There are no figures named {name!r}. Choose from {names}.")
    return pd.read_csv(folder / f"{name}.csv", dtype=dict.fromkeys(_TEXT, str))
