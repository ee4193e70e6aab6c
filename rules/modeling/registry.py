"""Declaring models under the names that programs call them by."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from shapelint.interpreter.objects import Native
from shapelint.interpreter.values import Value

from .dispatch import Model

F = TypeVar("F", bound=Callable[..., Value])

REGISTRY: dict[str, Value] = {}
ALIASES: list[tuple[str, str]] = []


def within(namespaces: str, names: str) -> list[str]:
    """Each of some space-separated names in each of some namespaces."""
    return [f"{namespace}.{name}" for namespace in namespaces.split() for name in names.split()]


def shared(names: str) -> list[str]:
    return within("numpy jax.numpy", names)


def in_numpy(names: str) -> list[str]:
    return within("numpy", names)


def in_jnp(names: str) -> list[str]:
    return within("jax.numpy", names)


def in_lax(names: str) -> list[str]:
    return within("jax.lax", names)


def methods(names: str) -> list[str]:
    return within("array", names)


def model(*names: str | Iterable[str], is_property: bool = False, padding: str | None = None) -> Callable[[F], F]:
    """Register a function that takes an Op and then the library function's own parameters.

    Each parameter's annotation says how its argument is converted; see `arguments`.
    `padding` names what the function does to padding, as "module.function" in `rules/padding`.
    """

    def register(function: F) -> F:
        run = Model(function, padding)
        constant(Native(run, is_property=is_property, takes_spread=run.takes_spread), *names)
        return function

    return register


def constant(value: Value, *names: str | Iterable[str]) -> None:
    """Register a value, such as `np.pi` or a library's class."""
    for group in names:
        for name in [group] if isinstance(group, str) else group:
            if REGISTRY.setdefault(name, value) is not value:
                raise ValueError(f"{name} has two models")


def alias(namespace: str, target: str) -> None:
    """Let the names in one namespace that have no model of their own use those of another."""
    ALIASES.append((f"{namespace}.", f"{target}."))
