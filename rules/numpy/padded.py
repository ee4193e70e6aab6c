"""The way into `rules/padding`, which only a function that declares a padded axis pays to import."""

from __future__ import annotations

from shapelint.interpreter.directives import PADDED_ENTRY
from shapelint.interpreter.machine import Invocation
from shapelint.interpreter.objects import Native

from ..modeling import constant


def _enter(call: Invocation) -> None:
    from ..padding.entry import check

    check(call.m, *call.args)  # type: ignore[arg-type]


constant(Native(_enter), PADDED_ENTRY)
