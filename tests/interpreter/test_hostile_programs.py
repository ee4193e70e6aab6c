"""Programs that would take for ever, or all memory, if they were followed to the letter."""

import pytest

from shapelint import check_source

FAULT = "\nnp.ones(3) + np.ones(4)\n"
PROGRAMS = {
    "long sum": "x = np.ones(3)\ny = " + " + ".join(["x"] * 2500),
    "many branches": "def f(k):\n    if k == 0: x = 0\n"
    + "".join(f"    elif k == {i}: x = np.ones({i})\n" for i in range(1, 1500)),
    "many early returns": "def f(k):\n" + "".join(f"    if k.shape[0] == {i}: return {i}\n" for i in range(1, 1500)),
    "large literal": f"x = np.array({[1] * 50_000})",
    "long range": "for i in range(10**9): x = np.ones(i)\ny = list(range(10**18))\nz = np.arange(10**30)",
    "powers": "a = 2**10**9\nb = 1 << 10**9\nc = 10.0**400\nimport math\nmath.factorial(10**9)",
    "repetition": "a = [0] * 10**10\nb = 'a' * 10**10\nc = (a, a) * 10**10\nnp.zeros(a)\nnp.array(c)",
    "squared size": "def f(x):\n    n = len(x)\n" + "    n = n * n + 1\n" * 200 + "    return np.ones(n)",
    "exponential calls": "def f0(x): return x + 1\n"
    + "".join(f"def f{i}(x): return f{i - 1}(x) + f{i - 1}(x)\n" for i in range(1, 60))
    + "f59(np.ones(2))",
    "doubling tuples": "t = (np.ones(2),)\n"
    + "t = (t, t)\n" * 100
    + "np.array(t)\nt == t\nimport jax, copy\njax.tree.map(abs, t)\ncopy.deepcopy(t)\nd = {t: 1}\n"
    + "for _ in unknown: t = (t, t)",
    "doubling lists": "t = [1]\n" + "t = [t, t]\n" * 100 + "np.array(t)\nu = t if unknown else [t, t]\nunknown(t)",
    "doubling text": "s = 'ab'\n" + "s = f'{s}{s}' + s.replace('a', s)\n" * 100,
    "doubling rank": "s = (1,)\n" + "s = (*s, *s)\n" * 100 + "np.ones(s)",
    "doubling arguments": "def f(*a): return a\na = (1,)\n" + "a = f(*a, *a)\n" * 100,
    "a list that holds itself": "a = []\na.append(a)\nnp.array(a)\na == a\nb = a if unknown else [a]\nunknown(a)",
    "nested loops": "def f(u):\n    x = np.ones(2)\n"
    + "".join(f"{'    ' * (i + 1)}for i{i} in u:\n{'    ' * (i + 2)}x = x[None]\n" for i in range(19)),
    "nested short loops": "".join(f"{' ' * i}for i{i} in range(30):\n" for i in range(19)) + " " * 19 + "x = 1",
    "endless loops": "def f():\n    while True: pass\ndef g():\n    while True: yield 1\nfor x in g(): break",
    "a chain of globals": "g0 = 1\n"
    + "".join(f"g{i} = g{i - 1} + 1\n" for i in range(1, 3000))
    + "def f(): return np.ones(g2999)",
    "classes that call themselves": "class A:\n    def __init__(self): self.a = A()\n"
    "    def __getattr__(self, name): return self.other\n    __call__ = property(lambda self: self)\nA().b\nA()()",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_analysis_ends_and_goes_on_to_the_next_fault(name):
    source = f"import numpy as np\n{PROGRAMS[name]}{FAULT}"
    assert [finding.location.line for finding in check_source(source)] == [source.count("\n")]
