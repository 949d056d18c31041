"""What the Method tab shows before a forecast is run."""

import numpy as np

from engine.base.wording import counted, quoted
from engine.methods.models.series.days_off import (
    NO_COUNTRY,
    SECOND_TRIES,
    USUAL_COUNTRIES,
    USUAL_REGIONS,
    country_name,
    country_names,
)
from engine.methods.models.series.panel import Panel
from engine.methods.options import GAPS
from engine.methods.tasks import Numbers
from engine.pages.blocks import Axis, Chart, Series
from engine.pages.data.preview import DRAWN_SPLITS, Preview
from engine.planning.advice import advice_for_others
from engine.questions.forecast import COUNTRY, HORIZON
from engine.questions.forecast.choices import asked
from engine.questions.forecast.planning import ForecastPlan


def forecast_preview(plan: ForecastPlan) -> Preview:
    study, own, calendar = plan.study, asked(plan.study), plan.panel.calendar
    series, backtests = counted(plan.panel.own, "series", "series"), counted(len(plan.splits), "backtest")
    codes = {*country_names(), *USUAL_COUNTRIES, *SECOND_TRIES} - USUAL_REGIONS.keys()
    codes = {*codes, own.country} - {NO_COUNTRY}
    countries = [("None", NO_COUNTRY), *sorted((country_name(code), code) for code in codes if calendar.days)]
    gaps = [(label, None if value == own.gaps_mean and not own.gaps else value) for label, value in GAPS.choices]
    more = ". To use what you know in advance, such as a price plan, choose a file of future inputs"
    known = f", with {quoted(study.input_columns)}" if study.input_columns else more
    return Preview(
        study,
        advice_for_others(plan.prepared, study.target, Numbers.name),
        _backtests_picture(plan, plan.panel),
        f"Forecasting {series} {calendar.counted(own.horizon)} ahead, with {backtests},",
        inputs=f"The series' own past and the calendar{known}.",
        choices={COUNTRY.name: countries, GAPS.name: gaps},
        units={HORIZON.name: f"{calendar.unit}s"},
    )


def _backtests_picture(plan: ForecastPlan, panel: Panel) -> Chart:
    offsets, longest = plan.offsets[-DRAWN_SPLITS:], int(panel.lengths.max())
    before_end = np.arange(min(longest, 2 * offsets[0]), 0, -1)
    grid = [((before_end <= offset) * 1 + (before_end <= offset - panel.horizon)).tolist() for offset in offsets]
    numbers = Axis("Backtest", [str(number) for number in range(1, len(plan.splits) + 1)][-len(grid) :])
    periods = Axis(f"The last {panel.calendar.counted(len(before_end))}", style="count")
    return Chart("What each backtest knows and forecasts", periods, numbers, [Series("map", grid=grid)])
