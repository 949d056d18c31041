"""Helpers that the tests and benchmarks share."""

import ctypes
import sys
from functools import reduce
from pathlib import Path

import numpy as np

from engine.base.progress import unwatched
from engine.pages.focus import Focus
from engine.questions import QUESTIONS, question_of
from engine.study.choices import Choice, Study
from engine.tables.options import Source
from engine.tables.table import Table, category_column, date_column, number_column
from engine.validation.runners import ALL_CORES
from engine.workflow import blocks_of, plan_study, prepared, run_plan

DATA = Path(__file__).parent / "data"
SAMPLES = Path(__file__).parent.parent / "resources" / "samples"
QUICKER = {"forest": "forest:n_estimators=8", "boosting": "boosting:max_iter=15"}
UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def make_table(columns):
    """A Table straight from arrays: numbers with NaN for missing, or labels with "" for missing."""
    made = []
    for name, values in columns.items():
        values = np.asarray(values)
        if values.dtype.kind in "fiub":
            made.append(number_column(name, values.astype(float)))
        elif values.dtype.kind == "M":
            made.append(date_column(name, values.astype("datetime64[s]").astype(float)))
        else:
            labels, codes = np.unique(values.astype(str), return_inverse=True)
            blank = int(labels[0] == "")
            made.append(category_column(name, codes - blank, labels[blank:].tolist()))
    return Table(tuple(made), np.arange(len(made[0].values)) + 2, Source("table"))


def choice(text):
    name, _, settings = text.partition(":")
    return Choice(
        name, tuple((key, float(value)) for key, value in (one.split("=") for one in settings.split(",") if one))
    )


def make_study(target, models="", encoders="", features="", **settings):
    """Models, encoders and sets of features are separated by spaces, and spelt as on the command line."""
    sets = tuple(tuple(tuple(feature.split(":")) for feature in one.split(",")) for one in features.split())
    return Study(
        target,
        models=tuple(map(choice, models.split())),
        encoders=tuple(map(choice, encoders.split())),
        input_sets=sets,
        **settings,
    )


def labels(codes, prefix="c"):
    return np.char.add(prefix, np.asarray(codes).astype(str))


def mixed_columns(rows=80, seed=0, classes=0):
    """Numbers, one with gaps, and a small and a many-level category, with columns to split by."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows))
    small, many = random.integers(3, size=rows), random.integers(rows // 4, size=rows)
    y = 20 + 2 * x - z + small + random.normal(size=rows)[many] + random.normal(size=rows)
    if classes:
        y = labels(np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y), "class")
    z[random.random(rows) < 0.1] = np.nan
    splitting = {"g": random.integers(12, size=rows), "t": random.integers(30, size=rows), "f": np.arange(rows) % 4}
    return {"x": x, "z": z, "small": labels(small), "many": labels(many), "y": y, **splitting}


def daily_sales(days=800, shops=1, coming=0, seed=0):
    """Saturdays sell 40% more, US holidays half, and each 1 on the price 10% less. The days to come have no sales."""
    import holidays

    random, dates = np.random.default_rng(seed), np.datetime64("2021-01-04") + np.arange(days + coming)
    is_off = np.isin(dates, np.array(list(holidays.US(years=range(2021, 2026))), "datetime64[D]"))
    usual = 100 * np.where(np.arange(len(dates)) % 7 == 5, 1.4, 1) * np.where(is_off, 0.5, 1)
    price = random.choice([8, 10, 10, 10], (shops, len(dates)))
    sales = np.arange(1, shops + 1)[:, None] * usual * 0.9 ** (price - 10) * random.lognormal(0, 0.03, price.shape)
    sales[:, days:] = np.nan
    shop = {"shop": labels(np.repeat(np.arange(shops), len(dates)), "shop ")} if shops > 1 else {}
    return {"date": np.tile(dates, shops), **shop, "price": price.ravel(), "y": sales.ravel()}


def write_csv(path, columns):
    import pandas as pd

    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def run_study(table, draft, machines=ALL_CORES, watch=unwatched, on_early=None):
    early = on_early and (lambda run: on_early(run.result))
    return run_plan(plan_study(table, draft), machines, watch, early).result


def run_of(table, result):
    return question_of(result.study).stages.run(table, result)


def stages_of(focus):
    return question_of(focus.result.study).stages


def with_pages(focus, *names):
    return prepared(focus, map(stages_of(focus).pages(focus.result.study).get, names))


def focus_of(table, result, *pages, **details):
    """On the recommended candidate, with these slow pages made."""
    return with_pages(Focus(run_of(table, result), result.recommended, **details), *pages)


def page(focus, name):
    return blocks_of(with_pages(focus, name), stages_of(focus).pages(focus.result.study)[name])


def reliance_of(focus):
    return stages_of(focus).reliance(focus.as_decided())


def study_of(question, target, models="", features="", **choices):
    """Of a question other than the usual one, with its options by name."""
    study = make_study(target, models, features=features, question=question)
    options = {option.name: option for option in QUESTIONS[question].options}
    return reduce(lambda so_far, name: options[name].set(so_far, choices[name]), choices, study)


def codes_of(result):
    return [warning.code for warning in result.warnings]


def values_of(table):
    return {column.name: [column.value_at(row) for row in range(len(table))] for column in table.columns}
