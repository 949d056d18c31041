"""A screen of its own under Xvfb."""

import os
import subprocess
from contextlib import contextmanager

from tests.frozen.screens import Screen


class X11Screen(Screen):
    def _do(self, *words):
        return subprocess.run(
            ["xdotool", *map(str, words)], env=self.environment, capture_output=True, text=True, check=False
        ).stdout.strip()

    def active(self):
        return self._do("getactivewindow")

    def title(self):
        return self._do("getactivewindow", "getwindowname")

    def click_at(self, across, down):
        self._do("mousemove", "--window", self.window, across, down, "click", 1)

    def press(self, *keys):
        self._do("key", *keys)

    def type(self, text):
        self._do("type", "--delay", 4, text)


@contextmanager
def new_screen(home):
    read, write = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(write), "-noreset", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"],
        pass_fds=[write],
        stderr=subprocess.DEVNULL,
    )
    os.close(write)
    with os.fdopen(read) as numbers:  # Xvfb gives up if the pipe closes before its whole line is written.
        environment = {"DISPLAY": f":{numbers.readline().strip()}", "LANG": "C.UTF-8", "HOME": str(home)}
    environment |= {name: os.environ[name] for name in ("PATH", "FOLDWISE_HOME")}
    manager = subprocess.Popen(["openbox"], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    yield X11Screen(environment)
    for process in (manager, server):
        process.terminate()
        process.wait()
