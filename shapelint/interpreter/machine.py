"""The state of one file's analysis, and the interface through which models reach it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import eq, ge, gt, le, lt, ne
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from shapelint.dims import Facts, Poly, Relation, relation
from shapelint.interpreter.axes import Axes, Dim
from shapelint.interpreter.contract import Importer, Note, Options, Problem, Site, Unit
from shapelint.interpreter.heap import Heap, Mark
from shapelint.interpreter.objects import Class, Function, Scope
from shapelint.interpreter.values import Array, List, Unknown, Value
from shapelint.syntax import ir

if TYPE_CHECKING:
    from shapelint.interpreter.paths import Junction


_ABOUT_RANK = ("rank-mismatch", "invalid-index", "invalid-axis")
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {"eq": eq, "ne": ne, "lt": lt, "le": le, "gt": gt, "ge": ge}


class Library(Protocol):
    """All that the rules know, by dotted name. The members of arrays are `array.<member>`."""

    def lookup(self, name: str) -> Value:
        """A Native, a Class or a constant; UNBOUND if the name has no model."""

    def covers(self, module: str) -> bool:
        """Whether a top-level package is modelled. Calls into one leave the caller's containers as they are."""

    def defines(self, name: str) -> bool:
        """Whether the name has a model, or is a namespace of names that do."""

    def implies_array(self, member: str, imports: frozenset[str]) -> bool:
        """Whether, in a module with these imports, an unknown value that has this member is an array."""


class Guard(NamedTuple):
    """How the current path depends on tests that could not be decided."""

    depth: int = 0  # how many
    doubtful: bool = False  # one may be tied to something that we lost track of, so the path may never be taken
    murky: bool = False  # one may be tied to sizes in a way that the facts do not hold, as a flag may be
    misread: bool = False  # one is about sizes and was not understood, which matters even if its other side raises

    def misreading(self) -> Guard:
        return self._replace(murky=True, misread=True)


class Budget(NamedTuple):
    steps: int
    patience: int  # how many steps after a shape was last seen a call that is given none is still followed
    largest: int  # and how many nodes its function may have


class Assigned(NamedTuple):
    """The values that one assignment has given a name."""

    name: str
    on_its_own: list[Value]  # where its function was the entry point
    in_calls: list[Value]


class Frame:
    __slots__ = (
        "call",
        "declared_return",
        "finals",
        "function",
        "loops",
        "open_marks",
        "pending",
        "returns",
        "scope",
        "sizes",
        "statement",
        "unit",
        "yields",
    )

    def __init__(self, scope: Scope, function: Function | None = None, call: Site | None = None) -> None:
        self.scope = scope
        self.unit = scope.unit
        self.function = function
        self.call = call
        self.statement: ir.Node | None = None
        self.open_marks: list[Mark] = []  # of the branches and loops that are being run
        self.loops: list[tuple[Junction, Junction]] = []  # where `break` and `continue` go
        self.returns: Junction | None = None
        self.finals: list[list[ir.Stmt]] = []  # the `finally` blocks that a `return` must run
        self.pending = 0  # paths that have jumped ahead and wait to be merged
        self.yields: List | None = None
        self.sizes: dict[str, Dim | Axes] = {}  # what the names in its annotations stand for
        self.declared_return: Value = None


