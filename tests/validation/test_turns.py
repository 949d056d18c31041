"""Slow candidates take turns, and the time that they are expected to take."""

import numpy as np
import pytest

from engine import workflow
from engine.commands import actions
from engine.pages.standing.answer import candidates_listing
from engine.planning.making import make_plan
from engine.questions import USUAL
from engine.study.choices import Scheme, Study
from engine.validation import pace, turns
from engine.validation.cost import total_seconds
from gui.worker.run_jobs import _with_models_last_run
from gui.workspace import KeptRun
from tests.support import codes_of, make_study, make_table, mixed_columns, run_study, write_csv

TABLE = make_table(mixed_columns(60))


@pytest.mark.parametrize("scheme", [Scheme("kfold", 3, 2), Scheme("bootstrap", repeats=4), Scheme("loo")])
def test_the_quickest_comes_first_and_turns_change_no_figure(scheme, monkeypatch):
    study, early = make_study("y", "forest:n_estimators=4 tree ridge", features="x,z", scheme=scheme), []
    together = run_study(TABLE, study, on_early=early.append)
    assert not early
    monkeypatch.setattr(turns, "_QUICK_SECONDS", 0)
    in_turns = run_study(TABLE, study, on_early=early.append)

    assert [[one.name for one in result.succeeded] for result in early] == [["Ridge"], ["Decision tree", "Ridge"]]
    assert "unfinished" in codes_of(early[0]) and "candidate-failed" not in codes_of(early[0])
    assert [row[-1] for row in candidates_listing(early[0]).rows[:3]] == ["best", "not finished", "not finished"]
    assert "unfinished" not in codes_of(in_turns)
    for one, other in (*zip(together.shown, in_turns.shown, strict=True), (together.outcomes[2], early[0].recommended)):
        np.testing.assert_allclose(one.predictions, other.predictions)
        assert one.estimate("rmse") == pytest.approx(other.estimate("rmse"))


def test_a_long_command_prints_its_time_and_each_early_figure(foldwise, monkeypatch, tmp_path):
    monkeypatch.setattr(actions, "_LONG_SECONDS", 0)
    monkeypatch.setattr(turns, "_QUICK_SECONDS", 0)
    path = write_csv(tmp_path / "t.csv", mixed_columns())
    lines = foldwise("validate", path, "--target y --model tree --model ridge --folds 3").err.splitlines()
    assert lines[0].startswith("This should take about") and lines[1].startswith("MAE so far: Ridge ")


def test_a_trial_fit_corrects_the_rough_time_and_is_made_once(monkeypatch):
    plan = make_plan(TABLE, make_study("y", "tree", scheme=Scheme("subsampling", repeats=10_000)))
    ticks = iter(
        [0.0, 3 * pace.seconds_to_fit(plan.dataset, plan.recipe(plan.candidates[0]), len(plan.splits[0].train))]
    )
    monkeypatch.setattr(pace, "perf_counter", lambda: next(ticks))
    monkeypatch.setattr(pace, "_paces", {})
    for cores in (1, 2):
        assert USUAL.stages.seconds(plan, cores, True) == pytest.approx(
            3 * pace._ALLOWANCE * total_seconds(plan, 1) / cores
        )


def test_the_default_models_are_a_linear_one_and_the_automatic_one():
    def names(plan):
        return [choice.name for choice in plan.study.models]

    assert names(make_plan(TABLE, Study("y"))) == ["ridge", "blend"]
    classes = make_table(mixed_columns(500, classes=2))
    assert names(workflow.plan_study(classes, Study("y"))) == ["logistic", "blend"]


def test_a_project_that_was_run_with_older_defaults_keeps_them():
    old, new = (
        [KeptRun("", "", Study(), make_plan(TABLE, make_study("y", one)).study)] for one in ("ridge forest", "")
    )
    assert _with_models_last_run(Study("y"), old).models == old[0].study.models
    assert _with_models_last_run(Study("y"), new) == Study("y")
    assert _with_models_last_run(Study("x"), old) == Study("x")
