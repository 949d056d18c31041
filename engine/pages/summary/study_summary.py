"""The first page of a report on predictions for rows."""

from dataclasses import astuple, dataclass, field, replace

import numpy as np

from engine.base.wording import counted, percent, percents
from engine.explain.costs import Costs
from engine.findings.leaks.rests_on import TOP_TENTH
from engine.findings.uncertainty.tenths import TopTenth
from engine.methods.scoring.metrics import METRICS
from engine.pages.blocks import Block, KeyFigures, Text
from engine.pages.errors.decisions import saving_words
from engine.pages.focus import Focus
from engine.pages.standing.headline import (
    error_of_the_median,
    question,
    share_of_mean,
    standing_words,
    tense,
    tested_quantile,
)
from engine.pages.standing.rests_on import doubts_of_inputs
from engine.pages.summary.main_drivers import main_drivers
from engine.pages.summary.pictures import telling_chart
from engine.pages.summary.reliance import SERIOUS, Caution, Reliance, cautions_of, warnings_about
from engine.pages.summary.yardsticks import (
    TODAY,
    Yardstick,
    by_average_miss,
    doubts_of_size,
    doubts_of_worth,
    lead_words,
    yardstick,
)
from engine.study.presentation import Decision


@dataclass(frozen=True)
class _Answer:
    metric: str  # That it speaks of.
    clause: str  # It follows the question.
    sequel: str  # The same, to follow a sentence about another metric.
    figures: list[tuple[str, str]]
    detail: str
    comparison: str
    cautions: list[Caution] = field(default_factory=list)


def study_summary(focus: Focus) -> list[Block]:
    today = yardstick(focus)
    answer = _answer(focus, today)
    return [
        Text(f"{question(focus.result, focus.naming)}, {answer.clause}.", "lead"),
        KeyFigures(answer.figures),
        Text(" ".join(filter(None, (answer.detail, _savings(focus), _test_words(focus))))),
        Text("Compared with the alternative" if focus.outcome.given else TODAY, "heading"),
        Text(" ".join(answer.comparison.split())),
        study_reliance(focus).in_full(),
        *main_drivers(focus),
        *telling_chart(focus),
    ]


def study_reliance(focus: Focus) -> Reliance:
    """docs/reports.md lists what "rely" requires."""
    result, outcome, today = focus.result, focus.outcome, yardstick(focus)
    warnings = warnings_about(result, outcome)
    cautions = [*doubts_of_worth(focus, today), *doubts_of_inputs(focus), *_answer(focus, today).cautions]
    condition = "The figures hold while new rows are like these, and every input is known when you predict."
    if result.study.scheme.name == "time":
        condition = "The figures are past performance, and hold only if every input is known when you predict."
    return Reliance([*cautions, *cautions_of(warnings, focus.naming)], condition)


def _answer(focus: Focus, today: Yardstick) -> _Answer:
    """It opens with the measure that ranks the candidates. Any other figure only puts that in plainer words."""
    result, outcome = focus.result, focus.outcome
    if tenth := result.verdicts[outcome.id].top_tenth:
        answer = _rare_class(focus, today, tenth)
    else:
        answer = {"numbers": _numbers, "classes": _classes}[result.task.predicts](focus, today)
    if answer.metric == result.metric.name or not (lead := standing_words(result, outcome, focus.naming)):
        return answer
    opening = _ranking(focus, today).clause if result.metric.name == "auc" else f"{_subject(focus)} {lead}"
    return replace(answer, clause=f"{opening}. {answer.sequel[0].upper()}{answer.sequel[1:]}")


def _subject(focus: Focus) -> str:
    return f'"{focus.called(focus.outcome.name)}"' if focus.outcome.given else "the model"


def _test_words(focus: Focus) -> str:
    result, weight = focus.result, focus.result.study.weight
    weighted = f' Each row counts by its "{focus.called(weight)}".' if weight else ""
    if not result.study.models or focus.outcome.given:
        return weighted.strip()
    rows = counted(len(result.tested), "row")
    return f'The model, "{focus.outcome.name}", was tested on {rows}, each hidden while it learnt.{weighted}'


def _between(low: str, high: str, what: str) -> str:
    return "" if low == high else f"The true {what} is probably between {low} and {high} (95% interval)."


def _numbers(focus: Focus, today: Yardstick) -> _Answer:
    result, unit, target = focus.result, focus.unit, focus.target
    interval, is_ = result.interval(focus.outcome, "mae"), tense(result, "is", "was")
    digits, own = 3 + METRICS["mae"].digits_to_tell_apart(*astuple(interval)), interval.estimate or 0.0
    error, low, high = (unit.gap(value, digits) for value in astuple(interval))
    share, misses = share_of_mean(result, own), np.abs(focus.predicted - focus.actual)
    today, theirs = by_average_miss(focus, today)
    lead = 1 - own / theirs if theirs else 0.0
    cautions = [] if focus.outcome.is_constant else doubts_of_size(lead, today)
    if (median := error_of_the_median(result, own)) is not None:
        words = f"Guessing the middle value for every row misses by less: {unit.gap(median)} on average."
        cautions.append(Caution(SERIOUS, words))
    (amount, side), within = lead_words(lead), focus.outcome.estimate("within_20")
    figures = [(error, "average miss"), *[(share, f"of the average {target}")] * bool(share)]
    figures += [(percent(within), "of predictions are within 20%")] * (within is not None and bool(share))
    half, most = (unit.gap(tested_quantile(result, misses, part)) for part in (0.5, 0.9))
    whose = f"the predictions of {target} in {_subject(focus)}" if focus.outcome.given else f"predictions of {target}"
    return _Answer(
        "mae",
        f"{whose} {tense(result, 'are', 'were')} off by {error} on average"
        + f", or {share} of its average value" * bool(share),
        f"it {is_} off by {error} on average",
        [*figures, (amount, f"{side} miss than {today.words}")],
        f"{_between(low, high, 'average miss')} The average is no limit: "
        f"half of the misses {tense(result, 'are', 'were')} under {half}, but one in ten {is_} over {most}.".strip(),
        f"{today.opening} {is_} off by {unit.gap(theirs)} on average. "
        f"With {_subject(focus)}, the miss {is_} {amount} {side}. {today.sureness(result, 'mae', interval, theirs)}",
        cautions,
    )


