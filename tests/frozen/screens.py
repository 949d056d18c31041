"""A mouse and a keyboard, for a window in another process."""

import time


def wait(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "Still waiting"
        time.sleep(0.1)
    return found


class Screen:
    """A system's own has `active`, `title`, `click_at`, `press` and `type`. Keys have X11's names."""

    def __init__(self, environment):
        self.environment, self.places, self.window = environment, {}, None

    def click(self, name):
        time.sleep(0.5)
        self.click_at(*self.places[name])

    def answer(self, title, *keys, text=None):
        wait(lambda: self.title() == title)
        time.sleep(0.8)
        if text:
            self.press("ctrl+a")
            self.type(str(text))
        self.press(*keys, "Return")
        wait(lambda: self.title() != title)
