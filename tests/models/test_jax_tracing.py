"""What is traced where, against real JAX."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from real_programs import compare, programs
from shapelint.rules.libraries.jax.hazards import TAKE_TRACERS
from shapelint.rules.modeling import within

COVERS = [
    *within("jax", "jit checkpoint remat named_call named_scope block_until_ready custom_jvp custom_vjp"),
    "jax.closure_convert",
    *within("jax", "ensure_compile_time_eval disable_jit context_manager.__call__ profiler.annotate_function"),
    *within("jax", "ad_checkpoint.checkpoint_name core.Tracer.__instancecheck__"),
    *within("jax.custom_derivative", "defjvp defjvps defvjp __call__"),
]


@programs(r"""
jit(lambda n: z(n))(3) => dynamic-shape
jit(lambda shape: jnp.zeros(shape))((2, 3)) => dynamic-shape
out = jit(lambda n: z(n), static_argnums=0)(3)
out = jit(lambda x, n: z(n), static_argnums=-1)(1, 3)
out = jit(lambda x, n: z(n), static_argnums=1)(1, n=3)
out = jit(lambda x, n: z(n), static_argnames="n")(1, 3)
out = jit(partial(lambda n, x: z(n), 3))(1)
out = jit(vmap(lambda x, n: x[:n], (0, None)), static_argnames="n")(z(2, 3), 2)
@jit\ndef f(x, n=3): return z(n)\nout = f(1)
@jit\ndef f(x, n=3): return z(n)\nf(1, 3) => dynamic-shape
@jit(static_argnames=["n"])\ndef f(x, n): return z(n)\nout = f(1, 3)
class A:\n n = 3\n @partial(jit, static_argnums=0)\n def f(self, x): return x[:self.n]\nout = A().f(z(5))
out = jit(lambda x, m: x if m is None else x[m])(z(3), None)
jit(lambda x: x[x > 0])(z(3)) => dynamic-shape
jit(lambda x: x.at[x > 0].set(1))(z(3)) => dynamic-shape
jit(lambda x, k: x[k : k + 2])(z(3), 1) => dynamic-shape
out = jit(lambda x, k: x[k])(z(3, 2), 1)
jit(lambda x: x if x.sum() > 0 else -x)(z(3)) => dynamic-shape
jit(lambda x, flag: x if flag else -x)(z(3), True) => dynamic-shape
jit(lambda x: max(x[0], 0))(z(3)) => dynamic-shape
jit(lambda x: float(x[0]))(z(3)) => dynamic-shape
out = jit(lambda x: x if isinstance(x, jax.core.Tracer) else float(x[0]))(z(3))
jit(lambda x: x[0].item())(z(3)) => dynamic-shape
jit(lambda n: [1 for _ in range(n)])(3) => dynamic-shape
jit(lambda n: [1, 2][n])(1) => dynamic-shape
@jit\ndef f(x): return abs(x)\nout = f(z(3))
out = jit(lambda x: x if len(x) > 2 and x.ndim == 1 else x[0])(z(3))
jit(lambda: z(jnp.prod(jnp.array((2, 3)))))() => dynamic-shape
jit(lambda x: x[jnp.arange(3) < 2])(z(3)) => dynamic-shape
y = jit(lambda x: x[np.arange(3) < 2])(z(3))
C = jnp.arange(3) < 2\ny = jit(lambda x: x[C])(z(3))
C = jnp.arange(3)\njit(lambda x: x[C < 2])(z(3)) => dynamic-shape
@jit\ndef f(x):\n with jax.ensure_compile_time_eval(): m = jnp.arange(3) < 2\n return x[m]\nf(z(3))
with jax.disable_jit(): jit(lambda x: x[x > 0])(z(3))
y = jit(lambda x: x > 0)(z(3)); z(3)[y]
jit(lambda x: x[jit(lambda: np.ones(3, bool))()])(z(3)) => dynamic-shape
""")
def test_jit(code, rule, tmp_path):
    compare(code, rule, tmp_path)


@programs(r"""
out = grad(lambda x: x[x > 0].sum() if x[0] < 1 else 0.0)(z(3))
jit(grad(lambda x: x[x > 0].sum()))(z(3)) => dynamic-shape
vmap(lambda x: x[x > 0])(z(2, 3)) => dynamic-shape
vmap(lambda x, m: x[m > 0], (0, None))(z(2, 3), z(3))
vmap(lambda x: x[jnp.arange(3) < 2])(z(2, 3))
lax.fori_loop(0, 3, lambda i, c: c + z(3)[:i].sum(), 0.0) => dynamic-shape
lax.scan(lambda c, x: (c, z(c)), 2, z(3)) => dynamic-shape
lax.cond(True, lambda n: z(n), lambda n: z(2), 2) => dynamic-shape
lax.map(lambda x: x[x > 0], z(2, 3)) => dynamic-shape
jit(lambda n: lax.scan(lambda c, _: (c, c), 0.0, length=n))(3) => dynamic-shape
out = jit(lambda n: lax.fori_loop(0, n, lambda i, c: c, z(2)))(3)
jax.checkpoint(lambda n: z(n))(3) => dynamic-shape
out = jax.remat(lambda n: z(n), static_argnums=(0,))(3)
jax.eval_shape(lambda n: z(n), 3) => dynamic-shape
out = jax.block_until_ready(jax.named_call(lambda n: z(n))(3))
out = jax.named_scope("a")(jax.profiler.annotate_function(lambda n: z(n)))(3)
import jax.ad_checkpoint; out = jax.ad_checkpoint.checkpoint_name(z(3), "a")
f = jax.custom_jvp(lambda x: x[1:]); f.defjvp(lambda p, t: (f(*p), t[0][1:])); out = f(z(3))
w = z(3, 2); f, held = jax.closure_convert(lambda x: x @ w, z(4, 3)); out = f(z(4, 3), *held)
f = jax.custom_jvp(lambda x: x[1:]); f.defjvps(None); out = f(z(3))
f = jax.custom_vjp(lambda x: x[1:]); f.defvjp(lambda x: (f(x), x), lambda x, g: (x,)); out = f(z(3))
jit(lambda x: np.sin(x))(z(3)) => dynamic-shape
vmap(lambda x: np.asarray(x))(z(2, 3)) => dynamic-shape
jit(lambda x: np.stack([x, x]))(z(3)) => dynamic-shape
jit(lambda n: np.arange(n))(3) => dynamic-shape
jit(lambda x: np.zeros_like(x))(z(3)) => dynamic-shape
out = jit(lambda x: np.sum(x, axis=0) + np.zeros(np.shape(x), x.dtype))(z(3, 2))
out = jit(lambda x: np.ones(3) * x)(z(3))
jit(lambda i: np.ones(3)[i])(1) => dynamic-shape
jit(lambda x: np.ones(3).dot(x))(z(3)) => dynamic-shape
@jit\ndef f(x): a = np.ones(3); a[0] = x[0]\nf(z(3)) => dynamic-shape
import scipy.special; jit(scipy.special.expit)(z(3)) => dynamic-shape
jit(lambda n: [0] * n)(3) => dynamic-shape
jit(lambda n: n in (1, 2))(3) => dynamic-shape
S = jnp.array(3); jit(lambda: int(jnp.asarray(S)))()
""")
def test_other_transforms(code, rule, tmp_path):
    compare(code, rule, tmp_path)


def takes_tracer(function):
    def attempt(x, i):
        for args in [(x,), (x, 0), (x, 1), (x, 0, 1), (x, (8,)), (x, "f4"), (i, i), (i, [0, 1]), (i,), (x[0],), (x, x)]:
            try:
                return worked.append(function(*args))
            except Exception:
                continue

    worked = []
    jax.eval_shape(attempt, jnp.ones((2, 2, 2)), jnp.ones(2, int))
    return bool(worked)


@pytest.mark.filterwarnings("ignore")
def test_numpy_functions_that_take_tracers():
    assert [name for name in sorted(TAKE_TRACERS) if hasattr(np, name) and not takes_tracer(getattr(np, name))] == []
