"""Why a value is unknown."""

from __future__ import annotations

from enum import Enum

from msgspec import Struct

from shapelint.interpreter.contract import Site


class Cause(Enum):
    """Each has the text that its details go into, and what the user can do about it."""

    PARAMETER = "`{}` is a parameter with no declared shape", "annotate its shape, or call the function from a test"
    IMPORT = "`{}` is not in the project and has no models", "add its folder to `src`, or describe it in a stub"
    NO_MODEL = "no model for {}", "declare the result's shape"
    ARGUMENT = "{} is not known well enough", "declare the result's shape"
    LOOKALIKE = (
        "{} may give an object that only looks like an array",
        "convert it with np.asarray, and declare its shape",
    )
    VERSION = "depends on which release is installed", "declare its shape"
    DIFFERS = "differs between paths", "declare the shape where the paths meet"
    CHANGED = "{} may be changed by other code", "declare the shape where it is read"
    BUDGET = "the analysis budget is spent", "declare the result's shape"
    UNTRACKED = "{}", "declare its shape"
    UNREACHED = "no analysed path reaches it", "call it from a test, or remove it if it is dead"
    FAILED = "{}", "mend the fault that is reported"
    EXPECTED_FAILURE = "a failure that is expected", ""

    @property
    def cure(self) -> str:
        return str(self.value[1])


class Reason(Struct, frozen=True, gc=False):
    """A cause, its details, and where the value came to be unknown."""

    cause: Cause
    detail: str = ""
    site: Site | None = None

    def __str__(self) -> str:
        return str(self.cause.value[0]).format(self.detail)


DIFFERS = Reason(Cause.DIFFERS)
FAILED = Reason(Cause.FAILED, "the result of an operation that fails")
DELETED = Reason(Cause.UNTRACKED, "a deleted attribute")
MISFIT = Reason(Cause.FAILED, "does not fit its annotation")


def untracked(what: str) -> Reason:
    """For a value of a kind that is not followed, such as "a random key"."""
    return Reason(Cause.UNTRACKED, what)


def changed(what: str) -> Reason:
    """For something, such as "a global", that code which is not followed may write to."""
    return Reason(Cause.CHANGED, what)
