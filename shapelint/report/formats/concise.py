"""One line for each finding, as editors and grep like it."""

from __future__ import annotations

from collections.abc import Iterator

from shapelint.report import wording
from shapelint.report.formats.styled import LEVEL_STYLES, Line
from shapelint.report.paths import shown_place
from shapelint.report.report import Report


def render(report: Report) -> Iterator[Line]:
    for finding in report.findings:
        yield [
            (f"{shown_place(finding.location)}: ", "bold"),
            (f"{finding.severity}[{finding.rule}]", LEVEL_STYLES[finding.severity]),
            (f" {wording.full_message(finding)}", ""),
        ]
    yield [(wording.summary(report), "")]
