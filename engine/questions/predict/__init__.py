"""Predicting a number or a class for each new row, from its other columns."""

from engine.exports.formats import REPORT_FORMATS
from engine.methods.options import ABOUT_FITTING, ABOUT_LOOKING, ABOUT_SPLITTING, ABOUT_THE_TARGET, METRIC, PREDICTED
from engine.questions.question import HELD_OUT, Export, Question

PREDICT = Question(
    "",  # A study that names no question asks this one.
    "More rows like these",
    "Rows are held out at random.",
    home=__name__,
    command="validate",
    description="Estimate how well a column can be predicted.",
    title="How well can {} be predicted?",
    shares=(*ABOUT_THE_TARGET, *ABOUT_FITTING, PREDICTED, METRIC, *ABOUT_SPLITTING),
    looks=ABOUT_LOOKING,
    tables=(
        HELD_OUT,
        Export("relativities", "Save the relativities…", "Save each input's factors.", page="relativities"),
    ),
    formats=REPORT_FORMATS,
    manual="choosing",
)
