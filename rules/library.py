"""The rules as the interpreter sees them. A library's folder is imported when one of its names is first asked for."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from operator import methodcaller
from typing import cast

from shapelint.dims import Poly
from shapelint.specs.padded import PaddedAxis
from shapelint.syntax import ir

from .modeling import (
    REGISTRY,
    UNBOUND,
    Array,
    External,
    Invocation,
    Library,
    Machine,
    Native,
    Op,
    Unknown,
    Value,
    members,
    packages,
    staging,
)
from .modeling.dispatch import Model
from .modeling.registry import ALIASES


@cache
def load(package: str) -> None:
    """Import every file in a library's folder."""
    for file in sorted(os.listdir(os.path.join(packages.FOLDER, package))):
        if file.endswith(".py") and file != "__init__.py":
            import_module(f"{packages.MODULE}.{package}.{file.removesuffix('.py')}")


@cache
def _find(name: str) -> Value:
    declared = packages.package(name)
    if name.startswith("array.") or (declared and declared.has_models):
        load("numpy")  # which holds the models that libraries share
    if declared:
        load(name.partition(".")[0])
        for namespace, holder in declared.elsewhere:
            if name.startswith(namespace):
                load(holder)
    if name in REGISTRY:
        return REGISTRY[name]
    for namespace, source in declared.reexports if declared else ():
        original = source + name.removeprefix(namespace)
        if name.startswith(f"{namespace}.") and (found := _find(original)) is not UNBOUND:
            return External(original) if isinstance(found, Native) else found
    for prefix, target in ALIASES:
        if name.startswith(prefix) and (found := _find(target + name.removeprefix(prefix))) is not UNBOUND:
            return found
    return cast(Value, UNBOUND)


@cache
def _is_namespace(name: str) -> bool:
    return any(map(methodcaller("startswith", f"{name}."), REGISTRY))


class _Library:
    staging = staging
    lookup = staticmethod(_find)

    def covers(self, package: str) -> bool:
        declared = packages.package(package)
        return declared is not None and declared.has_models

    def is_general(self, package: str) -> bool:
        declared = packages.package(package)
        return declared is not None and declared.is_general

    def hides_source(self, package: str) -> bool:
        declared = packages.package(package)
        return declared is not None and declared.over_source

    def defines(self, name: str) -> bool:
        return self.lookup(name) is not UNBOUND or _is_namespace(name)

    def is_operation(self, name: str) -> bool:
        declared, model = packages.package(name), self.lookup(name)
        if model is UNBOUND:
            return declared is not None and declared.has_models and not declared.is_general
        return isinstance(model, Native) and isinstance(model.run, Model) and model.run.takes_arrays(name)

    def is_lookalike(self, name: str) -> bool:
        return packages.is_lookalike(name)

    def implies_array(self, m: Machine, value: Unknown, member: str, node: ir.Node | None = None) -> bool:
        return members.implies_array(m, value, member, node)

    def namespace_of(self, m: Machine, node: ir.Node) -> str | None:
        return members.namespace_of(m, node)

    def member_name(self, m: Machine, array: Array, member: str, node: ir.Node | None = None) -> str:
        return members.model_name(m, array, member, node, lambda name: _find(name) is not UNBOUND)

    def has_scalars(self, array: Array) -> bool:
        declared = packages.package(array.library or "")
        return declared is not None and declared.has_scalars

    def is_immutable(self, array: Array) -> bool:
        declared = packages.package(array.library or "")
        return declared is not None and declared.immutable

    def as_exported(self, m: Machine, function: Value, node: ir.Node) -> Value:
        from .libraries.jax.export import as_exported

        return as_exported(Op(Invocation(m, node, "jax.export.export", (function,), {})), function)

    def follow_padding(
        self, m: Machine, axes: dict[PaddedAxis, Poly], parameters: dict[str, Value], run: Callable[[], Value]
    ) -> None:
        from .padding.entry import check

        check(m, axes, parameters, run)


LIBRARY: Library = _Library()
