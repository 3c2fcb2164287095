"""The explorer's view: a theory with the reader's edits, measured on a table."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np

from drnlib.theory.record import RuleError
from drnlib.theory.report import covered_rows
from drnlib.theory.rules import Concept, Condition, plain
from drnlib.viz.widgets import tables
from drnlib.viz.widgets.editing import Subject, without_dropped, write
from drnlib.viz.widgets.views import Result, accuracies, card, describe_theory, exports

PAGE = 8  # rows that are listed at once
EXAMPLES = 4  # rows on each side of a concept


@lru_cache(maxsize=8)
def load(*subject: Any) -> tuple[Subject, list[str]]:
    with tables.noted() as notes:
        return Subject(*subject), notes


class Edited:
    """A subject's theory after some edits, and how it does on the rows.

    A *part* is a rule's place, a concept's first name, or None for the whole table.
    """

    def __init__(self, subject: Subject, edits: tuple[tuple[str, Any], ...]) -> None:
        self.subject, changes = subject, dict(edits)
        self.whole = subject.changed(changes)
        self.theory, places = without_dropped(self.whole, changes)
        self.names = {
            n: changes.get(f"name {n}", n) for n in subject.theory.record.uses
        }
        is_changed = self.theory != subject.theory.rename(self.names)
        self.is_refitted = is_changed and self.theory.record.has_chances
        if self.is_refitted:
            self.theory = subject.refitted(self.theory)
        self.written = describe_theory(self.theory) | exports(self.theory)
        self.written["card"] = card(self.theory)
        block, self.predicted = subject.run(self.theory)
        self.wrong = self.predicted != subject.y
        parts: dict[int | str | None, int] = {None: block.all}
        parts.update(zip(places, (r for r, _ in covered_rows(block)), strict=True))
        for old, new in self.names.items():
            if new in self.theory.record.concepts:
                parts[old] = block.holds(Concept(new))
        self.parts = {part: block.unpack(rows) for part, rows in parts.items()}

    def tally(self, part: int | str) -> list[int] | None:
        """Count a part's rows, and the wrong ones among them."""
        if (rows := self.parts.get(part)) is None:
            return None
        return [int(rows.sum()), int((rows & self.wrong).sum())]

    def lines(self) -> list[Result]:
        """Describe each rule, be it deleted or not."""
        pairs = zip(self.subject.theory.rules, self.whole.rules, strict=True)
        return [
            {
                "name": getattr(given.head, "name", None),
                "class": write(getattr(rule.head, "label", None)),
                "points": getattr(rule.head, "points", None),
                "items": [self.subject.describe_item(i, self.whole) for i in rule.body],
                "tally": self.tally(r),
            }
            for r, (given, rule) in enumerate(pairs)
        ]

    def figures(self) -> Result:
        subject, k = self.subject, len(self.subject.classes)
        confusion = np.bincount(subject.y * k + self.predicted, minlength=k * k)
        both = subject.right, ~self.wrong
        return {
            "accuracy": [float(right.mean()) for right in both],
            "split": subject.task and [accuracies(subject.task, r) for r in both],
            "classes": [*map(write, subject.classes)],
            "confusion": confusion.reshape(k, k).tolist(),
            "refitted": self.is_refitted and self.theory.record.has_chances,
        }

    def row(self, i: int, columns: Collection[str]) -> list[Any]:
        """Return a row's name, its true class, its predicted one, and some cells."""
        subject, name = self.subject, plain(self.subject.index[i])
        labels = subject.labels[i], subject.classes[self.predicted[i]]
        cells = (subject.fields[column].cells[i] for column in columns)
        is_exact = type(name) is int and abs(name) < 2**53  # in JavaScript too
        return [name if is_exact else str(name), *map(write, (*labels, *cells))]

    def page(self, part: int | str | None, page: int) -> Result:
        """List some of a part's rows, errors first."""
        rows, y = np.flatnonzero(self.parts.get(part, [])), self.subject.y
        rows = rows[np.argsort(~self.wrong[rows], kind="stable")]
        start = PAGE * min(page, max(len(rows) - 1, 0) // PAGE)
        places = rows[start : start + PAGE].tolist()
        return {
            "counts": np.bincount(
                y[rows], minlength=len(self.subject.classes)
            ).tolist(),
            "listed": {"start": start, "of": len(rows), "page": start // PAGE},
            "places": places,
            "rows": [self.row(i, self.subject.fields) for i in places],
        }

    def concept(self, part: str) -> Result:
        """Say what a concept rests on, and pick unlike rows from both of its sides."""
        record, holds = self.theory.record, self.parts[part]
        rules = record.definitions(record.below([self.names[part]]))
        items = (item for rule in rules for item in rule.body)
        columns = dict.fromkeys(i.column for i in items if isinstance(i, Condition))
        fields = [self.subject.fields[column] for column in columns]

        def side(rows: np.ndarray) -> Result:
            unlike = {tuple(f.cells[i] for f in fields): i for i in rows.tolist()}
            picks = sorted(unlike.values())[:EXAMPLES]
            return {"of": len(rows), "rows": [self.row(i, columns) for i in picks]}

        return {
            "rules": "\n".join(rule.text(record.uses) for rule in rules),
            "columns": [*columns],
            "sides": [side(np.flatnonzero(rows)) for rows in (holds, ~holds)],
        }


edit = lru_cache(maxsize=4)(Edited)


def explore(
    theory: str,
    dataset: Any,
    edits: dict[str, Any],
    chosen: int | str | None,
    page: int,
    row: int,
    cells: dict[str, str],
    given: Collection[str] = (),
) -> Result:
    """Measure the edited theory, list the rows of a `chosen` part, and explain a row.

    That row is the one at place `row`, with other `cells`.
    """
    subject, notes = load(theory, dataset, tuple(given))
    try:
        edited = edit(subject, tuple(edits.items()))
    except RuleError as error:
        return {"refused": f"That cannot go while it is in use. {error}"}
    except ValueError as error:
        return {"refused": str(error)}
    fields = subject.fields
    values = {name: field.cells[row] for name, field in fields.items()}
    values |= {name: fields[name].read(text) for name, text in cells.items()}
    is_concept = isinstance(chosen, str) and chosen in edited.parts
    return {
        "theory": edited.written,
        "notes": notes,
        **edited.figures(),
        "lines": edited.lines(),
        "names": [[old, new, edited.tally(old)] for old, new in edited.names.items()],
        "concept": edited.concept(str(chosen)) if is_concept else None,
        **edited.page(chosen, page),
        "rowName": edited.row(row, ())[0],
        "fields": [
            {"name": n, "value": write(values[n]), "scale": f.scale, "menu": f.menu}
            for n, f in fields.items()
        ],
        "way": str(edited.theory.explain(values)),
    }
