"""The first page of a report, and the words and units that readers get."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error

from engine.pages.blocks import Callout, Chart, KeyFigures, Listing, Text
from engine.pages.focus import Focus, log_start
from engine.pages.naming import Unit
from engine.study.choices import Scheme
from engine.study.presentation import ColumnLabel, Presentation
from engine.workflow import report
from tests.support import focus_of, labels, make_study, make_table, mixed_columns, page, run_study

FOLDS = Scheme("kfold", 4)


def studied(columns, models="ridge", encoders="", features="x,z,small,many", pages=("drivers",), **settings):
    table = make_table(columns)
    study = make_study("y", models, encoders, features, **{"scheme": FOLDS} | settings)
    return focus_of(table, run_study(table, study), *pages)


def summary(focus):
    return report(focus).sections[0].blocks


def one(blocks, kind):
    (found,) = [block for block in blocks if isinstance(block, kind)]
    return found


def words(blocks):
    return " ".join(str(block) for block in blocks if isinstance(block, Text))


def test_its_figures_are_those_of_the_held_out_predictions_in_the_users_words():
    columns = mixed_columns(300)
    focus = studied(columns | {"y": 1000 * columns["y"]})
    focus = replace(
        focus, presentation=Presentation(labels=(ColumnLabel("y", "rent", "€"), ColumnLabel("x", "Area", "m²")))
    )
    actual, blocks = 1000 * columns["y"], summary(focus)
    miss = mean_absolute_error(actual, focus.outcome.predictions)
    blind = mean_absolute_error(actual, focus.result.baseline.predictions)
    within = np.mean(np.abs(focus.outcome.predictions - actual) <= 0.2 * actual)
    figures = [
        f"€{float(f'{miss:.3g}'):,.0f}",
        f"{miss / actual.mean():.0%}",
        f"{within:.0%}",
        f"{1 - miss / blind:.0%}",
    ]
    assert [value for value, _ in one(blocks, KeyFigures).figures] == figures
    assert f"predictions of rent are off by {figures[0]} on average, or {figures[1]}" in blocks[0].text
    assert "The true average miss is probably between €" in words(blocks)  # Not the average rent.
    first, *others = [block for block in blocks if isinstance(block, Text) and block.label]
    assert first.label == "Area" and re.search(
        r'1\sm² of "Area" goes with rent being about €(1,9|2,0|2,1)\d0 higher', first.text
    )
    assert (
        len(others) == 2 and one(blocks, Callout).tone == "caution" and one(blocks, Chart).x.label == "Actual rent (€)"
    )
    assert report(focus).title == "How well can rent be predicted?"


def test_a_caution_goes_only_with_the_candidate_that_it_concerns():
    focus = studied(mixed_columns(300), "tree", "loo onehot", pages=())
    assert focus.result.has_warning("loo-leak") and focus.outcome.name == "Decision tree with one-hot encoding"
    assert "misleads" not in str(summary(focus))
    loser = one(summary(Focus(focus.run, focus.result.outcomes[0])), Callout)
    assert loser.tone != "good" and "misleads" in str(loser)
    names = [
        row[0]
        for row in next(
            b for s in report(focus).sections if s.name == "candidates" for b in s.blocks if isinstance(b, Listing)
        ).rows
    ]
    assert names == ["Decision tree with one-hot encoding", "Decision tree with leave-one-out encoding", "Baseline"]


@pytest.mark.parametrize("cause", ["noise", "leak"])
def test_no_choice_of_sections_hides_that_a_result_is_not_to_be_relied_on(cause):
    columns, noise = mixed_columns(200), np.random.default_rng(1).normal(size=200)
    focus = studied(columns | ({"y": noise} if cause == "noise" else {"x": columns["y"] + noise / 100}), pages=())
    callout = one(summary(focus), Callout)
    assert (
        callout.tone == "bad"
        and {"noise": "not clearly better", "leak": "give the answer away"}[cause] in callout.points[0]
    )
    without = report(replace(focus, presentation=Presentation().ticking({"summary": False})))
    assert not without.has("summary") and without.sections[0].blocks == [callout]


def test_todays_way_is_the_users_own_prediction_where_there_is_one():
    columns = mixed_columns(300)
    vendor = columns["y"] + np.random.default_rng(1).normal(0, 0.4, 300)
    focus = studied(columns | {"vendor": vendor}, given=("vendor",), pages=())
    blocks = summary(Focus(focus.run, focus.result.outcomes[0]))
    assert f'Using "vendor" is off by {mean_absolute_error(columns["y"], vendor):.3f} on average' in words(blocks)
    assert one(blocks, Callout).points[0] == 'It is clearly worse than using "vendor".'


def test_predictions_from_elsewhere_are_told_where_they_miss_and_not_where_they_do_not():
    columns, noise = mixed_columns(600), np.random.default_rng(1).normal(size=600)
    for spread, expected in ((np.where(columns["small"] == "c1", 3, 1), ["small"]), (1, [])):
        given = columns | {"vendor": columns["y"] + spread * noise}
        blocks = summary(studied(given, "", features="", pages=(), given=("vendor",), question="assess"))
        assert [block.label for block in blocks if isinstance(block, Text) and block.label] == expected


@pytest.mark.parametrize(
    ("unit", "value", "as_value", "as_gap"),
    [
        (Unit("$"), -1234.5, "-$1,230", "-$1,230"),
        (Unit("EUR"), 12, "12.0\xa0EUR", "12.0\xa0EUR"),
        (Unit("%", is_fraction=True), 0.125, "12.5%", "12.5\xa0points"),
        (Unit(is_duration=True), 3725, "1:02:05", "1:02:05"),
    ],
)
def test_an_amount_is_written_in_its_unit(unit, value, as_value, as_gap):
    assert (unit.value(value), unit.gap(value)) == (as_value, as_gap)


def test_only_skewed_values_get_a_log_axis():
    random = np.random.default_rng(0)
    even = random.normal(100, 15, 500), random.uniform(1, 100, 500), random.lognormal(0, 2, 500) - 1
    assert [log_start(values) for values in even] == [None] * 3
    columns = mixed_columns(300)
    focus = studied(columns | {"y": np.exp(columns["y"] / 2)}, "tree", pages=())
    chart = page(focus, "predictions")[0]
    assert chart.x.log_from == chart.y.log_from <= np.quantile(focus.actual, 0.03)


def test_folds_are_dots_with_the_winner_first_and_the_worst_rows_have_their_id():
    columns = mixed_columns(300) | {"House_ID": labels(np.arange(300), "H")}
    focus = studied(columns, "knn ridge", pages=())
    assert [(line.kind, line.label) for line in page(focus, "folds")[0].series[:2]] == [
        ("points", "Ridge"),
        ("points", "Nearest neighbours"),
    ]
    worst = page(focus, "errors")[-1]
    assert worst.rows[0][worst.header.index("House_ID")] == f"H{np.abs(focus.predicted - focus.actual).argmax()}"


def test_a_closer_look_is_in_a_report_only_when_it_is_ticked():
    focus = studied(mixed_columns(100), pages=("compare-schemes",))
    assert not report(focus).has("compare-schemes")
    assert report(replace(focus, presentation=Presentation().ticking({"compare-schemes": True}))).has("compare-schemes")


def test_the_method_says_each_thing_once():
    (method,) = [
        one
        for one in report(studied(mixed_columns(), "ridge tree knn", "loo onehot", pages=())).sections
        if one.name == "method"
    ]
    assert [words(method.blocks).count(f"{name} encoding for") for name in ("Leave-one-out", "One-hot")] == [1, 1]


def test_a_lead_is_called_more_than_luck_only_if_the_figure_that_is_shown_proves_it():
    focus = studied(mixed_columns(300, classes=2), "logistic", pages=())
    assert "The difference is more than luck" in words(summary(focus))
    timid = replace(focus, presentation=Presentation().deciding(focus.result.study, threshold=0.9999))
    assert "alone proves no difference" in words(summary(timid))
