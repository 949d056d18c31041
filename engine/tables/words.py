"""The words of free text in any script, and the answers of a cell that lists several."""

import re
import unicodedata
from collections import Counter

import pyarrow as pa

from engine.tables.table import Column

MOST_LETTERS = 5_000  # Of a cell; the rest is not read.
_SEPARATORS = ";", "|", "\n", ","
_MOST_ANSWERS = 60
_SAMPLE = 500
_WORDS_OF_PROSE = 5
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so pairs of letters stand for their words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Python's \w leaves out the marks that Arabic, Hebrew and the Indian scripts write vowels with.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+|[\u2600-\u27bf\U0001f300-\U0001faff])")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:MOST_LETTERS]).casefold()


def words_in(text: str, separator: str = "") -> list[str]:
    """With a separator, the answers between."""
    if separator:
        return list(filter(None, (" ".join(answer.split()) for answer in _plain(text).split(separator))))
    words = []
    for run, word in _WORD.findall(_plain(text)):
        words += [word] if word else [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
    return words


def _some(levels: pa.Array) -> list[str]:
    return levels[:: len(levels) // _SAMPLE + 1].to_pylist()


def answer_separator(levels: pa.Array) -> str:
    """The mark between the answers, if the cells list a varying number of a few of them."""
    cells = _some(levels)
    for separator in _SEPARATORS:
        if sum(separator in cell for cell in cells) >= max(2, len(cells) / 3):
            lists = [words_in(cell, separator) for cell in cells]
            counts = Counter(answer for answers in lists for answer in set(answers))
            recurring = sum(count for count in counts.values() if count > 1)
            is_few = sum(count > 1 for count in counts.values()) <= _MOST_ANSWERS and len(counts) < len(cells)
            if is_few and len(set(map(len, lists))) > 1 and recurring >= 0.85 * counts.total():
                return separator
    return ""


def is_wordy(column: Column) -> bool:
    """Whether it holds prose or lists of answers, and not names or ids."""
    if column.levels is None or len(column.levels) < 4 or column.habits.names_the_file:
        return False
    if answer_separator(column.levels):
        return True
    if len(column.levels) < max(20, column.present.sum() / 5):
        return False
    cells = _some(column.levels)
    texts = [[word for word in words_in(cell) if not any(map(str.isdigit, word))] for cell in cells]
    counts = Counter(word for words in texts for word in set(words))
    # Names and addresses are short, and so are most titles; but half of a title's words are in others too.
    words, is_shared = counts.total() / len(cells), sum(count for count in counts.values() if count > 1)
    return words >= _WORDS_OF_PROSE or (words >= 3 and is_shared >= 0.3 * counts.total() and len(counts) > 200)
