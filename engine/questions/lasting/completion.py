"""Settling how the durations are read, the horizon, and which columns were known at the start."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, quoted
from engine.methods.lifetimes import FEWEST_WATCHED, Lifetable, has_ended_by
from engine.methods.models.catalogue import BASELINE
from engine.methods.tasks import Durations
from engine.planning.completion import complete
from engine.planning.dataset import counted_target, usable_rows
from engine.planning.defaults import default_inputs
from engine.planning.unfinished import find_unfinished
from engine.questions.lasting import AS_OF, UNIT, WITHIN, asked_of
from engine.questions.lasting.hindsight import find_hindsight
from engine.study.choices import Study
from engine.study.lasting import Lasting
from engine.tables.lives import standing, states_of, unit_of, usual_ending
from engine.tables.roles import unfit_columns
from engine.tables.table import Table
from engine.tables.values.label_matching import find_label

_FEWEST_ENDINGS, _ENOUGH_ENDINGS = 5, 30
_LEAST_IN_SIGHT, _MOST_ENDED = 0.3, 0.7  # Shares of the rows, at a horizon that is proposed.
_ROUND = {
    "second": (1, 10, 30, 60, 300, 600, 1_800, 3_600, 14_400, 86_400),
    "hour": (1, 4, 8, 24, 48, 100, 200, 500, 1_000, 2_000, 5_000, 10_000),
    "day": (1, 2, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1_095, 1_825, 3_650),
    "week": (1, 2, 4, 8, 13, 26, 52, 104, 260),
    "month": (1, 2, 3, 6, 12, 24, 36, 60, 120),
}
_ANY_ROUND = tuple(float(f"{lead}e{power}") for power in range(-4, 12) for lead in (1, 2, 3, 5))


def complete_lasting(table: Table, draft: Study) -> Study:
    if draft.scheme.time or draft.scheme.name == "time":
        message = "Durations cannot be tested in time order: earlier rows end during the later ones' time, and the "
        remedy = "Group or shuffle the folds. To try an earlier day, give that date (--as-of), and check the model."
        raise UserError(f"{message}latest have not been watched for long enough.", remedy, "scheme")
    lasting = _as_read(table, draft)
    study = replace(asked_of(draft, lasting), task=Durations.name, positive=lasting.ended, log_target=False)
    study = UNIT.set(AS_OF.set(study, lasting.as_of), lasting.unit or None)
    target = counted_target(table, study, rows := usable_rows(table, study))
    if lasting.within:
        _require_support(lasting, target.values, target.weights)
    study = WITHIN.set(study, float(lasting.within or proposed_horizon(lasting, target.values, target.weights)))
    if not study.input_sets:
        names = [name for (name,) in default_inputs(unfit_columns(table), study)]
        study = study.with_afterwards(*find_hindsight(table, names, lasting, rows, target.values))
        if not study.models and not default_inputs(unfit_columns(table), study):  # The curve needs no input.
            study = replace(study, models=(BASELINE.model,))
    return complete(table, study)


def _as_read(table: Table, draft: Study) -> Lasting:
    if not draft.lasting and (found := find_unfinished(table, draft)):
        draft = asked_of(draft, found)
    if not (asked := draft.lasting):
        message = "It is not known which rows have ended."
        raise UserError(message, "Choose the column that says so (--event), or the date that each began (--start).")
    target, event, start = (name and table.column(name).name for name in (asked.target, asked.event, asked.start))
    lasting = replace(asked, target=target or "", event=event, start=start)
    if len(set(lasting.columns)) < len(lasting.columns):
        raise UserError("The duration, its event and its start must be different columns.", setting="target")
    lasting = replace(lasting, ended=_ended(table, lasting), as_of=start and lasting.as_of)
    return standing(
        table, replace(lasting, unit="day" if start else lasting.unit or unit_of(table.column(lasting.target)))
    )


def _ended(table: Table, lasting: Lasting) -> str | None:
    if not lasting.event or (event := table.column(lasting.event)).kind == "date":
        return None
    if lasting.ended is None:
        return usual_ending(event)
    labels = states_of(event)[0]
    if (place := find_label(lasting.ended, labels)) < 0:
        raise UserError(f'"{event.name}" is never "{lasting.ended}".', f"It has {quoted(labels)}.", "positive")
    return labels[place]


def _obstacle(lasting: Lasting, table: Lifetable, lives: np.ndarray) -> str:
    span, endings = lasting.span(lasting.within), int(has_ended_by(lives, lasting.within).sum())
    if table.ended_by(lasting.within) > 1 - 1e-9:
        return f"Every row that was watched for {span} had ended by then, so none can be told from another."
    if lasting.within > table.reach:
        watched = int(np.count_nonzero(np.abs(lives) >= lasting.within))
        some = f"Only {counted(watched, 'row was', 'rows were')}" if watched else "No row was"
        return f"{some} watched for {span}, so the table cannot say what happens by then."
    if endings < _FEWEST_ENDINGS:
        return f"{counted(endings, 'row')} ended within {span}, which is too few to learn from."
    return ""


def _require_support(lasting: Lasting, lives: np.ndarray, weights: np.ndarray | None) -> None:
    if obstacle := _obstacle(lasting, table := Lifetable.of(lives, weights), lives):
        good = lasting.span(proposed_horizon(lasting, lives, weights))
        raise UserError(obstacle, f"It reaches {lasting.span(table.reach)}, and {good} would suit it.", "within")


def proposed_horizon(lasting: Lasting, lives: np.ndarray, weights: np.ndarray | None) -> float:
    """The round time nearest the usual length, by which enough rows have ended and enough are still in sight."""
    table, usual = Lifetable.of(lives, weights), max(float(np.median(np.abs(lives))), 1e-6)

    def faults(within: float, is_round: bool) -> tuple[bool, bool, bool, float]:
        in_sight = table.still_there(within) / table.present[0] / max(1 - table.ended_by(within - 1e-9), 1e-9)
        is_late = bool(in_sight < _LEAST_IN_SIGHT or table.ended_by(within) > _MOST_ENDED)
        is_early = bool(has_ended_by(lives, within).sum() < _ENOUGH_ENDINGS)
        return is_late, is_early, not is_round, abs(np.log(within / usual))

    endings = np.quantile(lives[lives >= 0], [0.25, 0.5, 0.75], method="lower").tolist() if (lives >= 0).any() else []
    times = dict.fromkeys((*_ANY_ROUND, *endings, table.reach), False)
    times |= dict.fromkeys(_ROUND.get(lasting.unit, _ANY_ROUND), True)
    possible = [
        one for one in times if 0 < one <= table.reach and not _obstacle(replace(lasting, within=one), table, lives)
    ]
    if not possible:
        message = f"Of {counted(len(lives), 'row')}, {int((lives >= 0).sum()):,} ended, which is too little to go by."
        raise UserError(message, f"It takes {_FEWEST_ENDINGS} that end while {FEWEST_WATCHED} are watched.", "target")
    return min(possible, key=lambda time: faults(time, times[time]))
