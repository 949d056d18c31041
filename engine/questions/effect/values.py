"""Finding the values or the series that the user has named."""

from collections.abc import Sequence

from engine.base.errors import UserError
from engine.base.wording import quoted
from engine.tables.values.label_matching import find_label


def places_named(texts: Sequence[str], labels: Sequence[str], refusal: str, setting: str) -> list[int]:
    """A flag is cut at its commas, so neighbouring texts may be the parts of one label."""
    places, start = [], 0
    while start < len(texts):
        joins = ((stop, mark) for stop in range(min(len(texts), start + 4), start, -1) for mark in (", ", ","))
        found = ((stop, find_label(mark.join(texts[start:stop]), labels)) for stop, mark in joins)
        stop, place = next((one for one in found if one[1] >= 0), (start, -1))
        if place < 0:
            raise UserError(f'{refusal} "{texts[start]}".', f"There are {quoted(labels, 12)}.", setting)
        start = stop
        places.append(place)
    return sorted(set(places))
