"""Tries the candidate edits for one finding, cheapest first, by analysing the code with each."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from shapelint.project.jobs import FileResult, Glimpse, Job
from shapelint.project.sources import load_source, source_lines
from shapelint.report.edits import edited_lines, moved
from shapelint.report.finding import Finding, Location, Suggestion
from shapelint.report.wording import spelt
from shapelint.suggestions.candidates import Suspect, candidates
from shapelint.suggestions.code import Code
from shapelint.suggestions.suspects import STEP, suspects
from shapelint.suggestions.trials import Cure, Trials, fault_of
from shapelint.syntax import notebook
from shapelint.syntax.lexical import definitions_around

MOST_ALTERNATIVES = 3
MOST_TRIES = 32
MOST_FULL_TRIALS = 4
MARGIN = 0.3  # an edit that costs this much more than the first to pass is no rival to it
_SIZES = re.compile(r"\(([^()]*)\)")


class Search:
    """An edit is screened on the one entry point that meets the fault, then tried on every file that it concerns."""

    def __init__(self, finding: Finding, trials: Trials) -> None:
        self._finding = finding
        self._trials = trials
        start = finding.start
        self._texts = {path: trials.text_of(path) for path in trials.editable(finding)}
        lines = source_lines(start.path, start.cell, trials.text_of(start.path))
        self._entry = replace(trials.finder(finding), focus=definitions_around(lines, [start.line]), wary=False)
        if fault_of(finding) not in map(fault_of, self._look(self._texts).findings):  # as for a fixture or a base class
            self._entry = replace(self._entry, focus=None)
        self._before = {path: self._look(self._texts, watched=path) for path in {*self._texts, finding.location.path}}

    def cures(self, until: int) -> list[Cure]:
        """Those that are found before the work of the trials comes to `until`."""
        found: list[Cure] = []
        seen: set[object] = set()
        start = self._trials.work
        trials, limit, full_trials = self._trials, float("inf"), 0
        for cost, edit in self._candidates()[:MOST_TRIES]:
            path = edit.location.path
            if cost > limit or trials.work > until or full_trials == MOST_FULL_TRIALS:
                break
            text = _edited(self._texts[path], edit)
            if (outcome := self._screen(edit, text)) is None or (edit.location, outcome) in seen:
                continue
            seen.add((edit.location, outcome))  # `axis=1` is no alternative to `axis=-1` on a matrix
            jobs = self._concerned(edit, until - start)
            full_trials += 1
            if cure := trials.verify(self._finding, edit, text, jobs):
                found.append(cure)
                limit = min(limit, cost + MARGIN)
        return found[:MOST_ALTERNATIVES]

    def _concerned(self, edit: Suggestion, most_work: int) -> list[Job]:
        """What an edit is verified on: all that reads its file or, if that is too much, the entry point and it."""
        trials, place, entry = self._trials, edit.location, self._entry
        lines = source_lines(place.path, place.cell, self._texts[place.path])
        around = definitions_around(lines, [place.line])
        users = trials.users(place.path, around)
        # No other code of a file reaches a function that it names only once.
        is_inside = (place.path, around) == (entry.path, entry.focus) and lines[place.line - 1][0].isspace()
        own = entry if is_inside and _is_named_once(around, lines) else trials.jobs[entry.path]
        work = sum(trials.results[path].steps for path in users if path != entry.path or own is not entry)
        if work > most_work:
            edited = [] if place.path == entry.path else [trials.jobs[place.path]]
            trials.work += sum(trials.results[job.path].steps for job in edited)
            return [entry, *edited]
        trials.work += work
        return [own, *(job for job in trials.readers(place.path) if job.path != entry.path)]

    def _candidates(self) -> list[tuple[float, Suggestion]]:
        finding = self._finding
        starts = [(finding.location, 0.0), *((note.location, 0.5) for note in finding.notes)]
        starts += [(call, 0.75 + depth / 2) for depth, call in enumerate(reversed(finding.calls))]
        told = " ".join([finding.message, *(note.message for note in finding.notes)])
        costs: dict[Suggestion, float] = {}
        for path in self._texts:
            before = self._before[path]
            if fault_of(finding) not in map(fault_of, before.findings):
                continue
            with suppress(SyntaxError, RecursionError):
                code = Code(load_source(path, self._texts[path]), before.glimpses)
                sizes = list(dict.fromkeys(_sizes_in(finding.message)))
                for node, distance in suspects(code, [each for each in starts if each[0].path == path]).items():
                    shape = code.shape(node)
                    is_operand = shape is not None and (distance <= STEP or spelt(shape) in told)
                    for cost, edit in candidates(Suspect(code, node, sizes, shape if is_operand else None)):
                        costs.setdefault(edit, cost + distance / 2)
        return sorted(((cost, edit) for edit, cost in costs.items()), key=lambda candidate: candidate[0])

    def _screen(self, edit: Suggestion, text: str) -> frozenset[object] | None:
        """The shapes that an edit leads to, or None if it does not mend the entry point."""
        path = edit.location.path
        texts = self._texts | {path: text}
        if not self._trials.is_cured(self._finding, [self._before[path]], [self._look(texts)]):
            return None
        place = self._finding.location
        after = {each: self._look(texts, watched=each).glimpses for each in {path, place.path}}
        if any(_hides(edit, place, self._before[each].glimpses, glimpses) for each, glimpses in after.items()):
            return None
        return frozenset((each.location.line, each.sighting.shape) for each in after[path])

    def _look(self, texts: dict[str, str], watched: str | None = None) -> FileResult:
        return self._trials.look(replace(self._entry, watched=watched), texts)


def _hides(edit: Suggestion, fault: Location, before: Sequence[Glimpse], after: Sequence[Glimpse]) -> bool:
    """Whether an edit only blinds the analysis: the fault's result is still unknown, or a shape before it is."""
    if any(each.location == fault for each in before) and (moved(fault, edit) or fault) not in _known(after):
        return True
    # Other lines may no longer be reached, but that of the fault is.
    reached = {each.location for each in after} | {place for place in _known(before) if place.shares_a_line_with(fault)}
    lost = reached - _known(after)
    on_the_way = (place for place in lost & _known(before) if place.path != fault.path or place.line <= fault.line)
    return any(not place.shares_a_line_with(edit.location) for place in on_the_way)


def _is_named_once(definitions: Sequence[str], lines: Sequence[str]) -> bool:
    return len(definitions) == 1 and sum(line.count(definitions[0]) for line in lines) == 1


def _known(glimpses: Sequence[Glimpse]) -> set[Location]:
    return {each.location for each in glimpses if each.sighting.shape is not None}


def _sizes_in(message: str) -> Iterator[str]:
    for shape in _SIZES.findall(message):
        yield from (size for size in map(str.strip, shape.split(",")) if re.match(r"\w", size))


def _edited(text: str, edit: Suggestion) -> str:
    place = edit.location
    lines = edited_lines(source_lines(place.path, place.cell, text), edit)
    written = "".join(f"{line}\n" for line in lines)
    if place.cell is None:
        return written
    document = notebook.read(text)
    document.cells[place.cell - 1] = replace(document.cells[place.cell - 1], source=written, input="")
    return json.dumps(msgspec.to_builtins(document))
