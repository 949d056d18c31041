"""Where a result came from: the data, and the method in a paragraph."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from engine.findings.result import Result
from engine.methods.encoders import ENCODERS
from engine.methods.models import deviance_power, model_of
from engine.methods.schemes import describe_scheme, is_assessment
from engine.pages.blocks import Block, Cell, Listing, Number, Text
from engine.pages.focus import Focus, count_cell
from engine.pages.headline import question
from engine.step_kinds import joined_tables
from engine.study import Study
from engine.wording import counted, listed, quoted, spelt


def data_page(focus: Focus) -> list[Block]:
    table, result = focus.run.original, focus.result
    source, companion = table.source, result.study.scheme.companion
    sheet = f', sheet "{source.decided.sheet}"' if source.decided.sheet else ""
    rows: list[list[Cell]] = [["File", source.name + sheet], ["SHA-256", source.checksum]]
    if source.parts:
        rows = [["Stacked", f"{part.label} ({part.checksum})"] for part in source.parts]
    rows += [
        ["Joined", f"{name} ({table.lookups[name].source.checksum})"] for name in joined_tables(result.study.steps)
    ]
    rows += [
        ["Rows read", f"{len(table):,}"],
        ["Periods used" if result.backtests else "Rows used", f"{result.row_count:,}"],
    ]
    if table.companion and companion:
        other = table.companion.source
        rows.append([f"{companion.capitalize()} file", f"{other.name} ({other.checksum})"])
    rows += [["Predicted", focus.target], ["Inputs", listed(result.study.input_columns, 100) or "None"]]
    if texts := [name for name in result.study.input_columns if focus.run.table.column(name).kind == "text"]:
        rows.append(["Read by their words", f"{listed(texts, 100)}; the words were learnt inside each split"])
    rows += [[f"Step {number}", step] for number, step in enumerate(preparation_steps(result), 1)]
    notes = [note for note in dict.fromkeys([*table.notes, *focus.run.table.notes]) if note not in result.notes]
    if not focus.presentation.row_level:  # The reader's notes quote cells.
        reasons = Counter(row.reason for row in source.skipped)
        notes = [f"{counted(count, 'row')} skipped: {reason}." for reason, count in reasons.items()]
    return [Listing("", ["Item", "Value"], rows), *(Text(note, "item") for note in (*result.notes, *notes))]


def preparation_steps(result: Result) -> list[str]:
    study, steps = result.study, list(map(str, result.study.steps))
    if study.min_level:
        steps.append(f"Merge categories with fewer than {study.min_level} training rows, inside each split")
    if study.log_target:
        steps.append(f"Model the log of {study.target}, and score in its own units")
    return steps


def methods_paragraph(result: Result) -> str:
    study = result.study
    if is_assessment(study):
        units = f'"{name}"' if (name := study.scheme.group or study.scheme.time) else "the rows"
        return (
            "The predictions were made elsewhere, and each was set against its row's outcome. Nothing was fitted. "
            f"Intervals come from a jackknife over {units}; comparisons are paired, with Holm's adjustment."
        ) + "".join(f" {words}" for words in _counting_words(study))
    candidates = counted(sum(not outcome.is_unfinished for outcome in result.outcomes), "candidate")
    sentences = [f"{candidates} and a baseline were tested on the same splits by {describe_scheme(study.scheme)}."]
    if result.naive:
        sentences.append("The last known values come from each split's training rows, so they look as far ahead.")
    for outcome in result.succeeded[:6]:
        columns = defaultdict(list)
        for name, encoder in outcome.encoders.items():
            columns[encoder].append(name)
        uses = [f"{ENCODERS[kind].label.lower()} encoding for {quoted(names, 3)}" for kind, names in columns.items()]
        if uses:
            sentences.append(f"{outcome.name} used {listed(uses)}.")
    learnt = "Encoding, the filling of missing numbers with the mean, and scaling"
    sentences.append(f"{learnt} were learnt from each split's training rows alone.")
    sentences += _counting_words(study)
    methods = (model_of(outcome.candidate).method for outcome in result.succeeded)
    sentences += filter(None, dict.fromkeys(methods))
    if study.tune:
        sentences.append("Settings were tuned by 3-fold validation inside those rows.")
    sentences.append("Estimates pool the held-out predictions of each pass through the table, and average the passes.")
    sentences.append(
        "Intervals come from a jackknife over the held-out errors, widened to allow for the luck of the fit; "
        "comparisons are paired, with Holm's adjustment."
    )
    return " ".join([*sentences, seed_and_versions(result)])


def seed_and_versions(result: Result) -> str:
    versions = listed(f"{name} {version}" for name, version in result.versions.items())
    return f"The seed was {result.study.seed}; the versions were {versions}."


def _counting_words(study: Study) -> Iterator[str]:
    if study.weight:
        yield f'Rows count by "{study.weight}" throughout.'
    if study.exposure:
        yield f'The target is a total over "{study.exposure}", so each model, and the baseline, predicts a rate.'
    if power := deviance_power(study):
        yield f"The deviance is Tweedie's with the power {spelt(power)}, where 1 is Poisson's and 2 is Gamma's."


def settings_listing(result: Result) -> Listing:
    study = result.study
    chosen = {"Target": study.target, "Task": study.task, "Class of interest": study.positive}
    chosen |= {"Weight": study.weight, "Exposure": study.exposure}
    chosen["Known only afterwards"] = listed(study.afterwards, 100)
    rows: list[list[Cell]] = [[setting, value] for setting, value in chosen.items() if value]
    rows += [] if result.backtests else [["Question", question(result)]]
    rows += [["Scheme", describe_scheme(study.scheme)]]
    rows += [["Splits", count_cell(result.splits)], ["Seed", Number(study.seed, str(study.seed))]]
    rows += [["Date", day] for day in filter(None, [result.date])]
    rows += [["Cut-off", note] for note in result.task.note_on_outputs()]
    rows += [["Ranked by", result.metric.label], ["Tuned", "yes" if study.tune else "no"]]
    for outcome in result.outcomes:
        model, encoder = outcome.candidate.model, outcome.candidate.encoder
        settings = ", ".join(
            f"{name}={spelt(value)}" for name, value in model_of(outcome.candidate).settings(model).items()
        )
        inputs = listed(map(":".join, outcome.candidate.inputs), 100)
        encoding = "" if result.backtests else f"; encoder {encoder}"
        rows.append([outcome.name, f"{model.name} {settings}".strip() + f"{encoding}; inputs {inputs or 'none'}"])
    return Listing("", ["Setting", "Value"], [*rows, *map(list, result.versions.items())])
