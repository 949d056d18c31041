"""From the cross-fitted models to the effect, on those rows for which the table can tell it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import isotonic_regression, nnls

from engine.findings.uncertainty.gaps import Arms, Gap
from engine.questions.effect.treatment.crossfit import Fits
from engine.questions.effect.treatment.screening import FEWEST_UNITS

_EDGE = 0.025  # With a lower chance of the other side, a row has no counterpart.
_MARGIN = 4  # Times the edge, where treated rows must be left out. It is the usual cut, at 90%.
_TOLERATED = 0.03  # The share of such rows that the models may speak for.
_LEAST_COVERED, _FEWEST_COVERED = 0.1, 5
_FEWEST_TO_SHARPEN = 15  # Units on each side.


@dataclass(frozen=True, eq=False)
class Design:
    """How the two sides are made alike."""

    arms: Arms
    fits: Fits  # With the chances held within the edges.
    on: Literal["all", "treated"]
    span: tuple[float, float]  # Of the chances at which a row has counterparts.
    is_kept: np.ndarray  # The rows that take part.

    @property
    def is_covered(self) -> np.ndarray:
        """The rows that the effect is on."""
        return self.is_kept & (self.arms.is_treated | (self.on == "all"))

    @property
    def can_tell(self) -> bool:
        arms, kept = self.arms, self.is_kept
        has_enough = min(np.sum(kept & arms.is_treated), np.sum(kept & ~arms.is_treated)) >= _FEWEST_COVERED
        is_fair_share = arms.mean(kept, arms.is_treated) >= _LEAST_COVERED
        return bool(has_enough and is_fair_share and min(arms.unit_counts(kept)) >= FEWEST_UNITS)

    @property
    def balancing(self) -> np.ndarray:
        return self.is_kept * balancing_weights(self.arms, self.fits.chance, self.on)

    def effect(self, among: np.ndarray | bool = True) -> Gap:
        """The treated stand for themselves, so the effect on them needs no model of theirs."""
        treated = self.fits.treated if self.on == "all" else self.fits.untreated
        return self.arms.gap(self.balancing * among, self.fits.untreated, treated, self.is_covered & among)

    def mean_without(self) -> float:
        arms, untreated = self.arms, self.fits.untreated
        lean = np.average(arms.outcomes - untreated, weights=arms.weights * self.balancing * ~arms.is_treated)
        return arms.mean(untreated, self.is_covered) + float(lean)


def balancing_weights(arms: Arms, chance: np.ndarray, on: Literal["all", "treated"]) -> np.ndarray:
    """They make each side like the rows that the effect is on."""
    return 1 / np.where(arms.is_treated, chance, 1 - chance) * (1 if on == "all" else chance)


def by_chance(arms: Arms, fits: Fits) -> Design:
    chance = np.full(len(arms.outcomes), arms.treated_share)
    return Design(
        arms, Fits(chance, *(_sharpened(arms, fits, side) for side in (False, True))), "all", (0, 1), chance > 0
    )


def _sharpened(arms: Arms, fits: Fits, side: bool) -> np.ndarray:
    """The predictions count only as far as they go with this arm's outcomes, so that poor ones add no noise."""
    own = arms.is_treated == side
    mean, lines = arms.mean(arms.outcomes, own), np.column_stack([fits.untreated, fits.treated])
    lines, roots = lines - np.average(lines[own], 0, arms.weights[own]), np.sqrt(arms.weights[own])
    if min(arms.unit_counts()) < _FEWEST_TO_SHARPEN:
        return np.full(len(own), mean)
    slopes = nnls(lines[own] * roots[:, None], (arms.outcomes[own] - mean) * roots)[0]
    return mean + lines @ slopes / max(slopes.sum() / 1.5, 1)


def by_choice(arms: Arms, fits: Fits) -> Design:
    share, everyone = arms.treated_share, np.ones(len(arms.outcomes), bool)
    low, high = min(_EDGE, share / 10), 1 - min(_EDGE, (1 - share) / 10)
    span = _overlap(arms, fits.chance, low, high)
    lacks_treated, lacks_untreated = fits.chance < span[0], fits.chance > span[1]
    unmatched = arms.mean(lacks_untreated, arms.is_treated)
    if arms.mean(lacks_treated | lacks_untreated, everyone) <= _TOLERATED and unmatched <= 2 * _TOLERATED:
        return Design(arms, replace(fits, chance=fits.chance.clip(low, high)), "all", (0, 1), everyone)
    held = replace(fits, chance=fits.chance.clip(1e-9, high))
    if unmatched <= _TOLERATED:
        return Design(arms, held, "treated", span, everyone)
    # A model blurs the line beyond which all were treated, so the cut stays well clear of it.
    span = _overlap(arms, fits.chance, low, 1 - _MARGIN * (1 - high))
    return Design(arms, held, "treated", span, fits.chance <= span[1])


def _overlap(arms: Arms, chance: np.ndarray, low: float, high: float) -> tuple[float, float]:
    """A careful model stops short of 0 and 1, so a long run of rows that are all on one side counts too."""
    order = np.argsort(chance, kind="stable")
    steps = isotonic_regression(arms.is_treated[order], weights=arms.weights[order])
    sizes = np.repeat(np.diff(steps.blocks), np.diff(steps.blocks))
    shares = (steps.x * sizes + 0.75) / (sizes + 1.5)
    below, above = chance[order][shares < low], chance[order][shares > high]
    return float(np.nextafter(below.max(initial=low), 1)), float(np.nextafter(above.min(initial=high), 0))
