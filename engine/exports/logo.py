"""A report's logo. It is kept as a small PNG, so a project does not depend on the file that it came from."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from engine.base.errors import UserError

_LARGEST = (900, 300)
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def read_logo(path: Path) -> bytes:
    try:
        with Image.open(path, formats=_FORMATS) as image, io.BytesIO() as buffer:
            image.draft("RGB", _LARGEST)
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            upright.thumbnail(_LARGEST)
            upright.info.clear()
            upright.save(buffer, "PNG")
            return buffer.getvalue()
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or "it is not a picture that Foldwise can read"
        raise UserError(f'"{path.name}" cannot be the logo: {cause}.', "Use a PNG or JPEG file.") from error


def _pixels(logo: bytes) -> tuple[int, int]:
    try:
        with Image.open(io.BytesIO(logo), formats=["PNG"]) as image:
            return image.size
    except _UNREADABLE as error:
        raise UserError("The logo in this project is damaged.", "Choose it again, or remove it.") from error


def logo_scale(logo: bytes, width: float, height: float) -> float:
    """What makes it as large as it can be in this room."""
    across, down = _pixels(logo)
    return min(width / across, height / down)


def logo_size(logo: bytes, width: float, height: float) -> tuple[float, float]:
    scale, (across, down) = logo_scale(logo, width, height), _pixels(logo)
    return scale * across, scale * down
