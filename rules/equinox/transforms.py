"""The filtered transforms, which touch the arrays in their arguments and leave all else as it is."""

from __future__ import annotations

from shapelint.interpreter.heap import UNBOUND
from shapelint.interpreter.objects import External

from ..flax.classes import native
from ..jax.batching import vmapped
from ..jax.compilation import decorator, jitted
from ..jax.derivatives import differentiated, tangent_like
from ..modeling import Op, Value, model, within
from .modules import filtered


@model(within("equinox", "filter_jit filter_checkpoint"))
def filter_jit(op: Op, fun: Value = UNBOUND, **_: Value) -> Value:
    return decorator(op) if fun is UNBOUND else jitted(op, fun, arrays_only=True)


@model("equinox.filter_vmap")
def filter_vmap(
    op: Op, fun: Value = UNBOUND, *, in_axes: Value = 0, out_axes: Value = 0, axis_size: Value = None, **_: Value
) -> Value:
    return decorator(op) if fun is UNBOUND else vmapped(op, fun, in_axes, out_axes, axis_size, arrays_only=True)


@native("equinox.if_array")
def if_array(_: object, axis: Value) -> Value:
    return axis


def _of_inexact_arrays(op: Op, argument: Value) -> Value:
    return tangent_like(op, filtered(op, argument, External("equinox.is_inexact_array")))


@model(within("equinox", "filter_grad filter_value_and_grad"))
def filter_grad(op: Op, fun: Value = UNBOUND, *, has_aux: Value = False) -> Value:
    if fun is UNBOUND:
        return decorator(op)
    return differentiated(op, fun, 0, has_aux, with_value="value" in op.function, gradient=_of_inexact_arrays)
