"""The records of new arrays: constants, positions and triangles."""

from __future__ import annotations

import math

from ..modeling import Array, Dim, Unsure
from ..modeling.arguments import to_int
from . import arithmetic
from .cells import NO_LEAKS, UNKNOWN, Cell, Span, constant
from .records import LAST, Padding, Track, Zones, is_padding, uniform
from .tracker import Call

# Where each zone lies, counted from the valid length of a right-padded axis.
_OFFSETS = ((-math.inf, -2), (-1, -1), (0, 0), (1, math.inf))


_KEPT = {"triu": "ge", "eye": "eq", "identity": "eq"}  # how a column compares with its row, if not by "le"


def span_of(call: Call, track: Track, zone: int) -> Span:
    """The positions in one zone."""
    excess = call.tracker.excess(Dim(track.size))
    if excess is None or track.merged:
        raise Unsure
    low, high = _OFFSETS[zone]
    if track.left:
        return Span(1, -1, -high - 1, -low - 1, track.name)
    return Span(0, 1, low + excess, high + excess, track.name)


def filled(call: Call) -> Padding:
    name = call.op.function.removesuffix("_like")
    if name == "empty":
        raise Unsure
    cell = call.read({"zeros": 0, "ones": 1}.get(name, call["fill_value"])).valid
    tracks = call.tracker.new_tracks(call.result.axes)
    if call.op.function.endswith("_like") and len(like := call.read(call.first).tracks) == len(tracks):
        tracks = like
    return uniform(cell if cell.value is not None else UNKNOWN, tracks)


def positions(call: Call) -> Padding | None:
    tracks = call.tracker.new_tracks(call.result.axes)
    if not tracks:
        return None
    start = 0 if call["stop"] is None else call["start"] or 0
    if not isinstance(start, (int, float)) or call["step"] not in (None, 1):
        raise Unsure
    return counted(call, tracks[0], start)


def iota(call: Call) -> Padding:
    axes = call.result.axes
    tracks, indices = call.tracker.new_tracks(axes), call.tracks_at(axes, call["dimension"] or 0)
    if not indices:
        return uniform(Cell("index"), tracks)
    along = counted(call, tracks[indices[0]])
    return Padding.of(tracks, lambda zones: along[(zones[indices[0]],)])


def counted(call: Call, track: Track, start: float = 0) -> Padding:
    leaks = NO_LEAKS
    if track.left:
        message = f"these positions count the padding on the left of `{track.name}`"
        leaks = frozenset({call.leak(message, "use cumsum(mask) - 1", "position", offset=True)})
    shift = Span(0, 0, start, start)
    return Padding.of(
        (track,), lambda zones: Cell("index", leaks=leaks, sign=1, span=span_of(call, track, zones[0]).plus(shift))
    )


def spaced(call: Call) -> Padding | None:
    """`linspace` or a window, whose step depends on the number of points unless its ends do too."""
    tracks = call.tracker.new_tracks(call.result.axes)
    if not tracks:
        return None
    if not all(isinstance(call[end] or 0, (int, float)) for end in ("start", "stop")):
        raise Unsure
    message = f"the step of this {call.op.function} depends on the padded length of `{tracks[0].name}`"
    leak = call.leak(message, "divide arange by the valid length", "length", factor=True)
    return uniform(Cell("index", leaks=frozenset({leak})), tracks)


def below_diagonal(call: Call, tracks: tuple[Track, ...], zones: Zones, k: int = 0, name: str = "le") -> Cell:
    """Whether, in a zone of the last two tracks, the column is at most the row plus `k`."""
    row, column = (Cell("index", span=span_of(call, tracks[i], zones[i])) for i in (-2, -1))
    return arithmetic.binary(name, column, arithmetic.binary("add", row, constant(k), False), False)


def triangle(call: Call) -> Padding | None:
    name, axes = call.op.function, call.result.axes
    if not call.tracker.positions(axes):
        return None
    if call.tracker.positions(axes)[-2:] != [-2, -1]:
        raise Unsure
    is_new = name in ("tri", "make_causal_mask", "eye", "identity")
    record = uniform(constant(1), call.tracker.new_tracks(axes)) if is_new else call.known(call.first)
    k = to_int(call.op, call["k"] or 0)

    def cell_at(zones: Zones) -> Cell:
        kept = below_diagonal(call, record.tracks, zones, k, _KEPT.get(name, "le"))
        return arithmetic.chosen(kept, record[zones], constant(0), is_padding(zones))

    return Padding.of(record.tracks, cell_at)


def are_positions(call: Call, record: Padding) -> bool:
    """Whether it is that of `arange(n)`."""
    rows = enumerate(record.cells)
    return len(record.tracks) == 1 and all(c.span and c.span == span_of(call, record.tracks[0], z) for z, c in rows)


def noise(call: Call) -> Padding | None:
    """Random numbers, if their parameters have no padding."""
    tracks = call.tracker.new_tracks(call.result.axes)
    if any(call.tracker.positions(operand.axes) for operand in call.op.operands):
        raise Unsure
    return uniform(Cell("data", sign=1), tracks) if tracks else None


def zone_at(call: Call, track: Track, span: Span) -> int | None:
    """The zone that holds all of some positions."""
    for zone in range(len(_OFFSETS)):
        own = span_of(call, track, zone)
        if own[:2] == span[:2] and own.low <= span.low and span.high <= own.high and span.axis in (None, own.axis):
            return zone if span.exact or zone <= LAST else None
    return None


def limits(call: Call) -> None:
    """`finfo`, whose extremes serve as infinities."""
    for name, value in {"min": -1e38, "max": 1e38, "eps": 1e-7, "tiny": 1e-38}.items():
        if isinstance(limit := getattr(call.returned, "slots", {}).get(name), Array):
            call.tracker.attach(limit, uniform(constant(value)))
