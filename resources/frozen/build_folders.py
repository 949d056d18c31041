"""Where a build works, and what it makes."""

from resources import FOLDER

RECIPES = FOLDER / "frozen"
WORK = FOLDER.parent / "build"
DIST = FOLDER.parent / "dist"
APPLICATION = DIST / "Foldwise"
ARTWORK = WORK / "artwork"
SOURCES = WORK / "sources.json"  # Where each file and module of the application came from.
