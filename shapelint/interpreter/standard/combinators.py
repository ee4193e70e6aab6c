"""`itertools`."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from functools import reduce

from shapelint.interpreter.domain.axes import Dim, product
from shapelint.interpreter.domain.containers import MAX_ITEMS, Items, List, Many
from shapelint.interpreter.domain.joins import any_element, summarise
from shapelint.interpreter.domain.objects import External
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Unknown, Unsure, Value, as_dim
from shapelint.interpreter.python import calls, sequences
from shapelint.interpreter.standard.iteration import items, iterator, slice_
from shapelint.interpreter.state.escapes import escape
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import model

_SELECTIONS: dict[str, Callable[[int, int], int]] = {
    "combinations": math.comb,
    "combinations_with_replacement": lambda total, r: math.comb(max(total + r - 1, 0), r),
    "permutations": math.perm,
}


@model("itertools.chain")
def chain(call: Invocation, *iterables: Value) -> List:
    empty: Items = ()
    return iterator(reduce(sequences.chain, (items(call, iterable) for iterable in iterables), empty))


@model("itertools.pairwise")
def pairwise(call: Invocation, iterable: Value, /) -> List:
    elements = items(call, iterable)
    if isinstance(elements, tuple):
        return iterator(tuple(itertools.pairwise(elements)))
    return iterator(Many((any_element(elements), any_element(elements)), elements.length - 1))


@model("itertools.product")
def cartesian_product(call: Invocation, *iterables: Value, repeat: Value = 1) -> List:
    if not isinstance(repeat, int) or not 0 <= repeat <= 16:
        raise Unsure
    columns = [items(call, iterable) for iterable in iterables] * repeat
    listed = [column for column in columns if isinstance(column, tuple)]
    if len(listed) == len(columns) and math.prod(map(len, listed)) <= MAX_ITEMS:
        return iterator(tuple(itertools.product(*listed)))
    return iterator(Many(tuple(map(any_element, columns)), product(map(sequences.count_of, columns))))


@model("itertools.combinations itertools.combinations_with_replacement itertools.permutations")
def selections(call: Invocation, iterable: Value, r: Value = None) -> List:
    elements = items(call, iterable)
    r = sequences.count_of(elements).value if r is None else r
    if not isinstance(r, int) or not 0 <= r <= 8:
        raise Unsure
    name, total = call.name.partition(".")[2], sequences.count_of(elements).size
    count = _SELECTIONS[name](total, r) if isinstance(total, int) else None
    if isinstance(elements, tuple) and count is not None and count <= MAX_ITEMS:
        return iterator(tuple(getattr(itertools, name)(elements, r)))
    return iterator(Many(tuple(any_element(elements) for _ in range(r)), Dim(count)))


@model("itertools.islice")
def islice(call: Invocation, iterable: Value, /, *bounds: Value) -> List:
    elements = items(call, iterable)
    if isinstance(elements, Many) or not bounds:
        return iterator(Many(any_element(elements)))
    return iterator(items(call, sequences.index(call.m, elements, slice_(call, *bounds), call.node)))


@model("itertools.count")
def count(call: Invocation, start: Value = 0, step: Value = 1) -> List:
    return iterator(Many(Dim(None) if as_dim(start) and as_dim(step) else Unknown(untracked("a count"))))


@model("itertools.chain.from_iterable")
def flattened(call: Invocation, iterables: Value, /) -> List:
    parts = items(call, iterables)
    if isinstance(parts, tuple):
        return chain(call, *parts)
    return iterator(sequences.repeat(summarise(items(call, any_element(parts))), parts.length))


@model("itertools.repeat")
def repeat(call: Invocation, element: Value, times: Value = None) -> List:
    return iterator(sequences.repeat((element,), as_dim(times) or Dim(None)))


@model("itertools.cycle")
def cycle(call: Invocation, iterable: Value, /) -> List:
    return iterator(Many(any_element(items(call, iterable))))


@model("itertools.takewhile itertools.dropwhile")
def some_of(call: Invocation, predicate: Value, iterable: Value, /) -> List:
    escape(call.m, [predicate], containers=False)
    return cycle(call, iterable)


@model("itertools.accumulate")
def accumulate(call: Invocation, iterable: Value, func: Value = None, *, initial: Value = None) -> List:
    elements = items(call, iterable)
    if isinstance(elements, Many) or isinstance(initial, Unknown):
        raise Unsure
    step = External("operator.add") if func is None else func
    totals: list[Value] = [] if initial is None else [initial]
    for each in elements:
        totals.append(calls.call(call.m, step, (totals[-1], each), {}, call.node) if totals else each)
    return iterator(tuple(totals))


@model("itertools.zip_longest")
def zip_longest(call: Invocation, *iterables: Value, fillvalue: Value = None) -> List:
    if len({id(each) for each in iterables}) < len(iterables):  # one iterator gives its items in turn
        raise Unsure
    return iterator(tuple(itertools.zip_longest(*(_listed(call, each) for each in iterables), fillvalue=fillvalue)))


@model("itertools.batched")
def batched(call: Invocation, iterable: Value, n: Value) -> List:
    if not isinstance(n, int) or n < 1:
        raise Unsure
    elements = _listed(call, iterable)
    return iterator(tuple(elements[start : start + n] for start in range(0, len(elements), n)))


def _listed(call: Invocation, iterable: Value) -> tuple[Value, ...]:
    elements = items(call, iterable)
    if isinstance(elements, Many):
        raise Unsure
    return elements
