"""Taking pytrees apart and putting them together.

A value is a node, a leaf, or opaque: it may be either, so it is passed whole and never taken for one array.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from shapelint.interpreter.domain.axes import Dim
from shapelint.interpreter.domain.containers import Dict, List, OrderedDict
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.objects import Class, External, Function, Instance, Native
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Array, Scalar, Test, Unknown, Unsure, Value
from shapelint.interpreter.python import sequences
from shapelint.interpreter.state.escapes import forget
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import as_native

from .op import Op

REGISTERED = "<pytree>"  # a class's slot for the functions that flatten and unflatten its instances
MAX_DEPTH = 24  # which also ends a structure that holds itself

LeafTest: TypeAlias = Callable[[Value], bool]


class Node(NamedTuple):
    """One level of a pytree."""

    kind: str | Class
    steps: tuple[str, ...]  # how a path names each child: "[0]", "['w']" or ".bias"
    children: tuple[Value, ...]
    rebuild: Callable[[Sequence[Value]], Value]


class Mismatch(Unsure):
    """Two pytrees are surely not built alike. Unless a model catches and reports that, its result is unknown."""

    def __init__(self, path: str, first: str, second: str) -> None:
        self.path = path
        self.first = first
        self.second = second


def is_numeric(value: Value) -> bool:
    """Whether a value is a leaf that JAX makes an array of."""
    return isinstance(value, (Array, int, float, Dim, Test)) or (isinstance(value, Scalar) and value.kind != "str")


def is_leaf(value: Value) -> bool:
    if isinstance(value, Array):
        return not value.optional
    return is_numeric(value) or isinstance(value, (str, Scalar, Function, Native, External))


def node_of(op: Op, value: Value) -> Node | None:
    """One level of a pytree; None for a leaf or an opaque value."""
    if value is None:
        return Node("None", (), (), lambda _: None)
    if isinstance(value, tuple):
        return Node("tuple", _positions(value), value, tuple)
    if isinstance(value, List) and value.kind in ("list", "tuple") and isinstance(value.items, tuple):
        return Node(value.kind, _positions(value.items), value.items, lambda items: sequences.like(value, (*items,)))
    if isinstance(value, Dict) and not value.entries.open:
        return _dict_node(value)
    return _instance_node(op, value) if isinstance(value, Instance) and not value.symbolic else None


def _positions(items: Sequence[Value]) -> tuple[str, ...]:
    return tuple(f"[{position}]" for position in range(len(items)))


def _dict_node(mapping: Dict) -> Node | None:
    known = mapping.entries.known
    try:
        keys = list(known) if isinstance(mapping, OrderedDict) else sorted(known)
    except TypeError:
        return None

    def rebuild(children: Sequence[Value]) -> Value:
        return type(mapping)(dict(zip(keys, children, strict=True)))

    return Node("dict", tuple(f"[{key!r}]" for key in keys), tuple(known[key] for key in keys), rebuild)


def _instance_node(op: Op, instance: Instance) -> Node | None:
    cls = instance.cls
    if isinstance(functions := cls.slots.get(REGISTERED), tuple):
        return _registered_node(op, instance, *functions)
    if not cls.pytree:
        return None
    names = [name for name, field in cls.fields.items() if not field.static and name in instance.slots]
    if cls.record != "namedtuple":  # as in a module whose `__init__` sets attributes that it never declared
        names += sorted(name for name in instance.slots if name not in cls.fields and name.isidentifier())

    def rebuild(children: Sequence[Value]) -> Value:
        rebuilt = Instance(cls, instance.slots | dict(zip(names, children, strict=True)))
        rebuilt.sizes = instance.sizes
        return rebuilt

    return Node(cls, tuple(f".{name}" for name in names), tuple(instance.slots[name] for name in names), rebuild)


def _registered_node(op: Op, instance: Instance, flatten: Value, unflatten: Value) -> Node | None:
    with op.m.silence():
        parts = sequences.known_items(op.call(flatten, instance))
    children = sequences.known_items(parts[0]) if parts and len(parts) == 2 else None
    if parts is None or children is None:
        return None
    auxiliary = parts[1]

    def rebuild(new: Sequence[Value]) -> Value:
        with op.m.silence():
            return op.call(unflatten, auxiliary, tuple(new))

    return Node(instance.cls, _positions(children), children, rebuild)


def map_leaves(
    op: Op, function: Callable[..., Value], tree: Value, *others: Value, path: str = "", stop: LeafTest | None = None
) -> Value:
    """Rebuild `tree` from `function(path, leaf, *subtrees)`, for each leaf or opaque value and the others' parts.

    Raises Mismatch unless `tree` can be a prefix of the others. `stop` says which nodes to take for leaves.
    """
    return _visit(op, function, stop, path, 0, (tree, *others))


def _visit(
    op: Op, function: Callable[..., Value], stop: LeafTest | None, path: str, depth: int, trees: Sequence[Value]
) -> Value:
    first, *rest = map(op.m.resolve, trees)
    op.m.fuel.spend(1)
    if depth > MAX_DEPTH or op.m.fuel.is_spent(OVERDRAFT):
        return function(path, *(Unknown(untracked("a pytree that is too large")) for _ in trees))
    node = None if stop and stop(first) else node_of(op, first)
    if node is None:
        return function(path, first, *rest)
    rows = zip(node.steps, node.children, *(_children_like(op, node, other, path) for other in rest), strict=True)
    return node.rebuild([_visit(op, function, stop, path + step, depth + 1, row) for step, *row in rows])


OVERDRAFT = 10_000  # steps past the budget, which bound a tree whose nodes share their children


def _children_like(op: Op, node: Node, other: Value, path: str) -> Sequence[Value]:
    theirs = node_of(op, other)
    if theirs and (theirs.kind, theirs.steps) == (node.kind, node.steps):
        return theirs.children
    # One class may be defined once for each way of running its module, and may set an attribute only sometimes.
    both_objects = theirs and isinstance(theirs.kind, Class) and isinstance(node.kind, Class)
    reordered = theirs and theirs.kind == node.kind and sorted(theirs.steps) == sorted(node.steps)
    # What we take for an array because it took part in arithmetic may be a pytree that overloads the operators.
    is_one_leaf = is_leaf(other) and not (isinstance(other, Array) and not other.has_rank)
    if is_one_leaf or (theirs and not both_objects and not reordered):
        raise Mismatch(path, _describe_node(node), describe(op, other))
    return [opaque(other) for _ in node.children]


def opaque(like: Value, traced: bool | None = None) -> Unknown:
    """An unknown pytree, made from or found in another."""
    if isinstance(like, Unknown):
        return Unknown(like.reason, like.name, like.traced if traced is None else traced)
    return Unknown(untracked("a pytree that is not known"), traced=bool(traced))


def flatten(op: Op, tree: Value, path: str = "", stop: LeafTest | None = None) -> list[tuple[str, Value]]:
    """The leaves and the opaque values in JAX's order, each with its path."""
    found: list[tuple[str, Value]] = []

    def collect(path: str, leaf: Value) -> Value:
        found.append((path, leaf))
        return leaf

    map_leaves(op, collect, tree, path=path, stop=stop)
    return found


