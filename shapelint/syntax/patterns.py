"""Lowers a `match` statement to a chain of If."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce

import libcst as cst

from shapelint.syntax import ir
from shapelint.syntax.expressions import ExpressionLowering
from shapelint.syntax.literals import identifier


def lower_match(
    lowering: ExpressionLowering, node: cst.Match, block: Callable[[cst.BaseSuite], list[ir.Stmt]]
) -> list[ir.Stmt]:
    result: list[ir.Stmt] = []
    # A plain subject is repeated in each test, so that `match x.ndim` narrows `x` as an `if` would.
    held = None if _is_repeatable(node.subject) else f"<subject {lowering.first_id + len(lowering.origins)}>"

    def subject() -> ir.Expr:
        return ir.Name(lowering.id(node.subject), held) if held else lowering.expression(node.subject)

    first = lowering.expression(node.subject)
    result.append(
        ir.Evaluate(lowering.id(node.subject), lowering.capture(node.subject, held, first) if held else first)
    )
    branch = result
    for case in node.cases:
        pattern, test = case.pattern, None
        if isinstance(pattern, cst.MatchAs) and pattern.pattern is None:
            if pattern.name:
                capture = lowering.capture(pattern, identifier(pattern.name), subject())
                branch.append(ir.Evaluate(lowering.id(pattern), capture))
        else:
            test = _test(lowering, pattern, subject)
        if case.guard:
            guard = lowering.expression(case.guard)
            test = ir.Logical(lowering.id(case.guard), "and", test, guard) if test else guard
        if test is None:
            branch += block(case.body)
            break
        choice = ir.If(lowering.id(pattern), test, block(case.body), [])
        branch.append(choice)
        branch = choice.otherwise
    return result


def _is_repeatable(node: cst.BaseExpression) -> bool:
    match node:
        case (
            cst.Attribute(value=inner)
            | cst.Call(func=cst.Name(value="len"), args=[cst.Arg(value=inner)])
            | cst.Subscript(value=inner, slice=[cst.SubscriptElement(slice=cst.Index(value=cst.Integer()))])
        ):
            return _is_repeatable(inner)
        case cst.Tuple(elements=elements):
            return len(elements) < 8 and all(_is_repeatable(element.value) for element in elements)
    return isinstance(node, cst.Name)


def _test(lowering: ExpressionLowering, pattern: cst.MatchPattern, subject: Callable[[], ir.Expr]) -> ir.Expr:
    if isinstance(pattern, cst.MatchValue | cst.MatchSingleton):
        operator = "eq" if isinstance(pattern, cst.MatchValue) else "is"
        return ir.Compare(lowering.id(pattern), subject(), [(operator, lowering.expression(pattern.value))])
    if isinstance(pattern, cst.MatchOr):
        tests = [_test(lowering, element.pattern, subject) for element in pattern.patterns]
        return reduce(lambda left, right: ir.Logical(lowering.id(pattern), "or", left, right), tests)
    parts = [subject()]
    parts += [lowering.capture(name, identifier(name), lowering.opaque(name)) for name in _captures(pattern)]
    return ir.Opaque(lowering.id(pattern), parts)


def _captures(node: cst.CSTNode) -> Iterator[cst.Name]:
    match node:
        case cst.MatchAs(name=name) | cst.MatchStar(name=name) | cst.MatchMapping(rest=name) if name:
            yield name
    for child in node.children:
        yield from _captures(child)
