"""Changing objects, decorators and the tools of higher-order functions."""

from __future__ import annotations

from shapelint.interpreter.domain.containers import AttributeDict, Dict, List, Many
from shapelint.interpreter.domain.objects import Class, Descriptor, Function, Instance, Native, Partial, Super
from shapelint.interpreter.domain.reasons import DELETED, untracked
from shapelint.interpreter.domain.values import Array, Scalar, Unknown, Unsure, Value
from shapelint.interpreter.python import attributes, calls, conditions, modules, sequences, subscripts
from shapelint.interpreter.python.instances import SENTINEL
from shapelint.interpreter.standard import paths
from shapelint.interpreter.standard.reflection import getattr_
from shapelint.interpreter.state.escapes import escape, expose_to_methods
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import as_native, model


@model("setattr builtins.object.__setattr__")
def setattr_(call: Invocation, target: Value, name: Value, value: Value, /) -> None:
    if isinstance(name, str):
        if isinstance(target, Instance) and call.name.endswith("__setattr__"):
            return attributes.put_plainly(call.m, target, name, value, call.node)
        return attributes.put(call.m, target, name, value, call.node)
    escape(call.m, (target, value))
    if isinstance(target, Instance):  # even a frozen one
        for attribute in list(target.slots):
            call.m.heap.write(target, attribute, Unknown(untracked("set by a computed name")))


@model("delattr")
def delattr_(call: Invocation, target: Value, name: Value, /) -> None:
    setattr_(call, target, name, Unknown(DELETED))


@model("builtins.object.__new__")
def allocate(call: Invocation, cls: Value, /, *_: Value, **__: Value) -> Value:
    if not isinstance(cls, Class):
        raise Unsure
    return Instance(cls)


@model("object")
def sentinel(call: Invocation) -> Value:
    return Instance(SENTINEL)


@model("exec globals", takes_spread=True)
def run_unseen_code(call: Invocation, *_: Value) -> Value:
    scope = call.m.path.frame.scope.module
    if "*" in scope.names.mutated:
        modules.forget_variables(call.m, scope)
    return Unknown(untracked("a module's variables"))


@model("super")
def super_(call: Invocation, *args: Value) -> Value:
    function = call.m.path.frame.function
    if not args and function and function.node.parameters:
        args = (function.owner, call.m.path.frame.scope.slots.get(function.node.parameters[0].name))
    if len(args) == 2 and isinstance(args[0], Class):
        return Super(args[0], args[1])
    return calls.call_unknown(call.m, untracked("an unknown base class"), args, {}, call.node)


@model("print", takes_spread=True)
def print_(call: Invocation, *_: Value, **__: Value) -> None:
    return None


@model("str repr format")
def text(call: Invocation, value: Value = "", /, *rest: Value) -> Value:
    if call.name == "builtins.str" and isinstance(value, Instance) and value.cls is paths.PATH:
        return paths.text_of(value)
    return str(value) if call.name == "builtins.str" and isinstance(value, (str, int)) else Scalar("str")


@model("functools.cached_property staticmethod classmethod")
def descriptor(call: Invocation, function: Value, /) -> Descriptor:
    return Descriptor(call.name.partition(".")[2], function)


@model("property")
def property_(call: Invocation, fget: Value, fset: Value = None, fdel: Value = None, doc: Value = None) -> Descriptor:
    return Descriptor("property", fget, fset)


@model("functools.partialmethod")
def partialmethod(call: Invocation, function: Value, /, *args: Value, **kwargs: Value) -> Value:
    if not isinstance(function, Function):
        raise Unsure

    def run(use: Invocation) -> Value:
        return calls.call(use.m, function, (*use.args[:1], *args, *use.args[1:]), kwargs | use.kwargs, use.node)

    return Native(run, wraps=function)


