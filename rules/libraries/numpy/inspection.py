"""What an array says about itself, and the libraries' constants and types."""

from __future__ import annotations

import math

from ... import padding
from ...modeling import (
    Array,
    ArrayType,
    Class,
    Dim,
    DType,
    Dtype,
    External,
    Instance,
    Ints,
    Invocation,
    List,
    Many,
    Op,
    Scalar,
    ShapeTuple,
    Test,
    Unknown,
    Unsure,
    Value,
    alias,
    constant,
    in_numpy,
    kind_of,
    methods,
    model,
    product,
    rank_of,
    shape_value,
    shared,
)
from .common import has_axes

CONSTANTS: dict[str, Value] = {"pi": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan, "newaxis": None}
for _name, _value in CONSTANTS.items():
    constant(_value, shared(_name))
alias("numpy.core", "numpy")
alias("numpy._core", "numpy")
constant(math.inf, in_numpy("Inf infty"))
constant(math.nan, in_numpy("NaN"))
constant(0.5772156649015329, shared("euler_gamma"))
constant(ArrayType(None, library="numpy"), "numpy.ndarray.__annotation__", "numpy.typing.NDArray.__annotation__")
constant(External("numpy.ndarray"), "numpy.array.__class__")
constant("numpy", "numpy.ndarray.__module__")
constant("ndarray", "numpy.ndarray.__name__")
constant(ArrayType(None, library="jax"), "jax.Array.__annotation__", "jax.numpy.ndarray.__annotation__")


@model(methods("shape"), is_property=True)
@model(shared("shape"))
def shape(op: Op, a: Array) -> Value:
    op.m.measure(a)
    sizes = shape_value(a.axes)
    return ShapeTuple.of(a, sizes) if isinstance(sizes, tuple) else sizes


@model(methods("ndim"), is_property=True)
@model(shared("ndim"))
def ndim(op: Op, a: Array) -> Value:
    op.m.measure(a)
    op.m.question_rank(a)
    return rank_of(a.axes).value


@model(methods("size"), is_property=True)
@model(shared("size"))
def size(op: Op, a: Array, axis: Ints | None = None) -> Value:
    op.m.measure(a)
    if not a.has_rank:
        return Dim(None)
    return op.m.simplify(product(a.shape if axis is None else (a.shape[each] for each in op.axes(a, axis)))).value


@model(methods("dtype"), is_property=True)
def dtype_of(op: Op, a: Array) -> Value:
    return Dtype(a.kind)


@model(shared("dtype"))
def dtype(op: Op, spec: Value, *_: Value, **__: Value) -> Value:
    try:
        return Dtype(kind_of(spec))
    except Unsure:
        return Dtype("other", plain=False)


@model("numpy.dtype.__eq__")
def same_dtype(call: Invocation, dtype: Value, other: Value) -> Value:
    ours = dtype.kind if isinstance(dtype, Dtype) and dtype.kind in _LETTERS else None
    if ours and other in ("O", "object", External("builtins.object"), External("numpy.object_")):
        return False
    theirs = kind_of(other)
    if not ours or theirs not in _LETTERS:
        return Test()
    return ours == theirs and (ours == "bool" or Test())


@model("numpy.dtype.kind", is_property=True)
def letter_of(call: Invocation, dtype: Value) -> Value:
    return (isinstance(dtype, Dtype) and _LETTERS.get(dtype.kind)) or Scalar("str")


_LETTERS: dict[DType | None, str | None] = {"bool": "b", "int": None, "float": "f", "complex": "c"}  # an int has two
_KINDS_UNDER: dict[str, set[DType]] = {
    "integer": {"int"},
    "floating": {"float"},
    "complexfloating": {"complex"},
    "inexact": {"float", "complex"},
    "number": {"int", "float", "complex"},
    "bool_": {"bool"},
}


@model(shared("issubdtype"))
def issubdtype(op: Op, arg1: Value, arg2: Value) -> Value:
    kinds = _KINDS_UNDER.get(arg2.name.rpartition(".")[2]) if isinstance(arg2, External) else None
    kind = None if isinstance(arg1, Unknown) else kind_of(arg1)
    return kind in kinds if kinds and kind and kind != "other" else Test()


@model(shared("iscomplexobj isrealobj"))
def is_complex(op: Op, x: Array) -> Value:
    return (x.kind == "complex") == (op.function == "iscomplexobj") if x.kind else Test()


@model(shared("isscalar"))
def isscalar(op: Op, element: Value) -> Value:
    if isinstance(element, int | float | Dim | Scalar):
        return True
    is_array = isinstance(element, Array) and has_axes(element.axes)
    return False if is_array or isinstance(element, tuple | List) else Test()


@model(shared("iterable"))
def iterable(op: Op, y: Value) -> Value:
    if isinstance(y, Array) and not y.optional:
        return has_axes(y.axes) or (not y.has_rank and Test())
    if y is None or isinstance(y, int | float | Dim):
        return False
    return isinstance(y, tuple | List | str) or Test()


@model(methods("item"))
def item(op: Op, a: Array, *index: Value) -> Value:
    op.require_static(a)
    if not index and a.has_rank:
        op.same(product(a.shape), 1, "reshape-mismatch", f"item() needs one element, but the shape is {a}")
    if a.kind == "int":
        return (a.contents.items[0] if a.contents and a.contents.items and not index else Dim(None)).value
    if a.kind == "float":
        return Scalar("float", from_data=True).worked_out_from(a)
    raise Unsure


@model(methods("tolist"))
def tolist(op: Op, a: Array) -> Value:
    op.require_static(a)
    if a.ndim == 1 and a.kind != "bool" and a.contents and a.contents.items:
        return List(tuple(dim.value for dim in a.contents.items))
    nested = item(op, Array((), a.kind))
    for dim in reversed(a.shape):
        nested = List(Many(nested, dim))
    return nested


_LIMITS = Class("numpy.finfo", frozen=True)


@model(shared("finfo iinfo"), padding=padding.creation.limits)
def limits(op: Op, dtype: Value) -> Value:
    if op.function == "iinfo":
        return Instance(_LIMITS, {name: Dim(None) for name in ("min", "max", "bits")})
    names = ("eps", "epsneg", "min", "max", "tiny", "resolution", "smallest_normal", "smallest_subnormal")
    return Instance(_LIMITS, {name: Array((), "float", "numpy") for name in names})


_BROADCAST = Class("numpy.broadcast", frozen=True)


@model("numpy.broadcast")
def broadcast(op: Op, *arrays: Array) -> Value:
    result = Array(op.broadcast(*arrays))
    return Instance(_BROADCAST, {"shape": shape_value(result.axes), "ndim": ndim(op, result), "size": size(op, result)})
