"""Checking arguments, results and variables against their annotations, and letting those fill in what is unknown."""

from __future__ import annotations

from collections.abc import Mapping

from shapelint.dims import Kind
from shapelint.interpreter import directives, expressions, hints, patterns
from shapelint.interpreter.axes import Dim, fresh
from shapelint.interpreter.contract import Note, Site
from shapelint.interpreter.hints import ArrayType, TupleType, UnionType
from shapelint.interpreter.machine import Frame, Machine
from shapelint.interpreter.objects import Class, External, Function, Instance, Scope
from shapelint.interpreter.paths import PathEnded
from shapelint.interpreter.patterns import Mismatch, Sizes
from shapelint.interpreter.values import Array, Scalar, Test, Unknown, Value
from shapelint.interpreter.walking import walk
from shapelint.syntax import ir

PARAMETER = "a parameter with no declared shape"


def evaluate_hint(m: Machine, scope: Scope, node: ir.Expr) -> Value:
    """The type that an annotation names. It is worked out once for each way of running its module."""
    key = (scope.module, node.id)
    if key not in m.hints:
        frame, m.frame = m.frame, Frame(scope)
        try:
            with m.silence():
                m.hints[key] = _as_type(m, expressions.evaluate(m, node))
        except PathEnded:
            m.hints[key] = None
        finally:
            m.frame = frame
    return m.hints[key]


def _as_type(m: Machine, value: Value) -> Value:
    if isinstance(value, External):
        declared = m.library.lookup(f"{value.name}.__annotation__")
        return declared if isinstance(declared, ArrayType) else value
    if isinstance(value, UnionType):
        return UnionType(tuple(_as_type(m, option) for option in value.options))
    return TupleType(tuple(_as_type(m, item) for item in value.items)) if isinstance(value, TupleType) else value


def declared_types(m: Machine, function: Function) -> dict[str, Value]:
    """The types of a function's parameters, and under "return", of its result."""
    key = (function.node, function.scope.module)
    if key not in m.declared_types:
        m.declared_types[key] = _declared_types(m, function)
    return m.declared_types[key]


def _declared_types(m: Machine, function: Function) -> dict[str, Value]:
    node = function.node
    nodes = {each.name: each.annotation for each in node.parameters if each.kind not in ("*", "**")}
    nodes["return"] = node.returns if node.kind == "function" else None
    types = {name: evaluate_hint(m, function.scope, each) for name, each in nodes.items() if each}
    return types | directives.declared_shapes(node.directives) if node.directives else types


def symbolic_value(
    m: Machine,
    declared: Value,
    name: str,
    sizes: Sizes,
    *,
    kind: Kind = Kind.INFERRED,
    variables: Mapping[str, Value] | None = None,
    nullable: bool = False,
) -> Value:
    """Any value of a declared type."""
    declared, optional = hints.without_none(declared)
    if isinstance(declared, ArrayType):
        array = Unknown(PARAMETER, name).as_array
        if declared.axes is not None:
            array = Array(patterns.instantiate(declared.axes, sizes, variables or {}, kind), reason=PARAMETER)
        array.kind, array.library, array.optional = declared.kind, declared.library, optional or nullable
        return array
    if optional or nullable:
        return Unknown(PARAMETER, name)
    if isinstance(declared, TupleType) and hints.declares_shape(declared):
        return tuple(symbolic_value(m, item, name, sizes, kind=kind, variables=variables) for item in declared.items)
    if isinstance(declared, Class) and declared.fields and not declared.opaque:
        return Instance(declared, symbolic=True)
    match declared.name if isinstance(declared, External) else None:
        case "builtins.int":
            return fresh(Kind.INFERRED, name, minimum=None)
        case "builtins.float":
            return Scalar("number")
        case "builtins.bool":
            return Test()
    return Unknown(PARAMETER, name)


def check_arguments(m: Machine, frame: Frame, node: ir.Node) -> None:
    """Check a frame's arguments as it is entered, and give shapes to those that have none."""
    assert frame.function
    variables = frame.scope.slots
    types = declared_types(m, frame.function)
    if not any(isinstance(declared, (ArrayType, TupleType, UnionType)) for declared in types.values()):
        return
    shaped = {name: declared for name, declared in types.items() if hints.declares_shape(declared)}
    frame.declared_return = shaped.pop("return", None)
    callee = frame.function.node.name
    for name, declared in shaped.items():
        if not _fits(m, declared, variables.get(name), frame.sizes, variables, f"`{name}` of {callee}()", node):
            # The body would only fail again for the same cause.
            frame.declared_return = None
            variables.update({each: Unknown("does not fit its annotation") for each in shaped})
            return
    for name, declared in shaped.items():
        if name in variables:
            variables[name] = _filled(m, declared, variables[name], frame.sizes, variables)


