"""These tests need the built book (make test-book), and most need Chromium."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

import harness


@pytest.fixture(scope="session")
def book():
    if not (harness.BOOK / "index.html").exists():
        pytest.skip(f"needs the built book in {harness.BOOK}: run make book")
    return harness.BOOK


@pytest.fixture(scope="session")
def site(book):
    with harness.served(book) as address:
        yield address


# Playwright holds the thread's event loop while it runs, and nbclient needs it too.
@pytest.fixture(scope="module")
def browser():
    if not harness.find_chromium():
        pytest.skip("needs Chromium on PATH, such as Debian's package chromium")
    with harness.chromium() as browser:
        yield browser


@pytest.fixture
def reader(browser):
    reader = harness.Reader(browser)
    yield reader
    reader.context.close()


@pytest.fixture(scope="session")
def colab_python():
    python = os.environ.get("DRNLIB_COLAB_PYTHON")
    if not python:
        pytest.skip("needs DRNLIB_COLAB_PYTHON, a Python with .ci/colab.txt installed")
    return os.path.abspath(python)


@pytest.fixture(scope="session")
def colab(colab_python, tmp_path_factory):
    """A Python with Colab's versions of the libraries, and without drnlib."""

    def packages(python):
        where = [python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
        return Path(subprocess.check_output(where, encoding="utf-8").strip())

    folder = tmp_path_factory.mktemp("colab")
    subprocess.run([colab_python, "-m", "venv", "--without-pip", folder], check=True)
    bare = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    target = packages(bare)
    for item in packages(colab_python).iterdir():
        if "drnlib" not in item.name:
            (target / item.name).symlink_to(item)
    return bare
