"""Pools of threads and processes, whose work is done where it is handed over."""

from __future__ import annotations

from shapelint.interpreter.domain.containers import List
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.objects import Class, Instance
from shapelint.interpreter.domain.values import Value
from shapelint.interpreter.standard.iteration import map_, starmap
from shapelint.interpreter.state.escapes import escape
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import model

_POOL = Class("multiprocessing.pool.Workers", frozen=True)
_EXECUTOR = Class("concurrent.futures.Workers", frozen=True)
share((_POOL, _EXECUTOR))


@model("multiprocessing.Pool multiprocessing.pool.Pool multiprocessing.pool.ThreadPool multiprocessing.dummy.Pool")
@model("concurrent.futures.ThreadPoolExecutor concurrent.futures.ProcessPoolExecutor")
def pool(call: Invocation, *args: Value, **kwargs: Value) -> Value:
    escape(call.m, (*args, *kwargs.values()))  # an initializer is run
    return Instance(_EXECUTOR if call.name.endswith("Executor") else _POOL)


@model(f"{_POOL.name}.__enter__ {_EXECUTOR.name}.__enter__")
def enter(call: Invocation, workers: Instance) -> Value:
    return workers


@model(f"{_POOL.name}.__exit__ {_EXECUTOR.name}.__exit__")
def leave(call: Invocation, workers: Instance, *_: Value) -> None:
    return None


def _released(call: Invocation, results: Value) -> Value:
    """Another process changes only its own copy of an object, so we cannot tell what has changed."""
    escape(call.m, call.args[1:2], containers=False)
    return results


@model(f"{_POOL.name}.map {_POOL.name}.imap {_POOL.name}.starmap")
def pool_map(call: Invocation, workers: Instance, func: Value, iterable: Value, chunksize: Value = None) -> Value:
    results = (starmap if call.name.endswith("starmap") else map_)(call, func, iterable)
    return _released(call, results if call.name.endswith("imap") else List(results.items))


@model(f"{_EXECUTOR.name}.map")
def executor_map(call: Invocation, workers: Instance, function: Value, /, *iterables: Value, **_: Value) -> Value:
    return _released(call, map_(call, function, *iterables))
