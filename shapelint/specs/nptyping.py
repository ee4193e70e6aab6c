"""The shape expressions of nptyping and numpydantic, such as `"N, * rows, [x, y], ..."`."""

import re

from .errors import SpecError, check_length
from .jaxtyping import AxisSpec

_LABEL = r"[a-z]\w*"
_AXIS = re.compile(rf"(\d+|[A-Z]\w*|\*|\[\s*{_LABEL}(?:\s*,\s*{_LABEL})*\s*\])(?:\s+{_LABEL})*")
_RANGE = re.compile(rf"(?:\d+|\*)\s*-\s*(?:\d+|\*)(?:\s+{_LABEL})*")


def parse(text: str, ranges: bool = False) -> tuple[AxisSpec, ...]:
    """The axes. numpydantic also has `ranges` such as `2-4`, of which only the axis is kept."""
    check_length(text)
    words = [word.strip() for word in re.split(r",(?![^\[]*\])", re.sub("['\"]", "", text))]
    if words == ["*", "..."]:  # the spelling of any shape, that of a scalar too
        return (AxisSpec(variadic=True),)
    is_open = len(words) > 1 and words[-1] == "..."
    axes = tuple(AxisSpec() if ranges and _RANGE.fullmatch(word) else _axis(word) for word in words[: -is_open or None])
    return (*axes, AxisSpec(variadic=True)) if is_open else axes


def _axis(word: str) -> AxisSpec:
    found = _AXIS.fullmatch(word)
    if not found:
        raise SpecError(f"{word!r} is not a size, `*`, a capitalised name or a list of labels")
    size = found[1]
    if size.startswith("["):
        return AxisSpec(fixed=size.count(",") + 1)
    return AxisSpec(fixed=int(size)) if size.isdecimal() else AxisSpec(None if size == "*" else size)
