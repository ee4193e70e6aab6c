"""The values that hold code: scopes, functions, classes, instances and modules."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from shapelint.interpreter.contract import Unit
from shapelint.interpreter.domain.axes import Sizes
from shapelint.interpreter.domain.containers import Container, Dict, Entries
from shapelint.interpreter.domain.heap import SHARED, UNBOUND, Entity, Forgetful, Store, now
from shapelint.interpreter.domain.values import Value
from shapelint.syntax import ir
from shapelint.syntax.outside import Reliance

if TYPE_CHECKING:
    from shapelint.interpreter.state.findings import Memo
    from shapelint.interpreter.state.machine import Invocation

NO_NAMES = ir.Names({}, set(), {})


class Scope(Store):
    """The variables of a module, a call, a class body or a comprehension."""

    __slots__ = ("kind", "memos", "module", "names", "parent", "unit")
    slots: dict[str, Value]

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
        self.memos: dict[object, Memo] = {}  # a lazy module's globals by name, and annotations by node

    def clear_caches(self) -> None:
        self.memos = {}

    @classmethod
    def shared(cls, unit: Unit) -> Scope:
        """A module as other code sees it. Its slots hold only what the current path has assigned."""
        scope = cls("lazy module", unit, unit.tree.names)
        scope.born = SHARED
        return scope


class Function(Entity):
    """A function of the project, with the scope that it closes over."""

    __slots__ = ("defaults", "node", "owner", "scope")

    def __init__(self, node: ir.FunctionDef, scope: Scope, defaults: dict[str, Value]) -> None:
        self.born = now()
        self.node = node
        self.scope = scope
        self.defaults = defaults
        self.owner: Class | None = None  # the class whose body defines it

    @property
    def reliance(self) -> Reliance:
        """How the project index knows it."""
        name = f"{self.owner.name}.{self.node.name}" if self.owner else self.node.name
        return Reliance("function", self.scope.unit.path, name.removesuffix(".__init__").removesuffix(".__call__"))


class Native(Entity):
    """A callable that is modelled, not interpreted.

    `wraps` is the function that a transform was applied to. With `keeps_signature`, calling this takes and gives the
    same shapes as calling that, so an entry point is run through it.
    """

    __slots__ = ("is_property", "keeps_signature", "run", "takes_spread", "wraps")
    can_be_summarised = False  # `run` may close over anything

    def __init__(
        self,
        run: Callable[[Invocation], Value],
        *,
        wraps: Value = None,
        keeps_signature: bool = False,
        is_property: bool = False,
        takes_spread: bool = False,
    ) -> None:
        self.born = now()
        self.run = run
        self.wraps = wraps
        self.keeps_signature = keeps_signature
        self.is_property = is_property
        self.takes_spread = takes_spread  # it copes with `*args` and `**kwargs` of unknown extent


class Partial(Entity):
    """`functools.partial`, and also a bound method."""

    __slots__ = ("args", "function", "kwargs")

    def __init__(self, function: Value, args: tuple[Value, ...], kwargs: dict[str, Value] | None = None) -> None:
        self.born = now()
        self.function = function
        self.args = args
        self.kwargs = kwargs or {}


class Descriptor(Entity):
    """A `property`, `cached_property`, `staticmethod` or `classmethod`."""

    __slots__ = ("function", "kind", "setter")

    def __init__(self, kind: str, function: Value, setter: Value = None) -> None:
        self.born = now()
        self.kind = kind
        self.function = function
        self.setter = setter


class External:
    """Something outside the project, by its dotted name."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, External) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class Field(Entity):
    """A field of a record class."""

    __slots__ = (
        "annotation",
        "converts",
        "default",
        "factory",
        "factory_takes_self",
        "in_init",
        "keyword_only",
        "scope",
        "static",
    )

    cls: ClassVar[str | None] = None  # of a library's own kind of field, whose members are the models `<cls>.<member>`

    def __init__(self, default: Value, factory: Value = None, *, in_init: bool = True, static: bool = False) -> None:
        self.born = now()
        self.default = default
        self.factory = factory
        self.factory_takes_self = False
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

    __slots__ = (
        "fields",
        "frozen",
        "members",
        "mro",
        "name",
        "node",
        "opaque",
        "pytree",
        "record",
        "scope",
        "volatile",
    )
    slots: dict[str, Value]

    def __init__(
        self,
        name: str,
        *,
        record: Literal["dataclass", "namedtuple"] | None = None,
        frozen: bool = False,
        pytree: bool = False,
        volatile: bool = False,
    ) -> None:
        super().__init__({})
        self.name = name
        self.record = record
        self.frozen = frozen
        self.pytree = pytree  # JAX takes its instances apart field by field
        self.volatile = volatile  # a library's methods change its instances, which no assignment in the project shows
        self.opaque = False
        self.mro: tuple[Class, ...] = (self,)
        self.fields: dict[str, Field] = {}
        self.members: list[Definition] = []  # what its body defines
        self.node: ir.ClassDef | None = None
        self.scope: Scope | None = None


class _State(Forgetful):
    """What a path can change of an instance beside its attributes."""

    __slots__ = ("symbolic",)

    def __init__(self, symbolic: bool) -> None:
        self.born = now()
        self.symbolic = symbolic

    def vaguest(self, attribute: str) -> bool:
        return True


class Instance(Container):
    """A symbolic instance stands for any instance of its class, or of a subclass, at any time of its life."""

    __slots__ = ("cls", "sizes", "state")
    slots: dict[str, Value]

    def __init__(self, cls: Class, attributes: dict[str, Value] | None = None, *, symbolic: bool = False) -> None:
        super().__init__(attributes or {})
        self.cls = cls
        self.state = _State(symbolic)
        self.sizes: Sizes = {}  # the names in its fields' annotations

    @property
    def symbolic(self) -> bool:
        return self.state.symbolic


class Attributes(Dict):
    """The `__dict__` of an instance, which shows its attributes as they are now."""

    __slots__ = ("instance",)

    def __init__(self, instance: Instance) -> None:
        super().__init__({}, open=True)
        self.instance = instance
        self.sources = (instance,)

    @property
    def entries(self) -> Entries:
        instance = self.instance
        known = {name: value for name, value in instance.slots.items() if name[:1] != "<" and value is not UNBOUND}
        may_have_more = instance.symbolic or instance.is_shared or instance.sources or len(known) < len(instance.slots)
        return Entries(known, bool(may_have_more))


class Super(Entity):
    """What `super()` gives: the members of a receiver that come after one class."""

    __slots__ = ("after", "receiver")

    def __init__(self, after: Class, receiver: Value) -> None:
        self.born = now()
        self.after = after
        self.receiver = receiver


class Definition(NamedTuple):
    """A function or a class, and what its decorators made of it."""

    defined: Function | Class
    decorated: Value
    decorators: tuple[Value, ...] = ()
