"""What the user can tell the reader, and what it reports back. Free of heavy imports, for the window."""

from dataclasses import dataclass
from pathlib import Path

from engine.base.column_kinds import Kind

Matches = tuple[tuple[str, str], ...]  # A column's name in the earlier file, and in the later one.
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
DOUBTS = "decimal", "date_order", "encoding"  # The settings that a file's cells may leave open.

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TYPED_SUFFIXES = (".parquet", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
READABLE_SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, *TYPED_SUFFIXES)


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the decision to the reader."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # Counted from 1; 0 says that there is none.
    decimal: str | None = None
    date_order: str | None = None
    keep_rows: tuple[int, ...] = ()  # Rows to bring back that would be skipped.
    kinds: tuple[tuple[str, Kind], ...] = ()

    @property
    def implied_decimal(self) -> str | None:
        """A file with commas between its cells has decimal points, unless something says otherwise."""
        return self.decimal or ("." if self.separator == "," else None)


@dataclass(frozen=True)
class SkippedRow:
    row: int
    reason: str
    text: str


@dataclass(frozen=True)
class Part:
    """A file or sheet of a stack."""

    label: str
    path: str
    checksum: str
    sheet: str | None
    sheets: tuple[str, ...]
    rows: int
    columns: tuple[str, ...]

    @property
    def place(self) -> "Sheet":
        return Sheet(Path(self.path), self.sheet)


@dataclass(frozen=True)
class Sheet:
    """A file to read, and which sheet of it."""

    path: Path
    name: str | None = None


@dataclass(frozen=True)
class Source:
    """Where a table came from and how it was read."""

    name: str
    path: str = ""
    checksum: str = ""
    asked: ReadOptions = ReadOptions()
    decided: ReadOptions = ReadOptions()
    sheets: tuple[str, ...] = ()
    skipped: tuple[SkippedRow, ...] = ()
    notes: tuple[str, ...] = ()
    dates_from_1904: bool = False
    parts: tuple[Part, ...] = ()  # If it is a stack. The other fields are then those of its first part.

    @property
    def label(self) -> str:
        return f"{self.name} and {len(self.parts) - 1:,} more" if self.parts else self.name


@dataclass(frozen=True)
class NewFile:
    """A later file with the columns of an earlier one."""

    path: Path
    options: ReadOptions = ReadOptions()
    matches: Matches = ()
    stacked: tuple[Sheet, ...] = ()  # Their rows go below its own.
    lookups: tuple[tuple[str, Sheet], ...] = ()  # Newer tables for the joins, by the names of the old ones.
