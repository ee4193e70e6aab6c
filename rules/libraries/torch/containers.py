"""The modules that hold others: `Sequential`, and the lists and dicts of modules or parameters."""

from __future__ import annotations

from contextlib import suppress

from ...modeling import (
    Array,
    Dict,
    Instance,
    Invocation,
    List,
    Many,
    PathEnded,
    Scalar,
    Slice,
    Unknown,
    Unsure,
    Value,
    call_method,
    calls,
    changed,
    is_open,
    join,
    known_items,
    model,
    sequences,
    subscripts,
    untracked,
    update,
    within,
)
from ...modeling.networks import declare
from .modules import LAYERS, MODULE, initialize, is_module

SEQUENTIAL = declare(MODULE, "torch.nn.Sequential")
_LISTS, _DICTS = "torch.nn.ModuleList torch.nn.ParameterList", "torch.nn.ModuleDict torch.nn.ParameterDict"
_ORDERED = f"{_LISTS} {SEQUENTIAL.name}"
for _name in f"{_LISTS} {_DICTS}".split():
    declare(MODULE, _name)


def _held(container: Instance) -> Value:
    """The Python list or dict that stands for its contents."""
    return container.slots.get(LAYERS) or Unknown(untracked("the contents of a container"))


@model(within(f"{_LISTS} {_DICTS}", "__init__"))
def make(call: Invocation, container: Instance, modules: Value = None, *, values: Value = None) -> None:
    initialize(call, container)
    given = [each for each in (modules, values) if each is not None]
    builtin = "builtins.dict" if "Dict" in call.name else "builtins.list"
    call.m.heap.write(container, LAYERS, calls.call_model(call.m, builtin, given, call.node))


@model(f"{SEQUENTIAL.name}.__init__", takes_spread=True)
def make_sequential(call: Invocation, container: Instance, /, *args: Value) -> None:
    initialize(call, container)
    call.m.heap.write(container, LAYERS, List(()))
    if len(args) == 1 and isinstance(args[0], Dict) and not args[0].entries.open:
        for name, layer in args[0].entries.known.items():
            add_layer(call, container, name, layer)
    elif is_open(args, {}) or (len(args) == 1 and not isinstance(args[0], Instance)):
        call.m.heap.write(container, LAYERS, List(Many(Unknown(untracked("a layer of an unknown sequence")))))
    else:
        call.m.heap.write(container, LAYERS, List(args))


@model(within(SEQUENTIAL.name, "add_module register_module"))
def add_layer(call: Invocation, container: Instance, name: Value, module: Value) -> None:
    """A layer with a name is listed by that name, so that whatever replaces the attribute replaces the layer."""
    held = _held(container)
    if isinstance(name, str) and name.isdecimal() and int(name) < len(known_items(held) or ()):
        subscripts.put(call.m, held, int(name), module, call.node)
    elif not (isinstance(name, str) and name in container.slots):
        call_method(call, held, "append", name if isinstance(name, str) else module)
    if isinstance(name, str):
        update(call.m, container, name, module)


@model(f"{SEQUENTIAL.name}.__setattr__")
def set_attribute(call: Invocation, container: Instance, name: Value, value: Value) -> None:
    if is_module(value) or isinstance(value, Unknown):
        add_layer(call, container, name, value)
    elif isinstance(name, str):
        update(call.m, container, name, value)


def _layer(container: Instance, item: Value) -> Value:
    if isinstance(item, str | Scalar):
        return container.slots.get(str(item)) or Unknown(untracked("a layer with a computed name"))
    return item


@model(within(_ORDERED, "__iter__ children"))
def layers_of(call: Invocation, container: Instance) -> List:
    items = sequences.items_of(call.m, _held(container), call.node)
    if isinstance(items, Many):
        return List(Many(_layer(container, items.element), items.length))
    return List(tuple(_layer(container, item) for item in items))


@model(within(_DICTS, "__iter__"))
def keys_of(call: Invocation, container: Instance) -> Value:
    return List(sequences.items_of(call.m, _held(container), call.node))


@model(within(_DICTS, "children"))
def values_of(call: Invocation, container: Instance) -> Value:
    return call_method(call, _held(container), "values")


@model(within(_DICTS, "__getattr__"))
def entry(call: Invocation, container: Instance, name: Value) -> Value:
    return subscripts.get(call.m, _held(container), name, call.node)


@model(within(f"{_ORDERED} {_DICTS}", "__len__"))
def length(call: Invocation, container: Instance) -> Value:
    return calls.call_model(call.m, "builtins.len", (_held(container),), call.node)


@model(within(f"{_ORDERED} {_DICTS}", "__getitem__"))
def get_item(call: Invocation, container: Instance, key: Value) -> Value:
    found = subscripts.get(
        call.m, _held(container) if "Dict" in call.name else layers_of(call, container), key, call.node
    )
    if not isinstance(key, Slice):
        return found
    if container.cls.node:  # a slice is made by the subclass's own constructor
        raise Unsure
    return Instance(container.cls, {LAYERS: found})


@model(within(f"{_ORDERED} {_DICTS}", "__setitem__"))
def set_item(call: Invocation, container: Instance, key: Value, value: Value) -> None:
    subscripts.put(call.m, _held(container), key, value, call.node)


@model(within(_ORDERED, "append extend insert"), within(_DICTS, "update keys values items"), "torch.nn.ModuleList.pop")
def as_builtin(call: Invocation, container: Instance, *args: Value) -> Value:
    result = call_method(call, _held(container), call.name.rpartition(".")[2], *args)
    return container if result is None else result


@model(within(_ORDERED, "__iadd__"))
def extend(call: Invocation, container: Instance, others: Value) -> Value:
    call_method(call, _held(container), "extend", others)
    return container


@model(f"{SEQUENTIAL.name}.pop", within(_DICTS, "pop clear"), within(_LISTS, "add_module"))
def rearranged(call: Invocation, container: Instance, *_: Value) -> Value:
    update(call.m, container, LAYERS, Unknown(changed("the contents of a container")))
    return Unknown(untracked("a layer that was taken out"))


@model(f"{SEQUENTIAL.name}.forward")
def run_in_order(call: Invocation, container: Instance, input: Value) -> Value:
    m, layers = call.m, layers_of(call, container).items
    if isinstance(layers, tuple):
        for layer in layers:
            input = calls.call(m, layer, (input,), {}, call.node)
        return input
    if isinstance(input, Array) and is_module(layers.element):
        # Any number of layers keep a shape that each of them keeps.
        with m.silence(), m.learning_nothing(), suppress(PathEnded):
            output = calls.call(m, layers.element, (input,), {}, call.node)
            if isinstance(output, Array):
                return join(input, output) if _same_sizes(input, output) else Unknown(untracked("repeated layers"))
    return Unknown(untracked("a sequence of layers that is not known"))


def _same_sizes(a: Array, b: Array) -> bool:
    return a.has_rank and b.has_rank and [size.size for size in a.shape] == [size.size for size in b.shape]
