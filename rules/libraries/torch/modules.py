"""`nn.Module`: calling one, its parameters and buffers, its mode, its children and its hooks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeGuard

from shapelint.syntax import ir
from shapelint.syntax.walking import walk

from ...modeling import (
    UNBOUND,
    Class,
    Container,
    Descriptor,
    Function,
    Instance,
    Invocation,
    List,
    Many,
    Partial,
    Scalar,
    Test,
    Unknown,
    Value,
    alias,
    as_native,
    attributes,
    call_method,
    calls,
    constant,
    escape,
    last_name,
    model,
    share,
    untracked,
    update,
    within,
)
from ...modeling.networks import declare

MODULE = Class("torch.nn.Module")
constant(MODULE, MODULE.name)
for _part in [
    "module",
    "linear",
    "conv",
    "batchnorm",
    "normalization",
    "activation",
    "container",
    "dropout",
    "pooling",
    "sparse",
    "rnn",
    "loss",
]:
    alias(f"torch.nn.modules.{_part}", "torch.nn")
alias("torch.nn.modules", "torch.nn")
alias("torch.nn.parameter", "torch.nn")

LAYERS = "<layers>"  # of a container, in order
# None in a new module, which trains. Like any None, it is not trusted of an instance that is seen at a later time.
_IS_EVALUATING = "<is evaluating>"
_INPUT_HOOK, _OUTPUT_HOOK = "<input hook>", "<output hook>"
_CHANGING_CALLS = {"setattr", "add_module", "register_forward_hook", "register_forward_pre_hook", "eval", "train"}
_HARMLESS_ATTRIBUTES = {"requires_grad", "grad", "momentum", "eps", "p", "inplace"}


def of_module(names: str) -> list[str]:
    return within(MODULE.name, names)


def is_module(value: Value) -> TypeGuard[Instance]:
    return isinstance(value, Instance) and MODULE in value.cls.mro


def _parts(module: Instance) -> Iterator[Value]:
    for name, value in module.slots.items():
        yield from value.held() if name == LAYERS and isinstance(value, Container) else (value,)


def descendants(root: Instance) -> list[Instance]:
    """A module and all that are known to lie in it."""
    found = {id(root): root}
    pending = [root]
    while pending:
        module = pending.pop()
        for part in (*_parts(module), *module.sources):
            if is_module(part) and id(part) not in found:
                found[id(part)] = part
                pending.append(part)
    return list(found.values())


@model(of_module("__init__"), takes_spread=True)
def initialize(call: Invocation, module: Instance, /, *_: Value, **__: Value) -> None:
    call.m.heap.write(module, _IS_EVALUATING, None)


@model(of_module("__call__"), takes_spread=True)
def call_module(call: Invocation, module: Instance, /, *args: Value, **kwargs: Value) -> Value:
    if _INPUT_HOOK in module.slots:
        return Unknown(untracked("a module whose input a hook may change"))
    result = call_method(call, module, "forward", *args, **kwargs)
    return Unknown(untracked("a result that a hook may change")) if _OUTPUT_HOOK in module.slots else result


@model(of_module("register_forward_hook register_forward_pre_hook"))
def register_hook(call: Invocation, module: Instance, hook: Value, **_: Value) -> Value:
    escape(call.m, [hook])
    update(call.m, module, _INPUT_HOOK if "pre_hook" in call.name else _OUTPUT_HOOK, True)
    return Unknown(untracked("the handle of a hook"))


@model(of_module("register_buffer register_parameter"))
def register(call: Invocation, module: Instance, name: Value, *value: Value, **options: Value) -> None:
    if isinstance(name, str):  # a computed name is read by a computed name, which is unknown
        update(call.m, module, name, value[0] if value else options.get("tensor", options.get("param")))


@model(of_module("add_module register_module"))
def add_module(call: Invocation, parent: Instance, name: Value, module: Value) -> None:
    if isinstance(name, str):
        attributes.put(call.m, parent, name, module, call.node)
    else:
        update(call.m, parent, "<unnamed child>", Unknown(untracked("a child with a computed name")))


@model(of_module("train eval"))
def set_mode(call: Invocation, root: Instance, mode: Value = True) -> Value:
    trains = call.name.endswith("train") and mode
    for module in descendants(root):
        # One that has its own `train` may keep its parts as they are.
        is_sure = isinstance(trains, bool) and (module is root or "train" not in module.cls.slots)
        call.m.heap.write(module, _IS_EVALUATING, (None if trains else True) if is_sure else Test())
    return root


@model(of_module("training"), is_property=True)
def training(_: Invocation, module: Instance) -> Value:
    state = module.slots.get(_IS_EVALUATING)
    return Test() if module.symbolic or not (state is None or state is True) else state is None


@model(
    of_module("to cpu cuda float double half bfloat16 type requires_grad_ share_memory to_empty"),
    within("torch.nn.utils", "weight_norm spectral_norm remove_weight_norm"),
    within("torch.nn.utils.parametrizations", "weight_norm spectral_norm orthogonal"),
    takes_spread=True,
)
def same_module(_: Invocation, module: Value, /, *args: Value, **options: Value) -> Value:
    return module


@model(of_module("zero_grad load_state_dict state_dict reset_parameters flatten_parameters"), takes_spread=True)
def keeps_shapes(*_: Value, **__: Value) -> Value:
    return Unknown(untracked("the state of a module"))


def _may_rebuild(code: object) -> bool:
    """Whether code that is handed each module of a model may change how one runs, rather than fill in its weights."""
    for node in walk(code, into_scopes=True):
        if isinstance(node, ir.Assign):
            for target in node.targets:
                is_own = isinstance(target, ir.Attribute) and last_name(target.value) == "self"
                if isinstance(target, ir.Attribute) and not is_own and target.name not in _HARMLESS_ATTRIBUTES:
                    return True
        elif isinstance(node, ir.Call) and last_name(node.function) in _CHANGING_CALLS:
            return True
    return False


@model(of_module("apply"))
def apply(call: Invocation, root: Instance, fn: Value) -> Value:
    function = fn.function if isinstance(fn, Partial) else fn
    if isinstance(function, Function) and _may_rebuild(call.m.code_of(function.node)):
        for module in descendants(root):
            calls.call(call.m, fn, (module,), {}, call.node)
    return root


@model(of_module("modules named_modules named_children parameters named_parameters buffers named_buffers"))
def contents_of(call: Invocation, root: Instance, *_: Value, **__: Value) -> Value:
    """Most loops over these set the weights' values. Following one into each layer would tell nothing."""
    item = Unknown(untracked("some part of a module"))
    if "modules" in call.name or "children" in call.name:
        item.may_be = (root,) if _may_rebuild(call.m.path.frame.statement) else ()
    return List(Many((Scalar("str"), item) if "named" in call.name else item), "iterator")


