"""`jax.random`. A typed key has shape (), a legacy one (2,), and a key from elsewhere may be either."""

from __future__ import annotations

from ... import padding
from ...modeling import (
    MAX_ITEMS,
    Array,
    Axes,
    Class,
    Contents,
    Dim,
    DType,
    Instance,
    Key,
    Op,
    Setting,
    Unknown,
    Unsure,
    Value,
    Variadic,
    as_dim,
    chain,
    model,
    product,
    share,
    to_array,
    to_axes,
    to_dim,
    within,
)
from ..numpy.common import replaced, require_scalar, without_axis
from .compilation import MANAGER

_SCALAR = Array(())
_KEY_WORDS: dict[Value, int] = {None: 2, "threefry2x32": 2, "rbg": 4, "unsafe_rbg": 4}
_DEFAULT_IMPL: Key[Value] = Key()
_CONFIG = Instance(Class("jax.config"))
share(_CONFIG)
_KINDS: dict[str, DType] = dict.fromkeys(("bits", "rademacher", "poisson", "geometric"), "int")
_KINDS["bernoulli"] = "bool"


class _OneKey(Variadic):
    """The axes of a single key that may be of either sort."""

    __slots__ = ()


def in_random(names: str) -> list[str]:
    return within("jax.random", names)


def single_key(op: Op, value: Value) -> Array:
    """Require one key rather than a batch, and give an array like it."""
    if isinstance(value, Array | Unknown):
        key = to_array(op, value)
        typed = key.kind == "key" and key.has_rank and (key.alias_of or key).has_rank
        is_one = any(isinstance(axis, _OneKey) for axis in key.axes)
        count = sum(isinstance(axis, Dim) for axis in key.axes)
        if count > (0 if typed or is_one else 1):
            message = f"{op.function} takes a single key, but gets an array of keys of shape {key}"
            op.fail("rank-mismatch", message, help="unpack or index the keys, or map over them with jax.vmap")
        if typed or is_one or (key.has_rank and count and key.kind == "int"):
            return Array(key.axes, key.kind)
    return Array((_OneKey(),))


# Keys


@model(in_random("key"))
def typed_key(op: Op, seed: Array, *, impl: Value = None, dtype: Value = None) -> Array:
    require_scalar(op, seed)
    return _typed((), _key_words(op, impl))


def _key_words(op: Op, impl: Value) -> int | None:
    """The size of a key's data, which the program's configuration decides unless the call does."""
    return _KEY_WORDS.get(impl or op.m.context(_DEFAULT_IMPL) or _CONFIG.slots.get("impl"))


@model("jax.default_prng_impl")
def default_prng_impl(op: Op, new_val: Value) -> Value:
    return Instance(MANAGER, {"setting": Setting(_DEFAULT_IMPL, new_val)})


@model("jax.config.update")
def configure(op: Op, name: Value, val: Value) -> None:
    if name == "jax_default_prng_impl":
        op.m.heap.write(_CONFIG, "impl", val)


def _typed(axes: Axes, words: object) -> Array:
    """Only keys of the default size get their kind, so that `key_data` can rely on it."""
    return Array(axes, "key" if words == _KEY_WORDS[None] else None)


@model(in_random("PRNGKey"))
def legacy_key(op: Op, seed: Array, *, impl: Value = None) -> Array:
    require_scalar(op, seed)
    return Array((Dim(_key_words(op, impl)),), "int")


@model(in_random("split"))
def split(op: Op, key: Value, num: Value = 2) -> Array:
    one = single_key(op, key)
    op.parameter = "num"
    # A tuple is allowed, but a count that is not known is all but always an int.
    counts = (to_dim(op, num),) if isinstance(num, Unknown) else to_axes(op, num)
    return Array(chain(op.sizes(counts), one.axes), one.kind)


@model(in_random("fold_in"))
def fold_in(op: Op, key: Value, data: Array) -> Array:
    require_scalar(op, data)
    return single_key(op, key)


@model(in_random("clone"))
def clone(op: Op, key: Array) -> Array:
    return Array(key.axes, key.kind)


