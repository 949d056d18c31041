"""The icon in the forms that Windows and its installer want."""

from pathlib import Path

from PIL import Image

from resources import FOLDER

_PANEL = (328, 628)  # Twice the size of the picture beside the installer's first and last pages.
_TINT = "#e9f1f9"


def draw_for_windows(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with Image.open(FOLDER / "icons" / "foldwise.png") as icon:
        icon.save(folder / "foldwise.ico", sizes=[(side, side) for side in (16, 24, 32, 48, 64, 256)])
        panel, small = Image.new("RGB", _PANEL, _TINT), icon.resize((176, 176), Image.Resampling.LANCZOS)
        panel.paste(small, ((_PANEL[0] - small.width) // 2, 56), small)
        panel.save(folder / "panel.bmp")
