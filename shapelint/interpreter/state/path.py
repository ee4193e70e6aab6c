"""The path that is being run: what it has learned of sizes, how it came here, and the calls that are open."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from shapelint.dims import Facts, Symbol
from shapelint.interpreter.contract import Site
from shapelint.interpreter.domain.axes import Sizes
from shapelint.interpreter.domain.containers import List
from shapelint.interpreter.domain.heap import Mark, now
from shapelint.interpreter.domain.objects import Definition, Function, Scope
from shapelint.interpreter.domain.values import Array, Extension, Value
from shapelint.syntax import ir

if TYPE_CHECKING:
    from shapelint.interpreter.state.branching import Junction

T = TypeVar("T")


class PathEnded(Exception):
    """Nothing further runs on this path: it raised, or it jumped to a junction and waits there."""


class Guard(NamedTuple):
    """How the current path depends on tests that could not be decided."""

    depth: int = 0  # how many
    may_be_dead: bool = False  # one may be tied to something that we lost track of, so the path may never be taken
    may_tie_sizes: bool = False  # one may be tied to sizes in a way that the facts do not hold, as a flag may be
    has_unread_test: bool = False  # one is about sizes and was not understood, even if its other side raises

    def past_unread_test(self) -> Guard:
        return self._replace(may_tie_sizes=True, has_unread_test=True)


class Key(Generic[T]):
    """Names something of type T that holds for the extent of a call; see `Machine.within`."""

    __slots__ = ()


# The code goes on from a LinAlgError, which is raised for a matrix that is not square as for a singular one.
EXPECTS_NO_INVERSE: Key[bool] = Key()


class Setting(Extension):
    """A key with a value for it, which a library's context manager sets for the extent of its block."""

    __slots__ = ("key", "value")

    def __init__(self, key: Key[T], value: T) -> None:
        self.born = now()
        self.key: Key[Any] = key
        self.value = value


class Frame:
    """One open call, or the top level of a module."""

    __slots__ = (
        "call",
        "declared_return",
        "finals",
        "function",
        "invented",
        "loops",
        "measured",
        "measures",
        "open_marks",
        "pending",
        "returns",
        "scope",
        "sizes",
        "statement",
        "unit",
        "unroll_until",
        "yields",
    )

    def __init__(self, scope: Scope, function: Function | None = None, call: Site | None = None) -> None:
        self.scope = scope
        self.unit = scope.unit
        self.function = function
        self.call = call
        self.statement: ir.Node | None = None
        self.measured: tuple[Array, ...] = ()  # the arrays whose sizes that statement has read
        self.measures: dict[str, tuple[Array, ...]] = {}  # and those that each variable was worked out from
        self.open_marks: list[Mark] = []  # of the branches and loops that are being run
        self.loops: list[tuple[Junction, Junction]] = []  # where `break` and `continue` go
        self.unroll_until: int | None = None  # the fuel at which the innermost loop stops unrolling
        self.returns: Junction | None = None
        self.finals: list[list[ir.Stmt]] = []  # the `finally` blocks that a `return` must run
        self.pending = 0  # paths that have jumped ahead and wait to be merged
        self.yields: List | None = None
        self.sizes: Sizes = {}  # what the names in its annotations stand for
        self.declared_return: Value = None
        self.invented: frozenset[Symbol] = frozenset()  # the sizes that annotations gave to arguments with no shape


class Path:
    """All that a path holds beside the heap. It starts in a scope, with no call open."""

    __slots__ = (
        "context",
        "defined",
        "expecting_failure",
        "facts",
        "frame",
        "frames",
        "guard",
        "is_one_case",
        "muted",
        "unrolling",
    )

    def __init__(self, scope: Scope, facts: Facts | None = None, *, is_running: bool = False) -> None:
        """With `is_running`, the scope's own code is being run, so that what it calls is not an entry point."""
        self.facts = facts or Facts()
        self.guard = Guard()
        self.frame = Frame(scope)
        self.frames = [self.frame] if is_running else []
        self.context: dict[Key[Any], Any] = {}
        self.defined: list[Definition] = []  # by the entry point, or by the class body that is being run
        self.unrolling = 0
        self.is_one_case = False  # it runs a test on one of several sets of parameters, or for one subclass
        self.muted = False
        self.expecting_failure = False

    @property
    def is_silent(self) -> bool:
        """Whether what fails on it goes unreported."""
        return self.muted or self.expecting_failure or self.guard.may_be_dead

    @property
    def is_unheard(self) -> bool:
        """Whether it may not be taken, or may be meant to fail: then it is run only for the values that it leaves."""
        return self.expecting_failure or self.guard.may_be_dead

    @property
    def is_in_callee(self) -> bool:
        """Whether it has left the body of the entry point."""
        return len(self.frames) > 1

    @property
    def calls(self) -> list[Site]:
        """The calls that led here, outermost first."""
        return [frame.call for frame in self.frames if frame.call]

    def copy(self) -> Path:
        twin = object.__new__(Path)
        for name in Path.__slots__:
            setattr(twin, name, getattr(self, name))
        return twin
