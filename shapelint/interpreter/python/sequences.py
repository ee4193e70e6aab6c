"""Tuples, lists, ranges and shapes: iterating, unpacking, indexing and joining them."""

from __future__ import annotations

from collections.abc import Sequence

from shapelint.dims import Kind, Poly, maximum, minimum
from shapelint.interpreter.domain import enums
from shapelint.interpreter.domain.axes import Axes, Count, Dim, Variadic, combine, fresh, peel, show, variadic_at
from shapelint.interpreter.domain.axes import chain as chain_axes
from shapelint.interpreter.domain.containers import MAX_ITEMS, Deque, Dict, Items, List, Many
from shapelint.interpreter.domain.joins import any_element, join, summarise
from shapelint.interpreter.domain.objects import Class, Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import (
    Array,
    Contents,
    OpenShape,
    Range,
    Scalar,
    ShapeTuple,
    Slice,
    Unknown,
    Value,
    as_dim,
    shape_value,
)
from shapelint.interpreter.python import attributes, calls, sets
from shapelint.interpreter.state.escapes import forget, update
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir

MAX_NESTED_ITEMS = 10_000
MAX_LISTED = 32  # a longer range or array is iterated in summary


def as_tuple(values: Sequence[Value]) -> Value:
    """A tuple, unless it nests too much to walk, as `t = (t, t)` soon does."""
    nested, count = [values], 0
    for inner in nested:
        count += len(inner)
        nested += [value for value in inner if isinstance(value, tuple)]
        if count > MAX_NESTED_ITEMS and inner is not values:
            return Unknown(untracked("a very large tuple"))
    return tuple(values)


def known_items(value: Value) -> tuple[Value, ...] | None:
    """The items of a tuple, list or named tuple, if each is known."""
    if isinstance(value, tuple):
        return value
    if isinstance(value, List):
        return value.items if isinstance(value.items, tuple) and value.kind != "set" else None
    if isinstance(value, Instance) and value.cls.record == "namedtuple":
        return tuple(value.slots.get(name, Unknown(untracked("a field that was not set"))) for name in value.cls.fields)
    return None


def items_of(m: Machine, value: Value, node: ir.Node) -> Items:
    """What iterating over a value gives."""
    if isinstance(value, List):
        items = sets.in_order(value.items) if value.kind == "set" else value.items
        if value.kind == "iterator":  # it may not be read to its end
            m.heap.write(value, "items", Many(summarise(items).element))
        return items
    if isinstance(value, Instance) and value.cls.record == "namedtuple":
        return tuple(attributes.get(m, value, name, node) for name in value.cls.fields)
    if isinstance(value, tuple):
        return value
    if isinstance(value, Range):
        return _range_items(m, value)
    if isinstance(value, Class) and enums.is_enum(value):
        return enums.members(value)
    if isinstance(value, Dict):
        return (
            Many(Unknown(untracked("a key of an unknown dict"))) if value.entries.open else tuple(value.entries.known)
        )
    if isinstance(value, Array):
        return _rows(m, value, node)
    if isinstance(value, str):
        return tuple(value) if len(value) <= MAX_LISTED else Many(Scalar("str"), Dim(len(value)))
    if isinstance(value, OpenShape):
        settled = shape_value(m.settle_axes(value.axes))
        return settled if isinstance(settled, tuple) else Many(Dim(None), rank_of(value.axes))
    if isinstance(value, Instance) and (method := attributes.special(m, value, "__iter__", node)):
        iterator = calls.call(m, method, (), {}, node)
        if isinstance(iterator, List):
            return items_of(m, iterator, node)
    return Many(value.part() if isinstance(value, Unknown) else Unknown(untracked("an item of an unknown iterable")))


def range_length(m: Machine, span: Range) -> Dim:
    forward = m.holds(span.step, "gt", 0)
    if forward is None:
        return Dim(None)
    distance, step = (span.stop - span.start, span.step) if forward else (span.start - span.stop, -span.step)
    count = (distance + step - 1) // step
    # Code that loops over `range(n)` is written for an `n` that is not negative.
    return m.simplify(count if isinstance(count.size, Poly) else combine(maximum, count, 0))


