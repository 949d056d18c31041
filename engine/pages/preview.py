"""What the Method tab shows before a run: the splits, the codes, the advice and the time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.explain.encoded import LevelCode
from engine.methods.splits import LeaveOneOut
from engine.pages.blocks import Axis, Cell, Chart, Listing, Number, Series
from engine.pages.focus import count_cell
from engine.planning.advice import Advice
from engine.planning.plan import Plan
from engine.study import Scheme, Study
from engine.wording import counted, duration, figure

_DRAWN_SPLITS = 10
_DRAWN_ROWS = 120


@dataclass(frozen=True)
class Preview:
    study: Study
    classes: tuple[str, ...]
    advice: Advice
    picture: Chart
    codes: Listing
    cost: str
    cheaper: tuple[Scheme, float] | None  # With its seconds. Offered when the run would be long.
    is_worth_timing: bool = False  # Its times are rough, and a trial fit would correct them.


def preview(
    plan: Plan, advice: Advice, codes: Iterable[LevelCode], seconds: float, cheaper: tuple[Scheme, float] | None
) -> Preview:
    time = "a moment" if seconds < 1.5 else f"about {duration(seconds)}"
    cost = f"{counted(len(plan.candidates), 'candidate')} on {counted(len(plan.splits), 'split')} should take {time}."
    return Preview(plan.study, plan.dataset.task.classes, advice, _picture(plan), codes_listing(codes), cost, cheaper)


def _picture(plan: Plan) -> Chart:
    dataset, splits = plan.dataset, plan.splits
    order, label = np.arange(len(dataset)), "Rows"
    for ranks, column in ((dataset.groups, plan.study.scheme.group), (dataset.time_rank, plan.study.scheme.time)):
        if ranks is not None:
            order, label = np.argsort(ranks, kind="stable"), f"Rows, in the order of {column}"
    if len(order) > _DRAWN_ROWS:
        is_loo = isinstance(splits, LeaveOneOut)
        order = order[:_DRAWN_ROWS] if is_loo else order[np.linspace(0, len(order) - 1, _DRAWN_ROWS).astype(int)]
        label += f" ({'the first' if is_loo else 'a sample of'} {_DRAWN_ROWS})"
    grid = []
    for index in range(min(len(splits), _DRAWN_SPLITS)):
        split, roles = splits[index], np.full(len(dataset), 2)
        roles[split.train], roles[split.test] = 0, 1
        grid.append(roles[order].tolist())
    title = "Which rows train and which test"
    if len(splits) > len(grid):
        title = f"The first {len(grid)} of {len(splits):,} splits"
    numbers = Axis("Split", [str(number + 1) for number in range(len(grid))])
    return Chart(title, Axis(label, style="count"), numbers, [Series("map", grid=grid)])


def codes_listing(codes: Iterable[LevelCode]) -> Listing:
    rows: list[list[Cell]] = []
    for level in codes:
        code = "0 or 1" if level.code is None else Number(level.code, figure(level.code, 4))
        rows.append([level.input, level.label, code, count_cell(level.rows), level.encoder])
    return Listing("", ["Column", "Category", "Code", "Rows", "Encoder"], rows)
