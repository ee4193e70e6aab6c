import pytest

from shapelint.interpreter.contract import Unit
from shapelint.project.disk import PROBE, Disk
from shapelint.project.imports import ProjectImporter
from shapelint.project.jobs import Job
from shapelint.syntax.parse import parse


@pytest.fixture
def project(tmp_path):
    """Makes empty files, and gives the importer and the unit of the first."""

    def make(files, text=""):
        paths = [tmp_path / name for name in files.split()]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        entry, disk = Unit(str(paths[0]), parse(text)), Disk()
        src = [str(tmp_path), str(tmp_path / "src")]

        def load(path):
            return entry if path == entry.path else Unit(path, parse(""))

        return ProjectImporter(
            entry, Job(entry.path, tuple(src)), lambda stem: disk[PROBE + stem], load, disk.excerpt
        ), entry

    return make


@pytest.mark.parametrize(
    ("files", "imports", "expected"),
    [
        ("a/run.py a/utils.py utils.py", "utils", "a/utils.py"),
        ("a/run.py b/utils.py", "utils", None),
        ("a/b/run.py a/utils.py", "utils", None),
        ("a/run.py utils.py", "utils", "utils.py"),
        ("run.py Utils.py", "utils", None),
        ("run.py m.py m/__init__.py", "m", "m/__init__.py"),
        ("run.py m.py m/x.py", "m", "m.py"),
        ("tests/t.py src/p/__init__.py src/p/m.py p/data.py", "p.m", "src/p/m.py"),
        ("run.py ns/a.py src/ns/b.py", "ns.b", "src/ns/b.py"),
        ("p/m.py p/__init__.py p/utils.py", "utils", None),
        ("p/m.py p/__init__.py p/utils.py utils.py", "utils", "utils.py"),
        ("p/m.py p/__init__.py p/utils.py", ".utils", "p/utils.py"),
        ("p/q/m.py p/__init__.py p/q/__init__.py", "..", "p/__init__.py"),
        ("ns/q/m.py ns/x.py", "..x", "ns/x.py"),
        ("deep/er/p/m.py deep/er/p/__init__.py p/__init__.py", "p", "deep/er/p/__init__.py"),
        ("deep/p/m.py deep/p/__init__.py deep/utils.py", "utils", "deep/utils.py"),
        ("deep/p/m.py deep/p/__init__.py deep/utils.py utils.py", "utils", None),
        ("p/gap/numpy/m.py p/gap/numpy/__init__.py p/__init__.py", "numpy", None),
        ("a/numpy.py", "numpy", None),
        ("a/run.py types.py", "types", None),
        ("run.py math.py", "math", None),
        ("run.py statistics.py", "statistics", "statistics.py"),
        ("run.py ns/m.py ns/utils.py", "ns.m utils", None),
        ("app/run.py app/ns/m.py app/config.py", "ns.m config", "app/config.py"),
        ("tests/t.py tests/utils.py src/m.py", "m utils", None),
        ("a.py b.py", "b a", "a.py"),
    ],
)
def test_an_import_finds_the_file_that_python_would(project, tmp_path, files, imports, expected):
    importer, unit = project(files)
    for module in imports.split():
        assert unit is not None
        name = module.lstrip(".")
        unit = importer.resolve(unit, name, len(module) - len(name))
    assert (unit and unit.path) == (expected and str(tmp_path / expected))


def test_a_file_with_relative_imports_is_no_script(project):
    importer, entry = project("ns/m.py ns/utils.py", "from . import other")
    assert importer.resolve(entry, "utils", 0) is None


def test_a_file_is_one_unit_however_it_is_reached(project):
    importer, entry = project("src/p/m.py src/p/__init__.py src/p/n.py")
    package = importer.resolve(entry, "", 1)
    assert importer.resolve(entry, "p.m", 0) is entry
    assert importer.submodule(package, "n") is importer.resolve(entry, "p.n", 0)
