"""Runs a small program under real JAX and under shapelint, and requires that they agree.

A program is a few statements, with `z(...)` for an array of zeros. It either works, and then each array that it names
`out...` has the inferred shape, or it raises, and then the one finding has the stated rule.
"""

import re
import warnings

import pytest

from shapelint.project.run import Job, analyse_files

PRELUDE = """\
import dataclasses, math, typing, jax, numpy as np, jax.numpy as jnp
from functools import partial
from jax import export, grad, jit, lax, vmap
from jax.flatten_util import ravel_pytree
def z(*shape): return jnp.zeros(shape)
def spec(text, *constraints): return jax.ShapeDtypeStruct(export.symbolic_shape(text, constraints=constraints), "f4")
"""


def programs(table):
    """Each line is `program`, or `program => rule`. A backslash and `n` break the line."""
    rows = [line.partition(" => ") for line in table.strip().splitlines() if line]
    return pytest.mark.parametrize(("code", "rule"), [pytest.param(code, rule, id=code) for code, _, rule in rows])


def lint(source, folder):
    path = folder / "main.py"
    path.write_text(source, encoding="utf-8")
    (result,) = analyse_files([Job(str(path), (str(folder),), (), ())], cache_dir=None, workers=1, shapes=True)
    assert not result.skipped
    return result


def run(source):
    """The program's variables, or what it raised."""
    variables = {"__name__": "__main__"}
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(source, variables)
    except NameError:
        raise
    except Exception as error:
        return error
    return variables


def compare(code, rule, folder):
    source = PRELUDE + code.replace("\\n", "\n") + "\n"
    real, result = run(source), lint(source, folder)
    is_warning = rule.startswith("warning ")
    assert isinstance(real, Exception) == (bool(rule) and not is_warning), repr(real)[:300]
    findings = {(each.location, each.rule): each for each in result.findings}.values()  # whatever calls led there
    found = [f"warning {each.rule}" if each.severity == "warning" else each.rule for each in findings]
    assert found == ([rule] if rule else []), [each.message for each in result.findings]
    if not isinstance(real, Exception):
        inferred = {row.name: row.shape for row in result.shapes}
        for name in filter(re.compile(r"out\d?$").match, real):
            shape = [size if isinstance(size, int) else str(size).replace(" ", "") for size in real[name].shape]
            assert list(inferred.get(name) or ()) == shape and inferred.get(name) is not None, name
