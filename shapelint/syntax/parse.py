"""Text to IR."""

from __future__ import annotations

import ast
import warnings
from typing import NamedTuple

import libcst as cst

from shapelint.syntax import ir
from shapelint.syntax.comments import MARKER
from shapelint.syntax.errors import InvalidSource, Refused
from shapelint.syntax.limits import check_limits
from shapelint.syntax.statements import Lowering


class Parsed(NamedTuple):
    tree: ir.Module
    syntax: cst.Module
    origins: list[cst.CSTNode]  # by id, the syntax that each node of `tree` points at


def parse(text: str, *, documentation: bool = False) -> Parsed:
    """Raises InvalidSource or Refused."""
    check_limits(text)
    try:
        syntax = cst.parse_module(text)
    except (MemoryError, RecursionError):
        raise
    except Exception as error:  # libcst's errors share no base class, and differ between its releases
        raise _diagnose(text, error) from None
    lowering = Lowering(documentation=documentation, has_directives=MARKER in text)
    return Parsed(lowering.module(syntax), syntax, lowering.origins)


def _diagnose(text: str, failure: Exception) -> InvalidSource | Refused:
    """Python's own parser has the better messages and places, and tells a fault of the file from one of libcst."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        return InvalidSource(error.msg, error.lineno or 1, max(error.offset or 1, 1))
    except (ValueError, RecursionError, MemoryError) as error:
        return InvalidSource(str(error) or "invalid syntax")
    reason = str(getattr(failure, "message", failure)).partition("\n")[0]
    return Refused(f"libcst cannot parse it, although Python can ({reason})")
