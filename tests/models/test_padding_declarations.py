"""How padding is declared: by the settings, and beside the models."""

import subprocess
import sys

from shapelint.rules import library
from shapelint.rules.modeling.registry import REGISTRY
from shapelint.rules.padding.tracker import effect_named

import shapelint

PROGRAM = """from jaxtyping import Array, Bool, Float

def pooled(x: Float[Array, "seq d"], mask: Bool[Array, "seq"]):
    return x.mean(axis=0)

def by_feature(x: Float[Array, "time d"]):
    return x.mean(axis=0)

# shapelint: padded seq fill=0
def total(x: Float[Array, "seq d"]):
    return x.sum(axis=0)

# shapelint: padded seq
def standardized(x: Float[Array, "seq"]):
    centred = x - x.mean()
    return centred / centred.std()
"""


def check(tmp_path, settings):
    (tmp_path / "pyproject.toml").write_text(f"[tool.shapelint]\n{settings}\n")
    (tmp_path / "model.py").write_text(PROGRAM)
    return shapelint.check([str(tmp_path / "model.py")])


def test_the_settings_declare_an_axis_for_every_function_and_a_comment_refines_it(tmp_path):
    assert [finding.location.line for finding in check(tmp_path, 'padded-dims = ["seq"]')] == [4, 15]


def test_a_leak_that_follows_from_another_is_a_note_on_it(tmp_path):
    (finding,) = check(tmp_path, "")
    assert finding.location.line == 15
    assert "where=mask" in finding.help
    assert [note.location.line for note in finding.notes] == [16]


def test_every_effect_that_a_model_names_exists():
    for package in library.PACKAGES:
        library.load(package)
    names = {getattr(getattr(value, "run", None), "padding", None) for value in REGISTRY.values()} - {None}
    assert len(names) > 40
    assert all(callable(effect_named(name)) for name in names)


def test_code_that_declares_no_padding_does_not_import_its_rules(tmp_path):
    script = (
        "import sys, shapelint\n"
        "shapelint.check_source('import jax\\njax.vmap(jax.numpy.sum)(jax.numpy.ones((2, 3)))', isolated=True)\n"
        "assert 'shapelint.rules.jax.batching' in sys.modules and 'shapelint.rules.padding' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)
