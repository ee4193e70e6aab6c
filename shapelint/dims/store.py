"""Facts in solved form: what each eliminated symbol equals, and the range of each form."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from .poly import (
    OPERATIONS,
    Atom,
    Opaque,
    Poly,
    Size,
    cancel,
    divide_term,
    exact_quotient,
    from_terms,
    product,
    substitute,
    symbols_of,
    terms_of,
)
from .prover import prove_bounds
from .ranges import ANY, Interval, Range, form_of, narrow
from .relations import Relation, connected
from .symbols import Symbol

MAX_REMEMBERED = 512


class Contradiction(Exception):
    """No integers satisfy the facts."""


class Store:
    """`add` is only for a fresh copy: once shared, a store changes nothing but its caches."""

    __slots__ = ("_bounds", "_proven", "_simplified", "ranges", "values")

    def __init__(self, source: Store | None = None) -> None:
        self.values: dict[Symbol, Size] = dict(source.values) if source else {}
        self.ranges: dict[Poly, Range] = dict(source.ranges) if source else {}
        self._bounds: dict[Poly, Interval] = {}
        self._simplified: dict[Poly, Size] = {}
        # Most new facts are about other symbols, so copies share their proofs, each under the ranges that bear on it.
        self._proven: dict[tuple[object, ...], Interval] = source._proven if source else {}

    def simplify(self, size: Size) -> Size:
        if isinstance(size, int) or (not size.depth and self.values.keys().isdisjoint(size.symbols)):
            return size
        result = self._simplified.get(size)
        if result is None:
            try:
                result = self._undo_divisions(substitute(size, self._resolve))
            except ArithmeticError:
                result = size
            if len(self._simplified) >= MAX_REMEMBERED:
                self._simplified.clear()
            self._simplified[size] = result
        return result

    def bounds(self, size: Size) -> Interval:
        """The bounds of a size that is already simplified."""
        if isinstance(size, int):
            return size, size
        result = self._bounds.get(size)
        if result is None:
            if len(self._bounds) >= MAX_REMEMBERED:
                self._bounds.clear()
            result = self._bounds[size] = self._prove(size)
        return result

    def _prove(self, size: Poly) -> Interval:
        ranges = {form: self.ranges[form] for form in connected(size.symbols, self.ranges)[1]} if self.ranges else {}
        if size.weight == 1 and len(ranges) < 2:  # quicker to prove than to look up
            return prove_bounds(size, ranges)
        key = size, *ranges.items()
        if key not in self._proven:
            if len(self._proven) >= MAX_REMEMBERED:
                self._proven.clear()
            self._proven[key] = prove_bounds(size, ranges)
        return self._proven[key]

    def holds(self, relation: Relation) -> bool | None:
        size = self.simplify(relation.size)
        if relation.operator == ">=":
            low, high = self.bounds(size)
            return True if low >= 0 else False if high < 0 else None
        zero = self._is_zero(size)
        return None if zero is None else zero == (relation.operator == "==")

    def quotient(self, size: Size, divisor: Size) -> Size | None:
        """`size / divisor` if it is provably whole, for a divisor that is not 0."""
        exact = exact_quotient(size, divisor)
        if exact is not None:
            return exact
        for multiple, factor, floor in self._divisibilities():
            times = exact_quotient(size, multiple)
            if times is not None:
                exact = exact_quotient(times * factor * floor, divisor)
                if exact is not None:
                    return exact
        return None

    def _divisibilities(self) -> Iterator[tuple[Size, Size, Size]]:
        """Each known multiple with its two factors: `n % 4 == 1` gives `n-1`, 4 and `n//4`."""
        for form, (low, high, _) in self.ranges.items():
            if low == high and isinstance(atom := form.atom, Opaque) and atom.operator == "%":
                yield atom.left - int(low), atom.right, atom.left // atom.right

    def _resolve(self, atom: Atom) -> Size:
        if isinstance(atom, Symbol):
            return self.values[atom] if atom in self.values else product(atom)
        left, right = self.simplify(atom.left), self.simplify(atom.right)
        if atom.operator in ("min", "max"):
            low, high = self.bounds(self._undo_divisions(left - right))
            if low >= 0 or high <= 0:
                return left if (high <= 0) == (atom.operator == "min") else right
        elif right != 0 and self._has_ranges_for(left, right) and (whole := self.quotient(left, right)) is not None:
            return whole if atom.operator == "//" else 0
        elif self.bounds(left)[0] >= 0 and self._has_ranges_for(left, right) and self.bounds(right - left)[0] > 0:
            return 0 if atom.operator == "//" else left
        result = OPERATIONS[atom.operator](left, right)
        if isinstance(result, Poly) and (known := self.ranges.get(result)) and known[0] == known[1]:
            return int(known[0])
        return result

    def _has_ranges_for(self, *sizes: Size) -> bool:
        symbols = symbols_of(*sizes)
        return any(not symbols.isdisjoint(form.symbols) for form in self.ranges)

    def _undo_divisions(self, size: Size) -> Size:
        """Turn `h * (d // h)` into `d` wherever `h` is known to divide `d`."""
        if isinstance(size, int) or not size.depth:
            return size
        for multiple, factor, floor in self._divisibilities():
            spelled_out = factor * floor
            if spelled_out == 0:
                continue
            for term in terms_of(size):
                if part := divide_term(term, terms_of(spelled_out)[0]):
                    size = size + from_terms([part]) * (multiple - spelled_out)
        return size

    def _is_zero(self, size: Size) -> bool | None:
        size = self._essence(size)
        if isinstance(size, int):
            return size == 0
        scale, form = form_of(size)
        if size.constant % scale or -size.constant // scale in self.ranges.get(form, ANY)[2]:
            return False
        low, high = self.bounds(size)
        return False if low > 0 or high < 0 else True if low == high else None

    def _essence(self, size: Size) -> Size:
        """A plainer size that is 0 exactly when this one is."""
        if isinstance(size, int) or size.constant or (len(size.terms[0][0]) == 1 and not size.depth):
            return size
        factor, (rest,) = cancel(size)
        if self.bounds(factor)[0] > 0:
            size = rest
        for atom in size.opaque_terms() if isinstance(size, Poly) else ():
            if atom.operator == "//" and atom.left - atom.right * product(atom) in (size, -size):
                return self.simplify(atom.left % atom.right)
        return size

    def add(self, relation: Relation) -> None:
        """Record a fact. Raises `Contradiction`, or `ArithmeticError` if it cannot be recorded."""
        verdict = self.holds(relation)
        if verdict is False:
            raise Contradiction
        size = self.simplify(relation.size)
        if relation.operator != ">=":
            size = self._essence(size)
        if verdict or isinstance(size, int):
            return
        scale, form = form_of(size)
        known = self.ranges.get(form, ANY)
        root = -size.constant // scale
        if relation.operator == "==":
            known = narrow(known, root, root)
        elif relation.operator == "!=":
            known = (known[0], known[1], known[2] | {root})
        else:
            known = narrow(known, -(size.constant // scale), inf) if scale > 0 else narrow(known, -inf, root)
        self._restrict(form, known)

    def _restrict(self, form: Poly, known: Range) -> None:
        low, high = self.bounds(form)
        least, most, _ = narrow(known, low, high)
        if least > most:
            raise Contradiction
        self._forget()
        if least == most:
            self.ranges[form] = (least, most, frozenset())
            self._solve(form - int(least), form)
        else:
            # Bounds that follow from other facts are not stored, which keeps the prover's search short.
            self.ranges[form] = narrow(known, least if least > low else -inf, most if most < high else inf)
        if isinstance(atom := form.atom, Opaque):
            for consequence in self._consequences(atom, least, most):
                self.add(Relation(consequence, ">="))

    def _consequences(self, atom: Opaque, low: float, high: float) -> Iterator[Size]:
        """Sizes that are at least 0 because an opaque term lies between two bounds."""
        left, right = atom.left, atom.right
        if atom.operator == "min" and low > -inf:
            yield from (left - int(low), right - int(low))
        elif atom.operator == "max" and high < inf:
            yield from (int(high) - left, int(high) - right)
        elif atom.operator == "//" and isinstance(right, int):
            if low > -inf:
                yield left - right * int(low)
            if high < inf:
                yield right * (int(high) + 1) - 1 - left
        elif atom.operator == "%" and low == high == 0 and min(self.bounds(left)[0], self.bounds(right)[0]) > 0:
            yield left // right - 1

    def _solve(self, zero: Size, form: Poly) -> None:
        """Use an equation to eliminate its most junior symbol, if one stands alone in it."""
        solutions: list[tuple[Symbol, Size]] = []
        for monomial, coefficient in form.terms:
            unknown = monomial[0]
            if len(monomial) == 1 and isinstance(unknown, Symbol) and abs(coefficient) == 1:
                value = product(unknown) - coefficient * zero
                loses_name = unknown.name is not None and isinstance(value, Poly) and value.is_anonymous
                if unknown not in symbols_of(value) and not loses_name:
                    solutions.append((unknown, value))
        if solutions:
            del self.ranges[form]
            self._eliminate(*min(solutions, key=lambda solution: solution[0].seniority))

    def _eliminate(self, unknown: Symbol, value: Size) -> None:
        for other, size in self.values.items():
            if isinstance(size, Poly) and unknown in size.symbols:
                self.values[other] = _with_value(size, unknown, value)
        self.values[unknown] = value
        stale = [(form, self.ranges.pop(form)) for form in list(self.ranges) if unknown in form.symbols]
        self._forget()
        if unknown.minimum is not None:
            self.add(Relation(value - unknown.minimum, ">="))
        for form, (low, high, excluded) in stale:
            if low == high:
                self.add(Relation(form - int(low), "=="))
                continue
            if low > -inf:
                self.add(Relation(form - int(low), ">="))
            if high < inf:
                self.add(Relation(int(high) - form, ">="))
            for hole in sorted(excluded):
                self.add(Relation(form - hole, "!="))

    def _forget(self) -> None:
        self._bounds.clear()
        self._simplified.clear()


def _with_value(size: Size, unknown: Symbol, value: Size) -> Size:
    def replace(atom: Atom) -> Size:
        if isinstance(atom, Symbol):
            return value if atom is unknown else product(atom)
        return OPERATIONS[atom.operator](*(_with_value(side, unknown, value) for side in (atom.left, atom.right)))

    return substitute(size, replace)
