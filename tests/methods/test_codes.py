import numpy as np
import pandas as pd
import pytest
from category_encoders import LeaveOneOutEncoder

from engine.methods.inputs.codes import Training, fit_codes, merge_rare
from engine.methods.inputs.encoders import resolve_encoder
from engine.study.choices import Choice
from tests.support import choice, labels


def fit(encoder, levels, target, size=None, **training):
    levels = np.array(levels)
    codes = fit_codes(
        choice(encoder), "c", levels, size or levels.max() + 2, Training(np.array([target], float), 0, **training)
    )
    return codes.of_training_rows[0], codes.of_levels[0]


@pytest.mark.parametrize("seed", range(12))
def test_leave_one_out_codes_equal_category_encoders(seed):
    random = np.random.default_rng(seed)
    levels = random.integers(25, size=40)
    target = (random.normal(size=40), random.integers(2, size=40), 1e6 + random.normal(size=40))[seed % 3]
    peer = LeaveOneOutEncoder(cols=["c"])
    training, new = fit("loo", levels, target, 30)
    np.testing.assert_allclose(
        training, peer.fit_transform(pd.DataFrame({"c": labels(levels)}), target).c, rtol=0, atol=1e-8
    )
    np.testing.assert_allclose(new, peer.transform(pd.DataFrame({"c": labels(range(30))})).c, rtol=0, atol=1e-8)


def test_smoothing_adds_rows_of_the_prior():
    training, new = fit("loo:smoothing=2", [0, 0, 1], [1, 3, 8])
    assert training == pytest.approx([(3 + 8) / 3, (1 + 8) / 3, 4])
    assert new == pytest.approx([(4 + 8) / 4, (8 + 8) / 3, 4])


def test_noise_is_seeded_and_touches_only_training_codes():
    levels, target = np.arange(4000) % 5, np.arange(4000) + 1.0
    (plain, plain_new), (noisy, noisy_new) = fit("loo", levels, target), fit("loo:sigma=0.1", levels, target)
    assert (np.mean(noisy / plain), np.std(noisy / plain)) == pytest.approx((1, 0.1), abs=0.005)
    assert noisy_new.tolist() == plain_new.tolist()
    assert noisy.tolist() == fit("loo:sigma=0.1", levels, target)[0].tolist()


def test_copies_of_a_row_are_left_out_together():
    training, new = fit("loo", [0, 0, 0, 1, 1], [2, 2, 8, 4, 4], copies=np.array([2, 2, 1, 2, 2]))
    assert training == pytest.approx([8, 8, 2, 4, 4])
    assert new == pytest.approx([4, 4, 4])
    assert fit("loo", [0, 0, 0, 1, 1], [2, 2, 8, 9, 9], copies=np.array([2, 2, 1, 2, 2]))[1][1] == 6


def test_rare_and_unseen_levels_merge():
    assert merge_rare(np.array([0, 0, 1, 2, 2, 3]), 5, Training(np.zeros((1, 6)), 0, min_level=2)).tolist() == [
        0,
        2,
        1,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("is_linear", "counts", "expected"),
    [
        (True, [5] * 12, "onehot"),
        (True, [5] * 13, "loo"),
        (False, [5] * 13, "target"),
        (True, [900] + [2] * 13, "target"),
    ],
)
def test_auto(is_linear, counts, expected):
    assert resolve_encoder(Choice("auto"), is_linear, counts).name == expected
    assert resolve_encoder(Choice("loo"), is_linear, counts).name == "loo"
