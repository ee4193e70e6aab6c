#!/usr/bin/env python3
"""Time each way of calling shapelint on the corpus, and a cold run on a tree several times as large."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from common import COMMAND
from corpus import PINS, sources
from speed import seconds

FAULTS = "import numpy as np\n" + "".join(f"x{i} = np.ones(2) + np.ones({i + 3})\n" for i in range(2000))


def as_notebook(text: str) -> str:
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": text.splitlines(keepends=True)}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10)
    copies = parser.parse_args().copies
    corpus = sources(PINS)
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        Path("pyproject.toml").touch()
        for copy in range(copies):
            shutil.copytree(corpus, f"tree/{copy}")
            for path in Path(f"tree/{copy}").rglob("*.py"):  # equal files would share one parse
                path.write_bytes(path.read_bytes() + f"\n# copy {copy}\n".encode())
        shutil.copytree(corpus, "notebooks")
        for path in Path("notebooks").rglob("*.py"):
            path.with_suffix(".ipynb").write_text(as_notebook(path.read_text("utf-8")))
            path.unlink()
        Path("faults.py").write_text(FAULTS)
        Path("faults.ipynb").write_text(as_notebook(FAULTS))
        for label, arguments in {
            "check, cold": "check --no-cache tree/0",
            "shapes as JSON, cold": "shapes --no-cache --format json tree/0",
            "the same files as notebooks, cold": "check --no-cache notebooks",
            "check, filling the cache": "check tree/0",
            "SARIF, cached": "check --format sarif tree/0",
            "writing a baseline, cached": "check --baseline b.json --update-baseline tree/0",
            "against a baseline, cached": "check --baseline b.json tree/0",
            "2,000 findings as text": "check --no-cache faults.py",
            "2,000 findings in a notebook as SARIF": "check --no-cache --format sarif faults.ipynb",
            f"{copies} times the corpus, cold": "check --no-cache tree",
        }.items():
            print(f"{label:44}{seconds([*COMMAND, *arguments.split()]):7.2f} s")


if __name__ == "__main__":
    main()
