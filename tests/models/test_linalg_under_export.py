"""What linear algebra and transforms need of a symbolic size, compared with `jax.export`."""

import pytest

from shapelint.project.run import Job, analyse_files

PROGRAM = """
import jax, jax.numpy as jnp
from jax import export

shape = export.symbolic_shape("n, 4", constraints={constraints})
export.export(jax.jit(lambda x: {call}))(jax.ShapeDtypeStruct(shape, jnp.float32))
"""
CALLS = [
    "jnp.fft.fft(x)",
    "jnp.fft.fft(x, axis=0)",
    "jnp.fft.rfft(x, n=8, axis=0)",
    "jax.scipy.fft.dct(x, axis=0)",
    "jnp.linalg.svd(x, full_matrices=False)",
    "jnp.linalg.qr(x)",
    "jnp.linalg.pinv(x)",
    "jnp.linalg.diagonal(x)",
    "jnp.linalg.lstsq(x, x)",
    "jax.scipy.linalg.lu(x)",
]


def exports(source):
    try:
        exec(source, {})
    except Exception:
        return False
    return True


@pytest.mark.parametrize("constraints", [(), ("n >= 5",)])
@pytest.mark.parametrize("call", CALLS)
def test_a_call_is_unmaskable_when_jax_cannot_export_it(call, constraints):
    source = PROGRAM.format(call=call, constraints=constraints)
    (result,) = analyse_files([Job("/main.py", (), (), (), source)], cache_dir=None, workers=1)
    assert [finding.rule for finding in result.findings] == ([] if exports(source) else ["unmaskable-call"])
