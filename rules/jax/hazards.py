"""Library calls that cannot take what a transform hands them: NumPy's, given a traced array or a symbolic size."""

from __future__ import annotations

from ..modeling import Op

WATCH = "watch"  # in `Machine.context`: a function that sees each library call before its model does


def watch(op: Op) -> None:
    pass
