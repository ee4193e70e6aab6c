"""`inspect` and `dir`, as far as registries and argument checks use them."""

from __future__ import annotations

import inspect

from shapelint.interpreter.domain.containers import Dict, List
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.objects import Class, External, Function, Instance, Partial
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Array, Scalar, Test, Unknown, Unsure, Value
from shapelint.interpreter.python import attributes, calls, conditions
from shapelint.interpreter.python.conditions import Truth
from shapelint.interpreter.standard.reflection import is_plain, kind_of, may_have_more
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import constant, model

_SIGNATURE = Class("inspect.BoundSignature", frozen=True)
_PARAMETER = Class("inspect.BoundParameter", frozen=True)
_EMPTY = Class("inspect._empty")
share((_SIGNATURE, _PARAMETER))

_KINDS = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL", "KEYWORD_ONLY", "VAR_KEYWORD")
_CONSTANTS: dict[str, Value] = {"empty": _EMPTY, **{name: int(getattr(inspect.Parameter, name)) for name in _KINDS}}
_WRITTEN_AS = {"positional": "POSITIONAL_ONLY", "*": "VAR_POSITIONAL", "keyword": "KEYWORD_ONLY", "**": "VAR_KEYWORD"}

for _name, _value in _CONSTANTS.items():
    constant(_value, f"inspect.Parameter.{_name}")
constant(_EMPTY, "inspect.Signature.empty inspect._empty")


def _method_of(value: Value) -> Function | None:
    """The function of a bound method."""
    if isinstance(value, Partial) and isinstance(value.function, Function) and value.function.owner:
        is_bound = len(value.args) == 1 and isinstance(value.args[0], (Instance, Class)) and not value.kwargs
        return value.function if is_bound else None
    return None


def _sort_of(value: Value) -> str | None:
    if isinstance(value, Function):  # a decorator that we see through may give any kind of object
        return None if value.node.decorators and not value.owner else "function"
    if _method_of(value):
        return "method"
    if isinstance(value, Class):
        return "class"
    is_data = isinstance(value, (Scalar, List, Dict)) or (isinstance(value, Array) and not value.is_blank)
    is_data |= kind_of(value) not in (None, "function") or (isinstance(value, Instance) and is_plain(value))
    return "data" if is_data else None


@model("inspect.isfunction inspect.ismethod inspect.isclass inspect.isroutine")
def is_of_sort(call: Invocation, value: Value, /) -> Truth:
    wanted, sort = call.name.removeprefix("inspect.is"), _sort_of(value)
    return Test() if sort is None else sort in (("function", "method") if wanted == "routine" else (wanted,))


def _own_names(instance: Instance) -> set[str]:
    if not is_plain(instance) or may_have_more(instance) or instance.cls.record == "namedtuple":
        raise Unsure
    return {*instance.slots, *(name for cls in instance.cls.mro for name in cls.slots)}


@model("dir")
def dir_(call: Invocation, instance: Instance) -> List:
    return List(tuple(sorted({*_own_names(instance), *dir(object), "__dict__", "__module__", "__weakref__"})))


@model("inspect.getmembers")
def getmembers(call: Invocation, instance: Instance, predicate: Value) -> List:
    if predicate not in (External("inspect.ismethod"), External("inspect.isroutine")):
        raise Unsure  # what every object has might pass it
    m, found = call.m, dict[str, Value]()
    if predicate == External("inspect.isroutine"):
        found = {
            name: Unknown(untracked("an inherited method"))
            for name, _ in inspect.getmembers(object(), inspect.isroutine)
        }
    for name in sorted(_own_names(instance)):
        member = attributes.get(m, instance, name, call.node)
        passes = conditions.truth(m, calls.call(m, predicate, (member,), {}, call.node), call.node)
        if isinstance(passes, Test):
            raise Unsure
        if passes:
            found[name] = member
    return List(tuple((name, found[name]) for name in sorted(found)))


@model("inspect.signature")
def signature(call: Invocation, value: Value, /) -> Value:
    if isinstance(value, Class) and not value.opaque and not value.record:
        value = Partial(attributes.find(call.m, value.mro, "__init__"), (value,))
    method = _method_of(value)
    function = method or value
    if not isinstance(function, Function) or function.node.decorators:  # a wrapper may show another's signature
        raise Unsure
    written = function.node.parameters
    if written and written[0].kind == "*":
        raise Unsure
    parameters: dict[str, Value] = {}
    for each in written[method is not None :]:
        kind = _CONSTANTS[_WRITTEN_AS.get(each.kind, "POSITIONAL_OR_KEYWORD")]
        default = function.defaults.get(each.name, _EMPTY)
        parameters[each.name] = Instance(
            _PARAMETER, {**_CONSTANTS, "name": each.name, "kind": kind, "default": default}
        )
    return Instance(_SIGNATURE, {"parameters": Dict(parameters), "empty": _EMPTY})
