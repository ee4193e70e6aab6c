"""NumPy calls that cannot take what a transform hands them: a traced array, or a symbolic size."""

from __future__ import annotations

from collections.abc import Iterator

from shapelint.interpreter import sequences, staging
from shapelint.interpreter.objects import External, Native

from ..modeling import Array, Op, Unknown, Value
from ..modeling.dispatch import Model

WATCH = "watch"  # in `Machine.context`: a function that sees each library call before its model does

# These read only an array's shape or type, or leave the work to its own methods.
_TAKE_TRACERS = (
    "all amax amin any argmax argmin argsort around array_equal array_equiv array_split can_cast"
    " common_type cumprod cumsum diag_indices_from dsplit dtype finfo flip hsplit iinfo imag"
    " iscomplexobj isreal isrealobj isscalar issubdtype iterable max mean min moveaxis ndim permute_dims prod"
    " promote_types real repeat reshape result_type rollaxis round searchsorted shape size split squeeze std sum"
    " swapaxes transpose tril_indices_from triu_indices_from unstack var vsplit"
)
# NumPy keeps a symbolic size as an object, which it can add and multiply. These need more of it than that.
_NEED_NUMBERS = (
    "abs absolute arange arctan bartlett blackman broadcast_shapes cbrt ceil cos diag_indices exp exp2 fft.fftfreq"
    " fft.rfftfreq float32 float64 floor gcd geomspace hamming hanning identity indices int32 int64 lcm linspace log"
    " log10 log1p log2 logspace random.permutation random.rand random.randn sin sqrt tanh tri tril_indices"
    " triu_indices"
)
TAKE_TRACERS, NEED_NUMBERS = frozenset(_TAKE_TRACERS.split()), frozenset(_NEED_NUMBERS.split())
_READ_TYPES = ("result_type", "can_cast", "common_type", "array_equal", "array_equiv")  # of any argument
_SIZE_ANNOTATIONS = ("Dim", "Axes", "Shape")


def watch(op: Op) -> None:
    package, _, name = op.name.partition(".")
    if package != "numpy" or name == "vectorize":
        return
    arguments = {**{str(position): value for position, value in enumerate(op.args)}, **op.kwargs}
    if name in TAKE_TRACERS and (not op.args or _may_be_jax(op.args[0]) or name in _READ_TYPES):
        return
    for key, argument in arguments.items():
        for value in _numbers_in(argument) if key not in ("dtype", "like") else ():
            if isinstance(value, Array | Unknown) and value.traced:
                op.operands = [value] if isinstance(value, Array) else []
                message = f"NumPy's {name} needs the values of an array, but this one is traced"
                op.fail("dynamic-shape", message, help="use jax.numpy")
            if staging.symbolic_size(op.m, value) and _needs_number(op, name, key, value):
                op.require_concrete(value, "use jax.numpy, which takes symbolic sizes")


def _may_be_jax(value: Value) -> bool:
    return isinstance(value, Unknown) or (isinstance(value, Array) and value.library != "numpy")


def _numbers_in(value: Value, depth: int = 2) -> Iterator[Value]:
    items = sequences.known_items(value) if depth else None
    if items is None:
        yield value
    for item in items or ():
        yield from _numbers_in(item, depth - 1)


def _needs_number(op: Op, name: str, key: str, value: Value) -> bool:
    """Whether NumPy has to read an argument: to compute with it, to convert it, or as the size of an array."""
    if name in NEED_NUMBERS or (isinstance(value, staging.Scaled) and name not in TAKE_TRACERS):
        return True
    if name in ("array", "asarray"):
        dtype = op.kwargs.get("dtype", op.args[1] if len(op.args) > 1 else None)
        return isinstance(dtype, External) and "object" not in dtype.name
    native = op.m.library.lookup(op.name)
    if not (isinstance(native, Native) and isinstance(native.run, Model)):
        return False
    positional = native.run.signature.positional
    parameter = positional[int(key)] if key.isdigit() and int(key) < len(positional) else key
    is_offset = parameter in ("k", "offset", "shift")  # which NumPy may only add to an index
    return not is_offset and native.run.function.__annotations__.get(parameter, "").startswith(_SIZE_ANNOTATIONS)
