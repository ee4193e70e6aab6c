"""Arithmetic among the builtins, `math` and `operator`."""

from __future__ import annotations

import math
import sys
from contextlib import suppress
from typing import cast

from shapelint.dims import maximum, minimum
from shapelint.interpreter.domain.axes import LARGEST_INTEGER, Dim, combine
from shapelint.interpreter.domain.containers import Many
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.joins import any_element, join, renew, summarise
from shapelint.interpreter.domain.values import (
    Array,
    Scalar,
    Scaled,
    Test,
    Unknown,
    Unsure,
    Value,
    as_dim,
    known_number,
)
from shapelint.interpreter.python import calls, conditions, operators
from shapelint.interpreter.standard.iteration import fold, held_items, in_order
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import constant, model

for _name in ("pi", "e", "tau", "inf", "nan"):
    constant(getattr(math, _name), f"math.{_name}")
constant(math.pi, "cmath.pi")
for _name in ("epsilon", "min", "max"):
    constant(getattr(sys.float_info, _name), f"sys.float_info.{_name}")


def _concrete(call: Invocation, value: Value) -> Value:
    """The argument of a function that needs a Python number."""
    name = call.name.removeprefix("builtins.")
    if not call.m.library.staging.require_concrete(call.m, value, f"{name}()", call.node):
        raise Unsure
    return value


@model("builtins.float.is_integer")
def is_integer(call: Invocation, value: Value, /) -> Value:
    return value % 1 == 0 if isinstance(value, (int, float)) else Test()


@model("builtins.int.bit_length")
def bit_length(call: Invocation, value: Value, /) -> Value:
    return value.bit_length() if isinstance(value, int) else Dim(None)


def _plain(value: Value) -> Value:
    """A known number as Python's own, if it is an array's."""
    number = known_number(value)
    return value if number is None else number


@model("int operator.index")
def int_(call: Invocation, value: Value = 0, /) -> Value:
    if isinstance(value := _plain(_concrete(call, value)), float):
        return rounded(call, value)
    if isinstance(value, str) and value.isdecimal() and len(value) < 10:
        return int(value)
    return (as_dim(value) or Dim(None)).value


@model("float")
def float_(call: Invocation, value: Value = 0.0, /) -> Value:
    if isinstance(value := _plain(_concrete(call, value)), (int, float)) or value in ("inf", "-inf", "nan"):
        return float(value)  # type: ignore[arg-type]
    return Scalar("float", from_data=isinstance(value, Array) and value.kind != "int").worked_out_from(value)


@model("complex cmath.exp cmath.sqrt cmath.log cmath.sin cmath.cos cmath.rect")
def complex_(call: Invocation, *_: Value) -> Value:
    return Scalar("complex")


@model("bool")
def bool_(call: Invocation, value: Value = False, /) -> Value:
    return conditions.truth(call.m, value, call.node)


@model("round math.floor math.ceil math.trunc")
def rounded(call: Invocation, value: Value, /, ndigits: Value = None) -> Value:
    is_scalar = isinstance(value, Array) and call.m.library.has_scalars(value)
    value = _plain(value) if ndigits is None and is_scalar else value
    if isinstance(value, Array) and not value.axes and is_scalar and call.name == "builtins.round":
        return Dim(None) if ndigits is None else Scalar("number", from_data=True)
    if isinstance(value, (Unknown, Array)) and call.name == "builtins.round":
        raise Unsure
    if isinstance(value, Scaled) and call.name == "builtins.round":
        return value
    if ndigits is not None:
        return Scalar("number")
    if isinstance(_concrete(call, value), float):
        assert isinstance(value, float)
        function = {"round": round, "floor": math.floor, "ceil": math.ceil}.get(call.name.partition(".")[2], math.trunc)
        return function(value) if abs(value) < LARGEST_INTEGER else Dim(None)  # type: ignore[operator]
    return (as_dim(value) or Dim(None)).value


_REAL = "sqrt exp log log2 log10 log1p sin cos tan tanh asin acos atan atan2 hypot pow fabs radians degrees erf lgamma"
_REAL += " sinh cosh asinh acosh atanh expm1 exp2 cbrt erfc gamma copysign fmod"
_INTEGRAL = "isqrt gcd lcm comb perm factorial"


