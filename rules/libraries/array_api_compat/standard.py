"""The functions of the standard, which give NumPy's shapes whatever the arrays, and the ways to get their namespace."""

from __future__ import annotations

from ...modeling import (
    Array,
    External,
    Invocation,
    Op,
    Test,
    Unknown,
    Value,
    constant,
    model,
    operators,
    transparent_decorator,
    untracked,
    within,
)
from ...modeling.borrowing import borrow
from ..numpy.inspection import CONSTANTS

_ELEMENTWISE = (
    "abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor imag isfinite isinf isnan"
    " log log10 log1p log2 logical_not negative positive real reciprocal round sign signbit sin sinh sqrt square tan"
    " tanh trunc"
)
_BINARY = (
    "add atan2 bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift copysign divide equal"
    " floor_divide greater greater_equal hypot less less_equal logaddexp logical_and logical_or logical_xor maximum"
    " minimum multiply nextafter not_equal pow remainder subtract"
)
_REDUCTIONS = "all any argmax argmin count_nonzero max mean min prod std sum var"
_OTHERS = (
    "arange asarray astype empty empty_like eye full full_like linspace meshgrid ones ones_like tril triu zeros"
    " zeros_like broadcast_arrays broadcast_to concat expand_dims flip moveaxis permute_dims repeat reshape roll"
    " squeeze stack tile unstack matmul matrix_transpose vecdot nonzero searchsorted where take"
    " take_along_axis unique_all unique_counts unique_inverse unique_values argsort sort cumulative_sum"
    " cumulative_prod diff clip finfo iinfo"
)
_LINALG = (
    "cholesky cross det diagonal eigh eigvalsh inv matrix_norm matrix_power matrix_rank outer pinv qr slogdet solve svd"
    " svdvals trace vector_norm"
)
_FFT = "fft ifft rfft irfft fftn ifftn rfftn irfftn fftfreq rfftfreq fftshift ifftshift"


def declare_namespace(namespace: str) -> None:
    borrow(namespace, f"{_ELEMENTWISE} {_BINARY} {_REDUCTIONS} {_OTHERS}")
    borrow(f"{namespace}.linalg", _LINALG, source="numpy.linalg")
    borrow(f"{namespace}.fft", _FFT, source="numpy.fft")
    for name, value in CONSTANTS.items():
        constant(value, f"{namespace}.{name}")


ANY = "array_api_compat.xp"
declare_namespace(ANY)
_BY_LIBRARY = {"numpy": "numpy", "jax": "jax.numpy", "torch": "torch.array_api"}


@model(
    within("array_api_compat", "array_namespace get_namespace"),
    "scipy._lib._array_api.array_namespace",
    takes_spread=True,
)
def array_namespace(_: Invocation, *arrays: Value, **options: Value) -> Value:
    if options.get("xp") is not None and isinstance(options["xp"], External):
        return options["xp"]
    libraries = {each.library for each in arrays if isinstance(each, Array)} - {None}
    return External(_BY_LIBRARY.get(libraries.pop() or "", ANY) if len(libraries) == 1 else ANY)


@model(within("sklearn.utils._array_api", "get_namespace get_namespace_and_device"), takes_spread=True)
def get_namespace(call: Invocation, *arrays: Value, **options: Value) -> Value:
    device = (Unknown(untracked("a device")),) if call.name.endswith("device") else ()
    return array_namespace(call, *arrays, **options), Test(), *device


@model("array_api_compat.size", "scipy._lib._array_api.xp_size")
def size(op: Op, x: Array) -> Value:
    return op.call(External("numpy.size"), x)


@model(f"array_api_compat.array.__i{name}__" for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"))
def in_place(call: Invocation, target: Value, value: Value) -> Value:
    """One library writes into the target, and another makes a new array."""
    return operators.binary(call.m, call.name.rpartition("__i")[2].strip("_"), target, value, call.node)


model("scipy._lib._array_api.xp_capabilities")(transparent_decorator)
