"""Reading and writing `value.name`."""

from __future__ import annotations

from collections.abc import Sequence

from shapelint.interpreter.contract import Unit
from shapelint.interpreter.domain import enums
from shapelint.interpreter.domain.axes import Dim
from shapelint.interpreter.domain.containers import AttributeDict, Dict, List
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.joins import renew
from shapelint.interpreter.domain.objects import (
    Attributes,
    Class,
    Descriptor,
    External,
    Field,
    Function,
    Instance,
    Native,
    Partial,
    Super,
)
from shapelint.interpreter.domain.reasons import Cause, Reason, changed, untracked
from shapelint.interpreter.domain.values import Array, Extension, OpenShape, Range, Scalar, Slice, Unknown, Value
from shapelint.interpreter.python import calls, instances, mappings, modules, subscripts
from shapelint.interpreter.state.escapes import escape, expose_to_methods, update
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir

_MUTATORS = {"append", "extend", "insert", "pop", "popleft", "appendleft", "remove", "clear", "add", "update", "resize"}
_OF_CONSTANTS = {
    "is_integer": "builtins.float.is_integer",
    "bit_length": "builtins.int.bit_length",
    "indices": "builtins.slice.indices",
}
_OF_NAMED_TUPLES = ("_replace", "_asdict", "_fields")


def get(m: Machine, value: Value, name: str, node: ir.Node) -> Value:
    """`value.name`."""
    if isinstance(value, External):
        return _external(m, f"{value.name}.{name}")
    if isinstance(value, Unknown):
        return _of_unknown(m, value, name, node)
    if isinstance(value, Array):
        return _library_member(m, m.library.member_name(m, value, name, node), value, node)
    if isinstance(value, Instance):
        return _of_instance(m, value, name, node)
    if isinstance(value, Unit):
        return modules.member(m, value, name)
    if isinstance(value, (Class, Super)):
        return _of_class(m, value, name, node)
    if isinstance(value, (Slice, Range)) and name in ("start", "stop", "step"):
        return m.resolve(getattr(value, name))
    if isinstance(value, AttributeDict):
        return _of_configuration(m, value, name)
    if isinstance(value, (List, Dict, str, tuple, OpenShape)):
        return _of_builtin(m, value, name)
    if isinstance(value, (int, float, Slice)) and name in _OF_CONSTANTS:
        return Partial(External(_OF_CONSTANTS[name]), (value,))
    if name in ("real", "imag", "conjugate") and isinstance(value, (int, float, Dim, Scalar)):
        return _of_number(value, name)
    if name in ("shape", "ndim", "size") and isinstance(value, (Dim, Scalar)):
        _forget_number(m, node)
    if isinstance(value, Function) and name == "__name__":
        return value.node.name
    if isinstance(value, (Function, Partial)) and name == "__call__":
        return value
    if isinstance(value, Descriptor) and name in ("fget", "__func__", "fset"):
        return value.setter if name == "fset" else value.function
    if isinstance(value, Descriptor) and name in ("getter", "setter", "deleter"):
        return Native(lambda call: _with_accessor(value, name, call.args[0]))
    if isinstance(value, (Field, Extension)) and value.cls:
        return _library_member(m, f"{value.cls}.{name}", value, node)
    return Unknown(untracked("an attribute that is not known"))


def _with_accessor(descriptor: Descriptor, role: str, function: Value) -> Descriptor:
    getter = function if role == "getter" else descriptor.function
    return Descriptor(descriptor.kind, getter, function if role == "setter" else descriptor.setter)


def _external(m: Machine, name: str) -> Value:
    if name.endswith((".__version__", "sys.version_info", ".__version_info__")):
        return Unknown(Reason(Cause.VERSION))
    constant = m.library.lookup(name)
    if constant is UNBOUND and (described := modules.from_stub(m, *name.rsplit(".", 1))) is not UNBOUND:
        return described
    return External(name) if constant is UNBOUND or isinstance(constant, Native) else constant


def _of_number(number: int | float | Dim | Scalar, name: str) -> Value:
    is_complex = isinstance(number, Scalar) and number.kind == "complex"
    if name == "conjugate":
        return Native(lambda _: Scalar("complex") if is_complex else number)
    return Scalar("float") if is_complex else number if name == "real" else Scalar("number")


def _forget_number(m: Machine, node: ir.Node) -> None:
    """Code that asks a variable for its shape is ready for an array there, whatever its annotation says."""
    scope = m.path.frame.scope
    if isinstance(node, ir.Attribute) and isinstance(node.value, ir.Name) and node.value.name in scope.slots:
        m.heap.write(scope, node.value.name, Unknown(untracked("a number that is used as an array")))


def _of_builtin(m: Machine, receiver: List | Dict | str | tuple[Value, ...] | OpenShape, name: str) -> Value:
    if isinstance(receiver, List):
        kind = receiver.kind
    else:
        kind = {Dict: "dict", str: "str"}.get(Dict if isinstance(receiver, Dict) else type(receiver), "tuple")
    method = m.library.lookup(f"builtins.{kind}.{name}")
    if not isinstance(method, Native):
        escape(m, [receiver], containers=isinstance(receiver, (List, Dict)))
        return Unknown(Reason(Cause.NO_MODEL, f"{kind}.{name}"))
    # `wraps` makes a call that the model cannot follow count as a change to the receiver.
    return Partial(Native(method.run, wraps=receiver), (receiver,))


