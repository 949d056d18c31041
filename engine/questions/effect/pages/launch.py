"""The answer for a change that began on a date, and the tests behind its interval."""

import numpy as np

from engine.base.wording import counted, listed, percent, quoted
from engine.findings.uncertainty.gaps import Gap
from engine.pages.blocks import Axis, Block, Cell, Chart, KeyFigures, Listing, Number, Series, Text
from engine.pages.focus import count_cell
from engine.pages.summary.reliance import SERIOUS, Caution, Reliance, cautions_of
from engine.questions.effect.launch.result import LaunchFocus, LaunchResult, Placebo
from engine.questions.effect.pages.words import amounts_of
from engine.tables.table import SECONDS_PER_DAY

_MOST_POINTS = 1_500


def effect_of(result: LaunchResult) -> Gap:
    assert result.effect
    return result.effect


def _subject(focus: LaunchFocus) -> str:
    treated = focus.result.treated
    if len(treated) > 3:
        return f"{focus.target} in the {len(treated):,} series that got it"
    return f"{focus.target} in {quoted(treated)}" if any(treated) else focus.target


def _each(result: LaunchResult) -> str:
    if result.treated[1:]:
        return f" in the average series and {result.unit}"
    return f" in the average {result.unit}" * (result.periods_after > 1)


def _since(result: LaunchResult) -> str:
    first, last = result.labels[result.start], result.labels[-1]
    return f"In {first}" if first == last else f"From {first} to {last}"


def effect_sentence(focus: LaunchFocus) -> str:
    result, effect, amounts = focus.result, effect_of(focus.result), amounts_of(focus)
    if not effect.is_clear:
        gap = f"the gap from what was expected is {amounts.with_interval(effect)}{_each(result)}"
        return f"{_since(result)}, the effect on {_subject(focus)} is not clear: {gap}."
    share = abs(effect.estimate) / result.without if result.is_relative else 0
    side = f"{percent(share, int(share < 0.1))} " * bool(share) + ("above" if effect.estimate > 0 else "below")
    size = amounts.with_interval(effect, is_signed=False)
    words = f"{_since(result)}, {_subject(focus)} ran {side} what was expected without the change"
    return f"{words}, by {size}{_each(result)}."


def plain_sentence(focus: LaunchFocus) -> str:
    result, amounts = focus.result, amounts_of(focus)
    reasons = ["its own trend and season"] * bool(result.past_tests) + ["the other series"] * bool(result.peers)
    reasons += map(focus.called, result.study.input_columns)
    drift = amounts.change(result.raw - effect_of(result).estimate)
    plain = f"The plain difference, after less before, is {amounts.change(result.raw)}"
    return f"{plain}, but {drift} was to be expected anyway, going by {listed(reasons, 5)}."


def headline(focus: LaunchFocus) -> str:
    return f"{effect_sentence(focus)} {plain_sentence(focus)}"


def reliance(focus: LaunchFocus) -> Reliance:
    result, effect, amounts = focus.result, effect_of(focus.result), amounts_of(focus)
    whom = " to these series alone" * bool(result.peers)
    words = f"Chance did not decide it, so whatever else happened{whom} from {result.labels[result.start]} counts too."
    cautions = [Caution(SERIOUS, words)]
    if effect.is_clear:
        nearest = amounts.size(effect.clearance)
        size = amounts.size(abs(effect.estimate))
        words = f"To erase the effect, an unseen cause would have to move {focus.target} by {size}"
        cautions.append(Caution(SERIOUS, f"{words}; at {nearest}, the interval would reach zero."))
    condition = "The interval comes from the gaps that the same test found where nothing happened."
    return Reliance([*cautions, *cautions_of(result.warnings, focus.naming)], condition)


def opening(focus: LaunchFocus) -> list[Block]:
    lead = Text(effect_sentence(focus), "lead"), Text(plain_sentence(focus))
    return [*lead, reliance(focus).in_brief(), *map(focus.naming.warning, focus.result.warnings)]


def _time_axis(focus: LaunchFocus) -> tuple[Axis, np.ndarray]:
    result = focus.result
    if result.is_dated:
        return Axis(style="date"), result.times / SECONDS_PER_DAY
    return Axis(focus.called(result.study.scheme.time or ""), style="year"), result.times