class Invocation:
    """One call of a Native."""

    __slots__ = ("args", "kwargs", "m", "name", "node")

    def __init__(self, m: Machine, node: ir.Node, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> None:
        self.m = m
        self.node = node
        self.name = name
        self.args = args
        self.kwargs = kwargs


class Machine:
    __slots__ = (
        "bindings",
        "budget",
        "called",
        "context",
        "declared_types",
        "defined",
        "excused",
        "expecting_failure",
        "explained",
        "facts",
        "frame",
        "frames",
        "futile",
        "guard",
        "heap",
        "hints",
        "importer",
        "lazy_scopes",
        "library",
        "muted",
        "operations",
        "options",
        "overridden",
        "problems",
        "progress",
        "steps",
        "symbol_notes",
        "top_level_definitions",
        "unit",
        "unmodelled",
        "unrolling",
    )

    def __init__(self, unit: Unit, importer: Importer, library: Library, options: Options) -> None:
        self.unit = unit
        self.importer = importer
        self.library = library
        self.options = options

        # The current path.
        self.heap = Heap()
        self.facts = Facts()
        self.guard = Guard()
        self.frame = Frame(Scope("module", unit, unit.tree.names))
        self.frames = [self.frame]
        self.steps = 0  # what is left of the entry point's budget
        self.budget = Budget(0, 0, 0)
        self.progress = 0  # what was left when a shape was last seen
        self.unrolling = 0
        self.muted = 0
        self.expecting_failure = 0
        self.context: dict[str, object] = {}  # what the rules keep for the extent of a call; see `within`

        # What has been worked out once.
        self.lazy_scopes: dict[Unit, Scope] = {}
        self.hints: dict[tuple[Scope, int], Value] = {}  # by module scope and annotation
        self.overridden: dict[Unit, set[tuple[str, str]]] = {}
        self.symbol_notes: dict[object, object] = {}  # what the rules remember of a symbol, on every path
        self.defined: list[tuple[Function | Class, Value]] = []  # by the entry point, each with its decorated form
        self.top_level_definitions: dict[ir.Node, tuple[Function | Class, Value]] = {}
        self.declared_types: dict[tuple[ir.Node, Scope], dict[str, Value]] = {}
        self.futile: dict[tuple[object, ...], Value] = {}  # calls that led nowhere, with their result
        self.called: set[Site] = set()

        # What has been found.
        self.problems: list[tuple[Problem, int]] = []  # each with the depth of its guard
        self.excused: set[Site] = set()  # failures that the code expects, and warnings that an error took in
        self.explained: dict[Site, Site] = {}  # each of those warnings, with its error
        self.bindings: dict[int, Assigned] = {}
        self.operations: dict[int, bool] = {}
        self.unmodelled: dict[int, str] = {}

    def allow(self, budget: Budget) -> None:
        self.budget = budget
        self.steps = self.progress = budget.steps

    @property
    def is_silent(self) -> bool:
        """Whether what fails on the current path goes unreported."""
        return bool(self.muted or self.expecting_failure or self.guard.doubtful)

    def site(self, node: ir.Node) -> Site:
        return Site(self.frame.unit, node.id)

    def report(
        self,
        rule: str,
        message: str,
        node: ir.Node,
        *,
        severity: Literal["error", "warning"] = "error",
        label: str | None = None,
        help: str | None = None,
        counterexample: dict[str, int] | None = None,
        operands: Sequence[Array] = (),
    ) -> None:
        site = self.site(node)
        if self.expecting_failure and severity == "error":
            self.excused.add(site)
        if self.is_silent:
            return
        if rule in _ABOUT_RANK and operands and not operands[0].axes and operands[0].kind in (None, "other"):
            return  # what we take for a scalar may be a string, an object, or an array annotated as `float`
        notes: list[Note] = []
        for array in operands:
            if array.suspect:
                if severity == "warning" or self.explained.setdefault(array.suspect, site) != site:
                    return
                self.excused.add(array.suspect)
                notes.append(Note(array.suspect, "this broadcasts, probably by accident"))
            if array.origin and array.origin.site not in (site, array.suspect):
                remark = array.origin.message
                notes.append(Note(array.origin.site, f"{self.settle(array)}: {remark}" if remark else f"{array}"))
        calls = [frame.call for frame in self.frames if frame.call]
        problem = Problem(rule, severity, message, site, label, help, counterexample or None, calls=calls)
        problem.notes = list(dict.fromkeys(notes))
        self.problems.append((problem, self.guard.depth))
        if severity == "error" and len(self.frames) > 1:  # the rest of the callee would fail for the same cause
            self.guard = self.guard._replace(doubtful=True)

    def count_operation(self, node: ir.Node, checked: bool) -> None:
        if checked:
            self.progress = self.steps
        if self.frame.unit is self.unit and (checked or node.id not in self.operations):
            self.operations[node.id] = checked

    @contextmanager
    def within(self, key: str, value: object) -> Iterator[None]:
        """Set `context[key]` for the extent of a block, as a transform does while it calls its function."""
        outer = self.context
        self.context = {**outer, key: value}
        try:
            yield
        finally:
            self.context = outer

    @contextmanager
    def silence(self, *, failure_expected: bool = False) -> Iterator[None]:
        self.muted += not failure_expected
        self.expecting_failure += failure_expected
        try:
            yield
        finally:
            self.muted -= not failure_expected
            self.expecting_failure -= failure_expected

    # Sizes on the current path

    def relate(self, left: Dim | int, operator: str, right: Dim | int) -> Relation | None:
        a = left.size if isinstance(left, Dim) else left
        b = right.size if isinstance(right, Dim) else right
        try:
            return None if a is None or b is None else relation(a, operator, b)
        except ArithmeticError:
            return None

    def holds(self, left: Dim | int, operator: str, right: Dim | int) -> bool | None:
        """Compare two sizes with "eq", "ne", "lt", "le", "gt" or "ge": yes, no, or cannot tell."""
        a = left.size if isinstance(left, Dim) else left
        b = right.size if isinstance(right, Dim) else right
        if type(a) is int and type(b) is int:
            return _COMPARISONS[operator](a, b)
        claim = self.relate(left, operator, right)
        return None if claim is None else self.facts.holds(claim)

    def assume(self, left: Dim | int, operator: str, right: Dim | int) -> None:
        """Learn what must be so for the code to go on, unless it cannot be."""
        claim = self.relate(left, operator, right)
        if claim is not None and not self.expecting_failure:
            self.facts = self.facts.assume(claim) or self.facts

    def simplify(self, dim: Dim) -> Dim:
        if type(dim.size) is not Poly:
            return dim
        size = self.facts.simplify(dim.size)
        return dim if size is dim.size else Dim(size, dim.root, dim.note)

    def settle_axes(self, axes: Axes) -> Axes:
        settled = axes
        for position in range(len(axes) - 1, -1, -1):
            axis = axes[position]
            if isinstance(axis, Dim):
                if type(axis.size) is Poly and (simpler := self.simplify(axis)) is not axis:
                    settled = (*settled[:position], simpler, *settled[position + 1 :])
            elif (expanded := axis.expand(self.facts)) is not None:
                settled = (*settled[:position], *map(self.simplify, expanded), *settled[position + 1 :])
        return settled

    def settle(self, array: Array) -> Array:
        """The array in the light of the facts."""
        if array.settled_by is self.facts:
            return array
        axes = self.settle_axes(array.axes)
        if axes is not array.axes:
            stored, array = array, array.copy(axes)
            array.alias_of = stored.alias_of or stored
        array.settled_by = self.facts
        return array

    def resolve(self, value: Value) -> Value:
        """Any value in the light of the facts: an unknown one whose rank they fix is an array."""
        if type(value) is Array:
            return value if value.settled_by is self.facts else self.settle(value)
        if type(value) is Dim:
            return self.simplify(value).value
        if isinstance(value, Unknown) and value.is_array and (array := value.seen_as_array) is not None:
            return value if (settled := self.settle(array)) is array else settled
        return value
