import numpy as np
import pytest

from engine.findings.uncertainty.comparison import compare
from engine.findings.uncertainty.intervals import intervals, leave_part_out, standard_error
from engine.study.choices import Scheme
from tests.benchmarks.coverage import false_alarm, measure
from tests.support import focus_of, labels, make_study, make_table, mixed_columns, run_study


def width(columns, scheme, metric="rmse"):
    result = run_study(make_table(columns), make_study("y", "ridge", features="x", scheme=scheme))
    interval = intervals(result, result.recommended)[metric]
    assert interval.low < interval.estimate < interval.high
    return interval.high - interval.low


@pytest.mark.slow
def test_intervals_hold_the_true_error():
    held = [record[1] for seed in range(60) for record in measure((100, "linear", "normal", seed, ["kfold"]))]
    assert 53 <= sum(held) <= 60 == len(held)


def test_equal_candidates_are_seldom_called_different():
    assert sum(false_alarm((100, "linear", "kfold", seed))[1] for seed in range(150)) <= 0.07 * 150


def test_rows_narrow_an_interval_and_repeats_do_not():
    once = width(mixed_columns(200), Scheme("kfold"))
    assert width(mixed_columns(200), Scheme("kfold", repeats=20)) == pytest.approx(once, rel=0.03)
    assert width(mixed_columns(3200), Scheme("kfold")) < once / 3


def test_copies_within_a_group_buy_no_certainty():
    columns = {name: np.repeat(values, 10) for name, values in mixed_columns(60).items()} | {"g": np.arange(600) // 10}
    assert width(columns, Scheme("group", group="g")) > 2.5 * width(columns, Scheme("kfold"))


def test_the_jackknife_gives_the_textbook_standard_errors():
    result = run_study(make_table(mixed_columns(120)), make_study("y", "ridge", features="x", scheme=Scheme("kfold")))
    sizes = np.abs(result.recommended.predictions - result.actual)
    assert standard_error(leave_part_out(result, result.recommended)["mae"]) == pytest.approx(
        sizes.std(ddof=1) / np.sqrt(120)
    )

    result = run_study(
        make_table(mixed_columns(400, classes=2)),
        make_study("y", "logistic", features="x", scheme=Scheme("holdout", test_size=0.5)),
    )
    scores, inside = (
        result.recommended.predictions[result.tested, result.positive],
        result.actual[result.tested] == result.positive,
    )
    wins = scores[inside][:, None] > scores[~inside]
    delong = np.sqrt(wins.mean(axis=1).var(ddof=1) / inside.sum() + wins.mean(axis=0).var(ddof=1) / (~inside).sum())
    assert standard_error(leave_part_out(result, result.recommended)["auc"]) == pytest.approx(delong, rel=0.02)


def test_a_perfect_rate_still_has_an_interval():
    result = run_study(make_table({"x": np.arange(40) % 2 * 5.0, "y": np.arange(40) % 2}), make_study("y", "tree"))
    interval = intervals(result, result.recommended)["accuracy"]
    assert interval.low < 0.92 and interval.estimate == interval.high == 1


def test_verdicts_and_the_simplest_good_candidate():
    study = make_study("y", "ridge linear", features="z x,z,small x,z,small,t", scheme=Scheme("kfold"))
    result = run_study(make_table(mixed_columns(400)), study)
    comparison = compare(result)
    assert [comparison.against_best(outcome.id) for outcome in result.outcomes[:2]] == ["worse", "worse"]
    assert result.by_id[comparison.simplest].name == "Least squares, x + z + small"
    unsettled = [pair for pair in comparison.between if pair.conclusion in ("as good", "too uncertain to tell")]
    assert unsettled and all(pair.low < 0 < pair.high for pair in unsettled)


def test_holm_sets_the_strictest_bar_for_the_clearest_difference():
    def reach(models):
        result = run_study(
            make_table(mixed_columns(200)), make_study("y", models, features="x,z", scheme=Scheme("kfold"))
        )
        return max(one.high - one.low for one in compare(result).against_baseline)

    assert reach("ridge ridge:alpha=1.001 ridge:alpha=1.002 ridge:alpha=1.003") / reach("ridge") == pytest.approx(
        2.4977 / 1.96, rel=1e-3
    )


def test_tuning_adapts_and_shows_what_each_split_chose():
    random = np.random.default_rng(0)
    inputs = {f"x{number}": random.normal(size=60) for number in range(20)}
    tuned = {}
    for name, target in (("noise", random.normal(size=60)), ("signal", sum(inputs.values()))):
        result = run_study(
            make_table(inputs | {"y": target}),
            make_study("y", "ridge ridge:alpha=7", tune=True, scheme=Scheme("kfold", 4)),
        )
        tuned[name] = [float(chosen.partition("=")[2]) for chosen in result.outcomes[0].chosen]
        assert result.outcomes[1].chosen == ()
    assert len(tuned["noise"]) == 4
    assert min(tuned["noise"]) >= 10 > 1 > max(tuned["signal"])


def view(columns, study, name):
    table = make_table(columns)
    result = run_study(table, study)
    return focus_of(table, result, name).run.looks[0], result


def test_the_audit_exposes_a_score_made_of_noise():
    columns = {"c": labels(np.arange(600) % 3), "y": np.random.default_rng(0).normal(size=600)}
    audit, result = view(
        columns, make_study("y", "tree:min_samples_leaf=1", scheme=Scheme("kfold", 3), metric="rmse"), "audit"
    )
    honest, claimed, own = (point.estimate for point in audit.points)
    assert own == result.recommended.estimate("rmse") > 0.95
    assert claimed < 0.75

    # The leaked codes are set against the same codes made honestly, not against the candidate's one-hot columns.
    same_codes = make_study("y", "tree:min_samples_leaf=1", "loo", scheme=Scheme("kfold", 3))
    assert honest == run_study(make_table(columns), same_codes).recommended.estimate("rmse") != own
    assert all(f"{figure:#.3g}" in audit.summary for figure in (honest, claimed, own)) and "RMSE" in audit.summary


def test_each_view_agrees_with_the_study_run_that_way():
    columns, study = mixed_columns(120), make_study("y", "ridge", features="x,z,many", scheme=Scheme("kfold", 5))
    folds, result = view(columns, study, "fold-curve")
    assert {point.position: point.estimate for point in folds.points}[5] == result.recommended.estimate("mae")
    curve, _ = view(columns, study, "learning-curve")
    assert curve.points[0].estimate > curve.points[-1].estimate == pytest.approx(result.recommended.estimate("mae"))
    # Each point's interval is for a fit of that size, so it does not reach down to the full table's figure.
    assert all(point.estimate - point.low < point.high - point.estimate for point in curve.points)


def test_the_learning_curve_says_whether_more_rows_would_help():
    study = make_study("y", "ridge", features="x,z,small", scheme=Scheme("kfold"))
    assert "help little" in view(mixed_columns(2000), study, "learning-curve")[0].summary
    wide = make_study("y", "ridge", "onehot", "x,z,many", scheme=Scheme("kfold"))
    assert "would probably help:" in view(mixed_columns(200), wide, "learning-curve")[0].summary
