"""Whether a suppression that this run did not use may serve a caller that this run did not check.

The test is textual and errs towards yes: a module may be called from any file whose imports mention its name.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Set
from itertools import islice

from shapelint.project.config import Configuration
from shapelint.project.discovery import Discovery
from shapelint.report.report import Sources
from shapelint.report.suppressions import Ignore

_MOST_FILES = 20_000  # a larger tree is not searched, and anything in it may be a caller
_IMPORT = r"(?:from[ \t]+[\w.]+[ \t]+)?import[ \t]*(?:\([^()]*\)|(?:\\\r?\n|[^\n\"])*)"


class UncheckedCallers:
    def __init__(self, configuration: Configuration, analysed: Set[str], sources: Sources) -> None:
        self._configuration = configuration
        self._analysed = analysed
        self._sources = sources
        self._reached: dict[str, set[str] | None] = {}

    def may_need(self, ignore: Ignore) -> bool:
        path = ignore.comment.location.path
        if not ignore.whole_file and self._is_top_level(ignore):
            return False
        root = self._configuration.for_file(path).root
        if root not in self._reached:
            self._reached[root] = self._names_reached(root)
        names = self._reached[root]
        return names is None or _module_name(path) in names

    def _is_top_level(self, ignore: Ignore) -> bool:
        """Such a statement is checked with its own file, whoever imports it."""
        comment = ignore.comment
        lines = self._sources.lines(comment.location.path, comment.location.cell)
        return not re.search(r"^\s|\b(?:def|lambda)\b", " ".join(lines[comment.first_line - 1 : comment.last_line]))

    def _names_reached(self, root: str) -> set[str] | None:
        """The names that the project's unchecked files import, directly or through checked ones."""
        files = list(islice(Discovery(self._configuration).walk(root), _MOST_FILES))
        if len(files) == _MOST_FILES:
            return None
        checked: dict[str, list[str]] = defaultdict(list)
        for path in self._analysed:
            checked[_module_name(path)].append(path)
        pending = [path for path in files if path not in self._analysed]
        names: set[str] = set()
        while pending:
            imported = _imported_names(pending.pop())
            names |= imported
            pending += [path for name in imported for path in checked.pop(name, ())]
        return names


def _module_name(path: str) -> str:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return os.path.basename(folder) if name == "__init__" else name


def _imported_names(path: str) -> set[str]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            statements = " ".join(re.findall(_IMPORT, file.read()))
    except OSError:
        return set()
    names = set(re.findall(r"\w+", statements.replace("\\n", " ")))  # a notebook spells its line ends out
    if "from ." in statements:  # a relative import can reach a package without naming it
        names.update(os.path.dirname(path).split(os.sep))
    return names
