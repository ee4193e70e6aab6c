"""What an expression can evaluate to.

A known int, float, str, bool, None, Ellipsis or tuple stands for itself, and a symbolic int is a `Dim`.
The rest are here and, where they hold code, in `objects`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

from shapelint.dims import Kind, Relation
from shapelint.interpreter.axes import Axes, Dim, Shape, Variadic, fresh, show, variadic_at
from shapelint.interpreter.heap import Store

if TYPE_CHECKING:
    from shapelint.interpreter.contract import Note, Site

Value: TypeAlias = object


class Unsure(Exception):
    """Raised by a model that does not know enough. The call's result is unknown."""


class Unknown:
    """A value that we know nothing about yet. What the code goes on to ask of it is tied to this object."""

    __slots__ = ("_integer", "is_array", "may_be", "name", "reason", "seen_as_array", "traced")

    def __init__(self, reason: str, name: str | None = None, traced: bool = False) -> None:
        self.reason = reason
        self.name = name
        self.traced = traced  # a traced array, or a pytree of them
        self.is_array = traced  # as its use has shown; what a library converts may be a list
        self.may_be: tuple[Value, ...] = ()  # objects that it may be or hold, which change if it is changed
        self.seen_as_array: Array | None = None
        self._integer: Dim | None = None

    @classmethod
    def among(cls, reason: str, candidates: Iterable[Value]) -> Unknown:
        unknown = Unknown(reason)
        unknown.may_be = tuple(each for each in candidates if not isinstance(each, _INERT))
        return unknown

    def part(self, traced: bool = False) -> Unknown:
        """An attribute or an item of it."""
        unknown = Unknown(self.reason, traced=traced)
        unknown.may_be = self.may_be
        return unknown

    @property
    def as_array(self) -> Array:
        """What it is if it is an array."""
        if self.seen_as_array is None:
            self.seen_as_array = Array((Variadic(owner=self.name),), traced=self.traced, reason=self.reason)
        return self.seen_as_array

    @property
    def as_integer(self) -> Dim:
        """What it is if it is an int."""
        if self._integer is None:
            self._integer = fresh(Kind.INFERRED, self.name, minimum=None)
        return self._integer

    def forget(self) -> None:
        self.seen_as_array = None


class Derived(Unknown):
    """The result of integer arithmetic on an unknown value: an array or a number, but no tuple."""

    __slots__ = ()

    def __init__(self, reason: str, integer: Dim) -> None:
        super().__init__(reason)
        self._integer = integer


class Scalar:
    """A float, complex or str whose value is not known. A "number" is an int or a float."""

    __slots__ = ("from_data", "kind", "source")

    def __init__(self, kind: Literal["number", "float", "complex", "str"], from_data: bool = False) -> None:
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


class Test:
    """A bool that may be either, with what follows from each. None stands for a relation that was not understood.

    It is `free` when nothing that we lost track of can decide it, as with a test of data or of a loop counter.
    """

    __slots__ = ("free", "if_false", "if_true")

    def __init__(
        self, if_true: tuple[Relation | None, ...] = (), if_false: tuple[Relation | None, ...] = (), free: bool = False
    ) -> None:
        self.if_true = if_true
        self.if_false = if_false
        self.free = free


class Contents:
    """What is known of the integers in an array: their exact range, and all of them if they are few.

    Views share one object, so that a write through any of them makes all of them forget.
    """

    __slots__ = ("high", "items", "low")

    def __init__(self, items: Shape | None = None, low: Dim | None = None, high: Dim | None = None) -> None:
        self.items = items  # in row-major order
        self.low = low
        self.high = high

    def forget(self) -> None:
        self.items = self.low = self.high = None


DType: TypeAlias = Literal["bool", "int", "float", "complex", "key", "other"]


class Array:
    """An array. It never changes, except to forget what an in-place operation may have made untrue."""

    __slots__ = (
        "alias_of",
        "axes",
        "contents",
        "is_blank",
        "kind",
        "library",
        "optional",
        "origin",
        "padding",
        "reason",
        "settled_by",
        "suspect",
        "traced",
    )

    def __init__(
        self,
        axes: Axes,
        kind: DType | None = None,
        library: str | None = None,
        traced: bool = False,
        contents: Contents | None = None,
        reason: str | None = None,
    ) -> None:
        self.axes = axes
        self.is_blank = len(axes) == 1 and isinstance(axes[0], Variadic) and not axes[0].name  # nothing is known
        self.kind = kind
        self.library = library
        self.traced = traced
        self.contents = contents
        self.reason = reason  # why the rank is unknown
        self.alias_of: Array | None = None  # the same object, as it is stored
        self.settled_by: object = None  # facts that are known to make its axes no simpler
        self.optional = False  # declared as possibly None
        self.origin: Note | None = None  # where it got its shape
        self.suspect: Site | None = None  # the warned-of operation that it descends from
        self.padding: Any = None  # the rules' record of what padded positions hold

    @classmethod
    def of_unknown_shape(cls, reason: str | None = None, kind: DType | None = None) -> Self:
        return cls((Variadic(),), kind, reason=reason)

    @property
    def has_rank(self) -> bool:
        return variadic_at(self.axes) is None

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
        twin.suspect, twin.padding = self.suspect, self.padding
        return twin

    def forget_shape(self) -> None:
        """It is reshaped in place, which every name for it sees."""
        self.forget_contents()
        self.axes, self.is_blank, self.reason = (Variadic(),), True, "reshaped in place"
        if self.alias_of:
            self.alias_of.forget_shape()

    def forget_contents(self) -> None:
        if self.contents:
            self.contents.forget()

    def __repr__(self) -> str:
        return show(self.axes)


