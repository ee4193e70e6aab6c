"""`raise`, `try` and `with`, and the failures that code expects."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from functools import partial

from shapelint.interpreter.domain.containers import AttributeDict
from shapelint.interpreter.domain.heap import UNBOUND, Changes
from shapelint.interpreter.domain.joins import join_slot
from shapelint.interpreter.domain.objects import Class, External, Function, Instance, Partial
from shapelint.interpreter.domain.reasons import Cause, untracked
from shapelint.interpreter.domain.values import Unknown, Value
from shapelint.interpreter.python import attributes, calls, expressions, modules, probes, scopes, statements
from shapelint.interpreter.state import branching
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import EXPECTS_NO_INVERSE, PathEnded, Setting
from shapelint.syntax import ir
from shapelint.syntax.outline import top_level
from shapelint.syntax.walking import last_name, walk

SWALLOWS = "<swallows>"  # a slot of a modelled context manager
_CATCH_ALL = ("", "Exception", "BaseException")
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
# Any other exception may be the one that a fault of shape raises.
_UNRELATED = {*_IMPORT_ERRORS, "KeyboardInterrupt", "StopIteration", "KeyError", "OSError", "IOError"}
_UNRELATED |= {"FileNotFoundError", "ZeroDivisionError", "MemoryError", "OverflowError", "SystemExit"}
_UNRELATED |= {"AttributeError", "NameError", "NotImplementedError", "FloatingPointError", "TimeoutError", "EOFError"}
_UNRELATED |= {"LinAlgError"}  # which excuses only what a model raises it for


def is_exception_class(value: Value) -> bool:
    """Code that is not followed and is handed one, as `assertRaises` is, most likely waits for it to be raised."""
    if isinstance(value, tuple):
        return bool(value) and all(map(is_exception_class, value))
    name = value.name if isinstance(value, (External, Class)) else ""
    return name.endswith(("Error", "Exception"))


def _goes_on(m: Machine, body: list[ir.Stmt]) -> bool:
    """Whether a handler may do anything but raise again or exit."""
    if any(isinstance(each, (ir.Return, ir.Jump)) for each in top_level(body)):
        return True
    match body[-1] if body else None:
        case ir.Raise():
            return False
        case ir.If(then=then, otherwise=otherwise):
            return _goes_on(m, then) or _goes_on(m, otherwise)
        case ir.Evaluate(value=ir.Call(function=function) as call):
            with m.apart(), m.silence():
                callee = expressions.evaluate(m, function)
                if isinstance(callee, (External, Partial, Function)):
                    calls.call(m, callee, [Unknown(untracked("a message")) for _ in call.args], {}, call)
                return True
            return False
    return True


def _expects_faults(m: Machine, handlers: list[ir.Handler]) -> bool:
    return any(not _caught(handler) <= _UNRELATED and _goes_on(m, handler.body) for handler in handlers)


def _narrow_expectation(m: Machine, handlers: list[ir.Handler]) -> AbstractContextManager[None]:
    expects = any("LinAlgError" in _caught(handler) and _goes_on(m, handler.body) for handler in handlers)
    return m.within(EXPECTS_NO_INVERSE, True) if expects else nullcontext()


def swallows_at_yield(m: Machine, function: Function) -> bool:
    """Whether a generator goes on from a failure that is thrown into it."""
    tries = [each for each in top_level(m.code_of(function.node)) if isinstance(each, ir.Try)]
    return any(ir.Yield in map(type, walk(each.body)) and _expects_faults(m, each.handlers) for each in tries)


def _swallows(m: Machine, manager: Value) -> bool:
    if isinstance(manager, Unknown):
        return manager.reason.cause is Cause.EXPECTED_FAILURE
    if not isinstance(manager, Instance):
        return False
    leave = attributes.find(m, manager.cls.mro, "__exit__")
    results = (
        [each.value for each in top_level(m.code_of(leave.node)) if isinstance(each, ir.Return)]
        if isinstance(leave, Function)
        else []
    )
    may_be_true = any(each and not (isinstance(each, ir.Constant) and not each.value) for each in results)
    return may_be_true or manager.slots.get(SWALLOWS) is True


def run_raise(m: Machine, node: ir.Raise) -> None:
    if last_name(node.exception) == "NotImplementedError" and m.path.frame.returns and not m.path.frame.open_marks:
        m.path.frame.returns.jump(Unknown(untracked("an abstract method")))  # a subclass has the real one
    raise PathEnded


def _caught(handler: ir.Handler) -> set[str]:
    return set(map(last_name, handler.catches.items if isinstance(handler.catches, ir.Display) else [handler.catches]))


def run_try(m: Machine, node: ir.Try) -> None:
    handlers = [h for h in node.handlers if not (_caught(h) <= _IMPORT_ERRORS and _imports_libraries(m, node.body))]
    error = probes.first_error(m, node.body) if handlers else ""
    certain = next((h for h in handlers if not _caught(h).isdisjoint((error, *_CATCH_ALL))), None) if error else None
    m.path.frame.finals.append(node.final)
    try:
        if certain:
            _handle(m, certain)
        elif error != "":
            _attempt(m, node.body, _expects_faults(m, handlers), node.otherwise, handlers)
        else:
            statements.run(m, [*node.body, *node.otherwise])
    finally:
        m.path.frame.finals.pop()
    statements.run(m, node.final)


def _imports_libraries(m: Machine, body: list[ir.Stmt]) -> bool:
    imports = [statement for statement in body if isinstance(statement, ir.Import)]
    return bool(imports) and all(not each.level and modules.is_known(m, each.module) for each in imports)


def _attempt(
    m: Machine, body: list[ir.Stmt], expected: bool, otherwise: list[ir.Stmt], handlers: list[ir.Handler]
) -> None:
    written: Changes = {}

    def succeed() -> None:
        mark = m.heap.mark()
        silence = m.silence(failure_expected=True) if expected else _narrow_expectation(m, handlers)
        try:
            with silence:
                statements.run(m, body)
        finally:
            written.update(m.heap.changes(mark))
        branching.enter(m, (), free=not expected)  # what follows may count on the handlers to deal with bad input
        statements.run(m, otherwise)

    def fail(handler: ir.Handler) -> None:
        branching.enter(m, (), free=False)
        for (store, key), value in written.items():  # the body may have got any distance
            m.heap.write(store, key, join_slot(store, key, store.slots.get(key, UNBOUND), value))
        _handle(m, handler)

    branching.either(m, succeed, *(partial(fail, handler) for handler in handlers))


def _handle(m: Machine, handler: ir.Handler) -> None:
    if handler.name:
        scopes.store(m, m.path.frame.scope, handler.name, Unknown(untracked("an exception")))
    statements.run(m, handler.body)


def run_with(m: Machine, node: ir.With) -> None:
    manager = expressions.evaluate(m, node.manager)
    enter = attributes.special(m, manager, "__enter__", node) if isinstance(manager, Instance) else None
    given = calls.call(m, enter, (), {}, node.manager) if enter else Unknown(untracked("given by a context manager"))
    if isinstance(manager, AttributeDict):  # an archive of arrays
        given = manager
    if node.target:
        statements.assign(m, node.target, given, node)
    if _swallows(m, manager):
        _attempt(m, node.body, True, [], [ir.Handler(None, None, [])])
    elif isinstance(manager, Instance) and isinstance(setting := manager.slots.get("setting"), Setting):
        with m.within(setting.key, setting.value):  # a library's manager that changes how its calls behave
            statements.run(m, node.body)
    else:
        statements.run(m, node.body)
    if isinstance(manager, Instance) and (leave := attributes.special(m, manager, "__exit__", node)):
        calls.call(m, leave, (None, None, None), {}, node.manager)
