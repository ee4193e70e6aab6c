"""NumPy's broadcasting rule, for shapes that may be partly unknown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from shapelint.dims import Kind, Poly, Symbol
from shapelint.dims.poly import exact_quotient
from shapelint.interpreter.declared.documentation import SUPPOSED
from shapelint.interpreter.domain.axes import Axes, Dim, Variadic, show, variadic_at
from shapelint.interpreter.domain.values import Array

from . import coincidences, scrambles
from .provenance import One, Reduced

if TYPE_CHECKING:
    from .op import Op

_ANY = Dim(None)


class Rigid(NamedTuple):
    """The note on an axis that does not stretch even if it turns out to be 1, as one that PyTensor leaves open."""

    ties: tuple[Dim, ...] = ()  # the axes that were broadcast to make it, which must all have one size


def ties_of(dim: Dim) -> tuple[Dim, ...]:
    note = dim.root.note
    return note.ties if isinstance(note, Rigid) and note.ties else (dim.root,)


def together(op: Op, operands: Sequence[Array | Axes], rule: str) -> Axes:
    result: Axes = ()
    for operand in operands:
        axes = operand.axes if isinstance(operand, Array) else operand
        if axes and axes != result:
            result = _pair(op, result, axes, rule) if result else axes
    return result


def _pair(op: Op, a: Axes, b: Axes, rule: str) -> Axes:
    merged: list[Dim | Variadic] = []
    for distance, (x, y) in enumerate(zip_longest(a[::-1], b[::-1])):
        if x is None or y is None or x is y:
            merged.append(x or y)
        elif isinstance(x, Dim) and isinstance(y, Dim):
            check_meeting(op, x, y)
            if (witness := op.differ(x, y, broadcast=True)) is not None:
                _question_hypothesis(op, a, b)
                _report(op, f"cannot broadcast {show(a)} with {show(b)}", (a, b), distance, rule, witness)
            _check_multiples(op, x, y, (a, b))
            _check_ambiguity(op, x, y, (a, b))
            coincidences.check_symbolic(op, a, b, distance)
            merged.append(_stretched(op, x, y))
        else:
            # Past a run of unknown length nothing lines up, but the other shape's last axes are still there.
            other = (b if isinstance(x, Variadic) else a)[: -distance or None]
            gap = variadic_at(other)
            known = other if gap is None else other[gap + 1 :]
            return (Variadic(), *(_stretched(op, dim, _ANY) for dim in known if isinstance(dim, Dim)), *merged[::-1])
    return tuple(merged[::-1])


def check_meeting(op: Op, x: Dim, y: Dim) -> None:
    """Look at two axes whose positions are paired off, for signs that they count different things."""
    if x.size == y.size:
        if x.root.made_of and y.root.made_of:
            scrambles.check_meeting(op, x, y)
        if x.note or y.note:
            coincidences.check_meeting(op, x, y)


def _stretched(op: Op, x: Dim, y: Dim) -> Dim:
    """The size that two sizes broadcast to, given that they do."""
    if x.size == y.size and x.size is not None:
        if x.size == 1:
            return y if y.note is One.WIDTH or (y.note and not x.note) else x
        return y if (y.note and not x.note) or len(y.factors) > len(x.factors) else x
    if x.size == 1 or y.size == 1:
        return y if x.size == 1 else x
    firm = [dim for dim in (x, y) if op.holds(dim, "ne", 1)]
    rigid = [dim for dim in (x, y) if isinstance(dim.root.note, Rigid)]
    if rigid and all(dim in rigid or dim in firm for dim in (x, y)):
        # Nothing is learned: each graph that an input is part of may be run on another size.
        return Dim(firm[0].size if firm else None, note=Rigid(tuple(dict.fromkeys(ties_of(x) + ties_of(y)))))
    if len(firm) == 2:
        op.m.assume(x, "eq", y)
    firm = firm or [dim for dim in (x, y) if dim.has(Kind.DECLARED) or dim.has(Kind.EXPORTED)]
    return op.m.simplify(firm[0]) if firm else x if op.holds(x, "eq", y) else Dim(None)


def into(op: Op, source: Axes, target: Axes, rule: str) -> Axes:
    def message() -> str:
        return f"cannot broadcast {show(source)} to {show(target)}"

    if variadic_at(target) is None and len(source) - (variadic_at(source) is not None) > len(target):
        op.fail(rule, message(), label="it has more axes than its target")
    for distance, (x, y) in enumerate(zip(source[::-1], target[::-1], strict=False)):
        if not (isinstance(x, Dim) and isinstance(y, Dim)):
            break
        check_meeting(op, x, y)
        if x.size == y.size or x.size == 1:
            continue
        firm = op.holds(x, "ne", 1)
        if (witness := op.differ(x, y, broadcast=not firm)) is not None:
            _question_hypothesis(op, source, target)
            _report(op, message(), (source, target), distance, rule, witness)
        _check_ambiguity(op, x, y, (source, target))
        coincidences.check_symbolic(op, source, target, distance)
        if firm:
            op.m.assume(x, "eq", y)
    return target


def _question_hypothesis(op: Op, a: Axes, b: Axes) -> None:
    """Two shapes do not broadcast if the axes of an array differ. But the code may show that it counts on a square."""
    if not (supposition := op.m.context(SUPPOSED)):
        return
    if len(a) != len(b) and any(isinstance(getattr(axis, "note", None), Reduced) for axis in min(a, b, key=len)):
        op.fail("silent-broadcast", "a reduction lines up with the wrong axis")
    ours, theirs = ([getattr(axis, "size", None) for axis in axes[-2:]] for axes in (a, b))
    is_square = len(ours) == len(theirs) == 2 and (ours == theirs[::-1] or 1 in (len(set(ours)), len(set(theirs))))
    is_cube = Counter(getattr(axis, "size", None) for axis in a) == Counter(getattr(axis, "size", None) for axis in b)
    if (is_square or is_cube) and 1 not in ours + theirs:
        op.fail("rank-mismatch", "a matrix meets its transpose or a square one")
    for x, y in zip(a[::-1], b[::-1], strict=False):
        if isinstance(x, Dim) and isinstance(y, Dim):
            for rows, columns in supposition.nameless:
                if _is_mapped_to(op, x, y, rows, columns) or _is_mapped_to(op, y, x, rows, columns):
                    op.fail("rank-mismatch", "what a matrix is applied to meets the result, as in `v - a @ v`")


def _is_mapped_to(op: Op, source: Dim, result: Dim, *matrix: Dim) -> bool:
    """Whether `result` is one axis of a matrix, and `source` an axis of another array that has met the other one."""
    return any(
        result.root is kept and source.root is not met and op.holds(source, "eq", met)
        for kept, met in (matrix, matrix[::-1])
    )


def _check_multiples(op: Op, x: Dim, y: Dim, shapes: tuple[Axes, Axes]) -> None:
    """Sizes such as `n` and `2 * n` are never equal, so they broadcast only by the accident that one is 1."""
    if not (isinstance(x.size, Poly) and isinstance(y.size, Poly)) or x.size == y.size or op.m.path.guard.depth:
        return
    for small, large in ((x.size, y.size), (y.size, x.size)):
        ratio = exact_quotient(large, small) if small.symbols == large.symbols else None
        if isinstance(ratio, int) and ratio > 1 and op.holds(Dim(small), "eq", 1) is None:
            message = f"{show(shapes[0])} broadcasts with {show(shapes[1])} only if {Dim(small)} is 1"
            op.warn("silent-broadcast", message, label=f"{x} and {y} are never equal", is_guess=True)


def _check_ambiguity(op: Op, x: Dim, y: Dim, shapes: tuple[Axes, Axes]) -> None:
    """The opt-in rule about two sizes that the program names apart, and then needs equal."""
    if "ambiguous-broadcast" not in op.m.options.opt_in_rules or op.m.path.guard.may_tie_sizes:
        return
    ours, theirs = (_given_name(op.m.simplify(dim)) for dim in (x, y))
    if ours and theirs and ours != theirs and op.holds(x, "eq", y) is None:
        op.warn(
            "ambiguous-broadcast",
            f"{show(shapes[0])} broadcasts with {show(shapes[1])} only if {ours} and {theirs} are equal or one is 1",
            label=f"{ours} meets {theirs}",
            help=f"if they are always equal, assert {ours} == {theirs}",
        )
        op.suspect = op.m.site(op.node)


def _given_name(dim: Dim) -> str | None:
    """The variable that an inferred size goes by; `x.shape[0]` is not one."""
    symbol = dim.size.atom if isinstance(dim.size, Poly) else None
    name = symbol.name if isinstance(symbol, Symbol) and symbol.kind is Kind.INFERRED else None
    return None if name is None or "[" in name else name


def _report(
    op: Op, message: str, shapes: tuple[Axes, Axes], distance: int, rule: str, witness: dict[str, int]
) -> NoReturn:
    x, y = (axes[-1 - distance] for axes in shapes)
    where = "the last axes" if distance == 0 else f"the axes at {-1 - distance}"
    op.fail(rule, message, label=f"{where} are {x} and {y}", counterexample=witness)
