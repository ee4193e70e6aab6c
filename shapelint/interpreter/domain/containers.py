"""The mutable values that hold others: lists, sets, iterators and dicts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

from shapelint.interpreter.domain.axes import Dim
from shapelint.interpreter.domain.heap import Store
from shapelint.interpreter.domain.values import Value


class Many:
    """Items that are not tracked one by one: what they all have in common, and how many they are.

    `samples` are some of them, each worth a pass of a loop for what it may report, such as a short last batch.
    """

    __slots__ = ("element", "length", "samples")

    def __init__(self, element: Value, length: Dim | None = None, samples: tuple[Value, ...] = ()) -> None:
        self.element = element
        self.samples = samples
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
    """A `collections.deque`, with its greatest length."""

    __slots__ = ("limit",)

    def __init__(self, limit: Dim | None) -> None:
        super().__init__((), "deque")
        self.limit = limit


class Entries:
    """The contents of a dict at one moment. An open one may have other keys too."""

    __slots__ = ("known", "open")

    def __init__(self, known: dict[Any, Value], open: bool = False) -> None:
        self.known = known
        self.open = open


class Dict(Container):
    """A dict, with the entries whose keys are known."""

    __slots__ = ()

    def __init__(self, known: dict[Any, Value], open: bool = False) -> None:
        super().__init__({"entries": Entries(known, open)})

    @property
    def entries(self) -> Entries:
        return self.slots["entries"]  # type: ignore[no-any-return]

    def held(self) -> Iterable[Value]:
        return self.entries.known.values()


class DefaultDict(Dict):
    """A `collections.defaultdict`."""

    __slots__ = ("factory",)

    def __init__(self, factory: Value) -> None:
        super().__init__({})
        self.factory = factory


class OrderedDict(Dict):
    """JAX sorts the keys of a dict, but not of this."""

    __slots__ = ()


class AttributeDict(Dict):
    """A library's mapping, whose entries may be read as attributes. Its own methods are the models `<cls>.<method>`."""

    __slots__ = ("cls",)

    def __init__(self, cls: str, known: dict[Any, Value], open: bool = False) -> None:
        super().__init__(known, open)
        self.cls = cls
