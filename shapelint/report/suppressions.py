"""`# shapelint: ignore[...]` comments: their grammar, and which findings they cover."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import Struct

from shapelint.errors import unknown_name
from shapelint.report.finding import Finding, Location
from shapelint.report.rule import INVALID_ANNOTATION, UNUSED_IGNORE, all_rules, default_rules

# Without brackets, a reason needs `#` or `--` before it: `ignore invalid-axis` must not silence every rule.
_GRAMMAR = r"ignore(?P<file>-file)?\s*(?:\[(?P<rules>[^\]]*)\].*|(?:#|--).*)?"
_USAGE = "write `ignore[rule, ...]` or `ignore-file[rule, ...]`; other directives need a line of their own"


class Suppression(Struct, frozen=True):
    """A `# shapelint: <text>` comment, and the lines of the statement or header that it sits on or precedes."""

    location: Location
    text: str
    first_line: int
    last_line: int


@dataclass
class Ignore:
    comment: Suppression
    whole_file: bool
    rules: list[str] | None  # None stands for every rule
    used_for: set[str] = field(default_factory=set)

    def covers(self, rule: str) -> bool:
        if self.rules is not None:
            return rule in self.rules
        return self.whole_file or rule != UNUSED_IGNORE  # or a bare `ignore` would always excuse itself

    def unused(self, enabled: frozenset[str]) -> Finding | None:
        """The warning for what this comment did not suppress, as far as the enabled rules can tell."""
        if self.rules is None:
            if self.used_for or not enabled >= default_rules():
                return None
            message, cure = "this comment suppresses nothing", "remove the comment"
        else:
            idle = [rule for rule in self.rules if rule in enabled and rule not in {*self.used_for, UNUSED_IGNORE}]
            if not idle:
                return None
            names = " or ".join(f"`{rule}`" for rule in idle)
            message = f"there is no {names} finding to suppress here"
            cure = "remove the comment" if idle == self.rules else f"remove {', '.join(idle)} from the comment"
        return Finding(self.comment.location, UNUSED_IGNORE, "warning", message, help=cure)


class FileSuppressions:
    def __init__(self, comments: Iterable[Suppression]) -> None:
        self.ignores: list[Ignore] = []
        self.malformed: list[Finding] = []
        self._everywhere: list[Ignore] = []
        self._on_line: dict[tuple[int | None, int], list[Ignore]] = defaultdict(list)
        for comment in comments:
            self._read(comment)

    def suppress(self, rule: str, place: Location) -> bool:
        """Whether a comment covers the rule at this place. Each one that does counts as used."""
        nearby = (*self._everywhere, *self._on_line.get((place.cell, place.line), ()))
        covering = [ignore for ignore in nearby if ignore.covers(rule)]
        for ignore in covering:
            ignore.used_for.add(rule)
        return bool(covering)

    def _read(self, comment: Suppression) -> None:
        match = re.fullmatch(_GRAMMAR, comment.text.strip())
        if match is None:
            return self._reject(comment, f"malformed directive `{comment.text.strip()}`", _USAGE)
        rules = None
        if match["rules"] is not None:
            names = match["rules"].replace(",", " ").split()
            if not names:
                return self._reject(comment, "this suppression names no rule", _USAGE)
            rules = [name for name in names if name in all_rules()]
            if unknown := [name for name in names if name not in rules]:
                self._reject(comment, unknown_name("rule", unknown[0], all_rules()), None)
        ignore = Ignore(comment, bool(match["file"]), rules)
        self.ignores.append(ignore)
        if ignore.whole_file:
            self._everywhere.append(ignore)
        else:
            for line in {*range(comment.first_line, comment.last_line + 1), comment.location.line}:
                self._on_line[comment.location.cell, line].append(ignore)

    def _reject(self, comment: Suppression, message: str, cure: str | None) -> None:
        self.malformed.append(Finding(comment.location, INVALID_ANNOTATION, "error", message, help=cure))
