"""The planner's changes to a forecast, and how the earlier ones turned out."""

from engine.base.wording import counted
from engine.pages.blocks import Block, Cell, Listing, Text
from engine.questions.forecast.overrides import Placed, Planned
from engine.questions.forecast.pages.forecasts import typed_cell
from engine.questions.forecast.pages.shocks import value_cell
from engine.questions.forecast.result import ForecastFocus
from engine.questions.forecast.spans import main_span


def changes_listings(focus: ForecastFocus) -> list[Listing]:
    """Those in force, and those that can be judged."""
    planned, listings = Planned(focus), []

    def about(one: Placed, model: float) -> list[Cell]:
        return [planned.where(one), value_cell(focus, model), typed_cell(focus, one.value)]

    header = ["For", "Model's figure", "Your figure"]
    if own := [planned.figure(one.series, one.start, one.stop) for one in planned.in_force]:
        rows = [[*about(one, now.override.model), now.override.reason] for one, now in zip(planned.in_force, own)]
        listings.append(Listing("Your changes", [*header, "Reason"], rows, figures=own))
    rows = []
    for one, actual in planned.judged if focus.presentation.row_level else ():
        gain = abs(one.override.model - actual) - abs(one.value - actual)
        verdict = "Helped" if gain > 0 else "Hurt" if gain < 0 else "Neither"
        rows.append([*about(one, one.override.model), value_cell(focus, actual), verdict, one.override.reason])
    judged = Listing("How your earlier changes turned out", [*header, "What happened", "Result", "Reason"], rows)
    return [*listings, judged] if rows else listings


def changes_in_words(focus: ForecastFocus) -> list[str]:
    planned, run, panel = Planned(focus), focus.run, focus.run.panel
    words = ""
    if planned.in_force:
        words = f"You made {counted(len(planned.in_force), 'change')} to this forecast"
        if panel.whole is not None:
            span = main_span(panel, run.result.spans)
            final = planned.over(planned.final, panel.whole, span.start, span.stop)
            words += f", and {span.in_a_sentence} now stands at {focus.unit.value(final, 4)}"
        words += ". The ranges and the past tests are those of the model's own figures."
    return list(filter(None, (words, planned.conflict, planned.hindsight)))


def changes_page(focus: ForecastFocus) -> list[Block]:
    if listings := changes_listings(focus):
        return [*map(Text, changes_in_words(focus)), *listings]
    words = "You have changed no figure. Type over one on the Forecast page, or in the planning sheet. "
    return [Text(f"{words}When newer data comes, this page says whether that helped.", "quiet")]
