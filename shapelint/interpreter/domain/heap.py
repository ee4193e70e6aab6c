"""Mutable state, with a trail of writes so that a branch can be run, undone and merged."""

from __future__ import annotations

from itertools import count
from typing import Any, ClassVar, TypeAlias

from msgspec import Struct


class Unbound:
    """What a slot holds when it is not set, and a parameter when it is not given."""


UNBOUND = Unbound()
SHARED = 0  # the birth of what a module's globals and the libraries hold: before every path, of every file

now = count(SHARED + 1).__next__


class Entity:
    """A value with an identity. `born` tells what a branch or a call made from what it found."""

    __slots__ = ("born",)
    born: int
    can_be_summarised: ClassVar[bool] = True  # all that decides how it behaves is in its other slots

    @property
    def is_shared(self) -> bool:
        return self.born == SHARED

    def clear_caches(self) -> None:
        """Set the slots that hold no state, in a copy that is made field by field."""


class Store(Entity):
    """Anything that the program can put values in: a scope, an instance, a list. Write to it through the Heap."""

    __slots__ = ("slots",)

    def __init__(self, slots: dict[str, Any]) -> None:
        self.slots = slots
        self.born = now()


class Forgetful(Entity):
    """A value of which a path may come to know less. The Heap writes its attributes as it does the slots of a store."""

    __slots__ = ()

    @property
    def slots(self) -> _Attributes:
        return _Attributes(self)

    def vaguest(self, attribute: str) -> object:
        """What an attribute holds when nothing is known of it."""
        return None


class _Attributes:
    __slots__ = ("owner",)

    def __init__(self, owner: Forgetful) -> None:
        self.owner = owner

    def get(self, key: str, default: object) -> Any:
        return getattr(self.owner, key)

    def pop(self, key: str, default: object) -> None:
        setattr(self.owner, key, self.owner.vaguest(key))

    def __setitem__(self, key: str, value: object) -> None:
        setattr(self.owner, key, value)


class Mark(Struct, frozen=True, gc=False):
    position: int
    time: int


Target: TypeAlias = Store | Forgetful
Changes: TypeAlias = dict[tuple[Target, str], Any]


class Heap:
    """An entity made after a mark belongs to the path that made it, so going back to the mark leaves it alone."""

    __slots__ = ("_latest", "_originals", "_trail")

    def __init__(self) -> None:
        self._trail: list[tuple[Target, str, object]] = []
        self._latest = now()
        self._originals: Changes = {}  # of the shared slots that the trail has written

    def write(self, target: Target, key: str, value: object) -> None:
        """Set a slot, or with UNBOUND, delete it."""
        slots = target.slots
        if target.born < self._latest:
            self._trail.append((target, key, old := slots.get(key, UNBOUND)))
            if target.born == SHARED:
                self._originals.setdefault((target, key), old)
        if value is UNBOUND:
            slots.pop(key, None)
        else:
            slots[key] = value

    def mark(self) -> Mark:
        """A point to come back to."""
        self._latest = now()
        return Mark(len(self._trail), self._latest)

    def changes(self, mark: Mark) -> Changes:
        """The present value of each slot that was written since the mark."""
        if len(self._trail) == mark.position:
            return {}
        return {
            (target, key): target.slots.get(key, UNBOUND)
            for target, key, _ in self._trail[mark.position :]
            if target.born < mark.time
        }

    def overwritten(self, mark: Mark) -> Changes:
        """The value that each of those slots had at the mark."""
        written = reversed(self._trail[mark.position :])
        return {(target, key): old for target, key, old in written if target.born < mark.time}

    def undo(self, mark: Mark) -> None:
        """Give each slot the value that it had at the mark."""
        trail = self._trail
        while len(trail) > mark.position:
            target, key, old = trail.pop()
            if target.born > mark.time:
                continue
            if old is UNBOUND:
                target.slots.pop(key, None)
            else:
                target.slots[key] = old
        if not trail:
            self._originals.clear()

    def shared_changes(self) -> Changes:
        """The present value of each shared slot that the path has changed."""
        present = ((slot, old, slot[0].slots.get(slot[1], UNBOUND)) for slot, old in self._originals.items())
        return {slot: value for slot, old, value in present if value is not old}

    def has_written(self, target: Target, key: str) -> bool:
        """Whether a shared slot holds something that the path put there."""
        return self._originals.get((target, key), held := target.slots.get(key, UNBOUND)) is not held

    def restore_shared(self) -> None:
        """Write back what the shared slots held before the path changed them."""
        for target, key in self.shared_changes():
            self.write(target, key, self._originals[target, key])
