"""How often the 95% intervals hold the true error, and how often equal candidates are called different.

python resources/tasks.py benchmark coverage [--trials 200] [--seed 1]
"""

import argparse
import itertools
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from scipy import stats

from engine.findings.uncertainty.comparison import compare
from engine.findings.uncertainty.intervals import intervals
from engine.planning.making import make_plan
from engine.study.choices import Scheme
from engine.system.processes import SPAWN
from engine.validation.evaluation import evaluate
from engine.validation.runners import Machines
from tests.benchmarks.measuring import heading, line
from tests.support import labels, make_study, make_table

SIZES = (32, 100, 1000)
SIZE_HEADINGS = [f"{rows:,} rows" for rows in SIZES]
FRESH_ROWS = 20_000
SCHEMES = {
    "holdout": Scheme("holdout"),
    "subsampling": Scheme("subsampling", repeats=20),
    "kfold": Scheme("kfold"),
    "stratified": Scheme("stratified"),
    "loo": Scheme("loo"),
    "bootstrap": Scheme("bootstrap", repeats=20),
    "group": Scheme("group", group="group"),
    "time": Scheme("time", time="time"),
    "custom": Scheme("custom", fold_column="fold"),
}
SETTINGS = [
    *itertools.product(("linear", "tree"), ("normal", "skewed", "category")),
    ("logistic", "normal"),
    ("logistic", "category"),
]
SLOPES = np.array([1, -0.7, 0.5, 0.3, 0.2, 0, 0, 0, 0, 0])


def draw(random, rows, model, setting, effects, grouped, slopes=SLOPES):
    inputs = random.normal(size=(rows, len(slopes)))
    columns = {f"x{position}": values for position, values in enumerate(inputs.T)}
    signal, group = inputs @ slopes, np.arange(rows) // 4
    if setting == "category":
        levels = random.integers(len(effects), size=rows)
        columns["category"], signal = labels(levels), signal + effects[levels]
    if grouped:
        signal = signal + random.normal(0, 0.6, rows)[group]
    if model == "logistic":
        target = signal + random.logistic(size=rows) > 0
    else:
        target = 12 + signal + (random.exponential(size=rows) - 1 if setting == "skewed" else random.normal(size=rows))
    return columns, {"y": target, "group": group, "time": np.arange(rows), "fold": np.arange(rows) % 5}


def run(table, study):
    plan = make_plan(table, study)
    return evaluate(plan, Machines(jobs=1))


def trial(rows, model, setting, seed, schemes):
    """For each scheme, the result on a random table and the true scores of the model fitted on all of it."""
    for grouped in (False, True):
        random = np.random.default_rng([seed, rows, SETTINGS.index((model, setting))])
        effects = random.normal(0, 0.7, max(rows // 8, 15))
        (inputs, rest), fresh = (draw(random, size, model, setting, effects, grouped) for size in (rows, FRESH_ROWS))
        table = replace(make_table(inputs | rest), companion=make_table(fresh[0] | fresh[1]))
        study = make_study("y", model, features=",".join(inputs), seed=seed)
        truth = run(table, replace(study, scheme=Scheme("custom", companion="test"))).top
        for name in schemes:
            if (name == "group") == grouped:
                yield name, run(table, replace(study, scheme=SCHEMES[name])), truth


def corrected_t_width(result, metric):
    """Nadeau and Bengio (2003), on the folds' own values of the metric."""
    folds = result.top.scores[metric].folds
    return 2 * stats.t.ppf(0.975, len(folds) - 1) * folds.std(ddof=1) * np.sqrt(1 / len(folds) + 1 / (len(folds) - 1))


def measure(task):
    rows, model, setting, *_ = task
    records = []
    for scheme, result, truth in trial(*task):
        found, headline = intervals(result, result.top), "accuracy" if result.classes else "rmse"
        held = {
            name: one.low <= truth.estimate(name) <= one.high
            for name, one in found.items()
            if one.low is not None and truth.estimate(name) is not None
        }
        widths = (
            (found[headline].high - found[headline].low, corrected_t_width(result, headline))
            if scheme == "kfold"
            else None
        )
        records.append(((rows, scheme, model, setting), held[headline], held, widths))
    return records


def false_alarm(task):
    """Two sets of inputs that tell exactly as much."""
    rows, model, scheme, seed = task
    inputs, rest = draw(
        np.random.default_rng([seed, rows]), rows, model, "normal", None, scheme == "group", np.tile(SLOPES[:3], 2)
    )
    study = make_study("y", model, features="x0,x1,x2 x3,x4,x5", seed=seed, scheme=SCHEMES[scheme])
    return task[:3], compare(run(make_table(inputs | rest), study)).between[0].conclusion in ("better", "worse")


def is_slow(rows, model, scheme):
    return scheme == "loo" and rows == 1000 and model != "linear"


def print_coverage(records):
    cells, by_metric, widths = defaultdict(list), defaultdict(list), defaultdict(list)
    for cell, held, all_held, width in records:
        cells[cell].append(held)
        if width:
            widths[cell].append(width)
        for name, one in all_held.items():
            by_metric[name, cell[0]].append(one)
    heading("Scheme", *SIZE_HEADINGS)
    for scheme in SCHEMES:
        shares = [[100 * np.mean(cells[rows, scheme, *setting]) for setting in SETTINGS] for rows in SIZES]
        line(f"`{scheme}`", *(f"{np.mean(found):.1f} ({min(found):.0f})" for found in shares))
    ratios = [[np.divide(*np.mean(widths[rows, "kfold", *one], axis=0)) for one in SETTINGS] for rows in SIZES]
    line("k-fold width", *(f"{np.mean(found):.2f}" for found in ratios))
    heading("Metric", *SIZE_HEADINGS)
    for name in dict.fromkeys(name for name, _ in by_metric):
        line(f"`{name}`", *(f"{100 * np.mean(by_metric[name, rows]):.1f}" for rows in SIZES))


def print_false_alarms(alarms):
    cells = defaultdict(list)
    for cell, alarm in alarms:
        cells[cell].append(alarm)
    heading("Model", "Scheme", *SIZE_HEADINGS)
    for model, scheme in dict.fromkeys(cell[1:] for cell in cells):
        line(model, scheme, *(f"{100 * np.mean(cells[rows, model, scheme]):.1f}" for rows in SIZES))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--slow-trials", type=int, default=20, help="for leave-one-out with 1,000 refits")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    seeds = [options.seed * 100_000 + number for number in range(options.trials)]
    tasks = [
        (
            rows,
            model,
            setting,
            seed,
            [name for name in SCHEMES if number < options.slow_trials or not is_slow(rows, model, name)],
        )
        for (number, seed), rows, (model, setting) in itertools.product(enumerate(seeds), SIZES, SETTINGS)
    ]
    compared = [("linear", scheme) for scheme in SCHEMES] + list(
        itertools.product(("tree", "logistic"), ("kfold", "holdout"))
    )
    with ProcessPoolExecutor(mp_context=SPAWN) as pool:
        print_coverage(itertools.chain.from_iterable(pool.map(measure, tasks, chunksize=4)))
        print_false_alarms(
            pool.map(
                false_alarm, [(rows, *one, seed) for one in compared for rows in SIZES for seed in seeds], chunksize=50
            )
        )


if __name__ == "__main__":
    main()
