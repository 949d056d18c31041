"""The state of the Predict tab: the chosen model, and the file that it has scored."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from PySide6.QtCore import QObject, Signal

from engine.tables.options import NewFile
from engine.use.history import Pick, with_check
from gui.session import Session
from gui.worker.replies import ScoredFile, ShownModel
from gui.worker.requests import Scoring, jobs
from gui.workspace import Workspace


def _nothing() -> None:
    pass


class ModelWork(QObject):
    model_changed = Signal()
    file_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.model: ShownModel | None = None
        self.scored: ScoredFile | None = None
        self._scored_at: tuple[float | None, float | None] = None, None
        session.replaced.connect(self._forget)

    @property
    def threshold(self) -> float | None:
        return self.session.workspace.presentation.decision(self.model.study).threshold if self.model else None

    @property
    def worth_finding(self) -> float | None:
        return self.session.workspace.presentation.decision(self.model.study).worth_finding if self.model else None

    @property
    def scoring(self) -> Scoring:
        """What gives the scored file again."""
        assert self.scored
        check = self.scored.check
        return Scoring(
            self.session.workspace,
            self.scored.table,
            self.scored.outcomes,
            check.date if check else "",
            self.scored.lasted,
        )

    def choose(self, run: int, candidate: str, then: Callable[[], object] = _nothing) -> None:
        pick = Pick(run, candidate, date.today().isoformat())
        self._load(replace(self.session.workspace, pick=pick, model=""), then)

    def catch_up(self, then: Callable[[], object] = _nothing) -> None:
        """Loads the workspace's model, or scores the file again at a cut-off that has moved."""
        if not self.model and self.session.workspace.has_model:
            self._load(self.session.workspace, then)
        elif self.scored and self._scored_at != (self.threshold, self.worth_finding):
            self.score_with(self.scoring, then)
        else:
            then()

    def score(self, new: NewFile, then: Callable[[], object] = _nothing) -> None:
        self.score_with(Scoring(self.session.workspace, new), then)

    def score_with(self, request: Scoring, then: Callable[[], object] = _nothing) -> None:
        def done(scored: ScoredFile) -> None:
            workspace = self.session.workspace
            if scored.check:
                self.session.keep(replace(workspace, checks=with_check(workspace.checks, scored.check)))
            self._show(scored)
            then()

        self._scored_at = self.threshold, self.worth_finding
        self.session.submit(jobs.score_file(request), done, "Predicting")

    def decide(self, threshold: float) -> None:
        assert self.model
        self.session.decide(self.model.study, threshold=threshold)

    def hold_back(self, points: float | None) -> None:
        assert self.model
        self.session.decide(self.model.study, worth_finding=points)

    def act_on(self, rows: int) -> None:
        if self.scored:
            self.session.submit(jobs.find_file_cut_off(self.session.workspace, self.scored.table, rows), self.decide)

    def _load(self, workspace: Workspace, then: Callable[[], object]) -> None:
        def done(model: ShownModel) -> None:
            self.session.keep(replace(self.session.workspace, pick=workspace.pick, model=model.file))
            self.model = model
            self._show(None)
            self.model_changed.emit()
            then()

        self.session.submit(
            jobs.load_model(workspace), done, "Opening the model" if workspace.model else "Fitting on all the rows"
        )

    def _show(self, scored: ScoredFile | None) -> None:
        self.scored = scored
        self.session.held_files = [scored.table, scored.rows.path.name, *(scored.outcomes or ())[:1]] if scored else ()
        self.file_changed.emit()

    def _forget(self) -> None:
        self.model = None
        self._show(None)
        self.model_changed.emit()
