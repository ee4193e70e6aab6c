"""Loops. Short known ones unroll; the others run until what they change stops changing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from shapelint.dims import Kind
from shapelint.interpreter.domain.axes import Dim, fresh
from shapelint.interpreter.domain.containers import Dict, Entries, Items, List, Many
from shapelint.interpreter.domain.heap import UNBOUND, Changes, Forgetful, Mark, Store, Target
from shapelint.interpreter.domain.joins import alike, any_element, join_slot, summarise
from shapelint.interpreter.domain.objects import Class, Function, Instance, Partial
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Range, Test, Unknown, Value
from shapelint.interpreter.python import conditions, expressions, sequences, statements
from shapelint.interpreter.state import branching
from shapelint.interpreter.state.branching import Junction
from shapelint.interpreter.state.fuel import PER_INNER_LOOP, PER_LOOP
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import PathEnded
from shapelint.syntax import ir
from shapelint.syntax.outline import target_names
from shapelint.syntax.walking import walk

MAX_UNROLLED = 64
MAX_PASSES = 4

_CASES = (Instance, Class, Function, Partial)

# Whether a pass never sees what the one before left in a slot, so that a change to it calls for no further pass.
SlotTest: TypeAlias = Callable[[Target, str], bool]


class Loop:
    """One run of a loop statement. Paths that leave it, by `break` or by running out, meet at its end."""

    def __init__(self, m: Machine, is_unseen: SlotTest | None = None) -> None:
        self.m = m
        self.is_unseen = is_unseen
        self.mark = m.heap.mark()
        self.end = Junction(m, self.mark)
        # A test's or a script's own loop often goes through cases that have nothing in common.
        steps = PER_LOOP if m.path.is_in_callee else max(PER_LOOP, m.fuel.left // 3)
        if (outer := m.path.frame.unroll_until) is not None:  # loops in a loop share its steps
            steps = min(steps, max(m.fuel.left - outer, PER_INNER_LOOP))
        self.last_step = m.fuel.left - steps

    def run(self, passes: Callable[[], object]) -> None:
        frame = self.m.path.frame
        frame.open_marks.append(self.mark)
        outer, frame.unroll_until = frame.unroll_until, self.last_step
        try:
            passes()
            breaks = len(self.end.arrivals)
            self.end.arrive()
        except PathEnded:
            breaks = len(self.end.arrivals)
        frame.open_marks.pop()
        frame.unroll_until = outer
        self.end.merge(breaks)

    def once(self, body: Callable[[], object]) -> None:
        m = self.m
        again = Junction(m, m.heap.mark())
        m.path.frame.loops.append((self.end, again))
        try:
            body()
            jumps = len(again.arrivals)
            if not jumps:
                return
            again.arrive()
        except PathEnded:
            jumps = len(again.arrivals)
        finally:
            m.path.frame.loops.pop()
        again.merge(jumps)

    def unrolled(self, body: Callable[[], object]) -> None:
        self.m.path.unrolling += 1
        try:
            self.once(body)
        finally:
            self.m.path.unrolling -= 1

    def can_unroll(self, done: int) -> bool:
        return done < MAX_UNROLLED and self.m.fuel.left > self.last_step and not self.m.fuel.is_spent()

    def widen(self, body: Callable[[], object], count: Dim, *samples: Callable[[], object]) -> None:
        """Run any number of passes, `count` if that is known, from a state that covers the start of each.

        `samples` are particular passes, which are run from that state only for what they may report.
        """
        m = self.m
        facts, guard = m.path.facts, m.path.guard
        growth: dict[Store, _Growth] = {}
        for attempt in range(MAX_PASSES + 1):
            mark, found = m.heap.mark(), len(m.findings.problems)
            try:
                self.once(body)
            except PathEnded:
                if attempt == 0 and m.holds(count, "ge", 1):
                    raise
                m.heap.undo(mark)
                m.path.facts = facts
                break
            after = {slot: branching.resolve_slot(m, slot[0], value) for slot, value in m.heap.changes(mark).items()}
            m.path.facts, m.path.guard = facts, guard
            give_up = attempt == MAX_PASSES or m.fuel.is_spent()
            if self._generalise(mark, after, growth, attempt, give_up):
                leaves_early = m.path.frame.pending != self.end.pending
                for sample in () if m.path.is_silent or leaves_early else samples:
                    with m.apart():
                        self.unrolled(sample)
                if m.holds(count, "ge", 1):  # then the state is that after a pass, not that before one
                    for (store, key), value in after.items():
                        if not isinstance(store, List):
                            m.heap.write(store, key, value)
                break
            # What a test held back may be waiting for a later pass, so it proves nothing of this one.
            m.findings.problems[found:] = [
                entry for entry in m.findings.problems[found:] if entry[1].depth <= guard.depth
            ]
            if give_up:
                return
        for target, grown in growth.items():
            length = None if self.end.arrivals else grown.start + grown.step * count
            m.heap.write(target, "items", Many(summarise(target.slots["items"]).element, length))

    def _generalise(
        self, mark: Mark, after: Changes, growth: dict[Store, _Growth], attempt: int, give_up: bool
    ) -> bool:
        """Go back to the start of the pass, and make that state cover its end too. True if it did already."""
        m = self.m
        m.heap.undo(mark)
        stable = True
        for (store, key), new in after.items():
            old = branching.resolve_slot(m, store, store.slots.get(key, UNBOUND))
            joined = join_slot(store, key, old, new)
            if isinstance(store, List) and isinstance(joined, Many):
                joined = _track_growth(growth, store, new, joined, attempt)
            # On the first pass an unknown value is still a particular one, with facts of its own.
            if not (self.is_unseen and self.is_unseen(store, key)):
                stable &= old is UNBOUND or joined is old or (attempt > 0 and alike(old, joined))
            m.heap.write(store, key, joined)
        if give_up and not stable:
            for store, key in after:
                m.heap.write(store, key, _anything(store, key))
        return stable


class _Growth:
    """A list that each pass makes longer by the same number of items."""

    def __init__(self, start: Dim, step: Dim) -> None:
        self.start = start
        self.step = step
        self.length = start + step * fresh(Kind.COUNTER)


def _track_growth(growth: dict[Store, _Growth], target: List, new: Items, joined: Many, attempt: int) -> Many:
    before = sequences.count_of(target.items)
    step = sequences.count_of(new) - before
    if attempt == 0 and isinstance(step.size, int) and step.size:
        growth[target] = _Growth(before, step)
    elif target in growth and step.size != growth[target].step.size:
        del growth[target]
    return Many(joined.element, growth[target].length) if target in growth else joined


def _anything(target: Target, key: str) -> object:
    unknown = Unknown(untracked("a value that changes in a loop"))
    if isinstance(target, List):
        return Many(unknown)
    if isinstance(target, Dict):
        return Entries({}, open=True)
    return target.vaguest(key) if isinstance(target, Forgetful) else unknown


def for_each(
    m: Machine,
    iterable: Value,
    body: Callable[[Value], object],
    node: ir.Node,
    otherwise: Callable[[], object],
    unread: str | None = None,
    is_unseen: SlotTest | None = None,
) -> None:
    """Run `body` on each item. `unread` is the variable that takes them, if the body never reads it."""
    items = sequences.items_of(m, iterable, node)
    loop = Loop(m, is_unseen)

    def passes() -> None:
        if isinstance(iterable, Range):
            _over_range(loop, iterable, body, unread)
        elif isinstance(items, Many):
            samples = (partial(body, sample) for sample in items.samples)
            loop.widen(lambda: body(any_element(items)), items.length, *samples)
        else:
            # An entry point's loop over objects or functions is a table of cases, which have nothing in common.
            is_table = not m.path.is_in_callee and all(isinstance(item, _CASES) for item in items)
            done = 0
            while done < len(items) and loop.can_unroll(done):
                loop.unrolled(partial(body, items[done]))
                done += 1
                if is_table:
                    loop.last_step = m.fuel.left - PER_LOOP
            if done < len(items):
                rest = summarise(items[done:])
                loop.widen(lambda: body(any_element(rest)), rest.length)
        if isinstance(iterable, List) and iterable.kind == "list" and iterable.items is not items:  # it grew meanwhile
            loop.widen(lambda: body(any_element(iterable.items)), Dim(None))
        otherwise()

    loop.run(passes)


def _over_range(loop: Loop, span: Range, body: Callable[[Value], object], unread: str | None) -> None:
    m = loop.m
    count = sequences.range_length(m, span).size
    # Of a long loop, the first two passes show a shape that the first one changes and the second cannot take.
    exact = 0 if not isinstance(count, int) else count if count <= sequences.MAX_LISTED else 2
    done = 0
    while done < exact and loop.can_unroll(done):
        mark = m.heap.mark()
        loop.unrolled(partial(body, (span.start + span.step * done).value))
        done += 1
        if unread and isinstance(count, int) and done < count and _changed_nothing(m, mark, unread):
            m.heap.write(m.path.frame.scope, unread, (span.start + span.step * (count - 1)).value)
            return
    if done != count:
        rest = Range(span.start + span.step * done, span.stop, span.step)
        length = sequences.range_length(m, rest)
        # The last pass is the one that gets a short batch, or reads one past the end.
        final = (rest.start + rest.step * (length - 1)).value
        loop.widen(lambda: body(sequences.counter(m, rest)), length, partial(body, final))


def _changed_nothing(m: Machine, mark: Mark, counter: str) -> bool:
    """Whether a pass left all but its counter as it found it, so that each later pass would too."""
    for (store, key), old in m.heap.overwritten(mark).items():
        if (store, key) != (m.path.frame.scope, counter):
            new = store.slots.get(key, UNBOUND)
            if old is UNBOUND or not (alike(old, joined := join_slot(store, key, old, new)) and alike(new, joined)):
                return False
    return True


def run_for(m: Machine, node: ir.For) -> None:
    def body(item: Value) -> None:
        statements.assign(m, node.target, item, node.target)
        statements.run(m, node.body)

    def is_target(store: Target, key: str) -> bool:
        return store is scope and key in target_names(node.target)

    scope, iterable = m.path.frame.scope, expressions.evaluate(m, node.iterable)
    unread = _unread_target(node) if isinstance(iterable, Range) else None
    for_each(m, iterable, body, node.iterable, lambda: statements.run(m, node.otherwise), unread, is_target)


def _unread_target(node: ir.For) -> str | None:
    if not isinstance(node.target, ir.Name):
        return None
    names = (each.name for each in walk(node.body, into_scopes=True) if isinstance(each, ir.Name))
    return None if node.target.name in names else node.target.name


def run_while(m: Machine, node: ir.While) -> None:
    loop = Loop(m)

    def leave() -> None:
        statements.run(m, node.otherwise)
        loop.end.jump()

    def one_pass() -> None:
        test = conditions.decide(m, node.test)
        if isinstance(test, Test):
            test = Test(test.if_true, test.if_false, free=True)
        branching.branch(m, test, lambda: statements.run(m, node.body), leave)

    def passes() -> None:
        done, pending = 0, m.path.frame.pending
        while m.path.frame.pending == pending and loop.can_unroll(done * 4):
            loop.unrolled(one_pass)
            done += 1
        loop.widen(one_pass, Dim(None))
        raise PathEnded  # it ends only by its test or by `break`

    loop.run(passes)
