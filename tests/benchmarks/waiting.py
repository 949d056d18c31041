"""The processor time of the default study, beside that of ten folds of LightGBM's defaults.

python resources/tasks.py benchmark waiting [timed unseen million report]

Both start from a CSV file, on one core, with their libraries loaded. Foldwise's time includes its checks; reading the
file with pandas is not counted for LightGBM, which takes the categories as they are.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.model_selection import KFold

from engine import workflow
from engine.exports.tables.files import write_table
from engine.study.choices import Study
from engine.tables.reader import read_table
from engine.validation.runners import Machines, load_models
from resources.samples_index import SAMPLES
from tests.benchmarks import contest_tables
from tests.benchmarks.columns import mixed_table
from tests.benchmarks.measuring import heading, line, megabytes, on_one_thread, ratio, timed
from tests.benchmarks.populations import for_peers, frame_of

FEWEST_ROWS, MOST_ROWS = 1_000, 100_000


def default_study(path, target, jobs=1):
    return workflow.run_plan(workflow.plan_study(read_table(path), Study(target)), Machines(jobs)).result


def ten_folds(frame, target, is_number):
    """Returns the RMSE, which for classes means nothing."""
    inputs, _ = for_peers(frame, target)
    actual, squares = frame[target].to_numpy() if is_number else pd.factorize(frame[target])[0], 0.0
    for train, test in KFold(10, shuffle=True, random_state=0).split(actual):
        model = (LGBMRegressor if is_number else LGBMClassifier)(n_jobs=1, verbose=-1)
        errors = model.fit(inputs.iloc[train], actual[train]).predict(inputs.iloc[test]) - actual[test]
        squares += errors @ errors
    return np.sqrt(squares / len(actual))


def side_by_side(frame, target, folder):
    """The result, and the seconds of each."""
    frame.to_csv(path := Path(folder) / "table.csv", index=False)
    result, ours = on_one_thread(default_study, path, target)
    return result, ours, on_one_thread(ten_folds, frame, target, result.task.has_units)[1]


def on_tables(tables):
    heading("Table", "Rows", "Columns", "Splits", "Foldwise, s", "LightGBM, s", "Ratio")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for population in (contest_tables.TUNING["OJ"], contest_tables.NAMED["concrete"]):  # To load the libraries.
            side_by_side(frame_of(population, 100), population.target, folder)
        for name, population in tables.items():
            if len(frame := frame_of(population, MOST_ROWS)) >= FEWEST_ROWS:
                result, ours, theirs = side_by_side(frame, population.target, folder)
                ratios.append(ours / theirs)
                line(name, *frame.shape, result.splits, f"{ours:.1f}", f"{theirs:.1f}", ratio(ratios[-1]))
    print(f"Geometric mean {ratio(np.exp(np.log(ratios).mean()))}, and at most {ratio(max(ratios))}. Goals: 4 and 7.")


def study_of_a_file(path):
    load_models()
    return lambda: default_study(path, "y", jobs=None)


def million():
    """On the table of the benchmark `columns`, with its dates as numbers for LightGBM."""
    with tempfile.TemporaryDirectory() as folder:
        table, path = mixed_table(1_000_000, 20), Path(folder) / "large.csv"
        write_table(table, path)
        frame = pd.DataFrame(
            {one.name: one.values if one.levels is None else one.values.astype(str) for one in table.columns}
        )
        result, ours = on_one_thread(default_study, path, "y")
        loss, theirs = on_one_thread(ten_folds, frame, "y", True)
        print(f"1,000,000 × 20: {ours:.0f} s beside {theirs:.0f} s, or {ratio(ours / theirs)}. Goal: 2.")
        print(f"RMSE {result.top.estimate('rmse'):.3f} on {result.splits} splits, beside {loss:.3f}.", flush=True)
        print(f"On every core, at most {sum(megabytes(study_of_a_file, path)):,.0f} MB in all. Goal: 2,000.")


def report():
    """What a PDF adds to a whole command, with the drivers that it needs."""
    heading("The house sample", "Command, s", "With a PDF, s", "Ratio")
    sample = SAMPLES["houses"]
    with tempfile.TemporaryDirectory() as folder:
        for title, models in (("Default study", []), ("Ridge", ["--model", "ridge"])):
            command = [sys.executable, "main.py", "validate", sample.path, "--target", sample.target, *models]
            plain, drawn = (
                timed(partial(subprocess.run, [*command, *more], check=True, capture_output=True))[0]
                for more in ([], ["--report", Path(folder) / "report.pdf"])
            )
            line(title, plain, drawn, ratio(drawn / plain))


if __name__ == "__main__":
    load_models()
    for chosen in sys.argv[1:] or ("timed", "unseen", "million", "report"):
        if chosen in ("million", "report"):
            globals()[chosen]()
        else:
            on_tables(getattr(contest_tables, chosen.upper()))
