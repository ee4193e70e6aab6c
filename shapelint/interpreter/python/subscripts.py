"""Reading, writing and deleting `value[key]`."""

from __future__ import annotations

from shapelint.interpreter.domain import enums, hints
from shapelint.interpreter.domain.axes import peel
from shapelint.interpreter.domain.containers import DefaultDict, Dict, List
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.objects import Class, External, Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Array, OpenShape, Range, Slice, Unknown, Value
from shapelint.interpreter.python import attributes, calls, mappings, sequences
from shapelint.interpreter.state.escapes import escape, forget
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir


def get(m: Machine, value: Value, key: Value, node: ir.Node) -> Value:
    if isinstance(value, Unknown):
        adds_axis = isinstance(key, tuple) and None in key and _is_array_index(key) and not value.may_be_lookalike
        if adds_axis or (value.traced and _is_array_index(key)) or _is_traced_index(key):
            return sequences.get_item(m, value.as_array, key, node)
        if isinstance(key, tuple) and Slice in map(type, key) and Ellipsis not in key:
            peel(value.as_array.axes, len(key) - key.count(None), 0)  # if it is an array, it has these axes
        return value.part(value.traced)
    if isinstance(value, Array):
        return sequences.get_item(m, value, key, node)
    if isinstance(value, Dict):
        return _entry(m, value, key, node)
    if isinstance(value, Instance) and (method := attributes.special(m, value, "__getitem__", node)):
        return calls.call(m, method, (key,), {}, node)
    if isinstance(value, (tuple, List, OpenShape, Range, str)) or sequences.known_items(value) is not None:
        return sequences.index(m, value, key, node)
    if isinstance(value, External):
        if m.library.lookup(f"{value.name}.__getitem__") is not UNBOUND:
            return calls.call_model(m, f"{value.name}.__getitem__", (key,), node)
        return hints.parameterize(value, key)
    if isinstance(value, Class) and enums.ENUM in value.mro:
        return (
            attributes.get(m, value, key, node)
            if isinstance(key, str)
            else Unknown(untracked("some member of an enumeration"))
        )
    return (
        value if isinstance(value, (Class, hints.ArrayType)) else Unknown(untracked("a subscript that is not modelled"))
    )


def _entry(m: Machine, mapping: Dict, key: Value, node: ir.Node) -> Value:
    found = mappings.has(mapping, key)
    if found is False and isinstance(mapping, DefaultDict):
        mappings.put(m, mapping, key, calls.call(m, mapping.factory, (), {}, node))
    elif found is not True and (isinstance(mapping, DefaultDict) or mapping.sources):
        forget(m, mapping)  # it may gain the key
    return mappings.get(m, mapping, key, Unknown(untracked("a missing key")))


def _is_array_index(key: Value) -> bool:
    """Whether no dict, list or tuple would take this key."""
    if isinstance(key, tuple):
        return any(part is Ellipsis or isinstance(part, (Slice, Array)) for part in key)
    return isinstance(key, Array) and (key.kind == "bool" or key.traced)


def _is_traced_index(key: Value) -> bool:
    """Whether it is a traced mask or has a traced bound, which nothing takes."""
    if isinstance(key, (tuple, Slice)):
        parts = key if isinstance(key, tuple) else (key.start, key.stop, key.step)
        return any(_is_traced_index(p) or (isinstance(key, Slice) and getattr(p, "traced", False)) for p in parts)
    return isinstance(key, Array) and key.traced and key.kind == "bool"


def put(m: Machine, target: Value, key: Value, value: Value, node: ir.Node) -> None:
    if isinstance(target, Array):
        calls.call_member(m, target, "__setitem__", (key, value), node)
        target.forget_contents(m.heap)
    elif isinstance(target, Dict):
        mappings.put(m, target, key, value)
    elif isinstance(target, List):
        sequences.set_item(m, target, key, value, node)
    elif isinstance(target, Instance) and (method := attributes.special(m, target, "__setitem__", node)):
        calls.call(m, method, (key, value), {}, node)
    else:
        escape(m, (target, value))


def delete(m: Machine, target: Value, key: Value) -> None:
    if isinstance(target, Dict):
        mappings.remove(m, target, key)
    elif isinstance(target, List):
        sequences.delete_item(m, target, key)
    else:
        escape(m, [target])
