"""A ledger's test, date by date."""

from engine.base.wording import figure
from engine.explain.totals import totals_by_date
from engine.pages.blocks import Block, Cell, Listing, Number, Text
from engine.pages.data.windows import windows_chart
from engine.pages.focus import Focus, count_cell
from engine.tables.table import iso_date


def dates_page(focus: Focus) -> list[Block]:
    result, table, history = focus.result, focus.run.table, focus.result.study.history
    assert history
    outcomes = [focus.outcome, *(one for one in result.naive[:1] if one is not focus.outcome)]
    own, *others = (totals_by_date(table, result, one) for one in outcomes)
    rows: list[list[Cell]] = []
    for at, (date, actual) in enumerate(zip(own.dates, own.actual.tolist())):
        rows.append([iso_date(date), count_cell(own.customers[at]), Number(actual, figure(actual))])
        for predicted in (float(one.predicted[at]) for one in (own, *others)):
            miss = predicted / actual - 1 if actual else None
            rows[-1] += [Number(predicted, figure(predicted)), Number(miss, f"{miss:+.0%}" if actual else "", True)]
    header = ["As of", "Customers", "Actual", *(name for one in outcomes for name in (one.name, "Off by"))]
    words = f"At each date, the model predicted the next {history.period} for every customer known by then. "
    words += "Errors in single customers cancel out in a total, but a good or a bad season for all of them does not."
    title = f"The total of {focus.target}" if result.task.has_units else f'How many were "{result.task.positive_label}"'
    return [Text(words), Listing(title, header, rows), windows_chart(table, history)]
