"""Small awkward tables, each with its right answer in `data/cases.json`."""

import json

import pandas as pd
import pytest

from tests.support import DATA

CASES = json.loads((DATA / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case, foldwise, tmp_path):
    expect, output = case["expect"], tmp_path / "out.csv"
    finished = foldwise(
        [output if word == "OUT.csv" else DATA / word if (DATA / word).is_file() else word for word in case["args"]]
    )
    assert finished.status == expect.get("exit", 0), finished.err
    assert all(part in finished.err for part in expect.get("stderr_has", []))
    if "rows" in expect:
        assert finished.json["rows"] == expect["rows"]
    for name, facts in expect.get("columns", {}).items():
        column = next(column for column in finished.json["columns"] if column["name"] == name)
        for key, value in facts.items():
            assert column[key] == pytest.approx(value, abs=1e-6)
    for name, value in expect.get("metric", {}).items():
        assert finished.json["candidates"][0]["metrics"][name]["estimate"] == pytest.approx(value, abs=1e-6)
    if "warning" in expect:
        assert expect["warning"] in [warning["code"] for warning in finished.json["warnings"]]
    for name, values in expect.get("encoded", {}).items():
        assert pd.read_csv(output)[name].tolist() == pytest.approx(values, abs=1e-6)
