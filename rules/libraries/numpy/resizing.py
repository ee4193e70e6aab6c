"""Growing and shrinking arrays: tiling, repeating, padding, inserting and deleting."""

from __future__ import annotations

from ... import padding
from ...modeling import (
    Array,
    Axes,
    Derived,
    Dict,
    Dim,
    Ints,
    Op,
    Shape,
    Slice,
    Unknown,
    Unsure,
    Value,
    Variadic,
    as_dim,
    contents,
    factors,
    known_items,
    methods,
    model,
    shared,
    to_array,
    to_dim,
)
from ...modeling.provenance import Made
from .common import along, computed_size, fixed_or_found, optional_size, replaced, require_under_export, same_range
from .creation import fitted
from .indexing import check_bounds, slice_length
from .reshaping import moveaxis, reordered, with_rank


def _times(op: Op, slow: Dim, fast: Dim) -> Dim:
    """An axis that runs through `fast` once for each position of `slow`."""
    return factors.merged(op.m, (slow, fast))


def _copies(op: Op, size: Dim, count: Dim, *, adjacent: bool) -> Dim:
    count = factors.counting(count)
    return size if count.size == 1 else _times(op, size, count) if adjacent else _times(op, count, size)


@model(shared("tile"), padding=padding.shapes.repeat)
def tile(op: Op, A: Array, reps: Shape) -> Array:
    op.sizes(reps)
    lead, last = op.core(with_rank(op, A, len(reps)), len(reps))
    tiled = (_copies(op, size, count, adjacent=False) for size, count in zip(last, reps, strict=True))
    return Array((*lead, *tiled), A.kind, contents=same_range(A))


@model(shared("kron"))
def kron(op: Op, a: Array, b: Array) -> Array:
    ours, theirs = (with_rank(op, each, max(a.ndim, b.ndim)).shape for each in (a, b))
    pairs = zip(ours, theirs, strict=True)
    # With a column of ones it tiles or repeats, as is done to list all pairs.
    copies = any(each.trait is Made.UNIFORM and 1 in [dim.size for dim in each.shape] for each in (a, b))
    sizes = (Dim((x * y).size) if copies or _are_powers_of_two(x, y) else _times(op, x, y) for x, y in pairs)
    return Array(tuple(sizes))


def _are_powers_of_two(a: Dim, b: Dim) -> bool:
    """Such sizes may each be several qubits, which one product groups otherwise than the next."""
    return all(isinstance(each.size, int) and each.size > 1 and each.size.bit_count() == 1 for each in (a, b))


@model(shared("repeat"), methods("repeat"), padding=padding.shapes.repeat)
def repeat(op: Op, a: Array, repeats: Value, axis: int | None = None, total_repeat_length: Value = None) -> Array:
    if op.name == "array.repeat" and a.library is None and (len(op.args) > 2 or isinstance(repeats, tuple)):
        raise Unsure  # it may be a tensor whose `repeat` tiles
    axes, position, size = along(op, a, axis)
    counts = to_array(op, repeats)
    op.broadcast_to(counts, (size,))
    items = contents.items_in(counts)
    if total_repeat_length is not None or counts.traced:
        total = fixed_or_found(op, total_repeat_length, counts, keyword="total_repeat_length")
    elif items:
        op.sizes(items)
        total = _copies(op, size, items[0], adjacent=True) if len(items) == 1 else sum(items, Dim(0))
    else:
        total = Dim(None)
    return Array(replaced(axes, position, (total,)), a.kind)


@model(shared("resize"))
def resize(op: Op, a: Array, new_shape: Axes) -> Array:
    return Array(op.sizes(new_shape), a.kind)


def _is_vague(value: Value) -> bool:
    """Whether it may be a width as well as a pair of them."""
    return as_dim(value) is None and not isinstance(value, Derived)


def _width_rows(op: Op, pad_width: Value) -> list[Shape] | None:
    """The widths before and after: one row for each axis, or one for all. None if their layout is not known."""
    op.require_static(pad_width)
    if isinstance(pad_width, Array) and pad_width.axes:
        known = contents.items_in(pad_width)
        if not known or pad_width.ndim > 2 or not isinstance(step := pad_width.shape[-1].size, int):
            return None
        return [known[start : start + step] for start in range(0, len(known), step)]
    if not _is_vague(pad_width):
        return [(to_dim(op, pad_width),)]
    items = known_items(pad_width) or ()
    rows = [known_items(item) for item in items]
    if any(row is not None for row in rows):
        return [(Dim(None),) if row is None else tuple(to_dim(op, width) for width in row) for row in rows]
    for item in items:
        op.require_static(item)
    return None if all(map(_is_vague, items)) else [tuple(to_dim(op, item) for item in items)]


def _padded(op: Op, size: Dim, widths: Shape, mode: Value) -> Dim:
    if len(widths) not in (1, 2):
        op.fail("broadcast-mismatch", f"pad takes a width before and one after each axis, but gets {len(widths)}")
    for width in widths:
        op.require(width, "ge", 0, "invalid-shape", f"cannot pad by {width}, which is negative")
        if mode in ("reflect", "symmetric", "wrap") and width.size != 0:
            require_under_export(op, size, "gt", op.greatest(width - 1, 1) if mode == "symmetric" else width)
    extra = widths[0] + widths[-1]
    return size if extra.size == 0 else op.m.simplify(size + extra)


