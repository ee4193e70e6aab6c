"""The text of source files and notebooks, and places in it. Nothing here needs libcst."""

from __future__ import annotations

import re
from importlib.util import decode_source
from typing import NamedTuple

from shapelint.project.disk import read_file
from shapelint.report.finding import Location
from shapelint.report.suppressions import Suppression
from shapelint.syntax import notebook
from shapelint.syntax.comments import suppression_comments
from shapelint.syntax.errors import InvalidSource, Refused


class Source(NamedTuple):
    path: str
    code: str
    places: list[tuple[int, int]] | None = None  # in a notebook, the cell and its line for each line of `code`

    def location(self, line: int, column: int, end_line: int, end_column: int) -> Location:
        cell, first = self._place(line)
        end_cell, last = self._place(end_line)
        if end_cell != cell:
            last, end_column = first, column + 1
        return Location(self.path, first, column, last, end_column, cell)

    def suppressions(self) -> list[Suppression]:
        found = []
        for comment in suppression_comments(self.code):
            location = self.location(comment.line, comment.column, comment.line, comment.end_column)
            (cell, first), (_, last) = self._place(comment.first_line), self._place(comment.last_line)
            if cell != location.cell:
                first = last = location.line
            found.append(Suppression(location, comment.text, first, last))
        return found

    def _place(self, line: int) -> tuple[int | None, int]:
        return self.places[min(line, len(self.places)) - 1] if self.places else (None, line)


def load_source(path: str, content: bytes | str) -> Source:
    """Raises InvalidSource."""
    text = _decode(content)
    return Source(path, *notebook.join_cells(text)) if path.lower().endswith(".ipynb") else Source(path, text)


def source_lines(path: str, cell: int | None, text: str | None = None) -> list[str]:
    """The lines of a file or of one of its cells, as written; none if it cannot be read."""
    try:
        document = _decode(read_file(path) if text is None else text)
        return (document if cell is None else notebook.cell_text(document, cell)).removesuffix("\n").split("\n")
    except (Refused, InvalidSource, IndexError):
        return []


def notebook_lines(path: str) -> list[list[int]]:
    """For each cell, the line of a notebook's JSON that holds each of its lines; none if it cannot be read."""
    try:
        return notebook.json_lines(_decode(read_file(path)))
    except (Refused, InvalidSource, ValueError):
        return []


def _decode(content: bytes | str) -> str:
    try:
        if isinstance(content, bytes):
            content = decode_source(content)
        else:
            content = re.sub(r"\r\n?", "\n", content.removeprefix("\ufeff"))
        content.encode()  # lone surrogates are not text
    except UnicodeDecodeError as error:
        raise InvalidSource(f"cannot decode the file: {error}", error.object.count(b"\n", 0, error.start) + 1) from None
    except (SyntaxError, ValueError, LookupError) as error:
        raise InvalidSource(f"cannot decode the file: {error}") from None
    return content
