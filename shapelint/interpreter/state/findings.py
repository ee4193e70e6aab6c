"""What an analysis has found: its problems, and a log of all else that it saw and read.

Work that is done once and reused keeps its part of the log in a Memo. Whoever reuses it logs the memo, and so ends up
with the same record as if it had done the work itself.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct

from shapelint.interpreter.contract import Problem, Read, ShapeSeen, Site
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.objects import Definition
from shapelint.interpreter.domain.reasons import Reason
from shapelint.interpreter.state.path import Guard
from shapelint.syntax import ir
from shapelint.syntax.outside import Change, Reliance


class Operation(Struct, frozen=True, gc=False):
    """A place that calls an array library or operates on an array."""

    site: Site
    checked: bool
    reason: Reason | None  # why not, where it ran in the body of an entry point


class Entered(Struct, frozen=True, gc=False):
    """A function whose body was run."""

    function: ir.FunctionDef
    in_earnest: bool  # its faults would have been seen


GUESSES = "guesses"


class Excused(NamedTuple):
    """A failure that the code expects, or a warning that something later explains."""

    site: Site
    rule: str | None = None  # with None, whatever is reported there; with GUESSES, what rests on a guess


class Signal(Enum):
    """Something about a run as a whole."""

    TOOK_DEFAULTS = auto()  # it guessed that options keep their defaults
    SKIPPED_MODULE = auto()  # the top level tells the test runner to leave the file alone


class Malformed:
    """An annotation that is wrong whoever evaluates it, and so is reported with its own file."""

    __slots__ = ("problem",)

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Memo:
    """A value that is worked out once, with what was logged meanwhile."""

    __slots__ = ("defined", "entered", "events", "has_shapes", "is_portable", "value")

    def __init__(self, value: Any = UNBOUND, events: Iterable[Event] = (), *, is_portable: bool = True) -> None:
        self.value = value
        self.events = tuple(dict.fromkeys(events))
        memos = [each for each in self.events if type(each) is Memo]
        self.has_shapes: bool = ShapeSeen in map(type, self.events) or any(each.has_shapes for each in memos)
        self.defined: list[Definition] = []
        self.entered: frozenset[ir.FunctionDef] = frozenset()  # for a call, the functions that it ran
        # One that met a circle of globals depends on which of them was asked for first, so it serves only one file.
        self.is_portable: bool = is_portable and all(each.is_portable for each in memos)


Event: TypeAlias = Read | Reliance | Change | Signal | Operation | Entered | Excused | Malformed | ShapeSeen | Memo


class Findings:
    """The record of one file's analysis, or of a part of it that is kept apart."""

    __slots__ = ("_opened", "_seen", "entry", "explained", "log", "problems", "reach", "reports", "shapes")

    def __init__(self) -> None:
        self.problems: list[tuple[Problem, Guard]] = []  # each with the guard of its path
        self.reports = 0  # how many faults were met in earnest, whether or not they were kept
        self.explained: dict[Site, Site] = {}  # each warning that an error took in, with that error
        self.log: list[Event] = []
        self.shapes: list[list[ShapeSeen]] = []  # a list for each entry point
        self.entry = ""  # the entry point that is running, if shapes are to name it
        self.reach = 0  # how many functions `events` has seen entered in earnest, and operations checked
        self._opened = 0  # how much of the log is in `_seen`
        self._seen: dict[Event, None] = {}

    def events(self) -> dict[Event, None]:
        """All that has been logged, with the memos opened, each event once and in order. No call may be open."""
        seen, pending = self._seen, self.log[self._opened :][::-1]
        self._opened = len(self.log)
        with_shapes: dict[Event, None] = {}  # which count again for each entry point
        while pending:
            event = pending.pop()
            again = type(event) is ShapeSeen or (type(event) is Memo and event.has_shapes)
            among = with_shapes if again else seen
            if event not in among:
                among[event] = None
                if type(event) is Memo:
                    pending += event.events[::-1]
                self.reach += event.in_earnest if type(event) is Entered else type(event) is Operation and event.checked
        shapes = [event for event in with_shapes if type(event) is ShapeSeen]
        self.shapes.append([each._replace(entry=self.entry) for each in shapes] if self.entry else shapes)
        return seen

    @contextmanager
    def without_shapes(self) -> Iterator[None]:
        """For a run on guessed arguments, whose shapes are not those of the code."""
        self.events()
        listed = len(self.shapes)
        yield
        self.events()
        del self.shapes[listed:]


def opened(events: list[Event]) -> set[Event]:
    """Some events, and all that their memos hold."""
    found, pending = set(events), list(events)
    while pending:
        if type(memo := pending.pop()) is Memo:
            pending += [event for event in memo.events if event not in found]
            found.update(memo.events)
    return found
