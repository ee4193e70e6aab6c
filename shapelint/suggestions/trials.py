"""The files of a run, analysed again with an edit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct

from shapelint.project.basis import Basis
from shapelint.project.jobs import FileResult, Job
from shapelint.project.run import Analyser
from shapelint.project.sources import decode
from shapelint.report.finding import Finding, Location, Suggestion

# An edit moves columns and no lines, so a fault is known by its rule and line.
Fault: TypeAlias = tuple[str, str, int | None, int]

CHARACTERS_PER_STEP = 8  # that take as long to parse


class Cure(Struct, frozen=True, array_like=True):
    """An edit that has passed, with all the faults that it removes."""

    suggestion: Suggestion
    faults: list[Fault]


def fault_of(finding: Finding) -> Fault:
    return finding.rule, *_line(finding.location)


class Trials:
    def __init__(
        self,
        analyser: Analyser,
        project: Callable[[str], tuple[str, ...]],
        jobs: Sequence[Job],
        results: Sequence[FileResult],
    ) -> None:
        """`analyser` has just given `results` for `jobs`."""
        self.jobs = {job.path: job for job in jobs}
        self.results = {result.path: result for result in results}
        self.disk = analyser.disk
        self.review = analyser.review()
        self.bases: list[Basis] = []  # what the trials rest on
        self.cache = None if self.disk.texts else analyser.cache
        self.work = 0  # in steps, as if nothing were cached
        self._analyser = analyser
        analyser.are_others_unchanged = True  # or each trial would read the whole project again
        self._project = project

    def as_found(self, reported: Finding) -> Finding:
        """A report may have moved a finding out to one of its calls."""
        chain = (*reported.calls, reported.location)
        findings = (each for result in self.results.values() for each in result.findings)
        found = (each for each in findings if each.message == reported.message)
        return next((each for each in found if (*each.calls, each.location)[: len(chain)] == chain), reported)

    def finder(self, finding: Finding) -> Job:
        """The job that found it. Its first call may lie in another file, as that of an inherited test does."""
        return next(self.jobs[path] for path, result in self.results.items() if finding in result.findings)

    def editable(self, finding: Finding) -> list[str]:
        """The files on a finding's way that are being checked."""
        places = (finding.location, *(note.location for note in finding.notes), *finding.calls)
        return [path for path in dict.fromkeys(place.path for place in places) if path in self.jobs]

    def text_of(self, path: str) -> str:
        return decode(self.disk.read(path))

    def readers(self, path: str) -> list[Job]:
        """The jobs whose results an edit of a file may change."""
        bases = self.first_bases
        return [
            job for each, job in self.jobs.items() if each == path or (each in bases and path in bases[each].answers)
        ]

    @cached_property
    def first_bases(self) -> dict[str, Basis]:
        """What each job rests on. Ask before any trial, which takes the place of the job's result."""
        return {path: basis for path, job in self.jobs.items() if (basis := self._analyser.basis_of(job))}

    def look(self, job: Job, texts: Mapping[str, str]) -> FileResult:
        result = self._analyser.run([job], {**self.disk.texts, **texts})[0]
        self.work += result.steps + sum(map(len, texts.values())) // CHARACTERS_PER_STEP
        return result

    def users(self, path: str, definitions: Sequence[str]) -> list[str]:
        """The files that use some definitions of a file."""
        wanted = {f"global {name}" for name in definitions}

        def uses(job: Job) -> bool:
            asked = self.first_bases[job.path].asked().get(path) if job.path != path else None
            return asked is None or not wanted or not wanted.isdisjoint(asked.split("\n"))

        return [job.path for job in self.readers(path) if uses(job)]

    def verify(self, finding: Finding, edit: Suggestion, text: str, jobs: Sequence[Job]) -> Cure | None:
        before = [self.results[job.path] if job.focus is None else self._run([job], {})[0] for job in jobs]
        after = self._run(jobs, {edit.location.path: text})
        self.bases += filter(None, map(self._analyser.basis_of, jobs))
        if not self.is_cured(finding, before, after):
            return None
        return Cure(edit, sorted(_faults(before).keys() - _faults(after).keys(), key=str))

    def _run(self, jobs: Sequence[Job], texts: Mapping[str, str]) -> list[FileResult]:
        return self._analyser.run(jobs, {**self.disk.texts, **texts}, None, self._project)

    @staticmethod
    def is_cured(finding: Finding, before: Sequence[FileResult], after: Sequence[FileResult]) -> bool:
        """Whether a finding has gone, and nothing new has come, not even an old fault by a new chain of calls."""
        if any(new.skipped != old.skipped for old, new in zip(before, after, strict=True)):
            return False
        fault = fault_of(finding)
        return _faults(after)[fault] < _faults(before)[fault] and _chains(after) <= _chains(before)


def _faults(results: Sequence[FileResult]) -> Counter[Fault]:
    distinct = {(each.rule, each.location): each for result in results for each in result.findings}
    return Counter(map(fault_of, distinct.values()))


def _chains(results: Sequence[FileResult]) -> Counter[object]:
    return Counter((fault_of(each), *map(_line, each.calls)) for result in results for each in result.findings)


def _line(location: Location) -> tuple[str, int | None, int]:
    return location.path, location.cell, location.line
