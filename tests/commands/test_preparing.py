"""Steps from the command line, saved, and replayed on next month's files."""

import numpy as np
import pandas as pd
import pytest

from tests.support import write_csv

CUSTOMERS = pd.DataFrame(
    {"id": [f"{number:03}" for number in range(30)], "size": np.arange(30) % 7 * 1.5, "secret": "hush"}
)
FORMULA = 'net=IF(AND([unit price]>10, region="EU"), qty*1.2, 0)'


def orders(month, rows=60):
    random = np.random.default_rng(month)
    frame = pd.DataFrame({"customer": random.integers(30, size=rows), "qty": random.integers(1, 9, rows)})
    frame = frame.assign(region=random.choice(["EU", "US"], rows), day=f"2024-0{month}-15")
    frame["unit price"] = random.uniform(5, 20, rows).round(2)
    net = np.where((frame["unit price"] > 10) & (frame.region == "EU"), frame.qty * 1.2, 0)
    return frame.assign(spend=5 + net + 2 * CUSTOMERS["size"].to_numpy()[frame.customer])


@pytest.fixture
def files(tmp_path):
    named = {f"m{month}": orders(month) for month in (1, 2, 3, 4)} | {"customers": CUSTOMERS}
    return {name: write_csv(tmp_path / f"{name}.csv", frame) for name, frame in named.items()}


@pytest.fixture
def project(foldwise, files, tmp_path):
    steps = ["--stack", files["m2"], "--join", files["customers"], "--on", "customer=id", "--derive", FORMULA]
    flags = "--drop-duplicates --target spend --features net,size --model linear --scheme kfold --json --save"
    found = foldwise(
        "validate", files["m1"], steps, flags, tmp_path / "p.foldwise", "--save-model", tmp_path / "m.foldwise"
    ).json
    assert found["rows"] == 120 and found["candidates"][0]["metrics"]["rmse"]["estimate"] < 1e-9
    files["customers"].unlink()
    return tmp_path / "p.foldwise"


def test_inspect_shows_the_table_after_the_steps(foldwise, files):
    steps = ["--stack", files["m2"], "--join", files["customers"], "--on", "customer=id"]
    found = foldwise("inspect", files["m1"], steps, "--json").json
    sums = {column["name"]: column["sum"] for column in found["columns"]}
    both = pd.concat([orders(1), orders(2)])
    assert sums["size"] == pytest.approx(CUSTOMERS["size"].to_numpy()[both.customer].sum()) and "source_file" in sums
    assert any(note.startswith("120 of 120 rows") for note in found["notes"])


@pytest.mark.parametrize("name", ["p.foldwise", "m.foldwise"])
def test_predict_replays_the_steps_and_keeps_every_row(foldwise, project, files, tmp_path, name):
    new, out = pd.concat([orders(3), orders(3)[:5]]), tmp_path / "out.csv"
    source = write_csv(tmp_path / "new.csv", new.drop(columns="spend"))
    joined = ["--join", write_csv(tmp_path / "c.csv", CUSTOMERS)] * (name == "m.foldwise")
    finished = foldwise("predict", project.with_name(name), source, ["--stack", files["m4"]], joined, "--output", out)
    assert ("as it was saved" in finished.err) == (not joined)
    np.testing.assert_allclose(pd.read_csv(out).predicted, [*new.spend, *orders(4).spend], atol=1e-8)
    assert "secret" not in pd.read_csv(out)


def test_a_newer_lookup_takes_the_place_of_the_saved_one(foldwise, project, files, tmp_path):
    newer, out = write_csv(tmp_path / "newer.csv", CUSTOMERS.assign(size=CUSTOMERS["size"] + 1)), tmp_path / "out.csv"
    assert foldwise("predict", project, files["m3"], "--join", newer, "--on customer=id --output", out).status == 0
    np.testing.assert_allclose(pd.read_csv(out).predicted, orders(3).spend + 2, atol=1e-8)
    assert foldwise("monitor", project, files["m3"], "--join", newer, "--json").json["bias"] == pytest.approx(2)


def test_run_replays_them_on_next_months_files(foldwise, project, files):
    found = foldwise("run", project, "--data", files["m3"], "--stack", files["m4"], "--json").json
    assert found["rows"] == 120 and found["candidates"][0]["metrics"]["rmse"]["estimate"] < 1e-9
    assert foldwise("run", project, "--data", files["m3"], "--json").json["rows"] == 60


def test_a_summary_is_replayed_on_raw_rows(foldwise, files, tmp_path):
    project, out = tmp_path / "s.foldwise", tmp_path / "out.csv"
    steps = ["--summarise-by", "customer", "--measures", "count,qty:sum,spend:sum", "--target", "spend (sum)"]
    foldwise("validate", files["m1"], steps, ["--features", "rows,qty (sum)"], "--model linear --save", project)
    assert foldwise("predict", project, files["m3"], "--output", out).status == 0
    assert pd.read_csv(out)["qty (sum)"].tolist() == orders(3).groupby("customer").qty.sum().tolist()


def test_a_join_from_the_future_is_warned_of(foldwise, files, tmp_path):
    calls = write_csv(
        tmp_path / "calls.csv",
        {"customer": np.arange(90) % 28, "at": np.repeat(["2024-01-01", "2024-06-01"], [40, 50])},
    )
    flags = ["--join", calls, "--on", "customer", "--target", "spend", "--model", "ridge", "--json"]
    assert "--when-repeated" in foldwise("validate", files["m1"], flags).err

    def codes(more):
        return [warning["code"] for warning in foldwise("validate", files["m1"], flags, more).json["warnings"]]

    assert "join-future" in codes("--when-repeated count") and "join-future" not in codes(
        "--when-repeated count --known-by day"
    )


def test_a_formula_of_the_target_is_no_input_and_a_joined_file_is_never_overwritten(foldwise, files):
    flags = ["--derive", "big=IF(spend>10,1,0)", "--target", "spend", "--model", "ridge"]
    assert "big" not in foldwise("validate", files["m1"], flags, "--json").json["candidates"][0]["features"]
    before = files["customers"].read_bytes()
    joining = ["--join", files["customers"], "--on", "customer=id", "--predictions", files["customers"]]
    assert foldwise("validate", files["m1"], flags, joining).status == 2 and files["customers"].read_bytes() == before
