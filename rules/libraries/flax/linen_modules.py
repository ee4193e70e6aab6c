"""linen's Module: binding, `setup` and `compact`, parameters, `init` and `apply`."""

from __future__ import annotations

from contextlib import AbstractContextManager

from shapelint.syntax import ir

from ...modeling import (
    UNBOUND,
    Array,
    Class,
    Dict,
    Dim,
    Field,
    Instance,
    Invocation,
    Key,
    List,
    Machine,
    Native,
    Op,
    Partial,
    Test,
    Unknown,
    Unsure,
    Value,
    attributes,
    call_method,
    calls,
    constant,
    model,
    replace,
    sequences,
    untracked,
    within,
)
from ...modeling.networks import Layer
from .linen_scopes import PATH, RUN, RUNNING, VARIABLE, Run, join_path, locate, miss_variables, parameter

_NAME = "flax.linen.Module"
MODULE = Class(_NAME, record="dataclass", frozen=True)
MODULE.fields = {"parent": Field(Unknown(untracked("the enclosing module"))), "name": Field(None)}
for _field in MODULE.fields.values():
    _field.keyword_only = True
constant(MODULE, _NAME, "flax.linen.module.Module")

_PARENT: Key[tuple[Instance | None, bool]] = Key()  # the module that new ones belong to, and whether it is being set up
_CHILDREN = "<children>"  # a slot: the class of each module that the running compact method has named
_SET_UP = "<set up>"
_HIDDEN = (RUN, PATH, _CHILDREN, _SET_UP)


def _is_module(value: Value) -> bool:
    return isinstance(value, Instance) and MODULE in value.cls.mro


def _parent(m: Machine) -> tuple[Instance | None, bool]:
    return m.context(_PARENT) or (None, False)


def _unbound_copy(module: Value) -> Instance:
    if not isinstance(module, Instance):
        raise Unsure
    slots = {name: value for name, value in module.slots.items() if name not in _HIDDEN}
    return Instance(module.cls, slots, symbolic=module.symbolic)


def _bind(m: Machine, module: Instance, run: Run, path: str, node: ir.Node) -> Instance:
    m.heap.write(module, RUN, run)
    m.heap.write(module, PATH, path)
    for name in module.cls.fields:
        if name in module.slots and name != "parent":
            m.heap.write(module, name, _adopt(m, module, name, module.slots[name], node))
    _set_up(m, module, node)
    return module


def _set_up(m: Machine, module: Instance, node: ir.Node) -> None:
    m.heap.write(module, _SET_UP, True)
    if setup := attributes.special(m, module, "setup", node):
        with m.within(_PARENT, (module, True)):
            calls.call(m, setup, (), {}, node)


def _adopt(m: Machine, parent: Instance, name: str, value: Value, node: ir.Node) -> Value:
    """Bind the modules in an attribute that are not yet bound, naming them for it. Lists become tuples."""
    run, path = parent.slots.get(RUN), parent.slots.get(PATH)
    if not (isinstance(run, Run) and isinstance(path, str)):
        return value
    if isinstance(value, Instance):
        if not _is_module(value) or value.slots.get(RUN) is run:
            return value
        if value.born > run.born and RUN not in value.slots:
            return _bind(m, value, run, join_path(path, name), node)
        if value not in run.adopted:
            run.adopted[value] = _bind(m, _unbound_copy(value), run, join_path(path, name), node)
        return run.adopted[value]
    if isinstance(value, Dict) and any(map(_is_module, value.entries.known.values())):
        known = {key: _adopt(m, parent, f"{name}_{key}", item, node) for key, item in value.entries.known.items()}
        return Dict(known, value.entries.open)
    is_listed = type(value) is tuple or (isinstance(value, List) and value.kind == "list")
    if is_listed and (items := sequences.known_items(value)) is not None:
        return tuple(_adopt(m, parent, f"{name}_{index}", item, node) for index, item in enumerate(items))
    return value


