"""The methods of lists, tuples and dicts."""

from __future__ import annotations

from shapelint.interpreter.domain.axes import Dim
from shapelint.interpreter.domain.containers import Deque, Dict, Entries, List, Many, OrderedDict
from shapelint.interpreter.domain.joins import any_element, summarise
from shapelint.interpreter.domain.values import Unsure, Value
from shapelint.interpreter.python import calls, conditions, mappings, sequences, sets
from shapelint.interpreter.standard.iteration import entries_of, items, sorted_
from shapelint.interpreter.state.escapes import forget, update
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import model


def _methods(names: str) -> list[str]:
    return [f"builtins.{name}" for name in names.split()]


@model(_methods("list.append deque.append"))
def append(call: Invocation, target: List, element: Value, /) -> None:
    sequences.extend(call.m, target, (element,))


@model(_methods("list.extend deque.extend"))
def extend(call: Invocation, target: List, iterable: Value, /) -> None:
    sequences.extend(call.m, target, items(call, iterable))


@model(_methods("list.insert"))
def insert(call: Invocation, target: List, index: Value, element: Value, /) -> None:
    held = target.items
    if isinstance(held, tuple) and isinstance(index, int):
        update(call.m, target, "items", (*held[:index], element, *held[index:]))
    else:
        update(call.m, target, "items", summarise(sequences.chain(held, (element,))))


@model(_methods("list.pop deque.pop"))
def pop(call: Invocation, target: List, index: Value = -1, /) -> Value:
    held = target.items
    if isinstance(held, tuple) and isinstance(index, int) and -len(held) <= index < len(held):
        rest = list(held)
        element = rest.pop(index)
        update(call.m, target, "items", tuple(rest))
        return element
    update(call.m, target, "items", Many(summarise(held).element, sequences.count_of(held) - 1))
    return any_element(held)


@model(_methods("deque.popleft"))
def popleft(call: Invocation, target: List, /) -> Value:
    return pop(call, target, 0)


@model(_methods("list.clear deque.clear set.clear"))
def clear(call: Invocation, target: List, /) -> None:
    update(call.m, target, "items", ())


@model(_methods("list.sort"))
def sort(call: Invocation, target: List, /, **options: Value) -> None:
    update(call.m, target, "items", sorted_(call, target, **options).items)


@model(_methods("list.reverse"))
def reverse(call: Invocation, target: List, /) -> None:
    if isinstance(target.items, tuple):
        update(call.m, target, "items", target.items[::-1])


@model(_methods("list.copy set.copy"))
def copy_list(call: Invocation, source: List, /) -> List:
    return List(source.items, source.kind)


@model(_methods("tuple.numel"))
def element_count(call: Invocation, shape: Value, /) -> Value:
    """A library's shapes may be tuples that have this method too."""
    return calls.call_model(call.m, "math.prod", (shape,), call.node)


@model(_methods("list.index tuple.index"))
def index(call: Invocation, source: Value, element: Value, /) -> Value:
    held = items(call, source)
    known = isinstance(held, tuple) and mappings.is_key((*held, element)) and element in held
    return held.index(element) if known and isinstance(held, tuple) else Dim(None)


@model(_methods("list.count tuple.count"))
def count(call: Invocation, source: Value, element: Value, /) -> Value:
    held = items(call, source)
    if isinstance(held, Many):
        return Dim(None)
    found = [conditions.contains(call.m, (each,), element, call.node) for each in held]
    return found.count(True) if all(isinstance(each, bool) for each in found) else Dim(None)


@model(_methods("list.remove"))
def remove(call: Invocation, target: List, element: Value, /) -> None:
    pop(call, target, index(call, target, element))


@model(_methods("deque.appendleft"))
def appendleft(call: Invocation, target: List, element: Value, /) -> None:
    if not isinstance(target, Deque) or target.limit is not None:
        raise Unsure
    insert(call, target, 0, element)


@model(_methods("dict.fromkeys"), "collections.OrderedDict.fromkeys")
def fromkeys(call: Invocation, iterable: Value, value: Value = None, /) -> Dict:
    keys = sets.members(items(call, iterable))
    return (Dict if call.name.startswith("builtins") else OrderedDict)(dict.fromkeys(keys or (), value), keys is None)


@model(_methods("dict.clear"))
def clear_entries(call: Invocation, target: Dict, /) -> None:
    update(call.m, target, "entries", Entries({}))


@model(_methods("dict.get"))
def get(call: Invocation, source: Dict, key: Value, default: Value = None, /) -> Value:
    return mappings.get(call.m, source, key, default)


@model(_methods("dict.pop"))
def pop_entry(call: Invocation, source: Dict, key: Value, default: Value = None, /) -> Value:
    value = mappings.get(call.m, source, key, default)
    mappings.remove(call.m, source, key)
    return value


@model(_methods("dict.setdefault"))
def setdefault(call: Invocation, target: Dict, key: Value, default: Value = None, /) -> Value:
    value = mappings.get(call.m, target, key, default)
    mappings.put(call.m, target, key, value)
    return value


@model(_methods("dict.update"))
def update_entries(call: Invocation, target: Dict, source: Value = (), /, **named: Value) -> None:
    added = entries_of(call, source)
    if added.open:
        forget(call.m, target)
    for key, value in (*added.known.items(), *named.items()):
        mappings.put(call.m, target, key, value)


@model(_methods("dict.copy"))
def copy_dict(call: Invocation, source: Dict, /) -> Dict:
    return Dict(dict(source.entries.known), source.entries.open)


@model(_methods("dict.keys"))
def keys(call: Invocation, source: Dict, /) -> List:
    return List(items(call, source), "keys")


@model(_methods("dict.values"))
def values(call: Invocation, source: Dict, /) -> List:
    if source.entries.open:
        raise Unsure
    return List(tuple(source.entries.known.values()), "view")


@model(_methods("dict.items"))
def pairs(call: Invocation, source: Dict, /) -> List:
    if source.entries.open:
        raise Unsure
    return List(tuple(source.entries.known.items()), "view")
