"""A file whose flagged rows were acted on, but for a random share: the action's effect, and the rows to judge by."""

from dataclasses import dataclass, replace

import numpy as np

from engine.findings.uncertainty.gaps import Arms, Gap
from engine.methods.tasks import Target
from engine.tables.table import Table
from engine.use.holding_back import ACTED, UNFLAGGED, UNTOUCHED, drawn_before
from engine.use.outcomes import Lookup, places_in


@dataclass(frozen=True)
class Action:
    acted: int  # Rows with an outcome.
    untouched: int
    share_acted: float  # Of the class of interest.
    share_untouched: float
    effect: Gap


def find_actions(new: Table, lookup: Lookup | None) -> np.ndarray | None:
    """For each row, from the file itself or from that of its outcomes."""
    if own := drawn_before(new):
        return own.actions
    if lookup and (theirs := drawn_before(lookup.table)):
        return np.append(theirs.actions, UNFLAGGED)[places_in(new, lookup)]
    return None


def action_of(target: Target, actions: np.ndarray) -> Action | None:
    """None until both sides have outcomes."""
    own, is_acted = target.take(actions != UNFLAGGED), actions[actions != UNFLAGGED] == ACTED
    if min(is_acted.sum(), (~is_acted).sum()) < 2:
        return None
    outcomes = own.task.of_interest(own.task.perfect(own.values))
    arms = Arms(outcomes, is_acted, own.weights_of(slice(None)), np.arange(len(is_acted)), is_share=True)
    shares = arms.mean(outcomes, is_acted), arms.mean(outcomes, ~is_acted)
    return Action(int(is_acted.sum()), int((~is_acted).sum()), *shares, arms.gap())


def without_the_acted(target: Target, actions: np.ndarray) -> Target:
    """The untouched rows stand for all the flagged ones, so that the mix of rows is the one that was promised for."""
    weights = target.weights_of(slice(None))
    factor = weights[actions != UNFLAGGED].sum() / weights[actions == UNTOUCHED].sum()
    return replace(target, weights=np.where(actions == UNTOUCHED, factor, 1) * weights).take(actions != ACTED)
