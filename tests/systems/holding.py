"""Holding a file as other programs do on Windows."""

import ctypes
import sys
from contextlib import contextmanager

import pytest

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="Only Windows lets a program hold a file.")
_READ, _WRITE, _DELETE, _SHARE_READ, _SHARE_WRITE, _OPEN_EXISTING = 0x80000000, 0x40000000, 0x10000, 1, 2, 3
# The rights that each takes, and those that it leaves to others.
EXCEL = _READ | _WRITE, _SHARE_READ
EXCEL_IN_ONEDRIVE = _READ | _WRITE | _DELETE, _SHARE_READ
SCANNER = _READ, _SHARE_READ | _SHARE_WRITE
ALONE = _READ, 0


def hold(path, holder):
    """Returns what lets it go."""
    from ctypes.wintypes import DWORD, HANDLE

    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateFileW.restype = HANDLE
    handle = kernel.CreateFileW(str(path), *map(DWORD, holder), None, _OPEN_EXISTING, 0, None)
    assert handle != HANDLE(-1).value, ctypes.WinError(ctypes.get_last_error())
    return lambda: kernel.CloseHandle(HANDLE(handle))


@contextmanager
def held(path, holder):
    release = hold(path, holder)
    try:
        yield
    finally:
        release()
