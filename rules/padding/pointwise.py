"""The effects of operations that work element by element."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeAlias

from ..modeling import Array, Axes, Dim, Unsure, Value, Variadic
from . import arithmetic
from .cells import UNKNOWN, Cell, constant, narrowed
from .records import VAGUE, Padding, Track, Zones, is_padding, uniform
from .tracker import MAX_TRACKS, Call

Labelled: TypeAlias = tuple[Padding, Sequence[Hashable]]  # a record, with a label for each track
Rule: TypeAlias = Callable[..., Cell]  # takes a cell of each operand, and the keyword `in_padding`


def merged(call: Call, operands: list[Labelled], labels: Sequence[Hashable], rule: Rule) -> Padding:
    """Combine records whose tracks line up by label. The result has the tracks of `labels`, in that order."""
    if len(labels) > MAX_TRACKS:
        raise Unsure
    tracks: dict[Hashable, Track] = {}
    for record, names in sorted(operands, key=lambda operand: operand[0].is_uniform):
        for name, track in zip(names, record.tracks, strict=True):
            known = tracks.setdefault(name, track)
            if (known.name, known.size, known.merged) != (track.name, track.size, track.merged):
                raise Unsure
            if known.left != track.left and not record.is_uniform:
                return misaligned([each for each, _ in operands])

    def cell_at(zones: Zones) -> Cell:
        at = dict(zip(labels, zones, strict=True))
        cells = []
        for record, names in operands:
            cell = record[tuple(at[name] for name in names)]
            is_stretched = bool(labels) and not is_padding(tuple(at[name] for name in names))
            is_stretched &= not names or (is_padding(zones) and cell.state != "index" and len(labels) == 1)
            cells.append(cell._replace(stretched=True) if is_stretched and cell.value is None else cell)
        cell = rule(*cells, in_padding=is_padding(zones) or call.tracker.in_padding)
        return cell._replace(stretched=False) if cell.stretched else cell

    if any(label not in tracks for label in labels):
        raise Unsure
    return Padding.of(tuple(tracks[label] for label in labels), cell_at)


def misaligned(records: list[Padding]) -> Padding:
    """One operand has been flipped, so its padding meets the valid part of another, or of the mask."""
    tracked = [record for record in records if record.tracks and not record.is_uniform]
    turned = next(record for record in tracked if record.tracks[0].turned or record is tracked[-1])
    track = turned.tracks[0]
    is_plain = all(len(each.tracks) == 1 and each.valid.state in ("data", "constant") for each in tracked)
    if track.merged or not (track.turned and is_plain and turned.valid.state == "data"):
        raise Unsure
    leaky, straight = Cell("data").leaking(track.turned), track._replace(left=not track.left, turned=None)
    return Padding.of((straight,), lambda zones: UNKNOWN if is_padding(zones) else leaky)


def aligned(call: Call, value: Value, target: Axes) -> Labelled:
    """An operand as it is broadcast to a shape. Its tracks are labelled by their position from the end."""
    record, axes = call.read(value), call.axes_of(value)
    own = call.tracker.positions(axes)
    for position in call.tracker.positions(target):
        facing = axes[position] if -position <= len(axes) else Dim(1)
        is_hidden = any(isinstance(axis, Variadic) for axis in axes[position:])
        if is_hidden or (position not in own and getattr(facing, "size", None) != 1):
            return VAGUE, ()
    # In a loop, what has no record may be this step's part of the mask.
    is_foreign = isinstance(value, Array) and value.padding is None and value.kind != "float"
    return (VAGUE, ()) if record is VAGUE or (is_foreign and call.tracker.in_padding) else (record, own)


def broadcast(call: Call, values: Sequence[Value], rule: Rule, target: Axes | None = None) -> Padding:
    target = call.result.axes if target is None else target
    if any(isinstance(axis, Variadic) and not axis.name for axis in target):
        raise Unsure
    labels = call.tracker.positions(target)
    operands = [aligned(call, value, target) for value in values]
    if any(name not in labels for _, names in operands for name in names):
        raise Unsure
    new = [label for label in labels if not any(label in names for _, names in operands)]
    operands.append((uniform(UNKNOWN, tuple(call.tracker.new_track(target[label]) for label in new)), new))
    return merged(call, operands, labels, lambda *cells, in_padding: rule(*cells[:-1], in_padding=in_padding))


def _operands(call: Call) -> list[Value]:
    if call["where"] is not None:
        raise Unsure
    return list(call.op.args) or [call.first]


def _cast(kind: str | None, was: str | None, cell: Cell) -> Cell:
    if kind == was or kind not in ("bool", "int") or was == "bool":
        return cell
    if cell.value is not None:
        return constant(bool(cell.value)) if kind == "bool" else cell if cell.value.is_integer() else UNKNOWN
    return cell if kind == "int" and cell.span else UNKNOWN


def same(call: Call) -> Padding:
    """The same elements, perhaps with another dtype or with new axes that are not padded."""
    source = call["a object"] or call.first
    return call.known(source).map(partial(_cast, call.result.kind, getattr(source, "kind", call.result.kind)))


def cleaned(call: Call) -> Padding:
    """`nan_to_num`, which is there to change what the padding holds unless that is finite."""
    return call.known(call.first).map(lambda cell: cell if math.isfinite(cell.value or 0) else UNKNOWN)


def stretch(call: Call) -> Padding:
    return broadcast(call, [call.first], lambda x, in_padding: arithmetic.chosen(constant(1), x, x, in_padding))


def unary(call: Call) -> Padding:
    x = _operands(call)[0]
    name = arithmetic.canonical(call.op.function)
    if name == "not" and call.op.function != "logical_not" and call.result.kind != "bool":
        raise Unsure
    return call.known(x).map(partial(arithmetic.unary, name))


def binary(call: Call) -> Padding:
    return _binary(call, arithmetic.canonical(call.op.function))


def function(call: Call) -> Padding:
    return unary(call) if len(call.op.args) == 1 else binary(call)


def in_place(call: Call) -> Padding:
    record = _binary(call, call.op.function[1:])
    if call.result.axes and getattr(call.first, "library", None) != "jax":
        call.tracker.overwrite(call.first, record)
    return record


def _binary(call: Call, name: str) -> Padding:
    operands = _operands(call)
    if len(operands) != 2:
        raise Unsure
    a, b = operands
    if name == "mul" and a is b:
        return call.known(a).map(partial(arithmetic.unary, "square"))
    # `tokens != pad_id` and `labels >= 0` read a mask out of the data.
    is_integral = any(getattr(each, "kind", None) == "int" for each in operands)
    is_test = name in ("eq", "ne") or (name in ("lt", "le", "gt", "ge") and is_integral)
    finds_fill = is_test and not (call.axes_of(a) and call.axes_of(b))
    # `count > 0` guards a division, and masks no position.
    is_guard = name in arithmetic.COMPARISONS and not (call.tracker.positions(call.result.axes) or call.tracker.in_step)
    differ = call.read(a).cells[0] is not call.read(b).cells[0]

    def rule(x: Cell, y: Cell, in_padding: bool) -> Cell:
        if in_padding and name == "sub" and x is y and differ:  # as in `where(mask, y, x) - x`
            return constant(0)
        result = arithmetic.binary(name, x, y, in_padding)
        if is_guard and result.state == "unknown" and "unknown" not in (x.state, y.state):
            return Cell("index", sign=1)
        return UNKNOWN if in_padding and finds_fill and result.value is None else result

    return broadcast(call, operands, rule)


def where(call: Call) -> Padding:
    test, a, b = call["condition pred"], call["x on_true"], call["y on_false"]
    return broadcast(call, (test, a, b), arithmetic.chosen)


def clip(call: Call) -> Padding:
    bounds = {"max": call["a_min min"], "min": call["a_max max"]}
    given = {name: bound for name, bound in bounds.items() if bound is not None}

    def rule(x: Cell, *limits: Cell, in_padding: bool) -> Cell:
        for name, limit in zip(given, limits, strict=True):
            x = arithmetic.binary(name, x, limit, in_padding)
        return x

    return broadcast(call, (call["a x"], *given.values()), rule)


def opaque(*cells: Cell) -> Cell:
    """Some function of several cells, of which we know only that garbage in gives garbage out."""
    if any(cell.state == "unknown" or cell.is_huge for cell in cells) or all(c.state != "data" for c in cells):
        return UNKNOWN
    return Cell("data", leaks=narrowed(leak for cell in cells for leak in cell.leaks), sign=1)


def loss(call: Call) -> Padding:
    """A loss for each element. A constant label may switch it off."""
    operands = [value for value in (*call.op.args, *call.op.kwargs.values()) if isinstance(value, Array)]
    return broadcast(call, operands, _of_data)


def _of_data(*operands: Cell, in_padding: bool) -> Cell:
    is_garbage = all(cell.state == "data" for cell in operands) and not all(cell.stretched for cell in operands)
    return opaque(*operands) if is_garbage or not in_padding else UNKNOWN
