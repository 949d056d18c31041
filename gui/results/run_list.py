"""How runs are listed."""

from collections.abc import Sequence

from engine.base.wording import shortened
from engine.methods.splits.schemes import describe_scheme
from engine.pages.blocks import Cell, Listing
from gui.worker.replies import Answer


def run_name(position: int) -> str:
    return f"Run {position + 1}"


def _facts(position: int, answer: Answer) -> list[Cell]:
    study = answer.run.study
    names = shortened(answer.file, 32), answer.time, shortened(study.target, 24)
    return [run_name(position), *names, answer.score, describe_scheme(study.scheme)]


def run_choices(answers: Sequence[Answer]) -> list[tuple[str, int]]:
    """The newest first."""
    return [("  ·  ".join(map(str, filter(None, _facts(*pair)))), pair[0]) for pair in enumerate(answers)][::-1]


def runs_listing(answers: Sequence[Answer], shown: int) -> Listing:
    order, header = range(len(answers))[::-1], ["Run", "File", "Time", "Predicts", "Score", "Tested by"]
    return Listing("", header, [_facts(at, answers[at]) for at in order], keys=order, bold_row=order.index(shown))
