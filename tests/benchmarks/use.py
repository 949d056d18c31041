"""A chosen model at work: its ranges beside MAPIE's, the false alarms of `monitor`, and the cost of scoring."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin

from engine import workflow
from engine.commands import using
from engine.commands.parser import command_parser
from engine.questions.assess.monitoring import monitor
from engine.study.choices import Scheme
from engine.tables.reader import read_table
from engine.use.scoring import score, scored_table
from main import main
from tests.benchmarks.contest_tables import NAMED
from tests.benchmarks.measuring import heading, line, megabytes, ratio, timed
from tests.benchmarks.populations import POPULATIONS, frame_of, table_of
from tests.support import make_study, run_of, run_study

TABLES = POPULATIONS | {"ames": NAMED["ames"]}
FOR_RANGES = "ames", "diamonds", "CPS1988", "hotel_rates", "movies", "NOxEmissions", "SLID", "loans"
FOR_ALARMS = "diamonds", "CPS1988", "hotel_rates", "movies", "NOxEmissions", "wa_churn", "SmokeBan"
MOST_TRAINING_ROWS = 5000


def fitted(frame, target, model):
    """The chosen model, and its held-out predictions."""
    table = table_of(frame)
    run = run_of(table, run_study(table, make_study(target, model, scheme=Scheme("kfold", folds=5, repeats=1))))
    return workflow.fit_model(run, workflow.pick_of([run], None)), run.result.recommended.predictions


class FirstColumn(RegressorMixin, BaseEstimator):
    """Hands MAPIE the very predictions that Foldwise's ranges are built on."""

    def fit(self, inputs, target):
        self.fitted_ = True
        return self

    def predict(self, inputs):
        return np.asarray(inputs)[:, 0]


def mapie_limits(frame, target, predicted, training):
    """For each of its conformity scores that the table allows."""
    from mapie.conformity_scores import ResidualNormalisedScore
    from mapie.regression import SplitConformalRegressor

    coded = pd.get_dummies(frame.drop(columns=target), dtype=float)
    inputs, actual = np.column_stack([predicted, coded.fillna(coded.median())]), frame[target].to_numpy(float)
    scores = ["absolute", ResidualNormalisedScore(random_state=0)]
    for kind in scores + ["gamma"] * bool(min(actual.min(), predicted.min()) > 0):
        peer = SplitConformalRegressor(FirstColumn().fit(inputs, actual), 0.95, kind, prefit=True)
        yield peer.conformalize(inputs[:training], actual[:training]).predict_interval(inputs[training:])[1][..., 0].T


def interval_score(actual, low, high):
    return np.mean(high - low + 40 * (np.maximum(low - actual, 0) + np.maximum(actual - high, 0)))


def ranges(model):
    heading("Table", "Held, %", "Worst fifth, %", "Over one width's", "Over MAPIE's best", "Lowest limit")
    is_met, gains = True, []
    for name in FOR_RANGES:
        frame, target = frame_of(TABLES[name], 25_000), TABLES[name].target
        training = min(len(frame) // 2, MOST_TRAINING_ROWS)
        chosen, held_out = fitted(frame[:training], target, model)
        scored, actual = score(chosen, table_of(frame[training:])), frame[target].to_numpy(float)
        errors, actual = actual[:training] - held_out, actual[training:]
        holds = (scored.limits[0] <= actual) & (actual <= scored.limits[1])
        worst = min(holds[rows].mean() for rows in np.array_split(scored.order, 5))
        ours = interval_score(actual, *scored.limits)
        flat = interval_score(actual, *(scored.predicted + end for end in np.quantile(errors, [0.025, 0.975])))
        peers = mapie_limits(frame, target, np.concatenate([held_out, scored.predicted]), training)
        peer = min(interval_score(actual, *limits) for limits in peers)
        line(name, f"{holds.mean() * 100:.1f}", f"{worst * 100:.1f}", ours / flat, ours / peer, scored.limits[0].min())
        if name in FOR_RANGES[:4]:
            is_met &= 0.93 <= holds.mean() <= 0.97 and worst >= 0.9 and ours <= peer
            gains.append(1 - ours / flat)
    print(f"\nOn the first four the interval score is {np.mean(gains):.0%} better than one width's.")
    return is_met and np.mean(gains) >= 0.2


def alarms(models):
    """Training and new rows are drawn from one table with replacement, so nothing has changed."""
    heading("Table", "200 rows: alarms", "Checks", "200,000 rows: alarms", "Checks")
    totals, random = np.zeros((2, 2), int), np.random.default_rng(0)
    for name in FOR_ALARMS:
        frame, target, counts = frame_of(TABLES[name], 60_000), TABLES[name].target, np.zeros((2, 2), int)
        population = table_of(frame)
        for seed in range(models):
            sample = frame.sample(2000, replace=True, random_state=seed)
            chosen, _ = fitted(sample, target, "logistic" if frame[target].nunique() == 2 else "ridge")
            everyone = score(chosen, population)
            for size, (rows, repeats) in enumerate([(200, 10), (200_000, 1)]):
                for _ in range(repeats):
                    check = monitor(everyone.take(random.integers(len(frame), size=rows)), None, 0.5, "").check
                    counts[size] += check.verdict == "worse" or bool(check.shifted), 1
        line(name, *counts.ravel())
        totals += counts
    line("All", *totals.ravel())
    return (totals[:, 0] <= 0.05 * totals[:, 1]).all()


def reading(folder):
    return lambda: read_table(folder / "new.csv")


def predicting(folder):
    words = ["predict", folder / "m.foldwise", folder / "new.csv", "--output", folder / "out.csv"]
    return lambda: using.predict(command_parser().parse_args(map(str, words)))


def cost():
    frame = frame_of(TABLES["diamonds"], 60_000)
    chosen, _ = fitted(frame[:MOST_TRAINING_ROWS], "price", "blend")
    scored = score(chosen, table_of(frame[-10_000:]))
    print(f"\nThree reasons for each of 10,000 rows: {timed(lambda: scored_table(scored, 0.5, 3))[0]:.1f} s")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame[:MOST_TRAINING_ROWS].to_csv(folder / "t.csv", index=False)
        frame.sample(1_000_000, replace=True, random_state=0).to_csv(folder / "new.csv", index=False)
        flags = ["--target", "price", "--model", "blend", "--folds", "3", "--save-model", str(folder / "m.foldwise")]
        main(["validate", str(folder / "t.csv"), *flags])
        table, scoring = (megabytes(work, folder)[1] for work in (reading, predicting))
    print(f"1,000,000 rows: reading adds {table:.0f} MB, and predict {scoring:.0f} MB: {ratio(scoring / table)}")
    return scoring <= 2 * table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["ranges", "alarms", "cost"])
    parser.add_argument("--model", default="blend", help="for the ranges")
    parser.add_argument("--models", type=int, default=20, help="fitted on each table, for the alarms")
    flags = parser.parse_args()
    parts = {"ranges": lambda: ranges(flags.model), "alarms": lambda: alarms(flags.models), "cost": cost}
    met = [part() for name, part in parts.items() if flags.only in (None, name)]
    sys.exit(0 if all(met) else 1)
