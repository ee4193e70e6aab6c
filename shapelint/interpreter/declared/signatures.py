"""Checking arguments, results and variables against their annotations, and letting those fill in what is unknown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from shapelint.dims import Kind, Symbol, symbols_of
from shapelint.interpreter.contract import QUOTED, Note, Site
from shapelint.interpreter.declared import patterns
from shapelint.interpreter.declared.patterns import Mismatch
from shapelint.interpreter.domain import hints
from shapelint.interpreter.domain.axes import Dim, Sizes, Variadic, fresh
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.hints import ArrayType, TupleType, UnionType
from shapelint.interpreter.domain.objects import Class, External, Instance
from shapelint.interpreter.domain.reasons import MISFIT, Cause, Reason, untracked
from shapelint.interpreter.domain.values import Array, Scalar, Test, Unknown, Value
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Frame
from shapelint.syntax import ir


class Declared(NamedTuple):
    """A type, and the annotation that gives it, unless a comment does."""

    type: Value
    site: Site | None


def symbolic_value(
    declared: Value,
    name: str,
    sizes: Sizes,
    *,
    kind: Kind = Kind.INFERRED,
    variables: Mapping[str, Value] | None = None,
    nullable: bool = False,
    site: Site | None = None,
) -> Value:
    """Any value of a declared type."""
    reason = Reason(Cause.PARAMETER, name, site)
    declared, optional = hints.without_none(declared)
    if isinstance(declared, ArrayType):
        array = Unknown(reason, name).as_array
        if declared.axes is not None:
            array = Array(patterns.instantiate(declared.axes, sizes, variables or {}, kind), reason=reason)
        array.kind, array.library, array.optional = declared.kind, declared.library, optional or nullable
        return array
    if optional or nullable:
        return Unknown(reason, name)
    if isinstance(declared, TupleType) and hints.declares_shape(declared):
        return tuple(symbolic_value(item, name, sizes, kind=kind, variables=variables) for item in declared.items)
    if isinstance(declared, Class) and declared.fields and not declared.opaque:
        return Instance(declared, symbolic=True)
    match declared.name if isinstance(declared, External) else None:
        case "builtins.int":
            return fresh(Kind.INFERRED, name, minimum=None)
        case "builtins.float":
            return Scalar("number")
        case "builtins.bool":
            return Test()
    return Unknown(reason, name)


def check_arguments(m: Machine, frame: Frame, types: dict[str, Value], node: ir.Node) -> None:
    """Check a frame's arguments as it is entered, and give shapes to those that have none."""
    function, variables = frame.function, frame.scope.slots
    assert function
    if not any(isinstance(declared, (ArrayType, TupleType, UnionType)) for declared in types.values()):
        return
    shaped = {name: declared for name, declared in types.items() if hints.declares_shape(declared)}
    frame.declared_return = shaped.pop("return", None)
    # A default is the function's own affair, and is often a scalar that stands in for an array.
    given = [name for name in shaped if variables.get(name) is not function.defaults.get(name, UNBOUND)]
    for name in given:
        declared, what = _declared(frame, name, shaped[name]), f"`{name}` of {function.node.name}()"
        if not _fits(m, declared, variables.get(name), frame.sizes, variables, what, node):
            # The body would only fail again for the same cause.
            frame.declared_return = None
            variables.update({each: Unknown(MISFIT) for each in shaped})
            return
    bound = set(frame.sizes)
    for name in given:
        if name in variables:
            passed = m.resolve(variables[name])
            variables[name] = _filled(m, shaped[name], passed, frame.sizes, variables)
            if not _has_ranks(passed) and variables[name] is not passed and (site := _declared(frame, name, None).site):
                declare_origin(variables[name], site)
    frame.invented = _named_since(frame, bound)


def _named_since(frame: Frame, bound: set[str]) -> frozenset[Symbol]:
    """The sizes that were made up for a frame's names, other than the `bound` ones."""
    return _symbols_in(size for name, size in frame.sizes.items() if name not in bound and isinstance(size, Dim))


def _declared(frame: Frame, name: str, declared: Value) -> Declared:
    assert frame.function
    node = frame.function.node
    written = (
        node.returns
        if name == "return"
        else next((each.annotation for each in node.parameters if each.name == name), None)
    )
    return Declared(declared, Site(frame.unit, written.id) if written and not node.directives else None)


def _symbols_in(axes: Iterable[Dim | Variadic]) -> frozenset[Symbol]:
    return symbols_of(*(axis.size for axis in axes if isinstance(axis, Dim) and axis.size is not None))


def check_return(m: Machine, value: Value, node: ir.Node) -> Value:
    frame = m.path.frame
    if _fits(
        m,
        _declared(frame, "return", frame.declared_return),
        value,
        dict(frame.sizes),
        _unchanged(frame),
        "the return value",
        node,
    ):
        return value
    frame.declared_return = None
    return Unknown(MISFIT)