def _next_name(m: Machine, parent: Instance, module: Instance) -> str | None:
    kind, earlier = module.cls.name.rpartition(".")[2], parent.slots.get(_CHILDREN)
    if not (isinstance(earlier, tuple) and all(isinstance(each, str) for each in earlier)):
        return None
    m.heap.write(parent, _CHILDREN, (*earlier, kind))
    return f"{kind}_{earlier.count(kind)}"


@model(f"{_NAME}.__post_init__")
def join_parent(call: Invocation, module: Instance) -> None:
    m = call.m
    parent, in_setup = _parent(m)
    if parent is None or not isinstance(run := parent.slots.get(RUN), Run) or module.slots.get("parent", 0) is None:
        return
    name, path = module.slots.get("name", UNBOUND), parent.slots.get(PATH)
    if name is None:
        if in_setup:
            return  # the attribute that it is assigned to will name it
        name = _next_name(m, parent, module)
        if m.fuel.is_spent():  # calls are no longer followed
            run.go_blind(m)
    if isinstance(name, str) and isinstance(path, str):
        m.heap.write(module, "name", name)
        _bind(m, module, run, join_path(path, name), call.node)
    else:
        run.lose_track(m)


@model(f"{_NAME}.__setattr__")
def assign(call: Invocation, module: Instance, name: str, value: Value) -> None:
    call.m.heap.write(module, name, _adopt(call.m, module, name, value, call.node))


@model(f"{_NAME}.__getattr__")
def attribute_from_setup(call: Invocation, module: Instance, name: str) -> Value:
    m = call.m
    if name in ("put_variable", "perturb", "scope"):
        miss_variables(m)
    elif _SET_UP not in module.slots:
        with m.silence():  # `setup` is an entry point of its own
            _set_up(m, module, call.node)
    return module.slots.get(name, Unknown(untracked("an attribute that is not known")))


def as_parent(m: Machine, module: Value) -> AbstractContextManager[None]:
    """The extent of a compact method. Each call gives its modules the same names, and so the same parameters."""
    if not isinstance(module, Instance):
        module = None
    elif module is not _parent(m)[0]:
        m.heap.write(module, _CHILDREN, ())
    return m.within(_PARENT, (module, False))


@model("flax.linen.compact", "flax.linen.module.compact")
def compact(_: Invocation, method: Value) -> Native:
    def run(call: Invocation) -> Value:
        with as_parent(call.m, next(iter(call.args), None)):
            return calls.call(call.m, method, call.args, call.kwargs, call.node)

    return Native(run, wraps=method, keeps_signature=True, takes_spread=True)


@model(within("flax.core flax.core.frozen_dict", "freeze unfreeze"))
def unfreeze(call: Invocation, x: Value) -> Value:
    return calls.call_model(call.m, "copy.deepcopy", (x,), call.node)


@model("flax.linen.merge_param")
def merge_param(_: Invocation, name: Value, a: Value, b: Value) -> Value:
    if a is not None and b is not None:
        raise Unsure
    return b if a is None else a


@model("flax.linen.nowrap")
def nowrap(_: Invocation, method: Value) -> Value:
    return method


@model(f"{_NAME}.param")
def param(op: Op, /, self: Instance, name: Value, init_fn: Value, *args: Value, **kwargs: Value) -> Value:
    op.delegates = True
    kwargs.pop("unbox", None)
    fresh = calls.call(op.m, init_fn, (Unknown(untracked("a random key")), *args), kwargs, op.node)
    return parameter(op, Layer(op, self).instance, name, fresh, "annotation-mismatch")


