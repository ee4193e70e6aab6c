"""What is special about each library, which its folder declares as `PACKAGE` in its `__init__.py`."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cache
from importlib import import_module
from typing import NamedTuple

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "libraries")
MODULE = f"{__name__.rpartition('.modeling')[0]}.libraries"
NAMES = frozenset(entry.name for entry in os.scandir(FOLDER) if entry.is_dir()) - {"__pycache__"}

_STEMS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift eq ne lt le gt ge neg pos invert abs"
OPERATORS = [f"__{stem}__" for stem in _STEMS.split()]  # those that mean the same in every library


class Dialect(NamedTuple):
    """How the members of a library's arrays stand to NumPy's, if they are not the same by default."""

    shared: Collection[str]  # the only ones for which NumPy's models serve
    clashing: Collection[str] = ()  # both have them, with different meanings
    telltale: Collection[str] = ()  # in code that imports the library, only an array is asked to do these
    hosts: Collection[str] = ()  # classes in whose methods an array of no known library is one of its own


class Package(NamedTuple):
    """A top-level package."""

    arrays: str | None = None  # the library whose arrays its functions return; with None, that of their operands
    has_models: bool = True
    # Its models stand even where the project holds its source, which says less: it is compiled, or works by reflection.
    over_source: bool = False
    immutable: bool = False  # nothing can be written into its own arrays
    has_scalars: bool = False  # where a result has no axes it gives a number, and no array
    has_odd_empties: bool = False  # for an empty array, many of its functions leave early with a shape of their own
    # Its modules whose objects have a shape too, and operators and methods of an array's names that do other things.
    lookalikes: tuple[str, ...] = ()
    # Code that imports it passes its tensors everywhere, so there nothing else is taken for an array by its use.
    is_pervasive: bool = False
    # Most of its functions take no array, so one with no model counts as an operation only where it is given one.
    is_general: bool = False
    reexports: tuple[tuple[str, str], ...] = ()  # its namespaces that hold the names of others; the first match wins
    elsewhere: tuple[tuple[str, str], ...] = ()  # its namespaces whose models another library's folder holds
    dialect: Dialect | None = None


@cache
def package(name: str) -> Package | None:
    """What is declared of the package that a dotted name lies in."""
    top = name.partition(".")[0]
    return getattr(import_module(f"{MODULE}.{top}"), "PACKAGE", Package()) if top in NAMES else None


def arrays_of(name: str) -> str | None:
    declared = package(name)
    return declared.arrays if declared else None


@cache
def is_lookalike(name: str) -> bool:
    """Whether what a dotted name gives may look like an array without being one."""
    declared = package(name)
    return declared is not None and any(f"{name}.".startswith(f"{module}.") for module in declared.lookalikes)


@cache
def has_pervasive(imports: frozenset[str]) -> bool:
    return any(declared.is_pervasive for declared in map(package, imports) if declared)


@cache
def has_lookalikes(imports: frozenset[str], only_pervasive: bool) -> bool:
    lookalikes = frozenset(filter(is_lookalike, imports))
    return has_pervasive(lookalikes) if only_pervasive else bool(lookalikes)


@cache
def array_libraries(imports: frozenset[str]) -> frozenset[str]:
    return frozenset(filter(None, map(arrays_of, imports)))


@cache
def dialect_among(imports: frozenset[str]) -> tuple[str, Dialect] | None:
    """The imported library that an array of no known library may belong to, if its members are not NumPy's."""
    for library in sorted(array_libraries(imports)):
        if (declared := package(library)) and declared.is_pervasive and declared.dialect:
            return library, declared.dialect
    return None
