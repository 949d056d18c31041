"""A chosen model's predictions for a new file's rows, and the table that shows them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.errors import UserError
from engine.base.wording import counted, figure
from engine.explain.decisions import Ranking
from engine.explain.predictions import NotedTable, cut_off_columns, output_column
from engine.findings.warning import StudyWarning
from engine.fitting.summed import hazards_of
from engine.methods.inputs.plain import Columns
from engine.methods.scoring.sums import guesses
from engine.tables.table import Column, Table, constant_column, number_column, rows_of
from engine.use.chosen import Card, ChosenModel
from engine.use.contributions import Contributions, block_rows
from engine.use.fields import FROM_THE_START, LASTED, Lasted
from engine.use.holding_back import HoldBack, drawn_before, hold_back
from engine.use.mismatches import Mismatch, find_mismatches, outdated_readings
from engine.use.outlook import Outlook, outlook_of
from engine.use.reasons import reason_columns
from engine.validation.scores import HeldOutRows


@dataclass(frozen=True, eq=False)
class Scored:
    model: ChosenModel
    new: Table  # With the model's columns read as in training.
    columns: Columns  # Those that the inputs read, after the steps.
    predicted: np.ndarray
    limits: tuple[np.ndarray, np.ndarray] | None
    is_held: np.ndarray  # For each row, whether its prediction was held back.
    outlook: Outlook | None = None  # For durations.
    held_back: HoldBack | None = None

    @cached_property
    def mismatches(self) -> list[Mismatch]:
        inputs = list(self.model.predictor.preparation.inputs)
        return find_mismatches(self.new, self.columns, inputs, self.model.card, self.is_held)

    @property
    def warnings(self) -> tuple[StudyWarning, ...]:
        found = (mismatch.warning for mismatch in self.mismatches if mismatch.rows)
        return *outdated_readings(self.model.card.expected), *self._same_file(), *self._without_exposure(), *found

    def _same_file(self) -> list[StudyWarning]:
        message = "This is the file that the model learnt from, so its predictions here are better than for new rows."
        is_same = bool(self.new.source.checksum) and self.new.source.checksum == self.model.card.known.checksum
        is_same &= not (self.model.card.study.history and self.is_still_to_come)
        return [StudyWarning("training-file", message, "Use later rows, or the held-out predictions.")] * is_same

    @property
    def is_still_to_come(self) -> bool:
        return bool(self.model.card.expected_outcomes.absent_from(self.new))

    @property
    def total(self) -> float:
        return float(np.nansum(self.of_interest))

    def _without_exposure(self) -> list[StudyWarning]:
        if not (name := self.model.card.study.exposure) or not (rows := int(np.isnan(self.predicted).sum())):
            return []
        message = f'{counted(rows, "row has", "rows have")} no prediction, since "{name}" is blank or below zero.'
        return [StudyWarning("no-exposure", message, "Fill it in.", {"columns": [name], "rows": rows})]

    @property
    def of_interest(self) -> np.ndarray:
        return self.outlook.chances if self.outlook else self.model.card.task.of_interest(self.predicted)

    @cached_property
    def order(self) -> np.ndarray:
        """The rows from the highest prediction, or the likeliest, to the lowest."""
        return np.argsort(-self.of_interest, kind="stable")

    def cut_off_for(self, most_rows: int) -> float:
        ones = np.ones(len(self.new))
        return Ranking(HeldOutRows(0 * ones, self.of_interest, ones, ones)).at_most(most_rows)

    def holding_back(self, threshold: float | None, points: float | None) -> "Scored":
        """With some flagged rows left untouched, if there is a change of so many points to look for."""
        if not points:
            return self
        if not (task := self.model.card.task).has_class_of_interest:
            raise UserError("Only a model of classes flags rows, so there are none to leave untouched.")
        is_flagged = guesses(self.predicted, task.positive, threshold) == task.positive
        seed = f"{self.new.source.checksum} {self.model.card.study.seed}"
        return replace(self, held_back=drawn_before(self.new) or hold_back(self.of_interest, is_flagged, points, seed))

    def contributions(self) -> Contributions:
        found, name = self.model.explainer.explain(self.columns, len(self.new)), self.model.card.study.exposure
        if not name:
            return self.outlook.explained(found) if self.outlook else found
        # The base is the rate for one unit, and the exposure adds the row's other units at that rate.
        exposure, amounts = _exposure(self.columns[name]), dict(zip(found.inputs, found.amounts))
        amounts = {sources: line * exposure for sources, line in amounts.items()}
        amounts[name,] = amounts.get((name,), 0) + found.base * (exposure - 1)
        return Contributions(found.base, list(amounts), np.array(list(amounts.values())))

    def take(self, rows: np.ndarray) -> "Scored":
        columns = {name: column.holding(column.values[rows]) for name, column in self.columns.items()}
        limits = self.limits and (self.limits[0][rows], self.limits[1][rows])
        outlook = self.outlook and self.outlook.take(rows)
        held_back = self.held_back and replace(self.held_back, actions=self.held_back.actions[rows])
        predicted, is_held = self.predicted[rows], self.is_held[rows]
        return Scored(self.model, self.new.take(rows), columns, predicted, limits, is_held, outlook, held_back)


def _exposure(column: Column) -> np.ndarray:
    return np.where(column.values >= 0, column.values, np.nan)


def score(model: ChosenModel, new: Table, lasted: Lasted = FROM_THE_START) -> Scored:
    new, predictor, ranges = model.card.expected.conform(new), model.predictor, model.card.ranges
    prepared, name = model.card.expected.prepare(new), model.card.study.exposure
    columns, predicted, limits, is_held = {name: prepared.column(name) for name in model.card.columns}, [], [], []
    for block, rows in rows_of(columns, len(new), block_rows(predictor)):
        rates, held = predictor.predict_and_mark(block, rows)
        exposure = _exposure(block[name]) if name else None
        predicted.append(rates if exposure is None else rates * exposure)
        limits += [ranges.limits(block, predicted[-1], exposure)] if ranges else []
        is_held.append(held)
    spans = tuple(np.hstack(limits)) if limits else None
    scored = Scored(model, new, columns, np.concatenate(predicted), spans, np.concatenate(is_held))
    if lasting := model.card.study.lasting:
        outlook = outlook_of(lasting, hazards_of(predictor), new, scored.predicted, lasted)
        return replace(scored, outlook=outlook, columns={**columns, LASTED: outlook.lasted})
    if lasted != FROM_THE_START:
        raise UserError("The time so far, and how far to look, are only for a model of durations.")
    return scored


def usual_lasted(card: Card, new: Table) -> Lasted:
    """From the column that gave the time so far in training, if this file has it."""
    name = (lasting := card.study.lasting) and (lasting.start or lasting.target)
    return (
        Lasted(new.column(name).name) if name and new.has(name) and new.column(name).present.any() else FROM_THE_START
    )


def output_columns(scored: Scored, threshold: float | None) -> list[Column]:
    card = scored.model.card
    if outlook := scored.outlook:
        return [
            output_column("probability_within", outlook.chances, False, None),
            output_column("predicted", outlook.medians, outlook.lasting.unit == "second", card.decimals),
            *[outlook.lasted] * bool(outlook.column),
        ]
    outputs = card.task.at(threshold).outputs(scored.predicted)
    if scored.limits:
        outputs["predicted_low"], outputs["predicted_high"] = scored.limits
    decimals = card.decimals if card.task.has_units else None
    actions = scored.held_back.columns if scored.held_back else []
    return [*actions, *(output_column(name, values, card.is_duration, decimals) for name, values in outputs.items())]


def rank_column(scored: Scored) -> Column:
    ranks = np.empty(len(scored.new))
    ranks[scored.order] = np.arange(1, len(ranks) + 1)
    return number_column("rank", np.where(np.isnan(scored.of_interest), np.nan, ranks))


def _total_words(scored: Scored) -> list[str]:
    card = scored.model.card
    if not (history := card.study.history) or not scored.is_still_to_come:
        return []
    outcome, total = history.outcome(card.study.target), figure(scored.total)
    if card.task.has_units:
        what = f'a total "{outcome.column}" of' if outcome and outcome.column else "a total of"
        what = f"{total} transactions" if outcome and not outcome.column else f"{what} {total}"
    elif outcome and card.task.positive_label == "1":
        what = f"{total} to come back"
    else:
        what = f'{total} to be "{card.task.positive_label}"'
    words = f"Of these {len(scored.new):,} customers, expect {what} in the next {history.period}. "
    words += "New customers come on top of that."
    if misses := [f"{miss:+.0%}" for miss in sorted(card.total_misses)]:
        span = misses[0] if len(misses) == 1 else f"{misses[0]} to {misses[-1]}"
        words += (
            f" In {counted(len(misses), 'past test')} the total was off by {span}, and the next may be further off."
        )
    return [words]


def scoring_notes(scored: Scored, threshold: float | None, has_reasons: bool) -> list[str]:
    card, notes = scored.model.card, _total_words(scored)
    if scored.outlook:
        notes += scored.outlook.notes()
        if not scored.outlook.column and (name := usual_lasted(card, scored.new).column):
            notes.append(f'Every row is taken as just beginning. To count from "{name}", choose it (--elapsed).')
    if card.study.exposure:
        notes.append(f'"predicted" is the total for each row\'s "{card.study.exposure}".')
    if card.ranges:
        notes.append(
            f'About {card.ranges.level:.0%} of actual values should lie between "predicted_low" and "predicted_high".'
        )
    if has_reasons and not scored.model.is_plain:
        notes.append(f"For {card.candidate.name}, the reasons are estimates.")
    held_back = [scored.held_back.note] if scored.held_back else []
    return [*notes, *card.task.at(threshold).note_on_outputs(), *held_back]


def scored_table(
    scored: Scored, threshold: float | None, reasons: int = 0, with_contributions: bool = False
) -> NotedTable:
    card, rows = scored.model.card, len(scored.new)
    added = [*output_columns(scored, threshold), *(mismatch.column(rows) for mismatch in scored.mismatches)]
    added.append(rank_column(scored))
    if is_explained := bool(reasons or with_contributions):
        found = scored.contributions()
        added += reason_columns(card, scored.columns, found, reasons)
        if with_contributions:
            amounts = ("base", np.full(rows, found.base)), *zip(map(":".join, found.inputs), found.amounts)
            decimals = card.decimals if card.task.has_units else None
            added += [output_column(f"contribution_{name}", values, False, decimals) for name, values in amounts]
    added += [constant_column("model_name", card.candidate.name, rows), constant_column("model_date", card.date, rows)]
    table = scored.new.with_columns([*added, *cut_off_columns(card.task.at(threshold), rows)])
    if card.study.history:  # Its rows and its inputs are Foldwise's own, so the answer comes first.
        own = len(scored.new.columns)
        columns = *table.columns[:2], *table.columns[own:], *table.columns[2:own]
        table = replace(table, columns=columns).take(scored.order)
    fitted = f"{card.candidate.name} was fitted on {counted(card.rows, 'row')}, and predicted {rows:,}."
    return NotedTable(table, [fitted, *scoring_notes(scored, threshold, is_explained)], scored.warnings)
