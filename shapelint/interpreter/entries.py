"""Entry points: a module's top level, and each function and method on its own, with symbolic parameters."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from shapelint.dims import Facts, Kind
from shapelint.interpreter import hypotheses, parameters, testing
from shapelint.interpreter.contract import Site, Unit
from shapelint.interpreter.declared import directives, documentation
from shapelint.interpreter.domain import hints
from shapelint.interpreter.domain.objects import (
    Class,
    Definition,
    Descriptor,
    Function,
    Instance,
    Native,
    Scope,
)
from shapelint.interpreter.domain.reasons import changed
from shapelint.interpreter.domain.values import Array, Unknown, Value
from shapelint.interpreter.python import (
    attributes,
    declarations,
    instances,
    modules,
    sequences,
    statements,
)
from shapelint.interpreter.standard.testing import is_skipping
from shapelint.interpreter.state.defaults import WITHOUT_DEFAULTS
from shapelint.interpreter.state.escapes import forget_changeable, release
from shapelint.interpreter.state.findings import GUESSES, Entered, Signal, opened
from shapelint.interpreter.state.fuel import (
    FUNCTION,
    MOST_UNHEARD,
    PER_TEST,
    PER_TEST_IN_VAIN,
    SCRIPT_FUNCTION,
    TOP_LEVEL,
    UNHEARD_TEST,
    Budget,
    Fuel,
)
from shapelint.interpreter.state.machine import Machine
from shapelint.interpreter.state.path import Path, PathEnded
from shapelint.syntax import ir
from shapelint.syntax.outline import top_level
from shapelint.syntax.outside import Reliance, holds_tests

_OVERRIDING = ("absl.testing.flagsaver",)  # tests that import one of these set options in ways that are not followed
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "setup")


class Explorer:
    """Runs each entry point of one module."""

    def __init__(self, m: Machine, unit: Unit, focus: Container[str] | None = None) -> None:
        self.focus = focus
        self.m = m
        self.unit = unit
        self.failures: list[str] = []
        self.steps = 0
        self.heard = 0  # the sum of `Fuel.heard` over its tests
        self.variables: dict[ir.Node, dict[str, Value]] = {}  # what each function was first run on
        self.guessed: list[tuple[Function, Site]] = []  # the faults that hypotheses have shown
        self.entered: set[ir.Node] = set()
        self.tested: set[ir.Node | None] = set()  # the classes whose tests have been run
        self.reliances: set[Reliance] = set()  # of the code that has something to show

    def run(self) -> None:
        m, unit = self.m, self.unit

        def run_top_level() -> None:
            path = Path(Scope("module", unit, unit.tree.names), is_running=True)
            with self._entry("the top level", path, TOP_LEVEL):
                statements.run(m, unit.tree.body)
                self._explore_tests_after_import()

        with self._noting_reliances():
            self._with_and_without_defaults(run_top_level)
        for statement in top_level(unit.tree.body):
            if isinstance(statement, (ir.FunctionDef, ir.ClassDef)) and self._is_in_focus(statement):
                with self._noting_reliances(), self._entry(statement.name, Path(m.caches.lazy_scope(unit)), FUNCTION):
                    for definition in self._definitions_by(statement):
                        self._explore(definition, None, Facts())
        for function, site in self.guessed:
            if hypotheses.is_called(m, function):
                m.excuse(site, GUESSES)

    def _explore_tests_after_import(self) -> None:
        """A test that runs alone finds its module as the import left it, but for what the module's set-up does."""
        m = self.m
        if not holds_tests(self.unit.path) or m.context(WITHOUT_DEFAULTS):
            return
        definitions = [each for each in m.path.defined if self._is_in_focus(each.defined.node)]
        members = [each for cls, *_ in m.path.defined if isinstance(cls, Class) for each in cls.members]
        for function, *_ in (*m.path.defined, *members):
            if isinstance(function, Function):
                release(m, function)
        m.findings.events()
        for definition in definitions:
            defined, _, marks = definition
            if isinstance(defined, Class) and not any(map(is_skipping, marks)):
                self._explore_tests_of(defined, marks, m.path.facts)
            elif isinstance(defined, Function) and testing.is_test(defined.node):
                self._explore(definition, None, m.path.facts)

    def _definitions_by(self, statement: ir.FunctionDef | ir.ClassDef) -> list[Definition]:
        m = self.m
        known = modules.recall_global(m, m.path.frame.scope, statement.name).defined
        if not any(each.defined.node is statement for each in known):  # the name is bound again
            with m.silence():
                statements.execute(m, statement)
            known = m.path.defined
        return [each for each in known if each.defined.node is statement]

    def _is_in_focus(self, node: ir.FunctionDef | ir.ClassDef | None) -> bool:
        return self.focus is None or (node is not None and node.name in self.focus)

    @contextmanager
    def _noting_reliances(self) -> Iterator[None]:
        findings = self.m.findings
        logged, found = len(findings.log), len(findings.problems)
        yield
        if len(findings.problems) > found or self.m.options.record_shapes:
            self.reliances.update(each for each in opened(findings.log[logged:]) if type(each) is Reliance)
        elif self.m.options.wary:  # what callers pass is left out: those that are watched show it themselves
            relied = (each for each in opened(findings.log[logged:]) if type(each) is Reliance)
            self.reliances.update(each for each in relied if each.kind != "function")

    def _with_and_without_defaults(self, run: Callable[[], None]) -> None:
        """Make a run. If it took the defaults of options, make it again without them."""
        findings = self.m.findings
        logged, found = len(findings.log), len(findings.problems)
        run()
        if Signal.TOOK_DEFAULTS in findings.events() and Signal.TOOK_DEFAULTS in opened(findings.log[logged:]):
            self._keep_what_defaults_reach(found)
            with self.m.within(WITHOUT_DEFAULTS, True):
                run()

    def _keep_what_defaults_reach(self, start: int) -> None:
        """Behind a test of some value that has no default, the others need not have theirs."""
        problems = self.m.findings.problems
        problems[start:] = [
            (each, guard) for each, guard in problems[start:] if not (guard.depth and guard.may_tie_sizes)
        ]

    @contextmanager
    def _entry(self, name: str, path: Path, fuel: Fuel | Budget) -> Iterator[None]:
        """Run a block on a path of its own. Whatever goes wrong in it costs only that block."""
        self.m.checkpoint()
        outer, self.m.findings.entry = self.m.findings.entry, name if self.m.options.watched else ""
        if self.m.context(WITHOUT_DEFAULTS):
            path.context = {WITHOUT_DEFAULTS: True}
        fuel = fuel if isinstance(fuel, Fuel) else Fuel(fuel)
        try:
            with self.m.apart(path, fuel):
                yield
        except Exception as error:
            if os.environ.get("SHAPELINT_TRACEBACK"):
                raise
            self.failures.append(f"{name}: {_cause(error)}")
        self.m.findings.events()  # which keeps the shapes of one entry point apart from those of the next
        self.m.findings.entry = outer
        self.steps += fuel.spent

    def _explore(self, definition: Definition, receiver: Value, facts: Facts) -> None:
        defined, node = definition.defined, definition.defined.node
        if node is None or node in self.entered or any(map(is_skipping, definition.decorators)):
            return
        self.entered.add(node)
        if isinstance(defined, Class):
            self._explore_class(defined, definition.decorators, facts)
        elif testing.is_test(defined.node) and defined.owner is None:
            self._explore_test(defined, definition.decorators, None, facts)
        else:
            self._explore_function(defined, definition.decorated, receiver, facts)

    def _explore_class(self, cls: Class, decorators: tuple[Value, ...], facts: Facts) -> None:
        for field in cls.fields.values():
            if field.scope is cls.scope:
                declarations.field_declaration(self.m, field)  # which reports a malformed one
        self._explore_tests_of(cls, decorators, facts)
        made: tuple[Instance, Facts] | None = None
        for definition in cls.members:
            member, decorated, _ = definition
            if not self._is_in_focus(member.node):
                continue
            if isinstance(member, Class) or (isinstance(decorated, Descriptor) and "method" in decorated.kind):
                self._explore(definition, None, facts)
            elif member.node.name in _CONSTRUCTORS:
                self._explore(definition, Instance(cls, symbolic=True), facts)
            elif member.node.name != "<lambda>" and member.node not in self.entered:
                made = made or self._any_instance(cls, facts)
                self._explore(definition, *made)

    def _explore_tests_of(self, cls: Class, decorators: tuple[Value, ...], facts: Facts) -> None:
        if cls.node in self.tested or not testing.is_collected(cls):
            return
        self.tested.add(cls.node)
        for test, _, marks in testing.tests_of(cls):
            if isinstance(test, Function) and not any(map(is_skipping, marks)) and self._is_in_focus(test.node):
                self.entered.add(test.node)
                self._explore_test(test, (*marks, *decorators), cls, facts)

    def _any_instance(self, cls: Class, facts: Facts) -> tuple[Instance, Facts]:
        """What `self` is in a method: the work of the constructor, less what other code may change."""
        m = self.m
        assert cls.node and cls.scope
        made = Instance(cls, symbolic=True), facts
        with self._entry(cls.name, Path(cls.scope, facts), FUNCTION), m.silence():
            instance = Instance(cls, symbolic=True)
            constructor = attributes.find(m, cls.mro, "__post_init__" if instances.uses_fields(m, cls) else "__init__")
            if isinstance(constructor, Function):
                variables = parameters.symbolic(m, constructor, instance, Kind.INFERRED, {})
                parameters.call(m, constructor, constructor, variables)
            for name, value in list(instance.slots.items()):
                if name in cls.fields and (isinstance(value, Unknown) or (isinstance(value, Array) and value.is_blank)):
                    del instance.slots[name]  # its annotation says more
                elif instances.is_overridden(m, cls, name):
                    instance.slots[name] = Unknown(changed(f"the attribute `{name}`"))
            forget_changeable(m, instance, self.unit)
            made = instance, m.path.facts
        return made

    def _explore_test(self, test: Function, marks: tuple[Value, ...], cls: Class | None, facts: Facts) -> None:
        """Run a test on one set of its parameters after another, while they lead to new code or cost little."""
        m = self.m
        module = (cls.scope if cls and cls.scope else test.scope).module
        module_marks = modules.load_global(m, m.caches.lazy_scope(self.unit), "pytestmark")
        for given in (module_marks, attributes.find(m, cls.mro if cls else (), "pytestmark")):
            marks += sequences.known_items(given) or (given,)
        sets_options = not self.unit.tree.imports.isdisjoint(_OVERRIDING)
        spent = spent_in_vain = 0
        is_skipped = any(map(is_skipping, marks)) or Signal.SKIPPED_MODULE in m.findings.events()
        for turn in range(0 if is_skipped else testing.MOST_TURNS):
            run, reach = testing.TestRun(m, module, cls, turn), m.findings.reach
            fuel = Fuel(UNHEARD_TEST if self.heard < -MOST_UNHEARD else SCRIPT_FUNCTION)
            with self._entry(test.node.name, Path(test.scope, facts), fuel):
                with suppress(PathEnded), m.within(WITHOUT_DEFAULTS, True) if sets_options else nullcontext():
                    self._enter(test, test, run.instance, run.arguments(test, marks))
                self._explore_nested()
            spent += fuel.spent
            self.heard += fuel.heard
            spent_in_vain = 0 if m.findings.reach > reach else spent_in_vain + fuel.spent
            is_costly = spent > PER_TEST or spent_in_vain > PER_TEST_IN_VAIN or fuel.budget is UNHEARD_TEST
            if is_costly or turn + 1 >= run.turns:
                break

    def _explore_function(self, function: Function, decorated: Value, receiver: Value, facts: Facts) -> None:
        m, node = self.m, function.node
        target, found = _through_wrappers(decorated, function), len(m.findings.problems)

        def run(given: dict[str, Value], hidden: Iterable[str] = ()) -> None:
            takes_nothing = len(node.parameters) == len(function.defaults)
            with self._entry(node.name, Path(function.scope, facts), SCRIPT_FUNCTION if takes_nothing else FUNCTION):
                for name in hidden:
                    m.heap.write(function.scope, name, Unknown(changed(f"the global `{name}`")))
                with suppress(PathEnded):
                    self._enter(function, target, receiver, given)
                self._explore_nested()

        self._with_and_without_defaults(partial(run, {}))
        if defaults := parameters.telling_defaults(m, function):
            start = len(m.findings.problems)
            with m.findings.without_shapes():
                run(defaults)
            self._keep_what_defaults_reach(start)
        if len(m.findings.problems) > found and (settings := parameters.switches_of(function)):
            del m.findings.problems[found:]  # it is meant for other settings than the ones that the module has now
            run({}, settings)
        if node.doc and documentation.RULE in m.options.opt_in_rules:
            with self._entry(node.name, Path(function.scope, facts), FUNCTION):
                variables = parameters.symbolic(m, function, receiver, Kind.DECLARED, {})
                documentation.check_docstring(m, function, variables, partial(parameters.call, m, function, function))
        elif len(m.findings.problems) == found and node in self.variables:
            with self._entry(node.name, Path(function.scope, facts), FUNCTION):
                if problem := hypotheses.fault_of(m, function, self.variables[node]):
                    m.add(problem)
                    self.guessed.append((function, problem.site))

    def _enter(self, function: Function, target: Value, receiver: Value, given: dict[str, Value]) -> None:
        """Call an entry point, which is `function` or a transform of it, as its comments ask."""
        m, node = self.m, function.node
        types = declarations.declared_types(m, function)
        directives.declared_shapes(node.directives, m)  # which reports a malformed one
        if symbolic := directives.symbolic_sizes(m, function, types):
            target = m.library.as_exported(m, target, node)
        variables = parameters.symbolic(m, function, receiver, Kind.DECLARED, symbolic) | given
        self.variables.setdefault(node, variables)
        run = partial(parameters.call, m, function, target, variables)
        in_sight = self._with_fields(variables) if node.directives or m.options.padded_dims else None
        try:
            if in_sight is not None and (axes := directives.padded_axes(m, function, types, in_sight)):
                m.library.follow_padding(m, axes, in_sight, run)
            else:
                run()
        finally:
            if any(isinstance(each, Unknown) and each.seen_as_array for each in variables.values()):
                m.findings.log.append(function.reliance)

    def _with_fields(self, variables: dict[str, Value]) -> dict[str, Value]:
        """The parameters, after the fields of those that are records, such as a batch.

        To speak of padding is to name the axes that they declare, so they have just those.
        """
        m = self.m
        records = [each for name, each in variables.items() if isinstance(each, Instance) and name != "self"]
        with m.silence():
            fields = {
                name: instances.field_value(m, each, name, unbatched=True)
                for each in records
                for name in each.cls.fields
            }
        return fields | variables

    def _explore_nested(self) -> None:
        """Run the functions that an entry point defined and did not call, on the variables that it left."""
        m = self.m
        facts, prepared = m.path.facts, set()
        for definition in list(m.path.defined):
            defined = definition.defined
            was_called = isinstance(defined, Function) and Entered(defined.node, True) in m.findings.events()
            if was_called and not _has_shapes(m, defined):
                continue
            scope = defined.scope
            while scope and scope.parent and scope not in prepared:
                prepared.add(scope)
                _keep_what_is_steady(m, scope)
                scope = scope.parent
            self._explore(definition, None, facts)


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "nested too deeply"
    import traceback

    place = traceback.extract_tb(error.__traceback__, limit=-1)[0]
    return f"internal error: {error!r} in {place.name}, line {place.lineno}"


def _has_shapes(m: Machine, defined: Function | Class) -> bool:
    types = declarations.declared_types(m, defined) if isinstance(defined, Function) else {}
    return any(map(hints.declares_shape, types.values()))


def _through_wrappers(decorated: Value, function: Function) -> Value:
    """The function under those of its decorators that keep its signature, such as `jit`, if it has no others."""
    inner = decorated
    while isinstance(inner, Native) and inner.keeps_signature:
        inner = inner.wraps
    return decorated if inner is function else function


def _keep_what_is_steady(m: Machine, scope: Scope) -> None:
    """A closure may run at any time, so it can rely only on the variables that are bound once."""
    for name, value in list(scope.slots.items()):
        if scope.names.bound.get(name) == 1:
            value = modules.as_seen_later(m, value, scope.unit, is_changed=name in scope.names.mutated)
        else:
            value = Unknown(changed(f"the variable `{name}`"), name)
        m.heap.write(scope, name, value)
