#!/usr/bin/env python3
"""Score shapelint on pairs of programs: NAME.bug.py has one marked fault, NAME.ok.py has none."""

from __future__ import annotations

import argparse
import re
import shutil
import sys
import tempfile
import uuid
from collections import Counter
from pathlib import Path

from common import Row, describe, findings, points_at

MARK = re.compile(r"\s*# expect: ([\w-]+).*")
MAIN = 'if __name__ == "__main__":'


def copy_unmarked(source: Path, target: Path, without_main: bool) -> tuple[int, str] | None:
    """Copy a program without its marker; return the marked line and rule."""
    text = source.read_text()
    lines = (text.partition(MAIN)[0] if without_main else text).splitlines()
    marks = [(n, m[1]) for n, line in enumerate(lines, 1) if (m := MARK.search(line))]
    target.write_text("".join(MARK.sub("", line) + "\n" for line in lines))
    return marks[0] if marks else None


def catches(finding: Row, line: int, rule: str) -> bool:
    """On the marked line; or under the labelled rule, with the marked line among its related locations."""
    related = finding.get("related", ()) if finding["rule"] == rule else ()
    return any(points_at(place, line) for place in (finding, *related))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[Path(__file__).parent.parent / "fixtures/cases"])
    parser.add_argument("--min-recall", type=float, default=0.0)
    parser.add_argument("--without-main", action="store_true", help="score library code: no concrete call")
    options = parser.parse_args()
    bugs = sorted(p for folder in options.folders for p in folder.rglob("*.bug.py"))
    if options.without_main:
        bugs = [p for p in bugs if MAIN in (text := p.read_text()) and MARK.search(text.partition(MAIN)[0])]
    if not bugs:
        sys.exit("no cases found")

    work = Path(tempfile.mkdtemp()).resolve()
    marks, copies = {}, {}
    for bug in bugs:
        copies[bug] = [work / f"p{uuid.uuid4().hex}.py" for _ in range(2)]
        ok = bug.with_name(bug.name.replace(".bug.", ".ok."))
        marks[bug] = copy_unmarked(bug, copies[bug][0], options.without_main)
        copy_unmarked(ok, copies[bug][1], options.without_main)
    found = findings(work)
    shutil.rmtree(work)

    total, caught, false_alarms, strays = Counter(), Counter(), 0, 0
    for bug in bugs:
        line, rule = marks[bug]
        name = f"{bug.parent.name}/{bug.name.removesuffix('.bug.py')}"
        on_bug, on_ok = (found[copy] for copy in copies[bug])
        hits = [f for f in on_bug if catches(f, line, rule)]
        total[bug.parent.name] += 1
        caught[bug.parent.name] += bool(hits)
        if not hits:
            print(f"missed       {name}:{line} {rule}")
        elif all(f["rule"] != rule for f in hits):
            print(f"other rule   {name}:{line} labelled {rule}, reported {hits[0]['rule']}")
        for finding in on_bug:
            if finding not in hits:
                strays += 1
                print(f"other line   {describe({**finding, 'path': name + '.bug.py'})}")
        for finding in on_ok:
            false_alarms += 1
            print(f"FALSE ALARM  {describe({**finding, 'path': name + '.ok.py'})}")

    recall = caught.total() / total.total()
    groups = ", ".join(f"{group} {caught[group]}/{total[group]}" for group in total)
    print(
        f"caught {caught.total()}/{total.total()} ({recall:.0%}; {groups}), "
        f"false alarms {false_alarms}, on other lines {strays}"
    )
    return int(recall < options.min_recall or false_alarms > 0 or strays > len(bugs) / 10)


if __name__ == "__main__":
    sys.exit(main())
