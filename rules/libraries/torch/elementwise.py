"""Operations that work element by element, and their forms in place."""

from __future__ import annotations

from ...modeling import Array, Axes, External, Op, Test, Value, accidents, floating, promote, to_array, uses, within
from ..numpy.elementwise import choice, written_over
from .common import both, check_dims, functional, functions, in_place, itself, members, named, operation

SAME = "abs absolute neg negative sign sgn square floor ceil trunc fix frac round bitwise_not nan_to_num relu"
INEXACT = (
    "sqrt rsqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan arcsin arccos arctan sinh cosh tanh"
    " asinh acosh atanh arcsinh arccosh arctanh deg2rad rad2deg reciprocal sigmoid logit erf erfc erfinv lgamma digamma"
    " i0 sinc mvlgamma"
)
PREDICATES = "isnan isinf isfinite isposinf isneginf isreal signbit logical_not"
SPECIAL = (
    "airy_ai bessel_j0 bessel_j1 bessel_y0 bessel_y1 digamma entr erf erfc erfcx erfinv exp2 expit expm1 gammaln i0 i0e"
    " i1 i1e log1p log_ndtr logit multigammaln ndtr ndtri psi round sinc"
)
ACTIVATIONS = (
    "relu relu6 elu selu celu leaky_relu rrelu gelu silu mish softplus softsign softshrink hardshrink tanhshrink"
    " hardtanh hardsigmoid hardswish sigmoid logsigmoid tanh threshold dropout dropout1d dropout2d dropout3d"
    " alpha_dropout feature_alpha_dropout"
)
ARITHMETIC = (
    "add sub subtract mul multiply floor_divide remainder fmod pow gcd lcm bitwise_and bitwise_or bitwise_xor"
    " bitwise_left_shift bitwise_right_shift heaviside"
)
EXTREMES = "maximum minimum fmax fmin"
QUOTIENTS = "div divide true_divide atan2 arctan2 hypot copysign nextafter float_power ldexp xlogy igamma igammac"
COMPARISONS = "eq ne lt le gt ge not_equal less less_equal greater greater_equal logical_and logical_or logical_xor"
MIXTURES = "lerp addcmul addcdiv"
CLAMPS = "clamp clip clamp_min clamp_max"


@operation(both(f"{SAME} positive conj conj_physical"))
def same_kind(op: Op, input: Array, *_: Value, **__: Value) -> Array:
    return Array(input.axes, "float" if input.kind == "complex" and "abs" in op.function else input.kind)


@operation(both(INEXACT), within("torch.special", SPECIAL), functional(ACTIVATIONS), functions("selu celu dropout"))
def inexact(op: Op, input: Array, *_: Value, **__: Value) -> Array:
    keeps_integers = op.function in ("relu", "relu6", "threshold", "hardtanh") or "dropout" in op.function
    return Array(input.axes, input.kind if keeps_integers else floating(input.kind))


@operation(both(PREDICATES))
def predicate(op: Op, input: Array) -> Array:
    return Array(input.axes, "bool")


@operation(both("angle"), functions("real imag"))
def real(op: Op, input: Array) -> Array:
    return Array(input.axes, None if input.kind in (None, "int", "bool") else "float")


@operation(functions("polygamma special.polygamma"))
def polygamma(op: Op, n: Value, input: Array) -> Array:
    return Array(input.axes, "float")


@operation(both("frexp"))
def frexp(op: Op, input: Array) -> Value:
    return named(op, mantissa=Array(input.axes, "float"), exponent=Array(input.axes, "int"))


def paired(op: Op, a: Array, b: Array, *, is_loss: bool = False) -> Axes:
    axes = op.broadcast(a, b)
    accidents.check(op, a, b, is_loss=is_loss)
    return axes


@operation(both(f"{ARITHMETIC} {EXTREMES}"), functions("rsub"))
def arithmetic(op: Op, input: Array, other: Value = None, *, exponent: Value = None, alpha: Value = 1) -> Array:
    second = to_array(op, exponent if other is None else other)
    return Array(paired(op, input, second), promote(input.kind, second.kind))


