"""What an expression can evaluate to.

A known int, float, str, bool, None, Ellipsis or tuple stands for itself, and a symbolic int is a `Dim`.
The rest are here, in `containers` and, where they hold code, in `objects`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias

from shapelint.dims import Kind, Relation
from shapelint.interpreter.contract import Note, Site, Unit
from shapelint.interpreter.domain.axes import Axes, Dim, Shape, Variadic, fresh, show, variadic_at
from shapelint.interpreter.domain.heap import Entity, Forgetful, Heap, Unbound, now
from shapelint.interpreter.domain.reasons import Cause, Reason

if TYPE_CHECKING:
    from types import EllipsisType

    from shapelint.interpreter.domain import containers, hints, objects

    Constant: TypeAlias = bool | int | float | str | EllipsisType | None
    Number: TypeAlias = "Dim | Scalar | Test"
    Collection: TypeAlias = "tuple[Value, ...] | containers.Container | OpenShape | Range | Slice | Spread"
    Code: TypeAlias = objects.Function | objects.Native | objects.Partial | objects.Descriptor | objects.External
    Type: TypeAlias = (
        objects.Class | objects.Field | objects.Super | hints.ArrayType | hints.UnionType | hints.TupleType
    )

Value: TypeAlias = "Unknown | Array | Constant | Number | Collection | Code | Type | Unit | Extension | Unbound"


class Unsure(Exception):
    """Raised by a model that does not know enough. The call's result is unknown."""


class Extension(Entity):
    """A value that only a library's models understand, such as a dtype."""

    __slots__ = ()

    cls: ClassVar[str | None] = None  # its members are the models `<cls>.<member>`


class Unknown(Forgetful):
    """A value that we know nothing about yet. What the code goes on to ask of it is tied to this object."""

    __slots__ = ("_integer", "is_array", "is_number", "may_be", "name", "reason", "seen_as_array", "traced")

    def __init__(self, reason: Reason, name: str | None = None, traced: bool = False) -> None:
        self.born = now()
        self.reason = reason
        self.name = name
        self.traced = traced  # a traced array, or a pytree of them
        self.is_array: bool | None = traced  # as its use has shown; what a library converts may be a list
        self.is_number: bool | None = False  # as its use for a size has shown
        self.may_be: tuple[Value, ...] = ()  # objects that it may be or hold, which change if it is changed
        self.seen_as_array: Array | None = None
        self._integer: Dim | None = None

    @classmethod
    def among(cls, reason: Reason, candidates: Iterable[Value]) -> Unknown:
        """One of some values. Those that belong to a module are left out: its own code says whether they change."""
        unknown = Unknown(reason)
        found = (each for value in candidates for each in (value.may_be if isinstance(value, Unknown) else (value,)))
        unknown.may_be = tuple({id(each): each for each in found if _may_change(each)}.values())
        return unknown

    @property
    def may_be_lookalike(self) -> bool:
        """Whether it may well be something, such as a data frame, that has a shape and is no array."""
        return self.reason.cause is Cause.LOOKALIKE

    @property
    def is_untouched(self) -> bool:
        """Whether it stands for no object in particular, and nothing has been asked of it."""
        return not (self.name or self.may_be or self.seen_as_array or self._integer)

    def part(self, traced: bool = False) -> Unknown:
        """An attribute or an item of it."""
        unknown = Unknown(self.reason, traced=traced)
        unknown.may_be = self.may_be
        return unknown

    @property
    def as_array(self) -> Array:
        """What it is if it is an array."""
        array = self.seen_as_array or Array((Variadic(owner=self.name),), traced=self.traced, reason=self.reason)
        if not self.is_shared:
            self.seen_as_array = array
        return array

    @property
    def as_integer(self) -> Dim:
        """What it is if it is an int."""
        integer = self._integer or fresh(Kind.INFERRED, self.name, minimum=None)
        if not self.is_shared:
            self._integer = integer
        return integer

    def learn_number(self, heap: Heap) -> None:
        if not (self.is_number or self.is_shared or self.traced):
            heap.write(self, "is_number", True)

    def forget(self, heap: Heap) -> None:
        """It has changed, so what its use has shown of its shape no longer holds."""
        if self.seen_as_array:
            heap.write(self, "seen_as_array", None)


class Derived(Unknown):
    """The result of integer arithmetic on an unknown value: an array or a number, but no tuple."""

    __slots__ = ("operand",)

    def __init__(self, operand: Unknown, integer: Dim) -> None:
        super().__init__(operand.reason)
        self.operand: Unknown = operand.operand if isinstance(operand, Derived) else operand
        self._integer = integer

    def learn_number(self, heap: Heap) -> None:
        super().learn_number(heap)
        self.operand.learn_number(heap)


