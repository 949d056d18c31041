"""Text files with separators, to a Grid."""

import codecs
import csv
import io
import itertools
import locale
import re
import sys
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from bs4 import UnicodeDammit

from engine.base.errors import UserError
from engine.base.wording import listed
from engine.tables.formats.r_tables import is_spaced, name_the_row_names
from engine.tables.grid import Grid
from engine.tables.limits import require_within_limits
from engine.tables.options import SEPARATORS, ReadOptions

_MARKS = [mark for mark in SEPARATORS if mark != " "]
_SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 1_000_000
_LINE_END = re.compile(r"\r\n?|\n")
_SEP_LINE = re.compile(r'"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_COMMA_NUMBER = re.compile(r"-?[\d.]+(,\d+)?")


def read_delimited(name: str, data: bytes, options: ReadOptions) -> Grid:
    # Arrow reads bare ASCII as it is, so only its start need be made text.
    is_bare = not options.encoding and data.isascii() and b'"' not in data and data[:4].lower() != b"sep="
    text, encoding = _decode(name, data[:_SAMPLE_CHARACTERS] if is_bare else data, options.encoding)
    if text.count("\0", 0, 2000) > len(text[:2000]) / 10:
        message = f'"{name}" is not readable as text: it is damaged, or its encoding is not marked.'
        raise UserError(message, "If it is UTF-16, set the encoding to utf-16-le (--encoding).", "encoding")
    declared = _SEP_LINE.match(text)
    if declared:  # Excel shows no such line, so it has no row number either.
        text = text[declared.end() :]
    lines = _LINE_END.split(text[:_SAMPLE_CHARACTERS], _SAMPLE_LINES)[:_SAMPLE_LINES]
    separator = options.separator or (declared[1] if declared else _find_separator(name, lines))
    width = max(len(record) for record in _records("\n".join(lines) + "\n", separator))
    as_utf8 = data if encoding == "utf-8" and not declared else text.encode()
    if len(as_utf8) > 20_000_000:  # Every cell takes a character, so a short file needs no count of its lines.
        require_within_limits(name, _count_lines(as_utf8) - 1, width)
    require_within_limits(name, 0, width)

    quoted = '"' in text
    if quoted:
        _require_closed_quotes(name, text, separator, first_line=2 if declared else 1)
    grid = None
    # Arrow takes a quote after a space for plain text.
    if separator != " " and not (quoted and f'{separator} "' in text):
        grid = read_even_lines(as_utf8, separator, width, quoted)
    grid = grid or read_uneven_lines(name, data.decode() if is_bare else text, separator)
    name_the_row_names(grid, separator, lines[1] if len(lines) > 1 else "")
    grid.decided = ReadOptions(encoding=encoding, separator=separator)
    if not encoding.startswith("utf") and not options.encoding:
        grid.notes.append(f"The text was read as {encoding}. If letters look wrong, choose another encoding.")
    if quoted and _count_lines(data) > len(grid) + 1:
        grid.notes += _swallowed_rows(grid, separator)
    return grid


def system_code_page() -> str:
    return locale.getencoding() if sys.platform == "win32" else "cp1252"


def _decode(name: str, data: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
        except (LookupError, UnicodeError) as error:
            message = f'"{name}" cannot be read in the encoding "{encoding}".'
            raise UserError(message, "Try another, such as utf-8 or cp1252.", "encoding") from error
    decoded = UnicodeDammit(data, user_encodings=["utf-8", system_code_page()])
    if (marked := decoded.detector.sniffed_encoding) not in (None, decoded.original_encoding):
        message = f'"{name}" is marked as {marked}, but part of it is not, as when rows are added in another encoding.'
        raise UserError(message, "Export it again, or open it in Excel and save it as CSV UTF-8.", "encoding")
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def _count_lines(data: bytes) -> int:
    view = np.frombuffer(data, np.uint8)
    end = 10 if b"\n" in data else 13
    return sum(int(np.count_nonzero(view[start : start + 2**20] == end)) for start in range(0, len(view), 2**20))


def _find_separator(name: str, lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()]
    if filled and "," not in filled[0] and all(_COMMA_NUMBER.fullmatch(line.strip()) for line in filled[1:]):
        return ";"  # A lone column of decimal commas.
    # A separator is on most lines. That keeps punctuation in titles and notes out of the contest.
    usual = [mark for mark in _MARKS if sum(mark in line for line in filled) * 2 > len(filled)]
    possible = usual or [mark for mark in _MARKS if sum(mark in line for line in filled) > 1]
    if is_spaced(name, filled, has_separator=bool(usual)):
        return " "
    if "\t" in usual and name.lower().endswith((".tsv", ".tab")):
        return "\t"
    if len(possible) < 2:
        return possible[0] if possible else ","
    # Decimal commas are on every line but the header, whereas a separator is on that line too.
    most = max(sum(mark in line for line in filled) for mark in possible)
    possible = [mark for mark in possible if mark != "," or sum("," in line for line in filled) == most]
    import clevercsv  # Deferred: it is slow to load.

    dialect = clevercsv.Detector().detect("\n".join(filled)[:20_000], delimiters=possible)
    return dialect.delimiter if dialect and dialect.delimiter in possible else possible[-1]


def _require_closed_quotes(name: str, text: str, separator: str, first_line: int) -> None:
    edge = re.escape(separator) + r"\r\n"
    sound = (
        r'(?:[^"]++'
        rf'|(?<=[^{edge}])(?<![{edge}] )"'  # An inch mark: not at the start of a cell.
        rf'|"(?:[^"]++|""|(?!))*+"(?= *(?:[{edge}]|\Z))'  # A quoted cell.
        r'|"[^"\r\n]*+"'  # A cell that only starts with a quotation.
        r"|(?!))*+"  # Before Python 3.11.5, a possessive repeat goes wrong without a last branch that always fails.
    )
    checked = re.match(sound, text)
    if checked and checked.end() < len(text):
        line = len(_LINE_END.findall(text, 0, checked.end())) + first_line
        message = f'A quote (") opens on line {line} of "{name}" and never closes.'
        raise UserError(message, "Close or remove that quote, or export the file again.")


def _swallowed_rows(grid: Grid, separator: str) -> list[str]:
    """An open quote that a later inch mark closes is valid text, but the cell then holds whole rows."""
    whole_row = rf"\n([^\n{re.escape(separator)}]*{re.escape(separator)}){{{min(len(grid.columns) - 1, 1000)}}}"
    if len(grid.columns) < 2:
        return []
    found = [np.flatnonzero(pc.match_substring_regex(column, whole_row).to_numpy()) for column in grid.columns]
    rows = np.unique(np.concatenate(found)) + 1
    note = f"A quoted cell in row {listed(rows)} holds what look like further rows. Check the file for a stray quote."
    return [note] if len(rows) else []


def read_even_lines(data: bytes, separator: str, width: int, quoted: bool) -> Grid | None:
    """The fast path, for files whose lines all have `width` fields; None for any other."""
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=4 << 20),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except ValueError:
        return None
    return Grid(table.columns) if width else None


def read_uneven_lines(name: str, text: str, separator: str) -> Grid:
    records = _records(text, separator)
    chunks: list[list[pa.Array]] = []
    widths: list[int] = []
    width = 0
    while batch := list(itertools.islice(records, 20_000)):
        widths += map(len, batch)
        width = max(width, 1, *widths[-len(batch) :])
        require_within_limits(name, len(widths) - 1, width)
        columns = list(itertools.zip_longest(*batch, fillvalue="")) or [("",) * len(batch)]
        chunks.append([pa.array(cells, pa.string()) for cells in columns])
    padded = [chunk + [pa.repeat("", len(chunk[0]))] * (width - len(chunk)) for chunk in chunks]
    return Grid([pa.chunked_array(parts) for parts in zip(*padded)], widths=np.array(widths))


def _records(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    spaced = separator == " " or f'{separator} "' in text
    if separator == " ":
        text = re.sub(r" +(?=[\r\n]|\Z)", "", text)
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaced)
