"""The analysis of one module, from its IR to what is reported."""

from __future__ import annotations

from collections import Counter

from shapelint import plugins
from shapelint.dims import Poly
from shapelint.interpreter.axes import Dim, Variadic
from shapelint.interpreter.contract import Analysis, Binding, Importer, Options, Problem, Site, Unit
from shapelint.interpreter.entries import Explorer
from shapelint.interpreter.machine import Machine
from shapelint.interpreter.signatures import PARAMETER
from shapelint.interpreter.values import Array, Unknown, Value


def analyse(unit: Unit, importer: Importer, options: Options) -> Analysis:
    m = Machine(unit, importer, plugins.load("library").LIBRARY, options)
    explorer = Explorer(m)
    explorer.run()
    bindings = (_binding(node, name, values) for node, (name, values) in sorted(m.bindings.items()))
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


def _binding(node: int, name: str, values: list[Value]) -> Binding | None:
    """What an assignment gave over all the times that it ran."""
    arrays = [value for value in values if isinstance(value, Array)]
    if not arrays:
        unknown = values[-1]
        from_library = isinstance(unknown, Unknown) and unknown.reason.startswith(("no model for", "the arguments of"))
        return Binding(node, name, None, unknown.reason) if isinstance(unknown, Unknown) and from_library else None
    # A function that is also run on its own, knowing nothing of its parameters, is better told by its callers.
    informed = [value for value in values if getattr(value, "reason", None) != PARAMETER or _is_shaped(value)]
    shapes = [list(map(_size, value.axes)) if _is_shaped(value) else None for value in informed or values]  # type: ignore[attr-defined]
    concrete = [shape for shape in shapes if shape is not None and all(isinstance(size, int) for size in shape)]
    symbolic = [shape for shape in shapes if shape is not None and any(isinstance(size, str) for size in shape)]
    if symbolic and concrete and all(shape is not None and len(shape) == len(symbolic[-1]) for shape in shapes):
        shapes = [*symbolic]  # the general shape covers the calls with particular sizes
    if all(shape is not None and shape == shapes[0] for shape in shapes):
        return Binding(node, name, shapes[0], None)
    reasons = [getattr(value, "reason", None) for value in informed or values if not _is_shaped(value)]
    return Binding(node, name, None, next(filter(None, reasons), "not known") if reasons else "differs between calls")


def _is_shaped(value: Value) -> bool:
    return isinstance(value, Array) and not value.is_blank


def _size(axis: Dim | Variadic) -> int | str | None:
    if isinstance(axis, Variadic):
        return repr(axis)
    if isinstance(axis.size, Poly):
        return None if axis.size.is_anonymous else str(axis.size)
    return axis.size
