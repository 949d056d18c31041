"""How time and memory grow with the columns.

python resources/tasks.py benchmark columns [wide short]

Of every ten columns, six are numbers, three are categories of 5, 40 and 500 levels, and one is a date.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine import workflow
from engine.pages.focus import Focus
from engine.study.choices import Scheme
from engine.study.presentation import Presentation
from engine.tables.table import SECONDS_PER_DAY
from tests.benchmarks.measuring import heading, line, megabytes, ratio, timed
from tests.support import labels, make_study, make_table, run_of, run_study, with_pages


def mixed_table(rows, columns):
    random, cells, target = np.random.default_rng(0), {}, np.zeros(rows)
    for number in range(columns):
        kind = number % 10
        if kind < 6:
            cells[f"x{number}"] = values = random.normal(size=rows)
            target += values * (number < 20) + np.sin(2 * values) * (number < 3)
        elif kind < 9:
            codes = random.integers(levels := (5, 40, 500)[kind - 6], size=rows)
            cells[f"c{number}"] = labels(codes)
            target += random.normal(0, 0.5, levels)[codes] * (number < 20)
        else:
            cells[f"d{number}"] = random.integers(18_000, 19_500, rows) * float(SECONDS_PER_DAY)
    table = make_table(cells | {"y": target + random.normal(size=rows)})
    return replace(
        table, columns=tuple(replace(one, kind="date") if one.name[0] == "d" else one for one in table.columns)
    )


def study_work(rows, columns, model, with_report):
    table, study = (
        mixed_table(rows, columns),
        make_study("y", model, scheme=Scheme("kfold" if model == "ridge" else "holdout")),
    )
    run_study(mixed_table(200, 10), study)

    def work():
        run = run_of(table, run_study(table, study))
        if with_report:
            run = with_pages(Focus(run, run.result.recommended), "drivers").run
            with tempfile.TemporaryDirectory() as folder:
                workflow.write_report(Focus(run, run.result.recommended, Presentation()), Path(folder) / "report.html")

    return work


def wide():
    heading("Work", "200 columns", "400 columns", "Ratio", "Goal")
    for rows, model, with_report in ((40_000, "ridge", False), (40_000, "ridge", True), (2_000, "blend", False)):
        title = f"{model} on {rows:,} rows" + " with a report" * with_report
        cases = [(rows, columns, model, with_report) for columns in (200, 400)]
        half, whole = (megabytes(study_work, *case)[1] for case in cases)
        line(f"{title}: MB added", half, whole, ratio(whole / half), "at most 2.2×")
        half, whole = (timed(study_work(*case), 1)[0] for case in cases)
        line(f"{title}: seconds", half, whole, ratio(whole / half), "")


def short():
    heading("Ridge on 30 rows", "Seconds")
    for columns in (2_500, 5_000):
        numbers = np.random.default_rng(0).normal(size=(columns, 30))
        table = make_table({f"c{number}": values for number, values in enumerate(numbers)})
        line(f"{columns:,} columns", timed(lambda table=table: run_study(table, make_study("c0", "ridge")))[0])


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ("wide", "short"):
        globals()[chosen]()
