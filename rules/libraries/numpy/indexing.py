"""Basic and advanced indexing, assignment through an index, and JAX's `.at[]`."""

from __future__ import annotations

from shapelint.dims import Poly

from ... import padding
from ...modeling import (
    MASKED,
    Array,
    Axes,
    Cause,
    Class,
    Contents,
    Dim,
    Instance,
    List,
    Op,
    Range,
    Reason,
    Scalar,
    Shape,
    Slice,
    Unknown,
    Unsure,
    Value,
    as_dim,
    chain,
    contents,
    degenerate,
    escape,
    is_whole,
    last_name,
    methods,
    model,
    parts_of,
    peel,
    rank_of,
    sequences,
    show,
    staging,
    to_array,
    untracked,
    within,
)
from ...modeling.op import Failed
from .creation import fitted


class _Window(Slice):
    """A slice whose length is fixed and whose start may be traced."""

    __slots__ = ("length",)

    def __init__(self, length: Dim) -> None:
        super().__init__(Dim(None), Dim(None), Dim(None))
        self.length = length


@model("jax.ds")
def window(op: Op, start: Value, size: Dim, stride: Value = None) -> Value:
    return _Window(size)


def require_static_bound(op: Op, bound: Value) -> None:
    if not staging.require_static(
        op.m, bound, "a slice bound", op.node, "use lax.dynamic_slice, whose start may be traced"
    ):
        raise Failed


