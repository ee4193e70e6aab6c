"""Equinox's dense, normalizing and attending layers. Each takes one example."""

from __future__ import annotations

from ... import padding
from ...modeling import (
    UNBOUND,
    Array,
    Dim,
    External,
    Function,
    Instance,
    Op,
    Shape,
    Slice,
    Unknown,
    Unsure,
    Value,
    known_items,
    model,
    show,
    subscripts,
    to_array,
    to_dim,
    to_shape,
    untracked,
    uses,
)
from ...modeling.networks import (
    RULE,
    Layer,
    divides,
    dropped_out,
    embedded,
    new_array,
    optional_array,
    takes,
    width,
)
from .classes import BATCH_CURE, calls, inits, layer_class, require_one_example

MAX_DEPTH = 64
_RELU, _IDENTITY = External("jax.nn.relu"), External("jax.nn.identity")

_LINEAR = layer_class("Linear", "weight bias", "in_features out_features")
layer_class("MLP", "layers activation final_activation", "in_size out_size width_size depth")
layer_class("Embedding", "weight", "num_embeddings embedding_size")
layer_class("LayerNorm", "weight bias", "shape")
layer_class("RMSNorm", "weight bias", "shape")
layer_class("GroupNorm", "weight bias", "groups channels")
_STATEFUL = layer_class("StatefulLayer")
layer_class("BatchNorm", "weight bias", "input_size", _STATEFUL)
_SEQUENTIAL = layer_class("Sequential", "layers", base=_STATEFUL)
layer_class("Lambda", "fn")
layer_class("Identity")
layer_class("PReLU", "negative_slope")
layer_class("WeightNorm", "layer g")
layer_class("RotaryPositionalEmbedding", static="embedding_size")
layer_class("Dropout", "p inference")
layer_class("MultiheadAttention", "query_proj key_proj value_proj output_proj", "num_heads")


def _width(op: Op, features: Value, name: str) -> Dim:
    return Dim(1) if features == "scalar" else width(op, features, name)


@model(inits("Linear"), ignoring="key")
def make_linear(
    op: Op, self: Instance, in_features: Value, out_features: Value, use_bias: Value = True, *_: Value
) -> None:
    layer = Layer(op, self)
    shape = (_width(op, out_features, "out_features"), _width(op, in_features, "in_features"))
    layer.store(weight=new_array(op, shape), bias=optional_array(op, use_bias, shape[:1]))
    layer.store(in_features=in_features, out_features=out_features)


def _new_linear(op: Op, in_features: Value, out_features: Value, use_bias: Value) -> Instance:
    made = Instance(_LINEAR)
    make_linear(op, made, in_features, out_features, use_bias)
    return made


def applied(op: Op, weight: Array, x: Array) -> Shape:
    """`weight @ x`, which for several axes contracts the last but one."""
    if weight.ndim != 2:
        raise Unsure
    rows, columns = weight.shape
    if x.ndim == 1:
        takes(op, x, x.shape[0], columns)
        return (rows,)
    message = f"this {op.function} takes a vector of {columns} features, but gets shape {x}"
    if not x.axes:
        op.fail("rank-mismatch", message)
    op.same(x.shape[-2], columns, RULE, message, help=BATCH_CURE)
    return (*x.shape[:-2], rows, x.shape[-1])


@model(calls("Linear"), padding=padding.layers.dense)
def linear(op: Op, self: Instance, x: Array, *, key: Value = None) -> Array:
    layer = Layer(op, self)
    weight, bias = layer.weight("weight"), layer["bias"]
    if layer["in_features"] == "scalar":
        require_one_example(op, x, 0)
        x = Array((Dim(1),))
    elif isinstance(layer["in_features"], Unknown) and not x.axes:
        raise Unsure
    axes = applied(op, weight, x)
    # Such a size may be "scalar".
    if isinstance(layer["out_features"], Unknown) and op.holds(axes[-1], "eq", 1):
        raise Unsure
    if layer["out_features"] == "scalar":
        require_one_example(op, x, 1)
        return Array((), "float")
    if isinstance(bias, Array) and len(axes) > 1 and op.differ(axes[-1], weight.shape[0], broadcast=True) is not None:
        op.fail(RULE, f"this {op.function} takes a vector, but gets shape {x}", help=BATCH_CURE)
    return Array(op.broadcast(axes, bias) if isinstance(bias, Array) else axes, "float")


