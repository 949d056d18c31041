"""What the worker does for the jobs that export a run, or preview its report."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine import workflow
from engine.explain.encoded import Encoded
from engine.exports import writers
from engine.exports.logo import read_logo
from engine.exports.tables.encoded import write_encoded
from engine.exports.tables.files import write_table
from engine.pages.data.codes import ColumnCodes
from engine.pages.data.encoding_words import contents_of
from engine.pages.focus import Focus
from engine.questions import question_of
from engine.study.presentation import Presentation
from engine.tables.reader import read_like
from gui.worker.replies import Proofs, Rows, ShownCodes, ShownEncoding, Written
from gui.worker.requests import Encoding, job
from gui.worker.run_jobs import RunJobs, categories_of
from gui.workspace import KeptRun

_PREVIEWED_ROWS = 1_000


class ExportJobs(RunJobs):
    _previewed: tuple[Encoding, Encoded] | None = None  # Kept, so that a click on a row is quick.

    def _for_report(self, run: KeptRun, candidate: str, presentation: Presentation, suffix: str) -> Focus:
        return self._focus(run, candidate, presentation, *workflow.sections_for(run.study, presentation, suffix))

    @job
    def write_table(
        self, destination: Path, name: str, run: KeptRun, candidate: str, presentation: Presentation
    ) -> Written:
        focus = self._focus(run, candidate, replace(presentation, row_level=True)).as_decided()
        return Written(write_table(question_of(run.study).stages.tables[name](focus), destination))

    @job
    def write_report(self, destination: Path, run: KeptRun, candidate: str, presentation: Presentation) -> Written:
        return Written(
            workflow.write_report(self._for_report(run, candidate, presentation, destination.suffix), destination)
        )

    @job
    def show_proof(self, presentation: Presentation, pixels_across: int, run: KeptRun, candidate: str) -> Proofs:
        return Proofs(
            *writers.proof_pages(workflow.report(self._for_report(run, candidate, presentation, ".pdf")), pixels_across)
        )

    @job
    def read_logo(self, path: Path) -> bytes:
        return read_logo(path)

    @job
    def show_encoding(self, encoding: Encoding) -> ShownEncoding:
        self._previewed = encoding, (encoded := self._encoded(encoding))
        table, columns = encoded.table, encoded.columns
        first = replace(table.take(np.arange(min(len(table), _PREVIEWED_ROWS))), companion=None)
        return ShownEncoding(
            Rows(self._store.folder / self._store.put_table(first)),
            len(table),
            contents_of(encoded),
            {one.input.name: position for one, position in zip(columns, encoded.first_positions)},
            max(columns, key=lambda one: one.input.size).input.name,
        )

    @job
    def show_codes(self, encoding: Encoding, column: str, row: int) -> ShownCodes:
        if not (self._previewed and self._previewed[0] == encoding):
            self._previewed = encoding, self._encoded(encoding)
        encoded = self._previewed[1]
        codes = ColumnCodes(encoded, next(one for one in encoded.columns if one.input.name == column))
        return ShownCodes(codes.levels(), [*codes.arithmetic(row)] if len(encoded.rows) else [])

    @job
    def write_encoded(self, destination: Path, encoding: Encoding) -> Written:
        self._previewed, encoded = None, self._encoded(encoding)
        notes = write_encoded(encoded, destination, self._store.table(encoding.table).source_paths)
        return Written([*notes, *(encoded.rows.notes[:5] if encoded.is_new else [])])

    def _encoded(self, asked: Encoding) -> Encoded:
        table, study = self._store.table(asked.table), asked.study
        new = read_like(asked.new, table) if asked.new else None
        names = categories_of(table, study)
        encoded = workflow.encode(table, study, names, study.encoders[0], new, is_linear=asked.is_linear)
        return encoded.with_folds() if encoded.inner_folds else encoded
