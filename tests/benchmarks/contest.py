"""The automatic model beside the defaults of CatBoost and LightGBM, and the time estimate beside the real time.

python resources/tasks.py benchmark contest [named unseen large tuning estimates]

All run on one thread and the same three folds. The peers take the categories as they are; Foldwise's time includes
encoding them. The loss is RMSE or the Brier score, pooled over the folds.
"""

import sys
from dataclasses import replace

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.model_selection import KFold, StratifiedKFold

from engine import workflow
from engine.methods.splits.splitters import Listed
from engine.planning.making import make_plan
from engine.questions import USUAL
from engine.study.choices import Scheme, Study
from engine.validation.evaluation import evaluate
from engine.validation.runners import ALL_CORES, Machines, load_models, warm_up
from tests.benchmarks import contest_tables
from tests.benchmarks.measuring import heading, line, on_one_thread, ratio, timed
from tests.benchmarks.populations import for_peers, frame_of, table_of
from tests.support import make_study, run_study

ROWS = 3000


def foldwise_predictions(plan):
    return evaluate(plan, Machines(jobs=1)).outcomes[0].predictions


def peer_predictions(make, inputs, plan):
    actual = plan.dataset.actual
    predicted = np.zeros(plan.dataset.task.perfect(actual).shape)
    for split in plan.splits:
        model = make().fit(inputs.iloc[split.train], actual[split.train])
        predicted[split.test] = getattr(model, "predict_proba", model.predict)(inputs.iloc[split.test])
    return predicted


def judged(dataset, predicted):
    """The loss and, for classes, the mean gap between chance and share over the tenths of the rows."""
    task, gap = dataset.task, np.nan
    if not task.has_units:
        chances, happened = task.of_interest(predicted), task.of_interest(task.perfect(dataset.actual))
        gap = np.mean([abs((chances - happened)[tenth].mean()) for tenth in np.array_split(np.argsort(chances), 10)])
    return dataset.target.score(task.loss, slice(None), predicted), gap


def contest_on(population, rows):
    """The loss, gap and time of the automatic model, ridge or logistic regression, LightGBM and CatBoost."""
    frame = frame_of(population, rows)
    plan = make_plan(table_of(frame), Study(population.target, scheme=Scheme("kfold")))
    is_number, actual = plan.dataset.task.has_units, plan.dataset.actual
    sides = list((KFold if is_number else StratifiedKFold)(3, shuffle=True, random_state=0).split(actual, actual))
    plan = replace(plan, splits=Listed(len(actual), 0, sides, pooled=3))

    inputs, texts = for_peers(frame, population.target)
    light, cat = (LGBMRegressor, CatBoostRegressor) if is_number else (LGBMClassifier, CatBoostClassifier)
    quiet = {"verbose": 0, "allow_writing_files": False}
    peers = lambda: light(n_jobs=1, verbose=-1), lambda: cat(thread_count=1, cat_features=texts, **quiet)
    usual = reversed(plan.candidates[:2])  # Counts and costs have a third.
    ours = [on_one_thread(foldwise_predictions, replace(plan, candidates=[one])) for one in usual]
    runs = [*ours, *(on_one_thread(peer_predictions, make, inputs, plan) for make in peers)]
    return np.array([(*judged(plan.dataset, predicted), seconds) for predicted, seconds in runs])


def contest(tables, rows=ROWS):
    heading("Table", "Automatic", "Linear", "LightGBM", "Automatic, s", "LightGBM, s", "CatBoost, s")
    losses, gaps, seconds = [], [], []
    for name, population in tables.items():
        loss, gap, spent = contest_on(population, rows).T
        gaps.append(gap)
        losses.append(loss[:3] / loss[3])
        seconds.append(spent[[0, 2, 3]])
        line(name, *losses[-1], *(f"{value:.1f}" for value in seconds[-1]))
    in_all = np.sum(seconds, axis=0)
    line("Geometric mean, and sum", *np.exp(np.log(losses).mean(axis=0)), *(f"{value:.1f}" for value in in_all))
    print(f"Losses are over CatBoost's, which took {ratio(in_all[2] / in_all[0])} the CPU time.")
    print("Gaps between chance and share, in the same order:", np.round(np.nanmean(gaps, axis=0), 4))


def estimates():
    heading("The default study", "Expected, s", "Real, s", "Ratio")
    for future in warm_up():
        future.result()
    run_study(table_of(frame_of(contest_tables.TUNING["OJ"], 200)), make_study("Purchase", "blend"))
    for name, population in contest_tables.NAMED.items():
        plan = make_plan(table_of(frame_of(population, ROWS)), Study(population.target))
        expected = USUAL.stages.seconds(plan, ALL_CORES.cores, is_timed=True)
        real, _ = timed(lambda plan=plan: workflow.run_plan(plan), 1)
        line(name, f"{expected:.1f}", f"{real:.1f}", ratio(expected / real))


if __name__ == "__main__":
    load_models()
    for chosen in sys.argv[1:] or ("unseen", "estimates"):
        if chosen == "estimates":
            estimates()
        else:
            contest(getattr(contest_tables, chosen.upper()), 100_000 if chosen == "large" else ROWS)
