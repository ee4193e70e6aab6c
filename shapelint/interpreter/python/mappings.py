"""Dicts with known keys."""

from __future__ import annotations

from shapelint.interpreter.contract import Unit
from shapelint.interpreter.domain import enums
from shapelint.interpreter.domain.containers import MAX_ITEMS, AttributeDict, Dict, Entries, Many
from shapelint.interpreter.domain.joins import MAX_DEPTH
from shapelint.interpreter.domain.objects import Attributes, Class, External, Function, Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Test, Unknown, Value
from shapelint.interpreter.state.escapes import CONTENTS, escape, forget, update
from shapelint.interpreter.state.machine import Machine


def is_key(value: Value | Many) -> bool:
    """Whether we can tell if a value equals another such."""
    if isinstance(value, tuple):
        return all(map(is_key, value))
    is_singleton = value is None or value is Ellipsis or enums.is_member(value)
    return is_singleton or isinstance(value, (str, int, float, Class, Function, Unit))


def has(mapping: Dict, key: Value) -> bool | Test:
    entries = mapping.entries
    if (is_key(key) or isinstance(key, External)) and key in entries.known:
        return True
    if _is_dotted(mapping, key):
        return Test()
    return False if not entries.open and (is_key(key) or not entries.known) else Test()


def _is_dotted(mapping: Dict, key: Value) -> bool:
    """Whether a key may stand for an entry of a nested configuration."""
    return isinstance(mapping, AttributeDict) and isinstance(key, str) and "." in key


def get(m: Machine, mapping: Dict, key: Value, default: Value) -> Value:
    found = has(mapping, key)
    if found is True:
        return mapping.entries.known[key]
    if found is False:
        return default
    return Unknown.among(untracked("a dict entry that is not known"), mapping.entries.known.values())


def put(m: Machine, mapping: Dict, key: Value, value: Value) -> None:
    entries = mapping.entries
    if isinstance(mapping, AttributeDict):
        value = with_attributes(mapping.cls, value)
    if isinstance(mapping, Attributes) and isinstance(key, str):
        update(m, mapping.instance, key, value)
    elif is_key(key) and len(entries.known) < MAX_ITEMS:
        update(m, mapping, "entries", Entries({**entries.known, key: value}, entries.open))
    else:
        forget(m, mapping)
        escape(m, [value])


def with_attributes(cls: str, value: Value, depth: int = MAX_DEPTH) -> Value:
    """A value as a configuration stores it: a plain dict becomes a configuration too."""
    if type(value) is not Dict:
        return value
    if not depth:
        return Unknown(untracked("a setting that is nested too deeply"))
    known = {key: with_attributes(cls, each, depth - 1) for key, each in value.entries.known.items()}
    return AttributeDict(cls, known, value.entries.open)


def remove(m: Machine, mapping: Dict, key: Value) -> None:
    entries = mapping.entries
    if is_key(key):
        update(m, mapping, "entries", Entries({k: v for k, v in entries.known.items() if k != key}, entries.open))
    else:
        forget(m, mapping)


def entries_in(value: Value) -> Entries:
    """What `**value` gives."""
    if isinstance(value, Instance) and not any("__iter__" in cls.slots for cls in value.cls.mro):
        value = value.slots.get(CONTENTS)
    return value.entries if isinstance(value, Dict) else Entries({}, open=True)


def merged(base: Entries, other: Value) -> Entries:
    """`{**base, **other}`. An unknown key may replace any known one."""
    added = entries_in(other)
    return Entries(dict(added.known) if added.open else {**base.known, **added.known}, base.open or added.open)