@model(" ".join(f"math.{name}" for name in f"{_REAL} {_INTEGRAL}".split()))
def math_function(call: Invocation, *args: Value) -> Value:
    name = call.name.removeprefix("math.")
    integral = name in _INTEGRAL.split()
    numbers = [arg for arg in args if isinstance(_concrete(call, arg), (int, float))]
    too_large = name in ("comb", "perm", "factorial") and any(not isinstance(n, int) or n > 30 for n in numbers)
    if len(numbers) == len(args) and not too_large:
        try:
            return cast(float, getattr(math, name)(*numbers))
        except (ArithmeticError, TypeError, ValueError):
            pass
    return Dim(None) if integral else Scalar("float").worked_out_from(*args)


@model("abs operator.abs")
def abs_(call: Invocation, value: Value, /) -> Value:
    if isinstance(value, Array):
        return calls.call_member(call.m, value, "__abs__", (), call.node)
    if isinstance(value, Scaled):
        return value
    if isinstance(value, Unknown):
        return Unknown(value.reason, traced=value.traced)
    if isinstance(_concrete(call, value), (int, float)):
        return abs(value)  # type: ignore[arg-type]
    if isinstance(value, Dim):
        return call.m.simplify(combine(maximum, value, -value)).value
    if isinstance(value, Scalar):
        return Scalar("number", value.from_data)
    raise Unsure


@model("min max")
def extreme(call: Invocation, first: Value, /, *rest: Value, key: Value = None, default: Value = UNBOUND) -> Value:
    elements = (first, *rest) if rest else held_items(call, first)
    is_min = call.name.endswith("min")
    if ordered := in_order(call, elements, key, reverse=not is_min):
        return ordered[0]
    if isinstance(elements, Many) or not elements:
        return renew(join(summarise(elements).element, default))
    if key is not None:
        return any_element(elements)
    best, relation = elements[0], "lt" if is_min else "gt"
    for other in elements[1:]:
        if isinstance(best, (int, float)) and isinstance(other, (int, float)):
            best = min(best, other) if is_min else max(best, other)
        elif isinstance(best, (int, Dim)) and isinstance(other, (int, Dim)):
            operators.binary(call.m, relation, other, best, call.node)  # which a symbolic size may not allow
            best = call.m.simplify(combine(minimum if is_min else maximum, best, other)).value
        else:
            if any(isinstance(side, Array) and side.traced for side in (best, other)):
                conditions.truth(call.m, operators.binary(call.m, relation, other, best, call.node), call.node)
            best = join(best, other)
    return best


@model("sum math.fsum math.prod")
def total(call: Invocation, iterable: Value, /, start: Value = None) -> Value:
    name, identity = {"builtins.sum": ("add", 0), "math.fsum": ("add", 0.0)}.get(call.name, ("mul", 1))

    def step(so_far: Value, element: Value) -> Value:
        return operators.binary(call.m, name, so_far, element, call.node)

    return fold(call, held_items(call, iterable), step, identity if start is None else start)


@model("divmod")
def divmod_(call: Invocation, a: Value, b: Value, /) -> Value:
    return tuple(operators.binary(call.m, name, a, b, call.node) for name in ("floordiv", "mod"))


@model("math.isnan math.isinf math.isfinite math.isclose")
def math_test(call: Invocation, *args: Value, **tolerances: Value) -> Value:
    values = [_concrete(call, each) for each in (*args, *tolerances.values())]
    if all(isinstance(each, (int, float)) for each in values):
        with suppress(TypeError, ValueError):
            return bool(getattr(math, call.name.removeprefix("math."))(*args, **tolerances))
    return Test()


_BINARY = "add sub mul truediv floordiv mod matmul pow and_ or_ xor lshift rshift eq ne lt le gt ge"


@model("pow", (f"operator.{name}" for name in _BINARY.split()))
def binary_operator(call: Invocation, a: Value, b: Value, /) -> Value:
    return operators.binary(call.m, call.name.partition(".")[2].rstrip("_"), a, b, call.node)


@model("operator.neg operator.pos operator.invert")
def unary_operator(call: Invocation, a: Value, /) -> Value:
    return operators.unary(call.m, call.name.partition(".")[2], a, call.node)
