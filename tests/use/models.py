"""Chosen models for the tests."""

from engine import workflow
from engine.study.choices import Scheme
from tests.support import make_study, make_table, run_of, run_study


def chosen(columns, model, features="", encoders="", **settings):
    table = make_table(columns) if isinstance(columns, dict) else columns
    study = make_study("y", model, encoders, features, **{"scheme": Scheme("kfold", 3)} | settings)
    runs = [run_of(table, run_study(table, study))]
    return workflow.fit_model(runs[0], workflow.pick_of(runs, "1"))
