"""What a tensor says about itself, and its conversions to other types, devices and libraries."""

from __future__ import annotations

from shapelint.syntax import ir

from ...modeling import (
    Array,
    ArrayType,
    Class,
    Descriptor,
    Dim,
    DType,
    Dtype,
    External,
    Function,
    Instance,
    Invocation,
    Native,
    Op,
    OpenShape,
    Partial,
    Scalar,
    Test,
    Unknown,
    Unsure,
    Value,
    alias,
    as_native,
    calls,
    constant,
    contents,
    escape,
    known_items,
    last_name,
    model,
    product,
    subscripts,
    to_array,
    untracked,
    within,
)
from ..numpy import inspection
from ..numpy.common import same_range
from .common import both, dtype_kind, functions, itself, members, operation

for _name, _value in inspection.CONSTANTS.items():
    constant(_value, functions(_name))
constant(Dtype(None), "torch.uint8")  # which indexes as a mask does
constant(Dtype("complex"), functions("cfloat cdouble chalf complex32"))
alias("torch.functional", "torch")

TYPES: dict[str, DType | None] = {
    "Tensor": None,
    "ByteTensor": None,
    "BoolTensor": "bool",
    **dict.fromkeys(("FloatTensor", "DoubleTensor", "HalfTensor"), "float"),
    **dict.fromkeys(("LongTensor", "IntTensor", "ShortTensor"), "int"),
}
for _name in TYPES:  # code calls any tensor a FloatTensor, so an annotation gives no kind
    constant(ArrayType(None, library="torch"), f"torch.{_name}.__annotation__")

_CASTS: dict[str, DType | None] = {
    "byte": None,
    "bool": "bool",
    **dict.fromkeys(("float", "double", "half", "bfloat16"), "float"),
    **dict.fromkeys(("long", "int", "short", "char"), "int"),
    **dict.fromkeys(("cfloat", "cdouble"), "complex"),
}


@model("torch.is_tensor", "torch.Tensor.__instancecheck__")
def is_tensor(_: Invocation, obj: Value) -> Value:
    if isinstance(obj, Array):
        return Test() if obj.optional or obj.library not in ("torch", "numpy", "jax") else obj.library == "torch"
    if isinstance(obj, Instance):
        return obj.cls.opaque and Test()
    return Test() if isinstance(obj, Unknown | External) else False


@operation(members("size"))
def size(op: Op, input: Array, dim: Value = None) -> Value:
    shape = inspection.shape(op, input)
    if dim is None:
        return shape
    if input.has_rank and isinstance(dim, int):
        return op.size(input, dim).value
    return subscripts.get(op.m, shape, dim, op.node)


@operation(members("dim ndimension"))
def rank(op: Op, input: Array) -> Value:
    return inspection.ndim(op, input)


@operation(both("numel"), members("nelement"))
def numel(op: Op, input: Array) -> Value:
    return inspection.size(op, input)


@model("torch.Size")
def make_size(call: Invocation, sizes: Value = ()) -> Value:
    return sizes if isinstance(sizes, OpenShape) else calls.call_model(call.m, "builtins.tuple", (sizes,), call.node)


@operation(members("stride"))
def stride(op: Op, input: Array, dim: int | None = None) -> Value:
    return tuple(Dim(None) for _ in input.shape) if dim is None else Dim(None)


@model(members("device layout requires_grad is_cuda is_sparse is_leaf grad_fn"), is_property=True)
def setting(call: Invocation, _: Value) -> Value:
    return Unknown(untracked(f"the {call.name.rpartition('.')[2]} of a tensor"))


@model(both("is_floating_point is_complex"))
def has_kind(call: Invocation, input: Value) -> Value:
    kind = input.kind if isinstance(input, Array) else None
    return Test() if kind is None else kind == ("complex" if call.name.endswith("complex") else "float")


@model(members("is_contiguous"))
def is_contiguous(*_: Value, **__: Value) -> Value:
    return Test()


def converted(a: Array, kind: DType | None) -> Array:
    return Array(a.axes, kind, contents=a.contents if kind == a.kind == "int" else None)


@operation(members("data"), is_property=True)
@operation(both("detach"), members("contiguous cpu cuda pin_memory to_dense coalesce"), both("resolve_conj"))
def same(op: Op, input: Array, *_: Value, **__: Value) -> Array:
    return converted(input, input.kind)


@operation(both("clone"))
def clone(op: Op, input: Array) -> Array:
    known = contents.items_in(input)
    return Array(input.axes, input.kind, contents=contents.of_items(known) if known else same_range(input))


@operation(members("grad"), is_property=True)
def grad(op: Op, input: Array) -> Value:
    op.delegates = True
    gradient = Array(input.axes, input.kind, "torch")
    gradient.optional = True
    return gradient


