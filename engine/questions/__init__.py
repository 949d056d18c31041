"""The kinds of question that Foldwise answers. Each is one folder, and only this file names them."""

from engine.methods.declarations import Catalogue
from engine.questions.assess import ASSESS, CHECK_SECTIONS, CHECK_TITLE, model_checks
from engine.questions.effect import LAUNCH_EFFECT, TREATMENT_EFFECT
from engine.questions.forecast import FORECAST
from engine.questions.lasting import LASTING
from engine.questions.predict import PREDICT
from engine.questions.question import Question
from engine.study.choices import Study

__all__ = ["CHECK_SECTIONS", "CHECK_TITLE", "QUESTIONS", "USUAL", "model_checks", "question_of", "questions_of"]

USUAL = PREDICT
QUESTIONS = Catalogue("question", PREDICT, LASTING, FORECAST, TREATMENT_EFFECT, LAUNCH_EFFECT, ASSESS)


def question_of(study: Study) -> Question:
    return QUESTIONS[study.question]


def questions_of(command: str) -> list[Question]:
    return [question for question in QUESTIONS if question.command == command]
