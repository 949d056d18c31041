"""The JSON of formats 1 and 2, in the shape of today's records. The names here are those of their day, and stay."""

from typing import Any

from engine.base.wording import counted
from engine.study.steps import bracketed

_FORMAT_1_KEYS = {"feature_sets": "input_sets", "features": "inputs", "figures": "scores", "part_sums": "sums"}
_FORMAT_1_KEYS |= {"findings": "warnings", "views": "looks"}
_OF_A_FORECAST = "combine", "country", "drop_last", "gaps", "horizon", "period", "season"

Entry = dict[str, Any]


def upgraded(entry: Entry) -> Entry:
    """For each object, the innermost first. Each rule knows its own by a key that no other has."""
    if all(isinstance(value, str) for value in entry.values()):  # Those keys may be the user's columns.
        return entry
    entry = {_FORMAT_1_KEYS.get(key, key): value for key, value in entry.items()}
    if "operation" in entry:
        _as_formula(entry)
    if "input_sets" in entry and "question" not in entry:
        _with_question(entry)
    if "first_split" in entry and "recommended" not in entry.get("comparison", ()):
        _with_recommended(entry)
    return entry


def _as_formula(step: Entry) -> None:
    """One operation on whole names was no formula, and its log was the natural one."""
    sign, names = step.pop("operation"), list(map(bracketed, step["columns"]))
    step["text"] = step.get("text") or (f"LN({names[0]})" if sign == "log" else f" {sign} ".join(names))


def _with_question(study: Entry) -> None:
    """Two of the schemes stood for questions, and held their settings."""
    scheme = study["scheme"]
    series, settings = scheme.pop("series", None), {key: scheme.pop(key, None) for key in _OF_A_FORECAST}
    if scheme["name"] == "all-rows":
        study["question"], scheme["words"] = "assess", "comparing each row's prediction with its outcome"
    elif scheme["name"] == "forecast":
        study["question"], study["roles"] = "forecast", [["series", series]] * (series is not None)
        study["settings"] = [[key, value] for key, value in settings.items() if value is not None]
        tests, periods = counted(scheme["folds"] or 0, "backtest"), counted(settings["horizon"] or 0, "period")
        scheme["words"] = f"{tests}, each {periods} ahead"


def _with_recommended(result: Entry) -> None:
    """The best model stood beside any naive forecast that beat it, and every run had places for a forecast's own."""
    outcomes = *result["outcomes"], result["baseline"], *result.get("naive", ())
    outlooks = {one["candidate"]["id"]: outlook for one in outcomes if (outlook := one.pop("outlook", None))}
    own = {"backtests": result.pop("backtests", None), "hindsight": result.pop("hindsight", ""), "outlooks": outlooks}
    if comparison := result.get("comparison"):
        own["leading_id"] = comparison.pop("best")
        comparison["recommended"] = comparison.pop("instead", "") or own["leading_id"]
    result |= own if own["backtests"] else {}