def _classes(focus: Focus, today: Yardstick) -> _Answer:
    result, outcome, label = focus.result, focus.outcome, focus.result.task.positive_label
    if outcome.estimate("accuracy") is None:  # A score, which only ranks.
        return _ranking(focus, today)
    interval, recall, precision = result.interval(outcome, "accuracy"), *map(outcome.estimate, ("recall", "precision"))
    right, (low, high) = percent(interval.estimate), percents(interval.low, interval.high)
    figures = [(right, "of the rows are predicted correctly"), (percent(recall), f'of the rows of "{label}" are found')]
    figures += [(percent(precision), f'of its predictions of "{label}" are right')] * (precision is not None)
    if today.outcome.estimate("accuracy") is None:
        today = replace(today, outcome=result.baseline, words="guessing", conclusion=None)
    theirs = today.outcome.estimate("accuracy") or 0.0
    lead = (interval.estimate or 0) - theirs
    opening = today.opening + " the commonest class" * today.outcome.is_constant
    cut_off = focus.task.note_on_outputs() if outcome.has_chances else []
    gain = f"{abs(100 * lead):.{int(abs(lead) < 0.095)}f} points {'more' if lead >= 0 else 'less'} often"
    return _Answer(
        "accuracy",
        f"{_subject(focus)} {tense(result, 'gets', 'got')} {focus.target} right {right} of the time",
        f"it {tense(result, 'is', 'was')} right {right} of the time",
        [*figures, (percent(theirs), f"are right by {today.words}")],
        " ".join([_between(low, high, "share of right predictions"), *cut_off]).strip(),
        f"{opening} is right {percent(theirs)} of the time, so {_subject(focus)} is right {gain}. "
        f"{today.sureness(result, 'accuracy', interval, theirs)}",
        [] if outcome.is_constant else doubts_of_size(lead / (1 - theirs or 1), today),
    )


def _ranking(focus: Focus, today: Yardstick) -> _Answer:
    interval, label = focus.result.interval(focus.outcome, "auc"), focus.result.task.positive_label
    share, (low, high) = percent(interval.estimate), percents(interval.low, interval.high)
    theirs = 0.5 if today.outcome.is_constant else today.outcome.estimate("auc") or 0.5
    rates = f'rates a row of "{label}" above one of the others {share} of the time'
    return _Answer(
        "auc",
        f"{_subject(focus)} {rates}",
        f"it {rates}",
        [(share, "of such pairs are in the right order"), (percent(theirs), f"are so by {today.words}")],
        _between(low, high, "share of such pairs"),
        f"{today.opening} does so {percent(theirs)} of the time. "
        f"{today.sureness(focus.result, 'auc', interval, theirs)}",
    )


def _rare_class(focus: Focus, today: Yardstick, tenth: TopTenth) -> _Answer:
    result, found, (low, high) = (
        focus.result,
        percent(tenth.found.estimate),
        percents(tenth.found.low, tenth.found.high),
    )
    rival = result.verdicts[today.outcome.id].top_tenth
    own, theirs = tenth.found.estimate or 0.0, (rival.found.estimate if rival else None) or 0.1
    share = float(np.average(focus.actual == result.classes.index(tenth.label), weights=result.tested_weights))
    other = "A tenth picked at random" if today.outcome.is_constant else f"The tenth picked by {today.words}"
    figures = [
        (found, f'of the rows of "{tenth.label}" are in its top tenth'),
        (f"{own / 0.1:.1f}×", "as many as in a random tenth"),
    ]
    figures += [
        (percent(10 * own * share), f'of that tenth are "{tenth.label}"'),
        (percent(share, int(share < 0.095)), f'of all the rows are "{tenth.label}"'),
    ]
    holds = f"{tense(result, 'rates', 'rated')} likeliest {tense(result, 'holds', 'held')} {found} of those"
    return _Answer(
        TOP_TENTH,
        f'the tenth of the rows that {_subject(focus)} {holds} where {focus.target} is "{tenth.label}"',
        f'the tenth of the rows that it {holds} that are "{tenth.label}"',
        figures,
        _between(low, high, "share found"),
        f"{other} holds {percent(theirs)} of them. {today.sureness(result, TOP_TENTH, tenth.found, theirs)}",
    )


def _savings(focus: Focus) -> str:
    """Only once the user has said what mistakes cost."""
    decision = focus.decision
    if not focus.task.has_class_of_interest or decision == Decision(
        decision.target, decision.positive, decision.threshold
    ):
        return ""
    costs, unit = Costs(focus.run, focus.outcome, decision), focus.naming.unit(decision.miss_column or "")
    # A cut-off that was chosen on these rows would flatter itself.
    fairer = costs.saving_of_choosing() if decision.threshold == costs.cheapest else None
    saving = saving_words(fairer or costs.saving(decision.threshold), unit)
    return f"On these rows, and at the costs that were given, acting on its predictions {saving}."
