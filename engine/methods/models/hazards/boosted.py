"""The automatic model for durations: Cox's, blended with boosted hazards.

Given the hazard that all rows share, whether a row ended is a Poisson count over as much of it as the row lived
through. So the usual blend learns each row's risk, and the shared hazard is then worked out again.
"""

from itertools import pairwise
from typing import Self

import numpy as np

from engine.methods.models.blend.blending import Blend, BlendRegressor, fit_blend
from engine.methods.models.blend.curves import Curves
from engine.methods.models.blend.inner_tests import InnerTests, Sides
from engine.methods.models.blend.links import Logarithmic
from engine.methods.models.hazards.cox import RiskSets, cox_slopes

_OF_COX = 0.3
_BEYOND = 0.25  # How much the time after the horizon counts. Risks change, and the test is at the horizon.
_PENALTY = 1.0
_MOST_PIECES, _ENDINGS_IN_A_PIECE = 3, 40


class BlendOfHazards(BlendRegressor):
    def fit(  # type: ignore[override]
        self,
        matrix: np.ndarray,
        lives: np.ndarray,
        horizon: float,
        sides: Sides,
        sample_weight: np.ndarray | None = None,
    ) -> Self:
        centre, spreads = matrix.mean(axis=0), np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), np.inf)
        standard, whole = (matrix - centre) / spreads, RiskSets(lives, sample_weight)
        early = np.where(np.abs(lives) > horizon, -horizon, lives)
        slopes, endings, exposures = np.zeros(matrix.shape[1]), np.zeros(len(lives)), np.full(len(lives), 1e-6)
        for share, seen, sets in ((_BEYOND, lives, whole), (1 - _BEYOND, early, RiskSets(early, sample_weight))):
            own = cox_slopes(standard, sets, _PENALTY)[0]
            slopes += share * own / spreads
            endings += share * (seen >= 0)
            exposures += share * sets.exposures(standard @ own)
        sizes = exposures * whole.weights
        link = Logarithmic(float(endings @ whole.weights / sizes.sum()), 300.0, 1)
        tests = InnerTests(len(matrix), sides, sizes / sizes.mean())
        own_blend = fit_blend(matrix, endings / exposures, [link], tests, self.random_state, self.n_jobs)

        curves, share = own_blend.curves, (1 - _OF_COX) * own_blend.curves_weight
        curves = Curves(
            share * curves.intercept - _OF_COX * centre @ slopes,
            share * curves.slopes + _OF_COX * slopes[:, None],
            {column: (knots, share * heights) for column, (knots, heights) in curves.bends.items()},
        )
        trees = tuple(((1 - _OF_COX) * weight, booster) for weight, booster in own_blend.trees)
        scores = Blend(link, curves, 1.0, trees, own_blend.mixes).scores(matrix)[:, 0]
        self.link_ = whole.link(scores, horizon, _fading(scores, lives, whole.weights, horizon))
        self.blend = Blend(self.link_, curves, 1.0, trees, own_blend.mixes)
        return self


def _fading(scores: np.ndarray, lives: np.ndarray, weights: np.ndarray, horizon: float) -> dict[float, float]:
    """For each stretch of time after the horizon, how much of the scores still holds."""
    later, found = lives[lives > horizon], {}
    if not (count := min(len(later) // _ENDINGS_IN_A_PIECE, _MOST_PIECES)):
        return {}
    edges = np.unique([horizon, *np.quantile(later, np.arange(1, count + 1) / count, method="lower")]).tolist()
    for after, until in pairwise(edges):
        rows = np.abs(lives) > after
        sets = RiskSets(np.where(np.abs(lives) > until, -until, lives)[rows], weights[rows])
        found[after] = float(cox_slopes(scores[rows, None], sets, 1e-6)[0].clip(0, 1)[0])
    return found
