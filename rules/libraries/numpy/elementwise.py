"""Operators and ufuncs: everything that works element by element."""

from __future__ import annotations

from ... import padding
from ...modeling import (
    Array,
    Dim,
    DType,
    List,
    Op,
    Unsure,
    Value,
    accidents,
    contents,
    floating,
    in_numpy,
    known_items,
    methods,
    model,
    promote,
    shared,
    to_array,
)
from .common import call_sibling
from .creation import fitted
from .folding import from_numbers, from_vector

# Each table maps the kind of the result to the functions that give it: "same" promotes the operands' kinds,
# "inexact" is at least a float, and "real" is the operand's kind unless that is complex.
UNARY = {
    "same": "negative positive square sign conj conjugate invert bitwise_not bitwise_invert reciprocal floor ceil"
    " trunc",
    "real": "abs absolute",
    "inexact": "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan asin acos atan sinh cosh"
    " tanh arcsinh arccosh arctanh asinh acosh atanh deg2rad rad2deg degrees radians rint fabs spacing",
    "bool": "isnan isinf isfinite signbit logical_not",
    "int": "bitwise_count",
}
BINARY = {
    "same": "add subtract multiply floor_divide mod remainder fmod power pow maximum minimum fmax fmin gcd lcm"
    " bitwise_and bitwise_or bitwise_xor left_shift right_shift bitwise_left_shift bitwise_right_shift",
    "inexact": "divide true_divide arctan2 atan2 hypot logaddexp logaddexp2 copysign nextafter heaviside float_power"
    " ldexp",
    "bool": "equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor",
}
_UNARY_OPERATORS = {"same": "neg pos invert", "real": "abs"}
_OPERATORS = {
    "same": "add sub mul floordiv mod pow and or xor lshift rshift",
    "inexact": "truediv",
    "bool": "eq ne lt le gt ge",
}
_RESULTS = {
    name: result
    for table in (UNARY, BINARY, _OPERATORS, _UNARY_OPERATORS)
    for result in table
    for name in table[result].split()
}


def names_in(table: dict[str, str]) -> str:
    return " ".join(table.values())


def _special(names: str, prefix: str = "") -> list[str]:
    return methods(" ".join(f"__{prefix}{name}__" for name in names.split()))


def result_kind(function: str, *operands: Array) -> DType | None:
    kinds = [operand.kind for operand in operands]
    match _RESULTS[function]:
        case "same":
            return promote(*kinds)
        case "inexact":
            return floating(*kinds)
        case "real":
            return "float" if kinds[0] == "complex" else kinds[0]
        case result:
            return "bool" if result == "bool" else "int"


@model(
    shared(names_in(UNARY)),
    _special(names_in(_UNARY_OPERATORS)),
    methods("conj conjugate"),
    padding=padding.pointwise.unary,
)
def unary(op: Op, x: Array, out: Value = None, *, where: Array | None = None) -> Array:
    kind = floating(x.kind) if op.function == "reciprocal" and op.is_jax else result_kind(op.function, x)
    known = contents.negated(x) if op.function in ("invert", "logical_not") and not where else None
    result = Array(op.broadcast(x, where) if where else x.axes, kind, contents=known)
    return from_vector(op, x, result) if x.axes else from_numbers(op, result)


@model(shared(names_in(BINARY)), _special(names_in(_OPERATORS)), padding=padding.pointwise.binary)
def binary(op: Op, x1: Array, x2: Array, out: Value = None, *, where: Array | None = None) -> Array:
    result = _combined(op, op.function, x1, x2)
    return Array(op.broadcast(result, where), result.kind) if where else from_numbers(op, result)


def _combined(op: Op, function: str, a: Array, b: Array) -> Array:
    axes = op.broadcast(a, b)
    accidents.check(op, a, b)
    return Array(axes, result_kind(function, a, b), contents=contents.after_arithmetic(function, a, b))


@model(_special(f"{_OPERATORS['same']} truediv", "i"), padding=padding.pointwise.in_place)
def in_place(op: Op, target: Array, value: Array) -> Array:
    """NumPy writes into the target. JAX's arrays and NumPy's scalars are immutable, so they are rebound."""
    if target.library != "numpy" or not target.axes or not target.has_rank or value.library == "jax":
        return _combined(op, op.function[1:], target, value)
    return written_over(op, target, value)


def written_over(op: Op, target: Array, value: Array) -> Array:
    """The result of an operator in place, whose target cannot grow."""
    op.broadcast_to(value, target.axes)
    accidents.check(op, target, value)
    return Array(target.axes, target.kind)


