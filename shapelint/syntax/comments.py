"""Finds the `# shapelint:` comments. Suppressions come from Python's tokenizer, so they need no tree."""

from __future__ import annotations

import contextlib
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from typing import NamedTuple

MARKER = "shapelint:"
_COMMENT = re.compile(rf"#\s*{MARKER}\s*+((?:.*\S)?)")
_LAYOUT = frozenset({tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER})


class Comment(NamedTuple):
    text: str  # what follows the marker
    line: int
    column: int
    end_column: int
    first_line: int  # of the statement or header that it sits on or precedes
    last_line: int


def directive_text(comment: str) -> str | None:
    """What a comment on its own line tells the interpreter, if anything."""
    match = _COMMENT.match(comment)
    return match[1] if match and not match[1].startswith("ignore") else None


def suppression_comments(text: str) -> Iterator[Comment]:
    """Each marked comment that is not a directive."""
    if MARKER not in text:
        return
    waiting: list[Comment] = []
    first_line = None
    opener = None  # the first token of the logical line
    for token in _tokens(text):
        line, column = token.start
        if token.type == tokenize.COMMENT:
            is_directive = opener is None and directive_text(token.string) is not None
            if not is_directive and (match := _COMMENT.search(token.string)):
                start, end = column + match.start() + 1, column + match.end(1) + 1
                waiting.append(Comment(match[1], line, start, end, line, line))
        elif token.type == tokenize.NEWLINE:
            if first_line and opener != "@":  # decorators belong to the header below them
                yield from (comment._replace(first_line=first_line, last_line=line) for comment in waiting)
                waiting, first_line = [], None
            opener = None
        elif opener is None and token.type not in _LAYOUT:
            opener, first_line = token.string, first_line or line
    yield from waiting


def _tokens(text: str) -> list[tokenize.TokenInfo]:
    """The tokens up to the first error, which the parser reports."""
    tokens: list[tokenize.TokenInfo] = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        tokens.extend(tokenize.generate_tokens(io.StringIO(text).readline))
    return tokens
