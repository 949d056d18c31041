"""What R's write.table does differently: spaces between the cells, and a name in front of every row but the header."""

import csv
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.grid import Grid

_QUOTED_NAMES = re.compile(r'"[^"]*"( +"[^"]*")+ *')
_NUMBER = re.compile(r"-?[\d.,]+(e[-+]?\d+)?")


def is_spaced(name: str, lines: list[str], has_separator: bool) -> bool:
    """A lone column of names or of "5 kg" has spaces too, so this asks for R's quotes or for a true table."""
    if lines and _QUOTED_NAMES.fullmatch(lines[0]):
        return True
    if has_separator or len(lines) < 3 or name.lower().endswith(".csv"):
        return False
    header, *rows = csv.reader((line.strip() for line in lines), delimiter=" ", skipinitialspace=True)
    if len(header) < 2 or {len(row) for row in rows} not in ({len(header)}, {len(header) + 1}):
        return False
    later_columns = list(zip(*rows))[1 + len(rows[0]) - len(header) :]
    return any(all(_NUMBER.fullmatch(cell) or cell == "NA" for cell in column) for column in later_columns)


def name_the_row_names(grid: Grid, separator: str, second_line: str) -> None:
    """Move the header one place to the right, if it lacks just the heading of the rows' names."""
    widths = grid.widths
    if widths is None or len(grid) < 2 or set(widths[1:].tolist()) - {0} != {widths[0] + 1}:
        return
    # Unquoted and among commas, the extra cell is as likely to be half of a number such as 1,5.
    if separator in ",;" and not second_line.startswith('"'):
        return
    names, last = (column[1:].filter(widths[1:] > 0) for column in (grid.columns[0], grid.columns[-1]))
    if pc.count_distinct(names).as_py() < len(names) or pc.all(pc.equal(last, "")).as_py():
        return
    header = ["", *grid.rows(0, 1)[0][:-1]]
    grid.columns = [
        pa.chunked_array([[head], *cells[1:].chunks], pa.string()) for head, cells in zip(header, grid.columns)
    ]
    grid.widths = np.concatenate([[len(header)], widths[1:]])
    grid.notes.append(
        "The header has one cell fewer than the rows, so their first cells are row names, as R writes them."
    )
