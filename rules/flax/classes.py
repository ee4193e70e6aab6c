"""Declaring the classes of a neural network library, and reading their instances."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from shapelint.interpreter import attributes
from shapelint.interpreter.machine import Invocation
from shapelint.interpreter.objects import Class, Instance, Native
from shapelint.interpreter.standard.registry import as_native

from ..modeling import Array, Axes, Dim, Op, Unknown, Unsure, Value, constant, to_array, to_dim
from ..modeling.arguments import to_bool

F = TypeVar("F", bound=Callable[..., Value])


def native(*names: str | Iterable[str], takes_spread: bool = False) -> Callable[[F], F]:
    """Register a function that takes an Invocation and raw values: one that is no operation on arrays."""

    def register(function: F) -> F:
        run = as_native(function).run
        is_method = any(function.__annotations__.get(name) == "Instance" for name in function.__code__.co_varnames[:2])

        def checked(call: Invocation) -> Value:
            if is_method and not (call.args and isinstance(call.args[0], Instance)):
                raise Unsure  # it is called through its class
            return run(call)

        constant(Native(checked, takes_spread=takes_spread), *names)
        return function

    return register


def subclass(base: Class, name: str) -> Class:
    cls = Class(name, record=base.record, frozen=base.frozen, pytree=base.pytree)
    cls.mro, cls.fields = (cls, *base.mro), dict(base.fields)
    return cls


def declare(base: Class, name: str) -> Class:
    """Register a library's class."""
    cls = subclass(base, name)
    constant(cls, name)
    return cls


def members(namespace: str, classes: str, member: str) -> list[str]:
    return [f"{namespace}.{cls}.{member}" for cls in classes.split()]


def new_array(op: Op, axes: Axes) -> Array:
    """A float array that a model stores, and so does not return to be finished."""
    return Array(axes, "float", "jax", op.traces)


class Layer:
    """The attributes of a layer, of which any may be unknown."""

    def __init__(self, op: Op, instance: Value) -> None:
        if not isinstance(instance, Instance):
            raise Unsure
        self.op = op
        self.instance = instance
        if op.function in ("call", "init"):  # so that reports name the layer
            op.name = op.name.rpartition(".")[0]

    def __getitem__(self, name: str) -> Value:
        return attributes.get(self.op.m, self.instance, name, self.op.node)

    def size(self, name: str) -> Dim:
        return to_dim(self.op, self[name])

    def flag(self, name: str) -> bool:
        return to_bool(self.op, self[name])

    def weight(self, name: str) -> Array:
        value = self[name]
        if isinstance(value, Unknown):
            raise Unsure
        return to_array(self.op, value)

    def part(self, name: str) -> Layer:
        return Layer(self.op, self[name])

    def store(self, **values: Value) -> None:
        for name, value in values.items():
            self.op.m.heap.write(self.instance, name, value)
