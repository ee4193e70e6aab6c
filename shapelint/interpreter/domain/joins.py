"""What two values have in common, for where paths meet and for items that are not tracked one by one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from shapelint.interpreter.domain.axes import Axes, Count, Dim, Variadic
from shapelint.interpreter.domain.containers import AttributeDict, Container, Dict, Entries, Items, List, Many
from shapelint.interpreter.domain.heap import UNBOUND, Forgetful, Target
from shapelint.interpreter.domain.objects import External, Instance, Partial
from shapelint.interpreter.domain.reasons import DIFFERS, Cause, untracked
from shapelint.interpreter.domain.values import Array, Contents, OpenShape, Scalar, Test, Unknown, Value

MAX_DEPTH = 6


def join(a: Value, b: Value, depth: int = MAX_DEPTH) -> Value:
    """A value that stands for either. It is `a` itself where that loses nothing."""
    if a is b or b is UNBOUND:
        return a
    if a is UNBOUND:
        return b
    if _type(a) is _type(b) and isinstance(a, (int, float, str, External)) and a == b:
        return a
    if isinstance(a, Array) or isinstance(b, Array):
        return _join_arrays(a, b)
    if depth and (joined := _join_structures(a, b, depth - 1)) is not None:
        return joined
    kind = _scalar_kind(a)
    if kind != _scalar_kind(b) and {kind, _scalar_kind(b)} <= {"int", "float", "number"}:
        return a if kind == "number" else Scalar("number")
    if kind is None or kind != _scalar_kind(b):
        return _either(a, b)
    if kind == "int":
        return a if isinstance(a, Dim) and (a.size is None or a.size == getattr(b, "size", None)) else Dim(None)
    if kind == "bool":
        return Test()
    return a if isinstance(a, Scalar) else Scalar("float" if kind == "float" else "str")


def _type(value: object) -> type:
    return int if type(value) is Count else type(value)


def join_slot(target: Target, key: str, a: Any, b: Any) -> Any:
    """What a slot holds where two paths meet."""
    if isinstance(target, List):
        return join_items(a, b)
    if isinstance(target, Dict):
        return a if a is b else join_entries(a, b)
    if isinstance(target, Forgetful):
        return a if a == b else target.vaguest(key)
    return join(a, b)


# What may be so of either of two values calls for the same caution with their join.
_CAUTIONS = (Cause.LOOKALIKE, Cause.EXPECTED_FAILURE)


def _either(a: Value, b: Value) -> Unknown:
    reasons = (each.reason for each in (a, b) if isinstance(each, Unknown))
    unknown = Unknown.among(next((each for each in reasons if each.cause in _CAUTIONS), DIFFERS), (a, b))
    unknown.traced = unknown.is_array = getattr(a, "traced", False) and getattr(b, "traced", False)
    ours, theirs = (each.seen_as_array if isinstance(each, Unknown) else each for each in (a, b))
    if isinstance(ours, Array) and isinstance(theirs, Array) and ours.is_blank and ours.axes == theirs.axes:
        unknown.seen_as_array = Array(ours.axes, reason=ours.reason)  # as after `if ...: x = np.asarray(x)`
    return unknown


def _scalar_kind(value: Value) -> str | None:
    if isinstance(value, (bool, Test)):
        return "bool"
    if isinstance(value, (int, Dim)):
        return "int"
    if isinstance(value, Scalar):
        return None if value.kind == "complex" else value.kind
    return type(value).__name__ if isinstance(value, (float, str)) else None


def _join_structures(a: Value, b: Value, depth: int) -> Value:
    """None if the two are not built alike."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        items = join_items(a, b, depth)
        return List(items, "tuple") if isinstance(items, Many) else items
    if isinstance(a, OpenShape) and isinstance(b, OpenShape):
        return OpenShape(join_axes(a.axes, b.axes))
    if isinstance(a, Partial) and isinstance(b, Partial):
        return a if a.function is b.function and a.args == b.args and a.kwargs == b.kwargs else None
    summary: Container
    if isinstance(a, List) and isinstance(b, List) and a.kind == b.kind:
        summary = List(join_items(a.items, b.items, depth), a.kind)
    elif isinstance(a, Dict) and isinstance(b, Dict):
        entries = join_entries(a.entries, b.entries, depth)
        if isinstance(a, AttributeDict) and isinstance(b, AttributeDict) and a.cls == b.cls:
            summary = AttributeDict(a.cls, entries.known, entries.open)
        else:
            summary = Dict(entries.known, entries.open)
    elif isinstance(a, Instance) and isinstance(b, Instance) and a.cls is b.cls:
        known = join_entries(Entries(dict(a.slots.items())), Entries(dict(b.slots.items())), depth).known
        attributes = {name: known.get(name, Unknown(DIFFERS)) for name in (*a.slots, *b.slots)}
        summary = Instance(a.cls, attributes, symbolic=a.symbolic or b.symbolic)
    else:
        return None
    summary.sources = (a, b)
    for source in summary.sources:
        if not source.is_shared:
            source.summaries.append(summary)
    return summary


