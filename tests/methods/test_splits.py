import numpy as np
import pytest
from sklearn.model_selection import TimeSeriesSplit

from engine.methods.splits.splitters import Forward, training_rows
from engine.planning.making import make_plan
from engine.study.choices import Scheme
from tests.support import make_study, make_table, mixed_columns


def splits_of(scheme, seed=0, rows=83, classes=0):
    columns = mixed_columns(rows, seed, classes)
    return list(make_plan(make_table(columns), make_study("y", scheme=scheme, seed=seed)).splits), columns


@pytest.mark.parametrize(("rows", "share", "expected"), [(32, 0.2, 25), (90, 0.3, 63), (10, 0.1, 9), (100, 0.43, 57)])
def test_a_holdout_is_sized_in_exact_arithmetic(rows, share, expected):
    (split,), _ = splits_of(Scheme("holdout", test_size=share), rows=rows)
    assert training_rows(rows, share) == len(split.train) == expected == rows - len(split.test)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["kfold", "stratified"])
def test_each_repeat_tests_every_row_once_in_even_folds(name, seed):
    splits, _ = splits_of(Scheme(name, 7, 2), seed)
    for repeat in (splits[:7], splits[7:]):
        assert sorted(np.concatenate([split.test for split in repeat])) == list(range(83))
    assert {len(split.test) for split in splits} == {11, 12}
    assert all(sorted([*split.train, *split.test]) == list(range(83)) for split in splits)
    assert splits[0].test.tolist() != splits[7].test.tolist()
    assert len({split.seed for split in splits}) == 14


@pytest.mark.parametrize("scheme", [Scheme("stratified", 5), Scheme("subsampling", repeats=20)])
def test_classes_keep_their_shares(scheme):
    splits, columns = splits_of(scheme, classes=3)
    for label in set(columns["y"]):
        assert np.ptp([np.sum(columns["y"][split.test] == label) for split in splits]) <= 1


def test_a_numeric_target_is_stratified_by_quantile():
    splits, columns = splits_of(Scheme("stratified", 5), rows=100)
    assert [np.sum(columns["y"][split.test] > np.quantile(columns["y"], 0.9)) for split in splits] == [2] * 5


@pytest.mark.parametrize("folds", [3, 12])
@pytest.mark.parametrize("classes", [0, 2])
def test_no_group_is_on_both_sides(folds, classes):
    splits, columns = splits_of(Scheme("group", folds, group="g"), classes=classes)
    assert all(not set(columns["g"][split.train]) & set(columns["g"][split.test]) for split in splits)
    assert [len(set(columns["g"][split.test])) for split in splits] == [12 // folds] * folds


def test_groups_of_a_rare_class_are_spread_over_the_folds():
    group = np.arange(120) // 4
    plan = make_plan(
        make_table({"x": group % 7, "g": group, "y": group < 5}), make_study("y", scheme=Scheme("group", 5, group="g"))
    )
    assert [plan.dataset.actual[split.test].sum() for split in plan.splits] == [4] * 5


def test_time_trains_on_the_past_and_keeps_a_timestamp_together():
    splits, columns = splits_of(Scheme("time", 4, time="t"))
    assert all(columns["t"][split.train].max() < columns["t"][split.test].min() for split in splits)
    for ours, theirs in zip(
        Forward(50, 0, np.arange(50), 4, 3), TimeSeriesSplit(4, gap=3).split(np.arange(50)), strict=True
    ):
        assert [ours.train.tolist(), ours.test.tolist()] == [side.tolist() for side in theirs]


def test_the_bootstrap_tests_on_what_it_did_not_draw():
    splits, _ = splits_of(Scheme("bootstrap"))
    assert all(len(split.train) == 83 and set(split.test) == set(range(83)) - set(split.train) for split in splits)
    assert np.mean([len(split.test) / 83 for split in splits]) == pytest.approx(np.exp(-1), abs=0.015)
