"""The methods of sets."""

from __future__ import annotations

from functools import reduce

from shapelint.interpreter.domain.containers import List, Many
from shapelint.interpreter.domain.joins import any_element, summarise
from shapelint.interpreter.domain.values import Value
from shapelint.interpreter.python import sets
from shapelint.interpreter.standard.iteration import held_items
from shapelint.interpreter.state.escapes import update
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import model


def _operator_as_methods(operator: str, making: str, changing: str) -> None:
    @model(f"builtins.set.{making}")
    def make(call: Invocation, source: List, /, *others: Value) -> List:
        operands = (held_items(call, other) for other in others)
        return List(reduce(lambda a, b: sets.combined(operator, a, b), operands, source.items), "set")

    @model(f"builtins.set.{changing}")
    def change(call: Invocation, target: List, /, *others: Value) -> None:
        update(call.m, target, "items", make(call, target, *others).items)


_operator_as_methods("or", "union", "update")
_operator_as_methods("and", "intersection", "intersection_update")
_operator_as_methods("sub", "difference", "difference_update")
_operator_as_methods("xor", "symmetric_difference", "symmetric_difference_update")


@model("builtins.set.add")
def add(call: Invocation, target: List, member: Value, /) -> None:
    update(call.m, target, "items", sets.combined("or", target.items, (member,)))


@model("builtins.set.discard builtins.set.remove")
def discard(call: Invocation, target: List, member: Value, /) -> None:
    update(call.m, target, "items", sets.combined("sub", target.items, (member,)))


@model("builtins.set.pop")
def pop(call: Invocation, target: List, /) -> Value:
    held = sets.in_order(target.items)
    is_last = isinstance(held, tuple) and len(held) == 1
    update(call.m, target, "items", () if is_last else Many(summarise(held).element))
    return any_element(held)


@model("builtins.set.issubset")
def issubset(call: Invocation, source: List, other: Value, /) -> Value:
    return sets.compare(source.items, "le", held_items(call, other))


@model("builtins.set.issuperset")
def issuperset(call: Invocation, source: List, other: Value, /) -> Value:
    return sets.compare(source.items, "ge", held_items(call, other))


@model("builtins.set.isdisjoint builtins.keys.isdisjoint")
def isdisjoint(call: Invocation, source: List, other: Value, /) -> Value:
    return sets.compare(sets.combined("and", source.items, held_items(call, other)), "eq", ())
