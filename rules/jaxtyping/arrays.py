"""`Float[Array, "batch d"]` and its kin."""

from __future__ import annotations

from shapelint.interpreter.hints import ArrayType, UnionType
from shapelint.interpreter.objects import External, Native
from shapelint.interpreter.standard.registry import MODELS
from shapelint.specs import jaxtyping
from shapelint.specs.errors import SpecError, SpecTooLarge

from ..modeling import DType, Op, Unsure, Value, constant, model

_KINDS: dict[DType | None, str] = {
    "bool": "Bool",
    "int": "Int Integer UInt Int2 Int4 Int8 Int16 Int32 Int64 UInt2 UInt4 UInt8 UInt16 UInt32 UInt64",
    "float": "Float Float16 Float32 Float64 BFloat16",
    "complex": "Complex Complex64 Complex128",
    "key": "Key",
    None: "Shaped Num Real Inexact",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_FOREIGN = ("torch", "tensorflow", "mlx", "keras")  # their arrays have methods of the same names that differ

constant(ArrayType(None, library="jax"), "jaxtyping.Array.__annotation__")
constant(ArrayType((), library="jax"), "jaxtyping.Scalar")
constant(ArrayType(None, "key", "jax"), "jaxtyping.PRNGKeyArray")
constant(Native(MODELS["functools.cache"].run), "jaxtyping.jaxtyped")


@model([f"jaxtyping.{name}.__getitem__" for name in _KIND_OF])
def shaped(op: Op, key: Value) -> Value:
    if not (isinstance(key, tuple) and len(key) == 2 and isinstance(key[1], str)):
        raise Unsure
    base, text = key
    try:
        axes = jaxtyping.parse(text)
    except SpecTooLarge:
        raise Unsure from None
    except SpecError as error:
        op.fail("invalid-annotation", f"malformed shape {text!r}: {error}")
    options = base.options if isinstance(base, UnionType) else (base,)
    if any(isinstance(option, External) and option.name.partition(".")[0] in _FOREIGN for option in options):
        raise Unsure
    if isinstance(base, External):
        base = op.m.library.lookup(f"{base.name}.__annotation__")
    inner = base if isinstance(base, ArrayType) else ArrayType(None)
    axes += inner.axes or ()  # nesting prepends
    if inner.kind == "key" or sum(axis.variadic for axis in axes) > 1:
        raise Unsure
    return ArrayType(axes, _KIND_OF[op.name.split(".")[1]] or inner.kind, inner.library)
