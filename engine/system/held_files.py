"""Files that another program holds. Only Windows lets one program keep others out of a file."""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

CAN_BE_HELD = sys.platform == "win32"
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)  # Two seconds in all.
_GENERIC_READ, _SHARE_READ_WRITE_DELETE, _OPEN_EXISTING = 0x80000000, 7, 3


def patiently(attempt: Callable[[], T]) -> T:
    """A virus scanner or an indexer holds a new file for a moment."""
    for pause in _PAUSES if CAN_BE_HELD else ():
        try:
            return attempt()
        except PermissionError:
            time.sleep(pause)
    return attempt()


def open_beside_others(path: Path) -> int:
    """A descriptor to read from. Python's own refuses a file that its holder may delete, as Excel may in OneDrive."""
    if sys.platform == "win32":
        import msvcrt
        from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

        create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create_file.argtypes, create_file.restype = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE), HANDLE
        handle = create_file(str(path), _GENERIC_READ, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, 0, None)
        if handle == HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)
    return os.open(path, os.O_RDONLY)
