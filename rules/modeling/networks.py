"""What Flax and Equinox share: declaring a library's classes, reading a layer, and the checks that layers make."""

from __future__ import annotations

from typing import NamedTuple

from shapelint.interpreter.domain.axes import Axes, Dim, Shape, chain
from shapelint.interpreter.domain.containers import List
from shapelint.interpreter.domain.objects import Class, Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Array, Unknown, Unsure, Value
from shapelint.interpreter.python import attributes
from shapelint.interpreter.python.sequences import known_items
from shapelint.interpreter.state.registry import constant

from .arguments import to_array, to_bool, to_dim
from .op import Op
from .windows import Padding, paddings, per_axis

RULE = "contraction-mismatch"


def subclass(base: Class, name: str) -> Class:
    cls = Class(name, record=base.record, frozen=base.frozen, pytree=base.pytree)
    cls.mro, cls.fields = (cls, *base.mro), dict(base.fields)
    return cls


def declare(base: Class, name: str) -> Class:
    """Register a library's class."""
    cls = subclass(base, name)
    constant(cls, name)
    return cls


def members(namespace: str, classes: str, member: str) -> list[str]:
    return [f"{namespace}.{cls}.{member}" for cls in classes.split()]


def new_array(op: Op, axes: Axes) -> Array:
    """A float array that a model stores, and so does not return to be finished."""
    return Array(axes, "float", "jax", op.traces)


def optional_array(op: Op, wanted: Value, axes: Axes) -> Value:
    """A parameter that a layer has if one of its options says so."""
    if isinstance(wanted, bool):
        return new_array(op, axes) if wanted else None
    return Unknown(untracked("a parameter that may be left out"))


class Layer:
    """The attributes of a layer, of which any may be unknown."""

    def __init__(self, op: Op, instance: Value) -> None:
        if not isinstance(instance, Instance):
            raise Unsure
        self.op = op
        self.instance = instance
        if op.function in ("call", "init"):  # so that reports name the layer
            op.name = op.name.rpartition(".")[0]

    @property
    def kind(self) -> str:
        """In its `__init__` and `__call__`, the name of the library's class, such as "Conv2d"."""
        return self.op.function

    def __getitem__(self, name: str) -> Value:
        return attributes.get(self.op.m, self.instance, name, self.op.node)

    def size(self, name: str) -> Dim:
        return to_dim(self.op, self[name])

    def flag(self, name: str) -> bool:
        return to_bool(self.op, self[name])

    def weight(self, name: str) -> Array:
        value = self[name]
        if isinstance(value, Unknown):
            raise Unsure
        return to_array(self.op, value)

    def part(self, name: str) -> Layer:
        return Layer(self.op, self[name])

    def store(self, **values: Value) -> None:
        for name, value in values.items():
            self.op.m.heap.write(self.instance, name, value)


def width(op: Op, value: Value, name: str) -> Dim:
    """An option that becomes one size in the shape of a layer's weights."""
    op.parameter = name
    is_float = isinstance(value, float) or getattr(value, "kind", None) == "float"
    if is_float or (isinstance(value, tuple | List) and known_items(value) is not None):
        found, cure = ("a float", "use // for division") if is_float else ("a sequence", None)
        op.fail("invalid-shape", f"`{name}` of {op.function} must be one integer, but is {found}", help=cure)
    return to_dim(op, value)


def _is_size(value: Value) -> bool:
    return isinstance(value, int | Dim)


def each_axis(op: Op, value: Value, count: int, what: str) -> Shape:
    """An option that is one size for all of `count` axes, or one for each."""
    return (to_dim(op, value),) * count if _is_size(value) else per_axis(op, value, count, what)


def each_padding(op: Op, value: Value, count: int) -> tuple[Padding, ...]:
    """A name, one size for both ends of all axes, or for each axis a size or a pair."""
    items = (value,) * count if _is_size(value) else None if isinstance(value, str) else known_items(value)
    pairs = value if items is None else tuple((item, item) if _is_size(item) else item for item in items)
    return paddings(op, pairs, count)


def takes(op: Op, x: Array, found: Dim, wanted: Dim, what: str = "features", rule: str = RULE) -> Dim:
    """Require that an axis of the input has the size that the layer was made for."""
    return op.same(found, wanted, rule, f"this {op.function} takes {{1}} {what}, but gets {{0}}, in shape {x}")


def divides(op: Op, parts: Dim, whole: Dim, what: str) -> Dim:
    """The size of each of some equal parts, such as heads or groups."""
    op.require(whole % parts, "eq", 0, "reshape-mismatch", f"{whole} features do not split into {parts} {what}")
    return op.m.simplify(whole // parts)


def embedded(ids: Array, table: Array) -> Array:
    return Array(chain(ids.axes, table.shape[1:]), "float")


class Carry(NamedTuple):
    """The state of a recurrent cell: an LSTM has a memory beside its hidden state."""

    hidden: Array
    memory: Array | None = None

    @classmethod
    def of(cls, op: Op, carry: Value, is_lstm: bool, hidden_at: int = 1) -> Carry:
        if not is_lstm:
            return cls(to_array(op, carry))
        if isinstance(carry, Array) and carry.has_rank and (not carry.axes or op.holds(carry.shape[0], "ne", 2)):
            op.fail("rank-mismatch", f"the state of an LSTM is a pair of arrays, but this is one of shape {carry}")
        parts = known_items(carry) or (
            Unknown(untracked("a state that is not known")),
            Unknown(untracked("a state that is not known")),
        )
        if len(parts) != 2:
            raise Unsure
        return cls(to_array(op, parts[hidden_at]), to_array(op, parts[1 - hidden_at]))


def dropped_out(x: Array) -> Array:
    return Array(x.axes, x.kind if x.kind == "float" else None)
