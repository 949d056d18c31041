"""Where Foldwise keeps its settings, its log and unsaved work."""

import os
from pathlib import Path


def home_folder() -> Path:
    import platformdirs  # Deferred, for the window's start-up.

    return Path(os.environ.get("FOLDWISE_HOME") or platformdirs.user_data_dir("Foldwise", appauthor=False))
