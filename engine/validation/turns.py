"""The order in which candidates are tested, and how far along that the work is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.methods.measures import spread_sample
from engine.methods.splits.splitters import Listed
from engine.planning.plan import Plan
from engine.validation.cost import seconds_for_inputs, seconds_on_all_splits, seconds_per_split, shares_done
from engine.validation.loop import Workload
from engine.validation.pace import measured_pace
from engine.validation.reduction import Reduction

_QUICK_SECONDS = 1.0
_SLIGHT = 0.25  # Of the work.
_MOST_WEIGHED_BATCHES = 30
_SOON = 0.1  # Seconds.
_GLIMPSED_ROWS = (20_000, 10_000, 5_000, 2_000, 1_000, 500)
_MOST_GLIMPSE_TESTS = 5_000


def in_turns(plan: Plan, reductions: list[Reduction]) -> list[list[Reduction]]:
    """The quick ones together, where they share their inputs and matrices; then the others, the quickest first."""
    seconds = {one: seconds_on_all_splits(plan, one.recipe) for one in reductions}
    most = max(_QUICK_SECONDS, min(seconds.values(), default=0))

    def is_quick(one: Reduction) -> bool:
        """Or would spend a good part of its turn on inputs that the first turn learns anyway."""
        shared = seconds_for_inputs(plan.dataset, one.recipe, len(plan.dataset))
        return seconds[one] <= most or shared > _SLIGHT * seconds_per_split(plan.dataset, one.recipe)

    slow = sorted((one for one in reductions if not is_quick(one)), key=seconds.__getitem__)
    return [[one for one in reductions if one not in slow], *([one] for one in slow)]


def is_a_wait(plan: Plan, turn: list[Reduction]) -> bool:
    return sum(seconds_on_all_splits(plan, one.recipe) for one in turn) > _QUICK_SECONDS


def turn_sizes(plan: Plan, turns: list[list[Reduction]]) -> list[float]:
    """In proportion to their time. A slight first turn counts as none: its pace says nothing of the others'."""
    sizes = [sum(seconds_on_all_splits(plan, one.recipe) for one in turn) + 1e-9 for turn in turns]
    if sizes[0] < _SLIGHT * sum(sizes):
        sizes[0] = 0.0
    if np.count_nonzero(sizes) > 1:
        paces = [max(measured_pace(plan, one.recipe) for one in turn) for turn in turns]
        return [size * pace for size, pace in zip(sizes, paces)]
    return sizes


def shares_after(work: Workload, batches: Sequence[Sequence[int]], lanes: int) -> list[float]:
    """Of the time, after each batch. In time order the later splits are the slower ones."""
    if len(batches) > _MOST_WEIGHED_BATCHES or work.dataset.time_rank is None:
        return shares_done([len(batch) for batch in batches], lanes)
    rows = [len(work.splits[batch[0]].train) for batch in batches]
    return shares_done([sum(seconds_per_split(work.dataset, one, own) for one in work.recipes) for own in rows], lanes)


def glimpse_of(plan: Plan, turn: list[Reduction]) -> Plan | None:
    """The quickest candidate on a sample of one split, if the first of this turn's splits is slow to come."""
    seconds = {one: seconds_per_split(plan.dataset, one.recipe) for one in turn if not one.recipe.given}
    fitted = [one for one in seconds if not one.recipe.model.is_constant]
    if not fitted or sum(seconds.values()) < 2 * _SOON:
        return None
    quickest, split = min(fitted, key=seconds.__getitem__), plan.splits[len(plan.splits) - 1]
    soon = (rows for rows in _GLIMPSED_ROWS if seconds_per_split(plan.dataset, quickest.recipe, rows) < _SOON)
    rows = next(soon, _GLIMPSED_ROWS[-1])
    if rows > len(split.train) / 2 or len(split.test) < _GLIMPSED_ROWS[-1] / 5:
        return None
    train, test = (
        side[np.sort(spread_sample(len(side), most))]
        for side, most in ((split.train, rows), (split.test, min(rows, _MOST_GLIMPSE_TESTS)))
    )
    return replace(
        plan, splits=Listed(len(plan.dataset), plan.study.seed, [(train, test)]), candidates=[quickest.candidate]
    )
