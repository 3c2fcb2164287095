"""Progress bars. tqdm is imported only to show one, since a browser has none."""

import sys
from contextlib import nullcontext
from typing import Any


class Hidden:
    """Stands in for a bar that is not shown."""

    n = 0

    def update(self, *args: Any, **kwargs: Any) -> None:
        """Do nothing."""

    set_postfix = update


def progress_bar(shown: object, **options: Any) -> Any:
    """Return a context that gives a tqdm bar with these options, or a hidden one."""
    if not shown:
        return nullcontext(Hidden())
    from tqdm import tqdm

    # Jupyter shows standard error in red, as if something had failed.
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    stream = sys.stdout if in_notebook else sys.stderr
    # A log or a notebook keeps every state of the bar, so there it changes seldom.
    return tqdm(file=stream, mininterval=0.1 if stream.isatty() else 1, **options)
