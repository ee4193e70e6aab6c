"""The values of literals and identifiers, from their spelling. None stands for a value that the IR does not hold."""

from __future__ import annotations

import ast
import unicodedata
import warnings

import libcst as cst


def identifier(node: cst.Name) -> str:
    name = node.value
    return name if name.isascii() else unicodedata.normalize("NFKC", name)


def integer(spelling: str) -> int | None:
    if len(spelling) > 80:
        return None
    value = int(spelling, 0)
    return value if value < 2**63 else None


def string(node: cst.SimpleString) -> str | None:
    spelling = node.value
    if spelling[0] in "'\"" and "\\" not in spelling:
        return spelling[3:-3] if spelling.startswith(('"""', "'''")) else spelling[1:-1]
    return None if "b" in node.prefix else _evaluate(spelling)


def format_text(text: str, owner: cst.FormattedString) -> str | None:
    """The value of the text between the fields of an f-string."""
    text = text.replace("{{", "{").replace("}}", "}")
    if "\\" not in text or "r" in owner.prefix:
        return text
    # The full stop keeps a last backslash or quote from joining the closing quotes.
    value = _evaluate(f"{owner.quote}{text}.{owner.quote}")
    return value and value[:-1]


def _evaluate(spelling: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # about unknown escapes
            value: str = ast.literal_eval(spelling)
        value.encode()  # a lone surrogate could be neither cached nor printed
    except (SyntaxError, ValueError):
        return None
    return value
