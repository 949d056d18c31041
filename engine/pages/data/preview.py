"""What the Method tab shows before a run: the splits, the encodings, the advice and the time."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.base.wording import counted
from engine.methods.models.catalogue import MODELS
from engine.methods.splits.splitters import LeaveOneOut
from engine.pages.blocks import Axis, Chart, Series
from engine.pages.data.encoding_words import encodings_in_words
from engine.planning.advice import Advice, advise
from engine.planning.plan import Plan
from engine.study.choices import ROW_ORDER, Scheme, Study
from engine.validation.pace import is_worth_timing

DRAWN_SPLITS = 10
_DRAWN_ROWS = 120


@dataclass(frozen=True)
class Preview:
    study: Study
    advice: Advice
    picture: Chart | None
    work: str  # What a run does, as the subject of a sentence.
    classes: tuple[str, ...] = ()
    encodings: str = ""  # What the tailored encoding comes to.
    inputs: str = ""  # In words, where the user does not list them.
    choices: dict[str, list[tuple[str, Any]]] = field(default_factory=dict)  # Of the options that depend on the table.
    units: dict[str, str] = field(default_factory=dict)  # Likewise.
    cost: str = ""
    cheaper: Scheme | None = None  # Offered when the run would be long.
    is_worth_timing: bool = False  # Its times are rough, and a trial fit would correct them.


def preview_of_rows(plan: Plan) -> Preview:
    work = f"{counted(len(plan.candidates), 'candidate')} on {counted(len(plan.splits), 'split')}"
    advice, classes = advise(plan.table, plan.study), plan.dataset.task.classes
    is_guess = any(is_worth_timing(plan, plan.recipe(candidate)) for candidate in plan.candidates)
    return Preview(plan.study, advice, _picture(plan), work, classes, _tailored(plan), is_worth_timing=is_guess)


def _tailored(plan: Plan) -> str:
    uses, study = {}, plan.study
    for candidate in plan.candidates:
        encoded = [(input, encoder) for input, encoder in plan.recipe(candidate).inputs if encoder]
        asked = {input: study.encoder_for(input.sources, candidate.encoder) for input, _ in encoded}
        if chosen := {input.name: encoder for input, encoder in encoded if asked[input].name == "auto"}:
            uses[MODELS.describe(candidate.model)] = chosen
    return encodings_in_words(uses)


def _picture(plan: Plan) -> Chart:
    dataset, splits = plan.dataset, plan.splits
    order, label = np.arange(len(dataset)), "Rows"
    for ranks, column in ((dataset.groups, plan.study.scheme.group), (dataset.time_rank, plan.study.scheme.time)):
        if ranks is not None and column:
            order, label = (
                np.argsort(ranks, kind="stable"),
                "Rows" + f", in the order of {column}" * (column != ROW_ORDER),
            )
    if len(order) > _DRAWN_ROWS:
        is_loo = isinstance(splits, LeaveOneOut)
        order = order[:_DRAWN_ROWS] if is_loo else order[np.linspace(0, len(order) - 1, _DRAWN_ROWS).astype(int)]
        label += f" ({'the first' if is_loo else 'a sample of'} {_DRAWN_ROWS})"
    grid = []
    for index in range(min(len(splits), DRAWN_SPLITS)):
        split, roles = splits[index], np.full(len(dataset), 2)
        roles[split.train], roles[split.test] = 0, 1
        grid.append(roles[order].tolist())
    title = "Which rows train and which test"
    if len(splits) > len(grid):
        title = f"The first {len(grid)} of {len(splits):,} splits"
    numbers = Axis("Split", [str(number + 1) for number in range(len(grid))])
    return Chart(title, Axis(label, style="count"), numbers, [Series("map", grid=grid)])
