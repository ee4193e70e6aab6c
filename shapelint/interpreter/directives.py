"""Comments that tell shapelint something: `# shapelint: shape x (n, 3)`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shapelint.interpreter import calls, scopes, signatures, statements
from shapelint.interpreter.heap import UNBOUND
from shapelint.interpreter.hints import ArrayType
from shapelint.interpreter.machine import Machine
from shapelint.interpreter.objects import Function
from shapelint.interpreter.values import Value, as_dim
from shapelint.specs import jaxtyping
from shapelint.specs.errors import SpecError
from shapelint.syntax import ir

_SHAPE = re.compile(r"shape\s+(\w+)\s*\((.*)\)\s*(#.*)?")


def _parse_shape(text: str) -> tuple[str, ArrayType]:
    found = _SHAPE.fullmatch(text.strip())
    if not found:
        raise SpecError("expected `shape NAME (SIZE, ...)`")
    sizes = ["".join(size.split()) for size in found[2].split(",")]
    return found[1], ArrayType(jaxtyping.parse(" ".join(sizes)))


def declared_shapes(comments: Sequence[ir.Directive], m: Machine | None = None) -> dict[str, Value]:
    """The shapes that comments declare, by name. With a machine, a malformed comment is reported."""
    shapes: dict[str, Value] = {}
    for comment in comments:
        if comment.text.split()[:1] in (["padded"], ["symbolic"]):
            continue
        try:
            name, declared = _parse_shape(comment.text)
            shapes[name] = declared
        except SpecError as error:
            if m:
                m.report("invalid-annotation", f"malformed directive: {error}", comment)
    return shapes


def enter(m: Machine, function: Function, target: Value, args: list[Value], kwargs: dict[str, Value]) -> None:
    """Call an entry point, which is `function` or a transform of it, as its comments ask."""
    calls.call(m, target, args, kwargs, function.node)


def run_statement(m: Machine, comments: Sequence[ir.Directive], statement: ir.Stmt) -> None:
    """A comment is about the value that its statement assigns to the name, or else the one that it reads."""
    shapes = declared_shapes(comments, m)
    assigned = set(statements.bound_names(statement))
    _declare(m, {name: shapes[name] for name in shapes if name not in assigned}, comments[0])
    statements.execute(m, statement)
    _declare(m, {name: shapes[name] for name in shapes if name in assigned}, getattr(statement, "value", statement))


def _declare(m: Machine, shapes: dict[str, Value], node: ir.Node) -> None:
    frame = m.frame
    for name, declared in shapes.items():
        for spec in (declared.axes or ()) if isinstance(declared, ArrayType) else ():
            # A size may be named by a variable.
            if spec.name and (dim := as_dim(frame.scope.slots.get(spec.name, UNBOUND))):
                frame.sizes.setdefault(spec.name, dim)
        value = signatures.check_value(m, declared, scopes.load(m, frame.scope, name), node)
        scopes.store(m, frame.scope, name, value)
