"""One file as the search for edits sees it: its text, its syntax, and the shapes on the way to a fault.

The syntax is Python's own `ast`, which has positions for free. An edit replaces a span of the text, so all else keeps
its formatting.
"""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shapelint.project.jobs import Glimpse
from shapelint.project.shapes import Shape
from shapelint.project.sources import Source
from shapelint.report.finding import Location, Suggestion

_LONGEST_QUOTE = 30


class Span(NamedTuple):
    """Offsets in the text."""

    start: int
    end: int


class Code:
    def __init__(self, source: Source, glimpses: Iterable[Glimpse]) -> None:
        """Raises SyntaxError for syntax that is newer than the running Python."""
        self.source = source
        self.text = source.code
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(self.text)
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self._lines = self.text.split("\n")
        self._starts = [0, *(newline.end() for newline in re.finditer("\n", self.text))]
        self._shapes = {each.location: each.sighting.shape for each in glimpses if each.sighting.shape is not None}

    def shape(self, node: ast.expr) -> Shape | None:
        return self._shapes.get(self.location(self.span(node)))

    def node_at(self, location: Location) -> ast.expr | ast.stmt | None:
        """The innermost expression or statement that covers a place."""
        start, end = (location.line, location.column), (location.end_line, location.end_column)
        found = None
        for node in self.parents:  # outermost first
            if isinstance(node, ast.expr | ast.stmt) and (location.cell or _has_line(node, location.line)):
                own = self.location(self.span(node))
                if (
                    own.cell == location.cell
                    and (own.line, own.column) <= start
                    and end <= (own.end_line, own.end_column)
                ):
                    found = node
        return found

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> Span:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return Span(self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset))

    def outer_span(self, node: ast.expr) -> Span:
        """With the parentheses that are its own, and not those of a call."""
        start, end = self.span(node)
        parent = self.parents[node]
        floor = -1
        if isinstance(parent, ast.Call) and node is not parent.func:
            floor = self.text.index("(", self.span(parent.func).end)
        while True:
            before, after = len(self.text[:start].rstrip()) - 1, len(self.text) - len(self.text[end:].lstrip())
            if before <= floor or self.text[before] + self.text[after : after + 1] != "()":
                return Span(start, end)
            start, end = before, after + 1

    def written(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def quoted(self, node: ast.expr) -> str:
        """For a message."""
        words = " ".join(self.written(self.span(node)).split())
        return f"`{words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 3] + '...'}`"

    def location(self, span: Span) -> Location:
        return self.source.location(*self._place(span.start), *self._place(span.end))

    def edit(self, span: Span, replacement: str, message: str) -> Suggestion:
        return Suggestion(self.location(span), replacement, message)

    def replace(self, node: ast.expr, replacement: str, message: str) -> Suggestion:
        return self.edit(self.span(node), replacement, message)

    def append(self, node: ast.expr, suffix: str, message: str) -> Suggestion:
        """Add an attribute, a call or an index."""
        span = self.outer_span(node)
        if span != self.span(node) or isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
            return self.edit(Span(span.end, span.end), suffix, message)
        return self.edit(span, f"({self.written(span)}){suffix}", message)

    def swap(self, first: ast.expr, second: ast.expr, *, bracket_first: bool = False) -> Suggestion:
        a, b = self.outer_span(first), self.outer_span(second)
        moved = f"({self.written(a)})" if bracket_first and a == self.span(first) else self.written(a)
        swapped = self.written(b) + self.text[a.end : b.start] + moved
        return self.edit(Span(a.start, b.end), swapped, f"swap {self.quoted(first)} and {self.quoted(second)}")

    def _offset(self, line: int, byte: int) -> int:
        text = self._lines[line - 1]
        return self._starts[line - 1] + (byte if text.isascii() else len(text.encode()[:byte].decode()))

    def _place(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1


def _has_line(node: ast.expr | ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or line)
