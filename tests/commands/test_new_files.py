"""What `predict` makes of a file that is not quite like the training file."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.support import write_csv


@pytest.fixture
def predict(foldwise, tmp_path):
    random = np.random.default_rng(0)
    weight, rate, member, tick = (random.integers(*span, 60) for span in ((40, 90), (1, 30), (0, 2), (0, 2)))
    columns = {
        "weight": [f"{value} kg" for value in weight],
        "rate": [f"{value}%" for value in rate],
        "member": np.array(["No", "Yes"])[member],
        "tick": np.array(["", "1"])[tick],
        "y": 2.0 * weight + 10 * rate + 100 * member + 1000 * tick,
    }
    training, project = write_csv(tmp_path / "t.csv", columns), tmp_path / "p.foldwise"
    assert foldwise("validate", training, "--target y --model linear --scheme kfold --save", project).status == 0

    def run(text, *flags):
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        finished = foldwise("predict", project, tmp_path / "new.csv", "--json --output", tmp_path / "o.csv", [*flags])
        return finished, None if finished.status else pd.read_csv(tmp_path / "o.csv", keep_default_na=False)

    return run


def test_other_spellings_of_the_same_values_draw_no_warning(predict):
    finished, rows = predict("weight,rate,member,tick\n50 KG,10%,TRUE,0\n60,20%,0,1\n70kgs,5%,y,\n")
    assert rows["predicted"].tolist() == pytest.approx([300, 1320, 290])
    assert (finished.json["rows"], finished.json["warnings"]) == (3, [])


def test_what_cannot_be_matched_is_warned_of_and_marked_on_its_rows(predict):
    finished, rows = predict("weight,rate,member,tick\n50 kg,10%,Yes,\n80 lb,10,Yes,\n500 kg,,Maybe,\n")
    codes = [warning["code"] for warning in finished.json["warnings"]]
    assert codes == ["unseen-categories", "out-of-range", "blank-input", "unit-changed"]
    assert rows[["unit_changed", "outside_range", "blank_inputs", "unseen_categories"]].to_numpy().tolist() == [
        ["", "", "", ""],
        ["weight, rate", "", "", ""],
        ["", "weight", "rate", "member"],
    ]


def test_a_renamed_column_is_matched_by_hand(predict):
    new = "Mass=net,rate,member,tick\n50 kg,10%,Yes,\n"
    assert "--match" in predict(new)[0].err
    rows = predict(new, "--match", "weight=mass=net")[1]
    assert (rows.columns[0], rows["predicted"][0]) == ("Mass=net", pytest.approx(300))
    assert 'no column "mass"' in predict(new, "--match", "weight=mass")[0].err


def test_a_test_file_in_another_unit_is_warned_of(foldwise, tmp_path):
    files = [
        write_csv(
            tmp_path / f"{unit}.csv", {"x": [f"{row % 9 + 1} {unit}" for row in range(1, 30)], "y": np.arange(29) % 7}
        )
        for unit in ("kg", "lb")
    ]
    document = foldwise("validate", files[0], "--target y --model linear --json --test-file", files[1]).json
    assert "unit-changed" in [warning["code"] for warning in document["warnings"]]


def test_a_duration_is_shown_and_exported_as_one(foldwise, tmp_path):
    took = [f"0:{10 + row % 7 * 5}:{row % 2 * 30:02}" for row in range(28)]
    source = write_csv(tmp_path / "t.csv", {"x": np.arange(28) % 7, "took": took})
    flags = "--target took --model linear --scheme loo --where took<1:00:00 --predictions"
    assert "misses took by 0:00:16" in foldwise("validate", source, flags, tmp_path / "p.xlsx").out
    header, first = list(openpyxl.load_workbook(tmp_path / "p.xlsx").active.values)[:2]
    assert first[header.index("took")].total_seconds() == 600
    assert first[header.index("predicted")].total_seconds() == pytest.approx(615, abs=5)