class Scalar(Entity):
    """A float, complex or str whose value is not known. A "number" is an int or a float."""

    __slots__ = ("from_data", "kind", "source")

    def __init__(self, kind: Literal["number", "float", "complex", "str"], from_data: bool = False) -> None:
        self.born = now()
        self.kind = kind
        self.from_data = from_data  # read out of an array, so it says nothing about shapes
        self.source: Value = None  # the one size or array that it is worked out from

    def worked_out_from(self, *operands: Value) -> Self:
        varying = [each for each in operands if not isinstance(each, (int, float))]
        if len(varying) == 1:
            self.source = varying[0].source if isinstance(varying[0], Scalar) else varying[0]
        return self


class Imaginary(Scalar):
    """An imaginary literal, whose value counts the points in a slice such as `0:1:5j`."""

    __slots__ = ("value",)

    def __init__(self, value: float) -> None:
        super().__init__("complex")
        self.value = value


class Scaled(Scalar):
    """A float such as `n / 2`, made from a size that is symbolic at run time. Python cannot read it."""

    __slots__ = ("size",)

    def __init__(self, size: Dim) -> None:
        super().__init__("float")
        self.size = size


class Test(Entity):
    """A bool that may be either, with what follows from each. None stands for a relation that was not understood.

    It is `free` when nothing that we lost track of can decide it, as with a test of data or of a loop counter. It is
    `of_setup` when it asks which release is installed, so that one side is not meant for the release that we model.
    """

    __slots__ = ("free", "if_false", "if_true", "of_setup")

    def __init__(
        self,
        if_true: tuple[Relation | None, ...] = (),
        if_false: tuple[Relation | None, ...] = (),
        free: bool = False,
        of_setup: bool = False,
    ) -> None:
        self.born = now()
        self.if_true = if_true
        self.if_false = if_false
        self.free = free
        self.of_setup = of_setup


class Contents(Forgetful):
    """What is known of the integers in an array: their exact range, and all of them if they are few.

    Views share one object, or list those that they overlap, so that a write through any makes all of them forget.
    """

    __slots__ = ("known", "overlaps")

    def __init__(
        self, items: Shape | None = None, low: Dim | None = None, high: Dim | None = None, real: float | None = None
    ) -> None:
        self.born = now()
        self.known = (items, low, high, real) if items or low or high or real is not None else None
        self.overlaps: tuple[Contents, ...] = ()

    @classmethod
    def overlapping(cls, *arrays: Array) -> Contents | None:
        """Those of an array that may be a view of some others. Nothing is known of them."""
        others = [each for array in arrays if array.contents for each in (array.contents, *array.contents.overlaps)]
        contents = cls()
        contents.overlaps = tuple(dict.fromkeys(each for each in others if each.known))
        return contents if contents.overlaps else None

    @property
    def items(self) -> Shape | None:
        """In row-major order."""
        return self.known[0] if self.known else None

    @property
    def low(self) -> Dim | None:
        return self.known[1] if self.known else None

    @property
    def high(self) -> Dim | None:
        return self.known[2] if self.known else None

    @property
    def real(self) -> float | None:
        """The value of a float with no axes."""
        return self.known[3] if self.known else None

    def as_view_of(self, base: Array) -> Contents | None:
        """Link these with those of the array that they are part of, so that a write to either forgets both."""
        linked = Contents.overlapping(base)
        if linked is None or any(each.is_shared for each in linked.overlaps):
            return linked
        self.overlaps = linked.overlaps
        for each in self.overlaps:
            each.overlaps += (self,)
        return self


DType: TypeAlias = Literal["bool", "int", "float", "complex", "key", "other"]


