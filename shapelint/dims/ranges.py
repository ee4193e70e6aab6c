"""Interval arithmetic on sizes.

Every fact is kept as the range of a *form*: a polynomial with no constant, no common divisor and a positive
leading coefficient. So `2*n >= 5` and `n != 4` both narrow the range of `n`.
"""

from collections.abc import Mapping
from math import gcd, inf
from typing import TypeAlias, cast

from .poly import Atom, Poly, Size, product
from .symbols import Symbol

Interval: TypeAlias = tuple[float, float]  # an end is an exact int, or infinite
Range: TypeAlias = tuple[float, float, frozenset[int]]  # an interval, less some values
UNBOUNDED: Interval = (-inf, inf)
ANY: Range = (-inf, inf, frozenset())


def form_of(size: Poly) -> tuple[int, Poly]:
    """The scale and the form for which `size == scale * form + size.constant`."""
    scale = gcd(*[coefficient for _, coefficient in size.terms]) * (1 if size.terms[0][1] > 0 else -1)
    if scale == 1:
        return 1, cast(Poly, size + -size.constant)
    return scale, Poly(tuple([(monomial, k // scale) for monomial, k in size.terms]), 0)


def narrow(known: Range, low: float, high: float) -> Range:
    low, high, excluded = max(low, known[0]), min(high, known[1]), known[2]
    while low in excluded:
        low += 1
    while high in excluded:
        high -= 1
    return low, high, excluded


def interval(size: Size, ranges: Mapping[Poly, Range]) -> Interval:
    """Bounds found term by term, blind to how the terms depend on each other."""
    if isinstance(size, int):
        return size, size
    low: float = size.constant
    high = low
    for monomial, coefficient in size.terms:
        term = atom_interval(monomial[0], ranges)
        for atom in monomial[1:]:
            term = times(term, atom_interval(atom, ranges))
        if len(monomial) > 1 and ranges:
            term = narrow(ranges.get(product(*monomial), ANY), *term)[:2]
        term = times(term, (coefficient, coefficient))
        low, high = low + term[0], high + term[1]
    if len(size.terms) > 1 and ranges:
        scale, form = form_of(size)
        if known := ranges.get(form):
            least, most = times(known[:2], (scale, scale))
            return max(low, least + size.constant), min(high, most + size.constant)
    return low, high


def atom_interval(atom: Atom, ranges: Mapping[Poly, Range]) -> Interval:
    own: Interval
    if isinstance(atom, Symbol):
        own = (-inf if atom.minimum is None else atom.minimum, inf)
    else:
        own = _operate(atom.operator, interval(atom.left, ranges), interval(atom.right, ranges))
    known = ranges.get(product(atom)) if ranges else None
    return narrow(known, *own)[:2] if known else own


def times(a: Interval, b: Interval) -> Interval:
    if b == (1, 1):
        return a
    if b == (-1, -1):
        return -a[1], -a[0]
    corners = [x * y if x and y else 0 for x in a for y in b]
    return min(corners), max(corners)


def _operate(operator: str, a: Interval, b: Interval) -> Interval:
    if operator == "min":
        return min(a[0], b[0]), min(a[1], b[1])
    if operator == "max":
        return max(a[0], b[0]), max(a[1], b[1])
    if b[0] < 0 or b[1] < 1:
        return UNBOUNDED
    least, most = max(b[0], 1), b[1]  # a division that gave a result was not by 0
    if operator == "%":
        return 0, min(most - 1, a[1] if a[0] >= 0 else inf)
    return floor_divide(a[0], most if a[0] >= 0 else least), floor_divide(a[1], least if a[1] >= 0 else most)


def floor_divide(end: float, divisor: float) -> float:
    """Divide the end of an interval by a positive number, either of them perhaps infinite."""
    if end in UNBOUNDED:
        return end
    return -(end < 0) if divisor == inf else end // divisor
