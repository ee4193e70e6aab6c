"""A `try` that only asks what a value is, as `try: len(x)` does. For a known value it is a decided test."""

from __future__ import annotations

from shapelint.interpreter.domain.containers import DefaultDict, Dict
from shapelint.interpreter.domain.objects import External, Instance
from shapelint.interpreter.domain.values import Value
from shapelint.interpreter.python import calls, expressions, mappings
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir

_NEEDED_BY = {External("builtins.len"): "__len__", External("builtins.iter"): "__iter__"}


def first_error(m: Machine, body: list[ir.Stmt]) -> str | None:
    """The name of the error that a block surely begins with; "" if it surely raises none; else None."""
    match body[0] if body else None:
        case ir.Evaluate(value=asked) | ir.Assign(value=asked, targets=[ir.Name()]) | ir.Return(value=asked):
            works, error = _ask(m, asked)
            return error if works is False else "" if works is True and len(body) == 1 else None
    return None


def _ask(m: Machine, node: ir.Expr | None) -> tuple[Value, str]:
    """Whether an expression works, and what it raises if not."""

    def has(value: Value, member: str) -> Value:
        assert node
        return calls.call_model(m, "builtins.hasattr", (value, member), node)

    match node:
        case ir.Call(function=ir.Name() as name, args=[ir.Name() as operand], keywords=[]):
            function, value = expressions.evaluate(m, name), expressions.evaluate(m, operand)
            if isinstance(function, External) and function in _NEEDED_BY and not isinstance(value, Instance):
                return has(value, _NEEDED_BY[function]), "TypeError"
        case ir.Attribute(value=ir.Name() as owner, name=member):
            return has(expressions.evaluate(m, owner), member), "AttributeError"
        case ir.Subscript(value=ir.Name() as owner, index=ir.Name() | ir.Constant() as key):
            mapping = expressions.evaluate(m, owner)
            if isinstance(mapping, Dict) and not isinstance(mapping, DefaultDict) and not mapping.sources:
                return mappings.has(mapping, expressions.evaluate(m, key)), "KeyError"
    return None, ""
