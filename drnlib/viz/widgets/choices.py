"""What a reader chooses for a table: how its target is cut, and which columns count."""

import math
import re
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from drnlib.data import attributes
from drnlib.theory.rules import plain
from drnlib.viz.widgets import tables
from drnlib.viz.widgets.controls import Pick, SettingError
from drnlib.viz.widgets.tables import MAX_CLASSES, Table


def load(pick: Pick) -> Table:
    """Return a table with classes for its target, and without its left-out columns."""
    table = tables.load(pick.as_read())
    if cuts := cut_points(table, pick.cuts):
        table = cut(table, cuts)
    unusable = left_out(pick.as_read())
    dropped = [name for name in table.X if name in unusable or name in pick.without]
    X = {name: cells for name, cells in table.X.items() if name not in dropped}
    if not X:
        raise SettingError(
            "dataset",
            "Every column is left out, so there is nothing to learn from. See how the "
            "table was read, and put a column back or choose another target.",
        )
    source = f"\nX = X.drop(columns={dropped})" if dropped else ""
    return table._replace(X=X, source=table.source + source)


@lru_cache(maxsize=8)
def left_out(pick: Pick) -> dict[str, str]:
    """Return the columns that no learner would use, each with the reason."""
    table = tables.load(pick)
    return attributes.left_out(table.X, table.y)


def measurements(table: Table) -> list[Any]:
    """Return the target's numbers in order, or none if it has not three to cut."""
    counts = tables.classes(table.y)
    is_numeric = len(counts) > 2 and set(map(type, counts)) <= {int, float}
    return sorted(counts.elements()) if is_numeric else []


def cut_points(table: Table, text: str) -> list[Any]:
    """Return where to cut a target: as typed, or at the median of too many numbers."""
    numbers = measurements(table)
    if numbers and (words := re.findall(r"[^\s,;]+", text)):
        with suppress(ValueError):
            cuts = sorted({*map(float, words)})
            return [int(each) if each.is_integer() else each for each in cuts]
        raise SettingError(
            "dataset", "Cut the target at numbers, such as 2.5 or 40, 60."
        )
    if len(distinct := sorted(set(numbers))) <= MAX_CLASSES:
        return []
    return [min(numbers[(len(numbers) - 1) // 2], distinct[-2])]


def cut(table: Table, cuts: list[Any]) -> Table:
    """Return the table with ranges of its target as classes, in their order."""
    inner = (f"over {low}, up to {high}" for low, high in pairwise(cuts))
    labels = (f"up to {cuts[0]}", *inner, f"over {cuts[-1]}")
    numbers = np.array([*map(plain, table.y.tolist())], dtype=float)
    y = np.array(labels, dtype=object)[np.searchsorted(cuts, numbers)]
    y[np.isnan(numbers)] = None
    if empty := [label for label in labels if label not in y]:
        raise SettingError(
            "dataset",
            f"No row's target is {empty[0]}: it runs from {np.nanmin(numbers):g} to "
            f"{np.nanmax(numbers):g}. Cut it elsewhere.",
        )
    source = (
        f"\n\nfrom numpy import inf\nfrom pandas import cut\n\n"
        f"y = cut(y, {[-math.inf, *cuts, math.inf]}, labels={[*labels]})"
    )
    return table._replace(y=y, order=labels, source=table.source + source)


@lru_cache(maxsize=8)
def about(dataset: int | str | Pick) -> dict[str, Any]:
    """Say how a real table was read, what was chosen for it, and what else could be."""
    pick = Pick.of(dataset)
    if not (tables.is_file(pick.table) or pick.table in tables.KEPT):
        return {}
    table, unusable = tables.load(pick.as_read()), left_out(pick.as_read())
    columns = [
        [name, f"left out: it {unusable[name]}", "", ""]
        if name in unusable
        else about_column(pick, name, cells)
        for name, cells in table.X.items()
    ]
    said = {"rows": len(table.y), "columns": columns, **about_target(table, pick.cuts)}
    if isinstance(tables.KEPT.get(str(pick.table)), bytes):
        whole, warned = tables.read(str(pick.table), pick.options)
        target = tables.target_of(pick, whole)
        said |= {"targets": [*whole], "target": target, "notes": warned}
    return said


def about_target(table: Table, text: str) -> dict[str, Any]:
    """Return the classes with their rows, and the `cuts` if the target is numeric."""
    cuts: list[Any] | None = [] if measurements(table) else None
    with suppress(SettingError):  # the reader sees it, and needs the field to mend it
        if found := cut_points(table, text):
            table, cuts = cut(table, found), found
    counts = tables.classes(table.y)
    labels = ordered_classes(table) if len(counts) <= MAX_CLASSES else []
    sizes = [counts[label] for label in labels]
    return {"classes": [*map(str, labels)], "counts": sizes, "cuts": cuts}


def ordered_classes(table: Table) -> list[Any]:
    """Return the classes that occur, in their order."""
    found = tables.classes(table.y)
    if table.order:
        return [label for label in table.order if label in found]
    return sorted(found, key=lambda c: (isinstance(c, str), c))


def about_column(pick: Pick, name: str, cells: Any) -> list[Any]:
    """Return a column's name, kind and number of gaps, and the first cells of a file's.

    A notebook saves this, so it has no cell of a caller's table or a left-out column.
    """
    is_shown = tables.is_file(pick.table) and name not in pick.without
    first = map(plain, cells[:3] if is_shown else ())
    shown = ", ".join("?" if cell is None else f"{cell!s:.30}" for cell in first)
    attribute = attributes.describe(name, cells)
    kind: str = attribute.kind
    if kind in ("nominal", "ordered"):
        kind += f", {len(attribute.sorted_values())} values"
    return [name, kind, attribute.n_gaps, shown]
