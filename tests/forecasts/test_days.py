"""Holidays, closed days and the ends of the month."""

import holidays
import numpy as np
import pandas as pd
import pytest

from engine.methods.models.series.days_off import checked_country
from engine.questions.forecast.choices import asked
from engine.workflow import plan_study
from tests.forecasts.series import forecast_of, run
from tests.support import make_table


def days_to(last, count=900, frequency="D"):
    dates = pd.date_range(end=last, periods=count, freq=frequency)
    return dates, 1_000 * np.random.default_rng(0).lognormal(0, 0.03, count)


def low_on_holidays(code, last):
    (country, _, region), (dates, values) = code.partition("-"), days_to(last)
    calendar = holidays.country_holidays(country, region or None)
    return {"date": dates, "y": values * [0.3 if day in calendar else 1 for day in dates.date]}


def coming(columns, horizon, **settings):
    return run(columns, horizon, models="theta", folds=3, **settings).result


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *[("uk", "GB-ENG"), ("United Kingdom", "GB-ENG"), ("GB-SCT", "GB-SCT"), ("CH", "CH-ZH"), ("USA", "US")],
        *[("Guinea-Bissau", "GW"), ("de-augsburg", "DE-Augsburg"), ("DE-Bayern", "DE-BY")],
    ],
)
def test_a_country_is_known_by_its_names_and_gets_its_usual_region(text, code):
    assert checked_country(text) == code


@pytest.mark.parametrize(("code", "named", "last"), [("GB-ENG", "GB", "2025-08-24"), ("IL", "IL", "2025-04-12")])
def test_the_august_bank_holiday_and_one_on_a_working_sunday_count(code, named, last):
    assert coming(low_on_holidays(code, last), 2, country=named).outlook.predicted[0] == pytest.approx(300, rel=0.15)


@pytest.mark.parametrize("code", ["DE", "AT", "DE-BY", "SE", "NO", "SK", "IL", "MT"])
def test_the_country_that_is_guessed_is_not_a_neighbour(code):
    columns = low_on_holidays(code, "2025-06-30")
    assert asked(plan_study(make_table(columns), forecast_of(columns, 7)).study).country == code


@pytest.mark.parametrize("when", [lambda days: days.month == 12, lambda days: days.day == 1])
def test_no_country_is_guessed_from_a_busy_december_or_the_first_of_the_month(when):
    dates, values = days_to("2025-06-30", 1_100)
    columns = {"date": dates, "y": values * np.where(when(dates), 2, 1)}
    assert asked(plan_study(make_table(columns), forecast_of(columns, 7)).study).country == "none"


def test_years_that_a_country_has_no_list_for_are_noted():
    notes = coming(low_on_holidays("UA", "2024-06-30"), 2, country="UA").notes
    assert "That calendar has no holidays for 2023 and 2024, so their days count as ordinary ones." in notes


@pytest.mark.parametrize(("frequency", "peak"), [("D", "ME"), ("D", "MS"), ("D", "BME"), ("B", "BME"), ("B", "BMS")])
def test_the_months_first_and_last_days_are_learnt(frequency, peak):
    dates, values = days_to("2024-09-06", 510, frequency)
    values = values * np.where(dates.isin(pd.date_range("2020-01-01", "2025-01-01", freq=peak)), 3, 1)
    np.testing.assert_allclose(
        coming({"date": dates[:-10], "y": values[:-10]}, 10).outlook.predicted, values[-10:], 0.15
    )


def test_a_date_that_was_always_closed_will_be():
    dates, values = days_to("2024-12-20")
    result = coming({"date": dates, "y": values * (dates.strftime("%m%d") != "1225")}, 10)
    assert (np.flatnonzero(result.outlook.predicted < 900).tolist(), result.outlook.predicted[4]) == ([4], 0)
    assert not result.shocks


@pytest.mark.parametrize("given", ["leaflet", 10.0])
def test_a_blank_in_the_plan_means_what_it_meant_in_the_history(given):
    dates, values = days_to("2024-12-30", 94, "W-MON")
    is_on = np.arange(94) % 5 == 1
    offer = np.where(is_on, given, "" if isinstance(given, str) else np.nan)
    values = np.where(np.arange(94) < 90, values * np.where(is_on, 1.6, 1), np.nan)
    predicted = coming({"date": dates, "offer": offer, "y": values}, 4).outlook.predicted
    np.testing.assert_allclose(predicted, [1_000, 1_600, 1_000, 1_000], rtol=0.05)