def _of_configuration(m: Machine, receiver: AttributeDict, name: str) -> Value:
    if isinstance(method := m.library.lookup(f"{receiver.cls}.{name}"), Native):
        return Partial(Native(method.run, wraps=receiver), (receiver,))
    if name not in receiver.entries.known and hasattr(dict, name):
        return _of_builtin(m, receiver, name)
    return mappings.get(m, receiver, name, Unknown(untracked("a setting that is not known")))


def _library_member(m: Machine, name: str, receiver: Value, node: ir.Node) -> Value:
    model = m.library.lookup(name)
    if isinstance(model, Native) and model.is_property:
        return calls.call_model(m, name, (receiver,), node)
    if model is UNBOUND:
        escape(m, [receiver], containers=False)
        return Unknown(Reason(Cause.NO_MODEL, name, m.site(node)))
    return Partial(External(name), (receiver,))


def _of_unknown(m: Machine, value: Unknown, name: str, node: ir.Node) -> Value:
    if namespace := m.library.namespace_of(m, node):
        return _external(m, f"{namespace}.{name}")
    if name in _MUTATORS:
        value.forget(m.heap)
    elif _is_array_member(m, value, name, node):
        if not value.is_array:
            m.heap.write(value, "is_array", True)
        return get(m, m.settle(value.as_array), name, node)
    return value.part()


def _is_array_member(m: Machine, value: Unknown, name: str, node: ir.Node) -> bool:
    if m.library.implies_array(m, value, name, node) and not value.may_be_lookalike:
        return True
    # A traced value is an array or a pytree, whose static field may share a name with an array's attribute.
    member = m.library.lookup(f"array.{name}") if value.traced else None
    return isinstance(member, Native) and (not member.is_property or value.seen_as_array is not None)


def find(m: Machine, classes: Sequence[Class], name: str) -> Value:
    """The first definition of a member among some classes; UNBOUND if they have none."""
    for cls in classes:
        if name in cls.slots:
            return cls.slots[name]
        if cls.node is None and m.library.lookup(f"{cls.name}.{name}") is not UNBOUND:
            return External(f"{cls.name}.{name}")
        if cls is instances.UNKNOWN_BASE:
            break
    return UNBOUND


def _bound(m: Machine, member: Value, receiver: Value, cls: Class, node: ir.Node) -> Value:
    """A class's member as seen through an instance, or through the class if `receiver` is None."""
    if isinstance(member, Descriptor):
        if member.kind in ("property", "cached_property"):
            return calls.call(m, member.function, (receiver,), {}, node) if receiver else member
        return member.function if member.kind == "staticmethod" else Partial(member.function, (cls,))
    if isinstance(member, External) and any(member.name.rpartition(".")[0] == base.name for base in cls.mro):
        return _library_member(m, member.name, receiver, node) if receiver else member
    if isinstance(member, External) and member.name.startswith(("builtins.dict.", "builtins.list.")) and receiver:
        return Partial(member, (receiver,))  # as in `__getattr__ = dict.__getitem__`
    if isinstance(member, (Function, Native)):
        return Partial(member, (receiver,)) if receiver else member
    if isinstance(member, Instance) and (getter := special(m, member, "__get__", node)):
        return calls.call(m, getter, (receiver, cls), {}, node)
    if isinstance(member, Unknown) and receiver:  # perhaps a method behind a decorator that we do not know
        expose_to_methods(m, receiver)
        return Unknown(member.reason)
    if cls.opaque and not enums.is_own_value(cls, member):  # a base that we do not know may make something else of it
        return Unknown(untracked("an attribute of a class with an unknown base"))
    return member


def _of_instance(m: Machine, instance: Instance, name: str, node: ir.Node) -> Value:
    cls = instance.cls
    member = find(m, cls.mro, name)
    if cls.node and "__getattribute__" in cls.slots:
        return Unknown(untracked("an attribute of a class with __getattribute__"))
    if not (isinstance(member, Descriptor) and member.kind == "property"):
        if name in instance.slots:
            return renew(instance.slots[name]) if instance.sources else instance.slots[name]
        if instance.symbolic and name in cls.fields:
            return instances.field_value(m, instance, name)
    if member is not UNBOUND:
        if instance.symbolic and instances.may_be_replaced(m, cls, name, member):
            return _bound(m, Unknown(changed(f"the member `{name}`")), instance, cls, node)
        value = _bound(m, member, instance, cls, node)
        if isinstance(member, Descriptor) and member.kind == "cached_property" and not instance.sources:
            m.heap.write(instance, name, value)
        return value
    if name == "__class__" and not instance.symbolic:
        return cls
    if name == "__dict__" and has_plain_attributes(instance):
        return Attributes(instance)
    if name in _OF_NAMED_TUPLES and cls.record == "namedtuple":
        return _library_member(m, f"collections.namedtuple.{name}", instance, node)
    # The project's own `__getattr__` would be asked for attributes that a symbolic instance does have.
    owners = [base for base in cls.mro if not (instance.symbolic and base.node)]
    if (fallback := find(m, owners, "__getattr__")) is not UNBOUND:
        return calls.call(m, fallback, (instance, name), {}, node)
    if cls.opaque or name == "__dict__":  # perhaps an inherited method
        expose_to_methods(m, instance)
    if m.library.is_lookalike(cls.name):
        return Unknown(Reason(Cause.LOOKALIKE, f"{cls.name}.{name}", m.site(node)))
    return Unknown(untracked("an attribute that is not known"))


