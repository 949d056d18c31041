"""From headings to the names of columns."""

import unicodedata

from engine.base.wording import name_key, quoted, unused_name
from engine.tables.grid import column_letters


def name_columns(headings: dict[int, str]) -> tuple[list[str], list[str]]:
    """A distinct, tidy name for each heading by position, and notes on those that were made up."""
    tidy = [" ".join(unicodedata.normalize("NFC", heading).split()) for heading in headings.values()]
    taken = {name_key(name) for name in tidy}
    names: list[str] = []
    met: set[str] = set()
    made_up = []
    for position, name in zip(headings, tidy):
        if not name or name_key(name) in met:
            name = unused_name(name or f"Column {column_letters(position)}", taken)
            made_up.append(name)
        met.add(name_key(name))
        names.append(name)
    return names, [f"Columns with a blank or repeated name were named {quoted(made_up)}."] if made_up else []
