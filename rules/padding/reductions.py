"""The effects of reductions, and of the normalisations that are built on them."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

from ..modeling import Array, Axes, Dim, Unsure, Value
from . import arithmetic
from .cells import HUGE, TINY, UNKNOWN, Cause, Cell, Leaks, Span, agree, constant, describe, mixed, narrowed
from .pointwise import broadcast
from .records import BODY, LAST, NEXT, Line, Padding, Track, valid_in
from .tracker import Call

NEGLIGIBLE_LOGIT = -10
_FAMILIES = {
    "sum": "sum product count_nonzero norm vector_norm any or",
    "prod": "prod all and",
    "max": "max amax argmax top_k",
    "min": "min amin argmin",
    "logsumexp": "logsumexp softmax log_softmax attention",
    "mean": "mean average",
}
_FAMILY = {name: family for family, names in _FAMILIES.items() for name in names.split()}
NEUTRAL = {"sum": 0, "prod": 1, "max": -math.inf, "min": math.inf, "logsumexp": -math.inf}
_SKIPPED = constant(math.nan)._replace(tag="skipped")  # an element that `where=` leaves out


def family_of(name: str) -> str:
    """The reductions of a family are safe with the same fill. With "spread", none is."""
    return _FAMILY.get(name.removeprefix("reduce_").removeprefix("nan"), "spread")


def is_harmless(family: str, fill: Cell, valid: Cell) -> bool | None:
    """Whether a reduction is the same with and without some padding: yes, no, or cannot tell."""
    value = fill.value
    if fill == _SKIPPED:
        return True
    if fill.is_unknown or (fill.state == "index" and family in ("max", "min")):
        return None
    if value is None or family not in NEUTRAL or math.isnan(value):
        return False
    if family in ("sum", "prod"):
        return abs(value - NEUTRAL[family]) < TINY
    direction = -1 if family == "min" else 1
    value *= direction
    if value <= -HUGE:
        return True
    if family == "logsumexp":
        return None if value < NEGLIGIBLE_LOGIT else False
    if valid.value is not None:
        return value <= valid.value * direction
    if value <= 0 and valid.sign == direction:
        return True
    return None if value < 0 or valid.state != "data" else False


def verdict(family: str, line: Line, skips_nan: bool = False) -> tuple[bool | None, Cell]:
    """Whether all the padding of a line is harmless, and the fill that is not."""
    valid = valid_in(line)
    if family in ("max", "min") and all(agree(fill, line[LAST]) for fill in line[NEXT:]):
        return True, line[NEXT]
    answers = [(skips_nan and repr(f.value) == "nan") or is_harmless(family, f, valid) for f in line[NEXT:]]
    if False in answers:
        return False, line[NEXT + answers.index(False)]
    return all(answers) or None, line[NEXT]


def cure_for(family: str) -> str:
    if family not in NEUTRAL:
        return "pass where=mask, or divide a masked sum by mask.sum()" if family == "mean" else "pass where=mask"
    return f"fill the padding with {NEUTRAL[family]:g} first: where(mask, x, {NEUTRAL[family]:g})"


def across_features(cell: Cell, family: str = "sum") -> Cell:
    """A reduction along an axis that is not padded."""
    if cell.value is not None:
        is_kept = family in ("max", "min", "mean") or cell.is_huge or cell.value == NEUTRAL.get(family)
        return cell if is_kept else UNKNOWN
    # What was pooled from the padding differs from feature to feature, so normalising them does not cancel it.
    leaks = frozenset(
        replace(e, offset=False, factor=e.factor and (e.cause == "length" or not e.offset)) for e in cell.leaks
    )
    return cell.varied(leaks, cell.sign)._replace(summarises=cell.tag or cell.summarises)


def collapse(call: Call, name: str, track: Track, line: Line) -> Cell:
    """A reduction along a padded axis."""
    family, line = family_of(name), _unordered(line)
    kept = [cell for cell in line[:NEXT] if cell != _SKIPPED]
    valid = mixed(*kept) if kept else constant(0)
    harmless, fill = verdict(family, line, name.startswith("nan"))
    if kept and len(set(line)) == 1 and valid.value is not None:
        if family in ("max", "min", "mean") or valid.is_huge or valid.value == NEUTRAL.get(family):
            return valid
    elif _is_masked_out(valid) and not _is_inverted(call, line):
        return UNKNOWN  # the code may count the padding on purpose
    result = valid.varied(_through(family, name, valid.leaks), 1 if family == "spread" else valid.sign)
    if harmless and valid.value == 1 and name == "sum" and not track.merged:
        excess = call.tracker.excess(Dim(track.size))
        return result._replace(span=None if excess is None else Span(0, 1, excess, excess, track.name))
    if harmless is None and (family in NEUTRAL or valid.is_unknown or family == "spread" or name.startswith("nan")):
        return result._replace(state="unknown")
    if harmless and track.left and name.startswith("arg"):  # the position counts the padding, perhaps on purpose
        return UNKNOWN
    if harmless or valid.state == "unknown":
        return result
    is_count = (family == "mean" and (fill.value == 0 or fill.is_unknown)) or (family == "sum" and fill == valid)
    cause: Cause = "length" if is_count and fill.state != "data" else "fill"
    if cause == "length" and any(leak.cause == "length" and leak.factor for leak in valid.leaks):
        return UNKNOWN
    message = f"this {name} takes in the padding of `{track.name}`, which holds {describe(fill)}"
    if cause == "length":
        message = f"this {name} counts the padded positions of `{track.name}`"
    elif _is_masked_out(valid):
        message, cause = f"this {name} keeps the padding of `{track.name}`, and masks out the valid part", "mask"
    cure = "invert the mask" if cause == "mask" else cure_for(family)
    may_cancel = not name.startswith("arg")
    return result.leaking(
        call.leak(message, cure, cause, factor=may_cancel, offset=may_cancel, track=track, source=valid)
    )


def _unordered(line: Line) -> Line:
    """A reduction does not mind that an element has changed places with the padding."""
    moved = line[LAST].wrapped
    is_still_there = moved is not None and moved.value is not None and line[NEXT].is_unknown
    return (line[BODY], line[BODY], *line[NEXT:]) if is_still_there else line


def _is_masked_out(cell: Cell) -> bool:
    return cell.value == 0 or cell.is_huge or cell == _SKIPPED


def _is_inverted(call: Call, line: Line) -> bool:
    """Whether a line whose valid part is masked out has surely been given the mask the wrong way round."""
    return call.tracker.knows_polarity and all(cell.state == "data" for cell in line[NEXT:])


def _through(family: str, name: str, leaks: Leaks) -> Leaks:
    """The leaks that are left in a reduction of leaky elements."""
    if name.startswith("arg"):
        return frozenset(leak for leak in leaks if not (leak.factor or leak.offset))
    if name.removeprefix("nan") in ("var", "std", "ptp"):
        return frozenset(leak for leak in leaks if not leak.offset)
    return narrowed(leaks, factor=family != "logsumexp", offset=True)


def reduced(call: Call, name: str, record: Padding, axes: Axes, axis: Value) -> Padding:
    indices = call.tracks_at(axes, axis)
    has_others = len(call.named_axes(axes, axis)) > len(indices)
    for index in indices:
        record = record.collapsed(index, partial(collapse, call, name, record.tracks[index]))
    if has_others and indices:  # the count of a mask over several axes is no length
        return record.map(lambda cell: cell._replace(span=None))
    if name.startswith("arg") and not indices:
        return record.map(lambda c: UNKNOWN if c.value is not None else c.varied(unscaled(c.leaks), 1))
    return record.map(partial(across_features, family=family_of(name))) if has_others else record


def unscaled(leaks: Leaks) -> Leaks:
    """The leaks after an operation that a factor of the padded length has no effect on."""
    return narrowed(leak for leak in leaks if not (leak.factor and leak.cause == "length"))


def _selected(call: Call) -> tuple[Padding, Axes]:
    """The first argument, less the elements that `where=`, `weights=` or `b=` leave out."""
    x, keep = call.first, call["where weights b"]
    axes = call.axes_of(x)
    if keep is None:
        return call.known(x), axes
    if call["where"] is not None and call["b"] is not None:
        raise Unsure
    if call["weights"] is not None and len(call.axes_of(keep)) != len(axes):
        (position,) = call.named_axes(axes, call["axis"])[:1]
        assert isinstance(keep, Array)
        keep = keep.copy((*keep.axes, *[Dim(1)] * (-position - 1)))

    def rule(cell: Cell, kept: Cell, in_padding: bool) -> Cell:
        if kept.value is not None:
            return cell if kept.value else _SKIPPED
        return UNKNOWN if kept.is_unknown or (in_padding and kept.state == "index") else cell

    return broadcast(call, (x, keep), rule, axes), axes


def _restored(record: Padding) -> Padding:
    return record.map(lambda cell: UNKNOWN if cell == _SKIPPED else cell)


def reduction(call: Call) -> Padding:
    name = call.op.function
    if call["ord"] not in (None, 1, 2, "fro") or call["mean"] is not None or call.flag("returned"):
        raise Unsure
    record, axes = _selected(call)
    if call["initial"] == 0 and family_of(name) in ("max", "min"):  # so a fill of 0 changes nothing
        record = record.map(lambda cell: _SKIPPED if cell.value == 0 else cell)
    record = _restored(reduced(call, name, record, axes, call["axis axes"]))
    if name.endswith("norm"):
        return record.map(lambda cell: cell._replace(sign=1))
    return record


def einops(call: Call) -> Padding:
    """`einops.reduce`, for patterns that keep or drop each padded axis whole."""
    name, axes = call["reduction"], call.axes_of(call.first)
    if not isinstance(name, str) or len(call.tracker.positions(axes)) != 1:
        raise Unsure
    record = call.known(call.first)
    if call.tracker.positions(call.result.axes):
        return record.map(partial(across_features, family=family_of(name)))
    return reduced(call, name, record, axes, tuple(call.tracker.positions(axes)))


def normalisation(call: Call) -> Padding:
    """`softmax`, `log_softmax` and `standardize`."""
    if call["mean variance"] is not None:
        raise Unsure
    record, axes = _selected(call)
    return normalised(call, call.op.function, record, call.tracks_at(axes, call["axis"]))


def normalised(call: Call, name: str, record: Padding, indices: list[int]) -> Padding:
    sign = {"softmax": 1, "attention": 1, "log_softmax": -1}.get(name, 0)
    if not indices:
        return record.map(lambda cell: UNKNOWN if cell.value is not None else cell.varied(sign=sign))
    for index in indices:
        record = record.along(index, partial(_normalise, call, name, record.tracks[index], sign))
    return record


def _normalise(call: Call, name: str, track: Track, sign: int, line: Line) -> Line:
    line = _unordered(line)
    family, valid = family_of(name), mixed(*(c for c in line[:NEXT] if not (c.is_huge or c == _SKIPPED)), line[BODY])
    if len(set(line)) == 1 and valid.value is not None and math.isfinite(valid.value) and sign > 0:
        return (Cell("data", sign=1),) * len(line)  # a row that is all masked gets equal weights
    if valid.is_huge or valid == _SKIPPED:
        if not _is_inverted(call, line):
            return (UNKNOWN,) * len(line)
        message = f"this {name} keeps the padding of `{track.name}`, and masks out the valid part"
        return (Cell("data", sign=sign).leaking(call.leak(message, "invert the mask", track=track)),) * len(line)
    harmless, fill = verdict(family, line)
    leaks = narrowed(leak for leak in valid.leaks if not (leak.offset or (leak.factor and not sign)))
    if harmless is False and valid.state != "unknown":
        message = f"this {name} takes in the padding of `{track.name}`, which holds {describe(fill)}"
        cure = f"{cure_for(family)}, or pass where=mask" if name == call.op.function and sign else cure_for(family)
        leaks |= {call.leak(message, cure, factor=sign >= 0, offset=sign <= 0, track=track, source=valid)}

    def weight(zone: int) -> Cell:
        cell = line[zone]
        if sign and (cell == _SKIPPED or (cell.is_huge and cell.sign < 0)):
            return arithmetic.unary("exp" if sign > 0 else "identity", constant(-math.inf))
        if zone > LAST and (cell.is_unknown or cell == _SKIPPED or harmless is None):
            return UNKNOWN
        return Cell("unknown" if valid.state == "unknown" else "data", leaks=leaks, sign=sign)

    return tuple(map(weight, range(len(line))))


def covariance(call: Call) -> Padding:
    """`cov` and `corrcoef`, of observations along a padded axis."""
    source = call["m x"]
    axes = call.axes_of(source)
    if call["fweights aweights"] is not None or call.tracker.positions(call.result.axes):
        raise Unsure
    return reduced(call, call.op.function, call.known(source), axes, tuple(call.tracker.positions(axes)))
