"""The deep rule search as a scikit-learn classifier."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from drnlib._common.checks import as_count, check_range
from drnlib._common.notices import warn
from drnlib.estimators.path import predicted_classes
from drnlib.estimators.searching import SearchingClassifier
from drnlib.estimators.warm_start import in_and_and_or, start_for
from drnlib.search import deep
from drnlib.search.circuit import Circuit
from drnlib.search.knowledge import with_draft
from drnlib.search.selection import Settings
from drnlib.search.task import Budget, Learnt, Task
from drnlib.search.translation import Translator
from drnlib.search.tuning import MAX_INPUTS, MAX_NODES, MAX_SIZE
from drnlib.theory import Class, Theory

LIMITS = (
    f"{MAX_SIZE:,} conditions, {MAX_NODES} rules and concepts, and {MAX_INPUTS} rules "
    "for one head or conditions in one rule"
)


@dataclass(eq=False, repr=False)
class DeepRuleClassifier(SearchingClassifier):
    """Learn a short theory with intermediate concepts, by simulated annealing.

    The search finds the theory's depth and size by itself. It takes any table that
    `Literals` takes, and up to 200 classes. The first fit after installing compiles
    it, once. It holds 1,000 conditions, 640 rules and concepts, and 136 rules for one
    head or conditions in one rule.

    While searching, a class's weights within a fifth of each other share their mean.

    Parameters
    ----------
    max_depth : int, optional
        A hard limit on ``theory_.depth``. 2 is a flat rule set.
    max_conditions : int, optional
        A hard limit on ``theory_.n_conditions``.
    penalty : "auto" or float
        The training errors that one more condition must save. ``"auto"`` takes the
        theory that describes the labels in the fewest bits.
    effort : float
        Scales the number of moves that are tried, and so the time. Above 1, more runs
        must also agree before the search ends early.
    max_time : float, optional
        Stop after this many seconds, with the best theory so far. Time spent compiling
        does not count. If the time is too short to encode over 1,000 numeric columns,
        the least telling are left out, with a warning.
    init : "ripper", "tree", Theory, str or function, optional
        A warm start. A function of ``(X, y, rng)`` returns a theory or its text, and
        points become concepts. Your own draft is only simplified if it is right on
        all training rows, or with ``effort=0``; a hard limit that it breaks still wins,
        with a warning. A start past the limits above loses its last rules.
    positive_class : "best", "majority", "minority" or a label
        With two classes, the one that the rules describe. ``"best"`` lets the search
        choose.
    class_weight : "balanced" or dict, optional
        What a row of each class weighs. Only the ratios of weights matter.
    n_jobs : int, optional
        The number of threads: one by default, all cores for -1. At most eight are
        used, and the theory does not depend on it.
    random_state : int or numpy.random.RandomState, optional
        The seed.
    verbose : bool
        Show a progress bar.
    monotonic_cst : dict or array, optional
        For two classes: 1 for a column whose larger values may only make
        ``classes_[1]`` more likely, -1 for only less likely, and 0 for no constraint.
        It holds for the class and its chance, wherever the column has a value. The
        column must be numeric, ordered or Boolean.
    knowledge : str, Theory or list of them, optional
        Rules without class rules. Each of their concepts is offered as a literal, and
        counts as one for all limits and in `path_`. Those that are used are printed as
        given. `Theory.as_concept` turns a learnt theory into knowledge.

    Attributes
    ----------
    theory_ : Theory
        The simplified theory, which makes all predictions.
    literals_ : Literals
        The conditions that the search could choose from.
    classes_ : numpy.ndarray
        The labels.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X, y = datasets.parity(4, idle=3)
    >>> deep = DeepRuleClassifier(random_state=0).fit(X, y)
    >>> deep.score(X, y), deep.theory_.n_conditions <= 12
    (1.0, True)
    >>> deep.at_most(0).theory_.n_conditions
    0
    """

    max_depth: int | None = None
    max_conditions: int | None = None
    penalty: float | str = "auto"
    effort: float = 1.0
    max_time: float | None = None
    init: Any = None
    positive_class: Any = "best"
    class_weight: Any = None
    n_jobs: int | None = None
    random_state: Any = None
    verbose: bool = False
    monotonic_cst: Any = None
    knowledge: Any = None

    def _prepare(self) -> None:
        self._settings()
        deep.compile_now()

    def _search(self, task: Task, budget: Budget) -> Learnt:
        if self.init is None:
            learnt = deep.learn(task, budget, self._settings())
        else:
            learnt = self._search_from(*start_for(self.init, task, budget.seed), budget)
        self._warn_of_limits(learnt.theory)
        return learnt

    def _search_from(
        self, task: Task, start: Theory, is_draft: bool, budget: Budget
    ) -> Learnt:
        """Search from a start. A draft stays if it is perfect, or without effort."""
        start, settings = in_and_and_or(start).simplify(), self._settings()
        if start.depth > settings.max_depth:
            start = start.to_dnf()
        task, start = with_draft(task, start)  # simplifying can make new conditions
        translator = Translator(task, settings)
        circuit = self._wired(start, translator)
        learnt = deep.learn(task, budget, settings, circuit)
        draft = translator.finished(start.record)
        is_perfect = (predicted_classes(draft, task) == task.y).all()
        if not is_draft or (self.effort > 0 and not is_perfect):
            return learnt
        if not translator.is_allowed(draft) or circuit.monotone(task.signs) != circuit:
            warn(
                "init is not kept, since it breaks max_conditions, max_depth, "
                "monotonic_cst or a limit of the search. It served as a start."
            )
            return learnt
        if len(task.class_orders) == 1 and len(task.labels) == 2:
            draft = translator.theory(circuit) or draft  # for the positive class
        return Learnt(draft, partial(up_to, learnt))

    def _warn_of_limits(self, theory: Theory) -> None:
        heads = Counter(
            rule.head
            for rule in theory.rules
            if getattr(rule.head, "name", None) not in theory.given
        )
        if theory.record.size > 0.95 * MAX_SIZE or max(heads.values()) >= MAX_INPUTS:
            warn(f"The theory has reached a limit of the search, which holds {LIMITS}.")

    def _settings(self) -> Settings:
        """Check the parameters that say what to look for."""
        settings = Settings()
        if self.max_depth is not None:
            depth = as_count(self.max_depth, "max_depth", 1)
            settings = replace(settings, max_depth=min(depth, MAX_SIZE))
        if self.max_conditions is not None:
            settings = replace(
                settings, max_size=min(int(self.max_conditions), MAX_SIZE)
            )
        if not (isinstance(self.penalty, str) and self.penalty == "auto"):
            check_range(self.penalty, "penalty, if not 'auto',", 1e9)
            settings = replace(settings, penalty=float(self.penalty))
        return settings

    def _wired(self, theory: Theory, translator: Translator) -> Circuit:
        """Wire a theory, without its last class rules if it is too large."""
        circuit, rules = translator.circuit(theory), list(theory.rules)
        if circuit.fits() and theory.n_conditions <= MAX_SIZE:
            return circuit
        problem = f"init is too large for the search, which holds {LIMITS}."
        if self.effort == 0:
            raise ValueError(
                f"{problem} To only shorten a theory, call its simplify()."
            )
        warn(f"{problem} The search starts without its last rules.")
        while not circuit.fits():
            given = [
                i for i, r in enumerate(rules) if isinstance(r.head, Class) and r.body
            ]
            dropped = set(given[len(given) * 3 // 4 :])
            rules = [rule for i, rule in enumerate(rules) if i not in dropped]
            circuit = translator.circuit(Theory(rules, theory.orders))
        return circuit


def up_to(learnt: Learnt) -> list[Theory]:
    """List a search's theories of all sizes."""
    return [*learnt.shorter(), learnt.theory]
