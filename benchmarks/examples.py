#!/usr/bin/env python3
"""Score shapelint on the examples in the libraries' own docstrings, against real execution.

exact: assigned arrays whose whole shape is inferred. wrong: inferences that the run contradicts.
mutants: examples with one slip that the real library rejects. The first run records the truth with
--python (some minutes); later runs reuse it. The scripts are other people's code: never commit them.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import subprocess
import sys
from pathlib import Path

from common import CACHE, by_file, describe, findings, points_at, run_json

MODULES = (
    "numpy numpy.linalg numpy.fft jax jax.numpy jax.numpy.linalg jax.numpy.fft jax.lax jax.nn"
    " jax.random jax.scipy.linalg jax.scipy.special jax.scipy.signal"
)


def recorded(python: str, modules: list[str]) -> Path:
    folder = CACHE / f"examples-{hashlib.sha256(' '.join(modules).encode()).hexdigest()[:8]}"
    if not (folder / "truth.json").exists():
        subprocess.run([python, Path(__file__).with_name("record_examples.py"), folder, *modules], check=True)
    return folder.resolve()


def contradicts(inferred: list, real: list[int]) -> bool:
    if any(isinstance(dim, str) and dim.startswith(("*", "...")) for dim in inferred):
        return False
    return len(inferred) != len(real) or any(
        isinstance(a, int) and a != b for a, b in zip(inferred, real, strict=False)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has the libraries")
    parser.add_argument("--modules", default=MODULES)
    parser.add_argument("--min-exact", type=float, default=0.0)
    parser.add_argument("--min-recall", type=float, default=0.0)
    parser.add_argument("--verbose", action="store_true", help="also list what was not inferred or missed")
    options = parser.parse_args()
    folder = recorded(options.python, options.modules.split())
    truth = json.loads((folder / "truth.json").read_text())

    inferred = by_file(run_json("shapes", folder / "clean")["shapes"])
    total = exact = wrong = 0
    for name, rows in truth["clean"].items():
        path = folder / "clean" / name
        ours = {(row["line"], row["name"]): row["shape"] for row in inferred[path]}
        for row in rows:
            shape = ours.get((row["line"], row["name"]))
            total += 1
            if shape == row["shape"]:
                exact += 1
            elif shape is not None and contradicts(shape, row["shape"]):
                wrong += 1
                print(f"WRONG        {path}:{row['line']} inferred {shape}, really {row['shape']}")
            elif options.verbose:
                print(f"not inferred {path}:{row['line']} {shape}, really {row['shape']}")

    # An example may show a hazard on purpose, so only errors count against code that ran.
    on_clean = [finding for rows in findings(folder / "clean").values() for finding in rows]
    alarms = [finding for finding in on_clean if finding["severity"] == "error"]
    for finding in on_clean:
        print(f"{'FALSE ALARM' if finding in alarms else 'warning':13}{describe(finding)}")

    found, caught = findings(folder / "mutants"), 0
    for name, (first, last, message) in truth["mutants"].items():
        path = folder / "mutants" / name
        errors = [finding for finding in found[path] if finding["severity"] == "error"]
        hit = any(points_at(place, first, last) for f in errors for place in (f, *f.get("related", ())))
        caught += hit
        if not hit and options.verbose:
            print(f"missed       {path}:{first} {message}")

    recall = caught / len(truth["mutants"])
    print(
        f"exact {exact}/{total} ({exact / total:.0%}), wrong {wrong}, false alarms {len(alarms)}, "
        f"warnings {len(on_clean) - len(alarms)}, mutants caught {caught}/{len(truth['mutants'])} ({recall:.0%})"
    )
    return int(bool(wrong or alarms) or exact / total < options.min_exact or recall < options.min_recall)


if __name__ == "__main__":
    sys.exit(main())
