"""Where Foldwise keeps its settings, its log and unsaved work."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    return Path(os.environ.get("FOLDWISE_HOME") or platformdirs.user_data_dir("Foldwise", appauthor=False))
