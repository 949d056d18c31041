"""`saved_models.jsonl` holds what the release that saved each project predicted with it.

One class differs from that, in row 9 of `version-1-classes`: its chance passes the cut-off, which was not applied.
"""

import json

import numpy as np
import pandas as pd
import pytest

from engine.explain.costs import Costs
from engine.pages.focus import Focus
from engine.projects.archive import open_project, save_project
from tests.compatibility.recording import FOLDER, differences, output_of
from tests.support import DATA, SAMPLES, reliance_of, values_of, write_csv

RECORDED = dict(map(json.loads, (FOLDER / "saved_models.jsonl").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("command", RECORDED)
def test_a_saved_model_predicts_as_it_did_and_again_once_saved_afresh(command, tmp_path):
    assert list(differences(output_of(command, tmp_path), RECORDED[command])) == []
    name = command.split()[1].removeprefix("$data/")
    save_project(open_project(DATA / name), tmp_path / name)
    assert (
        list(differences(output_of(command.replace(f"$data/{name}", f"$folder/{name}"), tmp_path), RECORDED[command]))
        == []
    )


def test_format_2_gets_the_tables_own_weights_and_no_cut_off_for_a_half():
    project = open_project(DATA / "format-2-forest.foldwise")
    (run,), decision = project.runs, project.presentation.decision(project.study)
    weights = run.table.column("sold").values
    assert (decision.threshold, decision.miss_cost) == (None, 3) and np.array_equal(run.result.weights, weights)
    condos = weights[run.result.actual == run.result.positive].sum()
    assert Costs(run, run.result.recommended, decision).saving(None).of_none == 3 * condos


def test_a_run_that_never_asked_what_it_rests_on_is_not_to_be_relied_on():
    (run,) = open_project(DATA / "format-2-weights.foldwise").runs
    cautions = reliance_of(Focus(run, run.result.recommended)).cautions
    assert run.result.beats_baseline(run.result.recommended) and any("Run it again" in one.text for one in cautions)


def test_a_weighted_model_of_format_2_is_checked_on_a_file_that_has_no_weights(foldwise, tmp_path):
    later = write_csv(tmp_path / "later.csv", pd.read_csv(SAMPLES / "sacramento.csv")[1::4])
    found = foldwise("monitor", DATA / "format-2-weights.foldwise", later, "--json").json
    result = open_project(DATA / "format-2-weights.foldwise").runs[0].result
    assert found["promised"]["mae"]["estimate"] == pytest.approx(
        np.abs(result.recommended.predictions - result.actual).mean()
    )


def test_saved_steps_keep_their_values_for_their_run_and_their_seconds_for_the_next(foldwise, tmp_path):
    project = open_project(DATA / "format-2-times.foldwise")
    (run,), last_day = project.runs, np.datetime64("2024-03-31", "s").astype(float)
    assert run.table.column("pay").values[run.result.rows].tolist() == run.result.actual.tolist()
    assert run.table.column("at").span[1] <= last_day and not run.table.column("extra").missing

    finished = foldwise("run", DATA / "format-2-times.foldwise", "--save", tmp_path / "p.foldwise")
    assert "give another table than they did" in finished.err
    earlier, today = (one.table for one in open_project(tmp_path / "p.foldwise").runs)
    assert values_of(earlier) == values_of(run.table) and today.column("at").span[1] > last_day
    minutes, hours = today.column("length").values / 60, today.column("start").values // 3600
    assert np.array_equal(today.column("minutes").values, minutes)
    assert np.allclose(today.column("hour").values, hours + minutes / 100)
