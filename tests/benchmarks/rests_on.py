"""What it costs to find the columns that a score rests on, and how near its estimate is to a run without them.

The tables and targets are picked at random. Give a seed and a count; the defaults are 2 and 40. It exits 1 if the
search adds over 15% to any default study.
"""

import itertools
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from engine.base.progress import unwatched
from engine.explain.foundations import with_foundations
from engine.questions import USUAL
from engine.questions.rows import RowStages
from engine.system.processes import SPAWN, usable_cores
from engine.validation.evaluation import evaluate
from engine.workflow import plan_study
from tests.benchmarks.measuring import heading, line
from tests.benchmarks.sweep import ONE_CORE, is_amount, studies

MOST_ADDED = 0.15


def is_target(column):
    return is_amount(column) or (1 < column.distinct <= 5 and column.kind != "date")


def load_libraries():
    import lightgbm  # noqa: F401
    import sklearn.ensemble  # noqa: F401


def measured(case):
    """The share of processor time that it adds, and the share of the lead that is left, as estimated and as run."""
    name, table, study = case
    plan, start = plan_study(table, study), time.process_time()
    result, judged = RowStages.test(USUAL.stages, plan, ONE_CORE, unwatched, None, ()), time.process_time()
    result = with_foundations(plan, result)
    added, best, metric = (time.process_time() - judged) / (judged - start), result.recommended, result.metric.name
    if not (found := result.foundation(best)):
        return None
    (own, estimated), blind = result.with_and_without(best, metric), result.baseline.estimate(metric)
    rest = replace(study.with_afterwards(*found.columns), models=(best.candidate.model,))
    real = evaluate(plan_study(table, rest), ONE_CORE).top.estimate(metric) if all(rest.input_sets) else blind
    left = (max((blind - one) / (blind - own), 0.0) for one in (estimated, real))
    return added, name, study.target, ", ".join(found.columns), *left


def main(seed=2, count=40):
    with ProcessPoolExecutor(usable_cores(), SPAWN, load_libraries) as pool:
        found = sorted(filter(None, pool.map(measured, itertools.islice(studies(seed, is_target), count))))
    heading("Time added", "Table", "Target", "Rests on", "Lead left, estimated", "Lead left, run")
    for cells in found:
        line(*cells)
    added, gaps = [cells[0] for cells in found], [abs(cells[-2] - cells[-1]) for cells in found]
    print(f"\n{len(found)} of {count} beat the baseline. Time added: median {np.median(added):.1%}, ", end="")
    print(f"most {max(added):.1%}. Share of the lead left: off by a median of {np.median(gaps):.1%}, ", end="")
    print(f"and at most {max(gaps):.1%}.")
    return int(max(added) > MOST_ADDED)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
