"""The first page of a check on a model in use."""

from dataclasses import astuple, replace

from engine.base.wording import counted, percent, quoted
from engine.findings.uncertainty.intervals import Interval
from engine.pages.blocks import Axis, Block, Callout, Chart, KeyFigures, Series, Text
from engine.pages.focus import spanned
from engine.pages.naming import Naming
from engine.pages.standing.headline import small_share
from engine.pages.summary.main_drivers import DRIVERS
from engine.pages.summary.reliance import GRAVE, MINOR, SERIOUS, Caution, Reliance, cautions_of
from engine.pages.summary.yardsticks import TODAY, lead_words
from engine.questions.assess.monitoring import Monitoring
from engine.questions.assess.pages.watch import VERDICTS, action_words, bias_words
from engine.use.references import Reference

_WEIGHT_THAT_MATTERS = 0.1


def check_summary(found: Monitoring, naming: Naming) -> list[Block]:
    card, check, target = found.card, found.check, naming.called(found.card.study.target)
    shifted = f"{len(check.shifted):,} of {len(card.candidate.columns):,}", "inputs have shifted"
    leaned_on = sorted((one for one in card.references if one.weight > 0), key=lambda one: -one.weight)
    if not found.metrics:
        moved = (
            f"{counted(len(check.shifted), 'input has', 'inputs have')} shifted"
            if check.shifted
            else "No input has clearly shifted"
        )
        answer: list[Block] = [
            Text(f"This file has no outcomes for {target}, so the error cannot be checked. {moved}.", "lead"),
            KeyFigures([(f"{check.rows:,}", "rows were looked at"), shifted]),
        ]
        chart = _weights_chart(leaned_on[:10], naming)
    else:
        answer, chart = _ANSWERS[card.task.predicts](found, naming, shifted)
    return [*answer, *action_words(found), _reliance(found, naming), *_drivers(found, leaned_on[:3], naming), *chart]


def _of_numbers(found: Monitoring, naming: Naming, shifted: tuple[str, str]) -> tuple[list[Block], list[Chart]]:
    card, unit, target = found.card, naming.unit(found.card.study.target), naming.called(found.card.study.target)
    now, promised = found.metrics["mae"], card.promise.loss
    own, blind, precedent = now.estimate or 0.0, found.blind_miss or 0.0, card.known.columns.get(card.study.target)
    may_be_years = (
        precedent and 1_000 <= precedent.low <= precedent.high <= 2_500 and not unit.sign and not card.decimals
    )
    share = small_share(own / found.mean_outcome) if found.mean_outcome and not may_be_years else ""
    amount, side = lead_words(1 - own / blind if blind else 0.0)
    guess = "one flat rate" if card.study.exposure else "the average"
    lead = (
        f"{VERDICTS[found.check.verdict]} On {counted(found.check.outcomes, 'new row')}, "
        f"predictions of {target} were off by "
    )
    lead += f"{unit.gap(own)} on average" + f", or {share} of its average value" * bool(share) + "."
    figures = [(unit.gap(own), "average miss now"), (unit.gap(promised.estimate), "average miss in its test")]
    figures += [(percent(found.held), "of the outcomes were in their ranges")] * (found.held is not None)
    comparison = (
        f"Guessing {guess} for these rows, even with hindsight, is off by {unit.gap(blind)}. "
        f"The model's miss is {amount} {side}."
    )
    blocks: list[Block] = [
        Text(lead, "lead"),
        KeyFigures([*figures, shifted]),
        Text(TODAY, "heading"),
        Text(comparison),
    ]
    axis = Axis(
        unit.heading("Average miss"),
        style="duration" if unit.is_duration else "share" if unit.is_fraction else "number",
    )
    return blocks, [_then_and_now(axis, promised, now)]


def _of_classes(found: Monitoring, naming: Naming, shifted: tuple[str, str]) -> tuple[list[Block], list[Chart]]:
    card, right, label = found.card, found.metrics["accuracy"], found.card.task.positive_label
    now, promised = found.metrics[card.task.watched], card.promise.loss
    amount, side = lead_words(1 - (now.estimate or 0) / promised.estimate if promised.estimate else 0.0)
    lead = f"{VERDICTS[found.check.verdict]} On {counted(found.check.outcomes, 'new row')}, it got "
    lead += f"{naming.called(card.study.target)} right {percent(right.estimate)} of the time."
    figures = [(percent(right.estimate), "of the rows were predicted correctly")]
    if (recall := found.metrics["recall"].estimate) is not None:
        figures.append((percent(recall), f'of the rows of "{label}" were found'))
    figures += [(amount, f"{side} error in its chances than in its test"), shifted]
    comparison = (
        f"Guessing the commonest class of these rows is right {percent(1 - (found.blind_miss or 0))} of the "
        "time, but tells no row from another."
    )
    blocks: list[Block] = [Text(lead, "lead"), KeyFigures(figures), Text(TODAY, "heading"), Text(comparison)]
    return blocks, [_then_and_now(Axis("Error in its chances, lower is better"), promised, now)]


