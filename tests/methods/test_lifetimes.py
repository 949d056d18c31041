"""The arithmetic of durations, against scikit-survival and statsmodels."""

import numpy as np
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from engine.methods.lifetimes import Lifetable
from engine.methods.models.hazards.cox import Cox
from engine.methods.tasks import Durations, Target
from engine.study.lasting import Lasting

WITHIN = 6.0
TASK = Durations(lasting=Lasting(within=WITHIN))


def drawn(seed, has_ties, rows=300):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(rows, 3))
    ends, lost = random.exponential(8 * np.exp(-inputs @ [0.8, -0.4, 0])), random.uniform(0, 20, rows)
    ends, lost = (np.ceil(line) if has_ties else line for line in (ends, lost))
    lives = np.where(ends <= lost, ends, -lost)
    return inputs, lives


@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_curve_cox_and_the_concordance_agree_with_scikit_survival(seed, has_ties):
    pytest.importorskip("sksurv", reason="scikit-survival is installed up to Python 3.12")
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.metrics import brier_score, concordance_index_censored
    from sksurv.nonparametric import kaplan_meier_estimator
    from sksurv.util import Surv

    inputs, lives = drawn(seed, has_ties)
    outcomes = Surv.from_arrays(lives >= 0, np.abs(lives))
    table, (times, remaining) = Lifetable.of(lives), kaplan_meier_estimator(lives >= 0, np.abs(lives))
    assert 1 - table.ended_by(times) == pytest.approx(remaining)
    assert table.median == times[remaining <= 0.5][0]

    own, peer = Cox(1.0).fit(inputs, lives, WITHIN), CoxPHSurvivalAnalysis(1.0, ties="efron").fit(inputs, outcomes)
    assert own.coef_ == pytest.approx(peer.coef_, abs=1e-5)
    chances = own.predict(inputs)
    if not has_ties:  # Its shared hazard is Breslow's even so.
        assert chances == pytest.approx([1 - one(WITHIN) for one in peer.predict_survival_function(inputs)], abs=1e-5)
        brier = brier_score(outcomes, outcomes, 1 - chances, [WITHIN])[1][0]
        assert Target(lives, TASK).score("brier", slice(None), chances) == pytest.approx(brier)
    rounded = chances.round(1)
    assert Target(lives, TASK).score("concordance", slice(None), rounded) == pytest.approx(
        concordance_index_censored(lives >= 0, np.abs(lives), rounded)[0]
    )


def test_the_curves_interval_is_as_wide_as_greenwoods():
    lives = drawn(0, True, 3_000)[1]
    peer, (low, high) = SurvfuncRight(np.abs(lives), lives >= 0), Lifetable.of(lives).limits_by(WITHIN)
    assert high - low == pytest.approx(2 * 1.96 * peer.surv_prob_se[peer.surv_times == WITHIN][0], rel=0.01)


@pytest.mark.parametrize("has_ties", [False, True])
def test_pseudo_outcomes_are_the_jackknifes_and_both_weightings_give_the_curve(has_ties):
    lives = drawn(1, has_ties)[1]
    table, rows = Lifetable.of(lives), len(lives)
    others = np.array([Lifetable.of(np.delete(lives, row)).ended_by(WITHIN) for row in range(rows)])
    share, found = table.ended_by(WITHIN), table.pseudo_outcomes(lives, WITHIN)
    assert found == pytest.approx(rows * share - (rows - 1) * others, abs=0.02)
    weights = table.sight_weights(lives, WITHIN)
    assert (found.mean(), weights.mean()) == pytest.approx((share, 1))
    assert np.mean(weights * (lives >= 0) * (lives <= WITHIN)) == pytest.approx(share)


def test_with_nothing_unfinished_the_figures_are_the_plain_ones():
    random = np.random.default_rng(0)
    lives, chances = random.exponential(8, 200), random.random(200)
    ended, target = lives <= WITHIN, Target(lives, TASK)
    assert TASK.perfect(lives) == pytest.approx(1.0 * ended)
    assert target.score("brier", slice(None), chances) == pytest.approx(np.mean((chances - ended) ** 2))
    assert target.score("calibration", slice(None), chances) == pytest.approx(np.polyfit(chances, ended, 1)[0])


def test_a_weight_of_two_is_a_copied_row():
    inputs, lives = drawn(2, False)
    weights, chances = 1.0 + (np.arange(len(lives)) % 3 == 0), 1 / (1 + np.exp(-inputs[:, 0]))
    copied = np.repeat(np.arange(len(lives)), weights.astype(int))
    for metric in ("brier", "concordance", "calibration"):
        assert Target(lives, TASK, weights).score(metric, slice(None), chances) == pytest.approx(
            Target(lives[copied], TASK).score(metric, slice(None), chances[copied])
        )
    own, plain = Cox(1e-9).fit(inputs, lives, WITHIN, weights), Cox(1e-9).fit(inputs[copied], lives[copied], WITHIN)
    assert own.coef_ == pytest.approx(plain.coef_, abs=0.01)
