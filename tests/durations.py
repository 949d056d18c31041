"""Tables of durations whose truth is known."""

import numpy as np
import pandas as pd
from statsmodels.duration.survfunc import SurvfuncRight

from tests.support import labels

FIRST_DAY, LAST_DAY = np.datetime64("2020-01-01"), np.datetime64("2022-12-31")
PLANS = {"c0": 0.0, "c1": 0.8, "c2": -0.8}


def customers(rows=600, seed=0):
    """They join over three years, and leave at a steady rate of their own. `truth` is each one's whole stay."""
    random = np.random.default_rng(seed)
    x, plan = random.normal(size=rows), labels(random.integers(3, size=rows))
    rate = np.exp(0.7 * x + np.array([PLANS[one] for one in plan])) / 700
    truth, joined = np.ceil(random.exponential(1 / rate)), FIRST_DAY + random.integers(1_096, size=rows)
    watched = (LAST_DAY - joined).astype(float)
    frame = pd.DataFrame({"x": x, "plan": plan, "shop": labels(random.integers(40, size=rows), "s")})
    frame = frame.assign(days=np.minimum(truth, watched), churned=(truth <= watched).astype(int), joined=joined)
    left = (frame.joined + pd.to_timedelta(frame.days, "D")).where(frame.churned == 1)
    return frame.assign(left=left, rate=rate, truth=truth)


def by_length(frame):
    return frame[["x", "plan", "shop", "days", "churned"]]


def by_dates(frame):
    return frame[["x", "plan", "shop", "joined", "left"]]


def remaining_at(frame, days):
    """By statsmodels' Kaplan-Meier curve."""
    curve = SurvfuncRight(frame.days, frame.churned)
    return curve.surv_prob[curve.surv_times <= days][-1]