def unflatten(op: Op, like: Value, leaves: Iterable[Value], stop: LeafTest | None = None) -> Value:
    """A pytree built like another, with other values for those that `flatten` gives."""
    supply = iter(leaves)
    return map_leaves(op, lambda _, old: next(supply, opaque(old)), like, stop=stop)


def describe(op: Op, value: Value) -> str:
    node = node_of(op, value)
    return _describe_node(node) if node else "an array" if is_numeric(value) else "a leaf"


def _describe_node(node: Node) -> str:
    if isinstance(node.kind, Class):
        return f"a {node.kind.name}"
    if node.kind == "dict":
        return f"a dict with the keys {', '.join(step[1:-1] for step in node.steps)}" if node.steps else "an empty dict"
    return "None" if node.kind == "None" else f"a {node.kind} of {len(node.children)}"


def sketch_class(name: str) -> Class:
    """The class of a library's pytree whose real layout is not followed, such as an optimizer's state.

    An instance holds some of its parts under names of our own, so that transforms map them as they do the real ones.
    """

    def look_inside(call: Invocation, sketch: Instance, *_: Value) -> Value:
        forget(call.m, sketch)  # what is handed out may be changed
        return Unknown(untracked(f"a part of {name}"))

    cls = Class(name, pytree=True)
    cls.opaque = True
    cls.slots |= dict.fromkeys(("__getattr__", "__getitem__", "__setitem__"), as_native(look_inside))
    share(cls)
    return cls


def sketch(cls: Class, parts: dict[str, Value]) -> Instance:
    """A part whose name is no identifier is not a child. One unknown child stands for all that is left out."""
    return Instance(cls, {**parts, "_rest": Unknown(untracked(f"a part of {cls.name}"))})


def sketched_parts(value: Value, cls: Class) -> dict[str, Value] | None:
    return value.slots if isinstance(value, Instance) and value.cls is cls and not value.symbolic else None
