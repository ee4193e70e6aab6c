"""Text to IR.

A file is parsed in pieces, one for each of its top-level definitions. So only one piece of libcst's large tree is held
at a time, an edit costs the parse of one piece, and so does finding where a node is.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import libcst as cst

from shapelint.syntax import cells, ir
from shapelint.syntax.errors import InvalidSource, Refused
from shapelint.syntax.limits import check_limits
from shapelint.syntax.statements import Lowering
from shapelint.syntax.tables import without_tables

Syntaxes: TypeAlias = dict[str, cst.Module]  # pieces that have been parsed, by their text

# A line of code, if only blank lines and comments part it from a definition. One in a string makes a piece fail.
_END_OF_PIECE = re.compile(r"^(?:[ \t]++\S|[^#@\s]).*\n(?=(?:#.*\n|[ \t]*\n)++(?:def |class |@|async def ))", re.M)


def parse(text: str, *, documentation: bool = False, kept: Syntaxes | None = None) -> ir.Module:
    """`kept` holds the pieces of an earlier version, and is left with this one's. Raises InvalidSource or Refused."""
    text = without_tables(text)
    check_limits(text)
    earlier, fresh = kept or {}, Syntaxes()

    def syntax_of(piece: str) -> cst.Module:
        syntax = earlier.get(piece) or _parse(piece)
        return syntax if kept is None else fresh.setdefault(piece, syntax)

    try:
        tree = _lower(text, [0, *(end.end() for end in _END_OF_PIECE.finditer(text))], syntax_of, documentation)
    except _Unparsed:
        try:
            tree = _lower(text, [0], syntax_of, documentation)
        except _Unparsed as error:
            raise _diagnose(text, error) from None
    if kept is not None:
        kept.clear()
        kept.update(fresh)
    if text.startswith(cells.CELL_MARK):
        cells.group_marked_cells(tree)
    elif "marimo" in tree.imports:
        cells.inline_marimo_cells(tree)
    return tree


def check_syntax(text: str) -> None:
    """Raises InvalidSource or Refused."""
    text = without_tables(text)
    check_limits(text)
    try:
        _parse(text)
    except _Unparsed as error:
        raise _diagnose(text, error) from None


def _lower(text: str, starts: list[int], syntax_of: Callable[[str], cst.Module], documentation: bool) -> ir.Module:
    lowering = Lowering(documentation=documentation)
    body: list[ir.Stmt] = []
    pieces = []
    for start, end in pairwise([*starts, len(text)]):
        body += lowering.piece(text[start:end], syntax_of(text[start:end]))
        pieces.append((lowering.first_id, start))
    return lowering.module(body, pieces)


class _Unparsed(Exception):
    """libcst's own errors share no base class, and differ between its releases."""


def _parse(text: str) -> cst.Module:
    try:
        return cst.parse_module(text)
    except (MemoryError, RecursionError):
        raise
    except Exception as error:
        raise _Unparsed(getattr(error, "message", error)) from None


def _diagnose(text: str, failure: _Unparsed) -> InvalidSource | Refused:
    """Python's own parser has the better messages and places, and tells a fault of the file from one of libcst."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        return InvalidSource(error.msg, error.lineno or 1, max(error.offset or 1, 1))
    except (ValueError, RecursionError, MemoryError) as error:
        return InvalidSource(str(error) or "invalid syntax")
    reason = str(failure).partition("\n")[0]
    return Refused(f"libcst cannot parse it, although Python can ({reason})")
