"""`LightningModule`, `LightningDataModule`, and a `Trainer` that runs each step on the batches of its loader."""

from __future__ import annotations

from ...modeling import (
    UNBOUND,
    Class,
    Dim,
    Function,
    Instance,
    Invocation,
    Unknown,
    Unsure,
    Value,
    attributes,
    call_method,
    calls,
    constant,
    loops,
    model,
    untracked,
    within,
)
from ...modeling.networks import declare
from ..torch.data import LOADER
from ..torch.modules import MODULE, set_mode

_MODULE = declare(MODULE, "lightning.LightningModule")
_DATA, _TRAINER = Class("lightning.LightningDataModule"), Class("lightning.Trainer", frozen=True)
constant(_DATA, _DATA.name)
constant(_TRAINER, _TRAINER.name)
_EITHER = f"{_MODULE.name} {_DATA.name}"

# For each method of the trainer: its steps, each with the stem of its loader's names.
_STAGES = {
    "fit": (("training_step", "train"), ("validation_step", "val")),
    "validate": (("validation_step", "val"),),
    "test": (("test_step", "test"),),
    "predict": (("predict_step", "predict"),),
}
_BATCH_HOOKS = ("on_before_batch_transfer", "transfer_batch_to_device", "on_after_batch_transfer")


@model(
    within(_MODULE.name, "log log_dict print freeze unfreeze manual_backward toggle_optimizer untoggle_optimizer"),
    f"{_DATA.name}.__init__",
    f"{_TRAINER.name}.__init__",
    takes_spread=True,
)
def keeps_shapes(*_: Value, **__: Value) -> None:
    return None


@model(within(_EITHER, "save_hyperparameters"))
def save_hyperparameters(call: Invocation, owner: Instance, /, *chosen: Value, **_: Value) -> None:
    """It reads the parameters of the constructor that calls it, or those of them that it is given the names of."""
    frame = call.m.path.frame
    if frame.function and all(isinstance(name, str) for name in chosen):
        names = [each.name for each in frame.function.node.parameters[1:] if each.kind not in ("*", "**")]
        saved = {name: frame.scope.slots[name] for name in names if name in frame.scope.slots}
        call.m.heap.write(owner, "hparams", calls.call_model(call.m, "types.SimpleNamespace", (), call.node, saved))


def _hook(call: Invocation, owner: Value, name: str, *args: Value) -> Value:
    """Call a method if the project defines it."""
    return call_method(call, owner, name, *args) if _defines(call, owner, name) else None


def _defines(call: Invocation, owner: Value, name: str) -> bool:
    return isinstance(owner, Instance) and attributes.find(call.m, owner.cls.mro, name) is not UNBOUND


def _run_steps(call: Invocation, module: Instance, step: str, loader: Value) -> None:
    method = attributes.find(call.m, module.cls.mro, step)
    if isinstance(method, Function) and isinstance(loader, Instance) and LOADER in loader.cls.mro:
        index = (Dim(None),) if len(method.node.parameters) > 2 else ()
        set_mode(Invocation(call.m, call.node, "train", (), {}), module, step == "training_step")
        loops.for_each(call.m, loader, lambda batch: _hook(call, module, step, batch, *index), call.node, lambda: None)


@model(within(_TRAINER.name, " ".join(_STAGES)))
def run(call: Invocation, trainer: Instance, model: Value, *loaders: Value, **options: Value) -> Value:
    stage = call.name.rpartition(".")[2]
    data = options.get("datamodule")
    if loaders and isinstance(loaders[0], Instance) and _DATA in loaders[0].cls.mro:
        data, loaders = loaders[0], ()
    if not isinstance(model, Instance):
        raise Unsure
    for owner in (data, model):
        _hook(call, owner, "prepare_data")
        _hook(call, owner, "setup", stage)
    _hook(call, model, "configure_model")
    if not any(_defines(call, owner, hook) for owner in (data, model) for hook in _BATCH_HOOKS):
        for position, (step, stem) in enumerate(_STAGES[stage]):
            given = options.get(f"{stem}_dataloaders", options.get("dataloaders"))
            loader = loaders[position] if position < len(loaders) else given
            _run_steps(call, model, step, loader or _hook(call, data or model, f"{stem}_dataloader"))
    call.m.heap.write(model.state, "symbolic", True)  # its callbacks and other hooks are not followed
    return Unknown(untracked("what a trainer returns"))
