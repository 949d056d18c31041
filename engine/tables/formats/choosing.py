"""Which reader a file goes to."""

import re
from pathlib import Path

from engine.base.errors import UserError
from engine.tables.formats.delimited import read_delimited
from engine.tables.formats.parquet import read_parquet
from engine.tables.formats.statistical import read_statistical
from engine.tables.formats.web_table import read_web_page
from engine.tables.formats.workbook import read_workbook
from engine.tables.formats.xml_spreadsheet import NAMESPACE, read_xml_spreadsheet
from engine.tables.grid import Grid
from engine.tables.options import TYPED_SUFFIXES, WORKBOOK_SUFFIXES, ReadOptions

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_STARTS = {
    _WORKBOOK_STARTS: "a workbook or a zip archive",
    (b"PAR1",): "a Parquet file",
    (b"%PDF",): "a PDF",
    (b"\x1f\x8b",): "a compressed file",
    (b"\x89PNG", b"\xff\xd8\xff"): "a picture",
    (b"\x09\x00\x04", b"\x09\x02\x06", b"\x09\x04\x06", b"\x09\x08"): "a workbook from before 1993",
    (b"MIME-Version",): "a web archive",
}
_MARKUP = re.compile(
    rb"\W{0,200}?<(\?xml|!doctype|!--|html|head|body|meta|style|link|table|div|h\d|p|(\w+:)?Workbook)\b", re.I
)


def read_grid(path: Path, data: bytes, options: ReadOptions) -> Grid:
    name, suffix = path.name, path.suffix.lower()
    if not data or data.isspace():
        raise UserError(f'"{name}" is empty.', "Export it again.")
    if suffix == ".parquet":
        return read_parquet(name, data)
    if suffix in TYPED_SUFFIXES:
        return read_statistical(path, data, options)
    if suffix in WORKBOOK_SUFFIXES and data.startswith(_WORKBOOK_STARTS):
        return read_workbook(name, data, options)
    start = data[:4000].replace(b"\0", b"")  # So that tags show in UTF-16 too.
    content = next((content for starts, content in _OTHER_STARTS.items() if data.startswith(starts)), None)
    if _MARKUP.match(start):
        if NAMESPACE.encode() in start and re.search(rb"<(\w+:)?Workbook", start):
            return read_xml_spreadsheet(name, data, options)
        if suffix in (".xls", ".html", ".htm"):
            return read_web_page(name, data, options)
        content = "a web page or XML"
    # Excel opens text under the name .xls, but under no later one.
    if content or (suffix in WORKBOOK_SUFFIXES and suffix != ".xls"):
        raise UserError(
            f'"{name}" is misnamed or damaged: it holds {content or "text or other data"}, not what its ending says.',
            "Give it the right ending, or open it in Excel and save it as .xlsx or .csv.",
        )
    return read_delimited(name, data, options)