@operation(members("backward"))
def backward(op: Op, input: Array, gradient: Value = None, *_: Value, **__: Value) -> None:
    if gradient is None and input.has_rank:
        message = f"backward needs a loss of one element, but its shape is {input}"
        op.same(product(input.shape), 1, "rank-mismatch", message, help="reduce it with mean() or sum()")
    elif isinstance(gradient, Array):
        op.same_shape(input.axes, gradient.axes, "broadcast-mismatch", "the gradient of {0} has shape {1}")


@operation(members(" ".join(_CASTS)))
def cast(op: Op, input: Array) -> Array:
    return converted(input, _CASTS[op.function])


@operation(members("to type_as"))
def to(op: Op, input: Array, *targets: Value, **options: Value) -> Array:
    kind = input.kind
    for target in (*targets, options.get("other")):
        if isinstance(target, Array | Dtype):
            kind = target.kind
        elif isinstance(target, External) or (isinstance(target, Unknown) and not _is_device(op, target)):
            kind = dtype_kind(target)
    return converted(input, kind)


def _is_device(op: Op, target: Unknown) -> bool:
    """`x.to(device)` keeps a mask a mask, and code seldom gives a device another name."""
    written = op.node.args if isinstance(op.node, ir.Call) else []
    return "device" in str(target.reason) or (len(written) == 1 and "device" in last_name(written[0]).lower())


@operation(members("type"))
def type_(op: Op, input: Array, dtype: Value = None) -> Value:
    if dtype is None:
        return Scalar("str")
    name = dtype.name.rpartition(".")[2] if isinstance(dtype, External) else ""
    return converted(input, TYPES[name] if name in TYPES else dtype_kind(dtype))


@operation(members("numpy"))
def numpy(op: Op, input: Array, force: Value = False) -> Array:
    op.require_static(input)
    op.library = "numpy"
    return converted(input, input.kind)


@operation(members("requires_grad_ detach_ share_memory_"))
def unchanged(op: Op, input: Array, *_: Value, **__: Value) -> Value:
    return itself(op, written=False)


@model(members("__setattr__"))
def set_attribute(call: Invocation, target: Value, name: Value, value: Value) -> None:
    assert isinstance(target, Array)
    if name == "data":
        target.reshape_in_place(call.m.heap, value.axes if isinstance(value, Array) else None)
    elif name != "requires_grad":
        escape(call.m, (target, value))


_LIMITS = Class("torch.finfo", frozen=True)


@model(functions("finfo iinfo"))
def limits(call: Invocation, dtype: Value = None) -> Value:
    if call.name.endswith("iinfo"):
        return Instance(_LIMITS, {name: Dim(None) for name in ("min", "max", "bits")})
    return Instance(_LIMITS, {name: Scalar("float") for name in ("min", "max", "eps", "tiny", "smallest_normal")})


@model(
    functions("no_grad enable_grad inference_mode set_grad_enabled autocast amp.autocast cuda.amp.autocast compile"),
    within("torch.jit", "script ignore unused export"),
    "torch.compiler.disable",
)
def transparent(call: Invocation, target: Value = None, *_: Value, **__: Value) -> Value:
    """A decorator, bare or with options, or a context manager. None of them changes a shape."""
    wraps = isinstance(target, Function | Native | Class | Descriptor | Partial | Instance)
    is_wrapper = call.name.endswith(("compile", "script")) and isinstance(target, Unknown)
    return target if wraps or is_wrapper else as_native(lambda _, function: function)


@model(functions("jit.is_scripting jit.is_tracing onnx.is_in_onnx_export"))
def is_compiling(_: Invocation) -> Value:
    """Code is checked as it runs eagerly."""
    return False


@model("torch.jit.annotate")
def annotate(_: Invocation, the_type: Value, the_value: Value) -> Value:
    return the_value


@model("torch.utils.checkpoint.checkpoint")
def checkpoint(call: Invocation, function: Value, *args: Value, **kwargs: Value) -> Value:
    own = ("use_reentrant", "preserve_rng_state", "context_fn", "determinism_check", "debug")
    return calls.call(call.m, function, args, {k: v for k, v in kwargs.items() if k not in own}, call.node)


@operation(functions("autograd.grad"))
def gradients(op: Op, outputs: Value, inputs: Value, *_: Value, **options: Value) -> Value:
    if options.get("is_grads_batched") or options.get("allow_unused") or len(op.args) > 6:
        raise Unsure
    wrt = (inputs,) if isinstance(inputs, Array) else known_items(inputs)
    if wrt is None:
        raise Unsure
    return tuple(Array(to_array(op, each).axes, "float") for each in wrt)
