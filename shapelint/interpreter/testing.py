"""Running a test as pytest or unittest would: with its parameters, its fixtures and its class's set-up."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import cast

from shapelint.interpreter.domain.containers import Dict
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.objects import Class, Definition, Descriptor, External, Function, Instance, Scope
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Array, Scalar, Test, Unknown, Value
from shapelint.interpreter.python import attributes, calls, expressions, modules, sequences
from shapelint.interpreter.python.instances import TEST_CASE
from shapelint.interpreter.standard.testing import FIXTURE, MARK, MONKEYPATCH, for_fixture, is_skipping
from shapelint.interpreter.state.machine import Invocation, Machine
from shapelint.interpreter.state.path import PathEnded
from shapelint.interpreter.state.registry import as_native
from shapelint.syntax import ir

_CLASS_SET_UP = ("setUpClass", "setup_class")
_SET_UP = ("setup_method", "setUp", "asyncSetUp", "setup")
MOST_TURNS = 24
_MOST_OPTIONS = 200
_DEEPEST_LOOK = 3  # into a parameter, for the shapes that it holds
_REQUEST = Class("pytest.FixtureRequest")
_NODE = Class("pytest.Item")
share((_REQUEST, _NODE))


def is_test(node: ir.FunctionDef) -> bool:
    return node.name.startswith("test")


def is_collected(cls: Class) -> bool:
    """Whether a test runner takes up a class, and with it the tests that it inherits."""
    return (cls.name.startswith("Test") or TEST_CASE in cls.mro) and _nearest(cls, "__test__") is not False


def tests_of(cls: Class) -> list[Definition]:
    found: dict[str, Definition] = {}
    for base in reversed(cls.mro):
        found |= {each.defined.node.name: each for each in base.members if isinstance(each.defined, Function)}
    kept = (each for name, each in found.items() if _nearest(cls, name) is not None)  # a subclass may blank one out
    return [each for each in kept if isinstance(each.defined, Function) and is_test(each.defined.node)]


def _nearest(cls: Class, name: str) -> Value:
    return next((base.slots[name] for base in cls.mro if name in base.slots), UNBOUND)


class TestRun:
    """One run of a test. Each list of parameters gives it the one whose `turn` it is."""

    __test__ = False

    def __init__(self, m: Machine, module: Scope, cls: Class | None, turn: int) -> None:
        self.m = m
        self.module = module
        self.cls = cls
        self.instance = Instance(cls) if cls else None
        self.turn = turn
        self.turns = 1  # how many it takes for each parameter that has been met to have its own
        self._values: dict[str, Value] = {}
        self._open: list[Instance] = []  # the fixtures that are being run

    def arguments(self, test: Function, decorators: Sequence[Value]) -> dict[str, Value]:
        """Set the test up, and give the values that there are for its parameters."""
        self.m.path.is_one_case = self.cls is not test.owner  # each class that inherits it is a case
        names = [each.name for each in test.node.parameters if each.kind not in ("*", "**")][bool(self.cls) :]
        for mark in decorators:
            cases = mark.slots.get("cases") if isinstance(mark, Instance) and mark.cls is MARK else None
            match self._pick(cases) if isinstance(cases, tuple) else None:
                case (tuple(args), Dict(entries=entries)):
                    self._values |= dict(zip(names, args, strict=False)) | entries.known
            given = mark.slots.get("attributes") if isinstance(mark, Instance) and mark.cls is MARK else None
            if isinstance(given, Dict) and self.instance:  # a decorator that hands the test something on `self`
                self.instance.slots |= given.entries.known
        own = decorators[: len(test.node.decorators)]
        is_plainly_called = self._values.keys() <= {*names} and all(getattr(each, "cls", None) is MARK for each in own)
        for decorator in test.node.decorators:
            self._apply_if_patch(decorator)
        self._set_up(test.node)
        kept = {name: value for name, value in test.defaults.items() if name not in self._values}  # and no fixtures
        if is_plainly_called:
            kept |= {each.name: () for each in test.node.parameters if each.kind in ("*", "**")}
        wanted = (name for name in names if name not in kept)
        return kept | {name: value for name in wanted if (value := self._value(name, test.node)) is not UNBOUND}

    def _apply_if_patch(self, decorator: ir.Expr) -> None:
        """A decorator that patches does so each time that the test runs."""
        if isinstance(decorator, ir.Call):
            with self.m.silence():
                function = expressions.evaluate(self.m, decorator.function)
                if isinstance(function, External) and "mock.patch" in function.name:
                    expressions.evaluate(self.m, decorator)

    def _pick(self, options: tuple[Value, ...]) -> Value:
        """Of several that are alike in all that bears on shapes, only the first has a turn."""
        distinct = _most_telling_first(options)
        if not distinct:
            raise PathEnded
        self.m.path.is_one_case |= len(options) > 1
        self.turns = max(self.turns, len(distinct))
        return distinct[self.turn % len(distinct)]

    def _set_up(self, node: ir.Node) -> None:
        m, cls = self.m, self.cls
        for module in reversed(self._modules()):
            for name, is_used in self._decorated(module, "autouse").items():
                if is_used:
                    self._value(str(self._decorated(module, "name").get(name, name)), node)
        if cls and self.instance:
            for name in _CLASS_SET_UP:
                member = attributes.find(m, cls.mro, name)
                if isinstance(member, (Function, Descriptor)):
                    calls.call(m, member.function if isinstance(member, Descriptor) else member, (cls,), {}, node)
            if isinstance(constructor := attributes.find(m, cls.mro, "__init__"), Function):
                calls.call(m, constructor, (self.instance, Scalar("str")), {}, node)  # with the name of the test
            for name in _SET_UP:
                if isinstance(method := attributes.find(m, cls.mro, name), Function):
                    calls.call(m, method, (self.instance, method)[: len(method.node.parameters)], {}, node)
            for base in reversed(cls.mro):
                for name, member in base.slots.items():
                    if _is_fixture(member) and isinstance(member, Instance) and member.slots["autouse"]:
                        self._value(name, node)

    def _value(self, name: str, node: ir.Node) -> Value:
        """That of a parameter or a fixture; UNBOUND if there is none that we know."""
        if name in self._values:
            return self._values[name]
        if name == "monkeypatch":
            return Instance(MONKEYPATCH)
        if name == "request":
            return self._request(node)
        for fixture, receiver in self._fixtures(name):
            if fixture not in self._open:  # one may build on another of its name, further out
                self._values[name] = self._run_fixture(name, fixture, receiver, node)
                return self._values[name]
        return UNBOUND

    def _fixtures(self, name: str) -> Iterator[tuple[Instance, tuple[Value, ...]]]:
        m = self.m
        member = attributes.find(m, self.cls.mro, name) if self.cls else None
        if isinstance(member, Instance) and _is_fixture(member):
            yield member, (self.instance,)
        for module in self._modules():
            renamed = (function for function, given in self._decorated(module, "name").items() if given == name)
            found = modules.load_global(m, module, next(renamed, name))
            if isinstance(found, Instance) and _is_fixture(found):
                yield found, ()

    def _decorated(self, module: Scope, keyword: str) -> dict[str, object]:
        return self.m.outline(module.unit, "decorated", keyword).decorated_with(keyword)

    def _modules(self) -> list[Scope]:
        """Those whose fixtures the test sees, the nearest first."""
        conftests = self.m.importer.conftests(self.module.unit)
        self.m.findings.log += self.m.importer.take_reads()
        return [self.module, *map(self.m.caches.lazy_scope, conftests)]

    def _run_fixture(self, name: str, fixture: Instance, receiver: tuple[Value, ...], node: ir.Node) -> Value:
        function, params = fixture.slots["function"], fixture.slots["params"]
        if not isinstance(function, Function):
            return Unknown(untracked("a fixture that is not followed"))
        request = self._request(node)
        if for_fixture(name) in self._values or isinstance(params, tuple):
            given = self._values.get(for_fixture(name), UNBOUND)
            request.slots["param"] = self._pick(params) if given is UNBOUND and isinstance(params, tuple) else given
        self._open.append(fixture)
        wanted = [each for each in function.node.parameters[len(receiver) :] if not each.default]
        kwargs = {each.name: request if each.name == "request" else self._known(each.name, node) for each in wanted}
        value = calls.call_until_yield(self.m, function, function, receiver, kwargs, node)
        self._open.pop()
        return value

    def _request(self, node: ir.Node) -> Instance:
        request = Instance(_REQUEST, {"cls": self.cls, "instance": self.instance})
        request.slots["getfixturevalue"] = as_native(lambda _, other: self._known(other, node))
        request.slots["applymarker"] = as_native(_add_mark)
        request.slots["node"] = Instance(_NODE, {"add_marker": as_native(_add_mark)})
        return request

    def _known(self, name: Value, node: ir.Node) -> Value:
        value = self._value(name, node) if isinstance(name, str) else UNBOUND
        return Unknown(untracked("a fixture that is not followed")) if value is UNBOUND else value


def _most_telling_first(options: tuple[Value, ...]) -> list[Value]:
    """The options that differ, each next one being that with the most parts which no earlier one has."""
    parts = {_outline(option, _DEEPEST_LOOK + 1): option for option in reversed(options[:_MOST_OPTIONS])}
    left = [(set(_leaves(outline)), option) for outline, option in reversed(parts.items())]
    ordered: list[Value] = []
    seen: set[Hashable] = set()
    while left and len(ordered) < MOST_TURNS:
        leaves, option = left.pop(max(range(len(left)), key=lambda index: len(left[index][0] - seen)))
        ordered.append(option)
        seen |= leaves
    return ordered


def _leaves(outline: Hashable, place: tuple[int, ...] = ()) -> Iterator[Hashable]:
    if isinstance(outline, tuple):
        for index, part in enumerate(outline):
            yield from _leaves(part, (*place, index))
    else:
        yield place, outline


def _is_fixture(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls is FIXTURE


def _add_mark(call: Invocation, marker: Value, append: Value = True) -> None:
    if is_skipping(marker) or marker in ("skip", "xfail"):
        raise PathEnded


def _outline(value: Value, depth: int) -> Hashable:
    """What a value says that may bear on shapes. A float or a dtype says nothing."""
    if isinstance(value, Array):
        return str(value), value.kind
    if isinstance(value, (float, Scalar, Unknown, Test)) or not depth:
        return None
    if isinstance(value, External):
        return None if re.search(r"(float|complex)\d*$", value.name) else value
    if isinstance(value, Dict):
        return tuple((key, _outline(each, depth - 1)) for key, each in value.entries.known.items())
    if isinstance(value, Instance):
        return value.cls, *(_outline(each, depth - 1) for each in value.held())
    if (items := sequences.known_items(value)) is not None:
        return tuple(_outline(each, depth - 1) for each in items)
    return cast("Hashable", (type(value), value))
