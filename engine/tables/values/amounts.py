"""A column's numbers with their scales and signs applied, and which of them are in the same unit."""

import re
from dataclasses import dataclass

import numpy as np

from engine.base.wording import listed
from engine.tables.habits import Habits
from engine.tables.values.affixes import SCALES, Affix, are_scales, negative_side, scale_words, unit_key
from engine.tables.values.cells import Cells
from engine.tables.values.numbers import is_currency
from engine.tables.values.precedent import Precedent

LETTER_OF_A_CODE = re.compile(r"[A-Za-fm]")  # Seat 12A, flat 3b, or 2m beside 950000.


@dataclass(frozen=True)
class Amounts:
    """Each array has a place for each distinct text."""

    factors: np.ndarray
    fits: np.ndarray  # A number in the unit of the column, or of the training file's.
    is_bare: np.ndarray
    habits: Habits
    notes: list[str]


def read_amounts(cells: Cells, precedent: Precedent | None) -> Amounts:
    readings, name = cells.numbers, cells.name
    affixes = [Affix.parse(text) for text in readings.affixes.dictionary.to_pylist()]
    affix_of_text = readings.affixes.indices.to_numpy()
    # A zero needs no unit and no sign, so it says nothing of either.
    is_zero = readings.values(".") == 0
    counts = np.bincount(affix_of_text, cells.counts * (readings.is_number & ~is_zero), len(affixes))
    seen = [affix for affix, count in zip(affixes, counts) if count]

    known = precedent.habits if precedent else Habits()
    is_its_unit = bool(known.unit) and any(affix.scale == known.unit for affix in seen)
    has_scales = known.has_scales or (are_scales(seen) and not is_its_unit)
    negative = known.negative or negative_side({affix.side for affix in seen})
    sizes = [SCALES.get(affix.scale, 1) if has_scales else 1 for affix in affixes]
    factors = np.array([-size if negative and affix.side == negative else size for affix, size in zip(affixes, sizes)])
    notes = []
    if scales := sorted({affix.scale for affix in seen if has_scales and affix.scale}, key=lambda w: (SCALES[w], w)):
        notes.append(f'"{name}" was read with {listed(map(scale_words, scales))}.')
    if negative and any(affix.side for affix in seen):
        notes.append(f'In "{name}", amounts marked {negative} were read as negative, and the others as positive.')

    units = [affix.unit if has_scales else affix.unit or affix.scale for affix in affixes]
    keys = np.array(list(map(unit_key, units)))
    unit = units[int(np.argmax(counts * (keys != "")))] if counts[keys != ""].any() else ""
    is_bare = readings.is_number & (keys == "")[affix_of_text]
    wanted = known.unit or unit
    has_unit = readings.is_number & ~is_bare & (keys == unit_key(wanted))[affix_of_text]
    factors, fits = factors[affix_of_text].astype(float), is_bare | has_unit | is_zero
    if wanted == "%":
        hundredths, doubtful, note = _percentages(cells, has_unit, is_bare & ~is_zero, precedent)
        factors, fits, notes = factors * hundredths, fits & ~doubtful, [*notes, note]
    elif unit and not precedent and not _covers_bare_numbers(cells, unit, has_unit, is_bare & ~is_zero):
        fits, unit = is_bare, ""
    elif unit:
        notes.append(f'"{name}" was read as numbers, without the "{unit}" beside them.')
    return Amounts(factors, fits, is_bare, Habits(unit=unit, has_scales=has_scales, negative=negative), notes)


def _covers_bare_numbers(cells: Cells, unit: str, has_unit: np.ndarray, is_bare: np.ndarray) -> bool:
    """One "6 months" among bare ages does not make them months."""
    if is_currency(unit) or not is_bare.any():
        return True
    return not LETTER_OF_A_CODE.fullmatch(unit) and cells.counts[has_unit].sum() >= cells.counts[is_bare].sum()


def _percentages(
    cells: Cells, has_sign: np.ndarray, is_bare: np.ndarray, precedent: Precedent | None
) -> tuple[np.ndarray, np.ndarray, str]:
    """The factors, the texts that are in doubt, and a note. A bare 15 beside 12% is in doubt; a bare 0.15 is not."""
    sizes, name = np.abs(cells.numbers.values(".")), cells.name
    if precedent and precedent.habits.unit != "%" and max(abs(precedent.low), abs(precedent.high)) > 2:
        return np.where(has_sign, 100.0, 1.0), has_sign, f'In "{name}", 12% was read as 12, like the training values.'
    note = f'"{name}" holds percentages, read as fractions: 12% is 0.12.'
    if not is_bare.any():
        return np.ones(len(sizes)), is_bare, note
    known = [*sizes[has_sign], *([abs(precedent.low), abs(precedent.high)] if precedent else [])]
    largest = max(known, default=1.0)
    # As fractions they are too large if, as percentages, they would be nearer the largest that has its sign.
    if sizes[is_bare].max() > min(10 * largest, max(1, 2 * largest)):
        return np.where(is_bare, 0.01, 1.0), is_bare, f"{note} A bare 12 was read as 12% too."
    doubtful = is_bare & ~cells.typed_as_number & bool(precedent and not has_sign.any())
    return np.ones(len(sizes)), doubtful, f"{note} A bare 0.12 was read as 12% too."
