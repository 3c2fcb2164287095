"""What all tests share: reference data, hypothesis settings, and no network."""

import gc
import ipaddress
import os
import signal
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")
# A shell starts a background job with Ctrl-C ignored, and its tests would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False
)
settings.register_profile("brief", settings.get_profile("quick"), max_examples=10)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout. Skips if it is absent."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip(f"needs the reference data in {folder}")
    return folder


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")


def local_only(call, host_of):
    """Wrap a socket call so that it refuses any host but this one."""

    def guarded(*args, **kwargs):
        host = host_of(*args, **kwargs)
        if not is_loopback(host):
            # Not an OSError, which the code under test might catch and hide.
            pytest.fail(f"A test may only reach loopback, not {host!r}.")
        return call(*args, **kwargs)

    return guarded


def pytest_configure(config):
    def peer(sock, address):
        return address[0] if sock.family in (socket.AF_INET, socket.AF_INET6) else None

    def looked_up(host, *args, **kwargs):
        return host

    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for name in ("connect", "connect_ex"):
        patch.setattr(
            socket.socket, name, local_only(getattr(socket.socket, name), peer)
        )
    patch.setattr(socket, "getaddrinfo", local_only(socket.getaddrinfo, looked_up))
    # A proxy on loopback would carry a request past the guard.
    patch.setenv("no_proxy", "*")


def pytest_collection_finish():
    # The imported libraries and the tests are millions of objects that never go.
    gc.freeze()


@pytest.fixture(autouse=True)
def array_api_checks(request, monkeypatch):
    """Let scikit-learn run its check of the array API, which it would else skip."""
    if "check_array_api" in request.node.name:
        monkeypatch.setenv("SCIPY_ARRAY_API", "1")
