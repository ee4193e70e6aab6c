"""The project as it is seen from some of its files, with all that has been worked out about it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from typing import TYPE_CHECKING

from msgspec.structs import astuple

from shapelint.interpreter.contract import Analysis, Excerpt, Options, Read, Unit
from shapelint.project.disk import DATA, PROBE, Disk, Reads
from shapelint.project.imports import ProjectImporter
from shapelint.project.jobs import Job
from shapelint.project.modules import Crashed, Module
from shapelint.syntax.errors import InvalidSource, Refused

if TYPE_CHECKING:
    from shapelint.interpreter.state.machine import Machine


class World:
    """Files whose imports mean the same share one machine, and so its globals and its summaries of calls."""

    def __init__(self, entry: Unit, job: Job, disk: Callable[[], Disk], load: Callable[[str], Module]) -> None:
        self.modules: dict[str, Module] = {}
        self.answers: Reads = {}  # all that it has been told of the file system
        self.is_repeatable = True
        self.checkpoint: Callable[[], None] = lambda: None
        self.star_bases: dict[str, str] = {}  # by file, the key of the stored basis of its `import *`
        self._disk = disk
        self._load = load
        self.importer = ProjectImporter(entry, job, self._probe, self._import, self._excerpt)
        self._machine: Machine | None = None

    def adopt(self, module: Module) -> Module:
        """The world's own copy of a module."""
        self.answers[module.unit.path] = module.digest
        return self.modules.setdefault(module.unit.path, module)

    def analyse(self, unit: Unit, options: Options, focus: Container[str] | None = None) -> Analysis:
        from shapelint.interpreter import analyse

        self._machine = self._machine or analyse.new_machine(self.importer, options)
        self._machine.checkpoint = self.checkpoint
        analysis = analyse.analyse(unit, self._machine, focus)
        analysis.reads += list(self._methods_read(analysis))
        return analysis

    def _methods_read(self, analysis: Analysis) -> Iterator[Read]:
        for path, topic, name in map(astuple, analysis.reads):
            if topic == "global" and path in self.modules:
                methods = self.modules[path].unit.outline.methods(name)
                yield from (Read(path, "method", f"{name}.{each.name}") for each in methods if each in analysis.entered)

    def _probe(self, stem: str) -> str:
        answer = self.answers[PROBE + stem] = self._disk()[PROBE + stem]
        return answer

    def _excerpt(self, path: str) -> Excerpt | None:
        self.answers[DATA + path] = self._disk()[DATA + path]
        return self._disk().excerpt(path)

    def _import(self, path: str) -> Unit | None:
        if path not in self.modules:
            self.answers[path] = self._disk()[path]
            try:
                self.adopt(self._load(path))
            except (InvalidSource, Refused) as error:
                self.is_repeatable &= not isinstance(error, Crashed)
                return None
        return self.modules[path].unit
