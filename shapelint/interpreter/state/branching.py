"""Running the sides of a test one after the other, and merging paths where they meet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from msgspec import Struct

from shapelint.dims import Facts, Relation
from shapelint.interpreter.domain.containers import List
from shapelint.interpreter.domain.heap import UNBOUND, Changes, Forgetful, Mark, Target
from shapelint.interpreter.domain.joins import join, join_slot
from shapelint.interpreter.domain.values import Test, Value
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Guard, PathEnded


class Arrival(Struct, frozen=True):
    """One path as it reaches a junction."""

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
        self.guard = m.path.guard
        self.pending = m.path.frame.pending

    def arrive(self, value: Value = None) -> None:
        m = self.m
        if self.mark is None and m.path.frame.open_marks:
            self.mark = m.path.frame.open_marks[0]
        value = m.resolve(value)  # while the facts of this path still hold
        if self.mark and isinstance(value, List) and value.born > self.mark.time:
            value = List(value.items, value.kind)  # no trail protects it from what later paths do
        self.arrivals.append(Arrival(value, m.heap.changes(self.mark) if self.mark else {}, m.path.facts, m.path.guard))

    def jump(self, value: Value = None) -> NoReturn:
        self.arrive(value)
        self.m.path.frame.pending += 1
        raise PathEnded

    def merge(self, jumps: int = 0) -> Value:
        """Go on from all the paths that arrived, of which `jumps` jumped, and give their joined value."""
        m, arrivals = self.m, self.arrivals
        m.path.frame.pending -= jumps
        if not arrivals:
            raise PathEnded
        if self.mark is not None:
            m.heap.undo(self.mark)
            for slot in {slot: None for arrival in arrivals for slot in arrival.changes}:
                store, key = slot
                old, joined = store.slots.get(key, UNBOUND), UNBOUND
                for arrival in arrivals:
                    m.path.facts = arrival.facts
                    value = resolve_slot(m, store, arrival.changes.get(slot, old))
                    joined = value if joined is UNBOUND else join_slot(store, key, joined, value)
                m.heap.write(store, key, joined)
        value, m.path.facts, guard = arrivals[0].value, arrivals[0].facts, arrivals[0].guard
        for arrival in arrivals[1:]:
            value, m.path.facts = join(value, arrival.value), m.path.facts.join(arrival.facts)
        if m.path.frame.pending > self.pending:  # other paths have left, so the tests that sent them away still count
            m.path.guard = Guard._make(map(max, self.guard, *(arrival.guard for arrival in arrivals)))
        else:
            m.path.guard = self.guard.past_unread_test() if len(arrivals) == 1 and guard.has_unread_test else self.guard
        return value


def resolve_slot(m: Machine, target: Target, held: Any) -> Any:
    """What a slot holds, in the light of the facts."""
    return held if isinstance(target, Forgetful) else m.resolve(held)


def enter(m: Machine, relations: Sequence[Relation | None], free: bool) -> None:
    """Narrow the current path to one side of a test."""
    for claim in relations:
        if claim is not None:
            facts = m.path.facts.assume(claim)
            if facts is None:
                raise PathEnded
            m.path.facts = facts
    # An entry point's own branches are there to be taken. A callee's, or those of one pass through a loop or one
    # case of a test, may be meant for other values than the ones at hand.
    path, guard = m.path, m.path.guard
    may_be_dead = guard.may_be_dead or (not free and (path.is_in_callee or path.unrolling > 0 or path.is_one_case))
    has_unread_test = guard.has_unread_test or None in relations
    may_tie_sizes = guard.may_tie_sizes or may_be_dead or has_unread_test or not (relations or free)
    path.guard = Guard(guard.depth + 1, may_be_dead, may_tie_sizes, has_unread_test)


def either(m: Machine, *sides: Callable[[], Value]) -> Value:
    """Run each side from the present state, and go on from all that finish."""
    m.fuel.stop_if_overdrawn()
    mark, facts, guard = m.heap.mark(), m.path.facts, m.path.guard
    junction, open_marks = Junction(m, mark), m.path.frame.open_marks
    open_marks.append(mark)
    for side in sides:
        m.heap.undo(mark)
        m.path.facts, m.path.guard = facts, guard
        try:  # noqa: SIM105 - contextlib.suppress is several times slower, and this is hot
            junction.arrive(side())
        except PathEnded:
            pass
    open_marks.pop()
    return junction.merge()


def branch(m: Machine, test: bool | Test, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
    """Run the side that a test selects, or both."""
    if isinstance(test, bool):
        return then() if test else otherwise()

    def side(relations: Sequence[Relation | None], run: Callable[[], Value]) -> Value:
        enter(m, relations, test.free)
        if test.of_setup:
            m.path.guard = m.path.guard._replace(may_be_dead=True)
        return run()

    return either(m, lambda: side(test.if_true, then), lambda: side(test.if_false, otherwise))


def nothing() -> None:
    """The side of a branch that does nothing."""
