"""Arithmetic and comparison operators. Arrays and instances get their special methods."""

from __future__ import annotations

import operator
import re
from contextlib import suppress
from typing import Literal

from shapelint.interpreter.domain import enums, hints
from shapelint.interpreter.domain.axes import LARGEST_INTEGER, Count, Dim, combine, product, worked_out
from shapelint.interpreter.domain.containers import Dict, List
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.objects import External, Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Array, Derived, OpenShape, Range, Scalar, Test, Unknown, Value, as_dim
from shapelint.interpreter.python import attributes, calls, conditions, mappings, sequences, sets
from shapelint.interpreter.state.escapes import escape, forget, update
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir

_ON_SIZES = ("add", "sub", "mul", "floordiv", "mod")
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_NUMBERS = (int, float, Dim, Test)
_ARRAY_LIKE = (Array, int, float, Dim, Scalar, Test, tuple, List, Range)
_NOT_IMPLEMENTED = External("builtins.NotImplemented")
_LARGEST_EXPONENT = 128
_HIGHEST_PRIORITY = 100  # the `__array_priority__` of any library's own arrays


def binary(m: Machine, name: str, left: Value, right: Value, node: ir.Node) -> Value:
    """An operator by the stem of its special method: "add", "matmul", "lt"."""
    if name in ("eq", "ne") and (enums.is_member(left) or enums.is_member(right)):
        return conditions.compare(m, left, name, right, node)
    if isinstance(left, Instance) or isinstance(right, Instance):
        return _overloaded(m, name, left, right, node)
    left, right = _as_operand(m, name, left, right), _as_operand(m, name, right, left)
    if isinstance(left, Array) or isinstance(right, Array):
        return _on_arrays(m, name, left, right, node)
    if isinstance(left, List) and isinstance(right, List) and sets.is_set(left) and sets.is_set(right):
        if name in _MIRRORED:
            return sets.compare(left.items, name, right.items)
        if name in sets.OPERATORS:
            return List(sets.combined(name, left.items, right.items), "set")
    if name in _MIRRORED:
        return conditions.compare(m, left, name, right, node)
    if _is_number(left) and _is_number(right):
        under_export = m.library.staging.symbolic_arithmetic(m, name, left, right, node)
        return _on_numbers(m, name, left, right) if under_export is None else under_export
    if name == "or" and (union := hints.union_of((left, right))):
        return union
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return _on_unknown(name, left, right)
    return _on_containers(m, name, left, right, node)


def _is_number(value: Value) -> bool:
    return isinstance(value, _NUMBERS) or (isinstance(value, Scalar) and value.kind != "str")


def _as_operand(m: Machine, name: str, value: Value, other: Value) -> Value:
    """An unknown operand, as an array if it must be one or must act like one."""
    if not isinstance(value, Unknown):
        return value
    is_number = value.is_number or (isinstance(value, Derived) and value.operand.is_number)
    if is_number and name not in _MIRRORED and (name == "truediv" or isinstance(other, (float, Scalar, Array))):
        return Scalar("number")
    if value.traced and (_is_number(other) or isinstance(other, Array)):
        return value.as_array
    if isinstance(other, Array) and other.traced and name not in ("eq", "ne"):
        return value.as_array
    acts_alike = isinstance(other, Array) and not other.is_blank and other.axes
    if acts_alike and not value.may_be_lookalike and m.library.implies_array(m, value, f"__{name}__"):
        return value.as_array
    return value


def _on_arrays(m: Machine, name: str, left: Value, right: Value, node: ir.Node) -> Value:
    array, other = (left, right) if isinstance(left, Array) else (right, left)
    if isinstance(array, Array) and isinstance(other, _ARRAY_LIKE):
        return calls.call_model(m, m.library.member_name(m, array, f"__{name}__"), (left, right), node)
    # The other operand may overload the operator, as sparse matrices and data frames do.
    reason = other.reason if isinstance(other, Unknown) else untracked("an operand that is not an array")
    m.count_operation(node, False, reason)
    return Unknown(reason)


