"""Signatures of generalized ufuncs, such as `(m,n),(n)->(m)`, as `vectorize` reads them."""

import re
from functools import lru_cache
from typing import TypeAlias

from .errors import SpecError, check_length

Arguments: TypeAlias = tuple[tuple[str, ...], ...]

_ARGUMENT = r"\((?:\w+(?:,\w+)*)?\)"
_ARGUMENTS = re.compile(rf"{_ARGUMENT}(?:,{_ARGUMENT})*")


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[Arguments, Arguments]:
    """The core axis names of each input and of each output. Whitespace is ignored."""
    check_length(text)
    inputs, arrow, outputs = "".join(text.split()).partition("->")
    if not arrow:
        raise SpecError("a signature needs '->' between its inputs and outputs")
    return _arguments(inputs), _arguments(outputs)


def _arguments(text: str) -> Arguments:
    if not _ARGUMENTS.fullmatch(text):
        raise SpecError(f"expected axis names in parentheses, such as '(m,n),(n)', but found {text!r}")
    return tuple(tuple(names.split(",")) if names else () for names in text[1:-1].split("),("))
