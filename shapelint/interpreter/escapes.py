"""Forgetting what code that we do not follow could change."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from shapelint.interpreter.contract import Site
from shapelint.interpreter.machine import Machine
from shapelint.interpreter.objects import Function, Instance, Native, Partial, Scope
from shapelint.interpreter.values import Array, Container, Dict, Entries, List, Many, Spread, Unknown, Value

ESCAPED = "may be changed by code that is not followed"


def escape(m: Machine, values: Iterable[Value], *, containers: bool = True) -> None:
    """Hand values to unknown code. Without `containers` it is trusted only to call the functions among them."""
    seen: set[int] = set()
    stack = [(value, containers) for value in values]
    while stack:
        value, mutable = stack.pop()
        if isinstance(value, Array):
            value.forget_contents()
        elif isinstance(value, Unknown):
            if mutable and m.resolve(value) is value:
                value.forget()
        elif isinstance(value, _HOLDERS) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, Function):
                stack += [(captured, True) for captured in _release_closure(m, value)]
            else:
                stack += [(part, mutable) for part in _held_by(value)]
                if mutable and isinstance(value, Container):
                    forget(m, value)


_HOLDERS = (tuple, Container, Function, Partial, Native, Spread)


def _held_by(value: Value) -> Iterable[Value]:
    if isinstance(value, List):
        return (value.items.element,) if isinstance(value.items, Many) else value.items
    if isinstance(value, Dict):
        return value.entries.known.values()
    if isinstance(value, Instance):
        return value.slots.values()
    if isinstance(value, Partial):
        return (value.function, *value.args, *value.kwargs.values())
    if isinstance(value, Native):
        return (value.wraps,)
    return (value.value,) if isinstance(value, Spread) else value  # type: ignore[return-value]


def _release_closure(m: Machine, function: Function) -> list[Value]:
    """Forget the outer variables that a function assigns, and give the outer objects that it changes."""
    names = function.node.names
    if m.expecting_failure:
        m.called.add(Site(function.scope.unit, function.node.id))
    changed = []
    for name in sorted({*names.outer, *names.mutated} - names.bound.keys()):
        scope: Scope | None = function.scope
        while scope and name not in scope.slots:
            scope = scope.parent
        if scope:
            changed.append(scope.slots[name])
            if name in names.outer:
                m.heap.write(scope, name, Unknown(ESCAPED))
    return changed


def forget(m: Machine, container: Container) -> None:
    """Forget what a container holds, and what any other does that may be the same object."""
    sources = _reachable([container], lambda each: each.sources)
    for each in _reachable(sources, lambda each: each.summaries):
        _clear(m, each)


def update(m: Machine, container: Container, key: str, value: Value) -> None:
    """Write to a container. If it is a summary we cannot tell which object changed."""
    if container.sources:
        forget(m, container)
        return
    m.heap.write(container, key, value)
    if container.summaries:
        for summary in _reachable(container.summaries, lambda each: each.summaries):
            _clear(m, summary)


def _reachable(start: list[Container], links: Callable[[Container], Iterable[Container]]) -> list[Container]:
    found, seen = list(start), set(start)
    for container in found:
        for linked in links(container):
            if linked not in seen:
                seen.add(linked)
                found.append(linked)
    return found


def _clear(m: Machine, container: Container) -> None:
    if isinstance(container, List):
        if container.kind != "tuple":
            m.heap.write(container, "items", Many(Unknown(ESCAPED)))
    elif isinstance(container, Dict):
        m.heap.write(container, "entries", Entries({}, open=True))
    elif isinstance(container, Instance) and not container.cls.frozen:
        container.symbolic = True
        for name in list(container.slots):
            m.heap.write(container, name, Unknown(ESCAPED))
