"""Turning the program's values into what a model's annotations ask for.

| Annotation | Takes | If the value is unknown |
| `Array` | anything array-like | an array of unknown shape |
| `Dim` | a size, perhaps symbolic | a size that is unknown |
| `Axes` | a shape or one size | a shape of unknown rank |
| `Shape` | the same, of known rank | the call is unknown |
| `int`, `Ints`, `bool`, `str` | a constant; for `Ints`, one or several | the call is unknown |
| `list[Array]` | a sequence of arrays | the call is unknown |
| `Value` | anything, as it is | |

With `| None`, None passes and an unknown value makes the call unknown. All but arrays and values must be static, so
a traced argument is reported; a constant must also be concrete under export.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from shapelint.interpreter.domain.axes import Axes, Dim, Shape, Variadic, chain, variadic_at
from shapelint.interpreter.domain.containers import Items, List, Many
from shapelint.interpreter.domain.joins import any_element
from shapelint.interpreter.domain.objects import External, Function, Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import (
    Array,
    Contents,
    Derived,
    DType,
    OpenShape,
    Range,
    Scalar,
    Slice,
    Spread,
    Test,
    Unknown,
    Unsure,
    Value,
    as_dim,
)
from shapelint.interpreter.python import attributes, sequences
from shapelint.interpreter.state.escapes import escape
from shapelint.syntax import ir

from . import lookalikes
from .contents import MAX_KNOWN, of_items
from .dtypes import promote
from .factors import counting
from .provenance import One

if TYPE_CHECKING:
    from .op import Op

Ints: TypeAlias = tuple[int, ...]

_SCALAR_KINDS: dict[object, DType | None] = {Test: "bool", float: "float", str: "other"}
_SCALAR_KINDS |= {"float": "float", "complex": "complex", "str": "other", "number": None}


def to_array(op: Op, value: Value) -> Array:
    array = _as_array(op, value)
    op.operands.append(array)
    return array


def _as_array(op: Op, value: Value, depth: int = 0) -> Array:
    if isinstance(value, Array):
        return op.m.settle(value)
    if isinstance(value, Unknown):
        return op.m.settle(value.as_array)
    if isinstance(value, bool):
        return Array((), "bool", contents=of_items((Dim(int(value)),)))
    if type(value) in _SCALAR_KINDS or isinstance(value, Scalar):
        return Array((), _SCALAR_KINDS[value.kind if isinstance(value, Scalar) else type(value)])
    if isinstance(value, (int, Dim)):
        return Array((), "int", contents=of_items((value if isinstance(value, Dim) else Dim(value),)))
    if isinstance(value, Instance) and value.cls.node is None and "value" in value.slots:
        return _as_array(op, value.slots["value"])  # a library's box for an array, such as a parameter
    if isinstance(value, Instance) and lookalikes.ARRAY in value.slots:
        return lookalikes.converted(op, value)
    if (
        isinstance(value, Instance)
        and not depth
        and isinstance(method := attributes.find(op.m, value.cls.mro, "__array__"), Function)
    ):
        return _as_array(op, op.call(method, value), depth + 1)
    is_listed = (
        value.kind in ("list", "tuple", "deque")
        if isinstance(value, List)
        else sequences.known_items(value) is not None
    )
    if depth < 32 and (is_listed or isinstance(value, Range)):
        return _stacked(op, to_items(op, value), depth)
    if isinstance(value, Instance) and not depth and _takes_over(op, value):
        raise Unsure
    if isinstance(value, Instance) and depth:  # an array of objects holds it, and we do not follow what that does
        escape(op.m, [value])
    if isinstance(value, (Instance, External, OpenShape)):  # the `.shape` of an unknown object may be anything
        return Array.of_unknown_shape(untracked("an object that is not known to be an array"))
    raise Unsure


def _takes_over(op: Op, operand: Instance) -> bool:
    """Whether its class has the library hand it any call that it is given to, which then has rules of its own."""
    hooks = ("__torch_function__",) if op.library == "torch" else ("__array_function__", "__array_ufunc__")
    return any(hook in cls.slots for cls in operand.cls.mro for hook in hooks)


def _stacked(op: Op, items: Items, depth: int) -> Array:
    if isinstance(items, Many):
        row = _as_array(op, any_element(items), depth + 1)
        return Array((Dim(items.length.size), *row.axes), row.kind, traced=row.traced)
    # Each distinct item is converted once, or `t = [t, t]` would take exponential time.
    converted = {key: _as_array(op, item, depth + 1) for key, item in {id(item): item for item in items}.items()}
    rows = [converted[id(item)] for item in items]
    if not rows:
        # Unless it is written out, a list that we believe empty is more likely filled in a way that we missed.
        is_literal = not isinstance(op.node, ir.Call) or any(isinstance(arg, ir.Display) for arg in op.node.args)
        return Array((Dim(0),)) if is_literal else Array.of_unknown_shape(untracked("a list that seems to be empty"))
    inner = rows[0].axes
    for row in rows:
        if row.axes is not inner:
            message = "the items of this sequence have different shapes: {0} and {1}"
            inner = op.same_shape(inner, row.axes, "invalid-shape", message)
    kind = promote(*{row.kind for row in rows})
    length = Dim(len(rows), note=None if len(rows) != 1 else One.WRITTEN if depth else One.LEADING)
    array = Array((length, *inner), kind, traced=any(row.traced for row in rows), contents=_gathered(rows))
    array.is_typed = True
    return array


def _gathered(rows: list[Array]) -> Contents | None:
    items: list[Dim] = []
    for row in rows:
        if not (row.contents and row.contents.items) or len(items) > MAX_KNOWN:
            return None
        items += row.contents.items
    return of_items(tuple(items))


def to_items(op: Op, value: Value) -> Items:
    return sequences.items_of(op.m, value, op.node)


def parts_of(key: Value) -> tuple[Value, ...]:
    return key if isinstance(key, tuple) else (key,)


def is_whole(part: Value) -> bool:
    return isinstance(part, Slice) and (part.start, part.stop, part.step) == (None, None, None)


def to_arrays(op: Op, value: Value) -> list[Array]:
    items = to_items(op, value)
    if isinstance(items, Many):
        raise Unsure
    return [to_array(op, item) for item in items]


def to_dim(op: Op, value: Value) -> Dim:
    """A size. It is an axis of its own even if the program read it from another."""
    op.require_static(value)
    if isinstance(value, Unknown):
        value.learn_number(op.m.heap)
        return Dim(value.as_integer.size)
    if dim := as_dim(value):
        if dim.size == 1 and (dim.origin is dim or dim.origin.note is One.WIDTH):
            return Dim(1, note=One.WIDTH)
        return op.m.simplify(counting(dim) if len(dim.factors) > 1 else dim)
    if isinstance(value, float) or (getattr(value, "kind", None) == "float" and not getattr(value, "axes", ())):
        op.not_an_integer(value)
    if isinstance(value, (Test, Scalar)) or (isinstance(value, Array) and (not value.axes or value.is_blank)):
        return Dim(None)
    raise Unsure


def to_axes(op: Op, value: Value) -> Axes:
    op.require_static(value)
    if isinstance(value, OpenShape):
        return op.m.settle_axes(value.axes)
    if isinstance(value, Spread):
        return to_axes(op, value.value)
    if isinstance(value, Array) and len(value.axes) == 1 and isinstance(value.axes[0], Dim):
        if value.contents and value.contents.items:
            return value.contents.items
    elif not isinstance(value, (tuple, List, Range, Instance)):
        vague = (isinstance(value, Unknown) and not isinstance(value, Derived)) or (
            isinstance(value, Array) and value.axes
        )
        return (Variadic(),) if vague else (_written(op, value),)
    items = to_items(op, value)
    if isinstance(items, Many):
        return (Variadic(),)
    return chain(
        *(
            to_axes(op, item) if isinstance(item, Spread) else (_written(op, item, place),)
            for place, item in enumerate(items)
        )
    )


def _written(op: Op, size: Value, place: int = 0) -> Dim:
    """One size of a shape."""
    note = One.WRITTEN if place else One.LEADING
    return Dim(1, note=note) if type(size) is int and size == 1 else to_dim(op, size)


def to_shape(op: Op, value: Value) -> Shape:
    axes = to_axes(op, value)
    if variadic_at(axes) is not None:
        raise Unsure
    return axes  # type: ignore[return-value]


def to_int(op: Op, value: Value) -> int:
    op.require_concrete(value)
    dim = as_dim(value)
    size = op.m.simplify(dim).size if dim else None
    if not isinstance(size, int):
        raise Unsure
    return size


def to_ints(op: Op, value: Value) -> Ints:
    items = (value,) if as_dim(value) else to_items(op, value)
    op.require_static(value)
    if isinstance(items, Many):
        raise Unsure
    return tuple(to_int(op, item) for item in items)


def to_bool(op: Op, value: Value) -> bool:
    if value is not None and not isinstance(value, int):
        raise Unsure
    return bool(value)


def to_str(op: Op, value: Value) -> str:
    if not isinstance(value, str):
        raise Unsure
    return value


def to_instance(op: Op, value: Value) -> Instance:
    """A method may be called through its class, on anything."""
    if not isinstance(value, Instance):
        raise Unsure
    return value


Converter: TypeAlias = Callable[["Op", Value], object]

_CONVERTERS: dict[str, Converter] = {
    "Array": to_array,
    "list[Array]": to_arrays,
    "Dim": to_dim,
    "Axes": to_axes,
    "Shape": to_shape,
    "int": to_int,
    "Ints": to_ints,
    "bool": to_bool,
    "str": to_str,
    "Instance": to_instance,
}


def converter_for(annotation: str) -> Converter | None:
    """None for an argument that is passed as it is."""
    name = annotation.removesuffix(" | None")
    if name == "Value" or annotation == "Instance | None":
        return None
    convert = _CONVERTERS[name]
    if name == annotation:
        return convert

    def optional(op: Op, value: Value) -> object:
        if isinstance(value, Unknown) and not (value.traced or isinstance(value, Derived)):
            raise Unsure
        return None if value is None else convert(op, value)

    return optional
