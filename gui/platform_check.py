"""Whether a window can open here. Qt aborts when it cannot, so this asks first. It needs only the standard library."""

import ctypes
import os
import sys

# Each library that Qt loads on Linux, with its Debian and Ubuntu package.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def _uses_x11() -> bool:
    return os.environ.get("QT_QPA_PLATFORM", "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb") == "xcb"


def has_display() -> bool:
    if sys.platform != "linux" or not _uses_x11():
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:
        return True  # The check of the libraries will name it.
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server with no other client would reset as it closed.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


def missing_libraries_message() -> str | None:
    if sys.platform != "linux":
        return None
    packages = []
    for library, package in (_ALWAYS | (_FOR_X11 if _uses_x11() else {})).items():
        try:
            ctypes.CDLL(library)
        except OSError:
            packages.append(package)
    remedy = f"On Debian or Ubuntu, run: sudo apt install {' '.join(packages)}"
    return f"The window needs system libraries that are not installed. {remedy}" if packages else None