def slice_length(op: Op, size: Dim, key: Slice) -> Dim:
    if isinstance(key, _Window):
        return key.length
    if is_whole(key):
        return size
    parts = (key.start, key.stop, key.step)
    for part in parts:
        require_static_bound(op, part)
    start, stop, step = (None if part is None else as_dim(part) or Dim(None) for part in parts)
    stride = 1 if step is None else step.size
    if not isinstance(stride, int) or stride == 0 or size.size is None:
        return Dim(None)
    if stride < 0:  # the same as a forward slice of the reversed axis
        start, stop = (None if bound is None else -bound - 1 for bound in (start, stop))
    first = Dim(0) if start is None else _position(op, size, start, is_start=True)
    end = size if stop is None else _position(op, size, stop, is_start=False)
    extent = op.m.simplify(end - first)
    if op.holds(extent, "le", 0):
        return Dim(0)
    if staging.is_exported(extent) and not op.m.context(MASKED):
        extent = op.greatest(extent, 0)
    if abs(stride) == 1:
        return size if extent.size == size.size else extent
    return op.m.simplify((extent + abs(stride) - 1) // abs(stride))


def _position(op: Op, size: Dim, bound: Dim, is_start: bool) -> Dim:
    """Where a slice's bound lies. `x[2:]` and `x[:-2]` are taken to drop two; `x[:2]` and `x[-2:]` may clamp."""
    forward = op.holds(bound, "ge", 0)
    if forward is None:
        if not isinstance(bound.size, Poly) or not _presumably_positive(op, bound.size):
            return Dim(None)
        forward = True
    position = bound if forward else size + bound
    if op.m.context(MASKED) and staging.is_exported(size):
        return position  # the masking transform takes a bound to lie within the axis
    if forward == is_start and not staging.is_exported(size):
        return position if isinstance(size.size, Poly) else op.greatest(op.least(position, size), 0)
    return op.least(position, size) if forward else op.greatest(position, 0)


def _presumably_positive(op: Op, size: Poly) -> bool:
    """As `n - 2` is, in code that slices with it. `-n // 2 + 1` is not."""
    is_sum = all(k > 0 for _, k in size.terms) and all(symbol.minimum is not None for symbol in size.symbols)
    return is_sum and op.holds(Dim(size) - size.constant, "ge", 0) is True


def _as_index(op: Op, part: Value) -> Value:
    """None, Ellipsis, a Slice, or an array whose kind is "int" or "bool"."""
    written = (part.start, part.stop, part.step) if isinstance(part, Slice) else (part,)
    if op.library and any(map(_is_float, written)):
        op.fail("invalid-index", "an index must be an integer, but this is a float", help="use // for division")
    if part is None or part is Ellipsis or isinstance(part, Slice):
        return part
    if not isinstance(part, int | Dim | Array | tuple | List | Range) or isinstance(part, bool):
        raise Unsure
    index = to_array(op, part)
    if index.kind == "float" and isinstance(part, Array):
        op.fail("invalid-index", "an index must hold integers or booleans, but this one holds floats")
    if index.kind in ("int", "bool") and (index.axes or index.kind == "int"):
        return index
    if index.kind is None and index.ndim < 2:  # a mask and a list of positions give the same rank
        return Array(tuple(dim if dim.size == 0 else Dim(None) for dim in index.shape), "int")
    raise Unsure


def _is_float(value: Value) -> bool:
    """Whether it surely is one, as `n / 2` is. What is only annotated as `float` may be an int."""
    is_from_size = isinstance(value, Scalar) and value.kind == "float" and isinstance(value.source, Dim)
    return is_from_size or isinstance(value, float)


def _consumes(op: Op, part: Value) -> int:
    if isinstance(part, Array) and part.kind == "bool":
        if part.traced:
            message = "a boolean index needs a static mask, but this one is traced"
            op.fail("dynamic-shape", message, help="use jnp.where, which keeps the shape")
        return part.ndim
    return int(part is not None and part is not Ellipsis)


def indexed(op: Op, a: Array, key: Value, *, checks_bounds: bool = True) -> Axes:
    """The shape of `a[key]`."""
    op.parameter = "index"
    if isinstance(key, List) and (key.kind == "tuple" or not _is_flat(key)):
        raise Unsure
    parts = [_as_index(op, part) for part in parts_of(key)]
    dots = [position for position, part in enumerate(parts) if part is Ellipsis]
    if len(dots) > 1:
        op.fail("invalid-index", "an index can have only one `...`")
    split = dots[0] if dots else len(parts)
    front, back = (sum(_consumes(op, part) for part in side) for side in (parts[:split], parts[split:]))
    if not a.has_rank and op.holds(rank := rank_of(a.axes), "le", front + back):  # as for a table that is read
        op.m.assume(rank, "eq", front + back)
        a = op.m.settle(a)
    if a.has_rank and front + back > a.ndim:
        label = f"it has {a.ndim} {'axis' if a.ndim == 1 else 'axes'} and gets {front + back}"
        op.fail("invalid-index", f"too many indices for shape {a}", label=label)
    ends = peel(a.axes, front, back)
    if ends is None:
        raise Unsure
    dims = iter((*ends[0], *ends[2]))
    groups: list[Axes] = []
    advanced: dict[int, Axes] = {}  # the shape of each index array, by the group that it stands in
    for part in parts if dots else [*parts, Ellipsis]:
        if isinstance(part, Array):
            taken = tuple(next(dims) for _ in range(_consumes(op, part)))
            advanced[len(groups)] = _selected(op, a, part, taken, checks_bounds)
            groups.append(())
        elif isinstance(part, Slice):
            size = next(dims)
            groups.append((degenerate.sliced(op, size, part, slice_length(op, size, part)),))
        else:
            groups.append((op.unit(),) if part is None else ends[1])
    if any(advanced.values()):
        adjacent = max(advanced) - min(advanced) == len(advanced) - 1
        groups.insert(min(advanced) if adjacent else 0, op.broadcast(*advanced.values(), rule="invalid-index"))
    return chain(*groups)


def _is_flat(key: List) -> bool:
    """Old NumPy read a list that holds slices as a tuple."""
    return not isinstance(key.items, tuple) or not any(isinstance(item, Slice | Unknown) for item in key.items)


def _selected(op: Op, a: Array, index: Array, dims: Shape, checks_bounds: bool) -> Axes:
    if index.kind == "bool":
        if not any(dim.size == 0 for dim in index.shape):
            op.same_shape(dims, index.axes, "invalid-index", f"a mask of shape {index} cannot index {a}")
        return (contents.count_true(index) or op.data_size(None, index),)
    if checks_bounds:
        check_bounds(op, index, dims[0], show(a.axes))
    return index.axes


def _may_be_guarded(op: Op, index: Array) -> bool:
    """Whether a test may keep this pass of a loop or this call in range, or a `where` hides what JAX clamps."""
    m = op.m
    if m.path.guard.depth and (m.path.unrolling or m.path.is_in_callee):
        return True
    value = getattr(m.path.frame.statement, "value", None)
    return op.is_jax and bool(index.axes) and last_name(value) in ("where", "select")


def check_bounds(
    op: Op, index: Array, size: Dim, shape: str, *, clamps: bool = True, end_included: bool = False
) -> None:
    """Report an index that is surely out of range. JAX clamps it, or drops the update, and runs on."""
    known = index.contents
    if not (known and known.low and known.high) or index.is_empty:
        return
    limit = size + 1 if end_included else size
    is_high = op.holds(known.high, "ge", limit)
    worst = known.high if is_high else known.low
    if not (is_high or op.holds(known.low, "lt", -size)):
        if isinstance(known.high.size, int) and known.high.size > 0 and op.library == "numpy":
            op.m.assume(limit, "gt", known.high)
        return
    if _may_be_guarded(op, index):
        return
    message, label = f"index {worst} is out of bounds for shape {shape}", f"the axis has size {size}"
    if not (op.is_jax and clamps):
        example = op.m.path.facts.counterexample(about=[dim.size for dim in (worst, size) if dim.size is not None])
        if example is not None:
            op.fail("invalid-index", message, label=label, counterexample=example)
        return
    op.warn(
        "invalid-index", message, label=label, help="JAX does not raise: it clamps or fills a read, and drops a write"
    )


@model(methods("__getitem__"), padding=padding.indexing.getitem)
def getitem(op: Op, a: Array, key: Value) -> Value:
    may_be_text = isinstance(key, str | Scalar) and not _is_float(key)
    if may_be_text or (a.kind == "other" and Slice not in map(type, parts_of(key))):
        raise Unsure  # a field of a record, or an object of any kind
    if a.library == "jax" and isinstance(key, List) and key.kind == "list" and a.has_rank:
        op.fail("invalid-index", "a JAX array cannot be indexed with a list", help="make it an array with jnp.array")
    try:
        result = Array(indexed(op, a, key), a.kind)
    except Unsure:
        a.forget_contents(op.m.heap)
        return Array.of_unknown_shape(a.reason or Reason(Cause.ARGUMENT, "an index", op.m.site(op.node)), a.kind)
    items = contents.items_in(a)
    if items and len(a.axes) == 1 and isinstance(key, int) and -len(items) <= key < len(items):
        result.contents = contents.of_items((items[key],))
    elif all(part is None or part is Ellipsis or is_whole(part) for part in parts_of(key)):
        result.contents = a.contents
    elif items and len(a.axes) == 1 and isinstance(key, Slice) and (span := sequences.known_slice(key)) and items[span]:
        result.contents = contents.of_items(items[span]).as_view_of(a)
    elif items and len(a.axes) == 1 and (picked := _picked(op, items, key)):
        result.contents = contents.of_items(picked)
    elif result.axes and a.library != "jax":
        result.contents = Contents.overlapping(a)  # it may be a view
    return result


def _picked(op: Op, items: Shape, key: Value) -> Shape | None:
    """The entries of a vector at known positions, or where a known mask is true."""
    index = op.operands[-1] if isinstance(key, Array | List) and len(op.operands) == 2 else None
    if index is None or index.traced or not (entries := contents.ints_in(index)):
        return None
    if index.kind == "bool":
        return tuple(item for item, is_kept in zip(items, entries, strict=False) if is_kept)
    return tuple(items[at] for at in entries) if all(-len(items) <= at < len(items) for at in entries) else None


@model(methods("__setitem__"), padding=padding.writing.assign)
def setitem(op: Op, a: Array, key: Value, value: Value) -> None:
    op.written = a
    target = indexed(op, a, key)
    # An array of objects takes anything as one element, and one of records takes a tuple.
    if a.kind not in (None, "other") or (isinstance(value, Array) and target):
        fitted(op, to_array(op, value), target)
    else:
        escape(op.m, [value])


_INDEXER = Class("jax.numpy.ndarray.at", frozen=True)


@model(methods("at"), is_property=True)
def at(op: Op, a: Array) -> Value:
    return Instance(_INDEXER, {"array": a})


@model("jax.numpy.ndarray.at.__getitem__")
def at_index(op: Op, indexer: Instance, key: Value) -> Value:
    return Instance(_INDEXER, {"array": indexer.slots["array"], "key": key})


def _at_target(op: Op, indexer: Instance, options: dict[str, Value]) -> tuple[Array, Axes | None]:
    a = to_array(op, indexer.slots["array"])
    try:
        return a, indexed(
            op, a, indexer.slots.get("key", Unknown(untracked("no index"))), checks_bounds="mode" not in options
        )
    except Unsure:
        return a, None


@model(
    within("jax.numpy.ndarray.at", "set add subtract multiply mul divide power min max"), padding=padding.writing.assign
)
def at_update(op: Op, indexer: Instance, values: Value, **options: Value) -> Array:
    a, target = _at_target(op, indexer, options)
    if target is not None:
        op.broadcast_to(to_array(op, values), target)
    return Array(a.axes, a.kind)


@model("jax.numpy.ndarray.at.apply")
def at_apply(op: Op, indexer: Instance, func: Value, **options: Value) -> Array:
    a, _ = _at_target(op, indexer, options)
    return Array(a.axes, a.kind)


@model("jax.numpy.ndarray.at.get")
def at_get(op: Op, indexer: Instance, **options: Value) -> Array:
    a, target = _at_target(op, indexer, options)
    if target is None:
        raise Unsure
    return Array(target, a.kind)
