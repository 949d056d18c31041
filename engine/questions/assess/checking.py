"""A check of a model in use, as the commands and the window ask for it."""

from collections.abc import Sequence

from engine.base.wording import counted
from engine.exports.documents import Json, keys_of, warning_documents
from engine.pages.blocks import Block, Report, Text
from engine.pages.reports import composed_report
from engine.pages.why.card import card_words, naming_of
from engine.questions.assess import CHECK_SECTIONS, CHECK_TITLE
from engine.questions.assess.monitoring import Monitoring, monitor
from engine.questions.assess.pages.summary import check_summary
from engine.questions.assess.pages.watch import history_page, verdict_words, watch_details, watch_page
from engine.study.presentation import Presentation
from engine.use.history import Check


def watch_report(found: Monitoring, checks: Sequence[Check], settings: Presentation) -> Report:
    card, check, naming = found.card, found.check, naming_of(found.card, settings)
    cut_off = [Text(note) for note in card.task.at(found.threshold).note_on_outputs()]
    blocks: dict[str, list[Block]] = {
        "summary": check_summary(found, naming),
        "check": watch_details(found, naming),
        "history": history_page(card, checks, naming),
        "model": [Text(f"{card.candidate.name} {card_words(card, naming)}"), *cut_off],
    }
    facts = check.date, f"{check.file}, {counted(check.rows, 'row')}"
    return composed_report(
        settings.titled(CHECK_TITLE, card.study), facts, CHECK_SECTIONS, lambda one: blocks[one.name], settings
    )


def monitoring_document(found: Monitoring, checks: tuple[Check, ...]) -> Json:
    check = found.check
    return {
        **keys_of(check, "rows", "outcomes", "verdict", "model", "date"),
        "headline": verdict_words(found),
        "metrics": found.metrics,
        "promised": found.card.intervals,
        "bias": found.bias,
        "ranges_held": found.held,
        "action": found.action,
        "shifted": [keys_of(shift, "column", "message", "size", "weight") for shift in check.shifted],
        "warnings": warning_documents(found.warnings),
        "notes": found.notes,
        "checks": [keys_of(one, "date", "file", "rows", "model", "verdict") for one in checks],
    }


class Checking:
    check, page, history = staticmethod(monitor), staticmethod(watch_page), staticmethod(history_page)
    report, document = staticmethod(watch_report), staticmethod(monitoring_document)
