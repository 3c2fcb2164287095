"""Warnings about the user's data, which point at the user's own line."""

import inspect
import warnings


def warn(message: str) -> None:
    """Warn from the nearest caller outside drnlib and scikit-learn."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(
        ("drnlib.", "sklearn.")
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
