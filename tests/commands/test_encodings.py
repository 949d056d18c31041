"""An encoder for each column, and what an encoded file says of itself."""

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
from category_encoders import LeaveOneOutEncoder
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from engine.fitting.tuning import variants
from engine.planning.making import make_plan
from tests.support import choice, make_study, make_table, mixed_columns, run_study, write_csv

STUDY = "--target y --features x,small,many --fold-column f"


@pytest.fixture
def frame():
    return pd.DataFrame(mixed_columns(200)).astype({"small": object, "many": object})


@pytest.fixture
def source(frame, tmp_path):
    return write_csv(tmp_path / "t.csv", frame)


def test_a_columns_own_encoder_holds_in_every_candidate_and_in_the_saved_project(foldwise, frame, source, tmp_path):
    flags = "--model linear --encoder onehot --encoder frequency --encode MANY=loo --json --save"
    document = foldwise("validate", source, STUDY, flags, tmp_path / "p.foldwise").json
    encoded = [candidate["encoded"] for candidate in document["candidates"]]
    assert encoded == [{"small": "onehot", "many": "loo"}, {"small": "frequency", "many": "loo"}]
    columns = make_column_transformer(
        (OneHotEncoder(), ["small"]), (LeaveOneOutEncoder(), ["many"]), ("passthrough", ["x"])
    )
    peer = cross_val_predict(make_pipeline(columns, LinearRegression()), frame, frame.y, cv=PredefinedSplit(frame.f))
    assert document["candidates"][0]["metrics"]["mae"]["estimate"] == pytest.approx(mean_absolute_error(frame.y, peer))
    assert foldwise("run", tmp_path / "p.foldwise", "--json").json["candidates"] == document["candidates"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--encode x=loo", '"x" is not a category'),
        ("--encode nothing=loo", "names no column"),
        ("--encode many=magic", 'no encoder "magic"'),
        ("--encode many=loo:sigma=-1", "must be"),
        ("--encode many=loo --encode many=onehot", "two encoders"),
        ("--schemes group", 'no scheme "group"'),
    ],
)
def test_what_cannot_be_encoded_so_is_refused(foldwise, source, flags, words):
    finished = foldwise("validate", source, STUDY, "--model ridge", flags)
    assert finished.status and words in finished.err


def test_an_encoder_for_a_column_that_is_no_input_is_not_passed_over_in_silence(foldwise, source):
    finished = foldwise("validate", source, "--target y --features x --model ridge --encode many=loo")
    assert not finished.status and '"many" is no input' in finished.err


def test_the_remedy_for_a_leak_changes_the_columns_own_encoder():
    table, own = make_table(mixed_columns(200)), (("small", choice("loo")),)
    leaky = run_study(table, make_study("y", "tree:min_samples_leaf=1", features="x,small", column_encoders=own))
    (warning,) = [one for one in leaky.warnings if one.code == "loo-leak"]
    assert not run_study(table, warning.fixed).has_warning("loo-leak")


def test_tuning_moves_every_smoothing_that_was_left_alone_and_no_other():
    own = (("small", choice("loo:smoothing=3")),)
    study = make_study("y", "linear", "loo:sigma=0.1", "small,many", column_encoders=own, tune=True)
    plan = make_plan(make_table(mixed_columns()), study)
    tried = [[str(encoder) for _, encoder in one.inputs] for one in variants(plan.recipe(plan.candidates[0])).values()]
    assert tried == [["loo:smoothing=3", f"loo:sigma=0.1,smoothing={smoothing}"] for smoothing in (0, 5, 20)]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".csv"])
def test_an_encoded_file_records_its_encoders_its_seed_and_how_far_the_noise_went(
    foldwise, frame, source, tmp_path, suffix
):
    path, flags = tmp_path / f"e{suffix}", "--target y --encode many=loo:sigma=0.05 --encode small=onehot --seed 7"
    assert not foldwise("encode", source, flags, "--output", path).status
    if suffix == ".xlsx":
        sheets = pd.read_excel(path, None, engine="openpyxl")
        written, record = sheets["Data"], " ".join(sheets["Safe use"].iloc[:, 0])
    elif suffix == ".parquet":
        written, record = pd.read_parquet(path), pyarrow.parquet.read_schema(path).metadata[b"foldwise"].decode()
    else:
        written, record = pd.read_csv(path), (tmp_path / "e-about.txt").read_text(encoding="utf-8")
    moved = np.abs(written.many_loo / LeaveOneOutEncoder().fit_transform(frame[["many"]], frame.y).many - 1).max()
    for fact in ('noise 0.05) for "many"', 'One-hot encoding for "small"', "seed is 7", f'{moved:.0%} in "many"'):
        assert fact in record
    assert written.small_onehot_c0.tolist() == (frame.small == "c0").tolist()


def test_the_record_beside_a_csv_replaces_only_its_own_earlier_one(foldwise, source, tmp_path):
    (tmp_path / "e-about.txt").write_text("mine", encoding="utf-8")
    for seed in (1, 2):
        assert not foldwise(
            "encode", source, f"--target y --columns many --seed {seed} --output", tmp_path / "e.csv"
        ).status
    records = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.glob("*.txt")}
    assert records.pop("e-about.txt") == "mine" and ["seed is 2" in text for text in records.values()] == [True]
