import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import main
from tests.support import DATA, SAMPLES, mixed_columns, write_csv

CARS, HOUSES = SAMPLES / "mtcars.csv", SAMPLES / "sacramento.csv"


def estimate(document, metric="rmse"):
    return document["candidates"][0]["metrics"][metric]["estimate"]


def test_the_json_has_the_promised_keys(foldwise):
    document = foldwise(
        "validate",
        HOUSES,
        "--target PRICE --model ridge:alpha=10 --model tree --encoder loo --encoder target "
        "--features sqft,ZIP --features sqft,sqft:type --folds 3 --json",
    ).json
    assert (document["version"], document["task"], document["rows"], len(document["candidates"])) == (
        1,
        "regression",
        932,
        8,
    )
    first = document["candidates"][0]
    assert [first[key] for key in ("model", "encoder", "features", "error")] == ["ridge", "loo", ["sqft", "zip"], None]
    assert {"rmse", "mae", "mean_error", "mape", "r2"} <= set(first["metrics"])
    rmse = first["metrics"]["rmse"]
    assert rmse["low"] < rmse["estimate"] < rmse["high"]
    assert (rmse["mean"], rmse["sd"]) == pytest.approx((np.mean(rmse["folds"]), np.std(rmse["folds"], ddof=1)))
    assert document["baseline"]["metrics"]["rmse"]["estimate"] > rmse["high"]
    assert [warning["code"] for warning in document["warnings"]] == ["heavy-tail", "winner-optimistic"]


@pytest.mark.slow
def test_classes_and_the_closer_looks(foldwise, tmp_path):
    path = write_csv(tmp_path / "t.csv", mixed_columns(classes=3))
    document = foldwise(
        "validate",
        path,
        "--target y --model logistic --positive CLASS2 --explain --audit "
        "--fold-curve --learning-curve --miss-cost 4 --json",
    ).json
    assert {"accuracy", "balanced_accuracy", "f1", "mcc", "auc", "log_loss", "brier"} <= set(
        document["candidates"][0]["metrics"]
    )
    assert (document["positive"], document["explanation"]["importance"][0]["column"]) == ("class2", "x")
    assert set(document["views"]) == {"audit", "fold-curve", "learning-curve"}
    assert document["decision"]["cheapest"]["cost"] <= document["decision"]["chosen"]["cost"]


def test_the_seed_alone_decides_the_output(foldwise):
    runs = [
        foldwise("validate", CARS, "--target mpg --model tree --json", flags).json
        for flags in ("--jobs 1", "--jobs 2", "--seed 1")
    ]
    assert runs[0] == runs[1] and estimate(runs[0]) != estimate(runs[2])


def test_one_failure_loses_no_other_candidate(foldwise):
    document = foldwise("validate", CARS, "--target mpg --model knn:k=500 --model ridge --model logistic --json").json
    assert [bool(candidate["error"]) for candidate in document["candidates"]] == [True, False, True]


def test_rows_without_a_target_are_counted(foldwise):
    finished = foldwise("validate", DATA / "gaps.csv", "--target price --model ridge --json")
    assert finished.json["rows"] == 8
    assert 'Left out for having no "price": 1 row.' in finished.err


def test_a_test_file_equals_a_column_that_marks_the_same_rows(foldwise, tmp_path):
    frame = pd.read_csv(HOUSES)
    frame[:700].to_csv(tmp_path / "train.csv", index=False)
    frame[700:].iloc[:, ::-1].rename(columns=str.upper).to_csv(tmp_path / "test.csv", index=False)
    frame.assign(part=np.where(frame.index < 700, "train", "test")).to_csv(tmp_path / "both.csv", index=False)
    flags = "--target price --model ridge --json --derive r=sqft/beds --where beds>1"
    apart = foldwise(
        "validate",
        tmp_path / "train.csv",
        flags,
        "--test-file",
        tmp_path / "test.csv",
        "--predictions",
        tmp_path / "p.csv",
    ).json
    assert estimate(apart) == pytest.approx(
        estimate(foldwise("validate", tmp_path / "both.csv", flags, "--fold-column part").json)
    )
    assert pd.read_csv(tmp_path / "p.csv").error.pow(2).mean() ** 0.5 == pytest.approx(estimate(apart))


