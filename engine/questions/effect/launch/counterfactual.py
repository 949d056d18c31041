"""What a series would have done from some period on: by its own past, and by the series that were left alone."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import nnls

from engine.fitting.origin_fits import own_forecast
from engine.methods.models.catalogue import MODELS
from engine.methods.models.series.adjustment import adjust
from engine.methods.models.series.combination import weighted_mean
from engine.methods.models.series.days_off import NO_HOLIDAYS
from engine.methods.models.series.panel import Panel
from engine.methods.models.series.totals import no_totals
from engine.study.choices import Choice
from engine.tables.periods.calendars import Calendar

MODEL, _SMOOTHING = Choice("combination"), Choice("theta")
FEWEST_TO_FORECAST = 6
_MOST_PEERS, _MOST_PERIODS = 60, 400
Scale = Literal["plain", "log", "share"]


@dataclass(frozen=True, eq=False)
class Case:
    """One series, with all that may speak for it. Each array has a column for each period."""

    calendar: Calendar
    first_tick: int
    line: np.ndarray  # NaN where it is not known.
    inputs: np.ndarray
    peers: np.ndarray  # A row for each, with no gaps.
    has_trend: bool = True  # Otherwise the forecast only carries on its level and its season.

    @property
    def alone(self) -> "Case":
        return replace(self, peers=self.peers[:0])


@dataclass(frozen=True, eq=False)
class Match:
    """A weighted mean of the peers, which followed a series up to an origin."""

    scale: Scale
    weights: np.ndarray
    line: np.ndarray  # On that scale, for every period.
    unit: float  # Of the series.
    misfit: float  # In the series' own units.

    def to(self, values: np.ndarray) -> np.ndarray:
        return np.log(values) if self.scale == "log" else values / self.unit

    def back(self, values: np.ndarray) -> np.ndarray:
        return np.exp(values) if self.scale == "log" else values * self.unit


def best_match(case: Case, origin: int) -> Match:
    """Series of unlike sizes move together by shares, and others by amounts, so each scale is tried."""
    known = np.flatnonzero(~np.isnan(case.line[:origin]))[-_MOST_PERIODS:]
    line, peers = case.line[known], case.peers
    sizes, lowest = peers[:, known].mean(axis=1, keepdims=True), min(line.min(), peers.min())
    scales: list[tuple[Scale, np.ndarray, float]] = [("plain", peers, 1.0)]
    if lowest > 0:
        scales.insert(0, ("log", np.log(peers), 1.0))
    elif lowest == 0 and line.any() and sizes.all():
        scales.insert(0, ("share", peers / sizes, float(line.mean())))
    matches = []
    for scale, lines, unit in scales:
        match = Match(scale, np.empty(0), np.empty(0), unit, 0.0)
        weights = _weights(own := match.to(line), lines[:, known])
        mean = weights @ lines
        misfit = np.std(match.back(mean[known] + np.mean(own - mean[known])) - line)
        matches.append(replace(match, weights=weights, line=mean, misfit=float(misfit)))
    return min(matches, key=lambda match: match.misfit)


def _weights(line: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """None is negative and they add up to 1, so that what befalls all the series is no effect. Noise evens them."""
    if len(line) < FEWEST_TO_FORECAST:
        return np.full(len(peers), 1 / len(peers))
    gaps = (peers - peers.mean(axis=1, keepdims=True)) - (line - line.mean())
    nearest = np.argsort(gaps.var(axis=1), kind="stable")[:_MOST_PEERS]
    gaps = gaps[nearest] / (gaps[nearest].std() or 1)
    noise = np.sqrt(len(line) * np.median(np.diff(gaps).var(axis=1)) / 4) + 1e-6
    terms = np.vstack([gaps.T, noise * np.eye(len(nearest)), np.full(len(nearest), 1e4)])
    weights = np.zeros(len(peers))
    weights[nearest] = nnls(terms, np.append(np.zeros(len(terms) - 1), 1e4), maxiter=50 * len(nearest))[0]
    return weights / weights.sum()


def expected(case: Case, origin: int, periods: int) -> np.ndarray:
    """It sees the series itself only before the origin."""
    if not len(case.peers):
        return _forecast(case, case.line[:origin], periods)
    match = best_match(case, origin)
    rest = match.to(case.line[:origin]) - match.line[:origin]
    level = np.nanmean(rest)
    line = match.back(match.line[origin : origin + periods] + level + _forecast(case, rest - level, periods))
    return line.clip(0) if np.nanmin(case.line[:origin]) >= 0 and case.peers.min() >= 0 else line


def _forecast(case: Case, past: np.ndarray, periods: int) -> np.ndarray:
    mean, count = np.full(periods, np.nanmean(past)), len(past) + periods
    if np.count_nonzero(~np.isnan(past)) < FEWEST_TO_FORECAST:
        return mean
    panel = Panel(
        calendar=case.calendar,
        horizon=periods,
        first_ticks=np.array([case.first_tick]),
        lengths=np.array([len(past)]),
        values=np.append(past, np.full(periods, np.nan)),
        inputs=case.inputs[:, :count].T,
        input_names=[],
        holidays=NO_HOLIDAYS,
        totals=no_totals(1),
        is_real=np.zeros(count, bool),
        is_ignored=np.zeros(count, bool),
    )
    adjusted, members = adjust(panel.past(0)), MODELS[MODEL.name].members
    if case.has_trend:
        forecast = weighted_mean([own_forecast(adjusted, Choice(name)) for name in members], list(members.values()))
    else:
        forecast = own_forecast(adjusted, _SMOOTHING, trend_kept=0)
    return np.where(np.isnan(forecast), mean, forecast)
