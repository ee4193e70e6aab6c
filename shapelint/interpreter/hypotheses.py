"""Running a function that has no caller again, on shapes that its own text suggests.

A parameter gets the shape that its docstring or its name's suffix gives, or else the least rank that its uses need.
Its axes are supposed to differ in size. What then fails is a warning, if the rest of the body bears the guess out.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from shapelint.dims import Poly, Symbol
from shapelint.interpreter import parameters
from shapelint.interpreter.contract import Problem, Read, Site
from shapelint.interpreter.declared import documentation
from shapelint.interpreter.declared.patterns import Pattern
from shapelint.interpreter.domain.axes import Variadic
from shapelint.interpreter.domain.objects import Function, Instance
from shapelint.interpreter.domain.reasons import Cause
from shapelint.interpreter.domain.values import Array, Unknown, Value
from shapelint.interpreter.state.findings import GUESSES, Excused, Findings
from shapelint.interpreter.state.fuel import FUNCTION, Fuel
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Guard
from shapelint.specs.jaxtyping import AxisSpec
from shapelint.syntax import ir
from shapelint.syntax.walking import walk

_BROADCAST, _SILENT = "broadcast-mismatch", "silent-broadcast"
_ABOUT_SIZES = (_BROADCAST, "contraction-mismatch", "concat-mismatch")


class _Trial(NamedTuple):
    """One run on a hypothesis."""

    problems: list[tuple[Problem, Guard]]
    shapes: str  # the hypothesis in words
    returns: bool


def is_called(m: Machine, function: Function) -> bool:
    """Whether a caller has given it arrays of known sizes, which say more than any hypothesis."""
    return Excused(Site(function.scope.unit, function.node.id), GUESSES) in m.findings.events()


def fault_of(m: Machine, function: Function, variables: dict[str, Value]) -> Problem | None:
    """`variables` are what the function has just been run on, and so know which of their axes it asked for."""
    inputs = {name: run for name, value in _inputs(function, variables).items() if (run := _open_shape(value))}
    written = documentation.written_shapes(function.node, inputs) if inputs else {}
    written = {name: axes for name, axes in written.items() if _fits(axes, inputs[name])}
    ranks = {name: run.least_rank for name, run in inputs.items() if name not in written and run.least_rank > 1}
    has_axes = ranks or any(len(axes) > 1 for axes in written.values()) or documentation.has_remarks(function.node)
    if not has_axes or is_called(m, function):
        return None
    names = [_names_given(function, inputs[name], rank) for name, rank in ranks.items()]
    attempt = partial(_trial, m, function, variables)
    trial = attempt(written | _patterns(ranks, 0), differ=True)
    # With written shapes one slip may fail in several places, but then in one way.
    if len({problem.site if ranks else problem.rule for problem, _ in trial.problems}) != 1:
        return None
    problem, guard = trial.problems[0]
    if problem.rule == _SILENT:  # that rule knows which reductions are meant, if it is shown a square
        trial = attempt(written | _patterns(ranks, 0), differ=False)
        if not (same := [each for each, _ in trial.problems if (each.site, each.rule) == (problem.site, _SILENT)]):
            return None
        problem = same[0]
    else:
        rules = _ABOUT_SIZES if all(map(all, names)) else (_BROADCAST,)
        may_be_square = [True, False] in names or [False, True] in names  # the code measures only one axis
        if problem.rule not in rules or not problem.counterexample or guard.may_tie_sizes or may_be_square:
            return None
    if problem.calls:
        return None
    documented = documentation.documented_shapes(function.node)
    if any(len(documented[name]) != rank for name, rank in ranks.items() if name in documented):
        return None  # even a docstring that we do not build on speaks against a guess
    if ranks:  # the least rank is only a guess, so the next one must fail too
        higher = attempt(written | _patterns(ranks, 1), differ=True)
        if higher.returns and not higher.problems:
            return None
    message = f"{problem.message}, {f'if {trial.shapes}' if trial.shapes else 'with the shapes in the comments'}"
    return replace(problem, severity="warning", message=message, counterexample=None, is_guess=True)


def _inputs(function: Function, variables: dict[str, Value]) -> dict[str, Value]:
    """The parameters, and the attributes of `self` that the function reads."""
    receiver = variables.get("self")
    if not isinstance(receiver, Instance):
        return variables
    used = {name: held for name, held in receiver.slots.items() if (run := _open_shape(held)) and run.least_rank > 1}
    read = {node.name for node in walk(function.node.body) if isinstance(node, ir.Attribute)} if used else set()
    return variables | {f"self.{name}": held for name, held in used.items() if name in read}


def _open_shape(value: Value) -> Variadic | None:
    """The shape of what may be an array, if nothing is known of it."""
    if isinstance(value, Unknown) and value.reason.cause is not Cause.LOOKALIKE:
        return _open_shape(value.seen_as_array) if value.seen_as_array else Variadic()
    run = value.axes[0] if isinstance(value, Array) and value.is_blank else None
    return run if isinstance(run, Variadic) else None


def _fits(axes: Pattern, run: Variadic) -> bool:
    return len(axes) >= max(1, run.least_rank) and not any(axis.variadic for axis in axes)


def _names_given(function: Function, run: Variadic, rank: int) -> list[bool]:
    """For each axis, whether the function keeps its size in a variable of its own."""
    sizes = (getattr(run.asked_for(index), "size", None) for index in range(rank))
    atoms = (size.atom if isinstance(size, Poly) else None for size in sizes)
    return [isinstance(atom, Symbol) and atom.name in function.node.names.bound for atom in atoms]


def _patterns(ranks: dict[str, int], extra: int) -> dict[str, Pattern]:
    return {name: tuple(AxisSpec(f"{name}.shape[{i}]") for i in range(rank + extra)) for name, rank in ranks.items()}


def _trial(
    m: Machine, function: Function, variables: dict[str, Value], patterns: dict[str, Pattern], *, differ: bool
) -> _Trial:
    findings, said, returns = Findings(), [], False
    names = [name for axes in patterns.values() for name in {axis.name for axis in axes} if name]
    supposition = documentation.Supposition(function, {}, differ, [], links_inputs=len(set(names)) < len(names))
    with m.apart(fuel=Fuel(FUNCTION), findings=findings), m.within(documentation.SUPPOSED, supposition):
        given, inputs = dict(variables), _inputs(function, variables)
        for name, axes in patterns.items():
            array = documentation.supposed(m, inputs[name], axes, supposition)
            array.optional |= function.defaults.get(name, False) is None
            is_guessed = axes[0].name == f"{name}.shape[0]"
            if (
                is_guessed
                and (run := _open_shape(inputs[name]))
                and not any(_names_given(function, run, len(axes))[-2:])
            ):
                supposition.nameless.append(array.shape[-2:])
            said.append(f"`{name}` has {len(axes)} axes" if is_guessed else f"`{name}` is {array}")
            if name in given:
                given[name] = array
            elif isinstance(receiver := given["self"], Instance):
                m.heap.write(receiver, name.removeprefix("self."), array)
        parameters.call(m, function, function, given)
        returns = True
    events = findings.events()
    m.findings.log += [event for event in events if isinstance(event, Read)]
    problems = [
        (problem, guard)
        for problem, guard in findings.problems
        if Excused(problem.site) not in events and Excused(problem.site, problem.rule) not in events
    ]
    return _Trial(problems, " and ".join(said), returns)
