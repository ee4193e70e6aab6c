import json
import os
import re
from pathlib import Path

import jsonschema
import pytest
from msgspec.structs import replace

from shapelint.report.finding import Finding, Location, Related, ShapeRow
from shapelint.report.formats import concise, github, json_report, listing, sarif, styled, text
from shapelint.report.merging import merge
from shapelint.report.report import Report

MODEL = ["def centre(x):", "    mean = x.mean(axis=1)", "    return x - mean", "", "centre(data)"]


class Lines:
    def __init__(self, lines):
        self._lines = lines

    def lines(self, path, cell):
        return self._lines


@pytest.fixture(autouse=True)
def in_a_repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)


def at(line, column, end_column, path="model.py", end_line=None):
    return Location(os.path.abspath(path), line, column, end_line or line, end_column)


def fault(location=None, **fields):
    return Finding(location or at(3, 12, 20), "broadcast-mismatch", "error", **{"message": "no", **fields})


def full_finding():
    return fault(
        message="cannot broadcast (batch, d) with (batch,)",
        label="the last axes are d and batch",
        help="pass keepdims=True to get (batch, 1)",
        counterexample={"batch": 2, "d": 3},
        notes=(Related(at(2, 12, 26), "(batch,): axis 1 is dropped here"),),
        calls=(at(5, 1, 13),),
    )


def report_of(*findings, lines=MODEL, **fields):
    files = sorted({finding.location.path for finding in findings}) or [os.path.abspath("model.py")]
    return Report(Lines(lines), files, list(findings), operations=3, operations_checked=2, **fields)


def as_text(report, width=80):
    return styled.as_plain(text.render(report, width))


def sarif_run(report):
    return json.loads(sarif.render(report))["runs"][0]


def test_text_shows_origins_calls_counterexample_and_help():
    assert as_text(report_of(full_finding())).splitlines() == [
        "error[broadcast-mismatch]: cannot broadcast (batch, d) with (batch,)",
        "  --> model.py:3:12",
        "   |",
        " 2 |     mean = x.mean(axis=1)",
        "   |            -------------- (batch,): axis 1 is dropped here",
        " 3 |     return x - mean",
        "   |            ^^^^^^^^ the last axes are d and batch",
        "   :",
        " 5 | centre(data)",
        "   | ------------ called from here",
        "   = fails for batch=2, d=3",
        "   = help: pass keepdims=True to get (batch, 1)",
        "",
        "Found 1 error. Checked 2 of 3 array operations in 1 file.",
    ]


@pytest.mark.parametrize(("before", "columns"), [("\ty = ", 8), ("数据 = ", 7), ("e\u0301 = ", 4)])
def test_the_underline_allows_for_tabs_and_wide_letters(before, columns):
    finding = fault(at(1, len(before) + 1, len(before) + 6))
    assert f"   | {' ' * columns}^^^^^\n" in as_text(report_of(finding, lines=[f"{before}a + b"]))


@pytest.mark.parametrize("width", [40, 80, 120])
def test_long_lines_and_messages_fit_the_width(width):
    line = "x = [" + "0, " * 500 + "a + b" + ", 0" * 500 + "]"
    words = "a shape of (n, 3) " * 12
    finding = fault(at(1, 1506, 1511), message=words, label=words, help=words, notes=(Related(at(1, 1, 2), "here"),))
    rows = as_text(report_of(finding, lines=[line]), width).splitlines()[:-1]
    assert max(map(len, rows)) <= width
    [marked] = [index for index, row in enumerate(rows) if "^" in row]
    assert rows[marked - 1].index("a + b") == rows[marked].index("^^^^^")
    assert not any(row.endswith("(n,") for row in rows)


def test_a_long_span_shows_its_start_and_its_end():
    lines = ["f(", *["    1,"] * 20, ")"]
    shown = re.findall(r"^ *(\d+) \|", as_text(report_of(fault(at(1, 1, 2, end_line=22)), lines=lines)), re.MULTILINE)
    assert shown == ["1", "2", "22"]


def test_source_is_never_markup_or_a_terminal_command():
    report = report_of(fault(at(1, 1, 8), message="[/] [red]"), lines=["x[bold] + '[/]\x1b[2J'"])
    plain = as_text(report)
    assert "x[bold] + '[/]\ufffd[2J'" in plain
    assert re.sub(r"\x1b\[[\d;]*m", "", styled.as_coloured(text.render(report, 80))) == plain


def test_concise_is_one_line_a_finding():
    assert styled.as_plain(concise.render(report_of(full_finding()))).splitlines()[0] == (
        "model.py:3:12: error[broadcast-mismatch] cannot broadcast (batch, d) with (batch,) (fails for batch=2, d=3)"
    )


def test_json_lists_notes_before_calls_and_keeps_outside_paths_absolute():
    document = json.loads(json_report.render(report_of(full_finding(), fault(at(1, 1, 2, "../other.py")))))
    inside, outside = document["findings"]
    assert [(place["line"], place["column"]) for place in inside["related"]] == [(2, 12), (5, 1)]
    assert (inside["path"], inside["counterexample"]) == ("model.py", {"batch": 2, "d": 3})
    assert outside["path"] == os.path.abspath("../other.py")
    assert document["summary"] == {"files": 2, "files_skipped": 0, "operations": 3, "operations_checked": 2}


