"""The few columns that a score rests on, and the score without them."""

from dataclasses import dataclass

import numpy as np

from engine.findings.uncertainty.tenths import in_top_tenth
from engine.methods.scoring.metrics import METRICS
from engine.validation.scores import Outcome, Scores

TOP_TENTH = "top_tenth"  # It can be asked for as a metric can.


@dataclass(frozen=True, eq=False)
class RestsOn:
    """For one set of inputs. The predictions are a quick model's, for held-out `rows` of the study."""

    inputs: tuple[str, ...]
    columns: tuple[str, ...]
    rows: np.ndarray
    with_them: np.ndarray
    without_them: np.ndarray
    blind: np.ndarray

    def estimate_without(self, scores: Scores, outcome: Outcome, metric: str, own: float, blind: float) -> float:
        """The quick model is not the candidate, so what carries over is the share of its lead that it loses.

        `own` and `blind` are the candidate's figure and the baseline's.
        """
        if set(self.columns) == set(self.inputs):
            return blind
        quick, without = (self._measured(scores, outcome, metric, line) for line in (self.with_them, self.without_them))
        quick_lead = quick - self._measured(scores, scores.baseline, metric, self.blind)
        scale = (own - blind) / quick_lead if quick_lead else 0.0
        estimate = own + np.nan_to_num((without - quick) * (scale if scale > 0 else 1))
        direction = METRICS[metric].direction if metric != TOP_TENTH else 1
        if (own - blind) * direction > 0:
            return float(np.clip(estimate, min(own, blind), max(own, blind)))
        return float(np.clip(estimate, 0, 1)) if direction > 0 else max(float(estimate), own)

    def _measured(self, scores: Scores, outcome: Outcome, metric: str, predicted: np.ndarray) -> float:
        if metric != TOP_TENTH:
            return scores.target_for(outcome).score(metric, self.rows, predicted)
        weights, is_rare = scores.target.weights_of(self.rows), scores.actual[self.rows] == scores.rare_class
        found = in_top_tenth(predicted[:, scores.rare_class], weights)
        return float(np.average(found[is_rare], weights=weights[is_rare])) if is_rare.any() else np.nan
