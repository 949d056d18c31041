"""How strong a cause that is not in the table would have to be, to account for the effect.

Strengths are Cinelli and Hazlett's: the share that it would explain of what the inputs leave unexplained, both of who
was treated and of the target.
"""

from dataclasses import dataclass

import numpy as np

from engine.findings.uncertainty.gaps import Gap
from engine.methods.measures import spread_sample
from engine.questions.effect.treatment.estimating import Design
from engine.questions.effect.treatment.lines import Lines

_MOST_TRIED = 12


@dataclass(frozen=True)
class Sensitivity:
    to_erase: float
    to_blur: float  # To bring zero into the interval.
    strongest: str  # The input that would mislead most if it were the one that is missing.
    its_strength: float


def strength_for(bias: float) -> float:
    """`bias` is in spreads of the target for each spread of the treatment, as the inputs leave them."""
    return float((np.sqrt(bias**4 + 4 * bias**2) - bias**2) / 2)


def sensitivity_of(design: Design, effect: Gap, lines: Lines, rows: np.ndarray, names: list[str]) -> Sensitivity:
    """`names` has the inputs, the likeliest to mislead first."""
    arms, fits, kept = design.arms, design.fits, design.is_kept
    choices = (arms.is_treated - fits.chance) ** 2
    misses = (arms.outcomes - np.where(arms.is_treated, fits.treated, fits.untreated)) ** 2
    # Only rows that could have gone either way tell anything of the effect.
    unit = np.sqrt(arms.mean(choices, kept) ** 2 / (arms.mean(misses * choices, kept) + 1e-300))
    erase, blur = (strength_for(min(size * unit, 1e3)) for size in (abs(effect.estimate), effect.clearance))
    return Sensitivity(erase, blur, *_strongest(design, lines, rows, names))


def _strongest(design: Design, lines: Lines, rows: np.ndarray, names: list[str]) -> tuple[str, float]:
    arms, sample = design.arms, spread_sample(len(rows), 50_000)
    roots, treated = np.sqrt(arms.weights[sample])[:, None], arms.is_treated[sample]
    matrix = np.column_stack([lines.scores[rows[sample]], np.ones(len(sample)), treated, arms.outcomes[sample]]) * roots
    products, columns = matrix.T @ matrix, np.array([name for name, _ in lines.names])

    def left(of: int, by: np.ndarray) -> float:
        """For each row that is free."""
        slopes, _, rank, _ = np.linalg.lstsq(products[np.ix_(by, by)], products[by, of], rcond=1e-9)
        return max(products[of, of] - products[of, by] @ slopes, 1e-12 * products[of, of]) / max(len(sample) - rank, 1)

    def partial(of: int, without: str) -> float:
        every = np.arange(of)
        return max(1 - left(of, every) / left(of, np.setdiff1d(every, np.flatnonzero(columns == without))), 0)

    strengths = {}
    for name in names[:_MOST_TRIED]:
        of_choice, of_target = partial(len(columns) + 1, name), partial(len(columns) + 2, name)
        strengths[name] = strength_for(np.sqrt(of_choice * of_target / max(1 - of_choice, 1e-6)))
    return max(strengths.items(), key=lambda pair: pair[1], default=("", 0.0))
