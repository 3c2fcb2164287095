"""The paper's datasets from the UCI repository: finding, fetching and checking them."""

import hashlib
import io
import os
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pooch
from unlzw3 import unlzw

from drnlib._common.files import replacing

URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/"
TIMEOUT = 30
PAUSES = (0, 1, 3)  # the seconds before each try of a download

# Digests of each file's rows and not of its bytes, so that a copy with other line
# ends or spacing is as good as the original.
DIGESTS = {
    "car.data": "37b15c65e9336b93",
    "connect-4.data.Z": "1c328e3749ee1809",
    "kr-vs-kp.data": "f7c0d42ea178b598",
    "monks-1.train": "7b032d0a6d566736",
    "monks-1.test": "562bad76ec9ccd86",
    "monks-2.train": "f6b23088d6517493",
    "monks-2.test": "e7c28cb44717b0ac",
    "monks-3.train": "fab5b809dcb72d60",
    "monks-3.test": "8d5cacf9f2f0c2ce",
    "agaricus-lepiota.data": "fded354076e9b43b",
    "house-votes-84.data": "49b4f0c23eb93cec",
}


@dataclass(frozen=True)
class Source:
    """A dataset's place in the repository, and its columns in the files' order."""

    folder: str
    files: tuple[str, ...]
    columns: str


SOURCES = {
    "car-evaluation": Source(
        "car", ("car.data",), "buying maint doors persons lug_boot safety class"
    ),
    "connect-4": Source(
        "connect-4",
        ("connect-4.data.Z",),
        " ".join(column + row for column in "abcdefg" for row in "123456") + " class",
    ),
    "kr-vs-kp": Source(
        "chess/king-rook-vs-king-pawn",
        ("kr-vs-kp.data",),
        """bkblk bknwy bkon8 bkona bkspr bkxbq bkxcr bkxwp blxwp bxqsq cntxt dsopp dwipd
        hdchk katri mulch qxmsq r2ar8 reskd reskr rimmx rkxwp rxmsq simpl skach skewr
        skrxp spcop stlmt thrsk wkcti wkna8 wknck wkovl wkpos wtoeg class""",
    ),
    **{
        f"monk-{i}": Source(
            "monks-problems",
            (f"monks-{i}.train", f"monks-{i}.test"),
            "class a1 a2 a3 a4 a5 a6",
        )
        for i in (1, 2, 3)
    },
    "mushroom": Source(
        "mushroom",
        ("agaricus-lepiota.data",),
        """class cap-shape cap-surface cap-color bruises? odor gill-attachment
        gill-spacing gill-size gill-color stalk-shape stalk-root
        stalk-surface-above-ring stalk-surface-below-ring stalk-color-above-ring
        stalk-color-below-ring veil-type veil-color ring-number ring-type
        spore-print-color population habitat""",
    ),
    "vote": Source(
        "voting-records",
        ("house-votes-84.data",),
        """class handicapped-infants water-project-cost-sharing
        adoption-of-the-budget-resolution physician-fee-freeze el-salvador-aid
        religious-groups-in-schools anti-satellite-test-ban aid-to-nicaraguan-contras
        mx-missile immigration synfuels-corporation-cutback education-spending
        superfund-right-to-sue crime duty-free-exports
        export-administration-act-south-africa""",
    ),
}


def parse(path: Path) -> list[str]:
    """A file's rows, each as its values with commas between them."""
    data = path.read_bytes()
    if data.startswith(b"\x1f\x9d"):
        data = unlzw(data)
    lines = [line.split() for line in data.decode("utf-8-sig").splitlines()]
    # A MONK line has spaces for commas, and ends with a name for the row.
    return [",".join(words[:7]) for words in lines if words]


def digest(rows: list[str]) -> str:
    """A fingerprint of the rows, in whatever order they come."""
    return hashlib.sha256("\n".join(sorted(rows)).encode()).hexdigest()[:16]


def checked_rows(path: Path) -> list[str] | None:
    """The rows of a file, or None if it is absent, cut off or another file."""
    try:
        rows = parse(path)
    except (FileNotFoundError, NotADirectoryError, ValueError, IndexError):
        return None
    return rows if digest(rows) == DIGESTS[path.name] else None


def fetch(url: str, path: Path) -> list[str]:
    """Download a file, and give it its name only once its rows prove right."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        pooch.HTTPDownloader(timeout=TIMEOUT)(url, str(draft), None)
        rows = checked_rows(draft)
        if rows is None:
            raise OSError("what arrived is cut off, or is another file")
    return rows


def find_rows(source: Source, file: str, download: bool) -> list[str]:
    """A file's rows, from the user's folder, the cache or the repository."""
    own = os.environ.get("DRNLIB_DATA")
    path = Path(own or pooch.os_cache("drnlib")).expanduser().absolute() / file
    if rows := checked_rows(path):
        return rows
    url = f"{URL}{source.folder}/{file}"
    cure = f"Get {url} and save it as {path}"
    if own:
        cure += ", or unset DRNLIB_DATA to have it downloaded."
    else:
        cure += ", or set DRNLIB_DATA to a folder that holds it."
    if own or not download:
        if path.exists():
            raise OSError(f"{file} is cut off, or is another file. {cure}")
        raise FileNotFoundError(f"{file} is not in {path.parent}. {cure}")
    for pause in PAUSES:
        time.sleep(pause)
        try:
            return fetch(url, path)
        except OSError as error:
            last = error
    raise OSError(
        f"Could not download {file} in {len(PAUSES)} tries: {last}.\n{cure}"
    ) from last


def read(name: str, download: bool) -> pd.DataFrame:
    """A dataset as one table, with its class in the column ``class``."""
    source = SOURCES[name]
    rows = [row for file in source.files for row in find_rows(source, file, download)]
    return pd.read_csv(
        io.StringIO("\n".join(rows)),
        names=source.columns.split(),
        dtype=int if name.startswith("monk") else str,
        na_values="?",
        keep_default_na=False,
    )
