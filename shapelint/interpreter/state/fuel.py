"""How much work an analysis may do. Budgets count steps, never seconds, so results are the same on every machine."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import Struct


class Budget(NamedTuple):
    """The steps that an entry point may take."""

    total: int
    per_call: int  # for each call in its own body, so that one call does not starve those after it


TOP_LEVEL = Budget(total=200_000, per_call=100_000)
SCRIPT_FUNCTION = Budget(total=30_000, per_call=20_000)  # a `main` or a test, where all is concrete
# For a test, once its file's tests have run mostly on paths that may not be taken, and where nothing can be reported.
# Its own code is checked, and only quick calls are followed.
UNHEARD_TEST = Budget(total=600, per_call=200)
FUNCTION = Budget(total=1_500, per_call=500)
GLOBAL = Budget(total=2_000, per_call=1_000)

PER_TEST = 60_000  # for all its sets of parameters
PER_TEST_IN_VAIN = 3_000  # for those in a row that reach no code which its file has not reached yet
MOST_UNHEARD = 1_000  # the statements by which such paths must outweigh the others
LEAST_PER_CALL = 100  # what a call in the entry point's own body gets even when all is spent
# A call that is given unknown values and no shape tells little more than its function does as an entry point. It is
# run, but the calls below it share a small allowance.
WITHOUT_SHAPES = 300
# A call on a path whose faults go unreported gets little, for itself and all below it. All such calls of an entry point
# together may take as many steps as its other code has taken, and a few more.
UNHEARD_CALL = 400
UNHEARD_WITHOUT_SHAPES = 60
UNHEARD_OVERDRAFT = 100
UNHEARD_EXTRA = 500
PER_LOOP = 2_000  # after which the rest of a loop is run in summary
PER_INNER_LOOP = 200  # even when the loop around it has had its steps
MAX_DEPTH = 24
MAX_RECURSION = 6


NO_LIMIT_MET = MAX_DEPTH + 2


class Overdrawn(Exception):
    """A call whose faults go unreported has taken far more than its allowance."""


class Limit(Struct, frozen=True, gc=False):
    """How low the fuel may run, and the depth of the call that says so."""

    floor: int
    depth: int
    is_shared: bool = False  # the calls below it get no allowance of their own


class Fuel:
    """What is left of an entry point's budget."""

    __slots__ = ("budget", "deepest", "heard", "left", "limit", "outermost_met", "unheard")

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.left = budget.total
        self.limit = Limit(0, 0)
        self.heard = 0  # how many more statements have run on paths that are surely taken than on others
        self.unheard = 0  # the steps of calls whose faults went unreported
        self.deepest = 0  # the most frames that have been open
        self.outermost_met = NO_LIMIT_MET  # the least depth of a limit that has changed the course of the analysis

    @property
    def spent(self) -> int:
        return self.budget.total - self.left

    @property
    def left_for_unheard(self) -> int:
        return UNHEARD_EXTRA + (self.spent - self.unheard) - self.unheard

    def spend(self, steps: int) -> None:
        self.left -= steps

    def is_spent(self, overdraft: int = 0) -> bool:
        """Whether to stop following code."""
        if self.left + overdraft >= self.limit.floor:
            return False
        self.outermost_met = min(self.outermost_met, self.limit.depth)
        return True

    def stop_if_overdrawn(self) -> None:
        if self.limit.is_shared and self.is_spent(UNHEARD_OVERDRAFT):
            raise Overdrawn

    def allow(self, steps: int, depth: int, *, is_shared: bool = False) -> None:
        """Bound the call that is about to open at some depth. Its caller puts the old limit back."""
        self.limit = Limit(self.left - steps, depth, is_shared)

    def allow_own_call(self) -> None:
        """Set aside the share of a call in the entry point's own body."""
        self.limit = Limit(self.left - max(min(self.budget.per_call, self.left), LEAST_PER_CALL), 0)
