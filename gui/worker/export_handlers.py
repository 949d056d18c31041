"""What the worker does for the requests that export a run, or preview its report."""

from engine import workflow
from engine.explain.outlooks import forecast_table
from engine.explain.predictions import held_out_table
from engine.explain.run import Run
from engine.exports.logo import read_logo
from engine.exports.table_files import write_encoded, write_table
from engine.pages.focus import Focus
from engine.pages.relativities_page import relativities_table
from engine.pages.reports import report
from engine.study import Presentation
from engine.tables.reader import read_like
from gui.worker import requests
from gui.worker.handlers import Handlers, categories_of
from gui.worker.replies import Proofs, Written
from gui.workspace import KeptRun


class ExportHandlers(Handlers):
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
    def write_encoded(self, request: requests.WriteEncoded) -> Written:
        table, study = self._store.table(request.run.table), request.run.study
        names = categories_of(table, study)
        new = read_like(request.source, table) if request.source else None
        with_folds = request.encoder.name == "target" and new is None
        encoded = workflow.encode(table, study, names, request.encoder, new, with_folds)
        notes = write_encoded(encoded, request.destination, table.source_paths)
        return Written([*notes, *encoded.notes, *(new.notes[:5] if new else [])])
