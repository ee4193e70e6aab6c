"""Forgetting what code that we do not follow could change."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from shapelint.interpreter.contract import Unit
from shapelint.interpreter.domain.containers import Container, Dict, Entries, Items, List, Many
from shapelint.interpreter.domain.heap import UNBOUND, Entity
from shapelint.interpreter.domain.objects import Class, Descriptor, Function, Instance, Native, Partial
from shapelint.interpreter.domain.reasons import changed
from shapelint.interpreter.domain.values import Array, Spread, Unknown, Value
from shapelint.interpreter.state.findings import Entered
from shapelint.interpreter.state.machine import Machine
from shapelint.syntax import ir
from shapelint.syntax.receivers import ReceiverUse, receiver_use

ESCAPED = changed("a value that was passed on")
EXPOSED = "<exposed>"  # a slot of an instance to which a method that we did not follow may have added attributes
CONTENTS = "<contents>"  # the slot in which an instance of a subclass of dict or list keeps its items


def escape(m: Machine, values: Iterable[Value], *, containers: bool = True) -> None:
    """Hand values to unknown code. Without `containers` it is trusted only to call the functions among them."""
    seen: set[tuple[int, bool]] = set()
    stack = [(value, containers) for value in values]
    while stack:
        value, mutable = stack.pop()
        if isinstance(value, Array):
            value.forget_contents(m.heap)
            if mutable and value.padding and not m.library.is_immutable(value):  # it may be masked in place
                m.heap.write(value, "padding", None)
        elif isinstance(value, _HOLDERS) and (id(value), mutable) not in seen:
            seen.add((id(value), mutable))
            if isinstance(value, Function):
                stack += [(captured, True) for captured in _release_closures(m, value)]
                continue
            if isinstance(value, Partial) and value.args:
                receiver, *others = value.args
                if (mutated := _forget_for_method(m, receiver, value.function)) is not None:
                    stack += [(part, True) for part in (*mutated, value.function, *others, *value.kwargs.values())]
                    continue
            # A module's own object is taken to change only if it is itself handed over.
            stack += [(part, mutable) for part in _held_by(value) if not (isinstance(part, Entity) and part.is_shared)]
            if mutable and isinstance(value, Container):
                forget(m, value)
            elif mutable and isinstance(value, Unknown) and m.resolve(value) is value:
                value.forget(m.heap)
            elif isinstance(value, Partial) and _may_change_arguments(value.function):
                stack += [(part, True) for part in _held_by(value) if not isinstance(part, Instance)]
                stack += [(each, True) for part in value.args for each in _forget_for_methods(m, part)]
            elif isinstance(value, Instance) and "__call__" in value.cls.slots:
                stack += [(each, True) for each in _forget_for_methods(m, value)]


_HOLDERS = (Unknown, tuple, Container, Function, Partial, Native, Spread)


def _held_by(value: Value) -> Iterable[Value]:
    if isinstance(value, Unknown):
        return value.may_be
    if isinstance(value, Container):
        return value.held()
    if isinstance(value, Partial):
        return (value.function, *value.args, *value.kwargs.values())
    if isinstance(value, Native):
        return (value.wraps,)
    if isinstance(value, Spread):
        return (value.value,)
    return value if isinstance(value, tuple) else ()


def _may_change_arguments(function: Value) -> bool:
    if isinstance(function, Function):
        return function.owner is not None or bool(function.node.names.mutated)
    return isinstance(function, Native) and isinstance(function.wraps, Container)  # such as a list's `append`


def _release_closures(m: Machine, function: Function) -> list[Value]:
    """Forget the outer variables that a function may assign, and give the outer objects that it may change.

    It may call the functions that are defined beside it, so theirs count too.
    """
    if m.path.expecting_failure:
        m.findings.log.append(Entered(function.node, in_earnest=True))
    beside = () if function.scope.kind == "lazy module" else function.scope.slots.values()
    functions = [function, *(each for each in beside if isinstance(each, Function))]
    return [held for each in functions for held in _changed_by(m, each)]


def release(m: Machine, function: Function) -> None:
    """Forget what one function may do to the variables around it."""
    escape(m, _changed_by(m, function))


def _changed_by(m: Machine, function: Function) -> list[Value]:
    names, reached = function.node.names, []
    for name in sorted({*names.outer, *names.mutated} - names.bound.keys()) if names.mutated or names.outer else ():
        scope = function.scope
        while scope.parent and name not in scope.slots:
            scope = scope.parent
        if (held := scope.slots.get(name, UNBOUND)) is not UNBOUND:
            reached.append(held)
            if name in names.outer:
                m.heap.write(scope, name, Unknown(ESCAPED))
    return reached


def forget(m: Machine, container: Container) -> None:
    """Forget what a container holds, and what any other does that may be the same object."""
    sources = _reachable([container], lambda each: each.sources)
    for each in _reachable(sources, lambda each: each.summaries):
        if each is container or not _is_forgotten(each):
            _clear(m, each)


def _is_forgotten(container: Container) -> bool:
    """Whether it is an instance of which nothing has been learnt since it was cleared."""
    if not (isinstance(container, Instance) and container.symbolic):
        return False
    return all(type(each) is Unknown and each.is_untouched for each in container.held())


def update(m: Machine, container: Container, key: str, value: Value | Items | Entries) -> None:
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
        if container.kind != "tuple" and not _is_cleared(container.items):
            m.heap.write(container, "items", Many(Unknown(ESCAPED)))
    elif isinstance(container, Dict):
        if container.entries.known or not container.entries.open:
            m.heap.write(container, "entries", Entries({}, open=True))
    elif isinstance(container, Instance) and not container.cls.frozen:
        for name, value in list(container.slots.items()):
            if not (container.sources and type(value) is Unknown and not value.may_be):  # a summary's is read anew
                m.heap.write(container, name, Unknown(ESCAPED))
        if not container.symbolic:
            m.heap.write(container.state, "symbolic", True)


def _is_cleared(items: Items) -> bool:
    is_blank = isinstance(items, Many) and type(items.element) is Unknown and not items.element.may_be
    return is_blank and isinstance(items, Many) and items.length.size is None


def modules_in_sight(m: Machine, cls: Class, unit: Unit) -> list[ir.Module]:
    """The modules whose assignments of attributes count for a class: one that uses it, and those of its bases."""
    units = dict.fromkeys((unit, *(base.scope.unit for base in cls.mro if base.scope)))
    return [m.outline(each, "attributes").tree for each in units]


def expose_to_methods(m: Machine, instance: Value) -> None:
    """A method that we cannot follow may be called on the instance."""
    escape(m, _forget_for_methods(m, instance))


def expose_to_method(m: Machine, instance: Value, method: Value) -> bool:
    """Forget just what one method, and those that it uses, may change of their receiver. False if that is not plain."""
    mutated = _forget_for_method(m, instance, method)
    escape(m, mutated or ())
    return mutated is not None


def forget_changeable(m: Machine, holder: Container, unit: Unit) -> None:
    """Forget the attributes that any code in sight assigns or changes, and those that only hold a place."""
    escape(m, _forget_assigned(m, holder, unit))


# The next three give the attributes that may be changed in place, for their caller to let escape. An object may hold
# its own methods, so to do that themselves would never end.


def _forget_for_methods(m: Machine, instance: Value) -> list[Value]:
    if not isinstance(instance, Instance) or instance.cls.frozen:
        return []
    return _forget_assigned(m, instance, m.path.frame.unit)


def _forget_for_method(m: Machine, instance: Value, method: Value) -> list[Value] | None:
    if not (isinstance(instance, Instance) and isinstance(method, Function) and method.owner in instance.cls.mro):
        return None
    use = _use_through(m, instance.cls, method)
    if use is None or instance.sources or instance.summaries:
        return None
    trees, mutated = modules_in_sight(m, instance.cls, m.path.frame.unit), []
    for name in sorted(use.named):
        held = instance.slots.get(name)
        if name in use.assigned:
            m.heap.write(instance, name, Unknown(changed(f"the attribute `{name}`"), f"self.{name}"))
        elif any(name in tree.mutated_attributes for tree in trees) and not isinstance(held, Instance):
            mutated.append(held)
        elif isinstance(held, Container):
            mutated += _forget_assigned(m, held, m.path.frame.unit)
    return mutated


def _forget_assigned(m: Machine, holder: Container, unit: Unit) -> list[Value]:
    stack: list[Value] = [holder]
    mutated: list[Value] = []
    seen: set[int] = set()
    while stack:
        value = stack.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, (List, Dict)):
            stack += value.held()
        elif isinstance(value, Instance) and value.cls.volatile:
            forget(m, value)
        elif isinstance(value, Instance):
            trees = modules_in_sight(m, value.cls, unit)
            if not value.cls.frozen and EXPOSED not in value.slots:
                m.heap.write(value, EXPOSED, True)
            for name, attribute in list(value.slots.items()):
                assigned = name != EXPOSED and any(
                    not tree.assigned_attributes.isdisjoint((name, "*")) for tree in trees
                )
                if not value.cls.frozen and (assigned or name == CONTENTS or _is_placeholder(attribute)):
                    m.heap.write(value, name, Unknown(changed(f"the attribute `{name}`"), f"self.{name}"))
                elif any(name in tree.mutated_attributes for tree in trees) and not isinstance(attribute, Instance):
                    mutated.append(attribute)
                else:
                    stack.append(attribute)
    return mutated


def _use_through(m: Machine, cls: Class, method: Function) -> ReceiverUse | None:
    """What a method does with its receiver, together with every member that it names."""
    if any(base.opaque or base.volatile or {"__setattr__", "__getattr__"} & base.slots.keys() for base in cls.mro):
        return None
    total, pending = ReceiverUse(set(), set(), False), [method]
    for function in pending:
        m.findings.log.append(Entered(function.node, in_earnest=False))  # the result rests on its code
        if (use := m.caches.receiver_uses.get(function.node)) is None:
            use = m.caches.receiver_uses[function.node] = receiver_use(function.node)
        if use.is_passed_on:
            return None
        names = sorted(use.named - total.named)
        for member in (base.slots[name] for name in names for base in cls.mro if name in base.slots):
            for part in (member.function, member.setter) if isinstance(member, Descriptor) else (member,):
                if isinstance(part, Function) and part.owner:
                    pending.append(part)
                elif isinstance(part, (Function, Native, Unknown, Instance)):  # a method behind a decorator
                    return None
        total.named.update(use.named)
        total.assigned.update(use.assigned)
    return total


def _is_placeholder(value: Value) -> bool:
    if isinstance(value, Array):
        return value.is_empty
    return value is None or (type(value) is int and value == 0) or awaits_filling(value)


def awaits_filling(value: Value) -> bool:
    """Whether it is an empty list or dict, or holds one."""
    if isinstance(value, Dict):
        held: Items = tuple(value.entries.known.values())
    elif isinstance(value, List):
        held = value.items
    else:
        return False
    return isinstance(held, tuple) and (not held or any(isinstance(each, List) and each.items == () for each in held))
