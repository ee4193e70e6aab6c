"""The program's own checks: `assert`, a test that guards a `raise`, and a test framework's assertions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelint.interpreter.domain.values import Test
from shapelint.interpreter.state import branching
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir
from shapelint.syntax.walking import walk


def require(m: Machine, test: bool | Test, written: Sequence[ir.Expr], node: ir.Node) -> bool:
    """Go on as if a check has passed. If it cannot have, give False, and report it if it is about shapes."""
    if test is False:
        report_failure(m, written, node)
    elif isinstance(test, Test):
        guard = m.path.guard
        branching.enter(m, test.if_true, free=True)
        m.path.guard = guard.past_unread_test() if m.path.guard.has_unread_test else guard
    return test is not False


def report_failure(m: Machine, written: Sequence[ir.Expr], node: ir.Node) -> None:
    """Report a check that surely fails, if it has read the sizes of arrays, itself or through variables."""
    frame = m.path.frame
    names = [each.name for each in walk(written) if isinstance(each, ir.Name)]
    arrays = [*frame.measured, *(array for name in names for array in frame.measures.get(name, ()))]
    if not arrays or not all(array.has_rank for array in arrays):
        return
    # A symbolic axis is taken not to be empty, which is no ground for saying that it cannot be.
    is_symbolic = any(not isinstance(axis.size, int) for array in arrays for axis in array.shape)
    if not (is_symbolic and any(_has_zero(m, each) for each in _compared(written))):
        shapes = " and ".join(dict.fromkeys(map(str, arrays)))
        m.report("annotation-mismatch", f"this check fails for shape {shapes}", node, operands=arrays)


def _has_zero(m: Machine, node: ir.Expr) -> bool:
    """Whether it is a 0, or a variable that holds one or a shape with one."""
    held = m.path.frame.scope.slots.get(node.name) if isinstance(node, ir.Name) else None
    value = node.value if isinstance(node, ir.Constant) else held
    return 0 in (value if isinstance(value, tuple) else (value,))


def _compared(written: Sequence[ir.Expr]) -> Iterator[ir.Expr]:
    """The sizes that a check sets side by side."""
    for node in written:
        if isinstance(node, ir.Logical):
            yield from _compared((node.left, node.right))
        elif isinstance(node, ir.Compare):
            yield from _compared((node.left, *(side for _, side in node.comparisons)))
        elif isinstance(node, (ir.Display, ir.Unary)):
            yield from _compared(node.items if isinstance(node, ir.Display) else (node.operand,))
        else:
            yield node
