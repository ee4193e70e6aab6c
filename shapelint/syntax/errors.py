"""The two ways in which a file fails to become a tree."""

from __future__ import annotations


class InvalidSource(Exception):
    """The file is not Python, or not a notebook. Lines and columns start at 1."""

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class Refused(Exception):
    """The file may be valid, but we cannot analyse it. The message says why."""
