"""The export buttons, and the questions that each asks."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from engine.exports.formats import REPORT_FORMATS, TABLE_FORMATS
from engine.pages.catalogue import sections_for, usual_title
from gui.encoding.dialog import see_encoding
from gui.look import icon
from gui.report.composer import Composer, Subject
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, row
from gui.widgets.dialogs import ask_for_output
from gui.worker.replies import Answer
from gui.worker.requests import ProofReport, WriteForecast, WriteHeldOut, WriteRelativities, WriteReport
from gui.workspace import KeptRun


class ExportBar(QFrame):
    predict_asked = Signal()
    new_data_asked = Signal()

    def __init__(self, session: Session, focus: Callable[[], tuple[KeptRun, str]]) -> None:
        """`focus` gives the run and the candidate that are showing."""
        super().__init__()
        self._session, self._focus = session, focus
        self._answer: Answer | None = None
        held_out = "Save each row with what was predicted while it was held out."
        tip = "Predict the rows of another file with your chosen model."
        self._for_others = (
            button(
                "Encoded data…", "See and save this table, or a new one, with its categories as numbers.", self._encoded
            ),
            button("Held-out predictions…", held_out, self._held_out),
            button("Python script…", "Save the study as a script that a data scientist can check.", self._script),
            button("Predict a new file…", tip, self.predict_asked.emit),
        )
        tip = "Forecast again from a file that has the history up to a later date."
        self._for_forecasts = (
            button("The forecast…", "Save every series' forecast with its range, for Excel.", self._forecast),
            button("Backtests…", "Save each past period with what was forecast for it.", self._held_out),
            button("Use newer data…", tip, self.new_data_asked.emit),
        )
        report = button("Report…", "Save a report for colleagues, as a PDF, web page, deck or workbook.", self._report)
        report.setIcon(icon("report"))
        self.setObjectName("bar")
        saving = Label("Save", "quiet", wrap=False), report, *self._for_others[:-1], *self._for_forecasts[:-1]
        self.setLayout(row(*saving, STRETCH, self._for_others[-1], self._for_forecasts[-1], margin=7))

    def show_answer(self, answer: Answer) -> None:
        self._answer = answer
        for one in (*self._for_others, *self._for_forecasts):
            one.setVisible((one in self._for_forecasts) == answer.run.study.scheme.is_forecast)

    def _destination(
        self, what: str, suffix: str, formats: Mapping[str, str], beside: Path | None = None
    ) -> Path | None:
        return ask_for_output(self, what, suffix, formats, beside or self._session.suggested_path)

    def _report(self) -> None:
        """It is about the recommended candidate, whichever is showing, unless the dialog is told otherwise."""
        assert self._answer
        run, session, best = self._answer.run, self._session, self._answer.best
        candidates = [(f"{name} (recommended)" if id == best else name, id) for name, id in self._answer.candidates]
        subject = Subject(
            run.study,
            sections_for(run.study),
            usual_title,
            lambda settings, pixels, candidate: ProofReport(settings, pixels, run, candidate),
            candidates=candidates,
        )
        dialog = Composer(self, session, subject, session.workspace.presentation)
        if dialog.ask():
            settings, suffix, candidate = dialog.presentation(), dialog.suffix.value, dialog.candidate.value
            session.present(settings)
            if path := self._destination("report", suffix, {suffix: REPORT_FORMATS[suffix]}):
                session.export(WriteReport(path, run, candidate, settings))

    def _script(self) -> None:
        if path := self._destination("study", ".py", {".py": REPORT_FORMATS[".py"]}):
            self._session.export(WriteReport(path, *self._focus(), self._session.workspace.presentation))

    def _held_out(self) -> None:
        if path := self._destination("predictions", ".xlsx", TABLE_FORMATS):
            self._session.export(WriteHeldOut(path, self._focus()[0], self._session.workspace.presentation))

    def _forecast(self) -> None:
        if path := self._destination("forecast", ".xlsx", TABLE_FORMATS):
            self._session.export(WriteForecast(path, *self._focus()))

    def save_relativities(self) -> None:
        if path := self._destination("relativities", ".xlsx", TABLE_FORMATS):
            self._session.export(WriteRelativities(path, *self._focus()))

    def _encoded(self) -> None:
        assert self._answer
        run, candidate = self._focus()
        encoder, is_linear = self._answer.encoders.get(candidate, (run.study.encoders[0], False))
        see_encoding(self, self._session, run.table, replace(run.study, encoders=(encoder,)), is_linear)
