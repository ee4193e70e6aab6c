"""The values that hold code: scopes, functions, classes, instances and modules."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from shapelint.interpreter.axes import Axes, Dim
from shapelint.interpreter.contract import Unit
from shapelint.interpreter.heap import Store
from shapelint.interpreter.values import Container, Value
from shapelint.syntax import ir

if TYPE_CHECKING:
    from shapelint.interpreter.machine import Invocation

NO_NAMES = ir.Names({}, set(), {})


class Scope(Store):
    __slots__ = ("kind", "module", "names", "parent", "unit")

    def __init__(
        self,
        kind: Literal["module", "lazy module", "class", "function", "comprehension"],
        unit: Unit,
        names: ir.Names,
        parent: Scope | None = None,
    ) -> None:
        super().__init__({})
        self.kind = kind
        self.unit = unit
        self.names = names
        self.parent = parent
        self.module: Scope = parent.module if parent else self


class Function:
    __slots__ = ("defaults", "node", "owner", "scope")

    def __init__(self, node: ir.FunctionDef, scope: Scope, defaults: dict[str, Value]) -> None:
        self.node = node
        self.scope = scope
        self.defaults = defaults
        self.owner: Class | None = None  # the class whose body defines it


class Native:
    """A callable that is modelled, not interpreted.

    `wraps` is the function that a transform was applied to. With `keeps_signature`, calling this takes and gives the
    same shapes as calling that, so an entry point is run through it.
    """

    __slots__ = ("is_property", "keeps_signature", "run", "takes_spread", "wraps")

    def __init__(
        self,
        run: Callable[[Invocation], Value],
        *,
        wraps: Value = None,
        keeps_signature: bool = False,
        is_property: bool = False,
        takes_spread: bool = False,
    ) -> None:
        self.run = run
        self.wraps = wraps
        self.keeps_signature = keeps_signature
        self.is_property = is_property
        self.takes_spread = takes_spread  # it copes with `*args` and `**kwargs` of unknown extent


class Partial:
    """`functools.partial`, and also a bound method."""

    __slots__ = ("args", "function", "kwargs")

    def __init__(self, function: Value, args: tuple[Value, ...], kwargs: dict[str, Value] | None = None) -> None:
        self.function = function
        self.args = args
        self.kwargs = kwargs or {}


class Descriptor:
    __slots__ = ("function", "kind")

    def __init__(self, kind: str, function: Value) -> None:
        self.kind = kind
        self.function = function


class External:
    """Something outside the project, by its dotted name."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, External) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class Field:
    """A field of a record class."""

    __slots__ = ("annotation", "converts", "default", "factory", "in_init", "keyword_only", "scope", "static")

    def __init__(self, default: Value, factory: Value = None, *, in_init: bool = True, static: bool = False) -> None:
        self.default = default
        self.factory = factory
        self.in_init = in_init
        self.static = static  # not a leaf of the pytree
        self.keyword_only = False
        self.converts = False  # what is stored is not what was passed
        self.annotation: ir.Expr | None = None
        self.scope: Scope | None = None


class Class(Store):
    """A class of the project, or with no `node`, of a library: then its members are the models `<name>.<member>`.

    A record gets its constructor from its annotated fields. An opaque class has a base that we do not know.
    """

    __slots__ = ("fields", "frozen", "members", "mro", "name", "node", "opaque", "pytree", "record", "scope")

    def __init__(
        self,
        name: str,
        *,
        record: Literal["dataclass", "namedtuple"] | None = None,
        frozen: bool = False,
        pytree: bool = False,
    ) -> None:
        super().__init__({})
        self.name = name
        self.record = record
        self.frozen = frozen
        self.pytree = pytree  # JAX takes its instances apart field by field
        self.opaque = False
        self.mro: tuple[Class, ...] = (self,)
        self.fields: dict[str, Field] = {}
        self.members: list[tuple[Function | Class, Value]] = []  # what its body defines, each also as decorated
        self.node: ir.ClassDef | None = None
        self.scope: Scope | None = None


class Instance(Container):
    """A symbolic instance stands for any instance of its class, or of a subclass, at any time of its life."""

    __slots__ = ("cls", "sizes", "symbolic")

    def __init__(self, cls: Class, attributes: dict[str, Value] | None = None, *, symbolic: bool = False) -> None:
        super().__init__(attributes or {})
        self.cls = cls
        self.symbolic = symbolic
        self.sizes: dict[str, Dim | Axes] = {}  # the names in its fields' annotations


class Super:
    __slots__ = ("after", "receiver")

    def __init__(self, after: Class, receiver: Value) -> None:
        self.after = after
        self.receiver = receiver
