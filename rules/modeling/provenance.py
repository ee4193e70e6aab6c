"""What an axis or an array remembers of where it came from, which tells a deliberate step from an accident.

All of it is plain data, which a summary of a call can hold. An axis has a note, and an array has a trait.
"""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from shapelint.interpreter.contract import Site
from shapelint.interpreter.domain.axes import Axes, Dim
from shapelint.interpreter.domain.objects import Scope
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir


class Added(NamedTuple):
    """An axis of size 1 that the program inserted, by `None`, `reshape`, `expand_dims` or `keepdims`."""

    names: ir.Names | None  # those of the function that added it
    statement: ir.Node | None
    kept: Dim | None  # the axis that `keepdims` left it in place of

    @classmethod
    def now(cls, m: Machine, kept: Dim | None = None) -> Added:
        frame = m.path.frame
        return cls(frame.function.node.names if frame.function else None, frame.statement, kept)

    def is_in_sight(self, m: Machine) -> bool:
        """Whether the running function added it, or one around it."""
        if self.names is None:
            return m.path.frame.function is None
        scope: Scope | None = m.path.frame.scope
        while scope and scope.names is not self.names:
            scope = scope.parent
        return scope is not None


class One(Enum):
    """An axis whose size is a 1 in the source."""

    WRITTEN = "in the shape of a new array, or as a list of one item"
    LEADING = "the same, as the first axis, which is often one caller's batch"
    WIDTH = "as the width of a layer, or of the matrix in a product"


class Reduced(NamedTuple):
    """An axis that came before one which a reduction dropped, so that it now lines up one place too far right.

    It is also the trait of an array that such a reduction has been wrongly applied to.
    """

    dropped: tuple[Dim, ...]
    kept: str  # the shape that `keepdims=True` would have given
    rank: int  # of the result
    function: str


class Piece(NamedTuple):
    """One of the axes that a reshape cut another into."""

    whole: Dim
    pieces: int


class Emptied(NamedTuple):
    """An axis of size 0 that a slice left."""

    site: Site
    size: int  # of the axis that was sliced
    is_asked: bool  # the slice asks for some elements, but starts past the end, or ends at 0 as `[-k:0]` does


class Beside(NamedTuple):
    """An axis that has the size of the one that a transform maps over, by coincidence."""

    site: Site
    mapped: Dim


class Made(Enum):
    """The trait of an array whose values were made in a telling way."""

    PRODUCT = "a matrix times a vector"
    UNIFORM = "noise or one constant, whose order does not matter"
    BIAS = "a mask that is added to scores"


class Table(NamedTuple):
    """The trait of an array that holds all pairs of two axes. It is an accident if one number is made of it."""

    site: Site
    message: str
    help: str
    needs_mean: bool  # other totals of it are ordinary
    needs_square: bool = False  # and so is any mean but that of its squares


class Scrambled(NamedTuple):
    """The trait of what a reported reshape gave, for as long as nothing depends on the order of its elements."""

    site: Site
    mixed: tuple[Dim, ...]
    before: tuple[Dim, ...]
    reduced_by: str = ""  # the kind of total that has been taken over some of the mixed axes


class Masked(NamedTuple):
    """The trait of scores from which masks have removed some entries."""

    site: Site | None  # of the last mask, if any axis is blind
    blind: tuple[int, ...]  # from the right, the axes along which no mask varies although one has their size
    is_raised: bool = False  # `exp` has been applied


class Statistic(NamedTuple):
    """The trait of a sum or a mean along an axis that is 1 by construction, which is the array itself."""

    of: Axes
    function: str
