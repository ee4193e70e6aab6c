"""The options of a `# shapelint: padded seq left fill=0 mask=~is_pad` comment."""

from __future__ import annotations

from typing import NamedTuple

from shapelint.specs.errors import SpecError


class PaddedAxis(NamedTuple):
    name: str
    left: bool = False
    fill: float | None = None  # None for garbage
    mask: str | None = None  # the parameter that is the mask
    inverted: bool = False  # the mask is true in the padding


def parse(text: str) -> list[PaddedAxis]:
    """One or more names of axes, and then the options that they share."""
    names: list[str] = []
    axis = PaddedAxis("")
    for word in "=".join(part.strip() for part in text.split("=")).replace(",", " ").split():
        option, equals, value = word.partition("=")
        if word in ("left", "right") and names:
            axis = axis._replace(left=word == "left")
        elif option == "fill" and equals:
            axis = axis._replace(fill=_number(value))
        elif option == "mask" and value.removeprefix("~").isidentifier():
            axis = axis._replace(mask=value.removeprefix("~"), inverted=value.startswith("~"))
        elif word.isidentifier():
            names.append(word)
        else:
            raise SpecError(f"`{word}` is none of `left`, `fill=NUMBER`, `mask=NAME` and `mask=~NAME`")
    if not names:
        raise SpecError("expected `padded NAME [left] [fill=NUMBER] [mask=NAME]`")
    return [axis._replace(name=name) for name in names]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise SpecError(f"the fill `{text}` is not a number") from None
