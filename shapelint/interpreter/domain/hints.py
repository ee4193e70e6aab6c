"""What annotations evaluate to. Those of array libraries come from the rules, as ArrayType."""

from __future__ import annotations

from collections.abc import Sequence

from shapelint.interpreter.domain.containers import List
from shapelint.interpreter.domain.objects import Class, External
from shapelint.interpreter.domain.reasons import Cause, Reason, untracked
from shapelint.interpreter.domain.values import DType, Unknown, Value
from shapelint.specs.jaxtyping import AxisSpec


class ArrayType:
    """An array with a declared shape, or with None for `axes`, of any shape."""

    __slots__ = ("axes", "kind", "library")

    def __init__(
        self, axes: tuple[AxisSpec, ...] | None, kind: DType | None = None, library: str | None = None
    ) -> None:
        self.axes = axes
        self.kind = kind
        self.library = library


class UnionType:
    __slots__ = ("options",)

    def __init__(self, options: tuple[Value, ...]) -> None:
        self.options = options


class TupleType:
    __slots__ = ("items",)

    def __init__(self, items: tuple[Value, ...]) -> None:
        self.items = items


_TYPES = (ArrayType, UnionType, TupleType, Class, External)


def union_of(options: Sequence[Value]) -> UnionType | None:
    """`a | b`, if any of the operands is a type."""
    if not any(isinstance(option, _TYPES) for option in options):
        return None
    return UnionType(tuple(o for each in options for o in (each.options if isinstance(each, UnionType) else (each,))))


def parameterize(generic: External, key: Value) -> Value:
    """`Optional[...]`, `tuple[...]` and the like. Other subscripts of outside names are unknown."""
    package, _, name = generic.name.rpartition(".")
    items = key if isinstance(key, tuple) else (key,)
    if package in ("typing", "typing_extensions", "builtins", "beartype.typing"):
        if name in ("tuple", "Tuple"):
            # With `*Ts` among them, the items are a List of unknown length.
            return TupleType((Ellipsis,) if isinstance(key, List) else items)
        if name in ("Optional", "Union"):
            return union_of((*items, None) if name == "Optional" else items) or Unknown(untracked("an unknown type"))
        if name in ("Annotated", "Final") and items:
            return items[0]
        if name in ("Generic", "Protocol"):
            return generic
        if name == "Unpack":
            return Ellipsis
        if name == "Literal" and isinstance(key, (int, str)) and not isinstance(key, bool):
            return key
    return Unknown(Reason(Cause.NO_MODEL, f"{generic.name}[...]"))


def without_none(declared: Value) -> tuple[Value, bool]:
    """The one type that a union allows beside None, and whether it allows None."""
    if not isinstance(declared, UnionType):
        return declared, False
    options = [option for option in declared.options if option is not None]
    optional = len(options) < len(declared.options)
    arrays = [option for option in options if isinstance(option, ArrayType)]
    if len(options) > 1 and len(arrays) == len(options) and len({array.axes for array in arrays}) == 1:
        kinds = {array.kind for array in arrays}
        return ArrayType(arrays[0].axes, kinds.pop() if len(kinds) == 1 else None), optional
    return options[0] if len(options) == 1 else None, optional


def declares_shape(declared: Value) -> bool:
    declared, _ = without_none(declared)
    if isinstance(declared, TupleType):
        return Ellipsis not in declared.items and any(map(declares_shape, declared.items))
    return isinstance(declared, ArrayType) and declared.axes is not None
