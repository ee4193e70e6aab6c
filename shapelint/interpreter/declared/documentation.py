"""Shapes in comments, docstrings and names. They are never facts, only hypotheses, or claims for `stale-shape-doc`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from shapelint.dims import Kind
from shapelint.interpreter.contract import Note, Problem, Read, Site
from shapelint.interpreter.declared import patterns
from shapelint.interpreter.declared.patterns import Mismatch, Pattern
from shapelint.interpreter.domain.axes import Dim, Shape, Sizes
from shapelint.interpreter.domain.objects import Function
from shapelint.interpreter.domain.values import Array, Unknown, Value, as_dim
from shapelint.interpreter.state.findings import Excused, Findings, Malformed
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Key
from shapelint.specs.jaxtyping import AxisSpec
from shapelint.syntax import ir

RULE = "stale-shape-doc"
_DOCUMENTED: Key[tuple[Function, Sizes]] = Key()  # the function on trial, and what its docstring's names mean
SUPPOSED: Key[Supposition] = Key()
_SUFFIX = re.compile(r"[a-z]\w*_([A-Z]{2,5})")


class Supposition(NamedTuple):
    """A function that is run on a hypothesis."""

    function: Function
    sizes: Sizes  # what the names in its shapes stand for
    differ: bool  # whether the axes of one array are taken to differ in size
    nameless: list[Shape]  # the last two axes of each array of guessed rank, if the code keeps neither in a variable
    links_inputs: bool  # the written shapes of two inputs share a size, which prose often gives only roughly


def written_shapes(node: ir.FunctionDef, names: Collection[str]) -> dict[str, Pattern]:
    """The shapes of some parameters, as the docstring gives them or a suffix such as that of `x_BTD`."""
    suffixes = {name: found[1] for name in node.names.bound if (found := _SUFFIX.fullmatch(name))}
    # One such name may end in an acronym. Two that share some letters follow the convention.
    is_convention = any(a != b and set(a) & set(b) for a, b in combinations(suffixes.values(), 2))
    shapes = {name: tuple(map(AxisSpec, suffix)) for name, suffix in suffixes.items() if is_convention}
    is_private = node.name.startswith("_") and not node.name.endswith("__")
    if not is_private:  # no user relies on a private docstring, so a wrong one lasts
        shapes |= documented_shapes(node)
    return {name: axes for name, axes in shapes.items() if name in names}


def documented_shapes(node: ir.FunctionDef) -> dict[str, Pattern]:
    if not node.doc:
        return {}
    from shapelint.specs import docstrings  # only files that have such docstrings pay for the patterns

    return docstrings.parse_docstring(str(node.doc.value)).parameters


def has_remarks(node: ir.FunctionDef) -> bool:
    """Whether trailing comments may give the shapes of several of a function's variables."""
    return sum(isinstance(each, ir.Assign) and each.comment is not None for each in node.body) > 1


def supposed(m: Machine, value: Value, axes: Pattern, trial: Supposition) -> Array:
    """An array with a written shape, whose named sizes are not 1."""
    assert isinstance(value, Array | Unknown)
    array = value if isinstance(value, Array) else value.as_array
    array = array.copy(patterns.instantiate(axes, trial.sizes, {}, Kind.INFERRED))
    named = [dim for dim, axis in zip(array.shape, axes, strict=True) if axis.name or axis.fixed]
    for dim in named:
        m.assume(dim, "ge", 2)
    for first, second in combinations(named, 2) if trial.differ else ():
        m.assume(first, "ne", second)
    return array


def commented(m: Machine, node: ir.Assign, value: Value) -> Value:
    """What an assignment with a trailing comment gives. On a hypothesis, the comment fills in a shape."""
    trial = m.context(SUPPOSED)
    if trial is None and RULE in m.options.opt_in_rules:
        _check_comment(m, node, value)
    array = m.resolve(value)
    if (
        node.comment
        and trial
        and trial.function is m.path.frame.function
        and isinstance(array, Array)
        and array.is_blank
    ):
        from shapelint.specs import docstrings

        remark = docstrings.parse_comment(str(node.comment.value))
        if remark and isinstance(node.targets[0], ir.Name) and not any(axis.variadic for axis in remark.axes):
            return supposed(m, array, remark.axes, trial)
    return value


def _check_comment(m: Machine, node: ir.Assign, value: Value) -> None:
    """Compare what an assignment gives with the shape in its trailing comment."""
    from shapelint.specs import docstrings  # only runs that ask for the rule pay for its patterns

    array = m.resolve(value)
    if not (node.comment and isinstance(array, Array) and isinstance(node.targets[0], ir.Name | ir.Attribute)):
        return
    remark = docstrings.parse_comment(str(node.comment.value))
    if remark is None or (not remark.explicit and _lists_contents(remark.axes, array)):
        return
    scope = m.path.frame.scope
    steady = {name: held for name, held in scope.slots.items() if scope.names.bound.get(name) == 1}
    sizes = _integers(steady) | _documented_sizes(m) | m.path.frame.sizes
    if reason := _contradiction(m, remark.axes, array, sizes):
        message = f"the comment says {_show(remark.axes)}, but the shape is {array}"
        m.report(RULE, message, node.comment, severity="warning", label=reason)
    elif all(isinstance(axis, Dim) and isinstance(axis.size, int) for axis in array.axes):
        m.excuse(m.site(node.comment))  # it is true of one call, and may be meant as an example


