"""What drives a prediction from elsewhere cannot be seen, but where it fails can."""

import numpy as np

from engine.base.wording import percent, shortened
from engine.pages.blocks import Block, Text
from engine.pages.focus import Focus

_FEWEST_ROWS, _CLEAR = 20, 4.0  # In a group, and standard errors: among many groups, some stand out by luck.


def weak_spots(focus: Focus) -> list[Block]:
    result, found = focus.result, []
    opening = "What drives these predictions cannot be seen from outside."
    if focus.outcome.given == "score":
        return [Text(f"{opening} A score only ranks the rows, so it has no misses to count.")]
    misses, weights = focus.task.misses(focus.actual, focus.predicted).astype(float), result.tested_weights
    overall, show = np.average(misses, weights=weights), focus.unit.gap if result.task.has_units else percent
    others = [
        one
        for one in focus.run.table.columns
        if one.kind != "text" and one.name not in (result.study.target, *result.study.required_columns)
    ]
    for column in others[:100] if misses.std() else ():
        slots, labels = focus.slots(column.name)
        sizes, squares = (np.bincount(slots, line).clip(1e-300) for line in (weights, weights**2))
        means, is_large = np.bincount(slots, weights * misses) / sizes, np.bincount(slots) >= _FEWEST_ROWS
        sureness = np.where(is_large, (means - overall) * sizes / np.sqrt(squares) / misses.std(), 0)
        if sureness[slot := int(sureness.argmax())] > _CLEAR:
            miss = ("the average miss is {}" if result.task.has_units else "{} are wrong").format(show(means[slot]))
            words = f'Where it is "{shortened(labels[slot])}", {miss}, against {show(overall)} overall.'
            found.append((-sureness[slot], Text(words, "item", focus.called(column.name))))
    items = [text for _, text in sorted(found, key=lambda pair: pair[0])[:3]]
    return [*items, Text(opening, "quiet")] if items else [Text(f"No group of rows is clearly worse. {opening}")]
