"""Runs an expression on padded and on unpadded input, and asks shapelint about the same expression."""

import re
import warnings
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.special

import shapelint

LENGTH, FEATURES = 5, 3
HEADER = """import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float, Int
from scipy.special import log_softmax, logsumexp, softmax
"""
PARAMETERS = (
    'x: Float[Array, "seq"], y: Float[Array, "seq"], X: Float[Array, "seq 3"], ids: Int[Array, "seq"], '
    'mask: Bool[Array, "seq"], length: Int[Array, ""], w: Float[Array, "3"], W: Float[Array, "3 3"]'
)
NAMES = {"jax": jax, "jnp": jnp, "np": np, "lax": jax.lax}
NAMES |= {name: getattr(scipy.special, name) for name in ("log_softmax", "logsumexp", "softmax")}


class Case(NamedTuple):
    """Statements that end in an expression. They may use the parameters, `n` for the padded length, and `inf`."""

    code: str
    options: str = ""

    @property
    def source(self):
        *steps, result = (part.strip() for part in self.code.split(";"))
        body = "; ".join(("n = x.shape[0]", "inf = np.inf", *steps, f"return {result}"))
        return f"# shapelint: padded seq {self.options}\ndef f({PARAMETERS}):\n    {body}\n"


def _arguments(case, seed, extra):
    rng, noise = np.random.default_rng(seed), np.random.default_rng(seed + extra)
    shift = (-2, 0, 2)[seed % 3]  # so that a fill of 0 is above all the data, among it, and below it
    fill = re.search(r"fill=(\S+)", case.options)

    def padded(valid, garbage):
        parts = (valid, np.full_like(garbage, float(fill[1])) if fill and valid.dtype != bool else garbage)
        return np.concatenate(parts[::-1] if "left" in case.options else parts)

    shapes = ((), (), (FEATURES,))
    floats = [padded(rng.normal(size=(LENGTH, *s)) + shift, 3 * noise.normal(size=(extra, *s))) for s in shapes]
    ids = padded(rng.integers(FEATURES, size=LENGTH), noise.integers(FEATURES, size=extra))
    mask = padded(np.ones(LENGTH, bool), np.zeros(extra, bool))
    weights = rng.normal(size=FEATURES), rng.normal(size=(FEATURES, FEATURES))
    return (*floats, ids, ~mask if "~" in case.options else mask, np.asarray(LENGTH), *weights)


def really_leaks(case):
    namespace = dict(NAMES)
    exec("from __future__ import annotations\n" + case.source, namespace)
    uses_jax = re.search(r"\b(jax|jnp|lax)\.", case.code)
    function = jax.jit(namespace["f"]) if uses_jax else namespace["f"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for seed in range(9):
            wanted = np.asarray(function(*_arguments(case, seed, 0)), float)
            for extra in (3,) if uses_jax else (1, 4):
                found = np.asarray(function(*_arguments(case, seed, extra)), float)
                valid = tuple(slice(-size, None) if "left" in case.options else slice(size) for size in wanted.shape)
                if not np.allclose(found[valid], wanted, rtol=1e-4, atol=1e-5, equal_nan=True):
                    return True
    return False


def reported(cases):
    """The cases in which shapelint finds a leak."""
    findings = shapelint.check_source(HEADER + "".join(case.source for case in cases), isolated=True)
    lines = {finding.location.line for finding in findings if finding.rule == "padding-leak"}
    return {cases[(line - HEADER.count("\n") - 1) // 3] for line in lines}
