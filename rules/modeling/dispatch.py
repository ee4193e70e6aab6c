"""Running a model: binding and converting its arguments, and finishing the arrays that it returns."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from shapelint.interpreter.contract import Note
from shapelint.interpreter.domain.axes import chain
from shapelint.interpreter.domain.containers import List, Many
from shapelint.interpreter.domain.objects import Instance
from shapelint.interpreter.domain.reasons import FAILED, Cause, Reason, untracked
from shapelint.interpreter.domain.values import MORE_KEYWORDS, Array, DType, Spread, Unknown, Unsure, Value
from shapelint.interpreter.python.calls import is_open
from shapelint.interpreter.state.escapes import escape
from shapelint.interpreter.state.machine import Invocation

from . import contents, lookalikes, packages, uses
from .arguments import Converter, converter_for, to_axes
from .context import PADDED, WATCH, PaddingFollower
from .dtypes import kind_of
from .op import Failed, Op

# Keywords that bear on no shape, so a model need not declare them. `dtype` sets the kind of the result.
_HARMLESS = {"dtype", "order", "casting", "subok", "like", "device", "copy", "precision", "preferred_element_type"}
_HARMLESS |= {"out_sharding", "out", "accuracy", "check_finite", "overwrite_a", "overwrite_b", "overwrite_input"}
_is_vague = attrgetter("is_vague")
_axes = attrgetter("axes")
_VARARGS, _VARKEYWORDS = 0x04, 0x08


class _Signature(NamedTuple):
    positional: tuple[str, ...]
    converters: dict[str, Converter | None]  # of the named parameters
    required: frozenset[str]
    rest: str | None  # the annotation of `*args`
    takes_keywords: bool


class Model:
    """A function that takes an Op, and a library function's parameters as its annotations convert them."""

    def __init__(
        self,
        function: Callable[..., Value],
        padding: Callable[..., object] | None = None,
        ignoring: str = "",
        takes_more_keywords: bool = False,
    ) -> None:
        self.function = function
        self.ignoring = ignoring
        self.padding = padding
        self.takes_more_keywords = takes_more_keywords
        self.takes_spread = bool(function.__code__.co_flags & _VARARGS)

    @cached_property
    def signature(self) -> _Signature:
        """Read from the code object on first use: `inspect` would slow every start."""
        code, annotations = self.function.__code__, self.function.__annotations__
        named = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        positional = named[: code.co_argcount - 1]
        with_defaults = positional[len(positional) - len(self.function.__defaults__ or ()) :]
        return _Signature(
            positional,
            {name: converter_for(annotations[name]) for name in named},
            frozenset(named).difference(with_defaults, self.function.__kwdefaults__ or ()),
            annotations[code.co_varnames[len(named) + 1]] if self.takes_spread else None,
            bool(code.co_flags & _VARKEYWORDS),
        )

    def takes_arrays(self, name: str) -> bool:
        """Whether a call of it by this name counts as an operation."""
        return bool(packages.arrays_of(name)) or "Array" in self.function.__annotations__.values()

    def __call__(self, call: Invocation) -> Value:
        op = Op(call)
        tracker = op.m.context(PADDED)
        try:
            result = self._run(op)
            if tracker:
                self._follow_padding(tracker, op, self.padding, result)
            return lookalikes.wrapped(op, result)
        except Failed:
            return Unknown(FAILED)
        except (Unsure, ArithmeticError):
            if tracker and (op.written or "out" in op.kwargs):
                self._follow_padding(tracker, op, None, None)
            return lookalikes.wrapped(op, self._give_up(op))
        finally:
            if op.operands or op.library:
                checked = not any(map(_is_vague, op.operands)) if op.operands else op.checked
                op.m.count_operation(op.node, checked, None if checked else _why_unknown(op))

    def _run(self, op: Op) -> Value:
        if watch := op.m.context(WATCH):
            watch(op)
        signature = self.signature
        count = len(signature.positional)
        given: dict[str, Any] = dict(zip(signature.positional, op.args, strict=False))
        extra = op.args[count:]
        if (extra and not signature.rest) or Spread in map(type, given.values()):
            raise Unsure
        given.update(op.kwargs)
        if MORE_KEYWORDS in given:  # any parameter that is not named may be among them
            if not self.takes_more_keywords:
                raise Unsure
            given = {name: Unknown(untracked("an unknown argument")) for name in signature.converters} | given
        out = given.get("out")
        if not (out is None or isinstance(out, Array)) or not signature.required <= given.keys():
            raise Unsure
        dtype = given["dtype"] if "dtype" in given and "dtype" not in self.ignoring.split() else None
        kind = False if dtype is None else kind_of(dtype)
        if isinstance(dtype, Unknown) and _may_be_records(op):
            raise Unsure
        for name, value in tuple(given.items()):
            if name in signature.converters:
                if convert := signature.converters[name]:
                    op.parameter = name
                    given[name] = convert(op, value)
            elif not signature.takes_keywords:
                if name not in _HARMLESS and name not in self.ignoring.split():
                    raise Unsure
                del given[name]
        op.parameter = None
        declared = packages.package(op.name)
        if declared and declared.has_odd_empties and any(each.is_empty for each in op.operands):
            raise Unsure
        if extra:
            args = [given.pop(name) for name in signature.positional]
            result = self.function(op, *args, *self._convert_rest(op, extra), **given)
        else:
            result = self.function(op, **given)
        return _finish(op, result if out is None else _written(op, result, out), kind)

    def _follow_padding(self, tracker: PaddingFollower, op: Op, effect: object, result: Value) -> None:
        names, function = self.signature.positional, self.function
        given: dict[str, Value] = dict.fromkeys(names)
        given.update(zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False))
        given.update(function.__kwdefaults__ or {})
        given.update(zip(names, op.args, strict=False))
        tracker.after(op, effect, given | op.kwargs, result)

    def _convert_rest(self, op: Op, extra: tuple[Value, ...]) -> tuple[object, ...]:
        annotation = self.signature.rest or "Value"
        if annotation == "Dim | Variadic":  # `x.reshape(2, 3)` or `x.reshape((2, 3))`
            return to_axes(op, extra[0] if len(extra) == 1 else extra)
        if is_open(extra, {}):
            raise Unsure
        convert = converter_for(annotation)
        return tuple(convert(op, value) for value in extra) if convert else extra

    def _give_up(self, op: Op) -> Value:
        """We cannot tell the shape, but may still know that the result is an array, and a traced one."""
        escape(op.m, (*op.args, *op.kwargs.values()), containers=False)
        reason = _why_unknown(op)
        if self.function.__annotations__.get("return") == "Array":
            return _finish(op, Array.of_unknown_shape(reason), False)
        return Unknown(reason)


