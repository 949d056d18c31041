"""The arithmetic that is shown for a row must give the code that is saved for it."""

import re

import numpy as np
import pandas as pd
import pytest

from engine.pages.data.codes import ColumnCodes
from engine.workflow import encode
from tests.support import choice, make_study, make_table, mixed_columns

_AS_PYTHON = str.maketrans({"−": "-", "÷": "/", "×": "*", ",": ""})


def worked_out(working):
    """Each step's left side, which must be what its right side says."""
    value = ""
    for step in working.split(", "):
        left, _, right = step.translate(_AS_PYTHON).rpartition(" = ")
        assert re.fullmatch(r"[-+*/(). \d]*", left)
        value = eval(f"{value}{left}" or right)
        assert value == pytest.approx(float(right), rel=1e-4, abs=1e-4)
    return value


@pytest.mark.parametrize(
    "encoder", ["loo", "loo:smoothing=3", "loo:sigma=0.2", "target", "target:smoothing=2", "frequency"]
)
@pytest.mark.parametrize(("classes", "weight"), [(0, None), (0, "w"), (2, None), (3, "w")])
def test_every_rows_sum_comes_to_its_code(encoder, classes, weight):
    columns = mixed_columns(60, classes=classes) | {"w": 1 + np.arange(60) % 4}
    columns["y"] = columns["y"] if classes else columns["y"] - 21
    encoded = encode(make_table(columns), make_study("y", weight=weight), ["many"], choice(encoder))
    (column,), positive = encoded.columns, encoded.plan.dataset.task.positive
    saved = encoded.table.column(column.names[positive if column.names[1:] else 0]).values
    codes = ColumnCodes(encoded, column)
    sums = [worked_out(codes.arithmetic(row)[-1].text) for row in range(60)]
    assert sums == pytest.approx(saved, rel=1e-4, abs=1e-4)


def test_each_category_has_its_rows_its_mean_and_the_code_of_a_new_row():
    frame = pd.DataFrame({"c": list("AABBBCD"), "y": [1, 3, 2, 4, 9, 11, np.nan]})
    encoded = encode(make_table(frame), make_study("y"), ["c"], choice("loo"))
    codes = ColumnCodes(encoded, encoded.columns[0])
    rows = [[label, *(cell.value for cell in cells)] for label, *cells in codes.levels().rows]
    assert rows == [["B", 3, 5, 5], ["A", 2, 2, 2], ["C", 1, 11, 5]]
    assert codes.arithmetic(4)[-1].text == "(15 − 9) ÷ (3 − 1) = 3"
    assert "no learnt row" in codes.arithmetic(6)[0].text
