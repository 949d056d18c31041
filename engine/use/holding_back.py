"""Leaving a random share of the flagged rows untouched, so that a later check can tell what acting on the rest did."""

import zlib
from dataclasses import dataclass

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, percent, quoted
from engine.tables.table import Column, Table, category_column

ACTIONS = "leave untouched", "act"  # As a scored file has them. A row that is not flagged has a blank.
UNTOUCHED, ACTED, UNFLAGGED = 0, 1, -1
_REACH = 1.96 + 0.84  # Standard errors, for a 95% interval to leave out zero four times in five.
_FEWEST_UNTOUCHED = 30  # They are all that the model is then judged on, among the flagged rows.
_FEWEST_FLAGGED = 10


@dataclass(frozen=True, eq=False)
class HoldBack:
    actions: np.ndarray
    note: str
    is_new: bool = True  # Otherwise the file came with them.

    @property
    def columns(self) -> list[Column]:
        return [category_column("action", self.actions, ACTIONS)] * self.is_new


def smallest_effect(untouched: np.ndarray | int, flagged: int, share: float, sought: float) -> np.ndarray:
    """That such a test would find. The action may move the share either way, and the middle is the noisier."""
    moved = share + np.clip(0.5 - share, -sought, sought)
    return _REACH * np.sqrt(share * (1 - share) / untouched + moved * (1 - moved) / (flagged - untouched))


def hold_back(chances: np.ndarray, is_flagged: np.ndarray, points: float, seed: str) -> HoldBack:
    """As few as it takes to find a change of so many points. The same seed gives the same draw."""
    flagged, actions = int(is_flagged.sum()), np.where(is_flagged, ACTED, UNFLAGGED)
    if flagged < _FEWEST_FLAGGED:
        return HoldBack(actions, f"With {counted(flagged, 'flagged row')}, there are too few to leave any untouched.")
    share, sizes = float(chances[is_flagged].mean()), np.arange(min(_FEWEST_UNTOUCHED, flagged // 2), flagged // 2 + 1)
    is_enough = smallest_effect(sizes, flagged, share, points / 100) <= points / 100
    size = int(sizes[is_enough.argmax() if is_enough.any() else -1])
    drawn = np.random.default_rng(zlib.crc32(seed.encode())).permutation(len(actions))
    actions[drawn[is_flagged[drawn]][:size]] = UNTOUCHED
    note = (
        f'Of the {flagged:,} flagged rows, "action" leaves {size:,} ({percent(size / flagged)}) untouched, at random. '
    )
    if is_enough.any():
        note += f"That finds a change of {points:g} points four times in five."
    else:
        reach = 100 * float(smallest_effect(size, flagged, share, 0.5))
        note += f"Even so it would take a change of {reach:.0f} points, not {points:g}, to show four times in five."
    return HoldBack(actions, f"{note} Keep this file, and check it once the outcomes are known.")


def drawn_before(table: Table) -> HoldBack | None:
    """The draw that a file holds, whatever its column is now called. A second would not have been followed."""
    found = [one for one in table.columns if len(one.levels or ()) == 2 and sorted(one.labels) == sorted(ACTIONS)]
    if found[1:]:
        message = f"{quoted(one.name for one in found)} each say which rows were left untouched."
        raise UserError(message, "Keep only the one that was followed.")
    for column in found:
        note = f'"{column.name}" already says which rows are left untouched. For a new draw, take that column out.'
        return HoldBack(np.array([*map(ACTIONS.index, column.labels), UNFLAGGED])[column.values], note, is_new=False)
    return None
