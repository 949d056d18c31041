"""What is found of a change that began on a date."""

from dataclasses import dataclass

import numpy as np

from engine.explain.run import Run
from engine.pages.focus import Focus
from engine.questions.effect.result import EffectResult


@dataclass(frozen=True)
class Placebo:
    label: str  # Its first period, or its series.
    gap: float  # As the log of a ratio if the gaps are relative; and scaled to be like the real test's.


@dataclass(frozen=True, eq=False, kw_only=True)
class LaunchResult(EffectResult):
    times: np.ndarray
    labels: tuple[str, ...]
    unit: str  # What one period is called.
    is_dated: bool
    happened: np.ndarray  # The mean of the treated series.
    expected: np.ndarray  # Before the change it is what some past tests expected, with NaN elsewhere.
    start: int
    treated: tuple[str, ...]
    peers: tuple[tuple[str, float], ...]  # The untreated series that the forecast follows, with their weights.
    is_relative: bool
    window: int  # The periods of each past test.
    past_tests: tuple[Placebo, ...]
    series_tests: tuple[Placebo, ...]
    freedom: float

    row_noun = "Periods"

    @property
    def row_count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.happened)))

    @property
    def periods_after(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.happened[self.start :])))


@dataclass(frozen=True)
class LaunchRun(Run):
    result: LaunchResult


@dataclass(frozen=True)
class LaunchFocus(Focus):
    run: LaunchRun

    @property
    def result(self) -> LaunchResult:
        return self.run.result
