import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """No test reads or fills the user's cache."""
    monkeypatch.setenv("DRNLIB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def uci(shared, monkeypatch):
    """The paper's real datasets, without a download."""
    monkeypatch.setenv("DRNLIB_DATA", str(shared / "data" / "uci"))
