"""The automatic model's trees: LightGBM, grown for as long as the inner tests improve."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np

from engine.methods.models.blend.inner_tests import InnerTests
from engine.methods.models.blend.links import BlendLink

_ROUNDS_AT_ONCE = 5
_MOST_ROUNDS, _MOST_OF_A_LONE_FIT = 150, 180
_PATIENCE = 10  # Rounds.
_LEAST_GAIN = 1e-3  # Of the loss, for more rounds to be kept.
_FIRST_RATE, _FASTEST_RATE = 0.12, 0.4
_FURTHER, _A_LITTLE_FURTHER = 1.5, 1.2
_FLAT = 0.005  # Of the loss.
# In the last fit, by its rows. They hold a study to the time that `docs/performance.md` gives.
_MOST_TREES = {4_000: 400, 6_000: 300, 30_000: 250, 150_000: 250, 300_000: 170, 600_000: 100}
_SMALL_TABLE = 3_000  # Rows. Above it, trees get more leaves.
_WORTH_THREADS = 20_000  # Rows.
_STEADY = {"deterministic": True, "boost_from_average": False, "verbosity": -1, "metric": "None"}
_ALONG_THE_ROWS = {"force_row_wise": True, "num_threads": 1}
_BINS = {"min_data_in_bin": 1, "bin_construct_sample_cnt": 20_000}


@dataclass(frozen=True)
class Growth:
    head_start: float  # The share of the curves' score that the trees start from.
    leaves: int
    settings: dict[str, Any]
    bins: int
    cuts_mixes: bool = False


# One looks for the best cut among a few inputs. The other cuts at random, which averages to a smoother surface.
GROWTHS = (
    Growth(0.0, 12, {"feature_fraction_bynode": 0.3, "lambda_l2": 10, "min_data_in_leaf": 5}, 255),
    Growth(0.75, 16, {"feature_fraction": 0.8, "extra_trees": True, "lambda_l2": 3, "min_data_in_leaf": 2}, 63, True),
)


class Grower:
    """The training rows are binned once, for the inner fits and the last."""

    def __init__(
        self,
        growth: Growth,
        matrix: np.ndarray,
        labels: np.ndarray,
        link: BlendLink,
        tests: InnerTests,
        seed: int,
        threads: int,
    ) -> None:
        self._link, self._tests, self._actual = link, tests, labels[tests.tested]
        size, is_large = max(len(matrix) / _SMALL_TABLE, 1), len(matrix) > _WORTH_THREADS
        self._settings: dict[str, Any] = _STEADY | _BINS | link.objective | growth.settings | {"seed": seed}
        self._settings |= {"num_leaves": round(growth.leaves * min(size**0.4, 5)), "max_bin": growth.bins}
        # Sums along the rows are quicker on a small table, but their rounding would depend on the threads.
        self._settings |= {"force_col_wise": True, "num_threads": threads} if is_large else _ALONG_THE_ROWS
        self._most_trees = round(np.interp(len(matrix), list(_MOST_TREES), list(_MOST_TREES.values())))
        self._whole = lightgbm.Dataset(matrix, labels, weight=tests.weights, params=self._settings).construct()
        self._test_rows = [matrix[test] for _, test in tests.sides]

    @property
    def has_cuts(self) -> bool:
        """LightGBM refuses a table in which no input can be cut."""
        return any(self._whole.feature_num_bin(column) for column in range(self._whole.num_feature()))

    def held_out(self, starts: np.ndarray) -> tuple[int, np.ndarray]:
        """The rounds for the last fit, and the tested rows' scores after the best number of them.

        More rows and a blend both bear more rounds, but where the loss turns up sharply they make it too sure.
        """
        boosters = [
            self._booster(self._whole.subset(train.tolist(), self._settings).construct(), starts[train, fit])
            for fit, (train, _) in enumerate(self._tests.sides)
        ]
        scores = self._tests.held_out(starts)
        best_rounds, best_scores, least = 0, scores, self._loss(scores)
        most_rounds = min(_MOST_ROUNDS if boosters[1:] else _MOST_OF_A_LONE_FIT, self._most_trees)
        for rounds in range(0, most_rounds, _ROUNDS_AT_ONCE):
            if rounds - best_rounds >= max(_PATIENCE, 0.15 * rounds):
                break
            gains = []
            for booster, rows in zip(boosters, self._test_rows):
                grown = booster.current_iteration()
                _grow(booster, rounds)
                gains.append(tree_scores(booster, rows, grown, self._settings["num_threads"]))
            scores = scores + np.concatenate(gains)
            if (loss := self._loss(scores)) < (1 - _LEAST_GAIN) * least:
                best_rounds, best_scores, least = rounds + _ROUNDS_AT_ONCE, scores, loss
        further = _FURTHER if loss < (1 + _FLAT) * least else _A_LITTLE_FURTHER
        return round(further * best_rounds), best_scores

    def on_all_rows(self, starts: np.ndarray, rounds: int) -> lightgbm.Booster:
        """In smaller steps than the inner fits, as far as time allows."""
        booster = self._booster(self._whole, starts[:, -1])
        care = np.clip(self._most_trees / rounds, 1, 2)
        for done in range(0, min(rounds, self._most_trees), _ROUNDS_AT_ONCE):
            _grow(booster, done, care)
        return booster.free_dataset()

    def _booster(self, binned: lightgbm.Dataset, starts: np.ndarray) -> lightgbm.Booster:
        return lightgbm.Booster(self._settings, binned.set_init_score(starts.ravel(order="F")))

    def _loss(self, scores: np.ndarray) -> float:
        return float(self._tests.weighted(self._link.losses(scores, self._actual)[0]).sum())


def _grow(booster: lightgbm.Booster, rounds: int, care: float = 1) -> None:
    """A round has `care` trees. Its rate rises: a weak signal needs small steps, and a strong one must finish."""
    trees = round(care * _ROUNDS_AT_ONCE)
    rate = min(_FIRST_RATE * (1 + rounds / 30), _FASTEST_RATE)
    booster.reset_parameter({"learning_rate": rate * _ROUNDS_AT_ONCE / trees})
    for _ in range(trees):
        booster.update()


def tree_scores(booster: lightgbm.Booster, matrix: np.ndarray, first_round: int = 0, threads: int = 1) -> np.ndarray:
    scores = booster.predict(matrix, start_iteration=first_round, raw_score=True, num_threads=threads)
    return np.reshape(scores, (len(matrix), -1))
