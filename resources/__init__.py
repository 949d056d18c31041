"""The samples, templates, icons and help that ship with Foldwise."""

from pathlib import Path

FOLDER = Path(__file__).parent
LICENCES = "THIRD-PARTY-LICENCES.txt"
