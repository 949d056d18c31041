"""Each customer's own pace, by the BG/NBD model (Fader, Hardie and Lee, 2005).

Customers buy at rates that differ, and may stop after any purchase. It is fitted afresh at each date, on the days up
to it, so it is an input like any other.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaln, digamma, expit, gammaln, hyp2f1

from engine.tables.groups import group_numbers

_MOST_FITTED = 5_000  # Customers.
_HOLD = 0.02  # On the logs of the four settings, which a ledger in which nobody stops would send off without end.
_DAY_BITS = 20


def own_pace(repeats: np.ndarray, latest: np.ndarray, ages: np.ndarray, ahead: int) -> tuple[np.ndarray, np.ndarray]:
    """The chance of still being active, and the purchases to expect. Days count from each customer's first."""
    keys = np.sort((repeats.astype(np.int64) << 2 * _DAY_BITS) + (latest << _DAY_BITS) + ages)
    keys, mask = keys[:: len(keys) // _MOST_FITTED + 1], 2**_DAY_BITS - 1
    shape, scale, a, b = fit_pace(keys >> 2 * _DAY_BITS, keys >> _DAY_BITS & mask, keys & mask)
    a += 1e-4 * (abs(a - 1) < 1e-5)  # The formula has a hole there.
    active = expit(-_log_odds_of_stopping(repeats, latest, ages, shape, scale, a, b))
    # If active, customers of one age and count expect the same, and the hypergeometric function is slow.
    kinds = (repeats.astype(np.int64) << _DAY_BITS) + ages
    places, first_rows = group_numbers([kinds], len(kinds))
    counts, share = repeats[first_rows], ahead / (scale + ages[first_rows] + ahead)
    # By Euler's transformation, which does not overflow for a frequent buyer.
    left = (1 - share) ** (a - 1) * hyp2f1(a + b - 1 - shape, a - 1, a + b + counts - 1, share)
    if_active = (a + b + counts - 1) / (a - 1) * (1 - left)
    never_stopping = (shape + counts) * share / (1 - share)
    if_active = np.where(
        np.isfinite(if_active) & (if_active >= 0), np.minimum(if_active, never_stopping), never_stopping
    )
    return active, active * if_active[places]


def _log_odds_of_stopping(
    repeats: np.ndarray, latest: np.ndarray, ages: np.ndarray, shape: float, scale: float, a: float, b: float
) -> np.ndarray:
    odds = np.log(a / (b + np.maximum(repeats, 1) - 1)) + (shape + repeats) * np.log((scale + ages) / (scale + latest))
    return np.where(repeats > 0, odds, -np.inf)


def fit_pace(repeats: np.ndarray, latest: np.ndarray, ages: np.ndarray) -> tuple[float, ...]:
    """The shape and the scale of the rates, and the two settings of the chances of stopping."""
    start = np.log([1, (ages.mean() + 1) / (repeats.mean() + 0.1), 1, 3])
    counts, sizes = np.unique(repeats, return_counts=True)

    def cost(logs: np.ndarray) -> tuple[float, np.ndarray]:
        shape, scale, a, b = settings = np.exp(logs)
        odds = _log_odds_of_stopping(repeats, latest, ages, shape, scale, a, b)
        stopped, now, then = expit(odds), scale + ages, scale + latest
        likelihood = sizes @ (gammaln(shape + counts) - gammaln(shape) + betaln(a, b + counts) - betaln(a, b))
        likelihood += np.sum(shape * np.log(scale) - (shape + repeats) * np.log(now) + np.logaddexp(0, odds))
        of_both = sizes @ (digamma(a + b) - digamma(a + b + counts))
        slopes = (
            sizes @ (digamma(shape + counts) - digamma(shape))
            + np.sum(np.log(scale / now) + stopped * np.log(now / then)),
            np.sum(shape / scale - (shape + repeats) * ((1 - stopped) / now + stopped / then)),
            of_both + stopped.sum() / a,
            of_both + sizes @ (digamma(b + counts) - digamma(b)) - np.sum(stopped / (b + np.maximum(repeats, 1) - 1)),
        )
        pull = logs - start
        return _HOLD * pull @ pull - likelihood, 2 * _HOLD * pull - settings * slopes

    bounds = [(middle - 8, middle + 8) for middle in start]
    return tuple(np.exp(minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds).x))
