"""Each split's rows and metrics, with their mean and spread."""

import numpy as np

from engine.findings.result import Result
from engine.methods.scoring.metrics import Metric
from engine.pages.blocks import Block, Cell, Listing, Text
from engine.pages.focus import Focus, count_cell, metric_cell, metric_heading
from engine.pages.standing.answer import leading_metrics

_MOST_IN_ONE_TABLE = 20
_SIZES = {
    "Trained on": "The different rows that the model learnt from.",
    "Tested on": "The rows that were held out. In the window, click a split to see them.",
}


def splits_table(focus: Focus, first: Metric, is_brief: bool) -> list[Block]:
    """Of the candidate in focus. A brief one has the leading metrics, and no long list."""
    result, outcome = focus.result, focus.outcome
    if not result.study.models:
        return []
    wanted = dict.fromkeys([first, *leading_metrics(result), *([] if is_brief else result.metrics)])
    scores = {metric: outcome.scores[metric.name].folds for metric in wanted}
    if all(values is None for values in scores.values()):
        return [Text("A leave-one-out test holds out one row at a time, so it has pooled figures only.", "quiet")]
    folds = {metric: values for metric, values in scores.items() if values is not None and np.isfinite(values).any()}
    rows: list[list[Cell]] = [
        [
            f"{at + 1:,}",
            *map(count_cell, sizes),
            *(metric_cell(metric, float(one[at])) for metric, one in folds.items()),
        ]
        for at, sizes in enumerate(focus.run.split_sizes)
    ]
    header = ["Split", *_SIZES, *(metric_heading(metric, focus.unit) for metric in folds)]
    tips = ["One pair of training and test rows.", *_SIZES.values(), *(metric.advice for metric in folds)]
    title, keys = f"Each split of {outcome.name}", range(len(rows))
    if result.splits == 1:
        return [Listing(title, header, rows, tips, keys)]
    summary = _summary(focus, folds)
    notes = _notes(focus.result, folds, summary)
    if len(rows) <= _MOST_IN_ONE_TABLE:
        return [Listing(title, header, [*rows, *summary], tips, keys, bold_row=len(rows)), *notes]
    title = title if len(rows) == result.splits else f"The first {len(rows):,} splits of {outcome.name}"
    short = [[label, *cells] for label, _, _, *cells in summary]
    over_all = Listing(f"{outcome.name}, over its {result.splits:,} splits", ["", *header[3:]], short, bold_row=0)
    return [*[Listing(title, header, rows, tips, keys)] * (not is_brief), over_all, *notes]


def _summary(focus: Focus, folds: dict[Metric, np.ndarray]) -> list[list[Cell]]:
    defined = [values[np.isfinite(values)] for values in folds.values()]
    lines: dict[str, list[float | None]] = {
        "Mean": [float(values.mean()) for values in defined],
        "Spread (SD)": [float(values.std(ddof=1)) if len(values) > 1 else None for values in defined],
        "Estimate": [focus.outcome.estimate(metric.name) for metric in folds],
    }
    return [[label, "", "", *map(metric_cell, folds, values)] for label, values in lines.items()]


def _notes(result: Result, folds: dict[Metric, np.ndarray], summary: list[list[Cell]]) -> list[Text]:
    means, _, estimates = summary
    notes = ["The spread is that of single splits, so it is not the doubt about the estimate: its interval is."]
    if list(map(str, means[1:])) != list(map(str, estimates[1:])):
        is_bootstrap = result.study.scheme.name == "bootstrap"
        why = "has the .632+ correction" if is_bootstrap else "pools the held-out rows"
        notes.append(f"The estimate, which the answer gives, {why}, so it can differ from the mean.")
    if not all(np.isfinite(values).all() for values in folds.values()):
        notes.append("A split with no figure is left out of the mean and the spread.")
    if result.threshold is not None and any(metric.rests_on_guesses for metric in folds):
        notes.append("Right and wrong guesses are counted at your cut-off, each row in the first split that tested it.")
    return [Text(" ".join(notes), "quiet")]


def folds_listing(result: Result) -> Listing:
    """Of every candidate, for a workbook."""
    metrics, rows = result.metrics, list[list[Cell]]()
    for outcome in result.scored:
        columns = [values for metric in metrics if (values := outcome.scores[metric.name].folds) is not None]
        for number, scores in enumerate(zip(*columns), 1):
            rows.append([outcome.name, count_cell(number), *map(metric_cell, metrics, map(float, scores))])
    return Listing("", ["Candidate", "Split", *(metric.label for metric in metrics)], rows)
