"""What a command prints into a pipe, and what becomes of it with no console."""

import io
import json
import os
import subprocess
import sys

import pytest

import main
from engine.commands import no_console
from engine.system.processes import SPAWN, follow_parent
from tests.support import DATA, mixed_columns, write_csv

pytestmark = pytest.mark.slow

NOISE = """
import logging, warnings
warnings.simplefilter("always")
warnings.warn("A library's warning")
logging.getLogger("library").warning("A library's log")
"""


def python(code, *arguments):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, cwd=DATA.parent.parent, env=environment, capture_output=True, check=True)


def test_a_pipe_gets_utf_8_whatever_the_code_page(monkeypatch, tmp_path):
    source = write_csv(tmp_path / "t.csv", {"Zoë 東京": [1, 2]})
    out, err = (io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2))
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    with monkeypatch.context() as streams:
        streams.setattr(sys, "stdout", out)
        streams.setattr(sys, "stderr", err)
        assert (main.main(["inspect", str(source)]), main.main(["inspect", "東京.csv"])) == (0, 2)
    assert "Zoë 東京".encode() in out.buffer.getvalue() and "東京.csv".encode() in err.buffer.getvalue()


def test_a_reader_that_stops_early_is_no_fault():
    command = [sys.executable, main.__file__, "inspect", DATA / "rents.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_no_warning_of_a_library_is_printed():
    assert python(NOISE).stderr.count(b"A library's") == 2
    noisy_command = f"from engine.commands import actions; actions.inspect = lambda _: exec({NOISE!r})"
    assert python(f"import main; {noisy_command}; main.main(['inspect', 't.csv'])").stderr == b""


def noisy_child():
    follow_parent()
    exec(NOISE)


def test_nor_from_a_child_process(capfd):
    (child := SPAWN.Process(target=noisy_child)).start()
    child.join()
    assert (child.exitcode, capfd.readouterr().err) == (0, "")


def test_blas_starts_with_one_thread_and_no_program_is_started_to_count_cores(tmp_path):
    code = """
import json, sys, main, threadpoolctl
started = []
sys.addaudithook(lambda event, details: event == "subprocess.Popen" and started.append(str(details[1])))
assert main.main(sys.argv[1:]) == 0
pools = threadpoolctl.threadpool_info()
print(json.dumps([started, [one["num_threads"] for one in pools if one["user_api"] == "blas"]]))
"""
    flags = "--target y --features x --model boosting --scheme holdout"
    finished = python(code, "validate", write_csv(tmp_path / "t.csv", mixed_columns()), *flags.split())
    started, threads = json.loads(finished.stdout.splitlines()[-1])
    assert set(threads) == {1} and not [one for one in started if "lscpu" in one or "NumberOfCores" in one]


@pytest.fixture
def windowed(monkeypatch):
    """Runs it as Windows runs a program with no console. Returns the status, and what was shown in a box."""

    def run(*arguments):
        monkeypatch.setattr(no_console, "show_failure", (shown := []).append)
        with monkeypatch.context() as streams:
            streams.setattr(sys, "stdout", None)
            streams.setattr(sys, "stderr", None)
            return main.main(list(map(str, arguments))), shown

    return run


def test_a_refusal_with_no_console_is_shown_in_a_box(windowed):
    status, (shown,) = windowed("one.csv", "two.csv")
    assert status == 2 and "two.csv" in shown
    assert windowed("inspect", DATA / "rents.csv") == (0, [])


def test_a_fault_with_no_console_is_shown_with_its_cause(windowed, monkeypatch, home):
    def fail(_):
        raise ImportError("DLL load failed.\nSee the notes.\n")

    monkeypatch.setattr(main, "_start", fail)
    status, (shown,) = windowed()
    assert status == 1 and "DLL load failed" in shown and str(home / "foldwise.log") in shown
    (home / "foldwise.log").unlink()
