"""Analyses one file after another in this process, and turns what the interpreter finds into places in files."""

from __future__ import annotations

import gc
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress

from shapelint.errors import Cancelled
from shapelint.interpreter.contract import QUOTED, Analysis, Options, Problem, Read, ShapeSeen, Site, Unit
from shapelint.project.basis import Basis
from shapelint.project.disk import UNREADABLE, Disk, digest_of
from shapelint.project.jobs import FileResult, Glimpse, Job, Sighting
from shapelint.project.modules import Crashed, Module, Modules
from shapelint.project.sources import Source, load_source
from shapelint.project.stack import run_deep
from shapelint.project.stores import Outcome, Trees
from shapelint.project.worlds import World
from shapelint.report.finding import BlindSpot, Finding, Location, Related
from shapelint.syntax.errors import InvalidSource, Refused
from shapelint.syntax.outline import Outline
from shapelint.syntax.walking import assigned_names

MAX_WORLDS = 3
MAX_GROWTH = 750_000  # objects, some 50 MB, after which the worlds are begun anew


class Checker:
    """It may live on while files change: `refresh` makes it look again."""

    def __init__(self, trees: Trees, *, shapes: bool, texts: Mapping[str, str] | None = None) -> None:
        self.trees = trees
        self.modules = Modules(trees)
        self.disk = Disk(texts)
        self.shapes = shapes
        self.stays = False  # it lives on after its jobs, and may be asked to try edits of their files
        self.checkpoint: Callable[[], None] = lambda: None
        self._worlds: dict[Hashable, World] = {}  # the latest last
        self._most_objects = sys.getallocatedblocks() + MAX_GROWTH

    def check(self, job: Job) -> Outcome:
        if sys.getallocatedblocks() > self._most_objects:
            self.forget_worlds()
        return run_deep(lambda: _Check(self, job).run())

    def refresh(self, texts: Mapping[str, str]) -> None:
        """See the files as they are now, with these unsaved texts in the place of some."""
        self.disk = Disk(texts)
        self._worlds = {key: world for key, world in self._worlds.items() if self.disk.agrees_with(world.answers)}

    def load(self, path: str, documentation: bool, *, keeps_syntax: bool = False) -> Module:
        """Raises InvalidSource or Refused."""
        if path in self.disk and (module := self.modules.recent(path, self.disk[path], documentation=documentation)):
            return module
        content = self.disk.read(path)
        digest = self.disk[path] = digest_of(content)
        if module := self.modules.recent(path, digest, documentation=documentation):
            return module
        keeps_syntax |= path in self.disk.texts
        return self.modules.load(
            load_source(path, content), digest, documentation=documentation, keeps_syntax=keeps_syntax
        )

    def outline(self, path: str, digest: str, documentation: bool) -> Outline | None:
        """That of a file as it is now, or of an earlier version whose tree is still stored."""
        if digest != self.disk[path]:
            tree = self.modules.stored(path, digest, documentation=documentation)
            return Outline(tree) if tree else None
        try:
            module = run_deep(lambda: self.load(path, documentation))
        except (InvalidSource, Refused):
            return None
        return module.unit.outline

    def world_for(self, job: Job, entry: Unit, options: Options) -> tuple[World, list[Read]]:
        """The world that a file is analysed in, and what that choice rests on."""
        new = World(entry, job, lambda: self.disk, lambda path: self.load(path, job.documentation))
        key = new.importer.outlook, options
        world = self._worlds.pop(key, new)
        self._worlds[key] = world = world if world.is_repeatable else new
        if len(self._worlds) > MAX_WORLDS:
            del self._worlds[next(iter(self._worlds))]
        return world, new.importer.take_reads()

    def forget_worlds(self) -> None:
        self._worlds.clear()
        gc.collect()  # they are full of cycles, and too old for any lesser collection
        self._most_objects = sys.getallocatedblocks() + MAX_GROWTH


