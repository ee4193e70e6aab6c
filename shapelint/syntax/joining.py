"""Joins the code cells of a notebook into the text of one Python module."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from shapelint.syntax import magics
from shapelint.syntax.cells import CELL_MARK
from shapelint.syntax.comments import MARKER
from shapelint.syntax.errors import InvalidSource, Refused
from shapelint.syntax.lines import Line, indented, statements_in, text_of
from shapelint.syntax.notebook import Notebook

_SUPPRESSION = re.compile(rf"#\s*{MARKER}\s*ignore")


class Place(NamedTuple):
    """Where a line of the module comes from."""

    cell: int
    line: int
    shift: int  # what to add to a column of the module


class Joined(NamedTuple):
    code: str
    places: list[Place]
    errors: list[InvalidSource]  # one for each cell that does not parse, with its line in `code`


def join_cells(notebook: Notebook) -> Joined:
    module: list[Line] = []
    places: list[Place] = []
    errors: list[InvalidSource] = []
    variables: set[str] = set()
    for number, cell in enumerate(notebook.cells, 1):
        if not cell.is_python:
            continue
        lines = magics.to_python(cell.text)
        statements = statements_in(lines)
        variables.update(_variables(statements or []))
        if statements is None and (error := _syntax_error(lines)):
            if not cell.is_meant_to_fail:
                line = len(module) + 1 + min(error.line, len(lines))
                errors.append(InvalidSource(_without_line_numbers(str(error)), line, error.column))
            lines = [*map(_suppression_only, lines), magics.stand_in(lines)]
        elif cell.is_meant_to_fail:
            lines = [Line("try:", 1), Line(" pass", 1), *indented(lines), Line("except Exception: pass", 1)]
        for each in (Line(CELL_MARK, 1), *lines):
            module.append(_with_rebinding(each, variables))
            places.append(Place(number, each.number, each.shift))
    return Joined(text_of(module), places, errors)


def _syntax_error(lines: list[Line]) -> InvalidSource | None:
    """libcst has the last word, since it knows newer syntax than the running Python."""
    from shapelint.syntax.parse import check_syntax

    try:
        check_syntax(text_of(lines))
    except InvalidSource as error:
        return error
    except Refused:  # the module will be refused for the same reason
        pass
    return None


def _without_line_numbers(message: str) -> str:
    """They count the lines of the rewritten cell."""
    return re.sub(r" \(detected at line \d+\)| on line \d+", "", message)


def _suppression_only(line: Line) -> Line:
    comment = _SUPPRESSION.search(line.text)
    text = "pass " + line.text[comment.start() :] if comment else ""
    return Line(text, line.number, line.shift + len(line.text) - len(text) if comment else line.shift)


def _with_rebinding(line: Line, variables: set[str]) -> Line:
    if not line.rebinds:
        return line
    names = variables if "*" in line.rebinds else variables.intersection(line.rebinds)
    return line._replace(text=line.text + "".join(f"; {name} = {magics.UNKNOWN}" for name in sorted(names)))


def _variables(statements: list[ast.stmt]) -> Iterator[str]:
    """The names that a cell assigns or defines. No magic is likely to replace an import."""
    pending: list[ast.AST] = [*statements]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, ast.comprehension):
            pending += ast.iter_child_nodes(node)