def fill_result(m: Machine, frame: Frame, result: Value) -> Value:
    declared = frame.declared_return
    if declared is None or _follows_a_fault(result):
        return _without_invented(frame, result)
    bound = set(frame.sizes)
    filled = _filled(m, declared, result, frame.sizes, _unchanged(frame))
    assert frame.function
    site = Site(frame.unit, (frame.function.node.returns or frame.function.node).id)
    if not _has_ranks(result):
        for symbol in _named_since(frame, bound):
            symbol.note = site  # only this annotation speaks of its axis
    if frame.function.node.returns:
        before = result if isinstance(result, tuple) else ()
        for value in filled if isinstance(filled, tuple) else (filled,):
            if value is not result and not any(value is each for each in before):
                declare_origin(value, site)
    return _without_invented(frame, filled)


def _follows_a_fault(result: Value) -> bool:
    """Whether it is unknown for a fault in the body, which may well be that the annotations are wrong."""
    return isinstance(result, (Unknown, Array)) and result.reason is MISFIT


def _has_ranks(result: Value) -> bool:
    if isinstance(result, tuple):
        return all(map(_has_ranks, result))
    return result.has_rank if isinstance(result, Array) else not isinstance(result, Unknown)


def _without_invented(frame: Frame, result: Value) -> Value:
    """An annotation may be narrower than real use, so what it said of an unchecked argument stays with its function."""
    if frame.invented and isinstance(result, tuple):
        return tuple(_without_invented(frame, each) for each in result)
    if frame.invented and isinstance(result, Array) and not frame.invented.isdisjoint(_symbols_in(result.axes)):
        vague = result.copy((Variadic(),))
        vague.reason, vague.origin = untracked("it rests on an annotation that its argument may not fit"), None
        return vague
    return result


def check_value(m: Machine, declared: Declared, value: Value, node: ir.Node) -> Value:
    if not hints.declares_shape(declared.type):
        return value
    frame = m.path.frame
    # A name that one branch or one pass of a loop binds means nothing in another.
    sizes = dict(frame.sizes) if frame.open_marks else frame.sizes
    if _fits(m, declared, value, sizes, frame.scope.slots, "this value", node):
        return _filled(m, declared.type, value, sizes, frame.scope.slots)
    return Unknown(MISFIT)


def check_field(m: Machine, instance: Instance, name: str, declared: Declared, value: Value, node: ir.Node) -> Value:
    """jaxtyping checks no named tuple, and code builds batches of them whatever their fields declare."""
    if instance.cls.record == "namedtuple" or not isinstance(value, Array):
        return value
    if _fits(m, declared, value, instance.sizes, {}, f"`{name}` of {instance.cls.name}", node):
        return _filled(m, declared.type, value, instance.sizes, {})
    return Unknown(MISFIT)


def _unchanged(frame: Frame) -> dict[str, Value]:
    """The variables that still hold what the caller passed."""
    return {name: value for name, value in frame.scope.slots.items() if frame.scope.names.bound.get(name) == 1}


def _fits(
    m: Machine, stated: Declared, value: Value, sizes: Sizes, variables: Mapping[str, Value], what: str, node: ir.Node
) -> bool:
    declared, _ = hints.without_none(stated.type)
    if isinstance(declared, TupleType) and isinstance(value, tuple) and len(value) == len(declared.items):
        pairs = zip(declared.items, value, strict=True)
        return all(_fits(m, Declared(item, stated.site), part, sizes, variables, what, node) for item, part in pairs)
    value = m.resolve(value)
    if isinstance(declared, ArrayType) and declared.axes is not None and isinstance(value, Array):
        try:
            patterns.match(m, declared.axes, value.axes, sizes, variables)
        except Mismatch as mismatch:
            written = QUOTED if stated.site else patterns.describe(declared.axes)
            m.report(
                "annotation-mismatch",
                f"{what} has shape {value}, but is declared {written}",
                node,
                label=mismatch.reason,
                counterexample=mismatch.counterexample,
                operands=[value],
                notes=[Note(stated.site, "declared here")] if stated.site else [],
                quotes=stated.site,
            )
            return False
    return True


def _filled(m: Machine, declared: Value, value: Value, sizes: Sizes, variables: Mapping[str, Value]) -> Value:
    """The value, with what its annotation says in the place of what is not known."""
    single, _ = hints.without_none(declared)
    if isinstance(single, TupleType) and isinstance(value, tuple) and len(value) == len(single.items):
        return tuple(_filled(m, item, part, sizes, variables) for item, part in zip(single.items, value, strict=True))
    value = m.resolve(value)
    if not hints.declares_shape(declared) or not isinstance(value, (Unknown, Array)):
        return value
    if isinstance(value, Array) and all(isinstance(axis, Dim) and axis.size is not None for axis in value.axes):
        return value
    stated = symbolic_value(declared, "", sizes, variables=variables)
    if not isinstance(stated, Array):
        return stated if isinstance(value, Unknown) else value
    if isinstance(value, Unknown):
        stated.traced = value.traced
        return stated
    if value.has_rank and len(value.axes) == len(stated.axes) and stated.has_rank:
        pairs = zip(value.shape, stated.shape, strict=True)
        return value.copy(tuple(said if seen.size is None else seen for seen, said in pairs))
    better = value.is_blank or (stated.has_rank and not value.has_rank)
    return value.copy(stated.axes) if better else value


def declare_origin(value: Value, site: Site) -> None:
    if isinstance(value, Array) and not value.is_blank:
        value.origin = Note(site, "declared here")
