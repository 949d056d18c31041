"""How soon after Run the window shows a figure, and how right the time left is, in a run and in the closer looks.

xvfb-run -s "-noreset -screen 0 1400x1000x24" python resources/tasks.py benchmark first_answer [TABLE ...]

The time left is judged while at least two seconds are, since it is shown in whole ones.
"""

import os
import re
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtWidgets import QApplication

from engine.methods.looks import LOOKS
from gui.look import apply_look
from tests.benchmarks.contest_tables import TIMED
from tests.benchmarks.measuring import heading, line
from tests.benchmarks.populations import POPULATIONS, frame_of
from tests.benchmarks.window import pause
from tests.gui.driver import Driver

TABLES = {name: (TIMED | POPULATIONS)[name] for name in ("SaratogaHouses", "ames", "diamonds", "Fertility", "flights")}
WITH_LOOKS = ("SaratogaHouses",)


def watched(user, has_figure=lambda: False):
    """Waits for the worker. Returns the seconds to a first figure and to the end, and how the time left did."""
    start, first, told = time.perf_counter(), [], []

    def is_over():
        now = time.perf_counter() - start
        if not first and has_figure():
            first.append(now)
        if left := re.search(r"about (\d+) (second|minute)s? left", user.window.status.label.text()):
            told.append((now, int(left[1]) * {"second": 1, "minute": 60}[left[2]]))
        return not user.session.worker.is_held_up

    user.wait(is_over, 600)
    end = time.perf_counter() - start
    ratios = [left / (end - now) for now, left in told if end - now >= 2]
    rises = sum(later > earlier for (_, earlier), (_, later) in pairwise(told))
    within = sum(0.5 <= one <= 1.5 for one in ratios) / max(len(ratios), 1)
    span = f"{min(ratios):.2f} to {max(ratios):.2f}, and {within:.0%} within half" if ratios else ""
    return f"{(first or [end])[0]:.2f}", f"{end:.1f}", f"{told[0][0]:.1f}" if told else "", span, rises


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FOLDWISE_HOME"] = folder
        apply_look(QApplication([]))
        heading("Work", "First figure, s", "All, s", "First time left, s", "Time left over the true", "Rises")
        for name in sys.argv[1:] or TABLES:
            frame, user = frame_of(TABLES[name], 100_000), Driver()
            frame.to_csv(path := Path(folder) / f"{name}.csv", index=False)
            user.window.begin()
            user.open(path, TABLES[name].target)
            pause(user, 10)  # The worker and its pool load their libraries once, when the window opens.
            progress = user.window.results.progress
            user.click("Run")
            has_figure = lambda: progress.figures.isVisible() or progress.so_far.blocks  # noqa: B023, E731
            line(f"{name}, {len(frame):,} × {frame.shape[1]}", *watched(user, has_figure))
            user.settle()
            for page in ("What drives it", *(look.label for look in LOOKS if name in WITH_LOOKS)):
                user.show_page(page)
                line(f"- {page}", "", *watched(user)[1:])
                user.settle()
            user.close()


if __name__ == "__main__":
    main()
