"""A table with its categories encoded, for use outside Foldwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.errors import UserError
from engine.methods.codes import Codes, fit_codes
from engine.methods.encoders import ENCODERS, SAFE_FOR, resolve_encoder
from engine.study import Choice, Scheme, Study
from engine.tables.limits import require_within_limits
from engine.tables.reader import with_kinds
from engine.tables.steps import apply_steps
from engine.tables.table import Column, Table, number_column
from engine.validation.dataset import Dataset, build_dataset, with_new_rows
from engine.validation.inputs import Input
from engine.validation.target import default_task

_NEW_ROWS = "These rows' targets played no part in their codes, so they are safe for scoring a model."


@dataclass(frozen=True)
class Encoded:
    table: Table
    safe_for: str


def encode_table(
    table: Table,
    study: Study,
    columns: Sequence[str],
    encoder: Choice,
    new: Table | None = None,
    with_folds: bool = False,
) -> Encoded:
    """Every row of `table`, or of `new`, with codes learnt from the rows of `table` that the study uses."""
    if not columns:
        raise UserError("There is no category column to encode.", "Make a column a category first.")
    if with_folds and (encoder.name != "target" or new):
        raise UserError("Only the cross-fitted form of the training table has folds.", "Use the target encoder.")
    whole = apply_steps(table, [step for step in study.steps if step.derivation])
    names, target = list(dict.fromkeys(whole.column(name).name for name in columns)), whole.column(study.target)
    if target.name in names:
        raise UserError(f'"{target.name}" is the target, so it cannot be encoded.', "Name other columns.")
    # A row that a step drops is still exported; without its target it counts as a new row.
    is_kept = np.isin(whole.sheet_rows, apply_steps(table, study.steps).sheet_rows) if study.steps else True
    blanked = replace(target, values=np.where(is_kept, target.values, np.nan if target.levels is None else -1))
    source = with_kinds(
        replace(whole, columns=(blanked, *map(whole.column, names))), [(name, "category") for name in names]
    )
    group = study.scheme.group
    if group and group not in names:
        source = source.with_columns([whole.column(group)])
    features = tuple((name,) for name in names)
    study = Study(
        target.name,
        study.task or default_task(target),
        study.positive,
        (features,),
        scheme=Scheme(group=group),
        seed=study.seed,
    )
    if new is not None:
        source = with_new_rows(source, new, study, needs_target=False)
    others = np.flatnonzero(
        ~np.all([source.column(name).present for name in (target.name, *study.splitting_columns)], axis=0)
    )
    dataset = build_dataset(source, study, rows_to_predict=others)
    wanted = np.argsort(dataset.rows)[len(whole) if new is not None else 0 :]

    training = dataset.training(dataset.whole(study.seed))
    added: list[Column] = []
    used = []
    for (one,) in dataset.inputs.values():
        levels = dataset.values[one.name]
        counts = np.bincount(levels[: dataset.own], minlength=one.size)
        used.append(resolved := resolve_encoder(encoder, False, counts[counts > 0].tolist()))
        if resolved.name == "onehot":
            require_within_limits("the encoded table", len(wanted), len(whole.columns) + len(added) + one.size)
            labels = one.labels({one.name: source.column(one.name)})
            added += [
                number_column(f"{one.name}_onehot_{labels[level]}", 1.0 * (levels[wanted] == level))
                for level in np.flatnonzero(counts)
            ]
        else:
            codes = fit_codes(resolved, one.name, levels[: dataset.own], one.size, training)
            added += _code_columns(dataset, one, resolved, codes, wanted)
    if with_folds:
        folds = np.append(training.folds(ENCODERS.settings(encoder)["folds"]) + 1.0, np.full(len(others), np.nan))
        added.append(number_column("fold", folds[wanted]))
    riskiest = next(name for name in SAFE_FOR if name in [one.name for one in used])
    return Encoded(
        (whole if new is None else new).with_columns(added), SAFE_FOR[riskiest] if new is None else _NEW_ROWS
    )


def _code_columns(dataset: Dataset, one: Input, encoder: Choice, codes: Codes, wanted: np.ndarray) -> list[Column]:
    lines = np.hstack([codes.of_training_rows, codes.of_levels[:, dataset.values[one.name][dataset.own :]]])
    suffixes = [f"_{label}" for label in dataset.classes] if len(lines) > 1 else [""]
    return [number_column(f"{one.name}_{encoder.name}{suffix}", line[wanted]) for suffix, line in zip(suffixes, lines)]
