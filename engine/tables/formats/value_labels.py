"""Value labels: they make categories of a column of codes, but leave a measurement its numbers."""

import re
from typing import Any

import numpy as np
import pyarrow as pa

from engine.base.wording import listed
from engine.tables.grid import Grid
from engine.tables.table import Stored
from engine.tables.values.markers import NO_ANSWER

_CODE_FOR_NO_ANSWER = re.compile(r"-\d+|(9+[6-9]|88+|77+)|[789]")
_MOSTLY = 0.75


def apply_labels(grid: Grid, position: int, values: list[Any], labels: dict[Any, str], measure: str | None) -> None:
    heading, *cells = grid.columns[position].to_pylist()
    present = {value for value, cell in zip(values, cells) if cell}
    if any(isinstance(value, str) for value in present):
        shown, grid.kinds[position] = labels, "category"
    else:
        absent = {code: labels[code] for code in present & labels.keys() if _means_no_answer(code, labels, present)}
        answers = present - absent.keys()
        named = answers & labels.keys()
        # SPSS calls any column of a few whole numbers nominal, so that alone decides nothing.
        share = _MOSTLY if measure != "nominal" or _is_a_scale(answers, named) else 0.5
        if len(named) >= share * len(answers) and (named or not answers):
            shown, grid.kinds[position] = labels, "category"
        else:
            shown, grid.kinds[position] = absent, "number"
            labels = {code: label for code, label in labels.items() if code not in absent}
            if named:
                kept = listed((f'{_spelt(code)} ("{labels[code]}")' for code in sorted(named)), 5)
                grid.column_notes[position] = f'"{heading}" has labels on some values only, which stay numbers: {kept}.'
    grid.labels[position] = tuple((_spelt(code), label) for code, label in labels.items())
    grid.columns[position] = pa.chunked_array([[heading, *map(shown.get, values, cells)]], pa.string())
    if grid.stored:
        grid.stored[position][np.array([False, *(value in shown for value in values)])] = Stored.TEXT


def _spelt(code: Any) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"


def _is_a_scale(answers: set[Any], named: set[Any]) -> bool:
    """With words for its ends and bare numbers between them."""
    return bool(answers) and {min(answers), max(answers)} <= named


def _means_no_answer(code: float, labels: dict[Any, str], present: set[Any]) -> bool:
    """By its label or else, in any language, by being a code such as 99 or -1 that stands apart from the answers."""
    if re.search(NO_ANSWER, labels[code]):
        return True
    plain = present - labels.keys()
    if not plain or re.search(r"\d", labels[code]) or not _CODE_FOR_NO_ANSWER.fullmatch(_spelt(code)):
        return False
    return code < 0 <= min(plain) or code > max(plain) + 2