def test_steps_equal_a_file_prepared_beforehand(foldwise, tmp_path):
    frame = pd.read_csv(HOUSES).query("beds >= 2 and type != 'Condo'")
    frame.assign(per_room=frame.sqft / frame.beds, size=np.log10(frame.sqft)).to_csv(tmp_path / "t.csv", index=False)
    flags = "--target price --model ridge --model tree --json"
    stepped = foldwise(
        "validate",
        HOUSES,
        flags,
        "--where beds>=2 --derive per_room=sqft/beds --where type!=condo --derive size=log(sqft)",
    ).json
    prepared = foldwise("validate", tmp_path / "t.csv", flags).json
    assert (stepped["rows"], stepped["candidates"]) == (len(frame), prepared["candidates"])


def test_a_logged_target_is_scored_in_its_own_units(foldwise, tmp_path):
    frame = pd.read_csv(HOUSES)
    frame.assign(price=np.log(frame.price)).to_csv(tmp_path / "t.csv", index=False)
    foldwise("validate", tmp_path / "t.csv", "--target price --model ridge --predictions", tmp_path / "p.csv")
    expected = np.sqrt(np.mean((np.exp(pd.read_csv(tmp_path / "p.csv").predicted) - frame.price) ** 2))
    assert estimate(
        foldwise("validate", HOUSES, "--target price --model ridge --log-target --json").json
    ) == pytest.approx(expected)


def test_rare_categories_merge_by_their_training_rows(foldwise, tmp_path):
    frame = pd.read_csv(HOUSES).assign(part=np.where(np.arange(932) % 4, "train", "test"))
    counts = frame[frame.part == "train"].zip.value_counts()
    frame.to_csv(tmp_path / "plain.csv", index=False)
    frame.assign(zip=frame.zip.where(frame.zip.map(counts) >= 10, "other")).to_csv(tmp_path / "merged.csv", index=False)
    flags = "--target price --model ridge --encoder loo --features zip,sqft --fold-column part --json"
    assert estimate(foldwise("validate", tmp_path / "plain.csv", flags, "--min-level 10").json) == pytest.approx(
        estimate(foldwise("validate", tmp_path / "merged.csv", flags).json)
    )


def test_a_column_from_the_target_is_no_default_input(foldwise):
    finished = foldwise(
        "validate", HOUSES, "--target price --model ridge --derive a=price/sqft --derive b=log(a) --json"
    )
    assert not {"a", "b"} & set(finished.json["candidates"][0]["features"])
    assert '"b" is not an input: it is computed from the target' in finished.err


def test_dates_are_usable_inputs(foldwise, tmp_path):
    days = pd.date_range("2022-01-01", periods=500)
    path = write_csv(
        tmp_path / "t.csv",
        {"day": days, "y": 0.01 * np.arange(500) + 5 * (days.day_of_week == 6) + 3 * (days.month == 3)},
    )
    assert estimate(foldwise("validate", path, "--target y --model linear --scheme kfold --json").json) < 1e-6


