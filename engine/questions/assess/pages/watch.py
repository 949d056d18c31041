"""A model in use: what it promised, how it did on a new file, and its checks over time."""

from collections.abc import Sequence
from datetime import date

from engine.base.wording import clock, counted, percent, quoted
from engine.findings.uncertainty.intervals import Interval
from engine.methods.scoring.metrics import METRICS
from engine.pages.blocks import Axis, Block, Cell, Chart, Listing, Number, Series, Text
from engine.pages.focus import count_cell, metric_axis, metric_cell
from engine.pages.gaps import Amounts
from engine.pages.naming import PLAIN, Naming
from engine.pages.standing.answer import span_words
from engine.pages.why.card import shower, with_span
from engine.questions.assess.monitoring import Monitoring, model_label
from engine.use.chosen import Card
from engine.use.history import Check

VERDICTS = {
    "as-expected": "The model is doing as expected.",
    "worse": "The model is doing worse than promised.",
    "better": "The model is doing better than promised.",
}


def verdict_words(found: Monitoring, naming: Naming = PLAIN) -> str:
    card, check = found.card, found.check
    shifted = f"{counted(len(check.shifted), 'input has', 'inputs have')} shifted." if check.shifted else ""
    if not found.metrics:
        absent = f'"{check.file}" has no outcomes for "{card.study.target}", so the error cannot be checked.'
        return f"{absent} {shifted or 'No input has clearly shifted.'}"
    show = shower(card, metric := METRICS[card.task.watched], naming)
    sentences = [
        VERDICTS[check.verdict],
        f'On {counted(check.outcomes, "row")} of "{check.file}" its {metric.label} was '
        f"{with_span(show, found.metrics[metric.name])}, "
        f"against {show(card.promise.loss.estimate)} in its test.",
    ]
    recall, promised = found.metrics.get("recall", Interval(None)), card.intervals.get("recall", Interval(None))
    if recall.estimate is not None and promised.estimate is not None:
        rows = f'of the rows of "{card.task.positive_label}"'
        sentences.append(f"It found {percent(recall.estimate)} {rows}, against {percent(promised.estimate)}.")
    if found.is_biased:
        sentences.append(bias_words(found, naming))
    return " ".join([*sentences, shifted]).strip()


def action_words(found: Monitoring) -> list[Block]:
    if not (action := found.action):
        return []
    amounts, effect = Amounts(is_share=True), action.effect
    share = f'the share of "{found.card.task.positive_label}"'
    words = f"What acting did to {share} is not clear: {amounts.with_interval(effect)}."
    if effect.is_clear:
        verb = "raised" if effect.estimate > 0 else "lowered"
        words = f"Acting {verb} {share} by {amounts.with_interval(effect, is_signed=False)}."
    words += f" It was {percent(action.share_acted)} in the {counted(action.acted, 'row')} that were acted on, and "
    words += (
        f"{percent(action.share_untouched)} in the {action.untouched:,} left untouched. The model is judged without "
    )
    return [Text("Did the action work?", "heading"), Text(f"{words}the first, with the second standing in for them.")]


def bias_words(found: Monitoring, naming: Naming = PLAIN) -> str:
    card, bias = found.card, found.bias or 0.0
    side = "too high" if bias > 0 else "too low"
    if card.task.has_units:
        return (
            "Its predictions ran "
            f"{(clock if card.is_duration else naming.unit(card.study.target).gap)(abs(bias))} {side} on average."
        )
    lean = f"{100 * abs(bias):.1f} points {side}" if abs(bias) >= 5e-4 else "neither too high nor too low"
    return f"Its {card.task.chance_words.replace('chance', 'chances', 1)} ran {lean} on average."


def watch_page(found: Monitoring, naming: Naming = PLAIN) -> list[Block]:
    return [Text(verdict_words(found, naming), "lead"), *action_words(found), *watch_details(found, naming)]


def watch_details(found: Monitoring, naming: Naming) -> list[Block]:
    card, blocks = found.card, list[Block]()
    if found.bias is not None and not found.is_biased:
        blocks.append(Text(f"{bias_words(found, naming)} That is no clear change from its test."))
    if card.ranges and found.held is not None:
        blocks.append(
            Text(
                f"The ranges held {percent(found.held)} of the outcomes, and should hold about {card.ranges.level:.0%}."
            )
        )
    blocks += [*map(naming.warning, found.warnings), *(Text(note, "item") for note in found.notes)]
    if shifts := found.check.shifted:
        rows: list[list[Cell]] = [
            [naming.called(one.column), Number(one.weight, percent(one.weight), True), naming.in_text(one.message)]
            for one in shifts
        ]
        tips = "", "Its share of what moves the predictions.", "The largest change that is more than luck."
        blocks.append(Listing("Inputs that have shifted, worst first", ["Input", "Weight", "What changed"], rows, tips))
    cut_off = [Text(note, "quiet") for note in card.task.at(found.threshold).note_on_outputs()]
    return [*blocks, _promised_and_achieved(found), *cut_off] if found.metrics else blocks


def _promised_and_achieved(found: Monitoring) -> Listing:
    rows: list[list[Cell]] = []
    for name, achieved in found.metrics.items():
        metric, promised = METRICS[name], found.card.intervals.get(name, Interval(None))
        if achieved.estimate is not None:
            cells = (
                (
                    metric_cell(metric, one.estimate),
                    span_words(metric, one, metric.digits_to_tell_apart(one.low, one.high)),
                )
                for one in (promised, achieved)
            )
            rows.append([metric.label, *(cell for pair in cells for cell in pair)])
    return Listing("Promised and achieved", ["Metric", "Promised", "95% interval", "Achieved", "95% interval"], rows)


def history_page(card: Card, checks: Sequence[Check], naming: Naming = PLAIN) -> list[Block]:
    """The chart has this model's checks; the table has those of earlier models too."""
    if not checks:
        return []
    metric, rows = METRICS[card.task.watched], list[list[Cell]]()
    for check in reversed(checks):
        shifted = quoted((naming.called(shift.column) for shift in check.shifted), 3)
        rows.append(
            [
                check.date,
                check.file,
                count_cell(check.rows),
                check.verdict.replace("-", " "),
                check.model,
                shifted,
            ]
        )
    listing = Listing("Checks", ["Date", "File", "Rows", "Verdict", "Model", "Shifted"], rows)
    own = [(check.date, check.achieved) for check in checks if check.achieved and check.model == model_label(card)]
    if not own:
        return [listing]
    days = [float((date.fromisoformat(day) - date(1970, 1, 1)).days) for day, _ in own]
    achieved, low, high = zip(*((value, *(value if end is None else end for end in ends)) for _, (value, *ends) in own))
    ends, promised = [days[0] - 3, days[-1] + 3], card.promise.loss.estimate or 0.0
    series = [Series("guide", ends, [promised] * 2), Series("line", days, achieved, low=low, high=high)]
    caption = "The dashed line is the promise, and the band each check's 95% interval."
    return [
        Chart(
            f"{metric.label} at each check",
            Axis("Date", style="date"),
            metric_axis(metric, naming.unit(card.study.target)),
            series,
            caption,
        ),
        listing,
    ]
