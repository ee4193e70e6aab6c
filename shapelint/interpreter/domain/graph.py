"""Values as a graph: the fields that link them, and sharing all that one holds."""

from __future__ import annotations

from functools import cache
from typing import cast

from shapelint.interpreter.domain.axes import Count
from shapelint.interpreter.domain.containers import Entries, Many
from shapelint.interpreter.domain.heap import SHARED, Entity
from shapelint.interpreter.domain.objects import Native

_NOT_STATE = ("born", "settled_by", "memos")  # a date, and caches


@cache
def fields_of(kind: type) -> tuple[str, ...]:
    """The attributes that hold the state of a kind of value."""
    names = (name for base in kind.__mro__ for name in vars(base).get("__slots__", ()))
    return tuple(name for name in names if name not in _NOT_STATE)


def share(value: object) -> None:
    """Date all that a value holds before every path. From then on it changes only through the trail."""
    pending, seen = [value], set()
    while pending:
        each = pending.pop()
        each = each.origin if type(each) is Count else each
        if isinstance(each, Entity):
            if each.born == SHARED:
                continue
            each.born = SHARED
        elif not isinstance(each, (tuple, list, dict, Many, Entries)) or id(each) in seen:
            continue
        seen.add(id(each))
        if isinstance(each, dict):
            pending += (*each, *each.values())
        elif isinstance(each, (tuple, list)):
            pending += each
        else:
            pending += [getattr(each, name) for name in fields_of(cast(type, type(each)))]
        if isinstance(each, Native):
            pending += _captured_by(each.run)


def _captured_by(function: object) -> list[object]:
    """What a model's closure holds, and the closures in that."""
    found = [function]
    for each in found:
        for cell in getattr(each, "__closure__", None) or ():
            if not any(cell.cell_contents is known for known in found):
                found.append(cell.cell_contents)
    return found
