"""The state of one window. Views read it and call its methods; it asks the worker and announces what changed."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from engine.errors import UserError
from engine.exports.formats import PROJECT_SUFFIX
from engine.study import Choice, Presentation, Scheme, Study
from engine.tables.options import Kind, ReadOptions
from engine.wording import name_key
from gui.scratch import Scratch, discard
from gui.worker.client import Request, Worker
from gui.worker.messages import Answer, Data, Opened
from gui.workspace import Role, Run, Workspace, fitted_to, with_role
from resources import FOLDER

if TYPE_CHECKING:
    from engine.content.preview import Preview

_READING_SETTINGS = ("sheet", "encoding", "separator", "header_row", "decimal", "date_order")
_CHANGING_THE_TABLE = ("open_table", "open_project", "recover", "prepare", "change_kind", "attach", "swap_data")
_MOST_UNDOS = 20


class Session(QObject):
    data_changed = Signal()
    study_changed = Signal()
    runs_changed = Signal()
    opened = Signal(object)  # The path of a file or project that was opened or saved.
    failed = Signal(object)
    noted = Signal(str, object)  # What to tell the user, and the file that was written, if any.

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.scratch = Scratch()
        self.worker = Worker(self.scratch.folder, self)
        self.worker.idle.connect(self._prune)
        self.workspace = self._saved = Workspace()
        self.data: Data | None = None
        self.answers: list[Answer] = []
        self.preview: Preview | None = None  # The last that succeeded for this target.
        self.problem: UserError | None = None
        self.unread: tuple[Path, ReadOptions, UserError] | None = None  # A file that waits for a reading setting.
        self._undo: deque[tuple[str, Study]] = deque(maxlen=_MOST_UNDOS)

    def close(self) -> None:
        self.worker.stop()
        self.scratch.close()

    def ask(
        self, job: str, arguments: tuple[Any, ...], on_done: Callable[[Any], None], label: str = "", **details: Any
    ) -> None:
        self.worker.submit(
            Request(job, arguments, on_done, details.pop("on_error", self.failed.emit), label, **details)
        )

    # What views read

    @property
    def study(self) -> Study:
        """The user's choices with the defaults filled in, as far as they are known."""
        draft = self.workspace.study
        known = self.preview.study if self.preview else Study(encoders=(Choice("auto"),))
        scheme = draft.scheme
        if scheme.name in (None, known.scheme.name):
            scheme = replace(known.scheme, **{key: value for key, value in vars(scheme).items() if value is not None})
        defaults = {
            key: getattr(draft, key) or getattr(known, key)
            for key in ("task", "positive", "models", "encoders", "metric")
        }
        shown = replace(draft, scheme=scheme, **defaults)
        unused = {*map(name_key, (shown.target, scheme.group or "", scheme.fold_column or "")), *shown.barred_inputs}
        profiles = self.data.profiles if self.data else []
        usable = (one.name for one in profiles if not one.left_out_because or one.name == scheme.time)
        return replace(
            shown,
            feature_sets=draft.feature_sets or (tuple((name,) for name in usable if name_key(name) not in unused),),
        )

    @property
    def suggested_path(self) -> Path:
        """The project or the source, for naming and placing what is saved; never inside Foldwise's own folders."""
        source = self.data.rows.table.source if self.data else None
        path = Path(self.workspace.project or (source.path or source.name if source else "study"))
        is_ours = path.is_relative_to(self.scratch.folder.parent) or path.is_relative_to(FOLDER.resolve())
        return Path.home() / path.name if is_ours or not path.is_absolute() or not path.parent.is_dir() else path

    @property
    def is_running(self) -> bool:
        return self.worker.is_doing("run")

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def has_unsaved_work(self) -> bool:
        # Picking the target of a file just opened is not work that anyone would miss.
        workspace, saved = self.workspace, self._saved
        return workspace != saved and bool(
            saved.project or replace(workspace, study=replace(workspace.study, target=saved.study.target)) != saved
        )

    def is_out_of_date(self, run: Run) -> bool:
        return run.table != self.workspace.table or (self.workspace.study != run.draft and self.study != run.study)

    # Opening

    def is_free(self) -> bool:
        """Whether the table may be changed now. If not, the user is told why."""
        if self.is_running:
            self.failed.emit(
                UserError("A run is under way.", "Wait for it to finish, or press Cancel, and then try again.")
            )
        elif self.worker.is_doing(*_CHANGING_THE_TABLE):
            self.failed.emit(UserError("The table is still being read.", "Wait a moment, or press Cancel."))
        else:
            return True
        return False

    def open(self, path: Path, options: ReadOptions | None = None, target: str = "") -> None:
        def done(opened: Opened) -> None:
            self._start_afresh(opened, saved=True)
            self.opened.emit(path)

        def failed(error: UserError) -> None:
            self._set_unread((path, options or ReadOptions(), error) if error.setting in _READING_SETTINGS else None)
            if not self.unread:
                self.failed.emit(error)

        if not self.is_free():
            return
        if path.suffix.lower() == PROJECT_SUFFIX:
            self.ask("open_project", (path,), done, f"Opening {path.name}")
        else:
            self.ask(
                "open_table",
                (path, options or ReadOptions(), Workspace(study=Study(target))),
                done,
                f"Reading {path.name}",
                on_error=failed,
            )

    def recover(self, folder: Path, workspace: Workspace) -> None:
        def done(opened: Opened) -> None:
            self._start_afresh(opened, saved=False)
            discard(folder)

        self.ask("recover", (folder, workspace), done, "Recovering your work")

    def _start_afresh(self, opened: Opened, saved: bool) -> None:
        self._saved = opened.workspace if saved else Workspace()
        self.answers, self.preview, self.unread = opened.answers, None, None
        self._undo.clear()
        self._set(opened.workspace, opened.data)
        self.runs_changed.emit()

    def _set_unread(self, unread: tuple[Path, ReadOptions, UserError] | None) -> None:
        self.unread = unread
        self.data_changed.emit()

    def forget_unread(self) -> None:
        self._set_unread(None)

    def read_again(self, **changes: Any) -> None:
        if self.unread:
            self.open(self.unread[0], replace(self.unread[1], **changes))
        elif self.data:
            source = self.data.rows.table.source
            self._change_table(
                "open_table",
                (Path(source.path), replace(source.asked, **changes), self.workspace),
                f"Reading {source.name}",
            )

    # Editing

    def _change_table(
        self,
        job: str,
        arguments: tuple[Any, ...],
        label: str,
        is_undo: bool = False,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        before = self.workspace

        def done(opened: Opened) -> None:
            if is_undo:
                self._undo.pop()
            else:
                self._undo.append((before.table, before.study))
            self._set(replace(self.workspace, table=opened.workspace.table, study=opened.workspace.study), opened.data)
            if opened.notes:
                self.noted.emit(" ".join(opened.notes), None)
            then()

        def failed(error: UserError) -> None:
            self.failed.emit(error)
            self.data_changed.emit()  # Puts the controls back.

        if self.is_free():
            self.ask(job, arguments, done, label, on_error=failed)
        else:
            self.data_changed.emit()

    def change_kind(self, column: str, kind: Kind) -> None:
        self._change_table("change_kind", (self.workspace, column, kind), f"Reading {column} again")

    def attach(self, path: Path, study: Study) -> None:
        self._change_table("attach", (replace(self.workspace, study=study), path), f"Reading {path.name}")

    def swap_data(self, path: Path) -> None:
        self._change_table("swap_data", (self.workspace, path), f"Reading {path.name}")

    def edit(self, study: Study, then: Callable[[], object] = lambda: None) -> None:
        """`then` follows once the edit has taken effect, which for a change of steps is later."""
        if not self.data or study == self.workspace.study:
            then()
        elif study.steps != self.workspace.study.steps:
            prepared = replace(self.workspace, study=fitted_to(study, self.data.read_columns))
            self._change_table("prepare", (prepared,), "Preparing the table", then=then)
        elif self.worker.is_doing(*_CHANGING_THE_TABLE):  # Its reply would overwrite this edit.
            self.is_free()
            self.study_changed.emit()
        else:
            self._undo.append((self.workspace.table, self.workspace.study))
            self._set(replace(self.workspace, study=study))
            then()

    def change(self, **changes: Any) -> None:
        self.edit(replace(self.workspace.study, **changes))

    def use_scheme(self, scheme: Scheme) -> None:
        self.edit(self.workspace.study.with_scheme(scheme))

    def assign(self, column: str, role: Role) -> None:
        self.edit(with_role(self.workspace.study, self.study, column, role))

    def undo(self) -> None:
        if not self._undo:
            return
        table, study = self._undo[-1]
        earlier = replace(self.workspace, table=table, study=study)
        if (table, study.steps) == (self.workspace.table, self.workspace.study.steps):
            self._undo.pop()
            self._set(earlier)
        else:
            self._change_table("prepare", (earlier,), "Undoing", is_undo=True)

    def present(self, presentation: Presentation) -> None:
        self._keep(replace(self.workspace, presentation=presentation))

    def _keep(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.scratch.remember(workspace if self.has_unsaved_work else None)
        self.study_changed.emit()

    def _set(self, workspace: Workspace, data: Data | None = None) -> None:
        draft, before = workspace.study, self.workspace.study
        if (draft.target, draft.task) != (before.target, before.task):
            self.preview = None
        self.problem, self.workspace = None, workspace
        if data:
            self.data = data
            self.data_changed.emit()
        self._keep(workspace)

        def settle(preview: "Preview | None", problem: UserError | None) -> None:
            if (self.workspace.table, self.workspace.study) == (workspace.table, draft):
                self.preview, self.problem = preview or self.preview, problem
                self.study_changed.emit()

        if draft.target:
            self.ask(
                "preview",
                (workspace.table, draft),
                lambda found: settle(found, None),
                replaceable=True,
                on_error=lambda error: settle(None, error),
            )

    def _prune(self) -> None:
        shown = [self.data.rows.path] if self.data else []
        self.scratch.prune([*self.workspace.files, *(table for table, _ in self._undo), *shown])

    # Running and saving

    def run(self) -> None:
        def done(answer: Answer) -> None:
            self.answers.append(answer)
            self._keep(replace(self.workspace, runs=(*self.workspace.runs, answer.run)))
            self.runs_changed.emit()

        if self.data and not self.is_running and self.is_free():
            self.ask("run", (self.workspace.table, self.workspace.study), done, "Validating")

    def export(self, job: str, path: Path, *arguments: Any) -> None:
        def done(notes: list[str]) -> None:
            self.noted.emit(" ".join([f"Saved {path.name}.", *notes]), path)

        self.ask(job, (path, *arguments), done, f"Writing {path.name}", writes=path)

    def save(self, path: Path, then: Callable[[], object] | None = None) -> None:
        saving = replace(self.workspace, project=str(path.resolve()))

        def done(_: None) -> None:
            self._saved = saving
            self._keep(replace(self.workspace, project=saving.project))
            self.opened.emit(path)
            self.noted.emit(f"Saved {path.name}.", None)
            if then:
                then()

        self.ask("save_project", (path, saving), done, f"Saving {path.name}", writes=path)
