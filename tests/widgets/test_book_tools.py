"""The book's extension and its server, on a book of one page and a local registry."""

import dataclasses
import hashlib
import importlib
import io
import os
import subprocess
import sys
import tarfile
import threading
import urllib.request
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

BOOK = Path(__file__).resolve().parents[2] / "book"

PAGE = """\
---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---
# One page

```{code-cell}
:tags: [remove-input]
n = 6
```

Twice is {eval}`2 * n`, or $2n_1 < x$, for \\$5. See [below](#more).

## More

```{exercise} Count
:label: count
Count.
```

```{solution-start} count
:class: dropdown
```
The answer.

```{code-cell}
n + 1
```

```{solution-end}
```
"""


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """An empty folder that is served as the only registry, for npm and for pip."""
    folder = tmp_path / "registry"
    folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        monkeypatch.setenv("PIP_INDEX_URL", address)
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", address)
        monkeypatch.setenv("DRNLIB_WEB_CACHE", str(tmp_path / "cache"))
        yield folder
        server.shutdown()


@pytest.fixture
def assets(monkeypatch):
    pytest.importorskip("myst_nb", reason="the book's extension needs Jupyter Book")
    monkeypatch.syspath_prepend(BOOK / "_ext")
    return importlib.import_module("drnbook.assets")


def test_a_package_is_checked_and_then_cached(assets, registry):
    archive = registry / "tiny" / "-" / "tiny-1.tgz"
    archive.parent.mkdir(parents=True)
    with tarfile.open(archive, "w:gz") as tar:
        member = tarfile.TarInfo("package/dist/a.js")
        member.size = 2
        tar.addfile(member, io.BytesIO(b"hi"))
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    package = assets.Package("tiny", "1", digest, ("dist/a.js",), "")

    with pytest.raises(ValueError, match="SHA256"):
        dict(assets.npm_files(dataclasses.replace(package, sha256="0" * 64)))
    assert list(assets.cache().iterdir()) == []
    assert dict(assets.npm_files(package)) == {"a.js": b"hi"}
    archive.unlink()
    assert dict(assets.npm_files(package)) == {"a.js": b"hi"}


def test_a_damaged_copy_of_numpy_is_not_used(assets, registry):
    assets.cache().mkdir()
    (assets.cache() / assets.NUMPY).write_bytes(b"cut off")
    with pytest.raises(OSError, match="pip could not download"):
        assets.numpy_wheel()


def test_a_build_without_the_packages_says_so_and_still_offers_notebooks(
    assets, registry, tmp_path
):
    import nbformat

    source, out = tmp_path / "source", tmp_path / "out" / "html"
    source.mkdir()
    (source / "index.md").write_text(PAGE, encoding="utf-8")
    (source / "conf.py").write_text(
        f"import sys; sys.path.insert(0, {str(BOOK / '_ext')!r})\n"
        "extensions = ['myst_nb', 'sphinx_exercise', 'sphinx_thebe', 'drnbook']\n"
        "myst_enable_extensions, myst_heading_anchors = ['dollarmath'], 2\n"
        "nb_execution_mode, nb_eval_name_regex = 'inline', '.+'\n"
        "html_baseurl = 'https://school.example/drn'\n",
        encoding="utf-8",
    )
    build = [sys.executable, "-m", "sphinx", "-W", source, out]
    log = subprocess.check_output(build, encoding="utf-8")
    for name in ("MathJax", "Pyodide"):
        assert f"{name} is not in the book, so its pages load it from a CDN" in log
    page = (out / "index.html").read_text(encoding="utf-8")
    assert assets.MATHJAX.cdn in page
    assert "thebe" not in page.lower()
    assert assets.PYODIDE.cdn in (out / "_static/drnlib-python.js").read_text("utf-8")

    cells = nbformat.read(out / "_sources" / "index.ipynb", as_version=4).cells
    text = "\n".join(cell.source for cell in cells[1:])
    assert (
        "Twice is 12, or $2n_1 < x$, for \\$5. "
        "See [below](https://school.example/drn/index.html#more)."
    ) in text
    assert "</summary>\n\nThe answer.\n\n</details>" in text
    code = [cell for cell in cells[1:] if cell.cell_type == "code"]
    assert [cell.source.split("\n")[-1] for cell in code] == ["n = 6", "n + 1"]
    assert all(cell.metadata.jupyter.source_hidden for cell in code)


def test_the_server_sends_the_types_that_pyodide_needs(tmp_path):
    command = [sys.executable, BOOK / "serve.py", tmp_path, "--port"]
    refusal = subprocess.run([*command, "0"], capture_output=True, encoding="utf-8")
    assert "make book" in refusal.stderr

    types = {"a.mjs": "text/javascript", "a.wasm": "application/wasm"}
    for name in ("index.html", *types):
        (tmp_path / name).touch()
    with subprocess.Popen([*command, "0"], stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().split()[4]
            for name, expected in types.items():
                with urllib.request.urlopen(address + name) as response:
                    assert response.headers["Content-Type"] == expected
            port = address.rstrip("/").rsplit(":")[-1]
            busy = subprocess.run([*command, port], capture_output=True, timeout=60)
            assert b"Try --port 0" in busy.stderr
        finally:
            server.terminate()
