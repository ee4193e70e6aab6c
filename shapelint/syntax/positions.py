"""Finds where IR nodes are in their text.

libcst keeps no positions. Its `PositionProvider` prints the tree again and measures every node, at four times the
cost of the parse. We print it too, but only count tokens, and only in the pieces that are asked about.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import accumulate, groupby
from typing import Any, NamedTuple, cast

import libcst as cst

from shapelint.syntax import ir
from shapelint.syntax.parse import Syntaxes
from shapelint.syntax.statements import Lowering
from shapelint.syntax.tables import without_tables

_UNRECORDED = nullcontext()


class Span(NamedTuple):
    """Lines and columns start at 1 and count code points; `end_column` is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


def locate(
    text: str, tree: ir.Module, ids: Iterable[int], *, documentation: bool = False, kept: Syntaxes | None = None
) -> dict[int, Span]:
    """Where some nodes are, given what `parse` was given and gave."""
    text, kept = without_tables(text), {} if kept is None else kept
    first_ids, starts = zip(*tree.pieces, strict=True)
    spans: dict[int, Span] = {}
    line, counted = 0, 0
    for number, nodes in groupby(sorted(ids), lambda node: bisect_right(first_ids, node) - 1):
        start = starts[number]
        piece = text[start : starts[number + 1] if number + 1 < len(starts) else None]
        line, counted = line + text.count("\n", counted, start), start
        syntax = kept[piece] = kept.get(piece) or cst.parse_module(piece)
        lowering = Lowering(documentation=documentation)
        lowering.piece(piece, syntax)
        origins = {node: lowering.origins[node - first_ids[number]] for node in nodes}
        try:
            spans |= _spans(syntax, origins, line)
        except RecursionError:
            _allow_any_depth(kept.pop(piece))  # after which it cannot be lowered again
            spans |= _spans(syntax, origins, line)
    return spans


def _spans(syntax: cst.Module, origins: dict[int, cst.CSTNode], lines_before: int) -> dict[int, Span]:
    printer = _Printer(syntax, origins.values()).print()
    text = "".join(printer.tokens)
    offsets = [0, *accumulate(map(len, printer.tokens))]
    line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]

    def place(offset: int) -> tuple[int, int]:
        line = bisect_right(line_starts, offset)
        return lines_before + line, offset - line_starts[line - 1] + 1

    def span(origin: cst.CSTNode) -> Span:
        extent = printer.extents[id(origin)]
        start, end = (offsets[min(token, len(offsets) - 1)] for token in (extent.start, extent.end))
        return Span(*place(start), *place(start + len(text[start:end].rstrip())))

    return {node: span(origin) for node, origin in origins.items()}


def _allow_any_depth(root: cst.CSTNode) -> None:
    """Give the nodes of this one tree classes that print without recursing in C.

    libcst's `_codegen` passes `**options` to a bound method, which does. Python 3.12 caps such recursion whatever the
    recursion limit, and a long sum or `elif` chain goes deeper.
    """
    pending = [root]
    while pending:
        node = pending.pop()
        pending += node.children
        object.__setattr__(node, "__class__", _deep_variant(type(node)))  # nodes are frozen


@cache
def _deep_variant(kind: type[cst.CSTNode]) -> type:
    def codegen(self: cst.CSTNode, state: Any, **options: Any) -> None:
        state.before_codegen(self)
        kind._codegen_impl(self, state, **options)
        state.after_codegen(self)

    return type(kind.__name__, (kind,), {"__slots__": (), "_codegen": codegen})


class _Extent:
    """The tokens of one node. As a context, it narrows itself to those printed inside."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self.start = self.end = 0
        self.narrowed = False

    def __enter__(self) -> None:
        self.start = len(self.tokens)

    def __exit__(self, *exception: object) -> None:
        self.end = len(self.tokens)
        self.narrowed = True


class _Printer:
    """Stands in for libcst's `CodegenState`."""

    def __init__(self, module: cst.Module, wanted: Iterable[cst.CSTNode]) -> None:
        self.module = module
        self.default_indent = module.default_indent
        self.default_newline = module.default_newline
        self.tokens: list[str] = []
        self.indent_tokens: list[str] = []
        self.add_token = self.tokens.append
        self.increase_indent = self.indent_tokens.append
        self.decrease_indent = self.indent_tokens.pop
        self.extents = {id(node): _Extent(self.tokens) for node in wanted}

    def print(self) -> _Printer:
        self.module._codegen(cast(Any, self))
        return self

    def add_indent_tokens(self) -> None:
        self.tokens += self.indent_tokens

    def pop_trailing_newline(self) -> None:
        """A last newline moves nothing."""

    def before_codegen(self, node: cst.CSTNode) -> None:
        if id(node) in self.extents:
            self.extents[id(node)].start = len(self.tokens)

    def after_codegen(self, node: cst.CSTNode) -> None:
        if id(node) in self.extents and not self.extents[id(node)].narrowed:
            self.extents[id(node)].end = len(self.tokens)

    def record_syntactic_position(self, node: cst.CSTNode, **ends: object) -> AbstractContextManager[None]:
        """libcst wraps this around a node without its parentheses, comments and separators."""
        return self.extents.get(id(node), _UNRECORDED)
