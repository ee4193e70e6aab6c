"""What becomes of an array's trait in a call: it is passed on, or lost, or the call shows an accident."""

from __future__ import annotations

from collections.abc import Iterable

from shapelint.interpreter.contract import Note
from shapelint.interpreter.domain.axes import Axes, Dim, Variadic, variadic_at
from shapelint.interpreter.domain.values import Array

from . import degenerate, masks, scrambles
from .accidents import RULE
from .factors import counting
from .op import Op, words
from .provenance import Made, Masked, Reduced, Scrambled, Table

_COPIES = words("astype float to type asarray array copy clone contiguous detach stop_gradient")
_ARITHMETIC = _COPIES | words(
    "add sub mul truediv neg iadd isub imul itruediv subtract multiply divide div true_divide negative"
)
# The steps from a residual to a loss. A kernel's `exp` or a ranking loss's `maximum` shows that pairs are meant.
_TOWARDS_A_LOSS = _ARITHMETIC | words("pow power abs absolute fabs square sqrt log log1p where")
_MEANS = words("mean nanmean average")
_TOTALS = _MEANS | words(
    "sum nansum max amax min amin median std var norm argmax argmin any all prod logsumexp histogram"
)
_FILLS = words("zeros ones empty full zeros_like ones_like empty_like full_like rand randn randint normal")


REORDERS = ("sort", "partition", "permutation", "permuted", "shuffle")  # how the names of such calls end


def reordered(axes: Axes) -> Axes:
    """The axes after a sort or a shuffle, whose factors no longer say where an element lies."""
    return tuple(counting(axis) if isinstance(axis, Dim) and len(axis.factors) > 1 else axis for axis in axes)


def trait_of_new(op: Op) -> Made | None:
    """The trait of an array that is made of no other."""
    return Made.UNIFORM if "random" in op.name or op.function in _FILLS else None


def trait_after(op: Op, operand: Array, result: Array) -> object:
    """The trait that a result takes from an operand that has one."""
    trait, function = operand.trait, op.function
    others = [each for each in op.operands if each.axes and each is not operand]
    keeps_rank = len(result.axes) == len(operand.axes)
    if trait is Made.PRODUCT or isinstance(trait, Reduced):
        return trait if keeps_rank else None
    if isinstance(trait, Made):
        # What a caller made up stands for real data.
        is_own = function in _ARITHMETIC and operand.born > op.m.path.frame.scope.born
        return trait if not others and (trait is Made.BIAS or is_own) else None
    if isinstance(trait, Table):
        trait = trait._replace(needs_square=False) if function in ("pow", "power", "square") else trait
        if not (result.axes or trait.needs_square) and function in (_MEANS if trait.needs_mean else _TOTALS):
            use = Note(op.m.site(op.node), f"this {function} makes one number of all the pairs")
            op.warn_of(trait.site, RULE, trait.message, label="each item meets every other", help=trait.help, use=use)
        return trait if keeps_rank and function in _TOWARDS_A_LOSS else None
    if isinstance(trait, Masked) and keeps_rank and (function in _ARITHMETIC or function == "exp"):
        for other in others:
            trait = masks.still_blind(trait, other)
        return trait._replace(is_raised=True) if function == "exp" else trait
    if not isinstance(trait, Scrambled):
        return None
    unmixed = [axis for axis in operand.axes if axis not in trait.mixed]
    if any(
        isinstance(axis, Dim) and axis.size != 1 and axis.root not in _roots(unmixed)
        for each in others
        for axis in each.axes
    ):
        return None  # it meets other data
    return _after_scramble(op, trait, operand, result)


def _roots(axes: Iterable[Dim | Variadic]) -> list[Dim]:
    return [axis.root for axis in axes if isinstance(axis, Dim)]


def _after_scramble(op: Op, trait: Scrambled, operand: Array, result: Array) -> Scrambled | None:
    """The order of some axes does not matter if all of them are reduced, and all in one way."""
    if op.function not in _TOTALS:
        is_harmless = op.function in _ARITHMETIC if trait.reduced_by else op.function not in degenerate.SOFTMAXES
        return trait if is_harmless and _roots(result.axes) == _roots(operand.axes) else None
    mixed = tuple(dim for dim in trait.mixed if dim.root in _roots(result.axes))
    if mixed == trait.mixed:
        return trait
    way = "sum" if op.function in _MEANS else op.function
    if trait.reduced_by not in ("", way):
        return None
    if not mixed:
        op.m.excuse(trait.site, scrambles.RULE)
    return trait._replace(mixed=mixed, reduced_by=way) if mixed else None


def check_along(op: Op, a: Array, positions: tuple[int, ...]) -> None:
    """Look at the axes that a call reduces or normalises together, by their places in `a.axes`."""
    dims = tuple(axis for place in positions if isinstance(axis := a.axes[place], Dim))
    if not dims:
        return
    degenerate.check(op, a, dims)
    trait, function = a.trait, op.function
    if isinstance(trait, Masked) and function in (
        ("sum",) if trait.is_raised else ("logsumexp", *degenerate.SOFTMAXES)
    ):
        masks.check_softmax(op, a, positions)


def check_normalised(op: Op, a: Array, axis: object) -> None:
    """The same for an `axis` as the program gives it, which may be wrong or not known."""
    named = axis if isinstance(axis, tuple) else (axis,)
    gap, rank = variadic_at(a.axes), len(a.axes)
    known = range(-rank, rank) if gap is None else range(gap + 1 - rank, gap)
    if all(isinstance(each, int) and each in known for each in named):
        check_along(op, a, tuple(each % rank for each in named))
