"""Counts of findings by rule, and of the library calls that have no shape model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from shapelint.report import wording
from shapelint.report.formats.styled import Line
from shapelint.report.report import Report

_MOST_CALLS = 15


def counts(report: Report) -> dict[str, dict[str, int]]:
    """Both tables, most frequent first."""
    tables = {"rules": Counter(finding.rule for finding in report.findings), "unmodelled": report.unmodelled}
    return {name: dict(sorted(table.items(), key=lambda row: (-row[1], row[0]))) for name, table in tables.items()}


def render(report: Report) -> Iterator[Line]:
    tables = counts(report)
    yield from _table("Findings by rule", list(tables["rules"].items()))
    yield from _table("Calls with no shape model, by number of places", [*tables["unmodelled"].items()][:_MOST_CALLS])
    yield [(wording.summary(report), "")]


def _table(title: str, rows: list[tuple[str, int]]) -> Iterator[Line]:
    if rows:
        yield [(title, "bold")]
        yield from ([(f"{count:6}", "bold cyan"), (f"  {name}", "")] for name, count in rows)
        yield []
