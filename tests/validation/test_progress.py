"""The first figures, and the time that is left."""

from itertools import pairwise

import numpy as np
import pytest

from engine import workflow
from engine.base.progress import Countdown, Progress, in_parts
from engine.findings.uncertainty.intervals import intervals
from engine.methods.inputs.text import TextInput
from engine.pages.naming import PLAIN
from engine.pages.standing.answer import figures_so_far
from engine.planning.making import make_plan
from engine.study.choices import Scheme, Study
from engine.tables.reader import with_kinds
from engine.validation import turns
from engine.validation.cost import shares_done
from engine.validation.runners import Machines
from tests.support import make_study, make_table, mixed_columns, run_study


def watched(table, study):
    """The result, each progress, and the scores so far at each that had some."""
    seen, so_far = [], []

    def watch(progress):
        seen.append(progress)
        so_far.extend([progress.so_far()] if progress.so_far else [])

    return run_study(table, study, Machines(jobs=1), watch, on_early=lambda _: None), seen, so_far


@pytest.mark.parametrize("classes", [0, 2])
def test_the_figures_so_far_are_those_of_the_rows_tested_so_far_and_end_as_the_answer(classes):
    study = make_study("y", "forest:n_estimators=15", features="x,small", scheme=Scheme("kfold", 4))
    result, _, so_far = watched(make_table(mixed_columns(400, classes=classes)), study)
    assert [len(scores.tested) for scores in so_far] == [100, 200, 300, 400]
    metric, final = result.metric.name, result.recommended
    for scores in so_far:
        expected = result.target.score(metric, scores.tested, final.predictions[scores.tested])
        assert scores.outcomes[0].estimate(metric) == pytest.approx(expected)
    first, last = (intervals(scores, scores.outcomes[0])[metric] for scores in (so_far[0], so_far[-1]))
    assert last == result.interval(final, metric) and first.high - first.low > 1.5 * (last.high - last.low)
    words = figures_so_far(so_far[0], PLAIN)
    assert words.startswith("On the 100 rows tested so far, Random forest") and "still to come" in words


def test_a_slow_first_split_is_preceded_by_a_sample_that_changes_nothing(monkeypatch):
    table, study = make_table(mixed_columns(1500)), make_study("y", "tree", features="x,z", scheme=Scheme("kfold", 3))
    plain = watched(table, study)[0]
    monkeypatch.setattr(turns, "_SOON", 1e-6)
    result, _, (glimpse, *_) = watched(table, study)
    assert (len(glimpse.tested), round(glimpse.training_share * 1500)) == (500, 500)
    assert "learnt from a sample" in figures_so_far(glimpse, PLAIN)
    np.testing.assert_array_equal(result.recommended.predictions, plain.recommended.predictions)


def test_progress_runs_once_from_none_to_all_through_every_turn(monkeypatch):
    monkeypatch.setattr(turns, "_QUICK_SECONDS", 0)
    study = make_study("y", "forest:n_estimators=4 tree ridge", features="x,z", scheme=Scheme("time", 3, time="t"))
    shares = [one.done / one.total for one in watched(make_table(mixed_columns(60)), study)[1]]
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, pytest.approx(1))


def test_work_in_lanes_is_done_in_waves():
    assert shares_done([1] * 5, 2) == pytest.approx([1 / 3, 1 / 3, 2 / 3, 2 / 3, 1])
    assert shares_done([1, 2, 3], 1) == pytest.approx([1 / 6, 1 / 2, 1])


def test_a_part_reports_its_share_of_the_whole():
    seen = []
    in_parts(seen.append, [1, 3], ["First", "Second"])[1](Progress("Own", 2, 6))
    assert seen == [Progress("Second", 2, 4)]


@pytest.mark.parametrize("seed", range(5))
def test_the_time_left_never_rises_and_is_right_to_within_half_at_a_fairly_even_pace(seed):
    ends, now, told = np.cumsum(np.random.default_rng(seed).uniform(8, 12, 10)), 0.0, []
    countdown = Countdown(lambda: now)
    for now in np.arange(0, ends[-1], 0.25):
        if done := np.searchsorted(ends, now):
            countdown.note(done, 10)
            told.append((countdown.seconds_left(), ends[-1] - now))
        else:
            assert countdown.seconds_left() is None
    assert all(later <= earlier for (earlier, _), (later, _) in pairwise(told))
    assert all(0.5 < left / true < 1.5 for left, true in told if true > 8)


@pytest.mark.parametrize(("rows", "splits"), [(150, 50), (999, 10), (1_000, 5), (300_000, 3)])
def test_the_default_spends_fewer_splits_on_more_rows_but_a_named_scheme_is_run_in_full(rows, splits):
    x, y = np.random.default_rng(0).normal(size=(2, rows))
    table = make_table({"x": x, "y": y})
    preview = workflow.preview_study(table, Study("y"))
    assert f" on {splits} splits" in preview.cost
    assert ("folds are enough" in preview.advice.scheme_reason) == (splits < 10)
    assert len(make_plan(table, Study("y", scheme=Scheme("kfold"))).splits) == 10


def test_candidates_that_would_each_learn_the_same_text_are_fitted_together(monkeypatch):
    random, learnt, fit = np.random.default_rng(0), [], TextInput.fit
    words = random.choice([f"word{number}x" for number in range(300)], (120, 12))
    table = with_kinds(
        make_table({"note": list(map(" ".join, words)), "y": random.normal(size=120)}), [("note", "text")]
    )
    monkeypatch.setattr(turns, "_QUICK_SECONDS", 0)
    monkeypatch.setattr(TextInput, "fit", lambda *given: learnt.append(1) or fit(*given))
    run_study(table, make_study("y", "ridge tree", features="note", scheme=Scheme("kfold", 3)), Machines(jobs=1))
    assert len(learnt) == 3