def _join_arrays(a: Value, b: Value) -> Value:
    if not (isinstance(a, Array) and isinstance(b, Array)):
        # An accumulator that starts as a number and then holds a 0-d array still has no axes.
        array, other = (a, b) if isinstance(a, Array) else (b, a)
        if isinstance(array, Array) and not array.axes and _scalar_kind(other) in ("int", "float", "number"):
            return Array((), library=array.library)
        return _either(a, b)
    axes = join_axes(a.axes, b.axes)
    same = (a.kind, a.library, a.traced) == (b.kind, b.library, b.traced) and a.optional >= b.optional
    if axes is a.axes and same and _covers(a.contents, b.contents) and a.padding in (None, b.padding):
        return a
    joined = Array(axes, a.kind if a.kind == b.kind else None, a.library if a.library == b.library else None)
    joined.traced = a.traced and b.traced
    joined.optional = a.optional or b.optional
    joined.padding = a.padding if a.padding == b.padding else None
    joined.origin, joined.suspect, joined.reason = a.origin if axes is a.axes else None, a.suspect, DIFFERS
    joined.contents = a.contents if a.contents is b.contents else Contents.overlapping(a, b)
    return joined


def _covers(ours: Contents | None, theirs: Contents | None) -> bool:
    """Whether an array with our contents can stand for one with theirs, in a read and in a write."""
    if ours is theirs or not (ours or theirs):
        return True
    reached = [each for each in (theirs, *theirs.overlaps) if each.known] if theirs else []
    return not (ours and ours.known) and all(ours and each in ours.overlaps for each in reached)


def join_axes(a: Axes, b: Axes) -> Axes:
    if len(a) != len(b):
        return (Variadic(),)
    axes: list[Dim | Variadic] = []
    for x, y in zip(a, b, strict=True):
        if isinstance(x, Dim) and isinstance(y, Dim):
            axes.append(_join_dims(x, y))
        elif isinstance(x, Variadic) and isinstance(y, Variadic):
            axes.append(x if x is y else Variadic())
        else:
            return (Variadic(),)
    return a if tuple(axes) == a else tuple(axes)


def _join_dims(a: Dim, b: Dim) -> Dim:
    if a.size is None:
        return a
    if a.size != b.size:
        return Dim(None)
    if len(a.factors) > 1 and [each.origin for each in a.factors] != [each.origin for each in b.factors]:
        return Dim(a.size)  # the paths may lay it out in different orders
    return b if b.note and not a.note and len(b.factors) == 1 else a


def join_items(a: Items, b: Items, depth: int = MAX_DEPTH) -> Items:
    if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
        items = tuple(join(x, y, depth) for x, y in zip(a, b, strict=True))
        return a if all(x is y for x, y in zip(a, items, strict=True)) else items
    x, y = summarise(a, depth), summarise(b, depth)
    return Many(join(x.element, y.element, depth), x.length if x.length.size == y.length.size else None)


def join_entries(a: Entries, b: Entries, depth: int = MAX_DEPTH) -> Entries:
    known = {key: join(value, b.known[key], depth) for key, value in a.known.items() if key in b.known}
    return Entries(known, a.open or b.open or not len(a.known) == len(b.known) == len(known))


def join_all(values: Iterable[Value], depth: int = MAX_DEPTH) -> Value:
    joined: Value = UNBOUND
    for value in values:
        joined = join(joined, value, depth)
    return joined


def summarise(items: Items, depth: int = MAX_DEPTH) -> Many:
    return items if isinstance(items, Many) else Many(join_all(items, depth), Dim(len(items)))


def any_element(items: Items) -> Value:
    """One of the items. Two of them must not be taken for the same object, so what is unknown in it is made anew."""
    return renew(summarise(items).element)


def renew(value: Value) -> Value:
    if value is UNBOUND:
        return Unknown(untracked("an item of an empty sequence"))
    if isinstance(value, Unknown):
        return value.part(value.traced)
    if isinstance(value, Array) and not value.has_rank:
        return value.copy(tuple(Variadic() if isinstance(a, Variadic) and not a.name else a for a in value.axes))
    return tuple(map(renew, value)) if isinstance(value, tuple) else value


def alike(a: object, b: object, depth: int = MAX_DEPTH) -> bool:
    """Whether `b`, a join of `a` with something, says as much as `a` does."""
    if a is b or not depth or isinstance(a, Unknown):
        return True
    if _type(a) is not _type(b):
        return False
    if isinstance(a, Array) and isinstance(b, Array):
        facets = (a.kind, a.library, a.traced, a.padding) == (b.kind, b.library, b.traced, b.padding)
        return facets and (a.contents is b.contents or not (a.contents and a.contents.known)) and alike(a.axes, b.axes)
    if isinstance(a, Dim) and isinstance(b, Dim):
        return a.size == b.size
    if isinstance(a, Variadic) and isinstance(b, Variadic):
        return a.name == b.name
    if isinstance(a, Test):
        return not a.if_true and not a.if_false
    ours, theirs = _parts(a), _parts(b)
    return len(ours) == len(theirs) and all(alike(x, y, depth - 1) for x, y in zip(ours, theirs, strict=True))


def _parts(value: object) -> tuple[object, ...]:
    if isinstance(value, Container):
        return tuple(value.slots.values())
    if isinstance(value, Entries):
        return (*value.known.values(), *[None] * value.open)
    if isinstance(value, Many):
        return (value.element, value.length)
    if isinstance(value, OpenShape):
        return value.axes
    return value if isinstance(value, tuple) else ()
