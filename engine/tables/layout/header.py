"""Finding the table in a sheet: its header, and the titles and footnotes around it."""

import itertools
import math
import re
from collections import Counter

import pyarrow as pa

from engine.base.errors import UserError
from engine.tables.grid import Grid
from engine.tables.layout.found import Layout, Row
from engine.tables.layout.surveys import survey_layout
from engine.tables.values.dates import read_date
from engine.tables.values.markers import ERROR_VALUE, MISSING_WORDS
from engine.tables.values.numbers import read_numbers

_HEAD, _TAIL = 120, 40
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£¥#-]|°.?|units?|text|date|count|n/a|"
    r"([kmcµ]?[gmlswvj]|lbs?|oz|ft|in|mi|t|h|hrs?|min|sec|days?|years?|yrs?|pcs|k?wh|[kmh]?pa|mph|mpg|hp|ha|ppm"
    r"|usd|eur|gbp|chf|sq ?(ft|m))[²³23]?(/\w+)?",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"-?\d+:\d\d:\d\d$")
_PROSE = re.compile(r"^[*†(#`]|^(source|note|quelle)s?\b|:|\S+ \S+ \S+", re.IGNORECASE)
_STARRED = re.compile(r"[*†]|(source|quelle)s?:", re.IGNORECASE)
_NOTE = re.compile(r"[*†]+ ?\w+ \w|(source|note|quelle)s?:", re.IGNORECASE)


