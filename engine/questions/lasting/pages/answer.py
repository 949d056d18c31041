"""The answer in a manager's words, the verdict, and the first page of a report."""

from dataclasses import replace

from engine.base.wording import counted, name_words, percent
from engine.findings.result import Result
from engine.pages.blocks import Block, KeyFigures, Text
from engine.pages.focus import Focus
from engine.pages.naming import PLAIN, Naming
from engine.pages.standing.headline import lead_in_error, with_caveats
from engine.pages.standing.rests_on import doubts_of_inputs
from engine.pages.summary.reliance import GRAVE, MINOR, OWN_WORDS, Caution, Reliance, cautions_of, warnings_about
from engine.pages.summary.yardsticks import TODAY, doubts_of_worth, yardstick
from engine.questions.lasting.curves import Curve, Share, by_risk, lasting_of, share_by_parts, whole_curve
from engine.questions.lasting.pages.curves import risk_chart
from engine.questions.lasting.pages.drivers import what_moves_the_time
from engine.validation.scores import Outcome

_SUBJECTS = ("customer", "client", "patient", "employee", "member", "subscriber", "invoice", "loan", "ticket", "order")


def _of_100(share: float) -> str:
    return f"{100 * share:.{int(not 0.0095 <= share < 0.995 and 0 < share < 1)}f}"


def _span(found: Share) -> str:
    return f"95% interval {_of_100(found.low)} to {_of_100(found.high)}"


def _subjects(result: Result) -> str:
    study = result.study
    names = *study.outcome_columns, *study.input_columns, *study.afterwards, study.scheme.group or ""
    words = {word for name in names for word in name_words(name)}
    usual = "customers" if words & {"churn", "churned"} else "rows"
    return next((f"{word}s" for word in _SUBJECTS if word in words), usual)


def _overall(result: Result) -> Share:
    found = whole_curve(result).share_by(lasting_of(result).within)
    assert found
    return found


def _ends(result: Result, part: str, curves: list[Curve]) -> tuple[str, Share, Share] | None:
    """The safest part and the riskiest, if they clearly differ."""
    low, high = (curves[end].share_by(lasting_of(result).within) if curves else None for end in (0, -1))
    return (part, low, high) if low and high and low.high < high.low else None


def _lead(result: Result, outcome: Outcome, naming: Naming) -> str:
    lasting, overall = lasting_of(result), _overall(result)
    part, curves = by_risk(result, outcome)
    rule = f" (that is, {lasting.rule})" * (lasting.verb == "end")
    words = f"Of 100 {_subjects(result)} like these, {_of_100(overall.share)} {lasting.verb}{rule} within "
    words += f"{lasting.span(lasting.within)}; {_span(overall)}."
    if (fairer := share_by_parts(result, curves)) is not None and not overall.low <= fairer <= overall.high:
        words += f" It is nearer {_of_100(fairer)} after allowing for some kinds being watched for less time."
    if not (ends := _ends(result, part, curves)):
        return naming.in_text(words) + " The model does not clearly tell which." * (not result.beats_baseline(outcome))
    (part, low, high), do = ends, "are" if lasting.verb.startswith("are ") else "do"
    first, last = lasting.extremes
    words += f" In the {first} {part}, {_of_100(high.share)} {do}, and in the {last} {_of_100(low.share)}."
    return naming.in_text(words)


def _usual_time(result: Result, naming: Naming) -> str:
    lasting, table = lasting_of(result), whole_curve(result).table
    if table.median is not None:
        return naming.in_text(f"Half end within {lasting.span(table.median)}.")
    reach = naming.in_text(lasting.span(table.reach))
    return f"The table reaches {reach}, and most last longer, so it cannot give a usual time."


def headline(result: Result, naming: Naming = PLAIN) -> str:
    sentences = _lead(result, result.recommended, naming), _usual_time(result, naming)
    return with_caveats(result, naming, " ".join(sentences))


def reliance(focus: Focus) -> Reliance:
    result, outcome = focus.result, focus.outcome
    warnings = warnings_about(result, outcome)
    cautions = [*doubts_of_worth(focus, yardstick(focus)), *doubts_of_inputs(focus)]
    if not result.beats_baseline(outcome):
        cautions.append(Caution(MINOR, "The share of all the rows comes from the table itself, and needs no model."))
    condition = "The figures hold if the table has every row that began, each input is as it was at the start, "
    condition += "and the unfinished rows are like the others that lasted as long."
    return Reliance(
        [*cautions, *cautions_of(warnings, focus.naming, {"event-reversed": (GRAVE, OWN_WORDS)})], condition
    )


def _counts(result: Result, naming: Naming) -> str:
    lasting, ended = lasting_of(result), int((result.actual >= 0).sum())
    by = f" by {lasting.as_of}" * bool(lasting.as_of)
    words = f"Of the {counted(len(result.actual), 'row')}, {ended:,} had ended{by}: {naming.in_text(lasting.rule)}."
    unfinished = len(result.actual) - ended
    return words + f" The other {unfinished:,} count for as long as they had lasted." * bool(unfinished)


def _worth(focus: Focus) -> str:
    result, outcome = focus.result, focus.outcome
    own, blind = result.interval(outcome, "brier"), result.baseline.estimate("brier")
    if outcome.is_constant or own.estimate is None or not blind:
        return ""
    words = f'The model, "{outcome.name}", was tested on {counted(len(result.tested), "row")}, each hidden while it '
    words += f"learnt. Its chances have {lead_in_error(1 - own.estimate / blind)} {result.baseline_words}. "
    words += yardstick(focus).sureness(result, "brier", own, blind)
    if (order := outcome.estimate("concordance")) is not None:
        words += f" Of two rows, it picks the one that ends first {percent(order)} of the time, where a coin gets 50%."
    return " ".join(words.split())


def answer_page(focus: Focus) -> list[Block]:
    return [risk_chart(focus), Text(f"{_counts(focus.result, focus.naming)} {_worth(focus)}".strip())]


def summary(focus: Focus) -> list[Block]:
    result, naming, lasting = focus.result, focus.naming, lasting_of(focus.result)
    figures = [
        (percent(_overall(result).share), naming.in_text(f"{lasting.verb} within {lasting.span(lasting.within)}"))
    ]
    if ends := _ends(result, *by_risk(result, focus.outcome)):
        part, low, high = ends
        figures += [
            (percent(high.share), f"in the {lasting.extremes[0]} {part}"),
            (percent(low.share), f"in the {lasting.extremes[1]} {part}"),
        ]
    if (median := whole_curve(result).table.median) is not None and lasting.unit:
        figures.append((lasting.span(median), "for half to end"))
    worth = [Text(TODAY, "heading"), Text(words)] if (words := _worth(focus)) else []
    return [
        Text(with_caveats(result, naming, _lead(result, focus.outcome, naming)), "lead"),
        KeyFigures(figures),
        Text(f"{_usual_time(result, naming)} {_counts(result, naming)}"),
        *worth,
        reliance(focus).in_full(),
        *what_moves_the_time(focus, most=3),
        replace(risk_chart(focus), is_wide=True),
    ]
