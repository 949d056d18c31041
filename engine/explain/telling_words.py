"""The words of a text column that move a model's predictions most."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.explain.run import Words
from engine.methods.inputs.plain import Columns
from engine.methods.inputs.text import TextInput
from engine.methods.measures import spread_sample
from engine.planning.dataset import Dataset
from engine.tables.words import words_in

_MOST_ROWS = 10_000
_FEWEST_ROWS = 5  # A rarer word says little, and may give a row away.
_MOST_TRIED, _ROWS_TRIED, _MOST_NAMED = 60, 30, 14

Predict = Callable[[Columns, int], np.ndarray]


def telling_words(dataset: Dataset, input: TextInput, predict: Predict) -> Words:
    """Each word's effect is how far the prediction falls when it is taken out of the rows that have it."""
    name, sample = input.sources[0], np.sort(spread_sample(dataset.own, _MOST_ROWS))
    column, rows_with = dataset.columns[name], defaultdict[str, list[int]](list)
    sample = sample[column.values[sample] >= 0]
    assert column.levels is not None
    texts = dict(zip(sample.tolist(), column.levels.take(column.values[sample]).to_pylist()))
    for row, text in texts.items():
        for word in dict.fromkeys(words_in(text, input.separator)):
            rows_with[word].append(row)
    line = dataset.task.of_interest(dataset.task.perfect(dataset.target.rates))
    centred = line - line[: dataset.own].mean()
    common = {word: rows for word, rows in rows_with.items() if len(rows) >= _FEWEST_ROWS}
    likeliest = sorted(common, key=lambda word: -abs(centred[common[word]].sum()) / len(common[word]) ** 0.5)
    tried = {
        word: np.array(common[word])[spread_sample(len(common[word]), _ROWS_TRIED)] for word in likeliest[:_MOST_TRIED]
    }
    if not tried:
        return Words(name, ())
    rows, joint = np.concatenate(list(tried.values())), input.separator or " "
    without = [
        joint.join(other for other in words_in(texts[row], input.separator) if other != word)
        for word, own in tried.items()
        for row in own.tolist()
    ]
    columns = {key: one.holding(one.values[rows]) for key, one in dataset.columns.items()}
    changed = replace(columns[name], values=np.arange(len(rows)), levels=pa.array(without, pa.string()))
    falls = predict(columns, len(rows)) - predict(columns | {name: changed}, len(rows))
    ends = np.cumsum([len(own) for own in tried.values()])[:-1]
    effects = {word: float(own.mean()) for word, own in zip(tried, np.split(falls, ends)) if own.mean()}
    named = sorted(effects, key=lambda word: -abs(effects[word]) * len(common[word]) ** 0.25)[:_MOST_NAMED]
    return Words(
        name, tuple((word, effects[word], len(common[word])) for word in sorted(named, key=lambda word: -effects[word]))
    )
