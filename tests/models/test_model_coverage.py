"""Every model must be tested against its library."""

import importlib
from pathlib import Path

from shapelint.rules import library
from shapelint.rules.modeling.registry import REGISTRY

from shapelint.interpreter.objects import Native

NOT_INSTALLABLE = ("kauldron.",)  # it needs TensorFlow


def test_every_model_is_compared_with_its_library():
    """A test module names what it compares in `CASES`, or if it does so by other means, in `COVERS`."""
    for package in library.PACKAGES:
        library.load(package)
    modules = [importlib.import_module(path.stem) for path in Path(__file__).parent.glob("test_*.py")]
    tested = {name for module in modules for case in getattr(module, "CASES", ()) for name in case.names}
    tested |= {name for module in modules for name in getattr(module, "COVERS", ())}
    models = {name for name, model in REGISTRY.items() if isinstance(model, Native)}
    assert sorted(name for name in models - tested if not name.startswith(NOT_INSTALLABLE)) == []
