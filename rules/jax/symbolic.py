"""Symbolic sizes: reading their specs, and running a function on them."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import cast

from shapelint.dims import Kind, Poly, Relation, Size, Symbol, symbol, symbols_of
from shapelint.interpreter.staging import EXPORTING
from shapelint.specs import export
from shapelint.specs.arithmetic import Placeholder

from ..modeling import Array, Axes, Dim, Op, Unsure, Value, Variadic
from ..numpy.common import reading
from . import pytrees, tracing
from .tracing import Args, Kwargs


class Scope:
    """The names of one family of specs, and the constraints on them."""

    def __init__(self, op: Op, constraints: Value = (), grammar: ModuleType = export) -> None:
        self.m = op.m
        self.grammar = grammar
        self.sizes: dict[str, Poly] = {}
        texts = tracing.constants(constraints, str)
        if texts is None:
            raise Unsure
        self.constraints: list[Relation] = []
        for text in texts:
            with reading(op, "invalid-annotation", "spec", text):
                self.constraints.append(export.parse_constraint(text, self.size))

    def size(self, name: str) -> Size:
        if name not in self.sizes:
            self.sizes[name] = symbol(name, Kind.EXPORTED)
            self.m.symbol_notes[self.sizes[name].atom] = self  # a size outlives the path on which it was made
        return self.sizes[name]

    def assume(self) -> None:
        for constraint in self.constraints:
            self.m.facts = self.m.facts.assume(constraint) or self.m.facts

    def axes(self, op: Op, spec: Value, like: Array | None = None) -> Axes:
        """The shape that a spec gives. Its placeholders stand for the sizes of `like`."""
        if spec is not None and not isinstance(spec, str):
            raise Unsure
        with reading(op, "invalid-annotation", "spec", spec or ""):
            sizes = self.grammar.parse_shape("..." if spec is None else spec, self.size)
        self.assume()
        known = like.shape if like and like.has_rank else None
        axes: list[Dim | Variadic] = []
        for position, size in enumerate(sizes):
            if size is Placeholder.REST:
                axes += (Variadic(),) if known is None else known[position:]
            elif isinstance(size, Placeholder):
                axes.append(known[position] if known and position < len(known) else Dim(None))
            else:
                axes.append(self.m.simplify(Dim(size)))
        return tuple(axes)

    def abstract(self, op: Op, specs: Value, examples: Value) -> Value:
        """Arrays of the shapes in a pytree of specs, which is a prefix of `examples`."""

        def from_spec(_: str, spec: Value, subtree: Value) -> Value:
            def from_example(_: str, example: Value) -> Value:
                like = tracing.leaf_array(op, example)
                if like is None and spec is None:
                    return pytrees.opaque(example, False)
                return Array(self.axes(op, spec, like), like.kind if like else None, "jax")

            return pytrees.map_leaves(op, from_example, subtree)

        return pytrees.map_leaves(op, from_spec, specs, examples, stop=lambda spec: spec is None)


def symbols_in(op: Op, tree: Value) -> frozenset[Symbol]:
    """The exported sizes that the shapes in a pytree are made of."""
    arrays = [leaf for _, leaf in pytrees.flatten(op, tree) if isinstance(leaf, Array)]
    sizes = [axis.size for array in arrays for axis in array.axes if isinstance(axis, Dim) and axis.size is not None]
    return frozenset(each for each in symbols_of(*sizes) if each.kind is Kind.EXPORTED)


def scopes_of(op: Op, tree: Value) -> list[Scope]:
    symbols = sorted(symbols_in(op, tree), key=lambda each: each.key)
    return list(dict.fromkeys(cast(Scope, op.m.symbol_notes[each]) for each in symbols if each in op.m.symbol_notes))


def call_symbolically(
    op: Op, function: Value, args: Args, kwargs: Kwargs, trace: Callable[[Op, Value], Value] = tracing.as_traced
) -> Value:
    """Trace a function for its shapes alone. What it learns of the sizes holds for that trace only."""
    m = op.m
    facts = m.facts
    for scope in scopes_of(op, (*args, *kwargs.values())):
        scope.assume()
    args, kwargs = [trace(op, arg) for arg in args], {name: trace(op, value) for name, value in kwargs.items()}
    with m.within(EXPORTING, True), tracing.tracing(op):
        result = tracing.as_result(op, tracing.call(op, function, args, kwargs), False)
    m.facts = facts
    return result
