"""Made-up treatments and launches, whose effects are known."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.support import focus_of, labels, make_table, run_study, study_of

ROWS, LAUNCH = "treatment-effect", "launch-effect"


def campaign(rows=1_000, seed=0, lean=1.0, effect=2.0):
    """`x` raises both the chance of a call and `y`. The effect may be a function of the rows."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows))
    frame = pd.DataFrame({"x": x, "z": z, "kind": labels(kind := random.integers(3, size=rows))})
    frame["called"] = (random.random(rows) < expit(lean * x)).astype(int)
    gain = effect(frame) if callable(effect) else effect
    return frame.assign(y=10 + 3 * x + z + kind + gain * frame.called + 2 * random.normal(size=rows))


def effect_of(frame, features="", linear=True, **choices):
    """A Focus."""
    table = make_table(frame)
    return focus_of(
        table, run_study(table, study_of(ROWS, "y", "", features, **{"treatment": "called"} | choices, linear=linear))
    )


def shops(count=12, months=48, seed=0, effect=0.0, storm=0.0):
    """All share a season and a wander. For the last six months they have the storm, and "s0" has the effect."""
    random, time = np.random.default_rng(seed), np.arange(months)
    shared = 8 * np.sin(time * np.pi / 6) + np.cumsum(random.normal(0, 2, months)) + storm * (time >= months - 6)
    values = random.uniform(100, 300, (count, 1)) + shared + random.normal(0, 2, (count, months))
    values[0, -6:] += effect
    dates = pd.date_range(end="2023-12-01", periods=months, freq="MS")
    return pd.DataFrame(
        {"month": np.tile(dates, count), "shop": labels(np.repeat(np.arange(count), months), "s"), "y": values.ravel()}
    )


def launch_of(frame, since="2023-07-01", features="", **choices):
    table = make_table(frame)
    return focus_of(table, run_study(table, study_of(LAUNCH, "y", "", features, since=since, **choices)))
