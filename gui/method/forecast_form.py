"""The settings of a forecast."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from PySide6.QtWidgets import QFormLayout, QWidget

from engine.methods.splits.schemes import SCHEMES, SEASON
from engine.study.choices import FORECAST, ForecastPeriod, Scheme
from gui.session import Session
from gui.widgets.basics import Label, check_box, column, row
from gui.widgets.dialogs import ask_for_table
from gui.widgets.fold import Fold
from gui.widgets.number_box import NumberBox
from gui.widgets.picker import Picker

_PERIODS = [
    (f"{words} each {period}", (period, combine))
    for combine, words in (("sum", "Add up"), ("mean", "Average"))
    for period in get_args(ForecastPeriod)
]
_GAPS = [("Not known", "unknown"), ("Zeros", "zero")]


class ForecastForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, method = session, SCHEMES[FORECAST]

        def editing(key: str) -> Any:
            return lambda value: self._edit(**{key: value})

        self.time = Picker("Date", "The column of dates or periods.", editing("time"))
        self.horizon = NumberBox(method.parameter("horizon"), editing("horizon"))
        self.series = Picker(
            "Series", "The column that names each store or product, to forecast each.", editing("series")
        )
        tip = "The length of a period. Transactions are added up into periods."
        self.period = Picker("Period", tip, lambda pair: self._edit(period=pair[0], combine=pair[1]))
        self.gaps = Picker("Gaps", "What a period with no row means.", editing("gaps"))
        self.country = Picker("Holidays", "Whose public holidays to allow for.", editing("country"))
        self._season, self._backtests = (
            NumberBox(SEASON, editing("season")),
            NumberBox(method.parameter("folds"), editing("folds")),
        )
        tip = "A file with the dates to come and what is known of them in advance, such as prices."
        self.future = Picker("Future inputs", tip, self._choose_future)
        tip = "Tick if the table was made before its last period was over."
        self._drop_last = check_box("The last period is unfinished", tip, lambda on: self._edit(drop_last=on or None))
        self._unit, self._form = Label(wrap=False), QFormLayout()
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Date", self.time)
        self._form.addRow("How far ahead", row(self.horizon, self._unit))
        self._form.addRow("Series", self.series)
        self._more = QFormLayout()
        for control in (self.period, self.gaps, self._season, self.country, self.future, self._backtests):
            self._more.addRow(control.accessibleName(), control)
        self._more.addRow(self._drop_last)
        self.fold = Fold("Periods, holidays and future inputs", "More of the forecast's settings.", self._more)
        self.setLayout(column(self._form, self.fold))

    def show_scheme(self, scheme: Scheme) -> None:
        session, target = self._session, self._session.workspace.study.target
        found = session.preview.forecast if session.preview and not session.problem else None
        others = [profile for profile in session.profiles if profile.name != target]
        self.time.offer((one.name for one in others if one.kind in ("date", "number")), scheme.time)
        keys = dict.fromkeys(
            [scheme.series or (), *((one.name,) for one in others if one.kind != "date" and one.name != scheme.time)]
        )
        self.series.offer([("Just one", ()), *((" and ".join(key), key) for key in keys if key)], scheme.series or ())
        own = f"One row for each {found.unit}" if found and not scheme.combine else "As the dates have it"
        repeats = [(f"{'Add up' if scheme.combine == 'sum' else 'Average'} repeated dates", (None, scheme.combine))]
        choices = [(own, (None, None)), *repeats * bool(scheme.combine and not scheme.period), *_PERIODS]
        self.period.offer(choices, (scheme.period, scheme.combine))
        self.gaps.offer(_GAPS, scheme.gaps_mean if found else scheme.gaps)
        self.country.offer(found.countries if found else (), scheme.country)
        self.country.setEnabled(bool(found and found.countries))
        file = session.data.rows.table.companion if session.data and scheme.companion else None
        files = [(file.source.name, "kept")] if file else []
        self.future.offer([("None", None), *files, ("Choose a file…", "new")], "kept" if file else None)
        self._unit.setText(f"{found.unit}s" if found else "periods")
        self._more.setRowVisible(self._season, scheme.season is not None)
        for box, value in (
            (self.horizon, scheme.horizon),
            (self._season, scheme.season),
            (self._backtests, scheme.folds),
        ):
            if value is not None:
                box.show_value(value)
        self._drop_last.setChecked(bool(scheme.drop_last))

    def _edit(self, **changes: Any) -> None:
        """Of the draft, so that what was left open is chosen afresh."""
        self._session.use_scheme(replace(self._session.workspace.study.scheme, **changes))

    def _choose_future(self, choice: str | None) -> None:
        session, draft = self._session, self._session.workspace.study
        using = partial(replace, draft, input_sets=())
        folder = Path(session.data.rows.table.source.path).parent if session.data else Path.home()
        if choice is None:
            session.edit(using(scheme=replace(draft.scheme, companion=None)))
        elif choice == "new" and (path := ask_for_table(self, "Choose the file of future inputs", folder)):
            session.attach(path, using(scheme=replace(draft.scheme, companion="future")))
        self.show_scheme(session.study.scheme)
