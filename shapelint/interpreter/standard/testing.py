"""pytest, unittest and absl's tests: their marks, fixtures and assertions. `interpreter.testing` runs the tests."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from shapelint.interpreter.domain.containers import Dict, List, Many
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.joins import any_element
from shapelint.interpreter.domain.objects import Class, External, Instance, Native, Partial
from shapelint.interpreter.domain.reasons import Cause, Reason, changed, untracked
from shapelint.interpreter.domain.values import Array, Test, Unknown, Unsure, Value
from shapelint.interpreter.python import attributes, calls, checks, conditions, modules, sequences
from shapelint.interpreter.python.instances import TEST_CASE
from shapelint.interpreter.standard.exits import leave
from shapelint.interpreter.standard.iteration import items, length
from shapelint.interpreter.standard.objects import setattr_
from shapelint.interpreter.state.escapes import escape
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import constant, model
from shapelint.syntax import ir

# A mark holds "cases", each a tuple of arguments and a Dict of keywords; or "skips", if the test is not meant to pass.
MARK = Class("pytest.MarkDecorator", frozen=True)
FIXTURE = Class("pytest.Fixture", frozen=True)
_PARAMETERS = Class("pytest.ParameterSet", frozen=True)
share((MARK, FIXTURE, _PARAMETERS))
_ABSL = "absl.testing.parameterized"


@model(f"{MARK.name}.__call__")
def apply_mark(call: Invocation, mark: Instance, /, *args: Value, **_: Value) -> Value:
    is_applied = len(args) == 1 and not isinstance(args[0], (str, bool, Test))
    return args[0] if is_applied else mark


constant(Instance(MARK, {"skips": True}), "pytest.mark.skip pytest.mark.xfail unittest.expectedFailure")


@model("unittest.skip absl.testing.absltest.skip")
def skip(call: Invocation, reason: Value, /) -> Value:
    return Instance(MARK, {"skips": True})


@model("pytest.mark.skipif unittest.skipIf unittest.skipUnless")
def skip_if(call: Invocation, condition: Value = None, *_: Value, **__: Value) -> Value:
    return Instance(MARK, {"skips": condition is not call.name.endswith("Unless") and isinstance(condition, bool)})


@model("pytest.param")
def param(call: Invocation, *values: Value, marks: Value = (), id: Value = None) -> Value:
    skips = any(map(is_skipping, sequences.known_items(marks) or (marks,)))
    return Instance(_PARAMETERS, {"values": values, "skips": skips})


def is_skipping(mark: Value) -> bool:
    return isinstance(mark, Instance) and mark.slots.get("skips") is True


def options_in(call: Invocation, listed: Value) -> list[Value]:
    """The items of a list of parameters that are meant to pass, or one that stands for them all."""
    found = items(call, listed)
    return [any_element(found)] if isinstance(found, Many) else [each for each in found if not is_skipping(each)]


def unwrapped(option: Value, count: int) -> Sequence[Value] | None:
    """The values that one item of a list of parameters gives to `count` names."""
    if isinstance(option, Instance) and option.cls is _PARAMETERS:
        return sequences.known_items(option.slots["values"])
    return (option,) if count == 1 else sequences.known_items(option)


def _cases(cases: Iterable[tuple[Sequence[Value], dict[str, Value]]]) -> Instance:
    return Instance(MARK, {"cases": tuple((tuple(args), Dict(kwargs)) for args, kwargs in cases)})


@model("pytest.mark.parametrize")
def parametrize(call: Invocation, argnames: Value, argvalues: Value, indirect: Value = False, **_: Value) -> Value:
    listed = argnames.replace(",", " ").split() if isinstance(argnames, str) else sequences.known_items(argnames)
    if listed is None:
        raise Unsure
    names = [str(name) for name in listed]
    through = names if indirect is True else sequences.known_items(indirect) or ()
    keys = [for_fixture(name) if name in through else name for name in names]
    is_single = isinstance(argnames, str) and len(names) == 1 and "," not in argnames
    rows = [unwrapped(option, 1 if is_single else 0) or () for option in options_in(call, argvalues)]
    unknown = [Unknown(untracked("a test's parameter")) for _ in keys]
    return _cases(((), dict(zip(keys, row if len(row) == len(keys) else unknown, strict=True))) for row in rows)


def for_fixture(name: str) -> str:
    """The key of a parameter that goes to the fixture of that name, and not to the test."""
    return f"<{name}>"


@model(f"{_ABSL}.parameters {_ABSL}.named_parameters parameterized.parameterized.expand")
def parameters(call: Invocation, *testcases: Value, **_: Value) -> Value:
    is_named = call.name.endswith("named_parameters")
    if len(testcases) == 1 and (isinstance(testcases[0], (List, Unknown)) or call.name.endswith("expand")):
        testcases = tuple(options_in(call, testcases[0]))

    def case(given: Value) -> tuple[Sequence[Value], dict[str, Value]]:
        if isinstance(given, Dict):
            return (), {str(key): value for key, value in given.entries.known.items()}
        listed = () if isinstance(given, Unknown) else sequences.known_items(given)
        return (given,) if listed is None else listed[is_named:], {}

    return _cases(map(case, testcases))


@model(f"{_ABSL}.product")
def product_(call: Invocation, *groups: Value, **grid: Value) -> Value:
    """Not every combination, but enough of them that each value has its turn."""
    columns = [[{name: each} for each in options_in(call, values)] for name, values in grid.items()]
    for group in groups:
        columns.append([each.entries.known if isinstance(each, Dict) else {} for each in options_in(call, group)])
    turns = range(max(map(len, columns)) if columns and all(columns) else 0)
    rows = ([column[turn % len(column)] for column in columns] for turn in turns)
    return _cases(((), {str(name): value for part in row for name, value in part.items()}) for row in rows)


@model("pytest.fixture")
def fixture(call: Invocation, function: Value = None, /, params: Value = None, **options: Value) -> Value:
    if function is None:
        return Partial(External(call.name), (), call.kwargs)
    listed = None if params is None else tuple((unwrapped(each, 1) or (None,))[0] for each in options_in(call, params))
    return Instance(FIXTURE, {"function": function, "params": listed, "autouse": options.get("autouse") is True})


@model("pytest.raises numpy.testing.assert_raises numpy.testing.assert_raises_regex", takes_spread=True)
def raises(call: Invocation, /, *args: Value, **kwargs: Value) -> Value:
    with call.m.silence(failure_expected=True):
        escape(call.m, (*args, *kwargs.values()))
    return Unknown(Reason(Cause.EXPECTED_FAILURE))


@model("pytest.importorskip")
def import_or_skip(call: Invocation, modname: str, *_: Value, **__: Value) -> Value:
    return modules.find(call.m, call.m.path.frame.unit, modname, 0)


def _of_test_case(names: str) -> list[str]:
    return [f"{TEST_CASE.name}.{name}" for name in names.split()]


model(_of_test_case("skipTest fail"), takes_spread=True)(leave)
model(_of_test_case("assertRaises assertRaisesRegex assertRaisesRegexp"), takes_spread=True)(raises)


@model(_of_test_case("__init__ setUp tearDown setUpClass tearDownClass addCleanup"), takes_spread=True)
def nothing_(call: Invocation, /, *_: Value, **__: Value) -> None:
    return None


def require_equal(call: Invocation, first: Value, second: Value) -> None:
    """A check that two plain values, such as shapes, are equal."""
    if not isinstance(first, (Array, Instance)) and not isinstance(second, (Array, Instance)):
        _require(call, conditions.compare(call.m, first, "eq", second, call.node))


def _require(call: Invocation, value: Value) -> None:
    written = call.node.args if isinstance(call.node, ir.Call) else []
    if isinstance(value, (bool, Test)):
        checks.require(call.m, value, written, call.node)


@model(_of_test_case("assertEqual assertEquals assertTupleEqual assertListEqual"))
def assert_equal(call: Invocation, case: Instance, first: Value, second: Value, msg: Value = None) -> None:
    require_equal(call, first, second)


@model(_of_test_case("assertSequenceEqual"))
def assert_same_items(call: Invocation, case: Instance, first: Value, second: Value, *_: Value, **__: Value) -> None:
    ours, theirs = sequences.known_items(first), sequences.known_items(second)
    if ours is not None and theirs is not None:
        require_equal(call, ours, theirs)


@model(_of_test_case("assertLen"))
def assert_length(call: Invocation, case: Instance, container: Value, expected_len: Value, msg: Value = None) -> None:
    require_equal(call, length(call, container), expected_len)


@model(_of_test_case("assertTrue"))
def assert_true(call: Invocation, case: Instance, expr: Value, msg: Value = None) -> None:
    _require(call, expr)


@model(_of_test_case("__getattr__"))
def other_member(call: Invocation, case: Instance, name: str) -> Value:
    """Any other assertion only reads its arguments."""
    if not name.startswith("assert"):
        return Unknown(untracked("an attribute of a test case"))

    def check(use: Invocation) -> Value:
        use.m.pass_unread_test()
        return calls.call_unknown(use.m, untracked("an assertion"), use.args, use.kwargs, use.node, trusted=True)

    return Native(check, takes_spread=True)


@model("unittest.mock.patch mock.patch")
def patch(call: Invocation, target: str, *args: Value, **kwargs: Value) -> Value:
    module, _, name = target.rpartition(".")
    owner = modules.find(call.m, call.m.path.frame.unit, module, 0)
    if isinstance(owner, External) and "." in module:  # it may be a class of a module
        module, _, inner = module.rpartition(".")
        owner = attributes.get(call.m, modules.find(call.m, call.m.path.frame.unit, module, 0), inner, call.node)
    return patch_object(call, owner, name)


@model("unittest.mock.patch.object mock.patch.object")
def patch_object(call: Invocation, target: Value, attribute: Value, *_: Value, **__: Value) -> Value:
    """It lasts to the end of the entry point, where it is undone with all else."""
    setattr_(call, target, attribute, Unknown(changed("what is patched")))
    return Unknown(untracked("a patch"))


MONKEYPATCH = Class("pytest.MonkeyPatch", frozen=True)
constant(MONKEYPATCH, MONKEYPATCH.name)


@model(f"{MONKEYPATCH.name}.setattr")
def monkeypatch(call: Invocation, patcher: Instance, target: Value, name: Value, *_: Value, **__: Value) -> Value:
    return patch(call, target) if isinstance(target, str) else patch_object(call, target, name)
