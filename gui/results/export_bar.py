"""The export buttons, and the questions that each asks."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from engine.exports.formats import REPORT_FORMATS, TABLE_FORMATS
from engine.methods.encoders import ENCODERS, SAFE_FOR
from engine.pages.catalogue import sections_for, usual_title
from engine.study import Choice, Study
from engine.tables.options import NewFile
from gui.look import icon
from gui.new_file import choose_new_file
from gui.report.composer import Composer, Subject
from gui.session import Session
from gui.widgets.basics import STRETCH, Label, button, row
from gui.widgets.dialogs import FormDialog, ask_for_output
from gui.widgets.picker import Picker
from gui.worker.requests import (
    CheckNewFile,
    ProofReport,
    WriteEncoded,
    WriteForecast,
    WriteHeldOut,
    WriteRelativities,
    WriteReport,
)
from gui.workspace import KeptRun


class EncodingDialog(FormDialog):
    def __init__(self, parent: QWidget, chosen: str) -> None:
        introduction = "Every row and column is kept, and each category among the inputs gains its codes."
        super().__init__(parent, "Save the encoded data", "Save…", introduction)
        forms = [(ENCODERS[name].title + {"target": ", with a fold column"}.get(name, ""), name) for name in SAFE_FOR]
        safety = Label(SAFE_FOR[chosen], "quiet")
        safety.setMinimumHeight(5 * self.fontMetrics().height())
        safety.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.encoder = Picker("Encoder", "How categories become numbers.", lambda name: safety.setText(SAFE_FOR[name]))
        self.encoder.offer(forms, chosen)
        self.is_new = Picker("Rows", "A new file gets the codes learnt from this table.")
        self.is_new.offer([("This table", False), ("A new file, with the same codes", True)], False)
        self.add(self.is_new, self.encoder)
        self.form.addRow(safety)


class ExportBar(QFrame):
    predict_asked = Signal()
    new_data_asked = Signal()

    def __init__(self, session: Session, focus: Callable[[], tuple[KeptRun, str]]) -> None:
        """`focus` gives the run and the candidate that are showing."""
        super().__init__()
        self._session, self._focus = session, focus
        held_out = "Save each row with what was predicted while it was held out."
        tip = "Predict the rows of another file with your chosen model."
        self._for_others = (
            button("Encoded data…", "Save this table, or a new one, with its categories as numbers.", self._encoded),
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
        self.show_study(Study())

    def show_study(self, study: Study) -> None:
        for one in (*self._for_others, *self._for_forecasts):
            one.setVisible((one in self._for_forecasts) == study.scheme.is_forecast)

    def _destination(
        self, what: str, suffix: str, formats: Mapping[str, str], beside: Path | None = None
    ) -> Path | None:
        return ask_for_output(self, what, suffix, formats, beside or self._session.suggested_path)

    def _report(self) -> None:
        (run, candidate), session = self._focus(), self._session
        subject = Subject(
            run.study, sections_for(run.study), usual_title, partial(ProofReport, run=run, candidate=candidate)
        )
        dialog = Composer(self, session, subject, session.workspace.presentation)
        if dialog.ask():
            settings, suffix = dialog.presentation(), dialog.suffix.value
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
        run, _ = self._focus()
        used = {encoder.name: encoder for encoder in reversed(run.study.encoders)}
        first = next((asked.name for asked in run.study.encoders if asked.name in SAFE_FOR), "loo")
        if not (dialog := EncodingDialog(self, first)).ask():
            return
        encoder = used.get(dialog.encoder.value, Choice(dialog.encoder.value))

        def save(new: NewFile | None) -> None:
            if path := self._destination("encoded", ".xlsx", TABLE_FORMATS, new.path if new else None):
                self._session.export(WriteEncoded(path, run, encoder, source=new))

        if dialog.is_new.value:
            checking = partial(CheckNewFile, run.table, run.study, purpose="encode")
            choose_new_file(self, self._session, checking, lambda new, _: save(new))
        else:
            save(None)
