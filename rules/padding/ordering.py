"""The effects of operations that depend on the order of an axis: accumulating, flipping, rolling and sorting."""

from __future__ import annotations

from functools import partial

from ..modeling import Dim, Unsure
from . import arithmetic
from .cells import UNKNOWN, Cell, Leak, describe, held, mixed, narrowed
from .creation import are_positions
from .records import BODY, LAST, NEXT, REST, Line, Padding, Track, valid_in
from .reductions import NEUTRAL, across_features, collapse, cure_for, family_of, is_harmless, verdict
from .tracker import Call


def cumulative(call: Call) -> Padding:
    name, record = call.op.function, call.known(call.first)
    family = family_of(name.removeprefix("nan").removeprefix("cumulative_").removeprefix("cum"))
    index = call.ordered_track(call.first, call["axis"])
    if call.flag("include_initial"):
        raise Unsure
    if index is None:
        return record.map(partial(across_features, family=family))
    track = record.tracks[index]
    total = object()
    starts_in_padding = call.flag("reverse") != track.left

    def accumulated(line: Line) -> Line:
        valid = valid_in(line)
        is_kept = valid.value is not None and (valid.value == NEUTRAL[family] or family in ("max", "min"))
        whole = valid if is_kept else valid.varied(narrowed(valid.leaks, factor=True, offset=True), valid.sign)
        harmless, fill = verdict(family, line, name.startswith("nan"))
        if not starts_in_padding:
            body = whole.with_leaks(narrowed(line[BODY].leaks, factor=True, offset=True))
            if harmless:  # the total is repeated to the end
                whole = whole._replace(tag=total) if not is_kept else whole
                tail = whole if is_kept else held(whole)
                return body, whole, tail, tail
            return body, whole, *(Cell("data") if harmless is False and fill.state == "data" else UNKNOWN,) * 2
        if harmless is False and valid.state == "data":
            message = f"this {name} starts in the padding of `{track.name}`, which holds {describe(fill)}"
            whole = whole.leaking(call.leak(message, cure_for(family), offset=True, track=track, source=valid))
        elif not harmless:
            whole = Cell("unknown", leaks=whole.leaks)
        return whole, whole, *(line[NEXT:] if harmless else (UNKNOWN, UNKNOWN))

    return record.along(index, accumulated)


def turned(track: Track, leak: Leak) -> Track:
    return track._replace(left=not track.left, turned=None if track.turned else leak)


def flipped(call: Call, record: Padding, index: int) -> Padding:
    """A flip leaks only if nothing flips the result back."""
    track = record.tracks[index]
    if are_positions(call, record):
        last = call.read(Dim(track.size) - 1).valid  # reversed positions count down from it
        return record.map(lambda cell: arithmetic.binary("sub", last, cell, False))
    message = f"this reverses `{track.name}` with its padding, which moves to the other end"
    leak = call.leak(message, "reverse only the valid part: index with length - 1 - arange(n)")
    return record.along(index, lambda line: line, turned(track, leak))


def flip(call: Call) -> Padding:
    record = call.known(call.first)
    axis = {"flipud": 0, "fliplr": 1}.get(call.op.function, call["axis dimensions"])
    for index in call.tracks_at(call.axes_of(call.first), axis):
        record = flipped(call, record, index)
    return record


def roll(call: Call) -> Padding:
    record, shift = call.known(call.first), call["shift"]
    index = call.ordered_track(call.first, call["axis"])
    if index is None:
        return record
    track = record.tracks[index]
    if not isinstance(shift, int) or not shift:
        raise Unsure

    def rolled(line: Line) -> Line:
        valid = valid_in(line)
        if valid.state != "data" or line[NEXT].is_unknown:
            return (UNKNOWN,) * len(line)
        message = f"this roll wraps the padding of `{track.name}` into the valid part"
        wrapped = valid.leaking(call.leak(message, "shift with a slice and a pad, after masking", track=track))
        if (shift < 0) != track.left:
            return valid, wrapped._replace(wrapped=line[NEXT]), UNKNOWN, UNKNOWN
        return wrapped, line[BODY], line[LAST], UNKNOWN

    return record.along(index, rolled)


