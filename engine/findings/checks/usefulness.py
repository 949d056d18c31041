"""Whether the predictions beat what can be had without a model."""

from collections.abc import Iterator

import numpy as np

from engine.findings.comparison import against
from engine.findings.sizes import find_size
from engine.findings.tenths import end_tenths, is_lopsided
from engine.methods.splits import LeaveOneOut
from engine.validation.planning import Plan
from engine.validation.result import Finding, Result
from engine.wording import counted, figure, listed, percent


def baseline(_: Plan, result: Result) -> Iterator[Finding]:
    differences = against(result, result.baseline)
    if not differences or any(one.conclusion == "better" for one in differences):
        return
    guess = "the usual share of each class" if result.classes else "the mean"
    message = f"By {result.metric.label}, no candidate is clearly better than always guessing {guess}."
    # In time order a trend alone would rank the rows.
    if not result.naive and (ends := end_tenths(result, result.best)):
        low, high = map(percent if result.classes else figure, ends)
        measure = f'the share of "{result.classes[result.positive]}" was' if result.classes else "the average was"
        yield Finding(
            "no-better-than-baseline",
            f"{message} Yet {result.best.name} does rank the rows: {measure} {low} in the tenth that it put lowest, "
            f"and {high} in the highest.",
            "Use it to tell groups of rows apart, not to predict single ones.",
        )
    else:
        yield Finding("no-better-than-baseline", message, "Look for more telling inputs, or more rows.")


def naive(_: Plan, result: Result) -> Iterator[Finding]:
    if not result.naive:
        return
    rival, metric = max(result.naive, key=result.merit), result.metric
    differences = [one for one in against(result, *result.naive) if one.against == rival.name]
    if differences and all(one.conclusion != "better" for one in differences):
        yield Finding(
            "no-better-than-naive",
            f"No candidate is clearly better than repeating the {rival.name.lower()}, whose {metric.label} was "
            f"{metric.show(rival.estimate(metric.name))} against {metric.show(result.best.estimate(metric.name))} "
            f"for {result.best.name}.",
            "Forecast that way, unless you can add inputs that are known in advance."
            if result.merit(rival) >= result.merit(result.best)
            else "The lead may be luck, so keep that forecast beside the model's.",
        )


def mostly_size(plan: Plan, result: Result) -> Iterator[Finding]:
    if result.classes or result.naive:  # The last known value is the harder yardstick.
        return
    if size := find_size(plan.table, result.rows, result.actual, plan.study.input_columns):
        target, tested = plan.study.target, result.tested
        flat = size.rate * plan.table.column(size.column).values[result.rows[tested]]
        yield Finding(
            "mostly-size",
            f'"{target}" mostly grows with "{size.column}": one flat rate for each unit is off by '
            f"only {figure(float(np.abs(flat - result.actual[tested]).mean()))} on average, against "
            f"{figure(result.best.estimate('mae'))} for {result.best.name}.",
            "Judge the model against that, and not by R² or against the mean.",
        )


def classes(plan: Plan, result: Result) -> Iterator[Finding]:
    if not result.classes:
        return
    counts = np.bincount(result.actual)
    folds = 5 if isinstance(plan.splits, LeaveOneOut) or plan.splits.per_pass == 1 else plan.splits.per_pass
    if rare := [
        f'"{label}" ({counted(int(count), "row")})' for label, count in zip(result.classes, counts) if count < folds
    ]:
        yield Finding(
            "rare-class",
            f"Too few rows of class {listed(rare, 4)} for every split to train and test on it, "
            f"so its figures are unreliable.",
            "Merge it with another class, use fewer folds, or collect more rows.",
        )
    if is_lopsided(result):
        yield Finding(
            "imbalance",
            f'{percent(counts.max() / counts.sum())} of the rows are "{result.classes[counts.argmax()]}", '
            f"so accuracy looks good even for a blind guess.",
            "Judge by how well the rows are ranked, and choose a threshold under Decisions.",
        )
