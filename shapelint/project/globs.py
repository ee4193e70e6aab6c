"""Patterns in the syntax of .gitignore. pathspec is slow to import, so it waits until there is one to match."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from shapelint.errors import ShapelintError
from shapelint.report.paths import relative_to, shown

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Globs:
    """Patterns that are relative to one folder."""

    def __init__(self, folder: str, patterns: Iterable[str], source: str | None = None) -> None:
        """A malformed pattern is an error if there is a `source` to blame. Otherwise it is dropped, as git drops it."""
        self.folder = folder
        self._patterns = [pattern for pattern in patterns if pattern.strip() and not pattern.startswith("#")]
        self._source = source

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last pattern that fits this very path takes it in or, with `!`, leaves it out."""
        relative = relative_to(self.folder, path) if self._patterns else None
        return self._spec.check_file(relative + "/" * is_folder).include if relative else None

    def cover(self, path: str, is_folder: bool = False) -> bool:
        """Whether the patterns take in a path or a folder that it lies in."""
        relative = relative_to(self.folder, path) if self._patterns else None
        if not relative:
            return False
        folders = (relative[: end + 1] for end, character in enumerate(relative) if character == "/")
        return any(map(self._spec.match_file, (*folders, relative + "/" * is_folder)))

    @cached_property
    def _spec(self) -> GitIgnoreSpec:
        import re

        from pathspec import GitIgnoreSpec

        patterns = []
        for pattern in self._patterns:
            try:
                patterns.extend(GitIgnoreSpec.from_lines([pattern]).patterns)
            except (ValueError, re.error):
                if self._source:
                    raise ShapelintError(f"{shown(self._source)}: malformed pattern `{pattern}`") from None
        return GitIgnoreSpec(patterns)