def _why_unknown(op: Op) -> Reason:
    """What keeps a call from being checked: an operand of unknown shape, else the argument that was being read."""
    if packages.is_lookalike(op.name):
        return Reason(Cause.LOOKALIKE, op.name, op.m.site(op.node))
    for array in op.operands:
        if array.is_vague and array.reason:
            return array.reason
    argument = f"`{op.parameter}`" if op.parameter else "an argument"
    return Reason(Cause.ARGUMENT, f"{argument} of {op.function}", op.m.site(op.node))


def _written(op: Op, result: Value, out: Array) -> Array:
    """A result that goes into the array given as `out=`."""
    op.write_into(out)
    if not isinstance(result, Array):
        raise Unsure
    if len(result.axes) <= len(out.axes):  # some functions drop leading axes of size 1
        op.broadcast_to(result, op.m.settle(out).axes)
    return Array(out.axes, out.kind)


def _may_be_records(op: Op) -> bool:
    """With a dtype that has fields, NumPy makes one element of each tuple in a list."""
    first = op.args[0] if op.args else None
    if op.is_jax or not isinstance(first, List):
        return False
    return any(isinstance(each, (tuple, List, Unknown)) for each in first.held())


def _finish(op: Op, result: Value, kind: DType | bool | None) -> Value:
    """Give each new array its library, its dtype, and a record of where it came from."""
    if type(result) is tuple:
        return tuple(_finish(op, item, kind) for item in result)
    if isinstance(result, List) and not op.delegates and result.born > op.started:
        items = result.items
        finished = _finish(op, items.element if isinstance(items, Many) else items, kind)
        result.slots["items"] = Many(finished, items.length) if isinstance(items, Many) else finished
    if isinstance(result, Instance) and _is_new_record(op, result):
        result.slots = {name: _finish(op, field, kind) for name, field in result.slots.items()}
    if not isinstance(result, Array) or op.delegates:
        return result
    axes = result.axes if len(result.axes) < 2 else chain(result.axes)
    axes = uses.reordered(axes) if op.name.endswith(uses.REORDERS) else axes
    array = Array(axes, result.kind, op.library, op.traces, result.contents, result.reason)
    array.is_typed = bool(op.operands) and op.operands[0].is_typed and op.operands[0].kind == array.kind
    if not isinstance(kind, bool):
        array.contents = contents.cast(array, kind)
        array.kind, array.is_typed = kind, True
    array.suspect, array.trait, source = op.suspect, op.trait, None
    for operand in reversed(op.operands):
        if operand.is_blank and operand.reason == FAILED:  # one fault gives one finding
            return Unknown(FAILED)
        if operand is result:
            array.alias_of = result
        if operand.axes and operand.axes == array.axes:
            source = operand
        array.suspect = array.suspect or operand.suspect
        array.reason = array.reason or operand.reason
        if operand.trait:
            array.trait = array.trait or uses.trait_after(op, operand, array)
    if not array.is_blank:
        if not (array.trait or any(map(_axes, op.operands))):
            array.trait = uses.trait_of_new(op)
        array.origin = source.origin if source and not op.remark else Note(op.m.site(op.node), op.remark)
        op.checked |= not array.is_vague
    return array


def _is_new_record(op: Op, result: Instance) -> bool:
    """Whether it is one of a library's named tuples, made by this call."""
    return result.cls.record == "namedtuple" and not result.cls.node and result.born > op.started and not op.delegates
