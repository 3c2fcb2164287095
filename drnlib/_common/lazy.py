"""Names that are imported on first use, so that a program loads only what it needs."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def lazy_names(
    package: str, homes: Mapping[str, str]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's ``__getattr__`` and ``__dir__``.

    `homes` gives, for each name, the module inside the package that has it, or is
    it. The package's own modules need no entry.
    """

    def find(name: str) -> Any:
        if name in homes:
            home = import_module(f"{package}.{homes[name]}")
            is_module = homes[name].endswith(f".{name}") and not hasattr(home, name)
            return home if is_module else getattr(home, name)
        public = name.isidentifier() and not name.startswith("_")
        if public and find_spec(f"{package}.{name}"):
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    def names() -> list[str]:
        present = vars(sys.modules[package])
        special = (name for name in present if name.startswith("__"))
        return sorted({*present.get("__all__", homes), *special})

    return find, names
