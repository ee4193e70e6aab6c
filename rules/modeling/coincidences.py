"""Axes of different origins that meet only because one call made them equal, while the matching axis is next door."""

from __future__ import annotations

from itertools import zip_longest
from typing import TYPE_CHECKING

from shapelint.dims import Poly
from shapelint.interpreter.contract import Note
from shapelint.interpreter.domain.axes import Axes, Dim, Shape, Variadic, show
from shapelint.interpreter.domain.values import Array

from .factors import is_named, name_of, origin_of
from .provenance import Added, Beside, Reduced

if TYPE_CHECKING:
    from .op import Op

RULE = "silent-broadcast"


def _are_rivals(x: Dim, y: Dim) -> bool:
    """Whether two axes have one size, which the program takes from two separate numbers."""
    return x.size == y.size != 1 and x.origin is not y.origin and is_named(x) and is_named(y)


def check(op: Op, part: Array, whole: Array) -> None:
    """Look at an operand that is broadcast along some axes of the other."""
    ours, theirs = ([axis for axis in each.axes[::-1] if isinstance(axis, Dim)] for each in (part, whole))
    if not (part.has_rank and whole.has_rank):
        return
    for x, y in zip(ours, theirs, strict=False):
        if x.size != y.size or x.origin is y.origin or x.size == 1 or not isinstance(x.size, int):
            continue
        for place, home in enumerate(theirs):
            if home.origin is not x.origin or (place < len(ours) and ours[place].size != 1):
                continue
            # The last two axes of what has no names are often those of a square matrix.
            if _are_rivals(x, y) or (home.root is x.root and place > 1 and len(ours) < len(theirs) and is_named(y)):
                help = f"index it with None until it lines up with axis {len(theirs) - 1 - place}"
                _report(op, part.axes, whole.axes, x, y, help)
                return


def check_symbolic(op: Op, a: Axes, b: Axes, distance: int) -> None:
    """The same for two axes, at some distance from the end, that nothing shows to have one size."""
    for part, whole in ((a, b), (b, a)):
        stray, other = part[-1 - distance], whole[-1 - distance]
        assert isinstance(stray, Dim) and isinstance(other, Dim)
        if 1 in (stray.size, other.size) or (stray.size == other.size is not None) or op.suspect:
            return
        note = stray.note
        if isinstance(note, Reduced) and note.rank == len(part) and other.root in [each.root for each in note.dropped]:
            return  # a lost `keepdims` has a report of its own
        home = _free_home(stray, part, whole) if _is_told_apart(other) else None
        if home is not None and op.holds(stray, "eq", other) is None:
            _report(op, part, whole, stray, other, f"index it with None until it lines up with axis {home}")


def _is_told_apart(dim: Dim) -> bool:
    """Whether a size is a number or has a name in the program. Any other may be the second side of a square."""
    if not isinstance(dim.size, Poly):
        return dim.size is not None
    return all(each.name is not None and "[" not in each.name for each in dim.size.symbols)


def _free_home(stray: Dim, part: Axes, whole: Axes) -> int | None:
    """The axis of `whole`, from the end, that counts what `stray` does, and along which `part` is only stretched."""
    for place, (home, own) in enumerate(zip_longest(whole[::-1], part[::-1]), 1):
        if not isinstance(home, Dim) or isinstance(own, Variadic):
            return None
        if (own is None or own.size == 1) and origin_of(home) == origin_of(stray):
            return -place
    return None


def check_kept(op: Op, column: Array, vector: Array) -> None:
    """A vector with an item for each row must not lie along the axis that `keepdims` left of the columns."""
    rows, note, length = column.shape[0], column.shape[-1].note, vector.shape[0]
    counts_rows = length.origin is rows.origin and not isinstance(length.note, Reduced)
    if counts_rows and isinstance(note, Added) and note.kept and _are_rivals(length, note.kept):
        _report(op, vector.axes, column.axes, length, note.kept, "index it with [:, None]")


def _report(op: Op, part: Axes, whole: Axes, x: Dim, y: Dim, help: str) -> None:
    ours, theirs = (name_of(op.m, dim) for dim in (x, y))
    named = f": `{ours}` meets `{theirs}`" if ours.isidentifier() and theirs.isidentifier() else ""
    is_guess = not (isinstance(x.size, int) and x.size == y.size)
    why = f"if {x} and {y} are equal, or one is 1" if is_guess else f"because two separate sizes are both {x}"
    message = f"{show(part)} lines up with the wrong axis of {show(whole)}{named}"
    op.warn(RULE, message, label=f"this runs only {why}", help=help, is_guess=is_guess)
    op.suspect = op.m.site(op.node)


def beside(op: Op, rest: Axes, mapped: Dim) -> Axes:
    """The axes of a slice that a transform takes, with a note on any that could be mistaken for the mapped one."""
    return tuple(
        axis.noted(Beside(op.m.site(op.node), mapped)) if isinstance(axis, Dim) and _are_rivals(axis, mapped) else axis
        for axis in rest
    )


def check_meeting(op: Op, x: Dim, y: Dim) -> None:
    """An axis that was left in a slice meets one that counts what was mapped over."""
    for ours, theirs in ((x, y), (y, x)):
        if isinstance(note := ours.note, Beside) and note.mapped.origin is theirs.origin:
            op.warn_of(
                note.site,
                RULE,
                f"this maps over the wrong axis, which runs only because two separate sizes are both {x}",
                label="the function needs the axis that is mapped",
                help="name the other axis in in_axes",
                use=Note(op.m.site(op.node), "the axis that is left meets one that counts what is mapped"),
            )


def check_mapped(op: Op, sizes: Shape, slices: tuple[Array, ...]) -> None:
    """The axes that one transform maps must count the same thing, if a slice still has an axis that does."""
    for axis in (axis for each in slices for axis in each.axes if isinstance(axis, Dim)):
        if isinstance(axis.note, Beside) and any(size.origin is axis.origin for size in sizes):
            message = f"this maps axes that count different things, and runs only because both have size {axis}"
            op.warn(RULE, message, label="the matching axis is not mapped", help="name the other axis in in_axes")
            return