def _range_items(m: Machine, span: Range) -> Items:
    count = range_length(m, span)
    if isinstance(count.size, int) and count.size <= MAX_LISTED:
        return tuple((span.start + span.step * index).value for index in range(count.size))
    return Many(Dim(None), count)


def counter(m: Machine, span: Range) -> Dim:
    """Some one value of a range."""
    index = fresh(Kind.COUNTER)
    m.assume(index, "lt", range_length(m, span))
    return span.start + span.step * index


def _rows(m: Machine, array: Array, node: ir.Node) -> Items:
    if not array.axes or isinstance(array.axes[0], Variadic):
        return Many(Unknown(untracked("a row of an array of unknown rank")))
    count = array.axes[0]
    m.library.staging.require_concrete(m, count, "iterating over an array", node)
    if array.kind == "other" and len(array.axes) == 1:
        return Many(Unknown(untracked("an element of any type")), count)
    row = array.copy(array.axes[1:])
    row.contents = row.padding = None
    if row.axes:  # a row is a view
        row.contents = Contents.overlapping(array)
    if isinstance(count.size, int) and count.size <= MAX_LISTED:
        if not row.axes and array.contents and array.contents.items:
            return tuple(get_item(m, array, index, node) for index in range(count.size))
        return (row,) * count.size
    return Many(row, count)


def get_item(m: Machine, array: Array, index: Value, node: ir.Node) -> Value:
    return calls.call_member(m, array, "__getitem__", (index,), node)


def rank_of(axes: Axes) -> Dim:
    position = variadic_at(axes)
    variadic = None if position is None else axes[position]
    return variadic.length + (len(axes) - 1) if isinstance(variadic, Variadic) else Dim(len(axes))


def count_of(items: Items) -> Dim:
    return items.length if isinstance(items, Many) else Dim(len(items))


def unpack(m: Machine, value: Value, count: int, star: int | None, node: ir.Node) -> Sequence[Value]:
    """The values for `count` targets, of which the one at `star` takes the rest."""
    fixed = count - (star is not None)
    if isinstance(value, OpenShape):
        m.assume(rank_of(value.axes), "eq" if star is None else "ge", fixed)
        if star is not None:
            after = count - star - 1
            rest = _slice_shape(value.axes, star, -after or None)
            ends = [_axis_of(m, value.axes, index) for index in (*range(star), *range(-after, 0))]
            return [*ends[:star], rest, *ends[star:]]
    if isinstance(value, Unknown) and value.traced and star is None:
        return [Unknown(value.reason, traced=True) for _ in range(count)]
    items = items_of(m, value, node)
    length = count_of(items)
    if m.holds(length, "eq" if star is None else "ge", fixed) is False:
        _report_unpacking(m, value, fixed, node)
        return [Unknown(untracked("unpacking failed")) for _ in range(count)]
    if isinstance(items, Many):
        return [List(Many(items.element, length - fixed)) if i == star else any_element(items) for i in range(count)]
    if star is None:
        return items
    end = len(items) - (count - star - 1)
    return [*items[:star], List(items[star:end]), *items[end:]]


