"""Figures of experimental results."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from drnlib.viz import palette, style


def draw_path(path: pd.DataFrame, held_out: ArrayLike | None = None) -> style.Figure:
    """Draw accuracy against size, for the theories of one fit.

    Training accuracy flatters, and the more so the larger the theory. Choose a size
    by accuracy on rows that the fit did not see.

    Parameters
    ----------
    path : DataFrame
        A fitted model's ``path_``, with the columns ``conditions`` and ``accuracy``.
    held_out : list of float, or dict, optional
        Accuracies on other rows: one for each row of `path`, or a dict from numbers
        of conditions to accuracies. A Series is taken as a list.

    Examples
    --------
    >>> path = pd.DataFrame({"conditions": [0, 2, 7], "accuracy": [0.55, 0.8, 0.9]})
    >>> fig = draw_path(path, held_out=[0.54, 0.78, 0.74])
    """
    if not {"conditions", "accuracy"} <= set(getattr(path, "columns", ())):
        raise ValueError("path needs the columns conditions and accuracy: model.path_.")
    curves = {"training accuracy": pd.Series([*path["accuracy"]], path["conditions"])}
    if isinstance(held_out, Mapping):
        curves["held-out accuracy"] = pd.Series(held_out)
    elif held_out is not None:
        if np.shape(held_out) != (len(path),):
            raise ValueError(
                f"held_out needs {len(path)} accuracies, one for each size."
            )
        curves["held-out accuracy"] = pd.Series(np.array(held_out), path["conditions"])
    fig, ax = style.subplots(height=2.9)
    for i, (name, curve) in enumerate(curves.items()):
        # A limit between two sizes gives the smaller theory, hence the steps.
        look = style.series(i) | {"drawstyle": "steps-post", "markersize": 4.5}
        ax.plot(curve.sort_index(), label=name, **look)
    ax.set(xlabel="conditions", ylabel="training accuracy")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    if held_out is not None:
        ax.set_ylabel("accuracy")
        ax.legend(loc="best", frameon=False)
    return fig


def draw_critical_distance(ranks: pd.Series, distance: float) -> style.Figure:
    """Draw mean ranks, with a bar under each group that does not differ significantly.

    Parameters
    ----------
    ranks : Series
        From `experiments.mean_ranks`.
    distance : float
        From `experiments.critical_distance`.

    Examples
    --------
    >>> from drnlib import experiments
    >>> results = experiments.quoted("table1")
    >>> fig = draw_critical_distance(
    ...     experiments.mean_ranks(results), experiments.critical_distance(results)
    ... )
    """
    ranks = ranks.sort_values(kind="stable")
    k, values = len(ranks), ranks.to_numpy()
    reach = np.searchsorted(values, values + distance) - 1
    groups = [
        (values[first], values[last])
        for first, last in enumerate(reach)
        if last > first and (first == 0 or last > reach[first - 1])
    ]
    top = 0.5 * len(groups) + 1
    bottom = top + (k + 1) // 2 - 0.5
    fig, ax = style.subplots(height=1.2 + 0.3 * bottom)
    right = max(k, 1 + distance)
    for i, (name, rank) in enumerate(ranks.items()):
        # The better half is named on the left, so that no lines cross.
        left = i < (k + 1) // 2
        edge, level = (1, top + i) if left else (right, top + k - 1 - i)
        ax.plot([rank, rank, edge], [0, level, level], "-", color=palette.GREY, lw=1)
        ax.annotate(
            f"{style.plain(name, 20)}, {rank:.3f}",
            (edge, level),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
        )
    bar = {"color": palette.BLUE, "lw": 4, "ls": "-", "marker": "o", "ms": 5}
    for i, group in enumerate(groups, start=1):
        ax.plot(group, [0.5 * i] * 2, **bar, gid="group")
    ax.plot([1, 1 + distance], [-1.5] * 2, "|-", color=palette.INK)
    ax.text(1, -1.8, f"critical distance {distance:.3f}")
    margin = 0.02 * right
    ax.set(xlim=(1 - margin, right + margin), ylim=(bottom, -2.5), yticks=[])
    ax.set(xticks=range(1, k + 1, 1 + k // 12), xlabel="mean rank (1 is best)")
    ax.xaxis.tick_top()
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set(visible=True, position=("data", 0))
    return fig


def draw_differences(
    tests: Mapping[str, Mapping[str, pd.Series]], label: str = "difference"
) -> style.Figure:
    """Draw mean differences in percentage points, with their confidence intervals.

    Parameters
    ----------
    tests : dict of dicts
        ``tests[series][row]`` is a result of `experiments.paired`. Several series get
        a legend.
    label : str
        What the differences are of.

    Examples
    --------
    >>> from drnlib import experiments
    >>> test = experiments.paired(experiments.quoted("table1"), "DRNC(5)", "RNC")
    >>> fig = draw_differences({"DRNC(5)": {"Table 1": test}}, "lead over RNC")
    """
    rows = list(dict.fromkeys(row for series in tests.values() for row in series))
    fig, ax = style.subplots(height=1.2 + len(rows) * (0.15 + 0.14 * len(tests)))
    for i, (name, series) in enumerate(tests.items()):
        table = 100 * pd.DataFrame(series).T
        shift = 0.7 * (i - (len(tests) - 1) / 2) / len(tests)
        levels = [rows.index(row) + shift for row in series]
        look = style.series(i) | {"linestyle": "none"}
        ax.hlines(levels, table["low"], table["high"], look["color"], "solid")
        ax.plot(table["difference"], levels, label=style.plain(name), **look)
    ax.axvline(0, color=palette.INK, linewidth=0.8, linestyle="-")
    ax.set_yticks(range(len(rows)), [style.plain(row) for row in rows])
    ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel=f"{style.plain(label)} (points)")
    ax.grid(False)
    ax.grid(axis="x", color=palette.FAINT, linewidth=0.6)
    if len(tests) > 1:
        style.band_rows(ax, len(rows))
        fig.legend(loc="outside upper center", ncols=len(tests), frameon=False)
    return fig


def draw_grid(table: pd.DataFrame, limits: tuple[float, float]) -> style.Figure:
    """Draw a table of accuracies as shaded cells, with the best in bold.

    The shades run between the two `limits`. The names of the index and the columns
    label the axes.

    Examples
    --------
    >>> fig = draw_grid(pd.DataFrame([[0.8, 0.9], [0.7, 0.95]]), (0.7, 1))
    """
    fig, ax = style.subplots(height=0.9 + 0.33 * len(table))
    values = table.to_numpy()
    # Shades stay light enough for one colour of text.
    ax.imshow(
        np.interp(values, limits, (0, 0.5)), "Blues", vmin=0, vmax=1, aspect="auto"
    )
    for (row, column), value in np.ndenumerate(values):
        weight = "bold" if value == np.nanmax(values) else "normal"
        text = f"{100 * value:.1f}"
        ax.text(column, row, text, ha="center", va="center", size=9, weight=weight)
    for axis, labels in (ax.yaxis, table.index), (ax.xaxis, table.columns):
        levels = labels.to_frame().astype(str).to_numpy()
        texts = ["\n".join(map(style.plain, level)) for level in levels]
        axis.set_ticks(range(len(labels)), texts, size=9)
        axis.set_label_text(" and ".join(style.plain(n) for n in labels.names if n))
    ax.grid(False)
    return fig