class Array(Forgetful):
    """An array. It never changes, except to forget what an in-place operation may have made untrue."""

    __slots__ = (
        "alias_of",
        "axes",
        "contents",
        "is_blank",
        "is_typed",
        "kind",
        "library",
        "optional",
        "origin",
        "padding",
        "reason",
        "settled_by",
        "suspect",
        "traced",
        "trait",
    )

    def __init__(
        self,
        axes: Axes,
        kind: DType | None = None,
        library: str | None = None,
        traced: bool = False,
        contents: Contents | None = None,
        reason: Reason | None = None,
    ) -> None:
        self.born = now()
        self.axes = axes
        self.is_blank = len(axes) == 1 and isinstance(axes[0], Variadic) and not axes[0].name  # nothing is known
        self.kind = kind
        self.is_typed = False  # its dtype is surely its own, and not one that a Python number lent it
        self.library = library
        self.traced = traced
        self.contents = contents
        self.reason = reason  # why the rank is unknown
        self.alias_of: Array | None = None  # the same object, as it is stored
        self.settled_by: object = None  # facts that are known to make its axes no simpler
        self.optional = False  # declared as possibly None
        self.origin: Note | None = None  # where it got its shape
        self.suspect: Site | None = None  # the warned-of operation that it descends from
        self.trait: object = None  # what the rules remember of how its values were made
        self.padding: Any = None  # the rules' record of what padded positions hold

    @classmethod
    def of_unknown_shape(cls, reason: Reason | None = None, kind: DType | None = None) -> Self:
        return cls((Variadic(),), kind, reason=reason)

    @property
    def has_rank(self) -> bool:
        return variadic_at(self.axes) is None

    @property
    def is_empty(self) -> bool:
        """Whether an axis surely has size 0."""
        return any(isinstance(axis, Dim) and axis.size == 0 for axis in self.axes)

    @property
    def is_vague(self) -> bool:
        """Whether neither its rank nor any of its sizes is known."""
        if self.is_blank or self.has_rank:
            return self.is_blank
        return all(repr(axis) in ("...", "?") for axis in self.axes)

    @property
    def shape(self) -> Shape:
        """The axes of an array of known rank. Raises Unsure for any other."""
        if variadic_at(self.axes) is not None:
            raise Unsure
        return self.axes  # type: ignore[return-value]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def copy(self, axes: Axes | None = None) -> Array:
        twin = Array(self.axes if axes is None else axes, self.kind, self.library, self.traced, self.contents)
        twin.reason, twin.optional, twin.origin = self.reason, self.optional, self.origin
        twin.suspect, twin.trait, twin.padding, twin.is_typed = self.suspect, self.trait, self.padding, self.is_typed
        return twin

    @property
    def layout(self) -> Axes:
        """Its axes, as the heap changes them."""
        return self.axes

    @layout.setter
    def layout(self, axes: Axes) -> None:
        self.axes, self.is_blank, self.settled_by = axes, Array(axes).is_blank, None

    def clear_caches(self) -> None:
        self.settled_by = None

    def vaguest(self, attribute: str) -> object:
        return (Variadic(),) if attribute == "layout" else None

    def reshape_in_place(self, heap: Heap, axes: Axes | None = None) -> None:
        """Give it other axes, or ones that are not known, which every name for it sees."""
        self.forget_contents(heap)
        heap.write(self, "layout", (Variadic(),) if axes is None else axes)
        if self.alias_of:
            self.alias_of.reshape_in_place(heap, axes if axes is None else self.axes)

    def forget_contents(self, heap: Heap) -> None:
        """Something may have been written into it."""
        if self.trait:
            heap.write(self, "trait", None)
        near = (self.contents, *self.contents.overlaps) if self.contents else ()
        for contents in (*near, *(far for each in near[1:] for far in each.overlaps)):
            if contents.known:
                heap.write(contents, "known", None)

    def __repr__(self) -> str:
        return show(self.axes)


class OpenShape(Entity):
    """The `.shape` of an array whose rank is not known."""

    __slots__ = ("axes",)

    def __init__(self, axes: Axes) -> None:
        self.born = now()
        self.axes = axes


class ShapeTuple(tuple[Value, ...]):
    """A tuple that was read from `.shape`, so that misusing its length is a fault of rank."""

    array: Array

    @classmethod
    def of(cls, array: Array, sizes: tuple[Value, ...]) -> ShapeTuple:
        shape = cls(sizes)
        shape.array = array
        return shape


def shape_value(axes: Axes) -> Value:
    """A shape as the program sees it."""
    sizes = tuple(axis.value for axis in axes if isinstance(axis, Dim))
    return sizes if len(sizes) == len(axes) else OpenShape(axes)


class Slice(Entity):
    """`start:stop:step`."""

    __slots__ = ("start", "step", "stop")

    def __init__(self, start: Value = None, stop: Value = None, step: Value = None) -> None:
        self.born = now()
        self.start = start
        self.stop = stop
        self.step = step


class Range(Entity):
    """A `range`."""

    __slots__ = ("start", "step", "stop")

    def __init__(self, start: Dim, stop: Dim, step: Dim) -> None:
        self.born = now()
        self.start = start
        self.stop = stop
        self.step = step


class Spread(Entity):
    """`*value` in a call, where the number of items is not known."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.born = now()
        self.value = value


MORE_KEYWORDS = "**"  # the key that marks keyword arguments as not all known


def _may_change(value: Value) -> bool:
    """Whether it is, or may hold or call, something that a path can change."""
    if isinstance(value, tuple):
        return any(map(_may_change, value))
    return isinstance(value, Entity) and not value.is_shared and not isinstance(value, (Dim, Scalar, Test, Array))


def as_dim(value: Value) -> Dim | None:
    """The integer that a value surely is."""
    if isinstance(value, Dim):
        return value
    if isinstance(value, int):
        return Dim(int(value) if isinstance(value, bool) else value)
    if isinstance(value, Array) and not value.axes and value.kind == "int" and not value.traced:
        return value.contents.items[0] if value.contents and value.contents.items else Dim(None)
    return None


def known_number(value: Value) -> int | float | None:
    """The value of a number, or of an array with no axes, if it is known."""
    if isinstance(value, Array) and not value.axes and value.contents and not (value.traced or value.optional):
        if value.kind == "float":
            return value.contents.real
        size = value.contents.items[0].size if value.contents.items and value.kind in ("int", "bool") else None
        return size if isinstance(size, int) else None
    return value if isinstance(value, (int, float)) else None
