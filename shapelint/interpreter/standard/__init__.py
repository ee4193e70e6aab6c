"""Models of Python's builtins and standard library."""

from __future__ import annotations

import math

from shapelint.interpreter.standard import chance, command_line, iteration, numbers, objects, records  # noqa: F401 - they register models
from shapelint.interpreter.standard.methods import method
from shapelint.interpreter.standard.registry import MODELS
from shapelint.interpreter.values import Value

__all__ = ["CONSTANTS", "MODELS", "is_harmless", "method"]

CONSTANTS: dict[str, Value] = {f"math.{name}": getattr(math, name) for name in ("pi", "e", "tau", "inf", "nan")}

# Calls into these change no list, dict or instance that they are given.
_HARMLESS = {"builtins", "math", "logging", "warnings", "time", "json", "os", "pprint", "inspect", "itertools"}
_HARMLESS |= {"typing", "textwrap", "re", "pathlib", "pickle", "statistics", "matplotlib", "pytest", "absl"}


def is_harmless(name: str) -> bool:
    return name.partition(".")[0] in _HARMLESS and name != "builtins.delattr"
