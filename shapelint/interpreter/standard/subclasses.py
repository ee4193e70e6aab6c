"""The project's subclasses of dict and list. An instance keeps a plain one, which its inherited methods work on."""

from __future__ import annotations

from collections.abc import Callable

from shapelint.interpreter.domain.containers import Container, Dict, List
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.objects import Class, Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Unsure, Value
from shapelint.interpreter.python import attributes, calls
from shapelint.interpreter.state.escapes import CONTENTS, escape
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import constant, model

# The inherited special methods, and the functions that do the same to a plain container.
_SPECIAL = {"__len__": "builtins.len", "__iter__": "builtins.iter"}
_SPECIAL |= {f"__{name}__": f"operator.{name}" for name in ("getitem", "setitem", "delitem", "contains")}


def _base(kind: type, make: Callable[[], Container], filler: str, in_place: str) -> None:
    plain = f"builtins.{kind.__name__}"
    base = Class(f"{plain}.subclass")
    constant(base, f"{plain}.__base__")

    @model(f"{base.name}.__new__", takes_spread=True)
    def allocate(call: Invocation, cls: Value, /, *_: Value, **__: Value) -> Value:
        if not isinstance(cls, Class):
            raise Unsure
        return Instance(cls, {CONTENTS: make()})

    for name in dir(kind):
        if name in _SPECIAL or name == "__init__":
            _inherit(filler if name == "__init__" else name, f"{base.name}.{name}", f"{plain}.{name}")
        elif not name.startswith("_") or name in in_place.split():
            _inherit(name, f"{base.name}.{name}")


def _inherit(method: str, *names: str) -> None:
    @model(*names, takes_spread=True)
    def run(call: Invocation, receiver: Value, /, *args: Value, **kwargs: Value) -> Value:
        m, held = call.m, receiver.slots.get(CONTENTS) if isinstance(receiver, Instance) else receiver
        if not isinstance(held, (Dict, List)) or _fills_itself(call, receiver):
            return calls.call_unknown(m, untracked("an inherited method"), call.args, kwargs, call.node)
        if method in _SPECIAL:
            return calls.call_model(m, _SPECIAL[method], (held, *args), call.node)
        if call.name.endswith("__init__") and not (args or kwargs):
            return None
        if method.startswith("_"):
            escape(m, (held, *args))
            return receiver
        return calls.call(m, attributes.get(m, held, method, call.node), args, kwargs, call.node)


def _fills_itself(call: Invocation, receiver: Value) -> bool:
    return isinstance(receiver, Instance) and attributes.find(call.m, receiver.cls.mro, "__missing__") is not UNBOUND


_base(dict, lambda: Dict({}), "update", "__ior__")
_base(list, lambda: List(()), "extend", "__iadd__ __imul__")


_TYPED_DICT = Class("typing.TypedDict")
constant(_TYPED_DICT, "typing.TypedDict.__base__")


@model(f"{_TYPED_DICT.name}.__new__")
def typed_dict(call: Invocation, cls: Value, /, *args: Value, **entries: Value) -> Value:
    """Calling one makes a plain dict."""
    return calls.call_model(call.m, "builtins.dict", args, call.node, entries)
