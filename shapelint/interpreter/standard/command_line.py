"""`argparse`."""

from __future__ import annotations

from shapelint.interpreter.domain.containers import Dict
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.objects import Class, Instance
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Unknown, Unsure, Value
from shapelint.interpreter.python import calls, mappings, sequences
from shapelint.interpreter.standard.exits import leave
from shapelint.interpreter.standard.records import NAMESPACE
from shapelint.interpreter.state.defaults import as_default
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import as_native, model

PARSER = Class("argparse.ArgumentParser")
PARSER.opaque = True  # a method that is not modelled here may add options

_FLAGS = {"store_true": False, "store_false": True}


@model("argparse.ArgumentParser")
def parser(call: Invocation, /, *_: Value, **options: Value) -> Instance:
    if "argument_default" in options or "fromfile_prefix_chars" in options:
        raise Unsure
    return Instance(PARSER, {"defaults": Dict({})})


def add_argument(call: Invocation, parser: Instance, /, *names: Value, **options: Value) -> Value:
    flags = [name for name in names if isinstance(name, str)]
    if len(flags) < max(1, len(names)):
        return calls.call_unknown(call.m, untracked("an option"), (parser,), {}, call.node)
    longest = next((flag for flag in flags if flag.startswith("--")), flags[0])
    destination = options.get("dest", longest.lstrip("-").replace("-", "_"))
    action = options.get("action")
    default = options.get("default", _FLAGS.get(action, UNBOUND) if isinstance(action, str) else UNBOUND)
    # An option with no default is there to be given, and a text default may yet be converted.
    vague = default is UNBOUND or default is None or (isinstance(default, str) and "type" in options)
    if vague or options.get("required", False) is not False or not longest.startswith("-"):
        default = Unknown(untracked("given on the command line"))
    set_defaults(call, parser, **{destination: default} if isinstance(destination, str) else {})
    return Unknown(untracked("an option"))


def set_defaults(call: Invocation, parser: Instance, /, **values: Value) -> None:
    if isinstance(defaults := parser.slots["defaults"], Dict):
        for name, value in values.items():
            mappings.put(call.m, defaults, name, value)


def parse_args(call: Invocation, parser: Instance, /, args: Value = None) -> Instance:
    defaults = parser.slots["defaults"]
    if not isinstance(defaults, Dict) or not (args is None or sequences.known_items(args) == ()):
        raise Unsure
    return Instance(NAMESPACE, {str(name): as_default(call.m, value) for name, value in defaults.entries.known.items()})


PARSER.slots = {
    "add_argument": as_native(add_argument),
    "add_argument_group": as_native(lambda call, parser, *_, **__: parser),
    "error": as_native(leave),
    "exit": as_native(leave),
    "set_defaults": as_native(set_defaults),
    "parse_args": as_native(parse_args),
    "parse_known_args": as_native(
        lambda call, *args: (parse_args(call, *args[:2]), Unknown(untracked("other arguments")))
    ),
}


share(PARSER)
