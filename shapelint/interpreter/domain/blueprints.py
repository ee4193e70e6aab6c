"""Blueprints of values: plain data, the same for two graphs that differ only in which objects and symbols they are.

In a blueprint a constant stands for itself. Anything else is a tuple whose first item says what it is. An entity is
given by its number, in the order of first meeting, and its fields are in a row of their own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache
from operator import attrgetter
from types import EllipsisType, FunctionType, NoneType
from typing import Any, TypeAlias, cast

from shapelint.dims import Poly, Relation, Symbol
from shapelint.dims.poly import Opaque
from shapelint.dims.relations import Either
from shapelint.interpreter.contract import Note, Site, Unit
from shapelint.interpreter.domain.axes import Count
from shapelint.interpreter.domain.containers import Entries, Many
from shapelint.interpreter.domain.graph import fields_of
from shapelint.interpreter.domain.heap import SHARED, Entity, Unbound, now
from shapelint.interpreter.domain.hints import ArrayType, TupleType, UnionType
from shapelint.interpreter.domain.objects import Class, External
from shapelint.interpreter.domain.reasons import Cause, Reason
from shapelint.interpreter.domain.values import ShapeTuple
from shapelint.syntax import ir

Blueprint: TypeAlias = Any
Row: TypeAlias = tuple[Blueprint, ...]  # the type of an entity, and its fields

_CONSTANTS = {
    str,
    int,
    NoneType,
    EllipsisType,
    Unbound,
    External,
    Unit,
    Site,
    ir.Names,
    ArrayType,
    UnionType,
    TupleType,
}
# The causes that change how the interpreter goes on.
_TOLD_APART = (Cause.FAILED, Cause.EXPECTED_FAILURE, Cause.LOOKALIKE, Cause.VERSION)
_NUMBERED = "numbered"
# Immutable things that are made of parts, with the attributes that their constructors take.
_MADE_OF: dict[type, Callable[[Any], Iterable[object]]] = {
    Count: lambda count: (int(count), count.origin),
    Poly: attrgetter("terms", "constant"),
    Opaque: attrgetter("operator", "left", "right"),
    Relation: attrgetter("size", "operator"),
    Either: attrgetter("paths"),
    Many: attrgetter("element", "length"),
    Entries: attrgetter("known", "open"),
    ShapeTuple: lambda shape: (shape.array, tuple(shape)),
}


class Indescribable(Exception):
    """The value is too large, or holds something whose state cannot be seen."""


@cache
def _reader(kind: type) -> Callable[[object], tuple[object, ...]]:
    return attrgetter("__class__", *fields_of(kind))


class Draft:
    """Describes values, and numbers the entities and symbols that it meets."""

    __slots__ = ("_numbers", "_quotes_reasons", "limit", "met", "rows")

    def __init__(self, limit: int, *, quotes_reasons: bool) -> None:
        """Where a value came from is only passed on, so it is numbered too. So are reasons, unless they are quoted."""
        self.limit = limit
        self.met: list[Any] = []
        self.rows: list[Row] = []
        self._numbers: dict[int, Blueprint] = {}
        self._quotes_reasons = quotes_reasons

    def describe(self, value: Any) -> Blueprint:
        """Raises Indescribable."""
        kind = type(value)
        if kind in _CONSTANTS:
            return value
        if kind is bool or kind is float:  # which would equal an int
            return kind, value
        if known := self._numbers.get(id(value)):
            return known
        if isinstance(value, Entity):
            if value.born == SHARED:
                return value
            if not value.can_be_summarised or (isinstance(value, Class) and value.node is None):
                raise Indescribable
            return self._number(value)
        if kind is Symbol:
            return value if value.is_shared else self._number(value)
        if kind is Note or kind is Reason:
            return self._number(value)
        if kind in _MADE_OF:
            return kind, *map(self.describe, _MADE_OF[kind](value))
        if kind is dict:
            return dict, *map(self.describe, value), *map(self.describe, value.values())
        if isinstance(value, (tuple, list)):
            if len(value) > self.limit:
                raise Indescribable
            return kind, *map(self.describe, value)
        if isinstance(value, (ir.Node, Enum)) or (kind is FunctionType and not value.__closure__):
            return value
        raise Indescribable

    def complete(self) -> None:
        """Give a row to each entity that has been met, and to those that the rows lead to."""
        met, rows = self.met, self.rows
        while len(rows) < len(met):
            rows.append(self.row_of(met[len(rows)]))

    def row_of(self, value: Any) -> Row:
        kind = type(value)
        if kind is Reason:
            return (kind, value.cause, value.detail) if self._quotes_reasons or value.cause in _TOLD_APART else (kind,)
        if kind is Note:
            return (kind,)
        if kind is Symbol:
            return kind, value.name, value.kind, value.minimum, self.describe(value.note)
        fields = iter(_reader(cast(type, kind))(value))
        return next(fields), *[each if type(each) in _CONSTANTS else self.describe(each) for each in fields]

    def _number(self, value: object) -> Blueprint:
        if len(self.met) >= self.limit:
            raise Indescribable
        known = self._numbers[id(value)] = _NUMBERED, len(self.met)
        self.met.append(value)
        return known


class Builder:
    """Makes values from blueprints, given the entities that the first numbers stand for."""

    __slots__ = ("made",)

    def __init__(self, given: list[Any], rows: list[Row], by_age: list[int]) -> None:
        """`rows` are those of the other entities, which are made in the order of `by_age`."""
        start = len(given)
        made = self.made = given + [None] * len(rows)
        for index in by_age:
            kind, *fields = rows[index]
            if kind is Symbol:
                made[start + index] = Symbol(*fields[:3])
            elif kind is Reason or kind is Note:
                made[start + index] = kind(*fields)
            else:
                entity = made[start + index] = _blank(kind)
                entity.born = now()
        for entity, row in zip(made[start:], rows, strict=True):
            if isinstance(entity, Symbol):
                entity.note = self.build(row[4])
            elif isinstance(entity, Entity):
                for name, field in zip(fields_of(row[0]), row[1:], strict=True):
                    setattr(entity, name, self.build(field) if type(field) is tuple else field)

    def build(self, blueprint: Blueprint) -> Any:
        if type(blueprint) is not tuple:
            return blueprint
        kind = blueprint[0]
        if kind is _NUMBERED:
            return self.made[blueprint[1]]
        parts = [self.build(part) if type(part) is tuple else part for part in blueprint[1:]]
        if kind is tuple or kind is list:
            return kind(parts)
        if kind is dict:
            return dict(zip(parts[: len(parts) // 2], parts[len(parts) // 2 :], strict=True))
        return ShapeTuple.of(*parts) if kind is ShapeTuple else kind(*parts)


def _blank(kind: type[Entity]) -> Entity:
    entity = object.__new__(kind)
    entity.clear_caches()
    return entity
