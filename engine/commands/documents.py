"""The JSON that commands print. Other programs rely on these keys, so each is spelt out here and none is removed."""

import math
from typing import Any

import numpy as np

from engine.content.classes import ranking_of
from engine.content.focus import Focus
from engine.content.headline import headline
from engine.findings.comparison import Comparison, Difference, compare
from engine.findings.decisions import Flagging
from engine.findings.intervals import Interval, intervals
from engine.findings.tails import rough_metrics
from engine.findings.tenths import top_tenth
from engine.methods.encoders import ENCODERS
from engine.methods.models import MODELS
from engine.tables.options import SEPARATORS
from engine.tables.roles import looks_like_codes, reason_to_leave_out
from engine.tables.table import Column, Table
from engine.validation.result import Explanation, LevelMeans, Outcome, Result, Spread, View

JSON_VERSION = 1
Json = dict[str, Any]


def _number(value: float | None) -> float | None:
    return None if value is None or not math.isfinite(value) else float(value)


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
        "skipped": [{"row": row.row, "reason": row.reason, "text": row.text} for row in source.skipped],
    }


def _column(column: Column) -> Json:
    return {
        "name": column.name,
        "kind": column.kind,
        "missing": column.missing,
        "distinct": column.distinct,
        "sum": _number(np.nansum(column.values)) if column.kind == "number" else None,
        "first": [column.value_at(row) for row in range(min(len(column.values), 5))],
        "left_out": reason_to_leave_out(column),
        "looks_like_codes": looks_like_codes(column),
    }


def result_document(focus: Focus) -> Json:
    result, study, scheme = focus.result, focus.result.study, focus.result.study.scheme
    comparison = compare(result)
    return {
        "version": JSON_VERSION,
        "task": study.task,
        "rows": len(result.actual),
        "target": study.target,
        "classes": result.classes or None,
        "positive": study.positive,
        "scheme": {"splits": result.splits}
        | {
            key: getattr(scheme, key)
            for key in ("name", "folds", "repeats", "test_size", "gap", "group", "time", "fold_column")
        },
        "seed": study.seed,
        "headline": headline(result),
        "warnings": [{"code": finding.code, "message": str(finding)} for finding in result.findings],
        "notes": result.notes,
        "candidates": [_outcome(result, outcome) for outcome in result.outcomes],
        "baseline": _outcome(result, result.baseline),
        **({"naive": [_outcome(result, outcome) for outcome in result.naive]} if scheme.name == "time" else {}),
        "comparison": {
            "metric": result.metric.name,
            "best": comparison.best.name,
            "recommended": comparison.best.name,
            "margin": comparison.margin,
            "simplest": comparison.simplest.name,
            "differences": [_difference(one) for one in (*comparison.between, *comparison.against_baseline)],
            "against_naive": list(map(_difference, comparison.against_naive)),
            "pair": _pair(focus, comparison),
        },
        "views": {view.name: _view(view) for view in result.views},
        "explanation": _explanation(result.explanations[-1]) if result.explanations else None,
        "decision": _decision(focus) if result.classes else None,
    }


def _outcome(result: Result, outcome: Outcome) -> Json:
    candidate, found = outcome.candidate, intervals(result, outcome)
    metrics, rough, tenth = {}, rough_metrics(result, outcome), top_tenth(result, outcome)
    for name, figure in outcome.figures.items():
        defined = np.empty(0) if figure.folds is None else figure.folds[~np.isnan(figure.folds)]
        metrics[name] = {
            "estimate": figure.estimate,
            "low": _number(found[name].low),
            "high": _number(found[name].high),
            "rough": name in rough,
            "mean": _number(defined.mean()) if len(defined) else None,
            "sd": _number(defined.std(ddof=1)) if len(defined) > 1 else None,
            "folds": None if figure.folds is None else list(map(_number, figure.folds)),
            **(
                {"bootstrap": {key: _number(value) for key, value in figure.bootstrap.items()}}
                if figure.bootstrap
                else {}
            ),
        }
    return {
        "name": candidate.name,
        "model": candidate.model.name,
        "encoder": candidate.encoder.name,
        "features": list(map(":".join, candidate.features)),
        "error": outcome.error,
        "metrics": metrics,
        "model_settings": {} if outcome in result.naive else MODELS.settings(candidate.model),
        "encoder_settings": ENCODERS.settings(candidate.encoder),
        "encoded": outcome.encoders,
        "refitted_rows": outcome.refitted,
        "tuned": outcome.chosen or None,
        "converged": outcome.converged,
        "top_tenth": tenth and {"class": tenth.label, **_interval(tenth.found)},
    }


def _interval(one: Interval) -> Json:
    return {"estimate": one.estimate, "low": one.low, "high": one.high}


def _pair(focus: Focus, comparison: Comparison) -> Json | None:
    pair = comparison.of(focus.outcome, focus.result.rival(focus.against)) if focus.against else None
    return _difference(pair) if pair else None


def _difference(one: Difference) -> Json:
    return {
        "candidate": one.candidate,
        "against": one.against,
        "estimate": one.estimate,
        "low": one.low,
        "high": one.high,
        "verdict": one.verdict,
        "conclusion": one.conclusion,
    }


def _view(view: View) -> Json:
    points = [
        {"label": one.label, "position": one.position, "estimate": one.estimate, "low": one.low, "high": one.high}
        for one in view.points
    ]
    return {"candidate": view.candidate, "metric": view.metric, "summary": view.summary, "points": points}


def _spread(spread: Spread) -> Json:
    return {"column": spread.column, "mean": spread.mean, "low": spread.low, "high": spread.high}


def _explanation(explanation: Explanation) -> Json:
    return {
        "candidate": explanation.candidate,
        "metric": explanation.metric,
        "importance": list(map(_spread, explanation.importance)),
        "effects": list(map(_spread, explanation.effects)),
        "dependence": [
            {"column": one.column, "values": one.values, "predictions": one.predictions}
            for one in explanation.dependence
        ],
        "categories": list(map(_category, explanation.categories)),
    }


def _category(means: LevelMeans) -> Json:
    effects = {one.column: {"effect": one.mean, "low": one.low, "high": one.high} for one in means.effects}
    return {
        "column": means.column,
        "reference": means.reference,
        "relative": means.is_ratio,
        "per": means.per,
        "levels": [
            {"level": level, "mean": mean, "rows": rows} | effects.get(level, dict.fromkeys(("effect", "low", "high")))
            for level, mean, rows in means.levels
        ],
    }


def _decision(focus: Focus) -> Json:
    ranking, settings = ranking_of(focus), focus.presentation
    costs = settings.miss_cost, settings.false_alarm_cost

    def flagging(one: Flagging) -> Json:
        return {
            "threshold": one.threshold,
            "found": one.found,
            "missed": one.missed,
            "false_alarms": one.false_alarms,
            "cost": one.cost(*costs),
        }

    return {
        "candidate": focus.outcome.name,
        "chosen": flagging(ranking.at(settings.threshold)),
        "cheapest": flagging(ranking.cheapest(*costs)),
    }
