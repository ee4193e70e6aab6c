"""Searching a piece of syntax, for the few questions that are about how code is written."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import astuple

from shapelint.syntax import ir


def walk(root: object) -> Iterator[ir.Node]:
    """Each node in a node or a list of them, in source order. It enters no function and no comprehension."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ir.Node):
            yield node
        if isinstance(node, (list, tuple)):
            pending += reversed(node)
        elif isinstance(node, Struct) and not isinstance(node, (ir.Name, ir.FunctionDef, ir.Comprehension)):
            pending += reversed(astuple(node))
