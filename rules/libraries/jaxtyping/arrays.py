"""`Float[Array, "batch d"]` and its kin."""

from __future__ import annotations

from shapelint.specs import jaxtyping

from ...modeling import (
    ArrayType,
    Class,
    External,
    Invocation,
    UnionType,
    Unsure,
    Value,
    constant,
    model,
    packages,
    subscripted,
    transparent_decorator,
    within,
    without_none,
)
from ...modeling.declarations import declared, imports_of, kind_named

DTYPES = (
    "Shaped Num Real Inexact Bool Key Int Integer UInt Int2 Int4 Int8 Int16 Int32 Int64 UInt2 UInt4 UInt8 UInt16 UInt32"
    " UInt64 Float Float16 Float32 Float64 BFloat16 Float8e4m3b11fnuz Float8e4m3fn Float8e4m3fnuz Float8e5m2"
    " Float8e5m2fnuz Complex Complex64 Complex128"
)
_ARRAY_NAMES = {"Array", "ArrayLike", "ArrayDevice", "ArrayNumpy", "NDArray", "ndarray"}
_SCALARS = {"builtins.bool", "builtins.int", "builtins.float", "builtins.complex", "numpy.number", "numpy.bool_"}

constant(ArrayType(None, library="jax"), "jaxtyping.Array.__annotation__")
constant(ArrayType((), library="jax"), "jaxtyping.Scalar")
constant(ArrayType(None, "key", "jax"), "jaxtyping.PRNGKeyArray")
model("jaxtyping.jaxtyped")(transparent_decorator)


@model(subscripted(within("jaxtyping", DTYPES)))
def shaped(call: Invocation, key: Value) -> Value:
    if not (isinstance(key, tuple) and len(key) == 2):
        raise Unsure
    base, text = key
    outer = declared(call, jaxtyping.parse, text) if isinstance(text, str) else ArrayType(None)
    if not isinstance(outer, ArrayType):
        return outer
    options = base.options if isinstance(base, UnionType) else (base,)
    types = tuple(_nested(call, outer, _array_type(call, option)) for option in options)
    single, _ = without_none(UnionType(types))
    return single or UnionType(types)


def _array_type(call: Invocation, base: Value) -> ArrayType:
    """Raises Unsure for a type, such as a TensorFlow tensor or a sparse matrix, that need not behave as an array."""
    if isinstance(base, External):
        known = call.m.library.lookup(f"{base.name}.__annotation__")
        if isinstance(known, ArrayType):
            return known
        package, name = base.name.partition(".")[0], base.name.rpartition(".")[2]
        if base.name in _SCALARS or (name in _ARRAY_NAMES and package in ("jax", "jaxtyping", "numpy", "chex")):
            return ArrayType(None)
        if packages.is_lookalike(base.name) or name not in (*_ARRAY_NAMES, "Any"):
            raise Unsure
    if isinstance(base, ArrayType):
        return base
    # An alias or a type variable that we cannot see into is taken for what the module works with.
    imports = imports_of(call)
    uses_arrays = isinstance(base, External) or any(name.partition(".")[0] in ("numpy", "jax") for name in imports)
    if isinstance(base, Class) or packages.has_pervasive(imports) or not uses_arrays:
        raise Unsure
    return ArrayType(None)


def _nested(call: Invocation, outer: ArrayType, inner: ArrayType) -> ArrayType:
    axes = None if outer.axes is None else outer.axes + (inner.axes or ())
    if "key" in (inner.kind, kind_named(call.name)) or sum(axis.variadic for axis in axes or ()) > 1:
        raise Unsure  # a key may have a last axis of its own
    return ArrayType(axes, kind_named(call.name) or inner.kind, inner.library)
