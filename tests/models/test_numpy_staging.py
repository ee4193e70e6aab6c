"""What `jax.numpy` needs static under `jit` and concrete under export, as JAX itself decides."""

import jax
import jax.numpy as jnp
import pytest
from differential import RECENT_JAX
from jax import export

from shapelint.project.run import Job, analyse_files

# Traced are `x`, a vector of floats, `i`, one of integers, `m`, a matrix, and `k`, an integer. `C` is a constant.
UNDER_JIT = """
jnp.nonzero(x); jnp.nonzero(x, size=2); jnp.nonzero(x, size=k); jnp.where(x > 0); jnp.flatnonzero(x); jnp.argwhere(m)
jnp.unique(x); jnp.unique(x, size=2); jnp.unique_counts(x); jnp.union1d(x, x); jnp.setdiff1d(x, x, size=2)
jnp.compress(x > 0, x); jnp.compress(x > 0, x, size=2); jnp.extract(x > 0, x); jnp.trim_zeros(x); jnp.isin(x, x)
jnp.bincount(i); jnp.bincount(i, minlength=3); jnp.bincount(i, length=3); jnp.roots(x); jnp.roots(x, strip_zeros=False)
jnp.repeat(x, k); jnp.repeat(x, i); jnp.repeat(x, i, total_repeat_length=3); jnp.repeat(x, 2); jnp.tile(x, k)
jnp.delete(x, i[:2]); jnp.delete(x, i[:2], assume_unique_indices=True); jnp.delete(x, k); jnp.delete(x, 1)
jnp.choose(i, [x, x]); jnp.choose(i, [x, x], mode='clip'); jnp.insert(x, k, 0); jnp.take(x, i); jnp.roll(x, k)
jnp.ravel_multi_index((i, i), (2, 2)); jnp.ravel_multi_index((i, i), (2, 2), mode='clip'); jnp.unravel_index(i, (2, 2))
jnp.pad(x, k); jnp.pad(x, (0, k)); jnp.pad(x, ((k, 0),)); jnp.pad(x, 1, constant_values=k); jnp.resize(x, (k,))
jnp.tri(k); jnp.indices((k,)); jnp.triu_indices(k); jnp.tril(m, k); jnp.diag(m, k); jnp.trace(m, k); jnp.eye(2, k=k)
jnp.rot90(m, k); jnp.partition(x, k); jnp.diff(x, k); jnp.vander(x, k); jnp.polyfit(x, x, k); jnp.flip(m, k)
jnp.histogram(x, k); jnp.histogram(x, x); jnp.quantile(x, x); jnp.logspace(0, 1, k); jnp.logspace(k, k, 3)
jnp.eye(2, k); jnp.reshape(x, (k, -1)); jnp.unravel_index(i, (k, k)); jnp.diag_indices(k); jnp.hanning(k)
jnp.asarray(C).tolist(); C.T.tolist(); C.reshape(-1).tolist(); C.reshape(2, 2).tolist(); jnp.repeat(x, C)
jnp.nonzero(C); jnp.unique(C); jnp.bincount(C); jnp.compress(C, x); jnp.trim_zeros(C); jnp.roots(C); jnp.delete(x, C)
jnp.polymul(x, x); jnp.polymul(x, x, trim_leading_zeros=True); jnp.apply_along_axis(jnp.unique, 0, m)
jnp.split(x, [k]); x[k:]; x[k : k + 2]; x.at[:k].set(0); jax.lax.slice_in_dim(x, k, 3)
"""
# The same, but the first axes have the symbolic size `n`.
UNDER_EXPORT = """
jnp.tile(x, n); jnp.repeat(x, n); jnp.tri(n); jnp.triu_indices(n); jnp.diag(x); jnp.meshgrid(x, x); jnp.sort(x)
jnp.flip(x); jnp.roll(x, 1); jnp.diff(x); jnp.quantile(x, 0.5); jnp.histogram(x); jnp.nonzero(x, size=n)
jnp.bincount(i, length=n); jnp.pad(x, 2); jnp.pad(x, 2, 'edge'); jnp.pad(x, 2, 'reflect'); jnp.pad(x, 2, 'wrap')
jnp.pad(x, 1, 'symmetric'); jnp.pad(x, 2, 'symmetric'); jnp.pad(x, 1, 'wrap'); jnp.pad(x, (0, 8 - n)); jnp.kron(x, x)
jnp.indices((n,)); jnp.hanning(n); jnp.interp(x, x, x); jnp.convolve(x, x); jnp.convolve(x, jnp.ones(3))
jnp.searchsorted(x, 1.0); jnp.searchsorted(x, 1.0, method='compare_all'); jnp.digitize(1.0, x)
jnp.searchsorted(jnp.ones(3), x); jnp.linspace(0, 1, n); jnp.linspace(0, 1, n + 1); jnp.gradient(x); jnp.diagonal(m)
jnp.trace(m); jnp.take(x, i); jnp.isin(x, x); jnp.average(m, 0, x); jnp.vander(x, 2); jnp.trapezoid(x); jnp.tril(m)
jnp.split(x, [2]); jnp.split(x, [1]); jnp.split(x, [n - 1]); jnp.split(x, [n - 2]); jnp.split(x, [1, n])
jnp.split(x, [n // 2]); jnp.split(x, [-2]); jnp.array_split(x, [2]); jnp.split(m, [2], 1)
jnp.arange(0, n, 0.5); jnp.arange(0.0, n); jnp.arange(n / 2); jnp.arange(0, n, 2); jnp.arange(n, dtype=float)
"""
ARGUMENTS = "jnp.ones(4), jnp.ones(4, int), jnp.ones((4, 4)), 2"
SPECS = "*export.symbolic_args_specs(({}), ('n', 'n', 'n, _', None))"


def calls(table):
    return [call for line in table.strip().splitlines() for call in line.split("; ")]


def agrees_with_jax(call, run, rule):
    source = f"C = jnp.arange(4)\ndef f(x, i, m, k):\n    n = x.shape[0]\n    return {call}\n{run}\n"
    try:
        exec(source, {"jax": jax, "jnp": jnp, "export": export})
        expected = []
    except Exception:
        expected = [rule]
    job = Job("/calls.py", (), (), (), f"import jax, jax.numpy as jnp\nfrom jax import export\n{source}")
    (result,) = analyse_files([job], cache_dir=None, workers=1)
    assert [finding.rule for finding in result.findings] == expected


@pytest.mark.parametrize("call", calls(UNDER_JIT))
def test_a_traced_argument_is_reported_if_jit_refuses_it(call):
    agrees_with_jax(call, f"jax.eval_shape(f, {ARGUMENTS})", "dynamic-shape")


@pytest.mark.parametrize("call", calls(UNDER_EXPORT))
def test_a_symbolic_size_is_reported_if_export_refuses_it(call):
    if "compare_all" in call and not RECENT_JAX:
        pytest.skip("this release cannot export it yet")
    agrees_with_jax(call, f"export.export(jax.jit(f))({SPECS.format(ARGUMENTS)})", "unmaskable-call")
