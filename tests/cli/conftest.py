import io
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from shapelint import cli


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Project:
    """A folder to run the command line in."""

    FAULT = "import numpy as np\nx = np.ones(3) + np.ones(4)\n"
    CLEAN = "import numpy as np\nx = np.ones(3) + np.ones(3)\n"
    HELPER = "def add(a, b):\n    return a + b\n"
    CALLER = "import numpy as np\nfrom helper import add\nadd(np.ones(3), np.ones(4))\n"

    def __init__(self, root, capsys, monkeypatch):
        self.root, self._capsys, self._monkeypatch = root, capsys, monkeypatch

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def notebook(self, name, *cells):
        """A cell that starts with `# ` is Markdown."""
        kinds = ["markdown" if cell.startswith("# ") else "code" for cell in cells]
        rows = [{"cell_type": k, "source": c.splitlines(True)} for k, c in zip(kinds, cells, strict=True)]
        return self.write(name, json.dumps({"cells": rows, "metadata": {}, "nbformat": 4}, indent=1))

    def run(self, *arguments, stdin=b""):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = cli.run([str(argument) for argument in arguments])
        return Outcome(status, *self._capsys.readouterr())

    def report(self, *arguments, **keywords):
        outcome = self.run("check", *arguments, "--format", "json", "--jobs", "1", **keywords)
        assert outcome.status in (0, 1), outcome.err
        return json.loads(outcome.out)

    def found(self, *arguments, **keywords):
        return [(f["path"], f["line"], f["rule"]) for f in self.report(*arguments, **keywords)["findings"]]

    def flagged(self, *arguments):
        return sorted({path for path, _, _ in self.found(*arguments)})


@pytest.fixture
def project(tmp_path, capsys, monkeypatch):
    root = tmp_path.resolve() / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.setenv("COLUMNS", "120")
    for name in ("NO_COLOR", "FORCE_COLOR", "SHAPELINT_CACHE_DIR", "SHAPELINT_TRACEBACK"):
        monkeypatch.delenv(name, raising=False)
    return Project(root, capsys, monkeypatch)


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).resolve().parents[2]
