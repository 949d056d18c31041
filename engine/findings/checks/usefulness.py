"""Whether the predictions beat what can be had without a model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base.wording import counted, figure, listed, percent
from engine.findings.result import Result
from engine.findings.sizes import find_size
from engine.findings.uncertainty.tenths import end_tenths
from engine.findings.warning import StudyWarning
from engine.methods.models.catalogue import MODELS, blend_like
from engine.methods.models.naive import rule_words
from engine.methods.splits.splitters import LeaveOneOut
from engine.planning.families import advise_family
from engine.planning.plan import Plan


def baseline(_: Plan, result: Result) -> Iterator[StudyWarning]:
    task, pairs = result.task, result.comparison.against_baseline
    if not pairs or any(pair.conclusion == "better" for pair in pairs):
        return
    message = f"By {result.metric.label}, no candidate is clearly better than always {result.baseline_words}."
    remedy = "Look for more telling inputs, or more rows."
    # In time order a trend alone would rank the rows.
    ends = None if result.naive else end_tenths(result, result.recommended)
    if ends:
        message += (
            f" Yet {result.recommended.name} does rank the rows: the {task.average_words()} was {task.show(ends[0])} "
        )
        message += f"in the tenth that it put lowest, and {task.show(ends[1])} in the highest."
        remedy = "Use it to tell groups of rows apart, not to predict single ones."
    yield StudyWarning("no-better-than-baseline", message, remedy, dict(zip(("lowest", "highest"), ends or ())))


def naive(_: Plan, result: Result) -> Iterator[StudyWarning]:
    if not result.naive:
        return
    rival, best, metric = result.best_naive, result.recommended, result.metric
    pairs = [pair for pair in result.comparison.against_naive if pair.against == rival.id]
    if pairs and all(pair.conclusion != "better" for pair in pairs):
        theirs, ours = (metric.show(outcome.estimate(metric.name)) for outcome in (rival, best))
        message = f"No candidate is clearly better than {rule_words(rival.candidate)}, "
        message += f"whose {metric.label} was {theirs} against {ours} for {best.name}."
        remedy = "The lead may be luck, so keep that forecast beside the model's."
        if result.merit(rival) >= result.merit(best):
            remedy = "Forecast that way, unless you can add inputs that are known in advance."
        yield StudyWarning("no-better-than-naive", message, remedy, {"candidates": [best.id], "against": rival.id})


def mostly_size(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    # The last known value is the harder yardstick.
    study = plan.study
    if result.naive or study.exposure:
        return
    if size := find_size(plan.table, result.rows, result.target, study.input_columns):
        flat = size.rate * plan.table.column(size.column).values[result.rows]
        error = float(np.average(np.abs(flat - result.actual)[result.tested], weights=result.tested_weights))
        message = f'"{study.target}" mostly grows with "{size.column}": one flat rate for each unit is off by '
        message += f"only {figure(error)} on average, against {figure(result.recommended.estimate('mae'))} for "
        remedy = "Judge the model against that, and not by R² or against the mean."
        values: dict[str, float | str | list[str]] = {"columns": [size.column], "error": error}
        warning = StudyWarning("mostly-size", f"{message}{result.recommended.name}.", remedy, values)
        fixed = replace(study, exposure=size.column, models=(), metric=None).without([size.column])
        can_be_fixed = all(fixed.input_sets) and size.column != study.weight
        yield replace(warning, action="Make it the exposure", fixed=fixed) if can_be_fixed else warning


def impossible_predictions(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    best, family = result.recommended, advise_family(result.target, plan.study)
    if not family or best.given or not (rows := int(np.count_nonzero(best.predictions[result.tested] < 0))):
        return
    message = f"In its test, {best.name} predicted less than zero for {counted(rows, 'row')}, although "
    message += f'"{plan.study.target}" never is. For new rows, such a prediction is raised to zero.'
    label = MODELS[family.model.name].label
    fixed = replace(plan.study, models=(family.model, blend_like(family.model)), metric=None)
    yield StudyWarning(
        "negative-predictions",
        message,
        f"{label} needs no such mending.",
        {"candidates": [best.id], "rows": rows},
        f"Use {label}",
        fixed,
    )


def classes(plan: Plan, result: Result) -> Iterator[StudyWarning]:
    counts = {label: int(np.count_nonzero(result.actual == code)) for code, label in enumerate(result.classes)}
    folds = 5 if isinstance(plan.splits, LeaveOneOut) or plan.splits.per_pass == 1 else plan.splits.per_pass
    if rare := [label for label, count in counts.items() if count < folds]:
        names = listed((f'"{label}" ({counted(counts[label], "row")})' for label in rare), 4)
        message = f"Too few rows of class {names} for every split to train and test on it, "
        remedy = "Merge it with another class, use fewer folds, or collect more rows."
        yield StudyWarning("rare-class", f"{message}so its figures are unreliable.", remedy, {"classes": rare})
    if result.rare_class is not None:
        sizes = np.bincount(result.actual, result.weights)
        commonest, share = result.classes[sizes.argmax()], float(sizes.max() / sizes.sum())
        message = f'{percent(share)} of the rows are "{commonest}", so accuracy looks good even for a blind guess.'
        remedy = "Go by the other figures, and choose a cut-off under Decisions."
        yield StudyWarning("imbalance", message, remedy, {"classes": [commonest], "share": share})
