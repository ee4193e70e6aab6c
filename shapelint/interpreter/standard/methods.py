"""The methods of lists, tuples, dicts and strings."""

from __future__ import annotations

from collections.abc import Callable

from shapelint.interpreter import mappings, sequences
from shapelint.interpreter.axes import Dim
from shapelint.interpreter.escapes import escape, forget, update
from shapelint.interpreter.joins import any_element, summarise
from shapelint.interpreter.machine import Invocation, Machine
from shapelint.interpreter.objects import Native, Partial
from shapelint.interpreter.standard.iteration import entries_of, items, sorted_
from shapelint.interpreter.standard.registry import Model, as_native
from shapelint.interpreter.values import Dict, List, Many, Scalar, Test, Unknown, Unsure, Value

_METHODS: dict[str, Native] = {}


def _method(names: str) -> Callable[[Model], Model]:
    def register(function: Model) -> Model:
        _METHODS.update(dict.fromkeys(names.split(), as_native(function)))
        return function

    return register


def method(m: Machine, receiver: Value, name: str) -> Value:
    kind = receiver.kind if isinstance(receiver, List) else "dict" if isinstance(receiver, Dict) else "tuple"
    model = f"{'str' if isinstance(receiver, str) else kind}.{name}"
    if model not in _METHODS:
        escape(m, [receiver], containers=isinstance(receiver, (List, Dict)))
        return Unknown(f"the method {name} is not modelled")
    # `wraps` makes a call that the model cannot follow count as a change to the receiver.
    return Partial(Native(_METHODS[model].run, wraps=receiver), (receiver,))


@_method("list.append deque.append")
def append(call: Invocation, target: List, element: Value, /) -> None:
    sequences.extend(call.m, target, (element,))


@_method("list.extend deque.extend")
def extend(call: Invocation, target: List, iterable: Value, /) -> None:
    sequences.extend(call.m, target, items(call, iterable))


@_method("list.insert")
def insert(call: Invocation, target: List, index: Value, element: Value, /) -> None:
    held = target.items
    if isinstance(held, tuple) and isinstance(index, int):
        update(call.m, target, "items", (*held[:index], element, *held[index:]))
    else:
        update(call.m, target, "items", summarise(sequences.chain(held, (element,))))


@_method("list.pop deque.pop")
def pop(call: Invocation, target: List, index: Value = -1, /) -> Value:
    held = target.items
    if isinstance(held, tuple) and isinstance(index, int) and -len(held) <= index < len(held):
        rest = list(held)
        element = rest.pop(index)
        update(call.m, target, "items", tuple(rest))
        return element
    update(call.m, target, "items", Many(summarise(held).element, sequences.count_of(held) - 1))
    return any_element(held)


@_method("deque.popleft")
def popleft(call: Invocation, target: List, /) -> Value:
    return pop(call, target, 0)


@_method("list.clear deque.clear")
def clear(call: Invocation, target: List, /) -> None:
    update(call.m, target, "items", ())


@_method("list.sort")
def sort(call: Invocation, target: List, /, **options: Value) -> None:
    update(call.m, target, "items", sorted_(call, target, **options).items)


@_method("list.reverse")
def reverse(call: Invocation, target: List, /) -> None:
    if isinstance(target.items, tuple):
        update(call.m, target, "items", target.items[::-1])


@_method("list.copy")
def copy_list(call: Invocation, source: List, /) -> List:
    return List(source.items)


@_method("list.index tuple.index str.index")
def index(call: Invocation, source: Value, element: Value, /) -> Value:
    held = items(call, source)
    known = isinstance(held, tuple) and mappings.is_key((*held, element)) and element in held
    return held.index(element) if known and isinstance(held, tuple) else Dim(None)


@_method("dict.get")
def get(call: Invocation, source: Dict, key: Value, default: Value = None, /) -> Value:
    return mappings.get(call.m, source, key, default)


@_method("dict.pop")
def pop_entry(call: Invocation, source: Dict, key: Value, default: Value = None, /) -> Value:
    value = mappings.get(call.m, source, key, default)
    mappings.remove(call.m, source, key)
    return value


@_method("dict.setdefault")
def setdefault(call: Invocation, target: Dict, key: Value, default: Value = None, /) -> Value:
    value = mappings.get(call.m, target, key, default)
    mappings.put(call.m, target, key, value)
    return value


@_method("dict.update")
def update_entries(call: Invocation, target: Dict, source: Value = (), /, **named: Value) -> None:
    added = entries_of(call, source)
    if added.open:
        forget(call.m, target)
    for key, value in (*added.known.items(), *named.items()):
        mappings.put(call.m, target, key, value)


@_method("dict.copy")
def copy_dict(call: Invocation, source: Dict, /) -> Dict:
    return Dict(dict(source.entries.known), source.entries.open)


@_method("dict.keys")
def keys(call: Invocation, source: Dict, /) -> List:
    return List(items(call, source), "view")


@_method("dict.values")
def values(call: Invocation, source: Dict, /) -> List:
    if source.entries.open:
        raise Unsure
    return List(tuple(source.entries.known.values()), "view")


@_method("dict.items")
def pairs(call: Invocation, source: Dict, /) -> List:
    if source.entries.open:
        raise Unsure
    return List(tuple(source.entries.known.items()), "view")


def _text_method(name: str) -> None:
    @_method(f"str.{name}")
    def run(call: Invocation, text: str, /, *args: Value) -> Value:
        known = [sequences.known_items(arg) if isinstance(arg, List) else arg for arg in args]
        if not mappings.is_key(tuple(known)) or None in known or len(text) + len(str(known)) > 500 or ":" in text:
            return Test() if name.endswith("with") else Unknown("a list") if name == "split" else Scalar("str")
        try:
            result = getattr(text, name)(*known)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unsure from None
        return List(tuple(result)) if isinstance(result, list) else result


for _name in ("lower", "upper", "strip", "split", "join", "replace", "startswith", "endswith", "format"):
    _text_method(_name)
