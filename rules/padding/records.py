"""The record that an array carries: its padded axes, and a cell for each combination of their zones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, TypeAlias

from shapelint.dims import Size

from .cells import UNKNOWN, Cell, Leak, Leaks, mixed

# The zones of an axis, from its valid end to its padded end. The two at the boundary hold one position each.
BODY, LAST, NEXT, REST = ZONES = range(4)
Zones: TypeAlias = tuple[int, ...]
Line: TypeAlias = tuple[Cell, ...]  # a cell for each zone of one axis


class Track(NamedTuple):
    """A padded axis. Its valid part is as long as the whole axis would be on unpadded input."""

    name: str
    size: Size | None
    left: bool = False
    turned: Leak | None = None  # what moved the padding from where it was declared to be
    merged: bool = False  # flattened with another axis, so that the padding lies in many runs
    unmerged: Size | None = None  # the size that it had, if it was merged with all the axes before it


@dataclass(frozen=True)
class Padding:
    """The tracks are in the order of the array's axes, so the record stays true as other axes come and go."""

    tracks: tuple[Track, ...]
    cells: tuple[Cell, ...]
    epoch: int = 0  # how many in-place writes came before it

    @classmethod
    def of(cls, tracks: tuple[Track, ...], cell_at: Callable[[Zones], Cell]) -> Padding:
        cells = ((zones, cell_at(zones)) for zones in product(ZONES, repeat=len(tracks)))
        return cls(tracks, tuple(c.with_leaks(()) if c.leaks and is_padding(zones) else c for zones, c in cells))

    def __getitem__(self, zones: Zones) -> Cell:
        position = 0
        for zone in zones:
            position = position * len(ZONES) + zone
        return self.cells[position]

    def valid_cells(self) -> Iterator[Cell]:
        return map(self.__getitem__, product((BODY, LAST), repeat=len(self.tracks)))

    @property
    def valid(self) -> Cell:
        return mixed(*self.valid_cells())

    @property
    def is_uniform(self) -> bool:
        """Whether it is one constant throughout, which has no side that its padding is on."""
        return len(set(self.cells)) == 1 and self.cells[0].value is not None

    def map(self, change: Callable[[Cell], Cell]) -> Padding:
        return Padding.of(self.tracks, lambda zones: change(self[zones]))

    def line(self, index: int, others: Zones) -> Line:
        return tuple(self[(*others[:index], zone, *others[index:])] for zone in ZONES)

    def collapsed(self, index: int, collapse: Callable[[Line], Cell]) -> Padding:
        """The record without one track."""
        return Padding.of(without(self.tracks, index), lambda others: collapse(self.line(index, others)))

    def along(self, index: int, change: Callable[[Line], Line], track: Track | None = None) -> Padding:
        """The record with each line of one track changed, and perhaps the track too."""
        tracks = (*self.tracks[:index], track or self.tracks[index], *self.tracks[index + 1 :])
        return Padding.of(tracks, lambda at: change(self.line(index, (*at[:index], *at[index + 1 :])))[at[index]])

    def reordered(self, order: list[int]) -> Padding:
        tracks = tuple(self.tracks[index] for index in order)
        return Padding.of(tracks, lambda zones: self[tuple(zones[order.index(i)] for i in range(len(order)))])

    def resized(self, sizes: list[Size | None]) -> Padding:
        return replace(self, tracks=tuple(t._replace(size=size) for t, size in zip(self.tracks, sizes, strict=True)))


def uniform(cell: Cell, tracks: tuple[Track, ...] = ()) -> Padding:
    return Padding.of(tracks, lambda _: cell)


def is_padding(zones: Zones) -> bool:
    return any(zone >= NEXT for zone in zones)


def valid_in(line: Line) -> Cell:
    return mixed(line[BODY], line[LAST])


def leaks_throughout(line: Line) -> Leaks:
    return line[BODY].leaks & line[LAST].leaks


def without(tracks: tuple[Track, ...], index: int) -> tuple[Track, ...]:
    return (*tracks[:index], *tracks[index + 1 :])


VAGUE = Padding((), (UNKNOWN,))