@model(shared("pad"), padding=padding.shifts.pad)
def pad(op: Op, array: Array, pad_width: Value, mode: Value = "constant", **_: Value) -> Array:
    op.parameter = "pad_width"
    if not array.axes:
        return Array((), array.kind)
    rows = _rows_by_axis(op, array, pad_width) if isinstance(pad_width, Dict) else _width_rows(op, pad_width)
    if rows is None or (len(rows) == 1 and not array.has_rank):
        return Array(tuple(Dim(None) if isinstance(axis, Dim) else Variadic() for axis in array.axes), array.kind)
    if len(rows) == 1:
        rows *= array.ndim
    elif array.has_rank and len(rows) != array.ndim:
        op.fail("broadcast-mismatch", f"pad gets widths for {len(rows)} axes, but the shape is {array}")
    shape = op.rank(array, len(rows))
    return Array(tuple(_padded(op, size, row, mode) for size, row in zip(shape, rows, strict=True)), array.kind)


def _rows_by_axis(op: Op, a: Array, widths: Dict) -> list[Shape] | None:
    rows: list[Shape] = [(Dim(0),)] * a.ndim
    for axis, width in widths.entries.known.items():
        if not isinstance(axis, int) or not (row := _width_rows(op, width)):
            return None
        rows[op.axis(a, axis)] = row[0]
    return None if widths.entries.open else rows


@model(shared("insert"))
def insert(op: Op, arr: Array, obj: Value, values: Value, axis: int | None = None) -> Array:
    axes, position, size = along(op, arr, axis)
    places = Array((slice_length(op, size, obj),), "int") if isinstance(obj, Slice) else to_array(op, obj)
    # To an array of records a tuple is one element.
    is_plain = isinstance(values, Array | int | float) or arr.kind not in (None, "other")
    new = to_array(op, values) if is_plain else Array.of_unknown_shape()
    single = places.kind == "int" and places.has_rank and (not places.axes or op.holds(places.shape[0], "eq", 1))
    if places.kind != "int" or not places.has_rank or single is None or not new.has_rank:
        return Array(replaced(axes, position, (Dim(None),)), arr.kind)
    op.rank(places, 0, 1)
    if not op.is_jax:
        check_bounds(op, places, size, str(arr), end_included=True)
    if single:
        new = with_rank(op, new, Array(axes).ndim)
        new = new if places.axes else moveaxis(op, new, (0,), (position,))
    count = op.size(new, position) if single else places.shape[0]
    fitted(op, new, replaced(axes, position, (count,)))
    return Array(replaced(axes, position, (size + count,)), arr.kind)


@model(shared("delete"))
def delete(op: Op, arr: Array, obj: Value, axis: int | None = None, assume_unique_indices: bool = False) -> Array:
    axes, position, size = along(op, arr, axis)
    if isinstance(obj, Slice):
        gone = slice_length(op, size, obj)
    else:
        gone = Dim(None) if isinstance(obj, Unknown) else _deleted(op, arr, obj, size, assume_unique_indices)
    return Array(replaced(axes, position, (op.m.simplify(size - gone),)), arr.kind)


def _deleted(op: Op, arr: Array, obj: Value, size: Dim, distinct: bool) -> Dim:
    places = to_array(op, obj)
    if places.kind == "bool" and places.axes:
        op.same_shape((size,), places.axes, "invalid-index", f"a mask of shape {places} cannot index {arr}")
    elif places.kind == "int":
        if distinct:
            return along(op, places, None)[2]
        if not places.traced:
            check_bounds(op, places, size, str(arr), clamps=False)
            if not places.axes:
                return Dim(1)
            if (known := contents.ints_in(places)) and isinstance(size.size, int):
                return Dim(len({place % size.size for place in known if -size.size <= place < size.size}))
    return op.data_size("pass integer indices and assume_unique_indices=True", places)


@model(shared("trim_zeros"))
def trim_zeros(op: Op, filt: Value, trim: Value = "fb", axis: Ints | None = None) -> Value:
    if not isinstance(filt, Array):
        raise Unsure  # NumPy keeps a list a list
    shape = to_array(op, filt).shape
    trimmed = range(len(shape)) if axis is None or not shape else op.axes(shape, axis)
    return reordered(filt, tuple(computed_size(op) if i in trimmed else size for i, size in enumerate(shape)))


@model(shared("packbits"))
def packbits(op: Op, a: Array, axis: int | None = None, bitorder: Value = "big") -> Array:
    if not a.axes:
        raise Unsure
    axes, position, size = along(op, a, axis)
    return Array(replaced(axes, position, ((size + 7) // 8,)), "int")


@model(shared("unpackbits"))
def unpackbits(op: Op, a: Array, axis: int | None = None, count: Value = None, bitorder: Value = "big") -> Array:
    axes, position, size = along(op, a, axis)
    bits = optional_size(op, count) or size * 8
    if count is not None and not op.holds(bits, "ge", 0):
        bits = size * 8 + bits if op.holds(bits, "lt", 0) else Dim(None)
    return Array(replaced(axes, position, (bits,)), "int")