@model(of_module("children"))
def children(call: Invocation, root: Instance) -> Value:
    parts = [value for name, value in root.slots.items() if name != _IS_EVALUATING]
    if root.symbolic or any(isinstance(part, Unknown) for part in parts):
        return contents_of(call, root)
    return List(tuple({id(part): part for part in parts if is_module(part)}.values()), "iterator")


for _name in ("torch.nn.DataParallel", "torch.nn.parallel.DistributedDataParallel"):
    declare(MODULE, _name)

    @model(f"{_name}.__init__", takes_spread=True)
    def wrap(call: Invocation, wrapper: Instance, /, module: Value, *_: Value, **__: Value) -> None:
        call.m.heap.write(wrapper, "module", module)

    @model(f"{_name}.forward", takes_spread=True)
    def forward(call: Invocation, wrapper: Instance, /, *args: Value, **kwargs: Value) -> Value:
        """As on one device."""
        return call_method(call, wrapper, "module", *args, **kwargs)


FUNCTION = Class("torch.autograd.Function")
constant(FUNCTION, FUNCTION.name, "torch.autograd.function.Function")
_CONTEXT = Class("torch.autograd.function.FunctionCtx")


def _apply_function(call: Invocation, cls: Value, /, *args: Value) -> Value:
    assert isinstance(cls, Class)
    context = () if attributes.find(call.m, cls.mro, "setup_context") is not UNBOUND else (Instance(_CONTEXT),)
    return call_method(call, cls, "forward", *context, *args)


FUNCTION.slots["apply"] = Descriptor("classmethod", as_native(_apply_function))
share(FUNCTION)
share(_CONTEXT)
