"""From a complete study to the work that it asks for: its candidates and its splits."""

import itertools
from dataclasses import dataclass

import numpy as np

from engine.errors import UserError
from engine.methods import splits as schemes
from engine.methods.encoders import ENCODERS, resolve_encoder
from engine.methods.models import MODELS
from engine.methods.splits import Splits
from engine.study import Candidate, Choice, Feature, Step, Study
from engine.tables.steps import apply_steps, narrowing_steps
from engine.tables.table import Table
from engine.validation.dataset import Dataset, build_dataset, with_new_rows
from engine.validation.inputs import Input
from engine.validation.own_splits import splits_from_file
from engine.wording import counted, unused_name


@dataclass(frozen=True)
class Recipe:
    """A candidate with its inputs expanded, and an encoder for each that is a category."""

    model: Choice
    inputs: tuple[tuple[Input, Choice | None], ...] = ()

    def encoded_by(self, *encoders: str) -> list[Input]:
        return [one for one, encoder in self.inputs if encoder and encoder.name in encoders]

    def width(self, dataset: Dataset) -> int:
        extra = sum(one.size - 1 for one in self.encoded_by("onehot"))
        return len(self.inputs) + extra + len(self.encoded_by("loo", "target")) * (len(dataset.targets) - 1)

    @property
    def is_standardised(self) -> bool:
        return not MODELS[self.model.name].is_trees

    @property
    def penalty(self) -> float | None:
        """Ridge's penalty, 0 for least squares, and None for a model that sums of products cannot fit."""
        if self.model.name == "ridge":
            return MODELS.settings(self.model)["alpha"]
        return 0.0 if self.model.name == "linear" else None


@dataclass(frozen=True)
class Plan:
    table: Table  # Prepared, with a test file's rows below.
    study: Study
    dataset: Dataset
    splits: Splits
    narrowing: tuple[Step, ...] = ()  # The steps that left out a row with a value.


def studied_table(original: Table, study: Study) -> Table:
    """The table after the study's steps, with a test file's rows below."""
    if study.scheme.companion and original.companion is None:
        raise UserError("The splits file or test file is missing.", "Choose it again.", "fold_column")
    if study.scheme.companion == "test" and original.companion:
        return with_new_rows(original, original.companion, study, needs_target=True)
    return apply_steps(original, study.steps)


def make_plan(original: Table, study: Study) -> Plan:
    table = studied_table(original, study)
    own_rows = len(apply_steps(original, study.steps)) if study.scheme.companion == "test" else None
    dataset = build_dataset(table, study, own_rows)
    if study.scheme.companion == "splits" and original.companion:
        data_rows = np.searchsorted(original.sheet_rows, table.sheet_rows[dataset.rows])
        splits: Splits = splits_from_file(original.companion, data_rows, len(original), study.seed)
    else:
        splits = make_splits(table, dataset, study)
    return Plan(table, study, dataset, splits, narrowing_steps(original, study.steps))


def list_candidates(study: Study) -> list[Candidate]:
    candidates, taken = [], set[str]()
    combinations = itertools.product(enumerate(study.feature_sets, 1), study.models, study.encoders)
    for (number, features), model, encoder in combinations:
        parts = [MODELS.describe(model)]
        if len(study.encoders) > 1:
            parts.append(ENCODERS.describe(encoder).lower())
        if len(study.feature_sets) > 1:
            parts.append(describe_features(features, number))
        candidates.append(Candidate(unused_name(", ".join(parts), taken), model, encoder, features))
    return candidates


def describe_features(features: tuple[Feature, ...], number: int) -> str:
    names = " + ".join(map(":".join, features))
    return names if len(names) <= 30 else f"set {number} ({counted(len(features), 'input')})"


