"""How alike the treated and the untreated are in each input, and whether chance alone could make them differ so."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from engine.findings.uncertainty.gaps import Arms
from engine.questions.effect.treatment.lines import Lines, mean_of
from engine.tables.table import Table

FALSE_ALARMS = 0.003  # The share of fair trials in which a check may fail.
_SLIGHT = 0.1  # Spreads between the groups.


@dataclass(frozen=True)
class Likeness:
    column: str
    label: str
    treated: float  # The means, in the column's units.
    untreated: float
    before: float  # Their difference, in spreads.
    after: float | None  # The same, once the rows are weighted.
    is_noticeable: bool  # It is neither slight nor likely to be luck.
    is_beyond_chance: bool  # Even among so many inputs.


def leanings(arms: Arms, scores: np.ndarray) -> np.ndarray:
    """For each line, how many standard errors higher the treated are than a draw of lots would make them."""
    share, found = arms.treated_share, []
    for line in scores.T:
        centred = arms.weights * (line - np.average(line, weights=arms.weights))
        pulls = np.bincount(arms.units, centred * (arms.is_treated - share))
        # The second variance is for a rare label, whose few rows may all happen to be on one side.
        variance = max(pulls @ pulls, share * (1 - share) * (centred @ centred))
        found.append(pulls.sum() / np.sqrt(variance) if variance else 0.0)
    return np.array(found)


def beyond_chance(leaning: np.ndarray, checks: int) -> np.ndarray:
    return np.abs(leaning) > -ndtri(FALSE_ALARMS / 2 / max(checks, 1))


def likeness_of(
    table: Table,
    rows: np.ndarray,
    arms: Arms,
    lines: Lines,
    leaning_of_each: np.ndarray,
    balancing: np.ndarray | None,
    predicted: np.ndarray,
) -> tuple[Likeness, ...]:
    """First those whose difference does most to the target, of which `predicted` is each row's."""
    scores, sides, found = lines.scores[rows], (arms.is_treated, ~arms.is_treated), []
    for name, line, leaning in zip(lines.names, scores.T, leaning_of_each):
        spread = np.sqrt(np.mean([line[side].var() for side in sides])) or 1.0

        def apart(weights: np.ndarray, line: np.ndarray = line, spread: float = spread) -> float:
            treated, untreated = (np.average(line[side], weights=weights[side]) for side in sides)
            return float((treated - untreated) / spread)

        treated, untreated = (mean_of(table, name, rows[side], arms.weights[side]) for side in sides)
        after = None if balancing is None else apart(arms.weights * balancing)
        before, is_odd = apart(arms.weights), bool(beyond_chance(leaning, len(lines.names)))
        one = Likeness(
            *name, treated, untreated, before, after, bool(abs(before) >= _SLIGHT and abs(leaning) > 2.5), is_odd
        )
        found.append((abs(one.before) * (abs(np.mean(line * (predicted - predicted.mean()))) + 1e-12), one))
    return tuple(one for _, one in sorted(found, key=lambda pair: -pair[0]))
