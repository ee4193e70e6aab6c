"""Symbolic sizes, what is known about them, and counterexamples."""

from .facts import Facts
from .formulas import dilate, divide_shape_sizes, stride
from .poly import Poly, Size, TooComplex, evaluate, maximum, minimum, symbol, symbols_of
from .relations import Relation, relation
from .symbols import Kind, Symbol, numbered_for
from .verdict import conflict

__all__ = [
    "Facts",
    "Kind",
    "Poly",
    "Relation",
    "Size",
    "Symbol",
    "TooComplex",
    "conflict",
    "dilate",
    "divide_shape_sizes",
    "evaluate",
    "maximum",
    "minimum",
    "numbered_for",
    "relation",
    "stride",
    "symbol",
    "symbols_of",
]