class _Sample:
    """The top and the bottom of a sheet, and which of its columns hold numbers or dates."""

    def __init__(self, grid: Grid, first: int) -> None:
        self.rows = dict(enumerate(grid.rows(first, first + _HEAD), first))
        self.head = [position for position, row in self.rows.items() if any(row)]
        tail_start = max(len(grid) - _TAIL, first)
        self.rows |= dict(enumerate(grid.rows(tail_start, len(grid)), tail_start))
        texts = list({cell for row in self.rows.values() for cell in row if cell})
        is_number = read_numbers(pa.array(texts, pa.string())).is_number
        self.values = {text for text, number in zip(texts, is_number) if number or _is_date(text) or _CLOCK.match(text)}
        no_values = {*MISSING_WORDS, "true", "false", ""}
        self.absent = {text for text in [*texts, ""] if text.lower() in no_values or re.match(ERROR_VALUE, text)}
        fills = sorted(self.fill(position) for position in self.head)
        self.width = fills[len(fills) * 3 // 4] if fills else 0
        body = [row for position, row in self.rows.items() if self.is_full(position)]
        self.seen = [Counter(column) for column in zip(*self.rows.values())]
        self.typed = [
            position
            for position, cells in enumerate(zip(*(body[1:] or body)))
            if sum(cell in self.values for cell in cells) * 2 >= max(sum(cell not in self.absent for cell in cells), 1)
        ]

    def fill(self, position: int) -> int:
        return sum(map(bool, self.rows[position]))

    def shape(self, position: int) -> tuple[bool, ...]:
        return tuple(map(bool, self.rows[position]))

    def is_full(self, position: int) -> bool:
        return self.fill(position) * 2 > self.width

    def count_values(self, position: int) -> int:
        return sum(self.rows[position][column] in self.values for column in self.typed)

    def count_words(self, position: int) -> int:
        """Words in columns that otherwise hold values."""
        cells = (self.rows[position][column] for column in self.typed)
        return sum(cell not in self.values and cell not in self.absent for cell in cells)

    def recurs(self, position: int) -> bool:
        """Whether one of its labels is also in an unlike row, as categories are and headings are not."""
        row = self.rows[position]
        # A heading merged down over two rows is no recurrence.
        alike = [other for place, other in self.rows.items() if other == row or abs(place - position) == 1]
        return any(
            self.seen[column][cell] > sum(other[column] == cell for other in alike)
            for column, cell in enumerate(row)
            if cell and column not in self.typed
        )

    def is_data(self, position: int) -> bool:
        return self.is_full(position) and self.count_values(position) > self.count_words(position)

    def starts_data(self, position: int) -> bool:
        return all(row in self.rows and self.is_data(row) for row in range(position, position + 3))

    def is_labels(self, position: int) -> bool:
        is_wordy = self.count_words(position) > self.count_values(position)
        return self.fill(position) * 2 >= self.width and is_wordy and not self.recurs(position)


def _is_date(text: str) -> bool:
    return any(map(str.isdigit, text[-8:])) and not all(map(math.isnan, read_date(text)))


def find_layout(name: str, grid: Grid, header_row: int | None, first_filled: int) -> Layout:
    if header_row is not None and not 0 <= header_row <= len(grid):
        message = f'The header cannot be on row {header_row}: "{name}" has {len(grid):,} rows.'
        raise UserError(message, "Choose another row.", "header_row")
    if grid.has_names:
        return Layout(0, grid.rows(0, 1)[0], 1)
    sample = _Sample(grid, header_row - 1 if header_row else first_filled)
    if header_row is None:
        layout = survey_layout(grid.rows(first_filled, first_filled + 3), first_filled) or _find_header(sample)
    elif header_row:
        layout = _headed_by(sample, header_row - 1)
    else:
        layout = Layout(None, [""] * len(grid.columns), first_filled)
    if layout.header is not None and layout.start in sample.rows and _is_units(sample, layout.start):
        _skip_units(layout, layout.start)
    for position in range(first_filled, layout.start if layout.header is None else layout.header):
        layout.skipped.setdefault(position, "above the header")
    layout.skipped |= dict.fromkeys(_footnotes(sample, layout.start, len(grid)), "a note below the table")
    return layout


def _headed_by(sample: _Sample, position: int) -> Layout:
    return Layout(position, sample.rows[position], position + 1)


def _find_header(sample: _Sample) -> Layout:
    head = sample.head
    first_full = next((position for position in head if sample.is_full(position)), head[0])
    if not sample.typed:
        near_full = max(sample.width - 1, min(sample.width, 2))
        return _headed_by(
            sample, next((position for position in head if sample.fill(position) >= near_full), first_full)
        )
    # The data has begun at the first run of rows with values; export details above a table make shorter runs.
    begun = next(filter(sample.starts_data, head), None)
    if begun is None or _is_detail_block(sample, begun):
        begun = next(filter(sample.is_data, reversed(head[:20])), head[-1] + 1)
    labels = [position for position in head if position < begun and sample.is_labels(position)]
    if not labels:
        return _header_of_values(sample, first_full)
    # Once a row has named every column, words further down are strays, unless an empty row starts afresh.
    lower = next((position for position in labels if _heads_the_rest(sample, position, labels[-1])), labels[-1])
    if lower + 1 in labels:
        lower += 1
    upper = lower - 1
    layout = _headed_by(sample, lower)
    if upper not in sample.rows or sample.fill(upper) < min(sample.width, 2):
        return layout
    if upper in labels and _is_units(sample, lower):
        layout = _headed_by(sample, upper)
        _skip_units(layout, lower)
    elif upper in labels and _is_complete(sample, upper) and sample.fill(upper) >= sample.fill(lower):
        # Both rows name every column. The lower one is the header, unless it is data or holds long descriptions.
        lengths = [len("".join(sample.rows[position])) for position in (upper, lower)]
        if sample.count_words(lower) < 2 or not _is_complete(sample, lower) or lengths[1] > 2 * lengths[0]:
            layout = _headed_by(sample, upper)
            if sample.count_words(lower) > 1:
                _skip_units(layout, lower)
    elif joined := _joined_headings(sample, upper):
        layout.headings = joined
        layout.skipped[upper] = "the upper row of a two-row header, joined to the names below it"
    return layout


def _is_detail_block(sample: _Sample, begun: int) -> bool:
    """Whether this run is only a few lines such as "Rows: 120", with an empty row and a header after it."""
    gap = next((p for p in range(begun, begun + 10) if p in sample.rows and not sample.fill(p)), None)
    after = next((position for position in sample.head if gap is not None and position > gap), None)
    if after is None or not sample.is_labels(after) or sample.fill(begun) > 2:
        return False
    return sum(position > after for position in sample.head) > after - begun


def _is_complete(sample: _Sample, position: int) -> bool:
    names = [cell for cell in sample.rows[position] if cell]
    return len(set(names)) == len(names) >= sample.width


def _heads_the_rest(sample: _Sample, position: int, last_label: int) -> bool:
    is_detail = any(cell.endswith(":") for cell in sample.rows[position])
    return _is_complete(sample, position) and not is_detail and all(map(sample.fill, range(position, last_label)))


def _is_units(sample: _Sample, position: int) -> bool:
    cells = [cell for cell in sample.rows[position] if cell]
    known = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    if cells and sample.typed and all(set(cell) == {"-"} for cell in cells):  # No units, or a rule under the names.
        return True
    return sample.count_words(position) > 0 and not sample.count_values(position) and known * 2 > len(cells)


def _skip_units(layout: Layout, position: int) -> None:
    layout.skipped[position] = "units or descriptions below the header"


def _joined_headings(sample: _Sample, upper: int) -> Row | None:
    """This row and the next as one, if the lower needs the upper to name every column of data apart."""
    lower, joined, group = sample.rows[upper + 1], [], ""
    for above, below in zip(sample.rows[upper], lower):
        group = above or (group if below else "")
        joined.append(below if group == below else f"{group} {below}".strip())
    body = [sample.rows[position] for position in sample.head if position > upper + 1]
    used = [column for column, name in enumerate(lower) if name or any(row[column] for row in body)]
    names = [{row[column] for column in used} - {""} for row in (joined, lower)]
    return joined if len(names[0]) > len(names[1]) else None


def _are_period_codes(numbers: list[int], steps: set[int]) -> bool:
    """Months or weeks such as 202312, or Excel's day numbers for them."""
    if 190_001 <= numbers[0] <= 210_053:
        return steps <= {1, 48, 49, 89}
    return 30_000 <= numbers[0] <= 60_000 and (steps == {7} or steps <= {28, 29, 30, 31})


def _header_of_values(sample: _Sample, position: int) -> Layout:
    """The first row looks like data: it has numbers for names, or there is no header."""
    row = sample.rows[position]
    numbers = [row[column] for column in sample.typed if row[column] in sample.values]
    whole = [int(number) for number in numbers if number.isdecimal()]
    steps = {later - earlier for earlier, later in itertools.pairwise(whole)}
    are_years = all(1900 <= number <= 2100 for number in whole)
    rises_evenly = len(whole) == len(numbers) and len(steps) == 1 and min(steps) > 0
    is_series = rises_evenly and (are_years or (len(whole) > 2 and steps == {1}))
    has_categories = any(
        cell and column not in sample.typed and len(sample.seen[column]) < 0.6 * len(sample.head)
        for column, cell in enumerate(row)
    )
    ends_with_dates = any(map(_is_date, sample.rows[sample.head[-1]]))
    dates = sum(map(_is_date, numbers))  # A year's total may stand among its months.
    are_dates = dates > max(len(whole), 1) and dates + len(whole) * are_years == len(numbers) and not ends_with_dates
    is_series = is_series or (len(whole) == len(numbers) > 3 and _are_period_codes(whole, steps))
    if sample.count_words(position) > len(numbers):  # Words after all, one of which is also a category.
        return _headed_by(sample, position)
    if not sample.recurs(position) and (sample.count_words(position) or is_series or has_categories or are_dates):
        layout = _headed_by(sample, position)
        layout.notes.append(f"Row {position + 1} was taken for the header, although it holds numbers or dates.")
        return layout
    note = f"No header was found: row {position + 1} holds values like the rest."
    return Layout(None, [""] * len(row), position, notes=[f"{note} If it names the columns, set the header row."])


def _shapes_of_data(sample: _Sample, start: int) -> set[tuple[bool, ...]]:
    """Which cells are filled in the rows that are surely data. A comment beside an unticked box is no footnote."""
    last = max((position for position in sample.rows if sample.count_values(position)), default=start)
    inner = (position for position in sample.rows if start <= position < last)
    shapes = {sample.shape(at) for at in inner if not _NOTE.match(next(filter(None, sample.rows[at]), ""))}
    ticks = [column for column in sample.typed if sample.values.intersection(sample.seen[column]) == {"1"}]
    return shapes | {tuple(is_filled and at not in ticks for at, is_filled in enumerate(shape)) for shape in shapes}


def _footnotes(sample: _Sample, start: int, end: int) -> list[int]:
    tail = range(end - 1, max(start, end - _TAIL) - 1, -1)
    first_cells = {position: next(filter(None, sample.rows[position]), "") for position in tail if sample.typed}
    usual = _shapes_of_data(sample, start)
    marked = [
        position
        for position, cell in first_cells.items()
        if _NOTE.match(cell) and not sample.count_values(position) and sample.shape(position) not in usual
    ]
    notes = marked[:]
    pending: list[int] = []  # Could be notes or sparse data, until an empty row above them settles it.
    for position in (position for position in tail if position not in marked):
        if not sample.fill(position):
            if position > start:
                notes, pending = notes + pending, []
            continue
        row = sample.rows[position]
        is_prose = any(_PROSE.search(cell) for cell in row if cell not in sample.values)
        has_values = sample.count_values(position) > 0
        is_short_prose = is_prose and not has_values and sample.fill(position) < sample.width
        is_sparse = is_short_prose or not sample.is_full(position)
        if not is_sparse or sample.recurs(position) or sample.width < 2 or (has_values and not is_prose):
            break
        pending.append(position)
    pending = [
        position
        for position in pending
        if sample.shape(position) not in usual or _STARRED.match(first_cells.get(position, ""))
    ]
    has_prose = any(_PROSE.search(cell) for position in pending for cell in sample.rows[position])
    return notes + (pending if has_prose and not any(map(sample.count_values, pending)) else [])
