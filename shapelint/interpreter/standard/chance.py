"""The `random` module."""

from __future__ import annotations

from shapelint.dims import Kind
from shapelint.interpreter.axes import Dim, fresh
from shapelint.interpreter.escapes import update
from shapelint.interpreter.joins import any_element, summarise
from shapelint.interpreter.machine import Invocation
from shapelint.interpreter.standard.iteration import items
from shapelint.interpreter.standard.registry import models
from shapelint.interpreter.values import List, Many, Scalar, Value, as_dim


@models("random.random random.uniform random.gauss random.normalvariate random.expovariate")
def real(call: Invocation, *_: Value, **__: Value) -> Value:
    return Scalar("float", from_data=True)


@models("random.randint random.randrange")
def integer(call: Invocation, *_: Value) -> Value:
    return fresh(Kind.DATA, minimum=None)


@models("random.choice")
def choice(call: Invocation, seq: Value) -> Value:
    return any_element(items(call, seq))


@models("random.sample")
def sample(call: Invocation, population: Value, k: Value) -> List:
    return List(Many(choice(call, population), as_dim(k) or Dim(None)))


@models("random.choices")
def choices(call: Invocation, population: Value, weights: Value = None, *, k: Value = 1) -> List:
    return sample(call, population, k)


@models("random.shuffle")
def shuffle(call: Invocation, x: Value) -> None:
    if isinstance(x, List):
        update(call.m, x, "items", summarise(x.items))
