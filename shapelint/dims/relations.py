"""Statements about sizes."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TypeAlias, TypeVar

from .poly import Poly, Size, evaluate, from_terms, symbols_of, terms_of
from .symbols import Symbol


class Relation:
    """`size == 0`, `size != 0` or `size >= 0`."""

    __slots__ = ("operator", "size")

    def __init__(self, size: Size, operator: str) -> None:
        self.size = size
        self.operator = operator

    @property
    def symbols(self) -> frozenset[Symbol]:
        return symbols_of(self.size)

    def negated(self) -> Relation:
        if self.operator == ">=":
            return Relation(-1 - self.size, ">=")
        return Relation(self.size, "!=" if self.operator == "==" else "==")

    def is_met(self, values: Mapping[Symbol, int]) -> bool:
        value = evaluate(self.size, values)
        return value >= 0 if self.operator == ">=" else (value == 0) == (self.operator == "==")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Relation) and self.operator == other.operator and self.size == other.size

    def __hash__(self) -> int:
        return hash((self.size, self.operator))

    def __repr__(self) -> str:
        left = from_terms(term for term in terms_of(self.size) if term[0] and term[1] > 0)
        right = left - self.size
        if isinstance(left, int) and not isinstance(right, int):
            return f"{right - right.constant} {self.operator.replace('>', '<')} {-right.constant}"
        return f"{left} {self.operator} {right}"


class Either:
    """What two paths knew before they met. It proves nothing, but a counterexample must follow one of them."""

    __slots__ = ("paths", "symbols", "weight")

    def __init__(self, *paths: tuple[Condition, ...]) -> None:
        conditions = [condition for path in paths for condition in path]
        self.paths = paths
        self.symbols: frozenset[Symbol] = frozenset().union(*[condition.symbols for condition in conditions])
        self.weight: int = sum(each.weight if isinstance(each, Either) else 1 for each in conditions)

    def is_met(self, values: Mapping[Symbol, int]) -> bool:
        return any(all(condition.is_met(values) for condition in path) for path in self.paths)


Condition: TypeAlias = Relation | Either
Tied = TypeVar("Tied", Condition, Poly)


def connected(symbols: frozenset[Symbol], things: Collection[Tied]) -> tuple[frozenset[Symbol], list[Tied]]:
    """The symbols and the conditions or sizes that are tied, directly or not, to the given symbols."""
    while True:
        related = [each for each in things if not symbols.isdisjoint(each.symbols)]
        reached = symbols.union(*[each.symbols for each in related])
        if len(reached) == len(symbols):
            return symbols, related
        symbols = reached


_COMPARISONS = {
    "eq": (False, 0, "=="),
    "ne": (False, 0, "!="),
    "ge": (False, 0, ">="),
    "gt": (False, 1, ">="),
    "le": (True, 0, ">="),
    "lt": (True, 1, ">="),
}


def relation(a: Size, op: str, b: Size) -> Relation:
    """`a op b`, where `op` is eq, ne, lt, le, gt or ge."""
    swapped, margin, operator = _COMPARISONS[op]
    return Relation((b - a if swapped else a - b) - margin, operator)
