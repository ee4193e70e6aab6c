"""The arithmetic on sizes that several shape models need."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import cast

from .facts import Facts
from .poly import Size, maximum


def stride(size: Size, window: Size, step: Size, facts: Facts) -> Size:
    """The number of windows that fit, which is 0 if the size is less than one window."""
    return facts.simplify(maximum(facts.simplify(size - window) // step + 1, 0))


def dilate(size: Size, factor: Size, facts: Facts) -> Size:
    """The size with `factor - 1` holes between each two elements."""
    return facts.simplify(maximum(facts.simplify(factor * (size - 1) + 1), 0))


def divide_shape_sizes(a: Sequence[Size], b: Sequence[Size], facts: Facts) -> Size | None:
    """The ratio of two shapes' element counts, if it is provably whole."""
    try:
        total, divisor = _count(a), _count(b)
        if isinstance(total, int) and isinstance(divisor, int):
            return None if total % divisor else total // divisor
        return facts.quotient(total, divisor)
    except ArithmeticError:
        return None


def _count(shape: Sequence[Size]) -> Size:
    return cast("Size", prod(cast("Sequence[int]", shape)))
