"""What the Method tab shows before a run: the splits, the encodings, the advice and the time."""

from dataclasses import dataclass

import numpy as np

from engine.base.wording import counted, duration
from engine.methods.models.catalogue import MODELS
from engine.methods.models.series.days_off import NO_COUNTRY, USUAL_COUNTRIES, country_name, country_names
from engine.methods.models.series.panel import Panel
from engine.methods.splits.splitters import LeaveOneOut, Origins
from engine.pages.blocks import Axis, Chart, Series
from engine.pages.data.encoding_words import encodings_in_words
from engine.planning.advice import Advice
from engine.planning.plan import Plan
from engine.study.choices import ROW_ORDER, Scheme, Study

_DRAWN_SPLITS = 10
_DRAWN_ROWS = 120


@dataclass(frozen=True)
class ForecastPreview:
    unit: str
    countries: list[tuple[str, str]]  # Names and codes; none where the times are no dates.


@dataclass(frozen=True)
class Preview:
    study: Study
    classes: tuple[str, ...]
    advice: Advice
    picture: Chart
    encodings: str  # What the automatic encoding comes to.
    cost: str
    cheaper: tuple[Scheme, float] | None  # With its seconds. Offered when the run would be long.
    is_worth_timing: bool = False  # Its times are rough, and a trial fit would correct them.
    forecast: ForecastPreview | None = None


def preview(plan: Plan, advice: Advice, seconds: float, cheaper: tuple[Scheme, float] | None) -> Preview:
    time = "a moment" if seconds < 1.5 else f"about {duration(seconds)}"
    if (panel := plan.dataset.panel) is not None:
        series, backtests = counted(len(panel), "series", "series"), counted(len(plan.splits), "backtest")
        cost = (
            f"Forecasting {series} {panel.calendar.counted(panel.horizon)} ahead, with {backtests}, should take {time}."
        )
        country = plan.study.scheme.country or NO_COUNTRY
        codes_known = {*country_names(), *USUAL_COUNTRIES, country} - {NO_COUNTRY}
        countries = [("None", NO_COUNTRY), *sorted((country_name(code), code) for code in codes_known)]
        found = ForecastPreview(panel.calendar.unit, countries if panel.calendar.days else [])
        return Preview(plan.study, (), advice, _backtests_picture(plan, panel), "", cost, cheaper, forecast=found)
    cost = f"{counted(len(plan.candidates), 'candidate')} on {counted(len(plan.splits), 'split')} should take {time}."
    return Preview(plan.study, plan.dataset.task.classes, advice, _picture(plan), _automatic(plan), cost, cheaper)


def _automatic(plan: Plan) -> str:
    uses, study = {}, plan.study
    for candidate in plan.candidates:
        encoded = [(input, encoder) for input, encoder in plan.recipe(candidate).inputs if encoder]
        asked = {input: study.encoder_for(input.sources, candidate.encoder) for input, _ in encoded}
        if chosen := {input.name: encoder for input, encoder in encoded if asked[input].name == "auto"}:
            uses[MODELS.describe(candidate.model)] = chosen
    return encodings_in_words(uses)


def _backtests_picture(plan: Plan, panel: Panel) -> Chart:
    assert isinstance(plan.splits, Origins)
    offsets, longest = plan.splits.offsets[-_DRAWN_SPLITS:], int(panel.lengths.max())
    before_end = np.arange(min(longest, 2 * offsets[0]), 0, -1)
    grid = [((before_end <= offset) * 1 + (before_end <= offset - panel.horizon)).tolist() for offset in offsets]
    numbers = Axis("Backtest", [str(number) for number in range(1, len(plan.splits) + 1)][-len(grid) :])
    periods = Axis(f"The last {panel.calendar.counted(len(before_end))}", style="count")
    return Chart("What each backtest knows and forecasts", periods, numbers, [Series("map", grid=grid)])


def _picture(plan: Plan) -> Chart:
    dataset, splits = plan.dataset, plan.splits
    order, label = np.arange(len(dataset)), "Rows"
    for ranks, column in ((dataset.groups, plan.study.scheme.group), (dataset.time_rank, plan.study.scheme.time)):
        if ranks is not None and column:
            order, label = (
                np.argsort(ranks, kind="stable"),
                "Rows" + f", in the order of {column}" * (column != ROW_ORDER),
            )
    if len(order) > _DRAWN_ROWS:
        is_loo = isinstance(splits, LeaveOneOut)
        order = order[:_DRAWN_ROWS] if is_loo else order[np.linspace(0, len(order) - 1, _DRAWN_ROWS).astype(int)]
        label += f" ({'the first' if is_loo else 'a sample of'} {_DRAWN_ROWS})"
    grid = []
    for index in range(min(len(splits), _DRAWN_SPLITS)):
        split, roles = splits[index], np.full(len(dataset), 2)
        roles[split.train], roles[split.test] = 0, 1
        grid.append(roles[order].tolist())
    title = "Which rows train and which test"
    if len(splits) > len(grid):
        title = f"The first {len(grid)} of {len(splits):,} splits"
    numbers = Axis("Split", [str(number + 1) for number in range(len(grid))])
    return Chart(title, Axis(label, style="count"), numbers, [Series("map", grid=grid)])