def check_return(m: Machine, value: Value, node: ir.Node) -> Value:
    frame = m.frame
    if _fits(m, frame.declared_return, value, dict(frame.sizes), _unchanged(frame), "the return value", node):
        return value
    frame.declared_return = None
    return Unknown("does not fit its annotation")


def fill_result(m: Machine, frame: Frame, result: Value) -> Value:
    declared = frame.declared_return
    if declared is None:
        return result
    filled = _filled(m, declared, result, frame.sizes, _unchanged(frame))
    if frame.function and frame.function.node.returns:
        before = result if isinstance(result, tuple) else ()
        for value in filled if isinstance(filled, tuple) else (filled,):
            if value is not result and not any(value is each for each in before):
                declare_origin(value, Site(frame.unit, frame.function.node.returns.id))
    return filled


def check_variable(m: Machine, annotation: ir.Expr, value: Value, node: ir.Node) -> Value:
    return check_value(m, evaluate_hint(m, m.frame.scope, annotation), value, node)


def check_value(m: Machine, declared: Value, value: Value, node: ir.Node) -> Value:
    if not hints.declares_shape(declared):
        return value
    frame = m.frame
    # A name that one branch or one pass of a loop binds means nothing in another.
    sizes = dict(frame.sizes) if frame.open_marks else frame.sizes
    if _fits(m, declared, value, sizes, frame.scope.slots, "this value", node):
        return _filled(m, declared, value, sizes, frame.scope.slots)
    return Unknown("does not fit its annotation")


def check_field(m: Machine, instance: Instance, name: str, value: Value, node: ir.Node) -> Value:
    """jaxtyping checks no named tuple, and code builds batches of them whatever their fields declare."""
    field = instance.cls.fields[name]
    if instance.cls.record == "namedtuple" or not (field.scope and field.annotation and isinstance(value, Array)):
        return value
    declared = evaluate_hint(m, field.scope, field.annotation)
    if _fits(m, declared, value, instance.sizes, {}, f"`{name}` of {instance.cls.name}", node):
        return _filled(m, declared, value, instance.sizes, {})
    return Unknown("does not fit its annotation")


def _unchanged(frame: Frame) -> dict[str, Value]:
    """The variables that still hold what the caller passed."""
    return {name: value for name, value in frame.scope.slots.items() if frame.scope.names.bound.get(name) == 1}


def _fits(
    m: Machine, declared: Value, value: Value, sizes: Sizes, variables: Mapping[str, Value], what: str, node: ir.Node
) -> bool:
    declared, _ = hints.without_none(declared)
    if isinstance(declared, TupleType) and isinstance(value, tuple) and len(value) == len(declared.items):
        pairs = zip(declared.items, value, strict=True)
        return all(_fits(m, item, part, sizes, variables, what, node) for item, part in pairs)
    value = m.resolve(value)
    if isinstance(declared, ArrayType) and declared.axes is not None and isinstance(value, Array):
        try:
            patterns.match(m, declared.axes, value.axes, sizes, variables)
        except Mismatch as mismatch:
            m.report(
                "annotation-mismatch",
                f"{what} has shape {value}, but is declared {patterns.describe(declared.axes)}",
                node,
                label=mismatch.reason,
                counterexample=mismatch.counterexample,
                operands=[value],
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
    stated = symbolic_value(m, declared, "", sizes, variables=variables)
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


def report_failed_check(m: Machine, test: ir.Expr) -> None:
    """Report an assertion, or a test that guards a `raise`, if it is about shapes and surely fails."""
    reads = [node for node in walk(test) if isinstance(node, ir.Attribute)]
    with m.silence():
        owners = [expressions.evaluate(m, read.value) for read in reads if read.name in ("shape", "ndim")]
    arrays = [owner for owner in owners if isinstance(owner, Array) and owner.has_rank]
    if arrays and len(arrays) == len(owners) and not _tests_emptiness(test):
        shapes = " and ".join(dict.fromkeys(map(str, arrays)))
        m.report("annotation-mismatch", f"this check fails for shape {shapes}", test, operands=arrays)


def _tests_emptiness(test: ir.Expr) -> bool:
    """A symbolic axis is taken not to be empty, which is no ground for saying that it cannot be."""
    if isinstance(test, ir.Logical):
        return _tests_emptiness(test.left) or _tests_emptiness(test.right)
    sides = [side for _, side in test.comparisons] if isinstance(test, ir.Compare) else []
    sizes = [size for side in sides for size in (side.items if isinstance(side, ir.Display) else [side])]
    return any(isinstance(size, ir.Constant) and size.value == 0 for size in sizes)
