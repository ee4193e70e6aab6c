"""Evaluating expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from shapelint.interpreter.domain.axes import counted
from shapelint.interpreter.domain.containers import MAX_ITEMS, Dict, Entries, Items, List, Many
from shapelint.interpreter.domain.joins import any_element, summarise
from shapelint.interpreter.domain.objects import Function
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import (
    MORE_KEYWORDS,
    Array,
    Imaginary,
    OpenShape,
    Scalar,
    Slice,
    Spread,
    Test,
    Unknown,
    Value,
)
from shapelint.interpreter.python import (
    attributes,
    calls,
    comprehensions,
    conditions,
    definitions,
    mappings,
    operators,
    scopes,
    sequences,
    subscripts,
)
from shapelint.interpreter.state import branching, listing
from shapelint.interpreter.state.escapes import escape
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir


def evaluate(m: Machine, node: ir.Expr) -> Value:
    """The value of an expression on the current path."""
    m.fuel.left -= 1
    if type(node) is ir.Name:  # nearly half of all nodes
        scope = m.path.frame.scope
        value = m.resolve(scope.slots[node.name] if node.name in scope.slots else scopes.load(m, scope, node.name))
    else:
        value = _EVALUATORS[type(node)](m, node)
    if m.options.watched:
        listing.watch(m, node, value)
    return value


def optional(m: Machine, node: ir.Expr | None) -> Value:
    return None if node is None else evaluate(m, node)


def _opaque(m: Machine, node: ir.Opaque) -> Value:
    for part in node.parts:
        evaluate(m, part)
    return Unknown(untracked("an expression that is not modelled"))


def _attribute(m: Machine, node: ir.Attribute) -> Value:
    return _stored(m, attributes.get(m, evaluate(m, node.value), node.name, node))


def _subscript(m: Machine, node: ir.Subscript) -> Value:
    return _stored(m, subscripts.get(m, evaluate(m, node.value), evaluate(m, node.index), node))


def _stored(m: Machine, value: Value) -> Value:
    """What is read out of an object. A 1 there is a setting, which the rules tell from a 1 that is written out."""
    return counted(value) if type(value) is int and value == 1 else m.resolve(value)


def _slice(m: Machine, node: ir.Slice) -> Value:
    return Slice(*[optional(m, part) for part in (node.start, node.stop, node.step)])


def _spread(m: Machine, nodes: Sequence[ir.Expr]) -> list[Value]:
    """The values of a comma-separated list, with a Spread for each `*x` of unknown length."""
    values: list[Value] = []
    for node in nodes:
        if type(node) is not ir.Starred:
            values.append(evaluate(m, node))
            continue
        iterable = evaluate(m, node.value)
        items = sequences.items_of(m, iterable, node)
        if isinstance(items, Many) and isinstance(count := items.length.size, int) and count <= sequences.MAX_LISTED:
            items = tuple(any_element(items) for _ in range(count))
        if isinstance(items, tuple) and len(items) <= MAX_ITEMS:
            values += items
        else:
            values.append(Spread(iterable if isinstance(iterable, OpenShape) else List(summarise(items), "tuple")))
    return values


def _call(m: Machine, node: ir.Call) -> Value:
    function = evaluate(m, node.function)
    args = _spread(m, node.args)
    kwargs: dict[str, Value] = {}
    for name, expression in node.keywords:
        value = evaluate(m, expression)
        if name is not None:
            kwargs[name] = value
            continue
        entries = mappings.entries_in(value)
        kwargs.update((key, entry) for key, entry in entries.known.items() if isinstance(key, str))
        if entries.open:
            kwargs[MORE_KEYWORDS] = None
    return calls.call(m, function, args, kwargs, node)


def _binary(m: Machine, node: ir.Binary) -> Value:
    return operators.binary(m, node.operator, evaluate(m, node.left), evaluate(m, node.right), node)


def _unary(m: Machine, node: ir.Unary) -> Value:
    if node.operator == "not":
        return conditions.decide(m, node)
    return operators.unary(m, node.operator, evaluate(m, node.operand), node)


def _compare(m: Machine, node: ir.Compare) -> Value:
    left = evaluate(m, node.left)
    results: list[Value] = []
    for relation, operand in node.comparisons:
        right = evaluate(m, operand)
        if relation in ("is", "is not", "in", "not in"):
            test = (
                conditions.identical(m, left, right) if "is" in relation else conditions.contains(m, right, left, node)
            )
            results.append(conditions.negate(test) if "not" in relation else test)
        else:
            results.append(operators.binary(m, relation, left, right, node))
        left = right
    return results[0] if len(results) == 1 else conditions.all_of(conditions.truth(m, r, node) for r in results)


def _logical(m: Machine, node: ir.Logical) -> Value:
    left = evaluate(m, node.left)
    test = conditions.truth(m, left, node.left)
    if isinstance(left, Test) and isinstance(node.right, ir.Compare):
        return conditions.combine(m, node, test)
    go_on = test if node.operator == "and" else conditions.negate(test)
    return branching.branch(m, go_on, lambda: evaluate(m, node.right), lambda: left)


def _conditional(m: Machine, node: ir.Conditional) -> Value:
    test = conditions.decide(m, node.test)
    return branching.branch(m, test, lambda: evaluate(m, node.then), lambda: evaluate(m, node.otherwise))


def _display(m: Machine, node: ir.Display) -> Value:
    values = _spread(m, node.items)
    spreads = [value.value for value in values if isinstance(value, Spread)]
    if not spreads:
        return sequences.as_tuple(values) if node.kind == "tuple" else List(tuple(values), node.kind)
    parts = [value.value if isinstance(value, Spread) else (value,) for value in values]
    if node.kind == "tuple" and any(isinstance(spread, OpenShape) for spread in spreads):
        return sequences.chain_shapes(parts)
    items: Items = ()
    for part in parts:
        items = sequences.chain(items, sequences.items_of(m, part, node))
    return List(items, node.kind)


def _dict_display(m: Machine, node: ir.DictDisplay) -> Value:
    entries = Entries({})
    for key_node, value_node in node.items:
        key, value = optional(m, key_node), evaluate(m, value_node)
        if key_node is None:
            entries = mappings.merged(entries, value)
        elif mappings.is_key(key):
            entries.known[key] = counted(value)
        else:
            entries = Entries({}, open=True)
    return Dict(entries.known, entries.open)


def _format_string(m: Machine, node: ir.FormatString) -> Value:
    parts = [evaluate(m, part) for part in node.parts]
    text = "".join(map(str, parts)) if all(isinstance(part, (str, int)) for part in parts) else None
    return text if text is not None and len(text) < 1000 else Scalar("str")


def _walrus(m: Machine, node: ir.Walrus) -> Value:
    value = evaluate(m, node.value)
    scope = m.path.frame.scope
    while scope.kind == "comprehension" and scope.parent:
        scope = scope.parent
    scopes.store(m, scope, node.name, value)
    return value


def _yield(m: Machine, node: ir.Yield) -> Value:
    value = optional(m, node.value)
    if m.path.frame.yields is None and m.path.frame.returns:  # it is run only as far as this
        m.path.frame.returns.jump(Unknown(untracked("a value that is yielded")) if node.delegates else value)
    if m.path.frame.yields is not None:
        # The generator is run to its end at once, so it may yet change what it has yielded.
        if (
            not isinstance(value, (Array, Function))
            and m.path.frame.function
            and m.path.frame.function.node.names.mutated
        ):
            escape(m, [value])
        sequences.extend(m, m.path.frame.yields, sequences.items_of(m, value, node) if node.delegates else (value,))
    return Unknown(untracked("sent to a generator"))


_EVALUATORS: dict[type, Callable[[Machine, Any], Value]] = {
    ir.Opaque: _opaque,
    ir.Constant: lambda m, node: node.value,
    ir.Imaginary: lambda m, node: Imaginary(node.value),
    ir.Dots: lambda m, node: Ellipsis,
    ir.Attribute: _attribute,
    ir.Subscript: _subscript,
    ir.Slice: _slice,
    ir.Starred: lambda m, node: Unknown(untracked("a starred expression")),
    ir.Call: _call,
    ir.Binary: _binary,
    ir.Unary: _unary,
    ir.Compare: _compare,
    ir.Logical: _logical,
    ir.Conditional: _conditional,
    ir.Display: _display,
    ir.DictDisplay: _dict_display,
    ir.Comprehension: lambda m, node: comprehensions.evaluate(m, node),
    ir.FormatString: _format_string,
    ir.Walrus: _walrus,
    ir.Yield: _yield,
    ir.FunctionDef: lambda m, node: definitions.define_function(m, node),
}
