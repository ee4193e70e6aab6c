"""The analysis of one module, from its IR to what is reported."""

from __future__ import annotations

from collections import Counter

from shapelint import plugins
from shapelint.interpreter import listing
from shapelint.interpreter.contract import Analysis, Importer, Options, Problem, Site, Unit
from shapelint.interpreter.entries import Explorer
from shapelint.interpreter.machine import Machine


def analyse(unit: Unit, importer: Importer, options: Options) -> Analysis:
    m = Machine(unit, importer, plugins.load("library").LIBRARY, options)
    explorer = Explorer(m)
    explorer.run()
    bindings = (listing.binding(node, record) for node, record in sorted(m.bindings.items()))
    return Analysis(
        problems=_distinct_problems(m),
        bindings=[binding for binding in bindings if binding],
        operations=len(m.operations),
        operations_checked=sum(m.operations.values()),
        unmodelled=Counter(m.unmodelled.values()),
        failures=explorer.failures,
    )


def _distinct_problems(m: Machine) -> list[Problem]:
    """One problem for each fault and chain of calls. The report picks the shortest chain that is not suppressed."""
    distinct: dict[tuple[Site, str, tuple[Site, ...]], Problem] = {}
    for problem, _ in m.problems:
        if problem.site not in m.excused:
            distinct.setdefault((problem.site, problem.rule, tuple(problem.calls)), problem)
    return list(distinct.values())
