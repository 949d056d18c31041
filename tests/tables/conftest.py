import pytest

from engine.tables.options import ReadOptions
from engine.tables.reader import read_table


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="table.csv", saved_as="utf-8", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode(saved_as))
        return read_table(tmp_path / name, ReadOptions(**options))

    return read_text
