"""Reasons to doubt a forecast."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base.wording import as_flag, counted, figure, percent, quoted
from engine.findings.checks.firmness import failures, other_units, undefined_metric
from engine.findings.checks.periods import period_warnings
from engine.findings.warning import StudyWarning
from engine.methods.models.catalogue import model_of
from engine.methods.options import COMBINE, GAPS, Option
from engine.questions.forecast import DROP_LAST, REAL
from engine.questions.forecast.choices import asked, grid_of
from engine.questions.forecast.notes import series_names, shocks_in_words
from engine.questions.forecast.planning import ForecastPlan
from engine.questions.forecast.recommending import FAIR_LEAD, lead_over
from engine.questions.forecast.result import ForecastResult
from engine.questions.forecast.series_table import future_table
from engine.study.choices import Study
from engine.tables.matching import Expected

_RANGES_FAIL = 0.85
_DAYS_TO_SETTLE = 130
_TELLING_SHARE = 0.1  # Of the sum of the series.


def _mending(warning: StudyWarning, study: Study, action: str, option: Option, value: str | bool) -> StudyWarning:
    flag = as_flag(option.key) + f" {value}" * isinstance(value, str)
    return replace(warning, action=action, fixed=option.set(study, value), flag=flag)


def _names(plan: ForecastPlan, series: np.ndarray) -> str:
    names = quoted(map(series_names(plan).__getitem__, series[:3]))
    return f"{counted(len(series), 'series', 'series')} ({'such as ' * (len(series) > 3)}{names})"


def irregular_rows(plan: ForecastPlan, _: ForecastResult) -> Iterator[StudyWarning]:
    grid, study = grid_of(plan.prepared, plan.study), plan.study
    found, unit = grid.mending, grid.calendar.unit
    may_be_zeros = asked(study).gaps is None and not plan.prepared.column(study.target).missing
    for warning in period_warnings(grid, study.target):
        if warning.code == "repeated-dates":
            warning = _mending(warning, GAPS.set(study, asked(study).gaps or "unknown"), "Add them up", COMBINE, "sum")
        if warning.code == "gaps" and may_be_zeros and not found.zeros.count:
            warning = replace(warning, remedy="If no row means that nothing happened, count them as zeros.")
            warning = _mending(warning, study, "Count them as zeros", GAPS, "zero")
        yield warning
    if found.shortfall:
        message = f"The last {unit}, {found.cut_last}, is {percent(found.shortfall)} below what was expected of it, as "
        message += "if it were unfinished. So it was left out, and the forecast starts with it."
        warning = StudyWarning("unfinished-period", message, "If it was whole, say so.", action="It was whole")
        kept = REAL.set(plan.study, (*asked(plan.study).real, found.cut_last))
        yield replace(warning, fixed=kept, flag=f'--real "{found.cut_last}"')
    elif found.cut_last:
        message = (
            f"The last {unit}, {found.cut_last}, is unfinished, so it was left out and the forecast starts with it."
        )
        yield StudyWarning("unfinished-period", message)


def last_period(plan: ForecastPlan, _: ForecastResult) -> Iterator[StudyWarning]:
    """One that is dated in the present, but is not low enough to have been left out."""
    calendar, mending = plan.panel.calendar, grid_of(plan.prepared, plan.study).mending
    if asked(plan.study).made_within and not mending.cut_last:
        label = calendar.label(plan.panel.next_tick - 1)
        message = (
            f"The last {calendar.unit}, {label}, was not yet over when it was first studied, so it may be unfinished."
        )
        warning = StudyWarning("unfinished-period", message, "If so it drags the forecast down: leave it out.")
        yield _mending(warning, plan.study, "Leave it out", DROP_LAST, True)


def recent_shocks(plan: ForecastPlan, result: ForecastResult) -> Iterator[StudyWarning]:
    """Too little has followed them to be sure of what they are. Among many series, a few such are usual."""
    panel, recent = plan.panel, []
    for one in result.shocks:
        since = panel.lengths[one.series] - (one.shock.start if one.shock.kind in ("shift", "end") else one.shock.stop)
        is_lasting = one.shock.kind in ("shift", "end", "launch")
        recent += [one] * bool(since * (panel.calendar.days or 30) < _DAYS_TO_SETTLE if is_lasting else since == 0)
    if not recent:
        return
    sizes = np.array([np.nanmean(np.abs(panel.history(series))) for series in range(panel.own)])
    if sizes[list({one.series for one in recent})].sum() >= _TELLING_SHARE * sizes.sum():
        message = f"It is too soon to be sure of this: {shocks_in_words(panel, series_names(plan), recent)}."
        yield StudyWarning("recent-shock", message, "If you know better, say so.", {"count": len(recent)})


def naive(_: ForecastPlan, result: ForecastResult) -> Iterator[StudyWarning]:
    rival, best, metric = result.best_naive, result.leading, result.metric
    pair = result.comparison.of(best.id, rival.id)
    if (pair and pair.conclusion == "better") or lead_over(result, best, rival) >= FAIR_LEAD:
        return
    theirs, ours = (metric.show(outcome.estimate(metric.name)) for outcome in (rival, best))
    message = f'No model is clearly better than "{rival.name}", whose {metric.label} was {theirs} against {ours} for '
    remedy = "The difference may be luck, so keep that forecast beside the model's."
    if result.recommended is rival:
        remedy = "It is clearly the better, so it is recommended, unless you can add inputs that are known in advance."
    values: dict[str, float | str | list[str]] = {"candidates": [best.id], "against": rival.id}
    yield StudyWarning("no-better-than-naive", f"{message}{best.name}.", remedy, values)


def inputs(plan: ForecastPlan, _: ForecastResult) -> Iterator[StudyWarning]:
    if future := future_table(plan.original, plan.prepared, plan.study):
        yield from other_units(Expected.of(plan.prepared, plan.study.input_columns, ()).unit_changes(future))
    rows = plan.panel.coming_rows
    for column in map(plan.table.column, plan.study.input_columns):
        coming, before = column.values[rows], np.delete(column.values, rows)
        if column.levels is not None:
            if new := quoted(column.labels[code] for code in np.setdiff1d(coming, before) if code >= 0):
                message = (
                    f'"{column.name}" will be {new}, which it has never been, so the forecast allows nothing for it.'
                )
                yield StudyWarning("unseen-categories", message, "Check its spelling.", {"columns": [column.name]})
            continue
        low, high, coming = np.fmin.reduce(before), np.fmax.reduce(before), coming[~np.isnan(coming)]
        if len(coming) and not low - (slack := (high - low) / 4) <= coming.min() <= coming.max() <= high + slack:
            message = f'"{column.name}" will run from {figure(coming.min())} to {figure(coming.max())}, but has only '
            message += f"been from {figure(low)} to {figure(high)}, so its effect there is a guess."
            yield StudyWarning("out-of-range", message, "Check its values and its unit.", {"columns": [column.name]})


def ranges(_: ForecastPlan, result: ForecastResult) -> Iterator[StudyWarning]:
    if (held := float(result.outlook.held.mean())) < _RANGES_FAIL:
        message = f"In the backtests the 95% ranges held only {percent(held)} of the values. "
        message += f"The forecast's own allow for {'all but the shocks among ' * bool(result.shocks)}those misses, "
        message += "but this series can surprise."
        yield StudyWarning("ranges-missed", message, "Look at the backtests for what happened.", {"share": held})


def thin_history(plan: ForecastPlan, result: ForecastResult) -> Iterator[StudyWarning]:
    panel = plan.panel
    calendar, longest = panel.calendar, int(panel.lengths.max())
    for season in calendar.seasons:
        # A short history of hours is not expected to know the year.
        is_expected = season is calendar.seasons[0] or season.name == "week" or panel.horizon * calendar.days > 20
        if is_expected and longest < 2 * season.length + panel.horizon:
            who = "The past tests had" if longest >= 2 * season.length else "There are"
            message = f"{who} fewer than two {season.name}s of history, too few to be sure of a pattern that repeats "
            remedy = f"It takes {calendar.counted(2 * season.length + panel.horizon)} to learn and test one."
            yield StudyWarning("short-history", f"{message}each {season.name}.", remedy)
            break
    if panel.own < 10 and plan.offsets[0] < 3 * panel.horizon:
        message = f"The past tests cover only {calendar.counted(plan.offsets[0])}, so the errors and ranges are rough."
        yield StudyWarning("rough-interval", message, "Treat them as a guide, or forecast less far ahead.")
    if len(untested := np.setdiff1d(np.arange(panel.own), panel.series_of(result.rows))):
        message = f"Too short to be tested, and so forecast with no known error: {_names(plan, untested)}."
        yield StudyWarning("untested-series", message, values={"count": len(untested)})


def uneven_series(plan: ForecastPlan, result: ForecastResult) -> Iterator[StudyWarning]:
    panel = plan.panel
    if (ended := grid_of(plan.prepared, plan.study).mending.ended).count:
        message = f"{counted(ended.count, 'series', 'series')} stopped before the table's last {panel.calendar.unit} "
        message += f"({'such as ' * (ended.count > 1)}{ended.first}), and {'have' if ended.count > 1 else 'has'} "
        message += "no forecast" + " and no part in the totals" * bool(len(panel.totals)) + "."
        yield StudyWarning("ended-early", message, values={"count": ended.count})
    if len(stale := np.flatnonzero(~panel.is_current)):
        message = f"{_names(plan, stale)} stopped before the table's last {panel.calendar.unit}. "
        message += "As that is most of them, each is forecast from its own end, even where that is past."
        remedy = "If having no row means zero, say so."
        yield StudyWarning("ended-early", message, remedy, {"count": len(stale)}, flag="--gaps zero")
    best = result.leading
    failed = np.intersect1d(result.outlooks[best.id].stand_ins, panel.series_of(result.rows))
    if len(failed := np.setdiff1d(failed, stale) if model_of(best.candidate).is_pooled else failed):
        which = f" to {_names(plan, failed)}" if panel.own > 1 else ""
        message = f"{best.name} could not always be fitted{which}, and the naive forecast stood in."
        yield StudyWarning("series-failed", message, values={"candidates": [best.id], "count": len(failed)})


CHECKS = (
    *(failures, last_period, irregular_rows, recent_shocks, inputs, naive),
    *(undefined_metric, ranges, uneven_series, thin_history),
)