@model(in_random("key_data"))
def key_data(op: Op, keys: Array) -> Array:
    if keys.kind not in ("key", "int") or not (keys.alias_of or keys).has_rank:
        raise Unsure
    return Array((*keys.shape, Dim(_KEY_WORDS[None])) if keys.kind == "key" else keys.axes, "int")


@model(in_random("wrap_key_data"), ignoring="impl")
def wrap_key_data(op: Op, key_bits_array: Array) -> Array:
    batch, (words,) = op.core(key_bits_array, 1)
    return _typed(batch, words.size)


# Samplers


def _batch(op: Op, key: Value, shape: Axes | None, *parameters: Array | Axes) -> Axes:
    """The shape that was asked for, which the parameters must stretch to; by default, their common shape."""
    single_key(op, key)
    if shape is None:
        return op.broadcast(*parameters)
    for each in parameters:
        op.broadcast_to(each, shape)
    return op.sizes(shape)


def _sample(op: Op, key: Value, shape: Axes | None, *parameters: Array) -> Array:
    return Array(_batch(op, key, shape, *parameters), _KINDS.get(op.function, "float"))


@model(
    in_random("normal cauchy exponential gumbel laplace logistic maxwell rademacher"),
    padding=padding.creation.noise,
)
def standard(op: Op, key: Value, shape: Axes = (), dtype: Value = None, mode: Value = None) -> Array:
    return _sample(op, key, shape)


@model(in_random("bits"), padding=padding.creation.noise)
def bits(op: Op, key: Value, shape: Axes = (), dtype: Value = None, *, num_streams: int | None = None) -> Value:
    drawn = _sample(op, key, shape)
    return drawn if num_streams is None else (drawn,) * min(num_streams, MAX_ITEMS)


@model(in_random("uniform"), padding=padding.creation.noise)
def uniform(
    op: Op, key: Value, shape: Axes = (), dtype: Value = None, minval: Array = _SCALAR, maxval: Array = _SCALAR
) -> Array:
    """A single number takes the shape of bounds that hold one number each."""
    if not shape:
        shape = op.broadcast(*(each for each in (minval, maxval) if all(repr(axis) == "1" for axis in each.axes)))
    return _sample(op, key, shape, minval, maxval)


@model(in_random("randint"))
def randint(op: Op, key: Value, shape: Axes, minval: Array, maxval: Array, dtype: Value = None) -> Array:
    low, end = as_dim(minval), as_dim(maxval)
    # Neither bound is sure to be drawn. Swapped, they say what is: some entry is at least `low`, and some below `end`.
    bounds = Contents(None, end - 1, low) if low and end and op.holds(low, "lt", end) is not False else None
    return Array(_batch(op, key, shape, minval, maxval), "int", contents=bounds)


@model(in_random("bernoulli"), padding=padding.creation.noise)
def bernoulli(op: Op, key: Value, p: Array = _SCALAR, shape: Axes | None = None, mode: Value = None) -> Array:
    return _sample(op, key, shape, p)


def _register_family(names: str, parameters: str) -> None:
    """Distributions whose signature is a key, some parameters, a shape and a dtype."""
    positional = (*parameters.split(), "shape", "dtype")

    @model(in_random(names))
    def distribution(op: Op, key: Value, *args: Value, **kwargs: Value) -> Array:
        given = dict(zip(positional, args, strict=False)) | kwargs
        if not given.keys() <= {*positional, "method", "mode", "out_sharding"}:
            raise Unsure
        arrays = [to_array(op, given[name]) for name in positional[:-2] if name in given]
        op.parameter, shape = "shape", given.get("shape")
        return _sample(op, key, None if shape is None else to_axes(op, shape), *arrays)


FAMILIES = {
    "gamma loggamma": "a",
    "beta": "a b",
    "binomial": "n p",
    "chisquare t": "df",
    "f": "dfnum dfden",
    "geometric": "p",
    "lognormal": "sigma",
    "pareto": "b",
    "poisson": "lam",
    "rayleigh": "scale",
    "triangular": "left mode right",
    "truncated_normal": "lower upper",
    "wald": "mean",
}
for _names, _parameters in FAMILIES.items():
    _register_family(_names, _parameters)


