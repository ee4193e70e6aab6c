"""Suggested edits. Those that are offered are applied with Git and run under NumPy."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import shapelint

PRELUDE = "import numpy as np\nq, k, v = np.ones((8, 64)), np.ones((10, 64)), np.ones(8)\n"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def alternatives(code):
    """The code with each edit that is offered for its first finding."""
    lines = (PRELUDE + code).split("\n")
    edited = []
    for edit in shapelint.check_source(PRELUDE + code, suggest=True)[0].suggestions:
        place = edit.location
        head, tail = lines[place.line - 1][: place.column - 1], lines[place.end_line - 1][place.end_column - 1 :]
        edited.append("\n".join([*lines[2 : place.line - 1], head + edit.replacement + tail, *lines[place.end_line :]]))
    return edited


def apply_diff(project, *arguments):
    assert project.run(*arguments, "--diff", "-o", "../edits.patch").status == 1
    subprocess.run(["git", "init", "--quiet"], check=True)
    subprocess.run(["git", "apply", "--whitespace=nowarn", "../edits.patch"], check=True)


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("s = q @ k", "s = q @ k.T"),
        ("s = q @ (k + 1)", "s = q @ (k + 1).T"),
        ("s = q.T @ k.T", "s = q @ k.T"),
        ("s = 'é😀' and np.dot(q, k)", "s = 'é😀' and np.dot(q, k.T)"),
        ("s = np.ones((2, 3, 64)) @ np.stack([k, k])", "s = np.ones((2, 3, 64)) @ np.stack([k, k]).swapaxes(-1, -2)"),
        (
            "m = q.max(  axis = 1, )  # peak\ns = np.exp(q - m)",
            "m = q.max(  axis = 1, keepdims=True, )  # peak\ns = np.exp(q - m)",
        ),
        ("s = q * v", "s = q * v[:, None]"),
        ("s = np.concatenate([q, k], axis=1)", "s = np.concatenate([q, k], axis=0)"),
        ("s = np.hstack([q, k])", "s = np.vstack([q, k])"),
        ("s = (q  @\n     v)", "s = (v  @\n     q)"),
        ("s = q * k.T + np.ones(10)", "s = q @ k.T + np.ones(10)"),
        ("s = q + np.ones(q.shape[0])", "s = q + np.ones(q.shape[1])"),
        ("s = v[1:] - v[:]", "s = v[1:] - v[:-1]"),
        ("D = 64\ns = q @ np.ones((32, 5))", "D = 64\ns = q @ np.ones((D, 5))"),
        ("s = np.einsum('id,jd->ji', q, k) @ k", "s = np.einsum('id,jd->ij', q, k) @ k"),
        ("def f(x, w):\n    return x @ w.T + v\nf(q, k)", "def f(x, w):\n    return x @ w.T + v\nf(k, q)"),
    ],
)
def test_the_first_edit_mends_the_slip_and_all_of_them_run(slip, mended):
    offered = alternatives(slip)
    assert offered[0] == mended
    for code in offered:
        exec(PRELUDE + code, {})


def test_what_follows_chooses_between_edits():
    square = "a = np.ones((3, 5))\ns = a @ a\n"
    assert len(alternatives(square)) == 2
    assert alternatives(square + "s @ np.ones(5)") == [square.replace("a @", "a.T @") + "s @ np.ones(5)"]


def test_no_edit_is_offered_that_only_hides_the_fault():
    assert alternatives("s = q.sum(1) + k.sum(1)\nt = s @ np.ones((5, 7, 2))") == []
    # Swapping the arguments would remove the finding, but only by making the product unknown.
    offered = alternatives("def f(x, w):\n    return x @ k\ndef g(unknown):\n    f(q, unknown)")
    assert offered
    assert not any("f(unknown, q)" in code for code in offered)


def test_an_edit_must_suit_the_other_callers(project):
    project.write("model.py", "def dense(x, w):\n    return x @ w\n")
    call = "import numpy as np\nfrom model import dense\ndense(np.ones((2, 3)), np.ones(({})))\n"
    project.write("bad.py", call.format("4, 3"))

    def edited_files():
        return {edit["path"] for edit in project.report()["findings"][0]["suggestions"]}

    assert "model.py" in edited_files()
    project.write("good.py", call.format("3, 4"))
    assert edited_files() == {"bad.py"}


def test_the_help_shows_the_line_where_the_shape_went_wrong(project):
    project.write("m.py", PRELUDE + "m = q.mean(axis=1)\nc = 2 * m\nq - c\n")
    assert project.run().out.splitlines()[-5:-2] == [
        "   = help: pass keepdims=True to `mean` on line 3",
        " 3 | m = q.mean(axis=1, keepdims=True)",
        "   |                  +++++++++++++++",
    ]
    assert "help: pass keepdims=True to `mean` on line 3" in project.run("--format", "github").out
    assert "help" not in project.run("--no-suggestions").out


def test_a_call_with_real_sizes_is_shown_rather_than_a_dummy_batch(project):
    calls = "def init():\n    f(np.ones((1, 5)))\ndef step(n: int):\n    f(np.ones((n, 5)))\n"
    project.write("m.py", PRELUDE + "def f(x):\n    return x @ k\n" + calls)
    assert "(n, 5)" in project.report()["findings"][0]["message"]


def test_sarif_has_the_fixes(project):
    project.write("m.py", PRELUDE + "s = q @ k\n")
    document = json.loads(project.run("--format", "sarif").out)
    [change] = document["runs"][0]["results"][0]["fixes"][0]["artifactChanges"]
    region = {"startLine": 3, "startColumn": 10, "endLine": 3, "endColumn": 10}
    assert change["artifactLocation"] == {"uri": "m.py"}
    assert change["replacements"] == [{"deletedRegion": region, "insertedContent": {"text": ".T"}}]
    if schema := os.environ.get("SARIF_SCHEMA"):
        jsonschema.validate(document, json.loads(Path(schema).read_text()))


@needs_git
@pytest.mark.parametrize(
    ("name", "start", "newline", "encoding"),
    [
        ("m.py", "", "\n", "utf-8"),
        ("a b.py", "", "\r\n", "utf-8-sig"),
        ("sub/é.py", "# coding: latin-1\n", "\n", "latin-1"),
    ],
)
def test_git_applies_the_diff_and_nothing_else_changes(project, name, start, newline, encoding):
    def content(code):
        return (start + PRELUDE + code).replace("\n", newline).encode(encoding)

    path = project.write(name, content("\f\nt = (q @\n  v)\né = q @ k"))
    before = path.read_bytes()
    assert "answers 2 of 2 findings" in project.run("--diff", "-o", os.devnull).err
    assert path.read_bytes() == before
    apply_diff(project)
    assert path.read_bytes() == content("\f\nt = (v @\n  q)\né = q @ k.T")


@needs_git
def test_the_diff_edits_a_notebook_and_mends_a_shared_slip_once(project):
    path = project.notebook("n.ipynb", "# Title", PRELUDE + 'w = k if "é" else k', "%time a = q @ w", "b = (2 * q) @ w")
    apply_diff(project)
    assert ".T" in path.read_text()
    assert project.found() == []


def test_a_cached_run_has_the_suggestions_without_loading_the_parser(project):
    project.write("m.py", PRELUDE + "s = q @ k\n")
    project.write("other.py", project.CLEAN)
    project.run()
    project.write("other.py", project.CLEAN + "\n")
    expected = project.run().out
    probe = "import sys\nfrom shapelint import cli\ncli.run([])\nprint({'libcst', 'pygls'} & {*sys.modules}, end='')"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == expected + "set()"
    assert "k.T" in expected


def test_suggestions_outlast_an_edit_to_a_function_that_was_not_used(project, monkeypatch):
    project.write("sizes.py", "def width():\n    return 64\n")
    project.write("m.py", "import numpy as np, sizes\nk = np.ones((10, sizes.width()))\ns = k @ k\n")
    expected = project.run("m.py").out
    assert "k.T" in expected
    monkeypatch.setenv("SHAPELINT_TRACEBACK", "1")
    monkeypatch.setattr("shapelint.suggestions.search.Search", None)
    project.write("sizes.py", "def width():\n    return 64\ndef unused(): pass\n")
    assert project.run("m.py").out == expected


def test_a_test_that_is_inherited_from_a_file_outside_the_run_gets_its_suggestion(project):
    project.write("model.py", "def score(q, k):\n    return q @ k\n")
    project.write(
        "base.py",
        "import numpy as np, model\nclass Base:\n    def test_score(self):\n"
        "        model.score(np.ones((8, self.width)), np.ones((10, self.width)))\n",
    )
    project.write("test_model.py", "from base import Base\nclass TestModel(Base):\n    width = 64\n")
    assert "q @ k.T" in project.run("model.py", "test_model.py").out


def test_a_fault_that_a_test_shows_is_not_guessed_at_too(project):
    project.write("model.py", "def centre(x):\n    return x - x.mean(axis=1)\n")
    project.write("test_model.py", "import numpy as np, model\ndef test_centre():\n    model.centre(np.ones((2, 3)))\n")
    findings = json.loads(project.run("--format", "json").out)["findings"]
    assert [each["rule"] for each in findings] == ["broadcast-mismatch"]


def test_diff_is_a_format_of_its_own(project):
    project.write("m.py", project.CLEAN)
    assert project.run("--diff")[:2] == (0, "")
    assert project.run("--diff", "--format", "json").status == 2
