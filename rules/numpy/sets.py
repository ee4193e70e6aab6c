"""Arrays as sets."""

from __future__ import annotations

from shapelint.interpreter.heap import UNBOUND
from shapelint.interpreter.objects import Class, Field, Instance

from ..modeling import Array, Op, Unsure, Value, in_numpy, model, promote, shared
from .common import along, count_of, fixed_or_found, replaced


@model(shared("unique"))
def unique(
    op: Op,
    ar: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    equal_nan: Value = True,
    size: Value = None,
    fill_value: Value = None,
    sorted: Value = True,
) -> Value:
    axes, position, length = along(op, ar, axis)
    count = fixed_or_found(op, size)
    values = Array(replaced(axes, position, (count,)), ar.kind)
    asked = ((return_index, (count,)), (return_inverse, ar.axes if axis is None else (length,)))
    extras = [Array(shape, "int") for wanted, shape in (*asked, (return_counts, (count,))) if wanted]
    if return_inverse and not ar.axes:
        raise Unsure
    return (values, *extras) if extras else values


@model(shared("unique_values"))
def unique_values(op: Op, x: Array, size: Value = None, fill_value: Value = None) -> Value:
    return unique(op, x, size=size)


_EXTRAS = ("indices", "inverse_indices", "counts")


def _result_class(*extras: str) -> Class:
    cls = Class("numpy.UniqueResult", record="namedtuple", frozen=True, pytree=True)
    cls.fields = {name: Field(UNBOUND) for name in ("values", *extras)}
    return cls


_RESULTS = {
    "unique_all": _result_class(*_EXTRAS),
    "unique_counts": _result_class("counts"),
    "unique_inverse": _result_class("inverse_indices"),
}


@model(shared(" ".join(_RESULTS)))
def unique_record(op: Op, x: Array, size: Value = None, fill_value: Value = None) -> Value:
    cls = _RESULTS[op.function]
    index, inverse, counts = (name in cls.fields for name in _EXTRAS)
    parts = unique(op, x, index, inverse, counts, size=size)
    assert isinstance(parts, tuple)
    return Instance(cls, dict(zip(cls.fields, parts, strict=True)))


@model(shared("isin"), in_numpy("in1d"))
def isin(op: Op, element: Array, test_elements: Value, *_: Value, **__: Value) -> Array:
    return Array(element.axes if op.function == "isin" else (count_of(op, element),), "bool")


@model(shared("union1d setdiff1d setxor1d intersect1d"))
def combine(
    op: Op,
    ar1: Array,
    ar2: Array,
    assume_unique: Value = False,
    return_indices: bool = False,
    size: Value = None,
    fill_value: Value = None,
) -> Value:
    axes = (fixed_or_found(op, size),)
    values = Array(axes, ar1.kind if op.function == "setdiff1d" else promote(ar1.kind, ar2.kind))
    return (values, Array(axes, "int"), Array(axes, "int")) if return_indices else values