def _overloaded(m: Machine, name: str, left: Value, right: Value, node: ir.Node) -> Value:
    if isinstance(left, Instance):
        method, other = attributes.special(m, left, f"__{name}__", node), right
    elif isinstance(right, Instance) and _gives_way(m, left, right):
        method, other = attributes.special(m, right, f"__{_MIRRORED.get(name, 'r' + name)}__", node), left
    else:
        method = other = None
    if method:
        result = calls.call(m, method, (other,), {}, node)
        if result != _NOT_IMPLEMENTED:
            return result
    if (
        isinstance(left, Instance)
        and isinstance(right, Instance)
        and (method or _is_seen_whole(left))
        and name not in _MIRRORED
    ):
        reflected = attributes.special(m, right, f"__r{name}__", node) if left.cls is not right.cls else None
        if reflected:
            return calls.call(m, reflected, (left,), {}, node)
    if name in ("eq", "ne") and _differ_by_identity(m, left, right):
        return name == "ne"
    return Unknown(untracked("an overloaded operator"))


def _gives_way(m: Machine, left: Value, right: Instance) -> bool:
    """Whether an operand leaves an operator to the object on its right."""
    if not isinstance(left, Array) or right.cls.node is None:
        return _is_number(left) or right.cls.node is None
    ufunc, priority = (attributes.find(m, right.cls.mro, f"__array_{name}__") for name in ("ufunc", "priority"))
    return ufunc is None or (ufunc is UNBOUND and isinstance(priority, (int, float)) and priority > _HIGHEST_PRIORITY)


def _is_seen_whole(instance: Instance) -> bool:
    return not (instance.symbolic or instance.cls.opaque) and all(base.node for base in instance.cls.mro)


def _differ_by_identity(m: Machine, left: Value, right: Value) -> bool:
    """Whether one is a constant, and the other an object with no comparison of its own."""
    instance, other = (left, right) if isinstance(left, Instance) else (right, left)
    if not isinstance(instance, Instance) or not _is_seen_whole(instance):
        return False
    inherits = all(base.slots.keys().isdisjoint(("__eq__", "__ne__")) for base in instance.cls.mro)
    return inherits and (other is None or isinstance(other, (str, int, float)))


def _on_numbers(m: Machine, name: str, left: Value, right: Value) -> Value:
    if isinstance(left, (int, float)) and isinstance(right, (int, float)):
        return _fold(name, left, right)
    if name in ("and", "or", "xor") and all(isinstance(side, (bool, Test)) for side in (left, right)):
        return Test()
    scalars = [side for side in (left, right) if isinstance(side, Scalar)]
    kinds = {scalar.kind for scalar in scalars}
    is_float = "float" in kinds or name == "truediv" or isinstance(left, float) or isinstance(right, float)
    if scalars or is_float:
        from_data = any(scalar.from_data for scalar in scalars)
        real: Literal["float", "number"] = "float" if is_float else "number"
        result = Scalar("complex" if "complex" in kinds else real, from_data)
        return result.worked_out_from(left, right)
    a, b = as_dim(left) or Dim(None), as_dim(right) or Dim(None)
    if name in _ON_SIZES:
        return m.simplify(combine(getattr(operator, name), a, b)).value
    if name == "pow":
        if isinstance(right, int) and 0 <= right <= 4:
            return product([a] * right).value
        return Dim(None) if m.holds(b, "ge", 0) else Scalar("number")
    return Dim(None)


def _fold(name: str, left: int | float, right: int | float) -> Value:
    if name in ("pow", "lshift") and isinstance(right, int) and right > _LARGEST_EXPONENT:
        return Unknown(untracked("a very large number"))
    try:
        result = getattr(operator, f"__{name}__")(left, right)
    except (ArithmeticError, TypeError, ValueError):
        return Unknown(untracked("arithmetic that fails"))
    if isinstance(result, complex):
        return Scalar("complex")
    if type(result) is not int:
        return result  # type: ignore[no-any-return]
    if abs(result) > LARGEST_INTEGER:
        return Dim(None)
    if result > 0 and isinstance(left, int) and isinstance(right, int) and Count in (type(left), type(right)):
        return worked_out(result, left, name, right)
    return result


def _on_unknown(name: str, left: Value, right: Value) -> Value:
    unknown = left if isinstance(left, Unknown) else right
    assert isinstance(unknown, Unknown)
    other = right if unknown is left else left
    # `n * 2` may repeat a tuple, and `s % n` format a string.
    if isinstance(other, (int, Dim)) and (name in ("add", "sub", "floordiv") or isinstance(unknown, Derived)):
        a, b = (as_dim(side) or unknown.as_integer for side in (left, right))
        if name in _ON_SIZES:
            return Derived(unknown, combine(getattr(operator, name), a, b))
    result = Unknown(unknown.reason, traced=unknown.traced and isinstance(other, Unknown) and other.traced)
    if (name in ("pow", "truediv") and isinstance(other, (int, float))) or (name == "mul" and left is right):
        result.seen_as_array = Array(unknown.as_array.axes, reason=unknown.reason)  # if one is an array, both are
    return result