def make_recipe(dataset: Dataset, candidate: Candidate) -> Recipe:
    if candidate.model.name == "baseline":
        return Recipe(candidate.model)
    is_linear = MODELS[candidate.model.name].is_linear

    def encoder_for(one: Input) -> Choice | None:
        if not one.is_category:
            return None
        counts = np.bincount(dataset.values[one.name][: dataset.own])
        if dataset.min_level:
            counts = np.append(counts[counts >= dataset.min_level], counts[counts < dataset.min_level].sum())
        return resolve_encoder(candidate.encoder, is_linear, counts[counts > 0].tolist())

    inputs = (one for feature in candidate.features for one in dataset.inputs[feature])
    return Recipe(candidate.model, tuple((one, encoder_for(one)) for one in inputs))


def make_splits(table: Table, dataset: Dataset, study: Study) -> Splits:
    scheme, rows, seed = study.scheme, len(dataset), study.seed
    folds, repeats = scheme.folds or 0, scheme.repeats or 1
    classes = dataset.actual.astype(np.int8) if dataset.classes else None
    if rows < 3:
        raise UserError(f"A study needs at least 3 rows with a target, and there are {rows}.", setting="target")
    match scheme.name:
        case "kfold" | "stratified":
            _require(folds, rows, f"{folds} folds need {folds} rows, but there are only {rows}.")
            if scheme.name == "stratified" and classes is None:
                ranks = np.argsort(np.argsort(dataset.actual, kind="stable"))
                classes = (ranks * min(10, rows // folds) // rows).astype(np.int8)
            return schemes.KFold(rows, seed, folds, repeats, classes if scheme.name == "stratified" else None)
        case "holdout" | "subsampling":
            training = schemes.training_rows(rows, scheme.test_size or 0)
            if training < 2:
                message = (
                    f"A test share of {scheme.test_size:g} leaves {counted(training, 'row')} of {rows} to train on."
                )
                raise UserError(message, "Hold out fewer rows.", "test_size")
            return schemes.Subsamples(rows, seed, rows - training, repeats, classes)
        case "loo":
            return schemes.LeaveOneOut(rows, seed)
        case "bootstrap":
            return schemes.Bootstrap(rows, seed, repeats)
        case "group" if dataset.groups is not None:
            groups = int(dataset.groups.max()) + 1
            _require(folds, groups, f'{folds} folds need {folds} groups, but "{scheme.group}" has only {groups}.')
            return schemes.GivenFolds(rows, seed, schemes.group_folds(dataset.groups, classes, folds, seed), folds)
        case "time" if dataset.time_rank is not None:
            times = int(dataset.time_rank.max()) + 1
            _require(
                folds + 1,
                times,
                f'{folds} folds need {folds + 1} different times, but "{scheme.time}" has only {times}.',
            )
            forward = schemes.Forward(rows, seed, dataset.time_rank, folds, scheme.gap or 0)
            if not len(forward[0].train):
                raise UserError(
                    f"A gap of {scheme.gap} leaves the first split no rows to train on.", "Shorten it.", "gap"
                )
            return forward
    if scheme.companion:
        if dataset.own in (0, rows):
            raise UserError(f'The test file and the table both need rows with "{study.target}".', setting="fold_column")
        return schemes.Listed(rows, seed, [(np.arange(dataset.own), np.arange(dataset.own, rows))])
    column = table.column(scheme.fold_column or "")
    labels, fold_of_row = np.unique(column.values[dataset.rows], return_inverse=True)
    if len(labels) < 2:
        raise UserError(f'"{column.name}" has only one fold, and at least two are needed.', setting="fold_column")
    if column.levels is not None and [column.labels[code].lower() for code in labels] == ["test", "train"]:
        return schemes.Listed(rows, seed, [(np.flatnonzero(fold_of_row), np.flatnonzero(fold_of_row == 0))])
    return schemes.GivenFolds(rows, seed, fold_of_row, len(labels))


def _require(needed: int, available: int, message: str) -> None:
    if available < needed:
        raise UserError(message, "Use fewer folds.", "folds")
