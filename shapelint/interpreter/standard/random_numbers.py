"""The `random` module."""

from __future__ import annotations

from shapelint.dims import Kind
from shapelint.interpreter.domain.axes import Dim, fresh
from shapelint.interpreter.domain.containers import List, Many
from shapelint.interpreter.domain.joins import any_element, summarise
from shapelint.interpreter.domain.values import Scalar, Value, as_dim
from shapelint.interpreter.standard.iteration import items
from shapelint.interpreter.state.escapes import update
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import model


@model("random.random random.uniform random.gauss random.normalvariate random.expovariate")
def real(call: Invocation, *_: Value, **__: Value) -> Value:
    return Scalar("float", from_data=True)


@model("random.randint random.randrange")
def integer(call: Invocation, *_: Value) -> Value:
    return fresh(Kind.DATA, minimum=None)


@model("random.choice")
def choice(call: Invocation, seq: Value) -> Value:
    return any_element(items(call, seq))


@model("random.sample")
def sample(call: Invocation, population: Value, k: Value) -> List:
    return List(Many(choice(call, population), as_dim(k) or Dim(None)))


@model("random.choices")
def choices(call: Invocation, population: Value, weights: Value = None, *, k: Value = 1) -> List:
    return sample(call, population, k)


@model("random.shuffle")
def shuffle(call: Invocation, x: Value) -> None:
    if isinstance(x, List):
        update(call.m, x, "items", summarise(x.items))
