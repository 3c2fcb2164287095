"""Comparisons of learners, their statistics, and the book's experiments.

Each experiment is also a command: ``python -m drnlib.experiments --help``.
"""

from drnlib.experiments.comparison import compare
from drnlib.experiments.depth import replication
from drnlib.experiments.files import quoted, stored
from drnlib.experiments.paper import curves, grid, networks, table1, table2
from drnlib.experiments.section6 import ideas
from drnlib.experiments.statistics import (
    critical_distance,
    friedman,
    mean_ranks,
    paired,
    pivot,
    wins,
)
from drnlib.experiments.suites import benchmark
from drnlib.experiments.timing import speed

__all__ = [
    "benchmark",
    "compare",
    "critical_distance",
    "curves",
    "friedman",
    "grid",
    "ideas",
    "mean_ranks",
    "networks",
    "paired",
    "pivot",
    "quoted",
    "replication",
    "speed",
    "stored",
    "table1",
    "table2",
    "wins",
]
