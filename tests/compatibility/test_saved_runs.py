"""`saved_runs.jsonl` holds each run of the `version-*` projects as JSON, with its intervals and verdicts."""

import json

import numpy as np
import pandas as pd
import pytest

from engine.commands.documents import result_document
from engine.pages.focus import Focus
from engine.projects.archive import open_project, save_project
from engine.questions.forecast.choices import Asked, asked
from engine.questions.forecast.tables import forecast_table
from engine.questions.looks.pages.schemes import schemes_page
from engine.workflow import report
from tests.compatibility.recording import FOLDER, differences
from tests.support import DATA, values_of, with_pages

RECORDED = dict(map(json.loads, (FOLDER / "saved_runs.jsonl").read_text(encoding="utf-8").splitlines()))


def documents_of(project):
    focuses = [Focus(run, run.result.recommended, project.presentation) for run in project.runs]
    # The metrics were recorded with no cut-off, which a project now applies to them.
    uncut = [result_document(Focus(run, run.result.recommended))["candidates"] for run in project.runs]
    documents = [result_document(focus) | {"candidates": one} for focus, one in zip(focuses, uncut)]
    for run, document in zip(project.runs, documents):
        if run.result.versions["Foldwise"] == "1.0.0":
            assert "stored no intervals" in document["notes"].pop()
    return documents


@pytest.mark.parametrize("path", [DATA / name for name in RECORDED], ids=lambda path: path.stem)
def test_a_saved_run_shows_what_it_always_showed_and_again_once_saved_afresh(path, tmp_path):
    project = open_project(path)
    assert list(differences(documents_of(project), RECORDED[path.name])) == []
    save_project(project, tmp_path / path.name)
    assert documents_of(open_project(tmp_path / path.name)) == documents_of(project)


def test_a_saved_forecast_keeps_its_rows_and_its_backtests():
    (run,) = open_project(DATA / "forecast-1.foldwise").runs
    saved = pd.read_csv(DATA / "forecast-1.csv").to_dict("list")
    assert list(differences(values_of(forecast_table(Focus(run, run.result.recommended))), saved)) == []
    assert run.table.column(run.result.study.target).values[run.result.rows].tolist() == run.result.actual.tolist()
    assert report(Focus(run, run.result.recommended)).sections


def test_schemes_that_were_set_side_by_side_for_one_candidate_keep_their_figures_as_the_others_join():
    project = open_project(DATA / "format-2-schemes.foldwise")
    (run,) = project.runs
    fuller = with_pages(Focus(run, run.result.recommended, project.presentation), "compare-schemes").run
    stored = [2.8232045493, 2.8036444403, 2.1229966305, 2.7413187101, 2.7754856503, 2.6879185925]
    for one, rows in ((run, 2), (fuller, 6)):
        listing = schemes_page(Focus(one, one.result.recommended, project.presentation))[1]
        figures = next(cells for name, *cells in listing.rows if name == "Least squares")
        assert [cell.value for cell in figures] == pytest.approx(stored) and len(listing.rows) == rows


def test_steps_of_one_operation_become_formulas_with_the_values_that_they_had():
    project = open_project(DATA / "format-2-steps.foldwise")
    assert [step.derivation.text for step in project.study.steps[:4]] == [
        "LN([unit price])",
        "[shipped] - [ordered]",
        "[unit price] / [qty]",
        "[qty] + [a-b]",
    ]
    for name, values in pd.read_csv(DATA / "format-2-steps.csv").items():
        np.testing.assert_allclose(project.runs[0].table.column(name).values, values, rtol=1e-14)
    assert [(check.date, check.rows) for check in project.checks] == [("2026-02-01", 40)]


def test_a_forecast_of_format_2_keeps_its_settings_and_its_file_of_future_inputs(foldwise):
    study = open_project(DATA / "format-2-forecasts.foldwise").study
    assert asked(study) == Asked("day", ("shop",), gaps="zero", horizon=7, country="none")
    again = foldwise("run", DATA / "format-2-forecasts.foldwise", "--json").json
    for now, then in zip(again["candidates"], RECORDED["format-2-forecasts.foldwise"][1]["candidates"], strict=True):
        assert (now["name"], now["features"]) == (then["name"], ["promo"])
        assert now["metrics"]["mase"]["estimate"] == pytest.approx(then["metrics"]["mase"]["estimate"], rel=0.05)


def test_a_naive_forecast_that_was_recommended_still_is():
    result = open_project(DATA / "format-2-naive.foldwise").runs[0].result
    assert (result.recommended.name, result.leading.name) == ("Same as last year", "Baseline")


def test_a_saved_forecast_keeps_a_series_that_had_ended_and_a_month_that_was_unfinished(foldwise):
    (run,) = open_project(DATA / "format-2-ended.foldwise").runs
    saved = pd.read_csv(DATA / "format-2-ended.csv").to_dict("list")
    assert list(differences(values_of(forecast_table(Focus(run, run.result.recommended))), saved)) == []
    assert run.table.column("units").values[run.result.rows].tolist() == run.result.actual.tolist()
    again = foldwise("run", DATA / "format-2-ended.foldwise", "--json").json["forecast"]["series"]
    assert [(one["name"], one["periods"]) for one in again] == [("north", 29), ("south", 29)]
