"""The view of any learner at work, a moment at a time, and of the sizes that it found.

Each learner is a generator of stages: the share of its work that is done, and a
function that writes out the best so far.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from drnlib._common.progress import progress_bar
from drnlib.data.attributes import leaks
from drnlib.network import RuleNetwork, packed
from drnlib.network.history import Recorder
from drnlib.network.scoring import rows_right
from drnlib.network.training import best_flips, epochs
from drnlib.network.training import learn as train
from drnlib.search import plain
from drnlib.search.knowledge import with_knowledge
from drnlib.search.scorecard.learning import stages
from drnlib.search.task import Budget, Learnt, Task, make_task, take
from drnlib.theory import Class, Rule, Theory
from drnlib.viz.widgets import tables, tasks
from drnlib.viz.widgets.controls import SettingError
from drnlib.viz.widgets.explorer import explore
from drnlib.viz.widgets.views import Result, accuracies, card, describe_theory, exports

Stages = Iterator[tuple[float, Callable[[], Learnt]]]

TEST_SIZE, MAX_ROWS = 0.25, 10_000
MOMENT = 0.3, 1.0  # the least and most seconds of work between two pictures
WORK_PER_PICTURE = 8  # writing a theory out must not slow the learner much
CARD_EFFORT = 0.5  # a browser takes about four times as long as Python
EFFORTS = (0.03, 0.2, 1.0)  # the compiled search cannot pause, so it runs for each
N_EPOCHS, BATCH_SIZE = 5, 50  # the paper's

NOTHING_YET = "The learner has not found a rule yet, so there is no theory."
UNUSED = "The learner found no use for your concepts, so its theory leaves them out."
NO_KNOWLEDGE = "The paper's network takes no concepts. Choose another learner for them."


def network(task: tasks.Task, seed: int) -> Stages:
    """Train as RuleNetworkClassifier does by default, but with no restarts."""
    B, y = task.B[task.training], task.y[task.training]
    start = RuleNetwork.random(task.literals, random_state=seed)
    record = Recorder(start, packed.pack(B), y, rows_right, None)
    batches = [*epochs(len(y), N_EPOCHS, BATCH_SIZE, False, seed)]
    bests = [record.now.network]  # each was the best so far

    def written(each: RuleNetwork) -> Theory:
        return Theory.from_network(each, task.literals, task.labels).simplify()

    def so_far() -> Learnt:
        return Learnt(written(bests[-1]), lambda: map(written, bests[-20:-1]))

    for best in train(start, B, y, batches, best_flips, best_flips, True, record):
        if best.network is not bests[-1]:
            bests.append(best.network)
        # The last climb counts as one more epoch.
        yield len(record.run.batches) / len(batches[0]) / (N_EPOCHS + 1), so_far


def encoded(task: tasks.Task, rows: np.ndarray | None = None) -> Task:
    """Return the training rows, or some of them, as a search takes them."""
    rows = task.training if rows is None else rows
    X, y = take(task.X, rows), task.y[rows].astype(np.intp)
    ranks = [*range(len(task.labels))] if task.is_ordered else None
    return make_task(X, y, labels=task.labels, class_ranks=ranks)


def given(task: Task, knowledge: str) -> Task:
    """Offer a reader's concepts, and blame their box for any fault."""
    try:
        return with_knowledge(task, knowledge if knowledge.strip() else None)
    except ValueError as error:
        raise SettingError("knowledge", str(error)) from error


def compiled_search(task: Task, seed: int) -> Stages:
    from drnlib.search import deep

    done = np.cumsum(EFFORTS) / sum(EFFORTS)
    yield 0, partial(Learnt, commonest(task.y, task.labels), list)
    for effort, share in zip(EFFORTS, done.tolist(), strict=True):
        yield share, partial(Learnt, *deep.learn(task, Budget(effort, seed=seed)))


def scorecard(task: Task, seed: int) -> Stages:
    return stages(task, Budget(CARD_EFFORT, seed=seed))


SEARCHES = {"plain": plain.stages, "deep": compiled_search, "scorecard": scorecard}
BINARY = ("network", "plain")


def load(dataset: Any, learner: str) -> tasks.Task:
    return tasks.load(dataset, "", learner in BINARY, TEST_SIZE, MAX_ROWS)


def commonest(y: np.ndarray, labels: Sequence[Any]) -> Theory:
    """Return the theory without conditions."""
    return Theory([Rule(Class(labels[int(np.bincount(y).argmax())]), ())])