class _Check:
    """The analysis of one file, and the record of what it read."""

    def __init__(self, checker: Checker, job: Job) -> None:
        self._checker = checker
        self._job = job
        self._result = FileResult(job.path)
        self._reads: list[Read] = []
        self._star_bases: Mapping[str, str] = {}
        self._whole = {job.path}  # the files whose very text matters, as places in them are kept
        self._is_repeatable = job.focus is None  # a quick look is not worth keeping
        self._source: Source | None = None

    def run(self) -> Outcome:
        path, result, disk = self._job.path, self._result, self._checker.disk
        try:
            self._analyse()
        except InvalidSource as error:
            result.findings = [self._own_source().syntax_error(error)]
        except Refused as error:
            result.skipped = str(error)
            self._is_repeatable &= not isinstance(error, Crashed) and disk[path] != UNREADABLE
        except Cancelled:
            self._checker.forget_worlds()
            raise
        except BaseException as error:  # a bug of ours, or a lack of memory, costs only this file
            if os.environ.get("SHAPELINT_TRACEBACK"):
                raise
            result.skipped = f"internal error: {error!r}"
            self._is_repeatable = False
            self._checker.forget_worlds()
        if result.findings or not result.skipped:
            result.suppressions = self._own_source().suppressions()
        with suppress(UnicodeError):  # msgpack holds no path that is not valid text
            if self._is_repeatable:
                return Outcome(result, Basis.of(self._reads, self._whole, disk, self._star_bases))
        return Outcome(result)

    def _own_source(self) -> Source:
        path = self._job.path
        try:
            return self._source or load_source(path, self._checker.disk.read(path))
        except (InvalidSource, Refused):
            return Source(path, "")

    def _analyse(self) -> None:
        job = self._job
        is_reread = self._checker.stays or self._checker.shapes or job.statistics or job.watched == job.path
        loaded = self._checker.load(job.path, job.documentation, keeps_syntax=is_reread)
        self._source = loaded.source
        options = Options(
            frozenset(job.opt_in_rules),
            job.padded_dims,
            frozenset(job.outside),
            self._checker.shapes,
            watched=job.watched,
            wary=job.wary,
        )
        world, self._reads = self._checker.world_for(job, loaded.unit, options)
        world.checkpoint = self._checker.checkpoint
        module = world.adopt(loaded)
        analysis = world.analyse(module.unit, options, job.focus)
        self._reads += analysis.reads
        self._is_repeatable &= world.is_repeatable
        self._store_star_bases(world, analysis)
        self._report(world, analysis)
        self._result.findings += map(module.source.syntax_error, module.source.cell_errors)
        self._result.operations += len(module.source.cell_errors)  # each may hold any number
        self._result.is_python = module.source.is_python
        if job.statistics:
            self._list_blind_spots(module, analysis)
        if self._checker.shapes:
            self._list_shapes(module, analysis)

    def _store_star_bases(self, world: World, analysis: Analysis) -> None:
        self._star_bases = world.star_bases
        try:
            for path in analysis.star_reads.keys() - world.star_bases.keys():
                basis = Basis.of(analysis.star_reads[path], set(), self._checker.disk, {})
                world.star_bases[path] = basis.store(self._checker.trees)
        except UnicodeError:
            self._is_repeatable = False

    def _report(self, world: World, analysis: Analysis) -> None:
        ids = defaultdict(set)
        for problem in analysis.problems:
            for site in (
                problem.site,
                problem.quotes or problem.site,
                *problem.calls,
                *(note.site for note in problem.notes),
            ):
                ids[site.unit].add(site.node)
        for seen in analysis.shapes if self._job.watched else ():
            for site in (seen.site, seen.origin.site) if seen.origin else (seen.site,):
                ids[site.unit].add(site.node)
        places = {
            Site(unit, node): location
            for unit, nodes in ids.items()
            for node, location in self._checker.modules.locate(world.modules[unit.path], nodes).items()
        }
        self._whole.update(unit.path for unit in ids)
        result = self._result
        result.findings = [_finding(problem, places, world) for problem in analysis.problems]
        if self._job.watched:
            result.glimpses = [_glimpse(seen, self._job.path, places) for seen in analysis.shapes]
        result.operations, result.operations_checked = analysis.operations, analysis.operations_checked
        result.steps = analysis.steps
        result.unmodelled = dict(sorted(analysis.unmodelled.items()))
        result.reliances, result.passed = analysis.reliances, analysis.passed
        result.skipped = "; ".join(analysis.failures) or None

    def _list_blind_spots(self, module: Module, analysis: Analysis) -> None:
        places = self._checker.modules.locate(module, {spot.node for spot in analysis.blind_spots})
        self._result.blind_spots = [
            BlindSpot(self._job.path, places[node].cell, places[node].line, cause, cure, count, stub)
            for (node, cause, cure, stub), count in analysis.blind_spots.items()
        ]

    def _list_shapes(self, module: Module, analysis: Analysis) -> None:
        sightings = defaultdict(list)
        for seen in analysis.shapes:
            sightings[seen.site.unit.path].append(_sighting(seen))
        self._whole.update(sightings)
        self._result.sightings = dict(sightings)
        self._result.targets = self._checker.modules.locate(
            module, {name.id for name in assigned_names(module.unit.tree)}
        )


def _sighting(seen: ShapeSeen) -> Sighting:
    return Sighting(seen.site.node, seen.name, seen.shape, seen.reason, seen.is_array, seen.on_its_own)


def _glimpse(seen: ShapeSeen, path: str, places: dict[Site, Location]) -> Glimpse:
    origin = Related(places[seen.origin.site], seen.origin.message) if seen.origin else None
    return Glimpse(places[seen.site], _sighting(seen), seen.cure, origin, (path, seen.entry))


def _finding(problem: Problem, places: dict[Site, Location], world: World) -> Finding:
    quoted = problem.quotes and world.modules[problem.quotes.unit.path].source.text_at(places[problem.quotes])
    return Finding(
        places[problem.site],
        problem.rule,
        problem.severity,
        problem.message.replace(QUOTED, quoted or ""),
        problem.label,
        problem.help,
        problem.counterexample,
        notes=tuple(Related(places[note.site], note.message) for note in problem.notes),
        calls=tuple(places[call] for call in problem.calls),
    )