def sort(call: Call) -> Padding:
    name, record = call.op.function, call.known(call.first)
    index = call.ordered_track(call.first, call["axis dimension"])
    gives_positions = name.startswith("arg")
    if index is None:
        return record.map(lambda cell: cell.varied() if cell.value is None else UNKNOWN if gives_positions else cell)
    track, descending = record.tracks[index], call.flag("descending")
    fill, valid = record.collapsed(index, lambda line: mixed(*line[NEXT:])).valid, record.valid
    is_high = repr(fill.value) == "nan" or is_harmless("min", fill, valid)
    is_low = is_harmless("max", fill, valid)
    leaks = narrowed(leak for leak in valid.leaks if not (gives_positions and (leak.factor or leak.offset)))
    result = Cell("data", leaks=leaks, sign=1 if gives_positions else valid.sign)
    message = f"this {name} moves the padding of `{track.name}`, which holds {describe(fill)}, into the valid part"
    leak = call.leak(message, cure_for("max" if descending != track.left else "min"), track=track, source=valid)
    if len(record.tracks) > 1 or valid.is_unknown:
        raise Unsure
    if not is_high and not is_low and None in (is_high, is_low):
        return record.along(
            index, lambda _: (result._replace(state="data" if leaks else "unknown"),) * 2 + (UNKNOWN,) * 2
        )
    if not is_high and not is_low:
        return record.along(index, lambda _: (result.leaking(leak),) * 2 + (UNKNOWN,) * 2)
    rest = UNKNOWN if gives_positions else fill
    ends_left = bool(is_high) == descending
    after = track if ends_left == track.left else turned(track, leak)
    return record.along(index, lambda _: (result, result, rest, rest), after)


def top_k(call: Call) -> tuple[Padding, Padding]:
    record = call.known(call.first)
    index = call.ordered_track(call.first, call["axis"])
    if call["mode"] not in (None, "largest"):
        raise Unsure
    if index is None:
        values = record.map(partial(across_features, family="max"))
    else:
        values = record.collapsed(index, partial(collapse, call, "top_k", record.tracks[index]))
    return values, values.map(lambda cell: UNKNOWN if cell.value is not None else cell.varied())


def whole_axis(call: Call) -> Padding:
    """A function, such as a gradient, whose last valid element is wrong with any fill."""
    record = call.known(call.first)
    index = call.ordered_track(call.first, call["axis"])
    if index is None or record.valid.state != "data" or len(call.op.args) > 1:
        raise Unsure
    track = record.tracks[index]
    message = f"this {call.op.function} takes the end of the padding of `{track.name}` for the end of the data"
    leak = call.leak(message, "work from differences of neighbours, and mask those", track=track)
    if call.op.function != "gradient":
        if call["x dx"] is not None and not isinstance(call["x dx"], float):
            raise Unsure
        return record.collapsed(index, lambda line: UNKNOWN if line[REST].is_unknown else line[BODY].leaking(leak))
    return record.along(index, lambda line: (line[BODY].varied(), line[LAST].leaking(leak), UNKNOWN, UNKNOWN))


def spectrum(call: Call) -> Padding:
    """A Fourier transform. An inverse one may undo the leak, as in a convolution, so its result is unknown."""
    record = call.known(call.first)
    index = call.ordered_track(call.first, call["axis"])
    if call.op.function not in ("fft", "rfft") or call["n"] is not None or record.valid.state != "data":
        raise Unsure
    if index is None:
        return record.map(across_features)
    message = f"the frequencies of this {call.op.function} depend on the padded length of `{record.tracks[index].name}`"
    leak = call.leak(message, "fill the padding with 0, and give a fixed n=")
    return call.fitted(record.along(index, lambda line: (valid_in(line).leaking(leak),) * 2 + (UNKNOWN,) * 2))
