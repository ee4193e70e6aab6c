"""Patterns of einops, such as `b (h w) ... -> b h w (...)`.

Each axis of an array is a group of names and anonymous sizes; `()` and `1` are the empty group. A bare `...` stands
for any number of axes and is the group `ELLIPSIS`, that is `("...",)`. In parentheses it is one axis, their product,
so `(...)` is the distinct group `("...", 1)`. No other group contains a 1.
"""

import re
from functools import lru_cache
from typing import TypeAlias

from .errors import SpecError, check_length

Group: TypeAlias = tuple[str | int, ...]
Side: TypeAlias = tuple[Group, ...]
ELLIPSIS: Group = ("...",)
FLATTENED_ELLIPSIS: Group = ("...", 1)


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[Side, Side]:
    """Both sides of a pattern for `rearrange`, `reduce` or `repeat`, with the checks that all three make."""
    left, right = (parse_side(side) for side in _split(text))
    if any("..." in group for group in left if group != ELLIPSIS):
        raise SpecError("'...' cannot be in parentheses on the left side")
    if ELLIPSIS not in left and any("..." in group for group in right):
        raise SpecError("'...' is on the right side but not on the left")
    return left, right


@lru_cache(maxsize=1024)
def parse_side(text: str, *, allow_underscore: bool = False, allow_duplicates: bool = False) -> Side:
    """One side of a pattern. `parse_shape` allows `_`, and the inputs of `einsum` also allow duplicates."""
    check_length(text)
    groups: list[Group] = []
    opened: list[str | int] | None = None
    seen: set[str] = set()
    for token in re.findall(r"[()]|[^() ]+", text.replace("\N{HORIZONTAL ELLIPSIS}", "...")):
        if token == "(":
            if opened is not None:
                raise SpecError("parentheses cannot be nested")
            opened = []
        elif token == ")":
            if opened is None:
                raise SpecError("')' has no matching '('")
            groups.append(FLATTENED_ELLIPSIS if opened == ["..."] else tuple(opened))
            opened = None
        else:
            member = _member(token, allow_underscore)
            if isinstance(member, str) and member != "_":
                if member in seen and (member == "..." or not allow_duplicates):
                    raise SpecError(f"{member!r} appears twice on one side")
                seen.add(member)
            members = () if member == 1 else (member,)
            if opened is None:
                groups.append(members)
            else:
                opened += members
    if opened is not None:
        raise SpecError("'(' is never closed")
    return tuple(groups)


@lru_cache(maxsize=1024)
def parse_einsum(text: str) -> tuple[tuple[tuple[str, ...], ...], tuple[str, ...]]:
    """The labels of each input and of the output of `einops.einsum`, in the form that `einsum.parse` gives."""
    left, right = _split(text)
    inputs = tuple(_labels(parse_side(side, allow_underscore=True, allow_duplicates=True)) for side in left.split(","))
    output = _labels(parse_side(right, allow_underscore=True))
    for label in output:
        if label != "..." and not any(label in operand for operand in inputs):
            raise SpecError(f"the output axis {label!r} is in none of the inputs")
    return inputs, output


@lru_cache(maxsize=1024)
def parse_pack(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names before and after the `*` of a pattern for `pack` or `unpack`."""
    check_length(text)
    names = text.split()
    if "*" not in names:
        raise SpecError("the pattern needs a '*' axis")
    for name in names:
        if names.count(name) > 1:
            raise SpecError(f"{name!r} appears twice")
        if name != "*":
            _check_name(name)
    star = names.index("*")
    return tuple(names[:star]), tuple(names[star + 1 :])


def _split(text: str) -> list[str]:
    check_length(text)
    sides = text.split("->")
    if len(sides) != 2:
        raise SpecError("a pattern needs exactly one '->'")
    return sides


def _member(token: str, allow_underscore: bool) -> str | int:
    if token.isdecimal():
        if int(token) == 0:
            raise SpecError("an anonymous axis cannot have size 0")
        return int(token)
    if token != "..." and not (allow_underscore and token == "_"):
        _check_name(token)
    return token


def _check_name(name: str) -> None:
    if not name.isidentifier():
        raise SpecError(f"{name!r} is not a valid axis name")
    if name.startswith("_") or name.endswith("_"):
        raise SpecError(f"the axis name {name!r} cannot start or end with an underscore")


def _labels(side: Side) -> tuple[str, ...]:
    labels = []
    for group in side:
        name, *others = ELLIPSIS if group == FLATTENED_ELLIPSIS else group or (1,)
        if others or isinstance(name, int):
            raise SpecError("einsum takes only named axes, without groups or sizes")
        labels.append(name)
    return tuple(labels)
