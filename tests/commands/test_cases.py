"""Small awkward tables, each with its right answer in a `cases.json`."""

import json

import pandas as pd
import pytest

from tests.support import DATA

CASES = [
    (folder, case) for folder in (DATA, DATA / "exports") for case in json.loads((folder / "cases.json").read_bytes())
]


@pytest.mark.parametrize(("folder", "case"), CASES, ids=[case["name"] for _, case in CASES])
def test_case(folder, case, foldwise, tmp_path):
    expect, output = case["expect"], tmp_path / "out.csv"

    def run(words):
        made = {"OUT.csv": output, "p.foldwise": tmp_path / "p.foldwise"}
        return foldwise([made.get(word, folder / word if (folder / word).is_file() else word) for word in words])

    if "before" in case:
        assert run(case["before"]).status == 0
    finished = run(case["args"])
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
    for name, limit in expect.get("metric_below", {}).items():
        assert finished.json["candidates"][0]["metrics"][name]["estimate"] < limit
    for word in expect.get("notes_have", []):
        assert word in " ".join(finished.json["notes"])
    if "classes" in expect:
        assert len(finished.json["classes"]) == expect["classes"]
    if "predicted" in expect:
        assert pd.read_csv(output)["predicted"].tolist() == pytest.approx(expect["predicted"], abs=5)
