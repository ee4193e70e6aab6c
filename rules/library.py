"""The rules as the interpreter sees them. A library's folder is imported when one of its names is first asked for."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module

from shapelint.interpreter.heap import UNBOUND
from shapelint.interpreter.values import Value

from .modeling.registry import ALIASES, REGISTRY

_HERE = os.path.dirname(__file__)
_NOT_LIBRARIES = {"modeling", "padding", "pages", "__pycache__"}
PACKAGES = frozenset(entry.name for entry in os.scandir(_HERE) if entry.is_dir()) - _NOT_LIBRARIES

# Members that nothing but an array has, unless one of the rivals is about: their objects have a shape too, and
# operators and methods of the same names that do other things.
_ARRAY_MEMBERS = {"shape", "ndim", "reshape", "ravel", "astype", "at", "mT"}
# And operators that, beside an array, anything else does as an array would. `*` is a sparse matrix's product.
_ARRAY_MEMBERS |= {"__matmul__", "__add__", "__sub__", "__truediv__"}
_RIVALS = {"torch", "tensorflow", "pandas", "polars", "xarray", "sympy", "scipy.sparse", "cvxpy", "casadi", "paddle"}
_RIVALS |= {"mxnet", "pytensor", "aesara", "theano"}


@cache
def load(package: str) -> None:
    """Import every file in a library's folder."""
    import_module(f"{__package__}.{package}")
    for file in sorted(os.listdir(os.path.join(_HERE, package))):
        if file.endswith(".py") and file != "__init__.py":
            import_module(f"{__package__}.{package}.{file.removesuffix('.py')}")


def _find(name: str) -> Value:
    package = name.partition(".")[0]
    if package != "array" and package not in PACKAGES:
        return UNBOUND
    load("numpy")  # which holds the models that libraries share
    if package != "array":
        load(package)
    if name.startswith("jax.scipy"):  # whose models are kept with those that it mirrors
        load("scipy")
    if name in REGISTRY:
        return REGISTRY[name]
    for prefix, target in ALIASES:
        if name.startswith(prefix) and (found := _find(target + name.removeprefix(prefix))) is not UNBOUND:
            return found
    return UNBOUND


class _Library:
    lookup = staticmethod(cache(_find))

    def covers(self, module: str) -> bool:
        return module in PACKAGES

    def defines(self, name: str) -> bool:
        return self.lookup(name) is not UNBOUND or _is_namespace(name)

    def implies_array(self, member: str, imports: frozenset[str]) -> bool:
        return member in _ARRAY_MEMBERS and _has_only_arrays(imports)


@cache
def _is_namespace(name: str) -> bool:
    return any(known.startswith(f"{name}.") for known in REGISTRY)


@cache
def _has_only_arrays(imports: frozenset[str]) -> bool:
    return not any(f"{module}.".startswith(f"{rival}.") for module in imports for rival in _RIVALS)


LIBRARY = _Library()
