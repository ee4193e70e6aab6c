"""The shape and constraint grammar of `jax.export.symbolic_shape` and jax2tf's `polymorphic_shapes`."""

import operator
from collections.abc import Callable
from functools import lru_cache

from ..dims import Relation, Size
from .arithmetic import EXTREMES, Dialect, Parser, Placeholder, Program, run, run_shape
from .errors import SpecError

__all__ = ["Placeholder", "parse_constraint", "parse_shape"]

_DIALECT = Dialect(("+", "-"), ("*",), "^", {"floordiv": operator.floordiv, "mod": operator.mod, **EXTREMES}, False)


def parse_shape(text: str, symbols: Callable[[str], Size]) -> tuple[Size | Placeholder, ...]:
    """The sizes of a spec such as `"b, 2*n, _, ..."`. `symbols` gives the size for each name."""
    return run_shape(_parse(text), symbols)


def parse_constraint(text: str, symbols: Callable[[str], Size]) -> Relation:
    """The relation that a constraint such as `"mod(n, 2) == 0"` states."""
    for comparison in ("==", ">=", "<="):
        left, found, right = text.partition(comparison)
        if found:
            larger, smaller = (right, left) if comparison == "<=" else (left, right)
            gap = run((*_one_size(larger), *_one_size(smaller), operator.sub), symbols)
            return Relation(gap, "==" if comparison == "==" else ">=")
    raise SpecError("a constraint needs one of '==', '>=' or '<='")


@lru_cache(maxsize=1024)
def _parse(text: str) -> tuple[Program | Placeholder, ...]:
    return Parser(text, _DIALECT).shape()


def _one_size(text: str) -> Program:
    sizes = _parse(text)
    if len(sizes) != 1 or isinstance(sizes[0], Placeholder):
        raise SpecError("each side of a constraint must be one size")
    return sizes[0]
