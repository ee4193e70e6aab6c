"""The methods of strings. Known ones name attributes, registry entries and the axes of an einsum."""

from __future__ import annotations

import re
import string
from collections.abc import Callable

from shapelint.interpreter.domain.axes import Dim
from shapelint.interpreter.domain.containers import List
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Scalar, Test, Unknown, Unsure, Value
from shapelint.interpreter.python import sequences
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import constant, model

_LONGEST = 500

for _name in ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits"):
    constant(getattr(string, _name), f"string.{_name}")


def _is_literal(value: Value) -> bool:
    return all(map(_is_literal, value)) if isinstance(value, tuple) else isinstance(value, (str, int, float))


def _text_method(name: str, vague: Callable[[], Value]) -> None:
    """`vague` gives the result where an argument is not known."""

    @model(f"builtins.str.{name}")
    def run(call: Invocation, text: str, /, *args: Value, **named: Value) -> Value:
        known = tuple(sequences.known_items(arg) if isinstance(arg, List) else arg for arg in args)
        may_be_huge = name == "format" and re.search(r":[^}]*(\d{3}|{)", text)
        if may_be_huge or not _is_literal((*known, *named.values())) or len(f"{text}{known}{named}") > _LONGEST:
            return vague()
        try:
            result = getattr(text, name)(*known, **named)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unsure from None
        return List(tuple(result)) if isinstance(result, list) else result


_RESULTS: dict[str, Callable[[], Value]] = {
    "lower upper casefold title capitalize strip lstrip rstrip removeprefix removesuffix": lambda: Scalar("str"),
    "join replace format": lambda: Scalar("str"),
    "startswith endswith isdigit isalpha isalnum isnumeric islower isupper isspace isidentifier": Test,
    "count find rfind index": lambda: Dim(None),
    "split rsplit splitlines partition rpartition": lambda: Unknown(untracked("the parts of a text")),
}
for _names, _vague in _RESULTS.items():
    for _name in _names.split():
        _text_method(_name, _vague)


@model("chr")
def character(call: Invocation, code: Value, /) -> Value:
    return chr(code) if isinstance(code, int) and 0 <= code < 128 else Scalar("str")


@model("ord")
def code_of(call: Invocation, text: Value, /) -> Value:
    return ord(text) if isinstance(text, str) and len(text) == 1 else Dim(None)