class Work:
    """A learner's stages, and how far they have been followed."""

    def __init__(self, task: tasks.Task, learner: str, seed: int, known: str) -> None:
        with tables.noted() as self.notes:
            if learner in SEARCHES:
                self.stages = SEARCHES[learner](given(encoded(task), known), seed)
            elif known.strip():
                raise SettingError("knowledge", NO_KNOWLEDGE)
            else:
                self.stages = network(task, seed)
            self.share, self.so_far = next(self.stages)
        copies, self.runs = leaks(task.X, task.y)
        self.task, self.known = task, known.strip()
        self.notes += copies.values()
        self.is_done, self.moments, self.picture_seconds = False, 0, 0.0

    def go_on(self) -> None:
        """Work for a moment."""
        seconds = np.clip(WORK_PER_PICTURE * self.picture_seconds, *MOMENT)
        deadline, self.moments = time.monotonic() + seconds, self.moments + 1
        try:
            for stage in self.stages:
                self.share, self.so_far = stage
                if time.monotonic() > deadline:
                    return
        except BaseException:
            work_on.cache_clear()  # a generator that has raised would seem to be done
            raise
        self.share, self.is_done = 1, True

    def finish(self) -> None:
        """Work to the end, with a bar if that takes long."""
        shown = not os.environ.get("DRNLIB_RECORD")
        layout = {"bar_format": "{l_bar}{bar}| {elapsed}", "delay": 3, "leave": False}
        with progress_bar(shown, total=100, desc="learning", **layout) as bar:
            while not self.is_done:
                self.go_on()
                bar.update(round(100 * self.share) - bar.n)


def measure(task: tasks.Task, theory: Theory) -> Result:
    return describe_theory(theory) | accuracies(
        task, theory.predict(task.X) == task.classes
    )


@lru_cache(maxsize=4)
def work_on(run: float | None, *settings: Any) -> Work:
    """Start a run, or find it again."""
    return Work(*settings)


def learn(
    dataset: Any,
    learner: str,
    random_state: int,
    knowledge: str,
    stepwise: Any,
    explorer: dict[str, Any] | None,
) -> Result:
    """Learn to the end, or for a moment if `stepwise` names a `run` and its `moment`.

    With the settings of an `explorer`, show that on the same rows instead.
    """
    task = load(dataset, learner)
    positive = str(task.labels[1]) if learner in BINARY else None
    about = {"setup": task.setup, "positive": positive}
    if explorer:
        return explore(dataset=task, **explorer) | about
    asked = stepwise if isinstance(stepwise, dict) else {}
    work = work_on(asked.get("run"), task, learner, random_state, knowledge)
    if not asked:
        work.finish()
    elif asked["moment"] and not (asked["stop"] or work.is_done):
        work.go_on()
    state = "done" if work.is_done else "stopped" if asked["stop"] else "learning"
    start = time.monotonic()
    result = picture(work, state, [-1, asked.get("card", -1)] if asked else None)
    if state == "learning":
        work.picture_seconds = time.monotonic() - start
    return result | about


def picture(work: Work, state: str, cards: list[int] | None) -> Result:
    """Describe what has been found. Cards are slow to write, so `cards` picks some."""
    found = sizes_found(work, work.moments, state)
    result = {"share": float(work.share), "state": state, "notes": work.notes}
    best, task = found[-1][0], work.task
    if not (best.n_conditions or work.is_done):
        return result | {"sizes": [], "refused": NOTHING_YET}
    sizes = [
        size | ({"card": card(theory)} if cards is None or at in cards else {})
        for at, (theory, size) in enumerate(found, start=-len(found))
    ]
    counting = [work.runs[name] for name in best.record.readings if name in work.runs]
    unused = [UNUSED] if work.is_done and work.known and not best.given else []
    no_rules = commonest(task.y[task.training], task.labels)
    return result | {
        "sizes": sizes,
        "theory": describe_theory(best),
        "baseline": measure(task, no_rules)["test"],
        "notes": work.notes + counting + unused,
    }


@lru_cache(maxsize=4)
def sizes_found(work: Work, moments: int, state: str) -> list[tuple[Theory, Result]]:
    """Measure the learner's choice and, once it rests, the shorter theories."""
    task, (best, shorter) = work.task, work.so_far()
    theories = [best]
    if state != "learning":
        theories = [commonest(task.y[task.training], task.labels), *shorter(), best]
    by_size = {theory.record.size: theory for theory in theories}
    return [
        (theory, measure(task, theory) | exports(theory) | {"size": size})
        for size, theory in sorted(by_size.items())
        if size <= best.record.size
    ]
