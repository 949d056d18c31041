"""Every candidate under several schemes, each split's figures, and what a report says of its candidate."""

from dataclasses import replace

import numpy as np
import pytest

from engine.charts.sketches import Words, sketch
from engine.explain.run import Run, SchemeTest
from engine.findings.uncertainty.intervals import Interval
from engine.pages.blocks import Listing, charts_in
from engine.pages.focus import Focus
from engine.pages.slots import slots_of
from engine.planning.making import make_plan
from engine.questions.looks import trials
from engine.questions.looks.pages.schemes import schemes_page
from engine.study.choices import Scheme
from engine.study.presentation import Presentation
from engine.workflow import report, rows_of_split, runs_page
from tests.support import (
    focus_of,
    labels,
    make_study,
    make_table,
    mixed_columns,
    page,
    reliance_of,
    run_study,
    write_csv,
)

TABLE = make_table(mixed_columns(90))
ENCODERS = "onehot loo loo:sigma=0.05"


def studied(scheme, models="ridge", encoders=ENCODERS):
    return focus_of(TABLE, run_study(TABLE, make_study("y", models, encoders, "x,z,small,many", scheme=scheme)))


@pytest.fixture(scope="module")
def focus():
    return studied(Scheme("kfold", 5))


def test_each_figure_side_by_side_is_that_of_the_study_run_that_way(foldwise, tmp_path):
    study = write_csv(tmp_path / "t.csv", mixed_columns(90)), "--target y --features x,many --model ridge --json"
    encoders = "--encoder onehot --encoder loo --encoder loo:sigma=0.05"
    document = foldwise("validate", *study, encoders, "--scheme kfold --compare-schemes --candidate 2").json
    expected = [
        {"candidate": one["name"], "scheme": scheme, "metric": "mae"}
        | {key: one["metrics"]["mae"][key] for key in ("estimate", "low", "high")}
        for scheme in ("kfold", "stratified", "holdout", "subsampling", "loo", "bootstrap")
        for one in foldwise("validate", *study, encoders, "--scheme", scheme).json["candidates"]
    ]
    assert sorted(document["schemes"], key=str) == sorted(expected, key=str)
    view = document["views"]["compare-schemes"]
    own = [
        one["estimate"]
        for one in expected
        if one["candidate"] == view["candidate"] == "Ridge with leave-one-out encoding"
    ]
    assert [point["estimate"] for point in view["points"]] == own


def test_a_candidate_that_is_too_slow_for_leave_one_out_leaves_a_gap_that_is_explained(monkeypatch):
    focus = studied(Scheme("kfold", 3), "ridge forest", "onehot")
    monkeypatch.setattr(trials, "_LONGEST_ASIDE", 1)
    sentence, listing, _, _, note = page(
        Focus(focus.run, focus.outcome, Presentation(schemes=("loo",))), "compare-schemes"
    )
    has_figure = {name: cells[1].value is not None for name, *cells in listing.rows[::2]}
    assert has_figure == {"Ridge": True, "Random forest": False, "Baseline": True}
    assert "No figure for Random forest" in note.text and "every scheme" not in sentence.text


@pytest.mark.parametrize(
    ("holdout", "said", "unsaid"),
    [
        ((5.1, 5.2, 5.3), ["A has the best MAE under every scheme", "Every figure lies within"], ["luck"]),
        ((3.0, 5.2, 5.3), ["Under holdout, A scores better"], ["worse", "depends"]),
        ((9.0, 8.0, 8.5), ["A under k-fold; B under holdout", "every candidate scores worse"], ["scores better"]),
        ((5.1001, 5.1, 3.0), ["C under holdout", "C scores better"], ["every scheme"]),
        ((5.1001, 5.1, 5.3), ["A has the best MAE under every scheme here, alone or level"], ["depends"]),
    ],
)
def test_the_sentence_is_true_of_the_figures_beneath_it(focus, holdout, said, unsaid):
    def under(scheme, estimates):
        return SchemeTest(scheme, "", {id: {"mae": Interval(at, at - 1, at + 1)} for id, at in zip("123", estimates)})

    named = (
        replace(one, candidate=replace(one.candidate, name=name)) for one, name in zip(focus.result.outcomes, "ABC")
    )
    result = replace(focus.result, outcomes=tuple(named))
    run = Run(TABLE, result, scheme_tests=(under("kfold", (5.0, 5.1, 5.2)), under("holdout", holdout)))
    sentence = schemes_page(Focus(run, result.recommended))[0].text
    assert [words for words in (*said, *unsaid) if words in sentence] == said


