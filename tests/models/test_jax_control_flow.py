"""Loops, branches and pytrees, against real JAX."""

import pytest
from real_programs import compare, programs
from shapelint.rules.modeling import within

_TREE = "map map_with_path leaves structure flatten unflatten reduce"
_REGISTER = "pytree_node pytree_node_class pytree_with_keys_class static dataclass"
COVERS = [
    *within("jax.lax", "scan map associative_scan while_loop fori_loop cond switch"),
    *within("jax.tree", _TREE),
    *(f"jax.tree_util.tree_{name}" for name in _TREE.split()),
    *(f"jax.tree_util.register_{name}" for name in _REGISTER.split()),
    *within("jax", "tree_map tree_util.Partial tree_util.PyTreeDef.unflatten flatten_util.ravel_pytree"),
]


@programs(r"""
out, out2 = lax.scan(lambda c, x: (c + x, x[:2]), z(3), z(5, 3))
out, out2 = lax.scan(lambda c, _: (c + 1, c), 0.0, None, length=4)
out = lax.scan(lambda c, x: (c, {"y": x[0] * x[1]}), None, (z(4, 2), z(4)))[1]["y"]
out = lax.map(lambda x: x[:2], z(5, 3), batch_size=2)
out = lax.associative_scan(jnp.add, z(2, 3), axis=1)
out = lax.while_loop(lambda c: c[0] < 2, lambda c: (c[0] + 1, c[1] * 2), (0, z(3)))[1]
out = lax.fori_loop(0, 3, lambda i, c: c + z(3, 2)[i], z(2))
out = lax.cond(True, jnp.sin, lambda x: x, z(3))
out = lax.cond(True, lambda _: 1.0, lambda _: z(), operand=None)
out = lax.switch(1, [jnp.sin, jnp.cos, lambda x: x], z(3))
out = lax.switch(0, [lambda n: z(n)], 3)
lax.scan(lambda c, x: (c + x, x), 0.0, z(5, 3)) => transform-mismatch
lax.scan(lambda c, x: (c, x), 0.0, (z(5), z(4))) => transform-mismatch
lax.scan(lambda c, x: (c, x), 0.0, z(5), length=4) => transform-mismatch
lax.scan(lambda c, x: c, 0.0, z(5)) => transform-mismatch
lax.scan(lambda c, x: (c, x, x), 0.0, z(5)) => transform-mismatch
lax.scan(lambda c, x: ((c[0], c[1]), x), [0.0, 0.0], z(5)) => transform-mismatch
lax.scan(lambda c, x: ({**c, "b": x}, x), {"a": 0.0}, z(5)) => transform-mismatch
lax.scan(lambda c, x: (x, x), None, z(5)) => transform-mismatch
lax.scan(lambda c, x: (c @ x, x), z(2), z(5, 3)) => contraction-mismatch
lax.map(lambda x: x, 1.0) => transform-mismatch
lax.while_loop(lambda c: c < 1, lambda c: c + 1, z(3)) => transform-mismatch
lax.while_loop(lambda c: c.sum() < 1, lambda c: c[1:], z(3)) => transform-mismatch
lax.fori_loop(0, 3, lambda i, c: jnp.concatenate([c, c]), z(2)) => transform-mismatch
lax.cond(True, lambda: z(3), lambda: 0.0) => transform-mismatch
lax.cond(True, lambda: z(3), lambda: (z(3), z(3))) => transform-mismatch
lax.cond(z(3) > 0, lambda: 1, lambda: 2) => transform-mismatch
lax.switch(0, [lambda: z(2), lambda: z(2), lambda: z(3)]) => transform-mismatch
""")
def test_loops_and_branches(code, rule, tmp_path):
    compare(code, rule, tmp_path)


BOX = r"class B:\n def __init__(s, x, n): s.x, s.n = x, n\n"
METHODS = r" def tree_flatten(s): return (s.x,), s.n\n @classmethod\n def tree_unflatten(c, n, xs): return c(*xs, n)\n"
WITH_KEYS = r" def tree_flatten_with_keys(s): return ((0, s.x),), s.n\n"
RECORD = r"@dataclasses.dataclass\nclass B: x: object; n: int"
USE = r"\nout = jit(lambda b: b.x[:b.n])(B(z(3), 2))"


@programs(rf"""
out = jax.tree.map(lambda a, b: a[:b], {{"k": [z(3), None]}}, {{"k": [2, None]}})["k"][0]
out = jax.tree_util.tree_map(jnp.zeros, {{"k": (2, 3)}}, is_leaf=lambda x: isinstance(x, tuple))["k"]
out = jax.tree.map(lambda a, b: b[1], (z(3),), ((z(1), z(2)),))[0]
out = jax.tree.map(lambda *xs: jnp.stack(xs), *[{{"a": z(3)}}] * 2)["a"]
out = jax.tree.map_with_path(lambda path, a: a[1:], [z(3)])[0]
out, out2 = jax.tree.leaves({{"b": z(2), "a": (None, z(3))}})
xs, tree = jax.tree.flatten({{"b": z(2), "a": z(3)}}); out = jax.tree.unflatten(tree, xs[::-1])["a"]
out = jax.tree_util.tree_structure((0, [0])).unflatten([z(1), z(2)])[1][0]
import collections; out, out2 = jax.tree.leaves(collections.OrderedDict(b=z(2), a=z(3)))
out = jax.tree.reduce(jnp.add, [z(2, 1), z(3)])
out, back = ravel_pytree({{"w": z(2, 3), "b": 1.0}}); out2 = back(out)["w"]
out = jax.tree_util.Partial(jnp.add, z(2, 1))(z(3))
jax.tree.map(jnp.add, {{"a": z(2)}}, {{"b": z(2)}}) => transform-mismatch
jax.tree.map(jnp.add, [z(2)], (z(2),)) => transform-mismatch
jax.tree.map(jnp.add, [z(2)], z(1, 2)) => transform-mismatch
jax.tree.map(jnp.add, [z(2)], [z(3)]) => broadcast-mismatch
jax.tree.unflatten(jax.tree.structure((0, 0)), [z(1)]) => transform-mismatch
ravel_pytree([z(2), z(3)])[1](z(4)) => transform-mismatch
@jax.tree_util.register_pytree_node_class\n{BOX}{METHODS}{USE}
{BOX}jax.tree_util.register_pytree_node(B, lambda b: ((b.x,), b.n), lambda n, xs: B(*xs, n)){USE}
{BOX}jax.tree_util.register_pytree_node(B, lambda b: ((b.x, b.n), None), lambda _, xs: B(*xs)){USE} => dynamic-shape
@jax.tree_util.register_pytree_with_keys_class\n{BOX}{METHODS}{WITH_KEYS}{USE}
@jax.tree_util.register_static\n{RECORD}\nout = jit(lambda b: z(b.n))(B(None, 2))
@partial(jax.tree_util.register_dataclass, data_fields=["x"], meta_fields=["n"])\n{RECORD}{USE}
@jax.tree_util.register_dataclass\n{RECORD} = dataclasses.field(metadata=dict(static=True)){USE}
@jax.tree_util.register_dataclass\n{RECORD}{USE} => dynamic-shape
""")
@pytest.mark.parametrize("prefix", ["jax.tree.", "jax.tree_util.tree_"])
def test_pytrees(code, rule, prefix, tmp_path):
    compare(code.replace("jax.tree.", prefix), rule, tmp_path)
