"""Under `jit` and under export, we report a call of lax, `jax.random` or `jax.nn` exactly when JAX refuses it."""

import pytest

from shapelint.project.run import Job, analyse_files

PROGRAM = """
import jax, jax.numpy as jnp
from jax import lax, nn, random
def f(x, k):
    key, n, ids = random.key(0), x.shape[0], x.astype(int)
    return {call}
{run}
"""
JIT = "jax.eval_shape(jax.jit(f), jnp.zeros(8), 2)"
EXPORT = "jax.export.export(jax.jit(f))(jax.ShapeDtypeStruct(jax.export.symbolic_shape('n'), 'float32'), 2)"

WITH_TRACED_K = [
    "random.normal(key, (k,))",
    "random.gamma(key, k, (2,))",
    "random.gamma(key, 1.0, (k,))",
    "random.split(key, k)",
    "random.fold_in(key, k)",
    "random.permutation(key, k)",
    "random.choice(key, k)",
    "random.randint(key, (2,), 0, k)",
    "nn.one_hot(ids, k)",
    "nn.softmax(x, k - 2)",
    "lax.top_k(x, k)",
    "lax.iota('int32', k)",
    "lax.slice(x, (k,), (k + 2,))",
    "lax.slice_in_dim(x, k, None)",
    "lax.index_in_dim(x, k)",
    "lax.dynamic_slice(x, (k,), (2,))",
    "lax.dynamic_slice(x, (0,), (k,))",
    "lax.dynamic_slice_in_dim(x, 0, k)",
    "lax.dynamic_index_in_dim(x, k)",
    "lax.dynamic_update_slice(x, x[:2], (k,))",
    "lax.pad(x, 0.0, [(k, 0, 0)])",
    "lax.reduce_window(x, 0.0, lax.add, (k,), (1,))",
    "jax.ops.segment_sum(x, ids)",
    "jax.ops.segment_sum(x, ids, k)",
    "jax.ops.segment_sum(x, ids, 3)",
    "jax.image.resize(x, (k,), 'linear')",
]
WITH_SYMBOLIC_N = [
    "random.normal(key, (n,))",
    "random.split(key, n)",
    "random.permutation(key, x)",
    "random.choice(key, x, (2,))",
    "random.choice(key, n)",
    "random.categorical(key, x)",
    "nn.one_hot(ids, n)",
    "nn.glu(x)",
    "lax.top_k(x, 1)",
    "lax.top_k(x, 3)",
    "lax.slice(x, (1,), (n,))",
    "lax.slice(x, (0,), (4,))",
    "lax.slice_in_dim(x, -1, None)",
    "lax.slice_in_dim(x, n - 2, None)",
    "lax.index_in_dim(x, 2)",
    "lax.dynamic_slice(x, (k,), (4,))",
    "lax.dynamic_update_slice(jnp.zeros(8), x, (0,))",
    "lax.pad(x, 0.0, [(1, 1, 1)])",
    "lax.reduce_window(x, 0.0, lax.add, (3,), (2,))",
    "lax.conv(x[None, None], jnp.ones((1, 1, 3)), (2,), 'SAME')",
    "jax.ops.segment_sum(x, ids, n)",
    "jax.image.resize(x, (2 * n,), 'linear')",
]


def compare(call, run, rule):
    source = PROGRAM.format(call=call, run=run)
    try:
        exec(source, {})
        expected = []
    except Exception:
        expected = [rule]
    (result,) = analyse_files([Job("/staged.py", (), (), (), source)], cache_dir=None, workers=1, shapes=False)
    assert result.skipped is None
    assert [finding.rule for finding in result.findings] == expected


@pytest.mark.parametrize("call", WITH_TRACED_K)
def test_a_traced_argument_is_reported_where_jax_needs_a_static_one(call):
    compare(call, JIT, "dynamic-shape")


@pytest.mark.parametrize("call", WITH_SYMBOLIC_N)
def test_a_symbolic_size_is_reported_where_export_fails(call):
    compare(call, EXPORT, "unmaskable-call")
