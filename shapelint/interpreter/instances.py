"""Making instances, and what can be trusted of one that other code has had its hands on."""

from __future__ import annotations

from collections.abc import Sequence

from shapelint.interpreter import attributes, calls, enums, signatures
from shapelint.interpreter.contract import Unit
from shapelint.interpreter.escapes import escape
from shapelint.interpreter.heap import UNBOUND
from shapelint.interpreter.machine import Machine
from shapelint.interpreter.objects import Class, Descriptor, Function, Instance, Native
from shapelint.interpreter.values import Array, Dict, List, Many, Unknown, Value
from shapelint.syntax import ir

NAMED_TUPLE = Class("typing.NamedTuple", record="namedtuple", frozen=True, pytree=True)
UNKNOWN_BASE = Class("?")
UNKNOWN_BASE.opaque = True


def construct(m: Machine, cls: Class, args: Sequence[Value], kwargs: dict[str, Value], node: ir.Node) -> Value:
    if enums.ENUM in cls.mro:
        return enums.by_value(cls, args[0] if args else None)
    if attributes.find(m, cls.mro, "__new__") is not UNBOUND:
        return calls.call_unknown(m, "a class with __new__", args, kwargs, node)
    instance = Instance(cls)
    if not uses_fields(m, cls):
        initializer = attributes.special(m, instance, "__init__", node)
        if not initializer and (cls.opaque or args or kwargs):
            return calls.call_unknown(m, "an inherited constructor", args, kwargs, node)
        if initializer:
            calls.call(m, initializer, args, kwargs, node)
        return instance
    if calls.is_open(args, kwargs) or not _fill_fields(m, instance, args, dict(kwargs), node):
        escape(m, (*args, *kwargs.values()))
        instance = Instance(cls, symbolic=True)
    if hook := attributes.special(m, instance, "__post_init__", node):
        calls.call(m, hook, (), {}, node)
    return instance


def uses_fields(m: Machine, cls: Class) -> bool:
    """Whether a class's constructor is made from its fields."""
    for base in cls.mro:
        if attributes.find(m, (base,), "__init__") is not UNBOUND:
            return False
        if base.record and (base.fields or base.node is None):
            inherited = attributes.find(m, base.mro, "__init__")
            return inherited is UNBOUND or not any(each.record and each.node for each in base.mro[1:])
    return False


def _fill_fields(
    m: Machine, instance: Instance, args: Sequence[Value], kwargs: dict[str, Value], node: ir.Node
) -> bool:
    rest = list(args)
    for name, field in instance.cls.fields.items():
        if field.in_init and rest and not field.keyword_only:
            value = rest.pop(0)
        elif name in kwargs:
            value = kwargs.pop(name)
        elif field.factory is not None:
            value = calls.call(m, field.factory, (), {}, node)
        else:
            value = field.default
        if field.converts:
            instance.slots[name] = Unknown("converted by its field")
        elif value is not UNBOUND:
            instance.slots[name] = signatures.check_field(m, instance, name, value, node)
        elif field.in_init:
            return False
    return not rest and not kwargs


def field_value(m: Machine, instance: Instance, name: str) -> Value:
    """A field of a symbolic instance, as its annotation declares it."""
    field = instance.cls.fields[name]
    declared = signatures.evaluate_hint(m, field.scope, field.annotation) if field.scope and field.annotation else None
    value = signatures.symbolic_value(m, declared, name, instance.sizes, nullable=field.default is None)
    instance.slots[name] = value
    return value


def _units(m: Machine, cls: Class) -> list[Unit]:
    return [m.unit, *(base.scope.unit for base in cls.mro if base.scope)]


def may_be_replaced(m: Machine, cls: Class, name: str, member: Value) -> bool:
    """Whether a symbolic instance may have something else than its class's member: by a subclass, or by assignment."""
    if any(name in unit.tree.assigned_attributes for unit in _units(m, cls)):
        return True
    if not isinstance(member, (Function, Descriptor, Native)):
        return any(name in base.slots for base in cls.mro)
    return (cls.name, name) in _overridden(m, cls.scope.unit if cls.scope else m.unit)


def _overridden(m: Machine, unit: Unit) -> set[tuple[str, str]]:
    """The members that a module's classes define anew, each with the name of the base."""
    key = ("overridden", unit)
    if key not in m.summaries:
        classes = [statement for statement in unit.tree.body if isinstance(statement, ir.ClassDef)]
        m.summaries[key] = {
            (base.name, name)
            for cls in classes
            for base in cls.bases
            if isinstance(base, ir.Name)
            for name in cls.names.bound
        }
    return m.summaries[key]  # type: ignore[return-value]


def unsettle(m: Machine, instance: Value) -> None:
    """A method that we cannot follow may be called on the instance."""
    if isinstance(instance, Instance) and not instance.cls.frozen:
        weather(m, instance, m.frame.unit)


def weather(m: Machine, instance: Instance, unit: Unit) -> None:
    """Forget the attributes that any code in sight assigns or changes, and those that only hold a place."""
    stack: list[Value] = [instance]
    seen: set[int] = set()
    while stack:
        value = stack.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, List):
            stack += (value.items.element,) if isinstance(value.items, Many) else value.items
        elif isinstance(value, Dict):
            stack += value.entries.known.values()
        elif isinstance(value, Instance):
            trees = [each.tree for each in (unit, *_units(m, value.cls))]
            for name, attribute in list(value.slots.items()):
                assigned = any(not tree.assigned_attributes.isdisjoint((name, "*")) for tree in trees)
                if not value.cls.frozen and (assigned or _is_placeholder(attribute)):
                    m.heap.write(value, name, Unknown("an attribute that other code assigns", f"self.{name}"))
                elif any(name in tree.mutated_attributes for tree in trees) and not isinstance(attribute, Instance):
                    escape(m, [attribute])
                else:
                    stack.append(attribute)


def _is_placeholder(value: Value) -> bool:
    if isinstance(value, Array):
        return any(getattr(axis, "size", None) == 0 for axis in value.axes)
    if isinstance(value, (List, Dict)):
        return value.items == () if isinstance(value, List) else not value.entries.known
    return value is None or (type(value) is int and value == 0)
