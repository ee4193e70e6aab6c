"""Comments that tell shapelint something: `# shapelint: shape x (n, 3)`, `symbolic batch` and `padded seq`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from shapelint.dims import Kind, Poly, Size, symbol
from shapelint.dims.poly import product
from shapelint.interpreter import attributes, calls, hints, scopes, signatures, statements
from shapelint.interpreter.axes import Dim
from shapelint.interpreter.heap import UNBOUND
from shapelint.interpreter.hints import ArrayType
from shapelint.interpreter.machine import Machine
from shapelint.interpreter.objects import Function, Instance
from shapelint.interpreter.values import Array, Value, as_dim
from shapelint.specs import export, jaxtyping, padded
from shapelint.specs.errors import SpecError
from shapelint.syntax import ir

SYMBOLIC_ENTRY = "jax.export.__entry__"  # the model that runs a function as export would
PADDED_ENTRY = "numpy.__padded__"  # and the one that follows padding through it

_SHAPE = re.compile(r"shape\s+(\w+)\s*\((.*)\)\s*(#.*)?")


def _parse_shape(text: str) -> tuple[str, ArrayType]:
    found = _SHAPE.fullmatch(text.strip())
    if not found:
        raise SpecError("expected `shape NAME (SIZE, ...)`")
    sizes = ["".join(size.split()) for size in found[2].split(",")]
    return found[1], ArrayType(jaxtyping.parse(" ".join(sizes)))


def declared_shapes(comments: Sequence[ir.Directive], m: Machine | None = None) -> dict[str, Value]:
    """The shapes that comments declare, by name. With a machine, a malformed comment is reported."""
    shapes: dict[str, Value] = {}
    for comment in comments:
        if comment.text.split()[:1] in (["padded"], ["symbolic"]):
            continue
        try:
            name, declared = _parse_shape(comment.text)
            shapes[name] = declared
        except SpecError as error:
            if m:
                m.report("invalid-annotation", f"malformed directive: {error}", comment)
    return shapes


def enter(m: Machine, function: Function, target: Value, args: list[Value], kwargs: dict[str, Value]) -> None:
    """Call an entry point, which is `function` or a transform of it, as its comments ask."""
    comments = [comment for comment in function.node.directives if comment.text.split()[:1] == ["symbolic"]]
    if comments and _make_symbolic(m, function, comments, (*args, *kwargs.values())):
        target = calls.call_model(m, SYMBOLIC_ENTRY, (target,), function.node)
    run = partial(calls.call, m, target, args, kwargs, function.node)
    may_be_padded = function.node.directives or m.options.padded_dims
    parameters = _with_fields(m, function, calls.bind(function, args, kwargs) or {}) if may_be_padded else {}
    if may_be_padded and (axes := _padded_axes(m, function, parameters)):
        calls.call_model(m, PADDED_ENTRY, (axes, parameters, run), function.node)
    else:
        run()


def _with_fields(m: Machine, function: Function, parameters: dict[str, Value]) -> dict[str, Value]:
    """The parameters, after the fields of those that are records, such as a batch."""
    records = [each for name, each in parameters.items() if isinstance(each, Instance) and name != "self"]
    with m.silence():
        fields = {name: attributes.get(m, each, name, function.node) for each in records for name in each.cls.fields}
    return fields | parameters


def _padded_axes(m: Machine, function: Function, parameters: dict[str, Value]) -> dict[padded.PaddedAxis, Poly]:
    """The axes that the function's comments or the settings declare as padded, with their sizes."""
    sizes = dict(_named_sizes(tuple(each for each in parameters.values() if not isinstance(each, Dim))))
    axes = {name: padded.PaddedAxis(name) for name in m.options.padded_dims}
    for comment in function.node.directives:
        keyword, _, text = " ".join(comment.text.partition("#")[0].split()).partition(" ")
        try:
            for axis in padded.parse(text) if keyword == "padded" else ():
                if axis.name not in sizes and axis.name not in _annotated_sizes(m, function):
                    raise SpecError(f"no parameter's annotation has a size named `{axis.name}`")
                if axis.mask and axis.mask not in parameters:
                    raise SpecError(f"the function has no parameter named `{axis.mask}`")
                axes[axis.name] = axis
        except SpecError as error:
            m.report("invalid-annotation", f"malformed directive: {error}", comment)
            return {}
    return {axis: sizes[name] for name, axis in axes.items() if name in sizes}


def _annotated_sizes(m: Machine, function: Function) -> set[str | None]:
    types = signatures.declared_types(m, function).values()
    return {spec.name for each in types for spec in getattr(hints.without_none(each)[0], "axes", None) or ()}


def _make_symbolic(m: Machine, function: Function, comments: list[ir.Directive], arguments: tuple[Value, ...]) -> bool:
    """Turn the declared sizes that comments name into exported ones. A comment holds names, or one constraint."""
    sizes = dict(_named_sizes(arguments))
    declared = _annotated_sizes(m, function)

    def exported(name: str) -> Size:
        if name not in sizes and name not in declared:
            raise SpecError(f"no parameter's annotation has a size named `{name}`")
        size = sizes.get(name) or symbol(name, Kind.EXPORTED)
        for each in size.symbols:
            each.kind = Kind.EXPORTED
        return size

    for comment in comments:
        text = comment.text.partition("#")[0].strip().removeprefix("symbolic")
        try:
            if not text:
                raise SpecError("expected `symbolic NAME ...`")
            if "=" in text or "<" in text or ">" in text:
                m.facts = m.facts.assume(export.parse_constraint(text, exported)) or m.facts
            else:
                for name in text.replace(",", " ").split():
                    exported(name)
        except SpecError as error:
            m.report("invalid-annotation", f"malformed directive: {error}", comment)
            return False
    return True


def _named_sizes(value: Value) -> Iterator[tuple[str, Poly]]:
    if isinstance(value, (tuple, Array)):
        for part in value if isinstance(value, tuple) else value.axes:
            yield from _named_sizes(part)
    elif isinstance(value, Dim) and isinstance(value.size, Poly):
        yield from ((each.name, product(each)) for each in value.size.symbols if each.name)


def run_statement(m: Machine, comments: Sequence[ir.Directive], statement: ir.Stmt) -> None:
    """A comment is about the value that its statement assigns to the name, or else the one that it reads."""
    shapes = declared_shapes(comments, m)
    assigned = set(statements.bound_names(statement))
    _declare(m, {name: shapes[name] for name in shapes if name not in assigned}, comments[0])
    statements.execute(m, statement)
    _declare(m, {name: shapes[name] for name in shapes if name in assigned}, getattr(statement, "value", statement))


def _declare(m: Machine, shapes: dict[str, Value], node: ir.Node) -> None:
    frame = m.frame
    for name, declared in shapes.items():
        for spec in (declared.axes or ()) if isinstance(declared, ArrayType) else ():
            # A size may be named by a variable.
            if spec.name and (dim := as_dim(frame.scope.slots.get(spec.name, UNBOUND))):
                frame.sizes.setdefault(spec.name, dim)
        value = signatures.check_value(m, declared, scopes.load(m, frame.scope, name), node)
        scopes.store(m, frame.scope, name, value)
