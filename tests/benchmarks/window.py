"""How soon the window shows, how long it ever stalls, how fast Cancel is, and whether runs pile up memory.

xvfb-run -s "-noreset -screen 0 1400x1000x24" python resources/tasks.py benchmark window
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.exports.formats import PAGE_FORMATS
from engine.study.choices import Choice, Scheme, Study
from engine.study.presentation import Presentation
from engine.tables.options import NewFile
from gui.look import apply_look
from gui.worker.requests import Encoding, jobs
from gui.workspace import Workspace
from resources.samples_index import SAMPLES
from tests.benchmarks.measuring import heading, line, ratio
from tests.gui.driver import Driver
from tests.processes import alive

# Each process exits at its window's first paint.
UNTIL_PAINTED = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda *_: os._exit(0)
"""
EMPTY = (
    UNTIL_PAINTED + "application = QApplication([]); window = QMainWindow(); window.resize(1280, "
    "800); window.show(); application.exec()"
)
FOLDWISE = UNTIL_PAINTED + "import main; main.main([])"


def start_up():
    for package in ("engine", "gui", "resources"):  # As they are once installed.
        compileall.compile_dir(package, quiet=1)

    def once(code):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        return time.perf_counter() - start

    ours, empty = map(min, zip(*((once(FOLDWISE), once(EMPTY)) for _ in range(10))))
    line(
        "Start-up over an empty PySide6 window's", f"{ours:.3f} s / {empty:.3f} s = {ratio(ours / empty)}", "at most 2×"
    )


class Stalls:
    """The longest gap between the ticks of a timer on the interface thread."""

    def __init__(self):
        self.longest, self.last, self.timer = 0, time.perf_counter(), QTimer(interval=2)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def tick(self):
        now = time.perf_counter()
        self.longest, self.last = max(self.longest, now - self.last), now

    def report(self, title):
        self.tick()
        line(f"Longest stall: {title}", f"{1000 * self.longest:.0f} ms", "at most 200 ms")
        self.longest, self.last = 0, time.perf_counter()


def pause(user, seconds):
    until = time.perf_counter() + seconds
    user.wait(lambda: time.perf_counter() > until)


def large_table(user, path):
    window, session, stalls = user.window, user.session, Stalls()
    window.begin()
    user.open(path, "x0")
    stalls.report("starting, and loading 1,000,000 × 20")
    for position in range(0, 1_000_000, 10_000):
        window.data.rows.verticalScrollBar().setValue(position)
        QApplication.processEvents()
    window.data.rows.selectAll()
    user.settle()
    stalls.report("scrolling through it, and selecting all")
    window.tabs.setCurrentWidget(window.method)
    user.settle()
    user.run(models=(Choice("ridge"),))
    stalls.report("running")
    for page in ("Predictions", "Errors", "What drives it", "Details", "Folds"):
        user.show_page(page)
        user.settle()
    stalls.report("drawing each page")
    run = session.workspace.runs[0]
    session.export(jobs.write_report(path.with_name("r.pdf"), run, "1", Presentation()))
    session.export(
        jobs.write_encoded(
            path.with_name("e.csv"), Encoding(run.table, replace(run.study, encoders=(Choice("loo"),)), True)
        )
    )
    session.save(path.with_name("p.foldwise"))
    user.settle()
    assert all(path.with_name(name).exists() for name in ("r.pdf", "e.csv", "p.foldwise"))
    stalls.report("exporting a report, the encoded data and the project")

    session.change(models=(Choice("forest"),))
    user.click("Run")
    pause(user, 12)
    worker = psutil.Process(session.worker.process_id)
    processes, start = [worker, *worker.children(recursive=True)], time.perf_counter()
    user.click("Cancel")
    user.wait(lambda: not alive(processes))
    line("From Cancel until the fitting processes are gone", f"{time.perf_counter() - start:.2f} s", "at most 1 s")
    stalls.report("cancelling")


def fifty_runs(user):
    user.window.begin()
    user.session.open(NewFile(SAMPLES["houses"].path), Workspace(study=Study("price")))
    user.settle()
    sizes = []
    for seed in range(60):
        user.run(models=(Choice("ridge"), Choice("tree")), scheme=Scheme("kfold"), seed=seed)
        sizes.append(
            [psutil.Process(number).memory_info().rss / 1e6 for number in (os.getpid(), user.session.worker.process_id)]
        )
    for name, before, after in zip(("window", "worker"), sizes[9], sizes[59]):
        line(f"Memory of the {name}, before and after 50 runs", f"{before:.0f} MB, {after:.0f} MB", "no growth")


def house_report(user, folder):
    """Each form after a run of its own, so that each pays for finding the drivers."""
    user.window.begin(sample="houses")
    user.settle()
    pause(user, 10)  # The worker and its pool load their libraries once, when the window opens.
    for seed, suffix in enumerate(PAGE_FORMATS):
        user.run(seed=seed)
        answer, workspace, seconds = user.session.answers[-1], user.session.workspace, []
        for _ in range(2):
            start = time.perf_counter()
            user.session.export(
                jobs.write_report(folder / f"r{suffix}", answer.run, answer.best, workspace.presentation)
            )
            user.settle()
            seconds.append(time.perf_counter() - start)
        assert (folder / f"r{suffix}").exists()
        line(f"A {suffix} report on the house sample; and again", "{:.1f} s; {:.1f} s".format(*seconds), "under 3 s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FOLDWISE_HOME"] = folder
        heading("Measure", "Result", "Goal")
        start_up()
        # In another process, so that the window loads its libraries as it does for a user.
        path = Path(folder) / "large.csv"
        subprocess.run(
            [sys.executable, "-c", f"from tests.benchmarks.reading import *; write(Path({str(path)!r}), 1_000_000)"],
            check=True,
        )
        application = QApplication([])
        apply_look(application)
        for benchmark in (partial(large_table, path=path), fifty_runs, partial(house_report, folder=path.parent)):
            benchmark(user := Driver())
            user.close()


if __name__ == "__main__":
    main()
