"""The search for rules with points as a scikit-learn classifier."""

import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from drnlib._common.checks import as_count
from drnlib._common.progress import progress_bar
from drnlib.estimators.searching import SearchingClassifier
from drnlib.estimators.warm_start import start_for
from drnlib.search import selection
from drnlib.search.scorecard import tuning
from drnlib.search.scorecard.choice import optimism
from drnlib.search.scorecard.draft import as_draft
from drnlib.search.scorecard.learning import Settings, stages
from drnlib.search.selection import Found
from drnlib.search.task import Budget, Learnt, Task
from drnlib.search.tuning import MAX_SIZE


@dataclass(eq=False, repr=False)
class ScorecardClassifier(SearchingClassifier):
    """Learn a short card of rules with points, which also gives calibrated chances.

    This is the learner to try first on an unknown table. Where many columns each hold
    a little evidence, the card adds it up. Its lines may use concepts that the deep
    search finds, and where plain logic is clearly better it returns that. Such logic
    may rest on a count, as in "exactly two of these six". It takes any table that
    `Literals` takes, and up to 200 classes, each with a score of its own.
    If `y` is an ordered categorical, its classes share one score with several cut-offs,
    unless separate scores are clearly better.

    The card is distilled from a teacher, which is partly a smooth additive model. That
    part is left out past 600 columns and nominal values (about 220 on 100,000 rows, and
    fewer with many classes), and the card may then be a little less accurate. Of a long
    table, the card learns the teacher's chances on a sample of 8,000 rows.

    Parameters
    ----------
    max_conditions : int, optional
        A hard limit on ``theory_.n_conditions``, in which a cut-off counts as one. The
        search itself stops at 1,000.
    max_points : int
        The most points that one line adds or takes away, up to 100. With 1 the card is
        a checklist.
    concepts : bool
        False leaves out the deep search and counts, and so a first fit's compiling.
    monotonic_cst : dict or array, optional
        With two classes, 1 for a column whose larger values may only favour
        ``classes_[1]``, and -1 for one whose larger values may only count against it.
        This holds for the class and its chance, wherever the column has a value.
    effort : float
        Scales the number of moves that are tried, and so the time.
    max_time : float, optional
        Stop after about this many seconds, with the best card so far. Time spent
        compiling does not count.
    positive_class : "best", "majority", "minority" or a label
        With two classes, the one that points count towards. For a card with points,
        ``"best"`` is the minority.
    class_weight : "balanced" or dict, optional
        What a row of each class weighs. It moves the cut-off and the chances, which
        are then those of a population with the classes in these proportions.
    n_jobs : int, optional
        The number of threads of the deep search. The theory does not depend on it.
    random_state : int or numpy.random.RandomState, optional
        The seed.
    verbose : bool
        Show progress bars.
    init : Theory, str, "ripper", "tree" or function, optional
        A card to start from, its text, or a function of ``(X, y, rng)`` that returns
        one. In plain rules, each rule is a line. With ``effort=0`` your lines stay as
        you wrote them, and only their points, the cut-off and the chances are learnt.
        So they do if the card is right on all training rows. A hard limit that it
        breaks still wins, with a warning.
    knowledge : str, Theory or list of them, optional
        Rules without class rules. Each of their concepts is offered as a literal, and
        counts as one for `max_conditions` and in `path_`. Those that are used are
        printed as given. `Theory.as_concept` turns a learnt theory into knowledge.

    Attributes
    ----------
    theory_ : Theory
        The card. It makes all predictions, and carries its chances.
    literals_ : Literals
        The conditions that the search could choose from.
    classes_ : numpy.ndarray
        The labels.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X, y = datasets.load("heart-c")
    >>> card = ScorecardClassifier(max_conditions=8, concepts=False, random_state=0)
    >>> card.fit(X, y).score(X, y) > 0.8, card.theory_.n_conditions <= 8
    (True, True)
    """

    _carries_chances = True

    max_conditions: int | None = None
    max_points: int = 9
    concepts: bool = True
    monotonic_cst: Any = None
    effort: float = 1.0
    max_time: float | None = None
    positive_class: Any = "best"
    class_weight: Any = None
    n_jobs: int | None = None
    random_state: Any = None
    verbose: bool = False
    init: Any = None
    knowledge: Any = None

    def _prepare(self) -> None:
        if as_count(self.max_points, "max_points", 1) > tuning.MAX_POINTS:
            raise ValueError(f"max_points may be at most {tuning.MAX_POINTS}.")
        if not isinstance(self.concepts, bool | np.bool_):
            raise ValueError(f"concepts must be True or False, not {self.concepts!r}.")
        if self.concepts and self.effort:
            from drnlib.search import deep

            deep.compile_now()

    def _search(self, task: Task, budget: Budget) -> Learnt:
        draft = None
        if self.init is not None:
            task, draft = as_draft(*start_for(self.init, task, budget.seed))
        limit = MAX_SIZE if self.max_conditions is None else self.max_conditions
        limit = min(limit, MAX_SIZE)
        uses_logic = self.concepts and self.effort
        find = partial(find_logic, budget) if uses_logic else None
        steps = stages(task, budget, Settings(limit, self.max_points, find, draft))
        layout = "points: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
        with progress_bar(self.verbose, total=100, bar_format=layout) as bar:
            for done, so_far in steps:  # noqa: B007
                bar.update(round(100 * done) - bar.n)
        return so_far()


def find_logic(
    budget: Budget, task: Task, max_size: int, to_beat: float
) -> list[Found]:
    """Run the deep search for half of the time, and put its preferred circuit first.

    On a large table it is tried briefly, and goes on only if it rivals a smooth model
    that makes `to_beat` errors.
    """
    from drnlib.search import deep

    task, pool = replace(task, weights=task.counts), list[Found]()
    settings = selection.Settings(max_size=max_size)
    budget = budget._replace(deadline=(time.monotonic() + budget.deadline) / 2)
    for share in (tuning.TRIAL_EFFORT, 1) if task.B.size > tuning.TRIAL_CELLS else (1,):
        pool += deep.search(
            task, budget._replace(effort=share * budget.effort), settings
        )
        pool = selection.ranking(
            task, settings, (f for f in pool if f.size <= max_size)
        )
        # More effort may mend a short theory, but would overfit a long one further.
        if pool[0].errors + 2 * optimism(task, pool[0]) > tuning.TRIAL_SLACK * to_beat:
            break
    return [selection.preferred(task, settings, pool, budget.seed)[0], *pool]
