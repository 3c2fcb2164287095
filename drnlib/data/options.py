"""What the user may say about a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from drnlib._common.checks import as_count
from drnlib.data.cells import tidy


@dataclass
class Options:
    """The arguments of `read_table` that say how a file is to be read."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    names: Any = None
    skip: int | None = None
    sheet: str | int | None = None
    missing: Any = ()
    text: Any = ()
    day_first: bool | None = None
    all_rows: bool = False

    def __post_init__(self) -> None:
        sep = "," if self.sep is None else self.sep
        if not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n':
            raise ValueError(
                f"sep must be one character (' ' for any spaces), not {sep!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        for name in ("header", "day_first", "all_rows"):
            # pandas' header=0 means the opposite of False.
            if not isinstance(value := getattr(self, name), bool | None):
                raise ValueError(f"{name} must be True or False, not {value!r}.")
        if self.skip is not None:
            as_count(self.skip, "skip", 0)
        self.names = None if self.names is None else _as_list(self.names)
        self.missing, self.text = set(_as_list(self.missing)), _as_list(self.text)


def _as_list(values: Any) -> list[str]:
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return [tidy(str(value)) for value in ([values] if is_one else values)]
