"""The rules. Each is declared by its page: the file's name, the front matter and the first paragraph."""

from __future__ import annotations

import os

from shapelint.report.rule import Rule

PAGES = os.path.join(os.path.dirname(__file__), "pages")


def read_rules() -> list[Rule]:
    return [_read_page(name) for name in sorted(os.listdir(PAGES)) if name.endswith(".md")]


def _read_page(file_name: str) -> Rule:
    with open(os.path.join(PAGES, file_name), encoding="utf-8") as file:
        _, front_matter, page = file.read().split("---\n", 2)
    fields = dict(line.split(": ") for line in front_matter.splitlines())
    _title, summary, explanation, *_ = page.strip().split("\n\n")
    return Rule(
        name=file_name.removesuffix(".md"),
        level=fields["level"],
        opt_in=fields.get("opt-in") == "true",
        summary=" ".join(summary.split()),
        explanation=" ".join(explanation.split()),
        page=page.lstrip(),
    )
