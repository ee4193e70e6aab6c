"""Sizes: integer polynomials in normal form over symbols and opaque terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from math import gcd
from operator import attrgetter, floordiv, mod
from typing import Any, TypeAlias

from .symbols import Kind, Symbol

MAX_DEGREE = 12
MAX_DEPTH = 6
MAX_WEIGHT = 160
MAX_BITS = 128


class TooComplex(ArithmeticError):
    """The result would be too large to be worth tracking."""


class Opaque:
    """A `//`, `%`, `min` or `max` that does not reduce to a polynomial."""

    __slots__ = ("_hash", "key", "left", "operator", "right")

    def __init__(self, operator: str, left: Size, right: Size) -> None:
        self.operator = operator
        self.left = left
        self.right = right
        self.key = (1, operator, order(left), order(right))
        self._hash = hash((operator, left, right))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opaque) and self.key == other.key

    def __hash__(self) -> int:
        return self._hash


Atom: TypeAlias = Symbol | Opaque
Monomial: TypeAlias = tuple[Atom, ...]  # sorted, with a power spelled as repeats
Term: TypeAlias = tuple[Monomial, int]
by_age = attrgetter("key")


class Poly:
    """A size that is not a constant. `==` compares structure; ask `Facts` about values."""

    __slots__ = ("_hash", "constant", "depth", "symbols", "terms", "weight")

    def __init__(self, terms: tuple[Term, ...], constant: int) -> None:
        symbols: set[Symbol] = set()
        depth = weight = 0
        for monomial, coefficient in terms:
            if len(monomial) > MAX_DEGREE or coefficient.bit_length() > MAX_BITS:
                raise TooComplex("the size has too high a degree or too large a coefficient")
            weight += len(monomial)
            for atom in monomial:
                if isinstance(atom, Symbol):
                    symbols.add(atom)
                    continue
                depth = depth or 1
                for operand in (atom.left, atom.right):
                    if isinstance(operand, Poly):
                        symbols |= operand.symbols
                        depth = max(depth, operand.depth + 1)
                        weight += operand.weight
                    elif operand.bit_length() > MAX_BITS:
                        raise TooComplex("the size has too large an operand")
        if depth > MAX_DEPTH or weight > MAX_WEIGHT or constant.bit_length() > MAX_BITS:
            raise TooComplex("the size is too long or too deeply nested")
        self.terms = terms
        self.constant = constant
        self.symbols: frozenset[Symbol] = frozenset(symbols)
        self.depth: int = depth  # of opaque terms
        self.weight: int = weight  # the number of atoms, nested ones included
        self._hash = hash((terms, constant))

    @property
    def is_anonymous(self) -> bool:
        return any(symbol.name is None for symbol in self.symbols)

    @property
    def atom(self) -> Atom | None:
        """The symbol or opaque term that this size is, if it is no more than that."""
        monomial, coefficient = self.terms[0]
        alone = coefficient == 1 and len(monomial) == 1 and len(self.terms) == 1 and not self.constant
        return monomial[0] if alone else None

    def opaque_terms(self) -> list[Opaque]:
        """The outermost opaque terms, each once."""
        atoms = (atom for monomial, _ in self.terms for atom in monomial if isinstance(atom, Opaque))
        return list(dict.fromkeys(atoms)) if self.depth else []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.constant == other.constant and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        from .printing import format_size

        return format_size(self)

    def __add__(self, other: Size) -> Size:
        if isinstance(other, int):
            return self._like(self.terms, self.constant + other) if other else self
        return from_terms((*self.terms, *other.terms, ((), self.constant + other.constant)))

    def __mul__(self, other: Size) -> Size:
        if isinstance(other, int):
            return self if other == 1 else self._scaled(other) if other else 0
        right = terms_of(other)
        return from_terms((tuple(sorted(a + b, key=by_age)), j * k) for a, j in terms_of(self) for b, k in right)

    __radd__ = __add__
    __rmul__ = __mul__

    def _like(self, terms: tuple[Term, ...], constant: int) -> Poly:
        """A polynomial with the same monomials, which need not be measured again."""
        if constant.bit_length() > MAX_BITS:
            raise TooComplex("the size has too large a constant")
        twin = object.__new__(Poly)
        twin.terms, twin.constant, twin._hash = terms, constant, hash((terms, constant))
        twin.symbols, twin.depth, twin.weight = self.symbols, self.depth, self.weight
        return twin

    def _scaled(self, factor: int) -> Poly:
        make = self._like if factor == -1 else Poly
        return make(tuple([(monomial, k * factor) for monomial, k in self.terms]), self.constant * factor)

    def __neg__(self) -> Poly:
        return self._scaled(-1)

    def __sub__(self, other: Size) -> Size:
        if isinstance(other, Poly) and self.terms == other.terms:
            return self.constant - other.constant
        return self + -other

    def __rsub__(self, other: int) -> Size:
        return -self + other

    def __pow__(self, exponent: int) -> Size:
        if not 0 <= exponent <= MAX_DEGREE:
            raise TooComplex("the exponent is negative or too large")
        result: Size = 1
        for _ in range(exponent):
            result = self * result
        return result

    def __floordiv__(self, other: Size) -> Size:
        return _floordiv(self, other)

    def __rfloordiv__(self, other: int) -> Size:
        return _floordiv(other, self)

    def __mod__(self, other: Size) -> Size:
        return _mod(self, other)

    def __rmod__(self, other: int) -> Size:
        return _mod(other, self)


Size: TypeAlias = int | Poly


def symbol(name: str | None, kind: Kind, minimum: int | None = 1) -> Poly:
    """A fresh symbol, distinct from every other whatever its name."""
    return product(Symbol(name, kind, minimum))


def product(*atoms: Atom) -> Poly:
    """The product of one or more atoms, given in order."""
    if len(atoms) == 1 and isinstance(alone := atoms[0], Symbol):
        if alone.size is None:
            alone.size = Poly(((atoms, 1),), 0)
        return alone.size
    return Poly(((atoms, 1),), 0)


def terms_of(size: Size) -> tuple[Term, ...]:
    """Every non-zero term, the leading one first and the constant last."""
    if isinstance(size, int):
        return (((), size),) if size else ()
    return (*size.terms, ((), size.constant)) if size.constant else size.terms


def from_terms(terms: Iterable[Term]) -> Size:
    totals: dict[Monomial, int] = {}
    for monomial, coefficient in terms:
        totals[monomial] = totals.get(monomial, 0) + coefficient
    constant = totals.pop((), 0)
    kept = [term for term in totals.items() if term[1]]
    if len(kept) > 1:
        kept.sort(key=lambda term: (-len(term[0]), [atom.key for atom in term[0]]))
    return Poly(tuple(kept), constant) if kept else constant


def symbols_of(*sizes: Size) -> frozenset[Symbol]:
    return frozenset().union(*[size.symbols for size in sizes if isinstance(size, Poly)])


def order(size: Size) -> tuple[Any, ...]:
    """A sort key that identifies a size, with constants last."""
    if isinstance(size, int):
        return (1, size)
    return (0, tuple([(tuple(map(by_age, monomial)), k) for monomial, k in size.terms]), size.constant)


def substitute(size: Size, replace: Callable[[Atom], Size]) -> Size:
    """Put `replace(atom)` in the place of each outermost atom."""
    terms: list[Term] = []
    for monomial, coefficient in terms_of(size):
        value: Size = coefficient
        for atom in monomial:
            value = value * replace(atom)
        terms += terms_of(value)
    return from_terms(terms)


def evaluate(size: Size, values: Mapping[Symbol, int]) -> int:
    """The value of a size, worked out with plain integers alone."""
    if isinstance(size, int):
        return size
    total = size.constant
    for monomial, value in size.terms:
        for atom in monomial:
            if isinstance(atom, Symbol):
                value *= values[atom]
            else:
                value *= _ON_INTEGERS[atom.operator](evaluate(atom.left, values), evaluate(atom.right, values))
        total += value
    return total


def divide_term(term: Term, divisor: Term) -> Term | None:
    if term[1] % divisor[1]:
        return None
    atoms = list(term[0])
    for atom in divisor[0]:
        if atom not in atoms:
            return None
        atoms.remove(atom)
    return tuple(atoms), term[1] // divisor[1]


def exact_quotient(size: Size, divisor: Size) -> Size | None:
    """The polynomial that gives `size` when multiplied by `divisor`, if there is one."""
    if divisor == 0:
        return None
    leading = terms_of(divisor)[0]
    quotient: Size = 0
    while size != 0:
        term = divide_term(terms_of(size)[0], leading)
        if term is None:
            return None
        step = from_terms([term])
        quotient, size = quotient + step, size - step * divisor
    return quotient


def cancel(*sizes: Size) -> tuple[Size, list[Size]]:
    """The greatest term that divides all the sizes, not all 0, and what is left of each."""
    terms = [term for size in sizes for term in terms_of(size)]
    shared = terms[0][0]
    for monomial, _ in terms[1:]:
        shared = tuple(atom for i, atom in enumerate(shared) if shared[:i].count(atom) < monomial.count(atom))
    factor = from_terms([(shared, gcd(*[coefficient for _, coefficient in terms]))])
    return factor, [_split(size, factor)[0] for size in sizes]


def _split(size: Size, divisor: Size) -> tuple[Size, Size]:
    """Write `size` as `whole * divisor + rest`, moving what plainly divides into `whole`."""
    if divisor == 0:
        raise ZeroDivisionError("integer division or modulo by zero")
    leading, *others = terms_of(divisor)
    if others:
        varying = size - size.constant if isinstance(size, Poly) else 0
        step = divide_term(terms_of(varying)[0], leading) if varying != 0 else None
        exact = exact_quotient(size, divisor)
        if exact is not None:
            return exact, 0
        if step is not None and isinstance(rest := size - from_terms([step]) * divisor, int):
            return from_terms([step]), rest
        return 0, size
    parts = [(term, divide_term(term, leading)) for term in terms_of(size)]
    whole = from_terms(part for _, part in parts if part)
    rest = from_terms(term for term, part in parts if not part)
    if isinstance(divisor, int):
        carry = (rest if isinstance(rest, int) else rest.constant) // divisor
        return whole + carry, rest - carry * divisor
    return whole, rest


def _reduce(rest: Size, divisor: Size) -> tuple[Size, Size, Size, int]:
    """Write `rest` as `factor * top + offset` and `divisor` as `factor * bottom`; the offset never carries."""
    offset = 0
    if isinstance(divisor, int) and isinstance(rest, Poly):
        offset = rest.constant % gcd(divisor, *[coefficient for _, coefficient in rest.terms])
    factor, (top, bottom) = cancel(rest - offset, divisor)
    return factor, top, bottom, offset


def _floordiv(size: Size, divisor: Size) -> Size:
    if isinstance(divisor, int) and divisor < 0:
        size, divisor = -size, -divisor
    whole, rest = _split(size, divisor)
    if rest == 0:
        return whole
    _, top, bottom, _ = _reduce(rest, divisor)
    if isinstance(bottom, int):
        if isinstance(top, int) or bottom != divisor:
            return whole + top // bottom
        inner = Poly(top.terms, 0).atom
        if isinstance(inner, Opaque) and inner.operator == "//" and isinstance(inner.right, int):
            return whole + (inner.left + top.constant * inner.right) // (inner.right * bottom)
    return whole + product(Opaque("//", top, bottom))


def _mod(size: Size, divisor: Size) -> Size:
    if isinstance(divisor, int) and divisor < 0:
        return -(-size % -divisor)
    _, rest = _split(size, divisor)
    for monomial, coefficient in terms_of(rest):
        inner = monomial[0] if len(monomial) == 1 else None
        if isinstance(inner, Opaque) and inner.operator == "%" and exact_quotient(inner.right, divisor) is not None:
            return (rest + coefficient * (inner.left - product(inner))) % divisor
    if rest == 0:
        return 0
    factor, top, bottom, offset = _reduce(rest, divisor)
    if isinstance(bottom, int) and (isinstance(top, int) or bottom != divisor):
        return factor * (top % bottom) + offset
    return factor * product(Opaque("%", top, bottom)) + offset


def _extreme(operator: str, a: Size, b: Size) -> Size:
    gap = a - b
    if isinstance(gap, int):
        return a if (gap <= 0) == (operator == "min") else b
    return product(Opaque(operator, *sorted((a, b), key=order)))


def minimum(a: Size, b: Size) -> Size:
    return _extreme("min", a, b)


def maximum(a: Size, b: Size) -> Size:
    return _extreme("max", a, b)


OPERATIONS: dict[str, Callable[[Size, Size], Size]] = {"//": floordiv, "%": mod, "min": minimum, "max": maximum}
_ON_INTEGERS: dict[str, Callable[[int, int], int]] = {"//": floordiv, "%": mod, "min": min, "max": max}