def _of_durations(found: Monitoring, naming: Naming, shifted: tuple[str, str]) -> tuple[list[Block], list[Chart]]:
    card, order = found.card, found.metrics["concordance"].estimate
    now, promised = found.metrics[card.task.watched], card.promise.loss
    amount, side = lead_words(1 - (now.estimate or 0) / promised.estimate if promised.estimate else 0.0)
    lead = f"{VERDICTS[found.check.verdict]} On {counted(found.check.outcomes, 'new row')}, the error in its "
    lead += f"{naming.in_text(card.task.chance_words)} was {amount} {side} than in its test."
    figures = [
        (amount, f"{side} error than in its test"),
        (percent(order), "of pairs were in the right order"),
        shifted,
    ]
    amount, side = lead_words(1 - (now.estimate or 0) / found.blind_miss if found.blind_miss else 0.0)
    comparison = f"Its error is {amount} {side} than that of one chance for all these rows, chosen with hindsight."
    blocks: list[Block] = [Text(lead, "lead"), KeyFigures(figures), Text(TODAY, "heading"), Text(comparison)]
    return blocks, [_then_and_now(Axis("Error in its chances, lower is better"), promised, now)]


_ANSWERS = {"numbers": _of_numbers, "classes": _of_classes, "durations": _of_durations}


def _then_and_now(axis: Axis, promised: Interval, now: Interval) -> Chart:
    bars = spanned("bars", [astuple(promised), astuple(now)])
    names = Axis(names=["In its test", "On the new rows"])
    return Chart("Promised and achieved", axis, names, [bars], "The lines are 95% intervals.")


def _weights_chart(references: list[Reference], naming: Naming) -> list[Chart]:
    bars = Series("bars", [one.weight for one in references], list(range(len(references))))
    names = Axis(names=[naming.called(one.name) for one in references])
    axis = Axis("Share of what moves the predictions", style="share")
    return [Chart("What the model leans on", axis, names, [bars])] * bool(references)


def _drivers(found: Monitoring, references: list[Reference], naming: Naming) -> list[Block]:
    shifts, items = {shift.column: shift.message for shift in found.check.shifted}, []
    for one in references:
        words = f"It makes {percent(one.weight)} of what moves the predictions"
        change = (
            f", and has shifted. {naming.in_text(shifts[one.name])}"
            if one.name in shifts
            else ", and has not clearly shifted."
        )
        items.append(Text(words + change, "item", naming.called(one.name)))
    return [Text(DRIVERS, "heading"), *items] if items else []


def _reliance(found: Monitoring, naming: Naming) -> Callout:
    check, cautions = found.check, []
    if found.standing == "worse":
        cautions.append(Caution(GRAVE, "Its error is clearly larger than promised. Fit it again on recent rows."))
    if found.is_biased:
        cautions.append(Caution(GRAVE, f"{bias_words(found, naming)} That is clearly more than in its test."))
    if "mae" in found.metrics and (found.metrics["mae"].estimate or 0) >= (found.blind_miss or 0):
        cautions.append(Caution(SERIOUS, "On these rows it did no better than one guess for them all."))
    if not found.metrics:
        cautions.append(
            Caution(SERIOUS, "Only outcomes can show whether it still holds. Check again once they are known.")
        )
    if check.shifted:
        matters = not found.metrics and any(shift.weight >= _WEIGHT_THAT_MATTERS for shift in check.shifted)
        names = quoted((naming.called(shift.column) for shift in check.shifted), 4)
        cautions.append(
            Caution(SERIOUS if matters else MINOR, f"These rows differ in {names} from those that it learnt from.")
        )
    for warning in found.warnings:  # With outcomes, the figures already include what a few odd rows did.
        is_counted = found.metrics and warning.code == "out-of-range"
        cautions += [replace(one, gravity=MINOR) if is_counted else one for one in cautions_of([warning], naming)]
    return Reliance(cautions, "Check it again as new outcomes come in.", "You can go on using it").in_full()
