"""The automatic model's trees: LightGBM, grown for as long as the inner tests improve."""

import itertools
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from engine.methods.models.blend.inner_tests import InnerTests
from engine.methods.models.blend.links import BlendLink

_ROUNDS_AT_ONCE = 10
_MOST_ROUNDS = 400
_PATIENCE = 20  # Rounds.
_LEAST_GAIN = 1e-3  # Of the loss, for more rounds to be kept.
_FASTEST_RATE = 0.3
_SMALL_TABLE = 3_000  # Rows. Above it, trees get more leaves and inputs more bins.
_WORTH_THREADS = 20_000  # Rows.
_STEADY = {"deterministic": True, "force_col_wise": True, "verbosity": -1, "metric": "None"}


@dataclass(frozen=True)
class Growth:
    head_start: float  # The share of the curves' score that the trees start from.
    leaves: int
    first_rate: float
    settings: dict[str, Any]

    def rate(self, rounds: int) -> float:
        """It rises, so that a weak signal is met with small steps and a strong one is finished in time."""
        return min(self.first_rate * (1 + rounds / 60), _FASTEST_RATE)


# One looks for the best cut among a few inputs. The other cuts at random, which averages to a smoother surface.
GROWTHS = (
    Growth(0.0, 12, 0.06, {"feature_fraction_bynode": 0.3, "lambda_l2": 10}),
    Growth(0.5, 16, 0.08, {"feature_fraction": 0.8, "extra_trees": True, "lambda_l2": 3}),
)


class Grower:
    """The training rows are binned once, for every fit of every growth."""

    def __init__(
        self, matrix: np.ndarray, labels: np.ndarray, link: BlendLink, tests: InnerTests, seed: int, threads: int
    ) -> None:
        self._link, self._tests, self._actual = link, tests, labels[tests.tested]
        self._size = max(len(matrix) / _SMALL_TABLE, 1)
        self._settings: dict[str, Any] = _STEADY | link.objective | {"seed": seed, "boost_from_average": False}
        self._settings |= {"min_data_in_leaf": 5, "min_data_in_bin": 1, "max_bin": min(int(63 * self._size), 255)}
        self._settings["num_threads"] = threads if len(matrix) > _WORTH_THREADS else 1
        whole = lightgbm.Dataset(matrix, labels, weight=tests.weights, params=self._settings).construct()
        self._binned = [*(whole.subset(train.tolist(), self._settings).construct() for train, _ in tests.sides), whole]
        self._test_rows = [matrix[test] for _, test in tests.sides]

    @property
    def has_cuts(self) -> bool:
        """LightGBM refuses a table in which no input can be cut."""
        return any(self._binned[-1].feature_num_bin(column) for column in range(self._binned[-1].num_feature()))

    def held_out(self, growth: Growth, starts: np.ndarray) -> tuple[int, np.ndarray]:
        """The best number of rounds, and the tested rows' scores after them."""
        boosters = [self._booster(growth, starts[train, fit], fit) for fit, (train, _) in enumerate(self._tests.sides)]
        scores = self._tests.held_out(starts)
        best_rounds, best_scores, least = 0, scores, self._loss(scores)
        for rounds in itertools.count(0, _ROUNDS_AT_ONCE):
            if rounds >= _MOST_ROUNDS or rounds - best_rounds >= max(_PATIENCE, 0.15 * rounds):
                break
            gains = []
            for booster, rows in zip(boosters, self._test_rows):
                grown = booster.current_iteration()
                _grow(booster, growth, rounds)
                gains.append(tree_scores(booster, rows, grown, self._settings["num_threads"]))
            scores = scores + np.concatenate(gains)
            if (loss := self._loss(scores)) < (1 - _LEAST_GAIN) * least:
                best_rounds, best_scores, least = rounds + _ROUNDS_AT_ONCE, scores, loss
        return best_rounds, best_scores

    def on_all_rows(self, growth: Growth, starts: np.ndarray, rounds: int) -> lightgbm.Booster:
        booster = self._booster(growth, starts[:, -1], -1)
        for done in range(0, round(rounds + rounds // 10, -1), _ROUNDS_AT_ONCE):  # More rows bear more rounds.
            _grow(booster, growth, done)
        return booster.free_dataset()

    def _booster(self, growth: Growth, starts: np.ndarray, fit: int) -> lightgbm.Booster:
        leaves = round(growth.leaves * min(self._size**0.4, 6))
        binned = self._binned[fit].set_init_score(starts.ravel(order="F"))
        return lightgbm.Booster(self._settings | growth.settings | {"num_leaves": leaves}, binned)

    def _loss(self, scores: np.ndarray) -> float:
        return float(self._tests.weighted(self._link.losses(scores, self._actual)[0]).sum())


def _grow(booster: lightgbm.Booster, growth: Growth, rounds: int) -> None:
    booster.reset_parameter({"learning_rate": growth.rate(rounds)})
    for _ in range(_ROUNDS_AT_ONCE):
        booster.update()


def tree_scores(booster: lightgbm.Booster, matrix: np.ndarray, first_round: int = 0, threads: int = 1) -> np.ndarray:
    scores = booster.predict(matrix, start_iteration=first_round, raw_score=True, num_threads=threads)
    return np.reshape(scores, (len(matrix), -1))
