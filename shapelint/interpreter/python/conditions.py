"""Truth and comparisons: yes, no, or a Test that says what follows from each."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from shapelint.dims import Kind, Poly
from shapelint.interpreter.contract import Unit
from shapelint.interpreter.domain import enums
from shapelint.interpreter.domain.axes import Dim
from shapelint.interpreter.domain.containers import Dict, List
from shapelint.interpreter.domain.objects import Class, External, Function, Instance, Native, Partial
from shapelint.interpreter.domain.reasons import Cause, Reason, untracked
from shapelint.interpreter.domain.values import (
    Array,
    Extension,
    OpenShape,
    Range,
    Scalar,
    Scaled,
    ShapeTuple,
    Slice,
    Test,
    Unknown,
    Value,
    as_dim,
    known_number,
)
from shapelint.interpreter.python import attributes, calls, expressions, instances, mappings, sequences
from shapelint.interpreter.state import branching
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir

Truth = bool | Test

_NOT_UNDERSTOOD = Test((None,), (None,))
_FREE_KINDS = (Kind.EXPORTED, Kind.DECLARED, Kind.DATA)


def decide(m: Machine, node: ir.Expr) -> Truth:
    """Evaluate an expression for its truth."""
    return m.library.staging.decide_test(m, node, _decide) if m.path.context else _decide(m, node)


def _decide(m: Machine, node: ir.Expr) -> Truth:
    if isinstance(node, ir.Logical):
        return combine(m, node, decide(m, node.left))
    if isinstance(node, ir.Unary) and node.operator == "not":
        return negate(decide(m, node.operand))
    result = truth(m, expressions.evaluate(m, node), node)
    if (
        isinstance(result, Test)
        and not (result.if_true or result.if_false or result.free or result.of_setup)
        and _reads_sizes(m, node)
    ):
        return _NOT_UNDERSTOOD
    return result


def combine(m: Machine, node: ir.Logical, left: Truth) -> Truth:
    """The truth of `and` or `or`, given that of its left side."""
    flip = negate if node.operator == "or" else lambda same: same
    first = flip(left)
    if isinstance(first, bool):
        return decide(m, node.right) if first else left
    second: list[Truth] = []
    branching.branch(m, first, lambda: second.append(flip(decide(m, node.right))), branching.nothing)
    return flip(all_of([first, *second]) if second else False)


def _reads_sizes(m: Machine, test: ir.Expr) -> bool:
    """Whether a test that we could not follow may be about sizes."""
    variables = m.path.frame.scope.slots
    pending: list[Any] = [test]
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is ir.Name:
            if type(variables.get(node.name)) is Dim:
                return True
        elif kind is ir.Attribute:
            if node.name in ("shape", "size"):
                return True
            pending.append(node.value)
        elif kind is ir.Compare and any(map(_is_kind_or_text, (node.left, node.comparisons[0][1]))):
            pending += node.comparisons[1:]
        elif kind is ir.Call:
            asks_kind = type(node.function) is ir.Name and node.function.name in ("isinstance", "hasattr", "callable")
            if not (asks_kind or (node.args and _is_dtype(node.args[0]))):
                return True
        elif kind is list or kind is tuple:
            pending += node
        elif kind is not ir.Constant and isinstance(node, Struct):
            pending += astuple(node)
    return False


def _is_dtype(node: ir.Expr) -> bool:
    return type(node) is ir.Attribute and node.name == "dtype"


def _is_kind_or_text(node: ir.Expr) -> bool:
    """Whether it is a dtype, a string or a list of strings, so that what is compared with it is no size."""
    first = node.items[0] if type(node) is ir.Display and node.items else node
    return _is_dtype(first) or (type(first) is ir.Constant and type(first.value) is str)


def negate(test: Truth) -> Truth:
    return not test if isinstance(test, bool) else Test(test.if_false, test.if_true, test.free, test.of_setup)


def all_of(tests: Iterable[Truth]) -> Truth:
    undecided = []
    for test in tests:
        if test is False:
            return False
        if isinstance(test, Test):
            undecided.append(test)
    if len(undecided) < 2:
        return undecided[0] if undecided else True
    if_false = (None,) if any(test.if_false for test in undecided) else ()
    if_true = tuple(claim for test in undecided for claim in test.if_true)
    return Test(if_true, if_false, all(test.free for test in undecided), any(test.of_setup for test in undecided))


def any_of(tests: Iterable[Truth]) -> Truth:
    return negate(all_of(map(negate, tests)))


def truth(m: Machine, value: Value, node: ir.Node) -> Truth:
    if isinstance(value, Test):
        return value
    if isinstance(value, Compared):
        return value.test
    if isinstance(value, Unknown):
        return Test(of_setup=value.reason.cause is Cause.VERSION)
    if value is None or isinstance(value, (int, float, str, tuple)):
        return bool(value)
    if isinstance(value, Dim):
        return compare_sizes(m, value, "ne", Dim(0), node)
    if isinstance(value, Scaled):
        m.library.staging.require_testable(m, value, node)
    if isinstance(value, Array):
        if (number := known_number(value)) is not None:
            return bool(number)
        if not value.optional:
            m.library.staging.require_testable(m, value, node)
        return Test(free=value.kind == "bool" and not value.is_blank and not _may_guard_shapes(m, node))
    if isinstance(value, List) and value.kind != "iterator":
        return compare_sizes(m, sequences.count_of(value.items), "ne", Dim(0), node)
    if isinstance(value, Range):
        return compare_sizes(m, sequences.range_length(m, value), "gt", Dim(0), node)
    if isinstance(value, OpenShape):
        return compare_sizes(m, sequences.rank_of(value.axes), "ne", Dim(0), node)
    if isinstance(value, Dict):
        return bool(value.entries.known) or (value.entries.open and Test())
    if isinstance(value, Instance):
        plain = value.cls.node and not value.cls.opaque and value.cls.record != "namedtuple"
        method = next(filter(None, (attributes.special(m, value, name, node) for name in _TRUTH_METHODS)), None)
        if not plain or (method and value.symbolic):
            return Test()
        answer = calls.call(m, method, (), {}, node) if method else True
        return Test() if isinstance(answer, Instance) else truth(m, answer, node)
    if isinstance(value, External):  # a builtin is a function or a class
        return value.name.startswith("builtins.") or Test()
    return True if isinstance(value, (Function, Partial, Native, Class, Unit)) else Test()


def _may_guard_shapes(m: Machine, test: ir.Node) -> bool:
    """As `if not np.allclose(m, m.T): return` does."""
    statement = m.path.frame.statement
    returns = isinstance(statement, ir.If) and any(isinstance(each, ir.Return) for each in statement.then)
    return returns and isinstance(test, ir.Call)


_TRUTH_METHODS = ("__bool__", "__len__")


def compare_sizes(m: Machine, left: Dim, relation: str, right: Dim, node: ir.Node) -> Truth:
    claim = m.relate(left, relation, right)
    if claim is None:
        return Test()
    known = m.path.facts.holds(claim)
    if known is not None:
        return Test((claim,), (claim.negated(),)) if m.path.is_in_callee and _is_presumed(left, right) else known
    if (exported := m.library.staging.compare_symbolic(m, claim, node)) is not None:
        return exported
    size = m.path.facts.simplify(claim.size)
    kinds = {symbol.kind for symbol in size.symbols} if isinstance(size, Poly) else set()
    return Test((claim,), (claim.negated(),), free=Kind.COUNTER in kinds or kinds.issubset(_FREE_KINDS))


def _is_presumed(left: Dim, right: Dim) -> bool:
    """Whether the answer rests on the presumption that an axis is not empty, which code that asks does not share."""
    size = right.size if left.size == 0 else left.size if right.size == 0 else None
    return isinstance(size, Poly) and any(each.kind is Kind.INFERRED and each.minimum for each in size.symbols)


def compare(m: Machine, left: Value, relation: str, right: Value, node: ir.Node) -> Value:
    """A comparison of values that are not arrays. It is Unknown if an operand might be one."""
    if relation == "ne":
        equal = compare(m, left, "eq", right, node)
        if isinstance(equal, Compared):
            return Compared(equal.reason, negate(equal.test))
        return negate(equal) if isinstance(equal, (bool, Test)) else equal
    if isinstance(left, (int, float)) and isinstance(right, (int, float)):
        return bool(getattr(operator, relation)(left, right))
    if (a := as_dim(left)) and (b := as_dim(right)):
        return compare_sizes(m, a, relation, b, node)
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return _compare_unknown(m, left, relation, right, node)
    if relation == "eq":
        return _equal(m, left, right, node)
    for side, other in ((left, right), (right, left)):
        if isinstance(side, Scaled):  # it is an array, and so is the result
            return side
        if isinstance(other, float):
            m.library.staging.require_concrete(m, side, "a comparison with a float", node)
    return Test(free=any(isinstance(side, Scalar) and side.from_data for side in (left, right)))


def _compare_unknown(m: Machine, left: Value, relation: str, right: Value, node: ir.Node) -> Value:
    unknown, other = (left, right) if isinstance(left, Unknown) else (right, left)
    assert isinstance(unknown, Unknown)
    traced = [side for side in (left, right) if isinstance(side, Unknown) and side.traced]
    if len(traced) == 2 or (traced and relation != "eq"):  # so they are arrays, not pytrees of them
        return Array(Array.of_unknown_shape().axes, "bool", traced=True, reason=unknown.reason)
    # It may be a float, for which `0 < x < 1` is no contradiction, so only equality is taken as a fact.
    is_size = isinstance(other, (int, Dim)) and not isinstance(other, bool)
    if relation == "eq" and is_size and unknown.reason.cause is not Cause.VERSION:
        a, b = (as_dim(side) or unknown.as_integer for side in (left, right))
        return Compared(unknown.reason, compare_sizes(m, a, relation, b, node))
    return Unknown(unknown.reason)


class Compared(Unknown):
    """An unknown value compared with an int: an array of bools, or if its truth is asked, a test of an integer."""

    __slots__ = ("test",)

    def __init__(self, reason: Reason, test: Truth) -> None:
        super().__init__(reason)
        self.test = test


def _equal(m: Machine, left: Value, right: Value, node: ir.Node) -> Value:
    for side in (left, right):
        if isinstance(side, ShapeTuple):
            m.measure(side.array)
    if mappings.is_key(left) and mappings.is_key(right):
        return left == right
    for side, other in ((left, right), (right, left)):
        if isinstance(side, Extension) and side.cls:
            return calls.call_model(m, f"{side.cls}.__eq__", (side, other), node)
    if isinstance(left, (External, Class, Function)) and isinstance(right, (External, Class, Function)):
        return identical(m, left, right)
    if isinstance(right, OpenShape):
        left, right = right, left
    ours, theirs = sequences.known_items(left), sequences.known_items(right)
    if isinstance(left, OpenShape) and isinstance(right, tuple):
        return _shape_equals(m, left, right, node)
    if ours is not None and theirs is not None and isinstance(left, List) == isinstance(right, List):
        pairs = zip(ours, theirs, strict=False)
        return len(ours) == len(theirs) and all_of(_same_item(m, a, b, node) for a, b in pairs)
    if isinstance(left, Instance) or isinstance(right, Instance):
        return Unknown(untracked("a comparison of objects"))
    if left is None or right is None:
        return identical(m, left, right)
    if any(isinstance(a, str) and _is_no_text(b) for a, b in ((left, right), (right, left))):
        return False
    return Test()


def _is_no_text(value: Value) -> bool:
    is_number = isinstance(value, (Dim, Test)) or (isinstance(value, Scalar) and value.kind != "str")
    return is_number or isinstance(value, (tuple, List, Dict, Partial, Range, Slice))


def _shape_equals(m: Machine, shape: OpenShape, sizes: tuple[Value, ...], node: ir.Node) -> Truth:
    same_rank = compare_sizes(m, sequences.rank_of(shape.axes), "eq", Dim(len(sizes)), node)
    tests = [same_rank]

    def compare_axes() -> None:
        axes = sequences.known_items(List(sequences.items_of(m, shape, node))) or ()
        tests.extend(_same_item(m, a, b, node) for a, b in zip(axes, sizes, strict=False))

    branching.branch(m, same_rank, compare_axes, branching.nothing)
    return all_of(tests)


def _same_item(m: Machine, a: Value, b: Value, node: ir.Node) -> Truth:
    if (x := as_dim(a)) and (y := as_dim(b)):
        return compare_sizes(m, x, "eq", y, node)
    if isinstance(a, Array) and not a.optional and isinstance(b, int):
        m.library.staging.require_testable(m, a, node)
    if isinstance(a, (Array, List)) or isinstance(b, (Array, List)):  # a list may hold itself
        return Test()
    return truth(m, compare(m, a, "eq", b, node), node)


def identical(m: Machine, left: Value, right: Value) -> Truth:
    """`left is right`."""
    if left is right and not isinstance(left, (Array, Scalar, Dim)):
        return True
    if enums.is_member(left) and enums.is_member(right):
        return False
    if isinstance(left, External) and isinstance(right, External):
        return left == right or (not (_is_type(m, left) and _is_type(m, right)) and Test())
    if isinstance(left, (Class, Function)) and isinstance(right, (Class, Function, External)):
        return left.node is getattr(right, "node", None) and Test()  # one definition may have been run twice
    if isinstance(right, (Class, Function)) and isinstance(left, External):
        return right.node is None and Test()
    for singleton, other in ((left, right), (right, left)):
        if isinstance(singleton, Instance) and singleton.cls is instances.SENTINEL and other is not None:
            # A module's variable may have been worked out twice, so two of them may be one.
            is_alike = isinstance(other, Instance) and (other.cls is singleton.cls or other.symbolic)
            vague = isinstance(other, (Unknown, External)) or (isinstance(other, Array) and not other.library)
            return (is_alike or vague) and Test()
        if singleton is None or singleton is Ellipsis or isinstance(singleton, bool):
            vague = isinstance(other, Unknown) or (isinstance(other, Array) and other.optional)
            vague |= isinstance(singleton, bool) and isinstance(other, Test)
            return (vague or (isinstance(other, External) and not _is_code(m, other))) and Test()
    return Test()


def _is_type(m: Machine, value: External) -> bool:
    """Whether it is one of those that `type` gives, each of which has no other name."""
    return value.name.startswith("builtins.") or m.library.defines(f"{value.name}.__name__")


def _is_code(m: Machine, value: External) -> bool:
    """Whether it is a module, a class or a function, and no setting that may be None."""
    package, _, name = value.name.rpartition(".")
    return (
        not package
        or package == "builtins"
        or m.library.defines(value.name)
        or (name[:1].isupper() and not name.isupper())
    )


def contains(m: Machine, container: Value, item: Value, node: ir.Node) -> Truth:
    if isinstance(container, Dict):
        return mappings.has(container, item)
    if isinstance(container, str) and isinstance(item, str):
        return item in container
    if isinstance(container, Instance) and (method := attributes.special(m, container, "__contains__", node)):
        return truth(m, calls.call(m, method, (item,), {}, node), node)
    if isinstance(container, Range):
        container = List(sequences.items_of(m, container, node))
    items = container.items if isinstance(container, List) else sequences.known_items(container)
    if isinstance(items, tuple) and mappings.is_key((item, *items)):
        return item in items
    if isinstance(items, tuple) and len(items) <= sequences.MAX_LISTED:
        return any_of(_same_item(m, item, each, node) for each in items)
    return Test()
