"""Changing the shape of an array without moving its elements, and reordering its axes."""

from __future__ import annotations

from shapelint.dims import divide_shape_sizes

from ... import padding
from ...modeling import (
    Array,
    Axes,
    Contents,
    Derived,
    Dim,
    Ints,
    Op,
    Shape,
    Unsure,
    Value,
    Variadic,
    factors,
    methods,
    model,
    product,
    scrambles,
    shape_value,
    shared,
    show,
    to_axes,
)
from ...modeling.arguments import to_ints
from ...modeling.provenance import One
from ...modeling.staging import is_exported
from .common import replaced


def viewed(a: Array, axes: Axes) -> Array:
    """The same elements in the same order."""
    return Array(axes, a.kind, contents=a.contents)


def reordered(a: Array, axes: Axes) -> Array:
    """A view in another order. A write through it changes the source."""
    return Array(axes, a.kind, contents=Contents.overlapping(a))


@model(shared("reshape"), padding=padding.shapes.reshape)
def reshape_function(op: Op, a: Array, shape: Value = None, order: Value = "C", newshape: Value = None) -> Array:
    if shape is None and newshape is None:
        raise Unsure
    op.parameter = "shape"
    return reshape(op, a, to_axes(op, newshape if shape is None else shape), order)


def reshape(op: Op, a: Array, shape: Axes, order: Value = "C") -> Array:
    target = tuple(_unit(op, axis) if isinstance(axis, Dim) and axis.size == 1 else axis for axis in shape)
    free = [i for i, axis in enumerate(target) if isinstance(axis, Dim) and op.holds(axis, "lt", 0)]
    if len(free) > 1 or (free and op.is_jax and isinstance(size := target[free[0]], Dim) and op.holds(size, "lt", -1)):
        op.fail("invalid-shape", f"cannot reshape to {show(target)}", label="only one size can be -1")
    rest = tuple(axis for i, axis in enumerate(target) if i not in free)
    counts = _cancel_runs(a.axes, rest)
    message = f"cannot reshape {a} to {show(target)}"
    if free:
        missing = quotient(op, *counts, message) if counts else Dim(None)
        target = replaced(target, free[0], (missing if missing.size == 1 else Dim(missing.size),))
    elif counts:
        ours, theirs = map(product, counts)
        # A reshape that suits some of the exported sizes is a fault of the export, and not of the function.
        suits_some = is_exported(op.m.simplify(ours - theirs)) and op.holds(ours, "eq", theirs) is None
        rule = "unmaskable-call" if suits_some else "reshape-mismatch"
        op.same(ours, theirs, rule, message + ": {0} elements, not {1}")
    op.keeps_operand = _may_be_unchanged(op, a, target)
    target = _laid_out(op, a, target, order)
    return viewed(a, target) if order == "C" else reordered(a, target)


def _unit(op: Op, size: Dim) -> Dim:
    """A 1 in a new shape. One that comes from a variable keeps its origin, which says that it may be larger."""
    return Dim(1, note=op.unit().note, made_of=size.made_of)


def _laid_out(op: Op, a: Array, target: Axes, order: Value) -> Axes:
    """The result's axes, with the factors that each gets. Column-major order is row-major order on reversed shapes."""
    lead = int(a.axes[:1] == target[:1] and not a.has_rank)  # a run of unknown length that stays in front
    source, wanted = Array(a.axes[lead:]), Array(target[lead:])
    if not (source.has_rank and wanted.has_rank) or order not in ("C", "F"):
        return target
    if order == "F":
        backwards = factors.regrouped(op.m, source.shape[::-1], wanted.shape[::-1])
        return (*target[:lead], *backwards[::-1]) if backwards else target
    return (*target[:lead], *scrambles.reshaped(op, a, source.shape, wanted.shape))


def _may_be_unchanged(op: Op, a: Array, target: Axes) -> bool:
    """Whether JAX may hand back the very array, as it does if the shape stays the same."""
    if a.library == "numpy":
        return False
    if not (a.has_rank and Array(target).has_rank):
        return True
    pairs = zip(a.shape, Array(target).shape, strict=False)
    return a.ndim == len(target) and all(op.holds(old, "eq", new) is not False for old, new in pairs)


