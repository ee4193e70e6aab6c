"""Mutable state, with a trail of writes so that a branch can be run, undone and merged."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple, TypeAlias

UNBOUND: Any = object()

BEGINNING = -(1 << 60)
_past = count(BEGINNING + 1)
_clock = count(1)


def now() -> int:
    return next(_clock)


@contextmanager
def long_ago() -> Iterator[None]:
    """Date the stores made in a block before every mark, as if their module had been imported at the start."""
    global _clock
    present, _clock = _clock, _past
    try:
        yield
    finally:
        _clock = present


class Store:
    """Anything that the program can change: a scope, an instance, a list. Write to it through the Heap."""

    __slots__ = ("born", "slots")

    def __init__(self, slots: dict[str, Any]) -> None:
        self.slots = slots
        self.born = next(_clock)


class Mark(NamedTuple):
    position: int
    time: int


Changes: TypeAlias = dict[tuple[Store, str], object]


class Heap:
    """A store made after a mark belongs to the path that made it, so going back to the mark leaves it alone."""

    __slots__ = ("_latest", "_trail")

    def __init__(self) -> None:
        self._trail: list[tuple[Store, str, object]] = []
        self._latest = BEGINNING

    def write(self, store: Store, key: str, value: object) -> None:
        if store.born < self._latest:
            self._trail.append((store, key, store.slots.get(key, UNBOUND)))
        if value is UNBOUND:
            store.slots.pop(key, None)
        else:
            store.slots[key] = value

    def mark(self) -> Mark:
        self._latest = next(_clock)
        return Mark(len(self._trail), self._latest)

    def changes(self, mark: Mark) -> Changes:
        """The present value of each slot that was written since the mark."""
        if len(self._trail) == mark.position:
            return {}
        return {
            (store, key): store.slots.get(key, UNBOUND)
            for store, key, _ in self._trail[mark.position :]
            if store.born < mark.time
        }

    def undo(self, mark: Mark) -> None:
        trail = self._trail
        while len(trail) > mark.position:
            store, key, old = trail.pop()
            if store.born > mark.time:
                continue
            if old is UNBOUND:
                store.slots.pop(key, None)
            else:
                store.slots[key] = old
