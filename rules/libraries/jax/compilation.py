"""`jit`, and the other wrappers whose function keeps its signature."""

from __future__ import annotations

from collections.abc import Callable

from ...modeling import (
    JIT_DISABLED,
    MORE_KEYWORDS,
    STAGED,
    UNBOUND,
    WATCH,
    Array,
    Class,
    External,
    Function,
    Instance,
    Native,
    Op,
    Partial,
    Setting,
    Spread,
    Test,
    Unknown,
    Unsure,
    Value,
    is_open,
    model,
    transforms,
)
from ...modeling.transforms import Args, Kwargs, as_result, as_traced, constants, transformed
from .meshes import check_shardings
from .tracing import is_jit_switched_off, tracing

JIT_OPTIONS = "donate_argnums donate_argnames keep_unused backend inline compiler_options"


def traced_arguments(
    op: Op, function: Value, static_argnums: Value = None, static_argnames: Value = None, *, arrays_only: bool = False
) -> tuple[Args, Kwargs]:
    """The arguments of a call as a staged function sees them. One that may be static stays as it is."""
    numbers, names = constants(static_argnums, int), constants(static_argnames, str)
    if numbers is None or names is None:
        return op.args, op.kwargs
    parameters = transforms.parameter_names(op, function)
    positions = {number % max(len(op.args), 1) if number < 0 else number for number in numbers}
    static = {*names, *(name for position, name in enumerate(parameters) if position in positions), MORE_KEYWORDS}
    if not op.m.path.frames:  # an entry point is given every parameter, but its callers may leave a default as it is
        static |= _innermost(function).defaults.keys()
    unplaced_name = not set(names) <= set(parameters)
    unplaced_number = any(not 0 <= number < len(parameters) for number in numbers)

    def passed(value: Value, is_static: bool) -> Value:
        return value if is_static else as_traced(op, value, arrays_only=arrays_only)

    args: list[Value] = []
    for position, value in enumerate(op.args):
        if isinstance(value, Spread):
            args += op.args[position:]
            break
        is_named = parameters[position] in static if position < len(parameters) else unplaced_name
        args.append(passed(value, is_named or position in positions))
    return args, {name: passed(value, name in static or unplaced_number) for name, value in op.kwargs.items()}


def _innermost(function: Value) -> Function:
    while isinstance(function, Native):
        function = function.wraps
    if not isinstance(function, Function):
        raise Unsure
    return function


def jitted(
    op: Op,
    function: Value,
    static_argnums: Value = None,
    static_argnames: Value = None,
    *,
    arrays_only: bool = False,
    shardings: tuple[Value, Value] = (None, None),
) -> Native:
    """With `arrays_only`, all that is not an array is static, as under Equinox's `filter_jit`.

    `shardings` are those of the arguments and of the result.
    """

    def run(call: Op) -> Value:
        if not call.m.context(JIT_DISABLED) and is_jit_switched_off(call):
            with call.m.within(JIT_DISABLED, True):
                return run(call)
        args, kwargs = traced_arguments(call, function, static_argnums, static_argnames, arrays_only=arrays_only)
        is_outermost = not (call.m.context(WATCH) or call.m.context(JIT_DISABLED))  # an inner one may pad its shards
        if static_argnums is None and static_argnames is None and not is_open(args, kwargs):
            check_shardings(call, tuple(args), shardings[0], "args", evenly=is_outermost)
        with tracing(call):
            result = transforms.call(call, function, args, kwargs)
        if call.m.context(JIT_DISABLED):
            return result
        check_shardings(call, result, shardings[1], "result", evenly=is_outermost)
        traced = transforms.is_traced(call, call.args, tuple(call.kwargs.values()))
        return as_result(call, result, traced, arrays_only=arrays_only)

    return transformed(op, function, run, keeps_signature=True)


def decorator(op: Op) -> Partial:
    """For a transform that is given its options first and its function later."""
    op.checked = True
    return Partial(External(op.name), (), op.kwargs)


@model("jax.jit", "jax.experimental.pjit.pjit", ignoring=JIT_OPTIONS)
def jit(
    op: Op,
    fun: Value = UNBOUND,
    in_shardings: Value = None,
    out_shardings: Value = None,
    static_argnums: Value = None,
    static_argnames: Value = None,
) -> Value:
    if fun is UNBOUND:
        return decorator(op)
    return jitted(op, fun, static_argnums, static_argnames, shardings=(in_shardings, out_shardings))


@model("jax.checkpoint", "jax.remat", ignoring="prevent_cse policy concrete")
def checkpoint(op: Op, fun: Value = UNBOUND, *, static_argnums: Value = None, static_argnames: Value = None) -> Value:
    if fun is UNBOUND:
        return decorator(op)
    if static_argnums is None and static_argnames is None:
        return jitted(op, fun)
    # With static arguments, JAX evaluates what it can of them, so nothing is sure to be traced.
    return transformed(op, fun, _passing_to(fun), keeps_signature=True)


def _passing_to(function: Value) -> Callable[[Op], Value]:
    return lambda call: transforms.call(call, function, call.args, call.kwargs)


@model("jax.named_call", "jax.profiler.annotate_function", ignoring="name")
def named_call(op: Op, fun: Value) -> Value:
    op.checked = True
    return fun


@model("jax.block_until_ready", "jax.ad_checkpoint.checkpoint_name")
def unchanged(op: Op, x: Value, name: Value = None) -> Value:
    op.delegates = op.checked = True
    return x


MANAGER = Class("jax.context_manager", frozen=True)


@model("jax.ensure_compile_time_eval")
def ensure_compile_time_eval(op: Op) -> Value:
    return Instance(MANAGER, {"setting": Setting(STAGED, False)})


@model("jax.disable_jit")
def disable_jit(op: Op, disable: Value = True) -> Value:
    return Instance(MANAGER, {"setting": Setting(JIT_DISABLED, disable is not False)})


@model("jax.named_scope")
def named_scope(op: Op, name: Value) -> Value:
    return Instance(MANAGER)


@model("jax.context_manager.__call__")
def decorate_with_context(op: Op, manager: Instance, function: Value) -> Value:
    setting = manager.slots.get("setting")
    if not isinstance(setting, Setting):
        return function

    def run(call: Op) -> Value:
        with call.m.within(setting.key, setting.value):
            return _passing_to(function)(call)

    return transformed(op, function, run, keeps_signature=True)


@model("jax.core.Tracer.__instancecheck__")
def is_tracer(op: Op, value: Value) -> Value:
    return (isinstance(value, (Array, Unknown)) and value.traced) or Test()
