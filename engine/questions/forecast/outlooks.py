"""A forecast as rows, its errors series by series and by distance, and how an earlier one has turned out."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base.wording import counted, figure
from engine.explain.predictions import decimals_of, held_out_table, output_column
from engine.exports.documents import Json, keys_of
from engine.methods.scoring.sums import each, sum_by
from engine.questions.forecast.choices import asked
from engine.questions.forecast.result import ForecastFocus, ForecastRun, outlook_of
from engine.tables.periods.gridding import series_name
from engine.tables.table import Table
from engine.validation.scores import Outcome


def forecast_table(focus: ForecastFocus) -> Table:
    run, result, outlook = focus.run, focus.run.result, outlook_of(focus)
    rows = replace(run.table, columns=tuple(map(run.table.column, result.study.splitting_columns)))
    lines = {"predicted": outlook.predicted, "predicted_low": outlook.low, "predicted_high": outlook.high}
    decimals = decimals_of(result.actual)
    added = (output_column(name, values, result.is_duration, decimals) for name, values in lines.items())
    return rows.take(run.panel.coming_rows).with_columns(added)


def series_names(run: ForecastRun, which: list[int] | slice = slice(None)) -> list[str]:
    keys = list(map(run.table.column, asked(run.result.study).series))
    return [series_name(keys, row) for row in run.panel.starts[which].tolist()]


def largest_first(run: ForecastRun) -> np.ndarray:
    """The series, by the size of their forecasts."""
    sizes = np.abs(run.result.outlook.predicted).reshape(len(run.panel), -1).sum(axis=1)
    return np.argsort(-sizes, kind="stable")


@dataclass(frozen=True)
class Grouping:
    """The tested rows, sorted into series or distances."""

    run: ForecastRun
    groups: np.ndarray
    count: int

    @classmethod
    def by_series(cls, run: ForecastRun) -> "Grouping":
        return cls(run, run.panel.series_of(run.result.rows), len(run.panel))

    @classmethod
    def by_distance(cls, run: ForecastRun) -> "Grouping":
        return cls(run, run.result.backtests.steps - 1, run.panel.horizon)

    def scores(self, outcome: Outcome) -> dict[str, np.ndarray]:
        """Every metric, with NaN for a group that was not tested."""
        result = self.run.result
        terms = result.target.terms(slice(None), outcome.predictions)
        sums = each(terms, lambda values: sum_by(self.groups, values, self.count))
        return {metric.name: metric.score(sums, 0) + np.zeros(self.count) for metric in result.metrics}

    def means(self, values: np.ndarray) -> np.ndarray:
        counts = np.bincount(self.groups, minlength=self.count)
        return np.bincount(self.groups, values, self.count) / np.where(counts, counts, np.nan)


def hindsight(earlier: ForecastRun, run: ForecastRun) -> str:
    """Empty unless the run's table has values for periods that the earlier one forecast."""
    outlook, studies = earlier.result.outlook, (earlier.result.study, run.result.study)
    if len({(one.target, asked(one).series, asked(one).combine) for one in studies}) > 1:
        return ""
    calendar, rows = earlier.panel.calendar, earlier.panel.coming_rows
    if calendar.unit != run.panel.calendar.unit:
        return ""
    numbers = {name: number for number, name in enumerate(series_names(run))}
    series = np.repeat([numbers.get(name, -1) for name in series_names(earlier)], earlier.panel.horizon)
    times = calendar.times(earlier.panel.ticks_of(rows))
    places = run.panel.calendar.ticks(times) - run.panel.first_ticks[series]
    is_inside = (series >= 0) & (places >= 0) & (places < run.panel.lengths[series])
    actual = np.where(is_inside, run.panel.values[np.where(is_inside, run.panel.starts[series] + places, 0)], np.nan)
    if not (known := int(np.count_nonzero(~np.isnan(actual)))):
        return ""
    error = float(np.nanmean(np.abs(outlook.predicted - actual)))
    held = int(np.count_nonzero((outlook.low <= actual) & (actual <= outlook.high)))
    expected = figure(earlier.result.recommended.estimate("mae"))
    return (
        f"The forecast of {earlier.result.date} can now be checked on {counted(known, 'value')}: it missed by "
        f"{figure(error)} on average, against {expected} in its past tests, and its ranges held {held:,} of them."
    )


def forecast_document(focus: ForecastFocus) -> Json:
    run, result, outlook = focus.run, focus.run.result, outlook_of(focus)

    def errors(grouping: Grouping, outcome: Outcome) -> Json:
        scores = grouping.scores(outcome)
        return {name: scores[name] for name in ("mae", "mase")}

    own = errors(Grouping.by_series(run), focus.outcome)
    return {
        "candidate": focus.outcome.name,
        **keys_of(asked(result.study), "horizon", "country"),
        "period": run.panel.calendar.unit,
        "season": run.panel.calendar.season,
        "ranges_held": float(outlook.held.mean()),
        "hindsight": result.hindsight or None,
        "by_distance": [{"name": one.name, **errors(Grouping.by_distance(run), one)} for one in result.scored],
        "series": [
            {"name": name, "periods": int(length), "mae": mae, "mase": mase}
            for name, length, mae, mase in zip(series_names(run), run.panel.lengths, own["mae"], own["mase"])
        ],
    }


def backtests_table(focus: ForecastFocus) -> Table:
    result = focus.run.result
    return held_out_table(focus.run, backtest=result.first_split + 1, ahead=result.backtests.steps)