def _lists_contents(axes: Pattern, array: Array) -> bool:
    """Whether a comment such as `# (x, y, z)` may name the items along the last axis."""
    last = array.axes[-1] if array.axes else None
    return isinstance(last, Dim) and last.size == len(axes) > 1 and all(axis.name for axis in axes)


def _integers(variables: Mapping[str, Value]) -> Sizes:
    return {name: dim for name, value in variables.items() if not isinstance(value, bool) and (dim := as_dim(value))}


def _documented_sizes(m: Machine) -> Sizes:
    trial = m.context(_DOCUMENTED)
    return trial[1] if trial and trial[0] is m.path.frame.function else {}


def _contradiction(m: Machine, axes: Pattern, array: Array, sizes: Sizes) -> str | None:
    try:
        with m.learning_nothing():
            patterns.match(m, axes, array.axes, dict(sizes), {})
    except Mismatch as mismatch:
        return mismatch.reason.replace("declared", "written")
    # Inferred sizes may be equal, but their own names in another order are still the wrong names.
    named = [sizes.get(axis.name or "") for axis in axes]
    said = [m.simplify(dim).size if isinstance(dim, Dim) else None for dim in named]
    seen = [axis.size if isinstance(axis, Dim) else None for axis in array.axes]
    reordered = None not in said and said != seen and len(said) == len(seen) and set(said) == set(seen)
    return "the axes are in another order" if reordered else None


def _show(axes: Pattern) -> str:
    return f"({', '.join(map(patterns.spell, axes))}{',' * (len(axes) == 1)})"


def check_docstring(
    m: Machine, function: Function, variables: dict[str, Value], run: Callable[[dict[str, Value]], Value]
) -> None:
    """Run an entry point again on the shapes that its docstring gives, and blame the docstring for what is new."""
    from shapelint.specs import docstrings

    node = function.node
    assert node.doc
    documented = docstrings.parse_docstring(str(node.doc.value))
    if not (documented.parameters or any(shape is not None for shape in documented.results)):
        return
    # A size may be named by a parameter.
    sizes = _integers({name: v.as_integer if isinstance(v, Unknown) else v for name, v in variables.items()})
    for name in documented.parameters:
        sizes.pop(name, None)
    stated = {
        name: _as_documented(m, function, name, variables[name], axes, sizes)
        for name, axes in documented.parameters.items()
        if name in variables
    }
    trial = Findings()  # kept apart, so that nothing rests on a docstring but findings of this rule
    with m.apart(findings=trial), m.within(_DOCUMENTED, (function, sizes)):
        _check_results(m, node, documented.results, run(variables | stated), sizes)
    _keep_what_is_new(m, trial, Site(function.scope.unit, node.doc.id))


def _as_documented(m: Machine, function: Function, name: str, value: Value, axes: Pattern, sizes: Sizes) -> Value:
    """A parameter with the shape that the docstring gives it, unless it has one of its own."""
    if isinstance(value, Array) and not value.is_blank:
        if reason := _contradiction(m, axes, value, {}):
            message = f"the docstring says that `{name}` is {_show(axes)}, but it is declared {value}"
            parameter = next(each for each in function.node.parameters if each.name == name)
            m.report(RULE, message, parameter, severity="warning", label=reason)
        else:
            with suppress(Mismatch):
                patterns.match(m, axes, value.axes, sizes, {})
        return value
    if not isinstance(value, Array | Unknown):
        return value
    array = value if isinstance(value, Array) else value.as_array
    array = array.copy(patterns.instantiate(axes, sizes, {}, Kind.DECLARED))
    array.optional |= function.defaults.get(name, False) is None
    return array


def _check_results(
    m: Machine, node: ir.FunctionDef, shapes: tuple[Pattern | None, ...], result: Value, sizes: Sizes
) -> None:
    results = result if isinstance(result, tuple) else (result,)
    last = node.body[-1] if node.body else None
    place = last.value if isinstance(last, ir.Return) and last.value else node
    for axes, value in zip(shapes, results, strict=True) if len(shapes) == len(results) else ():
        array = m.resolve(value)
        if axes is not None and isinstance(array, Array) and (reason := _contradiction(m, axes, array, sizes)):
            message = f"the docstring says that the result is {_show(axes)}, but it is {array}"
            m.report(RULE, message, place, severity="warning", label=reason)


def _keep_what_is_new(m: Machine, trial: Findings, docstring: Site) -> None:
    events = trial.events()
    m.findings.log += [event for event in events if isinstance(event, Read | Malformed)]
    known = {problem.site for problem, _ in m.findings.problems}
    for problem, guard in trial.problems:
        # A failure behind a test may be on a path that the documented shapes are not meant for.
        is_sure = problem.rule == RULE or (problem.severity == "error" and not guard.depth)
        if is_sure and problem.site not in known and Excused(problem.site) not in events:
            m.add(_blamed(problem, docstring))


def _blamed(problem: Problem, docstring: Site) -> Problem:
    notes = [Note(docstring, "the shapes are documented here")]
    if problem.rule == RULE:
        return replace(problem, notes=notes)
    message = f"with the shapes in the docstring, {problem.message}"
    if problem.calls:  # the fault is this function's, so it is shown at the call
        notes.append(Note(problem.site, "it fails here"))
    return Problem(RULE, "warning", message, (*problem.calls, problem.site)[0], notes=notes)
