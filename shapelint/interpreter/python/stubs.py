"""Functions and classes that a `.pyi` file describes: their annotations stand in for their code."""

from __future__ import annotations

from shapelint.interpreter.declared import signatures
from shapelint.interpreter.domain.axes import Dim, Sizes
from shapelint.interpreter.domain.containers import Dict, List, Many
from shapelint.interpreter.domain.objects import Class, External, Field, Function, Instance, Scope
from shapelint.interpreter.domain.reasons import MISFIT, untracked
from shapelint.interpreter.domain.values import Unknown, Value, as_dim
from shapelint.interpreter.python import declarations
from shapelint.interpreter.state.escapes import escape
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Frame
from shapelint.syntax import ir
from shapelint.syntax.walking import last_name

_INT = External("builtins.int")
_SIZE = "the size "  # starts the slots in which an instance keeps the ints that it was made with
_COLLECTIONS = {"Iterator": "iterator", "Generator": "iterator", "Iterable": "iterator", "list": "list", "List": "list"}
_UNDECLARED = untracked("its stub declares no shape")
_DEEPEST = 4  # of records in records


def describes(cls: Class) -> bool:
    return cls.scope is not None and cls.scope.unit.is_stub


def call(m: Machine, function: Function, variables: dict[str, Value], node: ir.Node) -> Value:
    """Check the arguments and make the result. An int parameter gives its name to a size, as the constructor's do."""
    types = declarations.declared_types(m, function)
    receiver = next(iter(variables.values()), None) if function.owner else None
    receiver = receiver if isinstance(receiver, Instance) and function.owner in receiver.cls.mro else None
    given = {name: dim for name, each in variables.items() if types.get(name) == _INT and (dim := _size(each))}
    scope = Scope("function", function.scope.unit, function.node.names, function.scope)
    scope.slots = dict(variables)
    frame = Frame(scope, function, m.site(node))
    frame.sizes = {name: dim for name, dim in _sizes_of(receiver).items() if name not in variables} | given
    signatures.check_arguments(m, frame, types, node)
    is_own = receiver is not None and describes(receiver.cls)  # a subclass's methods may be called back
    escape(m, [each for each in variables.values() if not (is_own and each is receiver)])
    if receiver and function.node.name == "__init__":
        for name, dim in given.items():
            m.heap.write(receiver, _SIZE + name, dim)
    if any(isinstance(each, Unknown) and each.reason is MISFIT for each in scope.slots.values()):
        return Unknown(MISFIT)
    if receiver and last_name(function.node.returns) == "Self":
        return Instance(receiver.cls, symbolic=True)
    return _Reader(m, frame.sizes, scope.slots).read(function.scope, function.node.returns)


def attribute(m: Machine, instance: Instance, field: Field) -> Value:
    """It is read anew each time, as any method may have changed the sizes that the constructor does not fix."""
    assert field.scope
    return _Reader(m, _sizes_of(instance), {}).read(field.scope, field.annotation)


def _size(value: Value) -> Dim | None:
    """A negative int mostly stands for a size that the callee works out."""
    dim = as_dim(value)
    return None if dim is None or dim.size is None or (isinstance(dim.size, int) and dim.size < 0) else dim


def _sizes_of(instance: Instance | None) -> Sizes:
    slots = instance.slots.items() if instance else ()
    return {name.removeprefix(_SIZE): dim for name, each in slots if name.startswith(_SIZE) and (dim := as_dim(each))}


class _Reader:
    """Makes any value of the type that an annotation names."""

    def __init__(self, m: Machine, sizes: Sizes, variables: dict[str, Value]) -> None:
        self.m = m
        self.sizes = sizes
        self.variables = variables

    def read(self, scope: Scope, annotation: ir.Expr | None, depth: int = _DEEPEST) -> Value:
        if annotation is None or not depth:
            return Unknown(_UNDECLARED)
        if isinstance(annotation, ir.Subscript):
            generic, index = last_name(annotation.value), annotation.index
            parts = index.items if isinstance(index, ir.Display) else [index]
            if generic in _COLLECTIONS and parts:
                return List(Many(self.read(scope, parts[0], depth)), _COLLECTIONS[generic])
            if generic in ("tuple", "Tuple") and not any(isinstance(each, (ir.Dots, ir.Starred)) for each in parts):
                return tuple(self.read(scope, each, depth) for each in parts)
        declared, site = declarations.declaration(self.m, scope, annotation)
        if isinstance(declared, Class) and describes(declared):
            return self._instance(declared, depth - 1)
        value = signatures.symbolic_value(declared, "", self.sizes, variables=self.variables)
        if site:
            signatures.declare_origin(value, site)
        return Unknown(_UNDECLARED) if isinstance(value, Unknown) else value

    def _instance(self, cls: Class, depth: int) -> Value:
        """The fields of a named tuple or a typed dict share their sizes with one another and with the call."""
        is_dict = any(last_name(base) == "TypedDict" for base in (cls.node.bases if cls.node else ()))
        if cls.record != "namedtuple" and not is_dict:
            return Instance(cls, symbolic=True)
        fields = {
            name: self.read(each.scope, each.annotation, depth) for name, each in cls.fields.items() if each.scope
        }
        return Dict(fields, open=True) if is_dict else Instance(cls, fields)
