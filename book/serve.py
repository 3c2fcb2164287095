"""Serve the built book on this computer, so that its widgets can retrain."""

from __future__ import annotations

import argparse
import contextlib
import functools
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

BOOK = Path(__file__).resolve().parents[1] / "_build" / "html"


class Handler(SimpleHTTPRequestHandler):
    # Python takes other types from the system, and Windows often has these wrong.
    extensions_map = {
        ".html": "text/html; charset=utf-8",
        ".css": "text/css",
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".svg": "image/svg+xml",
        ".wasm": "application/wasm",
        ".ipynb": "application/x-ipynb+json",
    }

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a rebuilt page shows at once
        super().end_headers()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Report errors only."""


class Server(ThreadingHTTPServer):
    # On Windows, reusing an address would let two servers share a port unnoticed.
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = 64  # a page asks for dozens of files at once


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=BOOK)
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
    args = parser.parse_args()
    if not (args.folder / "index.html").exists():
        parser.error(f"{args.folder} holds no built book. Run `make book` first.")
    handler = functools.partial(Handler, directory=str(args.folder))
    try:
        server = Server(("127.0.0.1", args.port), handler)
    except (OSError, OverflowError) as error:
        parser.error(f"port {args.port} cannot be used ({error}). Try --port 0.")
    address = f"http://127.0.0.1:{server.server_port}/"
    print(f"The book is at {address} (Ctrl-C stops the server)", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
