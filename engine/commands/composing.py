"""The flags that say what a report holds and how it reads."""

from argparse import Namespace
from collections.abc import Collection, Sequence
from dataclasses import replace

from engine.base.errors import UserError
from engine.base.wording import listed
from engine.commands.arguments import assignment
from engine.pages.page import Page
from engine.study.presentation import Presentation


def composed(flags: Namespace, old: Presentation, offered: Sequence[Page], columns: Collection[str]) -> Presentation:
    new = replace(
        old,
        **{
            key: value for key in ("title", "author", "note", "row_level") if (value := getattr(flags, key)) is not None
        },
    )
    for key, flag, texts in (("name", "--display-name", flags.display_name), ("unit", "--unit", flags.unit)):
        for column, value in (assignment(flag, text, columns) for text in texts):
            new = new.labelling(column, **{key: value})
    if flags.logo:
        from engine.exports.logo import read_logo  # Deferred: few commands need Pillow.

        new = replace(new, logo=read_logo(flags.logo))
    return new if flags.sections is None else new.ticking(_ticks(flags.sections, offered))


def _ticks(text: str, offered: Sequence[Page]) -> dict[str, bool]:
    asked, names = [name.strip().lower() for name in text.split(",")], [section.name for section in offered]
    if unknown := [name for name in asked if name not in (*names, "usual")]:
        remedy = f'It can have {listed(names, 20)}; "usual" stands for the default ones.'
        raise UserError(f'This report has no section "{unknown[0]}".', remedy)
    return {one.name: one.name in asked or (one.is_usual and "usual" in asked) for one in offered}
