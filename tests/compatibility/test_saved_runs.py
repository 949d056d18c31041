"""`saved_runs.jsonl` holds each run of each project in `tests/data` as JSON, with its intervals and verdicts."""

import json

import pytest

from engine.commands.documents import result_document
from engine.content.focus import Focus
from engine.exports.project import open_project
from tests.compatibility.recording import FOLDER, differences
from tests.support import DATA

RECORDED = dict(map(json.loads, (FOLDER / "saved_runs.jsonl").read_text(encoding="utf-8").splitlines()))


def documents_of(project):
    return json.loads(
        json.dumps([result_document(Focus(table, run, run.best, project.presentation)) for table, run in project.runs])
    )


@pytest.mark.parametrize("path", sorted(DATA.glob("*.foldwise")), ids=lambda path: path.stem)
def test_a_saved_run_shows_what_it_always_showed(path):
    assert list(differences(documents_of(open_project(path)), RECORDED[path.name])) == []
