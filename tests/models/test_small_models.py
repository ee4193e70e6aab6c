"""Constants, settings, and the functions of the standard library that only pass on a number or an array."""

import pytest
from library_programs import agree
from real_programs import programs
from shapelint.rules.libraries.scipy.constants import NAMES

IMPORTS = "import cmath, contextlib, math"
COVERS = ["jax.config.update", "jax.default_prng_impl"]


@pytest.mark.parametrize("name", ["pi", *NAMES.split()])
def test_a_physical_constant_is_one_number(name, tmp_path):
    pytest.importorskip("scipy")
    agree("from scipy import constants", f"out = np.array([constants.{name}, 1.0]) * z(3, 1)", "", tmp_path)


@pytest.mark.parametrize("call", ["exp(1j)", "sqrt(-1)", "log(-1)", "log(8, 2)", "sin(1j)", "cos(1j)", "rect(1, 2)"])
def test_a_complex_function_gives_one_number(call, tmp_path):
    agree(IMPORTS, f"out = np.array([cmath.{call}, 1.0]) * z(3, 1)", "", tmp_path)


@programs(r"""
out = z(int(cmath.pi))
z(2, 3) * cmath.exp(1j) + z(2) => broadcast-mismatch

out = z(math.comb(5, 2), math.perm(4, 2), math.factorial(3))
out = z(math.comb(2, 5))
out = z(math.comb(len(z(4)), 2))
some = z(math.comb(40, 1), 2)
z(math.comb(5, 2)) + z(math.perm(5, 2)) => broadcast-mismatch

with contextlib.nullcontext(z(2, 3)) as x: out = x.T
with contextlib.nullcontext(enter_result=z(2, 3)) as x: out = x[0]
with contextlib.nullcontext() as x: out = z(2) if x is None else z(3)
with contextlib.nullcontext(): z(2) + z(3) => broadcast-mismatch
""")
def test_program(code, rule, tmp_path):
    agree(IMPORTS, code, rule, tmp_path)


@programs(r"""
with jax.default_prng_impl("rbg"): out = np.asarray(jax.random.PRNGKey(0))
with jax.default_prng_impl("rbg"): pass\nout = np.asarray(jax.random.PRNGKey(0))
use("unsafe_rbg")\nout = np.asarray(jax.random.PRNGKey(0))\nuse("threefry2x32")
""")
def test_the_configuration_decides_the_size_of_a_key(code, rule, tmp_path):
    agree("import jax\ndef use(impl): jax.config.update('jax_default_prng_impl', impl)", code, rule, tmp_path)