@model(inits("MLP"), ignoring="key")
def make_mlp(
    op: Op,
    self: Instance,
    in_size: Value,
    out_size: Value,
    width_size: Value,
    depth: Value,
    activation: Value = _RELU,
    final_activation: Value = _IDENTITY,
    use_bias: Value = True,
    use_final_bias: Value = True,
    *,
    scan: Value = False,
) -> None:
    layer = Layer(op, self)
    layer.store(
        in_size=in_size,
        out_size=out_size,
        width_size=width_size,
        depth=depth,
        layers=Unknown(untracked("an MLP's layers")),
    )
    for name, given in (("activation", activation), ("final_activation", final_activation)):
        is_plain = isinstance(given, External | Function)  # one with parameters gets a copy for each unit
        layer.store(**{name: given if is_plain else Unknown(untracked("an MLP's activation"))})
    if isinstance(depth, int) and 0 <= depth <= MAX_DEPTH and scan is False:
        sizes, biases = (in_size, *[width_size] * depth, out_size), (*[use_bias] * depth, use_final_bias)
        layer.store(layers=tuple(_new_linear(op, *row) for row in zip(sizes, sizes[1:], biases, strict=False)))


@model(calls("MLP"), padding=padding.layers.dense)
def mlp(op: Op, self: Instance, x: Array, *, key: Value = None) -> Array:
    """Its activations are mapped over single numbers, so they keep the shape."""
    layer = Layer(op, self)
    parts = known_items(layer["layers"])
    if parts is None:
        if self.symbolic or x.ndim > 1:
            raise Unsure
        parts = (_new_linear(op, layer["in_size"], layer["out_size"], True),)
    for part in parts:
        if not (isinstance(part, Instance) and part.cls is _LINEAR):
            raise Unsure
        x = linear(op, part, x)
    return x


@model(inits("Embedding"), ignoring="key")
def make_embedding(
    op: Op, self: Instance, num_embeddings: Value = None, embedding_size: Value = None, weight: Value = None
) -> None:
    layer = Layer(op, self)
    if weight is None:
        count, size = width(op, num_embeddings, "num_embeddings"), width(op, embedding_size, "embedding_size")
    else:
        count, size = op.rank(to_array(op, weight), 2)
    layer.store(weight=new_array(op, (count, size)), num_embeddings=count.value, embedding_size=size.value)


@model(calls("Embedding"), padding=padding.layers.embed)
def embedding(op: Op, self: Instance, x: Array, *, key: Value = None) -> Array:
    layer = Layer(op, self)
    return embedded(Array(require_one_example(op, x, 0)), layer.weight("weight"))


def _with_state(result: Value, state: Value) -> Value:
    return result if state is UNBOUND else (result, Unknown(untracked("a model's state")))


@model(inits("LayerNorm RMSNorm"))
def make_layer_norm(
    op: Op,
    self: Instance,
    shape: Value,
    eps: Value = 0,
    use_weight: Value = True,
    use_bias: Value = True,
    *,
    elementwise_affine: Value = None,
) -> None:
    layer, axes = Layer(op, self), to_shape(op, shape)
    if elementwise_affine is not None:
        use_weight = use_bias = elementwise_affine
    layer.store(shape=tuple(axis.value for axis in axes))
    layer.store(weight=optional_array(op, use_weight, axes), bias=optional_array(op, use_bias, axes))