@model(
    "functools.total_ordering typing.final typing.override typing_extensions.override"
    " typing.no_type_check typing.runtime_checkable beartype.beartype typeguard.typechecked numba.njit numba.jit"
)
def transparent_decorator(call: Invocation, function: Value = None, /, **_: Value) -> Value:
    """Used bare, or called with options first."""
    is_target = isinstance(function, (Function, Native, Class, Descriptor, Partial, Unknown))
    return function if is_target else as_native(transparent_decorator)


@model("functools.wraps")
def wraps(call: Invocation, *_: Value, **__: Value) -> Value:
    return as_native(lambda _, function: function)


@model("functools.update_wrapper")
def update_wrapper(call: Invocation, wrapper: Value, *_: Value, **__: Value) -> Value:
    if isinstance(wrapper, Instance):  # it gains the attributes of the function
        expose_to_methods(call.m, wrapper)
    return wrapper


@model("abc.abstractmethod")
def abstract(call: Invocation, function: Value, /) -> Value:
    return Unknown(untracked("an abstract method"))


@model("typing.cast")
def cast(call: Invocation, typ: Value, val: Value) -> Value:
    return val


@model("functools.partial")
def partial(call: Invocation, function: Value, /, *args: Value, **kwargs: Value) -> Partial:
    return Partial(function, args, kwargs)


@model("operator.itemgetter operator.attrgetter")
def getter(call: Invocation, /, *keys: Value) -> Value:
    read = getitem if call.name == "operator.itemgetter" else _dotted

    def run(use: Invocation, value: Value) -> Value:
        found = tuple(read(use, value, key) for key in keys)
        return found[0] if len(found) == 1 else found

    return as_native(run)


def _dotted(call: Invocation, value: Value, path: Value) -> Value:
    for name in path.split(".") if isinstance(path, str) else (path,):
        value = getattr_(call, value, name)
    return value


@model("operator.methodcaller")
def methodcaller(call: Invocation, name: Value, /, *args: Value, **kwargs: Value) -> Value:
    return as_native(lambda use, value: calls.call(use.m, getattr_(use, value, name), args, kwargs, use.node))


@model("operator.getitem")
def getitem(call: Invocation, source: Value, key: Value, /) -> Value:
    return subscripts.get(call.m, source, key, call.node)


@model("operator.setitem")
def setitem(call: Invocation, target: Value, key: Value, value: Value, /) -> None:
    subscripts.put(call.m, target, key, value, call.node)


@model("operator.delitem")
def delitem(call: Invocation, target: Value, key: Value, /) -> None:
    subscripts.delete(call.m, target, key)


@model("operator.contains")
def contains(call: Invocation, container: Value, item: Value, /) -> Value:
    return conditions.contains(call.m, container, item, call.node)


@model("copy.copy copy.deepcopy")
def copy(call: Invocation, value: Value, /) -> Value:
    return _copy(value, 8 if call.name == "copy.deepcopy" else 0)


def _copy(value: Value, depth: int) -> Value:
    def inner(part: Value) -> Value:
        if depth == 1:
            raise Unsure
        return _copy(part, depth - 1) if depth else part

    if isinstance(value, Array):
        twin = value.copy()
        twin.contents = None
        return twin
    if isinstance(value, (tuple, List)):
        held = value if isinstance(value, tuple) else value.items
        return sequences.like(
            value, Many(inner(held.element), held.length) if isinstance(held, Many) else (*map(inner, held),)
        )
    if isinstance(value, AttributeDict):
        if value.summaries:  # other entries are worked out from its own, and a copy would not show that
            raise Unsure
        known = {key: inner(entry) for key, entry in value.entries.known.items()}
        return AttributeDict(value.cls, known, value.entries.open)
    if isinstance(value, Dict):
        return Dict({key: inner(entry) for key, entry in value.entries.known.items()}, value.entries.open)
    if isinstance(value, Instance):
        return Instance(value.cls, {name: inner(part) for name, part in value.slots.items()}, symbolic=value.symbolic)
    return Unknown(value.reason) if isinstance(value, Unknown) else value
