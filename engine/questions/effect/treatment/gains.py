"""Who gains most: each row's expected change, learnt from the other folds and then put to the test."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import RidgeCV

from engine.findings.uncertainty.gaps import Gap
from engine.methods.measures import ranks_of, spread_sample, within
from engine.questions.effect import AIM, COST, WORTH
from engine.questions.effect.treatment.crossfit import Fits, folds_of
from engine.questions.effect.treatment.estimating import Design
from engine.questions.effect.treatment.lines import Lines, mean_of
from engine.questions.effect.treatment.planning import TreatmentPlan
from engine.questions.effect.treatment.screening import FEWEST_UNITS
from engine.study.choices import Study

_FEWEST_TO_RANK = 20  # Units on each side.
_UNITS_PER_BAND = 40
_MOST_LEARNT_FROM = 100_000
_MODELS_SAY = 3.0  # How much more freely the models' own difference may count than an input does.
_BOLDEST = 1.5  # The most that the test may stretch the gains.
_EVENNESS = 0.2  # Of the mean variance, added to each band's so that none counts for too much.
_TELLING = 0.5  # Spreads between those who gain most and least.


@dataclass(frozen=True)
class Band:
    rows: int
    found: Gap


@dataclass(frozen=True)
class Trait:
    column: str
    label: str
    most: float  # Its mean among the rows that gain most.
    least: float


@dataclass(frozen=True)
class Policy:
    rows: int
    net: Gap  # Of them all, in the cost's units.


@dataclass(frozen=True, eq=False)
class Gains:
    values: np.ndarray  # The change in the target, for each row of the table; NaN where the table cannot tell.
    spread: Gap | None = None  # How much more the first-ranked row gained than the last, if there was a test.
    is_ranked: bool = False  # The ranking beat chance. Otherwise every row has the one effect.
    bands: tuple[Band, ...] = ()  # From those who were expected to gain most.
    traits: tuple[Trait, ...] = ()
    everyone: Policy | None = None
    chosen: Policy | None = None


def aim_of(study: Study) -> int:
    return -1 if AIM.of(study) == "lower" else 1


def worth_of(study: Study) -> float:
    """Of one more unit of the target."""
    return aim_of(study) * (WORTH.of(study) or 1.0)


def is_worth_treating(study: Study, gains: np.ndarray) -> np.ndarray:
    return worth_of(study) * gains > (COST.of(study) or 0)


def gains_of(plan: TreatmentPlan, design: Design, effect: Gap, fits: Fits, lines: Lines) -> Gains:
    """`fits` and `lines` are of the whole table."""
    rows, has_counterparts = plan.dataset.rows, (fits.chance >= design.span[0]) & (fits.chance <= design.span[1])
    has_counterparts[rows[design.is_covered]] = True
    gains = Gains(np.full(len(plan.table), effect.estimate))
    if lines.names and min(plan.arms.unit_counts(design.is_kept)) >= _FEWEST_TO_RANK:
        gains = _ranked(plan, design, effect, fits, lines)
    gains = replace(gains, values=np.where(has_counterparts, gains.values, np.nan))
    if not COST.of(plan.study):
        return gains
    is_chosen = is_worth_treating(plan.study, gains.values[rows])
    return replace(gains, everyone=_policy(plan, design, design.is_kept), chosen=_policy(plan, design, is_chosen))


def _ranked(plan: TreatmentPlan, design: Design, effect: Gap, fits: Fits, lines: Lines) -> Gains:
    arms, rows, folds, aim = plan.arms, plan.dataset.rows, folds_of(plan), aim_of(plan.study)
    own, chance = fits.take(rows), design.fits.chance
    luck = (arms.is_treated - chance) * design.is_kept
    surprise = arms.outcomes - (chance * own.treated + (1 - chance) * own.untreated)
    expected, ranks = _learnt(plan, luck, surprise, fits, lines), np.zeros(len(rows))
    for fold in range(len(plan.splits)):  # A fold's level says only what the other folds had, so it is taken out.
        is_own = folds[rows] == fold
        if (is_meant := is_own & design.is_covered).any():
            expected[folds == fold] -= arms.mean(expected[rows], is_meant)
            ranks[is_own] = _ranks_among(aim * expected[rows][is_own], is_meant[is_own], plan.study.seed)
    weights = arms.weights * _steadiness(ranks, luck, surprise - effect.estimate * luck)
    spread, bands = _slope(design, weights, luck, surprise, ranks).scaled(aim), _bands(design, ranks)
    is_ranked = spread.low > 0
    # The gains are stretched or shrunk to differ by as much as the held-out rows did.
    promised = np.polyfit(ranks, aim * expected[rows], 1, w=np.sqrt(weights / weights.max()) * np.abs(luck))[0]
    strength = min(spread.estimate / promised, _BOLDEST) if is_ranked and promised > 0 else 0.0
    return Gains(
        effect.estimate + strength * expected,
        spread,
        is_ranked,
        tuple(Band(int(np.sum(one & design.is_covered)), design.effect(one)) for one in bands),
        _traits(plan, lines, bands[0] & design.is_covered, bands[-1] & design.is_covered)
        if is_ranked and bands
        else (),
    )


def _learnt(plan: TreatmentPlan, luck: np.ndarray, surprise: np.ndarray, fits: Fits, lines: Lines) -> np.ndarray:
    """Nie and Wager's R-learner, as a ridge on the inputs and on what the models of the two arms make of them."""
    rows, folds = plan.dataset.rows, folds_of(plan)
    models = (_in_spreads(fits.treated + side * fits.untreated, folds) for side in (1, -1))
    matrix, expected = np.column_stack([lines.scores, *models]), np.zeros(len(folds))
    for fold in range(len(plan.splits)):
        train = np.flatnonzero((folds[rows] != fold) & (luck != 0))
        train = train[spread_sample(len(train), _MOST_LEARNT_FROM)]
        known, effects = matrix[rows[train]].astype(float), surprise[train] / luck[train]
        slopes = _ridge(known, effects, weights := plan.arms.weights[train] * luck[train] ** 2)
        if slopes[-1] < 0:  # The other folds' models saw this one, so turning them round would read its luck.
            slopes = np.append(_ridge(known[:, :-1], effects, weights), 0)
        expected[folds == fold] = matrix[folds == fold] @ slopes
    return expected