@model(calls("LayerNorm RMSNorm"), padding=padding.layers.normalization)
def layer_norm(op: Op, self: Instance, x: Array, state: Value = UNBOUND, *, key: Value = None) -> Value:
    shape = Layer(op, self)["shape"]
    if not isinstance(shape, tuple):
        return _with_state(Array(x.axes, x.kind), state)
    wanted = to_shape(op, shape)
    message = f"this {op.function} takes shape {show(wanted)}, but gets shape {x}"
    axes = op.same_shape(require_one_example(op, x, len(wanted)), wanted, "broadcast-mismatch", message)
    uses.check_normalised(op, x, tuple(range(-len(wanted), 0)))
    return _with_state(Array(axes, x.kind), state)


@model(inits("GroupNorm"))
def make_group_norm(
    op: Op, self: Instance, groups: Dim, channels: Value = None, eps: Value = 0, channelwise_affine: Value = True
) -> None:
    layer = Layer(op, self)
    size = Dim(None) if channels is None else to_dim(op, channels)
    divides(op, groups, size, "equal groups")
    weight = optional_array(op, channelwise_affine, (size,))
    layer.store(groups=groups.value, channels=channels, weight=weight, bias=weight)


@model(calls("GroupNorm"))
def group_norm(op: Op, self: Instance, x: Array, state: Value = UNBOUND, *, key: Value = None) -> Value:
    layer = Layer(op, self)
    if x.has_rank and x.axes:
        divides(op, layer.size("groups"), x.shape[0], "equal groups")
        if isinstance(weight := layer["weight"], Array) and op.holds(weight.shape[-1], "ne", 1):
            takes(op, x, x.shape[0], weight.shape[-1], "channels on its first axis", "broadcast-mismatch")
    return _with_state(Array(x.axes, x.kind), state)


@model(inits("BatchNorm"), ignoring="momentum inference mode")
def make_batch_norm(
    op: Op, self: Instance, input_size: Dim, axis_name: Value, eps: Value = 0, channelwise_affine: Value = True
) -> None:
    weight = optional_array(op, channelwise_affine, (input_size,))
    Layer(op, self).store(input_size=input_size.value, weight=weight, bias=weight)


@model(calls("BatchNorm"), ignoring="key inference")
def batch_norm(op: Op, self: Instance, x: Array, state: Value) -> Value:
    layer = Layer(op, self)
    if x.has_rank and x.axes and isinstance(layer["weight"], Array):
        takes(op, x, x.shape[0], layer.size("input_size"), "channels on its first axis", "broadcast-mismatch")
    return _with_state(Array(x.axes, "float"), state)


@model(inits("Dropout"))
def make_dropout(op: Op, self: Instance, p: Value = 0.5, inference: Value = False) -> None:
    Layer(op, self).store(p=p, inference=inference)


@model(calls("Dropout"), padding=padding.layers.dropout, ignoring="key inference deterministic")
def dropout(op: Op, self: Instance, x: Array) -> Array:
    return dropped_out(x)


@model(inits("RotaryPositionalEmbedding"))
def make_rotary(op: Op, self: Instance, embedding_size: Dim, theta: Value = 0) -> None:
    Layer(op, self).store(embedding_size=embedding_size.value)


@model(calls("RotaryPositionalEmbedding"))
def rotary(op: Op, self: Instance, x: Array, *, key: Value = None) -> Array:
    size = Layer(op, self).size("embedding_size")
    length, features = require_one_example(op, x, 2)
    return Array((length, takes(op, x, features, size, rule="broadcast-mismatch")), "float")


@model(inits("Identity"))
def make_identity(op: Op, self: Instance, *_: Value, **__: Value) -> None:
    return None


@model(calls("Identity Lambda"))
def apply_function(op: Op, self: Instance, x: Value, *, key: Value = None) -> Value:
    op.delegates = True
    layer = Layer(op, self)
    return x if layer.kind == "Identity" else op.call(layer["fn"], x)


@model(inits("PReLU"))
def make_prelu(op: Op, self: Instance, init_alpha: Value = 0.25) -> None:
    Layer(op, self).store(negative_slope=new_array(op, to_array(op, init_alpha).axes))


@model(calls("PReLU"))
def prelu(op: Op, self: Instance, x: Array, *, key: Value = None) -> Array:
    return Array(op.broadcast(x, Layer(op, self).weight("negative_slope")), "float")


