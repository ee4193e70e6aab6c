"""The operations that shape models need on sizes: once for plain ints, and once for symbolic sizes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from typing import TYPE_CHECKING, cast

from .poly import Size, maximum
from .relations import Relation

if TYPE_CHECKING:
    from .facts import Facts


class DimensionHandler:
    """Plain ints, which need no facts."""

    __slots__ = ()

    def is_constant(self, size: Size, facts: Facts) -> bool:
        return self.as_value(size, facts) is not None

    def as_value(self, size: Size, facts: Facts) -> int | None:
        return cast("int", size)

    def symbolic_equal(self, a: Size, b: Size, facts: Facts) -> bool | None:
        return a == b

    def greater_equal(self, a: Size, b: Size, facts: Facts) -> bool | None:
        return cast("int", a) >= cast("int", b)

    def sum(self, sizes: Iterable[Size], facts: Facts) -> Size:
        return facts.simplify(sum(sizes))

    def diff(self, a: Size, b: Size, facts: Facts) -> Size:
        return facts.simplify(a - b)

    def divide_shape_sizes(self, a: Sequence[Size], b: Sequence[Size], facts: Facts) -> Size | None:
        total, divisor = _count(a), _count(b)
        return total // divisor if divisor != 0 and total % divisor == 0 else None

    def stride(self, size: Size, window: Size, step: Size, facts: Facts) -> Size:
        return facts.simplify(maximum(self.diff(size, window, facts) // step + 1, 0))

    def dilate(self, size: Size, factor: Size, facts: Facts) -> Size:
        return facts.simplify(maximum(self.sum((1, factor * (size - 1)), facts), 0))


class SymbolicDimensionHandler(DimensionHandler):
    """Sizes of which at least one is a polynomial."""

    __slots__ = ()

    def as_value(self, size: Size, facts: Facts) -> int | None:
        low, high = facts.bounds(size)
        return low if low == high else None

    def symbolic_equal(self, a: Size, b: Size, facts: Facts) -> bool | None:
        return a == b or _compare(a, "==", b, facts)

    def greater_equal(self, a: Size, b: Size, facts: Facts) -> bool | None:
        return _compare(a, ">=", b, facts)

    def divide_shape_sizes(self, a: Sequence[Size], b: Sequence[Size], facts: Facts) -> Size | None:
        try:
            return facts.quotient(_count(a), _count(b))
        except ArithmeticError:
            return None


def _count(shape: Sequence[Size]) -> Size:
    return cast("Size", prod(cast("Sequence[int]", shape)))


def _compare(a: Size, operator: str, b: Size, facts: Facts) -> bool | None:
    try:
        return facts.holds(Relation(a - b, operator))
    except ArithmeticError:
        return None


_CONSTANT = DimensionHandler()
_SYMBOLIC = SymbolicDimensionHandler()


def handler_for(*sizes: Size) -> DimensionHandler:
    for size in sizes:
        if not isinstance(size, int):
            return _SYMBOLIC
    return _CONSTANT


def canonicalize_shape(shape: Iterable[Size], facts: Facts) -> tuple[Size, ...]:
    """The shape as a tuple, with each size in its simplest form."""
    return tuple([int(size) if isinstance(size, int) else facts.simplify(size) for size in shape])


def stride(size: Size, window: Size, step: Size, facts: Facts) -> Size:
    """The number of windows that fit, which is 0 if the size is less than one window."""
    return handler_for(size, window, step).stride(size, window, step, facts)


def dilate(size: Size, factor: Size, facts: Facts) -> Size:
    """The size with `factor - 1` holes between each two elements."""
    return handler_for(size, factor).dilate(size, factor, facts)


def divide_shape_sizes(a: Sequence[Size], b: Sequence[Size], facts: Facts) -> Size | None:
    """The ratio of two shapes' element counts, if it is provably whole."""
    return handler_for(*a, *b).divide_shape_sizes(a, b, facts)
