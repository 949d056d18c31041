"""What every worker of the tests starts with. See `forking.py`."""

import gc
import importlib

from engine.exports.writers import warm_up_reports
from engine.questions import QUESTIONS
from engine.validation.runners import load_models
from gui.worker import server

for name in ("gui.worker.model_jobs", "tests.gui.forking", *server._SLOW_IMPORTS, *server._FOR_REPORTS):
    importlib.import_module(name)
STAGES = [question.stages for question in QUESTIONS]
load_models()
warm_up_reports()
gc.freeze()
