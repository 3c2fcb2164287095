"""Self-checks and personal data for coursework notebooks."""

import traceback
import zlib
from collections.abc import Callable

import pandas as pd
from numpy.random import RandomState


class MarkSheet:
    """One student's automatic marks for one notebook.

    Parameters
    ----------
    student : str or int
        The student's number, which may have letters too.

    Examples
    --------
    >>> sheet = MarkSheet("s1234567")
    >>> @sheet.check("Task 1", marks=10)
    ... def check():
    ...     assert 1 + 1 == 3, "The sum is wrong."
    Task 1: 0 of 10. The sum is wrong.
    >>> int(sheet.table().loc["total", "out of"])
    10
    """

    def __init__(self, student: str | int) -> None:
        self.student = str(student).strip().lower()
        self._marks: dict[str, tuple[int, int]] = {}

    def rng(self, purpose: str) -> RandomState:
        """Return a generator that depends only on the student and on `purpose`."""
        return RandomState(zlib.crc32(f"{self.student} {purpose}".encode()))

    def check(self, task: str, marks: int) -> Callable[[Callable[[], None]], None]:
        """Return a decorator that runs a check at once, and prints how it went.

        The task gets its `marks` unless the check raises an exception. The exception
        is caught, so a notebook with unfinished tasks still runs to its end.
        """

        def run(check: Callable[[], None]) -> None:
            earned, remark = self._attempt(task, marks, check)
            print(f"{task}: {earned} of {marks}. {remark}")

        return run

    def _attempt(
        self, task: str, marks: int, check: Callable[[], None]
    ) -> tuple[int, str]:
        """Run a check, and return the marks that it earns, with the reason."""
        self._marks[task] = (0, marks)
        try:
            check()
        except (Exception, SystemExit) as error:
            return 0, _reason(error)
        self._marks[task] = (marks, marks)
        return marks, "Passed."

    def table(self) -> pd.DataFrame:
        """Return the marks of each task's latest check, and their total."""
        columns = ["marks", "out of"]
        table = pd.DataFrame.from_dict(self._marks, "index", columns=columns)
        table.loc["total"] = table.sum()
        return table


def _reason(error: BaseException) -> str:
    """Say why a check failed, showing the notebook's own lines and no library's."""
    # A subclass, such as input() raises for the marker, is no unfinished stub.
    if type(error) is NotImplementedError:
        return "Not attempted yet."
    if isinstance(error, AssertionError) and str(error):
        return str(error)
    trace = error.__traceback__
    frames = zip(traceback.walk_tb(trace), traceback.extract_tb(trace), strict=False)
    lines = [
        f"in {place.name}, line {place.lineno}: {place.line}\n"
        for (frame, _), place in frames
        if frame.f_globals.get("__name__") == "__main__"
    ]
    lines = ["The code failed:\n", *lines[-5:], *traceback.format_exception_only(error)]
    return "".join(lines).rstrip()
