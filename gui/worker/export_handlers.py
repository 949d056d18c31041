"""What the worker does for the requests that export a run, or preview its report."""

from dataclasses import replace

import numpy as np

from engine import workflow
from engine.explain.encoded import Encoded
from engine.explain.outlooks import forecast_table
from engine.explain.predictions import held_out_table
from engine.explain.run import Run
from engine.exports.logo import read_logo
from engine.exports.tables.encoded import write_encoded
from engine.exports.tables.files import write_table
from engine.pages.data.codes import ColumnCodes
from engine.pages.data.encoding_words import contents_of
from engine.pages.focus import Focus
from engine.pages.relativities_page import relativities_table
from engine.pages.reports import report
from engine.study.presentation import Presentation
from engine.tables.reader import read_like
from gui.worker import requests
from gui.worker.handlers import Handlers, categories_of
from gui.worker.replies import Proofs, Rows, ShownCodes, ShownEncoding, Written
from gui.workspace import KeptRun

_PREVIEWED_ROWS = 1_000


class ExportHandlers(Handlers):
    _previewed: tuple[requests.Encoding, Encoded] | None = None  # Kept, so that a click on a row is quick.

    def _for_report(self, request: requests.WriteReport | requests.ProofReport, suffix: str) -> Focus:
        needed = workflow.pages_for_report(request.run.study, request.presentation, suffix)
        return self._focus(request.run, request.candidate, request.presentation, *needed)

    def _at_cut_off(self, kept: KeptRun, presentation: Presentation) -> Run:
        run = self._store.run(kept)
        return Focus(run, run.result.best, presentation).as_decided().run

    @Handlers.handle.register
    def write_held_out(self, request: requests.WriteHeldOut) -> Written:
        return Written(
            write_table(held_out_table(self._at_cut_off(request.run, request.presentation)), request.destination)
        )

    @Handlers.handle.register
    def write_relativities(self, request: requests.WriteRelativities) -> Written:
        focus = self._focus(request.run, request.candidate, Presentation())
        return Written(write_table(relativities_table(focus), request.destination))

    @Handlers.handle.register
    def write_forecast(self, request: requests.WriteForecast) -> Written:
        run = self._store.run(request.run)
        return Written(write_table(forecast_table(run, run.result.by_id[request.candidate]), request.destination))

    @Handlers.handle.register
    def write_report(self, request: requests.WriteReport) -> Written:
        return Written(
            workflow.write_report(self._for_report(request, request.destination.suffix), request.destination)
        )

    @Handlers.handle.register
    def proof_report(self, request: requests.ProofReport) -> Proofs:
        return Proofs(*workflow.proof_pages(report(self._for_report(request, ".pdf")), request.pixels_across))

    @Handlers.handle.register
    def read_logo(self, request: requests.ReadLogo) -> bytes:
        return read_logo(request.path)

    @Handlers.handle.register
    def show_encoding(self, request: requests.ShowEncoding) -> ShownEncoding:
        self._previewed = request.encoding, (encoded := self._encoded(request.encoding))
        table, columns = encoded.table, encoded.columns
        first = replace(table.take(np.arange(min(len(table), _PREVIEWED_ROWS))), companion=None)
        return ShownEncoding(
            Rows(self._store.folder / self._store.put_table(first)),
            len(table),
            contents_of(encoded),
            {one.input.name: position for one, position in zip(columns, encoded.first_positions)},
            max(columns, key=lambda one: one.input.size).input.name,
        )

    @Handlers.handle.register
    def show_codes(self, request: requests.ShowCodes) -> ShownCodes:
        if not (self._previewed and self._previewed[0] == request.encoding):
            self._previewed = request.encoding, self._encoded(request.encoding)
        encoded = self._previewed[1]
        codes = ColumnCodes(encoded, next(one for one in encoded.columns if one.input.name == request.column))
        return ShownCodes(codes.levels(), [*codes.arithmetic(request.row)] if len(encoded.rows) else [])

    @Handlers.handle.register
    def write_encoded(self, request: requests.WriteEncoded) -> Written:
        self._previewed, encoded = None, self._encoded(request.encoding)
        notes = write_encoded(encoded, request.destination, self._store.table(request.encoding.table).source_paths)
        return Written([*notes, *(encoded.rows.notes[:5] if encoded.is_new else [])])

    def _encoded(self, asked: requests.Encoding) -> Encoded:
        table, study = self._store.table(asked.table), asked.study
        new = read_like(asked.new, table) if asked.new else None
        names = categories_of(table, study)
        encoded = workflow.encode(table, study, names, study.encoders[0], new, is_linear=asked.is_linear)
        return encoded.with_folds() if encoded.inner_folds else encoded
