"""Gives findings their suggestions, from the cache where it can. Only a search loads the parser."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import msgspec
from msgspec.structs import replace

from shapelint.project.basis import Basis
from shapelint.report.finding import Finding
from shapelint.report.rule import INVALID_ANNOTATION, SYNTAX_ERROR, UNUSED_IGNORE
from shapelint.suggestions.trials import Cure, Trials, fault_of

Cures = list[list[Cure]]  # for each of some findings

MOST_FINDINGS = 20
# In steps of the analysis, of which a second holds some 200,000.
WORK_PER_FINDING = 300_000
WORK_PER_REPORT = 250_000  # after which no further search begins
THOROUGH = 25  # times as much for each finding, and no limit for all


# No edit of a shape answers these.
_NOT_ABOUT_SHAPES = {SYNTAX_ERROR, UNUSED_IGNORE, INVALID_ANNOTATION, "stale-shape-doc"}
_NOT_ABOUT_SHAPES |= {"dynamic-shape", "unmaskable-call", "padding-leak"}


def suggest(findings: Sequence[Finding], trials: Trials, thorough: bool) -> list[Finding]:
    """The findings, with suggestions for those that are about shapes."""
    chosen = [index for index, finding in enumerate(findings) if finding.rule not in _NOT_ABOUT_SHAPES]
    chosen = chosen if thorough else chosen[:MOST_FINDINGS]
    suggested = list(findings)
    if chosen:
        found = _Suggester(trials, thorough).cures([trials.as_found(findings[index]) for index in chosen])
        for index, cures in zip(chosen, found, strict=True):
            suggested[index] = replace(findings[index], suggestions=tuple(cure.suggestion for cure in cures))
    return suggested


class _Suggester:
    def __init__(self, trials: Trials, thorough: bool) -> None:
        self._trials = trials
        self._thorough = thorough
        self._cache = trials.cache

    def cures(self, findings: Sequence[Finding]) -> Cures:
        jobs = self._trials.jobs
        settings = dict.fromkeys(replace(job, path="") for job in jobs.values())
        return self._recall(repr((findings, settings)) + "\0".join(jobs), partial(self._for_all, findings))

    def _for_all(self, findings: Sequence[Finding]) -> tuple[Basis, Cures]:
        first = self._trials.first_bases.values()
        found = Cures()
        for finding in findings:
            # Two edits that each mend the same slip would undo one another.
            shared = [cures[0] for cures in found if cures and fault_of(finding) in cures[0].faults]
            may_search = self._thorough or self._trials.work <= WORK_PER_REPORT
            found.append(shared[:1] or (self._for_one(finding) if may_search else []))
        return Basis.union([*first, *self._trials.bases]), found

    def _for_one(self, finding: Finding) -> list[Cure]:
        """Each finding has an entry of its own too, which outlasts edits to files that do not concern it."""
        trials = self._trials
        jobs = list(dict.fromkeys(job for path in trials.editable(finding) for job in trials.readers(path)))

        def search() -> tuple[Basis, Cures]:
            from shapelint.suggestions.search import Search

            earlier, trials.bases = trials.bases, []
            until = trials.work + WORK_PER_FINDING * (THOROUGH if self._thorough else 1)
            try:
                cures = Search(finding, trials).cures(until)
            except Exception:  # a bug in the search costs its suggestions, and never the report
                if os.environ.get("SHAPELINT_TRACEBACK"):
                    raise
                cures = []
            first = [trials.first_bases[job.path] for job in jobs if job.path in trials.first_bases]
            basis, trials.bases = Basis.union([*first, *trials.bases]), earlier
            return basis, [cures]

        return self._recall(repr((finding, jobs, [trials.results[job.path].findings for job in jobs])), search)[0]

    def _recall(self, name: str, work_out: Callable[[], tuple[Basis, Cures]]) -> Cures:
        """What `work_out` gives, kept for as long as what it rests on stays the same."""
        name, start = f"suggestions {self._thorough} {name}", self._trials.work
        stored = self._cache and self._cache.get(name)
        old, cures, work = msgspec.msgpack.decode(stored, type=tuple[Basis, Cures, int]) if stored else (None, [], 0)
        documentation = any(job.documentation for job in self._trials.jobs.values())
        if not (basis := old and self._trials.review.renewed(old, documentation)):
            basis, cures = work_out()
            work = self._trials.work - start
        self._trials.work = start + work  # so that a cached run stops where an uncached one would
        if self._cache and basis is not old:
            with suppress(UnicodeError):  # msgpack holds no path that is not valid text
                self._cache.put(name, msgspec.msgpack.encode((basis, cures, work)))
        self._trials.bases.append(basis)
        return cures
