"""The one shape that `shapelint shapes` shows for an assignment, out of all the times that it ran."""

from __future__ import annotations

from shapelint.dims import Poly
from shapelint.interpreter.axes import Dim, Variadic
from shapelint.interpreter.contract import Binding
from shapelint.interpreter.machine import Assigned
from shapelint.interpreter.signatures import PARAMETER
from shapelint.interpreter.values import Array, Unknown, Value

_OF_A_LIBRARY = ("no model for", "the arguments of")  # reasons that make an unknown value worth listing


def binding(node: int, record: Assigned) -> Binding | None:
    values = [*record.on_its_own, *record.in_calls]
    if not any(isinstance(value, Array) for value in values):
        reason = values[-1].reason if isinstance(values[-1], Unknown) else ""
        return Binding(node, record.name, None, reason) if reason.startswith(_OF_A_LIBRARY) else None
    # What a function gives on its own holds for all its calls. Where that says little, they may say more.
    calls = [value for value in record.in_calls if _shape(value) is not None or _reason(value) != PARAMETER]
    general = [_shape(value) for value in record.on_its_own]
    is_complete = general and all(shape is not None and None not in shape and "..." not in shape for shape in general)
    told = record.on_its_own if is_complete or (general and _common(calls) is None) else calls or values
    if (shape := _common(told)) is not None:
        return Binding(node, record.name, shape, None)
    reasons = [_reason(value) for value in calls or values if _shape(value) is None]
    return Binding(node, record.name, None, (reasons[0] or "not known") if reasons else "differs between calls")


def _common(values: list[Value]) -> list[int | str | None] | None:
    shapes = list(map(_shape, values))
    return shapes[0] if shapes and all(shape == shapes[0] for shape in shapes) else None


def _reason(value: Value) -> str | None:
    return value.reason if isinstance(value, (Array, Unknown)) else None


def _shape(value: Value) -> list[int | str | None] | None:
    return list(map(_size, value.axes)) if isinstance(value, Array) and not value.is_blank else None


def _size(axis: Dim | Variadic) -> int | str | None:
    if isinstance(axis, Variadic):
        return repr(axis)
    if isinstance(axis.size, Poly):
        return None if axis.size.is_anonymous else str(axis.size)
    return axis.size