@model(in_random("weibull_min"))
def weibull_min(op: Op, key: Value, scale: Array, concentration: Array, shape: Axes = (), dtype: Value = None) -> Array:
    return Array(op.broadcast(_batch(op, key, shape), scale, concentration), "float")


@model(in_random("generalized_normal"))
def generalized_normal(op: Op, key: Value, p: Array, shape: Axes = (), dtype: Value = None) -> Array:
    return _sample(op, key, shape, p)


@model(in_random("double_sided_maxwell"))
def double_sided_maxwell(op: Op, key: Value, loc: Array, scale: Array, shape: Axes = (), dtype: Value = None) -> Array:
    common = op.broadcast(loc, scale)
    return Array(chain(_batch(op, key, shape or common), common), "float")


@model(in_random("ball"))
def ball(op: Op, key: Value, d: Dim, p: Value = 2, shape: Axes = (), dtype: Value = None) -> Array:
    return Array((*_batch(op, key, shape), d), "float")


@model(in_random("orthogonal"))
def orthogonal(op: Op, key: Value, n: Dim, shape: Axes = (), dtype: Value = None, m: Dim | None = None) -> Array:
    return Array((*_batch(op, key, shape), n, m or n), "float")


@model(in_random("dirichlet"))
def dirichlet(op: Op, key: Value, alpha: Array, shape: Axes | None = None, dtype: Value = None) -> Array:
    batch, event = op.core(alpha, 1)
    return Array((*_batch(op, key, shape, batch), *event), "float")


@model(in_random("multinomial"))
def multinomial(op: Op, key: Value, n: Array, p: Array, *, shape: Axes | None = None, unroll: Value = 1) -> Array:
    batch, event = op.core(p, 1)
    return Array((*_batch(op, key, batch if shape is None else shape, batch, n), *event), "float")


@model(in_random("multivariate_normal"))
def multivariate_normal(
    op: Op, key: Value, mean: Array, cov: Array, shape: Axes | None = None, dtype: Value = None, method: Value = None
) -> Array:
    (means, (size,)), (covariances, square) = op.core(mean, 1), op.core(cov, 2)
    for side in square:
        size = op.same(size, side, "contraction-mismatch", f"a covariance of shape {cov} does not fit a mean of {mean}")
    return Array((*_batch(op, key, shape, means, covariances), size), "float")


@model(in_random("categorical"))
def categorical(
    op: Op,
    key: Value,
    logits: Array,
    axis: int = -1,
    shape: Axes | None = None,
    replace: Value = True,
    mode: Value = None,
) -> Array:
    batch = op.core(logits, 1)[0] if axis == -1 else without_axis(op, logits.axes, axis)
    return Array(_batch(op, key, shape, batch), "int")


def _population(op: Op, value: Value) -> Array:
    """What is drawn from: an array, or the integers below a count, which must be concrete."""
    array = to_array(op, value)
    if array.is_blank:
        raise Unsure
    if array.axes:
        return array
    op.require_concrete(value, "pass jnp.arange(n), with a static n")
    return Array((to_dim(op, value),), "int")


@model(in_random("permutation"))
def permutation(op: Op, key: Value, x: Value, axis: int = 0, independent: Value = False) -> Array:
    single_key(op, key)
    items = _population(op, x)
    op.require_concrete(op.size(items, axis), "sort by random keys: jnp.argsort(jax.random.uniform(key, (n,)))")
    return Array(items.axes, items.kind)


@model(in_random("choice"))
def choice(
    op: Op,
    key: Value,
    a: Value,
    shape: Axes = (),
    replace: Value = True,
    p: Value = None,
    axis: int = 0,
    mode: Value = None,
) -> Array:
    drawn, items = _batch(op, key, shape), _population(op, a)
    axis = axis if to_array(op, a).axes else 0
    position, size = op.axis(items, axis), op.size(items, axis)
    if isinstance(p, Array):
        message = "the probabilities have shape {0}, but must have shape {1}"
        op.same_shape(to_array(op, p).axes, (size,), "broadcast-mismatch", message)
    if replace is False:
        count = product(Array(drawn).shape)
        op.require(count, "le", size, "invalid-shape", f"cannot draw {count} of {size} items without replacement")
    return Array(replaced(items.axes, position, drawn), items.kind)
