"""How often the default models' 95% intervals hold the true error, with large public tables as the populations.

python resources/tasks.py benchmark real_tables [TABLE ...] [--trials 100] [--seed 3] [--model NAME] [--jobs N]

Each trial runs a study with every default on a sample. The truth is the score, on the rest of the table, of the model
fitted on the whole sample. It exits with 1 if a target is missed.
"""

import argparse
import itertools
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import UserError
from engine.findings.uncertainty.intervals import intervals
from engine.findings.uncertainty.tails import rough_metrics
from engine.findings.uncertainty.tenths import top_tenth
from engine.methods.models.catalogue import MODELS
from engine.methods.tasks import task_of
from engine.planning.advice import advise
from engine.study.choices import Choice, Scheme, Study
from engine.system.processes import SPAWN
from engine.validation.runners import Machines
from engine.workflow import plan_study
from tests.benchmarks.coverage import run
from tests.benchmarks.measuring import heading, line
from tests.benchmarks.populations import NAMED, POPULATIONS, UNSEEN, draw
from tests.support import run_study

SIZES = (200, 1_000)
MOST_IN_A_CELL, MOST_OVERALL, MOST_WARNINGS_ON_LIGHT_TAILS = 0.10, 0.05, 0.20
LIGHT_TAILED = ("hotel_rates",)


@dataclass(frozen=True)
class Trial:
    cell: tuple[str, int, str]  # The table, the rows and the model.
    warned: bool
    missed: dict[str, bool]
    rough: tuple[str, ...]  # The metrics that this candidate was warned of for.


def measure(name, rows, seed, model=None):
    table = draw(name, rows, seed)
    sample, study = replace(table, companion=None), Study(POPULATIONS[name].target, seed=seed)
    try:
        study = plan_study(sample, study).study
    except UserError:  # A small sample may hold one class only.
        return []
    # The sample is random, so its order in time is not what is asked about.
    study = replace(study, scheme=advise(sample, study).shuffled)
    models = (Choice(model),) if model else study.models
    if not all(task_of(study).predicts in MODELS[choice.name].estimators for choice in models):
        return []
    result = run_study(sample, replace(study, models=models), Machines(jobs=1))
    truth = run(table, replace(result.study, scheme=Scheme("custom", companion="test")))
    trials = []
    for outcome, true in zip(result.outcomes, truth.outcomes):
        pairs = {metric: (found, true.estimate(metric)) for metric, found in intervals(result, outcome).items()}
        if (tenth := top_tenth(result, outcome)) and (true_tenth := top_tenth(truth, true)):
            pairs["top tenth"] = tenth.found, true_tenth.found.estimate
        missed = {
            metric: not found.low <= value <= found.high
            for metric, (found, value) in pairs.items()
            if found.low is not None and value is not None
        }
        cell = name, rows, outcome.candidate.model.name
        trials.append(Trial(cell, result.has_warning("heavy-tail"), missed, rough_metrics(result, outcome)))
    return trials


def unwarned_misses(trials, metric):
    """None are counted for a metric that was seldom defined, such as the precision of a model that flags nothing."""
    misses = [one.missed[metric] and metric not in one.rough for one in trials if metric in one.missed]
    return misses if len(misses) >= len(trials) / 4 else []


def share(events):
    return f"{100 * np.mean(events):.1f}" if events else ""


def report(title, trials):
    """Prints the figures, and returns the targets that they miss."""
    cells, faults = defaultdict(list), []
    for trial in trials:
        cells[trial.cell].append(trial)
    metrics = list(dict.fromkeys(metric for trial in trials for metric in trial.missed))
    tails = ["`heavy-tail`", "rmse, warned or not"] if "rmse" in metrics else []
    print(f"\n{title}: % of trials in which the interval missed without a warning")
    heading("Table", "Rows", "Model", "Trials", *metrics, *tails)
    for cell, found in (*cells.items(), (("All", "", ""), trials)):
        misses = {metric: unwarned_misses(found, metric) for metric in metrics}
        warned = [one.warned for one in found if "rmse" in one.missed]
        any_miss = [one.missed["rmse"] for one in found if "rmse" in one.missed]
        line(*cell, len(found), *map(share, (*misses.values(), *([warned, any_miss] if tails else []))))
        limit = MOST_OVERALL if cell[0] == "All" else MOST_IN_A_CELL
        faults += [f"{title}, {cell}: {name}" for name, events in misses.items() if events and np.mean(events) > limit]
        if cell[0] in LIGHT_TAILED and np.mean(warned) > MOST_WARNINGS_ON_LIGHT_TAILS:
            faults.append(f"{title}, {cell}: too many warnings")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(POPULATIONS))
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--model", help="this one, in place of the default models")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    seeds = [options.seed * 100_000 + number for number in range(options.trials)]
    groups = {"Chosen tables": options.tables} if options.tables else {"Named tables": NAMED, "Unseen tables": UNSEEN}
    faults = []
    with ProcessPoolExecutor(options.jobs, SPAWN) as pool:
        for title, names in groups.items():
            tasks = itertools.product(names, SIZES, seeds, [options.model])
            trials = list(itertools.chain(*pool.map(measure, *zip(*tasks), chunksize=5)))
            for kind, metric in (("numbers", "rmse"), ("classes", "brier")):
                if of_kind := [trial for trial in trials if metric in trial.missed]:
                    faults += report(f"{title}, {kind}", of_kind)
    sys.exit("\n".join(["\nOver the target:", *faults]) if faults else 0)


if __name__ == "__main__":
    main()
