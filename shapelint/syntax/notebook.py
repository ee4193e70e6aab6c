"""Joins the code cells of a Jupyter notebook into one Python module, line for line."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any

import msgspec

from shapelint.syntax.errors import InvalidSource
from shapelint.syntax.lexical import COMMENT, STRING

_PYTHON_CELL_MAGICS = frozenset({"capture", "debug", "ipytest", "prun", "pypy", "python", "python3", "time", "timeit"})
_CELL_MAGIC = re.compile(r"%%(\w*)")
# IPython runs these without their `%`, unless they are used as variables.
_BARE_MAGIC = re.compile(
    r"(?:alias|cat|cd|conda|cp|env|history|load|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|pwd|pylab|reload_ext|reset"
    r"|rm|rmdir|run|set_env|store|time|timeit|uv|who|whos)[ \t]++(?![-+*/@%&|^<>]*=|[(\[,:#]|\.\w+ *[=(])\S"
)
_ESCAPE = re.compile(
    r"(?P<indent>[ \t]*+)(?:(?P<targets>[\w.,*()\[\] \t]+=[ \t]*)(?=[%!])|(?=[%!?/,;])|(?=[\w.*\[\]]+\?\??[ \t]*$))"
    r"(?P<command>(?:.*\\\n)*.*)\n",
    re.MULTILINE,
)
_TIMED = re.compile(r"%time[ \t](?=(.*))")
_BINDS_ANY_NAME = re.compile(r"%(?:run|store|pylab|load)\b")
_TOKEN = re.compile(rf"{STRING}|{COMMENT}|\\\n|[()\[\]{{}}\n]")
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: dict[str, Any] = {}


class _RawCell(msgspec.Struct):
    source: msgspec.Raw = msgspec.Raw()


class _RawNotebook(msgspec.Struct):
    cells: list[msgspec.Raw]


def cell_text(document: str, cell: int) -> str:
    return _text(_decode(document).cells[cell - 1])


def join_cells(document: str) -> tuple[str, list[tuple[int, int]]]:
    """The module, and for each of its lines the cell and the line in that cell. Other languages are left out."""
    notebook = _decode(document)
    if not _is_python(notebook.metadata, ("language_info", "name"), ("kernelspec", "language")):
        return "", []
    parts: list[str] = []
    places: list[tuple[int, int]] = []
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type != "code" or not _is_python(cell.metadata, ("vscode", "languageId")):
            continue
        text = _text(cell) + "\n"
        first = next((line for line in text.split("\n") if line.strip() and not line.lstrip().startswith("#")), "")
        magic = _CELL_MAGIC.match(first.lstrip())
        if (magic and magic[1] not in _PYTHON_CELL_MAGICS) or _BARE_MAGIC.match(first.lstrip()):
            continue
        lines = list(_without_escapes(text))
        if first.startswith((" ", "\t")):  # IPython takes a cell that is indented as a whole
            parts.append("if True:\n")
            places.append((number, 1))
        parts += lines
        places += [(number, line) for line in range(1, text.count("\n") + 1)]
    return "".join(parts), places


def json_lines(document: str) -> list[list[int]]:
    """For each cell, the line of the JSON document that holds each of its lines."""
    data = document.encode()
    cells = []
    end = counted = 0
    line = 1
    for raw in msgspec.json.decode(data, type=_RawNotebook).cells:
        start = data.index(bytes(raw), end)
        end = start + len(raw)
        source = bytes(msgspec.json.decode(raw, type=_RawCell).source)
        start = data.index(source, data.index(b'"source"', start)) if source else start
        holders = []
        for piece in _JSON_STRING.finditer(source):
            line += data.count(b"\n", counted, start + piece.start())
            counted = start + piece.start()
            holders += [line] * msgspec.json.decode(piece[0]).count("\n")
        cells.append([*holders, line])
    return cells


def _decode(document: str) -> _Notebook:
    try:
        return msgspec.json.decode(document, type=_Notebook)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InvalidSource(f"not a Jupyter notebook of format 4: {error}") from None


def _text(cell: _Cell) -> str:
    return re.sub(r"\r\n?", "\n", "".join(cell.source))


def _is_python(metadata: dict[str, Any], *keys: tuple[str, str]) -> bool:
    languages = (table.get(key) for name, key in keys if isinstance(table := metadata.get(name), dict))
    return "python" in str(next(filter(None, languages), "python")).lower()


def _without_escapes(text: str) -> Iterator[str]:
    """The logical lines of a cell, with Python in place of magics, shell commands and requests for help."""
    start = 0
    while start < len(text):
        if escape := _ESCAPE.match(text, start):
            end = escape.end()
            yield escape["indent"] + _stand_in(escape["targets"], escape["command"]) + "\n" * escape[0].count("\n")
        else:
            end = _logical_line_end(text, start)
            yield text[start:end]
        start = end


def _stand_in(targets: str | None, command: str) -> str:
    if targets:
        return targets + "get_ipython()"
    if _BINDS_ANY_NAME.match(command):
        return "from IPython import *"
    # What `%time` runs has its effect. The stand-in for the magic is as long, so that columns stay.
    if (timed := _TIMED.match(command)) and _parses(statement := "pass; " + timed[1]):
        return statement
    return "pass"


def _parses(statement: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(statement)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _logical_line_end(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)
