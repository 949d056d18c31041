"""What is found of a treatment."""

from dataclasses import dataclass

import numpy as np

from engine.explain.run import Run
from engine.findings.uncertainty.gaps import Gap
from engine.pages.focus import Focus
from engine.questions.effect.result import EffectResult
from engine.questions.effect.treatment.crossfit import Fits
from engine.questions.effect.treatment.gains import Gains
from engine.questions.effect.treatment.likeness import Likeness
from engine.questions.effect.treatment.sensitivity import Sensitivity


@dataclass(frozen=True, eq=False, kw_only=True)
class TreatmentResult(EffectResult):
    is_treated: np.ndarray
    fits: Fits  # As the effect used them.
    is_covered: np.ndarray  # The rows that the effect is on.
    plain: Gap
    is_by_chance: bool  # The user said so, and the rows bear it out.
    likeness: tuple[Likeness, ...]
    sensitivity: Sensitivity | None
    gains: Gains

    @property
    def treated_rows(self) -> int:
        return int(self.is_treated.sum())

    @property
    def covered_rows(self) -> int:
        return int(self.is_covered.sum())


@dataclass(frozen=True)
class TreatmentRun(Run):
    result: TreatmentResult


@dataclass(frozen=True)
class TreatmentFocus(Focus):
    run: TreatmentRun

    @property
    def result(self) -> TreatmentResult:
        return self.run.result
