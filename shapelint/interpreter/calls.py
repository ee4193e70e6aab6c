"""Calling any value, and interpreting a function's body in place."""

from __future__ import annotations

from collections.abc import Sequence

from shapelint.interpreter import attributes, budget, exceptions, instances, signatures, standard, statements
from shapelint.interpreter.axes import Dim
from shapelint.interpreter.contract import Site
from shapelint.interpreter.escapes import escape
from shapelint.interpreter.heap import UNBOUND
from shapelint.interpreter.joins import renew, summarise
from shapelint.interpreter.machine import Frame, Invocation, Machine
from shapelint.interpreter.objects import Class, External, Function, Instance, Native, Partial, Scope
from shapelint.interpreter.paths import Junction, PathEnded
from shapelint.interpreter.values import MORE_KEYWORDS, Array, Dict, List, Many, Spread, Unknown, Unsure, Value
from shapelint.syntax import ir

Args = Sequence[Value]
Kwargs = dict[str, Value]


def call(m: Machine, function: Value, args: Args, kwargs: Kwargs, node: ir.Node) -> Value:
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
    reason = function.reason if isinstance(function, Unknown) else "a call that is not followed"
    return call_unknown(m, reason, (function, *args), kwargs, node)


def call_unknown(m: Machine, reason: str, args: Args, kwargs: Kwargs, node: ir.Node, trusted: bool = False) -> Unknown:
    values = (*args, *kwargs.values())
    if exceptions.expects_failure(node):  # as in `assertRaises(ValueError, f, x)`
        with m.silence(failure_expected=True):
            escape(m, values)
        return Unknown(exceptions.EXPECTATION)
    escape(m, values, containers=not trusted)
    statement = m.frame.statement
    if isinstance(statement, ir.Evaluate) and statement.value is node and not trusted:
        m.guard = m.guard.misreading() if sum(map(_has_sizes, values)) > 1 else m.guard  # it may check them
    return Unknown(reason)


def _has_sizes(value: Value) -> bool:
    return isinstance(value, (Array, Dim, tuple))


def call_model(m: Machine, name: str, args: Args, node: ir.Node, kwargs: Kwargs | None = None) -> Value:
    """Call something outside the project by its dotted name."""
    kwargs = kwargs or {}
    model = standard.MODELS.get(name) or m.library.lookup(name)
    if isinstance(model, Native):
        return _call_native(m, model, name, args, kwargs, node)
    if isinstance(model, Class):
        return instances.construct(m, model, args, kwargs, node)
    package = name.partition(".")[0]
    covered = package == "array" or m.library.covers(package)
    if covered and m.frame.unit is m.unit:
        m.count_operation(node, checked=False)
        m.unmodelled[node.id] = name
    return call_unknown(m, f"no model for {name}", args, kwargs, node, trusted=covered or standard.is_harmless(name))


def call_member(m: Machine, array: Array, member: str, args: Args, node: ir.Node) -> Value:
    return call_model(m, attributes.member_name(m, array, member), (array, *args), node)


def _call_native(m: Machine, native: Native, name: str, args: Args, kwargs: Kwargs, node: ir.Node) -> Value:
    m.steps -= 4
    if native.takes_spread or not is_open(args, kwargs):
        try:
            return native.run(Invocation(m, node, name, args, kwargs))
        except Unsure:
            pass
    reason = f"the arguments of {name.removeprefix('builtins.') or 'a call'} are not known well enough"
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
            bound[name] = tuple(rest) if spread is None else List(Many(Unknown("an unknown argument")), "tuple")
            rest = []
        elif kind == "**":
            bound[name] = Dict(dict(keywords.items()), more_keywords)
            keywords = {}
        elif rest and kind != "keyword":
            bound[name] = rest.pop(0)
        elif name in keywords and kind != "positional":
            bound[name] = keywords.pop(name)
        elif more_keywords or (spread is not None and kind != "keyword"):
            bound[name] = Unknown("an unknown argument", name)
        elif name in function.defaults:
            bound[name] = function.defaults[name]
        else:
            return None
    return None if rest or keywords else bound


def _call_function(m: Machine, function: Function, args: Args, kwargs: Kwargs, node: ir.Node) -> Value:
    variables = bind(function, args, kwargs)
    if variables is None or function.node.kind == "async":
        return call_unknown(m, "a call that does not fit its function", (function, *args), kwargs, node)
    if is_open(args, kwargs):
        escape(m, args)  # some of them have lost their names
    scope = Scope("function", function.scope.unit, function.node.names, function.scope)
    scope.slots = variables
    frame = Frame(scope, function, m.site(node) if m.frames else None)
    signatures.check_arguments(m, frame, node)
    if obstacle := budget.obstacle(m, function, variables.values()):
        result: Value = call_unknown(m, obstacle, (function, *args), kwargs, node)
    else:
        result = _follow(m, frame, function)
    return signatures.fill_result(m, frame, result)


def _follow(m: Machine, frame: Frame, function: Function) -> Value:
    """Run the body, unless a call just like this one has already led nowhere."""
    key = budget.blind_key(function, frame.scope.slots.values()) if m.frames else None
    if key is None:
        return _run_body(m, frame, function)
    key = (*key, m.is_silent, *m.context)  # a silent run has not looked for faults
    if key in m.futile:
        return renew(m.futile[key])
    arguments = list(frame.scope.slots.values())
    result = _run_body(m, frame, function)
    learned = function.node.names.outer or any(m.resolve(argument) is not argument for argument in arguments)
    if not learned and budget.says_nothing(result):
        m.futile[key] = result
    return result


def _run_body(m: Machine, frame: Frame, function: Function) -> Value:
    if not (m.muted or m.guard.doubtful):
        m.called.add(Site(frame.unit, function.node.id))
    caller, unrolling = m.frame, m.unrolling
    m.frame, m.unrolling = frame, 0
    m.frames.append(frame)
    try:
        returns = frame.returns = Junction(m, None)
        if function.node.kind == "generator":
            frame.yields = List((), "iterator")
        try:
            statements.run(m, function.node.body)
            returns.arrive()
        except PathEnded:
            if frame.yields and not returns.arrivals:  # an endless generator
                m.guard = returns.guard
                return List(Many(summarise(frame.yields.items).element), "iterator")
        result = returns.merge(frame.pending)
        if frame.yields:  # it has been run to its end, but its consumer sees each stage of what it changes
            changed = [
                frame.scope.slots.get(each.name)
                for each in function.node.parameters
                if each.name in function.node.names.mutated
            ]
            escape(m, [Partial(function, tuple(changed))], containers=False)
        return frame.yields or result
    finally:
        m.frames.pop()
        m.frame, m.unrolling = caller, unrolling