def _report_unpacking(m: Machine, value: Value, count: int, node: ir.Node) -> None:
    if isinstance(value, (ShapeTuple, OpenShape)):
        shape = show(value if isinstance(value, tuple) else value.axes)
        operands = [value.array] if isinstance(value, ShapeTuple) else []
        m.report("rank-mismatch", f"cannot unpack the shape {shape} into {count} sizes", node, operands=operands)
    elif isinstance(value, Array):
        label = f"the first axis has size {value.axes[0]}"
        m.report("rank-mismatch", f"cannot unpack {value} into {count} rows", node, label=label, operands=[value])
    elif isinstance(value, Instance) and value.cls.node is None and not value.cls.record:  # a library's kind of array
        length = count_of(items_of(m, value, node))
        m.report("rank-mismatch", f"cannot unpack {length} rows into {count} names", node)
    elif items := known_items(value):
        arrays = [each for each in items if isinstance(each, Array)]
        if all(isinstance(each, (Count, Dim)) for each in items):
            m.report("rank-mismatch", f"cannot unpack {len(items)} sizes into {count} names", node)
        elif len(arrays) == len(items) and arrays[0].origin and len({each.origin for each in arrays}) == 1:
            # One call made them all, as one for each axis or for each section.
            m.report(
                "rank-mismatch", f"cannot unpack {len(items)} arrays into {count} names", node, operands=arrays[:1]
            )


def index(m: Machine, sequence: Value, key: Value, node: ir.Node) -> Value:
    """`sequence[key]` for a tuple, list, str, range or shape."""
    if isinstance(sequence, OpenShape):
        sequence = shape_value(m.settle_axes(sequence.axes))
    if isinstance(key, Slice):
        return _slice(m, sequence, key, node)
    position = as_dim(key)
    m.library.staging.require_concrete(m, key, "indexing a Python sequence", node)
    at = position.size if position and isinstance(position.size, int) else None
    if isinstance(sequence, OpenShape):
        if at is not None:
            return _axis_of(m, sequence.axes, at)
        return Dim(None) if position else Unknown(untracked("unknown index"))
    items = sequence.items if isinstance(sequence, List) else items_of(m, sequence, node)
    if at is None or isinstance(items, Many):
        small = isinstance(items, Many) or len(items) <= MAX_ITEMS
        return (
            any_element(items) if position and small else Unknown.among(untracked("unknown index"), List(items).held())
        )
    if -len(items) <= at < len(items):
        return items[at]
    if isinstance(sequence, ShapeTuple):
        m.report("rank-mismatch", f"the shape {show(sequence)} has no axis {at}", node, operands=[sequence.array])
    return Unknown(untracked("index out of range"))


def _axis_of(m: Machine, axes: Axes, at: int) -> Value:
    position = variadic_at(axes) or 0
    before, variadic, after = axes[:position], axes[position], axes[position + 1 :]
    near, far = (before, after) if at >= 0 else (after, before)
    if -len(near) <= at < len(near):
        dim = near[at]
        return dim.value if isinstance(dim, Dim) else Dim(None)
    if far or not isinstance(variadic, Variadic):
        return Dim(None)
    return variadic.at(at - len(near) if at >= 0 else at + len(near))


def _slice(m: Machine, sequence: Value, key: Slice, node: ir.Node) -> Value:
    parts = [as_dim(part) for part in (key.start, key.stop, key.step)]
    for bound in (key.start, key.stop, key.step):
        m.library.staging.require_concrete(m, bound, "slicing a Python sequence", node)
    start, stop, step = (part.size if part and isinstance(part.size, int) else None for part in parts)
    given = sum(part is not None for part in (key.start, key.stop, key.step))
    known = given == sum(part is not None for part in (start, stop, step)) and step != 0
    if isinstance(sequence, OpenShape):
        return _slice_shape(sequence.axes, start, stop) if known and step is None else OpenShape((Variadic(),))
    if isinstance(sequence, str):
        return sequence[start:stop:step] if known else Scalar("str")
    items = sequence.items if isinstance(sequence, List) else items_of(m, sequence, node)
    if known and isinstance(items, tuple):
        return like(sequence, items[start:stop:step])
    many = summarise(items)
    count = many.length.size
    length = Dim(len(range(count)[start:stop:step])) if known and isinstance(count, int) and count < 2**62 else None
    return like(sequence, Many(many.element, length))


