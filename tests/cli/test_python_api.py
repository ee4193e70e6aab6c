import subprocess
import sys

import pytest

import shapelint


def test_check_takes_one_path_or_many_and_leaves_no_trace(project, capsys):
    path = project.write("m.py", project.FAULT)
    [finding] = shapelint.check(path)
    assert (finding.location.path, finding.location.line, finding.rule) == (str(path), 2, "broadcast-mismatch")
    assert shapelint.check("m.py") == shapelint.check([".", path]) == [finding]
    assert shapelint.check([]) == []
    assert capsys.readouterr() == ("", "")
    assert sorted(entry.name for entry in project.root.iterdir()) == [".git", "m.py"]


def test_check_reads_the_configuration_and_check_source_does_not(project):
    project.write("shapelint.toml", 'ignore = ["broadcast-mismatch"]')
    project.write("m.py", project.FAULT)
    assert shapelint.check(".") == shapelint.check_source(project.FAULT, isolated=False) == []
    assert len(shapelint.check(".", isolated=True)) == len(shapelint.check_source(project.FAULT)) == 1


def test_bad_arguments_raise(project):
    with pytest.raises(shapelint.ShapelintError, match="no such file"):
        shapelint.check("missing.py")
    with pytest.raises(shapelint.ShapelintError, match="did you mean `invalid-axis`"):
        shapelint.check_source("", select=["invalid-axes"])


def test_importing_the_package_loads_none_of_the_engine():
    code = "import shapelint, sys; print(*sorted(m for m in sys.modules if m.startswith(('shapelint', 'msgspec'))))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["shapelint", "shapelint.errors"]
