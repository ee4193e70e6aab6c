"""Declaring a model of a standard function."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from shapelint.interpreter.machine import Invocation
from shapelint.interpreter.objects import Native
from shapelint.interpreter.values import Unsure, Value

Model = TypeVar("Model", bound=Callable[..., Value])

MODELS: dict[str, Native] = {}


def as_native(function: Callable[..., Value], *, takes_spread: bool = False) -> Native:
    """A Native from a function that takes the invocation and then the call's own arguments."""

    def run(call: Invocation) -> Value:
        try:
            return function(call, *call.args, **call.kwargs)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next is None:  # the arguments do not fit
                raise Unsure from None
            raise

    return Native(run, takes_spread=takes_spread)


def models(names: str, *, takes_spread: bool = False) -> Callable[[Model], Model]:
    """Register a function under space-separated names. One with no dot is a builtin."""

    def register(function: Model) -> Model:
        for name in names.split():
            MODELS[name if "." in name else f"builtins.{name}"] = as_native(function, takes_spread=takes_spread)
        return function

    return register
