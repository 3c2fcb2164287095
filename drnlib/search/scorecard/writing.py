"""From whole points to a theory: lines, class rules and odds."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from drnlib.search.circuit import NEGATED, Circuit
from drnlib.search.scorecard.logistic import softmax
from drnlib.search.scorecard.points import Scores
from drnlib.search.scorecard.rows import Line
from drnlib.search.task import Task
from drnlib.search.translation import Translator, stated_chances
from drnlib.theory import Class, Cutoff, Highest, Odds, Points, Rule, Theory


class Writer:
    """Writes scores as theories. It keeps none of the task's rows.

    With the `names` of a draft's scores, by class, all lines stay as they were written.
    """

    def __init__(
        self, task: Task, circuit: Circuit, names: Mapping[int, str] | None = None
    ) -> None:
        self.labels, self.described = task.labels, task.class_orders[0][0]
        self.translator, conditions = Translator(task), task.encoder.conditions_
        self.concepts = circuit.rules(conditions, task.labels)[: len(circuit.nodes)]
        self.signals: list[Any] = [*conditions, *(rule.head for rule in self.concepts)]
        self.is_verbatim, self.names = names is not None, names or {}
        # Class weights only shift the logits, so they cannot pass few rows off as many.
        self.shifts = np.log(np.maximum(task.class_weights, 1e-9))

    def theory(self, scores: Scores) -> Theory:
        """Return the most readable form, with the chances."""
        slope = float(f"{scores.slope:.3g}")
        scores = scores._replace(
            slope=slope, intercepts=scores.intercepts + self.shifts
        )
        odds: list[Odds] = []
        if len(scores.lines()) <= 1 and not self.is_verbatim:
            rules = self.plain_rules(scores)
        elif scores.ranks is None:
            rules, odds = self.score_for_each_class(scores)
        else:
            rules, odds = self.one_score(scores, scores.ranks)
        theory = Theory(self.concepts + rules, self.translator.encoder.orders_, odds)
        if self.is_verbatim:
            return self.translator.finished(theory.record)
        return self.translator.readable(theory)

    def body(self, line: Line) -> tuple[Any, ...]:
        """Write a line's inputs."""
        signals = ((self.signals[code >> 1], code & NEGATED) for code in line)
        return tuple(~signal if negated else signal for signal, negated in signals)

    def lines(self, name: str, points: dict[Line, int]) -> tuple[list[Rule], int]:
        """Write a score's lines, the largest first, and count what negating adds.

        A single input is negated, rather than given negative points.
        """
        rules, added = [], 0
        by_size = sorted(points.items(), key=lambda pair: -abs(pair[1]))
        for line, n in points.items() if self.is_verbatim else by_size:
            if n < 0 and len(line) == 1 and not self.is_verbatim:
                line, n, added = (line[0] ^ NEGATED,), -n, added - n
            rules.append(Rule(Points(name, n), self.body(line)))
        return rules, added

    def plain_rules(self, scores: Scores) -> list[Rule]:
        """Write a card of one line or none as class rules, each with its chances."""
        cases: list[tuple[tuple[Any, ...], np.ndarray]] = [((), scores.intercepts)]
        for k, own in scores.points.items():
            factors = (
                np.eye(len(self.labels))[k] if scores.ranks is None else scores.ranks
            )
            for line in filter(own.get, own):
                logits = scores.intercepts + scores.slope * own[line] * factors
                cases.insert(0, (self.body(line), logits))
                if len(line) == 1 and logits.argmax() != self.described:
                    cases = [
                        (self.body((line[0] ^ NEGATED,)), cases[1][1]),
                        ((), logits),
                    ]
        rules = []
        for body, logits in cases:
            k = int(logits.argmax())
            chances = stated_chances(softmax(logits), k, self.labels)
            rules.append(Rule(Class(self.labels[k]), body, chances))
        return rules

    def one_score(
        self, scores: Scores, ranks: np.ndarray
    ) -> tuple[list[Rule], list[Odds]]:
        """Write one score, with a cut-off above which a class beats all lower ones."""
        sign = -1 if len(ranks) == 2 and self.described == 0 else 1
        order = np.argsort(sign * ranks)
        labels, name = [self.labels[k] for k in order], self.names.get(1, "score")
        points = {line: sign * n for line, n in scores.points[1].items()}
        lines, added = self.lines(name, points)
        slopes = (scores.slope * np.arange(len(order))).round(10)
        intercepts = scores.intercepts[order] - scores.intercepts[order[0]]
        intercepts = (intercepts - slopes * added).round(2)

        cutoffs: dict[int, int] = {}
        for r in range(1, len(order)):
            crossing = max((intercepts[:r] - intercepts[r]) / (slopes[r] - slopes[:r]))
            # On a tie in the chances, the class and the likeliest one could differ.
            if abs(crossing - round(crossing)) < 1e-9:
                intercepts[r] = round(intercepts[r] - 0.0001, 4)
            cutoff = math.floor(crossing + 1e-9)
            cutoffs = {r: cutoff} | {j: c for j, c in cutoffs.items() if c < cutoff}
        rules = [Rule(Class(labels[r]), (Cutoff(name, c),)) for r, c in cutoffs.items()]
        odds = [
            Odds(labels[r], name, slopes[r], intercepts[r])
            for r in range(1, len(order))
        ]
        return [*lines, *rules, Rule(Class(labels[0]))], odds

    def score_for_each_class(self, scores: Scores) -> tuple[list[Rule], list[Odds]]:
        """Write a score for each class. The highest wins, and on a tie the first."""
        names = [self.names.get(k, f"score_{c}") for k, c in enumerate(self.labels)]
        is_readable = self.names or all(name.isidentifier() for name in names)
        if not is_readable or len(set(names)) < len(names):
            names = [f"score_{k + 1}" for k in range(len(names))]
        written = [self.lines(name, scores.points[k]) for k, name in enumerate(names)]
        intercepts = (scores.intercepts - scores.intercepts[0]) / scores.slope
        bases = intercepts.round() - [added for _, added in written]
        rules = []
        for name, base, (lines, _) in zip(names, bases, written, strict=True):
            if base > bases.min() or not lines:
                rules.append(Rule(Points(name, int(base - bases.min()))))
            rules += lines
        pairs = list(zip(self.labels, names, strict=True))
        rules += [Rule(Class(label), (Highest(name),)) for label, name in pairs[:-1]]
        odds = [Odds(label, name, scores.slope) for label, name in pairs]
        return [*rules, Rule(Class(self.labels[-1]))], odds
