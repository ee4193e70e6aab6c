import pytest

import shapelint

FAULT, CLEAN = "np.ones(3) + np.ones(4)", "np.ones(3) + np.ones(3)"
IGNORE = "# shapelint: ignore[broadcast-mismatch]"


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        (f"x = {FAULT}  {IGNORE}", []),
        (f"x = {FAULT}  {IGNORE} fails on purpose", []),
        (f"x = {FAULT}  # noqa: E501  {IGNORE}", []),
        (f"x = {FAULT}  # shapelint: ignore", []),
        (f"x = {FAULT}  # shapelint: ignore -- fails on purpose", []),
        (f"x = (  {IGNORE}\n    {FAULT}\n)", []),
        (f"x = (\n    {FAULT}\n)  {IGNORE}", []),
        (f"{IGNORE}\nx = {FAULT}", []),
        (f"# shapelint: ignore-file\nx = 1\ny = {FAULT}", []),
        (f"# shapelint: ignore-file\nx = {CLEAN}", []),
        (f"x = {FAULT}\n# shapelint: ignore-file[broadcast-mismatch]", []),
        (f"def f(a):\n    return a + np.ones(4)\nf(np.ones(3))  {IGNORE}", []),
        (f"def f(a):\n    return a + np.ones(4)\nf(np.ones(3))  {IGNORE}\nf(np.ones(5))", ["broadcast-mismatch"]),
        (f'x = {FAULT}, "{IGNORE}"', ["broadcast-mismatch"]),
        (f"x = {CLEAN}  {IGNORE}\ny = {FAULT}", ["unused-ignore", "broadcast-mismatch"]),
        (f"x = {CLEAN}  # shapelint: ignore", ["unused-ignore"]),
        (f"def f():\n    return {CLEAN}  {IGNORE}", ["unused-ignore"]),
        (f"x = {FAULT}  # shapelint: ignore[invalid-axis]", ["broadcast-mismatch", "unused-ignore"]),
        (f"x = {FAULT}  # shapelint: ignore[broadcast-mismatch, invalid-axis]", ["unused-ignore"]),
        (f"x = {CLEAN}  # shapelint: ignore[broadcast-mismatch, unused-ignore]", []),
        (f"x = {CLEAN}  # shapelint: ignore[stale-shape-doc]", []),
        (f"x = {FAULT}  # shapelint: ignore[broadcast]", ["broadcast-mismatch", "invalid-annotation"]),
        (f"x = {FAULT}  # shapelint: ignore invalid-axis", ["broadcast-mismatch", "invalid-annotation"]),
        (f"x = {FAULT}  # shapelint: ignore[broadcast-mismatch", ["broadcast-mismatch", "invalid-annotation"]),
        (f"x = {FAULT}  # shapelint: ignore[]", ["broadcast-mismatch", "invalid-annotation"]),
        (f"x = {FAULT}  # shapelint: ingore", ["broadcast-mismatch", "invalid-annotation"]),
    ],
)
def test_what_a_comment_suppresses(project, source, rules):
    assert [finding.rule for finding in shapelint.check_source(f"import numpy as np\n{source}\n")] == rules


@pytest.mark.parametrize("comment", [IGNORE, "# shapelint: ignore"])
def test_a_comment_is_not_unused_when_its_rule_is_off(project, comment):
    assert shapelint.check_source(f"x = 1  {comment}\n", ignore=["broadcast-mismatch"]) == []


def test_a_comment_covers_its_own_cell_only(project):
    project.notebook("n.ipynb", "import numpy as np", f"x = {FAULT}  {IGNORE}", f"y = {FAULT}")
    assert [finding["cell"] for finding in project.report()["findings"]] == [3]


def test_a_suppressed_call_does_not_hide_another_files_call(project):
    project.write("helper.py", project.HELPER)
    project.write("a.py", f"{project.CALLER.rstrip()}  {IGNORE}\n")
    project.write("b.py", project.CALLER)
    [finding] = project.report()["findings"]
    assert finding["related"][-1]["path"] == "b.py"


@pytest.mark.parametrize("paths", [[], ["helper.py"], ["main.py"]])
def test_a_comment_in_a_helper_serves_its_callers_whichever_files_are_checked(project, paths):
    project.write("helper.py", f"{project.HELPER.rstrip()}  {IGNORE}\n")
    project.write("main.py", project.CALLER)
    assert project.found(*paths) == []


def test_an_unchecked_caller_may_come_through_a_checked_file(project):
    project.write("helper.py", f"{project.HELPER.rstrip()}  {IGNORE}\n")
    project.write("facade.py", "from helper import add\n")
    project.write("main.py", project.CALLER.replace("helper", "facade"))
    assert project.found("helper.py", "facade.py") == []


def test_a_comment_is_unused_when_no_unchecked_file_imports_its_module(project):
    project.write("helper.py", f"{project.HELPER.rstrip()}  {IGNORE}\n")
    project.write("other.py", project.CLEAN)
    assert project.found("helper.py") == [("helper.py", 2, "unused-ignore")]
