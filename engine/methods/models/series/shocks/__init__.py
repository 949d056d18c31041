"""Finding what befell a series once, from its past alone, and giving the models that past without it."""

from dataclasses import replace

import numpy as np

from engine.methods.models.series.adjustment import adjust
from engine.methods.models.series.panel import Past, Shock, filled
from engine.methods.models.series.shocks.breaks import without_breaks
from engine.methods.models.series.shocks.zeros import closed_in_season, closed_on_dates, idle_stretches

_FEWEST_PERIODS = 8


def repaired(past: Past) -> Past:
    """It starts at any launch, has earlier values at the level of any shift, and takes the one-offs for unknown."""
    if past.is_known.sum() < _FEWEST_PERIODS:
        return past
    count, in_season, on_date = len(past.values), closed_in_season(past), closed_on_dates(past)
    idle = idle_stretches(past, on_date[:count])
    past = replace(past, is_closed=(in_season | on_date)[count:], shocks=idle)
    if past.has_ended:
        return past
    is_idle = on_date[:count] & (past.values == 0)
    for shock in idle:
        is_idle[shock.start : shock.stop] = True
    start = next((shock.stop for shock in idle if shock.kind == "launch"), 0)
    past = past.since(start)
    if is_idle[start:].any():
        is_known = past.is_known & ~is_idle[start:]
        past = replace(past, values=filled(np.where(is_known, past.values, np.nan), past.seasons[0]), is_known=is_known)
    if past.is_known.sum() < _FEWEST_PERIODS:
        return past
    adjusted = adjust(replace(past, cycles={}))
    plain, is_one_off, breaks = without_breaks(replace(past, values=adjusted.values))
    if not breaks:
        return past
    values = adjusted.scale.adding((adjusted.of_holidays + adjusted.of_inputs)[: len(plain)], plain)
    values = np.where(plain == adjusted.values, past.values, values.clip(0) if past.values.min() >= 0 else values)
    moved = (Shock(one.kind, one.start + start, one.stop + start, one.usual) for one in breaks)
    shocks = tuple(sorted((*idle, *moved), key=lambda shock: shock.start))
    return replace(past, values=values, is_known=past.is_known & ~is_one_off, shocks=shocks)
