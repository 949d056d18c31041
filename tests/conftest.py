import json
import os
from dataclasses import dataclass

import pytest

from main import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own settings, and none may leave a fault in the log unless it removes it."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FOLDWISE_HOME", str(folder))
    yield folder
    log = folder / "foldwise.log"
    assert not log.exists(), log.read_text(encoding="utf-8")


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.fixture
def foldwise(capsys):
    """Runs a command in this process. A text argument is split at spaces, unless it is given in a list."""

    def run(*arguments):
        words = [
            word
            for one in arguments
            for word in (one.split() if isinstance(one, str) else one if isinstance(one, list) else [one])
        ]
        status = main([str(word) for word in words])
        return Finished(status, *capsys.readouterr())

    return run
