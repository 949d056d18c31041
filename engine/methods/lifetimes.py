"""The arithmetic of times of which some have not ended.

Such a time is one number: a row that has ended has its length, and an unfinished one minus its length so far.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

FEWEST_WATCHED = 10  # Rows. Nothing is said of a time that fewer were watched for.
_NORMAL_REACH = 1.96


@dataclass(frozen=True, eq=False)
class Lifetable:
    """At each different time, how many rows were still there, how many ended, and how many went out of sight."""

    times: np.ndarray
    places: np.ndarray  # Of each row, among the times.
    present: np.ndarray
    ended: np.ndarray
    lost: np.ndarray

    @classmethod
    def of(cls, lives: np.ndarray, weights: np.ndarray | None = None) -> "Lifetable":
        times, places = np.unique(np.abs(lives), return_inverse=True)
        # They add up to what the rows are worth as evidence.
        weights = np.ones(len(lives)) if weights is None else weights * (weights.sum() / (weights @ weights))
        ended, lost = (np.bincount(places, weights * rows, len(times)) for rows in (lives >= 0, lives < 0))
        return cls(times, places, np.cumsum((ended + lost)[::-1])[::-1], ended, lost)

    @cached_property
    def remaining(self) -> np.ndarray:
        """Kaplan and Meier's share that lasts beyond each time."""
        return np.cumprod(np.maximum(1 - self.ended / self.present, 0))

    def _at(self, line: np.ndarray, time: float | np.ndarray, first: float) -> np.ndarray:
        return np.append(first, line)[self.times.searchsorted(time, side="right")]

    def ended_by(self, time: float | np.ndarray) -> np.ndarray:
        return 1 - self._at(self.remaining, time, 1)

    def limits_by(self, time: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of that share: Wilson's interval, for as many rows as Greenwood's variance is worth."""
        left = np.maximum(self.present - self.ended, 1e-12)
        share, spread = self.ended_by(time), self._at(np.cumsum(self.ended / self.present / left), time, 0)
        is_open = (share > 0) & (share < 1)
        rows = np.where(share > 0, self.ended.sum(), np.maximum(self.still_there(time), 1))
        rows = np.where(is_open, share / np.where(is_open, (1 - share) * spread, 1), rows)
        pull = _NORMAL_REACH**2 / rows
        half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)

    def still_there(self, time: float | np.ndarray) -> np.ndarray:
        """How many had neither ended nor gone out of sight before then."""
        return np.append(self.present, 0)[self.times.searchsorted(time)]

    @property
    def reach(self) -> float:
        """The longest time that the rows can speak of. If next to none outlast the last to end, that is the last."""
        watched = self.times[self.present >= FEWEST_WATCHED - 1e-9]
        has_run_out = self.remaining[-1] * self.present[0] < 1 and not self.lost[len(watched) :].any()
        return float(self.times[-1] if has_run_out else watched.max(initial=0))

    def speaks_of(self, time: float) -> bool:
        """Whether any row was watched for so long, or all had ended before."""
        return bool(self.times[-1] >= time or self.remaining[-1] < 1e-12)

    @property
    def median(self) -> float | None:
        reached = self.times[(self.remaining <= 0.5 + 1e-12) & (self.times <= self.reach)]
        return float(reached[0]) if len(reached) else None

    def sight_weights(self, lives: np.ndarray, horizon: float) -> np.ndarray:
        """For each row whose fate at the horizon is known, one over its chance of having stayed in sight; else 0."""
        left = self.present - self.ended  # A row that ends at a time is seen before any is lost at it.
        in_sight = np.append(1, np.cumprod(1 - self.lost / np.where(left > 0, left, np.inf)))
        chances = in_sight[self.times.searchsorted(np.minimum(np.abs(lives), horizon))]
        return np.where((lives >= 0) | (-lives >= horizon), 1 / np.maximum(chances, 1e-12), 0.0)

    def pseudo_outcomes(self, lives: np.ndarray, horizon: float) -> np.ndarray:
        """What each row adds to the share that has ended by the horizon. With no unfinished row, it is 1 or 0."""
        left = np.where((self.times <= horizon) & (self.present > self.ended + 1e-9), self.present - self.ended, np.inf)
        pull = (lives >= 0) / left[self.places] - np.cumsum(self.ended / self.present / left)[self.places]
        share = self.ended_by(horizon)
        return share + (1 - share) * self.present[0] * pull


def has_ended_by(lives: np.ndarray, horizon: float) -> np.ndarray:
    return (lives >= 0) & (lives <= horizon)


def pairs_in_order(
    lives: np.ndarray, risks: np.ndarray, splits: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the others of its split that it is rightly ordered against, and those that it can be.

    Two rows can be ordered if one is known to have ended first. Equal risks count half. Rows are set against each
    other by the highest bit in which their risks' ranks differ, so that no pair is visited.
    """
    moments = 2 * np.unique(np.abs(lives), return_inverse=True)[1] + (lives < 0)
    ranks, has_ended, span = np.unique(risks, return_inverse=True)[1], lives >= 0, int(moments.max()) + 1

    def pairs(groups: np.ndarray, is_high: np.ndarray | bool, is_low: np.ndarray | bool) -> np.ndarray:
        """Within each group, of a high row that ended and a low one that outlasted it."""
        keys = (splits.astype(np.int64) * len(lives) + groups) * span + moments
        order = np.argsort(keys)
        keys, first, second = keys[order], (has_ended & is_high)[order], np.broadcast_to(is_low, len(keys))[order]
        earlier, later = (np.append(0, np.cumsum(weights[order] * rows)) for rows in (first, second))
        start, found = keys - keys % span, np.empty(len(keys))
        found[order] = first * (later[keys.searchsorted(start + span)] - later[keys.searchsorted(keys + 1)])
        found[order] += second * (earlier[keys.searchsorted(keys)] - earlier[keys.searchsorted(start)])
        return found

    right = pairs(ranks, True, True) / 2
    for bit in range(int(ranks.max()).bit_length()):
        is_high = (ranks >> bit & 1).astype(bool)
        right += pairs(ranks >> bit + 1, is_high, ~is_high)
    return right, pairs(0 * ranks, True, True)