def test_names_with_commas_colons_and_signs(foldwise, tmp_path):
    columns = mixed_columns()
    path = write_csv(
        tmp_path / "t.csv", {"a, b": columns["x"], "c:d": columns["z"], "e-f>": columns["t"], "y": columns["y"]}
    )
    flags = [
        "--features",
        '"a, b",c:d,new',
        "--derive",
        "new=[e-f>]-[c:d]",
        "--where",
        "e-f>>=3",
        "--where",
        "c:d is not missing",
    ]
    document = foldwise("validate", path, "--target y --model ridge --json", flags).json
    assert document["candidates"][0]["features"] == ["a, b", "c:d", "new"]
    assert document["rows"] == np.sum((columns["t"] >= 3) & ~np.isnan(columns["z"]))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--target mgp", 'no column "mgp". Did you mean "mpg"?'),
        ("--target mpg --features weight", 'no column "weight"'),
        ("--target cyl --where cyl=4", "constant"),
        ("--target car", "too many to be classes"),
        ("--target mpg --folds 33", "33 folds need 33 rows, but there are only 32"),
        ("--target mpg --group cyl --folds 4", "only 3"),
        ("--target mpg --scheme time", "time column"),
        ("--target mpg --scheme custom", "fold column"),
        ("--target mpg --folds 1", "from 2"),
        ("--target mpg --test-size nan", "Test share"),
        ("--target mpg --seed -1", "seed"),
        ("--target mpg --model svm", 'no model "svm"'),
        ("--target mpg --model ridge:beta=1", 'no setting "beta"'),
        ("--target mpg --model ridge:alpha=-1", "must be a number from"),
        ("--target mpg --model logistic", "cannot predict numbers"),
        ("--target mpg --features mpg", "is the target"),
        ("--target mpg --derive r=mpg/wt --features r", "derived from the target"),
        ("--target mpg --derive r=__import__('os')", "In the formula for"),
        ("--target mpg --where wt>99", "No row is left"),
        ("--target mpg --where wt>heavy", "is not one"),
        ("--target am --positive 7", 'no class "7"'),
        ("--target am --task regression --log-target", "no log"),
        ("--target mpg --report nowhere/r.html", "folder does not exist"),
        ("--target mpg --report r.doc", "formats are"),
        ("--target mpg --bogus", "unrecognized"),
    ],
)
def test_bad_input_gets_one_plain_message(foldwise, flags, cause):
    finished = foldwise("validate", CARS, flags)
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert cause in finished.err


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("1,1,train\n1,40,test", "outside 1 to 32"),
        ("1,1,train\n1,1,test", "both trains and tests"),
        ("1,1,fit", "role other"),
        ("1,1,train", "needs both"),
    ],
)
def test_a_bad_splits_file(foldwise, tmp_path, lines, cause):
    (tmp_path / "s.csv").write_text(f"split,row,role\n{lines}\n", encoding="utf-8")
    assert cause in foldwise("validate", CARS, "--target mpg --splits", tmp_path / "s.csv").err


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 1)])
def test_exit_statuses(foldwise, monkeypatch, home, error, status):
    def fail(*_):
        raise error

    monkeypatch.setattr("engine.commands.actions.read_first", fail)
    finished = foldwise("inspect", CARS)
    assert finished.status == status and "Traceback" not in finished.err
    if status == 1:
        assert "Traceback" in (home / "foldwise.log").read_text(encoding="utf-8")
        (home / "foldwise.log").unlink()


def python(code, folder, **environment):
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    kept |= {"PYTHONPATH": str(Path(main.__file__).parent), **environment}
    return subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=kept, capture_output=True, text=True, check=False
    )


@pytest.mark.slow
def test_no_command_imports_qt_or_pyplot(tmp_path):
    arguments = ["validate", str(CARS), "--target", "mpg", "--model", "ridge", "--report", "r.html"]
    code = (
        f"import main, sys; main.main({arguments}); "
        f"print([name for name in sys.modules if 'PySide' in name or 'pyplot' in name])"
    )
    assert python(code, tmp_path).stdout.endswith("[]\n")
    assert (tmp_path / "r.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack a display")
@pytest.mark.slow
def test_with_no_display_the_sample_runs_in_the_terminal(tmp_path):
    finished = python("import main, sys; sys.exit(main.main(['--sample', 'houses']))", tmp_path)
    assert finished.returncode == 0 and finished.stdout.startswith("For new rows like these, ")
    assert "on average" in (tmp_path / "foldwise-report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack these libraries")
def test_a_missing_library_is_named_by_its_package(foldwise, monkeypatch):
    monkeypatch.setattr("gui.platform_check._ALWAYS", {"libabsent.so.4": "libabsent4"})
    finished = foldwise()
    assert finished.status == 2 and "apt install libabsent4" in finished.err
