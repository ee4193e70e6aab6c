"""Batching and differentiation, against real JAX."""

import jax
import pytest
from real_programs import compare, programs
from shapelint.rules.modeling import within

COVERS = [
    *within("jax", "vmap pmap grad value_and_grad jacobian jacrev jacfwd hessian jvp vjp linearize"),
    *within("numpy jax.numpy", "vectorize"),
]


@programs(r"""
out = vmap(lambda w, x: w @ x, (None, 0))(z(2, 3), z(5, 3))
out = vmap(lambda x: x, 1, 2)(z(2, 3, 4))
out = vmap(lambda x: x, -2, -1)(z(2, 3, 4))
out = vmap(lambda x, y: x + y, [0, 1])(z(2, 3), z(3, 2))
out = vmap(lambda p: p["a"] + p["b"], ({"a": 0, "b": None},))({"b": z(3), "a": z(2, 3)})
out, out2 = vmap(lambda x, y: (x, y), (0, None), (1, None))(z(2, 3), z(3))
out = vmap(lambda: 1.0, axis_size=4)()
out = vmap(lambda x, y: x + y)(z(2, 3), y=z(2))
out = vmap(lambda x, y: x)(z(2, 3), None)
out = vmap(vmap(jnp.dot, (None, 0)), (0, None))(z(2, 3), z(5, 3))
@partial(vmap, in_axes=(0, None))\ndef f(x, n): return x[:n]\nout = f(z(2, 3), 2)
class P(typing.NamedTuple): a: object; b: object\nout = vmap(lambda p: p, (P(0, None),))(P(z(2), z(3))).b
out = jax.pmap(lambda x, n: x[:n], static_broadcasted_argnums=1)(z(1, 3), 2)
vmap(jnp.add)(z(2), z(3)) => transform-mismatch
vmap(lambda x, y: x)(z(2), 1.0) => transform-mismatch
vmap(lambda x: x, 2)(z(2, 3)) => transform-mismatch
vmap(lambda x: x, 0, 2)(z(2, 3)) => transform-mismatch
vmap(lambda x, y: x, (0, None))(z(2), y=z(2)) => transform-mismatch
vmap(lambda p: p[0])((z(2), {"a": z(3)})) => transform-mismatch
vmap(lambda x: x, ((0, 0),))(z(2)) => transform-mismatch
vmap(lambda x: (x, x, x), 0, (0, 0))(z(2)) => transform-mismatch
vmap(lambda x: x, axis_size=3)(z(2)) => transform-mismatch
grad(lambda x: vmap(lambda r: r @ z(4))(x))(z(2, 3)) => contraction-mismatch
jax.pmap(lambda x, n: x[:n], in_axes=(0, None))(z(1, 3), 2) => dynamic-shape
""")
def test_batching(code, rule, tmp_path):
    compare(code, rule, tmp_path)


@pytest.mark.skipif(jax.__version_info__ < (0, 12), reason="older releases want the same kind of sequence")
def test_a_list_of_axes_serves_for_a_tuple(tmp_path):
    compare("out, out2 = vmap(lambda p: p, ([1, 0],), [0, 1])((z(3, 2), z(2, 4)))", "", tmp_path)


@programs(r"""
out = grad(lambda p: p["w"].sum())({"w": z(2, 3)})["w"]
out, out2 = grad(lambda x, y: x.sum() * y, (0, 1))(z(2), 1.0)
(out, out2), out3 = jax.value_and_grad(lambda x: (x.sum(), x[:1]), has_aux=True)(z(3))
out, out2 = grad(lambda x: (x.sum(), x[:1]), has_aux=True)(z(3))
out = jax.jacfwd(lambda x: x[:2])(z(3))
out, out2 = jax.jacrev(lambda x, y: x * y, (0, 1))(z(3), 1.0)
out = jax.jacobian(lambda p: (p["a"], 2.0 * p["a"][0]))({"a": z(3)})[1]["a"]
out = jax.hessian(lambda x: x[:2].sum())(z(3))
out, out2 = jax.jvp(lambda x: x[:2], (z(3),), (z(3),))
y, back = jax.vjp(lambda x: x[:2], z(3)); (out,) = back(y)
y, push = jax.linearize(lambda x: x[:2], z(3)); out = push(z(3))
grad(lambda x: x)(z(3)) => transform-mismatch
grad(lambda x: x[:1])(z(3)) => transform-mismatch
grad(lambda x: (x.sum(), x))(z(3)) => transform-mismatch
grad(lambda x: x.sum(), has_aux=True)(z(3)) => transform-mismatch
grad(lambda x: x.sum(), 1)(z(3)) => transform-mismatch
jax.jvp(jnp.sin, (z(3),), (z(2),)) => transform-mismatch
jax.vjp(lambda x: x[:2], z(3))[1](z(3)) => transform-mismatch
""")
def test_differentiation(code, rule, tmp_path):
    compare(code, rule, tmp_path)


@programs(r"""
out = jnp.vectorize(jnp.dot, signature="(m,n),(n)->(m)")(z(5, 1, 2, 3), z(4, 3))
out = np.vectorize(np.dot, signature="(m,n),(n)->(m)")(np.ones((5, 1, 2, 3)), np.ones((4, 3)))
out = jnp.vectorize(lambda x, y: x + y)(z(2, 1), z(3))
out = np.vectorize(lambda x: 1.0)(np.ones((2, 3)))
out = jnp.vectorize(lambda x, n: x[:n], excluded={1}, signature="(a)->(b)")(z(4, 3), 2)
out, out2 = jnp.vectorize(lambda x: (x, x.sum()), signature="(n)->(n),()")(z(4, 3))
@np.vectorize(signature="(n)->()")\ndef f(x): return x.sum()\nout = f(np.ones((2, 3)))
jnp.vectorize(jnp.dot, signature="(n),(n)->()")(z(2), z(3)) => transform-mismatch
np.vectorize(np.trace, signature="(n,n)->()")(np.ones(3)) => transform-mismatch
jnp.vectorize(jnp.dot, signature="(n),(n)->()")(z(4, 3), z(5, 3)) => transform-mismatch
jnp.vectorize(lambda x: x, signature="(n)->()")(z(2, 3)) => transform-mismatch
np.vectorize(lambda x: x[1:], signature="(n)->(n)")(np.ones((2, 3))) => transform-mismatch
jnp.vectorize(lambda x: x, signature="(n),(n)->()")(z(2, 3)) => transform-mismatch
np.vectorize(np.sum, signature="n->") => invalid-annotation
jnp.vectorize(lambda x: x if x > 0 else -x)(z(3)) => dynamic-shape
out = np.vectorize(lambda x: 1.0 if x > 0 else 2.0)(np.ones(3))
""")
def test_vectorize(code, rule, tmp_path):
    compare(code, rule, tmp_path)