class OpenShape:
    """The `.shape` of an array whose rank is not known."""

    __slots__ = ("axes",)

    def __init__(self, axes: Axes) -> None:
        self.axes = axes


def shape_value(axes: Axes) -> Value:
    """A shape as the program sees it."""
    sizes = tuple(axis.value for axis in axes if isinstance(axis, Dim))
    return sizes if len(sizes) == len(axes) else OpenShape(axes)


class Slice:
    __slots__ = ("start", "step", "stop")

    def __init__(self, start: Value = None, stop: Value = None, step: Value = None) -> None:
        self.start = start
        self.stop = stop
        self.step = step


class Range:
    __slots__ = ("start", "step", "stop")

    def __init__(self, start: Dim, stop: Dim, step: Dim) -> None:
        self.start = start
        self.stop = stop
        self.step = step


class Spread:
    """`*value` in a call, where the number of items is not known."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value


MORE_KEYWORDS = "**"  # the key that marks keyword arguments as not all known


class Many:
    """Items that are not tracked one by one: what they all have in common, and how many they are."""

    __slots__ = ("element", "length")

    def __init__(self, element: Value, length: Dim | None = None) -> None:
        self.element = element
        self.length = length or Dim(None)


Items: TypeAlias = tuple[Value, ...] | Many

MAX_ITEMS = 256  # a sequence that is built up past this length is summarised


class Container(Store):
    """A mutable object. One with `sources` is a summary that stands for any of them, so a write to it is a maybe."""

    __slots__ = ("sources", "summaries")

    def __init__(self, slots: dict[str, Any]) -> None:
        super().__init__(slots)
        self.sources: tuple[Container, ...] = ()
        self.summaries: list[Container] = []  # those that have this among their sources

    def held(self) -> Iterable[Value]:
        """The values in it."""
        return self.slots.values()


class List(Container):
    """A list; or a set, an iterator, or a tuple of unknown length."""

    __slots__ = ("kind",)

    def __init__(self, items: Items, kind: str = "list") -> None:
        super().__init__({"items": items})
        self.kind = kind

    @property
    def items(self) -> Items:
        return self.slots["items"]  # type: ignore[no-any-return]

    def held(self) -> Iterable[Value]:
        return (self.items.element,) if isinstance(self.items, Many) else self.items


class Deque(List):
    __slots__ = ("limit",)

    def __init__(self, limit: Dim | None) -> None:
        super().__init__((), "deque")
        self.limit = limit


class Entries:
    """The contents of a dict at one moment. An open one may have other keys too."""

    __slots__ = ("known", "open")

    def __init__(self, known: dict[Value, Value], open: bool = False) -> None:
        self.known = known
        self.open = open


class Dict(Container):
    __slots__ = ()

    def __init__(self, known: dict[Value, Value], open: bool = False) -> None:
        super().__init__({"entries": Entries(known, open)})

    @property
    def entries(self) -> Entries:
        return self.slots["entries"]  # type: ignore[no-any-return]

    def held(self) -> Iterable[Value]:
        return self.entries.known.values()


class DefaultDict(Dict):
    __slots__ = ("factory",)

    def __init__(self, factory: Value) -> None:
        super().__init__({})
        self.factory = factory


class OrderedDict(Dict):
    """JAX sorts the keys of a dict, but not of this."""

    __slots__ = ()


_INERT = (int, float, str, type(None), Dim, Scalar, Test, Array)


def as_dim(value: Value) -> Dim | None:
    """The integer that a value surely is."""
    if isinstance(value, Dim):
        return value
    if isinstance(value, int):
        return Dim(int(value))
    if isinstance(value, Array) and not value.axes and value.kind == "int" and not value.traced:
        return value.contents.items[0] if value.contents and value.contents.items else Dim(None)
    return None
