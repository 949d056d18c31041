"""The flags of a forecast, and what its command prints."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from engine.base.errors import UserError
from engine.base.wording import listed
from engine.commands.arguments import column_list, parse_choice
from engine.commands.terminal import print_blocks
from engine.methods.models.catalogue import MODELS
from engine.pages.assembly import page
from engine.pages.focus import Focus
from engine.pages.forecast_pages import forecast_listing, series_listing
from engine.pages.forecast_report import forecast_answer
from engine.pages.standing.answer import candidates_listing
from engine.study.choices import FORECAST, Scheme, Study
from engine.study.steps import Step
from engine.tables.options import NewFile
from engine.tables.reader import read_like
from engine.tables.steps import apply_steps
from engine.tables.table import Table

_MOST_PRINTED = 30


def forecast_from(flags: Namespace, table: Table, steps: tuple[Step, ...]) -> Study:
    prepared = apply_steps(table, steps)

    def columns(texts: list[str]) -> tuple[str, ...]:
        return tuple(name for text in texts for name in ([text] if prepared.has(text) else column_list(text)))

    as_given = "time", "horizon", "folds", "period", "combine", "gaps", "season", "country", "drop_last"
    scheme = Scheme(FORECAST, series=columns(flags.series), **{key: getattr(flags, key) for key in as_given})
    inputs = (tuple((name,) for name in columns(flags.features)),) if flags.features else ()
    models = tuple(parse_choice(text, MODELS) for text in flags.model)
    return Study(
        flags.target, input_sets=inputs, models=models, scheme=scheme, seed=flags.seed, metric=flags.metric, steps=steps
    )


def with_future(path: Path | None, table: Table, study: Study) -> tuple[Table, Study]:
    if not path:
        return table, study
    study = replace(study, scheme=replace(study.scheme, companion="future"))
    return replace(table, companion=read_like(NewFile(path), table)), study


def refuse_unsuited(flags: Namespace, study: Study) -> None:
    """`run` has the flags of every kind of study."""
    names = (
        ("save_model", "choose", "relativities", "compare_groups", "known_beforehand")
        if study.scheme.is_forecast
        else ("output", "future")
    )
    if given := [f"--{name.replace('_', '-')}" for name in names if getattr(flags, name)]:
        kind = "a forecast" if study.scheme.is_forecast else "no forecast"
        raise UserError(f"This project is {kind}, so it has no use for {listed(given)}.")


def print_forecast(focus: Focus) -> None:
    listing = series_listing(focus) if len(focus.run.panel) > 1 else forecast_listing(focus)
    if len(listing.rows) > _MOST_PRINTED:
        listing = replace(
            listing, title=f"The first {_MOST_PRINTED} of {len(listing.rows):,}", rows=listing.rows[:_MOST_PRINTED]
        )
    print_blocks([*forecast_answer(focus), candidates_listing(focus.result), listing])
    print_blocks(page(focus, "compare") if focus.against else [])
