"""A bounded, deterministic search for small integers that satisfy some conditions."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf, isqrt

from .poly import Poly, Size, by_age, evaluate, product, symbols_of, terms_of
from .relations import Condition, Relation
from .store import Store
from .symbols import Symbol

MAX_TRIALS = 1000
MAX_UNKNOWNS = 40


def find_values(symbols: frozenset[Symbol], conditions: Sequence[Condition], store: Store) -> dict[Symbol, int] | None:
    """Values that meet every condition. The store only guides the search: plain integers decide."""
    solved = {each: store.values[each] for each in sorted(symbols, key=by_age) if each in store.values}
    free = sorted(symbols.union(symbols_of(*solved.values())).difference(solved), key=by_age)
    if len(free) > MAX_UNKNOWNS:
        return None
    # Each value is computed, and each condition checked, as soon as the free symbols behind it are chosen.
    stage = {each: index + 1 for index, each in enumerate(free)}
    stage.update({each: max((stage[s] for s in symbols_of(size)), default=0) for each, size in solved.items()})
    checks: list[list[Condition]] = [[] for _ in range(len(free) + 1)]
    for condition in conditions:
        checks[max((stage[each] for each in condition.symbols), default=0)].append(condition)
    hints = _hints(conditions)
    values: dict[Symbol, int] = {}
    trials = 0

    def passes(index: int) -> bool:
        try:
            values.update({each: evaluate(size, values) for each, size in solved.items() if stage[each] == index})
            legal = all(each.minimum is None or values[each] >= each.minimum for each in stage if stage[each] == index)
            return legal and all(condition.is_met(values) for condition in checks[index])
        except ZeroDivisionError:
            return False

    def extend(index: int, floor: float) -> bool:
        nonlocal trials
        if not passes(index):
            return False
        if index == len(free):
            return True
        taken = {values[each] for each in free[:index]}
        low, high = store.bounds(product(free[index]))
        for value in _candidates(max(low, min(floor, high)), high, taken, hints):
            trials += 1
            if trials > MAX_TRIALS:
                break
            values[free[index]] = value
            if extend(index + 1, floor):
                return True
        return False

    # A size of 1 or 0 looks like a special case, so it is the last resort.
    for floor in (2, -inf):
        trials = 0
        if extend(0, floor):
            return values
    return None


def _candidates(low: float, high: float, taken: set[int], hints: list[int]) -> list[int]:
    start = int(max(low, min(2, high)))
    small = range(start, start + len(taken) + 7)
    derived = [value for other in sorted(taken) for value in (other, 2 * other, other + 1, other - 1)]
    ends = [int(end) for end in (low, high) if abs(end) < inf]
    fresh = [value for value in small if value not in taken]
    multiples = [start + -start % hint for hint in hints]
    ordered = [*fresh, *hints, *multiples, *derived, 1, 0, *ends, -1, start - 1]
    return [value for value in dict.fromkeys(ordered) if low <= value <= high]


def _hints(conditions: Iterable[Condition]) -> list[int]:
    """Values near the constants that the conditions mention."""
    constants = sorted({abs(number) for size in _sizes(conditions) for number in _constants(size)} - {0, 1})
    near = {value for k in constants[:8] for value in (k - 1, k, k + 1, 2 * k, isqrt(k))}
    return sorted(near - {0, 1})


def _sizes(conditions: Iterable[Condition]) -> Iterator[Size]:
    for condition in conditions:
        if isinstance(condition, Relation):
            yield condition.size
        else:
            for path in condition.paths:
                yield from _sizes(path)


def _constants(size: Size) -> Iterator[int]:
    yield from (coefficient for _, coefficient in terms_of(size))
    if isinstance(size, Poly):
        for atom in size.opaque_terms():
            yield from _constants(atom.left)
            yield from _constants(atom.right)
            if isinstance(atom.right, int):
                yield size.constant * atom.right
