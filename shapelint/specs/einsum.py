"""Subscripts of `einsum`, such as `...ij,jk->...ik`."""

import re
from collections import Counter
from functools import lru_cache
from typing import TypeAlias

from .errors import SpecError, check_length

Labels: TypeAlias = tuple[str, ...]
ELLIPSIS = "..."


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[tuple[Labels, ...], Labels]:
    """The labels of each input and of the output. As in JAX, a label need not be an ASCII letter."""
    check_length(text)
    left, arrow, right = text.replace(" ", "").partition("->")
    inputs = tuple(_labels(operand) for operand in left.split(","))
    uses = Counter(label for operand in inputs for label in operand)
    if not arrow:
        leading = [ELLIPSIS] if uses.pop(ELLIPSIS, 0) else []
        return inputs, (*leading, *sorted(label for label, count in uses.items() if count == 1))
    output = _labels(right)
    for label in output:
        if output.count(label) > 1:
            raise SpecError(f"the output label {label!r} is repeated")
        if label != ELLIPSIS and label not in uses:
            raise SpecError(f"the output label {label!r} is in none of the inputs")
    return inputs, output


def _labels(operand: str) -> Labels:
    labels = tuple(re.findall(r"\.\.\.|.", operand, re.DOTALL))
    for label in labels:
        if label in (".", ",", "-", ">"):
            raise SpecError(f"{label!r} in {operand!r} is not a label")
    if labels.count(ELLIPSIS) > 1:
        raise SpecError(f"{operand!r} has more than one '...'")
    return labels
