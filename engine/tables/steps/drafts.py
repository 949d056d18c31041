"""From what the user has chosen so far for a step to the whole step."""

from dataclasses import replace

from engine.study.steps import Step
from engine.tables.steps.derived import by_formula
from engine.tables.steps.history.choosing import history_of
from engine.tables.steps.join_keys import suggest_keys
from engine.tables.steps.join_rows import lookup_of
from engine.tables.steps.joins import settled_join
from engine.tables.steps.summaries import summary_of
from engine.tables.steps.unpivots import unpivot_of
from engine.tables.table import Table


def settled_step(table: Table, draft: Step) -> Step:
    """A join with no keys gets the suggested ones, and a summary with no measures the usual ones."""
    if derivation := draft.derivation:
        return Step(derivation=replace(by_formula(table, derivation.name, derivation.text), kind=derivation.kind))
    if join := draft.join:
        return Step(
            join=settled_join(table, replace(join, keys=join.keys or suggest_keys(table, lookup_of(table, join))))
        )
    if summary := draft.summary:
        periods, measures = dict(summary.periods), [(one.statistic, one.column) for one in summary.measures]
        return Step(summary=summary_of(table, [(name, periods.get(name)) for name in summary.by], measures or None))
    if history := draft.history:
        return Step(history=history_of(table, history.customer, history.date, history.ahead))
    if unpivot := draft.unpivot:
        return Step(unpivot=unpivot_of(table, unpivot.columns, unpivot.names_to, unpivot.values_to))
    return draft
