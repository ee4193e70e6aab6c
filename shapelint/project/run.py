"""Analyses files: from the cache where it can, else in this process or in workers.

A run that the cache answers imports neither libcst, the interpreter nor multiprocessing.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from shapelint.project.basis import Basis, Review
from shapelint.project.cache import Cache
from shapelint.project.disk import Disk, read_file
from shapelint.project.jobs import FileResult, Job
from shapelint.project.shapes import fill_shapes
from shapelint.project.stores import Outcome, ResultStore, TreeStore
from shapelint.report.suppressions import Suppression
from shapelint.syntax.errors import InvalidSource, Refused
from shapelint.syntax.outside import Change, Reliance

if TYPE_CHECKING:
    from shapelint.project.checker import Checker
    from shapelint.project.index import Entries, Index
    from shapelint.syntax.outline import Outline

MOST_SECOND_LOOKS = 3
MIN_FILES_PER_WORKER = 6  # fewer do not repay the start of a process
# A worker takes 50 to 150 MB, so unless it is told otherwise, only a large run starts more than a few.
USUAL_WORKERS = 4
FILES_PER_WORKER_OF_LARGE_RUN = 250


class Analyser:
    """Gives the results of jobs. It may be kept and asked again, and then sees the files as they are by then."""

    def __init__(self, *, cache_dir: str | None, workers: int | None, shapes: bool = False) -> None:
        cache = None if cache_dir is None else Cache.open(cache_dir)
        self.cache = cache
        self._workers = workers
        self._shapes = shapes
        self._results = ResultStore(cache, shapes=shapes)
        self._trees = TreeStore(cache)
        self.disk = Disk()
        self._indexes: dict[tuple[str, ...], Index] = {}
        self._index_entries: dict[str, Entries] = {}
        self._checker: Checker | None = None
        self._show_life: Callable[[], None] = lambda: None  # for work that finishes none of the jobs
        self._outside: dict[tuple[str, Reliance], list[Change]] = {}  # by the file that relied on it
        # Set while one file is typed in or has edits tried: what the others do to it is then not looked up again.
        self.are_others_unchanged = False
        self.checkpoint: Callable[[], None] = lambda: None  # is called often in this process, and may raise Cancelled

    def run(
        self,
        jobs: Sequence[Job],
        texts: Mapping[str, str] | None = None,
        on_progress: Callable[[int], None] | None = None,
        project: Callable[[str], tuple[str, ...]] | None = None,
    ) -> list[FileResult]:
        """The result of each job, in order.

        `texts` stand in for files, and `on_progress` gets the number of jobs done. `project` gives all the files of a
        file's project, which by default are those of the jobs.
        """
        self.disk = Disk({**(texts or {}), **{job.path: job.text for job in jobs if job.text is not None}})
        if self._checker:
            self._checker.refresh(self.disk.texts)
        self._show_life = lambda: on_progress(0) if on_progress else None
        results = self._results_of(jobs, on_progress)
        self._show_life = lambda: on_progress(len(jobs)) if on_progress else None
        self._indexes = {}
        if not self.are_others_unchanged:
            self._outside = {}
        listed = tuple(job.path for job in jobs)
        self._look_again(list(jobs), results, project or (lambda _: listed))
        if not self.disk.texts:  # what rests on unsaved text is kept only in memory
            self._results.save()
            for index in self._indexes.values():
                index.save()
        if self._shapes:
            fill_shapes(results)
        return results

    def basis_of(self, job: Job) -> Basis | None:
        """What the first look at a job of the latest run rests on."""
        return self._results.basis_of(job)

    def review(self) -> Review:
        """A judge of what has changed by the time of the latest run."""
        return Review(self.disk, self._trees, self._outline)

    def index(self, files: tuple[str, ...]) -> Index:
        """The index of a project's files, as the latest run saw them."""
        from shapelint.project.index import Index

        if files not in self._indexes:
            self._indexes[files] = Index(
                files,
                self.disk,
                self.cache,
                lambda path: self._outline(path, self.disk[path], False),
                self._index_entries,
            )
        return self._indexes[files]

    def _look_again(
        self, jobs: list[Job], results: list[FileResult], project: Callable[[str], tuple[str, ...]]
    ) -> None:
        """Redo each result that relied on something which another file changes, this time without it."""
        first = {result.path: result for result in results}
        doubted = [position for position, result in enumerate(results) if result.reliances]
        for _ in range(MOST_SECOND_LOOKS):
            by_project: dict[Index, list[tuple[Job, Reliance]]] = defaultdict(list)
            for position in doubted:
                job = jobs[position]
                if new := [each for each in results[position].reliances if (job.path, each) not in self._outside]:
                    by_project[self.index(project(job.path))] += [(job, each) for each in new]
            for index, relied in by_project.items():
                index.mentioning(name for _, each in relied for name in each.name.split("."))  # in one pass
                for job, each in relied:
                    self._outside[job.path, each] = list(self._changes(job, each, index, first))
            asked, doubted = doubted, []
            for position in asked:
                job = jobs[position]
                changes = {*job.outside}.union(*(self._outside[job.path, each] for each in results[position].reliances))
                if len(changes) > len(job.outside):
                    jobs[position] = msgspec.structs.replace(job, outside=tuple(sorted(changes, key=str)))
                    doubted.append(position)
            for position, result in zip(doubted, self._results_of([jobs[each] for each in doubted], None), strict=True):
                results[position] = result

    def _changes(self, job: Job, reliance: Reliance, index: Index, first: dict[str, FileResult]) -> Iterator[Change]:
        """`first` holds the first result of each file, and gains those of the callers that were not asked for."""
        if reliance.kind != "function":
            yield from index.changes_to(reliance, job.path)
            return
        callers = index.callers_of(reliance)
        plain = msgspec.structs.replace(job, text=None, outside=(), watched=None, wary=False, focus=None)
        others = [msgspec.structs.replace(plain, path=path) for path in callers if path not in first]
        first.update((result.path, result) for result in self._results_of(others, None))
        yield from (each for path in (job.path, *callers) for each in first[path].passed if each.reliance == reliance)

    def _results_of(self, jobs: Sequence[Job], on_progress: Callable[[int], None] | None) -> list[FileResult]:
        review = self.review()
        results = {index: result for index, job in enumerate(jobs) if (result := self._results.get(job, review))}
        pending = [index for index in range(len(jobs)) if index not in results]

        def finish(index: int, outcome: Outcome) -> None:
            results[index] = outcome.result
            self._results.put(jobs[index], outcome)
            if on_progress:
                on_progress(len(results))
            else:
                self._show_life()

        size = _pool_size(len(pending), self._workers)
        if size > 1:
            from shapelint.project.workers import Pool

            pending = Pool(jobs, self._trees, finish, self._shapes, self.disk.texts).run(pending, size)
        for index in pending:
            finish(index, self._own_checker().check(jobs[index]))
        return [results[index] for index in range(len(jobs))]

    def _own_checker(self) -> Checker:
        from shapelint.project.checker import Checker

        self._checker = self._checker or Checker(self._trees, shapes=self._shapes, texts=self.disk.texts)
        self._checker.checkpoint, self._checker.stays = self.checkpoint, True
        return self._checker

    def _outline(self, path: str, digest: str, documentation: bool) -> Outline | None:
        self._show_life()
        return self._own_checker().outline(path, digest, documentation)


def analyse_files(
    jobs: Sequence[Job],
    *,
    cache_dir: str | None,
    workers: int | None,
    shapes: bool = False,
    on_progress: Callable[[int], None] | None = None,
    project: Callable[[str], tuple[str, ...]] | None = None,
) -> list[FileResult]:
    """One run of a new Analyser."""
    return Analyser(cache_dir=cache_dir, workers=workers, shapes=shapes).run(jobs, None, on_progress, project)


def suppressions_in(path: str) -> list[Suppression]:
    """Those of a file that was not analysed itself, but lies in a call chain."""
    from shapelint.project.sources import load_source

    try:
        return load_source(path, read_file(path)).suppressions()
    except (InvalidSource, Refused):
        return []


def _pool_size(files: int, workers: int | None) -> int:
    most = workers or min(_cores(), max(USUAL_WORKERS, files // FILES_PER_WORKER_OF_LARGE_RUN))
    return min(most, files // MIN_FILES_PER_WORKER)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
