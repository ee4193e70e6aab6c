"""What is known about sizes on one path through the code."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import TypeAlias

from .poly import Poly, Size, by_age, symbols_of
from .ranges import form_of
from .relations import Condition, Either, Relation, connected
from .search import find_values
from .store import Contradiction, Store
from .symbols import Symbol

MAX_FACTS = 64
MAX_EITHER_WEIGHT = 24

Extract: TypeAlias = tuple[tuple[Condition, ...], tuple[Symbol, ...]]  # some conditions, and some obscured symbols


class Facts:
    """An immutable set of facts. Each answer is True, False, or None for "cannot tell"."""

    __slots__ = ("_conditions", "_obscured", "_parent", "_store")

    def __init__(self) -> None:
        self._conditions: tuple[Condition, ...] = ()  # as they were given, oldest first
        self._parent: Facts | None = None  # the facts before the last condition
        self._store = Store()
        self._obscured: frozenset[Symbol] = frozenset()  # subject to some condition that is not on record

    def __repr__(self) -> str:
        return f"Facts({', '.join(str(each) for each in self._conditions if isinstance(each, Relation))})"

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self._conditions

    def about(self, symbols: frozenset[Symbol]) -> Extract:
        """What is known of some symbols, of the shared ones, and of those that they are tied to."""
        if not (self._conditions or self._obscured):
            return (), ()
        known = self._obscured.union(*[condition.symbols for condition in self._conditions])
        tied, conditions = connected(symbols.union([each for each in known if each.is_shared]), self._conditions)
        return tuple(conditions), tuple(sorted(self._obscured & tied, key=by_age))

    def added_since(self, earlier: Facts) -> Extract | None:
        """What has been learned since; None if some of the earlier facts were dropped to make room."""
        count = len(earlier._conditions)
        if self._conditions[:count] != earlier._conditions:
            return None
        return self._conditions[count:], tuple(sorted(self._obscured - earlier._obscured, key=by_age))

    def with_added(self, conditions: Iterable[Condition], obscured: Iterable[Symbol]) -> Facts:
        facts = self
        for condition in conditions:
            if isinstance(condition, Either):
                facts = facts._remembering(condition)
            else:
                facts = facts.assume(condition) or facts._obscuring(condition.symbols)
        return facts._obscuring(frozenset(obscured))

    def simplify(self, size: Size) -> Size:
        return size if isinstance(size, int) else self._store.simplify(size)

    def holds(self, relation: Relation) -> bool | None:
        try:
            return self._store.holds(relation)
        except ArithmeticError:
            return None

    def equal(self, a: Size, b: Size) -> bool | None:
        try:
            return a == b or self._store.holds(Relation(a - b, "=="))
        except ArithmeticError:
            return None

    def bounds(self, size: Size) -> tuple[int | None, int | None]:
        low, high = self._store.bounds(self.simplify(size))
        return None if low == -inf else int(low), None if high == inf else int(high)

    def quotient(self, size: Size, divisor: Size) -> Size | None:
        """`size / divisor` if it is provably whole."""
        size, divisor = self.simplify(size), self.simplify(divisor)
        try:
            whole = self._store.quotient(size, divisor)
            if whole is None and self.holds(Relation(size % divisor, "==")):
                whole = size // divisor
        except ArithmeticError:
            return None
        return None if whole is None else self.simplify(whole)

    def assume(self, relation: Relation) -> Facts | None:
        """These facts and one more: None if that is contradictory, and `self` if it is nothing new."""
        verdict = self.holds(relation)
        if verdict is not None:
            return self if verdict else None
        base = self._with_room()
        store = Store(base._store)
        try:
            store.add(relation)
        except Contradiction:
            return None
        except ArithmeticError:
            store = base._store  # it proves nothing, but counterexamples still respect it
        return base._extended(relation, store)

    def join(self, other: Facts) -> Facts:
        """What holds on both of two paths."""
        if self is other:
            return self
        joined = self._ancestor(other)
        shared = len(joined._conditions)
        mine, theirs = self._conditions[shared:], other._conditions[shared:]
        if mine and theirs and not _complementary(mine, theirs):
            for relation in self._shared_with(other, mine + theirs):
                joined = joined.assume(relation) or joined
            joined = joined._remembering(Either(mine, theirs))
        return joined._obscuring(self._obscured | other._obscured)

    def counterexample(self, *relations: Relation, about: Iterable[Size] = ()) -> dict[str, int] | None:
        """Values that satisfy the relations and the facts, for the named symbols of the relations and of `about`."""
        asked = symbols_of(*about, *[relation.size for relation in relations])
        symbols, conditions = connected(asked, self._conditions)
        if not self._obscured.isdisjoint(symbols):
            return None
        store = Store(self._store)
        try:
            for relation in relations:
                store.add(relation)
        except Contradiction:
            return None
        except ArithmeticError:
            store = self._store
        values = find_values(symbols, [*conditions, *relations], store)
        if values is None:
            return None
        witness: dict[str, int] = {}
        for each in sorted(asked, key=by_age):
            if (name := each.name) is not None:
                while name in witness:
                    name += "'"
                witness[name] = values[each]
        return witness

    def _copy(self) -> Facts:
        copy = object.__new__(Facts)
        copy._conditions, copy._parent = self._conditions, self._parent
        copy._store, copy._obscured = self._store, self._obscured
        return copy

    def _extended(self, condition: Condition, store: Store) -> Facts:
        child = self._copy()
        child._conditions, child._parent, child._store = (*self._conditions, condition), self, store
        return child

    def _obscuring(self, symbols: frozenset[Symbol]) -> Facts:
        if symbols <= self._obscured:
            return self
        copy = self._copy()
        copy._obscured = self._obscured | symbols
        return copy

    def _remembering(self, either: Either) -> Facts:
        if either.weight > MAX_EITHER_WEIGHT:
            return self._obscuring(either.symbols)
        base = self._with_room()
        return base._extended(either, base._store)

    def _with_room(self) -> Facts:
        """These facts, less the older half if they are at the limit."""
        if len(self._conditions) < MAX_FACTS:
            return self
        dropped, kept = self._conditions[: MAX_FACTS // 2], self._conditions[MAX_FACTS // 2 :]
        return Facts().with_added(kept, self._obscured.union(*[condition.symbols for condition in dropped]))

    def _ancestor(self, other: Facts) -> Facts:
        """The facts made of the conditions that both sets start with."""
        shared = 0
        for mine, theirs in zip(self._conditions, other._conditions, strict=False):
            if mine is not theirs and mine != theirs:
                break
            shared += 1
        ancestor = other if len(other._conditions) == shared < len(self._conditions) else self
        while ancestor._parent is not None and len(ancestor._conditions) > shared:
            ancestor = ancestor._parent
        return ancestor

    def _shared_with(self, other: Facts, conditions: tuple[Condition, ...]) -> list[Relation]:
        """The relations that hold on both sides, and for the rest the bounds that cover both."""
        shared = []
        for relation in dict.fromkeys(conditions):
            if isinstance(relation, Either) or not isinstance(relation.size, Poly):
                continue
            if self.holds(relation) and other.holds(relation):
                shared.append(relation)
                continue
            _, form = form_of(relation.size)
            (low, high), (least, most) = self.bounds(form), other.bounds(form)
            try:
                if low is not None and least is not None:
                    shared.append(Relation(form - min(low, least), ">="))
                if high is not None and most is not None:
                    shared.append(Relation(max(high, most) - form, ">="))
            except ArithmeticError:
                continue
        return shared


def _complementary(a: tuple[Condition, ...], b: tuple[Condition, ...]) -> bool:
    """Whether two paths are the two sides of one test, and learned nothing else."""
    return len(a) == len(b) == 1 and isinstance(a[0], Relation) and a[0].negated() == b[0]
