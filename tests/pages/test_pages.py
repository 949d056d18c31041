import re
from dataclasses import replace

import numpy as np
import pytest

from engine.charts.sketches import Words, sketch
from engine.methods.scoring.metrics import METRICS
from engine.methods.splits.schemes import SCHEMES
from engine.pages.blocks import Chart
from engine.pages.data.profile import profile
from engine.pages.standing.headline import headline
from engine.study.choices import Scheme
from engine.study.presentation import Decision, Presentation
from engine.workflow import preview_study
from tests.support import focus_of, make_study, make_table, mixed_columns, page, run_study, stages_of


def focus_on(classes=0, scheme=None, rows=120, **details):
    table = make_table(mixed_columns(rows, classes=classes))
    result = run_study(table, make_study("y", "tree", features="x,z,small,many", scheme=scheme or Scheme("kfold", 4)))
    return focus_of(table, result, "drivers", **details)


def charts(focus, name):
    return {block.title: block for block in page(focus, name) if isinstance(block, Chart)}


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("scheme", SCHEMES.names)
def test_the_pages_show_the_results_own_figures_under_every_scheme(scheme, classes):
    focus = focus_on(classes, Scheme(scheme, folds=3, repeats=2, group="g", time="t", fold_column="f"), rows=40)
    result, estimate = focus.result, focus.outcome.estimate(focus.result.metric.name)
    for name in ("answer", "folds"):
        assert charts(focus, name)["Estimates with 95% intervals"].series[0].x == [estimate]
    (compared,) = charts(focus, "compare").values()
    assert estimate - result.baseline.estimate(result.metric.name) in map(pytest.approx, compared.series[1].x)
    assert estimate in [row[1].value for row in page(focus, "details")[0].rows]
    drawn = next(iter(charts(focus, "predictions").values())).series[0]
    assert np.sum(drawn.grid) == len(result.tested) if classes else drawn.y == focus.predicted.tolist()
    assert len(page(focus, "errors")[-1].rows) == min(len(result.tested), 10)
    assert set(charts(focus, "drivers")["How much each input matters"].y.names) == {"x", "z", "small", "many"}
    assert ("decisions" in stages_of(focus).pages(result.study)) == bool(classes)


@pytest.mark.parametrize("classes", [0, 3])
def test_every_chart_draws_its_title_and_its_data(classes):
    focus = focus_on(classes, Scheme("kfold", 3, 2))
    for name in ("folds", "predictions", "errors", "drivers", *["decisions"] * bool(classes)):
        for chart in charts(focus, name).values():
            drawn, bare = sketch(chart, 700, 300), sketch(replace(chart, series=[]), 700, 300)
            assert chart.title in " ".join(shape.text for shape in drawn.shapes if isinstance(shape, Words))
            assert drawn.shapes != bare.shapes


def test_a_confusion_cell_leads_to_its_rows():
    focus = focus_on(3)
    matrix = charts(focus, "predictions")["Confusion matrix"]
    rows = matrix.rows_in((1.2, 1.2), (-0.3, -0.3))
    assert len(rows) == matrix.series[0].grid[0][1] > 0
    assert (focus.actual[rows] == 0).all() and (focus.predicted[rows].argmax(axis=1) == 1).all()


def test_a_bar_and_a_box_of_points_lead_to_their_rows():
    focus = focus_on(column="small")
    bars = charts(focus, "errors")["Errors by small"]
    rows = bars.rows_in((0, 0), (1, 1))
    assert bars.y.names[1] == f"{focus.run.table.column('small').value_at(rows[0])} ({len(rows)})"
    assert np.abs(focus.predicted - focus.actual)[rows].mean() == pytest.approx(bars.series[0].x[1])
    assert len(bars.rows_in((0, 0), (9, 9))) == 0

    rows = charts(focus, "predictions")["Predicted against actual"].rows_in((22, 99), (99, 21))
    assert rows.tolist() == np.flatnonzero((focus.actual >= 22) & (focus.predicted >= 21)).tolist()


def test_the_worst_rows_carry_their_sheet_numbers():
    focus = focus_on()
    worst = page(focus, "errors")[-1].rows[0]
    row = np.abs(focus.predicted - focus.actual).argmax()
    assert (worst[0].value, worst[1].value) == (row + 2, focus.actual[row])


def test_the_threshold_moves_the_confusion_matrix():
    everything = charts(focus_on(2, presentation=Presentation(decisions=(Decision("y", None, 0),))), "decisions")[
        "Flagging from 0%"
    ]
    assert everything.series[0].grid == [[0, 60], [0, 60]]


def test_each_point_of_the_calibration_is_the_rows_that_it_leads_to():
    focus = focus_on(2)
    chart, held_out = charts(focus, "decisions")["Calibration"], focus.result.held_out(focus.outcome)
    actual, chances = held_out.actual, held_out.predicted
    for x, y in zip(chart.series[0].x, chart.series[0].y):
        rows = chart.rows_in((x, x), (0, 1))
        assert (chances[rows].mean(), actual[rows].mean()) == pytest.approx((x, y))


def test_a_long_run_is_offered_a_cheaper_scheme():
    table = make_table(mixed_columns(5000))
    assert preview_study(table, make_study("y", "forest", scheme=Scheme("loo"))).cheaper.folds == 5
    quick = preview_study(table, make_study("y", "ridge", scheme=Scheme("loo")))
    assert (quick.cheaper, quick.cost) == (None, "1 candidate on 5,000 splits should take a moment.")
    assert np.array(quick.picture.series[0].grid)[:3, :3].tolist() == np.eye(3).tolist()


def test_a_narrow_interval_gets_the_digits_that_tell_it_from_its_estimate():
    random = np.random.default_rng(0)
    table = make_table(
        {"x": random.normal(size=200_000), "y": random.choice([-1.2, 1.2], 200_000) + np.arange(200_000) % 2}
    )
    sentence = headline(run_study(table, make_study("y", "ridge")))
    estimate, low, high = map(
        float, re.search(r"by (\S+) on average; 95% interval (\S+) to (\S+)\. ", sentence).groups()
    )
    assert low < estimate < high < low + 0.01
    assert METRICS["r2"].show(-1e-5) == "0.000"


@pytest.mark.parametrize("values", [np.arange(2400), np.arange(12) - 3, (np.arange(2400) + 0.5) / 7])
def test_evenly_spread_values_have_even_bars(values):
    (bars,) = profile(make_table({"x": values}).column("x")).chart.series
    assert sum(bars.y) == len(values) and max(bars.y) - min(bars.y) <= 1
