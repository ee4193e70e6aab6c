"""Sets whose members are known. A set is a List that may hold one member twice."""

from __future__ import annotations

import operator

from shapelint.interpreter.domain.axes import Dim
from shapelint.interpreter.domain.containers import Items, List, Many
from shapelint.interpreter.domain.joins import summarise
from shapelint.interpreter.domain.values import Test, Value
from shapelint.interpreter.python import mappings, sequences

OPERATORS = ("or", "and", "sub", "xor")
_SMALLEST_TABLE = 8  # CPython keeps the ints below this in rising order


def is_set(value: Value) -> bool:
    """Whether it takes the operators of sets, as the keys of a dict do."""
    return isinstance(value, List) and value.kind in ("set", "keys")


def members(items: Items) -> tuple[Value, ...] | None:
    """Each of some items once, if we can tell which are equal."""
    return tuple(dict.fromkeys(items)) if isinstance(items, tuple) and mappings.is_key(items) else None


def in_order(items: Items) -> Items:
    """What iterating over a set of these gives."""
    distinct = members(items)
    if distinct is None:
        return items if isinstance(items, tuple) and len(items) == 1 else Many(summarise(items).element)
    if len(distinct) < 2 or all(isinstance(each, str) for each in distinct):  # strs come in any order
        return distinct
    if all(isinstance(each, int) and 0 <= each < _SMALLEST_TABLE for each in distinct):
        return tuple(each for each in range(_SMALLEST_TABLE) if each in distinct)
    return Many(summarise(distinct).element, Dim(len(distinct)))


def combined(name: str, left: Items, right: Items) -> Items:
    """The members of `left <operator> right`."""
    both = sequences.chain(left, right)
    ours, theirs, every = members(left), members(right), members(both)
    if ours is None or theirs is None or every is None:
        return both if name == "or" and isinstance(both, tuple) else Many(summarise(both).element)
    kept = getattr(operator, f"__{name}__")(set(ours), set(theirs))
    return tuple(each for each in every if each in kept)


def compare(left: Items, relation: str, right: Items) -> bool | Test:
    ours, theirs = members(left), members(right)
    return Test() if ours is None or theirs is None else bool(getattr(operator, relation)(set(ours), set(theirs)))
