"""Calls that do not return."""

from __future__ import annotations

from typing import NoReturn

from shapelint.interpreter.domain.values import Value
from shapelint.interpreter.state.findings import Signal
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.path import PathEnded
from shapelint.interpreter.state.registry import model


@model("exit quit sys.exit os._exit os.abort os.execv os.execvp os.execve absl.logging.fatal", takes_spread=True)
@model("pytest.skip pytest.fail pytest.xfail pytest.exit typing.assert_never", takes_spread=True)
def leave(call: Invocation, /, *_: Value, **__: Value) -> NoReturn:
    if call.kwargs.get("allow_module_level") and not (call.m.path.guard.depth or call.m.path.muted):
        call.m.findings.log.append(Signal.SKIPPED_MODULE)
    raise PathEnded
