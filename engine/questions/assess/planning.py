"""Planning to judge predictions as they stand: one test on every row, with nothing fitted."""

from dataclasses import replace

import numpy as np

from engine.base.errors import UserError
from engine.methods.splits.splitters import Listed
from engine.methods.tasks import task_of
from engine.planning.completion import checked, with_metric, with_target
from engine.planning.dataset import Dataset
from engine.planning.defaults import DEFAULT_ENCODERS
from engine.planning.plan import Plan
from engine.planning.recipes import list_candidates
from engine.study.choices import Scheme, Study
from engine.tables.table import Table


def complete_assessment(table: Table, draft: Study) -> Study:
    """Groups and times only say which rows share their luck."""
    if not draft.given:
        raise UserError("No column of predictions has been chosen.", "Choose the one to judge.", "features")
    group, time = (name and table.column(name).name for name in (draft.scheme.group, draft.scheme.time))
    scheme = Scheme("all-rows", group=group, time=time, words="comparing each row's prediction with its outcome")
    study = replace(draft, scheme=scheme, models=(), input_sets=((),), encoders=DEFAULT_ENCODERS, column_encoders=())
    study = with_metric(table, with_target(table, study))
    return checked(study, task_of(study))


def plan_as_given(original: Table, prepared: Table, study: Study, dataset: Dataset) -> Plan:
    splits = Listed(len(dataset), study.seed, [(np.arange(len(dataset)),) * 2])
    candidates = list_candidates(replace(study, models=(), given=tuple(dataset.given)))
    return Plan(original, prepared, prepared, study, dataset, splits, candidates)
