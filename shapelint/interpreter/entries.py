"""Entry points: a module's top level, and each function and method on its own, with symbolic parameters."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from shapelint.dims import Facts, Kind
from shapelint.interpreter import (
    attributes,
    budget,
    calls,
    directives,
    documentation,
    exceptions,
    hints,
    instances,
    modules,
    signatures,
    statements,
)
from shapelint.interpreter.contract import Site
from shapelint.interpreter.escapes import weather
from shapelint.interpreter.machine import Budget, Frame, Guard, Machine
from shapelint.interpreter.objects import Class, Descriptor, External, Function, Instance, Native, Scope
from shapelint.interpreter.paths import PathEnded
from shapelint.interpreter.patterns import Sizes
from shapelint.interpreter.values import MORE_KEYWORDS, Array, Spread, Unknown, Value
from shapelint.syntax import ir

INT = External("builtins.int")


class Explorer:
    """Runs each entry point of one module."""

    def __init__(self, m: Machine) -> None:
        self.m = m
        self.failures: list[str] = []
        self.entered: set[int] = set()

    def run(self) -> None:
        m, unit = self.m, self.m.unit
        live = Scope("module", unit, unit.tree.names)
        with self._isolated("the top level", live, budget.TOP_LEVEL):
            m.frames.append(m.frame)
            statements.run(m, unit.tree.body)
        lazy = modules.lazy_scope(m, unit)
        for statement in modules.top_level(unit.tree.body):
            if isinstance(statement, (ir.FunctionDef, ir.ClassDef)):
                with self._isolated(statement.name, lazy, budget.FUNCTION):
                    modules.load_global(m, lazy, statement.name)
                    if statement not in m.top_level_definitions:  # the name is bound again, or its definition failed
                        with m.silence():
                            statements.execute(m, statement)
                    self._explore(*m.top_level_definitions[statement], None, Facts())

    @contextmanager
    def _isolated(self, name: str, scope: Scope, allowed: Budget, facts: Facts | None = None) -> Iterator[None]:
        """Run a block on a path of its own. Whatever goes wrong in it costs only that block."""
        m = self.m
        mark, saved = m.heap.mark(), (m.frame, m.frames, m.defined)
        m.frame, m.frames, m.defined = Frame(scope), [], []
        m.facts, m.guard = facts or Facts(), Guard()
        m.allow(allowed)
        try:
            yield
        except PathEnded:
            pass
        except Exception as error:
            self.failures.append(f"{name}: {_cause(error)}")
        finally:
            m.heap.undo(mark)
            m.frame, m.frames, m.defined = saved

    def _explore(self, defined: Function | Class, decorated: Value, receiver: Value, facts: Facts) -> None:
        node = defined.node
        if node is None or node.id in self.entered or any(map(exceptions.expects_failure, node.decorators)):
            return
        self.entered.add(node.id)
        if isinstance(defined, Class):
            self._explore_class(defined, facts)
        else:
            self._explore_function(defined, decorated, receiver, facts)

    def _explore_class(self, cls: Class, facts: Facts) -> None:
        for field in cls.fields.values():  # which reports a malformed one
            if field.scope is cls.scope and field.scope and field.annotation:
                signatures.evaluate_hint(self.m, field.scope, field.annotation)
        made: tuple[Instance, Facts] | None = None
        for member, decorated in cls.members:
            if isinstance(member, Class) or (isinstance(decorated, Descriptor) and "method" in decorated.kind):
                self._explore(member, decorated, None, facts)
            elif member.node.name in ("__init__", "__new__", "__post_init__", "setup"):
                self._explore(member, decorated, Instance(cls, symbolic=True), facts)
            elif member.node.name != "<lambda>":
                made = made or self._any_instance(cls, facts)
                self._explore(member, decorated, *made)

    def _any_instance(self, cls: Class, facts: Facts) -> tuple[Instance, Facts]:
        """What `self` is in a method: the work of the constructor, less what other code may change."""
        m = self.m
        assert cls.node and cls.scope
        made = Instance(cls, symbolic=True), facts
        with self._isolated(cls.name, cls.scope, budget.FUNCTION, facts), m.silence():
            instance = Instance(cls, symbolic=True)
            constructor = attributes.find(m, cls.mro, "__post_init__" if instances.uses_fields(m, cls) else "__init__")
            if isinstance(constructor, Function):
                calls.call(m, constructor, *self._arguments(constructor, instance, Kind.INFERRED), cls.node)
            for name, value in list(instance.slots.items()):
                if name in cls.fields and (isinstance(value, Unknown) or (isinstance(value, Array) and value.is_blank)):
                    del instance.slots[name]  # its annotation says more
                elif (cls.name, name) in instances.overridden(m, m.unit):
                    instance.slots[name] = Unknown("an attribute that a subclass sets")
            weather(m, instance, m.unit)
            made = instance, m.facts
        return made

    def _explore_function(self, function: Function, decorated: Value, receiver: Value, facts: Facts) -> None:
        m, node = self.m, function.node
        takes_nothing = len(node.parameters) == len(function.defaults) + (receiver is not None and _is_test(node))
        with self._isolated(
            node.name, function.scope, budget.SCRIPT_FUNCTION if takes_nothing else budget.FUNCTION, facts
        ):
            directives.declared_shapes(node.directives, m)
            args, kwargs = self._arguments(function, receiver, Kind.DECLARED)
            with suppress(PathEnded):
                directives.enter(m, function, _through_wrappers(decorated, function), args, kwargs)
            self._explore_nested()
        if node.doc:
            with self._isolated(node.name, function.scope, budget.FUNCTION, facts):
                documentation.check_docstring(m, function, *self._arguments(function, receiver, Kind.DECLARED))

    def _explore_nested(self) -> None:
        """Run the functions that an entry point defined and did not call, on the variables that it left."""
        m = self.m
        facts, weathered = m.facts, set()
        for defined, decorated in list(m.defined):
            if defined.node is None or defined.scope is None:
                continue
            if Site(m.unit, defined.node.id) in m.called and not _has_shapes(m, defined):
                continue
            scope: Scope | None = defined.scope
            while scope and scope.parent and scope not in weathered:
                weathered.add(scope)
                _weather_scope(m, scope)
                scope = scope.parent
            self._explore(defined, decorated, None, facts)

    def _arguments(self, function: Function, receiver: Value, kind: Kind) -> tuple[list[Value], dict[str, Value]]:
        m = self.m
        types = signatures.declared_types(m, function)
        sizes: Sizes = {}
        variables: dict[str, Value] = {}
        args: list[Value] = []
        kwargs: dict[str, Value] = {}
        parameters = function.node.parameters
        # Integers come first, since a shape such as "{n}" may name one that follows it.
        for parameter in sorted(parameters, key=lambda each: hints.declares_shape(types.get(each.name))):
            name, default = parameter.name, function.defaults.get(parameter.name, False)
            # A default of 0 or 1 may stand in for an array; any larger one is a count.
            declared = types.get(name, INT if type(default) is int and default > 1 else None)
            variables[name] = (
                receiver
                if receiver and parameter is parameters[0]
                else signatures.symbolic_value(
                    m, declared, name, sizes, kind=kind, variables=variables, nullable=default is None
                )
            )
            signatures.declare_origin(variables[name], Site(function.scope.unit, parameter.id))
        for parameter in parameters:
            if parameter.kind == "*":
                args.append(Spread(Unknown(signatures.PARAMETER)))
            elif parameter.kind == "**":
                kwargs[MORE_KEYWORDS] = None
            elif parameter.kind == "keyword":
                kwargs[parameter.name] = variables[parameter.name]
            else:
                args.append(variables[parameter.name])
        return args, kwargs


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "nested too deeply"
    import traceback

    place = traceback.extract_tb(error.__traceback__, limit=-1)[0]
    return f"internal error: {error!r} in {place.name}, line {place.lineno}"


def _is_test(node: ir.FunctionDef) -> bool:
    return node.name.startswith("test")


def _has_shapes(m: Machine, defined: Function | Class) -> bool:
    types = signatures.declared_types(m, defined) if isinstance(defined, Function) else {}
    return any(map(hints.declares_shape, types.values()))


def _through_wrappers(decorated: Value, function: Function) -> Value:
    """The function under those of its decorators that keep its signature, such as `jit`, if it has no others."""
    inner = decorated
    while isinstance(inner, Native) and inner.keeps_signature:
        inner = inner.wraps
    return decorated if inner is function else function


def _weather_scope(m: Machine, scope: Scope) -> None:
    """A closure may run at any time, so it can rely only on the variables that are bound once."""
    for name, value in list(scope.slots.items()):
        if scope.names.bound.get(name) == 1:
            value = modules.weathered(m, value, scope.unit, changed=name in scope.names.mutated)
        else:
            value = Unknown("a variable that is bound more than once", name)
        m.heap.write(scope, name, value)
