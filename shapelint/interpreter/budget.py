"""Which calls are worth following. Budgets count steps, never seconds, so results are the same on every machine.

Most of a library's code has nothing to do with shapes. So beside a hard limit for each entry point there is a limit
on patience: a call that is given no shapes is followed only if one was seen a short while ago.
"""

from __future__ import annotations

from collections.abc import Iterable

from shapelint.interpreter.machine import Budget, Machine
from shapelint.interpreter.objects import External, Function
from shapelint.interpreter.values import Array, Container, Scalar, Test, Unknown, Value
from shapelint.syntax import ir

TOP_LEVEL = Budget(steps=200_000, patience=1_500, largest=10_000)
# One with no parameters: a `main` or a test, where all is concrete.
SCRIPT_FUNCTION = Budget(steps=20_000, patience=500, largest=2_000)
FUNCTION = Budget(steps=1_500, patience=50, largest=100)
GLOBAL = Budget(steps=2_000, patience=100, largest=200)

MAX_DOUBTFUL_DEPTH = 3  # nothing is reported on a doubtful path, so only a call's result is at stake
MAX_DEPTH = 24
MAX_RECURSION = 6
_MAX_SEARCHED = 40


def obstacle(m: Machine, function: Function, arguments: Iterable[Value]) -> str | None:
    """Why a call is not followed, if it is not."""
    if not m.frames:
        return None
    if m.steps < 0 or len(m.frames) > (MAX_DOUBTFUL_DEPTH if m.guard.doubtful else MAX_DEPTH):
        return "the analysis budget is spent"
    if len(m.frames) == 1:
        m.progress = m.steps  # each of an entry point's own calls gets a fair try
    impatient = m.progress - m.steps > m.budget.patience or _size(function.node) > m.budget.largest
    if impatient and not _hold_shapes(arguments):
        return "a call that is far from any known shape"
    active = [frame.returns for frame in m.frames if frame.function and frame.function.node is function.node]
    # Recursion is followed only while every test on the way is decided, so that it is seen to end.
    if active and active[0] and (len(active) > MAX_RECURSION or active[0].guard.depth < m.guard.depth):
        return "a recursive call"
    return None


def _size(node: ir.FunctionDef) -> int:
    """About how many nodes the body has: they are numbered in order, and the definition last."""
    return node.id - node.body[0].id if node.body else 0


def _hold_shapes(values: Iterable[Value]) -> bool:
    queue = list(values)
    for searched, value in enumerate(queue):
        if searched > _MAX_SEARCHED:
            return True
        if isinstance(value, Array):
            if not value.is_blank:
                return True
        elif isinstance(value, tuple):
            queue += value
        elif isinstance(value, Container):
            queue += value.held()
    return False


def blind_key(function: Function, arguments: Iterable[Value]) -> tuple[object, ...] | None:
    """What identifies a call that is told nothing but constants, and so goes the same way each time."""
    if function.scope.kind != "lazy module":
        return None
    key: list[object] = [function.node]
    for value in arguments:
        if isinstance(value, Unknown):
            key.append((Unknown, value.traced))
        elif isinstance(value, Array) and value.is_blank:
            key.append((Array, value.traced))
        elif isinstance(value, (Scalar, Test)):
            key.append(type(value))
        elif value is None or isinstance(value, (int, float, str, External)):
            key.append(value)
        else:
            return None
    return tuple(key)


def says_nothing(value: Value) -> bool:
    if isinstance(value, Test):
        return not (value.if_true or value.if_false)
    return value is None or isinstance(value, (Unknown, Scalar)) or (isinstance(value, Array) and value.is_blank)