@operation(both(f"{QUOTIENTS} logaddexp logaddexp2"), within("torch.special", "xlogy xlog1py zeta gammainc gammaincc"))
def quotient(op: Op, input: Array, other: Array, *, rounding_mode: Value = None) -> Array:
    return Array(paired(op, input, other), (floating if rounding_mode is None else promote)(input.kind, other.kind))


@operation(both(f"{COMPARISONS} isclose"))
def comparison(op: Op, input: Array, other: Array, *_: Value, **__: Value) -> Array:
    return Array(paired(op, input, other), "bool")


@operation(functions("complex polar"))
def complex_(op: Op, real: Array, imag: Array) -> Array:
    return Array(op.broadcast(real, imag), "complex")


@operation(both("allclose equal"))
def all_alike(op: Op, input: Array, other: Array, *_: Value, **__: Value) -> Value:
    if op.function == "allclose":
        op.broadcast(input, other)
    return Test()


@operation(both(f"{MIXTURES} {CLAMPS}"))
def mixture(op: Op, input: Array, *others: Value, **named_others: Value) -> Array:
    operands = [input, *_operands(op, (*others, *named_others.values()))]
    return Array(op.broadcast(*operands), promote(*(each.kind for each in operands)))


def _operands(op: Op, values: tuple[Value, ...]) -> list[Array]:
    return [to_array(op, value) for value in values if not (value is None or isinstance(value, str))]


@operation(functions("where"))
def where(op: Op, condition: Array, input: Value = None, other: Value = None) -> Value:
    if input is None and other is None:
        return op.call(External("torch.nonzero"), condition, as_tuple=True)
    return chosen(op, to_array(op, input), condition, to_array(op, other))


@operation(members("where"))
def chosen(op: Op, input: Array, condition: Array, other: Array) -> Array:
    return choice(op, condition, input, other)


@operation(both("masked_fill masked_scatter"))
def masked_fill(op: Op, input: Array, mask: Array, value: Value = None, source: Value = None) -> Array:
    axes = op.broadcast(input, mask)
    accidents.check_choice(op, mask, input)
    return Array(axes, input.kind)


@operation(in_place("masked_fill masked_scatter"))
def masked_fill_in_place(op: Op, input: Array, mask: Array, value: Value = None, source: Value = None) -> Value:
    op.broadcast_to(mask, input.axes)
    return itself(op)


@operation(
    in_place(f"{SAME} {INEXACT} logical_not {ARITHMETIC} {QUOTIENTS} {COMPARISONS} {MIXTURES} {CLAMPS} copy"),
    functions("relu_ sigmoid_ tanh_"),
    functional("relu_ elu_ leaky_relu_ hardtanh_"),
)
def updated(op: Op, input: Array, *others: Value, **named_others: Value) -> Value:
    """The target cannot grow."""
    for other in _operands(op, (*others, *named_others.values())):
        op.broadcast_to(other, input.axes)
    return itself(op)


@operation(
    members(
        " ".join(
            f"__i{name}__" for name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"]
        )
    )
)
def augmented(op: Op, input: Array, other: Array) -> Array:
    # What has no axes may be a sum that starts as a Python number, and an annotation may be wrong of such a one too.
    if not input.axes or input.is_blank or input.library != "torch":
        return Array(paired(op, input, other), promote(input.kind, other.kind) if input.kind == "float" else None)
    return written_over(op, input, other)


@operation(
    both("softmax log_softmax"),
    functional("softmax log_softmax softmin"),
    within("torch.special", "softmax log_softmax"),
)
def softmax(op: Op, input: Array, dim: Value = None, *_: Value, **__: Value) -> Array:
    check_dims(op, input, dim)
    uses.check_normalised(op, input, dim)
    return Array(input.axes, "float")


@operation(functional("gumbel_softmax"))
def gumbel_softmax(op: Op, logits: Array, tau: Value = 1, hard: Value = False, *, dim: Value = -1) -> Array:
    return softmax(op, logits, dim)


@operation(functional("normalize"))
def normalize(op: Op, input: Array, p: Value = 2, dim: Value = 1, eps: Value = None) -> Array:
    return softmax(op, input, dim)


@operation(both("renorm"))
def renorm(op: Op, input: Array, p: Value, dim: Value, maxnorm: Value) -> Array:
    op.core(input, 2)
    check_dims(op, input, dim)
    return Array(input.axes, input.kind)
