"""Summaries of calls.

A call's outcome depends only on its function, on what its arguments and the path say, and on the globals that the path
has changed. So it is kept under a blueprint of those, and replayed wherever they recur. A replay costs the same fuel
and logs the same events as a run. So summaries change no result, and whether to use one is a matter of speed alone.
A call that reports a fault, or meets a limit that was set outside it, is always run.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, cast

from msgspec import Struct
from msgspec.structs import astuple

from shapelint.dims import Symbol
from shapelint.interpreter.domain.blueprints import Blueprint, Builder, Draft, Indescribable, Row
from shapelint.interpreter.domain.graph import fields_of
from shapelint.interpreter.domain.heap import Changes, Entity
from shapelint.interpreter.domain.values import Value
from shapelint.interpreter.state.findings import Entered, Memo
from shapelint.interpreter.state.fuel import MAX_DEPTH, NO_LIMIT_MET
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Frame, Guard, PathEnded

CHEAPEST = 50  # the steps below which a call is quicker to run than to look up
STEPS_PER_ENTITY = 2  # about what it costs to describe one
STAKE = 0.1  # the share of a function's steps that may go on looking it up in vain
MOST_KEPT = 200  # for one function


class Summary(NamedTuple):
    """What one call did. Numbers in its blueprints run on from those of its key."""

    ending: Blueprint  # whether it returned, its result, and the facts that it added
    writes: list[tuple[Blueprint, str, Blueprint]]  # through the heap
    learned: list[tuple[int, str, Blueprint]]  # fields that were filled in on demand, which no branch undoes
    rows: list[Row]
    by_age: list[int]
    guard: Guard  # with its depth counted from the caller's
    steps: int
    unheard: int  # among those
    heard: int
    has_own_limit: bool  # so that of its caller makes no difference to it
    depth: int
    facts_before: int  # with more, some might have been dropped to make room
    log: Memo


class Summaries:
    """Those of one function. Most functions are seldom called twice alike, so each has to pay its way."""

    __slots__ = ("credit", "known", "steps")

    def __init__(self) -> None:
        self.known: dict[Blueprint, Summary] = {}
        self.steps = 0  # of a costly recent run
        self.credit = 0.0  # its stake and the steps that replays have saved, less what it took to describe calls

    def is_worth_trying(self) -> bool:
        return self.steps >= CHEAPEST and self.credit >= 0

    def keep(self, key: Blueprint, summary: Summary) -> None:
        if len(self.known) >= MOST_KEPT:
            del self.known[next(iter(self.known))]
        self.known[key] = summary


def outcome(m: Machine, frame: Frame, run: Callable[[Machine, Frame], Value]) -> Value:
    """What `run` makes of a frame whose parameters are bound."""
    assert frame.function
    summaries = m.caches.summaries.get(frame.function.node)
    if summaries is None:
        summaries = m.caches.summaries[frame.function.node] = Summaries()
    left, draft = m.fuel.left, None
    try:
        if not (summaries.is_worth_trying() and m.path.frames and m.options.summaries):
            return run(m, frame)
        lists_shapes = m.options.record_shapes or m.options.watched is not None
        draft = Draft(int(summaries.steps / STEPS_PER_ENTITY), quotes_reasons=lists_shapes)
        key = _key(m, frame, draft)
        if key is None:
            return run(m, frame)
        summary = summaries.known.get(key)
        if summary is None or not _applies(m, summary):
            summaries.credit -= len(draft.met) * STEPS_PER_ENTITY  # they are described again at the end
            return _Recording(m, frame, draft).run(run, partial(summaries.keep, key))
        summaries.credit += summary.steps
        return _replay(m, summary, draft)
    finally:
        steps = left - m.fuel.left
        summaries.steps = max(steps, summaries.steps * 3 // 4)
        summaries.credit += steps * STAKE - (len(draft.met) * STEPS_PER_ENTITY + CHEAPEST / 2 if draft else 0)


def _key(m: Machine, frame: Frame, draft: Draft) -> Blueprint | None:
    path, guard = m.path, m.path.guard
    changed = [(*slot, value) for slot, value in m.heap.shared_changes().items()]
    try:
        given = draft.describe(
            (
                frame.function,
                frame.scope.slots,
                frame.sizes,
                frame.declared_return,
                sorted(frame.invented, key=_age),
                changed,
            )
        )
        context = tuple([(key, draft.describe(value)) for key, value in path.context.items()])
        draft.complete()
        facts = draft.describe(path.facts.about(frozenset(each for each in draft.met if type(each) is Symbol)))
        draft.complete()
    except (Indescribable, RecursionError):
        return None
    ages = sorted((each.key, number) for number, each in enumerate(draft.met) if type(each) is Symbol)
    mode = (
        guard.depth > 0,
        guard[1:],
        path.muted,
        path.expecting_failure,
        m.fuel.limit.is_shared,
        m.fuel.limit.depth > 0,
    )
    return given, context, facts, tuple(draft.rows), tuple([number for _, number in ages]), mode


def _applies(m: Machine, summary: Summary) -> bool:
    """Whether a run would meet no limit, as the recorded one met none."""
    has_fuel = summary.has_own_limit or m.fuel.left - summary.steps >= m.fuel.limit.floor
    has_fuel &= not summary.unheard or m.fuel.left_for_unheard >= summary.unheard
    fits = has_fuel and len(m.path.frames) + summary.depth <= MAX_DEPTH
    return fits and len(m.path.facts.conditions) <= summary.facts_before and not _is_recursive(m, summary.log)


def _is_recursive(m: Machine, log: Memo) -> bool:
    return any(frame.function.node in log.entered for frame in m.path.frames if frame.function)


def _replay(m: Machine, summary: Summary, draft: Draft) -> Value:
    path, builder = m.path, Builder(draft.met, summary.rows, summary.by_age)
    for number, name, blueprint in summary.learned:
        _fill(draft.met[number], name, builder.build(blueprint))
    for target, name, blueprint in summary.writes:
        m.heap.write(builder.build(target), name, builder.build(blueprint))
    returned, result, added = builder.build(summary.ending)
    path.facts = path.facts.with_added(*added)
    path.guard = summary.guard._replace(depth=path.guard.depth + summary.guard.depth)
    m.fuel.left -= summary.steps
    m.fuel.unheard += summary.unheard
    m.fuel.heard += summary.heard
    m.fuel.deepest = max(m.fuel.deepest, len(path.frames) + summary.depth)
    m.findings.log.append(summary.log)
    if not returned:
        raise PathEnded
    return cast(Value, result)


def _fill(entity: Any, name: str, value: Any) -> None:
    if name == "slots":
        entity.slots.update(value)
    else:
        setattr(entity, name, value)


class _Recording:
    """A run of a call, and the state before it."""

    def __init__(self, m: Machine, frame: Frame, draft: Draft) -> None:
        self.m = m
        self.scope = frame.scope
        self.frame = frame
        self.draft = draft
        self.mark = m.heap.mark()
        self.facts, self.depth = m.path.facts, m.path.guard.depth
        self.left, self.logged = m.fuel.left, len(m.findings.log)
        self.reports, self.unheard, self.heard = m.findings.reports, m.fuel.unheard, m.fuel.heard

    def run(self, run: Callable[[Machine, Frame], Value], keep: Callable[[Summary], None]) -> Value:
        m = self.m
        fuel, level = m.fuel, len(m.path.frames)
        deepest, met = fuel.deepest, fuel.outermost_met
        fuel.deepest, fuel.outermost_met = 0, NO_LIMIT_MET
        returned, result = True, cast(Value, None)
        try:
            try:
                result = run(m, self.frame)
            except PathEnded:
                returned = False
            if fuel.outermost_met >= level and self.reports == m.findings.reports:
                with suppress(Indescribable, RecursionError):
                    keep(self._summary(returned, result, fuel.deepest - level))
        finally:
            fuel.deepest, fuel.outermost_met = max(deepest, fuel.deepest), min(met, fuel.outermost_met)
        if not returned:
            raise PathEnded
        return result

    def _summary(self, returned: bool, result: Value, depth: int) -> Summary:
        m, draft, given = self.m, self.draft, len(self.draft.met)
        log, steps = self._fold_log(), self.left - m.fuel.left
        added = m.path.facts.added_since(self.facts) if returned else ((), ())
        if added is None or not log.is_portable or _is_recursive(m, log):
            raise Indescribable
        draft.limit = given + steps
        changes = {slot: value for slot, value in m.heap.changes(self.mark).items() if slot[0] is not self.scope}
        learned = [each for number in range(given) for each in self._learned(number, changes)]
        writes = [(draft.describe(target), name, draft.describe(value)) for (target, name), value in changes.items()]
        ending = draft.describe((returned, result, added))
        draft.complete()
        made = draft.met[given:]
        if any(isinstance(each, Entity) and each.born < self.scope.born for each in made):
            raise Indescribable  # it was reached through something that the key does not show
        rows = [
            (type(each), *astuple(each)) if isinstance(each, Struct) else row
            for each, row in zip(made, draft.rows[given:], strict=True)
        ]
        by_age = sorted(range(len(made)), key=lambda index: _age(made[index]))
        guard = m.path.guard._replace(depth=m.path.guard.depth - self.depth)
        has_own_limit, facts = m.fuel.limit.depth == len(m.path.frames), len(self.facts.conditions)
        unheard, heard = m.fuel.unheard - self.unheard, m.fuel.heard - self.heard
        return Summary(
            ending, writes, learned, rows, by_age, guard, steps, unheard, heard, has_own_limit, depth, facts, log
        )

    def _fold_log(self) -> Memo:
        log = self.m.findings.log
        memo = Memo(events=log[self.logged :])
        own = [event.function for event in memo.events if type(event) is Entered]
        memo.entered = frozenset(own).union(*[event.entered for event in memo.events if type(event) is Memo])
        log[self.logged :] = [memo]
        return memo

    def _learned(self, number: int, changes: Changes) -> Iterator[tuple[int, str, Blueprint]]:
        """The fields of one given entity that have changed other than through the heap."""
        entity, before = self.draft.met[number], self.draft.rows[number]
        after = self.draft.row_of(entity)
        if after == before:
            return
        if isinstance(entity, Symbol):
            yield number, "name", entity.name
            return
        for name, old, new in zip(fields_of(before[0]), before[1:], after[1:], strict=True):
            if old == new or (entity, "layout" if name in ("axes", "is_blank") else name) in changes:
                continue
            if name == "slots":
                had = old[1 : 1 + len(old) // 2]
                filled = {key: held for key, held in entity.slots.items() if key not in had}
                new = self.draft.describe({key: held for key, held in filled.items() if (entity, key) not in changes})
            yield number, name, new


def _age(made: object) -> tuple[int, int]:
    """Entities and symbols each keep their order; no other order matters."""
    if isinstance(made, Symbol):
        return made.key
    return 0, made.born if isinstance(made, Entity) else 0
