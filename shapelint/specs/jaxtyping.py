"""The axis grammar of jaxtyping annotations, such as `Float[Array, "*batch #n n+1"]`."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ..dims import Size
from .arithmetic import EXTREMES, Dialect, Parser, Program, run
from .errors import SpecError, check_length

_DIALECT = Dialect(("+", "-"), ("*", "/", "//", "%"), "**", EXTREMES, True)


class AxisSpec(NamedTuple):
    """One axis, or any number of them if variadic. It is anonymous if it has no name, size or expression."""

    name: str | None = None
    fixed: int | None = None
    expression: str | None = None
    variadic: bool = False
    broadcastable: bool = False
    per_leaf: bool = False


@lru_cache(maxsize=4096)
def parse(text: str) -> tuple[AxisSpec, ...]:
    check_length(text)
    axes = tuple(_axis(token) for token in text.split())
    if sum(axis.variadic for axis in axes) > 1:
        raise SpecError("only one axis can be variadic ('...' or '*name')")
    return axes


def _axis(token: str) -> AxisSpec:
    if "," in token and "(" not in token:
        raise SpecError(f"{token!r}: axes are separated by spaces, not commas")
    if token.endswith("#"):
        raise SpecError(f"{token!r}: '#' goes before the axis, not after it")
    if token == "...":
        return AxisSpec(variadic=True)
    if "..." in token:
        raise SpecError(f"{token!r}: '...' must stand alone")
    prefixes, body = _split_prefixes(token)
    broadcastable = "#" in prefixes
    if not body or body.isidentifier():
        if "_" not in prefixes:
            return AxisSpec(body, None, None, "*" in prefixes, broadcastable, "?" in prefixes)
        if broadcastable:
            raise SpecError(f"{token!r}: an anonymous axis cannot be broadcastable")
        return AxisSpec(variadic="*" in prefixes)
    if misplaced := prefixes.replace("#", ""):
        raise SpecError(f"{token!r}: {misplaced[0]!r} applies to a name, not to a size or an expression")
    try:
        return AxisSpec(fixed=int(body), broadcastable=broadcastable)
    except ValueError:
        return AxisSpec(expression=body, broadcastable=broadcastable)


def _split_prefixes(token: str) -> tuple[str, str]:
    """The prefixes and the body of a token, without the comment in `comment=body`."""
    prefixes, body = "", token
    while body:
        if body[0] in prefixes:
            raise SpecError(f"{token!r}: {body[0]!r} is repeated")
        if body[0] in "#*_?":
            prefixes, body = prefixes + body[0], body[1:]
        elif body.count("=") == 1:
            body = body.partition("=")[2]
        else:
            break
    return prefixes, body


def evaluate(
    expression: str, lookup: Callable[[str], Size | None], argument: Callable[[str], Size | None]
) -> Size | None:
    """The size that an expression stands for, or None if that is unknown.

    `lookup` gives the size of an axis name, and `argument` the value of the text inside `{...}`.
    """

    def resolve(name: str) -> Size:
        size = argument(name[1:-1]) if name.startswith("{") else lookup(name)
        if size is None:
            raise SpecError(f"{name} is unknown")
        return size

    try:
        return run(_compile(expression), resolve)
    except SpecError:
        return None


@lru_cache(maxsize=1024)
def _compile(expression: str) -> Program:
    parser = Parser(expression, _DIALECT)
    program = parser.expression()
    parser.finish()
    return program
