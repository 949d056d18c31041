"""What a candidate's ranking is worth: the tenth of the rows that it puts first."""

from dataclasses import dataclass

import numpy as np

from engine.findings.uncertainty.intervals import Evidence, Interval, rate_interval, standard_error
from engine.methods.measures import effective_rows, weighted_quantile
from engine.validation.scores import Outcome, Scores


@dataclass(frozen=True)
class TopTenth:
    label: str
    found: Interval  # The share of that class's rows.


def in_top_tenth(ratings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """1 for each row in the highest tenth; rows that tie at the cut count in proportion."""
    cut = -weighted_quantile(-ratings, 0.1, weights)
    above, tied = ratings > cut, ratings == cut
    return above + tied * (weights.sum() / 10 - weights[above].sum()) / weights[tied].sum()


def top_tenth(scores: Scores, outcome: Outcome) -> TopTenth | None:
    rare = scores.rare_class
    if rare is None or outcome.error or not (is_rare := scores.actual[scores.tested] == rare).any():
        return None
    if outcome.is_constant:  # It ranks nothing: only its splits tell its rows apart.
        return TopTenth(scores.classes[rare], Interval(0.1))
    found = in_top_tenth(outcome.predictions[scores.tested, rare], scores.tested_weights)[is_rare]
    parts, weights = scores.part_of_row[scores.tested], scores.tested_weights[is_rare]
    size = int(parts.max()) + 1
    sums, rows = (np.bincount(parts[is_rare], line, size) for line in (found * weights, weights))
    others = np.where(rows < rows.sum(), rows.sum() - rows, np.nan)
    error = standard_error(((sums.sum() - sums) / others)[np.bincount(parts) > 0])
    worth = max(round(len(found) * scores.effective_share), 1)
    interval = rate_interval(float(sums.sum() / rows.sum()), error, worth, Evidence.of(scores), outcome)
    return TopTenth(scores.classes[rare], interval)


def end_tenths(scores: Scores, outcome: Outcome) -> tuple[float, float] | None:
    """The mean target in the tenths predicted lowest and highest, if the predictions clearly rank the rows."""
    rows = scores.held_out(outcome)
    if len(rows.actual) < 200 or scores.exposure is not None:  # The lift chart allows for an exposure.
        return None
    ends = [rows.take(in_top_tenth(sign * rows.predicted, rows.weights) == 1) for sign in (-1, 1)]
    if min(effective_rows(end.weights) for end in ends) < 10:
        return None
    low, high = means = [end.mean(end.actual) for end in ends]
    variance = sum(end.mean((end.actual - mean) ** 2) / effective_rows(end.weights) for end, mean in zip(ends, means))
    return (low, high) if high - low > 3 * np.sqrt(variance) else None
