"""Putting arrays together and taking them apart."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from ... import padding
from ...modeling import (
    MASKED,
    MAX_ITEMS,
    MAX_RANK,
    Array,
    Dim,
    List,
    Many,
    Op,
    Slice,
    Unknown,
    Unsure,
    Value,
    any_element,
    as_dim,
    contents,
    factors,
    in_numpy,
    known_items,
    model,
    promote,
    shared,
    to_array,
    to_int,
    to_items,
)
from .common import replaced, require_under_export, resized, with_new_axis, without_axis
from .indexing import slice_length
from .reshaping import at_least, quotient, ravel, with_rank


def pieces(op: Op, sequence: Value) -> tuple[list[Array], Dim | None]:
    """The arrays in a sequence. If they are known only in summary: one that stands for each, and their number."""
    items = to_items(op, sequence)
    if isinstance(items, Many):
        return [to_array(op, any_element(items))], items.length
    if not items:
        raise Unsure
    return [to_array(op, item) for item in items], None


def joined(op: Op, arrays: list[Array], axis: int, repeats: Dim | None = None) -> Array:
    """Concatenate arrays, or `repeats` of one."""
    reference = next((a for a in arrays if a.has_rank), None) or next((a for a in arrays if not a.is_blank), None)
    if reference is None:
        raise Unsure
    if not reference.axes:
        if reference.kind in (None, "other"):
            raise Unsure  # an element of an array of objects may be a list
        op.fail("concat-mismatch", "cannot concatenate arrays that have no axes", help="use stack")
    position = op.axis(reference, axis)
    common, total = replaced(reference.axes, position, (Dim(None),)), Dim(0)
    sizes: list[Dim] = []
    for a in arrays:
        message = f"cannot concatenate {reference} and {a} along axis {axis}"
        if a.has_rank and reference.has_rank and a.ndim != reference.ndim:
            op.fail("concat-mismatch", message, label="their ranks differ")
        try:
            size = op.size(a, axis)
        except Unsure:
            total = Dim(None)
            continue
        common = op.same_shape(common, resized(op, a.axes, axis, Dim(None)), "concat-mismatch", message)
        total += size
        sizes.append(size)
    total = op.m.simplify(total if repeats is None else total * repeats)
    if total.size and sizes[0].size != 1 and len(set(map(factors.origin_of, sizes))) == 1:
        total = factors.merged(op.m, (factors.counting(repeats or Dim(len(sizes))), sizes[0]), total)
    result = Array(replaced(common, position, (total,)), promote(*{a.kind for a in arrays}))
    known = [contents.items_in(a) or () for a in arrays]
    if repeats is None and position == 0 and all(known):
        result.contents = contents.of_items(sum(known, ()))
    return result


@model(shared("concatenate concat"), padding=padding.shifts.join)
def concatenate(op: Op, arrays: Value, axis: int | None = 0, out: Value = None) -> Array:
    parts, repeats = pieces(op, arrays)
    return joined(op, parts if axis is not None else [ravel(op, part) for part in parts], axis or 0, repeats)


@model(shared("append"), padding=padding.shifts.join)
def append(op: Op, arr: Array, values: Array, axis: int | None = None) -> Array:
    return concatenate(op, (arr, values), axis)


@model(shared("stack"), padding=padding.shifts.join)
def stack(op: Op, arrays: Value, axis: int = 0, out: Value = None) -> Array:
    parts, repeats = pieces(op, arrays)
    common = parts[0].axes
    for part in parts[1:]:
        common = op.same_shape(common, part.axes, "concat-mismatch", "cannot stack {0} and {1}")
    count = Dim(len(parts)) if repeats is None else factors.counting(repeats)
    return Array(with_new_axis(op, common, axis, count), promote(*{part.kind for part in parts}))


def _as_column(op: Op, a: Array) -> Array:
    return Array((*at_least(op, a, 1).axes, op.unit()), a.kind) if a.ndim < 2 else a


def _promoted(op: Op, tup: Value, promote_rank: Callable[[Array], Array]) -> tuple[list[Array], Dim | None]:
    parts, repeats = pieces(op, tup)
    return [promote_rank(part) if part.has_rank else Array.of_unknown_shape() for part in parts], repeats


@model(shared("vstack"), in_numpy("row_stack"), padding=padding.shifts.join)
def vstack(op: Op, tup: Value) -> Array:
    parts, repeats = _promoted(op, tup, lambda part: at_least(op, part, 2))
    return joined(op, parts, 0, repeats)


@model(shared("dstack"), padding=padding.shifts.join)
def dstack(op: Op, tup: Value) -> Array:
    parts, repeats = _promoted(op, tup, lambda part: at_least(op, part, 3))
    return joined(op, parts, 2, repeats)


@model(shared("hstack"), padding=padding.shifts.join)
def hstack(op: Op, tup: Value) -> Array:
    parts, repeats = _promoted(op, tup, lambda part: at_least(op, part, 1))
    return joined(op, parts, 0 if any(len(part.axes) == 1 and part.has_rank for part in parts) else 1, repeats)


@model(shared("column_stack"))
def column_stack(op: Op, tup: Value) -> Array:
    parts, repeats = _promoted(op, tup, lambda part: _as_column(op, part))
    return joined(op, parts, 1, repeats)


@model(shared("block"))
def block(op: Op, arrays: Value) -> Array:
    depth, first = 0, arrays
    while isinstance(first, List) and depth < MAX_RANK:
        depth, first = depth + 1, _blocks(first)[0]
    nested = _leaves(op, arrays, depth)
    rank = max(depth, *(a.ndim for a in op.operands))

    def assemble(part: Value, axis: int) -> Array:
        if isinstance(part, Array):
            return with_rank(op, part, rank)
        assert isinstance(part, tuple)
        return joined(op, [assemble(each, axis + 1) for each in part], axis)

    return assemble(nested, -depth)


def _blocks(value: Value) -> tuple[Value, ...]:
    items = known_items(value) if isinstance(value, List) and value.kind == "list" else None
    if not items:
        raise Unsure
    return items


def _leaves(op: Op, value: Value, depth: int) -> Value:
    """Lists that are nested to one depth, as tuples of arrays."""
    if depth:
        return tuple(_leaves(op, item, depth - 1) for item in _blocks(value))
    if isinstance(value, List | tuple):
        raise Unsure
    return to_array(op, value)


@model(shared("split array_split"), padding=padding.shapes.repeat)
def split(op: Op, ary: Array, indices_or_sections: Value, axis: int = 0) -> Value:
    op.require_static(indices_or_sections)
    if ary.is_blank and isinstance(indices_or_sections, int) and 0 < indices_or_sections <= MAX_ITEMS:
        return List(tuple(Array.of_unknown_shape(ary.reason, ary.kind) for _ in range(indices_or_sections)))
    position, size = op.axis(ary, axis), op.size(ary, axis)
    ary.forget_contents(op.m.heap)

    def piece(length: Dim) -> Array:
        return Array(replaced(ary.axes, position, (length,)), ary.kind)

    if isinstance(indices_or_sections, Unknown):
        return List(Many(piece(Dim(None))))
    if (count := as_dim(indices_or_sections)) is None:
        cuts = to_items(op, indices_or_sections)
        if isinstance(cuts, Many):
            return List(Many(piece(Dim(None)), cuts.length + 1))
        _check_cuts(op, size, cuts)
        spans = zip((None, *cuts), (*cuts, None), strict=True)
        return List(tuple(piece(slice_length(op, size, Slice(start, stop))) for start, stop in spans))
    op.require_concrete(count)
    if op.holds(count, "le", 0):
        raise Unsure
    if op.function == "array_split":
        op.require_concrete(size)
        each, larger = size // count, size % count
    else:
        each, larger = quotient(op, (size,), (count,), f"cannot split {ary} into {count} equal parts"), Dim(0)
    if not isinstance(count.size, int) or count.size > MAX_ITEMS:
        return List(Many(piece(each if larger.size == 0 else Dim(None)), count))
    if not isinstance(larger.size, int):
        return List((piece(Dim(None)),) * count.size)
    return List(tuple(piece(each + 1 if index < larger.size else each) for index in range(count.size)))


def _check_cuts(op: Op, size: Dim, cuts: tuple[Value, ...]) -> None:
    """JAX does not clamp them to a symbolic size, so export must know that no piece has a negative length."""
    positions = []
    for cut in cuts:
        op.require_static(cut)
        positions.append(size + cut if isinstance(cut, int) and cut < 0 else as_dim(cut) or Dim(None))
    if not op.m.context(MASKED):
        for start, stop in pairwise((Dim(0), *positions, size)):
            require_under_export(op, stop, "ge", start)


@model(shared("hsplit vsplit dsplit"))
def split_along(op: Op, ary: Array, indices_or_sections: Value) -> Value:
    ranks_and_axes = {"hsplit": (1, min(1, ary.ndim - 1)), "vsplit": (1 if op.is_jax else 2, 0), "dsplit": (3, 2)}
    least_rank, axis = ranks_and_axes[op.function]
    op.core(ary, least_rank)
    return split(op, ary, indices_or_sections, axis)


@model(shared("unstack"))
def unstack(op: Op, x: Array, axis: int = 0) -> Value:
    count = to_int(op, op.size(x, axis))
    if count > MAX_ITEMS:
        raise Unsure
    return (Array(without_axis(op, x.axes, axis), x.kind),) * count
