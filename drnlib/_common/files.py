"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block succeeds.

    The draft has the file's name, in a folder beside it. A link is followed, and an
    old file's permissions are kept.
    """
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.tmp" / target.name
    try:
        draft.parent.mkdir()
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno is None:
            raise
        # The user has never heard of the draft.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text in one step, with the same line ends on every system."""
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
