"""A whole question in one folder: how well can the target be predicted among the large rows alone?"""

from engine.methods.declarations import Parameter
from engine.methods.options import ABOUT_THE_TARGET, METRIC, MODEL, Option
from engine.questions.question import Export, Question

SIZE = Option("size", "Size", "The column that says how large a row is.", "column", is_required=True)
LEAST = Option.of_number(Parameter("least", "From", "The smallest size that counts.", 0, -1e9, 1e9))
TOY = Question(
    "large",
    "Only the large rows",
    "The others are set aside.",
    home=__name__,
    command="large",
    description="Estimate how well the large rows can be predicted.",
    title="How well can large {} be predicted?",
    heading="The large rows",
    roles=(SIZE,),
    settings=(LEAST,),
    shares=(*ABOUT_THE_TARGET, MODEL, METRIC),
    tables=(Export("predictions", "The large rows…", "Save them with their predictions."),),
    without_model=("It is only a test.", "Ask the usual question."),
)
