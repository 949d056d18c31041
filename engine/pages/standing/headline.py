"""The answer in a sentence that a manager can repeat: which question was tested, and how the best candidate did."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.base.wording import clock, counted, figure, name_words, percent, percents
from engine.findings.result import Result
from engine.findings.uncertainty.intervals import Interval
from engine.findings.uncertainty.tenths import TopTenth
from engine.methods.measures import weighted_quantile
from engine.methods.models.naive import rule_words
from engine.methods.scoring.metrics import METRICS, Metric
from engine.pages.naming import PLAIN, Naming
from engine.study.history import NEXT_ANY
from engine.tables.table import SECONDS_PER_DAY, number_column
from engine.validation.scores import Horizon, Outcome

_UNITS = ("year", "quarter", "month", "week", "day", "hour")
_CAVEATS = {
    "unfinished-durations": "Some rows look unfinished, which this study does not allow for.",
    "target-leak": "First check that the inputs do not give the answer away.",
    "target-filtered": "The rows were chosen by their outcome, so this does not hold for new ones.",
}


def headline(result: Result, naming: Naming = PLAIN) -> str:
    sentences = {"numbers": _numbers, "classes": _classes}[result.task.predicts](result, naming)
    return with_caveats(result, naming, f"{question(result, naming)}, {sentences}")


def with_caveats(result: Result, naming: Naming, sentences: str) -> str:
    caveat = next((words for code, words in _CAVEATS.items() if result.has_warning(code)), "")
    weighted = f'Each row counts by its "{naming.called(result.study.weight)}".' if result.study.weight else ""
    return " ".join(filter(None, (sentences, weighted, caveat)))


def standing_words(result: Result, outcome: Outcome, naming: Naming) -> str:
    """How it does by the measure that ranks the candidates, as a clause that lacks its subject."""
    metric, target = result.metric, naming.called(result.study.target)
    own, blind = outcome.estimate(metric.name), _first_rival(result).estimate(metric.name)
    if own is None:
        return ""
    if metric.name == "auc":
        return f"{tense(result, 'ranks', 'ranked')} the rows by {target} with an AUC of {metric.show(own)}"
    what = f'whether {target} is "{result.task.positive_label}"' if len(result.classes) == 2 else target
    if _is_coming_back(result):
        what = "who would come back"
    opening = f"{tense(result, 'predicts', 'predicted')} {what} with"
    if metric.direction > 0 or not blind:
        return f"{opening} {metric.label} {metric.show(own)}"
    return f"{opening} {lead_in_error(1 - own / blind)} {_blind_words(result, naming)}"


def _is_coming_back(result: Result) -> bool:
    return bool(result.study.history) and (result.study.target, result.task.positive_label) == (NEXT_ANY, "1")


def _rows_where(result: Result, target: str, label: str | None) -> str:
    is_plain = _is_coming_back(result) and label == result.task.positive_label
    return "the customers who came back" if is_plain else f'the rows where {target} is "{label}"'


def lead_in_error(lead: float) -> str:
    return (
        f"{percent(abs(lead))} {'less' if lead > 0 else 'more'} error than"
        if abs(lead) >= 0.005
        else "as much error as"
    )


def _first_rival(result: Result) -> Outcome:
    """Nobody with a ledger would guess one figure for every customer, unless that does better."""
    return max([result.baseline, *(result.naive if result.study.history else ())], key=result.merit)


def _blind_words(result: Result, naming: Naming) -> str:
    if (rival := _first_rival(result)) is not result.baseline:
        return rule_words(rival.candidate)
    return naming.in_text(result.baseline_words) if result.task.has_units else "guessing"


def _by_its_measure(result: Result, naming: Naming) -> str:
    """For a measure that has no plainer sentence of its own."""
    best, metric = result.recommended, result.metric
    own, span = _shown(metric, result.interval(best, metric.name))
    blind = (_first_rival(result) if metric.direction < 0 else result.baseline).estimate(metric.name)
    words = f"{best.name} {standing_words(result, best, naming)}"
    if metric.direction > 0 or not blind:
        return f"{words}{span}." + f" Guessing {tense(result, 'has', 'had')} {metric.show(blind)}." * (
            blind is not None
        )
    return f"{words} ({metric.label} {own} against {metric.show(blind)}{span})."


def question(result: Result, naming: Naming = PLAIN) -> str:
    """The opening words, which say what the test stands for."""
    return naming.in_text(_question(result))


def _question(result: Result) -> str:
    scheme = result.study.scheme
    if not result.study.models:
        return f"On these {counted(len(result.actual), 'row')}"
    if scheme.name == "group":
        return f'For rows of a new "{scheme.group}"'
    if scheme.is_by_row_order:
        return "In past tests on later rows" + (f", up to {result.horizon.length:,.0f} ahead" if result.horizon else "")
    if scheme.name == "time" and (history := result.study.history):
        return f"In past tests, looking {history.period} ahead"
    if scheme.name == "time":
        later = "later periods" if result.horizon and not result.horizon.is_date else "later dates"
        ahead = f", up to {_ahead(result.horizon, scheme.time or '')}" if result.horizon else ""
        return f"In past tests on {later}{ahead}"
    if scheme.name == "custom":
        return "On the rows " + ("of your test file" if scheme.companion == "test" else "that your splits hold out")
    if result.has_warning("target-filtered"):
        return "For the rows that were kept"
    return "For new rows like these" + (f', of a "{result.subjects}" already seen' if result.subjects else "")


def _ahead(horizon: Horizon, column: str) -> str:
    if horizon.is_date:
        return f"{_stretch(horizon.length / SECONDS_PER_DAY)} ahead"
    length = f"{horizon.length:.3g}" if horizon.length < 1_000 else figure(horizon.length)
    if unit := next((word for word in name_words(column) if word in _UNITS), None):
        return f"{length} {unit if length == '1' else unit + 's'} ahead"
    return f'{length} ahead in "{column}"'


def _stretch(days: float) -> str:
    if days >= 730:
        return f"{days / 365.25:.1f} years".replace(".0 ", " ")
    return counted(round(days), "day") if days >= 1 else counted(max(round(24 * days), 1), "hour")


def tense(result: Result, present: str, past: str) -> str:
    """A test in time order is past performance, and promises nothing."""
    return past if result.study.scheme.name == "time" else present


def _shown(metric: Metric, interval: Interval) -> tuple[str, str]:
    """The estimate, and the clause that gives its interval."""
    more = metric.digits_to_tell_apart(interval.estimate, interval.low, interval.high)
    span = f"; 95% interval {metric.show(interval.low, more)} to {metric.show(interval.high, more)}"
    return metric.show(interval.estimate, more), "" if interval.low == interval.high else span


def _numbers(result: Result, naming: Naming) -> str:
    best = result.recommended
    mae = METRICS["mae"]
    actual = result.actual[result.tested]
    unit = naming.unit(result.study.target)
    interval, is_ = result.interval(best, "mae"), tense(result, "is", "was")
    show: Callable[..., str] = unit.gap
    if result.is_duration:  # Below ten seconds, whole ones are too coarse.
        show = (lambda value, *_: clock(value)) if (interval.estimate or 0) >= 10 else figure
    digits = 3 + mae.digits_to_tell_apart(interval.estimate, interval.low, interval.high)
    span = (
        ""
        if interval.low == interval.high
        else f"; 95% interval {show(interval.low, digits)} to {show(interval.high, digits)}"
    )
    exposure, share = result.study.exposure, share_of_mean(result, interval.estimate)
    guess = f'One flat rate for each unit of "{naming.called(exposure)}"' if exposure else "Guessing the average"
    error = show(interval.estimate, digits) + (f" ({share} of its mean)" if share else "")
    sentences = [
        f"{best.name} {tense(result, 'misses', 'missed')} {naming.called(result.study.target)} by {error} "
        f"on average{span}.",
        f"{guess} {is_} off by {show(result.baseline.estimate('mae'))}{_rival(result, mae, 'by', show)}.",
    ]
    if result.metric is not mae:
        sentences[0] = (
            f"{_by_its_measure(result, naming)} It {tense(result, 'misses', 'missed')} by {error} on average."
        )
    if result.verdicts[best.id].rough:
        median = tested_quantile(result, np.abs(best.predictions[result.tested] - actual))
        sentences.append(f"Half the errors {tense(result, 'are', 'were')} under {show(median)}.")
    if (constant := error_of_the_median(result, interval.estimate or 0)) is not None:
        sentences.append(f"Guessing the median is off by only {show(constant)}.")
    return " ".join(sentences)


def share_of_mean(result: Result, error: float | None) -> str:
    """Empty where the target has no true zero to measure from."""
    actual = result.actual[result.tested]
    if actual.min() < 0 or not actual.any() or error is None or number_column(result.study.target, actual).is_year:
        return ""
    return small_share(error / np.average(actual, weights=result.tested_weights))


def small_share(ratio: float) -> str:
    return percent(ratio) if ratio >= 0.01 else "under 1%"


def error_of_the_median(result: Result, own_error: float) -> float | None:
    """Only where that guess beats a model which beats guessing the mean."""
    actual = result.actual[result.tested]
    constant = float(np.average(np.abs(actual - tested_quantile(result, actual)), weights=result.tested_weights))
    is_a_rival = not result.naive and not result.study.exposure
    return constant if is_a_rival and constant < own_error < (result.baseline.estimate("mae") or 0) else None


def tested_quantile(result: Result, values: np.ndarray, share: float = 0.5) -> float:
    return float(weighted_quantile(values, share, result.tested_weights))


def _rival(result: Result, metric: Metric, link: str, show: Callable[[Any], str]) -> str:
    """The naive forecast that does best by this metric, as a further clause."""
    if not result.naive:
        return ""
    rival = max(result.naive, key=lambda outcome: (outcome.estimate(metric.name) or 0) * metric.direction)
    return f", and {rule_words(rival.candidate)} {link} {show(rival.estimate(metric.name))}"


def _classes(result: Result, naming: Naming) -> str:
    best, accuracy, target = result.recommended, METRICS["accuracy"], naming.called(result.study.target)
    is_, tenth = tense(result, "is", "was"), result.verdicts[best.id].top_tenth
    right, span = _shown(accuracy, result.interval(best, "accuracy"))
    if result.metric is accuracy:
        sentences = [f"{best.name} {tense(result, 'gets', 'got')} {target} right {right} of the time{span}."]
    else:
        sentences = [_by_its_measure(result, naming)]
    if tenth:
        return " ".join([*sentences, _top_tenth(result, tenth, target)])
    if best.estimate("accuracy") is None:  # A score, which only ranks.
        return sentences[0]
    blind = f"{accuracy.show(result.baseline.estimate('accuracy'))}{_rival(result, accuracy, 'for', accuracy.show)}"
    if result.metric is accuracy:
        sentences.append(f"Guessing the commonest class {is_} right for {blind}.")
    else:
        sentences.append(f"It {is_} right {right} of the time, and guessing the commonest class for {blind}.")
    precision, are = best.estimate("precision"), tense(result, "are", "were")
    flags = f"{percent(precision)} of the rows that it picks {are} right" if precision is not None else "picks none"
    found = f"{tense(result, 'finds', 'found')} {percent(best.estimate('recall'))}"
    return " ".join(
        [*sentences, f"It {found} of {_rows_where(result, target, result.task.positive_label)}, and {flags}."]
    )


def _top_tenth(result: Result, tenth: TopTenth, target: str) -> str:
    low, high = percents(tenth.found.low, tenth.found.high)
    span = "" if low == high else f"; 95% interval {low} to {high}"
    return (
        f"The tenth that it {tense(result, 'rates', 'rated')} likeliest {tense(result, 'holds', 'held')} "
        f"{percent(tenth.found.estimate)} of {_rows_where(result, target, tenth.label)}{span}. "
        f"A tenth picked at random holds 10%."
    )