def _on_containers(m: Machine, name: str, left: Value, right: Value, node: ir.Node) -> Value:
    if name == "mul" and as_dim(left):
        left, right = right, left
    count = as_dim(right) if name == "mul" else None
    if isinstance(left, str):
        if name == "add" and isinstance(right, str) and len(left) < 1000:
            return left + right
        if name == "mod" and (text := _formatted(left, right)) is not None:
            return text
        return left * right if count and isinstance(right, int) and len(left) * abs(right) < 1000 else Scalar("str")
    if name == "add" and (isinstance(left, OpenShape) or isinstance(right, OpenShape)):
        return sequences.chain_shapes((left, right))
    if _is_sequence(left):
        if name == "add" and _is_sequence(right):
            items = sequences.chain(sequences.items_of(m, left, node), sequences.items_of(m, right, node))
            return sequences.like(left, items)
        if count and m.library.staging.require_concrete(m, right, "repeating a Python sequence", node):
            return sequences.like(left, sequences.repeat(sequences.items_of(m, left, node), count))
    if name == "or" and isinstance(left, Dict):
        entries = mappings.merged(left.entries, right)
        return Dict(entries.known, entries.open)
    return Unknown(untracked("an operator that is not modelled"))


def _formatted(template: str, values: Value) -> str | None:
    """`template % values`, for a name that is put together from known parts."""
    parts = values if isinstance(values, tuple) else (values,)
    is_known = all(isinstance(part, (int, str)) for part in parts)
    if is_known and len(f"{template}{parts}") < 1000 and re.fullmatch(r"([^%]|%[dis])*", template):
        with suppress(TypeError):
            return template % parts
    return None


def _is_sequence(value: Value) -> bool:
    return isinstance(value, tuple) or (isinstance(value, List) and value.kind in ("list", "tuple"))


def in_place(m: Machine, name: str, left: Value, right: Value, node: ir.Node) -> Value:
    """The new value of `left` after `left += right` and the like."""
    if isinstance(left, Array):
        left.forget_contents(m.heap)
        # A sparse matrix makes `*=` a matrix product.
        may_be_product = name == "mul" and len(left.axes) == 2
        if isinstance(right, _ARRAY_LIKE) or (
            isinstance(right, Unknown) and (not may_be_product or m.library.implies_array(m, right, "__add__"))
        ):
            return calls.call_model(m, m.library.member_name(m, left, f"__i{name}__"), (left, right), node)
    elif isinstance(left, Instance) and (method := attributes.special(m, left, f"__i{name}__", node)):
        return calls.call(m, method, (right,), {}, node)
    elif isinstance(left, List) and left.kind == "list" and name == "add" and not isinstance(right, Array):
        sequences.extend(m, left, sequences.items_of(m, right, node))
        return left
    elif isinstance(left, Dict) and name == "or":
        update(m, left, "entries", mappings.merged(left.entries, right))
        return left
    result = binary(m, name, left, right, node)
    if isinstance(left, List):  # a frozen set is replaced, and any other changed
        forget(m, left)
    elif isinstance(left, Unknown):
        escape(m, [left])
    return result


def unary(m: Machine, name: str, operand: Value, node: ir.Node) -> Value:
    """`-x`, `+x` or `~x`."""
    operand = _as_operand(m, name, operand, 0)
    if isinstance(operand, Array):
        return calls.call_member(m, operand, f"__{name}__", (), node)
    if isinstance(operand, Instance) and (method := attributes.special(m, operand, f"__{name}__", node)):
        return calls.call(m, method, (), {}, node)
    if _is_number(operand):
        return _on_numbers(m, "sub", -1, operand) if name == "invert" else _on_numbers(m, "mul", operand, _SIGN[name])
    if isinstance(operand, Unknown) and name == "neg":
        return Derived(operand, -operand.as_integer)
    return Unknown(operand.reason if isinstance(operand, Unknown) else untracked("an operator that is not modelled"))


_SIGN = {"neg": -1, "pos": 1}
