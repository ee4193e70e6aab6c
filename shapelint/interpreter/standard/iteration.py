"""Functions that make, walk and fold sequences."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import reduce
from typing import Any

from shapelint.dims import minimum
from shapelint.interpreter.domain.axes import Dim, Variadic, combine
from shapelint.interpreter.domain.containers import DefaultDict, Deque, Dict, Entries, Items, List, Many, OrderedDict
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.joins import any_element, join, summarise
from shapelint.interpreter.domain.objects import Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import (
    Array,
    OpenShape,
    Range,
    ShapeTuple,
    Slice,
    Spread,
    Test,
    Unknown,
    Unsure,
    Value,
    as_dim,
)
from shapelint.interpreter.python import attributes, calls, conditions, loops, mappings, sequences, sets
from shapelint.interpreter.state import branching
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.path import PathEnded
from shapelint.interpreter.state.registry import model


def items(call: Invocation, iterable: Value) -> Items:
    if call.m.path.expecting_failure and _holds_no_items(call, iterable):
        raise PathEnded  # which leaves only the handler
    return sequences.items_of(call.m, iterable, call.node)


def _holds_no_items(call: Invocation, value: Value) -> bool:
    if isinstance(value, Instance) and not value.symbolic and all(base.node for base in value.cls.mro):
        methods = (attributes.find(call.m, value.cls.mro, name) for name in ("__iter__", "__getitem__"))
        return not value.cls.opaque and all(method is UNBOUND for method in methods)
    return isinstance(value, (int, float, Dim)) or (isinstance(value, Array) and not value.axes)


def held_items(call: Invocation, iterable: Value) -> Items:
    """The items, for a use to which their order does not matter."""
    members = sets.members(iterable.items) if isinstance(iterable, List) and iterable.kind == "set" else None
    return items(call, iterable) if members is None else members


def iterator(elements: Items) -> List:
    return List(elements, "iterator")


@model("len")
def length(call: Invocation, value: Value, /) -> Value:
    m = call.m
    if isinstance(value, ShapeTuple) and m.question_rank(value.array):
        return Dim(None)
    if isinstance(value, (Array, Unknown)):
        axes = m.settle(value if isinstance(value, Array) else value.as_array).axes
        if isinstance(value, Array):
            m.measure(value)
        if not axes and m.path.expecting_failure:
            raise PathEnded
        if not axes:
            m.report("rank-mismatch", "len() of an array with no axes", call.node, operands=[value])  # type: ignore[list-item]
            return Dim(None)
        first = axes[0]
        if isinstance(first, Variadic):
            return first.at(0, minimum=0) if len(axes) == 1 else Dim(None)
        return (
            first.value
            if m.library.staging.require_concrete(m, first, "len()", call.node, "use .shape[0]")
            else Dim(None)
        )
    if isinstance(value, Instance) and (method := attributes.special(m, value, "__len__", call.node)):
        return calls.call(m, method, (), {}, call.node)
    if isinstance(value, str):
        return len(value)
    return sequences.count_of(items(call, value)).value


@model("range")
def range_(call: Invocation, *bounds: Value) -> Value:
    if not 1 <= len(bounds) <= 3 or not all(
        call.m.library.staging.require_concrete(call.m, b, "range()", call.node) for b in bounds
    ):
        raise Unsure
    dims = [bound.as_integer if isinstance(bound, Unknown) else as_dim(bound) or Dim(None) for bound in bounds]
    start, stop, step = (*[Dim(0)] * (len(dims) == 1), *dims, Dim(1))[:3]
    return Range(start, stop, step)


@model("slice")
def slice_(call: Invocation, first: Value, /, *rest: Value) -> Value:
    return Slice(first, *rest[:2]) if rest else Slice(None, first)


@model("builtins.slice.indices")
def slice_bounds(call: Invocation, key: Value, length: Value, /) -> Value:
    span = sequences.known_slice(key) if isinstance(key, Slice) else None
    return (
        span.indices(length) if span and isinstance(length, int) and length >= 0 else (Dim(None), Dim(None), Dim(None))
    )


@model("list tuple set frozenset iter")
def collect(call: Invocation, iterable: Value = (), /) -> Value:
    kind = {"iter": "iterator", "frozenset": "set"}.get(name := call.name.removeprefix("builtins."), name)
    if kind == "tuple" and isinstance(iterable, OpenShape):
        return iterable
    elements = (held_items if kind == "set" else items)(call, iterable)
    return tuple(elements) if kind == "tuple" and isinstance(elements, tuple) else List(elements, kind)


@model("dict collections.OrderedDict")
def dict_(call: Invocation, source: Value = (), /, **named: Value) -> Dict:
    entries = mappings.merged(entries_of(call, source), Dict(dict(named.items())))
    return (Dict if call.name == "builtins.dict" else OrderedDict)(entries.known, entries.open)


def entries_of(call: Invocation, source: Value) -> Entries:
    if isinstance(source, Dict):
        return source.entries
    if isinstance(source, Instance) and attributes.special(call.m, source, "keys", call.node):
        return mappings.entries_in(source)
    rows = items(call, source)
    pairs = [sequences.known_items(row) or () for row in rows] if isinstance(rows, tuple) else [()]
    if all(len(pair) == 2 and mappings.is_key(pair[0]) for pair in pairs):
        return Entries({pair[0]: pair[1] for pair in pairs})
    return Entries({}, open=True)


@model("tqdm.tqdm tqdm.auto.tqdm tqdm.notebook.tqdm rich.progress.track")
def progress_bar(call: Invocation, iterable: Value, /, *_: Value, **__: Value) -> Value:
    return iterable


@model("tqdm.trange tqdm.auto.trange tqdm.notebook.trange")
def progress_range(call: Invocation, *bounds: Value, **_: Value) -> Value:
    return range_(call, *bounds)


@model("zip", takes_spread=True)
def zip_(call: Invocation, *iterables: Value, strict: Value = False) -> List:
    if calls.is_open(iterables, {}):
        return _transposed(call, *iterables)
    shared = [each for each in iterables if isinstance(each, List) and each.kind == "iterator"]
    if len(set(shared)) < len(shared):  # `zip(it, it)` takes items in turn
        raise Unsure
    return iterator(zipped(call, [items(call, iterable) for iterable in iterables], strict is True))


def _transposed(call: Invocation, rows: Value, *more: Value) -> List:
    """`zip(*rows)`, which gives a tuple for each field of some records."""
    summary = summarise(items(call, rows.value)) if isinstance(rows, Spread) and not more else None
    fields = sequences.known_items(summary.element) if summary else None
    if summary is None or fields is None:
        raise Unsure
    columns = tuple(List(Many(field, summary.length), "tuple") for field in fields)
    is_empty = call.m.holds(summary.length, "eq", 0)  # if that is in doubt, code that unpacks them counts on rows
    return iterator(() if is_empty else columns)


def zipped(call: Invocation, columns: list[Items], strict: bool = False) -> Items:
    counts = list(map(sequences.count_of, columns))
    shortest = min((len(column) for column in columns if isinstance(column, tuple)), default=None)
    if shortest is not None and (strict or all(call.m.holds(count, "ge", shortest) for count in counts)):
        return tuple(tuple(c[i] if isinstance(c, tuple) else any_element(c) for c in columns) for i in range(shortest))
    count = reduce(lambda a, b: combine(minimum, a, b), counts) if counts else Dim(0)
    return Many(tuple(map(any_element, columns)), call.m.simplify(count))


@model("enumerate")
def enumerate_(call: Invocation, iterable: Value, start: Value = 0) -> List:
    elements, first = items(call, iterable), as_dim(start) or Dim(None)
    if isinstance(elements, Many):
        samples = tuple((Dim(None), sample) for sample in elements.samples)
        return iterator(Many((Dim(None), elements.element), elements.length, samples))
    return iterator(tuple(((first + index).value, element) for index, element in enumerate(elements)))


@model("reversed")
def reversed_(call: Invocation, iterable: Value, /) -> List:
    elements = items(call, iterable)
    return iterator(elements if isinstance(elements, Many) else elements[::-1])


@model("sorted")
def sorted_(call: Invocation, iterable: Value, /, key: Value = None, reverse: Value = False) -> List:
    elements = held_items(call, iterable)
    ordered = in_order(call, elements, key, reverse)
    return List(summarise(elements) if ordered is None else ordered)


def in_order(call: Invocation, elements: Items, key: Value, reverse: Value) -> tuple[Value, ...] | None:
    """Some items as `sorted` gives them, if their order is known."""
    keys = elements if key is None else map_(call, key, List(elements)).items
    if isinstance(elements, Many) or isinstance(keys, Many) or not isinstance(reverse, bool):
        return None
    try:
        order = sorted(range(len(keys)), key=lambda at: _comparable(keys[at]), reverse=reverse)
    except TypeError:
        return None
    return tuple(elements[at] for at in order)


def _comparable(value: Value) -> Any:
    """A constant as it is. In place of anything else, an object that Python refuses to order."""
    if isinstance(value, tuple):
        return tuple(map(_comparable, value))
    return value if isinstance(value, (int, float, str)) else object()


@model("map")
def map_(call: Invocation, function: Value, /, *iterables: Value) -> List:
    return starmap(call, function, zip_(call, *iterables))


@model("filter itertools.filterfalse")
def filter_(call: Invocation, predicate: Value, iterable: Value, /) -> List:
    elements = List(items(call, iterable))
    answers = elements if predicate is None else map_(call, predicate, elements)
    return compress(call, elements, answers, keep=call.name == "builtins.filter")


@model("itertools.compress")
def compress(call: Invocation, data: Value, selectors: Value, *, keep: bool = True) -> List:
    elements, answers = items(call, data), items(call, selectors)
    if isinstance(elements, tuple) and isinstance(answers, tuple):
        tests = [conditions.truth(call.m, each, call.node) for each in answers]
        if all(isinstance(test, bool) for test in tests):
            return iterator(tuple(itertools.compress(elements, [test is keep for test in tests])))
    return iterator(Many(any_element(elements)))


@model("itertools.starmap")
def starmap(call: Invocation, function: Value, rows: Value, /) -> List:
    m, results = call.m, iterator(())

    def apply(row: Value) -> None:
        args = items(call, row)
        args = args if isinstance(args, tuple) else (Spread(List(args, "tuple")),)
        sequences.extend(m, results, (calls.call(m, function, args, {}, call.node),))

    loops.for_each(m, rows, apply, call.node, branching.nothing)
    return results


@model("next")
def next_(call: Invocation, source: Value, /, *default: Value) -> Value:
    if not isinstance(source, List):
        return calls.call_unknown(call.m, untracked("an item of an unknown iterator"), (source,), {}, call.node)
    if isinstance(source.items, tuple) and source.items and not source.sources:
        first, *rest = source.items
        call.m.heap.write(source, "items", tuple(rest))
        return first
    if source.items == () and default:
        return default[0]
    return reduce(join, default, any_element(items(call, source)))


@model("any all")
def any_or_all(call: Invocation, iterable: Value, /) -> Value:
    elements = items(call, iterable)
    if isinstance(elements, Many):
        return Test()
    tests = (conditions.truth(call.m, element, call.node) for element in elements)
    return conditions.any_of(tests) if call.name.endswith("any") else conditions.all_of(tests)


def fold(call: Invocation, elements: Items, step: Callable[[Value, Value], Value], start: Value) -> Value:
    total = List((start,))  # a cell that the loop can widen

    def add(element: Value) -> None:
        call.m.heap.write(total, "items", (step(any_element(total.items), element),))

    loops.for_each(call.m, List(elements), add, call.node, branching.nothing)
    return any_element(total.items)


@model("functools.reduce")
def reduce_(call: Invocation, function: Value, iterable: Value, /, *start: Value) -> Value:
    elements = sequences.chain(start, items(call, iterable))
    if isinstance(elements, Many):
        first, rest = (start[0], items(call, iterable)) if start else (any_element(elements), Many(elements.element))
    elif elements:
        first, rest = elements[0], elements[1:]
    else:
        raise Unsure
    return fold(call, rest, lambda total, each: calls.call(call.m, function, (total, each), {}, call.node), first)


@model("collections.deque")
def deque(call: Invocation, iterable: Value = (), maxlen: Value = None) -> List:
    made = Deque(None if maxlen is None else as_dim(maxlen) or Dim(None))
    sequences.extend(call.m, made, items(call, iterable))
    return made


@model("collections.defaultdict")
def defaultdict(call: Invocation, factory: Value, source: Value = (), /, **named: Value) -> Dict:
    made = DefaultDict(factory)
    made.slots["entries"] = dict_(call, source, **named).entries
    return made


@model("types.MappingProxyType")
def proxy(call: Invocation, mapping: Dict, /) -> Dict:
    return mapping
