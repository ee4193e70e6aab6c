"""How many findings a fault in a library call gives, and what they say."""

import pytest

from shapelint import check_source
from shapelint.project.run import Job, analyse_files

PRELUDE = "import jax, jax.numpy as jnp\n"


def messages(source):
    (result,) = analyse_files([Job("/calls.py", (), (), (), PRELUDE + source)], cache_dir=None, workers=1)
    return [finding.message for finding in result.findings]


@pytest.mark.parametrize("call", ["x[k : k + 2]", "x.at[:k].set(0)", "jax.lax.slice(x, (k,), (3,))"])
def test_a_traced_slice_bound_is_called_one(call):
    source = f"@jax.jit\ndef f(k):\n    x = jnp.ones(4)\n    return {call}\n"
    assert messages(source) == ["a slice bound needs a static value, but this one is traced"]


def test_a_product_names_its_inner_sizes_as_far_as_they_are_known():
    (message,) = messages("def f(x):\n    assert x.shape[-1] == 3\n    return x @ jnp.ones((4, 2))\n")
    assert message.endswith("the inner sizes are 3 and 4")


def test_a_range_from_a_float_zero_keeps_its_length():
    (message,) = messages("jnp.arange(0.0, 3) + jnp.ones(4)\n")
    assert message == "cannot broadcast (3,) with (4,)"


def test_a_transform_that_fails_leads_to_no_further_finding():
    (message,) = messages("y = jax.vmap(jnp.add)(jnp.ones(3), jnp.ones(4))\nz = y + jnp.ones(3) + jnp.ones(5)\n")
    assert message.startswith("vmap gets different sizes")


def test_an_error_shows_the_return_annotation_that_it_rests_on():
    source = PRELUDE + (
        "from jaxtyping import Array, Float\n"
        "def sample(model) -> Float[Array, 'steps state']:\n    return model.draw()\n"
        "def plot(model):\n    return jnp.vstack((sample(model)[None], jnp.ones((1, 3))))\n"
    )
    (finding,) = check_source(source)
    assert (3, "the shape rests on this") in [(note.location.line, note.message) for note in finding.notes]
