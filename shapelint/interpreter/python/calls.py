"""Calling any value, and interpreting a function's body in place."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from shapelint.interpreter.contract import Site
from shapelint.interpreter.declared import signatures
from shapelint.interpreter.domain.axes import Dim, counted
from shapelint.interpreter.domain.containers import AttributeDict, Container, Dict, List, Many
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.joins import summarise
from shapelint.interpreter.domain.objects import Class, External, Function, Instance, Native, Partial, Scope
from shapelint.interpreter.domain.reasons import Cause, Reason, untracked
from shapelint.interpreter.domain.values import MORE_KEYWORDS, Array, Spread, Unknown, Unsure, Value
from shapelint.interpreter.python import attributes, declarations, exceptions, instances, modules, statements, stubs
from shapelint.interpreter.state import listing, summaries
from shapelint.interpreter.state.branching import Junction
from shapelint.interpreter.state.escapes import escape, expose_to_method
from shapelint.interpreter.state.findings import GUESSES, Entered, Operation
from shapelint.interpreter.state.fuel import (
    MAX_DEPTH,
    MAX_RECURSION,
    UNHEARD_CALL,
    UNHEARD_TEST,
    UNHEARD_WITHOUT_SHAPES,
    WITHOUT_SHAPES,
    Overdrawn,
)
from shapelint.interpreter.state.machine import Invocation, Machine
from shapelint.interpreter.state.path import Frame, Key, PathEnded
from shapelint.interpreter.state.registry import HARMLESS
from shapelint.syntax import ir
from shapelint.syntax.outside import Change

Args = Sequence[Value]
Kwargs = dict[str, Value]

_STOPS_AT_YIELD: Key[ir.FunctionDef] = Key()
_MOST_SEARCHED = 100  # of the values that arguments hold, for one with a shape


def call(m: Machine, function: Value, args: Args, kwargs: Kwargs, node: ir.Node) -> Value:
    """Call any value."""
    if isinstance(function, External):
        return call_model(m, function.name, args, node, kwargs)
    if isinstance(function, Partial):
        return call(m, function.function, (*function.args, *args), {**function.kwargs, **kwargs}, node)
    if isinstance(function, Function):
        return _call_function(m, function, args, kwargs, node)
    if isinstance(function, Native):
        return _call_native(m, function, "", args, kwargs, node)
    if isinstance(function, Class):
        return instances.construct(m, function, args, kwargs, node)
    method = attributes.special(m, function, "__call__", node) if isinstance(function, Instance) else None
    if method and not isinstance(method, Instance):
        return call(m, method, args, kwargs, node)
    reason = function.reason if isinstance(function, Unknown) else untracked("a call that is not followed")
    return call_unknown(m, reason, (function, *args), kwargs, node)


def call_unknown(
    m: Machine, reason: Reason, args: Args, kwargs: Kwargs, node: ir.Node, trusted: bool = False
) -> Unknown:
    """A call that is not followed. It may change what it is given, or if it is `trusted`, only call it."""
    values = (*args, *kwargs.values())
    if not (trusted and reason.cause is not Cause.UNTRACKED) and any(
        map(exceptions.is_exception_class, args[:2])
    ):  # as in `assertRaises(ValueError, f, x)`
        with m.silence(failure_expected=True):
            escape(m, values)
        return Unknown(Reason(Cause.EXPECTED_FAILURE))
    escape(m, values, containers=not trusted)
    if not trusted:
        _may_check(m, values, node)
    version = next((each for each in args if isinstance(each, Unknown) and each.reason.cause is Cause.VERSION), None)
    return Unknown(version.reason if version else reason)


def _may_check(m: Machine, values: Args, node: ir.Node) -> None:
    """A call that is a statement of its own, and is given several sizes, may be there to compare them."""
    statement = m.path.frame.statement
    if isinstance(statement, ir.Evaluate) and statement.value is node and sum(map(_has_sizes, values)) > 1:
        m.pass_unread_test()


def _has_sizes(value: Value) -> bool:
    return isinstance(value, (Array, Dim, tuple))


def call_model(m: Machine, name: str, args: Args, node: ir.Node, kwargs: Kwargs | None = None) -> Value:
    """Call something outside the project by its dotted name."""
    kwargs = kwargs or {}
    model = m.library.lookup(name)
    if isinstance(model, Native):
        return _call_native(m, model, name, args, kwargs, node)
    if isinstance(model, Class):
        return instances.construct(m, model, args, kwargs, node)
    package = name.partition(".")[0]
    covered = package == "array" or m.library.covers(package)
    cause = Cause.NO_MODEL if covered or modules.is_known(m, name) else Cause.IMPORT
    reason = Reason(Cause.LOOKALIKE if m.library.is_lookalike(name) else cause, name, m.site(node))
    if covered and (not m.library.is_general(package) or any(isinstance(each, Array) and each.axes for each in args)):
        m.findings.log.append(Operation(m.site(node), False, reason))
    return call_unknown(m, reason, args, kwargs, node, trusted=covered or package in HARMLESS)


def call_member(m: Machine, array: Array, member: str, args: Args, node: ir.Node) -> Value:
    return call_model(m, m.library.member_name(m, array, member), (array, *args), node)


def _call_native(m: Machine, native: Native, name: str, args: Args, kwargs: Kwargs, node: ir.Node) -> Value:
    m.fuel.left -= 4
    if native.takes_spread or not is_open(args, kwargs):
        try:
            return native.run(Invocation(m, node, name, args, kwargs))
        except Unsure:
            pass
    reason = Reason(Cause.ARGUMENT, f"an argument of {name.removeprefix('builtins.') or 'a call'}", m.site(node))
    return call_unknown(m, reason, (native, *args), kwargs, node, trusted=native.wraps is None)


def is_open(args: Args, kwargs: Kwargs) -> bool:
    """Whether a call has `*` or `**` arguments of unknown extent."""
    return MORE_KEYWORDS in kwargs or Spread in map(type, args)


def bind(function: Function, args: Args, kwargs: Kwargs) -> dict[str, Value] | None:
    """Match arguments to parameters. None if Python would refuse the call."""
    spread = next((i for i, arg in enumerate(args) if type(arg) is Spread), None)
    rest, keywords = list(args[:spread]), dict(kwargs)
    more_keywords = keywords.pop(MORE_KEYWORDS, UNBOUND) is not UNBOUND
    bound: dict[str, Value] = {}
    for parameter in function.node.parameters:
        name, kind = parameter.name, parameter.kind
        if kind == "*":
            bound[name] = (
                tuple(rest) if spread is None else List(Many(Unknown(untracked("an unknown argument"))), "tuple")
            )
            rest = []
        elif kind == "**":
            bound[name] = Dict(dict(keywords.items()), more_keywords)
            keywords = {}
        elif rest and kind != "keyword":
            bound[name] = rest.pop(0)
        elif name in keywords and kind != "positional":
            bound[name] = keywords.pop(name)
        elif more_keywords or (spread is not None and kind != "keyword"):
            bound[name] = Unknown(untracked("an unknown argument"), name)
        elif name in function.defaults:
            bound[name] = function.defaults[name]
        else:
            return None
    return None if rest or keywords else bound


def _call_function(m: Machine, function: Function, args: Args, kwargs: Kwargs, node: ir.Node) -> Value:
    variables = bind(function, args, kwargs)
    if variables is None:
        return call_unknown(m, untracked("a call that does not fit its function"), (function, *args), kwargs, node)
    if function.scope.unit.is_stub:
        return stubs.call(m, function, variables, node)
    if is_open(args, kwargs):
        escape(m, args)  # some of them have lost their names
    _note_lookalikes(m, function, variables)
    scope = Scope("function", function.scope.unit, function.node.names, function.scope)
    scope.slots = {name: counted(value) for name, value in variables.items()}
    frame = Frame(scope, function, m.site(node) if m.path.frames else None)
    signatures.check_arguments(m, frame, declarations.declared_types(m, function), node)
    limit, left, opens_silence = m.fuel.limit, m.fuel.left, m.path.is_unheard and not m.fuel.limit.is_shared
    if len(m.path.frames) == 1:
        m.fuel.allow_own_call()
    try:
        if obstacle := _obstacle(m, function, opens_silence):
            _hand_over(m, function, list(variables.values()))
            _may_check(m, list(variables.values()), node)
            return signatures.fill_result(m, frame, Unknown(obstacle))
        if len(m.path.frames) == 1 and m.fuel.budget is UNHEARD_TEST:
            return signatures.fill_result(m, frame, _run_if_quick(m, frame, m.fuel.left - m.fuel.limit.floor))
        return summaries.outcome(m, frame, _run_to_result)
    finally:
        m.fuel.limit = limit
        if opens_silence:
            m.fuel.unheard += left - m.fuel.left


def _note_lookalikes(m: Machine, function: Function, variables: dict[str, Value]) -> None:
    """Tell the project index which parameters get something that has a shape and is no array."""
    for name, value in variables.items() if m.path.frames else ():
        if isinstance(value, Instance):
            is_lookalike = name != "self" and instances.is_lookalike(m, value)
        else:
            is_lookalike = isinstance(value, Unknown) and value.may_be_lookalike
        if is_lookalike:
            m.findings.log.append(Change(function.reliance, name))


def call_until_yield(m: Machine, generator: Value, callee: Value, args: Args, kwargs: Kwargs, node: ir.Node) -> Value:
    """Call something that starts a generator, such as a fixture, and give the first value that it yields."""
    if not (isinstance(generator, Function) and generator.node.kind == "generator"):
        return call(m, callee, args, kwargs, node)
    with m.within(_STOPS_AT_YIELD, generator.node):
        return call(m, callee, args, kwargs, node)


def _run_to_result(m: Machine, frame: Frame) -> Value:
    path, arguments = m.path, frame.scope.slots.values()
    if path.frames and path.is_unheard and not m.fuel.limit.is_shared:
        steps = UNHEARD_CALL if _hold_shapes(arguments) else UNHEARD_WITHOUT_SHAPES
        return signatures.fill_result(m, frame, _run_if_quick(m, frame, steps))
    is_bounded = m.fuel.limit.depth > 0  # by an outer call that was given no shapes either
    if path.frames and not is_bounded and any(map(_is_blank, arguments)) and not _hold_shapes(arguments):
        m.fuel.allow(WITHOUT_SHAPES, len(path.frames))
    return signatures.fill_result(m, frame, _run_body(m, frame))


def _run_if_quick(m: Machine, frame: Frame, steps: int) -> Value:
    """Run a call for its result. If that takes too long to find, it is as a call that was not followed."""
    path, arguments = m.path, list(frame.scope.slots.values())
    m.fuel.allow(steps, len(path.frames), is_shared=True)
    mark, facts, guard = m.heap.mark(), path.facts, path.guard
    try:
        return _run_body(m, frame)
    except Overdrawn:
        m.heap.undo(mark)
        path.facts, path.guard = facts, guard
    assert frame.function
    _hand_over(m, frame.function, arguments)
    return Unknown(Reason(Cause.BUDGET))


def _hand_over(m: Machine, function: Function, arguments: Args) -> None:
    """Forget what a function of the project may do to its arguments."""
    is_method = arguments and expose_to_method(m, arguments[0], function)
    escape(m, (function, *(arguments[1:] if is_method else arguments)))


def _is_blank(value: Value) -> bool:
    return isinstance(value, Unknown) or (isinstance(value, Array) and value.is_blank)


def _hold_shapes(values: Iterable[Value]) -> bool:
    """Whether any of them is or holds an array with a shape, or a size to make one from."""
    queue = list(values)
    for value in itertools.islice(queue, _MOST_SEARCHED):
        if (isinstance(value, Array) and not value.is_blank) or (isinstance(value, int) and value > 1):
            return True
        if isinstance(value, AttributeDict) and value.entries.known:  # a configuration, from which shapes are made
            return True
        if isinstance(value, (tuple, Container)):
            queue += value if isinstance(value, tuple) else value.held()
        elif isinstance(value, Partial):
            queue += value.args
    return False


def _obstacle(m: Machine, function: Function, opens_silence: bool) -> Reason | None:
    """Why a call is not followed, if it is not."""
    frames, fuel = m.path.frames, m.fuel
    if not frames:
        return None
    fuel.deepest = max(fuel.deepest, len(frames))
    if len(frames) > MAX_DEPTH or (opens_silence and fuel.left_for_unheard < 0):
        fuel.outermost_met = 0
        return Reason(Cause.BUDGET)
    if fuel.is_spent():
        return Reason(Cause.BUDGET)
    active = [frame.returns for frame in frames if frame.function and frame.function.node is function.node]
    # Recursion is followed only while every test on the way is decided, so that it is seen to end.
    if active and active[0] and (len(active) > MAX_RECURSION or active[0].guard.depth < m.path.guard.depth):
        m.findings.log.append(Entered(function.node, in_earnest=False))
        return untracked("a recursive call")
    return None


def _has_known_sizes(value: Value) -> bool:
    """Whether it is a matrix of known sizes, or a particular object that holds one."""
    arrays = value.held() if isinstance(value, Instance) and not value.symbolic else (value,)
    firsts = (each.axes[0] for each in arrays if type(each) is Array and len(each.axes) > 1)
    return any(isinstance(first, Dim) and isinstance(first.size, int) for first in firsts)


def _run_body(m: Machine, frame: Frame) -> Value:
    function = frame.function
    assert function
    m.findings.log.append(Entered(function.node, not (m.path.muted or m.path.guard.may_be_dead)))
    if frame.call and any(map(_has_known_sizes, frame.scope.slots.values())):
        m.excuse(Site(function.scope.unit, function.node.id), GUESSES)  # it needs no hypothesis
    caller, unrolling = m.path.frame, m.path.unrolling
    m.path.frame, m.path.unrolling = frame, 0
    m.path.frames.append(frame)
    if m.options.watched:
        for parameter in function.node.parameters:
            listing.watch(m, parameter, frame.scope.slots.get(parameter.name), parameter.name)
    try:
        returns = frame.returns = Junction(m, None)
        stops_at_yield = m.context(_STOPS_AT_YIELD) is function.node
        if function.node.kind == "generator" and not stops_at_yield:
            frame.yields = List((), "iterator")
        try:
            statements.run(m, function.node.body)
            if not stops_at_yield:
                returns.arrive()
        except PathEnded:
            if frame.yields and not returns.arrivals:  # an endless generator
                m.path.guard = returns.guard
                return List(Many(summarise(frame.yields.items).element), "iterator")
        result = returns.merge(frame.pending)
        if frame.yields:  # it has been run to its end, but its consumer sees each stage of what it changes
            mutated = [
                frame.scope.slots.get(each.name)
                for each in function.node.parameters
                if each.name in function.node.names.mutated
            ]
            escape(m, [Partial(function, tuple(mutated))], containers=False)
        return frame.yields or result
    finally:
        m.path.frames.pop()
        m.path.frame, m.path.unrolling = caller, unrolling
