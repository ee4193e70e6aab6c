"""Devices, meshes of them, and the shardings that lay an array out over a mesh."""

from __future__ import annotations

from collections.abc import Callable

from shapelint.dims import numbered_for

from ...modeling import (
    Array,
    Axes,
    Class,
    Dict,
    Dim,
    Instance,
    List,
    Many,
    Op,
    OrderedDict,
    Shape,
    Unknown,
    Unsure,
    Value,
    as_dim,
    fresh,
    known_items,
    model,
    product,
    pytrees,
    show,
    transforms,
    untracked,
    within,
)


def _count(name: str) -> Dim:
    """One run has one such count, wherever it asks."""
    with numbered_for(name):
        return fresh(name=name, minimum=1)


DEVICES, LOCAL_DEVICES, _PROCESSES = map(_count, ("device_count", "local_device_count", "process_count"))
MESH, SPEC, _SHARDING = (
    Class(f"jax.sharding.{name}", frozen=True) for name in ("mesh", "partition_spec", "named_sharding")
)
for _cls in (MESH, SPEC, _SHARDING):
    _cls.opaque = True  # so that nothing is concluded from `isinstance`


@model(within("jax", "device_count local_device_count process_count"))
def device_count(op: Op, backend: Value = None) -> Dim:
    op.checked = True
    count = {"device_count": DEVICES, "process_count": _PROCESSES}.get(op.function, LOCAL_DEVICES)
    return count if backend is None else fresh(minimum=1)


@model(within("jax", "devices local_devices"))
def devices(op: Op, *args: Value, **kwargs: Value) -> Value:
    op.checked = True
    count = fresh(minimum=1) if args or kwargs else DEVICES if op.function == "devices" else LOCAL_DEVICES
    return List(Many(Unknown(untracked("a device")), count))


@model("jax.experimental.mesh_utils.create_device_mesh", ignoring="contiguous_submeshes allow_split_physical_axes")
def create_device_mesh(op: Op, mesh_shape: Axes, devices: Value = None) -> Array:
    op.library = "numpy"
    return Array(mesh_shape, "other")


def _mesh(op: Op, axes: Axes, axis_names: Value) -> Value:
    names = transforms.constants(axis_names, str)
    if not names:
        raise Unsure
    message = f"a mesh of shape {{1}} cannot have the axis names {show(names)}"
    sizes = op.same_shape((Dim(None),) * len(names), axes, "rank-mismatch", message)
    shape: dict[str, Value] = {name: size.value for name, size in zip(names, Array(sizes).shape, strict=True)}
    op.checked = True
    return Instance(MESH, {"shape": OrderedDict(shape), "axis_names": names, "size": product(Array(sizes).shape).value})


@model("jax.make_mesh", ignoring="devices")
def make_mesh(op: Op, axis_shapes: Axes, axis_names: Value, axis_types: Value = None) -> Value:
    return _mesh(op, axis_shapes, axis_names)


@model("jax.sharding.Mesh")
def mesh_of_devices(op: Op, devices: Array, axis_names: Value, axis_types: Value = None) -> Value:
    return _mesh(op, devices.axes, axis_names)


@model("jax.sharding.PartitionSpec", "jax.P", ignoring="unreduced reduced")
def partition_spec(op: Op, *partitions: Value) -> Value:
    op.checked = True
    return Instance(SPEC, {"<entries>": partitions})


@model("jax.sharding.NamedSharding", "jax.NamedSharding", ignoring="memory_kind")
def named_sharding(op: Op, mesh: Value, spec: Value) -> Value:
    op.checked = True
    return Instance(_SHARDING, {"mesh": mesh, "spec": spec})


def sizes_of(mesh: Value) -> dict[Value, Dim]:
    """The size of each of a mesh's axes, as far as they are known."""
    shape = mesh.slots.get("shape") if isinstance(mesh, Instance) and mesh.cls is MESH else None
    return (
        {name: as_dim(size) or Dim(None) for name, size in shape.entries.known.items()}
        if isinstance(shape, Dict)
        else {}
    )


def shard_counts(op: Op, path: str, array: Array, spec: Value, sizes: dict[Value, Dim]) -> Shape | None:
    """Into how many parts a spec cuts each of an array's first axes; None if the spec is not known."""
    entries = known_items(spec.slots["<entries>"]) if isinstance(spec, Instance) and spec.cls is SPEC else None
    if entries is None:
        return None
    if array.has_rank and len(entries) > array.ndim:
        op.operands = [array]
        message = (
            f"a PartitionSpec of {len(entries)} {'entry' if len(entries) == 1 else 'entries'} is too long for `{path}`"
        )
        op.fail("rank-mismatch", f"{message}, which has shape {array}")
    names = (transforms.constants(entry, str) for entry in entries)
    return tuple(Dim(None) if each is None else product(sizes.get(name, Dim(None)) for name in each) for each in names)


def shard_shape(op: Op, path: str, array: Array, counts: Shape) -> Shape:
    """The shape of one of the equal parts of an array."""
    op.operands = [array]
    for axis, (size, count) in enumerate(zip(array.shape, counts, strict=False)):
        message = f"axis {axis} of `{path}` {array} does not split evenly over {count} devices"
        op.require(size % count, "eq", 0, transforms.RULE, message)
    parts = (
        size if count.size == 1 else op.m.simplify(size // count)
        for size, count in zip(array.shape, counts, strict=False)
    )
    return (*parts, *array.shape[len(counts) :])


def with_specs(op: Op, change: Callable[[str, Value, Value], Value], specs: Value, tree: Value, path: str) -> Value:
    """Rebuild a pytree from `change(path, leaf, spec)`. `specs` is a prefix of it."""

    def under(path: str, spec: Value, subtree: Value) -> Value:
        return pytrees.map_leaves(op, lambda at, leaf: change(at, leaf, spec), subtree, path=path)

    if isinstance(tree, tuple) and isinstance(specs, List):
        specs = known_items(specs) or specs
    try:
        return pytrees.map_leaves(op, under, specs, tree, path=path, stop=lambda spec: spec is None)
    except pytrees.Mismatch:
        return under(path, Unknown(untracked("a sharding")), tree)


def check_shardings(op: Op, tree: Value, shardings: Value, path: str, *, evenly: bool = True) -> None:
    """Require that the arrays in a pytree can be laid out as some shardings or specs say."""

    def check(path: str, leaf: Value, sharding: Value) -> Value:
        slots = sharding.slots if isinstance(sharding, Instance) and sharding.cls is _SHARDING else {"spec": sharding}
        if isinstance(leaf, Array) and leaf.has_rank:
            counts = shard_counts(op, path, leaf, slots["spec"], sizes_of(slots.get("mesh")))
            if counts and evenly:
                shard_shape(op, path, leaf, counts)
        return leaf

    if shardings is not None:
        with_specs(op, check, shardings, tree, path)
