"""A run in format 1, which Foldwise 1.0.0 and 1.1.0 wrote. What it did not store is worked out here."""

from dataclasses import replace

import numpy as np

from engine.explain.effects import with_effects
from engine.explain.run import Explanation, Look, Run
from engine.findings.judgement import with_verdicts
from engine.findings.warning import StudyWarning
from engine.methods.scoring.sums import Sums
from engine.planning.making import make_plan
from engine.stored import records
from engine.stored.conversion import DamagedError, Loader, restore
from engine.tables.table import Table
from engine.validation.scores import Scores

_AFRESH = "Foldwise 1.0.0 stored no intervals with this run. They were worked out again, and may differ from its own."


def migrated(table: Table, stored: records.Format1Run, load: Loader) -> Run:
    is_first_release, sums = stored.versions.get("Foldwise") == "1.0.0", {}
    naive = [outcome.candidate.model.name for outcome in stored.naive]
    ids = [*map(str, range(1, len(stored.outcomes) + 1)), "baseline", *naive]
    for id, outcome in zip(ids, (*stored.outcomes, stored.baseline, *stored.naive)):
        sums[id] = {} if outcome.error else _by_name(load(str(outcome.sums)), len(stored.classes))
        outcome.candidate.id, outcome.sums, model = id, {}, outcome.candidate.model
        if is_first_release and model == records.Choice("lasso", []) and not outcome.chosen:
            model.parameters = [("alpha", 1.0)]  # Its default then, which the stored errors are for.
    scores = restore(stored, Scores, load)
    for id, restored in scores.by_id.items():
        restored.sums.update(sums[id])
    id_of = {outcome.name: outcome.id for outcome in (scores.baseline, *scores.outcomes)}
    asked_of: list[records.Look | records.Explanation] = [*stored.looks, *stored.explanations]
    for asked in asked_of:
        asked.candidate = id_of[asked.candidate]
    notes = (*stored.notes, _AFRESH) if is_first_release else tuple(stored.notes)
    result = replace(with_verdicts(scores), subjects=stored.subjects, notes=notes, versions=stored.versions)
    result = replace(result, warnings=restore(stored.warnings, tuple[StudyWarning, ...]))
    explanations = restore(stored.explanations, list[Explanation])
    if is_first_release and explanations:  # It stored ranges and raw averages where intervals and effects now stand.
        plan = make_plan(table, result.study)
        recipes = [plan.recipe(result.by_id[old.candidate].candidate) for old in explanations]
        explanations = [with_effects(old, plan, recipe, None) for old, recipe in zip(explanations, recipes)]
    return Run(table, result, restore(stored.looks, tuple[Look, ...]), tuple(explanations))


def _by_name(lines: np.ndarray, classes: int) -> Sums:
    """Format 1 stored the sums by position. This order is the format's, whatever metrics there are now."""
    if not classes and len(lines) in (6, 9):
        names = "rows", "error", "squared_error", "absolute_error", "deviation", "squared_deviation"
        return dict(zip((*names, "relative_error", "within_10", "within_20"), lines))
    ranked = 1 if classes == 2 else classes
    if not classes or len(lines) != 3 + 3 * classes + 4 * ranked:
        raise DamagedError
    overall, counts, placements = np.split(lines, [3, 3 + 3 * classes])
    by_term = placements.reshape(ranked, 4, -1).swapaxes(0, 1)
    sums = dict(zip(("rows", "log_loss", "brier", "hits", "actual", "guessed"), (*overall, *np.split(counts, 3))))
    return sums | dict(zip(("positive_placement", "positives", "negative_placement", "negatives"), by_term))
