"""Windows' own desktop, through user32."""

import ctypes
import os
import time
from ctypes.wintypes import HWND, POINT, RECT

from tests.frozen.screens import Screen

_KEYS = {"ctrl": 0x11, "alt": 0x12, "Return": 0x0D, "Escape": 0x1B, "Down": 0x28, "F1": 0x70}
_LEFT_DOWN, _LEFT_UP, _KEY_UP, _WM_CHAR, _WORK_AREA, _MESSAGE_ID = 2, 4, 2, 0x102, 0x30, 0xFFFF


class _Focus(ctypes.Structure):
    _fields_ = (("size", ctypes.c_uint), ("flags", ctypes.c_uint), ("windows", HWND * 6), ("caret", RECT))


class WindowsScreen(Screen):
    def __init__(self):
        super().__init__({name: value for name, value in os.environ.items() if name != "QT_QPA_PLATFORM"})
        self._user = ctypes.WinDLL("user32")
        self._user.GetForegroundWindow.restype = HWND
        self._user.SetProcessDPIAware()

    def active(self):
        return HWND(self._user.GetForegroundWindow())

    def _text_of(self, window):
        self._user.GetWindowTextW(window, text := ctypes.create_unicode_buffer(2000), len(text))
        return text.value

    def title(self):
        return self._text_of(self.active())

    def message(self):
        """Of one of Windows' own message boxes."""
        return self._text_of(HWND(self._user.GetDlgItem(self.active(), _MESSAGE_ID)))

    def edges(self):
        """The lowest that the window's contents reach, and the lowest that the taskbar leaves."""
        self._user.GetClientRect(self.active(), ctypes.byref(inside := RECT()))
        self._user.ClientToScreen(self.active(), ctypes.byref(corner := POINT(inside.right, inside.bottom)))
        self._user.SystemParametersInfoW(_WORK_AREA, 0, ctypes.byref(room := RECT()), 0)
        return corner.y, room.bottom

    def click_at(self, across, down):
        self._user.ClientToScreen(self.window, ctypes.byref(point := POINT(across, down)))
        self._user.SetCursorPos(point.x, point.y)
        for button in (_LEFT_DOWN, _LEFT_UP):
            time.sleep(0.1)
            self._user.mouse_event(button, 0, 0, 0, None)

    def press(self, *keys):
        for together in keys:
            codes = [_KEYS.get(key) or ord(key.upper()) for key in together.split("+")]
            for code, way in (*((code, 0) for code in codes), *((code, _KEY_UP) for code in reversed(codes))):
                self._user.keybd_event(code, self._user.MapVirtualKeyW(code, 0), way, None)
                time.sleep(0.05)

    def type(self, text):
        self._user.GetGUIThreadInfo(0, ctypes.byref(focus := _Focus(ctypes.sizeof(_Focus))))
        for letter in text:
            self._user.SendMessageW(HWND(focus.windows[1]), _WM_CHAR, ord(letter), None)
