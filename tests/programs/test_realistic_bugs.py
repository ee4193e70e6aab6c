"""The pairs of programs under fixtures/: each fault is caught, and each fix is clean."""

import re
from pathlib import Path

import pytest

from shapelint import check_source

FIXTURES = Path(__file__).parents[2] / "fixtures"
MISSED = {
    "meter_position_buffer",  # the slice broadcasts, and nothing shows that it is of the wrong axis
    "income_chain_discretised",  # both axes of the square come from one vector, as in a symmetric matrix
    "gmm_mean_update",  # only one of the two sizes has a name, so the matrix may be square by design
    "single_spectrum_scaling",  # the 1 comes from a caller, and may be a batch of one
    "seismic_station_gather",  # an `except` might skip any item of the list
    "sklearn_calibration_table",  # it needs a function of scikit-learn that has no model
}


@pytest.mark.parametrize("bug", sorted(FIXTURES.glob("*/*/*.bug.py")), ids=lambda path: path.name)
def test_the_fault_is_caught_and_the_fix_is_clean(bug):
    name, text = bug.name.removesuffix(".bug.py"), bug.read_text("utf-8")
    (line,) = (number for number, line in enumerate(text.splitlines(), 1) if "# expect:" in line)
    findings = check_source(re.sub(r" *# expect:.*", "", text))
    places = [place for f in findings for place in (f.location, *f.calls, *(note.location for note in f.notes))]
    assert any(place.line <= line <= place.end_line for place in places) == (name not in MISSED)
    assert check_source(bug.with_name(f"{name}.ok.py").read_text("utf-8")) == []