def _slice_shape(axes: Axes, start: int | None, stop: int | None) -> Value:
    position = variadic_at(axes) or 0
    after = len(axes) - position - 1
    if all(bound is None or -after <= bound <= position for bound in (start, stop)):
        crosses_back = start is not None and start < 0 and stop is not None and stop >= 0
        if not crosses_back:
            return shape_value(axes[start:stop])
    if (start or 0) >= 0 and (stop is None or stop < 0) and (parts := peel(axes, start or 0, -(stop or 0))):
        return shape_value(parts[1])
    return OpenShape((Variadic(),))


def like(model: Value, items: Items) -> Value:
    """A sequence of the same type as `model`."""
    if isinstance(model, ShapeTuple) and isinstance(items, tuple):
        return ShapeTuple.of(model.array, items)
    if isinstance(model, List) and model.kind != "tuple":
        return List(items, model.kind)
    return List(items, "tuple") if isinstance(items, Many) else tuple(items)


def chain(a: Items, b: Items) -> Items:
    if isinstance(a, tuple) and isinstance(b, tuple) and len(a) + len(b) <= MAX_ITEMS:
        return a + b
    x, y = summarise(a), summarise(b)
    return Many(join(x.element, y.element), x.length + y.length)


def chain_shapes(parts: Sequence[Value]) -> Value:
    """Join shapes of which some have no known rank."""
    axes: list[Dim | Variadic] = []
    for part in parts:
        if isinstance(part, OpenShape):
            axes += part.axes
        elif (items := known_items(part)) is not None and all(isinstance(i, (int, Dim, Unknown)) for i in items):
            axes += [as_dim(item) or Dim(None) for item in items]
        else:
            return Unknown(untracked("a sequence of unknown length"))
    return shape_value(chain_axes(tuple(axes)))


def repeat(items: Items, count: Dim) -> Items:
    if isinstance(items, tuple) and isinstance(count.size, int) and len(items) * count.size <= MAX_ITEMS:
        return items * max(0, min(count.size, MAX_ITEMS))
    many = summarise(items)
    if isinstance(count.size, Poly) and any(factor < 0 for _, factor in count.size.terms):  # as in padding to a length
        count = combine(maximum, count, 0)
    return Many(many.element, many.length * count)


def extend(m: Machine, target: List, items: Items) -> None:
    update(m, target, "items", bounded(m, target, chain(target.items, items)))


def bounded(m: Machine, target: List, items: Items) -> Items:
    """What a deque with a greatest length keeps of some items."""
    if not isinstance(target, Deque) or target.limit is None:
        return items
    if isinstance(items, tuple) and isinstance(target.limit.size, int):
        return items[max(0, len(items) - target.limit.size) :]
    return Many(summarise(items).element, m.simplify(combine(minimum, count_of(items), target.limit)))


def set_item(m: Machine, target: List, key: Value, value: Value, node: ir.Node) -> None:
    items, position = target.items, as_dim(key)
    if isinstance(key, Slice) and isinstance(items, tuple) and (span := known_slice(key)) and span.step is None:
        start, stop, _ = span.indices(len(items))
        update(m, target, "items", chain(chain(items[:start], items_of(m, value, node)), items[max(start, stop) :]))
    elif position is None:
        forget(m, target)
    elif isinstance(items, Many):
        update(m, target, "items", Many(join(items.element, value), items.length))
    elif isinstance(position.size, int) and -len(items) <= position.size < len(items):
        changed = list(items)
        changed[position.size] = value
        update(m, target, "items", tuple(changed))
    else:
        update(m, target, "items", Many(join(summarise(items).element, value), Dim(len(items))))


def delete_item(m: Machine, target: List, key: Value) -> None:
    items = target.items
    span = known_slice(key) if isinstance(key, Slice) else slice(key, key + 1 or None) if isinstance(key, int) else None
    if isinstance(items, tuple) and span:
        kept = list(items)
        del kept[span]
        update(m, target, "items", tuple(kept))
    else:
        update(m, target, "items", Many(summarise(items).element))


def known_slice(key: Slice) -> slice | None:
    parts = (key.start, key.stop, key.step)
    return slice(*parts) if key.step != 0 and all(part is None or isinstance(part, int) for part in parts) else None
