"""Writing a small table in each format that Foldwise reads."""

import struct
import zipfile

import pandas as pd
import pyreadstat
import xlsxwriter
import xlwt


def write_xlsx(path, rows, dress=None):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd", "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if dress:
            dress(book, sheet)
    return path


def write_xls(path, rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(path)


def write_xlsb(path, rows, stray=None):
    """No library writes the format, so these are the few records of [MS-XLSB] that a sheet needs."""

    def record(kind, body=b""):
        assert len(body) < 128
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def cell(column, value):
        place = struct.pack("<II", column, 0)
        return record(6, place + text(value)) if isinstance(value, str) else record(5, place + struct.pack("<d", value))

    def row(number):
        return record(0, struct.pack("<I", number) + bytes(13))

    cells = b"".join(
        row(number) + b"".join(map(cell, range(len(values)), values)) for number, values in enumerate(rows)
    )
    cells += row(stray[0]) + cell(stray[1], "x") if stray else b""
    extent = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    links = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="rId1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}" Target="{}"/></Relationships>'  # noqa: E501
    with zipfile.ZipFile(path, "w") as archive:
        sheets = record(143) + record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Data")) + record(144)
        archive.writestr("_rels/.rels", links.format("officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/workbook.bin", record(131) + sheets + record(132))
        archive.writestr("xl/_rels/workbook.bin.rels", links.format("worksheet", "worksheets/sheet1.bin"))
        archive.writestr(
            "xl/worksheets/sheet1.bin", record(129) + extent + record(145) + cells + record(146) + record(130)
        )


def _frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


WRITERS = {
    ".csv": lambda path, rows: _frame(rows).to_csv(path, index=False),
    ".tsv": lambda path, rows: _frame(rows).to_csv(path, index=False, sep="\t"),
    ".txt": lambda path, rows: _frame(rows).to_csv(path, index=False, sep="\t", encoding="utf-16"),
    ".xlsx": write_xlsx,
    ".xlsm": write_xlsx,
    ".xls": write_xls,
    ".xlsb": write_xlsb,
    ".ods": lambda path, rows: _frame(rows).to_excel(path, index=False, engine="odf"),
    ".parquet": lambda path, rows: _frame(rows).to_parquet(path),
    ".sav": lambda path, rows: pyreadstat.write_sav(_frame(rows), path),
    ".zsav": lambda path, rows: pyreadstat.write_sav(_frame(rows), path, compress=True),
    ".por": lambda path, rows: pyreadstat.write_por(_frame(rows), path),
    ".dta": lambda path, rows: pyreadstat.write_dta(_frame(rows), path),
    ".xpt": lambda path, rows: pyreadstat.write_xport(_frame(rows), path),
}
PLAIN_ROWS = [
    ["TOWN", "SIZE", "PRICE"],
    *([("Ash", "Elm", "Oak")[row % 3], row + 0.5, 100.0 + row**2] for row in range(12)),
]
