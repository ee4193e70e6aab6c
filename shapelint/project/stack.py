"""Runs the parser and the interpreter with room for the deepest code that `syntax.limits` lets through."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

RECURSION_LIMIT = 50_000
STACK_BYTES = 128 * 2**20  # reserved, not used
# A tree is a great many small objects and no cycles, so collecting at Python's usual rate is all waste.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000
_FRAME_SLOTS = 2**17
_settings_lock = threading.Lock()  # the settings belong to the whole process


def run_deep(function: Callable[[], T]) -> T:
    """Call `function` on a thread with a large stack. Ctrl-C interrupts the caller, never `function`."""
    results: list[T] = []
    errors: list[BaseException] = []

    def call() -> None:
        try:
            results.append(function())
        except BaseException as error:
            errors.append(error)

    # CPython maps memory for frames in chunks of 16 kB, and unmaps one each time that recursion leaves it. One huge
    # frame makes it map a chunk with as much room again, which all the frames below then share.
    call.__code__ = call.__code__.replace(co_stacksize=_FRAME_SLOTS)

    with _settings_lock:
        limit, thresholds, stack = sys.getrecursionlimit(), gc.get_threshold(), threading.stack_size(STACK_BYTES)
        sys.setrecursionlimit(RECURSION_LIMIT)
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        try:
            thread = threading.Thread(target=call, daemon=True)
            thread.start()
            thread.join()
            gc.collect(1)
            sys.setrecursionlimit(limit)  # not after Ctrl-C: the thread may be deeper than the old limit
        finally:
            threading.stack_size(stack)
            gc.set_threshold(*thresholds)
    if errors:
        raise errors[0]
    return results[0]
