"""How absolute paths are compared and shown."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shapelint.report.finding import Location


def relative_to(folder: str, path: str) -> str | None:
    """`path` from `folder` with forward slashes, or None if it does not lie below it."""
    prefix = os.path.join(folder, "")
    return path[len(prefix) :].replace(os.sep, "/") if path.startswith(prefix) else None


def upwards(folder: str) -> Iterator[str]:
    """A folder and then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def nearest_with(folder: str, *names: str) -> str | None:
    """The nearest folder, from this one up, that holds one of the names."""
    return next((up for up in upwards(folder) if any(os.path.exists(os.path.join(up, name)) for name in names)), None)


def shown(path: str) -> str:
    """Relative to the working directory when under it, else absolute."""
    return relative_to(os.getcwd(), path) or path


def shown_place(location: Location) -> str:
    cell = "" if location.cell is None else f":cell {location.cell}"
    return f"{shown(location.path)}{cell}:{location.line}:{location.column}"
