"""Dataclasses, named tuples and namespaces."""

from __future__ import annotations

from shapelint.interpreter.domain.containers import Dict
from shapelint.interpreter.domain.graph import share
from shapelint.interpreter.domain.heap import UNBOUND
from shapelint.interpreter.domain.objects import Attributes, Class, Field, Instance, Partial
from shapelint.interpreter.domain.reasons import untracked
from shapelint.interpreter.domain.values import Unknown, Unsure, Value
from shapelint.interpreter.python import calls, instances, sequences
from shapelint.interpreter.python.attributes import has_plain_attributes
from shapelint.interpreter.state.machine import Invocation
from shapelint.interpreter.state.registry import as_native, model

NAMESPACE = Class("types.SimpleNamespace")
_FIELD = Class("dataclasses.Field", frozen=True)
share((NAMESPACE, _FIELD))


@model("dataclasses.dataclass")
def dataclass(call: Invocation, cls: Value = None, /, **options: Value) -> Value:
    if cls is None:
        return Partial(as_native(dataclass), (), options)
    if isinstance(cls, Class) and options.get("init", True) is True:
        cls.record = "dataclass"
        cls.frozen |= options.get("frozen") is True
        for name, field in cls.fields.items():
            inherited = any(base.fields.get(name) is field for base in cls.mro[1:])
            field.keyword_only |= options.get("kw_only") is True and not inherited
    return cls


@model("dataclasses.field")
def field(
    call: Invocation,
    *,
    default: Value = UNBOUND,
    default_factory: Value = None,
    init: Value = True,
    kw_only: Value = False,
    metadata: Value = None,
    **_: Value,
) -> Field:
    static = isinstance(metadata, Dict) and metadata.entries.known.get("static") is True
    made = Field(default, default_factory, in_init=init is not False, static=static)
    made.keyword_only = kw_only is True
    return made


@model("dataclasses.replace copy.replace collections.namedtuple._replace")
def replace(call: Invocation, record: Value, /, **changes: Value) -> Value:
    if not isinstance(record, Instance):
        raise Unsure
    if "__post_init__" not in record.cls.slots:
        return Instance(record.cls, {**record.slots, **changes}, symbolic=record.symbolic)
    kept = {
        name: record.slots.get(name, Unknown(untracked("a field")))
        for name, f in record.cls.fields.items()
        if f.in_init
    }
    return calls.call(call.m, record.cls, (), {**kept, **changes}, call.node)


@model("vars")
def vars_(call: Invocation, value: Value, /) -> Value:
    return Attributes(value) if isinstance(value, Instance) and has_plain_attributes(value) else as_dict(call, value)


@model("dataclasses.asdict")
def as_dict(call: Invocation, record: Value, /) -> Value:
    nested = isinstance(record, Instance) and any(isinstance(each, Instance) for each in record.slots.values())
    if not isinstance(record, Instance) or record.symbolic or nested:
        return calls.call_unknown(call.m, untracked("the attributes of an object"), (record,), {}, call.node)
    attributes = Dict(dict(record.slots.items()))
    attributes.sources = (record,) if call.name == "builtins.vars" else ()  # a write to it changes the object
    return attributes


@model("collections.namedtuple")
def namedtuple(call: Invocation, typename: Value, field_names: Value, *, defaults: Value = None) -> Class:
    names = (
        field_names.replace(",", " ").split() if isinstance(field_names, str) else sequences.known_items(field_names)
    )
    given = () if defaults is None else sequences.known_items(defaults)
    if names is None or given is None or not all(isinstance(name, str) for name in names):
        raise Unsure
    cls = Class(str(typename), record="namedtuple", frozen=True, pytree=True)
    cls.mro = (cls, instances.NAMED_TUPLE)
    cls.fields = {
        str(name): Field(value)
        for name, value in zip(names, (UNBOUND,) * (len(names) - len(given)) + given, strict=False)
    }
    return cls


@model("typing.NamedTuple")
def typed_namedtuple(call: Invocation, typename: Value, fields: Value, /) -> Class:
    pairs = [sequences.known_items(each) for each in sequences.known_items(fields) or (None,)]
    return namedtuple(call, typename, tuple(pair[0] if pair else None for pair in pairs))


@model("collections.namedtuple._fields", is_property=True)
def field_names_of(call: Invocation, value: Value, /) -> Value:
    return tuple(_class_of(value).fields)


@model("collections.namedtuple._asdict")
def fields_by_name(call: Invocation, record: Instance, /) -> Dict:
    return Dict(dict(zip(record.cls.fields, sequences.known_items(record) or (), strict=False)))


@model("collections.namedtuple._make")
def make(call: Invocation, cls: Value, iterable: Value, /) -> Value:
    values = sequences.unpack(call.m, iterable, len(_class_of(cls).fields), None, call.node)
    return Instance(_class_of(cls), dict(zip(_class_of(cls).fields, values, strict=True)))


@model("dataclasses.fields")
def fields(call: Invocation, value: Value, /) -> Value:
    cls = _class_of(value)
    if (
        cls.record != "dataclass"
        or cls.opaque
        or not all(base.node for base in cls.mro)
        or getattr(value, "symbolic", False)
    ):
        raise Unsure
    return tuple(Instance(_FIELD, {"name": name, "init": each.in_init}) for name, each in cls.fields.items())


def _class_of(value: Value) -> Class:
    cls = value.cls if isinstance(value, Instance) else value
    if not isinstance(cls, Class):
        raise Unsure
    return cls


@model("types.SimpleNamespace argparse.Namespace")
def namespace(call: Invocation, /, **attributes: Value) -> Instance:
    return Instance(NAMESPACE, attributes)
