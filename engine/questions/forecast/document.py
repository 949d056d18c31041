"""A forecast's own part of the JSON."""

from engine.exports.documents import Json, keys_of
from engine.questions.forecast.choices import asked
from engine.questions.forecast.notes import when
from engine.questions.forecast.outlooks import Grouping, SeriesTests, span_figures, totals_in_order
from engine.questions.forecast.overrides import Planned
from engine.questions.forecast.result import ForecastFocus, outlook_of
from engine.validation.scores import Outcome


def forecast_document(focus: ForecastFocus) -> Json:
    run, result, outlook = focus.run, focus.run.result, outlook_of(focus)

    def errors(grouping: Grouping, outcome: Outcome) -> Json:
        scores = grouping.scores(outcome)
        return {name: scores[name] for name in ("mae", "mase")}

    planned, own = Planned(focus), errors(Grouping.by_series(run), focus.outcome)
    return {
        "candidate": focus.outcome.name,
        **keys_of(asked(result.study), "horizon", "country"),
        "period": run.panel.calendar.unit,
        "season": run.panel.calendar.season,
        "ranges_held": float(outlook.held.mean()),
        "hindsight": f"{result.hindsight} {planned.hindsight}".strip() or None,
        "by_distance": [{"name": one.name, **errors(Grouping.by_distance(run), one)} for one in result.scored],
        "series": [
            {"name": name, "periods": int(length), "mae": mae, "mase": mase}
            for name, length, mae, mase in zip(run.names, run.panel.lengths, own["mae"], own["mase"])
        ],
        "totals": [_total(focus, series) for series in totals_in_order(run).tolist()],
        "reconciled": bool(outlook.totals and outlook.totals.is_reconciled),
        "sums": _sums(focus),
        "shocks": [
            {"series": run.names[one.series], "kind": one.shock.kind, "when": when(run.panel, one)}
            for one in result.shocks
        ],
        "overrides": planned.record,
    }


def _total(focus: ForecastFocus, series: int) -> Json:
    tested = SeriesTests.of(focus.run, focus.outcome, series)
    return {"name": focus.run.names[series], "mae": tested.error, "ranges_held": tested.held_share}


def _sums(focus: ForecastFocus) -> list[Json]:
    """Of the whole, or of the only series."""
    run, panel = focus.run, focus.run.panel
    if not run.result.spans or panel.whole is None:
        return []
    figures = span_figures(run, outlook_of(focus))[:, panel.whole].T.tolist()
    kind = "sum" if run.adds_up_over_time else "mean"
    return [
        {"period": span.label, "figure": kind, **dict(zip(("predicted", "low", "high"), own))}
        for span, own in zip(run.result.spans, figures)
    ]
