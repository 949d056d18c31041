"""The version that Windows shows in the executable's properties."""

from typing import Any


def version_resource(version: str) -> Any:
    from PyInstaller.utils.win32 import versioninfo as info  # It imports only on Windows.

    numbers = (*map(int, version.split(".")), 0)
    fields = {
        "ProductName": "Foldwise",
        "FileDescription": "Foldwise",
        "ProductVersion": version,
        "FileVersion": version,
    }
    strings = info.StringTable("040904B0", [info.StringStruct(*field) for field in fields.items()])
    translation = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])])
    return info.VSVersionInfo(
        info.FixedFileInfo(filevers=numbers, prodvers=numbers), [info.StringFileInfo([strings]), translation]
    )
