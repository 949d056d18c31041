"""What Foldwise recommends for a table."""

from dataclasses import dataclass, replace

import numpy as np

from engine.methods.splits.schemes import RANDOM_SCHEMES, SCHEMES
from engine.methods.tasks import Target
from engine.planning.dataset import counted_target, outcome_of, read_target, usable_rows
from engine.planning.defaults import shuffled_scheme
from engine.planning.families import Family, advise_family
from engine.planning.subjects import find_subjects
from engine.planning.timeline import find_timeline, time_columns
from engine.planning.unfinished import find_unfinished
from engine.study.choices import Scheme, Study
from engine.study.lasting import Lasting
from engine.tables.steps.copies import find_copies
from engine.tables.table import Table

_SMALL, _LARGE, _HUGE = 200, 1_000, 300_000  # Rows.
_FEW_COPIES, _MOST_COPIED = 10, 0.02


@dataclass(frozen=True)
class Advice:
    scheme: Scheme
    scheme_reason: str
    shuffled: Scheme  # For predicting more rows like these.
    subjects: str | None  # The column to group by, for predicting new ones.
    time: str | None  # The column to order by, for predicting what comes later.
    family: Family | None
    unfinished: Lasting | None = None  # If the target looks like a time that some rows have not finished, or its event.

    def objection_to(self, used: Scheme) -> str:
        """Why the recommended scheme is better than this one, if it is."""
        name, advised = used.name, self.scheme.name
        if name == advised or advised == "time":
            return "" if name == advised else self.scheme_reason
        if name in ("group", "time"):  # The user has asked another question.
            return ""
        if name not in ("loo", "stratified"):  # Those two test every row equally often too.
            return self.scheme_reason
        is_leaky = self.scheme.keeps_copies and not used.keeps_copies
        return f"{SCHEMES[advised].label} is recommended, with the copies of each row in one fold." * bool(is_leaky)


def advise(table: Table, study: Study) -> Advice:
    """`table` is prepared, and `study` complete."""
    rows = np.flatnonzero(outcome_of(table, study).present)
    target = read_target(table, study, rows)
    scheme, reason = advise_scheme(table, rows, target, study.target)
    return Advice(
        scheme=scheme,
        scheme_reason=reason,
        shuffled=_advise_shuffling(table, rows, target)[0] if scheme.time else scheme,
        subjects=find_subjects(table, rows, target, study.target),
        time=scheme.time or next((column.name for column in time_columns(table, study.target)), None),
        family=advise_family(counted_target(table, study, usable_rows(table, study)), study),
        unfinished=find_unfinished(table, study),
    )


def advice_for_others(table: Table, target: str, task: str | None) -> Advice:
    """For a question with a test of its own. The Method tab words its other questions by it."""
    return replace(advise(table, Study(target, task)), family=None)


def advise_scheme(table: Table, rows: np.ndarray, target: Target, target_name: str) -> tuple[Scheme, str]:
    """Never groups: only the user knows whether the subjects to come are new ones."""
    if not target.task.lasting and (timeline := find_timeline(table, rows, target, target_name)):
        return Scheme("time", time=timeline.column), f"Time order is recommended: {timeline.reason}."
    return _advise_shuffling(table, rows, target)


def _advise_shuffling(table: Table, rows: np.ndarray, target: Target) -> tuple[Scheme, str]:
    scheme, reason = _advise_folds(len(rows), target)
    copies = find_copies(table, rows)
    # A row that very many others repeat is a common kind of row, which new rows will repeat too.
    if copies is None or np.bincount(copies).max() > max(_FEW_COPIES, _MOST_COPIED * len(rows)):
        return scheme, reason
    return replace(scheme, keeps_copies=True), f"{reason} Rows that are copies of each other stay in one fold."


def _advise_folds(rows: int, target: Target) -> tuple[Scheme, str]:
    name = target.task.shuffling
    kinds = "ended and unfinished rows" if target.task.lasting else "classes"
    mix = f", with the same mix of {kinds} in each fold" if name == "stratified" else ""
    reason = f"{SCHEMES[name].label} is recommended: it tests every row equally often{mix}"
    if rows < _SMALL:
        return Scheme(name, repeats=5), f"{reason}, and repeats even out the luck of the draw on a small table."
    if rows >= _LARGE:
        folds, word = (3, "Three") if rows >= _HUGE else (5, "Five")
        enough = (
            f"{word} folds are enough: with this many rows, more folds or repeats would hardly narrow the interval."
        )
        return Scheme(name, folds=folds), f"{reason}. {enough}"
    return Scheme(name), f"{reason}."


def cheaper_scheme(study: Study, splits: int) -> Scheme | None:
    if study.scheme.name == "custom" or splits == 1:
        return None
    if study.scheme.name not in RANDOM_SCHEMES.names:
        return replace(study.scheme, folds=3) if splits > 3 else None
    return (
        replace(shuffled_scheme(study), folds=5, repeats=1, keeps_copies=study.scheme.keeps_copies)
        if splits > 5
        else Scheme("holdout", test_size=0.2)
    )