@model(shared("divmod"))
def divmod_(op: Op, x1: Array, x2: Array) -> Value:
    return (_combined(op, "floordiv", x1, x2),) * 2


@model(shared("modf frexp"))
def two_parts(op: Op, x: Array) -> Value:
    return Array(x.axes, "float"), Array(x.axes, "int" if op.function == "frexp" else "float")


@model(methods("real imag"), is_property=True, padding=padding.pointwise.unary)
@model(shared("real imag"), padding=padding.pointwise.unary)
def part(op: Op, val: Array) -> Array:
    return Array(val.axes, result_kind("abs", val))


@model(shared("round around"), methods("round"), padding=padding.pointwise.unary)
def round_(op: Op, a: Array, decimals: Value = 0, out: Value = None) -> Array:
    return from_numbers(op, Array(a.axes, a.kind))


@model(shared("nan_to_num"), padding=padding.pointwise.cleaned)
def nan_to_num(
    op: Op, x: Array, copy: Value = True, nan: Value = None, posinf: Value = None, neginf: Value = None
) -> Array:
    fills = [to_array(op, fill) for fill in (nan, posinf, neginf) if isinstance(fill, Array | List)]
    if x.kind == "int":
        return Array(x.axes, x.kind)
    for fill in () if op.is_jax else fills:
        fitted(op, fill, x.axes)
    return Array(op.broadcast(x, *fills) if op.is_jax else x.axes, x.kind)


@model(in_numpy("real_if_close"))
def real_if_close(op: Op, a: Array, tol: Value = None) -> Array:
    return Array(a.axes)


@model(shared("sinc i0 angle"), in_numpy("fix"))
def to_float(op: Op, x: Array, deg: Value = False) -> Array:
    kinds: dict[str, DType | None] = {"angle": "float", "fix": None}
    return Array(x.axes, kinds.get(op.function, floating(x.kind)))


@model(shared("isreal iscomplex isposinf isneginf"))
def predicate(op: Op, x: Array, out: Value = None) -> Array:
    return Array(x.axes, "bool")


@model(shared("isclose"))
def isclose(
    op: Op, a: Array, b: Array, rtol: Array | None = None, atol: Array | None = None, equal_nan: Value = False
) -> Array:
    return Array(op.broadcast(*op.operands), "bool")


@model(shared("allclose"))
def allclose(op: Op, a: Array, b: Array, rtol: Value = None, atol: Value = None, equal_nan: Value = False) -> Array:
    op.broadcast(a, b)
    return Array((), "bool")


@model(shared("array_equal array_equiv"))
def array_equal(op: Op, a1: Value, a2: Value, equal_nan: Value = False) -> Array:
    if op.name == "jax.numpy.array_equiv":  # it means to answer False, but raises if the ranks are equal
        a, b = to_array(op, a1), to_array(op, a2)
        if a.has_rank and b.has_rank and a.ndim == b.ndim:
            op.broadcast(a, b)
    ours, theirs = known_items(a1), known_items(a2)
    if op.function == "array_equal" and ours and theirs and all(isinstance(each, int) for each in (*ours, *theirs)):
        return Array((), "bool", contents=contents.of_items((Dim(int(ours == theirs)),)))
    return Array((), "bool")


@model(shared("clip"), methods("clip"), padding=padding.pointwise.clip)
def clip(
    op: Op, a: Array, a_min: Value = None, a_max: Value = None, out: Value = None, min: Value = None, max: Value = None
) -> Array:
    operands = [a, *(to_array(op, bound) for bound in (a_min, a_max, min, max) if bound is not None)]
    return Array(op.broadcast(*operands), promote(*(operand.kind for operand in operands)))


@model(shared("where"), padding=padding.pointwise.where)
def where(
    op: Op, condition: Array, x: Value = None, y: Value = None, size: Value = None, fill_value: Value = None
) -> Value:
    if x is None and y is None and (op.is_jax or len(op.args) < 2):  # to NumPy, None is a value to choose
        sized = {} if size is None else {"size": size}
        return call_sibling(op, "nonzero", [condition], **sized)
    if x is None or y is None:
        raise Unsure
    return choice(op, condition, to_array(op, x), to_array(op, y))


def choice(op: Op, condition: Array, a: Array, b: Array) -> Array:
    axes = op.broadcast(condition, a, b)
    accidents.check_choice(op, condition, a, b)
    return Array(axes, promote(a.kind, b.kind))
