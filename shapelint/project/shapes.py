"""The one shape that `shapelint shapes` shows for an assignment, out of all the times that it ran."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from shapelint.project.jobs import FileResult, Sighting
from shapelint.report.finding import ShapeRow

Shape = tuple[int | str | None, ...]


def fill_shapes(results: Sequence[FileResult]) -> None:
    """Give each result its rows, from what it and its callers saw."""
    sightings: dict[str, dict[int, list[Sighting]]] = {result.path: defaultdict(list) for result in results}
    for result in results:
        for path in result.sightings.keys() & sightings.keys():
            for sighting in result.sightings[path]:
                sightings[path][sighting.node].append(sighting)
    for result in results:
        result.shapes = [
            ShapeRow(result.targets[node], seen[0].name, *verdict(seen))
            for node, seen in sorted(sightings[result.path].items())
            if node in result.targets and any(each.is_array for each in seen)
        ]


def verdict(seen: list[Sighting]) -> tuple[list[int | str | None] | None, str | None]:
    """The shape, or why there is none."""
    general = [each.shape for each in seen if each.on_its_own]
    # What a function gives on its own holds for all its calls. Where that says little, they may say more.
    if general and all(shape is not None and None not in shape and has_rank(shape) for shape in general):
        told = [shape for shape in general if shape is not None]
    else:
        told = _told_by_calls(seen)
    if not told:
        return None, next((each.reason for each in seen if not each.on_its_own), seen[0].reason)
    if len(set(told)) > 1 and (len(set(map(len, told))) > 1 or not all(map(has_rank, told))):
        return None, "its rank differs between calls"
    return [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*told, strict=True)], None


def _told_by_calls(seen: list[Sighting]) -> list[Shape]:
    known = [each for each in seen if each.shape is not None]
    ranked = [each for each in known if has_rank(each.shape or ())]
    calls = [each.shape or () for each in ranked if not each.on_its_own]
    if calls and len(calls) < sum(not each.on_its_own for each in seen):  # one that we lost track of has other sizes
        return [*calls, (None,) * len(calls[0])] if calls[0] else []  # and code that takes a scalar takes any rank
    return calls or [each.shape or () for each in ranked or [each for each in known if not each.on_its_own] or known]


def has_rank(shape: Shape) -> bool:
    return not any(isinstance(size, str) and size.startswith(("*", "...")) for size in shape)
