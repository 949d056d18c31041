"""The replies to "Will you know them when you predict?"."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.pages.blocks import Ask
from engine.questions import question_of
from engine.study.choices import Study
from gui.method.input_sets import AfterwardsDialog
from gui.session import Session
from gui.widgets.notice import Action


def replies_to(ask: Ask, parent: QWidget, session: Session, study: Study) -> list[Action]:
    """`study` is that of the run which asks."""

    def confirm(names: Sequence[str], is_known: bool = True) -> None:
        session.present(session.workspace.presentation.confirming(study, names, is_known))

    def leave_out(names: Sequence[str]) -> None:
        confirm(names, is_known=False)
        session.edit(session.workspace.study.with_afterwards(*names), then=session.run)

    def choose() -> None:
        if (dialog := AfterwardsDialog(parent, study, list(ask.columns), ())).ask():
            confirm([name for name in ask.columns if name not in dialog.list.ticked()])
            if dialog.list.ticked():
                leave_out(dialog.list.ticked())

    if ask.is_confirmed:
        return [("Change my answer", "Be asked again.", partial(confirm, ask.columns, is_known=False))]
    them = "them" if ask.columns[1:] else "it"
    replies: list[Action] = [
        (
            "Yes",
            f"{question_of(study).timing.yes.format(them)} The project keeps this answer.",
            partial(confirm, ask.columns),
        ),
        (f"No, leave {them} out", "Mark as known only afterwards, and run again.", partial(leave_out, ask.columns)),
    ]
    if ask.columns[1:] and question_of(study).timing.naming_confirms:  # It asks of every input, and needs some.
        return [replies[0], ("Not all of them…", "Choose which came afterwards.", choose)]
    return [*replies, ("Only some…", "Choose which are known only afterwards.", choose)] if ask.columns[1:] else replies