@model(inits("WeightNorm"))
def make_weight_norm(op: Op, self: Instance, layer: Value, weight_name: Value = None, axis: Value = 0) -> None:
    Layer(op, self).store(layer=layer, g=Unknown(untracked("the norms of a weight")))


@model(calls("WeightNorm"))
def weight_norm(op: Op, self: Instance, x: Value, *, key: Value = None) -> Value:
    op.delegates = True
    return op.call(Layer(op, self)["layer"], x)


@model(inits("Sequential"))
def make_sequential(op: Op, self: Instance, layers: Value) -> None:
    Layer(op, self).store(layers=op.call(External("builtins.tuple"), layers))


@model(calls("Sequential"))
def sequential(op: Op, self: Instance, x: Value, state: Value = UNBOUND, *, key: Value = None) -> Value:
    op.delegates = True
    parts = known_items(Layer(op, self)["layers"])
    if parts is None:
        raise Unsure
    for part in parts:
        each_key = None if key is None else Unknown(untracked("a random key"))
        if state is UNBOUND or not (isinstance(part, Instance) and _STATEFUL in part.cls.mro):
            x = op.call(part, x, key=each_key)
        else:
            outputs = known_items(op.call(part, x, state=state, key=each_key))
            x = outputs[0] if outputs else Unknown(untracked("a layer's output"))
    return _with_state(x, state)


@model("equinox.nn.Sequential.__getitem__")
def layer_at(op: Op, self: Instance, i: Value) -> Value:
    if isinstance(i, Unknown):
        raise Unsure
    chosen = subscripts.get(op.m, Layer(op, self)["layers"], i, op.node)
    return Instance(_SEQUENTIAL, {"layers": chosen}) if isinstance(i, Slice) else chosen


@model("equinox.nn.Sequential.__iter__")
def each_layer(op: Op, self: Instance) -> Value:
    return op.call(External("builtins.list"), Layer(op, self)["layers"])


@model(inits("MultiheadAttention"))
def make_attention(
    op: Op,
    self: Instance,
    num_heads: Dim,
    query_size: Dim,
    key_size: Value = None,
    value_size: Value = None,
    output_size: Value = None,
    qk_size: Value = None,
    vo_size: Value = None,
    **options: Value,
) -> None:
    layer = Layer(op, self)
    keys, values, outputs = (query_size.value if size is None else size for size in (key_size, value_size, output_size))
    scores, mixed = (
        (num_heads * (query_size // num_heads if size is None else to_dim(op, size))).value
        for size in (qk_size, vo_size)
    )
    sides = {
        "query": (query_size.value, scores),
        "key": (keys, scores),
        "value": (values, mixed),
        "output": (mixed, outputs),
    }
    for name, sizes in sides.items():
        layer.store(**{f"{name}_proj": _new_linear(op, *sizes, options.get(f"use_{name}_bias", False))})
    layer.store(num_heads=num_heads.value)


@model(
    calls("MultiheadAttention"), padding=padding.layers.attention, ignoring="key inference deterministic process_heads"
)
def attention(op: Op, self: Instance, query: Array, key_: Array, value: Array, mask: Value = None) -> Array:
    layer = Layer(op, self)
    lengths = []
    for name, x in (("query", query), ("key", key_), ("value", value)):
        length, features = require_one_example(op, x, 2)
        takes(op, x, features, layer.part(f"{name}_proj").weight("weight").shape[-1], f"{name} features")
        lengths.append(length)
    op.same(lengths[1], lengths[2], RULE, "there are {0} keys, but {1} values")
    if isinstance(mask, Array) and (given := to_array(op, mask)).has_rank:
        wanted = (layer.size("num_heads"), *lengths[:2]) if given.ndim == 3 else tuple(lengths[:2])
        op.same_shape(given.axes, wanted, "broadcast-mismatch", "the mask has shape {0}, but must have shape {1}")
    return Array((lengths[0], layer.part("output_proj").weight("weight").shape[-2]), "float")
