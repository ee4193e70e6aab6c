"""The models of everything outside the project, by the names that programs call them by."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias, TypeVar

from shapelint.interpreter.domain.containers import Dict, List
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.objects import Instance, Native
from shapelint.interpreter.domain.values import Unsure, Value
from shapelint.interpreter.state.escapes import escape
from shapelint.interpreter.state.machine import Invocation

F = TypeVar("F", bound=Callable[..., Value])
Names: TypeAlias = str | Iterable[str]  # several in one string are parted by spaces; one with no dot is a builtin

REGISTRY: dict[str, Value] = {}
HARMLESS: set[str] = set()  # packages whose calls change no list, dict or instance that they are given

_RECEIVERS = {"Instance": Instance, "List": List, "Dict": Dict, "str": str}


def constant(value: Value, *names: Names) -> None:
    """Register a value, such as `math.pi` or a library's class."""
    share(value)
    for name in _each(names):
        if REGISTRY.setdefault(name, value) is not value:
            raise ValueError(f"{name} has two models")


def model(*names: Names, is_property: bool = False, takes_spread: bool = False) -> Callable[[F], F]:
    """Register a function that takes the Invocation and then the call's own arguments, as they are."""

    def register(function: F) -> F:
        constant(Native(_runner(function), is_property=is_property, takes_spread=takes_spread), *names)
        return function

    return register


def as_native(function: Callable[..., Value]) -> Native:
    """Such a function as a value with no name, for a model to return."""
    return Native(_runner(function))


def _runner(function: Callable[..., Value]) -> Callable[[Invocation], Value]:
    code = function.__code__
    first = code.co_varnames[1] if code.co_argcount > 1 else ""
    receiver = _RECEIVERS.get(function.__annotations__.get(first, ""))

    def run(call: Invocation) -> Value:
        if receiver and not (call.args and isinstance(call.args[0], receiver)):
            if receiver is not Instance:
                escape(call.m, call.args[:1])  # an instance of a subclass may be changed
            raise Unsure  # a method that is called through its class, on something else
        try:
            return function(call, *call.args, **call.kwargs)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next is None:  # the arguments do not fit
                raise Unsure from None
            raise

    return run


def _each(groups: Iterable[Names]) -> Iterator[str]:
    for group in groups:
        for name in group.split() if isinstance(group, str) else group:
            yield name if "." in name else f"builtins.{name}"
