"""The JSON that commands print. Other programs rely on these keys, so each is spelt out here."""

from dataclasses import astuple

import numpy as np

from engine.explain.costs import Costs
from engine.explain.run import Explanation, LevelMeans, Look, Point, SchemeTest, span_of
from engine.exports.documents import Json, as_plain, keys_of, warning_documents
from engine.findings.result import Result, Verdict
from engine.findings.uncertainty.comparison import Difference
from engine.findings.uncertainty.intervals import Interval
from engine.methods.inputs.encoders import ENCODERS
from engine.methods.looks import SIDE_BY_SIDE
from engine.methods.models.catalogue import model_of
from engine.methods.splits.schemes import SCHEMES
from engine.pages.errors.expectations import expectations_by, is_by_ratio
from engine.pages.errors.groups import groups_of
from engine.pages.focus import Focus
from engine.questions import question_of
from engine.tables.options import SEPARATORS
from engine.tables.roles import looks_like_codes, reason_to_leave_out
from engine.tables.table import Column, Table
from engine.validation.scores import Outcome, Score

JSON_VERSION = 1


def table_document(table: Table) -> Json:
    source, decided = table.source, table.source.decided
    return {
        "rows": len(table),
        "notes": table.notes,
        "columns": [_column(column) for column in table.columns],
        "sheet": decided.sheet,
        "sheets": source.sheets,
        "encoding": decided.encoding,
        "separator": SEPARATORS.get(decided.separator or "", decided.separator),
        "header_row": decided.header_row,
        "skipped": [keys_of(row, "row", "reason", "text") for row in source.skipped],
    }


def _column(column: Column) -> Json:
    return {
        **keys_of(column, "name", "kind", "missing", "distinct"),
        "sum": np.nansum(column.values) if column.kind == "number" else None,
        "first": [column.value_at(row) for row in range(min(len(column.values), 5))],
        "left_out": reason_to_leave_out(column),
        "looks_like_codes": looks_like_codes(column),
    }


def result_document(focus: Focus) -> Json:
    focus = focus.as_decided()
    run, result, study, comparison = focus.run, focus.result, focus.result.study, focus.result.comparison
    scheme = keys_of(study.scheme, "name", "folds", "repeats", "test_size", "gap", "group", "time", "fold_column")
    pair = comparison.of(focus.outcome.id, focus.against.id) if focus.against else None
    tests, stages = run.tests_under(focus.presentation.schemes), question_of(study).stages
    document = {
        "version": JSON_VERSION,
        "task": study.task,
        "rows": result.row_count,
        "target": study.target,
        "classes": result.classes or None,
        "positive": study.positive,
        "scheme": {"splits": result.splits, **scheme},
        "seed": study.seed,
        "weight": study.weight,
        "exposure": study.exposure,
        "headline": stages.headline(focus),
        "reliance": stages.reliance(focus).word,
        "rests_on": _rests_on(focus),
        "warnings": warning_documents(result.warnings),
        "notes": result.notes,
    }
    if not stages.is_scored:
        return as_plain(document | stages.document(focus))
    document |= {
        "candidates": [_outcome(result, outcome) for outcome in result.outcomes],
        "baseline": _outcome(result, result.baseline),
        **(
            {"naive": [_outcome(result, outcome) for outcome in result.naive]}
            if result.naive or study.scheme.name == "time"
            else {}
        ),
        **stages.document(focus),
        "comparison": {
            "metric": comparison.metric,
            "recommended": result.recommended.name,
            "margin": comparison.margin,
            "simplest": result.by_id[comparison.simplest].name,
            "differences": [_difference(result, pair) for pair in (*comparison.between, *comparison.against_baseline)],
            "against_naive": [_difference(result, pair) for pair in comparison.against_naive],
            "pair": pair and _difference(result, pair),
        },
        "views": {look.name: _look(result, look) for look in (*run.looks, *_schemes_look(focus, tests))},
        **({"schemes": _schemes(result, tests)} if tests else {}),
        "explanation": _explanation(result, run.explanations[-1]) if run.explanations else None,
        "decision": _decision(focus) if result.task.has_class_of_interest else None,
        "actual_against_expected": _expectations(focus) if focus.column and result.task.has_units else None,
    }
    return as_plain(document)


def _rests_on(focus: Focus) -> Json | None:
    """Of the candidate in focus, or else of the best one that has any."""
    result = focus.result
    for outcome in filter(result.beats_baseline, (focus.outcome, *result.ranked)):
        if found := result.foundation(outcome):
            own, without = result.with_and_without(outcome, result.metric.name)
            figures = {"metric": result.metric.name, "with": own, "without": without}
            return {"columns": found.columns, **figures, "confirmed": focus.confirms(found.columns)}
    return None


def _expectations(focus: Focus) -> list[Json]:
    return [
        {"group": label, **keys_of(group, "rows", "actual", "expected"), "difference": group.difference}
        | {"ratio": group.ratio if is_by_ratio(focus) else None}
        for label, group in expectations_by(focus, focus.column or "").items()
    ]


