"""The effect of a treatment: against DoubleML, statsmodels, published figures and planted ones."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from doubleml import DoubleMLData, DoubleMLIRM
from scipy.stats import ttest_ind
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.base.errors import UserError
from engine.findings.uncertainty.gaps import Arms
from engine.questions.effect.treatment.sensitivity import strength_for
from tests.effects import campaign, effect_of
from tests.support import SAMPLES, codes_of, labels, page, reliance_of, stages_of, write_csv


def headline(focus):
    return stages_of(focus).headline(focus)


def with_outsiders(frame, seed=0):
    """As many rows again, none of them treated, and far from any that are."""
    far = campaign(len(frame), seed + 100, effect=0).assign(called=0)
    return pd.concat([frame, far.assign(x=far.x - 8, y=far.y - 24)], ignore_index=True)


@pytest.mark.parametrize(("on", "score"), [("all", "ATE"), ("treated", "ATTE")])
def test_it_agrees_with_doubleml_on_the_same_folds(on, score):
    frame = campaign(2_000, lean=0.7) if on == "all" else with_outsiders(campaign(lean=0.5))
    found = effect_of(frame, "x,z").result
    learners = (make_pipeline(StandardScaler(), one) for one in (Ridge(), LogisticRegression()))
    data = DoubleMLData(frame[["x", "z", "called", "y"]], "y", "called")
    peer = DoubleMLIRM(data, *learners, score=score, normalize_ipw=True, draw_sample_splitting=False)
    folds = found.first_split
    peer.set_sample_splitting([(np.flatnonzero(folds != at), np.flatnonzero(folds == at)) for at in range(5)]).fit()
    ((low, high),) = peer.confint().to_numpy()
    assert found.on == on and found.effect.estimate == pytest.approx(peer.coef[0], abs=0.1 * peer.se[0])
    assert found.effect.high - found.effect.low == pytest.approx(high - low, rel=0.03)


def test_the_plain_difference_is_welchs_and_with_groups_it_is_clustered():
    frame = campaign(300).assign(shop=np.arange(300) // 5)
    arms = Arms(frame.y.to_numpy(), frame.called.to_numpy() == 1, np.ones(300), np.arange(300), False)
    welch = ttest_ind(frame.y[frame.called == 1], frame.y[frame.called == 0], equal_var=False).confidence_interval()
    assert (arms.gap().low, arms.gap().high) == pytest.approx(tuple(welch), rel=1e-4)

    frame = frame.assign(called=frame.shop % 2, y=frame.y + np.random.default_rng(0).normal(0, 4, 60)[frame.shop])
    peer = smf.ols("y ~ called", frame).fit(cov_type="cluster", cov_kwds={"groups": frame.shop}, use_t=True)
    plain = effect_of(frame, "x", group="shop").result.plain
    assert [plain.low, plain.high] == pytest.approx(peer.conf_int().loc["called"].tolist(), abs=0.03)


def test_quitting_smoking_adds_the_published_weight(foldwise, tmp_path):
    flags = "--target weight_gain --treatment quit --json --output", tmp_path / "o.csv"
    found = foldwise("effect", SAMPLES / "smokers.csv", *flags).json
    assert found["effect"]["low"] < 3.4 < found["effect"]["high"] and found["effect"]["low"] > 2
    assert (found["raw"], found["effect"]["on"], found["reliance"]) == (pytest.approx(2.54, abs=0.005), "all", "care")
    assert "unlike the others" in found["headline"] and found["sensitivity"]["strongest"] == "age"
    assert pd.read_csv(tmp_path / "o.csv").gain.mean() == pytest.approx(found["effect"]["estimate"], abs=1e-3)


@pytest.mark.parametrize("lean", [0, 1])
def test_intervals_hold_a_planted_effect_and_no_ranking_is_found_in_it(lean):
    found = [effect_of(campaign(300, seed, lean), "x,z", randomised=not lean).result for seed in range(60)]
    assert sum(one.effect.holds(2) for one in found) >= 54 and sum(one.gains.is_ranked for one in found) <= 3
    assert sum(one.plain.holds(2) for one in found) >= 54 if not lean else not any(one.plain.holds(2) for one in found)


def test_a_trial_is_sharpened_and_relied_on_and_the_same_rows_without_chance_are_not():
    trial, chosen = (effect_of(campaign(lean=0), "x,z", randomised=own) for own in (True, None))
    trial = type(trial)(trial.run, trial.outcome, trial.presentation.confirming(trial.result.study, ["x", "z"]))
    effect, plain = trial.result.effect, trial.result.plain
    assert effect.high - effect.low < 0.6 * (plain.high - plain.low)
    assert (reliance_of(trial).word, reliance_of(chosen).word) == ("rely", "care")


def test_a_trial_with_no_inputs_is_the_plain_difference_and_anything_else_is_not_relied_on():
    frame = campaign(lean=0)[["called", "y"]]
    trial, chosen = (effect_of(frame, randomised=own) for own in (True, None))
    assert vars(trial.result.effect) == pytest.approx(vars(trial.result.plain))
    assert (reliance_of(trial).word, reliance_of(chosen).word) == ("rely", "do-not-rely")


def test_a_trial_that_chance_cannot_have_drawn_is_worked_out_as_none():
    focus = effect_of(campaign(), "x,z", randomised=True)
    assert codes_of(focus.result) == ["unbalanced"] and focus.result.effect.holds(2)
    assert reliance_of(focus).word == "care" and not focus.result.is_by_chance


def test_what_a_trial_changed_is_not_held_equal():
    frame = campaign(lean=0, effect=0)
    frame["visits"] = frame.called + np.random.default_rng(7).normal(size=len(frame))
    focus = effect_of(frame.assign(y=frame.y + 2 * frame.visits), randomised=True)
    (warning,) = focus.result.warnings
    assert focus.result.effect.holds(2) and reliance_of(focus).word == "do-not-rely" and warning.code == "unbalanced"
    assert not effect_of(frame, randomised=True, afterwards=warning.fixed.afterwards).result.warnings


@pytest.mark.parametrize(
    "later",
    [
        lambda rows: {"logged": np.log(rows.y + 20)},
        lambda rows: {"is_high": rows.y > 12},
        lambda rows: {"first": rows.z**2, "second": rows.y + rows.z**2},
        lambda rows: {"minutes": rows.called * (5 + rows.z.abs())},
        lambda rows: {"arm": np.where(rows.called, "call", "control")},
        lambda rows: {"spend_after": rows.y + rows.z**3},
    ],
)
def test_columns_that_came_afterwards_are_no_default_inputs(later):
    found = effect_of((frame := campaign()).assign(**later(frame))).result
    assert found.study.input_columns == ["x", "z", "kind"] and found.effect.holds(2)


def test_a_strong_earlier_column_stays_an_input():
    frame = campaign()
    found = effect_of(frame.assign(y=frame.y + 40 * frame.x).rename(columns={"kind": "post_code"})).result
    assert found.study.input_columns == ["x", "z", "post_code"]


def test_without_overlap_the_effect_is_on_the_treated_and_the_others_get_no_gain():
    focus = effect_of(with_outsiders(campaign(lean=0.5, effect=lambda rows: 2 + rows.z)), "x,z")
    found = focus.result
    assert (found.on, codes_of(found)) == ("treated", ["no-overlap"]) and found.effect.holds(2) and found.raw > 10
    assert "On the rows that got it" in headline(focus) and np.isnan(found.gains.values[1_000:]).mean() > 0.99


def test_treated_rows_with_no_counterparts_are_left_out_of_the_effect():
    frame = campaign(2_000, lean=0)
    is_sure = frame.x > 0.8
    frame = frame.assign(y=frame.y + 20 * is_sure, called=frame.called | is_sure)
    found = effect_of(frame, "x,z", linear=None).result
    assert found.on == "treated" and found.is_covered[is_sure].mean() < 0.1 and found.effect.holds(2)


@pytest.mark.parametrize("rule", [lambda rows: rows.x > 0, lambda rows: rows.kind == "c1"])
def test_a_treatment_by_rule_gets_no_estimate(foldwise, tmp_path, rule):
    path = write_csv(tmp_path / "t.csv", (frame := campaign(600)).assign(called=rule(frame).astype(int)))
    found = foldwise("effect", path, "--target y --treatment called --json --report", tmp_path / "r.pdf").json
    assert (found["effect"]["estimate"], found["reliance"]) == (None, "do-not-rely")
    assert found["warnings"][0]["code"] == "no-overlap" and "cannot tell" in found["headline"]


def test_a_treatment_that_only_parts_earlier_rows_from_later_ones_is_not_relied_on():
    frame = campaign(lean=0).assign(day=pd.date_range("2020-01-01", periods=1_000), called=(np.arange(1_000) > 600) * 1)
    focus = effect_of(frame, "x,z")
    assert codes_of(focus.result) == ["before-and-after"] and reliance_of(focus).word == "do-not-rely"


def by_shop(seed, count=20):
    frame, random = campaign(600, seed, lean=0, effect=0), np.random.default_rng(seed + 1_000)
    shop = np.arange(600) % count
    return frame.assign(shop=labels(shop), called=(shop < count // 2) * 1, y=frame.y + random.normal(0, 3, count)[shop])


def test_shops_that_were_treated_whole_count_as_shops_unasked():
    found = [effect_of(by_shop(seed), "x,z", randomised=True).result for seed in range(30)]
    assert found[0].study.scheme.group == "shop" and sum(one.effect.is_clear for one in found) <= 4
    assert (pd.Series(found[0].first_split).groupby(by_shop(0).shop).nunique() == 1).all()
    with pytest.raises(UserError, match='only 2 "shop"'):
        effect_of(by_shop(0, 4), group="shop")
    few = by_shop(0).pipe(lambda rows: rows.assign(called=rows.shop.isin(["c0", "c1"]) * 1))
    assert reliance_of(effect_of(few, "x,z")).word == "do-not-rely"


def test_groups_that_call_more_and_sell_more_do_not_pass_for_an_effect():
    random, shop = np.random.default_rng(0), np.arange(4_000) % 80
    keen = random.uniform(-1, 1, 80)[shop]
    frame = campaign(4_000, lean=0, effect=0).assign(
        shop=labels(shop), called=(random.random(4_000) < 0.5 + 0.3 * keen) * 1
    )
    found = effect_of(frame.assign(y=frame.y + 4 * keen), "x,z", group="shop").result
    assert found.plain.is_clear and not found.effect.is_clear


def test_weights_say_whom_the_effect_is_on_and_their_unit_does_not_matter():
    frame = campaign(2_000, effect=lambda rows: 4.0 * (rows.z > 0))
    first, second = (
        effect_of(frame.assign(w=unit * np.where(frame.z > 0, 9, 1)), "x,z", weight="w").result for unit in (1, 1_000)
    )
    assert first.effect.holds(3.6) and not first.effect.holds(2)
    assert vars(second.effect) == pytest.approx(vars(first.effect))


def test_a_cause_of_the_stated_strength_accounts_for_the_whole_effect():
    random = np.random.default_rng(1)
    frame, unseen = campaign(20_000, lean=0, effect=0), random.normal(size=20_000)
    frame = frame.assign(called=(random.normal(size=20_000) + 0.6 * unseen > 0) * 1, y=frame.y + unseen, unseen=unseen)
    of_choice, of_target = (
        1 - smf.ols(f"{own} + unseen", frame).fit().ssr / smf.ols(own, frame).fit().ssr
        for own in ("called ~ x + z + kind", "y ~ called + x + z + kind")
    )
    strength = strength_for(np.sqrt(of_choice * of_target / (1 - of_choice)))
    assert effect_of(frame, "x,z,kind").result.sensitivity.to_erase == pytest.approx(strength, rel=0.1)
    seen = effect_of(frame, "x,z,kind,unseen").result.sensitivity
    assert (seen.strongest, seen.its_strength) == ("unseen", pytest.approx(strength, rel=0.02))


@pytest.mark.parametrize("side", [1, -1])
def test_those_who_gain_most_are_found_and_treated_at_a_cost(foldwise, tmp_path, side):
    frame = campaign(3_000, lean=0.5, effect=lambda rows: 1 + 2 * rows.z).eval(f"y = {side} * y")
    frame.loc[2_500:, ["called", "y"]] = np.nan
    aim = "raise" if side > 0 else "lower"
    flags = f"--target y --treatment called --linear --cost 4 --worth 2 --aim {aim} --json --output", tmp_path / "o.csv"
    gains = foldwise("effect", write_csv(tmp_path / "t.csv", frame), *flags).json["gains"]
    rows, truth = pd.read_csv(tmp_path / "o.csv"), 1 + 2 * frame.z
    assert gains["ranked"] and (side * rows.gain - truth)[2_500:].abs().mean() < 0.5
    assert ((rows.worth_treating == "yes") == (truth > 2)).mean() > 0.92
    best = (2 * truth - 4)[:2_500][rows.worth_treating[:2_500] == "yes"].sum()
    assert (
        gains["chosen"]["net"]["low"] < best < gains["chosen"]["net"]["high"] and gains["everyone"]["net"]["high"] < 0
    )


def test_a_ranking_that_is_no_better_than_chance_is_said_to_be_and_is_not_used():
    focus = effect_of(campaign(), "x,z")
    assert "no better than chance" in page(focus, "gains")[0].text and not np.ptp(focus.result.gains.values)


def test_an_effect_on_classes_is_a_change_in_their_share(foldwise, tmp_path):
    frame = campaign(4_000, lean=0, effect=0)
    left = np.random.default_rng(5).random(4_000) < 0.4 - 0.15 * frame.called
    path = write_csv(tmp_path / "t.csv", frame.assign(y=np.where(left, "yes", "no")))
    for positive, truth in (("yes", -0.15), ("no", 0.15)):
        found = foldwise(
            "effect", path, "--target y --treatment called --randomised --linear --json --positive", positive
        ).json
        assert found["effect"]["low"] < truth < found["effect"]["high"] and "points" in found["headline"]


@pytest.mark.parametrize(
    ("untreated", "treated"),
    [("no", "yes"), ("control", "offer"), ("A", "B"), ("", "x"), ("False", "True"), ("No email", "Email")],
)
def test_the_treated_side_is_known_by_its_words(untreated, treated):
    frame = campaign(300)
    found = effect_of(frame.assign(called=np.where(frame.called, treated, untreated)), "x,z").result
    assert found.effect == effect_of(frame, "x,z").result.effect


@pytest.mark.parametrize(
    ("called", "words"),
    [
        (lambda rows: rows.called + 1, "not clear which value"),
        (lambda rows: np.where(rows.called, "red", "blue"), "not clear which value"),
        (lambda rows: rows.x, "different values"),
        (lambda rows: 0 * rows.called, "the same in every row"),
        (lambda rows: (rows.index < 3) * 1, "at least 5 rows"),
    ],
)
def test_a_treatment_that_cannot_be_read_is_refused(called, words):
    with pytest.raises(UserError, match=words):
        effect_of((frame := campaign(1_200)).assign(called=called(frame)))


def test_one_arm_of_three_is_set_against_the_control_alone():
    frame = campaign(1_500, lean=0, effect=0).assign(called=np.tile(["none", "mail", "call"], 500))
    frame["y"] += frame.called.map({"none": 0, "mail": 1, "call": 5})
    found = effect_of(frame, "x,z", treated=("mail",), randomised=True).result
    assert found.effect.holds(1) and found.row_count == 1_000


def test_a_trial_that_lost_rows_on_one_side_is_doubted():
    frame = campaign(6_000, lean=0)
    is_lost = (frame.called == 1) & (frame.index % 7 == 0)
    assert codes_of(effect_of(frame[~is_lost], "x", randomised=True).result) == ["group-sizes"]
    assert codes_of(effect_of(frame.assign(y=frame.y.mask(is_lost)), "x", randomised=True).result) == ["lost-outcomes"]
    assert reliance_of(effect_of(frame, "x", randomised=True, planned_share=40)).word == "do-not-rely"


def test_named_inputs_count_as_confirmed_and_others_are_asked_about(foldwise, tmp_path):
    command = "effect", write_csv(tmp_path / "t.csv", campaign()), "--target y --treatment called --linear"
    assert "Were they all settled before the treatment?" in foldwise(*command).out
    assert "confirmed as settled" in foldwise(*command, "--features x,z").out
    assert "it is computed from the treatment" in foldwise(*command, "--derive d=called*z --features x,d").err
