#!/usr/bin/env python3
"""Time each way of calling shapelint on one released package with its tests, in a copy of it."""

from __future__ import annotations

import argparse
import ast
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from common import COMMAND
from corpus import installed
from editor import Client
from speed import BARE_PARSE, seconds

FAULTS = "import numpy as np\n" + "".join(f"x{i} = np.ones(2) + np.ones({i + 3})\n" for i in range(2000))


def as_notebook(text: str) -> str:
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": text.splitlines(keepends=True)}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def with_statement(text: str, function: str, statement: str) -> str:
    """A file with one more statement, before the last of a top-level function."""
    (last,) = (each.body[-1] for each in ast.parse(text).body if getattr(each, "name", "") == function)
    lines = text.splitlines(keepends=True)
    lines.insert(last.lineno - 1, f"{' ' * last.col_offset}{statement}\n")
    return "".join(lines)


def show(label: str, taken: float) -> None:
    print(f"{label:52}{taken:7.2f} s", flush=True)


def first_answer(path: Path) -> float:
    """From the start of the server, with no cache, to the diagnostic of a file that has a fault."""
    start, client = time.perf_counter(), Client([*COMMAND, "server", "--no-cache"], Path.cwd())
    try:
        client.open(path)
        client.diagnostics(path, bool)
    finally:
        client.server.kill()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pin", default="nilearn==0.14.1")
    parser.add_argument("--helper", default="nilearn/image/image.py:get_data", help="a much-used function to edit")
    options = parser.parse_args()
    source, (file, function) = installed(options.pin, "single"), options.helper.split(":")

    def run(label: str, arguments: str) -> None:
        show(label, seconds([*COMMAND, *arguments.split()]))

    with tempfile.TemporaryDirectory() as work:
        os.chdir(shutil.copytree(source, Path(work, "project")))
        Path("pyproject.toml").touch()
        helper = Path(file).resolve()
        text = helper.read_text()
        show("libcst's bare parse", seconds([sys.executable, "-c", BARE_PARSE]))
        run("check, cold", "check .")
        run("shapes as JSON, cold", "shapes --no-cache --format json .")
        run("SARIF, cached", "check --format sarif .")
        run("writing a baseline, cached", "check --baseline b.json --update-baseline .")
        run("against a baseline, cached", "check --baseline b.json .")
        run("--callers of the helper's file, cached", f"check --callers {file}")
        helper.write_text(with_statement(text, function, "edited = 1"))
        run("the helper edited, whole tree", "check .")
        helper.write_text(with_statement(text, function, "edited = 2"))
        run("the helper edited, --callers", f"check --callers {file}")
        helper.write_text(
            text + "\n\ndef added():\n    import numpy\n    return numpy.ones((2, 3)) @ numpy.ones((4, 3))\n"
        )
        run("--diff of that file, with a new fault", f"check --diff {file}")
        show("the server's first answer for that file, cold", first_answer(helper))

        for path in list(Path().rglob("*.py")):
            path.with_suffix(".ipynb").write_text(as_notebook(path.read_text("utf-8")))
            path.unlink()
        run("every file as a notebook, cold", "check --no-cache .")
        Path("faults.py").write_text(FAULTS)
        Path("faults.ipynb").write_text(as_notebook(FAULTS))
        run("2,000 findings as text", "check --no-cache faults.py")
        run("2,000 findings in a notebook as SARIF", "check --no-cache --format sarif faults.ipynb")


if __name__ == "__main__":
    main()
