"""The effect of a change that began on a date."""

import numpy as np
import pandas as pd
import pytest

from engine.base.errors import UserError
from tests.effects import launch_of, shops
from tests.support import DATA, codes_of, daily_sales, reliance_of, write_csv

FIRST = {"treated": ("s0",)}


def test_the_seat_belt_law_spared_drivers_and_not_those_behind_them(foldwise, tmp_path):
    command = "effect", DATA / "seatbelts.csv", "--time month --since 1983-02-01 --json --target"
    drivers, rear = foldwise(*command, "drivers --output", tmp_path / "o.csv").json, foldwise(*command, "rear").json
    effect, rows = drivers["effect"], pd.read_csv(tmp_path / "o.csv")
    assert -0.24 < effect["estimate"] / effect["without"] < -0.16 and effect["high"] < 0
    assert rear["effect"]["low"] < 0 < rear["effect"]["high"] and drivers["reliance"] == rear["reliance"] == "care"
    history = pd.read_csv(DATA / "seatbelts.csv").drivers
    assert drivers["raw"] == pytest.approx(history[169:].mean() - history[:169].mean())
    assert rows.drivers.tolist() == history[169:].tolist() and rows.gain.mean() == pytest.approx(effect["estimate"])


def test_what_befalls_every_series_is_no_effect():
    found = launch_of(shops(effect=10, storm=40), **FIRST).result
    assert found.effect.holds(10) and found.effect.is_clear and abs(found.effect.estimate - 10) < 2 and found.raw > 30
    assert sum(weight for _, weight in found.peers) == pytest.approx(1, abs=1e-4) and len(found.series_tests) == 11


def test_nothing_that_the_treated_series_did_afterwards_is_expected_of_it():
    first, second = (launch_of(shops(6, effect=effect), **FIRST).result for effect in (0, 50))
    np.testing.assert_array_equal(first.expected, second.expected)
    assert second.effect.estimate - first.effect.estimate == pytest.approx(50)


def test_a_steady_trend_is_no_effect():
    frame = shops(1).assign(y=100 + 2 * np.arange(48) + np.random.default_rng(0).normal(0, 1, 48))
    found = launch_of(frame).result
    assert abs(found.effect.estimate) < 2 and not found.effect.is_clear and found.raw > 40


@pytest.mark.slow
def test_dates_on_which_nothing_happened_seldom_show_an_effect():
    assert sum(launch_of(shops(1, seed=seed)).result.effect.is_clear for seed in range(60)) <= 6


def test_two_periods_before_are_enough_with_other_series_and_not_without():
    held = [launch_of(shops(20, 8, seed, effect=10), **FIRST).result.effect for seed in range(20)]
    assert sum(one.holds(10) for one in held) >= 17 and sum(one.is_clear for one in held) >= 12
    with pytest.raises(UserError, match="With 2 months before the change"):
        launch_of(shops(1, 8))


def test_several_treated_series_give_the_mean_of_each():
    frame = shops(8, effect=20)
    found = launch_of(frame, treated=("s0", "s1")).result
    assert found.effect.holds(10) and not found.effect.holds(20) and found.treated == ("s0", "s1")


def test_an_input_that_explains_the_gap_takes_it_away():
    random = np.random.default_rng(0)
    heat = random.normal(20, 3, 48) + 6 * (np.arange(48) >= 42)
    frame = shops(1).assign(heat=heat, y=100 + 5 * heat + random.normal(0, 2, 48))
    assert (
        launch_of(frame).result.effect.estimate > 20 > 4 * abs(launch_of(frame, features="heat").result.effect.estimate)
    )


def test_a_fall_in_the_last_period_is_not_taken_for_an_unfinished_one():
    frame = shops(1)
    frame.loc[47, "y"] /= 2
    found = launch_of(frame, since="2023-12-01").result
    assert found.effect.holds(-frame.y[47]) and found.effect.is_clear


def test_rows_in_any_order_and_a_gap_give_the_same_but_for_that_gap():
    frame = shops(6, effect=10)
    whole, shuffled = (launch_of(rows, **FIRST).result for rows in (frame, frame.sample(frac=1, random_state=0)))
    holed = launch_of(frame.drop([10, 44, 60]), **FIRST).result
    assert vars(whole.effect) == pytest.approx(vars(shuffled.effect))
    assert holed.effect.holds(10) and holed.periods_after == 5 and "gaps" in codes_of(holed)


def test_transactions_are_added_up_and_a_later_end_is_heeded(foldwise, tmp_path):
    frame = pd.DataFrame(daily_sales(700))
    frame.loc[frame.date.between("2022-08-01", "2022-09-30"), "y"] *= 1.3
    flags = "--target y --time date --period week --since 2022-08-01 --until 2022-09-25 --json"
    found = foldwise("effect", write_csv(tmp_path / "t.csv", frame), flags).json
    assert found["launch"]["periods"] == 8 and found["effect"]["estimate"] / found["effect"][
        "without"
    ] == pytest.approx(0.3, abs=0.06)


def test_a_flat_series_that_stays_flat_shows_nothing():
    focus = launch_of(shops(1).assign(y=np.append(5.5, np.full(47, 5.0))))
    assert not focus.result.effect.is_clear and reliance_of(focus).word == "care"


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"since": None}, "has not been given"),
        ({"since": "2030-01-01"}, "no month from Jan 2030"),
        ({"since": "2020-01-01"}, "no month before Jan 2020"),
        ({"since": "soon"}, "names no month"),
        ({"until": "2023-01-01"}, "before the change began"),
        ({"treated": ("s9",)}, 'no series "s9"'),
    ],
)
def test_what_cannot_be_asked_is_refused(choices, words):
    with pytest.raises(UserError, match=words):
        launch_of(shops(3), **choices)


def test_the_flags_of_the_two_questions_do_not_mix(foldwise):
    finished = foldwise("effect", DATA / "seatbelts.csv", "--target rear --since 1983-02-01 --randomised")
    assert finished.status == 2 and "--randomised cannot be used with --since" in finished.err
