"""From a task to a scorecard: the stages in their order."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from drnlib._common.notices import warn
from drnlib.search.counts import with_count
from drnlib.search.scorecard import choice, ordered, tuning
from drnlib.search.scorecard.choice import Option
from drnlib.search.scorecard.draft import Draft
from drnlib.search.scorecard.logistic import softmax
from drnlib.search.scorecard.points import Scores, calibrated, whole_points
from drnlib.search.scorecard.pupil import Pupil, made_up, sampled
from drnlib.search.scorecard.rows import Inputs, Rows
from drnlib.search.scorecard.smooth import SmoothModel
from drnlib.search.scorecard.teacher import Teacher
from drnlib.search.scorecard.walk import Card, Schedule
from drnlib.search.scorecard.writing import Writer
from drnlib.search.selection import Found, front
from drnlib.search.task import Budget, Learnt, Task
from drnlib.search.translation import Translator
from drnlib.search.tuning import MAX_SIZE
from drnlib.theory import Theory


class Settings(NamedTuple):
    """What a card must keep to, and what it may build on."""

    max_size: int = MAX_SIZE
    max_points: int = 9
    # The deep search: from a task, a limit on the size and the errors that it has to
    # beat, to circuits, the best first.
    find_logic: Callable[..., Sequence[Found]] | None = None
    draft: Draft | None = None


DEFAULTS = Settings()


def stages(
    task: Task, budget: Budget, settings: Settings = DEFAULTS
) -> Iterator[tuple[float, Callable[[], Learnt]]]:
    """Learn in small steps. Yield the share done, and a function for the best so far.

    Examples
    --------
    >>> from drnlib.search.task import make_task
    >>> a, b, c, lots = np.random.default_rng(0).random((4, 2000))
    >>> chances = 0.1 + 0.4 * (a > 0.5) + 0.4 * (b > 0.5)
    >>> task = make_task({"a": a > 0.5, "b": b > 0.5, "c": c > 0.5}, lots < chances)
    >>> *_, (done, so_far) = stages(task, Budget())
    >>> sorted({condition.column for condition in so_far().theory.record.conditions})
    ['a', 'b']
    """
    search = Search(task, budget, settings)
    yield 0.0, search.so_far
    for _ in search.run():
        yield search.schedule.done, search.so_far
    yield 1.0, search.so_far


class Search:
    """One fit. Its stages pause after each step, and `so_far` may then be asked.

    Attributes
    ----------
    ranks : array or None
        Each class's place in an order, if one score serves all classes.
    labelled : Rows
        The training rows, with their labels as targets.
    score_rows : Rows
        The same, with the targets that scores are fitted to: the labels, or the scaled
        ranks of ordered classes.
    judging_rows : Rows
        Real rows with the chances by which cards are calibrated and chosen. These are
        the teacher's, or until there is one, the labels with a little doubt.
    pool : list of Found
        The deep search's plain logic, the best first, which `translator` can write.
    settled : Learnt or None
        The result, if no teacher is needed.
    """

    def __init__(self, task: Task, budget: Budget, settings: Settings) -> None:
        self.task, self.settings, self.draft = task, settings, settings.draft
        self.seed, self.rng = budget.seed, np.random.default_rng(budget.seed)
        self.schedule = Schedule(budget)
        ranks = [0, 1] if len(task.labels) == 2 else task.class_ranks
        self.ranks = None if ranks is None else np.array(ranks)
        self.pool: Sequence[Found] = ()
        self.translator = Translator(task)
        self.settled: Learnt | None = None
        self.arrange_rows()

    def run(self) -> Iterator[None]:
        """Distil short cards from an ensemble, unless something simpler will do.

        These are stages 1 to 3. Stage 4 is `cards`, and stage 5 is `so_far`.
        """
        if self.keeps_draft():
            return
        smooth = yield from self.smooth_model()
        if self.logic_suffices(smooth) or (yield from self.exact_card_suffices()):
            return
        teacher = Teacher(self.score_rows, smooth)
        yield from teacher.sample(self.schedule, 0.6, self.rng)
        if teacher.evidence >= tuning.LEAST_EVIDENCE or self.draft:
            self.judging_rows = self.with_chances_of(teacher)
            rows = made_up(self.judging_rows, self.rng)
            chances = softmax(teacher.logits(rows))  # of the scores' own classes
            self.pupil = self.new_pupil(rows.with_targets(chances))
            start = self.draft.card if self.draft else None
            yield from self.pupil.anneal(self.schedule, 1, start)

    def so_far(self) -> Learnt:
        """Choose the card that is worth most, or plain logic that is clearly better."""
        if self.settled:
            return self.settled
        cards = self.cards(self.pupil)
        ranked = sorted(cards, key=lambda card: -card.worth)
        max_size = self.settings.max_size
        best = next(card for card in ranked if card.write().record.size <= max_size)
        if self.pool and choice.beats_card(self.task, self.pool[0], best):
            return self.translator.learnt(self.pool[0], self.pool)
        return self.with_path(best.write(), cards[: cards.index(best) + 1])

    def arrange_rows(self) -> None:
        """Set up the rows and an empty card; anew if the inputs or scores change."""
        task, n_classes = self.task, len(self.task.labels)
        inputs, labels = Inputs(task, *self.pool[:1]), np.eye(n_classes)[:, task.y]
        self.writer = Writer(task, inputs.circuit)
        self.labelled = Rows(inputs, task.B, labels, task.counts)
        self.score_rows = ordered.for_scores(self.labelled, self.ranks)
        # One more row of each class keeps any chance from being certain.
        doubtful = (task.n_rows * labels + 1) / (task.n_rows + n_classes)
        self.judging_rows = self.labelled.with_targets(doubtful)
        self.pupil = self.new_pupil(self.score_rows)

    def keeps_draft(self) -> bool:
        """Settle for a user's own lines with new points, in two cases.

        Either ``effort=0`` asks for that, or the draft is right on all rows. Any other
        draft, or one that breaks a hard limit, is only the pupil's start.
        """
        draft, task = self.draft, self.task
        if not draft or not draft.is_own or (self.schedule.effort and draft.errors):
            return False
        self.pupil.walk.go_to(draft.card)
        scores = self.rounded(self.pupil.walk.card, self.pupil)
        kept = Writer(task, self.score_rows.inputs.circuit, draft.names).theory(scores)
        # A perfect draft keeps even its points, if new ones would make it imperfect.
        may_stay = not draft.errors and draft.may_stay(task, self.settings.max_points)
        if may_stay and (
            not draft.names or choice.errors(task, scores.logits(self.score_rows))
        ):
            kept = draft.theory.calibrate(task.X, np.array(task.labels)[task.y])
        n_lines = sum(map(len, scores.points.values()))
        if kept.record.size > self.settings.max_size or n_lines < draft.n_lines:
            warn(
                "init is not kept whole, since it breaks max_conditions or "
                "monotonic_cst. It served as a start."
            )
            return False
        self.pupil.prune(draft.card)
        self.settled = self.with_path(kept, self.cards(self.pupil))
        return True

    def smooth_model(self) -> Generator[None, None, SmoothModel]:
        """Fit the smooth model. It decides whether ordered classes share a score."""
        smooth = SmoothModel(self.score_rows)
        yield from smooth.fit(self.schedule, 0.15)
        if len(self.score_rows.targets) == len(self.task.labels) or self.draft:
            return smooth
        separate = SmoothModel(self.labelled)
        yield from separate.fit(self.schedule, 0.25)
        of_one = ordered.for_classes(smooth.loo_logits, self.ranks, self.labelled)
        if not ordered.is_clearly_better(separate.loo_logits, of_one, self.labelled):
            return smooth
        self.ranks = None
        self.arrange_rows()
        return separate

    def logic_suffices(self, smooth: SmoothModel) -> bool:
        """Run the deep search. Settle for its theory, or else take on its concepts."""
        if not self.settings.find_logic:
            return False
        logits = ordered.for_classes(smooth.loo_logits, self.ranks, self.labelled)
        to_beat = choice.errors(self.task, logits)
        search = partial(self.settings.find_logic, to_beat=to_beat)
        task, max_size, seed = self.task, self.settings.max_size, self.seed
        self.pool = search(task, max_size)
        self.arrange_rows()
        # A count can make plain logic shorter. The card's own lines count already.
        task, self.pool = with_count(task, self.pool, search, max_size, to_beat, seed)
        self.translator = Translator(task)
        if choice.needs_no_teacher(task, self.pool[0], to_beat):
            self.settled = self.translator.learnt(self.pool[0], self.pool)
        return self.settled is not None

    def exact_card_suffices(self) -> Generator[None, None, bool]:
        """Settle for a short card without errors, if rows are too few for a teacher."""
        if self.task.n_rows <= tuning.FEW_ROWS:
            pupil = self.new_pupil(self.score_rows)
            yield from pupil.anneal(self.schedule, 0.35)
            cards = self.cards(pupil)
            if not cards[-1].errors and choice.needs_no_teacher(self.task, cards[-1]):
                self.settled = self.with_path(cards[-1].write(), cards)
        return self.settled is not None

    def with_chances_of(self, teacher: Teacher) -> Rows:
        """Give the training rows a teacher's chances, and sample them if many."""
        logits = teacher.logits(self.score_rows)
        chances = softmax(ordered.for_classes(logits, self.ranks, self.labelled))
        return sampled(self.labelled.with_targets(chances), self.rng)

    def new_pupil(self, rows: Rows) -> Pupil:
        """Start a pupil for the targets of these rows, from a card without lines."""
        return Pupil(rows, len(self.task.labels), self.settings.max_size, self.rng)

    def rounded(self, card: Card, pupil: Pupil) -> Scores:
        """Give a pupil's card whole points, and calibrate its chances."""
        scores = whole_points(card, pupil.walk.rows, self.settings.max_points)
        if self.ranks is None:
            return scores
        return calibrated(scores, self.ranks, self.judging_rows)

    def cards(self, pupil: Pupil) -> list[Option]:
        """Round and rate a pupil's cards, up to the first that makes no error."""
        options: list[Option] = []
        n_scores = len(self.score_rows.targets) - 1  # only their differences count
        for card in pupil.front():
            scores = self.rounded(card, pupil)
            size = pupil.size(scores.lines())
            errors = choice.errors(self.task, scores.logits(self.labelled))
            logits = scores.logits(self.judging_rows)
            worth = choice.worth(logits, size, self.judging_rows, n_scores)
            write = cache(partial(self.writer.theory, scores))
            options.append(Option(size, errors, write, worth))
            if not errors:
                break
        return options

    def with_path(self, theory: Theory, cards: list[Option]) -> Learnt:
        """Add a function that writes the shorter theories. It holds no literals."""
        write, task = self.translator.theory, self.task
        logic = [
            Option(f.size, f.errors, partial(write, f.circuit))
            for f in front(self.pool)
        ]
        task = replace(task, B=task.B[:0].copy())
        return Learnt(theory, partial(choice.path, task, cards, logic))
