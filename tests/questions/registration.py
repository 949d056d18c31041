"""Importing this registers the toy question, as a name in `engine/questions/__init__.py` would."""

from engine.questions import QUESTIONS
from tests.questions.toy import TOY

QUESTIONS._methods[TOY.name] = TOY
