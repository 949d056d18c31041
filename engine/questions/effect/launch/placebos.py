"""The same test on dates and on series where nothing happened, which says how large a gap luck can make."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.questions.effect.launch.counterfactual import FEWEST_TO_FORECAST, Case, best_match, expected

FEWEST_BEFORE, FEWEST_PEERS = 10, 5  # It takes one or the other.
_MOST_DATES, _MOST_SERIES = 24, 24
_MOST_WINDOWS, _LEAST_SPAN = 12, 36  # Earlier periods say little of how the series behaves now.
_GROWTH = 0.75  # The power of the distance by which a forecast's error is taken to grow beyond the tests.
_CLEARLY_BETTER = 0.8
Step = Callable[[], None]


@dataclass(frozen=True)
class Schedule:
    origins: list[int]  # The last one's window ends where the change begins.
    window: int

    @classmethod
    def of(cls, before: int, after: int, season: int) -> "Schedule":
        if before < FEWEST_BEFORE:
            return cls([], after)
        least = max(FEWEST_TO_FORECAST, before // 3, 2 * season * (before >= 2 * season + FEWEST_BEFORE))
        window = max(min(after, (before - least) // 3), 1)
        first = max(least, before - max(_MOST_WINDOWS * window, _LEAST_SPAN))
        return cls(sorted(set(np.linspace(first, before - window, _MOST_DATES).round().astype(int).tolist())), window)

    @property
    def freedom(self) -> float:
        """Windows that overlap count as the whole ones that they cover."""
        return min((self.origins[-1] - self.origins[0]) / self.window + 1, len(self.origins)) if self.origins else 0


def means(actual: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """Over the periods that are known."""
    is_known = ~np.isnan(actual)
    return (float(actual[is_known].mean()), float(predicted[is_known].mean())) if is_known.any() else (np.nan, np.nan)


def gaps_of(pairs: np.ndarray, is_relative: bool) -> np.ndarray:
    """From rows of what happened and what was expected."""
    return np.log(pairs[:, 0] / pairs[:, 1]) if is_relative else pairs[:, 0] - pairs[:, 1]


def size_of(gaps: np.ndarray) -> float:
    """About zero and not about their mean: a forecast that always leans one way would pass that for an effect."""
    return float(np.sqrt(np.nanmean(gaps**2))) if np.isfinite(gaps).any() else 0.0


@dataclass(frozen=True, eq=False)
class PastTests:
    case: Case
    lines: list[np.ndarray]  # From each origin.
    pairs: np.ndarray

    @classmethod
    def of(cls, case: Case, schedule: Schedule, step: Step) -> "PastTests":
        lines = []
        for origin in schedule.origins:
            lines.append(expected(case, origin, schedule.window))
            step()
        pairs = [means(case.line[at : at + schedule.window], line) for at, line in zip(schedule.origins, lines)]
        return cls(case, lines, np.reshape(pairs, (-1, 2)))


def ways_to_forecast(case: Case, schedule: Schedule) -> list[Case]:
    ways = (case, case.alone)[: 1 + bool(len(case.peers))]
    both = [replace(way, has_trend=has_trend) for way in ways for has_trend in (False, True)]
    return both if schedule.origins else both[:1]


def best_tested(case: Case, schedule: Schedule, step: Step) -> PastTests:
    """Peers also carry what befalls every series after the date, so they stay unless they clearly hinder."""
    tried = [PastTests.of(way, schedule, step) for way in ways_to_forecast(case, schedule)]
    is_relative = not any((one.pairs <= 0).any() for one in tried)
    return min(
        tried,
        key=lambda one: size_of(gaps_of(one.pairs, is_relative)) * (_CLEARLY_BETTER if len(one.case.peers) else 1),
    )


def stand_ins(peers: int, treated: int, seed: int) -> list[np.ndarray]:
    """Sets of untreated series, each to play the treated ones."""
    random, size = np.random.default_rng(seed), min(treated, peers // 2)
    if size <= 1:
        return list(np.sort(random.permutation(peers)[:_MOST_SERIES])[:, None]) if size else []
    return [np.sort(random.permutation(peers)[:size]) for _ in range(_MOST_SERIES)]


def as_treated(case: Case, members: np.ndarray, inputs: np.ndarray) -> Case:
    """`inputs` has those of each peer."""
    peers = np.delete(case.peers, members, axis=0)
    return replace(case, line=case.peers[members].mean(axis=0), inputs=inputs[members].mean(axis=0), peers=peers)


def restlessness(case: Case, origin: int, is_relative: bool) -> float:
    """How far it strayed before the origin. A steady series' gap is no yardstick for a restless one's."""
    line = case.line[:origin]
    moves = best_match(case, origin).misfit if len(case.peers) else np.nanstd(np.diff(line))
    return float(moves / np.nanmean(line) if is_relative else moves)


def grown(gaps: np.ndarray, window: int, after: int) -> np.ndarray:
    return gaps * (after / window) ** _GROWTH


def pooled(past: np.ndarray, past_freedom: float, series: np.ndarray, series_freedom: float) -> tuple[float, float]:
    """The standard error and its degrees of freedom. Only the other series know how stormy the time since has been."""
    theirs, is_many = size_of(series), series_freedom >= FEWEST_PEERS - 1
    error = np.sqrt((past_freedom * size_of(past) ** 2 + series_freedom * theirs**2) / (past_freedom + series_freedom))
    if not is_many or not theirs:
        return float(error), past_freedom + series_freedom
    # Where a few series carry the size, it is as unsure as that of a few tests.
    tails = max(float(np.nanmean((series / theirs) ** 4)) - 1, 2) / 2
    return float(max(error, theirs)), series_freedom / tails + past_freedom * bool(error > theirs)
