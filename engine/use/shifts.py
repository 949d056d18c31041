"""Which inputs of a new file are distributed otherwise than in training."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from engine.base.wording import percent
from engine.methods.inputs.plain import Columns
from engine.tables.table import Column
from engine.tables.values.label_matching import match_levels
from engine.use.chosen import Card
from engine.use.history import Shift
from engine.use.references import Reference

_FALSE_ALARMS = 0.025  # For all the comparisons of a file together.
_MATTERS, _MATTERS_IF_UNSEEN = 0.05, 0.02  # Changes in the share of the rows.
_LEAST_WEIGHT = 0.002  # So that shifts of inputs that the model ignores still go by size.


@dataclass(frozen=True)
class _Event:
    """Something that a row may be, and how many rows were so."""

    words: Callable[[], str]
    before: int
    now: int
    matters: float = _MATTERS


def find_shifts(card: Card, columns: Columns, rows: int) -> list[Shift]:
    """Worst first: by the size of the shift, times how much the model leans on the column."""
    from scipy.stats import hypergeom  # Deferred: it is slow to load.

    names = [name for name in card.candidate.columns if name != card.study.scheme.time and name not in card.growing]
    events = {name: _events(card, card.reference(name), columns[name]) for name in names}
    level, shifts = _FALSE_ALARMS / 2 / max(sum(map(len, events.values())), 1), []
    for name, tried in events.items():
        found, known = [], card.reference(name).rows
        # Rows of one group are alike, so they count as one.
        was, is_now = (max(round(count / card.promise.rows_per_group), 1) for count in (known, rows))
        for event in tried:
            before, now = event.before / known, event.now / rows
            if abs(now - before) >= event.matters:
                # Fisher's exact test, which holds however few the rows.
                drawn = hypergeom(was + is_now, round(before * was) + (own := round(now * is_now)), is_now)
                if (drawn.sf(own - 1) if now > before else drawn.cdf(own)) < level:
                    found.append((abs(now - before) / event.matters, abs(now - before), before, now, event))
        if found:
            *_, before, now, event = max(found, key=lambda one: one[0])
            message = (
                f'"{name}" {event.words()} in {percent(now)} of the new rows, against {percent(before)} in training.'
            )
            shifts.append(Shift(name, message, max(one[1] for one in found), card.reference(name).weight))
    return sorted(shifts, key=lambda shift: -shift.size * max(shift.weight, _LEAST_WEIGHT))


def _all_labels(card: Card, reference: Reference) -> pa.Array | None:
    """Those of a computed column are known only if it has few."""
    if precedent := card.known.columns.get(reference.name):
        return precedent.levels
    return (
        pa.array(reference.labels, pa.string()) if sum(reference.counts) + reference.missing == reference.rows else None
    )


def _events(card: Card, reference: Reference, column: Column) -> list[_Event]:
    events = [_Event(lambda: "is blank", reference.missing, column.missing)]
    if column.kind == "date" or (column.kind == "text" and not reference.labels):  # These are new in any new file.
        return events
    counts = list(zip(reference.counts, reference.counts_in(column).tolist()))
    if column.levels is not None:
        events += [_Event(partial('is "{}"'.format, label), *pair) for label, pair in zip(reference.labels, counts)]
        if (known := _all_labels(card, reference)) is None:
            return events
        unseen = int(np.append(match_levels(column.levels, known) < 0, False)[column.values].sum())
        return [
            *events,
            _Event(lambda: "is a category with no other training row", reference.loners, unseen, _MATTERS_IF_UNSEEN),
        ]

    def words(link: str, value: float) -> str:
        return f"is {link} {column.spelt(value)}"

    events += [_Event(partial(words, "at most", edge), *pair) for edge, pair in zip(reference.edges, counts)]
    if reference.span:
        low, high = reference.span
        for link, end, beyond in (("below", low, column.values < low), ("above", high, column.values > high)):
            events.append(_Event(partial(words, link, end), 0, int(beyond.sum()), _MATTERS_IF_UNSEEN))
    return events
