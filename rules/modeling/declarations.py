"""What the libraries that declare shapes in annotations have in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

from shapelint.interpreter.contract import Problem
from shapelint.interpreter.hints import ArrayType
from shapelint.interpreter.machine import Invocation
from shapelint.interpreter.objects import External, Native
from shapelint.interpreter.patterns import Pattern
from shapelint.interpreter.standard.registry import MODELS
from shapelint.interpreter.values import DType, Unknown, Unsure, Value
from shapelint.specs import jaxtyping
from shapelint.specs.errors import SpecError, SpecTooLarge

from .registry import constant

Subscripted: TypeAlias = Callable[[Invocation, Value], Value]

# Their tensors have methods and operators of the same names as an array's that do other things.
FOREIGN = frozenset({"torch", "tensorflow", "mlx", "keras", "paddle"})
CHECKER = Native(MODELS["functools.cache"].run)  # a decorator that only checks annotations

_KINDS: tuple[tuple[DType, str], ...] = (
    ("bool", r"bool[_8]?"),
    ("int", r"(u|s|signed|unsigned)?int(\d*|_|p|c|eger)|u?i\d+"),
    ("float", r"b?float(\d.*|_|ing|)|f\d+|half|single|double"),
    ("complex", r"complex(\d*|floating)"),
    ("key", "key"),
    ("other", r"object_?|void|str_?|bytes_?|string|unicode|structure"),
)


def generic(*names: Iterable[str]) -> Callable[[Subscripted], Subscripted]:
    """Register what `name[key]` declares. It is no operation on arrays, so it is not counted as one."""

    def register(function: Subscripted) -> Subscripted:
        native = Native(lambda call: function(call, call.args[0]))
        constant(native, (f"{name}.__getitem__" for group in names for name in group))
        return function

    return register


def kind_named(dtype: Value) -> DType | None:
    """The kind of a class of scalars or of arrays, such as `np.floating`, `UInt8` or `BoolArray`."""
    name = dtype.name if isinstance(dtype, External) else dtype if isinstance(dtype, str) else ""
    name = name.removesuffix(".__getitem__").rpartition(".")[2].removesuffix("Array").lower()
    return next((kind for kind, pattern in _KINDS if re.fullmatch(pattern, name)), None)


def imports_foreign(call: Invocation) -> bool:
    return any(module.partition(".")[0] in FOREIGN for module in call.m.frame.unit.tree.imports)


def declared(call: Invocation, parse: Callable[[str], Pattern], text: str) -> ArrayType | Unknown:
    """An array of the shape that a text gives, in a library that raises if it is malformed."""
    try:
        return ArrayType(parse(text))
    except SpecTooLarge:
        raise Unsure from None
    except SpecError as error:
        m, site = call.m, call.m.site(call.node)
        if m.expecting_failure:
            m.excused.add(site)
        elif site.unit is m.unit:  # it is wrong whoever asks for it, and annotations are evaluated in silence
            m.problems.append((Problem("invalid-annotation", "error", f"malformed shape {text!r}: {error}", site), 0))
        return Unknown("a malformed annotation")


def loose_axes(text: str) -> Pattern | None:
    """The axes in a dialect of jaxtyping's that also has `c?`, `+batch` and `a|b`; None if they cannot be read."""
    text = re.sub(r"(?<!\S)(\S+\?|\S*(\|[*+]|\*\w+\|)\S*)(?!\S)", "...", text)
    text = re.sub(r"(?<!\S)\+\S+", "... _", text)
    try:
        axes = jaxtyping.parse(text)
    except SpecError:
        return None
    # `(h w)` and `h * w` are one axis to a reader, and several to the grammar.
    pieces = [axis.expression for axis in axes if axis.expression]
    is_torn = any(piece.count("(") != piece.count(")") or not re.search(r"[\w)}]$", piece) for piece in pieces)
    return None if is_torn or "*" in text.split() else axes
