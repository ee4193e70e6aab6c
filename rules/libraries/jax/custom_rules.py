"""Functions with derivative rules of their own."""

from __future__ import annotations

from ...modeling import (
    Class,
    Instance,
    Invocation,
    List,
    Many,
    Native,
    Op,
    Spread,
    Unknown,
    Unsure,
    Value,
    model,
    transforms,
    untracked,
    within,
)
from .derivatives import DIFFERENTIATING, tangent_like

_CUSTOM = Class("jax.custom_derivative", frozen=True)


@model("jax.custom_jvp", "jax.custom_vjp")
def custom_derivative(op: Op, fun: Value, nondiff_argnums: Value = (), **options: Value) -> Value:
    op.checked = True
    return Instance(_CUSTOM, {"fun": fun, "plain": nondiff_argnums == () and not options})


@model(within("jax.custom_derivative", "defjvp defjvps defvjp def_jvp def_fwd def_bwd"))
def define_rule(op: Op, custom: Instance, *rules: Value, **options: Value) -> Value:
    op.checked = True
    if op.function == "defvjp" and len(rules) == 2 and custom.slots["plain"] is True and not options:
        op.m.heap.write(custom, "passes", rules)
    return rules[0] if op.function not in ("defjvps", "defvjp") and rules else None


@model("jax.custom_derivative.__call__")
def call_custom(op: Op, custom: Instance, *args: Value, **kwargs: Value) -> Value:
    op.delegates = op.checked = True
    result = transforms.call(op, custom.slots["fun"], args, kwargs)
    passes = custom.slots.get("passes")
    if op.m.context(DIFFERENTIATING) and isinstance(passes, tuple) and not kwargs:
        with op.m.within(DIFFERENTIATING, False):  # the forward pass may call the function itself
            forward = transforms.call(op, passes[0], args, {})
            if isinstance(forward, tuple) and len(forward) == 2:
                transforms.call(op, passes[1], (forward[1], tangent_like(op, result)), {})
    return result


@model("jax.closure_convert")
def closure_convert(op: Op, fun: Value, *example_args: Value) -> Value:
    """The new function takes, after its own arguments, the arrays that were hoisted out of it. It sees them anyway."""

    def converted(call: Invocation) -> Value:
        own = call.args[: len(example_args)]
        if Spread in map(type, own):
            raise Unsure
        return Op(call).call(fun, *own)

    op.checked = op.delegates = True
    if Spread in map(type, example_args):
        raise Unsure
    return Native(converted, wraps=fun, takes_spread=True), List(
        Many(Unknown(untracked("an array that a closure holds")))
    )
