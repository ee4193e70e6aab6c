"""Running the sides of a test one after the other, and merging paths where they meet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from shapelint.dims import Facts, Relation
from shapelint.interpreter.heap import UNBOUND, Changes, Mark, Store
from shapelint.interpreter.joins import join, join_items
from shapelint.interpreter.machine import Guard, Machine
from shapelint.interpreter.values import List, Test, Value


class PathEnded(Exception):
    """Nothing further runs on this path: it raised, or it jumped to a junction and waits there."""


class Arrival(NamedTuple):
    value: Value
    changes: Changes
    facts: Facts
    guard: Guard


class Junction:
    """A place where paths meet: the end of a branch, of a loop, of one pass through it, or of a function."""

    __slots__ = ("arrivals", "guard", "m", "mark", "pending")

    def __init__(self, m: Machine, mark: Mark | None) -> None:
        self.m = m
        self.mark = mark  # a function takes one only when a path first leaves it early
        self.arrivals: list[Arrival] = []
        self.guard = m.guard
        self.pending = m.frame.pending

    def arrive(self, value: Value = None) -> None:
        m = self.m
        if self.mark is None and m.frame.open_marks:
            self.mark = m.frame.open_marks[0]
        value = m.resolve(value)  # while the facts of this path still hold
        if self.mark and isinstance(value, List) and value.born > self.mark.time:
            value = List(value.items, value.kind)  # no trail protects it from what later paths do
        self.arrivals.append(Arrival(value, m.heap.changes(self.mark) if self.mark else {}, m.facts, m.guard))

    def jump(self, value: Value = None) -> NoReturn:
        self.arrive(value)
        self.m.frame.pending += 1
        raise PathEnded

    def merge(self, jumps: int = 0) -> Value:
        """Go on from all the paths that arrived, of which `jumps` jumped, and give their joined value."""
        m, arrivals = self.m, self.arrivals
        m.frame.pending -= jumps
        if not arrivals:
            raise PathEnded
        if self.mark is not None:
            m.heap.undo(self.mark)
            for slot in {slot: None for arrival in arrivals for slot in arrival.changes}:
                store, key = slot
                old, joined = store.slots.get(key, UNBOUND), UNBOUND
                for arrival in arrivals:
                    m.facts = arrival.facts
                    value = m.resolve(arrival.changes.get(slot, old))
                    joined = value if joined is UNBOUND else join_slot(store, joined, value)
                m.heap.write(store, key, joined)
        value, _, m.facts, guard = arrivals[0]
        for arrival in arrivals[1:]:
            value, m.facts = join(value, arrival.value), m.facts.join(arrival.facts)
        if m.frame.pending > self.pending:  # other paths have left, so the tests that sent them away still count
            m.guard = Guard._make(map(max, self.guard, *(arrival.guard for arrival in arrivals)))
        else:
            m.guard = self.guard.misreading() if len(arrivals) == 1 and guard.misread else self.guard
        return value


def join_slot(store: Store, a: Value, b: Value) -> Value:
    return join_items(a, b) if isinstance(store, List) else join(a, b)  # type: ignore[arg-type]


def enter(m: Machine, relations: Sequence[Relation | None], free: bool) -> None:
    """Narrow the current path to one side of a test."""
    for claim in relations:
        if claim is not None:
            facts = m.facts.assume(claim)
            if facts is None:
                raise PathEnded
            m.facts = facts
    # An entry point's own branches are there to be taken. A callee's, or those of one pass through a loop,
    # may be meant for other values than the ones at hand.
    doubtful = not free and (len(m.frames) > 1 or m.unrolling > 0)
    misread = m.guard.misread or None in relations
    murky = m.guard.murky or misread or not (relations or free)
    m.guard = Guard(m.guard.depth + 1, m.guard.doubtful or doubtful, murky, misread)


def either(m: Machine, *sides: Callable[[], Value]) -> Value:
    """Run each side from the present state, and go on from all that finish."""
    mark, facts, guard = m.heap.mark(), m.facts, m.guard
    junction, open_marks = Junction(m, mark), m.frame.open_marks
    open_marks.append(mark)
    for side in sides:
        m.heap.undo(mark)
        m.facts, m.guard = facts, guard
        try:  # noqa: SIM105 - contextlib.suppress is several times slower, and this is hot
            junction.arrive(side())
        except PathEnded:
            pass
    open_marks.pop()
    return junction.merge()


def branch(m: Machine, test: bool | Test, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
    if isinstance(test, bool):
        return then() if test else otherwise()

    def side(relations: Sequence[Relation | None], run: Callable[[], Value]) -> Value:
        enter(m, relations, test.free)
        return run()

    return either(m, lambda: side(test.if_true, then), lambda: side(test.if_false, otherwise))


def nothing() -> None:
    """The side of a branch that does nothing."""