@model(f"{_NAME}.variable")
def variable(
    call: Invocation, module: Instance, /, col: Value, name: Value, init_fn: Value = None, *args: Value, **kwargs: Value
) -> Value:
    """Unlike a parameter, a stored variable need not have the shape that its initializer gives."""
    place = locate(call.m, module, col, name)
    if place is None:
        return Instance(VARIABLE, {"value": Unknown(untracked("a variable that is not known"))})
    run, key = place
    value = run.find(key)
    kwargs.pop("unbox", None)
    return run.keep(call.m, key, calls.call(call.m, init_fn, args, kwargs, call.node) if value is UNBOUND else value)


@model(f"{_NAME}.sow")
def sow(call: Invocation, module: Instance, col: Value, *args: Value, **options: Value) -> Value:
    run = module.slots.get(RUN)
    if not (col == "intermediates" and isinstance(run, Run) and run.initializing):
        miss_variables(call.m)
    return Test()


@model(f"{_NAME}.is_initializing")
def is_initializing(_: Invocation, module: Instance) -> Value:
    run = module.slots.get(RUN)
    return run.initializing if isinstance(run, Run) else Test()


@model(f"{_NAME}.clone")
def clone(call: Invocation, module: Value, /, **changes: Value) -> Value:
    return replace(call, _unbound_copy(module), **changes)


@model(f"{_NAME}.bind")
def bind(call: Invocation, module: Value, variables: Value, **options: Value) -> Value:
    return _bind(call.m, _unbound_copy(module), Run(variables), "", call.node)


def _execute(call: Invocation, run: Run, module: Value, args: tuple[Value, ...], kwargs: dict[str, Value]) -> Value:
    m = call.m
    method: Value = kwargs.pop("method", None) or "__call__"
    for option in ("rngs", "mutable", "capture_intermediates"):
        kwargs.pop(option, None)
    with m.within(RUNNING, run), m.within(_PARENT, (None, False)):
        root = _bind(m, _unbound_copy(module), run, "", call.node)
        if isinstance(method, str):
            return call_method(call, root, method, *args, **kwargs)
        if isinstance(method, Partial) and len(method.args) == 1 and _is_module(method.args[0]):
            method = method.function
        return calls.call(m, method, (root, *args), kwargs, call.node)


def _is_known(output: Value) -> bool:
    """Code that we did not follow may have made variables, and leaves its mark on the output."""
    if isinstance(output, Array):
        return all(isinstance(axis, Dim) and axis.size is not None for axis in output.axes)
    if isinstance(output, Dict):
        return all(map(_is_known, output.entries.known.values()))
    items = sequences.known_items(output)
    return not isinstance(output, Unknown | List) if items is None else all(map(_is_known, items))


@model(within(_NAME, "init init_with_output"))
def init(call: Invocation, module: Value, /, rngs: Value, *args: Value, **kwargs: Value) -> Value:
    plain = kwargs.keys().isdisjoint(("mutable", "capture_intermediates"))
    run = Run(Dict({}), initializing=True)
    output = _execute(call, run, module, args, kwargs)
    variables = run.variables(_is_known(output)) if plain else Unknown(untracked("variables that are filtered"))
    return variables if call.name.endswith(".init") else (output, variables)


@model(f"{_NAME}.apply")
def apply(call: Invocation, module: Value, /, variables: Value, *args: Value, **kwargs: Value) -> Value:
    mutable, captures = kwargs.get("mutable", False), kwargs.get("capture_intermediates", False)
    run = Run(variables)
    output = _execute(call, run, module, args, kwargs)
    if mutable is False and captures is False:
        return output
    names = (mutable,) if isinstance(mutable, str) else sequences.known_items(mutable)
    if names is None and mutable is not True and captures is not True:
        return Unknown(untracked("an output that may come with variables"))
    tree = run.variables(_is_known(output))
    if captures is not False or not (
        isinstance(tree, Dict) and names is not None and all(type(n) is str for n in names)
    ):
        return output, Unknown(untracked("variables that are not known"))
    kept = {name: part for name, part in tree.entries.known.items() if name in names}
    return output, Dict(kept, tree.entries.open)