def test_github_commands_escape_the_users_text():
    finding = fault(at(3, 12, 20, "a,b:c%.py"), message="100%\n::error::forged", help="mend it")
    assert github.render(report_of(finding)).splitlines()[0] == (
        "::error title=shapelint (broadcast-mismatch),file=a%2Cb%3Ac%25.py,line=3,endLine=3,col=12,endColumn=20"
        "::a,b:c%25.py:3:12: broadcast-mismatch: 100%25 ::error::forged%0A  help: mend it"
    )
    assert "col=" not in github.render(report_of(fault(at(2, 5, 9, end_line=3))))


def test_sarif_fits_the_oasis_schema():
    if "SARIF_SCHEMA" not in os.environ:
        pytest.skip("set SARIF_SCHEMA to the path of sarif-schema-2.1.0.json")
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text())
    recursive = fault(at(1, 1, 2, "../outside é.py"), calls=(at(5, 1, 13),) * 2)
    for report in (report_of(), report_of(full_finding(), recursive, skipped={os.path.abspath("big.py"): "too large"})):
        jsonschema.validate(json.loads(sarif.render(report)), schema)


def test_sarif_has_what_code_scanning_needs():
    run = sarif_run(report_of(full_finding(), skipped={os.path.abspath("big.py"): "too large"}))
    [result] = run["results"]
    rules = run["tool"]["driver"]["rules"]
    assert run["columnKind"] == "unicodeCodePoints"
    assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
    assert all(rule["help"]["text"] and 0 < len(rule["fullDescription"]["text"]) <= 1024 for rule in rules)
    assert all(f"]({place['id']})" in result["message"]["text"] for place in result["relatedLocations"])
    steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [step["location"]["physicalLocation"]["region"]["startLine"] for step in steps] == [5, 3]
    [invocation] = run["invocations"]
    assert invocation["executionSuccessful"]
    assert [note["level"] for note in invocation["toolExecutionNotifications"]] == ["warning"]


def test_sarif_uris_start_at_the_repository_root(monkeypatch):
    os.mkdir("my pkg")
    monkeypatch.chdir("my pkg")
    [result] = sarif_run(report_of(fault(at(3, 12, 20, "é#1.py"))))["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20pkg/%C3%A9%231.py"


def test_sarif_messages_make_no_placeholder_or_link_of_source():
    [result] = sarif_run(report_of(fault(message="{n} in layers[0](1)")))["results"]
    assert result["message"]["text"] == r"{{n}} in layers\[0\](1)."


def test_sarif_fingerprints_survive_moved_lines_and_tell_repeats_apart():
    def fingerprints(lines):
        findings = [fault(at(number, 1, 6)) for number, line in enumerate(lines, 1) if line]
        return [
            r["partialFingerprints"]["shapelint/v1"] for r in sarif_run(report_of(*findings, lines=lines))["results"]
        ]

    assert fingerprints(["a + b", "a + b"]) == fingerprints(["", "c + d", "a + b", "", "a + b"])[1:]
    assert len(set(fingerprints(["a + b", "a + b"]))) == 2


def test_sarif_keeps_errors_when_there_are_too_many_results(monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 2)
    warning = replace(fault(), severity="warning")
    run = sarif_run(report_of(warning, warning, fault()))
    assert [result["level"] for result in run["results"]] == ["error", "warning"]
    assert "2 of 3" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_the_listing_puts_shapes_and_reasons_beside_the_code():
    lines = ["x = make(n)", "a, b = x[bold]", "y = load()"]
    rows = [
        ShapeRow(at(1, 1, 2), "x", [2, "n", None]),
        ShapeRow(at(2, 1, 2), "a", ["n"]),
        ShapeRow(at(2, 4, 5), "b", []),
        ShapeRow(at(3, 1, 2), "y", None, "no model"),
    ]
    for highlight in (False, True):
        assert styled.as_plain(listing.render(report_of(lines=lines, shapes=rows), 80, highlight)).splitlines() == [
            "model.py",
            " 1 | x = make(n)     # x: (2, n, ?)",
            " 2 | a, b = x[bold]  # a: (n,)",
            "   |                 # b: ()",
            " 3 | y = load()      # y: unknown (no model)",
            "",
            "Inferred the shapes of 3 of 4 arrays in 1 file.",
        ]


def test_the_listing_puts_a_shape_below_a_line_with_no_room():
    line = "    x = " + "a + " * 12 + "a"
    report = report_of(lines=[line], shapes=[ShapeRow(at(1, 5, 6), "x", [2, 3])])
    assert styled.as_plain(listing.render(report, 60, False)).splitlines()[1:3] == [
        f" 1 | {line}",
        "   |         # x: (2, 3)",
    ]


def test_repeats_keep_the_shortest_chain_in_any_order():
    short, long = fault(calls=(at(9, 1, 2, "b.py"),)), fault(calls=(at(1, 1, 2, "a.py"), at(9, 1, 2, "b.py")))
    checked = {os.path.abspath(name) for name in ("model.py", "a.py", "b.py")}
    assert merge([long, short], checked) == merge([short, long], checked) == [short]


def test_a_finding_moves_to_the_innermost_call_in_a_checked_file():
    outer, inner, unchecked = at(1, 1, 2, "a.py"), at(5, 1, 2, "a.py"), at(7, 1, 2, "b.py")
    [moved] = merge([fault(calls=(outer, inner, unchecked))], {outer.path})
    assert (moved.location, moved.calls) == (inner, (outer,))
    assert [note.location for note in moved.notes] == [fault().location, unchecked]
    assert merge([fault(calls=(unchecked,))], {outer.path}) == []
