"""The shape grammar of the legacy `jax.mask` and `jax.shapecheck`."""

from collections.abc import Callable
from functools import lru_cache
from string import ascii_lowercase

from ..dims import Size
from ..dims.poly import product, terms_of
from .arithmetic import Dialect, Parser, Placeholder, Program, run_shape
from .errors import SpecError

__all__ = ["Placeholder", "format_size", "parse_shape"]

_DIALECT = Dialect(("+",), ("*",), None, {}, False)


def parse_shape(text: str, symbols: Callable[[str], Size]) -> tuple[Size | Placeholder, ...]:
    """The sizes of a spec such as `"(2*n, m+-1, _)"`. `symbols` gives the size for each name."""
    return run_shape(_parse(text), symbols)


def format_size(size: Size) -> str:
    """A size as this grammar spells it, with neither subtraction nor powers: `n+-1`."""
    terms = []
    for monomial, coefficient in terms_of(size):
        factors = [] if monomial and coefficient == 1 else [str(coefficient)]
        for atom in monomial:
            text = str(product(atom))
            factors.append(f"({text})" if "//" in text or "%" in text else text)
        terms.append("*".join(factors))
    return "+".join(terms) or "0"


@lru_cache(maxsize=1024)
def _parse(text: str) -> tuple[Program | Placeholder, ...]:
    shape = Parser(text.replace(" ", ""), _DIALECT).shape()
    for size in shape:
        if size is Placeholder.REST:
            raise SpecError("a jax.mask spec cannot contain '...'")
        for step in () if isinstance(size, Placeholder) else size:
            if isinstance(step, str) and step[0] not in ascii_lowercase:
                raise SpecError(f"the name {step!r} does not start with a lowercase letter")
    return shape
