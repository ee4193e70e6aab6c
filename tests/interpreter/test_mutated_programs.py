"""Realistic programs with some expressions replaced by nonsense. Whatever is reported, the analysis must finish."""

import ast
import random
from pathlib import Path

import pytest

from shapelint.project.run import Job, analyse_files

PROGRAMS = sorted((Path(__file__).parents[2] / "fixtures").glob("*/*/*.ok.py"))
NONSENSE = [
    *("None", "0", "-1", "2.5", "1j", "10**30", "True", "'a'", "...", "()", "[]", "{}", "(1, None)", "[[1], [2]]"),
    *("unknown", "unknown.shape", "unknown.shape[0]", "len(unknown)", "(lambda *a: a)", "slice(1)", "range(3)", "int"),
    *("numpy.ones(())", "numpy.ones((0, 2))", "numpy.ones((2, 3, 4), int)", "numpy.asarray(unknown)[:, None]"),
]


def mutated(source, rng):
    tree = ast.parse(source)
    places = [
        (holder, index)
        for node in ast.walk(tree)
        for holder in (getattr(node, "args", None), getattr(node, "elts", None))
        if isinstance(node, (ast.Call, ast.Tuple)) and holder and not isinstance(getattr(node, "ctx", None), ast.Store)
        for index in range(len(holder))
    ]
    for holder, index in rng.sample(places, min(2, len(places))):
        holder[index] = ast.parse(rng.choice(NONSENSE), mode="eval").body
    return f"import numpy\n{ast.unparse(tree)}\n"


@pytest.mark.parametrize("seed", range(4))
def test_the_analysis_finishes(seed):
    rng = random.Random(seed)
    for path in rng.sample(PROGRAMS, 60):
        source = mutated(path.read_text("utf-8"), rng)
        (result,) = analyse_files([Job("/mutated.py", (), (), (), source)], cache_dir=None, workers=1, shapes=True)
        assert result.skipped is None, source
