import pytest

from engine.questions import QUESTIONS
from tests.questions.toy import TOY


@pytest.fixture(autouse=True)
def with_the_toy(monkeypatch):
    monkeypatch.setitem(QUESTIONS._methods, TOY.name, TOY)
