"""Operations that collapse axes, and those that accumulate along one."""

from __future__ import annotations

from ... import padding
from ...modeling import (
    MAX_RANK,
    Array,
    Axes,
    Dim,
    DType,
    Ints,
    List,
    Op,
    Unsure,
    Value,
    Variadic,
    contents,
    degenerate,
    floating,
    methods,
    model,
    peel,
    product,
    promote,
    shared,
    show,
    to_array,
    uses,
)
from ...modeling.provenance import Reduced
from .common import along, replaced
from .folding import from_vector


def reduced(op: Op, a: Array, axis: Ints | None, keepdims: bool = False) -> Axes:
    """The shape that is left when some axes are collapsed; with None, all of them."""
    if axis is None:
        degenerate.check_empty(op, a.axes)
        return tuple(op.unit() if isinstance(each, Dim) else Variadic() for each in a.axes) if keepdims else ()
    if not a.axes and set(axis) <= {0, -1} and not op.is_jax:
        raise Unsure  # some of NumPy's reductions take these axes of a scalar
    if a.is_blank and len(axis) == 1 and abs(axis[0]) < MAX_RANK and not keepdims:
        # Ask for the axis and one before it, so that a run on a hypothesis has them.
        peel(a.axes, *((axis[0] + 1, 0) if axis[0] >= 0 else (0, 1 - axis[0])))
    positions = op.axes(a, axis)
    uses.check_along(op, a, positions)
    kept = tuple(
        op.unit(each) if position in positions and isinstance(each, Dim) else each
        for position, each in enumerate(a.axes)
    )
    if keepdims or not positions:
        return kept
    op.remark = f"axis {axis[0]} is dropped here" if len(axis) == 1 else f"axes {axis} are dropped here"
    dropped = tuple(each for position, each in enumerate(a.axes) if position in positions and isinstance(each, Dim))
    note = Reduced(dropped, show(kept), len(kept) - len(positions), op.function)
    return tuple(
        each.noted(note) if isinstance(each, Dim) and position < max(positions) else each
        for position, each in enumerate(a.axes)
        if position not in positions
    )


def _reduce(op: Op, a: Array, axis: Ints | None, keepdims: bool, kind: DType | None, where: Value = None) -> Array:
    if isinstance(where, Array | List) and not op.is_jax:
        op.broadcast_to(to_array(op, where), a.axes)
    elif isinstance(where, Array):
        a = Array(op.broadcast(a, to_array(op, where)))
    return Array(reduced(op, a, axis, keepdims), kind)


@model(shared("sum prod nansum nanprod"), methods("sum prod"), padding=padding.reductions.reduction)
def total(
    op: Op,
    a: Array,
    axis: Ints | None = None,
    dtype: Value = None,
    out: Value = None,
    keepdims: bool = False,
    initial: Value = None,
    where: Value = None,
    promote_integers: Value = True,
) -> Array:
    result = _reduce(op, a, axis, keepdims, promote(a.kind, "int"), where)
    if (items := contents.items_in(a)) and not result.axes and initial is None and where is None:
        result.contents = contents.of_items((product(items) if "prod" in op.function else sum(items, Dim(0)),))
    return result


@model(shared("mean nanmean"), methods("mean"), padding=padding.reductions.reduction)
def mean(
    op: Op,
    a: Array,
    axis: Ints | None = None,
    dtype: Value = None,
    out: Value = None,
    keepdims: bool = False,
    *,
    where: Value = None,
) -> Array:
    return _reduce(op, a, axis, keepdims, floating(a.kind), where)


@model(shared("std var nanstd nanvar"), methods("std var"), padding=padding.reductions.reduction)
def spread(
    op: Op,
    a: Array,
    axis: Ints | None = None,
    dtype: Value = None,
    out: Value = None,
    ddof: Value = 0,
    keepdims: bool = False,
    *,
    where: Value = None,
    mean: Value = None,
    correction: Value = None,
) -> Array:
    return _reduce(op, a, axis, keepdims, "float", where)


@model(shared("max min amax amin nanmax nanmin ptp"), methods("max min ptp"), padding=padding.reductions.reduction)
def extreme(
    op: Op,
    a: Array,
    axis: Ints | None = None,
    out: Value = None,
    keepdims: bool = False,
    initial: Value = None,
    where: Value = None,
) -> Array:
    return from_vector(op, a, _reduce(op, a, axis, keepdims, a.kind, where))


@model(shared("minmax"))
def minmax(
    op: Op,
    a: Array,
    axis: Ints | None = None,
    out: Value = None,
    keepdims: bool = False,
    initial: Value = None,
    where: Value = None,
) -> Value:
    return (_reduce(op, a, axis, keepdims, a.kind, where),) * 2


@model(shared("all any"), methods("all any"), padding=padding.reductions.reduction)
def truth(
    op: Op, a: Array, axis: Ints | None = None, out: Value = None, keepdims: bool = False, *, where: Value = None
) -> Array:
    result = _reduce(op, a, axis, keepdims, "bool", where)
    if not result.axes and a.has_rank and a.is_empty:
        result.contents = contents.of_items((Dim(int(op.function == "all")),))
        return result
    return from_vector(op, a, result)


@model(shared("argmax argmin nanargmax nanargmin"), methods("argmax argmin"), padding=padding.reductions.reduction)
def position(op: Op, a: Array, axis: int | None = None, out: Value = None, keepdims: bool = False) -> Array:
    return from_vector(op, a, _reduce(op, a, None if axis is None else (axis,), keepdims, "int"))


@model(shared("count_nonzero"), padding=padding.reductions.reduction)
def count_nonzero(op: Op, a: Array, axis: Ints | None = None, keepdims: bool = False) -> Array:
    return from_vector(op, a, _reduce(op, a, axis, keepdims, "int"))


@model(shared("median nanmedian"), padding=padding.reductions.reduction)
def median(
    op: Op,
    a: Array,
    axis: Ints | None = None,
    out: Value = None,
    overwrite_input: Value = False,
    keepdims: bool = False,
) -> Array:
    return _reduce(op, a, axis, keepdims, "float")


@model(shared("cumsum cumprod nancumsum nancumprod"), methods("cumsum cumprod"), padding=padding.ordering.cumulative)
def accumulate(op: Op, a: Array, axis: int | None = None, dtype: Value = None, out: Value = None) -> Array:
    return from_vector(op, a, Array(along(op, a, axis)[0], promote(a.kind, "int")))


@model(shared("cumulative_sum cumulative_prod"), padding=padding.ordering.cumulative)
def cumulative(op: Op, x: Array, *, axis: int | None = None, include_initial: bool = False) -> Array:
    if axis is None:
        op.rank(x, 0, 1)
    axes, position, size = along(op, x, axis)
    return Array(replaced(axes, position, (size + 1,)) if include_initial else axes, promote(x.kind, "int"))
