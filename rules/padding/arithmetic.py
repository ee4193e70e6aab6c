"""Elementwise functions on cells."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import replace

from .cells import HUGE, NO_LEAKS, TINY, UNKNOWN, Cell, Leak, Leaks, Span, constant, mixed, narrowed

_SYNONYMS = {
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide true_divide div",
    "pow": "power float_power integer_pow",
    "max": "maximum fmax",
    "min": "minimum fmin",
    "and": "logical_and bitwise_and",
    "or": "logical_or bitwise_or",
    "not": "logical_not invert bitwise_not bitwise_invert",
    "ne": "not_equal xor logical_xor bitwise_xor",
    "eq": "equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "neg": "negative",
    "abs": "absolute fabs",
    "sigmoid": "logistic expit",
    "identity": "pos positive real conj conjugate",
    "xlogy": "xlog1py",
}
_CANONICAL = {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in synonyms.split()}
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _logarithm(x: float) -> float:
    return math.log(x) if x else -math.inf


_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(operator, name) for name in (*COMPARISONS, "add", "sub", "mul", "truediv", "neg", "abs")},
    **{name: getattr(math, name) for name in ("exp", "expm1", "log1p", "sqrt", "cos", "tanh", "isnan", "isfinite")},
    "pow": math.pow,
    "max": max,
    "min": min,
    "and": lambda x, y: bool(x and y),
    "or": lambda x, y: bool(x or y),
    "not": operator.not_,
    "log": _logarithm,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "rsqrt": lambda x: x**-0.5,
    "relu": lambda x: max(x, 0),
    "sigmoid": lambda x: (1 + math.tanh(x / 2)) / 2,
    "softplus": lambda x: max(x, 0) + math.log1p(math.exp(-abs(x))),
    "elu": lambda x: x if x > 0 else math.expm1(x),
    "logaddexp": lambda x, y: max(x, y) + (math.log(2) if x == y else math.log1p(math.exp(-abs(x - y)))),
}
_KEEP_ZERO = _names("sin tan sinh arctan arcsinh sign erf gelu silu swish leaky_relu selu celu mish relu6")
_NOT_NEGATIVE = _names("abs square sqrt rsqrt exp exp2 relu relu6 sigmoid softplus not")
_POWERS = _names("abs square sqrt rsqrt reciprocal relu")
_STEPS = _names("relu relu6 sign floor ceil trunc rint round hard_tanh hard_sigmoid not abs")
_TESTS_OF_FILL = _names("isnan isinf isfinite is_finite isposinf isneginf signbit")
_SMOOTH = _names("add sub mul truediv pow logaddexp hypot arctan2 atan2 xlogy and or max min")
# What leaves the other operand as it is.
_NEUTRAL = {"add": 0, "sub": 0, "or": 0, "mul": 1, "truediv": 1, "pow": 1, "and": 1}


def canonical(name: str) -> str:
    return _CANONICAL.get(name, name)


def _folded(name: str, *values: float) -> Cell:
    try:
        result = _FUNCTIONS[name](*values)
        return UNKNOWN if math.isnan(result) and not any(map(math.isnan, values)) else constant(result)
    except (KeyError, ArithmeticError, ValueError):
        return constant(0) if name in _KEEP_ZERO and values == (0,) else UNKNOWN


def unary(name: str, x: Cell) -> Cell:
    if name == "identity":
        return x
    if x.value is not None:
        return _folded(name, x.value)
    if name == "neg":
        return Cell(x.state, leaks=x.leaks, sign=-x.sign, span=x.span and x.span.negated())
    if name == "abs" and x.span and x.span[:2] == (0, 0):  # a distance between positions
        low, high = max(x.span.low, -x.span.high, 0), max(-x.span.low, x.span.high)
        return Cell("index", sign=1, span=x.span._replace(low=low, high=high))
    # A step may make a mask of positions, and may leave a carry that has been through it as it is.
    if name in _TESTS_OF_FILL or (name in _STEPS and (x.tag or (x.state == "index" and name != "abs"))):
        return UNKNOWN
    is_log = name.startswith("log") and name != "log1p"
    if is_log or name in ("exp", "exp2"):
        leaks = _exchanged(x.leaks, is_log)
    else:  # rotary embeddings depend only on differences of positions
        kept = (leak for leak in x.leaks if leak.cause != "position" or name not in ("sin", "cos"))
        leaks = narrowed(kept, factor=name in _POWERS)
    sign = 1 if name in _NOT_NEGATIVE else -1 if is_log else x.sign
    return x.varied(leaks, sign)._replace(summarises=x.summarises)


def _exchanged(leaks: Leaks, is_log: bool) -> Leaks:
    """A logarithm makes an offset of a factor, and an exponential does the reverse."""
    return frozenset(replace(leak, factor=leak.offset and not is_log, offset=leak.factor and is_log) for leak in leaks)


def binary(name: str, a: Cell, b: Cell, in_padding: bool) -> Cell:
    if a.value is not None and b.value is not None:
        return _folded(name, a.value, b.value)
    if name in COMPARISONS:
        meets_threshold = any(x.value is not None and y.stretched and not y.span for x, y in ((a, b), (b, a)))
        return UNKNOWN if in_padding and meets_threshold else _compared(name, a, b, in_padding)
    if name not in _SMOOTH:
        return UNKNOWN
    for fixed, other, is_right in ((a, b, False), (b, a, True)):
        if fixed.value is not None and (result := _with_constant(name, fixed, other, is_right, in_padding)):
            return result._replace(stretched=False) if result.stretched else result
    if name == "sub" and in_padding and a.state == b.state == "data" and a.tag and a.tag is b.tag:
        return constant(0)
    states = {a.state, b.state}
    is_step = name in ("max", "min", "and", "or")
    if name == "min" and a.span and b.span and a.span.padded != b.span.padded:  # a position that is kept in range
        return b if a.span[:2] == (1, 0) else a if b.span[:2] == (1, 0) else UNKNOWN
    may_mask = in_padding or name in ("and", "or") or any(each.span and not each.span.valid for each in (a, b))
    if name in ("and", "or") and states == {"index"} and not in_padding:
        return Cell("index", sign=1)
    if is_step and (("index" in states and may_mask) or ((a.tag or b.tag) and a.state != b.state)):
        return UNKNOWN
    if a.tag and a.tag is b.summarises:  # normalising a carry again may leave it as it is
        return UNKNOWN
    span = _span(name, a, b)
    leaks = NO_LEAKS if span and not span.padded else _surviving(name, a, b)
    result = Cell("scalar", leaks=leaks, sign=_sign(name, a, b), span=span, summarises=a.summarises)
    if "unknown" in states:
        return result._replace(state="unknown")
    if "index" in states and not any(each.state == "data" and not each.stretched for each in (a, b)):
        return result._replace(state="index")
    return result._replace(state="data") if "data" in states else result


def _with_constant(name: str, fixed: Cell, other: Cell, is_right: bool, in_padding: bool) -> Cell | None:
    value = fixed.value
    assert value is not None
    if value == 0 and (name in ("mul", "and") or (name in ("truediv", "pow", "xlogy") and not is_right)):
        return fixed
    if (name == "or" and value) or (name == "pow" and value == (0 if is_right else 1)):
        return constant(1)
    if fixed.is_huge and name in ("max", "min", "logaddexp"):
        return other if (value < 0) == (name != "min") else fixed
    if math.isnan(value) or (fixed.is_huge and name in ("add", "sub") and (in_padding or abs(value) > HUGE**2)):
        return constant(-value) if name == "sub" and is_right else fixed
    if in_padding and fixed.is_huge and not is_right and name in ("mul", "truediv") and other.state == "scalar":
        return fixed  # a temperature
    if in_padding and (other.stretched or other.state == "scalar" or fixed.is_huge):
        is_bias = name in ("add", "sub") and other.state == "data"
        return Cell("data") if is_bias else UNKNOWN
    if value == _NEUTRAL.get(name) and (is_right or name not in ("sub", "truediv", "pow")):
        return other
    is_length = other.span is not None and other.span[:2] == (0, 1)
    return other if name == "max" and is_length and value <= 1 else None


def _as_span(cell: Cell) -> Span | None:
    return cell.span if cell.value is None else Span(0, 0, cell.value, cell.value)


def _span(name: str, a: Cell, b: Cell) -> Span | None:
    ours, theirs = _as_span(a), _as_span(b)
    if not (ours and theirs) or name not in ("add", "sub"):
        return None
    return ours.plus(theirs if name == "add" else theirs.negated())


def _sign(name: str, a: Cell, b: Cell) -> int:
    """It errs towards a sign, which can only keep a maximum or a minimum from being reported."""
    ours, theirs = (1 if each.state in ("scalar", "index") else each.sign for each in (a, b))
    if name in ("mul", "truediv"):
        return ours * theirs
    if name == "sub":
        return 1 if a.value and a.value > 0 else ours if ours == -theirs else 0
    if name in ("max", "min"):
        wins = 1 if name == "max" else -1
        return wins if wins in (ours, theirs) or 0 in (a.value, b.value) else ours if ours == theirs else 0
    return 1 if name != "add" else ours if ours == theirs else 0


def _cancels(name: str, a: Leak, b: Leak) -> bool:
    if name in ("mul", "truediv"):
        return a.factor and b.factor and (a.site == b.site or a.cause == b.cause == "length")
    if name == "sub" and a.offset and b.offset and a.cause != b.cause:  # a total, less that of the padding
        return True
    if name in ("add", "sub") and a.offset and b.offset:
        return (a.site == b.site and (name == "sub" or a.factor != b.factor)) or a.cause == b.cause == "position"
    return False


def _surviving(name: str, a: Cell, b: Cell) -> Leaks:
    leaks = NO_LEAKS
    for ours, theirs in ((a, b), (b, a)):
        if theirs.state == "unknown":
            continue
        kept = [leak for leak in ours.leaks if not any(_cancels(name, leak, other) for other in theirs.leaks)]
        is_guard = theirs.state == "scalar" or (theirs.value is not None and abs(theirs.value) <= TINY)
        scales = name in ("mul", "truediv")
        if scales and theirs.state == "scalar" and theirs.sign == 0:  # it may be worked out from the padded length
            kept = [leak for leak in kept if not (leak.cause == "length" and leak.factor)]
        if name == "pow" and ours is b:
            leaks |= _exchanged(frozenset(kept), is_log=False)
        else:
            factor = scales or is_guard or name == "pow"
            leaks |= narrowed(kept, factor=factor, offset=scales or name in ("add", "sub", "logaddexp"))
    return leaks


def _compared(name: str, a: Cell, b: Cell, in_padding: bool) -> Cell:
    gap = _span("sub", a, b)
    if gap and not gap.padded and not gap.valid:
        if not gap.exact and name not in (("lt", "ge") if b.span and not b.span.exact else ("gt", "le")):
            return UNKNOWN
        samples = (gap.low, gap.high, min(max(0, gap.low), gap.high))
        answers = {_FUNCTIONS[name](sample, 0) for sample in samples}
        if len(answers) == 1:
            return constant(answers.pop())
        return UNKNOWN if in_padding else Cell("index", sign=1)
    if gap and gap.exact and gap[:2] in ((1, -2), (-1, 2)):  # a mask for right padding, on an axis padded on the left
        return Cell("index", leaks=narrowed(a.leaks | b.leaks), sign=1)
    if {a.state, b.state} & {"index", "unknown"} or a.is_huge or b.is_huge or "data" not in (a.state, b.state):
        return UNKNOWN
    # A factor or an offset on both sides, or a factor beside 0, changes no comparison.
    leaks = (leak for leak in _surviving("sub", a, b) if leak in narrowed([leak]) or leak.cause == "fill")
    if 0 in (a.value, b.value) or any(_cancels("mul", x, y) for x in a.leaks for y in b.leaks):
        leaks = (leak for leak in a.leaks | b.leaks if not leak.factor)
    return Cell("data", leaks=narrowed(leaks), sign=1)


def chosen(test: Cell, a: Cell, b: Cell, in_padding: bool) -> Cell:
    """The cell of `where(test, a, b)`."""
    a, b = (UNKNOWN if in_padding and each.stretched and each.value is None else each for each in (a, b))
    if test.value is not None:
        return a if test.value else b
    if a.value is not None and a.value == b.value:
        return a
    if test.is_unknown or (in_padding and (test.state == "index" or a.is_huge or b.is_huge)):
        return UNKNOWN
    # The padded length serves as a position that is out of range.
    either = mixed(*(each.with_leaks(()) if each.span else each for each in (a, b)))
    if a.value is not None and b.value is not None:
        either = Cell(test.state)
    return either if either.state == "unknown" else either.varied(either.leaks | narrowed(test.leaks), either.sign)
