"""Predicting a number or a class for each new row, from its other columns."""

from engine.exports.formats import REPORT_FORMATS
from engine.methods.looks import LOOKS
from engine.methods.options import ABOUT_FITTING, ABOUT_SPLITTING, ABOUT_THE_TARGET, METRIC, PREDICTED, Option
from engine.questions.question import Export, Question

PREDICT = Question(
    "",  # A study that names no question asks this one.
    "More rows like these",
    "Rows are held out at random.",
    home=__name__,
    command="validate",
    description="Estimate how well a column can be predicted.",
    title="How well can {} be predicted?",
    shares=(*ABOUT_THE_TARGET, *ABOUT_FITTING, PREDICTED, METRIC, *ABOUT_SPLITTING),
    looks=(
        Option("drivers", "What drives it", "Shows what drives the prediction.", "tick", flag="explain"),
        *(Option(look.name, look.label, look.advice, "tick", flag=look.name.replace("-", "_")) for look in LOOKS),
    ),
    tables=(
        Export("predictions", "Held-out predictions…", "Save each row with what was predicted while it was held out."),
        Export("relativities", "Save the relativities…", "Save each input's factors.", page="relativities"),
    ),
    formats=REPORT_FORMATS,
    manual="choosing",
)
