"""A forecast's sums, its errors series by series and by distance, and how an earlier one has turned out."""

from dataclasses import dataclass

import numpy as np

from engine.base.wording import counted, figure
from engine.methods.scoring.sums import each, sum_by
from engine.questions.forecast.choices import asked
from engine.questions.forecast.result import ForecastRun, Outlook
from engine.questions.forecast.spans import Span, main_span
from engine.validation.scores import Outcome


def largest_first(run: ForecastRun) -> np.ndarray:
    """The table's own series, by the size of their forecasts."""
    return np.argsort(-_sizes(run)[: run.panel.own], kind="stable")


def totals_in_order(run: ForecastRun) -> np.ndarray:
    """The whole, and then each level with its largest first."""
    return run.panel.own + np.lexsort([-_sizes(run)[run.panel.own :], run.panel.totals.levels])


def _sizes(run: ForecastRun) -> np.ndarray:
    return np.abs(run.by_series(run.result.outlook.predicted)).sum(axis=1)


def span_figures(run: ForecastRun, outlook: Outlook) -> np.ndarray:
    """The forecasts, the low ends and the high, by series and span. One that is under way has what has happened."""
    panel, spans, predicted = run.panel, run.result.spans, run.by_series(outlook.predicted)
    assert outlook.span_ends is not None
    figures = np.array([np.array([predicted[:, one.coming].sum(axis=1) for one in spans]).T, *outlook.span_ends])
    for at, span in enumerate(spans):
        if len(past := panel.next_tick + np.arange(span.start, 0)):
            figures[:, :, at] += [panel.happened(series, past).sum() for series in range(len(panel))]
    return figures if run.adds_up_over_time else figures / [one.stop - one.start for one in spans]


def main_figures(run: ForecastRun, outlook: Outlook) -> tuple[Span, np.ndarray]:
    """The same, for the one stretch that a manager asks about."""
    if (span := main_span(run.panel, run.result.spans)) in run.result.spans:
        return span, span_figures(run, outlook)[:, :, run.result.spans.index(span)]
    return span, run.figures_of(outlook)[:, :, 0]


@dataclass(frozen=True)
class SeriesTests:
    """The backtests of one series or total."""

    origins: np.ndarray
    rows: np.ndarray  # Of the panel.
    actual: np.ndarray
    predicted: np.ndarray
    held: np.ndarray

    @classmethod
    def of(cls, run: ForecastRun, outcome: Outcome, series: int) -> "SeriesTests":
        result, panel, outlook = run.result, run.panel, run.result.outlooks[outcome.id]
        lines = result.first_split, result.rows, result.actual, outcome.predictions, outlook.held
        if series >= panel.own:
            assert result.backtests.totals and outlook.totals
            tests, own = result.backtests.totals, outlook.totals
            lines = tests.origins, tests.rows, tests.actual, own.predicted, own.held
        is_own = (lines[1] >= panel.starts[series]) & (lines[1] < panel.starts[series] + panel.lengths[series])
        return cls(*(line[is_own] for line in lines))

    @property
    def error(self) -> float:
        return float(np.abs(self.predicted - self.actual).mean()) if len(self.rows) else np.nan

    @property
    def error_share(self) -> float:
        return self.error / np.abs(self.actual).mean() if self.actual.any() else np.nan

    @property
    def held_share(self) -> float:
        return float(self.held.mean()) if len(self.rows) else np.nan


@dataclass(frozen=True)
class Grouping:
    """The tested rows, sorted into series or distances."""

    run: ForecastRun
    groups: np.ndarray
    count: int

    @classmethod
    def by_series(cls, run: ForecastRun) -> "Grouping":
        return cls(run, run.panel.series_of(run.result.rows), run.panel.own)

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
    numbers = {name: number for number, name in enumerate(run.names[: run.panel.own])}
    series = np.repeat([numbers.get(name, -1) for name in earlier.names[: earlier.panel.own]], earlier.panel.horizon)
    times = calendar.times(earlier.panel.ticks_of(rows))
    places = run.panel.calendar.ticks(times) - run.panel.first_ticks[series]
    is_inside = (series >= 0) & (places >= 0) & (places < run.panel.lengths[series])
    actual = np.where(is_inside, run.panel.values[np.where(is_inside, run.panel.starts[series] + places, 0)], np.nan)
    if not (known := int(np.count_nonzero(~np.isnan(actual)))):
        return ""
    predicted, low, high = (line[: len(actual)] for line in (outlook.predicted, outlook.low, outlook.high))
    error, held = (
        float(np.nanmean(np.abs(predicted - actual))),
        int(np.count_nonzero((low <= actual) & (actual <= high))),
    )
    expected = figure(earlier.result.recommended.estimate("mae"))
    return (
        f"The forecast of {earlier.result.date} can now be checked on {counted(known, 'value')}: it missed by "
        f"{figure(error)} on average, against {expected} in its past tests, and its ranges held {held:,} of them."
    )