def has_plain_attributes(instance: Instance) -> bool:
    """Whether its slots are what its `__dict__` holds."""
    cls = instance.cls
    is_own = all(base.node for base in cls.mro) or cls.name == "types.SimpleNamespace"
    return is_own and not cls.opaque and not cls.frozen and not any("__slots__" in base.slots for base in cls.mro)


def _of_class(m: Machine, value: Class | Super, name: str, node: ir.Node) -> Value:
    if isinstance(value, Class) and value.node and name == "__name__":
        return value.name
    if isinstance(value, Class) and value.record == "namedtuple" and name in ("_fields", "_make"):
        return _library_member(m, f"collections.namedtuple.{name}", value, node)
    if isinstance(value, Class):
        cls, receiver, classes = value, None, value.mro
    else:
        receiver = value.receiver if isinstance(value.receiver, Instance) else None
        cls = receiver.cls if receiver else value.receiver if isinstance(value.receiver, Class) else value.after
        classes = cls.mro[cls.mro.index(value.after) + 1 :] if value.after in cls.mro else (instances.UNKNOWN_BASE,)
    member = find(m, classes, name)
    if member is UNBOUND:
        if name == "__init__" and instances.UNKNOWN_BASE not in classes and not any(base.fields for base in classes):
            return Native(lambda _: None, takes_spread=True)
        if name in ("__new__", "__setattr__", "__init_subclass__") and instances.UNKNOWN_BASE not in classes:
            inherited = External(f"builtins.object.{name}")
            return Partial(inherited, (receiver,)) if receiver and name == "__setattr__" else inherited
        member = Unknown(untracked("an attribute that is not known"))
    elif (
        cls.scope
        and cls.scope.kind == "lazy module"
        and name in m.outline(cls.scope.unit, "attributes").tree.assigned_attributes
        and not (m.heap.has_written(cls, name) or (isinstance(member, Descriptor) and member.kind == "property"))
    ):
        member = Unknown(changed(f"the member `{name}`"))
    return _bound(m, member, receiver, cls, node)


def special(m: Machine, instance: Instance, name: str, node: ir.Node) -> Value:
    """A special method, bound; None if the class has none."""
    member = find(m, instance.cls.mro, name)
    return None if member is UNBOUND else _bound(m, member, instance, instance.cls, node)


def put(m: Machine, target: Value, name: str, value: Value, node: ir.Node) -> None:
    """`target.name = value`."""
    if isinstance(target, Instance):
        setter = find(m, target.cls.mro, "__setattr__")
        if isinstance(setter, (External, Function)):
            calls.call(m, setter, (target, name, value), {}, node)
        elif setter is UNBOUND:
            put_plainly(m, target, name, value, node)
        else:
            escape(m, (target, value))
    elif isinstance(target, AttributeDict):
        mappings.put(m, target, name, value)
    elif isinstance(target, Class) and target.node:
        m.heap.write(target, name, value)
    elif isinstance(target, Unit):
        m.heap.write(m.caches.lazy_scope(target), name, value)
    elif isinstance(target, Array) and m.library.defines(own := f"{target.library}.array.__setattr__"):
        calls.call_model(m, own, (target, name, value), node)
    elif name in ("real", "imag") and isinstance(target, Array):
        subscripts.put(m, target, Ellipsis, value, node)
    elif name in ("shape", "dtype") and isinstance(target, Array):
        target.reshape_in_place(m.heap)
    elif name in ("shape", "dtype") and isinstance(target, Unknown):
        target.forget(m.heap)
    else:
        escape(m, (value, *getattr(target, "may_be", ())))


def put_plainly(m: Machine, target: Instance, name: str, value: Value, node: ir.Node) -> None:
    """`object.__setattr__`."""
    member = find(m, target.cls.mro, name)
    if name in ("__dict__", "__class__"):
        escape(m, (target, value))
    elif isinstance(member, Descriptor) and member.setter:
        calls.call(m, member.setter, (target, value), {}, node)
    elif isinstance(member, Instance) and (setter := special(m, member, "__set__", node)):
        calls.call(m, setter, (target, value), {}, node)
    elif isinstance(member, Unknown) and _is_defined(target.cls, name):  # its decorator may have made a property
        escape(m, [value])
        expose_to_methods(m, target)
    else:
        update(m, target, name, value)


def _is_defined(cls: Class, name: str) -> bool:
    return any(each.defined.node and each.defined.node.name == name for base in cls.mro for each in base.members)
