"""A windowed program on Windows has no standard streams, so what would be its last words go in a message box."""

import ctypes
import io
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout

_ERROR_ICON = 0x10


def without_console(work: Callable[[], int]) -> int:
    with redirect_stdout(sys.stdout or io.StringIO()), redirect_stderr(io.StringIO()) as said:
        status = work()
    if status and (lines := said.getvalue().strip().splitlines()):
        show_failure(lines[-1])
    return status


def show_failure(text: str) -> None:
    if sys.platform == "win32":  # Not through Qt, which may be what failed.
        ctypes.windll.user32.MessageBoxW(None, text, "Foldwise", _ERROR_ICON)
