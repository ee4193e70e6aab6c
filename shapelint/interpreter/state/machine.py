"""The state of an analysis, and the interface through which the interpreter and the models reach it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import eq, ge, gt, le, lt, ne
from typing import Literal, TypeVar

from shapelint.dims import Poly, Relation, relation, symbols_of
from shapelint.dims.poly import by_age
from shapelint.interpreter.contract import Importer, Note, Options, Problem, Read, Site, Unit
from shapelint.interpreter.domain.axes import Axes, Dim
from shapelint.interpreter.domain.heap import SHARED, Heap
from shapelint.interpreter.domain.objects import Scope
from shapelint.interpreter.domain.reasons import Reason
from shapelint.interpreter.domain.values import Array, Unknown, Value
from shapelint.interpreter.state.caches import Caches
from shapelint.interpreter.state.findings import Entered, Excused, Findings, Operation
from shapelint.interpreter.state.fuel import FUNCTION, Fuel
from shapelint.interpreter.state.library import Library
from shapelint.interpreter.state.path import Key, Path, PathEnded
from shapelint.syntax import ir
from shapelint.syntax.outline import EMPTY_MODULE, Outline, Topic
from shapelint.syntax.outside import Reliance

T = TypeVar("T")

_ABOUT_RANK = ("rank-mismatch", "invalid-index", "invalid-axis")
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {"eq": eq, "ne": ne, "lt": lt, "le": le, "gt": gt, "ge": ge}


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
    """Analyses one file after another. It does not know which: a call means the same whoever makes it."""

    __slots__ = ("caches", "checkpoint", "findings", "fuel", "heap", "importer", "library", "options", "path")

    def __init__(self, importer: Importer, library: Library, options: Options) -> None:
        self.importer = importer
        self.library = library
        self.options = options
        self.checkpoint: Callable[[], None] = lambda: None  # is called before each entry point, and may cancel
        self.caches = Caches()
        self.heap = Heap()
        self.path = Path(Scope.shared(Unit("", EMPTY_MODULE)))
        self.fuel = Fuel(FUNCTION)
        self.findings = Findings()

    @contextmanager
    def apart(
        self, path: Path | None = None, fuel: Fuel | None = None, findings: Findings | None = None
    ) -> Iterator[None]:
        """Run a block on another path, by default a copy of this one, and undo all that it does to the program's state.

        If that path ends, so does the block. With `fuel` or `findings` of its own, it leaves those untouched too.
        """
        mark, outer = self.heap.mark(), (self.path, self.fuel, self.findings)
        self.path, self.fuel, self.findings = path or self.path.copy(), fuel or self.fuel, findings or self.findings
        try:
            yield
        except PathEnded:
            pass
        finally:
            self.heap.undo(mark)
            self.path, self.fuel, self.findings = outer

    def context(self, key: Key[T]) -> T | None:
        """What `within` has set."""
        return self.path.context.get(key)

    @contextmanager
    def within(self, key: Key[T], value: T | None) -> Iterator[None]:
        """Set a key for the extent of a block, as a transform does while it calls its function."""
        path, outer = self.path, self.path.context
        path.context = {**outer, key: value}
        try:
            yield
        finally:
            path.context = outer

    @contextmanager
    def silence(self, *, failure_expected: bool = False) -> Iterator[None]:
        """Report nothing for the extent of a block. What fails where that is expected is reported nowhere else."""
        path = self.path
        outer = path.muted, path.expecting_failure
        path.muted |= not failure_expected
        path.expecting_failure |= failure_expected
        try:
            yield
        finally:
            path.muted, path.expecting_failure = outer

    def outline(self, unit: Unit, topic: Topic, name: str = "") -> Outline:
        """A module's outline, for one question. The result will hold while the answer stays the same."""
        self.findings.log.append(Read(unit.path, topic, name))
        return unit.outline

    def code_of(self, function: ir.FunctionDef) -> list[ir.Stmt]:
        """The body of a function, to be read without running it. The result will rest on it all the same."""
        self.findings.log.append(Entered(function, in_earnest=False))
        return function.body

    def changes_from_outside(self, reliance: Reliance) -> set[str | None]:
        """The members that other files are known to change. That they change no others is put to the index later."""
        self.findings.log.append(reliance)
        return {change.member for change in self.options.outside if change.reliance == reliance}

    # Findings

    def site(self, node: ir.Node) -> Site:
        return Site(self.path.frame.unit, node.id)

    def report(
        self,
        rule: str,
        message: str,
        node: ir.Node | Site,
        *,
        severity: Literal["error", "warning"] = "error",
        label: str | None = None,
        help: str | None = None,
        counterexample: dict[str, int] | None = None,
        operands: Sequence[Array] = (),
        notes: Sequence[Note] = (),
        is_guess: bool = False,
        quotes: Site | None = None,
    ) -> None:
        """Report a fault, unless the path is silent or the fault follows from one that has been reported."""
        site, path, findings = node if isinstance(node, Site) else self.site(node), self.path, self.findings
        if path.expecting_failure and severity == "error":
            self.excuse(site)
        if path.is_silent:
            return
        findings.reports += 1
        if rule in _ABOUT_RANK and operands and not operands[0].axes and operands[0].kind in (None, "other"):
            return  # what we take for a scalar may be a string, an object, or an array annotated as `float`
        notes = list(notes)
        for array in operands:
            if array.suspect:
                if severity == "warning" or findings.explained.setdefault(array.suspect, site) != site:
                    return
                self.excuse(array.suspect)
                notes.append(Note(array.suspect, "this broadcasts, probably by accident"))
            if array.origin and array.origin.site not in (site, array.suspect):
                notes.append(Note(array.origin.site, self._describe(array, array.origin.message)))
            shown = [note.site for note in notes]
            notes += [Note(each, "the shape rests on this") for each in _annotations_behind(array) if each not in shown]
        notes = list(dict.fromkeys(notes))
        example = counterexample or None
        self.add(Problem(rule, severity, message, site, label, help, example, notes, path.calls, quotes, is_guess))
        if severity == "error" and path.is_in_callee:  # the rest of the callee would fail for the same cause
            path.guard = path.guard._replace(may_be_dead=True)

    def _describe(self, array: Array, remark: str) -> str:
        """An operand for a note: its shape, and the variable that holds it."""
        shape = self.settle(array)
        if remark:
            return f"{shape}: {remark}"
        frames = reversed(self.path.frames or [self.path.frame])
        variables = (each for frame in frames for each in frame.scope.slots.items())
        name = next((name for name, held in variables if held is array or held is (array.alias_of or array)), None)
        return f"`{name}` has shape {shape}" if name else f"this has shape {shape}"

    def add(self, problem: Problem) -> None:
        """Keep a problem that is already put together."""
        self.findings.reports += 1
        self.findings.problems.append((problem, self.path.guard))

    def excuse(self, site: Site, rule: str | None = None) -> None:
        """Withdraw what one rule, or any, reports at a place, before or after."""
        self.findings.log.append(Excused(site, rule))

    def measure(self, array: Array) -> None:
        """The running statement reads an array's rank or sizes, so a check in it that fails is about shapes."""
        self.path.frame.measured += (array,)

    def question_rank(self, array: Array) -> bool:
        """Code that asks for a rank is ready for several. One that only an annotation vouches for is then forgotten."""
        is_unconfirmed = bool(_annotations_behind(array))
        if is_unconfirmed:
            array.reshape_in_place(self.heap)
        return is_unconfirmed

    def count_operation(self, node: ir.Node, checked: bool, reason: Reason | None = None) -> None:
        """Note a place that works on arrays, and whether enough was known that a wrong shape could be reported."""
        path = self.path
        reason = None if checked or len(path.frames) > 1 else reason
        self.findings.log.append(Operation(Site(path.frame.unit, node.id), checked, reason))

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
        if isinstance(a, int) and isinstance(b, int):
            return _COMPARISONS[operator](a, b)
        claim = self.relate(left, operator, right)
        return None if claim is None else self.path.facts.holds(claim)

    def assume(self, left: Dim | int, operator: str, right: Dim | int) -> None:
        """Learn what must be so for the code to go on, unless it cannot be."""
        claim = self.relate(left, operator, right)
        if claim is not None and not self.path.expecting_failure:
            self.learn(claim)

    def learn(self, claim: Relation) -> None:
        self.path.facts = self.path.facts.assume(claim) or self.path.facts

    def pass_unread_test(self) -> None:
        """The path has passed a check that may tie sizes together, in a way that the facts do not hold."""
        self.path.guard = self.path.guard.past_unread_test()

    @contextmanager
    def learning_nothing(self) -> Iterator[None]:
        """What a block learns of sizes holds only within it."""
        facts = self.path.facts
        try:
            yield
        finally:
            self.path.facts = facts

    def simplify(self, dim: Dim) -> Dim:
        if type(dim.size) is not Poly:
            return dim
        size = self.path.facts.simplify(dim.size)
        return dim if size is dim.size else Dim(size, dim.root, dim.note)

    def settle_axes(self, axes: Axes) -> Axes:
        settled = axes
        for position in range(len(axes) - 1, -1, -1):
            axis = axes[position]
            if isinstance(axis, Dim):
                if type(axis.size) is Poly and (simpler := self.simplify(axis)) is not axis:
                    settled = (*settled[:position], simpler, *settled[position + 1 :])
            elif (expanded := axis.expand(self.path.facts)) is not None:
                for first, second in axis.twins(len(expanded)):
                    self.assume(first, "eq", second)
                settled = (*settled[:position], *map(self.simplify, expanded), *settled[position + 1 :])
        return settled

    def settle(self, array: Array) -> Array:
        """The array in the light of the facts."""
        if array.settled_by is self.path.facts:
            return array
        axes = self.settle_axes(array.axes)
        if axes is not array.axes:
            stored, array = array, array.copy(axes)
            array.alias_of = stored.alias_of or stored
        array.settled_by = self.path.facts
        return array

    def resolve(self, value: Value) -> Value:
        """Any value in the light of the facts: an unknown one whose rank they fix is an array."""
        if type(value) is Array:
            return value if value.settled_by is self.path.facts else self.settle(value)
        if type(value) is Dim:
            return self.simplify(value).value
        if isinstance(value, Unknown):
            if value.born == SHARED:  # what a path goes on to learn is tied to a copy of its own
                return value.part(value.traced)
            if value.is_array and (array := value.seen_as_array) is not None:
                return value if (settled := self.settle(array)) is array else settled
        return value


def _annotations_behind(array: Array) -> list[Site]:
    """The return annotations that alone vouch for some of its axes."""
    sizes = (axis.size for axis in array.axes if isinstance(axis, Dim) and axis.size is not None)
    return [each.note for each in sorted(symbols_of(*sizes), key=by_age) if isinstance(each.note, Site)]
