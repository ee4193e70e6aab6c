"""What a command reads besides its options."""

from __future__ import annotations

import os
import sys

from shapelint.errors import ShapelintError
from shapelint.project.config import project_root


def read(paths: list[str] | None, stdin_filename: str | None) -> tuple[list[str], str | None]:
    """The paths to check, and the text of standard input if that stands in for the only one."""
    paths = paths or []
    if stdin_filename is None and "-" not in paths:
        return paths or ["."], None
    if paths not in ([], ["-"]):
        raise ShapelintError("standard input cannot be checked together with other paths")
    from importlib.util import decode_source

    name = stdin_filename or "<stdin>"
    try:
        return [name], decode_source(sys.stdin.buffer.read())
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise ShapelintError(f"{name}: cannot decode standard input: {error}") from None


def cache_folder(named: str | None, disabled: bool) -> str | None:
    if disabled:
        return None
    return os.path.abspath(named) if named else os.path.join(project_root(os.getcwd()), ".shapelint_cache")
