"""Comprehensions, as loops that fill a list or a dict."""

from __future__ import annotations

from functools import partial

from shapelint.interpreter.domain.containers import Dict, List, Many
from shapelint.interpreter.domain.heap import Target
from shapelint.interpreter.domain.objects import NO_NAMES, Scope
from shapelint.interpreter.domain.reasons import changed
from shapelint.interpreter.domain.values import Unknown, Value
from shapelint.interpreter.python import conditions, expressions, loops, mappings, sequences, statements
from shapelint.interpreter.state import branching
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Frame
from shapelint.syntax import ir
from shapelint.syntax.walking import walk


def evaluate(m: Machine, node: ir.Comprehension) -> Value:
    frame, outer = m.path.frame, m.path.frame.scope
    if node.kind == "generator" and _may_be_stale(frame, node):
        return List(Many(Unknown(changed("a variable that a generator reads"))), "iterator")
    frame.scope = Scope("comprehension", frame.unit, NO_NAMES, outer)
    try:
        run = _Comprehension(m, node)
        run.loop(0)
    finally:
        frame.scope = outer
    return run.result


class _Comprehension:
    """One run of it. Its clauses go by their positions."""

    def __init__(self, m: Machine, node: ir.Comprehension) -> None:
        self.m = m
        self.node = node
        self.scope = m.path.frame.scope
        kind = "iterator" if node.kind == "generator" else node.kind
        self.result = Dict({}) if kind == "dict" else List((), kind)

    def loop(self, position: int) -> None:
        if position == len(self.node.clauses):
            self._collect(expressions.evaluate(self.m, self.node.element))
            return
        source, body = self.node.clauses[position].iterable, partial(self._take, position)
        iterable = expressions.evaluate(self.m, source)
        loops.for_each(self.m, iterable, body, source, branching.nothing, is_unseen=self._is_own)

    def _take(self, position: int, item: Value) -> None:
        clause = self.node.clauses[position]
        statements.assign(self.m, clause.target, item, clause.target)
        self._filter(position, clause.conditions)

    def _filter(self, position: int, tests: list[ir.Expr]) -> None:
        if tests:
            passed = partial(self._filter, position, tests[1:])
            branching.branch(self.m, conditions.decide(self.m, tests[0]), passed, branching.nothing)
        else:
            self.loop(position + 1)

    def _collect(self, element: Value) -> None:
        if isinstance(self.result, List):
            sequences.extend(self.m, self.result, (element,))
        elif isinstance(element, tuple):
            mappings.put(self.m, self.result, element[0], element[1])

    def _is_own(self, store: Target, key: str) -> bool:
        return store is self.result or store is self.scope


def _may_be_stale(frame: Frame, generator: ir.Comprehension) -> bool:
    """Whether a generator is kept for later, by when a variable that it reads may be another."""
    if not (isinstance(frame.statement, ir.Assign) and frame.statement.value is generator):
        return False
    names = frame.scope.names
    read = {each.name for each in walk(generator.element, into_scopes=True) if isinstance(each, ir.Name)}
    return any(names.bound.get(name, 0) > 1 or name in names.mutated for name in read)
