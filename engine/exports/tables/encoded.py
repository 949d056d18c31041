"""Writing an encoded table with a record of how its codes were made."""

from collections.abc import Sequence
from pathlib import Path

from engine.explain.encoded import Encoded
from engine.exports.formats import TABLE_FORMATS
from engine.exports.tables.files import write_table
from engine.exports.workbook.worksheets import new_workbook, obstacle, require_fit, write_notes_sheet, write_table_sheet
from engine.pages.data.encoding_words import contents_of, key_words, record_of
from engine.system.files import check_output, numbered_ends, replacing


def write_encoded(encoded: Encoded, path: Path, other_sources: Sequence[str] = ()) -> list[str]:
    """Returns what to tell the user."""
    table, record = encoded.table, record_of(encoded)
    check_output(path, TABLE_FORMATS, [*table.source_paths, *other_sources])
    if path.suffix.lower() == ".xlsx":
        notes = _write_workbook(encoded, record, path)
    else:
        notes = write_table(table, path, other_sources, about="\n".join(record))
        notes += [] if path.suffix.lower() == ".parquet" else [_write_beside(path, record)]
    return [*table.step_notes, *contents_of(encoded), *notes]


def _write_workbook(encoded: Encoded, record: list[str], path: Path) -> list[str]:
    require_fit(encoded.table, path)
    notes = [f'The workbook has no sheet "Codes": {cause}.' for cause in filter(None, [obstacle(encoded.key)])]
    with new_workbook(path, rows_in_order=True) as workbook:
        write_table_sheet(workbook, "Data", encoded.table)
        if not notes:
            write_table_sheet(workbook, "Codes", encoded.key)
        heading = "What these codes are, and are safe for"
        write_notes_sheet(workbook, "Safe use", heading, [*record, *(notes or [key_words(encoded)])])
    return notes


def _write_beside(table: Path, record: list[str]) -> str:
    """A line of text would stop other programs reading the table. It replaces only that table's earlier record."""
    opening = f'How Foldwise encoded "{table.name}"\n'

    def is_free(path: Path) -> bool:
        if not path.is_file():
            return not (path.exists() or path.is_symlink())
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(len(opening)) == opening

    path = next(filter(is_free, (table.with_name(f"{table.stem}-about{end}.txt") for end in numbered_ends())))
    with replacing(path) as draft:
        draft.write_text("\n".join([opening, *record, ""]), encoding="utf-8")
    return f'"{path.name}", beside it, records this.'
