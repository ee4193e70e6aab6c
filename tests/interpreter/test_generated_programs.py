"""Generated programs, run for real on every input, against what the interpreter says of them without the inputs."""

import itertools
import random
import re

import numpy as np
import pytest

from shapelint.project.run import Job, analyse_files

ARRAYS = [
    "np.zeros((N, N))",
    "np.zeros(N)",
    "A.T",
    "A[None]",
    "A.ravel()",
    "A.sum(axis=0, keepdims=True)",
    "np.concatenate([A, A])",
    "np.zeros(sizes)",
    "np.zeros(len(sizes))",
    "np.zeros(len(other))",
    "np.zeros(table['k'])",
    "np.zeros(box.n)",
    "np.zeros(len(A))",
    "np.array([1.0 for _ in range(N)])",
    "np.array([1.0 for s in sizes if s > 1])",
    "(A if F else A)",
    "grow(A, F)",
    "A + A",
]
STATEMENTS = [
    *["A = X"] * 8,
    "n = N",
    "n += 1",
    "sizes.append(N)",
    "sizes = [N]",
    "sizes[0] = N",
    "other = sizes",
    "other = list(sizes)",
    "other.append(2)",
    "other = sizes if F else other",
    "table['k'] = N",
    "box.n = N",
    "box = Box(N)",
    "box.bump(F)",
    "push(sizes, F)",
    "hidden(sizes)",
]
HEADERS = ["if F:", "if not F:", "if n > 2:", "if A.ndim == 1:", "for _ in range(2):", "for _ in range(count):"]
HEADERS += ["for _ in range(count):", "while n < 3:", "try:"]
WORDS = {"A": ["a", "b"], "N": ["1", "2", "3", "n"], "F": ["p", "q"]}
PRELUDE = """\
import numpy as np
class Box:
    def __init__(self, n):
        self.n = n
    def bump(self, flag):
        if flag:
            return
        self.n += 1
def grow(x, flag):
    if flag:
        return x[None]
    return x
def push(items, flag):
    if flag:
        return
    items.append(2)
def f(p, q, count, hidden):
    a, b, n, sizes, other, table, box = np.zeros(2), np.zeros((2, 3)), 2, [2], [3], {'k': 2}, Box(2)
"""
INPUTS = list(itertools.product([False, True], [False, True], [0, 1, 3]))


def fill(text, rng):
    return re.sub(r"\b[ANF]\b", lambda word: rng.choice(WORDS[word[0]]), text.replace("X", rng.choice(ARRAYS)))


def block(rng, depth, in_loop):
    lines = []
    for _ in range(rng.randint(1, 3) + 3 * (depth == 0)):
        if depth > 1 or rng.random() < 0.6:
            lines.append(fill(rng.choice(STATEMENTS), rng))
            continue
        header = fill(rng.choice(HEADERS), rng)
        is_loop = header.startswith(("for", "while"))
        body = block(rng, depth + 1, in_loop or is_loop)
        if header.startswith("while"):
            body = ["n += 1", *(re.sub(r"(?<!\.)\bn = \w+", "pass", line) for line in body)]
        elif header == "try:":
            body.insert(0, "hidden([1])")
        elif header.startswith("if") and rng.random() < 0.4:
            body.append(rng.choice(["break", "continue", "return"] if in_loop else ["return"]))
        lines += [header, *(f"    {line}" for line in body)]
        if header == "try:" or rng.random() < 0.3:
            lines += ["except OSError:" if header == "try:" else "else:"]
            lines += [f"    {line}" for line in block(rng, depth + 1, in_loop)]
    return lines


def observe(source):
    """Each line's real shapes over all inputs, and whether any input makes the program fail."""
    shapes, failed = {}, False
    lines = [
        f"{line}; seen({number}, {line.strip()[0]})" if re.match(r"\s+[ab] = ", line) else line
        for number, line in enumerate(source.splitlines(), 1)
    ]

    def small_zeros(shape):
        if np.prod(shape, dtype=float) > 1e4:
            raise MemoryError
        return np.zeros(shape)

    scope = {"seen": lambda number, array: shapes.setdefault(number, set()).add(array.shape)}
    exec("\n".join(lines).replace("np.zeros", "small_zeros"), scope := scope | {"small_zeros": small_zeros})
    for p, q, count in INPUTS:

        def hidden(items, fails=p):
            items.append(1)
            if fails and len(items) == 2:
                raise OSError

        try:
            scope["f"](p, q, count, hidden)
        except (ValueError, IndexError, OSError, MemoryError) as error:
            failed |= not isinstance(error, OSError)
    return shapes, failed


@pytest.mark.parametrize("seed", range(8))
def test_no_wrong_shape_and_no_false_alarm(seed):
    rng = random.Random(seed)
    compared = 0
    for _ in range(40):
        source = PRELUDE + "".join(f"    {line}\n" for line in [*block(rng, 0, False), fill("a = X", rng), "b = b"])
        job = Job("/generated.py", (), (), (), source)
        (result,) = analyse_files([job], cache_dir=None, workers=1, shapes=True)
        assert result.skipped is None, source
        real, failed = observe(source)
        reached = [f for f in result.findings if f.severity == "error" and f.location.line in real]
        assert failed or not reached, source
        for row in result.shapes:
            if row.shape is None or "..." in row.shape:
                continue
            for shape in real.get(row.location.line, ()):
                compared += 1
                sizes = zip(row.shape, shape, strict=False)
                fits = len(shape) == len(row.shape) and all(not isinstance(a, int) or a == b for a, b in sizes)
                assert fits, f"line {row.location.line} is {shape}, not {row.shape}:\n{source}"
    assert compared > 100
