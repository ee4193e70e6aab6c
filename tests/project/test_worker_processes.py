import json
import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

from shapelint.project import run

# Runs the files of a folder in two workers. Words in a file make its parse or its analysis go wrong.
DRIVER = """
import json, multiprocessing, os, pathlib, sys, time
import shapelint.interpreter.analyse as interpreter, shapelint.syntax.parse as parser
from shapelint.project.jobs import Job
from shapelint.project.run import analyse_files

def parse(text, real=parser.parse, **options):
    if "crash_the_parser" in text:
        os._exit(9)
    return real(text, **options)

def analyse(unit, *rest, real=interpreter.analyse):
    names = unit.tree.names.bound
    if "kill_the_worker" in names:
        os._exit(9)
    if "raise_an_error" in names:
        raise KeyError("a bug")
    if "hang" in names:
        os.write(1, b"hanging\\n")
        time.sleep(60)
    return real(unit, *rest)

parser.parse, interpreter.analyse = parse, analyse
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[2])
    jobs = [Job(str(path)) for path in sorted(pathlib.Path(sys.argv[1]).iterdir())]
    try:
        results = analyse_files(jobs, cache_dir=None, workers=2)
    except KeyboardInterrupt:
        sys.exit(130)
    print(json.dumps({pathlib.Path(r.path).stem: r.skipped or len(r.findings) for r in results}))
"""
FAULT = "import numpy as np\nx = np.ones(3) + np.ones(4)\n"
HEALTHY = {f"m{number}": FAULT for number in range(12)}
METHODS = sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))


def start(tmp_path, method, files):
    (tmp_path / "driver.py").write_text(DRIVER)
    (tmp_path / "code").mkdir()
    for name, text in files.items():
        (tmp_path / "code" / f"{name}.py").write_text(text)
    command = [sys.executable, tmp_path / "driver.py", tmp_path / "code", method]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


@pytest.mark.parametrize("method", METHODS)
def test_a_crash_costs_only_its_file(tmp_path, method):
    files = {
        "importer": "import unparsable\ny = unparsable.crash\n" + FAULT,
        "unparsable": "crash_the_parser = 1",
        "fatal": "kill_the_worker = 1",
        "buggy": "raise_an_error = 1",
    }
    output, errors = start(tmp_path, method, files | HEALTHY).communicate(timeout=60)
    assert errors == ""
    assert json.loads(output) == dict.fromkeys([*HEALTHY, "importer"], 1) | {
        "unparsable": "it crashed the parser",
        "fatal": "the process that analysed it died (exit code 9)",
        "buggy": "internal error: KeyError('a bug')",
    }


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("ending", ["interrupted", "killed"])
def test_no_worker_outlives_the_run(tmp_path, ending):
    process = start(tmp_path, "fork", dict.fromkeys(HEALTHY, "hang = 1"))
    assert process.stdout.readline() == "hanging\n"
    if ending == "interrupted":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    _, errors = process.communicate(timeout=20)  # the pipes stay open for as long as any worker lives
    assert (errors, process.returncode) == ("", 130 if ending == "interrupted" else -signal.SIGKILL)


@pytest.mark.parametrize(
    ("files", "cores", "asked", "started"),
    [(5, 64, None, 0), (1000, 2, None, 2), (1000, 64, None, 4), (5000, 64, None, 20), (1000, 64, 32, 32)],
)
def test_workers_grow_with_the_work_and_not_with_the_cores(files, cores, asked, started, monkeypatch):
    monkeypatch.setattr(run, "_cores", lambda: cores)
    assert run._pool_size(files, asked) == started