def _cancel_runs(source: Axes, target: Axes) -> tuple[Shape, Shape] | None:
    """The sizes to compare, if the two shapes have the same run of unknown length or none."""
    if [axis for axis in source if isinstance(axis, Variadic)] != [a for a in target if isinstance(a, Variadic)]:
        return None
    ours, theirs = (tuple(axis for axis in axes if isinstance(axis, Dim)) for axes in (source, target))
    return ours, theirs


def quotient(op: Op, whole: Shape, part: Shape, message: str) -> Dim:
    """How many times one element count goes into another, which must be a whole number."""
    for position, dim in enumerate(whole):  # the usual case keeps an axis as it is
        if [each.size for each in whole[:position] + whole[position + 1 :] if each.size != 1] == [
            each.size for each in part if each.size != 1
        ] and all(each.size is not None for each in part):
            return dim
    ours, theirs = ([dim.size for dim in shape if dim.size is not None] for shape in (whole, part))
    if len(ours) < len(whole) or len(theirs) < len(part) or 0 in theirs:
        return Dim(None)
    if (exact := divide_shape_sizes(ours, theirs, op.m.path.facts)) is not None:
        return Dim(exact)
    count, divisor = product(whole), product(part)
    op.require(count % divisor, "eq", 0, "reshape-mismatch", f"{message}: {count} is not a multiple of {divisor}")
    return op.m.simplify(count // divisor)


def may_be_namespace(receiver: Array) -> bool:
    """Whether what looks like a method call may be `xp.function(array, ...)`."""
    return receiver.is_blank and receiver.library is None and not receiver.traced


def _are_sizes(first: Value, second: Value) -> bool:
    return not (isinstance(first, Array) and first.axes) and (
        isinstance(first, int | Dim) or isinstance(second, int | Dim | Derived)
    )


@model(methods("reshape"), padding=padding.shapes.reshape)
def reshape_method(op: Op, a: Array, *shape: Dim | Variadic, order: Value = "C") -> Array:
    if len(op.args) < 2 or (may_be_namespace(a) and len(op.args) == 3 and not _are_sizes(*op.args[1:])):
        raise Unsure
    return reshape(op, a, shape, order)


@model(shared("ravel"), methods("ravel flatten"), padding=padding.shapes.reshape)
def ravel(op: Op, a: Array, order: Value = "C") -> Array:
    size = quotient(op, a.shape, (), "") if a.has_rank else Dim(None)
    if a.has_rank and size not in a.axes:
        (size,) = Array(_laid_out(op, a, (size,), order)).shape
    return viewed(a, (size,)) if order == "C" else reordered(a, (size,))


@model(methods("resize"))
def resize_in_place(op: Op, a: Value, *_: Value, **__: Value) -> None:
    if isinstance(a, Array):
        a.reshape_in_place(op.m.heap)


@model(shared("squeeze"), methods("squeeze"), padding=padding.pointwise.same)
def squeeze(op: Op, a: Array, axis: Ints | None = None) -> Array:
    if axis is None:
        for dim in a.shape:
            op.require_concrete(dim, "name the axes to squeeze")
        ones = [op.holds(dim, "eq", 1) for dim in a.shape]
        kept = tuple(dim for dim, one in zip(a.shape, ones, strict=True) if not one)
        may_be_one = [at for at, one in enumerate(each for each in ones if not each) if one is None]
        if len(may_be_one) == len(kept) > 0:
            raise Unsure
        return viewed(a, (*kept[: may_be_one[0]], Variadic(), *kept[may_be_one[-1] + 1 :]) if may_be_one else kept)
    if not a.axes and not op.is_jax:
        raise Unsure
    positions = op.axes(a, axis)
    for each in axis:
        op.same(op.size(a, each), 1, "invalid-axis", f"cannot squeeze axis {each} of {a}: its size is not 1")
    return viewed(a, tuple(dim for position, dim in enumerate(a.axes) if position not in positions))


@model(shared("expand_dims"), padding=padding.pointwise.same)
def expand_dims(op: Op, a: Array, axis: Ints) -> Array:
    if not a.has_rank and len(axis) > 1:
        raise Unsure
    axes = list(a.axes)
    for position in sorted(op.axes(a, axis, extra=len(axis))):
        axes.insert(position, op.unit())
    return viewed(a, tuple(axes))


def with_rank(op: Op, a: Array, rank: int) -> Array:
    """An array with leading axes of size 1 added, as `ndmin` does."""
    if not a.has_rank and len(a.axes) > rank:
        return a
    return viewed(a, (*(Dim(1, note=One.LEADING) for _ in range(rank - a.ndim)), *a.axes))


def at_least(op: Op, a: Array, rank: int) -> Array:
    if rank == 3 and a.has_rank and 0 < a.ndim < 3:
        a = viewed(a, (*a.axes, op.unit()))
    return with_rank(op, a, rank)


@model(shared("atleast_1d atleast_2d atleast_3d"))
def atleast(op: Op, *arys: Array) -> Value:
    rank = int(op.function[-2])
    results = tuple(at_least(op, a, rank) if not a.is_blank else Array.of_unknown_shape(a.reason, a.kind) for a in arys)
    return results[0] if len(results) == 1 else results


@model(methods("T"), is_property=True, padding=padding.shapes.transpose)
@model(shared("transpose permute_dims"), padding=padding.shapes.transpose)
def transpose(op: Op, a: Array, axes: Ints | None = None) -> Array:
    # JAX hands back the very array if no axis moves.
    stays = len(a.axes) < 2 if axes is None else axes == tuple(range(len(axes)))
    op.keeps_operand = stays and a.library != "numpy"
    if axes is None:
        return reordered(a, tuple(Variadic() if isinstance(axis, Variadic) else axis for axis in a.axes[::-1]))
    if a.has_rank and len(axes) != a.ndim:
        op.fail("invalid-axis", f"{axes} is not a permutation of the {a.ndim} axes of {a}")
    shape = op.rank(a, len(axes))
    return reordered(a, tuple(shape[position] for position in op.axes(shape, axes)))


@model(methods("transpose"), padding=padding.shapes.transpose)
def transpose_method(op: Op, a: Array, *axes: Value) -> Array:
    if a.library is None and len(axes) == 2:
        raise Unsure  # it may be a tensor whose `transpose` swaps two axes
    return transpose(op, a, None if axes in ((), (None,)) else to_ints(op, axes[0] if len(axes) == 1 else axes))


@model(methods("mT"), is_property=True, padding=padding.shapes.transpose)
@model(shared("matrix_transpose linalg.matrix_transpose"), padding=padding.shapes.transpose)
def matrix_transpose(op: Op, x: Array) -> Array:
    batch, (rows, columns) = op.core(x, 2)
    return reordered(x, (*batch, columns, rows))


@model(shared("swapaxes"), methods("swapaxes"), padding=padding.shapes.transpose)
def swapaxes(op: Op, a: Array, axis1: int, axis2: int) -> Array:
    axes, i, j = list(a.axes), op.axis(a, axis1), op.axis(a, axis2)
    axes[i], axes[j] = axes[j], axes[i]
    return reordered(a, tuple(axes))


@model(shared("moveaxis"), padding=padding.shapes.transpose)
def moveaxis(op: Op, a: Array, source: Ints, destination: Ints) -> Array:
    if len(source) != len(destination):
        op.fail("invalid-axis", f"moveaxis gets {len(source)} source axes and {len(destination)} destinations")
    sources = op.axes(a, source)
    axes = [axis for position, axis in enumerate(a.axes) if position not in sources]
    if not a.has_rank and len(source) > 1:
        raise Unsure
    for target, origin in sorted(zip(op.axes(tuple(axes), destination, len(source)), sources, strict=True)):
        axes.insert(target, a.axes[origin])
    return reordered(a, tuple(axes))


@model(shared("broadcast_to"), padding=padding.pointwise.stretch)
def broadcast_to(op: Op, array: Array, shape: Axes) -> Array:
    return Array(op.broadcast_to(array, op.sizes(shape)), array.kind)


@model(shared("broadcast_arrays"))
def broadcast_arrays(op: Op, *args: Array) -> Value:
    axes = op.broadcast(*args)
    return tuple(Array(axes, each.kind) for each in args)


@model(shared("broadcast_shapes"))
def broadcast_shapes(op: Op, *args: Axes) -> Value:
    return shape_value(op.broadcast(*args))
