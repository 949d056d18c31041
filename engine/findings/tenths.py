"""What a candidate's ranking is worth: the tenth of the rows that it puts first."""

from dataclasses import dataclass

import numpy as np

from engine.findings.intervals import Evidence, Interval, rate_interval, standard_error
from engine.validation.scores import Outcome, Scores


@dataclass(frozen=True)
class TopTenth:
    label: str
    found: Interval  # The share of that class's rows.


def in_top_tenth(ratings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """1 for each row in the highest tenth; rows that tie at the cut count in proportion."""
    cut = -np.quantile(-ratings, 0.1, method="inverted_cdf", weights=weights if np.ptp(weights) else None)
    above, tied = ratings > cut, ratings == cut
    return above + tied * (weights.sum() / 10 - weights[above].sum()) / weights[tied].sum()


def top_tenth(scores: Scores, outcome: Outcome) -> TopTenth | None:
    rare = scores.task.rare_class(scores.actual)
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
    actual, predicted = scores.held_out(outcome)
    if len(actual) < 200 or scores.target.sizes is not None:  # The lift chart allows for sizes.
        return None
    low, high = (actual[in_top_tenth(sign * predicted, scores.tested_weights) == 1] for sign in (-1, 1))
    if min(len(low), len(high)) < 10:
        return None
    error = np.sqrt(low.var() / len(low) + high.var() / len(high))
    return (float(low.mean()), float(high.mean())) if high.mean() - low.mean() > 3 * error else None
