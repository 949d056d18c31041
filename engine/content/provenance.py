"""Where a result came from: the data, and the method in a paragraph."""

from collections import Counter, defaultdict

from engine.content.blocks import Block, Cell, Listing, Number, Text
from engine.content.focus import Focus, count_cell
from engine.content.headline import question
from engine.methods.encoders import ENCODERS
from engine.methods.models import MODELS
from engine.methods.schemes import describe_scheme
from engine.validation.result import Result
from engine.wording import counted, listed, quoted


def data_page(focus: Focus) -> list[Block]:
    table, result = focus.original, focus.result
    source = table.source
    rows: list[list[Cell]] = [
        ["File", source.name + (f', sheet "{source.decided.sheet}"' if source.decided.sheet else "")]
    ]
    rows += [["SHA-256", source.checksum], ["Rows read", f"{len(table):,}"], ["Rows used", f"{len(result.actual):,}"]]
    if table.companion and result.study.scheme.companion:
        rows.append(
            [
                f"{result.study.scheme.companion.capitalize()} file",
                f"{table.companion.source.name} ({table.companion.source.checksum})",
            ]
        )
    rows += [["Predicted", focus.target], ["Inputs", listed(result.study.input_columns, 100)]]
    rows += [[f"Step {number}", step] for number, step in enumerate(preparation_steps(result), 1)]
    notes = table.notes
    if not focus.presentation.row_level:  # The reader's notes quote cells.
        reasons = Counter(row.reason for row in source.skipped)
        notes = [f"{counted(count, 'row')} skipped: {reason}." for reason, count in reasons.items()]
    return [Listing("", ["Item", "Value"], rows), *(Text(note, "item") for note in (*result.notes, *notes))]


def preparation_steps(result: Result) -> list[str]:
    study = result.study
    merging = [f"Merge categories with fewer than {study.min_level} training rows, inside each split"] * bool(
        study.min_level
    )
    return [
        *map(str, study.steps),
        *merging,
        *[f"Model the log of {study.target}, and score in its own units"] * study.log_target,
    ]


def methods_paragraph(result: Result) -> str:
    study = result.study
    sentences = [
        f"{counted(len(result.outcomes), 'candidate')} and a baseline were tested "
        f"on the same splits by {describe_scheme(study.scheme)}."
    ]
    if result.naive:
        sentences.append("The last known values come from each split's training rows, so they look as far ahead.")
    for outcome in result.succeeded[:6]:
        columns = defaultdict(list)
        for name, encoder in outcome.encoders.items():
            columns[encoder].append(name)
        if columns:
            uses = [
                f"{ENCODERS[encoder].label.lower()} encoding for {quoted(names, 3)}"
                for encoder, names in columns.items()
            ]
            sentences.append(f"{outcome.name} used {listed(uses)}.")
    sentences.append(
        "Encoding, the filling of missing numbers with the mean, "
        "and scaling were learnt from each split's training rows alone."
    )
    if study.tune:
        sentences.append("Settings were tuned by 3-fold validation inside those rows.")
    sentences.append("Estimates pool the held-out predictions of each pass through the table, and average the passes.")
    sentences.append(
        "Intervals come from a jackknife over the held-out errors, widened to allow for the luck of the fit; "
        "comparisons are paired, with Holm's adjustment."
    )
    versions = listed(f"{name} {version}" for name, version in result.versions.items())
    return " ".join([*sentences, f"The seed was {study.seed}; the versions were {versions}."])


def settings_listing(result: Result) -> Listing:
    study = result.study
    rows: list[list[Cell]] = [["Target", study.target], ["Task", study.task or ""]]
    rows += [["Class of interest", study.positive]] if study.positive else []
    rows += [["Known only afterwards", listed(study.afterwards, 100)]] if study.afterwards else []
    rows += [
        ["Question", question(result)],
        ["Scheme", describe_scheme(study.scheme)],
        ["Splits", count_cell(result.splits)],
        ["Seed", Number(study.seed, str(study.seed))],
    ]
    rows += [["Ranked by", result.metric.label], ["Tuned", "yes" if study.tune else "no"]]
    for outcome in result.outcomes:
        model, encoder = outcome.candidate.model, outcome.candidate.encoder
        settings = ", ".join(f"{name}={value:g}" for name, value in MODELS.settings(model).items())
        inputs = listed(map(":".join, outcome.candidate.features), 100)
        rows.append([outcome.name, f"{model.name} {settings}".strip() + f"; encoder {encoder}; inputs {inputs}"])
    return Listing("", ["Setting", "Value"], [*rows, *map(list, result.versions.items())])
