"""Analyses files: from the cache where it can, else in this process or in workers.

A run that the cache answers imports neither libcst, the interpreter nor multiprocessing.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from shapelint.project.cache import Cache
from shapelint.project.disk import read_file
from shapelint.project.jobs import FileResult, Job
from shapelint.project.stores import Outcome, ResultStore, TreeStore
from shapelint.report.suppressions import Suppression
from shapelint.syntax.errors import InvalidSource, Refused

MIN_FILES_PER_WORKER = 6  # fewer do not repay the start of a process
# A worker takes 50 to 75 MB, so unless it is told otherwise, only a large run starts more than a few.
USUAL_WORKERS = 4
FILES_PER_WORKER_OF_LARGE_RUN = 250


def analyse_files(
    jobs: Sequence[Job],
    *,
    cache_dir: str | None,
    workers: int | None,
    shapes: bool = False,
    on_progress: Callable[[int], None] | None = None,
) -> list[FileResult]:
    """The result of each job, in order. `on_progress` gets the number of jobs done."""
    cache = None if cache_dir is None else Cache.open(cache_dir)
    store = ResultStore(cache, shapes=shapes)
    results = {index: result for index, job in enumerate(jobs) if (result := store.get(job))}
    pending = [index for index in range(len(jobs)) if index not in results]

    def finish(index: int, outcome: Outcome) -> None:
        results[index] = outcome.result
        store.put(jobs[index], outcome)
        if on_progress:
            on_progress(len(results))

    trees = TreeStore(cache)
    size = _pool_size(len(pending), workers)
    if size > 1:
        from shapelint.project.workers import Pool

        pending = Pool(jobs, trees, finish, shapes).run(pending, size)
    if pending:
        from shapelint.project.checker import Checker

        checker = Checker(trees, shapes=shapes)
        for index in pending:
            finish(index, checker.check(jobs[index]))
    store.save()
    return [results[index] for index in range(len(jobs))]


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
