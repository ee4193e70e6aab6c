"""The entries of a shape: one axis, or a run of axes whose number is not known."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias, cast

from shapelint.dims import Facts, Kind, Poly, Size, symbol
from shapelint.interpreter.domain.heap import Entity, now


class Dim(Entity):
    """An axis, and also the value of an integer that is not a known constant. A size of None is unknown.

    An axis is an object, so it keeps its identity as shape models move it about; arithmetic gives a new one.
    `note` is what the rules remember about how it came to be. `made_of` holds the origin that it takes its size from,
    or else the axes that were merged into it, the slowest first.
    """

    __slots__ = ("_root", "made_of", "note", "size")

    def __init__(self, size: Size | None, root: Dim | None = None, note: object = None, made_of: Shape = ()) -> None:
        self.born = now()
        if isinstance(size, Count):
            made_of = made_of or (size.origin,)
            size = int(size)
        self.size: Size | None = size
        self.made_of: Shape = made_of
        self._root = root
        self.note = note

    @property
    def root(self) -> Dim:
        """The axis that this one is a copy of, or itself."""
        return self._root or self

    @property
    def origin(self) -> Dim:
        """What it counts. Axes whose sizes come from one variable, or from one another, have one origin."""
        root = self._root or self
        return root.made_of[0] if len(root.made_of) == 1 else root

    @property
    def factors(self) -> Shape:
        """The axes that were merged into it, or itself."""
        made_of = (self._root or self).made_of
        return made_of if len(made_of) > 1 else (self,)

    @property
    def value(self) -> int | Dim:
        """The size as the program sees it."""
        size = self.size
        return self if not isinstance(size, int) else Count(size, self.origin) if size > 0 else size

    def noted(self, note: object) -> Dim:
        return Dim(self.size, self.root, note)

    def has(self, kind: Kind) -> bool:
        return isinstance(self.size, Poly) and any(each.kind is kind for each in self.size.symbols)

    def __add__(self, other: Dim | int) -> Dim:
        return combine(operator.add, self, other)

    def __sub__(self, other: Dim | int) -> Dim:
        return combine(operator.sub, self, other)

    def __rsub__(self, other: int) -> Dim:
        return combine(operator.sub, other, self)

    def __mul__(self, other: Dim | int) -> Dim:
        return combine(operator.mul, self, other)

    def __floordiv__(self, other: Dim | int) -> Dim:
        return combine(operator.floordiv, self, other)

    def __mod__(self, other: Dim | int) -> Dim:
        return combine(operator.mod, self, other)

    def __neg__(self) -> Dim:
        return 0 - self

    __radd__ = __add__
    __rmul__ = __mul__

    def __repr__(self) -> str:
        return "?" if self.size is None or (isinstance(self.size, Poly) and self.size.is_anonymous) else str(self.size)


class Count(int):
    """A known positive int that remembers what it counts. It passes for an int under `isinstance`, not under `type`."""

    origin: Dim

    def __new__(cls, value: int, origin: Dim) -> Count:
        count = int.__new__(cls, value)
        count.origin = origin
        return count


class Quotient(NamedTuple):
    """The note on the origin of `whole // divisor`, where nothing is left over."""

    whole: Dim
    divisor: Dim


NAMED = "named"  # the note on the origin of a number that the program gave a name of its own
MOST_FACTORS = 8
LARGEST_INTEGER = 1 << 128


def counted(value: Any) -> Any:
    """A value as a variable holds it: a plain positive int becomes an origin."""
    return Count(value, Dim(value, note=NAMED)) if type(value) is int and value > 0 else value


def worked_out(result: int, left: int, operator: str, right: int) -> Count:
    """The positive result of arithmetic on a Count. A product remembers its factors, and a quotient its whole."""
    if operator == "floordiv" and result * right == left:
        return Count(result, Dim(result, note=Quotient(Dim(left), Dim(right))))
    factors = (left, right) if operator == "mul" else ()
    parts = [part for factor in factors for part in Dim(factor).origin.factors if part.size != 1]
    if len(parts) == 1:
        return Count(result, parts[0].origin)
    return Count(result, Dim(result, made_of=tuple(parts) if len(parts) <= MOST_FACTORS else ()))


def combine(function: Callable[[Size, Size], Size], left: Dim | int, right: Dim | int) -> Dim:
    """Arithmetic on sizes. The result is unknown if an operand is, or if it is undefined or too large to keep."""
    a = left.size if isinstance(left, Dim) else left
    b = right.size if isinstance(right, Dim) else right
    if a is None or b is None:
        return Dim(None)
    try:
        size = function(a, b)
    except ArithmeticError:
        return Dim(None)
    return Dim(None if isinstance(size, int) and abs(size) > LARGEST_INTEGER else size)


def fresh(kind: Kind = Kind.INFERRED, name: str | None = None, minimum: int | None = 0) -> Dim:
    """A size that is some one value, related to no other."""
    return Dim(symbol(name, kind, minimum))


def product(dims: Iterable[Dim]) -> Dim:
    total = Dim(1)
    for dim in dims:
        total *= dim
    return total


class Variadic(Entity):
    """Any number of axes: jaxtyping's `*batch`, or the whole of a shape whose rank is unknown.

    Its length and its axes are symbols made on demand, so a test such as `x.ndim == 2` is an ordinary fact.
    A shared one keeps none of them, since what one file asked would show in the next.
    """

    __slots__ = ("_axes", "_length", "_parts", "name", "owner")

    def __init__(self, name: str | None = None, owner: str | None = None) -> None:
        self.born = now()
        self.name = name
        self.owner = owner  # the variable whose shape this is, to name its axes by
        self._length: Dim | None = None
        self._axes: dict[int, Dim] = {}
        self._parts: dict[tuple[int, int], Variadic] = {}

    @property
    def length(self) -> Dim:
        length = self._length or fresh()
        if not self.is_shared:
            self._length = length
        return length

    def at(self, index: int, minimum: int = 1) -> Dim:
        axis = self._axes.get(index) or fresh(name=self.owner and f"{self.owner}.shape[{index}]", minimum=minimum)
        if not self.is_shared:
            self._axes[index] = axis
        return axis

    def asked_for(self, index: int) -> Dim | None:
        """An axis, if any code has asked for it."""
        return self._axes.get(index)

    @property
    def least_rank(self) -> int:
        """How many axes it must have for those that have been asked for."""
        return max((max(index + 1, -index) for index in self._axes), default=0)

    def expand(self, facts: Facts) -> tuple[Dim, ...] | None:
        """The axes, if the facts fix their number."""
        if self._length is None or self._length.size is None:
            return None
        count = facts.simplify(self._length.size)
        if not isinstance(count, int) or not 0 <= count <= MAX_RANK:
            return None
        axes = self._axes
        return tuple(axes[i - count] if i not in axes and i - count in axes else self.at(i) for i in range(count))

    def twins(self, count: int) -> list[tuple[Dim, Dim]]:
        """If it has so many axes, those that have been asked for from both ends."""
        axes = self._axes
        return [(axes[i], axes[i - count]) for i in range(count) if i in axes and i - count in axes]

    def part(self, front: int, back: int) -> Variadic:
        """These axes without some at each end."""
        if not front and not back:
            return self
        part = self._parts.get((front, back)) or _Part(self, front, back)
        if not self.is_shared:
            self._parts[front, back] = part
        return part

    def __repr__(self) -> str:
        return f"*{self.name}" if self.name else "..."


class _Part(Variadic):
    __slots__ = ("back", "front", "whole")

    def __init__(self, whole: Variadic, front: int, back: int) -> None:
        super().__init__()
        self.whole = whole
        self.front = front
        self.back = back

    @property
    def length(self) -> Dim:
        return self.whole.length - (self.front + self.back)

    def at(self, index: int, minimum: int = 1) -> Dim:
        return self.whole.at(index + self.front if index >= 0 else index - self.back, minimum)

    def expand(self, facts: Facts) -> tuple[Dim, ...] | None:
        axes = self.whole.expand(facts)
        return None if axes is None else axes[self.front : max(0, len(axes) - self.back)]

    def part(self, front: int, back: int) -> Variadic:
        return self.whole.part(self.front + front, self.back + back)


MAX_RANK = 64  # NumPy's limit

Shape: TypeAlias = tuple[Dim, ...]
Axes: TypeAlias = tuple[Dim | Variadic, ...]  # with at most one Variadic
Sizes: TypeAlias = dict[str, Dim | Axes]  # what the names in annotations stand for; a variadic one keeps its star


def variadic_at(axes: Axes) -> int | None:
    for position, axis in enumerate(axes):
        if type(axis) is not Dim:
            return position
    return None


def chain(*parts: Axes) -> Axes:
    """Shapes end to end. All that lies between two runs of unknown length becomes one."""
    axes = parts[0] if len(parts) == 1 else sum(parts, ())
    runs = [position for position, axis in enumerate(axes) if type(axis) is not Dim]
    return axes if len(runs) < 2 else (*axes[: runs[0]], Variadic(), *axes[runs[-1] + 1 :])


def peel(axes: Axes, front: int, back: int) -> tuple[Shape, Axes, Shape] | None:
    """Split off some axes at each end, taking it that there are enough. None if we cannot tell which they are."""
    gap = variadic_at(axes)
    if gap is not None:
        run, after = axes[gap], len(axes) - gap - 1
        assert isinstance(run, Variadic)
        head, tail = max(0, front - gap), max(0, back - after)
        if (head and after > back) or (tail and gap > front):
            return None
        ends = [run.at(index) for index in (*range(head), *range(-tail, 0))]
        axes = (*axes[:gap], *ends[:head], run.part(head, tail), *ends[head:], *axes[gap + 1 :])
    end = len(axes) - back
    return cast(Shape, axes[:front]), axes[front:end], cast(Shape, axes[end:])


def show(axes: Iterable[object]) -> str:
    parts = [repr(axis) for axis in axes]
    return f"({parts[0]},)" if len(parts) == 1 and parts[0][0] not in ".*" else f"({', '.join(parts)})"
