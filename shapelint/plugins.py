"""The one place where the engine reaches `shapelint.rules`, which imports the engine and so is loaded by name."""

from __future__ import annotations

from importlib import import_module
from typing import Any


def load(name: str) -> Any:
    return import_module(f"shapelint.rules.{name}")