def course_chart(focus: LaunchFocus) -> list[Chart]:
    """Its points are the table's own rows."""
    result, start, (axis, times) = focus.result, focus.result.start, _time_axis(focus)
    if not focus.presentation.row_level:
        return []
    after = len(times) - start
    shown = slice(max(start - min(max(4 * after, 36), _MOST_POINTS), 0), None)
    happened, expected = result.happened[shown], result.expected[start:]
    ends, turn = (
        np.nanquantile(np.append(happened, expected), [0, 1]).tolist(),
        float(times[start - 1 : start + 1].mean()),
    )
    series = [
        Series("guide", [turn, turn], ends),
        Series("trace" if after > 3 else "line", times[shown].tolist(), happened.tolist(), "What happened"),
        Series(
            "curve" if after > 3 else "line",
            times[start:].tolist(),
            expected.tolist(),
            "Expected without the change",
            colour=1,
        ),
    ]
    caption = "The dashed line is the change. Nothing that the series did after it went into what was expected."
    return [
        Chart("With and without the change", axis, amounts_of(focus).axis(focus.target), series, caption, is_wide=True)
    ]


def _size(result: LaunchResult, gap: float) -> float:
    return float(np.expm1(gap)) if result.is_relative else gap


def _real_size(result: LaunchResult) -> float:
    return effect_of(result).estimate / (result.without if result.is_relative else 1)


def _tests_chart(focus: LaunchFocus) -> Chart:
    result = focus.result
    tests = {"Earlier dates": result.past_tests, "Untreated series": result.series_tests}
    lines = {name: [_size(result, one.gap) for one in own] for name, own in tests.items() if own}
    lines["The change"] = [_real_size(result)]
    series, count = list[Series](), 0
    for (name, gaps), colour in zip(lines.items(), (*(0, 2)[: len(lines) - 1], 1)):
        series.append(
            Series("points", list(range(count + 1, (count := count + len(gaps)) + 1)), gaps, name, colour=colour)
        )
    axis = Axis("Gap from what was expected", style="share") if result.is_relative else amounts_of(focus).axis("Gap")
    zero = Series("guide", [0, count + 1], [0, 0])
    return Chart("The same test, where nothing happened", Axis("Test", style="count"), axis, [zero, *series])


def _tests_words(focus: LaunchFocus) -> str:
    result = focus.result
    tests: tuple[Placebo, ...] = (*result.past_tests, *result.series_tests)
    larger = sum(abs(_size(result, one.gap)) >= abs(_real_size(result)) for one in tests)
    dates = [f"from {counted(len(result.past_tests), 'earlier date')}"] * bool(result.past_tests)
    others = [f"{counted(len(result.series_tests), 'time')} on untreated series"] * bool(result.series_tests)
    words = (
        f"The same test was run {listed([*dates, *others])}. Of those, {larger or 'none'} found a gap as large as this."
    )
    if result.past_tests and result.window < len(result.times) - result.start:
        words += f" The past allowed tests of only {counted(result.window, result.unit)}, so their gaps are scaled up."
    return words + " Those of other series are scaled to how steady this one was." * bool(dates and others)


def placebos_page(focus: LaunchFocus) -> list[Block]:
    rows: list[list[Cell]] = [[name, Number(weight, percent(weight), True)] for name, weight in focus.result.peers[:15]]
    peers = [Listing("The untreated series that it follows", ["Series", "Weight"], rows)] * bool(rows)
    return [Text(_tests_words(focus)), _tests_chart(focus), *peers]


def figures_listing(focus: LaunchFocus) -> Listing:
    result, effect, amounts = focus.result, effect_of(focus.result), amounts_of(focus)
    periods, each = count_cell(result.periods_after), f"each {'series and ' * bool(result.treated[1:])}{result.unit}"
    rows: list[list[Cell]] = [
        [f"The effect, for {each}", *amounts.cells(effect), periods],
        ["The same, added up", *amounts.cells(effect.scaled(result.periods_after * len(result.treated))), periods],
        ["The plain difference", amounts.cell(result.raw), "", count_cell(result.row_count)],
    ]
    return Listing("", ["Figure", "Estimate", "95% interval", "Periods"], rows)


def answer_page(focus: LaunchFocus) -> list[Block]:
    return [*course_chart(focus), figures_listing(focus)]


def summary(focus: LaunchFocus) -> list[Block]:
    result, effect, amounts = focus.result, effect_of(focus.result), amounts_of(focus)
    figures = [
        (amounts.change(effect.estimate), f"the effect{_each(result)}"),
        (amounts.level(result.without + effect.estimate), "is what happened"),
        (amounts.level(result.without), "was expected without the change"),
        (amounts.change(result.raw), "the plain difference"),
    ]
    lead = Text(effect_sentence(focus), "lead"), KeyFigures(figures), Text(plain_sentence(focus))
    return [*lead, reliance(focus).in_full(), *(course_chart(focus) or [_tests_chart(focus)])]