@pytest.mark.parametrize(
    "scheme",
    [
        Scheme("kfold", 4, 2),
        Scheme("subsampling", repeats=5),
        Scheme("bootstrap", repeats=4),
        Scheme("time", 3, time="t"),
        Scheme("group", 3, group="g"),
    ],
    ids=lambda scheme: scheme.name,
)
def test_a_splits_line_in_the_table_is_what_its_own_rows_come_to(scheme):
    focus = studied(scheme, encoders="loo:sigma=0.3")
    table = next(block for block in page(focus, "folds") if isinstance(block, Listing))
    *lines, mean, spread, estimate = table.rows
    errors = []
    for index, (split, (_, trained, tested, mae, *_)) in enumerate(
        zip(make_plan(TABLE, focus.result.study).splits, lines)
    ):
        rows = rows_of_split(focus.run, focus.outcome, index)
        assert rows.sheet_rows.tolist() == (split.test + 2).tolist()
        errors.append(np.abs(rows.column("error").values).mean())
        assert (trained.value, tested.value, mae.value) == (len(set(split.train)), len(rows), pytest.approx(errors[-1]))
    assert len(lines) == focus.result.splits and estimate[3].value == focus.outcome.estimate("mae")
    assert [mean[3].value, spread[3].value] == pytest.approx([np.mean(errors), np.std(errors, ddof=1)])
    dots = next(one for one in page(focus, "answer")[-1].series if one.candidate == focus.outcome.id)
    assert dots.x == pytest.approx(errors)


def test_a_long_name_is_broken_and_not_cut(focus):
    chart = page(focus.as_decided(), "answer")[-1]
    words = " ".join(shape.text for shape in sketch(chart, 330, 200).shapes if isinstance(shape, Words))
    assert all(name in words for name in chart.y.names) and "noise 0.05" in words


def test_a_report_names_a_candidate_that_is_not_the_recommended_one_and_draws_no_chart_twice(focus):
    other = next(one for one in focus.result.outcomes if one is not focus.result.recommended)
    usual, chosen = (
        report(focus),
        report(replace(focus, outcome=other, presentation=Presentation().ticking({"summary": False}))),
    )
    names = (one.name for one in (other, focus.result.recommended))
    assert not usual.question and chosen.question.split('"')[1::2] == list(names)
    drawn = [str(chart.series) for section in usual.sections for chart in charts_in(section.blocks)]
    assert len(set(drawn)) == len(drawn) > 3


def test_two_runs_show_what_differs_and_a_shared_figure_once(focus):
    fewer = studied(Scheme("kfold", 5), encoders=str(focus.outcome.candidate.encoder) + " frequency")
    sentence, _, chart = runs_page({"Run 1": focus, "Run 2": fewer})
    assert "figures are the same" in sentence.text
    assert sorted(name.partition(":")[0] for name in chart.y.names) == ["Both", "Run 1", "Run 1", "Run 2"]


def test_no_value_is_in_two_bands():
    column = make_table({"baths": [1] * 30 + [1.5] * 3 + [2] * 40 + [2.5] * 4 + [3] * 20 + [4.5] * 3}).columns[0]
    assert slots_of(column, column.values)[1][1:] == ["1", "1.5 to 2", "2.5 to 3", "over 3"]


def test_a_leave_one_out_test_that_its_own_codes_fool_is_not_passed_on_in_silence():
    # Every shop has every year once, so a row's code is the same sum less its own year.
    table = make_table({"shop": labels(np.arange(120) // 12), "y": np.arange(120) % 12})
    folded, left_out = (
        focus_of(table, run_study(table, make_study("y", "linear", "loo", scheme=Scheme(name))), "compare-schemes")
        for name in ("kfold", "loo")
    )
    assert left_out.outcome.estimate("mae") < left_out.result.baseline.estimate("mae") / 2
    assert reliance_of(left_out).word == "do-not-rely"
    assert "fools the leave-one-out test" in page(folded, "compare-schemes")[0].text
