"""The vocabulary that shape models are written in. docs/adding-a-model.md is the guide."""

from shapelint.interpreter.axes import Axes, Dim, Shape, Variadic, chain, product, show
from shapelint.interpreter.values import Array, Contents, DType, Unknown, Unsure, Value

from . import accidents, contents
from .arguments import Ints, to_array, to_axes, to_dim, to_int, to_items, to_shape
from .dtypes import Dtype, floating, kind_of, promote
from .op import Op
from .registry import alias, constant, in_jnp, in_lax, in_numpy, methods, model, shared, within

__all__ = [
    "Array",
    "Axes",
    "Contents",
    "DType",
    "Dim",
    "Dtype",
    "Ints",
    "Op",
    "Shape",
    "Unknown",
    "Unsure",
    "Value",
    "Variadic",
    "accidents",
    "alias",
    "chain",
    "constant",
    "contents",
    "floating",
    "in_jnp",
    "in_lax",
    "in_numpy",
    "kind_of",
    "methods",
    "model",
    "product",
    "promote",
    "shared",
    "show",
    "to_array",
    "to_axes",
    "to_dim",
    "to_int",
    "to_items",
    "to_shape",
    "within",
]
