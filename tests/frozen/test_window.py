"""The packaged window, by mouse and keyboard alone."""

import json
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pypdf
import pytest

from engine.projects.archive import open_project
from engine.system.processes import usable_cores
from tests.frozen.screens import wait
from tests.processes import alive
from tests.support import DATA, codes_of, mixed_columns


def load_of(processes, seconds):
    """The share of a core that each takes. By threads, since Wine gives a caller its own time for any process's."""

    def used(process):
        try:
            return sum(thread.user_time + thread.system_time for thread in process.threads())
        except psutil.NoSuchProcess:
            return 0

    before = list(map(used, processes))
    time.sleep(seconds)
    return [max(used(process) - earlier, 0) / seconds for process, earlier in zip(processes, before)]


def test_it_starts_and_keeps_running(windowed, home):
    """All that can be checked of the window on every system."""
    with subprocess.Popen([windowed, "--sample", "cars"]) as application:
        try:
            wait(lambda: list(home.glob("scratch/*/*.table")))
            assert application.poll() is None
        finally:
            application.kill()


def test_the_whole_job(windowed, screen, tmp_path, home):
    noise = {f"n{number}": line for number, line in enumerate(np.random.default_rng(1).normal(size=(40, 2000)))}
    frame = pd.DataFrame(mixed_columns(2000) | noise)
    frame.to_excel(workbook := tmp_path / "book.xlsx", index=False)
    placing = screen.environment | {"FOLDWISE_HOME": str(tmp_path / "placing")}
    screen.places = json.loads(
        subprocess.check_output(
            [sys.executable, "-m", "tests.frozen.places", workbook], env=placing, cwd=DATA.parent.parent
        )
    )

    application = psutil.Popen([windowed], cwd=tmp_path, env=screen.environment | {"PATH": str(tmp_path)})
    try:
        wait(lambda: screen.title() == "Foldwise")
        screen.window = screen.active()
        screen.click("Open a file…")
        screen.answer("Open", text=workbook)
        wait(lambda: screen.title().startswith("book.xlsx"))
        screen.click("target")
        time.sleep(0.5)
        screen.press("y", "Return")

        def busy_pool():
            pool = [process for child in application.children() for process in child.children()]
            return [load for load in load_of(pool, 0.4) if load > 0.25]

        wait(lambda: any(child.children() for child in application.children()) or usable_cores() == 1)
        wait(lambda: not busy_pool())
        screen.click("Run")
        wait(lambda: len(busy_pool()) >= 2 or usable_cores() == 1, 30)
        working = [
            process for child in application.children() if child.children() for process in (child, *child.children())
        ]
        screen.click("Cancel")
        wait(lambda: not alive(working), 10)

        def is_at_work():
            return sum(load_of([application, *application.children(recursive=True)], 2)) > 0.1

        screen.click("Run")
        wait(lambda: len(busy_pool()) >= 2 or usable_cores() == 1)
        wait(lambda: not is_at_work(), 300)
        for form, name in enumerate(("r.pdf", "r.html", "r.pptx", "r.xlsx")):
            screen.click("Report…")
            screen.answer("Save a report", *["Down"] * form)
            screen.answer("Save the report", text=tmp_path / name)
            wait((tmp_path / name).exists)
        screen.press("F1")
        wait(lambda: screen.title() == "Foldwise manual")
        screen.press("Escape")
        wait(lambda: screen.title() != "Foldwise manual")
        exports = {
            "Encoded data…": [("The encoded data", None), ("Save the encoded data", "e.csv")],
            "Held-out predictions…": [("Save the predictions", "p.xlsx")],
            "Python script…": [("Save the study", "s.py")],
            "Predict a new file…": [
                ("Choose the model", None),
                ("Choose the new file", "book.xlsx"),
                ("Save the scored rows", "n.parquet"),
            ],
        }
        for label, dialogs in exports.items():
            screen.click(label)
            for title, name in dialogs:
                screen.answer(title, text=name and tmp_path / name)
            wait((tmp_path / name).exists)

        everything = application.children(recursive=True)
        screen.press("ctrl+q")
        screen.answer("Foldwise")
        screen.answer("Save the project", text=tmp_path / "s.foldwise")
        assert application.wait(60) == 0
        wait(lambda: not alive(everything), 10)
    finally:
        for process in alive([application]):
            process.kill()

    *cancelled, result = (run.result for run in open_project(tmp_path / "s.foldwise").runs)
    assert all("unfinished" in codes_of(one) for one in cancelled) and "unfinished" not in codes_of(result)
    assert not list(home.glob("scratch/*"))
    assert pd.read_excel(tmp_path / "p.xlsx", engine="openpyxl")["Ridge: error"].abs().mean() == pytest.approx(
        result.outcomes[0].estimate("mae")
    )
    assert "on average" in pypdf.PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    assert f"many_{result.recommended.encoders['many']}" in pd.read_csv(tmp_path / "e.csv")
    assert len(pd.read_parquet(tmp_path / "n.parquet")) == 2000
