"""Several answers in one cell, such as "1,3", which looks like a number with a decimal comma."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.options import ReadOptions
from engine.tables.values.cells import Cells

_ANSWERS = r"^\s*\d\d?\s*$|^\s*[1-9]\d?(\s?[,;|]\s?[1-9]\d?)+\s*$"
_PAIR = re.compile(r"(\d+),(\d+)")
_FEWEST_RISING_PAIRS = 5


def may_be_ticked(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(texts, _ANSWERS))


def ticked_answers(cells: Cells, asked: ReadOptions, decided: ReadOptions) -> np.ndarray | None:
    """The texts that list several answers, if that is what the column holds."""
    head = cells.cells[:100]
    if asked.decimal == "," or np.asarray(pc.match_substring_regex(head, r"\d\d\d|\d\.\d|,0")).any():
        return None
    several = cells.matching(r"\d\s?[,;|]")
    if not several.any() or not may_be_ticked(cells.texts)[cells.meant_as_values].all():
        return None
    found = [_PAIR.fullmatch(text) for text in cells.trimmed.filter(several).to_pylist()]
    if not all(found):  # "1,2,4" and "1, 2" are no numbers.
        return several
    pairs = [(int(pair[1]), int(pair[2])) for pair in found if pair]
    rise = all(first < second for first, second in pairs)
    if decided.decimal == "." and all(first != second for first, second in pairs):
        return several
    if decided.decimal is None and decided.separator == "," and rise:
        return several
    # Among decimal commas it takes more: half stars such as 3,5 rise too.
    is_varied = len(pairs) >= _FEWEST_RISING_PAIRS and len({second for _, second in pairs}) > 1
    return several if rise and is_varied and cells.counts[several].sum() >= 2 * len(pairs) else None
