"""Opening a clean file, kinds included, beside pandas.

python resources/tasks.py benchmark reading [--large]

With --large it also opens a CSV and a workbook of ten times the usual size, which takes some minutes and 10 GB.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import xlsxwriter

from engine.tables.reader import read_table
from tests.benchmarks.measuring import heading, line, megabytes, ratio, timed
from tests.support import labels


def clean_frame(rows):
    """Twenty columns: ten of decimals, five of whole numbers, four of categories and one of dates."""
    random = np.random.default_rng(0)
    columns = {f"x{number}": random.normal(100, 30, rows).round(2) for number in range(10)}
    columns |= {f"n{number}": random.integers(1000, size=rows) for number in range(5)}
    columns |= {f"c{size}": labels(np.arange(size))[random.integers(size, size=rows)] for size in (3, 50, 500, 5000)}
    return pd.DataFrame(
        columns | {"day": (np.datetime64("2020-01-01") + np.arange(1500)).astype(str)[random.integers(1500, size=rows)]}
    )


def write(path, rows):
    frame = clean_frame(rows)
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(
            pa.Table.from_pandas(frame), path, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
        )
        return path
    with xlsxwriter.Workbook(path, {"constant_memory": rows > 200_000}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, frame.columns)
        for number, row in enumerate(frame.itertuples(index=False), 1):
            sheet.write_row(number, 0, row)
    return path


def opening(path):
    return lambda: read_table(path)


def main():
    with tempfile.TemporaryDirectory() as folder:
        heading("File", "Foldwise, s", "pandas, s", "Foldwise's time over pandas'", "Goal")
        usual = {}
        for suffix, rows, peer, goal in (
            (".csv", 1_000_000, pd.read_csv, "at most 1.5×"),
            (".xlsx", 100_000, partial(pd.read_excel, engine="openpyxl"), "at most 0.33×"),
        ):
            path = write(Path(folder) / f"usual{suffix}", rows)
            (ours, table), (theirs, frame) = (
                timed(opening(path)),
                timed(lambda peer=peer, path=path: peer(path), 3 if suffix == ".csv" else 1),
            )
            assert [column.kind for column in table.columns] == ["number"] * 15 + ["category"] * 4 + ["date"]
            np.testing.assert_allclose(table.column("x3").values, frame.x3, rtol=1e-15)
            line(f"{suffix}, {rows:,} × 20", ours, theirs, ratio(ours / theirs), goal)
            usual[path] = rows, ours
        if "--large" in sys.argv:
            heading("File", "Seconds", "Over the usual size", "MB added", "Over the usual size")
            for path, (rows, seconds) in usual.items():
                large = write(path.with_stem("large"), 10 * rows - 1)
                taken, memory, usual_memory = (
                    timed(opening(large), 1)[0],
                    megabytes(opening, large)[1],
                    megabytes(opening, path)[1],
                )
                line(
                    f"{path.suffix}, {10 * rows - 1:,} × 20",
                    taken,
                    ratio(taken / seconds),
                    memory,
                    ratio(memory / usual_memory),
                )


if __name__ == "__main__":
    main()
