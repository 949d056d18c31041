"""Seeded properties: what is written in a style is read back, and a short new file agrees with its training file."""

import csv

import numpy as np
import pytest

from engine.tables.options import NewFile
from engine.tables.reader import read_like, read_table
from tests.files import write_xlsx
from tests.support import values_of
from tests.tables.styles import STYLES

ROWS = 70


def save(path, cells, separator):
    rows = [["key", "value"], *(["abc"[row % 3], cell] for row, cell in enumerate(cells))]
    if separator == "xlsx":
        write_xlsx(path := path.with_suffix(".xlsx"), rows)
        return path
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


def same(values):
    return [pytest.approx(value) if isinstance(value, float) else value for value in values]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.sampled(5)
def test_a_style_is_read_back(tmp_path, style):
    for seed, separator in enumerate((",", ";", "\t", "xlsx")):
        kind, values, cells = STYLES[style](np.random.default_rng(seed), ROWS)
        table = read_table(save(tmp_path / "t.csv", cells, separator))
        assert (table.column("value").kind, values_of(table)["value"]) == (kind, same(values)), separator


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.sampled(5)
def test_a_short_new_file_gets_the_values_of_the_whole(tmp_path, style):
    random = np.random.default_rng(7)
    _, values, cells = STYLES[style](random, ROWS)
    for separator in ",;":
        training = read_table(save(tmp_path / "t.csv", cells[12:], separator))
        for start, size in ((0, 1), (1, 1), (2, 1), (3, 1), (4, 2), (6, 2), (8, 4)):
            new = read_like(NewFile(save(tmp_path / "new.csv", cells[start : start + size], separator)), training)
            assert values_of(new)["value"] == same(values[start : start + size]), cells[start : start + size]
