"""Asking what a value is and what it has. Each test that is decided here is a branch that costs no shape."""

from __future__ import annotations

import builtins
import sys

from shapelint.interpreter.domain import hints
from shapelint.interpreter.domain.axes import Count, Dim
from shapelint.interpreter.domain.containers import AttributeDict, DefaultDict, Dict, List, OrderedDict
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.objects import Attributes, Class, External, Function, Instance, Native, Partial
from shapelint.interpreter.domain.reasons import DELETED, untracked
from shapelint.interpreter.domain.values import Array, OpenShape, Range, Scalar, ShapeTuple, Slice, Test, Unknown, Value
from shapelint.interpreter.python import attributes, calls, conditions, instances, modules
from shapelint.interpreter.python.conditions import Truth
from shapelint.interpreter.state.escapes import EXPOSED
from shapelint.interpreter.state.machine import Invocation, Machine
from shapelint.interpreter.state.registry import model
from shapelint.syntax import ir
from shapelint.syntax.walking import last_name

# The builtin and abstract types that each kind of value is an instance of, by their last name.
_NUMBER = {"Number", "Complex", "Real"}
_SEQUENCE = {"Sequence", "Iterable", "Collection", "Sized", "Container"}
_TYPES = {
    "bool": {"bool", "int", "Integral", *_NUMBER},
    "int": {"int", "Integral", *_NUMBER},
    "float": {"float", *_NUMBER},
    "str": {"str", *_SEQUENCE},
    "tuple": {"tuple", "Tuple", *_SEQUENCE},
    "list": {"list", "List", "MutableSequence", *_SEQUENCE},
    "range": {"range", *_SEQUENCE},
    "dict": {"dict", "Dict", "Mapping", "MutableMapping", "Iterable", "Collection", "Sized", "Container"},
    "set": {"Iterable", "Collection", "Sized", "Container"},
    "slice": {"slice"},
    "NoneType": {"NoneType"},
    "function": {"Callable"},
}
_NAMED = set().union(*_TYPES.values(), ("set", "frozenset", "bytes", "complex", "type"))
_TYPE_MODULES = ("builtins", "numbers", "typing", "collections.abc", "types")
_KINDS: dict[type, str] = {Count: "int", Dim: "int", Test: "bool", OpenShape: "tuple", Range: "range", Slice: "slice"}
_KINDS |= dict.fromkeys((Dict, DefaultDict, OrderedDict, Attributes), "dict")


# The abstract types that anything is an instance of which has a method.
_BY_METHOD = {"Iterable": "__iter__", "Sized": "__len__", "Callable": "__call__", "Container": "__contains__"}


def kind_of(value: Value) -> str | None:
    if isinstance(value, (Scalar, List)):
        return value.kind if value.kind in _TYPES else None
    if isinstance(value, (Function, Partial)):
        return "function"
    name = "tuple" if isinstance(value, tuple) else _KINDS.get(type(value), type(value).__name__)
    return name if name in _TYPES else None


def _has_axes(array: Array) -> bool:
    """Where a result has none, NumPy gives a scalar and no array."""
    return any(type(axis) is Dim for axis in array.axes)


def is_plain(instance: Instance) -> bool:
    """Whether we see all that its class defines."""
    return all(each.node or each is instances.NAMED_TUPLE for each in instance.cls.mro) and not instance.cls.opaque


@model("isinstance")
def isinstance_(call: Invocation, value: Value, types: Value, /) -> Truth:
    m = call.m
    if isinstance(types, (tuple, hints.UnionType)):
        options = types if isinstance(types, tuple) else types.options
        return conditions.any_of(isinstance_(call, value, option) for option in options)
    if isinstance(value, Dim) and m.library.staging.symbolic_size(m, value):  # under export it is no int
        return False if types == External("builtins.int") else Test()
    if types is None:  # in a union
        return conditions.identical(m, value, None)
    if isinstance(types, Class):
        return _is_of_class(m, value, types)
    if not isinstance(types, External) or (isinstance(value, Array) and value.optional):
        return Test()
    package, _, name = types.name.rpartition(".")
    if package in _TYPE_MODULES:
        return _is_of_python_type(m, value, name) if name in _NAMED else Test()
    if isinstance(m.library.lookup(check := f"{types.name}.__instancecheck__"), Native):
        return conditions.truth(m, calls.call_model(m, check, (value,), call.node), call.node)
    if isinstance(declared := m.library.lookup(f"{types.name}.__annotation__"), hints.ArrayType):
        return _is_array_of(m, value, declared.library)
    return _is_of_library_type(m, value, types.name)


