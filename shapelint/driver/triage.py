"""Which findings the user wants: rule selection, per-file ignores and suppression comments."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence

from shapelint.project.config import Configuration
from shapelint.project.jobs import FileResult
from shapelint.project.run import suppressions_in
from shapelint.report.finding import Finding
from shapelint.report.rule import UNUSED_IGNORE
from shapelint.report.suppressions import FileSuppressions, Ignore


class Triage:
    def __init__(self, configuration: Configuration, results: Sequence[FileResult]) -> None:
        self._configuration = configuration
        self._comments = {result.path: result.suppressions for result in results}
        self._suppressions: dict[str, FileSuppressions] = {}
        self._rules: dict[str, frozenset[str]] = {}

    def findings(self, results: Iterable[FileResult]) -> list[Finding]:
        found: list[Finding] = []
        for result in results:
            found += result.findings
            if result.suppressions:
                found += self._suppressions_of(result.path).malformed
        return [finding for finding in found if self._is_wanted(finding)]

    def unused_ignores(self, analysed: Container[str], may_be_needed: Callable[[Ignore], bool]) -> list[Finding]:
        """Call this after `findings`, which is what uses the comments."""
        return [
            warning
            for path, comments in self._comments.items()
            if comments and path in analysed and UNUSED_IGNORE in self._rules_of(path)
            for ignore in self._suppressions_of(path).ignores
            if (warning := ignore.unused(self._rules_of(path)))
            and self._is_wanted(warning)
            and not may_be_needed(ignore)
        ]

    def _is_wanted(self, finding: Finding) -> bool:
        """A finding can be turned off where it lies and at each call that led there."""
        places = (finding.location, *finding.calls)
        suppressed = [self._suppressions_of(place.path).suppress(finding.rule, place) for place in places]
        return not any(suppressed) and all(finding.rule in self._rules_of(place.path) for place in places)

    def _suppressions_of(self, path: str) -> FileSuppressions:
        if path not in self._suppressions:
            comments = self._comments[path] if path in self._comments else suppressions_in(path)
            self._suppressions[path] = FileSuppressions(comments)
        return self._suppressions[path]

    def _rules_of(self, path: str) -> frozenset[str]:
        if path not in self._rules:
            self._rules[path] = self._configuration.for_file(path).rules_for(path)
        return self._rules[path]
