"""NumPy's models under the names of a library that copies its interface."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from shapelint.interpreter.machine import Invocation
from shapelint.interpreter.objects import Native
from shapelint.interpreter.values import Unsure, Value

from .registry import constant


def borrow(namespace: str, names: str, *, source: str = "numpy", ignoring: Collection[str] = ()) -> None:
    """Register some names, each `name` or `name=original`. `ignoring` lists keywords that bear on no shape."""
    for entry in names.split():
        name, _, original = entry.partition("=")
        run = partial(_run, source, original or name, ignoring)
        constant(Native(run), f"{namespace}.{name}")


def _run(source: str, name: str, ignoring: Collection[str], call: Invocation) -> Value:
    model = call.m.library.lookup(f"{source}.{name}")
    if not isinstance(model, Native):
        raise Unsure
    kwargs = {keyword: value for keyword, value in call.kwargs.items() if keyword not in ignoring}
    # The name tells a model which member of its family is meant, and whose arrays to return.
    return model.run(Invocation(call.m, call.node, f"{call.name.rpartition('.')[0]}.{name}", call.args, kwargs))