def _is_of_class(m: Machine, value: Value, cls: Class) -> Truth:
    if isinstance(value, Instance) and cls in value.cls.mro:
        return True
    if cls.opaque or _adopts_others(m, cls):
        return Test()
    if isinstance(value, Instance):
        return (value.symbolic or value.cls.opaque) and Test()
    if isinstance(value, Array):
        return (value.is_blank or instances.extends_arrays(cls)) and Test()
    return kind_of(value) is None and Test()


def _adopts_others(m: Machine, cls: Class) -> bool:
    """Whether what does not derive from it may count as its instance, as for a protocol or an abstract class."""
    if cls.node is None or cls.scope is None:
        return False
    bases = (base.value if isinstance(base, ir.Subscript) else base for base in cls.node.bases)
    if "Protocol" in map(last_name, bases) or attributes.find(m, cls.mro, "__subclasshook__") is not UNBOUND:
        return True
    return m.outline(cls.scope.unit, "registered", cls.name).registrations(cls.name) > 0


def _is_of_python_type(m: Machine, value: Value, name: str) -> Truth:
    if kind := kind_of(value):
        if kind == "set" and name.endswith("set"):  # we do not tell a frozen one from another
            return Test()
        return name in _TYPES[kind]
    if isinstance(value, Scalar) and name not in ("int", "float", "complex", "Integral", "Real"):
        return name in _NUMBER
    if isinstance(value, Array):
        if name in ("Iterable", "Sized", "Collection", "Container"):
            return _has_axes(value) or Test()
        may_be_number = name in ("float", "complex", "Integral", *_NUMBER)
        may_be_text = name in ("str", "bytes", "Sequence") and value.kind in (None, "other")
        return (may_be_number or may_be_text) and not _has_axes(value) and Test()
    if isinstance(value, Instance) and any(name in _TYPES[kind] for kind in _inherited_kinds(value.cls)):
        return True
    if isinstance(value, Instance) and is_plain(value):
        if value.cls.record == "namedtuple" and name in _TYPES["tuple"]:
            return True
        if name in _BY_METHOD:
            return _defines(m, value, _BY_METHOD[name])
        return name == "Collection" and Test()
    return Test()


def _inherited_kinds(cls: Class) -> list[str]:
    return [kind for kind in ("dict", "list") if any(base.name == f"builtins.{kind}.subclass" for base in cls.mro)]


def _is_array_of(m: Machine, value: Value, library: str | None) -> Truth:
    if isinstance(value, Array):
        if value.library is None or library is None:
            return Test()
        if value.library != library:
            return value.traced and Test()  # a transform converts what it is given
        return _has_axes(value) or m.library.is_immutable(value) or Test()
    if isinstance(value, Instance):
        if instances.extends_arrays(value.cls):
            return Test() if library is None else any(base.name.startswith(f"{library}.") for base in value.cls.mro)
        return not is_plain(value) and Test()
    is_function = isinstance(m.library.lookup(value.name) if isinstance(value, External) else value, Native)
    return not (kind_of(value) or is_function or isinstance(value, (Scalar, Class))) and Test()


def _is_of_library_type(m: Machine, value: Value, name: str) -> Truth:
    """A class that is no array type and no abstract type of Python's."""
    if isinstance(value, Instance) and m.library.lookup(f"{name}.__base__") in value.cls.mro:
        return True
    if not modules.is_known(m, name) or name.startswith(("collections.", "typing_extensions.", "os.", "enum.")):
        return Test()
    if isinstance(value, Array):
        is_no_array = m.library.is_lookalike(name) or name.partition(".")[0] in sys.stdlib_module_names
        return not (is_no_array and _array_type(m, value) and not name.startswith(f"{value.library}.")) and Test()
    if isinstance(value, Instance):
        return not (is_plain(value) and not value.symbolic) and Test()
    is_number = kind_of(value) in ("int", "float", "bool")  # which may stand for one of a library's scalars
    return (kind_of(value) in (None, "function", "tuple") or is_number) and Test()  # a shape may be a library's tuple


def _array_type(m: Machine, array: Array) -> External | None:
    """The class of an array, if its library has just one."""
    found = m.library.lookup(f"{array.library}.array.__class__")
    return found if isinstance(found, External) and _has_axes(array) and not array.optional else None


@model("issubclass")
def issubclass_(call: Invocation, cls: Value, types: Value, /) -> Truth:
    return isinstance_(call, Instance(cls), types) if isinstance(cls, Class) and cls.node else Test()


