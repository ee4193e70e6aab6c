"""Bounds that take account of how the terms of a size depend on each other."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from math import inf, lcm

from .poly import OPERATIONS, Atom, Monomial, Opaque, Poly, Size, product, substitute, symbols_of
from .ranges import ANY, UNBOUNDED, Interval, Range, atom_interval, floor_divide, form_of, interval, narrow, times
from .symbols import Symbol

MAX_STEPS = 16
MAX_PERIOD = 16


def prove_bounds(size: Poly, ranges: Mapping[Poly, Range]) -> Interval:
    """The tightest bounds that a short search finds."""
    try:
        linked = any(len(other.terms) > 1 and not other.symbols.isdisjoint(size.symbols) for other in ranges)
        if size.weight == 1 and not linked and not size.depth:  # one symbol, as most are
            return interval(size, ranges)
        scale, form = form_of(size)
        low, high = interval(form, ranges)
        if linked or form.depth or len(form.terms[0][0]) > 1:
            least, most = _identity_bounds(form)
            low, high = max(low, least), min(high, most)
            if low < high:
                links = _links(ranges)
                low = max(low, _lower_bound(form, links, ranges))
                high = min(high, -_lower_bound(-form, links, ranges))
        low, high = times(narrow(ranges.get(form, ANY), low, high)[:2], (scale, scale))
        return low + size.constant, high + size.constant
    except ArithmeticError:
        return UNBOUNDED


def _links(ranges: Mapping[Poly, Range]) -> list[Poly]:
    """The facts that tie terms together, each as a size that is at least 0."""
    links: list[Size] = []
    for form, (low, high, _) in ranges.items():
        if len(form.terms) > 1:
            if low > -inf:
                links.append(form - int(low))
            if high < inf:
                links.append(int(high) - form)
    return [link for link in links if isinstance(link, Poly)]


def _lower_bound(size: Poly, links: list[Poly], ranges: Mapping[Poly, Range]) -> float:
    """Cancel terms by subtracting sizes that are at least 0, breadth first; `scale * size >= rest` throughout."""
    best = -inf
    queue: list[tuple[Size, int]] = [(size, 1)]
    seen = {size.terms}
    axioms_of = cache(lambda atom: tuple(_opaque_axioms(atom, ranges)))
    for step, (rest, scale) in enumerate(queue):
        best = max(best, -floor_divide(-interval(rest, ranges)[0], scale))
        if isinstance(rest, int) or step >= MAX_STEPS or len(queue) > 2 * MAX_STEPS:
            continue
        for monomial, coefficient in rest.terms:
            for known in (*_axioms(monomial, rest, ranges, axioms_of), *links):
                weight = dict(known.terms).get(monomial, 0) if isinstance(known, Poly) else 0
                if weight * coefficient <= 0:
                    continue
                smaller = rest * abs(weight) - known * abs(coefficient)
                if isinstance(smaller, Poly):
                    if smaller.terms in seen:
                        continue
                    seen.add(smaller.terms)
                queue.append((smaller, scale * abs(weight)))
    return best


def _axioms(
    monomial: Monomial, within: Poly, ranges: Mapping[Poly, Range], axioms_of: Callable[[Opaque], Iterable[Size]]
) -> Iterator[Size]:
    """Sizes that mention the monomial and are at least 0 by the meaning of its operators."""
    for index, atom in enumerate(monomial):
        others = monomial[:index] + monomial[index + 1 :]
        cofactor: Size = product(*others) if others else 1
        if others and interval(cofactor, ranges)[0] < 0:
            continue
        if isinstance(atom, Opaque):
            yield from (cofactor * axiom for axiom in axioms_of(atom))
            if atom.operator == "//" and cofactor == atom.right:
                yield from axioms_of(atom)
        if others and others in dict(within.terms) and (low := atom_interval(atom, ranges)[0]) > -inf:
            yield cofactor * (product(atom) - int(low))


def _opaque_axioms(atom: Opaque, ranges: Mapping[Poly, Range]) -> Iterator[Size]:
    value, left, right = product(atom), atom.left, atom.right
    if atom.operator == "min":
        yield from (left - value, right - value)
    elif atom.operator == "max":
        yield from (value - left, value - right)
    elif interval(right, ranges)[0] >= 0:
        remainder = value if atom.operator == "%" else left - right * value
        yield from (remainder, right - 1 - remainder)
        if interval(left, ranges)[0] >= 0 and (atom.operator == "%" or isinstance(right, Poly)):
            yield left - value


def _identity_bounds(size: Poly) -> Interval:
    """Bounds on a size whose symbols cancel out, such as `(n+1)//2 + n//2 - n`."""
    opaque = size.opaque_terms()
    if not opaque or len(size.terms) < 2:
        return UNBOUNDED
    expanded = substitute(size, _expand)
    if isinstance(expanded, int):
        return expanded, expanded
    divisors = [atom.right for atom in opaque if atom.operator in ("//", "%") and isinstance(atom.right, int)]
    period = lcm(*divisors)
    if len(divisors) < len(opaque) or period > MAX_PERIOD or len(symbols_of(size)) > 1:
        return UNBOUNDED
    values = []
    for residue in range(period):
        value = _in_residue_class(size, period, residue)
        if not isinstance(value, int):
            return UNBOUNDED
        values.append(value)
    return min(values), max(values)


def _expand(atom: Atom) -> Size:
    """Spell `%` with `//` and `max` with `min`."""
    if isinstance(atom, Opaque) and atom.operator == "%":
        return atom.left - atom.right * (atom.left // atom.right)
    if isinstance(atom, Opaque) and atom.operator == "max":
        return atom.left + atom.right - OPERATIONS["min"](atom.left, atom.right)
    return product(atom)


def _in_residue_class(size: Size, period: int, residue: int) -> Size:
    def replace(atom: Atom) -> Size:
        if isinstance(atom, Symbol):
            return period * product(atom) + residue
        return OPERATIONS[atom.operator](substitute(atom.left, replace), substitute(atom.right, replace))

    return substitute(size, replace)
