"""Keeping the libraries' warnings, which no user can act on, out of what Foldwise prints."""

import logging
import sys
import warnings

_NOWHERE = logging.NullHandler()


def silence_libraries() -> None:
    """Once in each process. `python -X dev` shows them."""
    if not sys.flags.dev_mode:
        warnings.showwarning = lambda *_, **__: None  # A filter would not do: libraries put their own ahead of it.
        logging.getLogger().addHandler(_NOWHERE)
