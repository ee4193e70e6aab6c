"""One library call, and the verbs that its model is written in. The verbs deal with whatever is unknown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NoReturn

from shapelint.dims import Facts, Kind, Poly, Size, conflict, maximum, minimum
from shapelint.interpreter.contract import Note, Site
from shapelint.interpreter.declared.documentation import SUPPOSED
from shapelint.interpreter.domain.axes import Axes, Dim, Shape, Variadic, combine, fresh, peel, show, variadic_at
from shapelint.interpreter.domain.heap import now
from shapelint.interpreter.domain.objects import Instance
from shapelint.interpreter.domain.values import Array, Unknown, Unsure, Value
from shapelint.interpreter.python import attributes, calls
from shapelint.interpreter.python.sequences import rank_of
from shapelint.interpreter.state.machine import Invocation

from . import broadcasting, packages, staging
from .context import ADVICE, STAGED
from .factors import is_named
from .provenance import Added


def _operand_arrays(args: Iterable[Value]) -> str | None:
    """Any other library's arrays win over NumPy's, and so may those of a library that we do not know."""
    library, unsure = None, False
    for value in args:
        if isinstance(value, (Array, Unknown)) and value.traced:
            return getattr(value, "library", None) or "jax"
        if isinstance(value, Array):
            if value.library not in ("numpy", None):
                return value.library
            library, unsure = library or value.library, unsure or value.library is None
    return None if unsure else library


def words(text: str) -> frozenset[str]:
    """Some space-separated names, to look for `op.function` in."""
    return frozenset(text.split())


class Failed(Exception):
    """The operation cannot work, and that has been reported."""


class Op:
    """One call of a model."""

    __slots__ = (
        "args",
        "checked",
        "delegates",
        "keeps_operand",
        "kwargs",
        "library",
        "lookalike",
        "m",
        "name",
        "node",
        "operands",
        "parameter",
        "remark",
        "started",
        "suspect",
        "trait",
        "written",
    )

    def __init__(self, call: Invocation) -> None:
        self.m = call.m
        self.node = call.node
        self.name = call.name
        self.args = tuple(call.args)
        self.kwargs = call.kwargs
        self.library = packages.arrays_of(call.name) or _operand_arrays(call.args)  # whose arrays the call returns
        self.started = now()
        self.operands: list[Array] = []
        self.lookalike: Instance | None = None  # an operand whose class decides what kind of thing the result is
        self.parameter: str | None = None  # the one that is being converted
        self.remark = ""  # what a report says of the result's origin
        self.suspect: Site | None = None
        self.trait: object = None  # of the result
        self.written: Array | None = None  # the operand that it changes in place
        self.checked = False
        self.keeps_operand = False  # JAX may return the operand itself, which is then no more traced than it was
        self.delegates = False  # the result is the program's own, to be passed on untouched

    @property
    def function(self) -> str:
        """The last part of the name: "sum" for `np.sum` and `x.sum`, "add" for `+`."""
        return self.name.rpartition(".")[2].strip("_")

    @property
    def is_jax(self) -> bool:
        return self.library == "jax"

    @property
    def traces(self) -> bool:
        """Whether the result is traced."""
        if self.library == "jax" and self.m.context(STAGED) and not self.keeps_operand:
            return True
        if self.library in ("jax", None) or self.m.context(ADVICE) is not None:
            for value in (*self.operands, *self.args, *self.kwargs.values()):
                if isinstance(value, (Array, Unknown)) and value.traced:
                    return True
        return False

    # Reporting

    def fail(
        self,
        rule: str,
        message: str,
        *,
        label: str | None = None,
        help: str | None = None,
        counterexample: dict[str, int] | None = None,
    ) -> NoReturn:
        self.m.report(
            rule, message, self.node, label=label, help=help, counterexample=counterexample, operands=self.operands
        )
        raise Failed

    def warn(
        self, rule: str, message: str, *, label: str | None = None, help: str | None = None, is_guess: bool = False
    ) -> None:
        self.m.report(
            rule,
            message,
            self.node,
            severity="warning",
            label=label,
            help=help,
            operands=self.operands,
            is_guess=is_guess,
        )

    def warn_of(self, cause: Site, rule: str, message: str, *, label: str, help: str, use: Note) -> None:
        """Report an earlier operation, which this one shows to be an accident."""
        if cause.unit is not use.site.unit:  # the calls that are open do not lead there
            cause, use, label = use.site, Note(cause, label), use.message
        self.m.report(rule, message, cause, severity="warning", label=label, help=help, notes=[use])

    @property
    def _use(self) -> str:
        return f"`{self.parameter}` of {self.function}" if self.parameter else self.function

    def require_static(self, value: Value, help: str | None = None) -> None:
        if isinstance(value, Unknown) and value.traced:
            value = value.as_array
        if not staging.require_static(self.m, value, self._use, self.node, help):
            raise Failed

    def require_concrete(self, value: Value, help: str | None = None) -> None:
        self.require_static(value, help)
        if not staging.require_concrete(self.m, value, self._use, self.node, help):
            raise Failed

    def not_an_integer(self, value: Value) -> NoReturn:
        """A float where a size belongs. Only a shape is sure to refuse one."""
        if self.parameter in ("shape", "newshape", "size") or self.function in ("reshape", "zeros", "ones", "eye"):
            self.fail("invalid-shape", f"{self._use} takes integers, but this is a float", help="use // for division")
        raise Unsure

    # Sizes

    def holds(self, left: Dim | int, relation: str, right: Dim | int) -> bool | None:
        """Compare with "eq", "ne", "lt", "le", "gt" or "ge": yes, no, or cannot tell."""
        return self.m.holds(left, relation, right)

    def differ(self, a: Dim, b: Dim, *, broadcast: bool = False) -> dict[str, int] | None:
        """A counterexample, if code that needs two sizes equal is wrong."""
        if a.size is None or b.size is None or a.size == b.size:
            return None
        m = self.m
        x, y = m.path.facts.simplify(a.size), m.path.facts.simplify(b.size)
        if 0 in (x, y) and not (isinstance(x, int) and isinstance(y, int)):
            return None  # a symbolic axis is only presumed not to be empty
        if (supposition := m.context(SUPPOSED)) and supposition.links_inputs and _is_rough(x, y):
            return None
        witness = conflict(m.path.facts, x, y, broadcast=broadcast, free=not m.path.guard.may_tie_sizes)
        if witness is None or not broadcast or (self.holds(a, "ne", 1) and self.holds(b, "ne", 1)):
            return witness
        # Under `if n != m:` the code may well count on one of them being 1.
        return witness if conflict(Facts(), x, y, broadcast=True) is not None else None

    def same(self, a: Dim, b: Dim | int, rule: str, message: str, *, help: str | None = None) -> Dim:
        """Require two sizes equal, and give the better known. In the message, {0} and {1} are the sizes."""
        b = Dim(b) if isinstance(b, int) else b
        if a.size is None or b.size is None or a.size == b.size:
            return b if a.size is None else a
        if (witness := self.differ(a, b)) is not None:
            self.fail(rule, _filled(message, a, b), label=f"{a} is not {b}", help=help, counterexample=witness)
        self.m.assume(a, "eq", b)
        return self.m.simplify(a)

    def same_shape(self, a: Axes, b: Axes, rule: str, message: str, *, help: str | None = None) -> Axes:
        """Require two shapes equal, and give the better known. In the message, {0} and {1} are the shapes."""
        if variadic_at(a) is not None and variadic_at(b) is None:
            a, b, message = b, a, _filled(message, "{1}", "{0}")
        gap, other_gap = variadic_at(a), variadic_at(b)
        if gap is None and (len(a) != len(b) if other_gap is None else len(a) < len(b) - 1):
            self.fail(rule, _filled(message, show(a), show(b)), label="their ranks differ", help=help)
        front = min(len(a) if each is None else each for each in (gap, other_gap))
        back = min((len(axes) - each - 1 for axes, each in ((a, gap), (b, other_gap)) if each is not None), default=0)
        merged = list(a)
        for position in (*range(front), *range(-back, 0)):
            x, y = a[position], b[position]
            if isinstance(x, Dim) and isinstance(y, Dim) and x.size != y.size:
                merged[position] = self.same(x, y, rule, _filled(message, show(a), show(b)), help=help)
            elif isinstance(x, Dim) and isinstance(y, Dim) and x is not y:
                broadcasting.check_meeting(self, x, y)
        return b if len(a) == 1 and gap == 0 else tuple(merged)

    def require(self, left: Dim | int, relation: str, right: Dim | int, rule: str, message: str) -> None:
        """Require a bound. One that is not decided is an unwritten precondition, which export does not allow."""
        claim = self.m.relate(left, relation, right)
        if claim is None or (known := self.m.path.facts.holds(claim)):
            return
        if known is False:
            if (witness := self.m.path.facts.counterexample(claim.negated())) is not None:
                self.fail(rule, message, counterexample=witness)
        elif staging.is_exported(self.m.simplify(Dim(claim.size))):
            # JAX does not take a constraint on a remainder to mean that a size divides.
            divides = "%" in str(claim)
            cure = (
                "write the size as a multiple in the spec, as in `4*n`" if divides else f'add the constraint "{claim}"'
            )
            message = f"{self.function} needs {claim}, which is not known to hold"
            self.fail("unmaskable-call", message, help=self.m.context(ADVICE) or cure)
        self.m.assume(left, relation, right)

    def sizes(self, axes: Axes) -> Axes:
        """Check the shape of a new array."""
        for axis in axes:
            if isinstance(axis, Dim) and self.holds(axis, "ge", 0) is not True:
                self.require(axis, "ge", 0, "invalid-shape", f"the shape {show(axes)} has a negative size")
        return axes

    def least(self, a: Dim | int, b: Dim | int) -> Dim:
        return self.m.simplify(combine(minimum, a, b))

    def greatest(self, a: Dim | int, b: Dim | int) -> Dim:
        return self.m.simplify(combine(maximum, a, b))

    def unit(self, kept: Dim | Variadic | None = None) -> Dim:
        """An axis of size 1 that the program asked for, so that broadcasting along it is deliberate."""
        return Dim(1, note=Added.now(self.m, kept if isinstance(kept, Dim) and is_named(kept) else None))

    def data_size(self, cure: str | None = None, *inputs: Array) -> Dim:
        """A size that depends on the values in `inputs`, or in any operand. JAX cannot trace that."""
        for array in inputs or self.operands:
            if array.traced:
                message = f"the shape of this {self.function} depends on traced values"
                self.fail("dynamic-shape", message, help=cure)
        return fresh(Kind.DATA)

    # Axes

    def axis(self, array: Array | Axes, axis: int, extra: int = 0) -> int:
        """The position of an axis in `array.axes`, or in those with `extra` more inserted."""
        axes = array.axes if isinstance(array, Array) else array
        rank, gap = len(axes) + extra, variadic_at(axes)
        if gap is not None:
            if not -(len(axes) - gap - 1 + extra) <= axis < gap + extra:
                raise Unsure
        elif not -rank <= axis < rank:
            label = f"it has {len(axes)} {'axis' if len(axes) == 1 else 'axes'}"
            self.fail("invalid-axis", f"axis {axis} is out of range for shape {show(axes)}", label=label)
        return axis % rank

    def axes(self, array: Array | Axes, axes: Iterable[int], extra: int = 0) -> tuple[int, ...]:
        """The positions of several axes, which must differ."""
        positions = tuple(self.axis(array, axis, extra) for axis in axes)
        if len(set(positions)) < len(positions):
            self.fail("invalid-axis", f"{self.function} is given the same axis twice")
        return positions

    def size(self, array: Array, axis: int) -> Dim:
        dim = array.axes[self.axis(array, axis)]
        assert isinstance(dim, Dim)
        return dim

    def rank(self, array: Array, least: int, most: int | None = None) -> Shape:
        """The shape of an array that must have `least` axes, or from `least` to `most`."""
        most = least if most is None else most
        if not array.has_rank and least == most and len(array.axes) - 1 <= least:
            self.m.assume(rank_of(array.axes), "eq", least)
            array = self.m.settle(array)
        if not least <= array.ndim <= most:
            self._wrong_rank(array, {0: f"{least}", 1: f"{least} or {most}"}.get(most - least, f"{least} to {most}"))
        return array.shape

    def core(self, array: Array, count: int) -> tuple[Axes, Shape]:
        """The leading axes and the last `count`, of an array that must have that many."""
        if array.has_rank and array.ndim < count:
            self._wrong_rank(array, f"at least {count}")
        parts = peel(array.axes, 0, count)
        return ((Variadic(),), (Dim(None),) * count) if parts is None else parts[1:]

    def _wrong_rank(self, array: Array, wanted: str) -> NoReturn:
        noun = "axis" if wanted.split()[-1] == "1" else "axes"
        self.fail("rank-mismatch", f"{self.function} needs {wanted} {noun}, but gets shape {array}")

    def broadcast(self, *operands: Array | Axes, rule: str = "broadcast-mismatch") -> Axes:
        return broadcasting.together(self, operands, rule)

    def broadcast_to(self, source: Array | Axes, target: Axes, *, rule: str = "broadcast-mismatch") -> Axes:
        """Require that `source` stretches to `target`, which does not stretch."""
        return broadcasting.into(self, source.axes if isinstance(source, Array) else source, target, rule)

    # Effects

    def write_into(self, array: Array) -> None:
        """The call changes an array's elements in place."""
        self.written = array
        array.forget_contents(self.m.heap)

    # Calling back

    def call(self, function: Value, *args: Value, **kwargs: Value) -> Value:
        """Call a function of the program, or another model."""
        return calls.call(self.m, function, args, kwargs, self.node)


def call_method(call: Invocation, owner: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Call a method as the program would, so that a subclass's own is the one that runs."""
    return calls.call(call.m, attributes.get(call.m, owner, name, call.node), args, kwargs, call.node)


def _is_rough(x: Size, y: Size) -> bool:
    """Whether prose may be to blame: it leaves out an intercept, or gives two factors of a product one name."""
    if not (isinstance(x, Poly) and isinstance(y, Poly)):
        return False
    return x.terms == y.terms or (x.atom is None and y.atom is None)


def _filled(message: str, first: object, second: object) -> str:
    """Like `str.format`, but any other braces, which may be the user's, stay as they are."""
    return str(second).join(part.replace("{0}", str(first)) for part in message.split("{1}"))
