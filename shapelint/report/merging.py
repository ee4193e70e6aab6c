"""From what each file's analysis found to one finding for each fault, in files that the user asked about."""

from __future__ import annotations

from collections.abc import Container, Iterable

from msgspec.structs import replace

from shapelint.report.finding import Finding, Location, Related
from shapelint.report.report import reading_order


def merge(findings: Iterable[Finding], checked: Container[str]) -> list[Finding]:
    shortest: dict[tuple[Location, str], Finding] = {}
    for finding in sorted(filter(None, (_moved_into(checked, finding) for finding in findings)), key=_order):
        shortest.setdefault((finding.location, finding.rule), finding)
    # A warning of what a place may do says nothing beside an error that shows what it does.
    failing = {each.location for each in shortest.values() if each.severity == "error" and each.calls}
    return [
        each for each in shortest.values() if each.severity == "error" or each.calls or each.location not in failing
    ]


def _order(finding: Finding) -> tuple[object, ...]:
    calls = [reading_order(call) for call in finding.calls]
    # Code is often called once on a dummy batch of one, whose sizes say less than any other's.
    directness = "(1, " in finding.message, len(calls), calls
    return reading_order(finding.location), finding.rule, finding.severity, directness, finding.message


def _moved_into(checked: Container[str], finding: Finding) -> Finding | None:
    """A finding in a file that is not being checked is reported at the innermost call in one that is.

    With no such call, it stays where it is if an operand came from a checked file, and is otherwise left out.
    """
    if finding.location.path in checked:
        return finding
    depth = max((index for index, call in enumerate(finding.calls) if call.path in checked), default=None)
    if depth is None:
        return finding if any(note.location.path in checked for note in finding.notes) else None
    origin = Related(finding.location, finding.label or "the operation is here")
    between = (Related(call, "called from here") for call in reversed(finding.calls[depth + 1 :]))
    return replace(
        finding,
        location=finding.calls[depth],
        label="inside this call",
        notes=(origin, *finding.notes, *between),
        calls=finding.calls[:depth],
    )
