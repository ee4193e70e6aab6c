"""Axes that make a call pointless: a 1 by construction under a softmax, or a computed 0 under a sum."""

from __future__ import annotations

from shapelint.interpreter.contract import Note
from shapelint.interpreter.domain.axes import Axes, Dim, Shape
from shapelint.interpreter.domain.values import Array, Slice

from .op import Op, words
from .provenance import Added, Emptied, One, Statistic

RULE = "degenerate-axis"

SOFTMAXES = words("softmax log_softmax softmin gumbel_softmax")
_OUTCOMES = {
    name: outcome
    for names, outcome in (
        ("softmax softmin gumbel_softmax", "is always 1"),
        ("log_softmax argmax argmin nanargmax nanargmin argsort", "is always 0"),
        ("var std nanvar nanstd standardize zscore", "does not depend on its input"),
        ("LayerNorm layer_norm", "gives its bias for every input"),
        ("RMSNorm rms_norm normalize", "keeps only the sign of its input"),
    )
    for name in names.split()
}
_MEANS = words("mean nanmean average")
_DIFFERENCES, _QUOTIENTS = words("sub isub subtract"), words("truediv itruediv divide true_divide div")
_CANCELLED_BY = {"mean": _DIFFERENCES | _QUOTIENTS, "sum": _QUOTIENTS, "norm": _QUOTIENTS, "logsumexp": _DIFFERENCES}
_CURE = "name the axis that holds the alternatives; for a single score use a sigmoid or a threshold"


def check(op: Op, a: Array, dims: Shape) -> None:
    """Look at the axes that a call reduces or normalises together."""
    sizes = {dim.size for dim in dims}
    if 0 in sizes:
        check_empty(op, dims)
    elif sizes == {1}:
        _check_ones(op, a, dims)
    elif op.function in SOFTMAXES and all(size is None or isinstance(size, int) for size in sizes):
        op.m.excuse(op.m.site(op.node), RULE)  # an axis that is 1 on another call grows, as a decoder's cache does


def _check_ones(op: Op, a: Array, dims: Shape) -> None:
    function = op.function
    if not all(_is_constructed(op, dim) for dim in dims) or (op.m.path.guard.depth and op.m.path.is_in_callee):
        return
    if function in _OUTCOMES:
        message = f"this {function} is over an axis of size 1 in {a}, so it {_OUTCOMES[function]}"
        op.warn(RULE, message, label="the axis is 1 whatever the input", help=_CURE)
        op.suspect = op.m.site(op.node)
    elif function in _CANCELLED_BY:
        op.trait = Statistic(a.axes, function)


def _is_constructed(op: Op, dim: Dim) -> bool:
    """Whether the source makes it 1. An axis that another function added may be one caller's batch of one."""
    note = dim.note
    if not isinstance(note, Added) or dim.origin is not dim.root:
        return note is One.WIDTH
    return op.function in SOFTMAXES or (note.is_in_sight(op.m) and not op.m.path.unrolling)


def check_operands(op: Op, a: Array, b: Array) -> None:
    """Look for a softmax or a normalisation that is written out, as `e / e.sum(-1, keepdims=True)`."""
    trait = b.trait
    if (
        isinstance(trait, Statistic)
        and trait.of == a.axes
        and len(b.axes) == len(a.axes)
        and op.function in _CANCELLED_BY[trait.function]
    ):
        message = f"this {trait.function} is over an axis of size 1 in {a}, so the array cancels itself"
        op.warn(RULE, message, label="the result is the same whatever the input", help=_CURE)
        op.suspect = op.m.site(op.node)


def sliced(op: Op, size: Dim, key: Slice, length: Dim) -> Dim:
    """The length of a slice, with a note if it is empty by accident. A loop's last pass often takes an empty one."""
    start, stop = key.start, key.stop
    if length.size != 0 or not isinstance(size.size, int) or not size.size or key.step is not None:
        return length
    if op.m.path.unrolling or op.m.path.guard.depth or not isinstance(start, int) or start == stop:
        return length
    is_asked = isinstance(stop, int) and (stop > start >= size.size or start < stop == 0)
    return Dim(0, note=Emptied(op.m.site(op.node), size.size, is_asked))


def check_windows(op: Op, size: Dim, window: Dim, count: Dim) -> None:
    """Look at the number of windows that fit an axis. JAX gives an empty result where PyTorch raises."""
    if count.size == 0 and isinstance(size.size, int) and size.size and op.is_jax:
        message = f"a window of {window} does not fit an axis of size {size}, so the result is empty"
        op.warn(RULE, message, label="no window fits", help="use a smaller window, or pad the input")
        op.suspect = op.m.site(op.node)


def check_empty(op: Op, axes: Axes) -> None:
    """Look at some axes that a call reduces, for one that a slice left empty."""
    for note in (axis.note for axis in axes if isinstance(axis, Dim)):
        if isinstance(note, Emptied) and (op.function in _MEANS or (note.is_asked and op.function in ("sum", "norm"))):
            op.warn_of(
                note.site,
                RULE,
                f"this slice takes nothing from an axis of size {note.size}",
                label="the slice is empty",
                help="check which array and which axis are sliced",
                use=Note(op.m.site(op.node), f"this {op.function} is over no elements"),
            )