@model("type")
def type_(call: Invocation, value: Value, /) -> Value:
    if isinstance(value, Instance) and not value.symbolic:
        return value.cls
    if isinstance(value, Array) and (array_type := _array_type(call.m, value)):
        return array_type
    kind = kind_of(value)
    if kind and kind != "set" and hasattr(builtins, kind) and not isinstance(value, (Dim, Scalar, Test, Dict)):
        return External(f"builtins.{kind}")
    return Unknown(untracked("a type"))


@model("callable")
def callable_(call: Invocation, value: Value, /) -> Truth:
    if isinstance(value, (Function, Partial, Native, Class)):
        return True
    if isinstance(value, Instance):
        return _defines(call.m, value, "__call__")
    if isinstance(value, External):
        return isinstance(call.m.library.lookup(value.name), Native) or Test()
    return not (kind_of(value) or isinstance(value, (Array, Scalar))) and Test()


def _defines(m: Machine, instance: Instance, method: str) -> Truth:
    if attributes.find(m, instance.cls.mro, method) is not UNBOUND:
        return True
    return (instance.symbolic or not is_plain(instance)) and Test()


@model("hasattr")
def hasattr_(call: Invocation, value: Value, name: Value, /) -> Truth:
    if not isinstance(name, str):
        return Test()
    if isinstance(value, AttributeDict):
        return name in value.entries.known or Test()
    if isinstance(value, Instance):
        return _instance_has(call.m, value, name)
    if isinstance(value, Array) and not value.optional:
        members = call.m.library.lookup(f"{value.library}.array.__dir__")
        if isinstance(members, tuple) and _has_axes(value) and not name.startswith("_"):
            optional = call.m.library.lookup(f"{value.library}.array.__optional__")
            return name in members or (isinstance(optional, tuple) and name in optional and Test())
        is_common = name in ("__len__", "__iter__", "__getitem__", "__array__") and _has_axes(value)
        return is_common or name in ("shape", "ndim", "dtype") or Test()
    if isinstance(value, str) and name in ("name", "value"):  # it may stand for a member of an enumeration
        return Test()
    if isinstance(value, ShapeTuple):  # a library may have a class of its own for it
        return hasattr(tuple, name) or Test()
    if value is None or isinstance(value, (str, tuple, List, Range)):
        python_type = type(None) if value is None else getattr(builtins, kind_of(value) or "", None)
        return hasattr(python_type, name) if python_type and python_type is not set else Test()
    if kind_of(value) in ("int", "float") and name in ("__len__", "__iter__", "__call__"):
        return False
    if isinstance(value, Class) and attributes.find(call.m, value.mro, name) is not UNBOUND:
        return True
    return (isinstance(value, External) and call.m.library.defines(f"{value.name}.{name}")) or Test()


def _instance_has(m: Machine, instance: Instance, name: str) -> Truth:
    if name in instance.slots:
        held = instance.slots[name]
        return not (isinstance(held, Unknown) and (held.reason is DELETED or may_have_more(instance))) or Test()
    member = attributes.find(m, instance.cls.mro, name)
    if member is not UNBOUND:  # a property or a descriptor may raise AttributeError
        return isinstance(member, (Function, int, float, str, tuple)) or member is None or Test()
    is_closed = is_plain(instance) and not may_have_more(instance) and not hasattr(object, name)
    is_closed &= instance.cls.record is None and name not in ("__dict__", "__module__", "__weakref__")
    return not (is_closed and attributes.find(m, instance.cls.mro, "__getattr__") is UNBOUND) and Test()


def may_have_more(instance: Instance) -> bool:
    """Whether code that we did not follow may have set or deleted its attributes."""
    return instance.symbolic or instance.is_shared or bool(instance.sources) or EXPOSED in instance.slots


@model("getattr")
def getattr_(call: Invocation, value: Value, name: Value, /, *default: Value) -> Value:
    has = hasattr_(call, value, name) if default else True
    if isinstance(name, str) and isinstance(has, bool):
        return attributes.get(call.m, value, name, call.node) if has else default[0]
    if isinstance(name, str) and isinstance(value, Instance) and _is_data(call.m, value, name):
        return Unknown.among(untracked("an attribute that may be missing"), (value.slots.get(name), *default))
    return calls.call_unknown(call.m, untracked("a computed attribute"), (value,), {}, call.node)


def _is_data(m: Machine, instance: Instance, name: str) -> bool:
    """Whether an attribute is no method, through which the instance could be changed."""
    return not instance.cls.opaque and attributes.find(m, instance.cls.mro, name) is UNBOUND