def _outcome(result: Result, outcome: Outcome) -> Json:
    candidate, tenth = outcome.candidate, result.verdicts[outcome.id].top_tenth
    return {
        "name": candidate.name,
        "model": candidate.model.name,
        "encoder": candidate.encoder.name,
        "features": list(map(":".join, candidate.inputs)),
        "error": outcome.error,
        "metrics": {name: _score(result.verdicts[outcome.id], name, score) for name, score in outcome.scores.items()},
        "model_settings": model_of(candidate).settings(candidate.model),
        "encoder_settings": ENCODERS.settings(candidate.encoder),
        "encoded": outcome.encoders,
        "column_encoders": {
            name: {"encoder": encoder.name, "settings": ENCODERS.settings(encoder)}
            for name, encoder in result.study.column_encoders
            if name in outcome.encoders
        },
        "refitted_rows": outcome.refitted,
        "tuned": outcome.chosen or None,
        "converged": outcome.converged,
        "top_tenth": tenth and {"class": tenth.label, **keys_of(tenth.found, "estimate", "low", "high")},
    }


def _score(verdict: Verdict, metric: str, score: Score) -> Json:
    defined = np.empty(0) if score.folds is None else score.folds[~np.isnan(score.folds)]
    return {
        "estimate": score.estimate,
        "low": verdict.intervals[metric].low,
        "high": verdict.intervals[metric].high,
        "rough": metric in verdict.rough,
        "mean": defined.mean() if len(defined) else None,
        "sd": defined.std(ddof=1) if len(defined) > 1 else None,
        "folds": score.folds,
        **({"bootstrap": score.bootstrap} if score.bootstrap else {}),
    }


def _difference(result: Result, pair: Difference) -> Json:
    names = {"candidate": result.by_id[pair.candidate].name, "against": result.by_id[pair.against].name}
    return {**names, **keys_of(pair, "estimate", "low", "high", "conclusion")}


def _schemes(result: Result, tests: list[SchemeTest]) -> list[Json]:
    metric = result.metric.name
    return [
        {"candidate": outcome.name, "scheme": test.scheme, "metric": metric} | vars(test.interval(outcome, metric))
        for outcome in result.outcomes
        for test in tests
    ]


def _schemes_look(focus: Focus, tests: list[SchemeTest]) -> list[Look]:
    """One candidate's share of them: the one in focus, if it has any."""
    result, metric = focus.result, focus.result.metric
    outcome = next((one for one in (focus.outcome, *result.scored) if tests and one.id in tests[0].intervals), None)
    if outcome is None:
        return []
    points = []
    for position, test in enumerate(test for test in tests if outcome.id in test.intervals):
        label = SCHEMES[test.scheme].label + " (yours)" * (test is tests[0])
        points.append(Point(label, float(position), *astuple(test.interval(outcome, metric.name))))
    return [Look(SIDE_BY_SIDE, outcome.id, metric.name, f"Across the schemes, {span_of(points, metric)}.", (*points,))]


def _look(result: Result, look: Look) -> Json:
    points = [keys_of(point, "label", "position", "estimate", "low", "high") for point in look.points]
    return {"candidate": result.by_id[look.candidate].name, **keys_of(look, "metric", "summary"), "points": points}


def _explanation(result: Result, explanation: Explanation) -> Json:
    return {
        "candidate": result.by_id[explanation.candidate].name,
        "metric": explanation.metric,
        "importance": [keys_of(rise, "column", "mean", "low", "high") for rise in explanation.importance],
        "effects": [keys_of(effect, "column", "mean", "low", "high") for effect in explanation.effects],
        "dependence": [keys_of(curve, "column", "values", "predictions") for curve in explanation.dependence],
        "categories": list(map(_category, explanation.categories)),
        "words": [
            {"column": text.column, "word": word, "effect": effect}
            for text in explanation.words
            for word, effect, _ in text.words
        ],
    }


def _category(means: LevelMeans) -> Json:
    effects = {effect.column: {"effect": effect.mean, **keys_of(effect, "low", "high")} for effect in means.effects}
    levels = [
        {"level": level, "mean": mean, "rows": rows} | effects.get(level, dict.fromkeys(("effect", "low", "high")))
        for level, mean, rows in means.levels
    ]
    return {**keys_of(means, "column", "reference"), "relative": means.is_ratio, "per": means.per, "levels": levels}


def _decision(focus: Focus) -> Json:
    result, costs = focus.result, Costs(focus.run, focus.outcome, focus.decision)
    chosen, cheapest = (
        {"threshold": at, **keys_of(costs.flagging(at), "found", "missed", "false_alarms"), "cost": costs.at(at)}
        for at in (result.task.cut_off, costs.cheapest)
    )
    blind, choosing = costs.saving(result.task.cut_off), costs.saving_of_choosing()
    guessing = [metric.name for metric in result.metrics if metric.rests_on_guesses]
    return {
        "candidate": focus.outcome.name,
        "chosen": chosen,
        "cheapest": cheapest,
        "cost_of_none": blind.of_none,
        "cost_of_all": blind.of_all,
        "saving": choosing and Interval(*(choosing.amount + side * choosing.reach for side in (0, -1, 1))),
        "metrics": {name: result.interval(focus.outcome, name) for name in guessing},
        "groups": [
            {"group": one.label, **keys_of(one, "rows", "flag_rate", "recall", "false_alarm_rate")}
            for one in groups_of(focus)
        ],
    }