def _in_spreads(line: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Within each fold, as each has models of its own."""
    centred = within(folds, line[None])[0]
    spreads = np.sqrt(np.bincount(folds, centred**2) / np.bincount(folds))
    spreads[spreads <= 1e-9 * np.abs(line).max()] = np.inf
    return (_MODELS_SAY * (centred / spreads[folds]).clip(-5, 5)).astype(np.float32)


def _ridge(matrix: np.ndarray, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return RidgeCV(len(target) * np.logspace(-3, 2, 11)).fit(matrix, target, weights / weights.mean()).coef_


def _ranks_among(values: np.ndarray, is_meant: np.ndarray, seed: int) -> np.ndarray:
    """From 0 to 1, by the rows that are meant. Ties are broken at random."""
    jitter = np.random.default_rng(seed).random(len(values))
    ranks = ranks_of(values) + jitter / (4 * len(values))
    return np.searchsorted(np.sort(ranks[is_meant]), ranks).clip(0, is_meant.sum() - 1) / is_meant.sum()


def _steadiness(ranks: np.ndarray, luck: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """Where the target is wild, as it often is among those who gain most, a row says less."""
    bands = (5 * ranks).astype(int)
    variances = np.bincount(bands, (luck * misses) ** 2) / (np.bincount(bands, luck**2) + 1e-300)
    return 1 / (variances + _EVENNESS * variances.mean() + 1e-300)[bands]


def _slope(design: Design, weights: np.ndarray, luck: np.ndarray, surprise: np.ndarray, line: np.ndarray) -> Gap:
    """Of the effect along a line. Folds learn from each other's rows, which can double its variance."""
    weights = weights / weights.max()
    lever = luck * (line - np.average(line, weights=weights * luck**2))
    left = surprise - luck * (weights * luck @ surprise) / (weights @ luck**2)
    size = weights @ lever**2 + 1e-300
    slope = weights * lever @ left / size
    pulls = np.bincount(design.arms.units, weights * lever * (left - slope * lever)) / size
    return Gap.around(slope, np.sqrt(2 * pulls @ pulls), min(design.arms.unit_counts(design.is_kept)) - 1)


def _bands(design: Design, ranks: np.ndarray) -> list[np.ndarray]:
    units = min(design.arms.unit_counts(design.is_kept))
    for count in (count for count in (5, 3, 2) if count == 2 or units >= count * _UNITS_PER_BAND):
        bands = [(np.floor(ranks * count) == band) & design.is_kept for band in reversed(range(count))]
        if all(min(design.arms.unit_counts(band)) >= FEWEST_UNITS for band in bands):
            return bands
    return []


def _traits(plan: TreatmentPlan, lines: Lines, most: np.ndarray, least: np.ndarray) -> tuple[Trait, ...]:
    rows, weights = plan.dataset.rows, plan.arms.weights
    apart = np.abs(lines.scores[rows[most]].mean(axis=0) - lines.scores[rows[least]].mean(axis=0))
    names: dict[str, tuple[str, str]] = {}
    for at in np.argsort(-apart)[: np.count_nonzero(apart >= max(_TELLING, apart.max() / 3))]:
        names.setdefault(lines.names[at][0], lines.names[at])
    return tuple(
        Trait(*name, *(mean_of(plan.table, name, rows[band], weights[band]) for band in (most, least)))
        for name in list(names.values())[:3]
    )


def _policy(plan: TreatmentPlan, design: Design, is_chosen: np.ndarray) -> Policy:
    """Too few rows to test are not worth treating."""
    if min(plan.arms.unit_counts(is_chosen & design.is_kept)) < FEWEST_UNITS:
        return Policy(0, Gap(0.0, 0.0, 0.0))
    is_meant = is_chosen & design.is_covered
    each = design.effect(is_chosen).scaled(worth_of(plan.study), -COST.of(plan.study))
    return Policy(int(is_meant.sum()), each.scaled(float(plan.arms.weights[is_meant].sum())))
